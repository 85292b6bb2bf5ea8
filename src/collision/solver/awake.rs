//! The broad phase for the parts that can meet each other.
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

/// A tree is kept from step to step until its movers have made it this much worse than it was.
const MOST_DECAY: f32 = 1.4;

#[derive(Default)]
struct Group {
    tree: Tree,
    /// Indices of parts, in this step and in the last.
    members: Vec<u32>,
    built_from: Vec<u32>,
    /// That of the tree when it was new.
    cost: f32,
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
    items: Vec<Item>,
}

impl Awake {
    pub fn update(&mut self, parts: &[Part], registry: &Registry) {
        for (_, group) in &mut self.groups {
            core::mem::swap(&mut group.members, &mut group.built_from);
            group.members.clear();
            group.filter = Filter::NONE;
        }
        self.strays.clear();
        self.homes.resize(parts.len(), (0, Place::default()));
        for (part, id) in parts.iter().zip(0..) {
            let filter = registry[part.slot].filter;
            let layer = filter.member.0.trailing_zeros();
            let index = self.groups.iter().position(|group| group.0 == layer).unwrap_or_else(|| {
                self.groups.push((layer, Group::default()));
                self.groups.len() - 1
            });
            let group = &mut self.groups[index].1;
            group.members.push(id);
            group.filter = group.filter.union(filter);
        }
        let bounds_of = |id: u32| parts[id as usize].bounds;
        for (index, (_, group)) in self.groups.iter_mut().enumerate() {
            if group.members == group.built_from && group.tree.refit(bounds_of) <= MOST_DECAY * group.cost {
                continue;
            }
            self.items.clear();
            self.items.extend(group.members.iter().map(|&id| Item { bounds: bounds_of(id), id }));
            group.tree.rebuild(&mut self.items, |id, place| self.homes[id as usize] = (index, place));
            group.cost = group.tree.cost();
        }
    }

    /// Visits each pair of parts whose bounds overlap and whose layers may meet, the lesser index first.
    pub fn pairs(&self, parts: &[Part], mut visit: impl FnMut(u32, u32)) {
        let mut visit = |a: u32, b: u32| visit(a.min(b), a.max(b));
        for (index, (_, group)) in self.groups.iter().enumerate() {
            if group.filter.admits(group.filter) {
                group.tree.pairs(&mut visit);
            }
            for (_, other) in
                self.groups[..index].iter().filter(|(_, other)| other.filter.admits(group.filter))
            {
                let (few, many) =
                    if group.members.len() < other.members.len() { (group, other) } else { (other, group) };
                for &part in &few.members {
                    many.tree.overlapping(parts[part as usize].bounds, &mut |id| visit(part, id));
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
