//! The broad phase for the parts that can meet each other, built anew each step.
//!
//! There is a tree for each layer, so ten thousand bullets that do not meet bullets never search among them.

use super::body::Part;
use crate::{
    collision::{layers::Filter, registry::Registry},
    geometry::{
        bounds::Bounds,
        tree::{Item, Place, Tree},
    },
};

#[derive(Default)]
struct Group {
    tree: Tree,
    items: Vec<Item>,
    filter: Filter,
}

#[derive(Default)]
pub(super) struct Awake {
    /// By the lowest layer that a part is in.
    groups: Vec<(u32, Group)>,
    /// Each part's group and its place there.
    homes: Vec<(usize, Place)>,
    /// Parts that were resting, and have been set moving within the step.
    strays: Vec<Item>,
}

impl Awake {
    pub fn rebuild(&mut self, parts: &[Part], registry: &Registry) {
        for (_, group) in &mut self.groups {
            group.items.clear();
            group.filter = Filter::NONE;
        }
        self.strays.clear();
        self.homes.clear();
        for (part, id) in parts.iter().zip(0..) {
            let filter = registry[part.slot].filter;
            let layer = filter.member.0.trailing_zeros();
            let index = self.groups.iter().position(|group| group.0 == layer).unwrap_or_else(|| {
                self.groups.push((layer, Group::default()));
                self.groups.len() - 1
            });
            let group = &mut self.groups[index].1;
            group.items.push(Item { bounds: part.bounds, id });
            group.filter = group.filter.union(filter);
            self.homes.push((index, Place::default()));
        }
        for (_, group) in &mut self.groups {
            group.tree.rebuild(&mut group.items, |id, place| self.homes[id as usize].1 = place);
        }
    }

    /// Visits each pair of parts whose bounds overlap and whose layers may meet, the lesser index first.
    pub fn pairs(&self, mut visit: impl FnMut(u32, u32)) {
        let mut visit = |a: u32, b: u32| visit(a.min(b), a.max(b));
        for (index, (_, group)) in self.groups.iter().enumerate() {
            if group.filter.admits(group.filter) {
                group.tree.pairs(&mut visit);
            }
            for (_, other) in
                self.groups[..index].iter().filter(|(_, other)| other.filter.admits(group.filter))
            {
                let (few, many) =
                    if group.items.len() < other.items.len() { (group, other) } else { (other, group) };
                for item in &few.items {
                    many.tree.overlapping(item.bounds, &mut |id| visit(item.id, id));
                }
            }
        }
    }

    /// Makes a part's bounds cover these too.
    pub fn grow(&mut self, part: usize, bounds: Bounds) {
        if let Some(&(group, place)) = self.homes.get(part) {
            self.groups[group].1.tree.grow(place, bounds);
        } else if let Some(stray) = self.strays.iter_mut().find(|stray| stray.id as usize == part) {
            stray.bounds = bounds;
        } else {
            self.strays.push(Item { bounds, id: part as u32 });
        }
    }

    pub fn overlapping(&self, bounds: Bounds, filter: Filter, mut visit: impl FnMut(u32)) {
        for (_, group) in self.groups.iter().filter(|(_, group)| group.filter.admits(filter)) {
            group.tree.overlapping(bounds, &mut visit);
        }
        self.strays.iter().filter(|stray| stray.bounds.overlaps(bounds)).for_each(|stray| visit(stray.id));
    }
}
