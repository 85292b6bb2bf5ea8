//! The colliders that stand where they are, which routes go round, and a record of how they change.
//!
//! Those are the walls, and the doors: a collider with no `Velocity`, or a pusher, unless it keeps moving.
//!
//! Two hear of a change. The route maps are caches of the registry, and hear of every one, a rollback's too. Walkers
//! hear how the scenery differs from the [`Chart`], which is rolled back with them.

use core::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    layers::{Filter, Layers},
    slot::{Pose, Role, Slot, SlotId},
};
use crate::geometry::Bounds;

/// A door that has moved in this many steps in a row is no longer scenery. One that jumps always is.
const IN_MOTION: u8 = 2;

/// A piece of scenery, as far as it bears on routes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Prop {
    pub bounds: Bounds,
    pub filter: Filter,
    pub passes: Layers,
    /// Whether it has a `Velocity`.
    pub is_body: bool,
    rank: u32,
    digest: u32,
    pose: Pose,
}

/// The scenery as walkers last heard of it, by rank. `None` until one follows a route.
///
/// Snapshots share it until it changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Chart(Option<Arc<HashMap<u32, Prop>>>);

struct Door {
    is_body: bool,
    /// In how many steps in a row it has moved.
    stirs: u8,
    /// As it was last recorded.
    prop: Option<Prop>,
}

/// The registry's slots, and the digest of each.
#[derive(Clone, Copy)]
pub(super) struct Slots<'a>(pub &'a [Slot], pub &'a [u32]);

#[derive(Default)]
pub(super) struct Scenery {
    doors: HashMap<SlotId, Door>,
    /// Those that ignore some entity.
    choosy: Vec<SlotId>,
    /// Whether a walker has asked for a chart in this step.
    is_followed: AtomicBool,
    record: Record,
    news: Vec<Prop>,
}

#[derive(Default)]
struct Record {
    /// Nothing is recorded until a route is asked for.
    is_kept: AtomicBool,
    unmapped: Mutex<Vec<Prop>>,
    /// The rank and the slot of whatever may differ from the chart.
    uncharted: Vec<(u32, SlotId)>,
}

impl Slots<'_> {
    fn prop(self, id: SlotId, is_body: bool) -> Prop {
        let (slot, digest) = (&self.0[id as usize], self.1[id as usize]);
        let Slot { filter, passes, rank, pose, .. } = *slot;
        Prop { bounds: slot.bounds(), filter, passes, is_body, rank, digest, pose }
    }

    fn wall(self, id: SlotId) -> Option<Prop> {
        let slot = &self.0[id as usize];
        (slot.role == Role::Wall && !slot.is_vacant()).then(|| self.prop(id, false))
    }
}

impl Record {
    fn add(&mut self, id: SlotId, old: Option<Prop>, new: Option<Prop>) {
        if old != new && *self.is_kept.get_mut() {
            for prop in old.into_iter().chain(new) {
                self.unmapped.get_mut().unwrap_or_else(PoisonError::into_inner).push(prop);
                self.uncharted.push((prop.rank, id));
            }
        }
    }
}

impl Door {
    fn follow(&mut self, id: SlotId, slots: Slots, record: &mut Record) {
        let prop = (self.stirs < IN_MOTION).then(|| slots.prop(id, self.is_body));
        record.add(id, core::mem::replace(&mut self.prop, prop), prop);
    }
}

impl Scenery {
    /// From now on, the route maps hear of changes.
    pub fn watch(&self) {
        self.record.is_kept.store(true, Ordering::Relaxed);
    }

    /// From this step on, walkers hear of changes.
    pub fn follow(&self) {
        self.is_followed.store(true, Ordering::Relaxed);
    }

    /// What has come or gone that the route maps have not heard of.
    pub fn unmapped(&self) -> MutexGuard<'_, Vec<Prop>> {
        self.record.unmapped.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_changes(&self) -> bool {
        !self.news.is_empty() || !self.unmapped().is_empty()
    }

    /// What has come or gone that walkers have not heard of.
    pub fn take_news(&mut self) -> Vec<Prop> {
        core::mem::take(&mut self.news)
    }

    /// Whether a collider is scenery, and if so whether it has a `Velocity`.
    #[inline]
    pub fn lists(&self, id: SlotId, slot: &Slot) -> Option<bool> {
        match slot.role {
            Role::Wall => Some(false),
            _ => self.doors.get(&id)?.prop.map(|prop| prop.is_body),
        }
    }

    pub fn choosy(&self) -> &[SlotId] {
        &self.choosy
    }

