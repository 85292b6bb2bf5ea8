//! A tree of bounds with four children a node.
//!
//! It has no cell size, so any mix of sizes and places costs about the same.

use bevy::prelude::*;

use super::{
    bounds::Bounds,
    portion::Portion,
    quad::{Item, MovingProbe, Place, Probe, Quad, VACANT, lanes},
};

/// Marks a child that is an item's id, not a node's index.
const LEAF: u32 = 1 << 31;
const NO_PARENT: Place = Place(u32::MAX);
/// Below this depth, groups are halved by count: that bounds the depth, and so the recursion.
const DEEPEST_SPATIAL_SPLIT: u32 = 24;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Quad>,
    parents: Vec<Place>,
}

impl Tree {
    pub fn new(items: impl IntoIterator<Item = Bounds>) -> Self {
        let mut items: Vec<_> = items.into_iter().zip(0..).map(|(bounds, id)| Item { bounds, id }).collect();
        let mut tree = Self::default();
        tree.rebuild(&mut items, |_, _| {});
        tree
    }

    /// Replaces the contents, and tells `placed` where each id went.
    pub fn rebuild(&mut self, items: &mut [Item], mut placed: impl FnMut(u32, Place)) {
        self.nodes.clear();
        self.parents.clear();
        if !items.is_empty() {
            self.build(items, NO_PARENT, 0, &mut placed);
        }
    }

    fn build(
        &mut self,
        items: &mut [Item],
        parent: Place,
        depth: u32,
        placed: &mut impl FnMut(u32, Place),
    ) -> Bounds {
        let index = self.nodes.len();
        self.nodes.push(Quad::EMPTY);
        self.parents.push(parent);
        let mut whole = Bounds::EMPTY;
        for (lane, (start, end)) in quarter(items, depth).into_iter().enumerate() {
            let place = Place::new(index, lane);
            let (child, bounds) = match &mut items[start..end] {
                [] => continue,
                [item] => {
                    placed(item.id, place);
                    (LEAF | item.id, item.bounds)
                }
                group => (self.nodes.len() as u32, self.build(group, place, depth + 1, placed)),
            };
            self.nodes[index].set(lane, Item { bounds, id: child });
            whole = whole.union(bounds);
        }
        whole
    }

    pub fn remove(&mut self, place: Place) {
        let (node, lane) = place.split();
        self.nodes[node].vacate(lane);
    }

    /// Makes an item's bounds cover `bounds` too.
    pub fn grow(&mut self, mut place: Place, bounds: Bounds) {
        while place != NO_PARENT {
            let (index, lane) = place.split();
            if self.nodes[index].bounds(lane).contains(bounds) {
                return;
            }
            self.nodes[index].grow(lane, bounds);
            place = self.parents[index];
        }
    }

    /// One portion of the items.
    pub fn items(&self, portion: Portion) -> impl Iterator<Item = Item> {
        let leaves = self.nodes[portion.of(self.nodes.len())]
            .iter()
            .flat_map(Quad::items)
            .filter(|item| item.id & LEAF != 0);
        leaves.map(|item| Item { id: item.id & !LEAF, ..item })
    }

    /// Visits the items whose bounds overlap these.
    #[inline]
    pub fn overlapping(&self, bounds: Bounds, visit: &mut impl FnMut(u32)) {
        if let Some(root) = self.nodes.first() {
            self.overlapping_below(root, &Probe::new(bounds), visit);
        }
    }

    fn overlapping_below(&self, node: &Quad, probe: &Probe, visit: &mut impl FnMut(u32)) {
        for lane in lanes(node.overlapping(probe)) {
            match node.ids[lane] {
                VACANT => {}
                leaf if leaf & LEAF != 0 => visit(leaf & !LEAF),
                child => self.overlapping_below(&self.nodes[child as usize], probe, visit),
            }
        }
    }

    /// Visits the items that are no farther than `within` from a point, roughly nearest first. A visit may lower that.
    pub fn near(&self, point: Vec2, within: &mut f32, visit: &mut impl FnMut(u32, &mut f32)) {
        if let Some(root) = self.nodes.first() {
            self.near_below(root, point, within, visit);
        }
    }

    fn near_below(&self, node: &Quad, point: Vec2, within: &mut f32, visit: &mut impl FnMut(u32, &mut f32)) {
        node.near(point, within, |child, within| match self.nodes.get(child as usize) {
            Some(node) => self.near_below(node, point, within, visit),
            None => visit(child & !LEAF, within),
        });
    }

    /// Visits one portion of the pairs of items whose bounds overlap. All the portions give each pair once.
    pub fn pairs(&self, portion: Portion, visit: &mut impl FnMut(u32, u32)) {
        for node in &self.nodes[portion.of(self.nodes.len())] {
            for lane in 0..3 {
                let later = node.overlapping(&Probe::new(node.bounds(lane))) & !0 << (lane + 1);
                for other in lanes(later) {
                    self.pairs_between((node, lane), (node, other), visit);
                }
            }
        }
    }

