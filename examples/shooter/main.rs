//! A small, complete top-down shooter. The controls are on screen, and F1 shows or hides the tuning panel.
//!
//! How things face, move and collide is in `assets/presets`, the rules are in `assets/shooter.rules.ron`, and the
//! level is `assets/arena.level.ron`. Each is reloaded when it is saved.

mod blade;
mod camera;
mod controls;
mod door;
mod effects;
mod enemies;
mod health;
mod hero;
mod hud;
mod journal;
mod kit;
mod level;
mod loading;
mod pickups;
mod round;
mod rules;
mod shots;
mod storm;
#[cfg(test)]
mod tests;
mod waves;
mod weapons;

use bevy::{
    asset::AssetMetaCheck,
    log::{DEFAULT_FILTER, LogPlugin},
    prelude::*,
};
use bevy_topdown::{panel::TuningPanelPlugin, prelude::*, presets::PresetPlugin};

fn main() -> AppExit {
    let window = Window { title: "bevy_topdown shooter".into(), fit_canvas_to_parent: true, ..default() };
    // A browser has no `RUST_LOG` to turn the journal on with.
    let journal = if cfg!(target_family = "wasm") { "debug" } else { "info" };
    let bevy = DefaultPlugins
        .set(LogPlugin { filter: format!("{DEFAULT_FILTER},shooter={journal}"), ..default() })
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        // Some web servers answer a request for a missing `.meta` file with a page.
        .set(AssetPlugin { meta_check: AssetMetaCheck::Never, ..default() });
    App::new().add_plugins((bevy, plugin, TuningPanelPlugin::default())).run()
}

/// The whole game, less the window and the panel.
fn plugin(app: &mut App) {
    app.add_plugins((TopDownPlugins::default(), PresetPlugin));
    app.add_plugins((
        round::plugin,
        loading::plugin,
        kit::plugin,
        rules::plugin,
        level::plugin,
        door::plugin,
    ));
    app.add_plugins((controls::plugin, hero::plugin, weapons::plugin, blade::plugin, storm::plugin));
    app.add_plugins((waves::plugin, enemies::plugin));
    app.add_plugins((shots::plugin, health::plugin, pickups::plugin));
    app.add_plugins((camera::plugin, effects::plugin, hud::plugin, journal::plugin));
}
