//! The broad phase for colliders that are not moving. It costs nothing in a step that changes none of them.
//!
//! They live in a few tiers of growing capacity. A newcomer goes into the smallest tier that has room for
//! it and for all the smaller ones, so adding one wall to a large map rebuilds only a small tier.

use bevy::prelude::*;

use super::slot::SlotId;
use crate::geometry::{
    bounds::Bounds,
    index::{Entry, Index},
    quad::Item,
};

const CAPACITIES: [usize; 4] = [32, 1024, 32_768, usize::MAX];

#[derive(Default)]
struct Tier {
    index: Index,
    built_with: usize,
    count: usize,
}

#[derive(Clone, Copy, Default)]
enum Home {
    #[default]
    Nowhere,
    /// An index into the newcomers.
    Waiting(u32),
    Filed(u8, Entry),
}

#[derive(Default)]
pub(super) struct Resting {
    tiers: [Tier; CAPACITIES.len()],
    homes: Vec<Home>,
    newcomers: Vec<Item>,
}

impl Resting {
    /// Searches find it after the next [`Self::flush`].
    pub fn insert(&mut self, id: SlotId, bounds: Bounds) {
        if self.homes.len() <= id as usize {
            self.homes.resize(id as usize + 1, Home::Nowhere);
        }
        self.homes[id as usize] = Home::Waiting(self.newcomers.len() as u32);
        self.newcomers.push(Item { bounds, id });
    }

    pub fn remove(&mut self, id: SlotId) {
        match core::mem::take(&mut self.homes[id as usize]) {
            Home::Nowhere => {}
            Home::Waiting(index) => {
                self.newcomers.swap_remove(index as usize);
                if let Some(moved) = self.newcomers.get(index as usize) {
                    self.homes[moved.id as usize] = Home::Waiting(index);
                }
            }
            Home::Filed(tier, entry) => {
                let tier = &mut self.tiers[usize::from(tier)];
                tier.index.remove(entry);
                tier.count -= 1;
            }
        }
    }

    /// Files the newcomers, along with what is left of any tier that is mostly holes.
    pub fn flush(&mut self) {
        for tier in self.tiers.iter_mut().filter(|tier| tier.count < tier.built_with.div_ceil(4)) {
            tier.empty_into(&mut self.newcomers);
        }
        for (number, tier) in self.tiers.iter_mut().enumerate() {
            if self.newcomers.is_empty() {
                return;
            }
            tier.empty_into(&mut self.newcomers);
            if self.newcomers.len() <= CAPACITIES[number] {
                let homes = &mut self.homes;
                tier.index.rebuild(&mut self.newcomers, |id, entry| {
                    homes[id as usize] = Home::Filed(number as u8, entry)
                });
                (tier.built_with, tier.count) = (self.newcomers.len(), self.newcomers.len());
                self.newcomers.clear();
            }
        }
    }

    /// See [`Index::overlapping`].
    #[inline(always)]
    pub fn overlapping(&self, bounds: Bounds, mut visit: impl FnMut(SlotId)) {
        for tier in self.tiers.iter().filter(|tier| tier.count > 0) {
            tier.index.overlapping(bounds, &mut visit);
        }
    }

    /// See [`Index::near`].
    #[inline]
    pub fn near(&self, point: Vec2, within: &mut f32, mut visit: impl FnMut(SlotId, &mut f32)) {
        for tier in self.tiers.iter().filter(|tier| tier.count > 0) {
            tier.index.near(point, within, &mut visit);
        }
    }

    /// See [`Index::along`].
    #[inline]
    pub fn along(&self, bounds: Bounds, by: Vec2, until: &mut f32, mut visit: impl FnMut(SlotId, &mut f32)) {
        for tier in self.tiers.iter().filter(|tier| tier.count > 0) {
            tier.index.along(bounds, by, until, &mut visit);
        }
    }
}

impl Tier {
    fn empty_into(&mut self, items: &mut Vec<Item>) {
        items.extend(self.index.items());
        self.index.rebuild(&mut [], |_, _| {});
        (self.built_with, self.count) = (0, 0);
    }
}
