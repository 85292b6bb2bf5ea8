//! Observing the components that bear on colliders. Other crates own them, and each may have only one hook.

use bevy::{
    ecs::{
        component::{ComponentId, ComponentIdFor},
        entity_disabling::{DefaultQueryFilters, Disabled},
        world::DeferredWorld,
    },
    prelude::*,
};

use crate::{
    collision::{
        changes::{Changes, HoldsColliders},
        collider::SweptCollider,
    },
    step::velocity::Velocity,
};

pub(in crate::collision) fn structure(world: &mut World) {
    let mut changes = Changes::default();
    world
        .query_filtered::<Entity, With<SweptCollider>>()
        .iter(world)
        .for_each(|collider| changes.note_new(collider));
    world.insert_resource(changes);
    world.add_observer(body_changed::<Add, Velocity>);
    world.add_observer(body_changed::<Remove, Velocity>);
    world.add_observer(parent_changed::<Insert>);
    world.add_observer(parent_changed::<Remove>);
    let disabled = world.register_component::<Disabled>();
    disabler(world, disabled);
}

/// Runs once the app is built, when the game has registered any disabling components of its own.
pub(in crate::collision) fn own_disablers(
    filters: If<Res<DefaultQueryFilters>>,
    disabled: ComponentIdFor<Disabled>,
    mut commands: Commands,
) {
    for id in filters.disabling_ids().filter(|&id| id != *disabled) {
        commands.queue(move |world: &mut World| disabler(world, id));
    }
}

fn disabler(world: &mut World, id: ComponentId) {
    world.spawn(Observer::new(body_changed::<Add, ()>).with_component(id));
    world.spawn(Observer::new(enabled).with_component(id));
}

fn body_changed<E: EntityEvent, B: Bundle>(event: On<E, B>, world: DeferredWorld) {
    note(event.event_target(), world, |changes, entity| changes.stale_trees.push(entity));
}

fn parent_changed<E: EntityEvent>(event: On<E, ChildOf>, world: DeferredWorld) {
    note(event.event_target(), world, |changes, entity| {
        changes.reparented.push(entity);
        changes.stale_trees.push(entity);
    });
}

fn enabled(event: On<Remove>, world: DeferredWorld) {
    note(event.entity, world, Changes::note_new);
}

/// Notes a change to a collider or to an ancestor of one. A query would miss those that are disabled.
fn note(entity: Entity, mut world: DeferredWorld, change: impl FnOnce(&mut Changes, Entity)) {
    let is_involved =
        |entity: EntityRef| entity.contains::<SweptCollider>() || entity.contains::<HoldsColliders>();
    if world.get_entity(entity).is_ok_and(is_involved) {
        change(&mut world.resource_mut(), entity);
    }
}
