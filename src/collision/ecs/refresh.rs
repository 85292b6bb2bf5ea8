//! Reading a collider afresh: its settings, its place in the hierarchy, and its role.

use bevy::prelude::*;

use super::{
    filing::{self, Filer, Reading},
    nodes::{Nodes, joints},
    placement::Placement,
    strays::TrueWay,
};
use crate::{
    collision::{
        changes::Changes,
        contacts::Contacts,
        findings::Correction,
        moves::{Move, RiggedMove},
        registry::{Registry, clear_and_trim},
        report::{Notice, Report},
        runway::Course,
        slot::{Rare, Relation, Role, SlotId},
    },
    step::{hierarchy::BAD_POSE, tolerance::Tolerance},
};

/// A part of a body's motion that comes from one transform turning, or from a child moving on it.
#[derive(Clone, Copy)]
pub(super) struct Swing {
    pub carrier: Entity,
    pub entity: Entity,
    pub turn: f32,
    pub shift: Vec2,
}

/// Lists whose memory is kept from step to step.
#[derive(Default)]
pub(in crate::collision) struct Work {
    pub(super) swings: Vec<Swing>,
    pub(super) new_ancestors: Vec<Entity>,
    pub(super) entities: Vec<Entity>,
    /// The corrections that are not plain, with the depth of each one's body.
    pub(super) rigged: Vec<(usize, Correction)>,
    /// The children whose role comes from who moved them, and so may end with this step.
    pub(super) led: Vec<Entity>,
    spare: Option<Box<Rare>>,
    new_walls: Vec<SlotId>,
    to_wake: Vec<SlotId>,
}

pub(super) struct Refresher<'a> {
    pub registry: &'a mut Registry,
    pub contacts: &'a mut Contacts,
    pub report: &'a mut Report,
    pub work: &'a mut Work,
    pub tolerance: Tolerance,
}

