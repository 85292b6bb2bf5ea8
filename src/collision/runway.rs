//! How far a mover can fly straight before it comes near anything that rests.
//!
//! A bullet meets a wall in one step of a dozen. One long look ahead spares it the broad phase in the others.
//! A runway only ever rules impacts out, so no result depends on whether a mover has one.

use bevy::prelude::*;

/// How many strides past its end a runway is known to hold nothing but what ends it.
pub(super) const OVERRUN: f32 = 1.25;

/// A straight stretch that ends at `end`, on which a mover stays clear if it strays only a little.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Runway {
    pub end: Vec2,
    /// One step's motion, or zero if the mover's course is not known.
    pub stride: Vec2,
    /// How far the mover may stray, times the length of a stride. Zero if there is no such stretch.
    pub width: f32,
    pub ending: Ending,
}

/// What lies at the end of a runway: the slot of one collider, unless it is one of the constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ending(pub u32);

impl Ending {
    pub const OPEN: Self = Self(u32::MAX);
    pub const CLUTTER: Self = Self(u32::MAX - 1);
}

/// How a move relates to the mover's runway.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Course {
    /// It stays on the runway.
    Coasting,
    /// It starts on the runway, and runs into what ends it.
    Landing,
    /// It may well go on in a straight line.
    Steady,
    /// It has just changed direction, or it turns, so a look past this step would be wasted.
    Veering,
}

impl Runway {
    /// Whether a move keeps to the runway's line, and whether it stops short of its end.
    /// `from` is where the last step's move ended.
    #[inline(always)]
    pub fn carries(&self, from: Vec2, to: Vec2) -> (bool, bool) {
        let left = self.end - to;
        (
            self.stride.perp_dot(left).abs() < self.width && self.stride.dot(to - from) > 0.0,
            self.stride.dot(left) > 0.0,
        )
    }

    #[inline(always)]
    pub fn course(&self, from: Vec2, to: Vec2) -> Course {
        match (self.carries(from, to), self.ending) {
            ((true, true), _) => Course::Coasting,
            ((true, false), Ending::OPEN) => Course::Steady,
            ((true, false), _) => Course::Landing,
            _ if self.stride.perp_dot(to - from).abs() <= 1e-3 * self.stride.dot(to - from) => Course::Steady,
            _ => Course::Veering,
        }
    }

    /// The slot of the only collider that a landing at `to` can meet, if that is known.
    #[inline]
    pub fn only_obstacle(&self, to: Vec2) -> Option<u32> {
        let is_known = self.stride.dot(to - self.end) < OVERRUN * self.stride.length_squared();
        (is_known && self.ending != Ending::CLUTTER).then_some(self.ending.0)
    }
}
