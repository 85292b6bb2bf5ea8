//! Observing the components that bear on colliders. Other crates own them, and each may have only one hook.

use bevy::{
    ecs::{
        component::{ComponentId, ComponentIdFor},
        entity_disabling::{DefaultQueryFilters, Disabled},
        event::EntityComponentsTrigger,
        world::DeferredWorld,
    },
    prelude::*,
};

use crate::{
    collision::{
        changes::{self, Changes, HoldsColliders},
        collider::SweptCollider,
    },
    step::{pose::DEEPEST, velocity::Velocity},
};

pub(in crate::collision) fn structure(world: &mut World) {
    let colliders: Vec<_> = world.query_filtered::<Entity, With<SweptCollider>>().iter(world).collect();
    world.insert_resource(Changes { unplaced: colliders, ..default() });
    world.add_observer(body_changed::<Add>);
    world.add_observer(body_changed::<Remove>);
    world.add_observer(parent_changed::<Insert>);
    world.add_observer(parent_changed::<Remove>);
    world.add_observer(ancestor_placed);
    let id = world.register_component::<Disabled>();
    disabler(world, id);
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
    world.spawn(Observer::new(disabled).with_component(id));
    world.spawn(Observer::new(enabled).with_component(id));
}

/// Whether an entity is being spawned or despawned whole. It then has no children yet, or they leave by themselves, and
/// the hooks of its own collider say all that there is to say.
fn is_whole(trigger: &EntityComponentsTrigger) -> bool {
    trigger.old_archetype.is_none() || trigger.new_archetype.is_none()
}

fn body_changed<E>(event: On<E, Velocity>, mut world: DeferredWorld)
where
    E: EntityEvent + for<'a> Event<Trigger<'a> = EntityComponentsTrigger<'a>>,
{
    if !is_whole(event.trigger()) {
        note(event.event_target(), &mut world, |changes, entity| changes.outdated_trees.push(entity));
    }
}

fn parent_changed<E: EntityEvent>(event: On<E, ChildOf>, mut world: DeferredWorld) {
    note(event.event_target(), &mut world, |changes, entity| {
        changes.reparented.push(entity);
        changes.outdated_trees.push(entity);
    });
}

/// An ancestor that gets its first `Transform` takes its colliders there as a teleport would.
fn ancestor_placed(event: On<Add, Transform>, mut world: DeferredWorld) {
    if !is_whole(event.trigger()) && has::<HoldsColliders>(&world, event.entity) {
        forget_starts_under(event.entity, 0, &mut world);
    }
}

fn forget_starts_under(entity: Entity, depth: usize, world: &mut DeferredWorld) {
    let children = world.get::<Children>(entity).filter(|_| depth < DEEPEST).map(|it| it.to_vec());
    for child in children.into_iter().flatten() {
        changes::forget_start(world, child);
        note(child, world, |changes, child| changes.unplaced.push(child));
        forget_starts_under(child, depth + 1, world);
    }
}

fn disabled(event: On<Add>, mut world: DeferredWorld) {
    if has::<SweptCollider>(&world, event.entity) {
        changes::collider_left(&mut world, event.entity);
    }
    note(event.entity, &mut world, |changes, entity| changes.outdated_trees.push(entity));
}

fn enabled(event: On<Remove>, mut world: DeferredWorld) {
    if has::<SweptCollider>(&world, event.entity) {
        changes::collider_returned(&mut world, event.entity);
    }
    note(event.entity, &mut world, |changes, entity| changes.outdated_trees.push(entity));
}

/// Notes a change to a collider or to an ancestor of one.
fn note(entity: Entity, world: &mut DeferredWorld, change: impl FnOnce(&mut Changes, Entity)) {
    if has::<SweptCollider>(world, entity) || has::<HoldsColliders>(world, entity) {
        change(&mut world.resource_mut(), entity);
    }
}

/// A query would miss an entity that is disabled.
fn has<C: Component>(world: &DeferredWorld, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|entity| entity.contains::<C>())
}
