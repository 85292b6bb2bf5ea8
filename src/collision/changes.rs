//! Changes to the world's structure, noted as they happen. Bevy's own record of removals lasts only two
//! frames, and a step may be skipped for longer.

use bevy::{
    ecs::{change_detection::Tick, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

/// Marks the ancestors of colliders, so that a step looks at no other parent.
#[derive(Component, Clone, Copy)]
pub(super) struct HoldsColliders;

#[derive(Resource, Default)]
pub(super) struct Changes {
    /// Colliders that are new or enabled again, and start from wherever they are.
    pub unplaced: Vec<Entity>,
    /// Entities with a new parent or none.
    pub reparented: Vec<Entity>,
    /// Colliders to read afresh, or to drop if they are gone.
    pub stale: Vec<Entity>,
    /// Entities whose descendants are all stale, as they are themselves.
    pub stale_trees: Vec<Entity>,
    pub started_at: Tick,
    pub collided_at: Tick,
}

impl Changes {
    pub fn note_new(&mut self, collider: Entity) {
        self.unplaced.push(collider);
        self.stale.push(collider);
    }
}

pub(super) fn collider_added(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut changes) = world.get_resource_mut::<Changes>() {
        changes.note_new(context.entity);
    }
}

pub(super) fn collider_removed(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut changes) = world.get_resource_mut::<Changes>() {
        changes.stale.push(context.entity);
    }
}
