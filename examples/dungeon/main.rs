//! A dungeon that is drawn in Tiled. Open `assets/dungeon/dungeon.tmx` there, and save it while the game runs.

mod animation;
mod fixtures;
mod hero;
mod level;
mod slimes;
#[cfg(test)]
mod tests;
mod tiles;

use bevy::{camera::ScalingMode, prelude::*};
use bevy_topdown::{
    gizmos::{TopDownGizmos, TopDownGizmosPlugin},
    prelude::*,
};

const HELP: &str = "Click or WASD: walk   Space: dash   R: restart   G: outlines and routes";

fn main() {
    App::new()
        .add_plugins((DefaultPlugins.set(ImagePlugin::default_nearest()), plugin, TopDownGizmosPlugin))
        .insert_resource(ClearColor(Color::srgb_u8(20, 16, 30)))
        .insert_resource(TopDownGizmos::NONE)
        .add_systems(Startup, spawn_view)
        .add_systems(Update, switch_gizmos)
        .run();
}

/// The whole game, which also runs with no window.
fn plugin(app: &mut App) {
    app.add_plugins(TopDownPlugins::default()).add_plugins((
        animation::plugin,
        fixtures::plugin,
        hero::plugin,
        level::plugin,
        slimes::plugin,
        tiles::plugin,
    ));
}

fn spawn_view(mut commands: Commands) {
    let scaling_mode = ScalingMode::AutoMin { min_width: 640.0, min_height: 360.0 };
    let view = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    // The map's top left is the origin, and it runs right and down from there.
    commands.spawn((Camera2d, Projection::from(view), Msaa::Off, Transform::from_xyz(320.0, -176.0, 0.0)));
    let corner = Node { position_type: PositionType::Absolute, left: px(32), bottom: px(20), ..default() };
    commands.spawn((Text::new(HELP), TextFont::from_font_size(15.0), corner));
}

fn switch_gizmos(keys: Res<ButtonInput<KeyCode>>, mut shown: ResMut<TopDownGizmos>) {
    shown.outlines ^= keys.just_pressed(KeyCode::KeyG);
    shown.legs = shown.outlines;
}
