//! From where the target is to the entity's new rotation. The common case needs no trigonometry.

use core::f32::consts::PI;

use bevy::prelude::*;

use super::{FaceTarget, TurnArc, lead::intercept};
use crate::{
    geometry::direction_of,
    step::{hierarchy::Space, pose},
};

/// What there is to face, in the world.
#[derive(Clone, Copy)]
pub(super) enum Sighting {
    /// Something at this offset from the entity's origin.
    Place {
        offset: Vec2,
        velocity: Vec2,
    },
    Direction(Vec2),
}

/// An entity's art as its own `Transform` leaves it, in the parent's space.
#[derive(Clone, Copy)]
pub(super) struct Art {
    /// The rotation that `linear` includes: none for a flat entity, so that no error builds up from step to step.
    base: Option<Quat>,
    linear: Mat2,
    /// Where `linear` points the art.
    forward: Vec2,
}

impl Art {
    /// `None` if the transform flattens the art or is not finite.
    #[inline]
    pub(super) fn new(transform: &Transform, face: &FaceTarget, is_upright: bool) -> Option<Self> {
        let rotation = transform.rotation;
        let (base, linear) = match rotation.x == 0.0 && rotation.y == 0.0 && !is_upright {
            true => (None, Mat2::from_diagonal(transform.scale.xy())),
            false => (Some(rotation), pose::planar(transform).matrix2),
        };
        let forward = linear * *face.art_facing();
        let forward = if forward.length_squared() == 1.0 { forward } else { *direction_of(forward)? };
        (rotation.is_finite() && transform.translation.xy().is_finite()).then_some(Self {
            base,
            linear,
            forward,
        })
    }

    /// Where it points now.
    #[inline]
    pub(super) fn pointing(self, rotation: Quat) -> Vec2 {
        if self.base.is_some() { self.forward } else { rotated(self.forward, rotation) }
    }

    /// The rotation that points it along `direction`.
    #[inline]
    pub(super) fn rotation_toward(self, direction: Vec2) -> Quat {
        let turn = rotation_between(self.forward, direction, 1.0);
        match self.base {
            None => turn,
            Some(base) if turn.z.abs() < 4.0 * f32::EPSILON => base,
            Some(base) => crate::step::pose::turned(base, turn),
        }
    }

    /// The direction in the world that faces the sighting, before any snap.
    #[inline]
    pub(super) fn aim(
        self,
        sighting: Sighting,
        face: &FaceTarget,
        space: impl Space,
        is_upright: bool,
    ) -> Option<Vec2> {
        let (Sighting::Place { offset: vector, .. } | Sighting::Direction(vector)) = sighting;
        if face.dead_zone() > 0.0 && vector.length() <= face.dead_zone() {
            return None;
        }
        let Sighting::Place { mut offset, velocity } = sighting else { return Some(vector) };
        let mut muzzle = Vec2::ZERO;
        if face.pivot().0 != Vec2::ZERO {
            let pivot = self.linear * face.pivot().0;
            match is_upright {
                true => offset -= space.offset_to_world(pivot),
                false => muzzle = relative(self.forward, pivot),
            }
        }
        if let Some(speed) = face.lead() {
            let [x, y] = Vec2::AXES.map(|axis| space.offset_to_world(axis));
            offset =
                intercept(offset, velocity, speed, muzzle * x.perp_dot(y).abs().sqrt()).unwrap_or(offset);
        }
        if muzzle.y == 0.0 {
            return Some(offset);
        }
        // The line of fire is a tangent of the circle that the pivot's side offset draws. NaN inside that circle.
        let local = space.offset_from_world(offset);
        let ahead = (local.length_squared() - muzzle.y * muzzle.y).sqrt();
        Some(space.offset_to_world(local * ahead - local.perp() * muzzle.y))
    }
}

/// The most that an entity may turn in this step.
#[derive(Clone, Copy)]
pub(super) struct MaxTurn {
    radians: f32,
    rotation: Rot2,
}

impl MaxTurn {
    pub(super) const NONE: Self = Self { radians: 0.0, rotation: Rot2::IDENTITY };

    /// Most entities share a turn rate, so the sine and cosine of the last one usually serve.
    #[inline]
    pub(super) fn set(&mut self, radians: f32) {
        if radians != self.radians {
            *self = Self { radians, rotation: Rot2::radians(radians.min(PI)) };
        }
    }

    /// The direction after turning from `from` toward `to` the short way, and whether that is `to`.
    #[inline(always)]
    pub(super) fn toward(self, from: Vec2, to: Vec2) -> (Vec2, bool) {
        let Rot2 { cos, sin } = self.rotation;
        let gap = relative(from, to);
        let is_aligned = gap.x > 0.0 && gap.y.abs() < 8.0 * f32::EPSILON;
        if self.radians == 0.0 {
            (from, is_aligned)
        } else if self.radians >= PI || is_aligned || gap.y.abs() * cos <= gap.x * sin {
            (to, true)
        } else {
            let turned = from.rotate(Vec2::new(cos, sin.copysign(gap.y)));
            // One Newton step takes a length that is a rounding off back to 1.
            (turned * (1.5 - 0.5 * turned.length_squared()), false)
        }
    }

    /// As [`Self::toward`], but in the parent's space and without leaving the arc. It returns to an arc that it is out of.
    pub(super) fn within(self, arc: TurnArc, from: Vec2, to: Vec2) -> (Vec2, bool) {
        let angle = |direction| {
            let Vec2 { x, y } = relative(*arc.center, direction);
            ops::atan2(y, x)
        };
        let (from_angle, wanted, reach) = (angle(from), angle(to), arc.half_angle.max(0.0));
        if self.radians == 0.0 {
            return (from, wanted.abs() <= reach && self.toward(from, to).1);
        }
        let allowed = wanted.clamp(-reach, reach);
        let reached = allowed.clamp(from_angle - self.radians, from_angle + self.radians);
        if reached == wanted { (to, true) } else { (Rot2::radians(reached) * *arc.center, false) }
    }
}

/// `vector` in the frame whose +X is the unit vector `axis`.
#[inline]
fn relative(axis: Vec2, vector: Vec2) -> Vec2 {
    Vec2::new(axis.dot(vector), axis.perp_dot(vector))
}

/// `vector` after a rotation about Z.
#[inline]
pub(super) fn rotated(vector: Vec2, rotation: Quat) -> Vec2 {
    let [_, _, z, w] = rotation.to_array();
    vector.rotate(Vec2::new(1.0 - 2.0 * z * z, 2.0 * w * z))
}

/// The rotation about Z from a unit vector to a vector of the given length.
#[inline(always)]
pub(super) fn rotation_between(from: Vec2, to: Vec2, length: f32) -> Quat {
    let Vec2 { x, y } = relative(from, to);
    // The half angle lies midway between +X and the whole one. Each form is exact on its own side, and a branch
    // between them would be mispredicted for every other entity.
    let long = length + x.abs();
    let (ahead, behind) = (Vec4::new(0.0, 0.0, y, long), Vec4::new(0.0, 0.0, long.copysign(y), y.abs()));
    let half = Vec4::select(Vec4::splat(x).cmpge(Vec4::ZERO), ahead, behind);
    Quat::from_vec4(half / Vec4::splat((long * long + y * y).sqrt()))
}
