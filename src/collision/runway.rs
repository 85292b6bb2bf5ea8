//! How far a mover can fly straight before it comes near anything that rests.
//!
//! A bullet meets a wall in one step of a dozen. One long look ahead spares it the broad phase in the others.
//! A runway only ever rules impacts out, so no result depends on whether a mover has one.

use bevy::prelude::*;

use super::{
    margins::Margins,
    registry::{Move, Registry},
    slot::Relation,
};
use crate::geometry::{
    cast::{Cast, Contact, cast_for},
    form::Moving,
    impact::first_of_pieces,
};

/// How many steps of its present motion a mover looks ahead.
const STEPS_AHEAD: f32 = 24.0;

/// A straight stretch that ends at `end`, on which a mover stays clear if it strays by no more than `width`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Runway {
    end: Vec2,
    /// A unit vector, or zero if the mover's course is not known.
    direction: Vec2,
    /// Zero if there is no such stretch.
    width: f32,
    /// Whether something lies at its end.
    is_blocked: bool,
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
    /// `from` is where the last step's move ended.
    #[inline]
    pub fn course(&self, from: Vec2, to: Vec2) -> Course {
        let (left, forward) = (self.end - to, self.direction.dot(to - from));
        if self.direction.perp_dot(left).abs() < self.width && forward > 0.0 {
            match (self.direction.dot(left) > 0.0, self.is_blocked) {
                (true, _) => Course::Coasting,
                (false, true) => Course::Landing,
                (false, false) => Course::Steady,
            }
        } else if self.direction.perp_dot(to - from).abs() <= 1e-3 * forward {
            Course::Steady
        } else {
            Course::Veering
        }
    }

    /// Looks along a move and beyond. Also says whether the move itself is clear.
    #[inline]
    pub fn survey(registry: &Registry, motion: &Move, margins: Margins) -> (Self, bool) {
        let (slot, by) = (&registry[motion.slot], motion.to - motion.from.at);
        let steps = if motion.course == Course::Steady { STEPS_AHEAD } else { 1.0 };
        let path = motion.path();
        let probe = Moving { form: &slot.form, path: path.moving(path.by * f64::from(steps)) };
        // Half of this is for straying, and half for the skin that a point keeps.
        let clearance = 2.0 * margins.reach() + 8.0 * f32::EPSILON * steps * by.abs().max_element();
        let ((bounds, reach), mut clear) = (probe.path.carry(slot.local_bounds), 1.0);
        registry.resting().along(bounds.grown(clearance), reach, &mut clear, |other, clear| {
            let other = &registry[other];
            if slot.relation(other) != Relation::Unrelated {
                let (target, contact) = (other.at_rest(), Contact::Within(clearance));
                let found = match (probe.form.convex(), target.form.convex()) {
                    (Some(of_a), Some(of_b)) => {
                        cast_for::<false>(of_a, &probe.path, of_b, &target.path, contact)
                    }
                    _ => first_of_pieces(&probe, &target, contact),
                };
                match found {
                    Cast::Clear => {}
                    Cast::Inside => *clear = -1.0,
                    Cast::Meets(meeting) => *clear = clear.min(meeting.time as f32),
                }
            }
        });
        let (is_clear, length) = (clear >= 1.0 || clear * steps > 1.0, by.length_squared().sqrt());
        let runway = Self {
            end: motion.from.at + reach * clear,
            direction: if length > 0.0 { by / length } else { Vec2::ZERO },
            width: if is_clear && motion.course == Course::Steady { 0.5 * margins.reach() } else { 0.0 },
            is_blocked: clear < 1.0,
        };
        (runway, is_clear)
    }
}
