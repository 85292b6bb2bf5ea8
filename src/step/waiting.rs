//! Entities that depend on where another is, and so are stepped after the rest.

use bevy::prelude::*;

use crate::step::{hierarchy::Hierarchy, threads};

/// One thread's list. `T` is what a follower needs to know of its target.
#[repr(align(128))]
pub(crate) struct Waiting<T> {
    /// Each entity without a parent that follows another, that other, and what was seen of it.
    pub followers: Vec<(Entity, Entity, Option<T>)>,
    /// Each entity with a parent, and its depth.
    pub children: Vec<(usize, Entity)>,
    /// Each entity that navigation must look at first, and whether it is in neither of the other lists.
    pub assisted: Vec<(Entity, bool)>,
}

/// A list for each thread. Their memory is kept from step to step.
pub(crate) struct WaitingLists<T> {
    by_thread: Vec<Waiting<T>>,
}

impl<T> Default for WaitingLists<T> {
    fn default() -> Self {
        Self { by_thread: Vec::new() }
    }
}

impl<T: Copy> WaitingLists<T> {
    /// The lists to fill.
    pub fn open(&mut self) -> &mut [Waiting<T>] {
        let empty = || Waiting { followers: Vec::new(), children: Vec::new(), assisted: Vec::new() };
        self.by_thread.resize_with(threads::count(true), empty);
        &mut self.by_thread
    }

    pub fn assisted(&self) -> impl Iterator<Item = (Entity, bool)> {
        self.by_thread.iter().flat_map(|waiting| waiting.assisted.iter().copied())
    }

    /// Merges the lists, and puts ancestors before their descendants. Every follower looks before any is stepped,
    /// so their order does not matter.
    pub fn close(&mut self, hierarchy: &Hierarchy, see: impl Fn(Entity) -> Option<T>) -> &mut Waiting<T> {
        let (all, others) = self.open().split_at_mut(1);
        let all = &mut all[0];
        all.assisted.clear();
        for other in others {
            other.assisted.clear();
            all.followers.append(&mut other.followers);
            all.children.append(&mut other.children);
        }
        // Most share one target.
        for pack in all.followers.chunk_by_mut(|a, b| a.1 == b.1) {
            let seen = see(pack[0].1);
            pack.iter_mut().for_each(|follower| follower.2 = seen);
        }
        for (depth, entity) in &mut all.children {
            *depth = hierarchy.lineage(*entity).count();
        }
        all.children.sort_unstable();
        all
    }
}
