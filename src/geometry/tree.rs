//! A tree of bounds with four children a node, tested together in one SIMD register.
//!
//! It has no cell size to tune, so any mix of sizes and speeds costs about the same.

use bevy::prelude::*;

use super::bounds::Bounds;

/// Marks a child that is an item's id, not a node's index.
const LEAF: u32 = 1 << 31;
const VACANT: u32 = u32::MAX;
const NO_PARENT: Place = Place(u32::MAX);
/// Below this depth, groups are halved by count: that bounds the depth, and so the recursion.
const DEEPEST_SPATIAL_SPLIT: u32 = 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub bounds: Bounds,
    pub id: u32,
}

/// A node and one of its four lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place(u32);

impl Place {
    fn new(node: usize, lane: usize) -> Self {
        Self((4 * node + lane) as u32)
    }

    fn split(self) -> (usize, usize) {
        (self.0 as usize / 4, self.0 as usize % 4)
    }
}

#[derive(Clone, Debug)]
struct Node {
    /// The children's least and greatest coordinates.
    x: [Vec4; 2],
    y: [Vec4; 2],
    children: [u32; 4],
}

impl Node {
    const EMPTY: Self = Self {
        x: [Vec4::INFINITY, Vec4::NEG_INFINITY],
        y: [Vec4::INFINITY, Vec4::NEG_INFINITY],
        children: [VACANT; 4],
    };

    #[inline]
    fn bounds(&self, lane: usize) -> Bounds {
        let corner = |end: usize| Vec2::new(self.x[end].as_ref()[lane], self.y[end].as_ref()[lane]);
        Bounds { min: corner(0), max: corner(1) }
    }

    #[inline]
    fn lanes_overlapping(&self, &[min_x, min_y, max_x, max_y]: &[Vec4; 4]) -> u32 {
        (self.x[0].cmple(max_x) & self.x[1].cmpge(min_x) & self.y[0].cmple(max_y) & self.y[1].cmpge(min_y))
            .bitmask()
    }

    #[inline]
    fn whole(&self) -> Bounds {
        Bounds {
            min: Vec2::new(self.x[0].min_element(), self.y[0].min_element()),
            max: Vec2::new(self.x[1].max_element(), self.y[1].max_element()),
        }
    }

