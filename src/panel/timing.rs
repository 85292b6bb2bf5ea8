//! Plots of what a step costs, from Bevy's diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticsStore},
    prelude::*,
};
use bevy_egui::egui::{self, Align, Color32, Layout, Sense, Stroke, Ui};

use super::widgets::{ACCENT, brief};
use crate::{NavigationPlugin, SweptColliderPlugin};

pub(super) fn show(ui: &mut Ui, world: &World) {
    let plots = [
        ("Step time", " ms", SweptColliderPlugin::COLLIDE_TIME, ACCENT),
        ("Awake colliders", "", SweptColliderPlugin::AWAKE_COLLIDERS, Color32::from_rgb(120, 220, 140)),
        ("Impacts", "", SweptColliderPlugin::IMPACTS, Color32::from_rgb(255, 170, 80)),
        ("Route time", " ms", NavigationPlugin::ROUTE_TIME, Color32::from_rgb(205, 140, 255)),
    ];
    for (name, unit, path, color) in plots {
        match world.get_resource::<DiagnosticsStore>().and_then(|store| store.get(&path)) {
            Some(diagnostic) => plot(ui, name, unit, diagnostic, color),
            None => drop(ui.weak(format!("{name}: not measured"))),
        }
    }
}

fn plot(ui: &mut Ui, name: &str, unit: &str, diagnostic: &Diagnostic, color: Color32) {
    let values = || diagnostic.values().map(|&value| value as f32);
    let (latest, peak) = (values().last().unwrap_or(0.0), values().fold(0.0, f32::max));
    ui.horizontal(|ui| {
        ui.strong(format!("{name}: {}{unit}", brief(latest)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(format!("peak {}{unit}", brief(peak)))
        });
    });

    let (response, painter) = ui.allocate_painter(egui::vec2(ui.available_width(), 52.0), Sense::hover());
    painter.rect_filled(response.rect, 3.0, ui.visuals().extreme_bg_color);
    let area = response.rect.shrink(4.0);
    let spacing = area.width() / diagnostic.get_max_history_length().saturating_sub(1).max(1) as f32;
    let points = values().enumerate().map(|(index, value)| {
        let age = diagnostic.history_len() - 1 - index;
        area.right_bottom() - egui::vec2(age as f32 * spacing, area.height() * value / peak.max(f32::EPSILON))
    });
    painter.line(points.collect(), Stroke::new(1.5, color));
}
