//! Colliders that are met from one side only.

use bevy::prelude::*;

use super::{Scene, Solver, blocking::GRAZING};
use crate::{
    collision::slot::{Relation, Slot, SlotId},
    geometry::{
        cast::{Cast, Contact, Meeting, cast},
        convex::Convex,
        form::{Moving, piece_pairs},
        pair::{Axis, Pair, Separation},
        seam::Touch,
    },
};

/// A face whose normal has less than this along the way lets things through.
const EDGEWAYS: f32 = 0.01;

#[inline]
pub(super) fn is_one_way(slots: [&Slot; 2]) -> bool {
    slots.iter().any(|slot| slot.one_way().is_some())
}

/// Whether a one-way collider of the pair is met anywhere but on the side that it blocks.
#[inline]
pub(super) fn lets_through(slots: [&Slot; 2], sides: [&Moving; 2], meeting: &Meeting) -> bool {
    is_open(slots, |side| sides[side].path.advanced(meeting.time).rotation, meeting.normal)
}

#[inline]
fn is_open(slots: [&Slot; 2], rotation: impl Fn(usize) -> Rot2, normal: Vec2) -> bool {
    [(0, -1.0), (1, 1.0)].into_iter().any(|(side, sign): (usize, f32)| {
        slots[side]
            .one_way()
            .is_some_and(|direction| sign * normal.dot(rotation(side) * direction) < EDGEWAYS)
    })
}

impl Solver {
    /// The first meeting of pieces that start apart, of those that are not let through.
    pub(super) fn first_against_the_way(
        &self,
        scene: &Scene,
        (part, other): (usize, SlotId),
        [a, b]: [&Moving; 2],
        contact: Contact,
        time: f64,
    ) -> Option<Meeting> {
        let slots = [self.parts[part].slot, other].map(|id| &scene.registry[id]);
        let mut first: Option<Meeting> = None;
        piece_pairs(a, b, contact.margin(), |of_a, of_b, until| {
            if let Cast::Meets(meeting) = cast(of_a, &a.path, of_b, &b.path, contact)
                && !lets_through(slots, [a, b], &meeting)
                && first.is_none_or(|first| meeting.order() < first.order())
                && !self.is_half_through(scene, (part, other), [of_a, of_b], &meeting.after(time))
            {
                (first, *until) = (Some(meeting), until.min(meeting.settled_by()));
            }
        });
        first
    }

    /// Whether one of two pieces that meet is one-way, and the other is on its way up through that, or comes out of a
    /// piece that joins it. A ledge of tiles is then crossed as a single one is.
    pub(super) fn is_half_through(
        &self,
        scene: &Scene,
        (part, other): (usize, SlotId),
        [of_a, of_b]: [&Convex; 2],
        meeting: &Meeting,
    ) -> bool {
        let (id, margins) = (self.parts[part].slot, self.margins(scene, part));
        let now = |slot: SlotId| match if slot == id { Some(part) } else { self.part_of(slot) } {
            Some(part) => self.moving(scene, part, meeting.time),
            None => scene.registry[slot].at_rest(),
        };
        let way = |slot: SlotId| Some(now(slot).path.rotation * scene.registry[slot].one_way()?);
        [(id, of_a, other, of_b), (other, of_b, id, of_a)].into_iter().any(|(crosser, own, ledge, met)| {
            let Some(direction) = way(ledge) else { return false };
            let (moving, slot, under) = (now(crosser), &scene.registry[crosser], now(ledge).path);
            let touch = Touch::new(own, &moving.path, met, &under);
            let heading = (moving.path.velocity_at(meeting.lever) - under.velocity_at(meeting.lever))
                .normalize_or_zero();
            let Some((_, top, gap)) = top_of(&touch.pair, false, direction) else { return false };
            let rises = top.as_dvec2().dot(heading) > GRAZING;
            if rises || gap > -margins.buried() {
                return rises;
            }
            // At the meeting it may only just touch the piece that it comes out of.
            let (mut before, mut is_in) = (moving.at_start(), false);
            before.path.pivot -= heading * f64::from(margins.groove());
            self.colliders_in(scene, before.bounds().0.grown(margins.reach()), slot.filter, |beside| {
                if way(beside).is_some_and(|way| way.dot(direction) > 0.0)
                    && slot.relation(&scene.registry[beside]) != Relation::Unrelated
                {
                    let tile = now(beside).at_start();
                    piece_pairs(&before, &tile, 0.0, |of_crosser, of_tile, _| {
                        let within = Touch::new(of_crosser, &before.path, of_tile, &tile.path);
                        is_in |= within.pair.separation().gap < -margins.unevenness()
                            && touch.goes_on_from(&within, margins.reach());
                    });
                }
            });
            is_in
        })
    }

    /// How two pieces overlap, if that is only because one has hit the side that blocks it, and has sunk or grown into
    /// that. It is then lifted as from any wall.
    pub(super) fn leaning_on_one_way(
        &self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        pair: &Pair,
    ) -> Option<Separation> {
        if !self.touching.contains(part, other) {
            return None;
        }
        let (ids, nearest) = ([self.parts[part].slot, other], pair.separation());
        let slots = ids.map(|id| &scene.registry[id]);
        let is_on_top = !is_open(slots, |side| [pair.rotation_a, pair.rotation_b][side], nearest.normal);
        let rises = [Some(part), self.part_of(other)].iter().flatten().any(|&part| self.body_of(part).rises);
        if is_on_top && !rises && nearest.gap > -self.margins(scene, part).buried() {
            return Some(nearest);
        }
        if (rises || ids.iter().any(|id| scene.registry.reshaped.contains(id)))
            && let Some(normal) = top_just_above(slots, pair, f32::INFINITY)
        {
            return Some(nearest.along(pair, normal));
        }
        // Of several pieces, one may be passing through while another leans.
        (is_on_top && slots.iter().all(|slot| slot.form.convex().is_some())).then_some(nearest)
    }
}

/// The normal of a face that blocks, if the other piece is less than `depth` under it. That may have slid in from the
/// next tile, and must go no deeper.
pub(super) fn top_just_above(slots: [&Slot; 2], pair: &Pair, depth: f32) -> Option<Vec2> {
    let rotation = |side: usize| [pair.rotation_a, pair.rotation_b][side];
    let mut tops = [(0, -1.0), (1, 1.0)].into_iter().filter_map(|(side, sign): (usize, f32)| {
        let (_, top, gap) = top_of(pair, side == 0, rotation(side) * slots[side].one_way()?)?;
        (gap > -depth).then_some(sign * top)
    });
    tops.find(|&normal| !is_open(slots, rotation, normal))
}

/// Of the faces by which a one-way piece blocks, the one that the other is least in, its outward normal and its gap.
pub(super) fn top_of(pair: &Pair, of_a: bool, direction: Vec2) -> Option<(Axis, Vec2, f32)> {
    let faces = pair.sides().filter(|(axis, ..)| axis.of_a == of_a);
    let faces = faces.map(|(axis, normal, gap)| (axis, if of_a { -normal } else { normal }, gap));
    faces.filter(|(_, normal, _)| normal.dot(direction) >= EDGEWAYS).max_by(|a, b| a.2.total_cmp(&b.2))
}
