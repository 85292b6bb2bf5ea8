//! Piles that the shortest way out cannot clear.
//!
//! Bodies that are eased apart beside a wall form a file along it. Once that is wedged, those that are still
//! in another have to step out of it sideways.

use core::cmp::Reverse;
use std::collections::BTreeMap;

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{Scene, Solver, event::Kind, holds::Holder};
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
/// An idle body that is still buried after this many sidesteps is let through the idle movers that cage it.
const TRIES_IN_A_CAGE: u8 = 6;
/// When in a step the eases are reviewed.
const REVIEW_AT: f64 = 0.25;
/// A pair that parts at less than this share of its ease is stuck.
const STUCK: f64 = 0.05;

/// The movers that are being eased out of each other.
#[derive(Default)]
pub(super) struct Piles {
    pub overlaps: Vec<Piled>,
    /// The pairs of bodies that have parted in this step, and may so have made room.
    pub parted: Vec<[usize; 2]>,
    /// By body.
    sidesteps: BTreeMap<usize, Sidestep>,
    /// For each body, another of its pile, which leads to one that stands for them all.
    leads: Vec<usize>,
    /// By that body.
    is_loosening: Vec<bool>,
}

/// One side of an overlap.
#[derive(Clone, Copy)]
pub(super) struct Piled {
    pub bodies: [usize; 2],
    /// That of the other.
    pub rank: u32,
    /// Its share of the shortest way out.
    pub way: DVec2,
    pub is_buried: bool,
    /// How many more overlaps of its body it stands for.
    pub others: usize,
}

impl Piles {
    pub fn clear(&mut self) {
        self.overlaps.clear();
        self.parted.clear();
        self.sidesteps.clear();
    }

    fn head(&mut self, mut body: usize) -> usize {
        while self.leads[body] != body {
            self.leads[body] = self.leads[self.leads[body]];
            body = self.leads[body];
        }
        body
    }

    /// Keeps the deepest overlap of each buried body, in those piles in which no pair parts. Bodies that touch
    /// are of one pile, as are those that did.
    fn keep_the_stuck(
        &mut self,
        count: usize,
        contacts: impl Iterator<Item = [usize; 2]>,
        parts: impl Fn(&Piled) -> bool,
    ) {
        let mut overlaps = core::mem::take(&mut self.overlaps);
        self.leads.clear();
        self.leads.extend(0..count);
        self.is_loosening.clear();
        self.is_loosening.resize(count, false);
        let pairs = overlaps.iter().map(|piled| (piled.bodies, parts(piled)));
        let parted = core::mem::take(&mut self.parted);
        for (bodies, parts) in pairs.chain(contacts.chain(parted).map(|bodies| (bodies, false))) {
            let [a, b] = bodies.map(|body| self.head(body));
            self.is_loosening[a] |= self.is_loosening[b] || parts;
            self.leads[b] = a;
        }
        overlaps.retain(|piled| {
            let head = self.head(piled.bodies[0]);
            piled.is_buried && !self.is_loosening[head]
        });
        overlaps.sort_by_key(|piled| {
            (piled.bodies[0], Reverse(piled.way.length_squared().to_bits()), piled.rank)
        });
        overlaps.dedup_by(|next, first| {
            let is_same = next.bodies[0] == first.bodies[0];
            first.others += usize::from(is_same);
            is_same
        });
        self.overlaps = overlaps;
    }
}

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
                self.step_aside(scene, body, sidestep, 0.0);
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

    #[inline]
    pub(super) fn note_parting(&mut self, scene: &Scene, part: usize, other: SlotId) {
        if !self.easing.piles.overlaps.is_empty()
            && let Some(theirs) = self.part_of(other).filter(|_| self.is_barred_by(scene, part, other))
        {
            self.easing.piles.parted.push([part, theirs].map(|part| self.parts[part].body as usize));
        }
    }

    /// Has some bodies of each pile that is stuck leave it sideways, if there is room.
    pub(super) fn review(&mut self, scene: &Scene, time: f64) {
        let (mut piles, stride) =
            (core::mem::take(&mut self.easing.piles), Margins::easing(scene.tolerance, scene.seconds));
        let solver = &*self;
        let contacts = (0..self.parts.len()).flat_map(|part| {
            let others =
                solver.touching.of(part).iter().filter(move |&&id| solver.is_barred_by(scene, part, id));
            others.filter_map(move |&id| {
                Some([part, solver.part_of(id)?].map(|part| solver.parts[part].body as usize))
            })
        });
        piles.keep_the_stuck(self.bodies.len(), contacts, |&Piled { bodies: [a, b], way, .. }| {
            let ease = way.clamp_length_max(stride);
            let (a, b) = (&self.bodies[a], &self.bodies[b]);
            // Even a pair that is eased along as one makes room.
            (a.by - b.by).dot(ease).max((a.by - a.free).dot(ease)) > STUCK * ease.length_squared()
        });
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
            for id in self.movers_in(scene, part, self.parts[part].start_bounds.swept(stride.as_vec2())) {
                let lets_by = (pushes || scene.registry[id].response != Response::Push)
                    && self.part_of(id).is_none_or(|other| self.is_idle(other));
                // Concave bodies hook into each other, so those that it is buried in let it go for this step.
                if self.easing.way_out(part, id).is_some() || is_caged && lets_by {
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
        let mut rooms = SmallVec::<[DVec2; 6]>::new();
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
