//! Giving an impact at a seam the normal of the surface that the seam is in.
//!
//! Limit: as a face turns through flat on uneven tiles, its own normal can count. That is up to half a degree off the
//! floor's, and changes `Velocity` by as much.

use core::ops::Range;

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::collision::Role;
use crate::collision::solver::{Couple, Impact, ONE_SURFACE, State};
use crate::geometry::{Meeting, Surface, Touch, has_other_face};

/// How many grooves ahead of a touch its neighbours are looked for, at most.
const GROOVES_AHEAD: f32 = 8.0;

/// A surface that goes on from a collider into a neighbour.
pub struct Seam {
    /// The impact as the side that is on the surface sees it, with the surface's normal.
    pub impact: Impact,
    /// The gaps along that of the pieces that are level with the surface.
    pub level: Range<f32>,
    /// How far the part has to rise, if it is too deep.
    pub rise: Option<f32>,
}

/// The seam that an impact is at, if its normal is that of a face which a neighbour buries.
pub fn find(state: &State, impact: &Impact) -> Option<Seam> {
    let Meeting { corner, has_sides, .. } = impact.meeting;
    let has_sunk = state.pair(impact.part, impact.other).any(|part| has_sunk(state, part));
    // For most impacts only one face will do.
    let may_be = corner
        || has_sunk
        || has_sides && is_by_other_face(&state.couple(impact.part, impact.other, impact.time()), impact);
    may_be.then(|| views(state, impact).find_map(|view| seam_under(state, &view))).flatten()
}

/// Whether an impact is only with the edge of a surface that goes on in a neighbour.
pub fn is_at_edge(state: &State, impact: &Impact) -> bool {
    views(state, impact).any(|view| {
        let differs = |seam: Seam| seam.impact.meeting.normal.dot(view.meeting.normal) < ONE_SURFACE;
        seam_under(state, &view).is_some_and(|seam| impact.meeting.corner || differs(seam))
    })
}

/// From the impact's part, and from the other if that has one.
fn views(state: &State, &impact: &Impact) -> impl Iterator<Item = Impact> {
    let (other, [own, theirs]) = (state.part(impact.part).slot, impact.pieces);
    let meeting = Meeting { normal: -impact.meeting.normal, ..impact.meeting };
    let back = |part: usize| Impact { pieces: [theirs, own], ..Impact::new(part, other, meeting) };
    [impact].into_iter().chain(state.part_of(impact.other).map(back))
}

fn has_sunk(state: &State, part: usize) -> bool {
    let depth = state.overlaps.depth(state.owner(part));
    // Rounding sinks a shoved body into what it slides along.
    depth.is_restless || depth.normals != Vec2::ZERO || state.body_of(part).motion.is_shoved()
}

fn is_by_other_face(couple: &Couple, impact: &Impact) -> bool {
    let pair = couple.pair(couple.pieces(impact.pieces));
    has_other_face(&pair, impact.meeting.normal, -couple.margins.groove())
}

/// A surface that the other shares with a neighbour.
#[inline(never)]
fn seam_under(state: &State, impact: &Impact) -> Option<Seam> {
    let (part, Meeting { time, corner, deep_time, lever, normal: met, .. }) = (impact.part, impact.meeting);
    let couple @ Couple { sides: [a, b], slots, margins, .. } = state.couple(part, impact.other, time);
    let [of_a, of_b] = couple.pieces(impact.pieces);
    if of_b.is_rounded() || !(corner || has_sunk(state, part) || is_by_other_face(&couple, impact)) {
        return None;
    }
    // The normal is that of the place where the pieces would be deep, so what is touched by then counts too.
    let ahead = (couple.velocity_at(lever).length() / (1.0 - time) * (deep_time - time)) as f32;
    let ahead = if ahead.is_finite() { ahead.clamp(0.0, GROOVES_AHEAD * margins.groove()) } else { 0.0 };
    let (touch, reach) = (Touch::new(of_a, &a.path, of_b, &b.path), margins.reach() + ahead);
    let (mut neighbours, mut owners) = (SmallVec::<[Touch; 8]>::new(), SmallVec::<[_; 8]>::new());
    for own in state.body_of(part).parts() {
        for near in state.solids_near(own, time, reach).map(|id| state.couple(own, id, time)) {
            // What keeps pace with the part is no surface to it.
            let by = near.theirs.map_or(DVec2::ZERO, |theirs| state.body_of(theirs).motion.by) * (1.0 - time);
            let keeps_pace = by.distance_squared(b.path.by) > by.distance_squared(a.path.by);
            if keeps_pace || near.slots[1].form.pieces()[0].is_rounded() {
                continue;
            }
            near.touches(reach, |beside, nearest| {
                // What is buried in a one-way collider is on its way through.
                let is_through = near.slots[1].one_way().is_some() && nearest.gap < -margins.buried();
                if !is_through && touch.is_beside(&beside, margins.reach()) {
                    neighbours.push(beside);
                    owners.push(near.slots[1]);
                }
            });
        }
    }

    let levels = couple.blocking().levels(&touch.pair);
    let has_inside = a.form.has_inside() || b.form.has_inside();
    let (way_out, slack) = (state.overlaps.depth(state.owner(part)).escape, 2.0 * margins.unevenness());
    let may_take = |surface @ Surface { normal, gap, is_shared, .. }, index: usize| {
        if normal.dot(way_out) < -margins.buried() {
            return false;
        } else if gap >= levels.deep || !has_inside {
            return gap > levels.deep.min(0.0);
        }
        let (neighbour, slot) = (&neighbours[index], owners[index]);
        let (beside, is_above) = (neighbour.pair.separation().gap, touch.is_centre_above(surface, slack));
        // What keeps a skin never gets down a seam.
        if levels.deep > 0.0 && beside > 0.0 {
            return gap > 0.0;
        } else if gap > -margins.groove() && is_above {
            // A tip gets some way down a seam before it is deep in either side.
            return gap >= beside - slack && (is_shared || gap >= -margins.tolerance)
                || beside <= margins.reach()
                    && (is_shared || gap >= neighbour.gap_about(normal, -margins.groove()) - slack)
                    && touch.abuts(neighbour, margins.reach())
                    // Between the level rims of a notch, it is near only one.
                    && [touch, *neighbour].iter().all(|touch| touch.has_tip_within(surface, margins.groove()));
        }
        // Further down, things that merely line up are no surface.
        (slot.carrier == slots[1].carrier || [slot.role, slots[1].role] == [Role::Wall; 2])
            && is_shared
            && slot.form.has_inside() == b.form.has_inside()
            && touch.shares_a(neighbour)
            && beside < -margins.unevenness()
            && (is_above && gap >= beside - slack || gap + normal.dot(way_out) >= -slack)
    };
    let Surface { normal, gap, .. } =
        touch.surface(met, &neighbours, [margins.unevenness(), margins.groove()], may_take)?;
    // With no inside on either side, to enter is to cross.
    let level = if has_inside { gap - margins.unevenness() } else { 0.5 * gap }..gap + margins.unevenness();
    let impact = Impact { meeting: Meeting { normal, ..impact.meeting }, ..*impact };
    Some(Seam { impact, level, rise: (gap < levels.deep).then_some(levels.touch - gap) })
}
