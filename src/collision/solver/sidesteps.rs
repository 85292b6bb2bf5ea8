//! Piles that the shortest way out cannot clear.
//!
//! Bodies that are eased apart beside a wall form a file along it. Once that is wedged, those that are still
//! in another have to step out of it sideways.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    event::Kind,
    holds::Holder,
    piles::{Piled, STUCK},
};
use crate::{
    collision::{
        collider::Response,
        contacts::Sidestep,
        margins::Margins,
        slot::{Role, SlotId},
    },
    geometry::{
        bounds::Bounds,
        cast::Meeting,
        overlap::{Obstacle, way_out_along},
    },
};

/// How far a body looks for room, in its own diagonals.
const SIGHT: f32 = 32.0;
/// How many times room is looked for in one step. A look that finds some counts as several.
const MOST_LOOKS: u8 = 48;
const LOOKS_FOR_A_FIND: u8 = 6;
/// How many directions a body looks in.
const DIRECTIONS: usize = 6;
/// After this many sidesteps, a body is let through the parts of one that it is still buried in.
const TRIES_ON_A_HOOK: u8 = 4 * DIRECTIONS as u8;
/// A body that has been idle through this many sidesteps, and is still buried, is let through the idle movers that
/// cage it.
const TRIES_IN_A_CAGE: u8 = 30;
/// When in a step the eases are reviewed.
const REVIEW_AT: f64 = 0.25;

impl Solver {
    /// Goes on with the sidesteps of the last step, and plans the review that may begin others.
    #[inline]
    pub(super) fn plan_sidesteps(&mut self, scene: &Scene) {
        if !self.easing.piles.overlaps.iter().any(|piled| piled.is_buried) {
            return;
        }
        let buried = self.easing.piles.overlaps.iter().filter(|piled| piled.is_buried);
        let mut buried: Vec<_> = buried.map(|piled| piled.bodies[0]).collect();
        buried.sort_unstable();
        for &sidestep in &scene.contacts.sidesteps {
            let part = scene.registry.id(sidestep.collider).and_then(|id| self.part_of(id));
            let body = part.map(|part| self.parts[part].body as usize);
            if let Some(body) = body.filter(|body| buried.binary_search(body).is_ok()) {
                let is_idle = self.bodies[body].part_indices().all(|part| self.is_idle(part));
                // Only a body that stays idle counts on toward a cage.
                let most = TRIES_ON_A_HOOK + sidestep.tries % DIRECTIONS as u8;
                let tries = if is_idle { sidestep.tries } else { sidestep.tries.min(most) };
                self.step_aside(scene, body, Sidestep { tries, ..sidestep }, 0.0);
                self.bodies[body].version += 1;
            }
        }
        if scene.seconds > 0.0 {
            self.queue.push(self.event(scene, Kind::Review, 0, self.parts[0].slot, Meeting::at(REVIEW_AT)));
        }
    }

    /// Hands on this step's sidesteps. One that has been blocked is over.
    #[inline]
    pub(super) fn remember_sidesteps(&mut self, scene: &Scene) {
        for (&body, &sidestep) in &self.easing.piles.sidesteps {
            let (body, way) = (&self.bodies[body], sidestep.left.as_dvec2().normalize_or_zero());
            let goes_on =
                (body.by - body.free).dot(way) >= STUCK * Margins::easing(scene.tolerance, scene.seconds);
            self.findings
                .sidesteps
                .push(Sidestep { left: if goes_on { sidestep.left } else { Vec2::ZERO }, ..sidestep });
        }
    }

    /// Has some bodies of each pile that is stuck leave it sideways, if there is room.
    pub(super) fn review(&mut self, scene: &Scene, time: f64) {
        self.keep_stuck_piles(scene);
        let mut piles = core::mem::take(&mut self.easing.piles);
        let (mut looks, mut begun) = (0, SmallVec::<[usize; 8]>::new());
        for &Piled { bodies: [body, other], way, others, .. } in &piles.overlaps {
            if looks < MOST_LOOKS && !self.bodies[body].waits && !self.bodies[body].sidesteps {
                let tries = piles.sidesteps.get(&body).map_or(0, |sidestep| sidestep.tries);
                let theirs = piles.sidesteps.get(&other).map_or(Vec2::ZERO, |sidestep| sidestep.left);
                let goes_along = |shift: &Vec2| theirs.normalize_or_zero().dot(shift.normalize()) > 0.9999;
                let shift =
                    self.find_room(scene, body, way.normalize(), tries).filter(|shift| !goes_along(shift));
                looks += if shift.is_some() { LOOKS_FOR_A_FIND } else { 1 };
                if let Some(left) = shift {
                    let collider =
                        scene.registry[self.parts[self.bodies[body].parts.start as usize].slot].entity;
                    let tries = tries.wrapping_add(1);
                    piles
                        .sidesteps
                        .insert(body, Sidestep { collider, left, tries, leaves_knot: others >= 2 });
                    begun.push(body);
                }
            }
        }
        self.easing.piles = piles;
        // Only now, since each has looked for room among the others as they stood.
        for body in begun {
            self.step_aside(scene, body, self.easing.piles.sidesteps[&body], time);
            self.changed.push(body);
        }
    }

