//! Measuring and recording the overlaps that a step starts with.

use bevy::math::DVec2;

use super::leaving::away;
use crate::collision::solver::{Couple, Due, Exit, State, narrow::one_way::leaning_on, narrow::share_a_spot};
use crate::geometry::{HalfPlane, Meeting, Touch, overlap::way_out_of};

/// Pieces that are within this share of their skin are truly in each other.
const NO_SKIN_LEFT: f32 = 0.01;
/// How many tolerances a way out from among seams leaves between the two.
const CLEARANCE: f32 = 0.1;

/// The shift that takes a part out of a collider, and whether it is buried there. `None` unless the two overlap past
/// what a step may leave. `sunk` is given the shifts that clear each piece which is deep enough to be eased.
pub fn measure(state: &mut State, couple: &Couple, mut sunk: impl FnMut(HalfPlane)) -> Option<(DVec2, bool)> {
    let ([a, b], &Couple { slots, margins, .. }) = (couple.standing(), couple);
    let (blocking, sinking) = (couple.blocking(), margins.sunk(slots[0], slots[1]));
    let (mut deepest, mut is_in): (Option<(f32, Meeting)>, _) = (None, false);
    couple.touches(margins.reach(), |Touch { pair, .. }, nearest| {
        let leaning = || if couple.is_one_way() { leaning_on(state, couple, &pair) } else { Some(nearest) };
        let Some(separation) = (nearest.gap < sinking.levels(&pair).deep).then(leaning).flatten() else {
            return;
        };
        let levels = blocking.levels(&pair);
        let depth = levels.touch - separation.gap;
        is_in |= pair.are_within(NO_SKIN_LEFT * blocking.margin());
        sunk(HalfPlane { normal: separation.normal.as_dvec2().normalize(), least: depth.into() });
        if separation.gap < levels.deep && deepest.is_none_or(|deepest| depth > deepest.0) {
            deepest = Some((depth, couple.impact(&pair, &separation).meeting));
        }
    });
    let (depth, mut meeting) = deepest?;
    let (mut way, mut is_buried) = ((meeting.normal * depth).as_dvec2(), depth > margins.buried());
    if couple.has_seams() && !couple.is_one_way() {
        way = way_out_of(&a, &b, blocking.margin().max(CLEARANCE * margins.tolerance));
        meeting.normal = way.try_normalize().map_or(meeting.normal, |normal| normal.as_vec2());
        // A skin that is too thin in a narrow notch has a long way out too.
        is_buried = is_in && way.length() > margins.buried().into();
        if is_buried || couple.is_thin() && way != DVec2::ZERO {
            let exit = if is_buried { Exit::Way(way) } else { Exit::Mouth(way) };
            state.overlaps.open(state.bodies, couple, exit);
        }
    } else if let Some(theirs) = couple.theirs.filter(|_| share_a_spot(state, couple)) {
        // On one spot every way out is as good.
        let away = away(state, [couple.part, theirs].map(|part| state.owner(part)));
        (way, meeting.normal) = (away * way.length(), away.as_vec2());
    }
    record(state, couple, meeting, is_buried);
    Some((way, is_buried))
}

fn record(state: &mut State, couple: &Couple, meeting: Meeting, is_buried: bool) {
    for (part, normal) in couple.parts().zip([meeting.normal, -meeting.normal]) {
        let depth = state.overlaps.note(state.owner(part));
        if is_buried { depth.is_buried = true } else { depth.normals += normal }
    }
    if !state.touching.contains(couple.part, couple.other) {
        state.touching.expect(couple.part, couple.other, Due::Overlap(meeting));
    }
}
