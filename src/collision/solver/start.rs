//! Loading bodies into a solver, and finding their first events.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    bends::Bent,
    body::{Body, Part},
};
use crate::{
    collision::{
        collider::Response,
        margins::Margins,
        registry::{Move, RiggedMove},
        slot::{Role, SlotId, UNLIMITED},
    },
    geometry::bounds::Bounds,
};

impl Solver {
    /// Solves a body that can meet only walls.
    pub fn solve_alone(&mut self, scene: &Scene, motion: &Move, starts_clear: bool) {
        self.add(scene, motion, false);
        if !starts_clear {
            self.find_resting_overlaps(scene, 0);
            self.apply_ease(scene);
        }
        self.predict_resting(scene, 0, 0.0);
        self.predict_partings(scene, 0, 0.0, |_, _| true);
        self.run(scene);
        self.finish();
    }

    /// Solves the bodies that have been added, which may meet each other.
    pub fn solve_together(&mut self, scene: &Scene) {
        let count = self.parts.len();
        self.part_numbers.resize(scene.registry.capacity(), 0);
        for index in 0..count {
            self.part_numbers[self.parts[index].slot as usize] = index as u32 + 1;
            self.set_first_bounds(scene, index);
        }
        self.awake.update(&self.parts, scene.registry);
        let mut pairs = core::mem::take(&mut self.pairs);
        pairs.clear();
        self.awake.pairs(&self.parts, |a, b| pairs.push((a, b, false)));

        for body in 0..self.bodies.len() {
            if self.bodies[body].was_awake && !self.bodies[body].is_clear {
                self.find_resting_overlaps(scene, body);
            }
        }
        for (a, b, is_settled) in &mut pairs {
            *is_settled = self.inspect_movers(scene, *a as usize, *b as usize);
        }
        self.settle(scene);
        let is_easing = self.apply_ease(scene);

        for part in 0..self.parts.len() {
            let body = self.body_of(part);
            let (is_changed, is_still) = (body.version > 0, self.is_still(part));
            let is_hemmed = body.ease == DVec2::ZERO && self.parts[part].is_slow;
            let meets_no_resting = body.is_settled && is_hemmed
                || body.is_clear && (!is_changed || is_still)
                || !body.was_awake && !is_changed;
            if is_changed && !is_still && !is_hemmed && self.outgrows_bounds(scene, part, 0.0) {
                self.predict_awake(scene, part, 0.0);
            }
            if !meets_no_resting {
                self.predict_resting(scene, part, 0.0);
            }
            if !is_still || scene.registry.refreshed_in == scene.registry.step {
                // Of two that both move or both stand, the first looks. Otherwise the one that moves does.
                let looks = |solver: &Self, other: usize| (solver.is_still(other), other) > (is_still, part);
                self.predict_partings(scene, part, 0.0, looks);
            }
        }
        for &(a, b, is_settled) in &pairs {
            if !is_settled
                || is_easing && [a, b].iter().any(|&part| self.body_of(part as usize).ease != DVec2::ZERO)
            {
                self.predict(scene, a as usize, self.parts[b as usize].slot, 0.0);
            }
        }
        self.pairs = pairs;
        for index in 0..self.bent.len() {
            self.predict_lapse(scene, self.parts[self.bent[index].part].body as usize, 0.0);
        }
        self.run(scene);
        self.finish();
    }

    /// Adds a body that is a single collider. `is_clear` if it is known to meet no resting collider.
    #[inline]
    pub fn add(&mut self, scene: &Scene, motion: &Move, is_clear: bool) {
        let body = Body::new(motion.from.at, motion.to, motion.velocity, self.parts.len() as u32);
        self.bodies.push(Body { is_clear, ..body });
        self.add_part(scene, motion, Vec2::ZERO, true);
    }

