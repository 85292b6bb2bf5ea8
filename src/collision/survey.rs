//! Looking along a mover's way and beyond, to find its runway.

use super::{
    margins::Margins,
    registry::Registry,
    runway::{Ending, OVERRUN, Runway},
    slot::{Relation, Slot, SlotId},
};
use crate::geometry::{
    cast::{Cast, Contact, cast_for},
    form::Moving,
    impact::first_of_pieces,
    path::Path,
};

/// How many steps of its present motion a steady mover looks ahead.
const STEPS_AHEAD: f32 = 32.0;

/// What a mover may meet in this step, of all that rests, if it keeps to its planned way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Prospect {
    Clear,
    /// It starts clear of everything, and can meet only this.
    Only(SlotId),
    /// It starts clear of everything.
    Ahead,
    #[default]
    Unknown,
}

pub(super) struct Survey<'a> {
    pub slot: &'a Slot,
    /// With the rates of one step.
    pub path: Path,
    pub margins: Margins,
    /// Whether to look past this step.
    pub is_steady: bool,
    /// A collider that it is known to be leaving for good.
    pub left: Option<SlotId>,
}

impl Survey<'_> {
    /// How near a runway may come to anything. Half is for straying, and half for the skin that a point keeps.
    #[inline]
    pub fn clearance(&self) -> f32 {
        2.0 * self.margins.reach()
            + 8.0 * f32::EPSILON * self.steps() * self.path.by.as_vec2().abs().max_element()
    }

    #[inline]
    fn steps(&self) -> f32 {
        if self.is_steady { STEPS_AHEAD } else { 1.0 }
    }

    /// Also gives the prospect for this share of a step.
    pub fn run(&self, registry: &Registry, share: f32) -> (Runway, Prospect) {
        let (steps, clearance, overrun) = (self.steps(), self.clearance(), 1.01 * OVERRUN / STEPS_AHEAD);
        let probe = Moving { form: &self.slot.form, path: self.path.moving(self.path.by * f64::from(steps)) };
        let (bounds, reach) = probe.path.carry(self.slot.local_bounds);
        let (mut first, mut second, mut ending) = (f32::INFINITY, 1.0_f32, Ending::OPEN);
        registry.resting().along(bounds.grown(clearance), reach, &mut 1.0, |id, until| {
            let other = &registry[id];
            if Some(id) == self.left || self.slot.relation(other) == Relation::Unrelated {
                return;
            }
            let (target, contact) = (other.at_rest(), Contact::Within(clearance));
            let found = match (probe.form.convex(), target.form.convex()) {
                (Some(of_a), Some(of_b)) => cast_for::<false>(of_a, &probe.path, of_b, &target.path, contact),
                _ => first_of_pieces(&probe, &target, contact),
            };
            let time = match found {
                Cast::Clear => return,
                Cast::Inside => -1.0,
                Cast::Meets(meeting) => meeting.time as f32,
            };
            second = second.min(time.max(first));
            if time < first {
                (first, ending, *until) = (time, Ending(id), until.min(time + overrun));
            }
        });
        let (is_clear, stride) = (first * steps > share, self.path.by.as_vec2());
        let length = stride.length_squared().sqrt();
        let runway = Runway {
            end: self.path.pivot.as_vec2() + reach * first.min(1.0),
            stride,
            width: if is_clear && self.is_steady && length < 1e15 {
                0.5 * self.margins.reach() * length
            } else {
                0.0
            },
            ending: if ending != Ending::OPEN && second < first + overrun { Ending::CLUTTER } else { ending },
        };
        let prospect = match ending {
            _ if is_clear => Prospect::Clear,
            _ if first < 0.0 => Prospect::Unknown,
            Ending(id) if self.is_steady && runway.ending == ending => Prospect::Only(id),
            _ => Prospect::Ahead,
        };
        (runway, prospect)
    }
}
