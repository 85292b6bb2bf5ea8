//! A rigid motion over one span of time, from 0 to 1.

use bevy::{math::DVec2, prelude::*};

use super::bounds::Bounds;

/// A pivot that moves in a straight line, and a shape that turns steadily about it.
///
/// Positions and times are `f64`, so a long or distant motion loses nothing. What is left once the two
/// shapes are near each other is small, and is worked out in `f32`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub pivot: DVec2,
    pub by: DVec2,
    pub rotation: Rot2,
    /// Radians, counter-clockwise.
    pub turn: f32,
    /// From the pivot to the shape's origin, in the shape's space.
    pub arm: Vec2,
}

impl Path {
    #[inline]
    pub fn still(at: Vec2, rotation: Rot2) -> Self {
        Self { pivot: at.as_dvec2(), by: DVec2::ZERO, rotation, turn: 0.0, arm: Vec2::ZERO }
    }

    #[inline]
    pub fn moving(self, by: DVec2) -> Self {
        Self { by, ..self }
    }

    /// The same rates, starting from where the path is at `time`.
    #[inline]
    pub fn advanced(self, time: f64) -> Self {
        let rotation = if self.turn == 0.0 || time == 0.0 {
            self.rotation
        } else {
            Rot2::radians(self.turn * time as f32) * self.rotation
        };
        Self { pivot: self.pivot + self.by * time, rotation, ..self }
    }

    /// The same start, with the rates multiplied by `span`.
    #[inline]
    pub fn lasting(self, span: f64) -> Self {
        Self { by: self.by * span, turn: self.turn * span as f32, ..self }
    }

    /// Where a point of the shape starts.
    #[inline]
    pub fn place(&self, local_point: Vec2) -> DVec2 {
        self.pivot + rotate(self.rotation, self.arm.as_dvec2() + local_point.as_dvec2())
    }

    /// How the point of the shape that starts at `world_point` moves at the start.
    #[inline]
    pub fn velocity_at(&self, world_point: DVec2) -> DVec2 {
        self.by + f64::from(self.turn) * (world_point - self.pivot).perp()
    }

    /// Bounds in the world and a straight motion that together cover some bounds of the shape.
    #[inline(always)]
    pub fn carry(&self, local: Bounds) -> (Bounds, Vec2) {
        let local = local.moved(self.arm);
        let mut about_pivot =
            if self.rotation == Rot2::IDENTITY { local } else { local.rotated(self.rotation) };
        if self.turn != 0.0 {
            let reach = local.reach();
            let circle = Bounds::around(Vec2::ZERO, Vec2::splat(reach));
            let nudged = about_pivot.grown(reach * self.turn.abs());
            about_pivot = Bounds { min: circle.min.max(nudged.min), max: circle.max.min(nudged.max) };
        }
        (outward(about_pivot.moved(self.pivot.as_vec2())), self.by.as_vec2())
    }

    /// As [`Self::carry`], in the space of the shape that moves along `frame`.
    pub fn carry_into(&self, frame: &Self, local: Bounds) -> (Bounds, Vec2) {
        let back = frame.rotation.inverse();
        let (offset, by) = (rotate(back, self.pivot - frame.pivot), rotate(back, self.by - frame.by));
        let pivot = offset - frame.arm.as_dvec2();
        let seen =
            Self { pivot, by, rotation: back * self.rotation, turn: self.turn - frame.turn, arm: self.arm };
        if frame.turn == 0.0 {
            return seen.carry(local);
        }
        // In a turning frame the pivot's line is bent: take its chord, and allow for the most it can stray.
        let end = rotate(Rot2::radians(-frame.turn), offset + by);
        let furthest = offset.length().max((offset + by).length());
        let stray = (bending(frame.turn, furthest, by.length()) / 8.0).min(2.0 * furthest);
        let (start, by) = seen.moving(end - offset).carry(local);
        (start.grown(stray as f32), by)
    }
}

/// The most acceleration that a frame turning by `turn` lends to a point that moves straight at `speed`,
/// never further than `distance` from the frame's pivot.
#[inline]
pub(super) fn bending(turn: f32, distance: f64, speed: f64) -> f64 {
    let turn = f64::from(turn.abs());
    turn * (turn * distance + 2.0 * speed)
}

/// Whether a point that moves `by` from `start` comes within `reach` of the origin, or all but does.
#[inline]
pub(crate) fn comes_within(start: DVec2, by: DVec2, reach: f32) -> bool {
    let nearest = (-start.dot(by) / by.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let reach = 1.0001 * f64::from(reach);
    (start + by * nearest).length_squared() <= reach * reach
}

#[inline]
pub(crate) fn rotate(rotation: Rot2, vector: DVec2) -> DVec2 {
    DVec2::new(rotation.cos.into(), rotation.sin.into()).rotate(vector)
}

/// Grows bounds by the rounding that went into them.
#[inline]
fn outward(bounds: Bounds) -> Bounds {
    bounds.grown(4.0 * f32::EPSILON * bounds.magnitude())
}
