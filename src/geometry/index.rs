//! Finding bounds by place: a grid for the many that are alike, and a tree for whatever does not suit it.
//!
//! The order in which a search finds things depends only on the list that the index was built from.

use bevy::prelude::*;

use super::{
    bounds::Bounds,
    grid::Grid,
    portion::Portion,
    quad::{Item, MovingProbe, Place},
    tree::Tree,
};

/// Where an item is filed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entry {
    Grid(Place),
    Tree(Place),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    grid: Grid,
    tree: Tree,
}

impl Index {
    /// Replaces the contents, and tells `filed` where each id went.
    pub fn rebuild(&mut self, items: &mut [Item], mut filed: impl FnMut(u32, Entry)) {
        let misfits = self.grid.rebuild(items, |id, place| filed(id, Entry::Grid(place)));
        self.tree.rebuild(&mut items[..misfits], |id, place| filed(id, Entry::Tree(place)));
    }

    pub fn remove(&mut self, entry: Entry) {
        match entry {
            Entry::Grid(place) => self.grid.remove(place),
            Entry::Tree(place) => self.tree.remove(place),
        }
    }

    /// Makes an item's bounds cover `bounds` too. False, with nothing changed, if they are too large for its entry.
    pub fn grow(&mut self, entry: Entry, bounds: Bounds) -> bool {
        match entry {
            Entry::Grid(place) => return self.grid.grow(place, bounds),
            Entry::Tree(place) => self.tree.grow(place, bounds),
        }
        true
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.grid.items().chain(self.tree.items(Portion::WHOLE))
    }

    /// Visits the items whose bounds overlap these.
    #[inline]
    pub fn overlapping(&self, bounds: Bounds, visit: &mut impl FnMut(u32)) {
        self.grid.overlapping(bounds, visit);
        self.tree.overlapping(bounds, visit);
    }

    /// Visits the items that are no farther than `within` from a point, roughly nearest first. A visit may lower that.
    #[inline]
    pub fn near(&self, point: Vec2, within: &mut f32, visit: &mut impl FnMut(u32, &mut f32)) {
        self.grid.near(point, within, visit);
        self.tree.near(point, within, visit);
    }

    /// Visits one portion of the pairs of items whose bounds overlap. All the portions give each pair once.
    #[inline]
    pub fn pairs(&self, portion: Portion, visit: &mut impl FnMut(u32, u32)) {
        self.grid.pairs(portion, visit);
        self.tree.pairs(portion, visit);
        for item in self.tree.items(portion) {
            self.grid.overlapping(item.bounds, &mut |id| visit(item.id, id));
        }
    }

    /// Visits the items that `bounds` meets as it moves `by`, roughly nearest first, up to the time
    /// `until`. A visit may bring that time forward.
    #[inline]
    pub fn along(&self, bounds: Bounds, by: Vec2, until: &mut f32, visit: &mut impl FnMut(u32, &mut f32)) {
        let probe = MovingProbe::new(bounds, by);
        self.grid.along((bounds, by), &probe, until, visit);
        self.tree.along_probe(&probe, until, visit);
    }
}
