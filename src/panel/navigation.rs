//! The settings of routes and of giving way.

use bevy_egui::egui::Ui;

use super::{
    collider::show_layers,
    widgets::{Scale, row, slider, switch},
};
use crate::presets::{AvoidanceSettings, PathfinderSettings};

pub(super) fn show_pathfinder(ui: &mut Ui, pathfinder: &mut PathfinderSettings) {
    let tip = "Routes also go round these layers, even where they would not block it.";
    show_layers(ui, "Avoids", tip, &mut pathfinder.avoids);
}

pub(super) fn show_avoidance(ui: &mut Ui, avoidance: &mut AvoidanceSettings) {
    row(ui, "Look ahead", "How long before a meeting it begins to veer.", |ui| {
        slider(
            ui,
            &mut avoidance.look_ahead,
            Scale::up_to(3.0).logarithmic_from(0.05).positive().suffix(" s"),
        );
    });
    row(ui, "Holds ground", "While it is idle, it steps aside for nobody.", |ui| {
        switch(ui, &mut avoidance.holds_ground);
    });
}
