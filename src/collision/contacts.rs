//! Which colliders touch now.

use bevy::{
    ecs::entity::{EntityHashMap, EntityIndexSet, MapEntities},
    prelude::*,
};
use smallvec::SmallVec;

use super::{scenery::Chart, zones::Visits};

/// The pairs of colliders that have had a [`Hit`](super::Hit) and await its [`Parted`](super::Parted).
///
/// One that is despawned, disabled or stripped of its collider is left out at once. For [rollback](crate::rollback),
/// clone this and put the clone back.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
#[component(map_entities)]
pub struct Contacts {
    /// Six is as many as circles of one size can have.
    touching: EntityHashMap<SmallVec<[Entity; 6]>>,
    /// Those that have gone since the last step, in that order, and whose partings the next one reports.
    gone: EntityIndexSet,
    /// Each body that is being squeezed, and the pusher that this blocks.
    pub(super) crushed: Vec<[Entity; 2]>,
    pub(super) last_rank: u32,
    pub(super) visits: Visits,
    #[reflect(ignore)]
    pub(super) chart: Chart,
}

impl Contacts {
    /// The colliders that this one touches, the longest-standing first.
    pub fn of(&self, collider: Entity) -> impl Iterator<Item = Entity> + '_ {
        let others = self.touching.get(&collider).filter(|_| !self.gone.contains(&collider));
        others.into_iter().flatten().copied().filter(|other| !self.gone.contains(other))
    }

    /// Whether two colliders touch.
    pub fn between(&self, a: Entity, b: Entity) -> bool {
        self.of(a).any(|other| other == b)
    }

    /// The bodies that are in a [`Zone`](super::Zone), the first to come first.
    pub fn in_zone(&self, zone: Entity) -> impl Iterator<Item = Entity> + '_ {
        self.visits.of(zone, &self.gone)
    }

    /// [`Self::of`], within a step, when none is hidden.
    #[inline]
    pub(super) fn all_of(&self, collider: Entity) -> &[Entity] {
        self.touching.get(&collider).map_or(&[], |others| others)
    }

    pub(super) fn colliders(&self) -> impl Iterator<Item = Entity> + '_ {
        self.touching.keys().copied()
    }

    pub(super) fn hide(&mut self, collider: Entity) {
        self.gone.extend(self.touching.contains_key(&collider).then_some(collider));
    }

    pub(super) fn reveal(&mut self, collider: Entity) {
        self.gone.shift_remove(&collider);
    }

    /// Lists the hidden, whose contacts then show again.
    pub(super) fn take_gone(&mut self, gone: &mut Vec<Entity>) {
        gone.extend(self.gone.drain(..));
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
        self.gone.map_entities(mapper);
        self.crushed.map_entities(mapper);
        self.visits.map_entities(mapper);
    }
}
