//! What a part touches where it stands, though no sweep meets it.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{one_way::lets_through, one_way::top_of, seams::is_at_edge};
use crate::collision::solver::{Couple, Impact, ONE_SURFACE, State};
use crate::collision::{Manner, Relation, Role, SlotId, UNLIMITED};
use crate::geometry::{Axis, Cast, Meeting, Separation, Touch, cast, has_other_face};

/// A piece of a ledge that a part touches.
struct Tile<'a> {
    touch: Touch<'a>,
    /// The face by which it blocks, and the part's place above that.
    top: Axis,
    impact: Impact,
    /// How far the part is off that face, or will rise off it.
    height: f32,
    gap: f32,
}

/// Visits the pieces that block a part and are within its reach.
fn near<'a>(state: &State<'a>, part: usize, time: f64, mut see: impl FnMut(&Couple, Touch<'a>, Separation)) {
    let reach = state.margins(part).reach();
    for couple in state.solids_near(part, time, reach).map(|other| state.couple(part, other, time)) {
        couple.touches(reach, |touch, nearest| see(&couple, touch, nearest));
    }
}

/// Whether a collider is one-way and blocks a part, and their hits count toward no limit.
fn is_ledge(state: &State, part: usize, other: SlotId) -> bool {
    let slot = state.collider(other);
    slot.one_way().is_some()
        && [state.part(part).hits_left, slot.hits_left] == [UNLIMITED; 2]
        && state.relation(part, other) == Relation::Solid
}

fn is_on_ledge(state: &State, part: usize) -> bool {
    state.touching.of(part).iter().any(|&other| is_ledge(state, part, other))
}

fn ledge_tiles<'a>(state: &State<'a>, part: usize, time: f64) -> Vec<Tile<'a>> {
    let mut tiles = Vec::new();
    near(state, part, time, |couple @ Couple { sides: [a, b], .. }, touch, nearest| {
        let way = couple.slots[1].one_way().filter(|_| is_ledge(state, part, couple.other));
        if let Some((top, normal, _)) = way.and_then(|it| top_of(&touch.pair, false, b.path.rotation * it)) {
            let (above, gap) = (nearest.along(&touch.pair, normal), nearest.gap);
            let height = above.gap.abs().max((a.path.by - b.path.by).as_vec2().dot(normal));
            tiles.push(Tile { touch, top, impact: couple.impact(&touch.pair, &above), height, gap });
        }
    });
    tiles
}

/// The tile that a part has slid on to, if it has left a ledge or a wall that it presses on, and is on no other.
///
/// Only its contacts tell a body that has grown into a ledge from one that is on its way through.
pub fn next_tile(state: &State, part: usize, left: SlotId, time: f64) -> Option<Impact> {
    let (body, margins) = (state.owner(part), state.margins(part));
    if is_ledge(state, part, left)
        && !is_on_ledge(state, part)
        && let Some(tile) = ledge_tiles(state, part, time).iter().find(|it| it.height <= margins.tolerance)
    {
        return Some(tile.impact);
    }
    let is_at_wall = state.collider(left).role == Role::Wall && state.part(part).hits_left == UNLIMITED;
    let planes = state.planes[body].iter().rev().map(|plane| plane.own());
    let mut pressed =
        planes.filter(|plane| is_at_wall && plane.normal.dot(state[body].motion.wish) < plane.least);
    pressed.find_map(|plane| tile_under(state, part, time, plane.normal))
}

/// A tile with this normal that a part stands on, unless it has hit one already.
fn tile_under(state: &State, part: usize, time: f64, normal: DVec2) -> Option<Impact> {
    let mut tiles = SmallVec::<[_; 2]>::new();
    near(state, part, time, |couple @ Couple { margins, .. }, Touch { pair, .. }, nearest| {
        // Far enough to get deep, which a slide past a seam does not.
        let ([a, b], nudge) = (couple.standing(), -normal * f64::from(margins.groove()));
        let met = match cast(pair.a, &a.path.moving(nudge), pair.b, &b.path, couple.blocking()) {
            Cast::Meets(meeting) if meeting.deep_time < 1.0 => meeting.normal,
            Cast::Inside if nearest.gap > -margins.buried() => nearest.normal,
            _ => return,
        };
        let is_flush = met.dot(normal.as_vec2()) > ONE_SURFACE && couple.slots[1].is_inert();
        if is_flush && !lets_through(couple, &Meeting { normal: met, ..Meeting::at(0.0) }) {
            tiles.push(couple.impact(&pair, &nearest.along(&pair, met)));
        }
    });
    tiles.first().copied().filter(|_| tiles.iter().all(|tile| !state.touching.contains(part, tile.other)))
}

