//! Two colliders in, their next impact out. Nothing here changes the step.

mod deepening;
pub mod one_way;
pub mod seams;
pub mod touches;

use core::cell::Cell;

use self::{deepening::Approach, one_way::is_half_through, one_way::lets_through};
use super::{Couple, Exit, Impact, State};
use crate::geometry::{Cast, Meeting, impact::first_of_pieces, impact::overlap_at_start};

/// When a solid pair next blocks: where it meets, or at once if it overlaps and would go deeper. The time is a share of
/// what is left of the step.
pub fn next_block(state: &State, couple: &Couple) -> Option<Impact> {
    let (approach, is_inside) = (Approach { state, couple }, Cell::new(false));
    let passage = state.overlaps.passage(couple.part, couple.other);
    let first = couple.first(couple.blocking(), |pieces, found| match found {
        Cast::Clear => None,
        _ if let Some(normal) = passage.and_then(|passage| passage.normal(couple, pieces)) => {
            is_inside.set(true);
            // A piece that may be entered is still hit, with the normal that stands in for its own.
            approach.pressing_on(pieces, normal).or_else(|| match found {
                Cast::Meets(meeting) if !approach.touches() => Some(Meeting { normal, ..meeting }),
                _ => None,
            })
        }
        Cast::Meets(met) if lets_through(couple, &met) => approach.turning_onto_top(pieces, met.time),
        Cast::Meets(meeting) => {
            let crosses = || couple.is_one_way() && is_half_through(state, couple, pieces, &meeting);
            (approach.presses_in(&meeting) && !crosses()).then_some(meeting)
        }
        Cast::Inside if share_a_spot(state, couple) => None,
        Cast::Inside => {
            is_inside.set(true);
            let own = approach.sinking(pieces);
            let Some(Exit::Mouth(way)) = passage.and_then(|passage| passage.exit) else { return own };
            let down_seam = approach.pressing_on(pieces, way.normalize().as_vec2());
            own.into_iter().chain(down_seam).min_by(|a, b| a.time.total_cmp(&b.time))
        }
    });
    Some(Impact { is_inside: is_inside.get(), ..first? })
}

/// The same, for when a pair that does not block begins to touch.
pub fn next_pass(state: &State, couple: &Couple) -> Option<Impact> {
    let ([a, b], contact) = (&couple.sides, couple.margins.passing(couple.slots[0], couple.slots[1]));
    if state.touching.contains(couple.part, couple.other) {
        return None;
    } else if couple.is_one_way() {
        return couple.first(contact, |pieces, found| {
            let Cast::Meets(met) = found else { return None };
            (!lets_through(couple, &met) && !is_half_through(state, couple, pieces, &met)).then_some(met)
        });
    }
    let meeting = match first_of_pieces(a, b, contact) {
        Cast::Clear => return None,
        Cast::Inside => overlap_at_start(a, b)?,
        Cast::Meets(meeting) => meeting,
    };
    Some(Impact::new(couple.part, couple.other, meeting))
}

/// Whether two parts started the step on one spot, where no way is deeper than another.
pub fn share_a_spot(state: &State, couple: &Couple) -> bool {
    let centre = |part: usize| {
        let (slot, part) = (state.slot(part), state.part(part));
        let is_plain = slot.is_mover() && slot.form.convex().is_some();
        is_plain.then(|| part.rotation * (part.arm + slot.local_bounds.centre()))
    };
    let theirs = couple.theirs.filter(|&theirs| state.part(theirs).start == state.part(couple.part).start);
    let centres = theirs.and_then(|it| centre(it).zip(centre(couple.part)));
    centres.is_some_and(|(a, b)| a.abs_diff_eq(b, couple.margins.tolerance))
}
