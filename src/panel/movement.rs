//! The settings of movement.

use bevy_egui::egui::Ui;

use super::{
    directions,
    widgets::{Scale, choose, optional, row, slider},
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
}
