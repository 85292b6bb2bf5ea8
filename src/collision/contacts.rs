//! Which colliders touch now.

use bevy::{
    ecs::entity::{EntityHashMap, MapEntities},
    prelude::*,
};
use smallvec::SmallVec;

use super::zones::Visits;

/// The pairs of colliders that have had a [`Hit`](super::Hit) and await its [`Parted`](super::Parted).
///
/// For rollback, clone it and put the clone back.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub struct Contacts {
    /// Six is as many as circles of one size can have.
    touching: EntityHashMap<SmallVec<[Entity; 6]>>,
    /// Each body that is being squeezed, and the pusher that this blocks.
    pub(super) crushed: Vec<[Entity; 2]>,
    pub(super) last_rank: u32,
    pub(super) visits: Visits,
}

impl Contacts {
    /// The colliders that this one touches, the longest-standing first.
    pub fn of(&self, collider: Entity) -> impl Iterator<Item = Entity> + '_ {
        self.touching.get(&collider).into_iter().flatten().copied()
    }

    /// Whether two colliders touch.
    pub fn between(&self, a: Entity, b: Entity) -> bool {
        self.of(a).any(|other| other == b)
    }

    /// The bodies that are in a [`Zone`](super::Zone), the first to come first.
    pub fn in_zone(&self, zone: Entity) -> impl Iterator<Item = Entity> + '_ {
        self.visits.of(zone)
    }

    pub(super) fn colliders(&self) -> impl Iterator<Item = Entity> + '_ {
        self.touching.keys().copied()
    }

    /// Records one side of a contact.
    pub(super) fn add(&mut self, collider: Entity, other: Entity) {
        self.touching.entry(collider).or_default().push(other);
    }

    /// Ends one side of a contact, and says whether the collider has any left.
    pub(super) fn remove(&mut self, collider: Entity, other: Entity) -> bool {
        let Some(others) = self.touching.get_mut(&collider) else { return false };
        if let Some(index) = others.iter().position(|&entity| entity == other) {
            others.remove(index);
        }
        let any_left = !others.is_empty();
        if !any_left {
            self.touching.remove(&collider);
        }
        any_left
    }
}

impl MapEntities for Contacts {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.touching.map_entities(mapper);
        self.crushed.map_entities(mapper);
        self.visits.map_entities(mapper);
    }
}
