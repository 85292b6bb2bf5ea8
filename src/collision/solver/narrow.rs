//! Two colliders in, their next impact out. Nothing here changes the step.

mod blocking;
mod deepening;
pub mod one_way;
pub mod seams;
pub mod touches;

pub use self::blocking::next_block;
use super::{Couple, State};
use crate::collision::SlotId;
use crate::geometry::{Cast, Meeting, impact::first_of_pieces, impact::overlap_at_start};

#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub part: u32,
    pub other: SlotId,
    /// Which piece of each form it is, if the pair blocks.
    pub pieces: [u16; 2],
    /// The pair overlaps already, so that no bounce parts it.
    pub is_inside: bool,
    /// Its normal points at `part`.
    pub meeting: Meeting,
}

impl Impact {
    pub fn new(part: usize, other: SlotId, meeting: Meeting) -> Self {
        Self { part: part as u32, other, pieces: [0; 2], is_inside: false, meeting }
    }

    pub fn part(&self) -> usize {
        self.part as usize
    }

    pub fn time(&self) -> f64 {
        self.meeting.time.abs()
    }

    /// The same, for a span of time that began at `start` and ends at 1.
    pub fn after(self, start: f64) -> Self {
        Self { meeting: self.meeting.after(start), ..self }
    }
}

/// When a pair that does not block begins to touch, as a share of what is left of the step.
pub fn next_pass(state: &State, couple: &Couple, time: f64) -> Option<Meeting> {
    let ([a, b], contact) = (&couple.sides, couple.margins.passing(couple.slots[0], couple.slots[1]));
    if state.touching.contains(couple.part, couple.other) {
        return None;
    } else if couple.is_one_way() {
        return one_way::first_against_the_way(state, couple, contact, time);
    }
    match first_of_pieces(a, b, contact) {
        Cast::Clear => None,
        Cast::Inside => overlap_at_start(a, b),
        Cast::Meets(meeting) => Some(meeting),
    }
}

/// Whether two parts started the step on one spot, where no way is deeper than another.
pub fn share_a_spot(state: &State, a: usize, b: usize) -> bool {
    let centre = |part: usize| {
        let (slot, part) = (state.slot(part), state.part(part));
        (slot.is_mover() && slot.form.convex().is_some())
            .then(|| part.rotation * (part.arm + slot.local_bounds.centre()))
    };
    state.part(a).start == state.part(b).start
        && centre(a)
            .zip(centre(b))
            .is_some_and(|(of_a, of_b)| of_a.abs_diff_eq(of_b, state.margins(a).tolerance))
}
