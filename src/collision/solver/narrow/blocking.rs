//! When a solid pair next blocks: where it meets, or at once if it overlaps and would go deeper.

use bevy::{math::DVec2, prelude::*};

use super::{Impact, deepening::Approach, one_way::is_half_through, one_way::lets_through, share_a_spot};
use crate::collision::solver::{Couple, Pieces, State};
use crate::geometry::{Cast, Meeting, cast, piece_pairs};

/// The meeting's time is a share of what is left of the step.
pub fn next_block(state: &State, couple: &Couple, time: f64) -> Option<Impact> {
    let (&Couple { part, other, .. }, [a, b]) = (couple, &couple.sides);
    let (contact, passage) = (couple.blocking(), state.overlaps.passage(part, other));
    let approach = Approach { state, couple, contact, passage, time };
    // A piece that may be entered is still hit, with the normal that stands in for its own.
    let entering = |found: Cast, normal: Vec2| match found {
        Cast::Meets(meeting) if !state.touching.contains(part, other) => Some(Meeting { normal, ..meeting }),
        _ => None,
    };
    let (mut first, mut is_inside): (Option<(Meeting, Pieces)>, _) = (None, false);
    piece_pairs(a, b, contact.margin(), |of_a, of_b, until| {
        let (pieces, found) = ([of_a, of_b], cast(of_a, &a.path, of_b, &b.path, contact));
        let meeting = match found {
            Cast::Clear => None,
            _ if let Some(normal) = passage.and_then(|passage| passage.surface(&couple.pair(pieces))) => {
                is_inside = true;
                approach.pressing_on(pieces, normal).or_else(|| entering(found, normal))
            }
            Cast::Meets(_) if let Some(way) = approach.detour(of_b) => {
                is_inside = true;
                approach.going_deeper(pieces).or_else(|| entering(found, way.as_vec2()))
            }
            Cast::Meets(meeting) if lets_through(couple, &meeting) => {
                couple.turns().then(|| approach.turning_onto_top(pieces, meeting.time)).flatten()
            }
            Cast::Meets(meeting) => {
                let is_on_way = approach.way_out().is_some_and(|way| lies_on_way(couple, pieces, way));
                let crosses =
                    || couple.is_one_way() && is_half_through(state, couple, pieces, &meeting.after(time));
                (!is_on_way && approach.presses_in(&meeting) && !crosses()).then_some(meeting)
            }
            Cast::Inside if share_a_spot(state, couple) => None,
            Cast::Inside => {
                is_inside = true;
                if couple.is_one_way() { approach.sinking_through(pieces) } else { approach.sinking(pieces) }
            }
        };
        if let Some(meeting) = meeting
            && first.is_none_or(|(first, _)| meeting.order() < first.order())
        {
            (first, *until) = (Some((meeting, pieces)), until.min(meeting.settled_by()));
        }
    });
    let (meeting, [of_a, of_b]) = first?;
    Some(Impact {
        pieces: [a.form.index_of(of_a), b.form.index_of(of_b)],
        is_inside,
        ..Impact::new(part, other, meeting)
    })
}

/// Whether a buried body has to cross this piece to get out.
fn lies_on_way(couple: &Couple, [of_a, of_b]: Pieces, way: DVec2) -> bool {
    let [a, b] = couple.standing();
    match cast(of_a, &a.path.moving(way), of_b, &b.path, couple.blocking()) {
        Cast::Meets(meeting) => meeting.deep_time < 1.0,
        found => matches!(found, Cast::Inside),
    }
}
