//! What each part touches at the present moment of the step.

use smallvec::SmallVec;

use super::Scene;
use crate::collision::slot::{Role, Slot, SlotId};

/// A list that is longer than this is kept in order, to be searched by halves.
const SHORT: usize = 16;

/// By part.
#[derive(Default)]
pub(super) struct Touching(Vec<SmallVec<[SlotId; 6]>>);

impl Touching {
    /// Takes in the contacts of the next part. Any event wakes both of its pair first, so those of a
    /// collider that has rested so far are still as the step found them.
    /// Returns how many are with movers.
    #[inline]
    pub fn load(&mut self, scene: &Scene, slot: &Slot) -> u8 {
        let (mut fellows, others) = (0_u8, self.0.push_mut(SmallVec::new()));
        if slot.may_touch {
            for id in scene.contacts.of(slot.entity).filter_map(|other| scene.registry.id(other)) {
                let other = &scene.registry[id];
                let is_fellow = other.role == Role::Mover && !other.passes.intersects(slot.filter.member);
                fellows = fellows.saturating_add(is_fellow.into());
                others.push(id);
            }
            if others.len() > SHORT {
                others.sort_unstable();
            }
        }
        fellows
    }

    #[inline]
    pub fn of(&self, part: usize) -> &[SlotId] {
        &self.0[part]
    }

    #[inline]
    fn find(&self, part: usize, other: SlotId) -> Option<usize> {
        match self.of(part) {
            others if others.len() > SHORT => others.binary_search(&other).ok(),
            others => others.iter().position(|&id| id == other),
        }
    }

    #[inline]
    pub fn contains(&self, part: usize, other: SlotId) -> bool {
        self.find(part, other).is_some()
    }

    /// Records one side of a contact.
    pub fn add(&mut self, part: usize, other: SlotId) {
        let others = &mut self.0[part];
        if others.len() == SHORT {
            others.sort_unstable();
        }
        let index =
            if others.len() < SHORT { others.len() } else { others.partition_point(|&id| id < other) };
        others.insert(index, other);
    }

    /// Ends one side of a contact, and says whether there was one.
    pub fn remove(&mut self, part: usize, other: SlotId) -> bool {
        self.find(part, other).map(|index| self.0[part].remove(index)).is_some()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
