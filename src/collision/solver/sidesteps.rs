//! Piles that the shortest way out cannot clear.
//!
//! Bodies that are eased apart beside a wall form a file along it. Once that is wedged, those that are still
//! in another have to step out of it sideways.

use core::cmp::Reverse;

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    event::{Event, Kind},
    holds::Holder,
};
use crate::{
    collision::{
        margins::Margins,
        slot::{Role, SlotId},
    },
    geometry::{
        cast::Meeting,
        overlap::{Obstacle, way_out_along},
    },
};

/// How far a body looks for room, in its own diagonals.
const SIGHT: f32 = 32.0;
/// How many times room is looked for in one step. A look that finds some counts as several.
const MOST_LOOKS: u8 = 48;
const LOOKS_FOR_A_FIND: u8 = 6;
/// When in a step an ease is reviewed.
const REVIEW_AT: f64 = 0.25;
/// A pair that parts at less than this share of its ease is stuck.
const STUCK: f64 = 0.05;

/// A part that is deep in a mover.
#[derive(Clone, Copy)]
pub(super) struct Piled {
    pub part: usize,
    pub other: usize,
    /// Its share of the shortest way out.
    pub way: DVec2,
}

impl Solver {
    /// Has the deepest overlap of each piled body looked at again.
    pub(super) fn plan_reviews(&mut self, scene: &Scene) {
        let (mut piled, parts) = (core::mem::take(&mut self.easing.piled), &self.parts);
        piled.sort_by_key(|&Piled { part, other, way }| {
            (parts[part].body, Reverse(way.length_squared().to_bits()), parts[other].rank)
        });
        piled.dedup_by_key(|piled| parts[piled.part].body);
        for Piled { part, other, way } in piled.drain(..).filter(|_| scene.seconds > 0.0) {
            let normal = way.clamp_length_max(Margins::easing(scene.tolerance, scene.seconds)).as_vec2();
            let meeting = Meeting { normal, ..Meeting::at(REVIEW_AT) };
            self.queue.push(self.event(scene, Kind::Review, part, self.parts[other].slot, meeting));
        }
        self.easing.piled = piled;
    }

    /// Has a body that is stuck in a file leave that sideways, if there is room. The event's normal is its ease.
    pub(super) fn review(&mut self, scene: &Scene, event: &Event) {
        let (index, way) = (self.parts[event.part as usize].body as usize, event.meeting.normal.as_dvec2());
        // If both stepped aside, they would go together.
        let is_stuck = self.part_of(event.other).map(|other| self.body_of(other)).is_some_and(|other| {
            !other.sidesteps && (self.bodies[index].by - other.by).dot(way) < STUCK * way.length_squared()
        });
        if !is_stuck || self.bodies[index].waits || self.easing.looks >= MOST_LOOKS {
            return;
        }
        let shift = self.sidestep(scene, index, way.normalize());
        self.easing.looks += if shift.is_some() { LOOKS_FOR_A_FIND } else { 1 };
        if let Some(shift) = shift {
            let body = &mut self.bodies[index];
            body.advance(event.time);
            body.ease = (shift / (1.0 - event.time))
                .clamp_length_max(Margins::easing(scene.tolerance, scene.seconds));
            (body.sidesteps, body.impacts) = (true, 0);
            self.holds.rewrite(body, |hold| Some(hold).filter(|hold| hold.holder != Holder::Yielding));
            self.holds.solve_or_resist(body);
            self.changed.push(index);
            // Concave bodies hook into each other, and come apart only along their way out.
            for part in self.bodies[index].part_indices() {
                for id in self.movers_at(scene, part, DVec2::ZERO) {
                    self.easing.reroute(part, id, shift);
                    if let Some(other) = self.part_of(id) {
                        self.easing.reroute(other, self.parts[part].slot, -shift);
                    }
                }
            }
        }
    }

    /// The nearest room across a file.
    fn sidestep(&self, scene: &Scene, body: usize, along: DVec2) -> Option<DVec2> {
        let bounds = self.start_bounds_of(scene, body);
        let in_the_way = |shift: DVec2| {
            if self.barrier(scene, body, bounds.centre().as_dvec2(), shift, |_| true).is_some()
                || shift != DVec2::ZERO && self.deepest_wall(scene, body, shift).is_some()
            {
                return Some(Obstacle::dead_end());
            }
            let movers = |part| self.movers_at(scene, part, shift).into_iter().map(move |id| (part, id));
            self.deepest_of(scene, self.bodies[body].part_indices().flat_map(movers), shift)
        };
        let across = [along.perp(), -along.perp()].into_iter();
        let directions =
            across.flat_map(|across| [across, across + along, across - along].map(DVec2::normalize));
        directions.fold(None, |best: Option<DVec2>, direction| {
            let furthest = best.map_or((2.0 * SIGHT * bounds.half_size().length()).into(), DVec2::length);
            way_out_along(direction, furthest, in_the_way).or(best)
        })
    }

    /// The movers that could bar a part once it is shifted, in a fixed order.
    fn movers_at(&self, scene: &Scene, part: usize, shift: DVec2) -> SmallVec<[SlotId; 16]> {
        let (mut movers, bounds) =
            (SmallVec::<[SlotId; 16]>::new(), self.parts[part].start_bounds.moved(shift.as_vec2()));
        self.colliders_in(scene, bounds, self.parts[part].filter, |id| movers.push(id));
        movers.retain(|id| scene.registry[*id].role == Role::Mover && self.is_barred_by(scene, part, *id));
        movers.sort_unstable_by_key(|&id| scene.registry[id].rank);
        movers
    }
}
