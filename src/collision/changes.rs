//! Changes to the world's structure, noted as they happen. Bevy's own record of removals lasts only two
//! frames, and a step may be skipped for longer.
//!
//! These lists only say where to look. What a change means for the next step is in `SweptState` and `Contacts`, so that
//! a snapshot holds it.

use bevy::{
    ecs::{change_detection::Tick, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    contacts::Contacts,
    registry::Registry,
    state::{SweptState, Ticket},
};

/// Marks the ancestors of colliders, so that a step looks at no other parent. Clones and scenes leave it out.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct HoldsColliders;

#[derive(Resource, Default)]
pub(super) struct Changes {
    /// Entities that have been given a collider.
    pub added: Vec<Entity>,
    /// Colliders that may have to start from wherever they are.
    pub unplaced: Vec<Entity>,
    /// Entities that may have a new parent or none.
    pub reparented: Vec<Entity>,
    /// Colliders of which the registry may hold something else than their components say.
    pub outdated: Vec<Entity>,
    /// Entities whose descendants are all outdated, as they are themselves.
    pub outdated_trees: Vec<Entity>,
    /// Colliders for the sweep to read afresh.
    pub stale: Vec<Entity>,
    /// Entities whose descendants are all stale, as they are themselves.
    pub stale_trees: Vec<Entity>,
    /// The colliders that wait for a rank, with the ticket and any old rank of each.
    pub queue: Vec<(Ticket, u32, Entity)>,
    pub last_ticket: Ticket,
    pub started_at: Tick,
    pub collided_at: Tick,
    /// When the registry last agreed with the components.
    pub caught_up_at: Tick,
    /// Whether walkers will look at the colliders before this step's sweep.
    pub are_wanted: bool,
}

pub(super) fn collider_added(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(mut changes) = world.get_resource_mut::<Changes>() else { return };
    changes.added.push(entity);
    changes.last_ticket = changes.last_ticket.next();
    let ticket = changes.last_ticket;
    if let Some(mut state) = world.get_mut::<SweptState>(entity).filter(|it| it.ticket == Ticket::NONE) {
        state.ticket = ticket;
    }
    collider_returned(&mut world, entity);
}

pub(super) fn collider_removed(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    collider_left(&mut world, entity);
}

/// One that is back before the next step keeps its contacts.
pub(super) fn collider_returned(world: &mut DeferredWorld, collider: Entity) {
    let Some(mut changes) = world.get_resource_mut::<Changes>() else { return };
    changes.outdated.push(collider);
    if let Some(mut contacts) = world.get_resource_mut::<Contacts>() {
        // Contacts that seem changed are taken for ones that a rollback has restored.
        contacts.bypass_change_detection().reveal(collider);
    }
}

/// Nothing finds it from now on, and the next step ends its contacts.
pub(super) fn collider_left(world: &mut DeferredWorld, collider: Entity) {
    forget_start(world, collider);
    if let Some(mut registry) = world.get_resource_mut::<Registry>() {
        registry.remove(collider);
    }
    if let Some(mut contacts) = world.get_resource_mut::<Contacts>() {
        contacts.bypass_change_detection().hide(collider);
    }
}

/// Has a collider start from wherever a step next finds it, unless its state is restored first.
pub(super) fn forget_start(world: &mut DeferredWorld, collider: Entity) {
    if let Some(mut state) = world.get_mut::<SweptState>(collider) {
        state.own = None;
    }
}
