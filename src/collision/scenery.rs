//! The colliders that stand where they are, which routes go round, and a record of how they change.
//!
//! Those are the walls, and the doors: a collider with no `Velocity`, or a pusher, unless it keeps moving.

use core::sync::atomic::{AtomicBool, Ordering};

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
    /// Tells apart those that are otherwise alike.
    print: (u32, usize, Pose),
}

struct Door {
    is_body: bool,
    /// In how many steps in a row it has moved.
    stirs: u8,
    /// As it was last recorded.
    prop: Option<Prop>,
}

#[derive(Default)]
pub(super) struct Scenery {
    doors: HashMap<SlotId, Door>,
    /// Those that ignore some entity.
    choosy: Vec<SlotId>,
    /// Nothing is recorded until a route is asked for.
    is_watched: AtomicBool,
    changes: Vec<Prop>,
}

impl Prop {
    fn of(slot: &Slot, is_body: bool) -> Self {
        let print = (slot.digest(), std::sync::Arc::as_ptr(&slot.form).addr(), slot.pose);
        Self { bounds: slot.bounds(), filter: slot.filter, passes: slot.passes, is_body, print }
    }
}

impl Scenery {
    pub fn watch(&self) {
        self.is_watched.store(true, Ordering::Relaxed);
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// What has come or gone since this was last called.
    pub fn take_changes(&mut self) -> Vec<Prop> {
        core::mem::take(&mut self.changes)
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

    /// Notes that a slot is about to be filled, replaced or emptied.
    pub fn replace(&mut self, id: SlotId, old: Option<&Slot>, new: Option<&Slot>) {
        if *self.is_watched.get_mut() {
            let wall = |slot: Option<&Slot>| Some(Prop::of(slot.filter(|it| it.role == Role::Wall)?, false));
            let (old, new) = (wall(old), wall(new));
            self.changes.extend([old, new].into_iter().flatten().filter(|_| old != new));
        }
        if old.is_some_and(|old| old.role == Role::Wall) {
            self.choosy.retain(|&other| other != id);
        }
        if new.is_none() {
            self.close(id);
        }
    }

    /// Says what a collider that has just been read is.
    pub fn classify(&mut self, id: SlotId, slot: &Slot, is_body: bool, stirs: u8) {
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
    }

    fn close(&mut self, id: SlotId) {
        if !self.doors.is_empty() {
            let prop = self.doors.remove(&id).and_then(|door| door.prop);
            self.changes.extend(prop.filter(|_| *self.is_watched.get_mut()));
        }
    }

    /// Follows the doors to where a step has left them. `stirred` is told of each whose count of steps has changed.
    pub fn follow_doors(&mut self, slots: &[Slot], step: Option<u32>, mut stirred: impl FnMut(Entity, u8)) {
        for (&id, door) in &mut self.doors {
            let slot = &slots[id as usize];
            let stirs = step
                .map_or(door.stirs, |step| u8::from(slot.awake_in == step) * (door.stirs + 1).min(IN_MOTION));
            if core::mem::replace(&mut door.stirs, stirs) != stirs {
                stirred(slot.entity, stirs);
            }
            if stirs == 0
                && step.is_some_and(|step| slot.refreshed_in != step)
                && door.prop.is_some_and(|prop| prop.print.2 == slot.pose)
            {
                continue;
            }
            let prop = (stirs < IN_MOTION).then(|| Prop::of(slot, door.is_body));
            let old = core::mem::replace(&mut door.prop, prop);
            if old != prop && *self.is_watched.get_mut() {
                self.changes.extend(old.into_iter().chain(prop));
            }
        }
    }
}
