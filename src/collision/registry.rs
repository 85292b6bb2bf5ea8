//! Every collider, in flat arrays, and the motions that the present step is to sweep.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use smallvec::SmallVec;

use super::{
    layers::{Filter, FilterCounts},
    resting::Resting,
    runway::Course,
    scenery::{Chart, Scenery, Slots},
    slot::{Pose, Rare, Slot, SlotId},
};
use crate::geometry::{form::Form, path::Path};

const NO_SLOT: SlotId = SlotId::MAX;

/// What an awake collider would do if nothing were in its way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub slot: SlotId,
    /// Where its pivot starts, and how it is rotated there.
    pub from: Pose,
    /// Where its pivot ends.
    pub to: Vec2,
    pub turn: f32,
    pub velocity: Vec2,
    pub course: Course,
}

/// The move of a collider that shares its motion with other entities.
#[derive(Clone, Copy, Debug)]
pub(super) struct RiggedMove {
    pub motion: Move,
    /// From the pivot to the collider's origin, in its own space.
    pub arm: Vec2,
    /// Where the carrier's origin starts and ends.
    pub carrier_from: Vec2,
    pub carrier_to: Vec2,
    pub strays: Strays,
    /// It has neither moved nor changed.
    pub is_idle: bool,
}

/// A collider's ranges of [`Registry::bends`] and [`Registry::warps`]. Both are empty if its arc is its true way.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strays {
    pub bends: (usize, usize),
    pub warps: (usize, usize),
}

impl Strays {
    pub fn is_empty(&self) -> bool {
        self.bends.0 == self.bends.1
    }
}

impl Move {
    pub fn none(slot: SlotId, from: Pose) -> Self {
        Self { slot, from, to: from.at, turn: 0.0, velocity: Vec2::ZERO, course: Course::Veering }
    }

