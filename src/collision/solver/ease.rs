//! Easing bodies out of what they start in.
//!
//! An ease is added to a body's motion and swept like the rest of it, so it takes nothing through a wall.

use bevy::{math::DVec2, platform::collections::HashMap, prelude::*};

use super::{
    ByPair, Scene, Solver,
    guards::Guard,
    holds::allowed,
    links::Standing,
    one_way::is_one_way,
    overlaps::Overlap,
    piles::{Piled, Piles},
    way_out::Burial,
};
use crate::{
    collision::{
        collider::Response,
        margins::Margins,
        slot::{Relation, Role, Slot, SlotId, UNLIMITED},
    },
    geometry::planes::HalfPlane,
};

#[derive(Default)]
pub(super) struct Easing {
    /// For the body in hand, the shifts that clear each piece of wall that it has sunk into.
    pub planes: Vec<HalfPlane>,
    /// Those of the planes that lift it out of a one-way wall that it is buried in.
    pub lifts: Vec<HalfPlane>,
    /// Those of the body in hand.
    pub burials: Vec<Burial>,
    /// Each part, what it is buried in, and its way out, where either is a polygon whose seams must not hold it in.
    among_seams: HashMap<(usize, SlotId), DVec2>,
    guards: ByPair<Guard>,
    /// The way out of the walls, for each body that is buried in them and has one.
    pub escapes: HashMap<u32, DVec2>,
    /// The way out of each body from each other that it is buried in, where either has several parts.
    pub between_bodies: HashMap<[u32; 2], Option<DVec2>>,
    pub piles: Piles,
    shifts: Vec<Shift>,
}

/// What would take a body out of one overlap.
struct Shift {
    body: usize,
    /// That of the other body, so that shifts add up in a fixed order.
    rank: u32,
    by: DVec2,
    /// Whether the opposite way leads deeper.
    has_side: bool,
}

impl Easing {
    pub fn clear(&mut self) {
        self.among_seams.clear();
        self.guards.clear();
        self.escapes.clear();
        self.between_bodies.clear();
        self.piles.clear();
    }

    #[inline]
    pub fn guards(&self, part: usize, other: SlotId) -> &[Guard] {
        self.guards.get(&(part, other)).map_or(&[], |guards| guards)
    }

    pub fn guard(&mut self, part: usize, other: SlotId, way: DVec2, instead_of: Option<u16>) {
        self.guards.entry((part, other)).or_default().push(Guard { way, instead_of });
    }

    pub fn escape(&self, body: u32) -> DVec2 {
        self.escapes.get(&body).copied().unwrap_or_default()
    }

    pub fn bury(&mut self, part: usize, other: SlotId, way: DVec2) {
        self.among_seams.insert((part, other), way);
    }

    /// Gives a burial among seams another way out.
    pub fn reroute(&mut self, part: usize, other: SlotId, way: DVec2) {
        self.among_seams.entry((part, other)).and_modify(|old| *old = way);
    }

    /// Ends a burial, from one side.
    pub fn forget(&mut self, part: usize, other: SlotId) {
        if !self.among_seams.is_empty() {
            self.among_seams.remove(&(part, other));
        }
    }

    #[inline]
    pub fn way_out(&self, part: usize, other: SlotId) -> Option<DVec2> {
        self.among_seams.get(&(part, other)).copied()
    }
}

impl Solver {
    /// Looks at what rests where a body starts.
    pub(super) fn find_resting_overlaps(&mut self, scene: &Scene, body: usize) {
        let mut nearby = core::mem::take(&mut self.nearby);
        for part in self.bodies[body].part_indices() {
            let in_crowd = self.parts[part].is_in_crowd();
            let bounds = if in_crowd && !self.part_numbers.is_empty() {
                self.bodies[body].is_settled = true;
                self.parts[part].bounds
            } else {
                self.moving(scene, part, 0.0).at_start().bounds().0.grown(self.margins(scene, part).reach())
            };
            scene.registry.resting().overlapping(bounds, |other| nearby.push(other));
            nearby.sort_unstable_by_key(|&other| scene.registry[other].rank);
            for other in nearby.drain(..) {
                let is_settled = match self.relation(scene, part, other) {
                    Relation::Unrelated => true,
                    Relation::Passing => false,
                    Relation::Solid => self.inspect_resting(scene, part, other, in_crowd),
                };
                self.bodies[body].is_settled &= is_settled;
            }
        }
        self.nearby = nearby;
        if !self.easing.planes.is_empty() {
            let shift = self.way_out_of_walls(scene, body);
            self.easing.shifts.push(Shift { body, rank: 0, by: shift, has_side: false });
            self.bodies[body].spreads |= !self.easing.burials.is_empty();
            self.easing.planes.clear();
            self.easing.lifts.clear();
            self.easing.burials.clear();
        }
    }

