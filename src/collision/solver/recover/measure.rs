//! Measuring and recording the overlaps that a step starts with.

use bevy::{math::DVec2, prelude::*};

use crate::collision::SlotId;
use crate::collision::solver::{Couple, Due, State, narrow::one_way::leaning_on};
use crate::geometry::{HalfPlane, Meeting, Obstacle, overlap::way_out_of};

/// Pieces that are within this share of their skin are truly in each other.
const NO_SKIN_LEFT: f32 = 0.01;
/// How many tolerances a way out from among seams leaves between the two.
const CLEARANCE: f32 = 0.1;

/// How a solid pair overlaps, past what a step may leave.
pub struct Overlap {
    pub meeting: Meeting,
    /// Takes the part out.
    pub way: DVec2,
    pub is_buried: bool,
}

/// `sunk` is given the shifts that clear each piece which is deep enough to be eased.
pub fn measure(state: &State, couple: &Couple, mut sunk: impl FnMut(HalfPlane)) -> Option<Overlap> {
    let ([a, b], &Couple { slots, margins, .. }) = (couple.standing(), couple);
    if !a.bounds().0.grown(margins.reach()).overlaps(b.bounds().0) {
        return None;
    }
    let (blocking, sinking) = (couple.blocking(), margins.sunk(slots[0], slots[1]));
    let (mut deepest, mut is_in): (Option<(f32, Meeting)>, _) = (None, false);
    couple.pieces_within(sinking.margin(), |pieces| {
        let pair = couple.pair(pieces);
        let nearest = Some(pair.separation()).filter(|nearest| nearest.gap < sinking.levels(&pair).deep);
        let leaning =
            |nearest| if couple.is_one_way() { leaning_on(state, couple, &pair) } else { Some(nearest) };
        let Some(separation) = nearest.and_then(leaning) else { return };
        let levels = blocking.levels(&pair);
        let depth = levels.touch - separation.gap;
        is_in |= pair.are_within(NO_SKIN_LEFT * blocking.margin());
        sunk(HalfPlane { normal: separation.normal.as_dvec2().normalize(), least: depth.into() });
        if separation.gap < levels.deep && deepest.is_none_or(|deepest| depth > deepest.0) {
            deepest = Some((depth, Meeting::at_start(&pair, &b.path, &separation)));
        }
    });
    let (depth, meeting) = deepest?;
    if !(a.form.has_seams() || b.form.has_seams()) || couple.is_one_way() {
        return Some(Overlap {
            meeting,
            way: (meeting.normal * depth).as_dvec2(),
            is_buried: depth > margins.buried(),
        });
    }
    let way = way_out_of(&a, &b, blocking.margin().max(CLEARANCE * margins.tolerance));
    let normal = way.try_normalize().map_or(meeting.normal, |normal| normal.as_vec2());
    // A skin that is too thin in a narrow notch has a long way out too.
    let is_buried = is_in && way.length() > margins.buried().into();
    Some(Overlap { meeting: Meeting { normal, ..meeting }, way, is_buried })
}

pub fn record(state: &mut State, couple: &Couple, &Overlap { meeting, way, is_buried }: &Overlap) {
    let has_seams = couple.slots.iter().any(|slot| slot.form.has_seams());
    // One with no inside that is only just in a polygon may be at the mouth of a seam.
    let is_at_mouth =
        has_seams && way != DVec2::ZERO && couple.slots.iter().any(|slot| !slot.form.has_inside());
    for ((part, other), way) in state.both_sides(couple.part, couple.other).zip([way, -way]) {
        state.overlaps.note(state.owner(part)).is_buried |= is_buried;
        if is_buried && has_seams {
            state.overlaps.bury(part, other, way);
        } else if is_at_mouth {
            state.overlaps.guard(part, other, way, None);
        }
    }
    if !is_buried {
        round_apart(state, couple, meeting.normal);
    }
    if !state.touching.contains(couple.part, couple.other) {
        state.touching.expect(couple.part, couple.other, Due::Overlap(meeting));
    }
}

/// Has the ends of a pair's motions be rounded away from each other.
pub fn round_apart(state: &mut State, couple: &Couple, normal: Vec2) {
    for (part, normals) in couple.parts().zip([normal, -normal]).filter(|_| normal != Vec2::ZERO) {
        state.overlaps.note(state.owner(part)).normals += normals;
    }
}

/// The piece that some parts are deepest in once they are shifted, of the colliders that bar them.
pub fn deepest(
    state: &State,
    pairs: impl Iterator<Item = (usize, SlotId)>,
    shift: DVec2,
) -> Option<Obstacle> {
    let couples = pairs
        .filter(|&(part, other)| state.bars(part, other))
        .map(|(part, other)| state.couple(part, other, 0.0));
    let obstacles =
        couples.filter_map(|it| Obstacle::blocking(&it.sides[0], &it.sides[1], shift, it.blocking()));
    obstacles.max_by(|a, b| a.depth().total_cmp(&b.depth()))
}
