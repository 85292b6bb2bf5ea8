//! Editing a shape's vertices, in the world or as numbers. An outline that is not valid stays a draft.

use bevy::prelude::*;
use bevy_egui::egui::{
    self, Button, Color32, CursorIcon, Painter, PointerButton, Pos2, Response, Stroke, Ui,
};

use super::{
    view::View,
    widgets::{self, ACCENT, list_area},
};
use crate::{
    geometry::{Shape, ShapeError, ShapeKind},
    gizmos::outline,
};

/// How far from a handle a press may land, in points.
const GRAB_RADIUS: f32 = 9.0;
/// An edge shorter than this on the screen has no room for a handle in its middle.
const SHORTEST_SPLIT: f32 = 14.0;
const INVALID: Color32 = Color32::from_rgb(255, 80, 80);

#[derive(Default)]
pub(super) struct Draft {
    /// The last valid shape, which is the one in use.
    applied: Option<Shape>,
    vertices: Vec<Vec2>,
    error: Option<ShapeError>,
    /// The vertex being dragged, and where it is from the pointer.
    held: Option<(usize, egui::Vec2)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Vertex(usize),
    /// The middle of the edge that starts at this vertex.
    Edge(usize),
}

impl Draft {
    /// Starts again if something else has changed the shape. `None` if it has no vertices to edit.
    pub fn follow(&mut self, shape: &Shape) -> Option<()> {
        if self.applied.as_ref() != Some(shape) {
            *self = Self { applied: Some(shape.clone()), vertices: shape.vertices().to_vec(), ..default() };
        }
        (!matches!(shape.kind(), ShapeKind::Point | ShapeKind::Circle)).then_some(())
    }

