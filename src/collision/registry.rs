//! Every collider, in flat arrays, and the motions that the present step is to sweep.

mod awake;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use smallvec::SmallVec;

use super::{
    layers::{Filter, FilterCounts},
    moves::{Move, RiggedMove},
    resting::Resting,
    scenery::{Chart, Scenery, Slots},
    slot::{Rare, Slot, SlotId},
};
use crate::geometry::form::Form;

const NO_SLOT: SlotId = SlotId::MAX;

/// Empties a list. It keeps its memory, unless that is left from a burst such as a level's first step.
pub(super) fn clear_and_trim<T>(list: &mut Vec<T>) {
    if list.capacity() > 6 * list.len().max(4096) {
        list.shrink_to(2 * list.len());
    }
    list.clear();
}

#[derive(Resource, Default)]
pub(super) struct Registry {
    /// A vacant slot keeps its last contents, and meets nothing.
    slots: Vec<Slot>,
    /// By slot: a digest of its shape, one of all its settings, and the last step that read it.
    outlines: Vec<u32>,
    digests: Vec<u32>,
    read_in: Vec<u32>,
    vacant: Vec<SlotId>,
    /// By entity index.
    ids: Vec<SlotId>,
    /// The colliders that each entity carries, other than its own.
    carried: EntityHashMap<SmallVec<[SlotId; 4]>>,
    resting: Resting,
    /// Of the resting colliders that a step may change.
    sleepers: FilterCounts,
    pub scenery: Scenery,

    /// Counts from 2, so that neither it nor the step before is ever the 0 of a new slot.
    pub step: u32,
    /// The last step in which any slot changed by more than a motion.
    pub refreshed_in: u32,
    pub moves: Vec<Move>,
    pub rigged_moves: Vec<RiggedMove>,
    /// How far colliders stray from their arcs, at even times from the start of the step to its end.
    pub bends: Vec<Vec2>,
    /// The forms of colliders that change shape as they turn, for even stretches of the step.
    pub warps: Vec<Form>,
    /// The colliders that have changed in this step by more than a motion, while they touched something.
    pub reshaped: Vec<SlotId>,
    /// The colliders that a change of scale may have buried, in this step or an earlier one.
    pub rescaled: Vec<SlotId>,
    /// Moves that stay on their runways. If they can meet no mover either, the step is done with them.
    /// Each is a slot, where it starts, and its velocity.
    coasting: Vec<(SlotId, Vec2, Vec2)>,
    coasting_filter: Filter,
    /// [`Self::changeable_filter`] in the last step: a guess at who will be handed on, which keeps moves in order.
    was_changeable: Filter,
    /// Of the colliders that have come to rest, and so may lie on a runway, since runways were last checked.
    newly_resting: Filter,
    /// Of all that are awake.
    awake_filter: Filter,
    awake: Vec<SlotId>,
    were_awake: Vec<SlotId>,
    /// How many that were awake in the last step have been woken in this one.
    still_awake: usize,
}

impl core::ops::Index<SlotId> for Registry {
    type Output = Slot;

    #[inline]
    fn index(&self, id: SlotId) -> &Slot {
        &self.slots[id as usize]
    }
}

impl core::ops::IndexMut<SlotId> for Registry {
    /// While a slot rests, only `may_touch` and `is_plain` may be changed.
    #[inline]
    fn index_mut(&mut self, id: SlotId) -> &mut Slot {
        &mut self.slots[id as usize]
    }
}

impl Registry {
    #[inline]
    pub fn id(&self, entity: Entity) -> Option<SlotId> {
        let id = *self.ids.get(entity.index_u32() as usize)?;
        (self.slots.get(id as usize)?.entity == entity).then_some(id)
    }

