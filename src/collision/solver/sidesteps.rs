//! Piles that the shortest way out cannot clear.
//!
//! Bodies that are eased apart beside a wall form a file along it. Once that reaches from wall to wall, those that
//! are still in another have to step out of it sideways.

use core::cmp::Reverse;

use bevy::{math::DVec2, prelude::*};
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

/// When in a step an ease is reviewed.
const REVIEW_AT: f64 = 0.25;
/// A pair that parts at less than this share of its ease is stuck.
const STUCK: f64 = 0.05;

/// A part that is deep in a mover, and is the one of the two that may step aside.
#[derive(Clone, Copy)]
pub(super) struct Piled {
    pub part: usize,
    pub other: usize,
    /// Its share of the shortest way out.
    pub way: DVec2,
}

/// What lies in one direction, past the movers that are there.
enum Outlook {
    Room(DVec2),
    Wall,
    Unknown,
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
        let other = self.part_of(event.other).map_or(DVec2::ZERO, |other| self.body_of(other).by);
        let is_stuck = (self.bodies[index].by - other).dot(way) < STUCK * way.length_squared();
        if is_stuck
            && !self.bodies[index].waits
            && let Some(shift) = self.sidestep(scene, index, way.normalize())
        {
            let body = &mut self.bodies[index];
            body.advance(event.time);
            body.ease = (shift / (1.0 - event.time))
                .clamp_length_max(Margins::easing(scene.tolerance, scene.seconds));
            (body.sidesteps, body.impacts) = (true, 0);
            self.holds.rewrite(body, |hold| Some(hold).filter(|hold| hold.holder != Holder::Yielding));
            self.holds.solve_or_resist(body);
            self.changed.push(index);
        }
    }

    /// The nearest room across a file, unless that is open at both ends.
    fn sidestep(&self, scene: &Scene, body: usize, along: DVec2) -> Option<DVec2> {
        let look = |direction| self.look_for_room(scene, body, direction);
        if ![along, -along].into_iter().any(|direction| matches!(look(direction), Outlook::Wall)) {
            return None;
        }
        let rooms = [along.perp(), -along.perp()].into_iter().filter_map(|direction| match look(direction) {
            Outlook::Room(shift) => Some(shift),
            _ => None,
        });
        rooms.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }

    fn look_for_room(&self, scene: &Scene, body: usize, direction: DVec2) -> Outlook {
        let bounds = self.start_bounds_of(scene, body);
        let (centre, mut is_walled) = (bounds.centre().as_dvec2(), false);
        let shift = way_out_along(direction, (2.0 * SIGHT * bounds.half_size().length()).into(), |shift| {
            is_walled = shift != DVec2::ZERO
                && (self.deepest_wall(scene, body, shift).is_some()
                    || self.barrier(scene, body, centre, shift, |_| true).is_some());
            let parts = self.bodies[body].part_indices();
            let pairs = parts
                .flat_map(|part| self.movers_at(scene, part, shift).into_iter().map(move |id| (part, id)));
            if is_walled { Some(Obstacle::dead_end()) } else { self.deepest_of(scene, pairs, shift) }
        });
        shift.map_or(if is_walled { Outlook::Wall } else { Outlook::Unknown }, Outlook::Room)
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
