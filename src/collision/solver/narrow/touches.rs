//! What a part touches where it stands, though no sweep meets it.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{Impact, one_way::lets_through, one_way::top_of, seams::ONE_SURFACE, seams::is_at_edge};
use crate::collision::solver::{Couple, Pieces, State};
use crate::collision::{Manner, Relation, Role, SlotId, UNLIMITED};
use crate::geometry::{Axis, Cast, Meeting, Separation, Touch, cast, gap_along, has_other_face};

/// Two pieces that touch.
#[derive(Clone, Copy)]
struct Found<'a> {
    couple: Couple<'a>,
    pieces: Pieces<'a>,
    touch: Touch<'a>,
    nearest: Separation,
    time: f64,
}

impl Found<'_> {
    fn impact(&self, normal: Vec2) -> Impact {
        let separation = if normal == self.nearest.normal {
            self.nearest
        } else {
            self.nearest.along(&self.touch.pair, normal)
        };
        let meeting = Meeting::at_start(&self.touch.pair, &self.couple.sides[1].path, &separation);
        Impact::new(self.couple.part, self.couple.other, Meeting { time: self.time, ..meeting })
    }

    /// The face by which the other blocks, and its normal, if that is one-way.
    fn top(&self) -> Option<(Axis, Vec2, f32)> {
        top_of(&self.touch.pair, false, self.couple.sides[1].path.rotation * self.couple.slots[1].one_way()?)
    }
}

/// The pieces of some colliders that a part is within `reach` of.
fn touches<'a>(
    state: &State<'a>,
    part: usize,
    others: &[SlotId],
    time: f64,
    reach: f32,
) -> SmallVec<[Found<'a>; 4]> {
    let mut found = SmallVec::new();
    for couple @ Couple { sides: [a, b], .. } in others.iter().map(|&other| state.couple(part, other, time)) {
        couple.pieces_within(reach, |pieces @ [of_a, of_b]| {
            let touch = Touch::new(of_a, &a.path, of_b, &b.path);
            let nearest = touch.pair.separation();
            found.extend((nearest.gap <= reach).then_some(Found { couple, pieces, touch, nearest, time }));
        });
    }
    found
}

/// The same, of all that block it.
fn all_touches<'a>(state: &State<'a>, part: usize, time: f64) -> SmallVec<[Found<'a>; 4]> {
    let reach = state.margins(part).reach();
    touches(state, part, &state.solids_near(part, time, reach), time, reach)
}

