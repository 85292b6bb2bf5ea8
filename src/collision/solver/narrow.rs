//! Two colliders in, their next impact out. Nothing here changes the step.

mod blocking;
mod deepening;
pub mod one_way;
pub mod seams;
pub mod touches;

pub use self::blocking::next_block;
use super::{Couple, Impact, State};
use crate::geometry::{Cast, Meeting, impact::first_of_pieces, impact::overlap_at_start};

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
pub fn share_a_spot(state: &State, couple: &Couple) -> bool {
    let centre = |part: usize| {
        let (slot, part) = (state.slot(part), state.part(part));
        let is_plain = slot.is_mover() && slot.form.convex().is_some();
        is_plain.then(|| part.rotation * (part.arm + slot.local_bounds.centre()))
    };
    let theirs = couple.theirs.filter(|&theirs| state.part(theirs).start == state.part(couple.part).start);
    theirs
        .and_then(|it| centre(it).zip(centre(couple.part)))
        .is_some_and(|(a, b)| a.abs_diff_eq(b, couple.margins.tolerance))
}
