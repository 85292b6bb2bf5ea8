//! Reading a collider afresh: its settings, its place in the hierarchy, and its role.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    nodes::{Link, Nodes},
    placement::Placement,
    strays::TrueWay,
};
use crate::{
    collision::{
        changes::Changes,
        collider::SweptCollider,
        contacts::Contacts,
        findings::Correction,
        layers::Filter,
        registry::{Move, Registry, RiggedMove, clear_and_trim},
        report::{Notice, Report},
        slot::{Manner, Rare, Relation, Role, Slot, SlotId, UNLIMITED},
    },
    geometry::form::Form,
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
    /// Brings the registry in line with contacts that a rollback has put back.
    pub fn adopt_contacts(&mut self) {
        let mut colliders: Vec<_> = self.contacts.colliders().collect();
        colliders.sort_unstable();
        for &collider in &colliders {
            if let Some(id) = self.registry.id(collider) {
                self.registry[id].may_touch = true;
            }
        }
        self.work.entities = colliders;
    }

    pub fn refresh(&mut self, changes: &mut Changes, nodes: &mut Nodes) {
        changes.stale.append(&mut self.work.entities);
        for entity in changes.stale_trees.drain(..) {
            nodes.colliders_under(entity, &mut changes.stale);
        }
        // Those that have gone go first, as a new collider may have the same entity index.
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
        self.registry[id].refreshed_in == self.registry.step || self.registry.is_awake(id)
    }

    /// Ends its contacts too.
    fn drop_collider(&mut self, entity: Entity) {
        if let Some(id) = self.registry.id(entity) {
            self.registry.remove(id);
        }
        while let Some(other) = { self.contacts.of(entity).next() } {
            self.report.add(Notice::parted(entity, other, 0.0), self.contacts, self.registry);
        }
    }

    /// Returns the carrier, unless the collider is a wall.
    fn read(&mut self, entity: Entity, nodes: &mut Nodes) -> Option<Entity> {
        let chain = nodes.chain(entity)?;
        let unmarked = chain[1..].iter().filter(|link| !link.is_marked).map(|link| link.entity);
        self.work.new_ancestors.extend(unmarked);
        self.work.new_ancestors.dedup();
        let Some(placement) = Placement::new(&chain, nodes.colliders.get(entity).ok()?.1) else {
            nodes.warnings.once(entity, BAD_POSE);
            return None;
        };
        let (role, level) = role(&chain, &placement, nodes);
        let (collider, mut state) = nodes.colliders.get_mut(entity).ok()?;
        let was_restored = state.is_changed();
        state.set_joints(chain.iter().map(|link| link.now));
        state.has_moved |= placement.spans[0].has_moved;

        let old = self.registry.id(entity);
        let mut rare = old.and_then(|id| self.registry[id].rare.take());
        let Some(form) = self.form(&collider, placement.stretch, old, &mut rare) else {
            nodes.warnings.once(entity, "has a collider whose size is not finite: it hits nothing");
            return None;
        };
        if !collider.shape().is_finite() {
            nodes
                .warnings
                .once(entity, "has a collider whose size is not finite: it keeps its last good shape");
        }
        if collider.one_way_direction().is_some() || !collider.ignored().is_empty() || rare.is_some() {
            let rare = rare.get_or_insert_default();
            let across = |direction: Dir2| (placement.stretch.inverse().transpose() * *direction).normalize();
            rare.one_way = collider.one_way_direction().map(across);
            collider.ignored().clone_into(&mut rare.ignored);
        }
        let manner = Manner::of(&collider, state.lent, |fault| nodes.warnings.once(entity, fault));
        let hits_left = collider.hit_limit().map_or(UNLIMITED, |limit| limit.saturating_sub(collider.hits));
        let (carrier, is_round) = (chain[level].entity, form.is_round());
        let is_reshaped = old.is_none_or(|id| !was_restored && !Arc::ptr_eq(&self.registry[id].form, &form));
        let id = self.registry.put(Slot {
            entity,
            pose: placement.to,
            runway: default(),
            local_bounds: form.bounds(),
            filter: if hits_left == 0 { Filter::NONE } else { collider.filter },
            rank: state.rank,
            awake_in: 0,
            role,
            may_touch: self.contacts.of(entity).next().is_some(),
            rests: false,
            is_plain: role == Role::Mover && chain.len() == 1 && !chain[0].is_marked,
            passes: collider.passes(),
            form,
            manner,
            hits_left,
            refreshed_in: self.registry.step,
            carrier,
            rare,
        });
        self.registry.classify(id, chain[level].velocity.is_some(), state.stirs);
        state.was_rescaled = placement.is_rescaled || state.was_rescaled && state.settled_as.is_none();
        self.registry.rescaled.extend(state.was_rescaled.then_some(id));
        // A rollback touches every collider. One that is as it was must sleep on, or the step would differ.
        let digest = Some(self.registry[id].digest());
        let is_changed = core::mem::replace(&mut state.settled_as, digest) != digest
            || is_reshaped
            || placement.is_rescaled;
        if is_changed && self.registry[id].may_touch {
            self.registry.reshaped.push(id);
        }
        if role == Role::Wall {
            self.registry.rest(id);
            self.work.new_walls.extend(is_changed.then_some(id));
            return None;
        }
        let motion = placement.motion(id, is_round, level, chain[level].velocity.unwrap_or_default());
        let has_moved = placement.spans.iter().any(|span| span.has_moved);
        if has_moved && chain.len() > 1 && chain[level].velocity.is_none() {
            self.work.led.push(entity);
        }
        let (form, Registry { bends, warps, .. }) = (self.registry[id].form.clone(), &mut *self.registry);
        // Now, so that the step in which it first meets a segment need not allocate.
        form.sealed();
        let strays =
            TrueWay::new(&chain, &placement, &motion).record(&form, self.tolerance.length(), bends, warps);
        self.registry.rigged_moves.push(RiggedMove { strays, is_idle: !is_changed && !has_moved, ..motion });
        for (index, (link, span)) in chain.iter().zip(&placement.spans).enumerate().take(level + 1) {
            let shift = if index < level { span.shift } else { Vec2::ZERO };
            if span.turn != 0.0 || shift != Vec2::ZERO {
                self.work.swings.push(Swing { carrier, entity: link.entity, turn: span.turn, shift });
            }
        }
        Some(carrier)
    }

    /// The collider's shape with its stretch baked in. That is done again only when either changes.
    fn form(
        &self,
        collider: &SweptCollider,
        stretch: Mat2,
        old: Option<SlotId>,
        rare: &mut Option<Box<Rare>>,
    ) -> Option<Arc<Form>> {
        let (source, old_form) = (collider.shape().form(), old.map(|id| &self.registry[id].form));
        // Rounding in the hierarchy alone must not count as a change.
        let is_stretch = |other: Mat2| {
            stretch.abs_diff_eq(other, 1e-5 * stretch.x_axis.length().min(stretch.y_axis.length()))
        };
        let baked = rare.as_ref().and_then(|rare| rare.stretched.as_ref());
        if !source.is_finite() || baked.is_some_and(|(from, by)| Arc::ptr_eq(from, source) && is_stretch(*by))
        {
            return old_form.cloned();
        }
        if is_stretch(Mat2::IDENTITY) {
            rare.iter_mut().for_each(|rare| rare.stretched = None);
            return Some(source.clone());
        }
        let form = source.mapped(stretch, 0.5 * self.tolerance.length());
        rare.get_or_insert_default().stretched = Some((source.clone(), stretch));
        if form.is_finite() { Some(Arc::new(form)) } else { old_form.cloned() }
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

/// A collider's role, and the level in its chain of the entity whose motion it shares.
fn role(chain: &[Link], placement: &Placement, nodes: &Nodes) -> (Role, usize) {
    if let Some(body) = chain.iter().position(|link| link.velocity.is_some()) {
        return (Role::Mover, body);
    }
    let spans = &placement.spans;
    let is_mover = |level: usize| {
        nodes
            .colliders
            .get(chain[level].entity)
            .is_ok_and(|(_, state)| state.has_moved || spans[level].has_moved)
    };
    // The nearest link that moves itself leads. If none does, the outermost mover may still be shoved.
    let leader = spans.iter().position(|span| span.has_moved);
    match leader.or_else(|| (0..chain.len()).rfind(|&level| is_mover(level))) {
        None => (Role::Wall, 0),
        Some(0) => (Role::Mover, 0),
        Some(level) if is_mover(level) => (Role::Carried, level),
        Some(_) => (Role::Carried, 0),
    }
}
