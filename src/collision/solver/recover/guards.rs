//! What limits a buried body, where the nearest face of each piece would limit it wrongly.

use bevy::{math::DVec2, prelude::*};

use crate::collision::SlotId;
use crate::collision::solver::State;
use crate::geometry::{Cast, Moving, Pair, Path, Separation, Touch, cast, overlap::side_of, piece_pairs};

/// Directions whose cosine is nearer to zero than this are at right angles.
pub const SQUARE: f32 = 0.01;
/// Normals with a greater cosine are those of one face, and with a lesser those of opposite sides.
const SAME_AND_OPPOSITE: (f32, f32) = (0.99, -0.9);

/// Where a piece would bar the way out, the face that the way leaves it by stands in for its nearest. A piece that the
/// part is not yet in still blocks, unless it `is_joined` to one that the part is in.
pub fn guard_detour(
    state: &mut State,
    part: usize,
    other: SlotId,
    shift: DVec2,
    is_joined: impl Fn(Touch) -> bool,
) {
    let (couple, Some(way)) = (state.couple(part, other, 0.0), shift.try_normalize()) else { return };
    if state.overlaps.reroute(part, other, Some(shift)) {
        return;
    }
    let ([a, b], contact) = (couple.standing(), couple.blocking());
    let (leaving, out) =
        (Moving { path: a.path.moving(shift), ..a }, Path { pivot: a.path.pivot + shift, ..a.path });
    piece_pairs(&leaving, &b, contact.margin(), |of_a, of_b, _| {
        let [now, then] = [a.path, out].map(|path| Pair::new(of_a, &path, of_b, &b.path).separation().normal);
        let helps = now.dot(way.as_vec2()) > SQUARE;
        let bars = match cast(of_a, &leaving.path, of_b, &b.path, contact) {
            Cast::Clear => false,
            Cast::Meets(meeting) => {
                meeting.deep_time < 1.0 && is_joined(Touch::new(of_a, &a.path, of_b, &b.path))
            }
            // Limited by that face alone, it could walk on down the seam that the face is in.
            Cast::Inside if helps && now.dot(then) < SAME_AND_OPPOSITE.0 => {
                return state.overlaps.guard(part, other, then.as_dvec2(), None);
            }
            Cast::Inside => {
                !helps
                    && (couple.pair([of_a, of_b]).separation().gap < 0.0
                        || is_joined(Touch::new(of_a, &a.path, of_b, &b.path)))
            }
        };
        if bars {
            state.overlaps.guard(part, other, then.as_dvec2(), Some(b.form.index_of(of_b)));
        }
    });
}

/// Where a shift does not leave a piece by the nearest face, that face alone would let the body walk on through. It is
/// then kept on the side where its centre is too.
pub fn guard_centre(state: &mut State, part: usize, wall: SlotId, centre: DVec2, shift: Vec2) {
    let couple = state.couple(part, wall, 0.0);
    let ([a, b], buried) = (couple.standing(), couple.margins.buried());
    if b.form.has_seams() || couple.is_one_way() {
        return;
    }
    couple.pieces_within(0.0, |pieces| {
        let Separation { gap, normal, .. } = couple.pair(pieces).separation();
        let leaves = !a.form.has_seams() && gap + normal.dot(shift).max(0.0) >= -buried;
        if gap < -buried
            && !leaves
            && let Some(side) = side_of(centre, pieces[1], &b.path)
            && side.dot(shift.normalize_or_zero()) > -SQUARE
            && (shift != Vec2::ZERO || side.dot(normal) > SAME_AND_OPPOSITE.1)
        {
            state.overlaps.guard(part, wall, side.as_dvec2(), None);
        }
    });
}