    pub fn hint(&self) -> &'static str {
        match self.is_chain() {
            true => "Drag a vertex. Press a small dot to add one, right-click one to remove it. Esc ends.",
            false => "Drag an end. Esc ends.",
        }
    }

    pub fn show_error(&mut self, ui: &mut Ui) {
        let Some(error) = &self.error else { return };
        widgets::error(ui, &format!("Not applied: {error}"));
        if ui.button("Discard the draft").clicked() {
            *self = default();
        }
    }

    pub fn edit_as_numbers(&mut self, ui: &mut Ui, shape: &mut Shape, unit: f32) {
        let (count, is_chain) = (self.vertices.len(), self.is_chain());
        let (mut is_moved, mut pressed) = (false, None);
        list_area(ui, "vertices", count, count.min(6) as u8, |ui, index| {
            ui.horizontal(|ui| {
                ui.add_sized([36.0, ui.spacing().interact_size.y], egui::Label::new(index.to_string()));
                let before = self.vertices[index];
                widgets::point(ui, &mut self.vertices[index], unit);
                is_moved |= self.vertices[index] != before;
                for (name, tip, grip) in [
                    ("+", "Adds a vertex after it.", Grip::Edge(index)),
                    ("−", "Removes it.", Grip::Vertex(index)),
                ] {
                    let is_enabled = self.edge(index).is_some() || grip == Grip::Vertex(index);
                    if is_chain
                        && ui.add_enabled(is_enabled, Button::new(name).small()).on_hover_text(tip).clicked()
                    {
                        pressed = Some(grip);
                    }
                }
            });
        });
        match pressed {
            Some(Grip::Edge(index)) => self.split(index),
            Some(Grip::Vertex(index)) => self.remove(index),
            None => {}
        }
        if is_moved || pressed.is_some() {
            self.apply(shape);
        }
    }

    pub fn edit_in_world(&mut self, response: &Response, painter: &Painter, view: View, shape: &mut Shape) {
        let before = self.vertices.clone();
        let (pointer, primary, secondary) = response.ctx.input(|input| {
            let pressed = |button| input.pointer.button_pressed(button);
            (input.pointer.clone(), pressed(PointerButton::Primary), pressed(PointerButton::Secondary))
        });
        let position = pointer.interact_pos().filter(|_| response.contains_pointer() || self.held.is_some());
        let aim = pointer.press_origin().or(position).filter(|_| position.is_some());
        let near = aim.and_then(|aim| Some((aim, self.nearest_grip(view, aim)?)));

        match near {
            Some((aim, (Grip::Vertex(index), at))) if primary => self.held = Some((index, at - aim)),
            Some((aim, (Grip::Edge(index), at))) if primary => {
                self.split(index);
                self.held = Some((index + 1, at - aim));
            }
            Some((_, (Grip::Vertex(index), _))) if secondary && self.is_chain() => self.remove(index),
            _ => {}
        }
        if let Some(((index, offset), position)) = self.held.zip(position)
            && pointer.delta() != egui::Vec2::ZERO
            && Some(position) != pointer.press_origin()
            && let Some(local) = view.to_local(position + offset)
        {
            self.vertices[index] = rounded_to_view(local, view, position);
        }
        self.held = self.held.filter(|_| pointer.primary_down());
        if self.vertices != before {
            self.apply(shape);
        }

        let lit = self.held.map(|(index, _)| Grip::Vertex(index)).or(near.map(|(_, (grip, _))| grip));
        if lit.is_some() {
            response.ctx.set_cursor_icon(CursorIcon::Grab);
        }
        self.paint(painter, view, shape, lit);
    }

    fn paint(&self, painter: &Painter, view: View, shape: &Shape, lit: Option<Grip>) {
        let in_use = if self.error.is_some() { ACCENT.gamma_multiply(0.4) } else { ACCENT };
        painter.line(
            outline(shape).filter_map(|point| view.to_screen(point)).collect(),
            Stroke::new(1.5, in_use),
        );
        for index in (0..self.vertices.len()).filter(|_| self.error.is_some()) {
            let is_at_fault = matches!(self.error, Some(ShapeError::EdgesCross { first, second, .. }) if [first, second].contains(&index));
            if let Some(edge) = self.edge_on_screen(view, index) {
                painter.line_segment(edge, Stroke::new(if is_at_fault { 3.0 } else { 1.0 }, INVALID));
            }
        }
        let color = if self.error.is_some() { INVALID } else { ACCENT };
        for (grip, at) in self.grips(view).filter(|&(_, at)| painter.clip_rect().contains(at)) {
            let radius = if matches!(grip, Grip::Vertex(_)) { 4.0 } else { 2.5 };
            let (radius, fill) =
                if lit == Some(grip) { (radius + 1.5, Color32::WHITE) } else { (radius, color) };
            painter.circle(at, radius, fill, Stroke::new(1.0, Color32::BLACK));
        }
    }

    fn kind(&self) -> Option<ShapeKind> {
        self.applied.as_ref().map(Shape::kind)
    }

    /// Whether vertices can be added and removed.
    fn is_chain(&self) -> bool {
        matches!(self.kind(), Some(ShapeKind::Polygon | ShapeKind::Polyline))
    }

    fn edge(&self, index: usize) -> Option<[Vec2; 2]> {
        let first = self.vertices.first().filter(|_| self.kind() == Some(ShapeKind::Polygon));
        Some([self.vertices[index], *self.vertices.get(index + 1).or(first)?])
    }

    fn edge_on_screen(&self, view: View, index: usize) -> Option<[Pos2; 2]> {
        let [from, to] = self.edge(index)?;
        Some([view.to_screen(from)?, view.to_screen(to)?])
    }

    fn grips(&self, view: View) -> impl Iterator<Item = (Grip, Pos2)> {
        (0..self.vertices.len()).flat_map(move |index| {
            let edge = self
                .edge_on_screen(view, index)
                .filter(|[a, b]| self.is_chain() && a.distance(*b) > SHORTEST_SPLIT);
            let vertex = view.to_screen(self.vertices[index]).map(|at| (Grip::Vertex(index), at));
            vertex.into_iter().chain(edge.map(|[a, b]| (Grip::Edge(index), a.lerp(b, 0.5))))
        })
    }

    fn nearest_grip(&self, view: View, aim: Pos2) -> Option<(Grip, Pos2)> {
        let near = self.grips(view).filter(|(_, at)| at.distance(aim) <= GRAB_RADIUS);
        near.min_by(|(_, a), (_, b)| a.distance(aim).total_cmp(&b.distance(aim)))
    }

    fn split(&mut self, index: usize) {
        if let Some([from, to]) = self.edge(index) {
            self.vertices.insert(index + 1, from.midpoint(to));
        }
    }

    /// Two stay, so that there is always an edge to add to.
    fn remove(&mut self, index: usize) {
        if self.vertices.len() > 2 {
            self.vertices.remove(index);
            self.held = None;
        }
    }

    fn apply(&mut self, shape: &mut Shape) {
        let made = match (shape.kind(), &self.vertices[..]) {
            (ShapeKind::Segment, &[a, b]) => Ok(Shape::segment(a, b)),
            (ShapeKind::Capsule, &[a, b]) => Ok(Shape::capsule(a, b, shape.radius())),
            (ShapeKind::Polyline, vertices) => Shape::polyline(vertices.iter().copied()),
            (_, vertices) => Shape::polygon(vertices.iter().copied()),
        };
        self.error = made.as_ref().err().cloned();
        if let Ok(made) = made {
            (*shape, self.applied) = (made.clone(), Some(made));
        }
    }
}

/// Drops the digits that are finer than a point on the screen, so that the saved file stays readable.
fn rounded_to_view(local: Vec2, view: View, position: Pos2) -> Vec2 {
    let point =
        view.to_local(position).zip(view.to_local(position + egui::Vec2::X)).map(|(a, b)| a.distance(b));
    let scale =
        [1.0, 1e1, 1e2, 1e3, 1e4].into_iter().find(|scale| point.is_some_and(|point| point * scale > 0.99));
    scale.map_or(local, |scale| (local * scale).round() / scale)
}
