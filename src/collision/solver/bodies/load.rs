//! Taking bodies into a step.

use bevy::prelude::*;

use super::{Bodies, Body, IN_A_ROW, Motion, Part, bends::Bent};
use crate::collision::{Layers, Manner, Margins, Move, RiggedMove, Role, Scene, SlotId, UNLIMITED};
use crate::geometry::Bounds;

/// A collider that strays from its body by no more than this many roundings does not drift.
const ROUNDINGS: f32 = 4.0;

impl Bodies {
    /// Adds a body that is a single collider.
    pub fn add(&mut self, scene: &Scene, motion: &Move) {
        self.add_body(motion.from.at, motion.to, motion.velocity, true);
        self.add_part(scene, motion, Vec2::ZERO, true);
    }

    /// Adds a body with the colliders that it carries.
    pub fn add_rig(&mut self, scene: &Scene, moves: &[RiggedMove]) {
        // A collider that has only just joined does not know where the body started.
        let travel = |rigged: &&RiggedMove| rigged.carrier_from.distance_squared(rigged.carrier_to);
        let Some(lead) = moves.iter().max_by(|a, b| travel(a).total_cmp(&travel(b))) else { return };
        self.add_body(lead.carrier_from, lead.carrier_to, lead.motion.velocity, true);
        for &RiggedMove { motion, arm, strays, .. } in moves {
            let part = self.add_part(scene, &motion, arm, moves.len() == 1 && strays.is_empty());
            let Part { hinge, drift, .. } = self.parts[part];
            self.bent.extend((!strays.is_empty()).then_some(Bent { part, strays, hinge, drift }));
        }
        self.follow_bends(scene, self.bodies.len() - 1, 0.0);
    }

    /// Lets the bodies that have been added meet each other.
    pub fn bring_together(&mut self, scene: &Scene) {
        self.part_numbers.resize(scene.registry.capacity(), 0);
        let is_strong = |part: &&Part| (part.pushes || part.weight > 0.0) && part.is_in_island();
        let (mut shove, mut shared, mut ploughs) = (0.0_f32, 0.0_f32, false);
        for part in self.parts.iter().filter(is_strong) {
            shove = if part.pushes { shove.max(part.stride) } else { shove };
            shared = if part.weight > 0.0 { shared.max(part.stride) } else { shared };
            ploughs |= part.pushes && part.stride > 0.0 && part.is_deep();
        }
        // Round a pusher that is deep in an island, one impact can change every motion. So all there are linked.
        let deep = self.parts.iter().filter(|part| part.is_deep()).map(|part| part.start);
        let around = ploughs.then(|| Bounds::of(deep)).map(|it| it.grown(it.half_size().max_element()));
        for index in 0..self.parts.len() {
            self.number(scene, index);
            let part = &mut self.parts[index];
            if part.is_slow && around.is_some_and(|around| around.overlaps(part.start_bounds)) {
                part.fellows = part.fellows.max(IN_A_ROW);
            }
            // Only a shove or a share makes a body faster than it planned to be.
            if shove + shared > 0.0 && part.is_in_island() {
                let own = if part.weight > 0.0 { shared.max(part.stride) } else { part.stride };
                let half_width = part.local_bounds(scene).half_size().min_element();
                part.stride = Vec2::new(own, shove).length().min(half_width);
            }
        }
    }

    /// The part of a collider that this step may change. If it was resting, its whole body joins the step.
    pub fn wake(&mut self, scene: &Scene, id: SlotId) -> Option<usize> {
        let slot = &scene.registry[id];
        if self.are_together() && self.part_of(id).is_none() && !slot.is_inert() {
            self.add_body(slot.pose.at, slot.pose.at, Vec2::ZERO, false);
            let is_only_part = scene.registry.carried_by(slot.carrier).nth(1).is_none();
            for id in scene.registry.carried_by(slot.carrier) {
                let motion = Move::none(id, scene.registry[id].pose);
                let part = self.add_part(scene, &motion, Vec2::ZERO, is_only_part);
                self.number(scene, part);
            }
        }
        self.part_of(id)
    }

    #[inline(always)]
    fn number(&mut self, scene: &Scene, part: usize) {
        self.part_numbers[self.parts[part].slot as usize] = part as u32 + 1;
        let (bounds, _) = self.path(part, 0.0).carry(self.parts[part].local_bounds(scene));
        let margins = Margins::at(scene.tolerance, self.body_of(part).at.as_vec2());
        self.parts[part].start_bounds = bounds.grown(margins.reach());
    }

    fn add_body(&mut self, from: Vec2, to: Vec2, velocity: Vec2, was_awake: bool) {
        let first_part = self.parts.len() as u32;
        self.bodies.push(Body {
            at: from.as_dvec2(),
            parts: first_part..first_part,
            motion: Motion::new(to.as_dvec2() - from.as_dvec2(), velocity),
            start: from,
            planned_velocity: velocity,
            bends_at: f64::INFINITY,
            was_awake,
            is_idle: from == to,
            is_fixed: true,
            ..default()
        });
    }

    /// Adds a collider to the last body.
    #[inline(always)]
    fn add_part(&mut self, scene: &Scene, motion: &Move, arm: Vec2, is_only_part: bool) -> usize {
        let (slot, index) = (&scene.registry[motion.slot], self.bodies.len() - 1);
        let (body, margins) = (&mut self.bodies[index], Margins::at(scene.tolerance, motion.to));
        let drift = (motion.path().by - body.motion.by).as_vec2();
        let drift = if drift.abs().max_element() > ROUNDINGS * margins.rounding { drift } else { Vec2::ZERO };
        let hinge = (motion.from.at.as_dvec2() - body.at).as_vec2();
        let stride = body.motion.by.length_squared().sqrt() as f32;
        let is_simple = is_only_part
            && (slot.role, slot.hits_left, motion.turn, drift) == (Role::Mover, UNLIMITED, 0.0, Vec2::ZERO)
            && slot.manner.slides()
            && slot.form.convex().is_some();
        let is_plain = is_simple
            && (hinge, arm, slot.passes) == (Vec2::ZERO, Vec2::ZERO, Layers::NONE)
            && slot.rare.is_none()
            && !margins.could_slip(slot);
        body.parts.end += 1;
        body.is_fixed &= slot.role != Role::Mover;
        body.pushes |= matches!(slot.manner, Manner::Push(_));
        self.parts.push(Part {
            slot: motion.slot,
            body: index as u32,
            filter: slot.filter,
            start: motion.from.at,
            disc_radius: if is_plain { slot.form.round_radius().unwrap_or(0.0) } else { 0.0 },
            stride,
            is_simple,
            is_slow: is_simple && stride <= slot.local_bounds.half_size().min_element(),
            fellows: 0,
            pushes: slot.pushes(),
            weight: slot.weight(),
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
        });
        self.parts.len() - 1
    }
}