    /// One more than the greatest id.
    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.vacant.len() == self.slots.len()
    }

    pub fn outline(&self, id: SlotId) -> u32 {
        self.outlines[id as usize]
    }

    /// See [`Slot::digest`].
    pub fn digest(&self, id: SlotId) -> u32 {
        self.digests[id as usize]
    }

    /// Whether its slot has been filled in this step.
    pub fn is_read(&self, id: SlotId) -> bool {
        self.read_in[id as usize] == self.step
    }

    #[inline]
    pub fn resting(&self) -> &Resting {
        &self.resting
    }

    pub fn awake(&self) -> &[SlotId] {
        &self.awake
    }

    /// Of all the colliders that this step may change. One that it does not admit can meet only walls.
    pub fn changeable_filter(&self) -> Filter {
        self.awake_filter.union(self.sleepers.union())
    }

    /// The colliders that share an entity's motion.
    pub fn carried_by(&self, carrier: Entity) -> impl Iterator<Item = SlotId> + '_ {
        let own = self.id(carrier).filter(|&id| self[id].carrier == carrier);
        own.into_iter().chain(self.carried.get(&carrier).into_iter().flatten().copied())
    }

    /// Adds a collider or replaces it. It is then neither awake nor resting, and must be made one of the two.
    ///
    /// `outline` is a digest of its shape. The memory of the slot that it replaces is left in `spare`.
    pub fn put(&mut self, mut slot: Slot, outline: u32, spare: &mut Option<Box<Rare>>) -> SlotId {
        let (entity, carrier, digest) = (slot.entity, slot.carrier, slot.digest(outline));
        let (id, old_wall, old_carrier) = match self.id(entity) {
            Some(id) => {
                self.rouse(id);
                let wall = self.scenery.lift(id, Slots(&self.slots, &self.digests));
                slot.awake_in = self[id].awake_in;
                let old = core::mem::replace(&mut self[id], slot);
                *spare = old.rare.or(spare.take());
                (id, wall, old.carrier)
            }
            None => (self.add(slot), None, entity),
        };
        let index = id as usize;
        (self.outlines[index], self.digests[index], self.read_in[index]) = (outline, digest, self.step);
        self.scenery.replace(id, old_wall, Slots(&self.slots, &self.digests));
        if carrier != old_carrier {
            self.unload(id, old_carrier);
            if carrier != entity {
                self.carried.entry(carrier).or_default().push(id);
            }
        }
        id
    }

    /// See [`Scenery::classify`].
    pub fn classify(&mut self, id: SlotId, is_body: bool, stirs: u8) -> bool {
        self.scenery.classify(id, &self.slots[id as usize], is_body, stirs)
    }

    /// See [`Scenery::follow_door`].
    pub fn follow_door(&mut self, id: SlotId) {
        self.scenery.follow_door(id, Slots(&self.slots, &self.digests));
    }

    /// See [`Scenery::follow_doors`].
    pub fn follow_doors(&mut self, stirred: impl FnMut(Entity, u8)) {
        self.scenery.follow_doors(Slots(&self.slots, &self.digests), self.step, stirred);
    }

    /// See [`Scenery::open_chart`].
    pub fn open_chart(&mut self, chart: &mut Chart, was_restored: bool) {
        self.scenery.open_chart(chart, was_restored, Slots(&self.slots, &self.digests));
    }

    /// See [`Scenery::close_chart`].
    pub fn close_chart(&mut self, chart: &mut Chart) {
        self.scenery.close_chart(chart, Slots(&self.slots, &self.digests));
    }

    fn add(&mut self, slot: Slot) -> SlotId {
        let index = slot.entity.index_u32() as usize;
        if self.ids.len() <= index {
            self.ids.resize(index + 1, NO_SLOT);
        }
        let id = self.vacant.pop().unwrap_or(self.slots.len() as SlotId);
        match self.slots.get_mut(id as usize) {
            Some(vacant) => *vacant = slot,
            None => self.slots.push(slot),
        }
        for column in [&mut self.outlines, &mut self.digests, &mut self.read_in] {
            column.resize(self.slots.len(), 0);
        }
        self.ids[index] = id;
        id
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some(id) = self.id(entity) else { return };
        self.rouse(id);
        self.unload(id, self[id].carrier);
        let wall = self.scenery.lift(id, Slots(&self.slots, &self.digests));
        let slot = &mut self.slots[id as usize];
        self.ids[entity.index_u32() as usize] = NO_SLOT;
        (slot.entity, slot.filter, slot.awake_in, slot.rare) = (Entity::PLACEHOLDER, Filter::NONE, 0, None);
        self.vacant.push(id);
        self.scenery.replace(id, wall, Slots(&self.slots, &self.digests));
    }

    fn unload(&mut self, id: SlotId, carrier: Entity) {
        if carrier != self[id].entity
            && let Some(load) = self.carried.get_mut(&carrier)
        {
            load.retain(|other| *other != id);
            if load.is_empty() {
                self.carried.remove(&carrier);
            }
        }
    }

    /// Takes a collider out of the resting index.
    pub fn rouse(&mut self, id: SlotId) {
        let slot = &mut self.slots[id as usize];
        if core::mem::take(&mut slot.rests) {
            self.resting.remove(id);
            if !slot.is_inert() {
                self.sleepers.add(slot.filter, -1);
            }
        }
    }

    /// Puts a collider in the resting index, at its pose.
    pub fn rest(&mut self, id: SlotId) {
        let slot = &mut self.slots[id as usize];
        if !core::mem::replace(&mut slot.rests, true) {
            self.resting.insert(id, slot.bounds());
            self.newly_resting = self.newly_resting.union(slot.filter);
            slot.runway = default();
            if !slot.is_inert() {
                self.sleepers.add(slot.filter, 1);
            }
        }
    }

    /// Brings the resting index up to date.
    pub fn flush(&mut self) {
        self.resting.flush();
    }
}
