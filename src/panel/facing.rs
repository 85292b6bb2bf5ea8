//! The settings of facing.

use core::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::{
    TuningPanel, directions,
    widgets::{self, Scale, brief, label_of, optional, row, slider, unit},
};
use crate::{
    Aim, FaceTarget, TurnArc,
    geometry::Directions,
    presets::{FacingSettings, Target},
};

pub(super) fn show(ui: &mut Ui, world: &World, facing: &mut FacingSettings) {
    let unit = unit(world);
    row(ui, "Target", "What it faces. A point, an entity or a direction is for the game to give.", |ui| {
        match given_target(world) {
            Some(given) => drop(ui.label(given)),
            None => choose_target(ui, &mut facing.target),
        }
    });
    row(ui, "Art facing", "Where the unrotated art points, counter-clockwise from +X.", |ui| {
        widgets::direction(ui, &mut facing.art_facing);
    });
    row(ui, "Pivot", "The point of the art that it aims from, such as a gun held to one side.", |ui| {
        widgets::point(ui, &mut facing.pivot, unit);
    });
    row(ui, "Turn rate", "The fastest that it turns. Off, it turns at once.", |ui| {
        let scale = Scale::up_to(3600.0).logarithmic_from(10.0).degrees("°/s");
        optional(ui, &mut facing.turn_rate, TAU, |ui, rate| slider(ui, rate, scale));
    });
    row(ui, "Dead zone", "A target no farther than this is ignored. For travel it is a speed.", |ui| {
        slider(ui, &mut facing.dead_zone, Scale::up_to(100.0 * unit));
    });
    row(ui, "Lead", "Aims ahead of a moving entity, for a shot of this speed.", |ui| {
        let scale = Scale::up_to(10_000.0 * unit).logarithmic_from(10.0 * unit).suffix("/s");
        optional(ui, &mut facing.lead, 600.0 * unit, |ui, speed| slider(ui, speed, scale));
    });
    row(ui, "Arc", "How far it may turn to either side of a centre, like a turret on a hull.", |ui| {
        optional(ui, &mut facing.arc, TurnArc { center: Dir2::X, half_angle: FRAC_PI_2 }, |ui, arc| {
            slider(ui, &mut arc.half_angle, Scale::up_to(180.0).strict().degrees("°"));
        });
    });
    if let Some(arc) = &mut facing.arc {
        row(ui, "Arc centre", "The middle of the arc, in the parent's space.", |ui| {
            widgets::direction(ui, &mut arc.center)
        });
    }
    row(ui, "Snap", "Faces only these directions.", |ui| {
        optional(ui, &mut facing.snap, Directions::eight(), directions::show_kind);
    });
    if let Some(snap) = &mut facing.snap {
        directions::show_details(ui, snap);
    }
    row(
        ui,
        "Hysteresis",
        "How far past a sector's border the target must go to change a snap or a frame.",
        |ui| {
            slider(ui, &mut facing.hysteresis, Scale::up_to(22.5).degrees("°"));
        },
    );
}

fn choose_target(ui: &mut Ui, target: &mut Option<Target>) {
    let targets =
        [("Left to the game", None), ("Cursor", Some(Target::Cursor)), ("Travel", Some(Target::Travel))];
    widgets::choose(ui, target, &targets);
}

/// The target that the game has given the selected entity, in words.
pub(super) fn given_target(world: &World) -> Option<String> {
    let facing = world.get::<FaceTarget>(world.resource::<TuningPanel>().selected()?)?;
    match facing.target() {
        Aim::Point(point) => Some(format!("the point ({}, {})", brief(point.0.x), brief(point.0.y))),
        Aim::Entity(entity) => Some(label_of(entity, world.get(entity))),
        Aim::Direction(direction) => {
            Some(format!("the direction {}°", brief(direction.to_angle().to_degrees())))
        }
        Aim::Nothing | Aim::Cursor | Aim::Travel => None,
    }
}