    /// Adds a body with the colliders that it carries.
    pub fn add_rig(&mut self, scene: &Scene, moves: &[RiggedMove]) {
        // A collider that has only just joined does not know where the body started.
        let travel = |rigged: &&RiggedMove| rigged.carrier_from.distance_squared(rigged.carrier_to);
        let Some(lead) = moves.iter().max_by(|a, b| travel(a).total_cmp(&travel(b))) else { return };
        self.bodies.push(Body::new(
            lead.carrier_from,
            lead.carrier_to,
            lead.motion.velocity,
            self.parts.len() as u32,
        ));
        for rigged in moves {
            let is_bent = rigged.bends.0 < rigged.bends.1;
            self.add_part(scene, &rigged.motion, rigged.arm, moves.len() == 1 && !is_bent);
            if is_bent {
                let (part, bends) = (self.parts.len() - 1, rigged.bends);
                self.bent.push(Bent {
                    part,
                    bends,
                    hinge: self.parts[part].hinge,
                    drift: self.parts[part].drift,
                });
            }
        }
        self.follow_bends(scene, self.bodies.len() - 1, 0.0);
    }

    /// Adds a collider to the last body.
    #[inline]
    fn add_part(&mut self, scene: &Scene, motion: &Move, arm: Vec2, is_only_part: bool) {
        let (slot, index) = (&scene.registry[motion.slot], self.bodies.len() - 1);
        let body = &mut self.bodies[index];
        let drift = (motion.path().by - body.by).as_vec2();
        let is_rounding = drift.abs().max_element() <= 4.0 * Margins::at(scene.tolerance, motion.to).rounding;
        let mut part = Part {
            slot: motion.slot,
            body: index as u32,
            hinge: (motion.from.at.as_dvec2() - body.at).as_vec2(),
            drift: if is_rounding { Vec2::ZERO } else { drift },
            rotation: motion.from.rotation,
            turn: motion.turn,
            arm,
            hits_left: slot.hits_left,
            rank: slot.rank,
            start_bounds: Bounds::EMPTY,
            bounds: Bounds::EMPTY,
            is_simple: false,
            is_slow: false,
            fellows: self.touching.load(scene, slot, motion.slot),
            speed: body.by.length_squared().sqrt() as f32,
        };
        part.is_simple = is_only_part
            && (slot.role, slot.response, slot.hits_left) == (Role::Mover, Response::Slide, UNLIMITED)
            && !part.spins()
            && slot.form.convex().is_some();
        part.is_slow = part.is_simple && part.speed <= slot.local_bounds.half_size().min_element();
        body.parts.end += 1;
        body.is_fixed &= slot.role != Role::Mover;
        self.parts.push(part);
    }

    /// The part of a collider that this step may change. If it was resting, its whole body joins the step.
    pub(super) fn wake(&mut self, scene: &Scene, id: SlotId) -> Option<usize> {
        let slot = &scene.registry[id];
        if self.part_of(id).is_none() && !slot.is_inert() && !self.part_numbers.is_empty() {
            let body = Body::new(slot.pose.at, slot.pose.at, Vec2::ZERO, self.parts.len() as u32);
            self.bodies.push(Body { was_awake: false, ..body });
            let is_only_part = scene.registry.carried_by(slot.carrier).nth(1).is_none();
            for id in scene.registry.carried_by(slot.carrier) {
                let motion = Move::none(id, scene.registry[id].pose);
                self.add_part(scene, &motion, Vec2::ZERO, is_only_part);
                self.part_numbers[id as usize] = self.parts.len() as u32;
                if let Some(part) = self.parts.last_mut() {
                    part.bounds = scene.registry[id].bounds();
                    part.start_bounds = part.bounds;
                }
            }
        }
        self.part_of(id)
    }

    /// A slow slider gets room for any motion that a crowd can leave it, since speeds only fall.
    #[inline]
    fn set_first_bounds(&mut self, scene: &Scene, index: usize) {
        let local = scene.registry[self.parts[index].slot].local_bounds;
        let (bounds, by) = self.parts[index].path(self.body_of(index), 0.0).carry(local);
        let (start, part) = (bounds.grown(self.margins(scene, index).reach()), &mut self.parts[index]);
        part.start_bounds = start;
        part.bounds = if part.is_slow { start.grown(1.001 * part.speed) } else { start.swept(by) };
    }

    /// Grows a part's bounds to cover its motion from `time` on, and says whether they had to grow.
    pub(super) fn outgrows_bounds(&mut self, scene: &Scene, part: usize, time: f64) -> bool {
        let needed = self.swept_bounds(scene, part, time);
        let outgrows = !self.parts[part].bounds.contains(needed);
        if outgrows {
            self.parts[part].bounds = self.parts[part].bounds.union(needed);
            self.awake.grow(part, self.parts[part].bounds);
        }
        outgrows
    }
}
