//! Loading bodies into a solver.

use bevy::prelude::*;

use super::{
    Scene, Solver,
    bends::Bent,
    body::{Body, Part},
};
use crate::{
    collision::{
        collider::Response,
        layers::Layers,
        margins::Margins,
        registry::{Move, RiggedMove},
        slot::{Role, SlotId, UNLIMITED},
    },
    geometry::bounds::Bounds,
};

impl Solver {
    /// Adds a body that is a single collider.
    #[inline]
    pub fn add(&mut self, scene: &Scene, motion: &Move) {
        self.bodies.push(Body::new(motion.from.at, motion.to, motion.velocity, self.parts.len() as u32));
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
            let is_bent = !rigged.strays.is_empty();
            self.add_part(scene, &rigged.motion, rigged.arm, moves.len() == 1 && !is_bent);
            if is_bent {
                let (part, strays) = (self.parts.len() - 1, rigged.strays);
                self.bent.push(Bent {
                    part,
                    strays,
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
        let drift = if is_rounding { Vec2::ZERO } else { drift };
        let (hinge, speed) =
            ((motion.from.at.as_dvec2() - body.at).as_vec2(), body.by.length_squared().sqrt() as f32);
        let is_simple = is_only_part
            && (slot.role, slot.response, slot.hits_left) == (Role::Mover, Response::Slide, UNLIMITED)
            && motion.turn == 0.0
            && drift == Vec2::ZERO
            && slot.form.convex().is_some();
        let is_plain = is_simple
            && hinge == Vec2::ZERO
            && arm == Vec2::ZERO
            && slot.passes == Layers::NONE
            && slot.rare.is_none()
            && !Margins::at(scene.tolerance, motion.to).could_slip(slot);
        let part = Part {
            slot: motion.slot,
            body: index as u32,
            filter: slot.filter,
            start: motion.from.at,
            disc_radius: if is_plain { slot.form.round_radius().unwrap_or(0.0) } else { 0.0 },
            speed,
            is_simple,
            is_slow: is_simple && speed <= slot.local_bounds.half_size().min_element(),
            fellows: self.touching.load(scene, slot),
            hinge,
            drift,
            rotation: motion.from.rotation,
            turn: motion.turn,
            arm,
            warp: None,
            reach: slot.local_bounds.moved(arm).reach(),
            hits_left: slot.hits_left,
            rank: slot.rank,
            start_bounds: Bounds::EMPTY,
            bounds: Bounds::EMPTY,
        };
        body.parts.end += 1;
        body.is_fixed &= slot.role != Role::Mover;
        body.pushes |= slot.response == Response::Push;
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
}
