//! Changes to the world's structure, noted as they happen. Bevy's own record of removals lasts only two
//! frames, and a step may be skipped for longer.

use bevy::{
    ecs::{change_detection::Tick, entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use crate::{collision::collider::SweptCollider, velocity::Velocity};

/// Marks the ancestors of colliders, so that a step looks at no other parent.
#[derive(Component, Clone, Copy)]
pub(super) struct HoldsColliders;

#[derive(Resource, Default)]
pub(in crate::collision) struct Changes {
    /// Colliders that are new or enabled again, and start from wherever they are.
    pub(super) unplaced: Vec<Entity>,
    /// Entities with a new parent or none.
    pub(super) reparented: Vec<Entity>,
    /// Colliders to read afresh, or to drop if they are gone.
    pub(super) stale: Vec<Entity>,
    /// Entities whose descendants are all stale, as they are themselves.
    pub(super) stale_trees: Vec<Entity>,
    pub(super) started_at: Tick,
    pub(super) collided_at: Tick,
}

impl Changes {
    fn note_new(&mut self, collider: Entity) {
        self.unplaced.push(collider);
        self.stale.push(collider);
    }
}

pub(in crate::collision) fn collider_added(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut changes) = world.get_resource_mut::<Changes>() {
        changes.note_new(context.entity);
    }
}

pub(in crate::collision) fn collider_removed(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut changes) = world.get_resource_mut::<Changes>() {
        changes.stale.push(context.entity);
    }
}

type Involved<'w, 's> = Query<'w, 's, (), (Or<(With<SweptCollider>, With<HoldsColliders>)>, Allow<Disabled>)>;

/// Components that other crates own may have only one hook, so these are observed.
pub(in crate::collision) fn watch(world: &mut World) {
    let mut changes = Changes::default();
    world
        .query_filtered::<Entity, With<SweptCollider>>()
        .iter(world)
        .for_each(|collider| changes.note_new(collider));
    world.insert_resource(changes);
    world.add_observer(body_changed::<Add, (Velocity, Disabled)>);
    world.add_observer(body_changed::<Remove, Velocity>);
    world.add_observer(parent_changed::<Insert>);
    world.add_observer(parent_changed::<Remove>);
    world.add_observer(enabled);
}

fn body_changed<E: EntityEvent, B: Bundle>(
    event: On<E, B>,
    involved: Involved,
    mut changes: ResMut<Changes>,
) {
    let entity = event.event_target();
    if involved.contains(entity) {
        changes.stale_trees.push(entity);
    }
}

fn parent_changed<E: EntityEvent>(event: On<E, ChildOf>, involved: Involved, mut changes: ResMut<Changes>) {
    let entity = event.event_target();
    if involved.contains(entity) {
        changes.reparented.push(entity);
        changes.stale_trees.push(entity);
    }
}

fn enabled(event: On<Remove, Disabled>, involved: Involved, mut changes: ResMut<Changes>) {
    if involved.contains(event.entity) {
        changes.note_new(event.entity);
    }
}
