//! Where entities face, and where they mean to walk.

use bevy::prelude::*;

use super::Canvas;
use crate::{Avoidance, FaceTarget, Facing, QuantizedMovement, WorldPos};

const ON_TARGET: Color = Color::srgb(0.4, 1.0, 0.6);
const TURNING: Color = Color::srgb(1.0, 0.6, 0.2);
const ARC: Color = Color::srgba(1.0, 1.0, 1.0, 0.3);
const LEGS: Color = Color::srgb(0.8, 0.55, 1.0);
const GIVING_WAY: Color = Color::srgb(1.0, 0.4, 0.5);
/// In pixels.
const ARROW_LENGTH: f32 = 44.0;

pub(super) fn draw_facing(
    facers: Query<(&FaceTarget, &Facing, &GlobalTransform, Option<&ChildOf>)>,
    poses: Query<&GlobalTransform>,
    mut canvas: Canvas,
) {
    let length = ARROW_LENGTH * canvas.pixel();
    let view = canvas.view().inflate(length);
    for (settings, facing, pose, child_of) in &facers {
        let pivot = settings.pivot().to_world(pose).0;
        if !view.contains(pivot) {
            continue;
        }
        let color = if facing.is_on_target() { ON_TARGET } else { TURNING };
        canvas
            .gizmos
            .arrow_2d(pivot, pivot + facing.direction() * length, color)
            .with_tip_length(length / 6.0);

        let Some(arc) = settings.arc() else { continue };
        let parent =
            child_of.and_then(|child_of| poses.get(child_of.parent()).ok()).copied().unwrap_or_default();
        let rim = (-8..=8).map(|eighths| {
            let local =
                Rot2::radians(arc.half_angle.min(core::f32::consts::PI) * eighths as f32 / 8.0) * *arc.center;
            pivot + parent.affine().transform_vector3(local.extend(0.0)).xy().normalize_or_zero() * length
        });
        canvas.gizmos.linestrip_2d([pivot].into_iter().chain(rim).chain([pivot]), ARC);
    }
}

pub(super) fn draw_legs(walkers: Query<(&QuantizedMovement, &GlobalTransform)>, mut canvas: Canvas) {
    let radius = 4.0 * canvas.pixel();
    for (movement, pose) in &walkers {
        let at = WorldPos(pose.translation().xy());
        let route = movement.planned_route(at, canvas.tolerance());
        if let Some(end) = route.last() {
            canvas.gizmos.linestrip_2d([&at].into_iter().chain(&route).map(|corner| corner.0), LEGS);
            canvas.gizmos.circle_2d(end.0, radius, LEGS).resolution(12);
        }
    }
}

pub(super) fn draw_giving_way(
    walkers: Query<(&Avoidance, &GlobalTransform)>,
    poses: Query<&GlobalTransform>,
    mut canvas: Canvas,
) {
    let tip = 5.0 * canvas.pixel();
    for (avoidance, pose) in &walkers {
        if let Some(other) = avoidance.gives_way_to().and_then(|other| poses.get(other).ok()) {
            canvas
                .gizmos
                .arrow_2d(pose.translation().xy(), other.translation().xy(), GIVING_WAY)
                .with_tip_length(tip);
        }
    }
}