    /// Visits the pairs with one item under each of two lanes, whose bounds overlap.
    fn pairs_between(&self, a: (&Quad, usize), b: (&Quad, usize), visit: &mut impl FnMut(u32, u32)) {
        let [child_a, child_b] = [a, b].map(|(node, lane)| node.ids[lane]);
        match (self.nodes.get(child_a as usize), self.nodes.get(child_b as usize)) {
            _ if child_a == VACANT || child_b == VACANT => {}
            (None, None) => visit(child_a & !LEAF, child_b & !LEAF),
            (None, Some(node)) => self
                .overlapping_below(node, &Probe::new(a.0.bounds(a.1)), &mut |id| visit(child_a & !LEAF, id)),
            (Some(_), None) => self.pairs_between(b, a, visit),
            (Some(node_a), Some(node_b)) => {
                for lane in lanes(node_a.overlapping(&Probe::new(b.0.bounds(b.1)))) {
                    for other in lanes(node_b.overlapping(&Probe::new(node_a.bounds(lane)))) {
                        self.pairs_between((node_a, lane), (node_b, other), visit);
                    }
                }
            }
        }
    }

    /// Visits the items that `bounds` meets as it moves `by`, roughly nearest first, up to the time
    /// `until`. A visit may bring that time forward.
    #[inline]
    pub fn along(&self, bounds: Bounds, by: Vec2, until: &mut f32, visit: &mut impl FnMut(u32, &mut f32)) {
        self.along_probe(&MovingProbe::new(bounds, by), until, visit);
    }

    #[inline]
    pub(super) fn along_probe(
        &self,
        probe: &MovingProbe,
        until: &mut f32,
        visit: &mut impl FnMut(u32, &mut f32),
    ) {
        if let Some(root) = self.nodes.first() {
            self.along_below(root, probe, until, visit);
        }
    }

    fn along_below(
        &self,
        node: &Quad,
        probe: &MovingProbe,
        until: &mut f32,
        visit: &mut impl FnMut(u32, &mut f32),
    ) {
        node.along(probe, until, |child, until| match self.nodes.get(child as usize) {
            Some(node) => self.along_below(node, probe, until, visit),
            None => visit(child & !LEAF, until),
        });
    }
}

/// Sorts the items into four ranges, by splitting the largest range three times.
fn quarter(items: &mut [Item], depth: u32) -> [(usize, usize); 4] {
    if items.len() <= 4 {
        return [0, 1, 2, 3].map(|lane| (lane.min(items.len()), (lane + 1).min(items.len())));
    }
    let mut groups = [(0, items.len()), (0, 0), (0, 0), (0, 0)];
    for next in 1..4 {
        let largest = (0..next).max_by_key(|&group| groups[group].1 - groups[group].0).unwrap_or(0);
        let (start, end) = groups[largest];
        let middle = start + split(&mut items[start..end], depth);
        (groups[largest], groups[next]) = ((start, middle), (middle, end));
    }
    groups
}

/// Sorts two or more items into two groups, and returns the size of the first.
fn split(items: &mut [Item], depth: u32) -> usize {
    let (mut centres, mut largest, mut smallest) = (Bounds::EMPTY, 0.0_f32, f32::INFINITY);
    for item in items.iter() {
        let (centre, size) = (item.bounds.centre(), item.bounds.half_size().max_element());
        centres = centres.union(Bounds { min: centre, max: centre });
        largest = if size > largest { size } else { largest };
        smallest = if size < smallest { size } else { smallest };
    }
    let spread = centres.half_size();
    // An item as large as its whole group would swell every node above it, so those go apart.
    let oversized = (0.5 * spread.max_element()).max(4.0 * smallest);
    let middle = centres.centre();
    let first = if depth > DEEPEST_SPATIAL_SPLIT {
        0
    } else if largest > oversized {
        partition(items, |bounds| bounds.half_size().max_element() > oversized)
    } else if spread.x > spread.y {
        partition(items, |bounds| bounds.centre().x < middle.x)
    } else {
        partition(items, |bounds| bounds.centre().y < middle.y)
    };
    if 0 < first && first < items.len() {
        return first;
    }
    let (half, axis) = (items.len() / 2, usize::from(spread.y > spread.x));
    items.select_nth_unstable_by(half, |a, b| a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]));
    half
}

/// Moves the items that pass to the front, without a branch, and counts them.
#[inline]
fn partition(items: &mut [Item], passes: impl Fn(Bounds) -> bool) -> usize {
    let mut first = 0;
    for index in 0..items.len() {
        let passed = passes(items[index].bounds);
        items.swap(first, index);
        first += usize::from(passed);
    }
    first
}