    #[inline]
    pub fn path(&self) -> Path {
        let by = self.to.as_dvec2() - self.from.at.as_dvec2();
        Path { turn: self.turn, ..Path::still(self.from.at, self.from.rotation).moving(by) }
    }
}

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

    /// Adds the move of a collider that is its own body.
    #[inline]
    pub fn add_move(&mut self, motion: Move) {
        self.wake(motion.slot);
        self.moves.push(motion);
    }

    /// Takes a collider on along its runway, if it stays on that and is unlikely to meet a mover. Says whether it did.
    ///
    /// This is all that a step does for most bullets.
    #[inline(always)]
    pub fn coast(&mut self, entity: Entity, to: Vec2, velocity: Vec2) -> bool {
        let Some(id) = self.id(entity) else { return false };
        let slot = &mut self.slots[id as usize];
        let coasts = !slot.filter.admits(self.was_changeable)
            && slot.is_plain
            && !slot.may_touch
            && slot.awake_in == self.step - 1
            && slot.runway.carries(slot.pose.at, to) == (true, true);
        if coasts {
            self.coasting.push((id, slot.pose.at, velocity));
            self.coasting_filter = self.coasting_filter.union(slot.filter);
            (slot.pose.at, slot.awake_in) = (to, self.step);
        }
        coasts
    }

    /// Counts as awake those that have coasted.
    pub fn wake_the_coasting(&mut self) {
        self.still_awake += self.coasting.len();
        self.awake_filter = self.awake_filter.union(self.coasting_filter);
        self.awake.extend(self.coasting.iter().map(|coaster| coaster.0));
    }

    /// Hands on the coasting moves that may meet a mover, and distrusts the runways that something may have
    /// come to rest on.
    pub fn check_runways(&mut self) {
        let (fresh, changeable) = (core::mem::take(&mut self.newly_resting), self.changeable_filter());
        let (slots, coasting) = (&self.slots, core::mem::take(&mut self.coasting_filter));
        let filter = |motion: &Move| slots[motion.slot as usize].filter;
        let in_the_way = fresh.union(changeable);
        if coasting.admits(in_the_way) {
            let moves = self.coasting.iter().map(|&(slot, at, velocity)| {
                let end = slots[slot as usize].pose;
                Move {
                    slot,
                    from: Pose { at, ..end },
                    to: end.at,
                    turn: 0.0,
                    velocity: if velocity.is_finite() { velocity } else { Vec2::ZERO },
                    course: Course::Coasting,
                }
            });
            self.moves.extend(moves.filter(|motion| filter(motion).admits(in_the_way)));
        }
        if self.awake_filter.admits(fresh) {
            self.moves
                .iter_mut()
                .filter(|motion| filter(motion).admits(fresh))
                .for_each(|motion| motion.course = Course::Veering);
        }
        self.coasting.clear();
        self.was_changeable = changeable;
    }

    /// The rigged moves from this one on, a body at a time.
    pub fn rigs(&self, first: usize) -> impl Iterator<Item = &[RiggedMove]> {
        self.rigged_moves[first..].chunk_by(|a, b| self[a.motion.slot].carrier == self[b.motion.slot].carrier)
    }

    /// Brings each body's rigged moves together, and wakes the body unless all of it is idle. A body that is
    /// one collider gets a plain move.
    pub fn sort_rigs(&mut self) {
        let mut rigged = core::mem::take(&mut self.rigged_moves);
        let carrier = |registry: &Self, rigged: &RiggedMove| registry[rigged.motion.slot].carrier;
        rigged.sort_unstable_by_key(|rigged| {
            (carrier(self, rigged).index_u32(), self[rigged.motion.slot].rank)
        });
        let (mut start, mut kept) = (0, 0);
        while let Some(&first) = rigged.get(start) {
            let count = rigged[start..]
                .iter()
                .take_while(|next| carrier(self, next) == carrier(self, &first))
                .count();
            let body = start..start + count;
            if rigged[body.clone()].iter().all(|rigged| rigged.is_idle) {
                rigged[body].iter().for_each(|rigged| self.rest(rigged.motion.slot));
            } else if count == 1
                && carrier(self, &first) == self[first.motion.slot].entity
                && first.arm == Vec2::ZERO
                && first.strays.is_empty()
            {
                self.add_move(first.motion);
            } else {
                rigged[body.clone()].iter().for_each(|rigged| self.wake(rigged.motion.slot));
                rigged.copy_within(body, kept);
                kept += count;
            }
            start += count;
        }
        rigged.truncate(kept);
        self.rigged_moves = rigged;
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

    /// A registry that has been through a step, so that no new slot counts as awake in it.
    pub fn new() -> Self {
        let mut registry = Self::default();
        registry.begin_step();
        registry
    }

    pub fn begin_step(&mut self) {
        self.step = self.step.checked_add(1).unwrap_or(2).max(2);
        clear_and_trim(&mut self.moves);
        clear_and_trim(&mut self.rigged_moves);
        clear_and_trim(&mut self.bends);
        clear_and_trim(&mut self.warps);
        clear_and_trim(&mut self.reshaped);
        clear_and_trim(&mut self.rescaled);
        core::mem::swap(&mut self.awake, &mut self.were_awake);
        self.awake.clear();
        (self.awake_filter, self.still_awake) = (Filter::NONE, 0);
    }

    #[inline]
    pub fn is_awake(&self, id: SlotId) -> bool {
        self[id].awake_in == self.step
    }

    /// Counts a collider as awake in this step. The caller adds its move.
    #[inline]
    pub fn wake(&mut self, id: SlotId) {
        if self[id].rests {
            self.rouse(id);
        }
        let slot = &mut self.slots[id as usize];
        self.still_awake += usize::from(slot.awake_in == self.step - 1);
        slot.awake_in = self.step;
        self.awake_filter = self.awake_filter.union(slot.filter);
        self.awake.push(id);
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

    /// Lets those rest that were awake in the last step and are not in this one.
    pub fn rest_the_idle(&mut self) {
        if self.still_awake == self.were_awake.len() {
            return;
        }
        for index in 0..self.were_awake.len() {
            let id = self.were_awake[index];
            if self[id].awake_in == self.step - 1 {
                self.rest(id);
            }
        }
    }

    /// Brings the resting index up to date.
    pub fn flush(&mut self) {
        self.resting.flush();
    }
}
