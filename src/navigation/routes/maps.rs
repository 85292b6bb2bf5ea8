//! The maps that have been made. Bodies that are alike share one, and no route depends on which are kept.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;

use crate::{
    collision::{Barriers, Ground, Prop},
    geometry::{
        Directions,
        route::{Footprint, Map, Search},
    },
};

/// Past this many, the one that has gone unused for longest is dropped.
const MOST_MAPS: usize = 256;
/// So is one that has gone unused while this many walls have changed. Making it anew costs no more than mending it.
const MOST_NEGLECT: usize = 1 << 16;

/// The lock lets any number of systems ask for routes, in any order.
#[derive(Resource, Default)]
pub(in crate::navigation) struct Maps(Mutex<Shelf>);

#[derive(Default)]
pub(super) struct Shelf {
    /// The latest to be used first.
    entries: Vec<Entry>,
    search: Search,
}

struct Entry {
    barriers: Barriers,
    map: Map,
    neglect: usize,
}

impl Maps {
    pub(super) fn lock(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shelf {
    pub fn note(&mut self, changes: &[Prop]) {
        if changes.is_empty() {
            return;
        }
        self.entries.retain_mut(|entry| {
            for prop in changes.iter().filter(|prop| entry.barriers.includes(prop)) {
                entry.map.note(prop.bounds);
                entry.neglect += 1;
            }
            entry.neglect < MOST_NEGLECT
        });
    }

    /// The map for a body, as the walls now stand.
    pub fn open(
        &mut self,
        ground: &Ground,
        barriers: Barriers,
        footprint: Footprint,
        directions: &Directions,
    ) -> (&Map, &mut Search) {
        self.note(&ground.take_unmapped());
        match self
            .entries
            .iter()
            .position(|entry| entry.barriers == barriers && entry.map.is_for(&footprint, directions))
        {
            Some(index) => self.entries[..=index].rotate_right(1),
            None => {
                self.entries.truncate(MOST_MAPS - 1);
                self.entries.insert(0, Entry { barriers, map: Map::new(footprint, directions), neglect: 0 });
            }
        }
        let Entry { barriers, map, neglect } = &mut self.entries[0];
        if !map.is_current() {
            map.mend(&|bounds, walls| ground.list(barriers, bounds, walls));
            *neglect = 0;
        }
        (map, &mut self.search)
    }
}