    /// Says whether the crowd has settled the pair.
    fn inspect_resting(&mut self, scene: &Scene, part: usize, other: SlotId, in_crowd: bool) -> bool {
        let slot = &scene.registry[other];
        if let Some(sleeper) = (slot.role == Role::Mover).then(|| self.wake(scene, other)).flatten() {
            let standing = self.linking(|solver, links| solver.inspect_movers(scene, part, sleeper, links));
            if standing == Standing::Sunk {
                self.ease_apart(scene, part, sleeper);
            }
            return standing == Standing::Settled;
        }
        let standing = if in_crowd && slot.is_inert() && !self.part_numbers.is_empty() {
            self.linking(|solver, links| solver.link(scene, part, other, None, links))
        } else {
            Standing::Sunk
        };
        if standing == Standing::Sunk {
            self.inspect_wall(scene, part, other);
        }
        standing == Standing::Settled
    }

    fn inspect_wall(&mut self, scene: &Scene, part: usize, wall: SlotId) {
        let mut planes = core::mem::take(&mut self.easing.planes);
        let (count, is_moving) = (planes.len(), !self.are_still(part, wall) || self.parts[part].fellows > 0);
        let overlap = self.overlap(scene, part, wall, |plane| planes.push(plane));
        match overlap {
            Some(_) if self.waits_for_hit(scene, part, wall) => planes.truncate(count),
            Some(Overlap { way, is_buried: true, .. }) => {
                if !self.is_barred_by(scene, part, wall) {
                    self.easing.lifts.extend(&planes[count..]);
                }
                self.easing.burials.push(Burial { part, wall, way })
            }
            // What has come to rest within the tolerance is left in peace, unless a mover may be shoving it.
            None if !is_moving => planes.truncate(count),
            _ => {}
        }
        self.easing.planes = planes;
        if let Some(overlap) = overlap {
            self.report_overlap(scene, part, wall, &overlap);
        }
    }

    pub(super) fn ease_apart(&mut self, scene: &Scene, a: usize, b: usize) {
        let ids = [self.parts[a].slot, self.parts[b].slot];
        let slots = ids.map(|id| &scene.registry[id]);
        let mut sunk = DVec2::ZERO;
        let Some(mut overlap) = self.overlap(scene, a, ids[1], |plane| sunk += plane.normal) else {
            // A lift would shift the other. Rounding no deeper is enough to clear the next of a row of crates.
            return self.round_apart(a, ids[1], sunk.as_vec2());
        };
        let mut has_side = !self.share_a_spot(scene, a, b);
        if !has_side {
            // On one spot every way out is as good. A pile that took the same one would end as a queue.
            let apart = (scatter(slots[0].rank) - scatter(slots[1].rank)).normalize_or(DVec2::X);
            (overlap.way, overlap.meeting.normal) = (apart * overlap.way.length(), apart.as_vec2());
        }
        self.report_overlap(scene, a, ids[1], &overlap);
        // Segments that are laid end to end touch, and are left in peace while they go alike.
        let margins = self.margins(scene, a);
        let mut is_slight = overlap.way.length() <= margins.tolerance.into();
        let is_at_peace = slots.iter().any(|slot| !slot.form.has_inside())
            && is_slight
            && self.body_of(a).by.abs_diff_eq(self.body_of(b).by, margins.rounding.into())
            && !(self.parts[a].spins() || self.parts[b].spins());
        if is_at_peace || self.waits_for_hit(scene, a, ids[1]) {
            return;
        }
        let firsts = [a, b].map(|part| self.body_of(part).parts.start as usize);
        if !is_one_way(slots)
            && self.body_of(a).parts.len() + self.body_of(b).parts.len() > 2
            && let Some(way) = self.way_out_of_body(scene, [a, b])
        {
            (overlap.way, overlap.is_buried, is_slight, has_side) = (way, true, false, true);
        }
        // The tiles of a ledge all ask for the one lift.
        let ranks = firsts.map(|part| if is_one_way(slots) { 0 } else { self.parts[part].rank });
        // What rounding has sunk into a crate that stands still does not shift it.
        let stands = |part: usize| is_slight && self.is_still(part);
        let holds_fast = |slot: &Slot, other| slot.response == Response::Push && !self.is_caged(scene, other);
        let weight =
            |slot: &Slot, part, other| (slot.role != Role::Mover, holds_fast(slot, other), stands(part));
        let (weight_a, weight_b) = (weight(slots[0], a, b), weight(slots[1], b, a));
        let share = if weight_a == weight_b { 0.5 } else { f64::from(u8::from(weight_a < weight_b)) };
        for (part, other, rank, shift) in
            [(a, b, ranks[1], overlap.way * share), (b, a, ranks[0], overlap.way * (share - 1.0))]
        {
            let body = self.parts[part].body as usize;
            self.bodies[body].spreads |= share == 0.5 || overlap.is_buried && shift != DVec2::ZERO;
            self.easing.shifts.push(Shift { body, rank, by: shift, has_side });
            if shift != DVec2::ZERO {
                let bodies = [body, self.parts[other].body as usize];
                self.easing.piles.overlaps.push(Piled {
                    bodies,
                    rank,
                    way: shift,
                    is_buried: overlap.is_buried,
                    others: 0,
                });
            }
        }
    }