/// The tiles that a part has grown into, of the ledge that it stood on, and how far it is above each.
pub fn grown_into(state: &State, part: usize) -> Vec<(Impact, f32)> {
    let is_reshaped = |part| state.scene.registry.reshaped.contains(&state.part(part).slot);
    let has_grown = is_on_ledge(state, part) && state.body_of(part).parts().any(is_reshaped);
    let mut rest = if has_grown { ledge_tiles(state, part, 0.0) } else { Vec::new() };
    let is_under = |tile: &mut Tile| state.touching.contains(part, tile.impact.other);
    let mut footing: Vec<_> = rest.extract_if(.., is_under).collect();
    let (mut grown, reach) = (Vec::new(), state.margins(part).reach());
    while let Some(under) = footing.pop() {
        grown.push((under.impact, under.gap));
        footing.extend(rest.extract_if(.., |tile| tile.touch.ends_on(tile.top, &under.touch, reach)));
    }
    grown
}

/// Whether a pair is left touching, although another impact of the same moment has forestalled its own.
/// `versions` are those of the motions that its own was worked out from.
pub fn is_tie(state: &State, impact: &Impact, versions: [u32; 2]) -> bool {
    let (part, mut changed_at) = (impact.part, None::<f64>);
    for (part, version) in state.pair(part, impact.other).zip(versions) {
        let (body, reach) = (state.body_of(part), f64::from(state.margins(part).reach()));
        if body.version != version {
            let strayed = (body.stop.by.as_dvec2() - body.motion.by) * (impact.time() - body.stop.time);
            if body.stop.impacts == 0 || version < body.stop.version || strayed.length() > reach {
                return false;
            }
            changed_at = Some(body.stop.time.max(changed_at.unwrap_or(0.0)));
        }
        if state.part(part).hits_left == 0 || state.part(part).warp.is_some() {
            return false;
        }
    }
    changed_at.is_some_and(|time| is_left_touching(state, impact, time))
        && !is_level_corner(state, impact)
        && !is_at_edge(state, impact)
}

/// Not so if it has bounced off. One that still closes in has an impact of its own to come.
///
/// It must have been within reach at `time`: whether anything further was swept depends on the broad phase.
fn is_left_touching(state: &State, impact: &Impact, time: f64) -> bool {
    let (part, other, margins) = (impact.part, impact.other, state.margins(impact.part));
    let motion = |part: usize| state.path(part, impact.time()).velocity_at(impact.meeting.lever);
    let parting = motion(part) - state.part_of(other).map_or(DVec2::ZERO, motion);
    let rate = parting.dot(impact.meeting.normal.as_dvec2());
    let may_bounce =
        [state.slot(part), state.collider(other)].iter().any(|it| matches!(it.manner, Manner::Bounce(_)));
    (rate.abs() <= margins.tolerance.into() || !may_bounce && rate > 0.0)
        && !state.touching.contains(part, other)
        && state.relation(part, other) == Relation::Solid
        && state.couple(part, other, time).within(margins.reach()).is_some()
}

/// Whether an impact is only with a corner, which is level with what has been hit already.
fn is_level_corner(state: &State, impact: &Impact) -> bool {
    let (couple, normal) = (state.couple(impact.part, impact.other, impact.time()), impact.meeting.normal);
    let is_level = |(part, normal): (usize, Vec2)| {
        state.planes[state.owner(part)].iter().any(|plane| plane.normal.as_vec2().dot(normal) > ONE_SURFACE)
    };
    let pair = couple.pair(couple.pieces(impact.pieces));
    couple.parts().zip([normal, -normal]).any(is_level)
        && (impact.meeting.corner || has_other_face(&pair, normal, -pair.radius() - couple.margins.reach()))
}