/// Where a pair that an island has pressed together touches, if it does.
pub fn pressed(state: &State, part: usize, other: SlotId, time: f64) -> Option<Impact> {
    let found = touches(state, part, &[other], time, state.margins(part).touching());
    found.first().map(|found| found.impact(found.nearest.normal))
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

/// The tile that a part has slid on to, if it has left a ledge or a wall that it presses on, and is on no other.
///
/// Only its contacts tell a body that has grown into a ledge from one that is on its way through.
pub fn next_tile(state: &State, part: usize, left: SlotId, time: f64) -> Option<Impact> {
    let (body, margins) = (state.owner(part), state.margins(part));
    if is_ledge(state, part, left) && !is_on_ledge(state, part) {
        let under = |found: &Found| {
            let (_, normal, _) = found.top().filter(|_| is_ledge(state, part, found.couple.other))?;
            let rising =
                (found.couple.sides[0].path.by - found.couple.sides[1].path.by).dot(normal.as_dvec2());
            let height = gap_along(&found.touch.pair, normal).abs().max(rising as f32);
            (height <= margins.tolerance).then(|| found.impact(normal))
        };
        if let Some(tile) = all_touches(state, part, time).iter().find_map(under) {
            return Some(tile);
        }
    }
    let is_at_wall = state.collider(left).role == Role::Wall && state.part(part).hits_left == UNLIMITED;
    let planes = state.planes[body].iter().rev().map(|plane| plane.own());
    planes.filter(|plane| is_at_wall && plane.normal.dot(state[body].motion.wish) < plane.least).find_map(
        |plane| {
            let under = |found: Found| {
                let ([a, b], [of_a, of_b]) = (found.couple.standing(), found.pieces);
                // Far enough to get deep, which a slide past a seam does not.
                let nudged = a.path.moving(-plane.normal * f64::from(margins.groove()));
                let meeting = match cast(of_a, &nudged, of_b, &b.path, found.couple.blocking()) {
                    Cast::Meets(meeting) if meeting.deep_time < 1.0 => meeting,
                    Cast::Inside if found.nearest.gap > -margins.buried() => {
                        found.impact(found.nearest.normal).meeting
                    }
                    _ => return None,
                };
                let is_flush = meeting.normal.dot(plane.normal.as_vec2()) > ONE_SURFACE
                    && found.couple.slots[1].is_inert();
                (is_flush && !lets_through(&found.couple, &Meeting { time: 0.0, ..meeting }))
                    .then(|| found.impact(meeting.normal))
            };
            let tiles: SmallVec<[_; 2]> =
                all_touches(state, part, time).into_iter().filter_map(under).collect();
            tiles
                .first()
                .copied()
                .filter(|_| tiles.iter().all(|tile| !state.touching.contains(part, tile.other)))
        },
    )
}

/// The tiles that a part has grown into, of the ledge that it stood on, and how far it is above each.
pub fn grown_into(state: &State, part: usize) -> Vec<(Impact, f32)> {
    let is_reshaped = |part| state.scene.registry.reshaped.contains(&state.part(part).slot);
    if !is_on_ledge(state, part) || !state.body_of(part).parts().any(is_reshaped) {
        return Vec::new();
    }
    let tiles =
        all_touches(state, part, 0.0).into_iter().filter(|found| is_ledge(state, part, found.couple.other));
    let (mut footing, mut rest): (Vec<_>, Vec<_>) = tiles
        .filter_map(|found| Some((found, found.top()?)))
        .partition(|(found, _)| state.touching.contains(part, found.couple.other));
    let (mut grown, reach) = (Vec::new(), state.margins(part).reach());
    while let Some((under, (_, normal, _))) = footing.pop() {
        grown.push((under.impact(normal), under.nearest.gap));
        footing.extend(rest.extract_if(.., |(tile, top)| tile.touch.ends_on(top.0, &under.touch, reach)));
    }
    grown
}

/// Whether a pair is left touching, although another impact of the same moment has forestalled its own.
/// `versions` are those of the motions that its own was worked out from.
pub fn is_tie(state: &State, impact: &Impact, versions: [u32; 2]) -> bool {
    let (part, mut changed_at) = (impact.part(), None::<f64>);
    for (part, version) in state.pair(part, impact.other).zip(versions) {
        let (body, reach) = (state.body_of(part), f64::from(state.margins(part).reach()));
        if body.version != version {
            let strayed = (body.stop.by.as_dvec2() - body.motion.by) * (impact.time() - body.stop.time);
            if body.stop.impacts == 0
                || version < body.stop.version
                || strayed.length_squared() > reach * reach
            {
                return false;
            }
            changed_at = Some(body.stop.time.max(changed_at.unwrap_or(0.0)));
        }
        if state.part(part).hits_left == 0 || state.part(part).warp.is_some() {
            return false;
        }
    }
    changed_at.is_some_and(|time| {
        !state.touching.contains(part, impact.other) && is_left_touching(state, impact, time)
    }) && !is_level_corner(state, impact)
        && !is_at_edge(state, impact)
}

/// Not so if it has bounced off. One that still closes in has an impact of its own to come.
///
/// It must have been within reach at `time`: whether anything further was swept depends on the broad phase.
fn is_left_touching(state: &State, impact: &Impact, time: f64) -> bool {
    let (part, other, margins) = (impact.part(), impact.other, state.margins(impact.part()));
    let motion = |part: usize| state.path(part, impact.time()).velocity_at(impact.meeting.lever);
    let parting = motion(part) - state.part_of(other).map_or(DVec2::ZERO, motion);
    let rate = parting.dot(impact.meeting.normal.as_dvec2());
    let may_bounce =
        [state.slot(part), state.collider(other)].iter().any(|it| matches!(it.manner, Manner::Bounce(_)));
    (rate.abs() <= margins.tolerance.into() || !may_bounce && rate > 0.0)
        && state.relation(part, other) == Relation::Solid
        && !touches(state, part, &[other], time, margins.reach()).is_empty()
}

/// Whether an impact is only with a corner, which is level with what has been hit already.
fn is_level_corner(state: &State, impact: &Impact) -> bool {
    let (couple, normal) = (state.couple(impact.part(), impact.other, impact.time()), impact.meeting.normal);
    let is_level = |(part, normal): (usize, Vec2)| {
        state.planes[state.owner(part)].iter().any(|plane| plane.normal.as_vec2().dot(normal) > ONE_SURFACE)
    };
    let pair = couple.pair(couple.pieces(impact.pieces));
    couple.parts().zip([normal, -normal]).any(is_level)
        && (impact.meeting.corner || has_other_face(&pair, normal, -pair.radius() - couple.margins.reach()))
}