impl Refresher<'_> {
    /// Ends the contacts of the colliders that have gone. Contacts that were restored may name any that is not there.
    pub fn part_the_gone(&mut self, was_restored: bool, nodes: &Nodes) {
        let mut gone = core::mem::take(&mut self.work.entities);
        self.contacts.take_gone(&mut gone);
        if was_restored {
            let hidden = gone.len();
            gone.extend(self.contacts.colliders());
            gone[hidden..].sort_unstable();
        }
        for entity in gone.drain(..) {
            if !nodes.colliders.contains(entity) {
                self.drop_collider(entity);
            } else if let Some(id) = self.registry.id(entity) {
                self.registry[id].may_touch = true;
            }
        }
        self.work.entities = gone;
    }

    pub fn refresh(&mut self, changes: &mut Changes, nodes: &mut Nodes) {
        for entity in changes.stale_trees.drain(..) {
            nodes.colliders_under(entity, &mut changes.stale);
        }
        for &entity in &changes.stale {
            if !nodes.colliders.contains(entity) {
                self.drop_collider(entity);
            }
        }
        let mut next = 0;
        while let Some(&entity) = changes.stale.get(next) {
            next += 1;
            let is_done = self.registry.id(entity).is_some_and(|id| self.is_done(id));
            if !is_done && let Some(carrier) = self.read(entity, nodes) {
                // A body moves as one, so all of it must be awake.
                let is_first =
                    self.registry.carried_by(carrier).filter(|&id| self.is_done(id)).nth(1).is_none();
                let rest = self.registry.carried_by(carrier).filter(|&id| is_first && !self.is_done(id));
                changes.stale.extend(rest.map(|id| self.registry[id].entity));
            }
        }
        clear_and_trim(&mut changes.stale);
    }

    fn is_done(&self, id: SlotId) -> bool {
        self.registry.is_read(id) || self.registry.is_awake(id)
    }

    /// Ends its contacts too.
    fn drop_collider(&mut self, entity: Entity) {
        self.registry.remove(entity);
        while let Some(other) = { self.contacts.of(entity).next() } {
            self.report.add(Notice::parted(entity, other, 0.0), self.contacts, self.registry);
        }
    }

    /// Returns the carrier, unless the collider is a wall.
    fn read(&mut self, entity: Entity, nodes: &mut Nodes) -> Option<Entity> {
        let chain = nodes.chain(entity)?;
        let unmarked = chain[1..].iter().filter(|link| !link.is_marked).map(|link| link.entity);
        // The chain ends below a parent with no `Transform`, which may yet get one.
        let above = nodes.look_up(chain.last()?.entity)?.1.filter(|&parent| !nodes.marked.contains(parent));
        self.work.new_ancestors.extend(unmarked.chain(above));
        self.work.new_ancestors.dedup();
        let Some(placement) = Placement::new(&chain, nodes.colliders.get(entity).ok()?.1) else {
            nodes.warnings.once(entity, BAD_POSE);
            return None;
        };
        let leader = placement.spans.iter().position(|span| span.has_moved);
        let (role, level) = filing::role(&chain, leader, nodes);
        let (collider, mut state) = nodes.colliders.get_mut(entity).ok()?;
        state.set_joints(joints(&chain));
        state.has_moved |= leader == Some(0);
        let is_led = chain.len() > 1 && chain[level].velocity.is_none();
        state.led_from =
            leader.filter(|_| is_led).map_or(0, |level| u8::try_from(level + 1).unwrap_or(u8::MAX));
        self.work.led.extend(leader.filter(|_| is_led).map(|_| entity));

        let Self { registry, contacts, work, tolerance, .. } = self;
        let reading = Reading {
            collider: &collider,
            state: &state,
            chain: &chain,
            placement: &placement,
            role: (role, level),
        };
        let (id, is_door) = Filer { registry, contacts, spare: &mut work.spare, tolerance: *tolerance }
            .file(reading, |fault| nodes.warnings.once(entity, fault))?;
        let (carrier, is_round) = (chain[level].entity, self.registry[id].form.is_round());
        match filing::steady(placement.stretch, &state) {
            stretch if stretch == Mat2::IDENTITY => state.stretch = None,
            stretch => **state.stretch.get_or_insert_default() = stretch,
        }
        state.stirs *= u8::from(is_door);
        state.was_rescaled = placement.is_rescaled || state.was_rescaled && state.settled_as.is_none();
        self.registry.rescaled.extend(state.was_rescaled.then_some(id));
        // A rollback touches every collider. One that is as it was must be taken for unread, or the step would differ.
        let digest = Some(self.registry.digest(id));
        let is_changed = core::mem::replace(&mut state.settled_as, digest) != digest || placement.is_rescaled;
        if is_changed || leader.is_some() && chain.len() > 1 {
            (self.registry[id].refreshed_in, self.registry.refreshed_in) =
                (self.registry.step, self.registry.step);
        }
        if is_changed && self.registry[id].may_touch {
            self.registry.reshaped.push(id);
        }
        if role == Role::Wall {
            self.registry.rest(id);
            self.work.new_walls.extend(is_changed.then_some(id));
            return None;
        }
        let mut motion = placement.motion(id, is_round, level, chain[level].velocity.unwrap_or_default());
        // What sets out for the first time, as a bullet does, may well fly on straight.
        if self.registry[id].is_plain && self.registry[id].awake_in == 0 && motion.motion.turn == 0.0 {
            motion.motion.course = Course::Steady;
        }
        let (form, Registry { bends, warps, .. }) = (self.registry[id].form.clone(), &mut *self.registry);
        // Now, so that the step in which it first meets a segment need not allocate.
        form.sealed();
        let strays =
            TrueWay::new(&chain, &placement, &motion).record(&form, self.tolerance.length(), bends, warps);
        self.registry.rigged_moves.push(RiggedMove {
            strays,
            is_idle: !is_changed && leader.is_none(),
            ..motion
        });
        for (index, (link, span)) in chain.iter().zip(&placement.spans).enumerate().take(level + 1) {
            let shift = if index < level { span.shift } else { Vec2::ZERO };
            if span.turn != 0.0 || shift != Vec2::ZERO {
                self.work.swings.push(Swing { carrier, entity: link.entity, turn: span.turn, shift });
            }
        }
        Some(carrier)
    }

    /// Settles who is awake. A new wall is, for one step, if it has more to do than block what comes.
    pub fn finish(&mut self) {
        let Self { registry, work, .. } = self;
        // Their marker comes only at the end of the step.
        for &ancestor in &work.new_ancestors {
            if let Some(id) = registry.id(ancestor) {
                registry[id].is_plain = false;
            }
        }
        registry.sort_rigs();
        registry.rest_the_idle();
        registry.flush();
        for id in work.new_walls.drain(..) {
            let (wall, mut is_involved) = (&registry[id], registry[id].may_touch);
            registry.resting().overlapping(wall.bounds().grown(self.tolerance.at(wall.pose.at)), |other| {
                let relation = wall.relation(&registry[other]);
                is_involved |= relation == Relation::Passing
                    || relation == Relation::Solid && registry[other].role == Role::Mover;
            });
            work.to_wake.extend(is_involved.then_some(id));
        }
        for id in work.to_wake.drain(..) {
            let from = registry[id].pose;
            registry.wake(id);
            registry.moves.push(Move::none(id, from));
        }
        registry.flush();
        registry.check_runways();
    }
}
