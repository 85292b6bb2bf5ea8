//! Colliders that are met from one side only. A tip that has crossed one and swings back onto it meets it too.

use bevy::prelude::*;

use crate::collision::solver::{Couple, Pieces, State};
use crate::collision::{Relation, SlotId, margins::EDGEWAYS, margins::GRAZING};
use crate::geometry::{Axis, Meeting, Pair, Separation, Touch};

/// Each side of a pair, and the sign that makes a normal point out of it.
const SIDES: [(usize, f32); 2] = [(0, -1.0), (1, 1.0)];

/// Whether a one-way collider of the pair is met anywhere but on the side that it blocks.
pub fn lets_through(couple: &Couple, meeting: &Meeting) -> bool {
    is_open(couple, |side| couple.sides[side].path.advanced(meeting.time).rotation, meeting.normal)
}

fn is_open(couple: &Couple, rotation: impl Fn(usize) -> Rot2, normal: Vec2) -> bool {
    SIDES.into_iter().any(|(side, sign)| {
        couple.slots[side].one_way().is_some_and(|way| sign * normal.dot(rotation(side) * way) < EDGEWAYS)
    })
}

/// Whether one of two pieces that meet is one-way, and the other is on its way up through that, or comes out of a
/// piece that joins it. A ledge of tiles is then crossed as a single one is.
pub fn is_half_through(state: &State, couple: &Couple, [of_a, of_b]: Pieces, meeting: &Meeting) -> bool {
    let (a, b, margins) = (state.part(couple.part).slot, couple.other, couple.margins);
    let now = |id: SlotId| match if id == a { Some(couple.part) } else { state.part_of(id) } {
        Some(part) => state.moving(part, meeting.after(couple.time).time),
        None => state.collider(id).at_rest(),
    };
    let way = |id: SlotId| state.collider(id).one_way().map(|way| now(id).path.rotation * way);
    [(a, of_a, b, of_b), (b, of_b, a, of_a)].into_iter().any(|(crosser, own, ledge, met)| {
        let Some(direction) = way(ledge) else { return false };
        let (moving, slot, under) = (now(crosser), state.collider(crosser), now(ledge).path);
        let touch = Touch::new(own, &moving.path, met, &under);
        let heading = moving.path.velocity_at(meeting.lever) - under.velocity_at(meeting.lever);
        let Some((_, top, gap)) = top_of(&touch.pair, false, direction) else { return false };
        let rises = top.as_dvec2().dot(heading.normalize_or_zero()) > GRAZING;
        if rises || gap > -margins.buried() {
            return rises;
        }
        // At the meeting it may only just touch the piece that it comes out of.
        let (mut before, reach, mut is_in) = (moving.at_start(), margins.reach(), false);
        before.path.pivot -= heading.normalize_or_zero() * f64::from(margins.groove());
        for tile in state.colliders(before.bounds().0.grown(reach), slot.filter) {
            let is_alike = way(tile).is_some_and(|way| way.dot(direction) > 0.0);
            if is_alike && slot.relation(state.collider(tile)) != Relation::Unrelated {
                let tile = Couple { sides: [before, now(tile)], ..*couple };
                tile.touches(-margins.unevenness(), |it, _| is_in |= touch.goes_on_from(&it, reach));
            }
        }
        is_in
    })
}

/// How two pieces overlap, if that is only because one has hit the side that blocks it, and has sunk or grown into
/// that. It is then lifted as from any wall.
pub fn leaning_on(state: &State, couple: &Couple, pair: &Pair) -> Option<Separation> {
    if !state.touching.contains(couple.part, couple.other) {
        return None;
    }
    let (ids, nearest) = ([state.part(couple.part).slot, couple.other], pair.separation());
    let is_on_top = !is_open(couple, |side| [pair.rotation_a, pair.rotation_b][side], nearest.normal);
    let rises = couple.parts().any(|part| state.overlaps.depth(state.owner(part)).rises);
    if is_on_top && !rises && nearest.gap > -couple.margins.buried() {
        return Some(nearest);
    }
    if (rises || ids.iter().any(|id| state.scene.registry.reshaped.contains(id)))
        && let Some(normal) = top_just_above(couple, pair, f32::INFINITY)
    {
        return Some(nearest.along(pair, normal));
    }
    // Of several pieces, one may be passing through while another leans.
    (is_on_top && couple.slots.iter().all(|slot| slot.form.convex().is_some())).then_some(nearest)
}

/// The normal of a face that blocks, if the other piece is less than `depth` under it. That may have slid in from the
/// next tile, and must go no deeper.
pub fn top_just_above(couple: &Couple, pair: &Pair, depth: f32) -> Option<Vec2> {
    let rotation = |side: usize| [pair.rotation_a, pair.rotation_b][side];
    let mut tops = SIDES.into_iter().filter_map(|(side, sign)| {
        let (_, top, gap) = top_of(pair, side == 0, rotation(side) * couple.slots[side].one_way()?)?;
        (gap > -depth).then_some(sign * top)
    });
    tops.find(|&normal| !is_open(couple, rotation, normal))
}

/// Of the faces by which a one-way piece blocks, the one that the other is least in, its outward normal and its gap.
pub fn top_of(pair: &Pair, of_a: bool, direction: Vec2) -> Option<(Axis, Vec2, f32)> {
    let faces = pair.sides().filter(|(axis, ..)| axis.of_a == of_a);
    let faces = faces.map(|(axis, normal, gap)| (axis, if of_a { -normal } else { normal }, gap));
    faces.filter(|(_, normal, _)| normal.dot(direction) >= EDGEWAYS).max_by(|a, b| a.2.total_cmp(&b.2))
}
