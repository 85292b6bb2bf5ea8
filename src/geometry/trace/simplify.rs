//! Visvalingam's simplification, made safe: a corner is cut off only while no other corner lies in the cut.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::{math::IVec2, platform::collections::HashMap};

/// At most `budget` corners of a simple polygon, which form a simple polygon again.
pub(super) fn to_budget(corners: &[IVec2], budget: usize) -> Vec<IVec2> {
    let mut ring = Ring::new(corners);
    let mut queue: BinaryHeap<_> = (0..corners.len()).map(|corner| ring.ranked(corner)).collect();
    let mut blocked_by = HashMap::<usize, Vec<usize>>::new();
    let mut count = corners.len();

    // Every simple polygon has an ear, so the queue outlasts the budget.
    while let Some(entry @ Reverse((area, corner))) = queue.pop() {
        if ring.is_cut[corner] || entry != ring.ranked(corner) {
            continue;
        }
        if count <= budget && area > 0 {
            break;
        }
        if let Some(blocker) = ring.blocker(corner) {
            blocked_by.entry(blocker).or_default().push(corner);
            continue;
        }
        ring.cut(corner);
        count -= 1;
        let freed = blocked_by.remove(&corner).unwrap_or_default();
        queue.extend(ring.neighbours[corner].into_iter().chain(freed).map(|corner| ring.ranked(corner)));
    }
    corners.iter().zip(ring.is_cut).filter(|(_, is_cut)| !is_cut).map(|(&corner, _)| corner).collect()
}

/// The corners as a linked list, and a grid that finds those near a triangle.
struct Ring<'a> {
    corners: &'a [IVec2],
    /// The corner before and the corner after.
    neighbours: Vec<[usize; 2]>,
    is_cut: Vec<bool>,
    cell_size: i32,
    columns: i32,
    cells: Vec<Vec<usize>>,
}

impl<'a> Ring<'a> {
    /// No coordinate may be negative.
    fn new(corners: &'a [IVec2]) -> Self {
        let count = corners.len();
        let extent = corners.iter().fold(IVec2::ONE, |extent, corner| extent.max(*corner));
        let cell_size = (4 * extent.element_product() / count as i32).isqrt().max(1);
        let grid = extent / cell_size + 1;
        let mut ring = Self {
            corners,
            neighbours: (0..count)
                .map(|corner| [(corner + count - 1) % count, (corner + 1) % count])
                .collect(),
            is_cut: vec![false; count],
            cell_size,
            columns: grid.x,
            cells: vec![Vec::new(); grid.element_product() as usize],
        };
        for corner in 0..count {
            ring.cell_of(corner).push(corner);
        }
        ring
    }

    fn cell_of(&mut self, corner: usize) -> &mut Vec<usize> {
        let cell = self.corners[corner] / self.cell_size;
        &mut self.cells[(cell.y * self.columns + cell.x) as usize]
    }

    fn triangle(&self, corner: usize) -> [usize; 3] {
        let [before, after] = self.neighbours[corner];
        [before, corner, after]
    }

    /// An entry of the queue, in which the corner that holds the least area comes first.
    fn ranked(&self, corner: usize) -> Reverse<(i64, usize)> {
        let [a, b, c] = self.triangle(corner).map(|corner| self.corners[corner]);
        Reverse((twice_area(a, b, c).abs(), corner))
    }

    /// Another corner in or on the triangle that cutting this one would add or remove.
    fn blocker(&self, corner: usize) -> Option<usize> {
        let triangle = self.triangle(corner);
        let [a, b, c] = triangle.map(|corner| self.corners[corner]);
        let winding = twice_area(a, b, c).signum();
        if winding == 0 {
            return None;
        }
        let is_inside =
            |point| [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| twice_area(p, q, point) * winding >= 0);
        let (low, high) = (a.min(b).min(c) / self.cell_size, a.max(b).max(c) / self.cell_size);
        (low.y..=high.y)
            .flat_map(|y| {
                &self.cells[(y * self.columns + low.x) as usize..=(y * self.columns + high.x) as usize]
            })
            .flatten()
            .copied()
            .find(|other| !triangle.contains(other) && is_inside(self.corners[*other]))
    }

    fn cut(&mut self, corner: usize) {
        let [before, after] = self.neighbours[corner];
        self.neighbours[before][1] = after;
        self.neighbours[after][0] = before;
        self.is_cut[corner] = true;
        self.cell_of(corner).retain(|&other| other != corner);
    }
}

fn twice_area(a: IVec2, b: IVec2, c: IVec2) -> i64 {
    (b - a).as_i64vec2().perp_dot((c - a).as_i64vec2())
}
