//! One warning for each entity with bad input, however many features and steps meet it.

use std::sync::{Mutex, PoisonError};

use bevy::{
    ecs::{
        entity::{Entities, EntityHashSet},
        system::SystemParam,
    },
    prelude::*,
};

/// The entities that have had their warning. The lock keeps it out of the order of systems.
#[derive(Resource, Default)]
pub(crate) struct Warned(Mutex<EntityHashSet>);

impl Warned {
    /// Warns that `entity` has the fault, unless it has been warned about before.
    #[cold]
    pub(crate) fn once(&self, entities: &Entities, entity: Entity, fault: &str) {
        let mut warned = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if warned.contains(&entity) {
            return;
        }
        if warned.len() == warned.capacity() {
            warned.retain(|&entity| entities.contains_spawned(entity));
            let alive = warned.len();
            warned.reserve(alive);
        }
        warned.insert(entity);
        warn!("entity {entity} {fault}");
    }
}

/// [`Warned`], for a system.
#[derive(SystemParam)]
pub(crate) struct Warnings<'w> {
    warned: Res<'w, Warned>,
    entities: &'w Entities,
}

impl Warnings<'_> {
    /// Warns that `entity` has the fault, unless it has been warned about before.
    pub(crate) fn once(&self, entity: Entity, fault: &str) {
        self.warned.once(self.entities, entity, fault);
    }
}
