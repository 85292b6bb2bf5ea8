//! The step's tolerances at one place in the world. All derive from [`Tolerance`].
//!
//! Rounding leaves turned tiles uneven, so a solid mover ignores an impact that would stay within the tolerance.
//!
//! Limit: a ball that is pressed into a bowl of very short, nearly flat edges can therefore wander by about the
//! tolerance, and a corner by up to 4 tolerances.
//!
//! Limit: near 100,000 units, a body that has sunk in to the tolerance and has no room to be lifted may be rounded a
//! few spacings of `f32` deeper, each of 0.008.

use bevy::prelude::*;

use super::slot::{Role, Slot};
use crate::{
    geometry::{
        cast::Contact,
        pair::{greater, lesser},
    },
    step::tolerance::Tolerance,
};

/// An approach shallower than this, in radians, counts only if it would get deep within the step.
pub const GRAZING: f64 = 1e-3;
/// A face whose normal has less than this along the way of a one-way collider lets things through.
pub const EDGEWAYS: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(super) struct Margins {
    pub tolerance: f32,
    /// How far rounding a position to `f32` can shift it, with room to spare.
    pub rounding: f32,
    /// The gap that a collider keeps that could otherwise slip down a seam: a sixteenth of the tolerance.
    skin: f32,
}

impl Margins {
    /// The share of the tolerance that solids may sink in unnoticed. The rest is left for rounding.
    const DEPTH: f32 = 0.8;
    /// The share of the tolerance past which a solid that has sunk in is lifted back.
    const SUNK: f32 = 0.3;
    /// How many tolerances an overlap is eased by in a second: 240 units, in pixels.
    const EASING_SPEED: f32 = 4800.0;

    #[inline]
    pub fn at(tolerance: Tolerance, world_point: Vec2) -> Self {
        let rounding = f32::EPSILON * world_point.abs().max_element();
        Self {
            tolerance: tolerance.at(world_point),
            rounding,
            skin: (tolerance.length() / 16.0).max(2.0 * rounding),
        }
    }

    /// How far an overlap may be eased in this many seconds.
    pub fn easing(tolerance: Tolerance, seconds: f32) -> f64 {
        f64::from(Self::EASING_SPEED * tolerance.length() * seconds)
    }

    /// How far solids may sink into each other unnoticed.
    #[inline]
    pub fn depth(self) -> f32 {
        Self::DEPTH * self.tolerance
    }

    /// What it takes for a pair to block each other.
    #[inline]
    pub fn blocking(self, a: &Slot, b: &Slot) -> Contact {
        if self.is_thin(a, b) { Contact::Skin(self.skin) } else { Contact::Pressing(self.depth()) }
    }

    /// The gap that [`Self::blocking`] comes to for two circles, given the sum of their radii.
    #[inline]
    pub fn deep_for_discs(self, radius: f32) -> f32 {
        -lesser(greater(Self::DEPTH * self.tolerance, 4.0 * f32::EPSILON * radius), 0.5 * radius)
    }

    /// Stricter than [`Self::blocking`]. A pair that starts inside this is eased back to its touch.
    #[inline]
    pub fn sunk(self, a: &Slot, b: &Slot) -> Contact {
        if self.is_thin(a, b) {
            Contact::Skin(1.6 * self.skin)
        } else {
            Contact::Pressing(Self::SUNK * self.tolerance)
        }
    }

    /// What it takes for a pair that does not block to be reported.
    #[inline]
    pub fn passing(self, a: &Slot, b: &Slot) -> Contact {
        if a.form.has_inside() && b.form.has_inside() {
            Contact::Pressing(self.depth())
        } else {
            Contact::Touching(self.rounding)
        }
    }

    /// The gap within which sliders in a crowd count as touching.
    #[inline]
    pub fn touching(self) -> f32 {
        0.5 * self.tolerance
    }

    /// How far two faces may differ in height and still be one surface.
    #[inline]
    pub fn unevenness(self) -> f32 {
        Self::SUNK * self.tolerance
    }

    /// How far down a seam a sharp tip may get before it is deep enough in either side to be blocked. It loses no
    /// pace there, and is lifted out again.
    #[inline]
    pub fn groove(self) -> f32 {
        8.0 * self.tolerance
    }

    /// The gap at which a pair has parted. Rounding their ends may widen it.
    #[inline]
    pub fn parting(self) -> f32 {
        2.0 * self.tolerance - self.rounding
    }

    /// The depth past which an overlap is more than the step's own leftovers.
    #[inline]
    pub fn buried(self) -> f32 {
        2.0 * self.tolerance
    }

    /// No pair that is further apart than this blocks or is eased.
    #[inline]
    pub fn reach(self) -> f32 {
        self.tolerance
    }

    /// Whether a collider could pass between two walls that meet, and never be deeper than the tolerance in either.
    #[inline]
    pub fn could_slip(self, slot: &Slot) -> bool {
        slot.form.is_thinner_than(self.tolerance)
    }

    /// Whether such a collider does the moving. A solid mover treats even a bare segment as a surface to press on, and
    /// so fits a corridor of its own width.
    #[inline]
    fn is_thin(self, a: &Slot, b: &Slot) -> bool {
        let keeps_a_skin = |thin: &Slot, other: &Slot| match thin.role {
            Role::Wall => !thin.form.has_inside() && !other.form.has_inside(),
            _ => self.could_slip(thin),
        };
        keeps_a_skin(a, b) || keeps_a_skin(b, a)
    }
}
