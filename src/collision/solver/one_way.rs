//! Colliders that are met from one side only.

use super::{Scene, Solver};
use crate::{
    collision::slot::{Slot, SlotId},
    geometry::{
        cast::{Cast, Contact, Meeting, cast},
        convex::Convex,
        form::{Moving, piece_pairs},
        pair::Pair,
    },
};

#[inline]
pub(super) fn is_one_way(slots: [&Slot; 2]) -> bool {
    slots.iter().any(|slot| slot.one_way().is_some())
}

/// Whether a one-way collider of the pair is met anywhere but on the side that it blocks.
#[inline]
pub(super) fn lets_through(slots: [&Slot; 2], sides: [&Moving; 2], meeting: &Meeting) -> bool {
    [(0, -1.0), (1, 1.0)].into_iter().any(|(side, sign): (usize, f32)| {
        slots[side].one_way().is_some_and(|direction| {
            let rotation = sides[side].path.advanced(meeting.time).rotation;
            sign * meeting.normal.dot(rotation * direction) < 0.01
        })
    })
}

/// The first meeting of pieces that start apart, of those that are not let through.
pub(super) fn first_against_the_way(
    slots: [&Slot; 2],
    [a, b]: [&Moving; 2],
    contact: Contact,
) -> Option<Meeting> {
    let mut first: Option<Meeting> = None;
    piece_pairs(a, b, contact.margin(), |of_a, of_b, until| {
        if let Cast::Meets(meeting) = cast(of_a, &a.path, of_b, &b.path, contact)
            && !lets_through(slots, [a, b], &meeting)
            && first.is_none_or(|first| meeting.order() < first.order())
        {
            (first, *until) = (Some(meeting), until.min(meeting.settled_by()));
        }
    });
    first
}

impl Solver {
    /// Whether two pieces overlap only because one has sunk a little into the side that blocks it. It is then
    /// held and lifted as at any wall, or rounding would work it through.
    pub(super) fn leans_on_one_way(
        &self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        [of_a, of_b]: [&Convex; 2],
        [a, b]: [&Moving; 2],
    ) -> bool {
        let id = self.parts[part].slot;
        let separation = Pair::new(of_a, &a.path, of_b, &b.path).separation();
        let meeting = Meeting { normal: separation.normal, ..Meeting::at(0.0) };
        self.touching.contains(part, other)
            && separation.gap > -self.margins(scene, part).buried()
            && !lets_through([&scene.registry[id], &scene.registry[other]], [a, b], &meeting)
    }
}
