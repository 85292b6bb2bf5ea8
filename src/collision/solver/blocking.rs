//! When a solid pair next blocks: where it meets, or at once if it overlaps and would go deeper.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    event::Kind,
    one_way::{is_one_way, lets_through},
};
use crate::{
    collision::{
        margins::Margins,
        slot::{Role, Slot, SlotId},
    },
    geometry::{
        cast::{Cast, Contact, Meeting, cast},
        convex::Convex,
        form::{Moving, piece_pairs},
        pair::Pair,
    },
};

/// An approach shallower than this, in radians, counts only if it would get deep within the step.
pub(super) const GRAZING: f64 = 1e-3;

/// A solid pair over what is left of the step.
pub(super) struct Approach<'a> {
    pub solver: &'a Solver,
    pub part: usize,
    pub other: SlotId,
    pub slots: [&'a Slot; 2],
    pub sides: [&'a Moving<'a>; 2],
    pub margins: Margins,
    pub contact: Contact,
    /// If the part is buried among seams.
    pub way_out: Option<DVec2>,
}

pub(super) type Pieces<'a> = [&'a Convex; 2];

/// How a pair next blocks. The meeting's time is a share of what is left of the step.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub kind: Kind,
    pub meeting: Meeting,
    pub pieces: [u16; 2],
}

impl Solver {
    pub(super) fn next_block(&self, scene: &Scene, part: usize, other: SlotId, time: f64) -> Option<Block> {
        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[other]];
        let ([a, b], margins) = (self.rest_of_step(scene, part, other, time), self.margins(scene, part));
        let (contact, way_out) = (margins.blocking(slots[0], slots[1]), self.easing.way_out(part, other));
        let approach =
            Approach { solver: self, part, other, slots, sides: [&a, &b], margins, contact, way_out };
        let (mut first, mut kind): (Option<(Meeting, Pieces)>, _) = (None, Kind::Block);
        piece_pairs(&a, &b, contact.margin(), |of_a, of_b, until| {
            let pieces = [of_a, of_b];
            let meeting = match cast(of_a, &a.path, of_b, &b.path, contact) {
                Cast::Clear => None,
                found if let Some(normal) = approach.rut(pieces) => {
                    kind = Kind::BlockInside;
                    approach.leaving_rut(pieces, normal).or_else(|| approach.entering(found, normal))
                }
                found @ Cast::Meets(_) if let Some(way) = approach.detour(of_b) => {
                    kind = Kind::BlockInside;
                    approach.going_deeper(pieces).or_else(|| approach.entering(found, way.as_vec2()))
                }
                Cast::Meets(meeting) if approach.turns() && lets_through(slots, [&a, &b], &meeting) => {
                    approach.turning_onto_top(pieces, meeting.time)
                }
                Cast::Meets(meeting) => {
                    let crosses = || self.is_half_through(scene, (part, other), pieces, &meeting.after(time));
                    (approach.is_blocked_by(pieces, &meeting) && !(is_one_way(slots) && crosses()))
                        .then_some(meeting)
                }
                Cast::Inside if approach.may_overlap(scene, pieces) => None,
                Cast::Inside if is_one_way(slots) => {
                    kind = Kind::BlockInside;
                    approach.sinking_through(scene, pieces, time)
                }
                Cast::Inside => {
                    kind = Kind::BlockInside;
                    approach.growing_in(pieces, time, None).or_else(|| approach.going_deeper(pieces))
                }
            };
            if let Some(meeting) = meeting
                && first.is_none_or(|(first, _)| meeting.order() < first.order())
            {
                (first, *until) = (Some((meeting, pieces)), until.min(meeting.settled_by()));
            }
        });
        let (meeting, [of_a, of_b]) = first?;
        Some(Block { kind, meeting, pieces: [a.form.index_of(of_a), b.form.index_of(of_b)] })
    }
}

impl<'a> Approach<'a> {
    #[inline]
    pub(super) fn pair(&self, [of_a, of_b]: Pieces<'a>) -> Pair<'a> {
        Pair::new(of_a, &self.sides[0].path, of_b, &self.sides[1].path)
    }

    #[inline]
    fn rut(&self, pieces: Pieces<'a>) -> Option<Vec2> {
        self.solver.rut(self.part, self.other, || self.pair(pieces))
    }

    /// A piece that may be entered is still hit, with the normal that holds in place of its own.
    fn entering(&self, found: Cast, normal: Vec2) -> Option<Meeting> {
        let Cast::Meets(meeting) = found else { return None };
        (!self.solver.touching.contains(self.part, self.other)).then_some(Meeting { normal, ..meeting })
    }

    #[inline]
    pub(super) fn turns(&self) -> bool {
        self.sides.iter().any(|side| side.path.turn != 0.0)
    }

    /// The normal that holds in place of a piece's own, if the part is to cross that on its way out of a burial.
    #[inline]
    pub(super) fn detour(&self, of_b: &Convex) -> Option<DVec2> {
        let mut guards = self.solver.easing.guards(self.part, self.other).iter();
        Some(guards.find(|guard| guard.instead_of == Some(self.sides[1].form.index_of(of_b)))?.way)
    }

    #[inline]
    fn is_blocked_by(&self, pieces: Pieces, meeting: &Meeting) -> bool {
        !self.way_out.is_some_and(|way| self.lies_on_way(pieces, way))
            && !lets_through(self.slots, self.sides, meeting)
            && self.presses_in(meeting)
    }

    /// Whether a buried body has to cross this piece to get out.
    fn lies_on_way(&self, [of_a, of_b]: Pieces, way: DVec2) -> bool {
        let [a, b] = self.sides.map(|side| side.path.lasting(0.0));
        match cast(of_a, &a.moving(way), of_b, &b, self.contact) {
            Cast::Meets(meeting) => meeting.deep_time < 1.0,
            found => matches!(found, Cast::Inside),
        }
    }

    /// Whether a meeting is a true approach, and not the rounding of a motion along the surface.
    #[inline]
    pub(super) fn presses_in(&self, meeting: &Meeting) -> bool {
        if meeting.deep_time <= 1.0 {
            return true;
        }
        let ([a, b], Margins { tolerance, rounding, .. }) = (self.sides, self.margins);
        // Each side's motion is the difference of two rounded positions, until a wall has set it.
        let is_held = self.solver.body_of(self.part).impacts > 0 && self.slots[1].role == Role::Wall;
        let rounding = if is_held { 0.0 } else { rounding };
        let of_other = (b.path.pivot.abs() + b.path.by.abs()).max_element() * f64::from(2.0 * f32::EPSILON);
        let rounding = f64::from(rounding) + if b.path.by == DVec2::ZERO { 0.0 } else { of_other };
        let velocity = b.path.velocity_at(meeting.lever) - a.path.velocity_at(meeting.lever);
        let closing = velocity.dot(meeting.normal.as_dvec2());
        // A pair that is inside already has no depth left to spend on rounding.
        let noise = match meeting.deep_time.is_finite() {
            true => GRAZING * velocity.abs().max_element() + rounding,
            false => 0.01 * GRAZING * (velocity.abs().max_element() + f64::from(tolerance)),
        };
        // Movers that lean on each other would trade ever smaller corrections without end.
        let is_slight = (4.0..f64::INFINITY).contains(&meeting.deep_time)
            && closing < f64::from(tolerance / 8.0)
            && self.solver.part_of(self.other).is_some()
            && self.solver.touching.contains(self.part, self.other);
        closing > noise && !is_slight
    }
}
