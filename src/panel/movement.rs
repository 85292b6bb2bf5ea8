//! The settings of movement.

use bevy::math::Vec2;
use bevy_egui::egui::Ui;

use super::{
    directions,
    widgets::{Scale, choose, optional, point, row, slider, switch},
};
use crate::{FirstLeg, presets::MovementSettings};

const FIRST_LEGS: [(&str, FirstLeg); 6] = [
    ("Longer", FirstLeg::Longer),
    ("Shorter", FirstLeg::Shorter),
    ("Straight", FirstLeg::Straight),
    ("Diagonal", FirstLeg::Diagonal),
    ("Horizontal", FirstLeg::Horizontal),
    ("Vertical", FirstLeg::Vertical),
];

pub(super) fn show(ui: &mut Ui, movement: &mut MovementSettings, unit: f32) {
    row(ui, "Speed", "World units a second, the same in every direction.", |ui| {
        slider(
            ui,
            &mut movement.speed,
            Scale::up_to(5000.0 * unit).logarithmic_from(10.0 * unit).suffix("/s"),
        );
    });
    for (name, tip, rate) in [
        ("Acceleration", "How fast it gathers speed. Off, it starts at once.", &mut movement.acceleration),
        (
            "Braking",
            "How fast it loses speed. Off, it stops at once. It arrives exactly either way.",
            &mut movement.braking,
        ),
    ] {
        let scale = Scale::up_to(20_000.0 * unit).logarithmic_from(20.0 * unit).suffix("/s²");
        row(ui, name, tip, |ui| optional(ui, rate, 2000.0 * unit, |ui, rate| slider(ui, rate, scale)));
    }
    row(ui, "Directions", "The directions that it may move in.", |ui| {
        directions::show_kind(ui, &mut movement.directions)
    });
    directions::show_details(ui, &mut movement.directions);
    row(ui, "First leg", "Which of the two legs to a destination comes first.", |ui| {
        choose(ui, &mut movement.first_leg, &FIRST_LEGS);
    });
    row(ui, "Dead zone", "A stick tilted no more than this counts as zero.", |ui| {
        slider(ui, &mut movement.dead_zone, Scale::up_to(1.0));
    });
    row(ui, "Hysteresis", "How far past a sector's border the stick must go to change direction.", |ui| {
        slider(ui, &mut movement.hysteresis, Scale::up_to(22.5).degrees("°"));
    });
    row(ui, "Patience", "How long it waits for the way to clear before it says Blocked.", |ui| {
        slider(ui, &mut movement.patience, Scale::up_to(3.0).suffix(" s"));
    });
    row(ui, "Corner slip", "It slips round a corner that it clips by no more than this.", |ui| {
        slider(ui, &mut movement.corner_slip, Scale::up_to(32.0 * unit));
    });
    row(ui, "Full slide", "It keeps its whole speed along a wall that it is steered into.", |ui| {
        switch(ui, &mut movement.full_speed_slide);
    });
    row(ui, "Grace", "How long it keeps to a diagonal after one of the two keys is let go.", |ui| {
        slider(ui, &mut movement.diagonal_grace, Scale::up_to(0.2).suffix(" s"));
    });
    row(ui, "Grid", "It goes tile by tile, and rests only at whole multiples of this.", |ui| {
        optional(ui, &mut movement.grid, Vec2::splat(16.0 * unit), |ui, cell| {
            let mut edited = *cell;
            point(ui, &mut edited, unit);
            *cell = Vec2::select(edited.cmpgt(Vec2::ZERO), edited, *cell);
        });
    });
}