    /// Eases a body along what is left of a sidestep, for the rest of the step.
    fn step_aside(&mut self, scene: &Scene, index: usize, sidestep: Sidestep, time: f64) {
        let (whole, most) =
            (sidestep.left.as_dvec2(), Margins::easing(scene.tolerance, scene.seconds) * (1.0 - time));
        let stride = whole.clamp_length_max(most);
        self.easing.piles.sidesteps.insert(index, Sidestep { left: (whole - stride).as_vec2(), ..sidestep });
        if stride == DVec2::ZERO {
            return;
        }
        let body = &mut self.bodies[index];
        body.advance(time);
        (body.ease, body.impacts) = (stride / (1.0 - time), 0);
        (body.sidesteps, body.leaves_knot) = (true, sidestep.leaves_knot);
        self.holds.rewrite(body, |hold| Some(hold).filter(|hold| hold.holder != Holder::Yielding));
        self.holds.solve_or_resist(body);
        for part in self.bodies[index].part_indices() {
            let pushes = self.bodies[index].pushes;
            let is_caged = sidestep.tries > TRIES_IN_A_CAGE && self.is_idle(part);
            let may_unhook = sidestep.tries >= TRIES_ON_A_HOOK;
            for id in self.movers_in(scene, part, self.parts[part].start_bounds.swept(stride.as_vec2())) {
                let lets_by = pushes || scene.registry[id].response != Response::Push;
                let is_idle = self.part_of(id).is_none_or(|other| self.is_idle(other));
                // Bodies that are concave or have several parts hook into each other, so those that it is buried in
                // let it go for this step.
                let is_hooked = self.easing.way_out(part, id).is_some()
                    || may_unhook && lets_by && self.is_among_parts_of(part, id);
                if is_hooked || is_caged && lets_by && is_idle {
                    self.mute(self.parts[part].slot, id);
                }
            }
        }
    }

    /// Whether two parts that are buried in each other may go deeper. In a knot of idle bodies, no other way may be left.
    pub(super) fn are_untangling(&self, a: usize, b: usize) -> bool {
        (self.body_of(a).leaves_knot || self.body_of(b).leaves_knot) && self.is_idle(a) && self.is_idle(b)
    }

    /// Whether a part's body sees room, and has long tried in vain to get there.
    pub(super) fn is_caged(&self, scene: &Scene, part: usize) -> bool {
        let (body, mut sidesteps) = (self.body_of(part), scene.contacts.sidesteps.iter());
        let collider = scene.registry[self.parts[body.parts.start as usize].slot].entity;
        !body.pushes
            && sidesteps.any(|sidestep| sidestep.collider == collider && sidestep.tries > TRIES_IN_A_CAGE)
    }

    fn is_idle(&self, part: usize) -> bool {
        let body = self.body_of(part);
        body.intent == Vec2::ZERO && !self.parts[part].spins() && !self.holds.is_shoved(body)
    }

    /// The nearest room across a file. A body that has tried that in vain gets each of the others in turn.
    fn find_room(&self, scene: &Scene, body: usize, along: DVec2, tries: u8) -> Option<Vec2> {
        let bounds = self.start_bounds_of(scene, body);
        let in_the_way = |shift: DVec2| {
            if self.barrier(scene, body, bounds.centre().as_dvec2(), shift, |_| true).is_some()
                || shift != DVec2::ZERO && self.deepest_wall(scene, body, shift).is_some()
            {
                return Some(Obstacle::dead_end());
            }
            let movers = |part: usize| {
                let bounds = self.parts[part].start_bounds.moved(shift.as_vec2());
                self.movers_in(scene, part, bounds).into_iter().map(move |id| (part, id))
            };
            self.deepest_of(scene, self.bodies[body].part_indices().flat_map(movers), shift)
        };
        let across = [along.perp(), -along.perp()].into_iter();
        let directions =
            across.flat_map(|across| [across, across + along, across - along].map(DVec2::normalize));
        let mut rooms = SmallVec::<[DVec2; DIRECTIONS]>::new();
        for direction in directions {
            let nearest = rooms.last().filter(|_| tries == 0).map(|room| room.length());
            let furthest = nearest.unwrap_or((2.0 * SIGHT * bounds.half_size().length()).into());
            rooms.extend(way_out_along(direction, furthest, in_the_way));
        }
        rooms.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        Some(rooms.get(usize::from(tries).checked_rem(rooms.len())?)?.as_vec2())
    }

    /// The movers that could bar a part within some bounds, in a fixed order.
    fn movers_in(&self, scene: &Scene, part: usize, bounds: Bounds) -> SmallVec<[SlotId; 16]> {
        let mut movers = SmallVec::<[SlotId; 16]>::new();
        self.colliders_in(scene, bounds, self.parts[part].filter, |id| movers.push(id));
        movers.retain(|id| scene.registry[*id].role == Role::Mover && self.is_barred_by(scene, part, *id));
        movers.sort_unstable_by_key(|&id| scene.registry[id].rank);
        movers
    }
}