    #[inline]
    fn set_bounds(&mut self, lane: usize, Bounds { min, max }: Bounds) {
        (self.x[0][lane], self.x[1][lane], self.y[0][lane], self.y[1][lane]) = (min.x, max.x, min.y, max.y);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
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
        self.nodes.push(Node::EMPTY);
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
            self.nodes[index].children[lane] = child;
            self.nodes[index].set_bounds(lane, bounds);
            whole = whole.union(bounds);
        }
        whole
    }

    /// Gives every item new bounds, and keeps the branches as they are. Returns [`Self::cost`].
    pub fn refit(&mut self, bounds_of: impl Fn(u32) -> Bounds) -> f32 {
        // A node's children come after it.
        for index in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[index];
            for lane in 0..4 {
                if node.children[lane] & LEAF != 0 && node.children[lane] != VACANT {
                    node.set_bounds(lane, bounds_of(node.children[lane] & !LEAF));
                }
            }
            let (bounds, (parent, lane)) = (node.whole(), self.parents[index].split());
            if let Some(parent) = self.nodes.get_mut(parent) {
                parent.set_bounds(lane, bounds);
            }
        }
        self.cost()
    }

    /// Grows with the work that a search takes: the sum of the nodes' widths and heights.
    pub fn cost(&self) -> f32 {
        self.nodes.iter().map(|node| node.whole().half_size().element_sum()).sum()
    }

    pub fn remove(&mut self, place: Place) {
        let (node, lane) = place.split();
        self.nodes[node].set_bounds(lane, Bounds::EMPTY);
        self.nodes[node].children[lane] = VACANT;
    }

    /// Makes an item's bounds cover `bounds` too.
    pub fn grow(&mut self, mut place: Place, bounds: Bounds) {
        while place.0 != NO_PARENT.0 {
            let (index, lane) = place.split();
            let node = &mut self.nodes[index];
            if node.bounds(lane).contains(bounds) {
                return;
            }
            node.set_bounds(lane, node.bounds(lane).union(bounds));
            place = self.parents[index];
        }
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.nodes.iter().flat_map(|node| {
            (0..4)
                .filter(|&lane| node.children[lane] & LEAF != 0 && node.children[lane] != VACANT)
                .map(|lane| Item { bounds: node.bounds(lane), id: node.children[lane] & !LEAF })
        })
    }

    /// Visits the items whose bounds overlap these.
    #[inline]
    pub fn overlapping(&self, bounds: Bounds, visit: &mut impl FnMut(u32)) {
        if let Some(root) = self.nodes.first() {
            self.overlapping_below(root, &splat(bounds), visit);
        }
    }

    fn overlapping_below(&self, node: &Node, bounds: &[Vec4; 4], visit: &mut impl FnMut(u32)) {
        for lane in lanes(node.lanes_overlapping(bounds)) {
            match node.children[lane] {
                VACANT => {}
                leaf if leaf & LEAF != 0 => visit(leaf & !LEAF),
                child => self.overlapping_below(&self.nodes[child as usize], bounds, visit),
            }
        }
    }

    /// Visits each pair of items whose bounds overlap, once.
    pub fn pairs(&self, visit: &mut impl FnMut(u32, u32)) {
        for node in &self.nodes {
            for lane in 0..3 {
                let later = node.lanes_overlapping(&splat(node.bounds(lane))) & !0 << (lane + 1);
                for other in lanes(later) {
                    self.pairs_between((node, lane), (node, other), visit);
                }
            }
        }
    }

    /// Visits the pairs with one item under each of two lanes, whose bounds overlap.
    fn pairs_between(&self, a: (&Node, usize), b: (&Node, usize), visit: &mut impl FnMut(u32, u32)) {
        let [child_a, child_b] = [a, b].map(|(node, lane)| node.children[lane]);
        match (self.nodes.get(child_a as usize), self.nodes.get(child_b as usize)) {
            _ if child_a == VACANT || child_b == VACANT => {}
            (None, None) => visit(child_a & !LEAF, child_b & !LEAF),
            (None, Some(node)) => {
                self.overlapping_below(node, &splat(a.0.bounds(a.1)), &mut |id| visit(child_a & !LEAF, id))
            }
            (Some(_), None) => self.pairs_between(b, a, visit),
            (Some(node_a), Some(node_b)) => {
                for lane in lanes(node_a.lanes_overlapping(&splat(b.0.bounds(b.1)))) {
                    for other in lanes(node_b.lanes_overlapping(&splat(node_a.bounds(lane)))) {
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
        if let Some(root) = self.nodes.first() {
            let [x, y] = [0, 1].map(|axis| Slab::new(bounds.min[axis], bounds.max[axis], by[axis]));
            self.along_below(root, &[x, y], until, visit);
        }
    }

    fn along_below(
        &self,
        node: &Node,
        slabs: &[Slab; 2],
        until: &mut f32,
        visit: &mut impl FnMut(u32, &mut f32),
    ) {
        let ((enter_x, leave_x), (enter_y, leave_y)) = (slabs[0].times(&node.x), slabs[1].times(&node.y));
        let enter = enter_x.max(enter_y).max(Vec4::ZERO) * (1.0 - 8.0 * f32::EPSILON);
        let mut lanes = enter.cmple(leave_x.min(leave_y).min(Vec4::splat(*until))).bitmask();
        while lanes != 0 {
            let mut lane = lanes.trailing_zeros() as usize % 4;
            if !lanes.is_power_of_two() {
                for other in lane + 1..4 {
                    if lanes & 1 << other != 0 && enter[other] < enter[lane] {
                        lane = other;
                    }
                }
            }
            if enter[lane] > *until {
                return;
            }
            match node.children[lane] {
                VACANT => {}
                leaf if leaf & LEAF != 0 => visit(leaf & !LEAF, until),
                child => self.along_below(&self.nodes[child as usize], slabs, until, visit),
            }
            lanes &= !(1 << lane);
        }
    }
}

/// Each coordinate of some bounds in every lane. They are kept finite, or they would overlap empty lanes.
#[inline]
fn splat(Bounds { min, max }: Bounds) -> [Vec4; 4] {
    let corners = Vec4::new(min.x, min.y, max.x, max.y).clamp(Vec4::MIN, Vec4::MAX);
    [corners.xxxx(), corners.yyyy(), corners.zzzz(), corners.wwww()]
}

/// The lanes whose bits are set.
#[inline]
fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % 4);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A moving interval on one axis.
struct Slab {
    front: Vec4,
    back: Vec4,
    per_unit: Vec4,
    backward: bool,
}

impl Slab {
    #[inline]
    fn new(min: f32, max: f32, by: f32) -> Self {
        let backward = by < 0.0;
        let (front, back) = if backward { (min, max) } else { (max, min) };
        let per_unit = 1.0 / if backward { by.min(-1e-20) } else { by.max(1e-20) };
        Self { front: Vec4::splat(front), back: Vec4::splat(back), per_unit: Vec4::splat(per_unit), backward }
    }

    /// When it enters and leaves each of four intervals.
    #[inline]
    fn times(&self, ends: &[Vec4; 2]) -> (Vec4, Vec4) {
        let (near, far) = (ends[usize::from(self.backward)], ends[usize::from(!self.backward)]);
        ((near - self.front) * self.per_unit, (far - self.back) * self.per_unit)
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