    /// Notes that a slot is about to be replaced or emptied. Returns its wall, if changes are recorded.
    pub fn lift(&mut self, id: SlotId, slots: Slots) -> Option<Prop> {
        if slots.0[id as usize].role == Role::Wall {
            self.choosy.retain(|&other| other != id);
        }
        self.watched_wall(id, slots)
    }

    fn watched_wall(&mut self, id: SlotId, slots: Slots) -> Option<Prop> {
        self.record.is_kept.get_mut().then(|| slots.wall(id))?
    }

    /// Notes that a slot has been filled, replaced or emptied. `old` is what [`Self::lift`] returned.
    pub fn replace(&mut self, id: SlotId, old: Option<Prop>, slots: Slots) {
        let new = self.watched_wall(id, slots);
        self.record.add(id, old, new);
        if slots.0[id as usize].is_vacant() {
            self.close(id);
        }
    }

    /// Says what a collider that has just been read is, and returns whether that is a door.
    pub fn classify(&mut self, id: SlotId, slot: &Slot, is_body: bool, stirs: u8) -> bool {
        let is_door = slot.role != Role::Wall && (!is_body || slot.pushes());
        if is_door {
            let door = self.doors.entry(id).or_insert(Door { is_body, stirs, prop: None });
            (door.is_body, door.stirs) = (is_body, stirs);
        } else {
            self.close(id);
        }
        if slot.role == Role::Wall && slot.rare.as_ref().is_some_and(|rare| !rare.ignored.is_empty()) {
            self.choosy.push(id);
        }
        is_door
    }

    fn close(&mut self, id: SlotId) {
        if !self.doors.is_empty() {
            self.record.add(id, self.doors.remove(&id).and_then(|door| door.prop), None);
        }
    }

    /// Follows a door to where its slot has been put between two steps.
    pub fn follow_door(&mut self, id: SlotId, slots: Slots) {
        if let Some(door) = self.doors.get_mut(&id) {
            door.follow(id, slots, &mut self.record);
        }
    }

    /// Follows the doors to where a step has left them. `stirred` is told of each whose count of steps has changed.
    pub fn follow_doors(&mut self, slots: Slots, step: u32, mut stirred: impl FnMut(Entity, u8)) {
        for (&id, door) in &mut self.doors {
            let (slot, digest) = (&slots.0[id as usize], slots.1[id as usize]);
            let stirs = u8::from(slot.awake_in == step) * door.stirs.saturating_add(1).min(IN_MOTION);
            if core::mem::replace(&mut door.stirs, stirs) != stirs {
                stirred(slot.entity, stirs);
            }
            let print = (slot.pose, digest, slot.rank, door.is_body);
            if stirs > 0 || door.prop.is_none_or(|it| (it.pose, it.digest, it.rank, it.is_body) != print) {
                door.follow(id, slots, &mut self.record);
            }
        }
    }

    fn prop(&self, id: SlotId, slots: Slots) -> Option<Prop> {
        slots.wall(id).or_else(|| self.doors.get(&id)?.prop)
    }

    /// Draws the chart if a walker has asked for the first one, and has one that was restored checked in full.
    pub fn open_chart(&mut self, chart: &mut Chart, was_restored: bool, slots: Slots) {
        let is_followed = core::mem::take(self.is_followed.get_mut());
        let props = (0..slots.0.len() as SlotId).filter_map(|id| Some((id, self.prop(id, slots)?)));
        match &chart.0 {
            None if is_followed => chart.0 = Some(Arc::new(props.map(|(_, it)| (it.rank, it)).collect())),
            Some(charted) if was_restored => {
                let mut all: Vec<_> = props.map(|(id, prop)| (prop.rank, id)).collect();
                all.extend(charted.keys().map(|&rank| (rank, SlotId::MAX)));
                self.record.uncharted = all;
            }
            _ => return,
        }
        self.watch();
    }

    /// Brings the chart up to date, and makes news of the difference.
    pub fn close_chart(&mut self, chart: &mut Chart, slots: Slots) {
        let mut uncharted = core::mem::take(&mut self.record.uncharted);
        self.news.clear();
        if let Some(charted) = &mut chart.0 {
            uncharted.sort_unstable();
            for places in uncharted.chunk_by(|a, b| a.0 == b.0) {
                let (rank, ids) = (places[0].0, places.iter().map(|it| it.1).filter(|&id| id != SlotId::MAX));
                let new = ids.filter_map(|id| self.prop(id, slots)).find(|prop| prop.rank == rank);
                if charted.get(&rank) != new.as_ref() {
                    let charted = Arc::make_mut(charted);
                    let old = match new {
                        Some(new) => charted.insert(rank, new),
                        None => charted.remove(&rank),
                    };
                    self.news.extend(old.into_iter().chain(new));
                }
            }
        }
        uncharted.clear();
        self.record.uncharted = uncharted;
    }
}
