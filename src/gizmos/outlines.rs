//! The outlines of colliders.

use core::f32::consts::PI;

use bevy::prelude::*;

use super::Canvas;
use crate::{
    SweptCollider,
    geometry::{Shape, ShapeKind},
};

const SOLID: Color = Color::srgb(0.35, 0.9, 0.45);
const SENSOR: Color = Color::srgb(1.0, 0.85, 0.25);
/// How many lines make half a circle.
const ARC_LINES: u8 = 12;

pub(super) fn draw(colliders: Query<(&SweptCollider, &GlobalTransform)>, mut canvas: Canvas) {
    let (view, arrow_length) = (canvas.view(), 12.0 * canvas.pixel());
    for (collider, pose) in &colliders {
        let (shape, at) = (collider.shape(), pose.translation().xy());
        let to_world = |point: Vec2| pose.transform_point(point.extend(0.0)).xy();
        let extent = shape.extent();
        let axes = pose.affine().matrix3;
        let reach = axes.x_axis.xy().abs() * extent.x + axes.y_axis.xy().abs() * extent.y;
        let is_in_view = (at + reach).cmpge(view.min).all() && (at - reach).cmple(view.max).all();
        if !is_in_view || !shape.is_finite() {
            continue;
        }

        let color = if collider.is_sensor() { SENSOR } else { SOLID };
        if shape.kind() == ShapeKind::Point {
            canvas.gizmos.cross_2d(at, arrow_length / 4.0, color);
        } else {
            canvas.gizmos.linestrip_2d(outline(shape).map(to_world), color);
        }
        if let Some(way) = collider.one_way_direction() {
            canvas.gizmos.arrow_2d(at, at + (to_world(*way) - at).normalize_or_zero() * arrow_length, color);
        }
    }
}

/// The points of a line that traces the shape, in its own space. A closed one ends where it began.
pub(crate) fn outline(shape: &Shape) -> impl Iterator<Item = Vec2> {
    let (vertices, radius) = (shape.vertices(), shape.radius());
    let (first, last) = (vertices[0], vertices[vertices.len() - 1]);
    let side = (last - first).try_normalize().unwrap_or(Vec2::X).perp() * radius;
    let half_circle = move |centre: Vec2, from: Vec2| {
        (0..=ARC_LINES)
            .map(move |line| centre + Rot2::radians(PI * f32::from(line) / f32::from(ARC_LINES)) * from)
    };
    let rounded = (radius > 0.0)
        .then(|| half_circle(first, side).chain(half_circle(last, -side)).chain([first + side]));
    let closing = (shape.kind() == ShapeKind::Polygon).then_some(first);
    let straight = rounded.is_none().then(|| vertices.iter().copied().chain(closing));
    rounded.into_iter().flatten().chain(straight.into_iter().flatten())
}