    /// Whether a pair's ease is put off for a step. A hit limit may run out on this hit or before it, and a
    /// collider that is used up shifts nobody.
    fn waits_for_hit(&mut self, scene: &Scene, part: usize, other: SlotId) -> bool {
        let id = self.parts[part].slot;
        let is_limited = [id, other].iter().any(|&id| scene.registry[id].hits_left != UNLIMITED);
        let waits = is_limited && !self.touching.contains(part, other);
        let body = &mut self.bodies[self.parts[part].body as usize];
        body.is_restless |= waits && !body.is_fixed;
        waits
    }

    /// Adds to each body's motion the sum of its shifts, as far as that deepens none of its overlaps and the
    /// easing speed allows. Says whether there were any.
    #[inline]
    pub(super) fn apply_ease(&mut self, scene: &Scene) -> bool {
        self.easing.shifts.sort_by_key(|shift| (shift.body, shift.rank));
        // Every pair of parts that two bodies overlap in has the same way out.
        self.easing.shifts.dedup_by(|a, b| {
            (a.body, a.rank) == (b.body, b.rank) && a.by.abs_diff_eq(b.by, 1e-3 * b.by.length())
        });
        for shifts in self.easing.shifts.chunk_by(|a, b| a.body == b.body) {
            let body = &mut self.bodies[shifts[0].body];
            let sides =
                shifts.iter().filter(|shift| shift.has_side).filter_map(|shift| shift.by.try_normalize());
            let sum = shifts.iter().map(|shift| shift.by).sum();
            let ease = allowed(sum, sides.map(|normal| HalfPlane { normal, least: 0.0 }));
            body.is_restless = !body.is_fixed;
            if body.is_restless && ease != DVec2::ZERO && scene.seconds > 0.0 {
                body.ease = ease.clamp_length_max(Margins::easing(scene.tolerance, scene.seconds));
                body.by += body.ease;
                body.version += 1;
            }
        }
        self.plan_sidesteps(scene);
        self.easing.shifts.drain(..).len() > 0
    }

    /// Whether a pair's own motions press it together while an ease parts it. They must be held as at any impact, or
    /// the two would cancel out before the overlap was gone.
    pub(super) fn leans_against_ease(&self, part: usize, other: SlotId, normal: Vec2) -> bool {
        let (normal, mut closing, mut is_eased) = (normal.as_dvec2(), 0.0, false);
        for (part, normal) in [(Some(part), normal), (self.part_of(other), -normal)] {
            let Some(body) = part.map(|part| self.body_of(part)) else { continue };
            if self.holds.of(body).any(|hold| hold.normal.dot(normal) > 0.9999) {
                return false;
            }
            closing -= normal.dot(body.free) + 1e-5 * body.free.abs().element_sum();
            is_eased |= body.ease.dot(normal) > 0.0;
        }
        is_eased && closing > 0.0
    }
}

/// A point of the unit square for each rank, with the points of neighbouring ranks far apart.
fn scatter(rank: u32) -> DVec2 {
    (f64::from(rank) * DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2)).fract()
}
