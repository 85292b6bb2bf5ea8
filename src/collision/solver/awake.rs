//! The broad phase for the parts that can meet each other. It is built anew in each step.
//!
//! There is an index for each layer, so ten thousand bullets that do not meet bullets never search among them.

use super::body::Part;
use crate::{
    collision::layers::Filter,
    geometry::{
        bounds::Bounds,
        index::{Entry, Index},
        portion::Portion,
        quad::Item,
    },
};

/// The parts whose lowest layer is the same.
#[derive(Default)]
struct Group {
    layer: u32,
    index: Index,
    members: Vec<Item>,
    filter: Filter,
}

#[derive(Clone, Copy, Default)]
enum Home {
    #[default]
    Nowhere,
    Filed(u8, Entry),
    /// An index into the strays.
    Stray(u32),
}

#[derive(Default)]
pub(super) struct Awake {
    /// By layer.
    groups: Vec<Group>,
    /// By part.
    homes: Vec<Home>,
    /// Parts that were resting and have been set moving within the step, or that have outgrown their entries.
    strays: Vec<Item>,
}

impl Awake {
    pub fn rebuild(&mut self, parts: &[Part]) {
        for group in &mut self.groups {
            group.members.clear();
            group.filter = Filter::NONE;
        }
        self.strays.clear();
        self.homes.resize(parts.len(), Home::Nowhere);
        for (part, id) in parts.iter().zip(0..) {
            let layer = part.filter.member.0.trailing_zeros();
            let index =
                self.groups.binary_search_by_key(&layer, |group| group.layer).unwrap_or_else(|index| {
                    self.groups.insert(index, Group { layer, ..Group::default() });
                    index
                });
            let group = &mut self.groups[index];
            group.members.push(Item { bounds: part.bounds, id });
            group.filter = group.filter.union(part.filter);
        }
        for (group, number) in self.groups.iter_mut().zip(0..) {
            group.index.rebuild(&mut group.members, |id, entry| {
                self.homes[id as usize] = Home::Filed(number, entry)
            });
        }
    }

    /// Visits one portion of the pairs of parts whose bounds overlap and whose layers may meet, the lesser first.
    #[inline]
    pub fn pairs(&self, portion: Portion, mut visit: impl FnMut(u32, u32)) {
        let mut visit = |a: u32, b: u32| visit(a.min(b), a.max(b));
        for (number, group) in self.groups.iter().enumerate() {
            if group.filter.admits(group.filter) {
                group.index.pairs(portion, &mut visit);
            }
            for other in self.groups[..number].iter().filter(|other| other.filter.admits(group.filter)) {
                let (few, many) =
                    if group.members.len() < other.members.len() { (group, other) } else { (other, group) };
                for member in &few.members[portion.of(few.members.len())] {
                    many.index.overlapping(member.bounds, &mut |id| visit(member.id, id));
                }
            }
        }
    }

    /// Gives a part bounds that cover its old ones.
    pub fn grow(&mut self, part: usize, bounds: Bounds) {
        self.homes.resize(self.homes.len().max(part + 1), Home::Nowhere);
        match self.homes[part] {
            Home::Stray(index) => return self.strays[index as usize].bounds = bounds,
            Home::Filed(group, entry) => {
                let index = &mut self.groups[usize::from(group)].index;
                if index.grow(entry, bounds) {
                    return;
                }
                index.remove(entry);
            }
            Home::Nowhere => {}
        }
        self.homes[part] = Home::Stray(self.strays.len() as u32);
        self.strays.push(Item { bounds, id: part as u32 });
    }

    #[inline]
    pub fn overlapping(&self, bounds: Bounds, filter: Filter, mut visit: impl FnMut(u32)) {
        for group in self.groups.iter().filter(|group| group.filter.admits(filter)) {
            group.index.overlapping(bounds, &mut visit);
        }
        self.strays.iter().filter(|stray| stray.bounds.overlaps(bounds)).for_each(|stray| visit(stray.id));
    }
}
