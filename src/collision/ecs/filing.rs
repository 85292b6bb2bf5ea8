//! Making a collider's slot from its components.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    nodes::{Link, Nodes},
    placement::Placement,
};
use crate::{
    collision::{
        collider::SweptCollider,
        contacts::Contacts,
        layers::Filter,
        registry::Registry,
        slot::{Manner, Rare, Role, Slot, SlotId, UNLIMITED},
        state::SweptState,
    },
    geometry::{Shape, form::Form},
    step::{digest, pose::BAD_DIRECTION, tolerance::Tolerance},
};

pub(super) struct Filer<'a> {
    pub registry: &'a mut Registry,
    pub contacts: &'a Contacts,
    /// Memory for the next slot that needs it.
    pub spare: &'a mut Option<Box<Rare>>,
    pub tolerance: Tolerance,
}

/// A collider in the world.
pub(super) struct Reading<'a> {
    pub collider: &'a SweptCollider,
    pub state: &'a SweptState,
    pub chain: &'a [Link],
    pub placement: &'a Placement,
    /// See [`role`].
    pub role: (Role, usize),
}

impl Filer<'_> {
    /// Puts a collider in the registry, and says whether it is a door. `None` if it has never had a finite size.
    pub fn file(&mut self, reading: Reading, warn: impl Fn(&str)) -> Option<(SlotId, bool)> {
        let Reading { collider, state, chain, placement, role: (role, level) } = reading;
        let (entity, stretch) = (chain[0].entity, steady(placement.stretch, state));
        let Some((form, outline)) = self.form(collider.shape(), stretch, entity) else {
            warn("has a collider whose size is not finite: it hits nothing");
            return None;
        };
        if !collider.shape().is_finite() {
            warn("has a collider whose size is not finite: it keeps its last good shape");
        }
        if collider.one_way.is_some_and(|direction| !direction.is_normalized()) {
            warn(BAD_DIRECTION);
        }
        let is_rare =
            stretch != Mat2::IDENTITY || collider.one_way.is_some() || !collider.ignored().is_empty();
        let rare = is_rare.then(|| {
            let mut rare = self.spare.take().unwrap_or_default();
            let across = |direction: Dir2| (stretch.inverse().transpose() * *direction).normalize();
            rare.stretched = (stretch != Mat2::IDENTITY).then(|| (collider.shape().form().clone(), stretch));
            rare.one_way = collider.one_way_direction().map(across);
            collider.ignored().clone_into(&mut rare.ignored);
            rare
        });
        let hits_left = collider.hit_limit().map_or(UNLIMITED, |limit| limit.saturating_sub(collider.hits));
        let slot = Slot {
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
            manner: Manner::of(collider, state.lent, warn),
            hits_left,
            refreshed_in: 0,
            carrier: chain[level].entity,
            rare,
        };
        let id = self.registry.put(slot, outline, self.spare);
        Some((id, self.registry.classify(id, chain[level].velocity.is_some(), state.stirs)))
    }

    /// A shape with a stretch baked in, and a digest of that shape. They are made again only when either changes.
    fn form(&self, shape: &Shape, stretch: Mat2, entity: Entity) -> Option<(Arc<Form>, u32)> {
        let (source, old) = (shape.form(), self.registry.id(entity));
        let old_form = || old.map(|id| (self.registry[id].form.clone(), self.registry.outline(id)));
        let is_made = |slot: &Slot| match slot.rare.as_ref().and_then(|rare| rare.stretched.as_ref()) {
            Some((from, by)) => Arc::ptr_eq(from, source) && *by == stretch,
            None => Arc::ptr_eq(&slot.form, source) && stretch == Mat2::IDENTITY,
        };
        if !source.is_finite() || old.is_some_and(|id| is_made(&self.registry[id])) {
            return old_form();
        }
        let form = match stretch == Mat2::IDENTITY {
            true => source.clone(),
            false => Arc::new(source.mapped(stretch, 0.5 * self.tolerance.length())),
        };
        let numbers = shape.vertices().iter().flat_map(Vec2::to_array).chain([shape.radius()]);
        let words = numbers.chain(stretch.to_cols_array()).map(f32::to_bits).chain([shape.kind() as u32]);
        if form.is_finite() { Some((form, digest(words))) } else { old_form() }
    }
}

/// The stretch to bake in. Rounding in the hierarchy alone must not count as a change.
pub(super) fn steady(stretch: Mat2, state: &SweptState) -> Mat2 {
    let slack = 1e-5 * stretch.x_axis.length().min(stretch.y_axis.length());
    let known = state.stretch.as_deref().into_iter().chain([&Mat2::IDENTITY]);
    known.copied().find(|&known| stretch.abs_diff_eq(known, slack)).unwrap_or(stretch)
}

/// A collider's role, and the level in its chain of the entity whose motion it shares.
///
/// `leader` is the level of the nearest link that moves itself. If none does, the outermost mover may still be shoved.
pub(super) fn role(chain: &[Link], leader: Option<usize>, nodes: &Nodes) -> (Role, usize) {
    if let Some(body) = chain.iter().position(|link| link.velocity.is_some()) {
        return (Role::Mover, body);
    }
    let is_mover = |level: usize| {
        let collider = nodes.colliders.get(chain[level].entity);
        collider.is_ok_and(|(_, state)| state.has_moved || leader == Some(level))
    };
    match leader.or_else(|| (0..chain.len()).rfind(|&level| is_mover(level))) {
        None => (Role::Wall, 0),
        Some(0) => (Role::Mover, 0),
        Some(level) if is_mover(level) => (Role::Carried, level),
        Some(_) => (Role::Carried, 0),
    }
}
