//! Editing a set of directions, and the rose that shows it.

use core::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Mesh, Painter, Pos2, Sense, Stroke, Ui};

use super::widgets::{self, ACCENT, Scale, brief, choice, row, slider};
use crate::geometry::{Directions, DirectionsError, DirectionsKind, Sector};

const ROSE_RADIUS: f32 = 44.0;

/// The drop-down list of the kinds of set.
pub(super) fn show_kind(ui: &mut Ui, set: &mut Directions) {
    let present = match set.kind() {
        DirectionsKind::Any => "Any",
        DirectionsKind::Even { .. } => "Even",
        DirectionsKind::Isometric => "Isometric",
        DirectionsKind::Rounded(_) => "Rounded",
        DirectionsKind::Custom => "Custom",
    };
    let kinds: [(_, fn(&Directions) -> Result<Directions, DirectionsError>); 5] = [
        ("Even", |_| Ok(Directions::eight())),
        ("Isometric", |_| Ok(Directions::isometric())),
        ("Rounded", |_| Directions::rounded(2.0)),
        ("Custom", |set| {
            Directions::custom(set.as_slice().iter().copied()).or(Directions::custom([Dir2::X]))
        }),
        ("Any", |_| Ok(Directions::any())),
    ];
    if let Some(Ok(chosen)) = choice(ui, present, kinds).map(|make| make(set)) {
        *set = chosen;
    }
}

/// The rows of the set's own parameters, and its rose.
pub(super) fn show_details(ui: &mut Ui, set: &mut Directions) {
    let edited = match set.kind() {
        DirectionsKind::Even { count, offset } => edit_even(ui, count, offset),
        DirectionsKind::Rounded(k) => edit_rounded(ui, k),
        DirectionsKind::Custom => edit_custom(ui, set.as_slice()),
        DirectionsKind::Isometric => None,
        DirectionsKind::Any => return,
    };
    match edited {
        Some(Ok(edited)) => *set = edited,
        Some(Err(error)) => widgets::error(ui, &error.to_string()),
        None => {}
    }
    row(ui, "Sectors", "A vector in a sector snaps to its direction. Point at one to try it.", |ui| {
        rose(ui, set)
    });
}

type Edited = Option<Result<Directions, DirectionsError>>;

fn edit_even(ui: &mut Ui, count: usize, offset: f32) -> Edited {
    let (mut new_count, mut new_offset) = (count as u32, offset);
    row(ui, "Count", "How many directions there are.", |ui| {
        widgets::count(ui, &mut new_count, 1..=32, Directions::MAX as u32);
    });
    row(ui, "Offset", "The angle of the first direction.", |ui| slider(ui, &mut new_offset, Scale::angle()));
    ((new_count as usize, new_offset) != (count, offset))
        .then(|| Directions::even_from(new_count as usize, new_offset))
}

fn edit_rounded(ui: &mut Ui, k: f32) -> Edited {
    let mut new_k = k;
    row(ui, "k", "Snaps by rounding k times the unit vector: 1 gives 8 directions, and 2 gives 16.", |ui| {
        slider(ui, &mut new_k, Scale::up_to(100.0).logarithmic_from(0.51).strict());
    });
    (new_k != k).then(|| Directions::rounded(new_k))
}

fn edit_custom(ui: &mut Ui, directions: &[Dir2]) -> Edited {
    let mut edited = Vec::new();
    for (index, &(mut direction)) in directions.iter().enumerate() {
        row(ui, &format!("Direction {index}"), "Its angle, counter-clockwise from +X.", |ui| {
            let remove = ui.add_enabled(directions.len() > 1, egui::Button::new("−").small());
            widgets::direction(ui, &mut direction);
            edited.extend((!remove.on_hover_text("Removes it.").clicked()).then_some(direction));
        });
    }
    if row(ui, "", "", |ui| ui.button("Add a direction").on_hover_text("In the widest gap.").clicked()) {
        edited.push(middle_of_widest_gap(directions));
    }
    (edited != directions).then(|| Directions::custom(edited))
}

fn middle_of_widest_gap(directions: &[Dir2]) -> Dir2 {
    let mut angles: Vec<_> = directions.iter().map(|direction| direction.to_angle().to_degrees()).collect();
    angles.sort_by(f32::total_cmp);
    angles.extend(angles.first().map(|first| first + 360.0));
    let widest = angles.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    crate::presets::direction(widest.map_or(0.0, |gap| gap[0].midpoint(gap[1])).into())
}

fn rose(ui: &mut Ui, set: &Directions) {
    let (response, painter) = ui.allocate_painter(egui::Vec2::splat(2.0 * ROSE_RADIUS + 4.0), Sense::hover());
    let centre = response.rect.center();
    let tried =
        response.hover_pos().and_then(|at| set.snap_index(Vec2::new(at.x - centre.x, centre.y - at.y)));
    let mut worst = 0.0_f32;
    for (order, sector) in set.sectors().enumerate() {
        let is_tried = tried == Some(sector.index);
        let strength = if is_tried { 0.6 } else { [0.12, 0.26][order % 2] };
        paint_sector(&painter, centre, &sector, ACCENT.gamma_multiply(strength));
        let color = if is_tried { ui.visuals().strong_text_color() } else { ACCENT };
        let tip = on_rose(centre, *sector.direction * 0.84);
        painter.line_segment([centre, tip], Stroke::new(1.0, color));
        painter.circle_filled(tip, 2.0, color);
        let errors = [sector.start, sector.end].map(|border| border.angle_to(*sector.direction).abs());
        worst = worst.max(errors[0]).max(errors[1]);
    }
    painter.circle_stroke(centre, ROSE_RADIUS, ui.visuals().window_stroke);

    let summary = match tried.and_then(|index| Some((index, set.get(index)?))) {
        Some((index, direction)) => {
            format!("index {index}\nat {}°", brief(direction.to_angle().to_degrees()))
        }
        None => format!("{} directions\nat most {}° off", set.as_slice().len(), brief(worst.to_degrees())),
    };
    ui.weak(summary);
}

fn paint_sector(painter: &Painter, centre: Pos2, sector: &Sector, fill: Color32) {
    let width =
        if sector.start == sector.end { TAU } else { sector.start.angle_to(*sector.end).rem_euclid(TAU) };
    let pieces = (width * 8.0).ceil().max(1.0) as u32;
    let mut fan = Mesh::default();
    fan.colored_vertex(centre, fill);
    for piece in 0..=pieces {
        fan.colored_vertex(
            on_rose(centre, Rot2::radians(width * piece as f32 / pieces as f32) * *sector.start),
            fill,
        );
    }
    (1..=pieces).for_each(|piece| fan.add_triangle(0, piece, piece + 1));
    painter.add(fan);
}

fn on_rose(centre: Pos2, unit: Vec2) -> Pos2 {
    centre + egui::vec2(unit.x, -unit.y) * ROSE_RADIUS
}
