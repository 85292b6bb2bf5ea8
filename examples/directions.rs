//! Two ways to snap a vector to a set of directions, side by side.
//!
//! `even(n)` picks the nearest of n. `rounded(k)` rounds each component, which leaves uneven sectors.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use bevy_topdown::prelude::*;

const RADIUS: f32 = 220.0;
const NEAREST_AT: Vec2 = Vec2::new(-300.0, -70.0);
const ROUNDED_AT: Vec2 = Vec2::new(300.0, -70.0);
const BRIGHT: Color = Color::srgb(0.26, 0.94, 0.88);
const SPOKE: Color = Color::srgb(1.0, 0.76, 0.24);
const FAINT: Color = Color::srgb(0.27, 0.33, 0.48);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TopDownPlugins::default(), EguiPlugin::default()))
        .insert_resource(ClearColor(Color::srgb_u8(20, 26, 40)))
        .insert_resource(Settings { n: 8, k: 1.0, vector: Vec2::new(160.0, 80.0) })
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera2d))
        .add_systems(Update, (follow_pointer, draw).chain())
        .add_systems(EguiPrimaryContextPass, sliders)
        .run();
}

#[derive(Resource)]
struct Settings {
    n: usize,
    k: f32,
    /// What both sets snap.
    vector: Vec2,
}

fn follow_pointer(pointer: Res<WorldPointer>, mut settings: ResMut<Settings>) {
    if let Some(WorldPos(point)) = pointer.position().filter(|_| !pointer.is_over_ui()) {
        settings.vector = point - if point.x < 0.0 { NEAREST_AT } else { ROUNDED_AT };
    }
}

fn draw(mut gizmos: Gizmos, settings: Res<Settings>) {
    for (centre, set) in
        [(NEAREST_AT, Directions::even(settings.n)), (ROUNDED_AT, Directions::rounded(settings.k))]
    {
        let Ok(set) = set else { continue };
        let rim = |direction: Dir2, scale: f32| centre + direction * RADIUS * scale;
        gizmos.circle_2d(centre, RADIUS, FAINT).resolution(96);
        for sector in set.sectors() {
            gizmos.line_2d(centre, rim(sector.start, 1.0), FAINT);
            gizmos.line_2d(rim(sector.direction, 0.95), rim(sector.direction, 1.05), SPOKE);
            if set.snap_index(settings.vector) == Some(sector.index) {
                gizmos.linestrip_2d(
                    [rim(sector.start, 1.0), centre, rim(sector.end, 1.0)],
                    BRIGHT.with_alpha(0.4),
                );
                gizmos.arrow_2d(centre, rim(sector.direction, 0.95), BRIGHT);
            }
        }
        gizmos.arrow_2d(centre, centre + settings.vector.clamp_length_max(RADIUS), Color::WHITE);
    }
}

fn sliders(mut contexts: EguiContexts, mut settings: ResMut<Settings>) -> Result {
    let context = contexts.ctx_mut()?;
    let window = |title, centre: Vec2| {
        egui::Window::new(title)
            .anchor(egui::Align2::CENTER_TOP, [centre.x, 16.0])
            .resizable(false)
            .collapsible(false)
    };
    window("Directions::even(N)", NEAREST_AT).show(context, |ui| {
        ui.add(egui::Slider::new(&mut settings.n, 1..=64).text("N"));
        ui.label(
            Directions::even(settings.n)
                .map_or_else(|error| error.to_string(), |set| summary(&set, settings.vector)),
        );
    });
    window("Directions::rounded(k)", ROUNDED_AT).show(context, |ui| {
        ui.add(egui::Slider::new(&mut settings.k, 0.6..=8.0).text("k"));
        ui.label(
            Directions::rounded(settings.k)
                .map_or_else(|error| error.to_string(), |set| summary(&set, settings.vector)),
        );
    });
    Ok(())
}

fn summary(set: &Directions, vector: Vec2) -> String {
    let error = |from: Vec2, to: Dir2| from.angle_to(*to).abs().to_degrees();
    let borders = set
        .sectors()
        .flat_map(|sector| [sector.start, sector.end].map(|border| error(*border, sector.direction)));
    // The one sector of a single direction has no borders.
    let worst = if set.as_slice().len() == 1 { 180.0 } else { borders.fold(0.0, f32::max) };
    let now = set.snap(vector).map_or(0.0, |snapped| error(vector, snapped));
    format!("{} directions\nerror now: {now:.1}°\nworst error: {worst:.1}°", set.as_slice().len())
}
