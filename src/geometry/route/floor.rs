//! The free ground, as convex cells that are joined by portals.
//!
//! The plane is halved until each patch is simple. A wall that comes or goes has only its own patches cut anew.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::{
    carve::{BORDERS, Bend, bends, carve, is_barred},
    obstacle::{Area, Footprint, Obstacle, Points, Wall, edges},
};
use crate::geometry::Bounds;

/// A patch is halved if it has more walls than this, or more vertices once flush blocks are merged.
const MOST_WALLS: usize = 700;
const MOST_VERTICES: usize = 96;
/// The side of the whole floor, in margins: about 10¹⁰ pixels.
const SIDE: f64 = (1_u64 << 40) as f64;
/// No patch is halved that is narrower than this many margins, or than the body.
const NARROWEST: f64 = 256.0;
/// How many parts of a margin are too thin to tell from a line.
const THIN: f64 = 64.0;

pub(super) type CellId = u32;
/// Lists the walls that may be within some bounds.
pub(super) type Walls<'s, 'a> = &'s dyn Fn(Bounds, &mut Vec<Wall<'a>>);

/// A stretch of a cell's edge, counter-clockwise, with another cell beyond it.
#[derive(Clone, Copy)]
pub(super) struct Portal {
    pub ends: [DVec2; 2],
    pub to: CellId,
    /// Whether it may be crossed outward, and inward.
    pub opens: [bool; 2],
}

#[derive(Clone)]
pub(super) struct Cell {
    pub points: Points,
    pub area: Area,
    pub portals: SmallVec<[Portal; 4]>,
    /// How many of those lead to cells of the same patch. They come first.
    inner: usize,
    /// The bends in it, and their numbers.
    pub bends: SmallVec<[(DVec2, u32); 2]>,
}

#[derive(Default)]
struct Patch {
    cells: Vec<CellId>,
    bends: Vec<u32>,
    /// The edges on its border: the side, the ends and the cell.
    border: Vec<(u32, [DVec2; 2], CellId)>,
}

enum Node {
    /// With how many walls it has.
    Patch(Patch, usize),
    /// With at least how many.
    Halves(Box<[Node; 2]>, usize),
}

/// Values whose numbers are used again once they are free.
pub(super) struct Pool<T> {
    pub values: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Pool<T> {
    fn add(&mut self, value: T) -> u32 {
        let id = self.free.pop().unwrap_or(self.values.len() as u32);
        self.values.resize_with(self.values.len().max(id as usize + 1), || None);
        self.values[id as usize] = Some(value);
        id
    }

    fn remove(&mut self, id: u32) {
        self.values[id as usize] = None;
        self.free.push(id);
    }
}

impl<T> core::ops::Index<u32> for Pool<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: u32) -> &T {
        self.values[id as usize].as_ref().expect("nothing refers to a free number")
    }
}

impl<T> core::ops::IndexMut<u32> for Pool<T> {
    fn index_mut(&mut self, id: u32) -> &mut T {
        self.values[id as usize].as_mut().expect("nothing refers to a free number")
    }
}

pub(super) struct Floor {
    pub cells: Pool<Cell>,
    pub bends: Pool<(Bend, CellId)>,
    pub footprint: Footprint,
    /// A length too small to matter.
    pub thin: f64,
    pub area: Area,
    root: Node,
}

impl Cell {
    /// Whether a point is in it, or within `thin` of that.
    #[inline]
    pub fn holds(&self, point: DVec2, thin: f64) -> bool {
        let is_inside = |(from, to): (DVec2, DVec2)| {
            (to - from).perp_dot(point - from) >= -thin * (to - from).abs().max_element()
        };
        self.area.grown(thin).holds(point) && edges(&self.points).all(is_inside)
    }

    /// Its nearest point to one outside it, drawn in by up to `inset`.
    fn nearest(&self, point: DVec2, inset: f64) -> DVec2 {
        let on_edge = |(from, to): (DVec2, DVec2)| {
            from + (to - from) * ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)
        };
        let nearest = edges(&self.points)
            .map(on_edge)
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
        let nearest = nearest.unwrap_or(point);
        let straight_on = nearest + (nearest - point).normalize_or_zero() * inset;
        let middle = || self.points.iter().sum::<DVec2>() / self.points.len() as f64;
        if self.holds(straight_on, 0.0) { straight_on } else { nearest.move_towards(middle(), inset) }
    }
}

fn halves(area: Area) -> [Area; 2] {
    let size = area.max - area.min;
    let axis = usize::from(size.y > 1.5 * size.x);
    let (mut low, mut high) = (area, area);
    low.max[axis] = f64::midpoint(area.min[axis], area.max[axis]);
    high.min[axis] = low.max[axis];
    [low, high]
}

/// The part that two edges on one line have in common, if they run opposite ways.
fn shared([a, b]: [DVec2; 2], [c, d]: [DVec2; 2], thin: f64) -> Option<[DVec2; 2]> {
    let along = (b - a).normalize();
    let [from, to] = [if along.dot(d - a) > 0.0 { d } else { a }, if along.dot(c - b) < 0.0 { c } else { b }];
    (along.dot(to - from) > thin && along.dot(d - c) < 0.0).then_some([from, to])
}

impl Floor {
    /// A floor with no patch yet.
    pub fn new(footprint: Footprint) -> Self {
        // With the origin a third of the way across, no early cut runs through a map that lies round it.
        let (side, thin) = (SIDE * footprint.margin, footprint.margin / THIN);
        let area = Area { min: DVec2::splat(-side / 3.0), max: DVec2::splat(2.0 * side / 3.0) };
        let (cells, bends) =
            (Pool { values: Vec::new(), free: Vec::new() }, Pool { values: Vec::new(), free: Vec::new() });
        Self { cells, bends, footprint, thin, area, root: Node::Patch(Patch::default(), 0) }
    }

    /// Cuts the patches that some areas touch anew, and returns the areas of the new ones.
    pub fn renew(&mut self, changes: &[Area], walls: Walls) -> Vec<Area> {
        let (mut root, mut fresh) =
            (core::mem::replace(&mut self.root, Node::Patch(Patch::default(), 0)), Vec::new());
        self.renew_node(&mut root, self.area, changes, walls, &mut fresh);
        let mut around = Vec::new();
        fresh
            .iter()
            .for_each(|area| root.patches(self.area, *area, &mut |patch, area| around.push((patch, area))));
        around.sort_by_key(|(patch, _)| core::ptr::from_ref(*patch));
        around.dedup_by_key(|(patch, _)| core::ptr::from_ref(*patch));
        for (patch, area) in around {
            for &(.., cell) in &patch.border {
                let cell = &mut self.cells[cell];
                cell.portals.truncate(cell.inner);
            }
            root.patches(self.area, area, &mut |other, beyond| {
                let meets = [
                    beyond.max.y == area.min.y,
                    beyond.min.x == area.max.x,
                    beyond.min.y == area.max.y,
                    beyond.max.x == area.min.x,
                ];
                for &(side, own, cell) in patch.border.iter().filter(|edge| meets[edge.0 as usize]) {
                    let facing = other.border.iter().filter(|edge| edge.0 == (side + 2) % BORDERS);
                    let portals = facing.filter_map(|&(_, theirs, to)| {
                        Some(Portal { ends: shared(own, theirs, self.thin)?, to, opens: [true; 2] })
                    });
                    self.cells[cell].portals.extend(portals);
                }
            });
        }
        self.root = root;
        fresh
    }

    fn renew_node(
        &mut self,
        node: &mut Node,
        area: Area,
        changes: &[Area],
        walls: Walls,
        fresh: &mut Vec<Area>,
    ) {
        let changes: Vec<_> = changes.iter().copied().filter(|change| change.overlaps(area)).collect();
        if changes.is_empty() {
            return;
        }
        let reach = self.footprint.reach;
        let listed = || {
            let (mut list, bounds) =
                (Vec::new(), Bounds { min: area.min.as_vec2(), max: area.max.as_vec2() });
            walls(bounds.grown(reach + 4.0 * f32::EPSILON * bounds.magnitude()), &mut list);
            list.retain(|wall| Area::around(wall.bounds, reach).overlaps(area));
            list
        };
        if let Node::Halves(nodes, count) = node {
            for (node, area) in nodes.iter_mut().zip(halves(area)) {
                self.renew_node(node, area, &changes, walls, fresh);
            }
            *count = nodes
                .iter()
                .map(|(Node::Patch(_, count) | Node::Halves(_, count))| *count)
                .max()
                .unwrap_or(0);
            if *count > MOST_WALLS {
                return;
            }
            let walls = listed();
            *count = walls.len();
            if self.simple(area, &walls).is_none() {
                return;
            }
        }
        node.patches(area, area, &mut |patch, _| {
            patch.cells.iter().for_each(|&cell| self.cells.remove(cell));
            patch.bends.iter().for_each(|&bend| self.bends.remove(bend));
        });
        *node = self.build(area, &mut listed(), area);
        fresh.push(area);
    }

    /// The obstacles of an area that is to be one patch.
    fn simple(&self, area: Area, walls: &[Wall]) -> Option<Vec<Obstacle>> {
        let is_least = (area.max - area.min).max_element()
            < (NARROWEST * self.footprint.margin).max(2.0 * f64::from(self.footprint.reach));
        let obstacles = (is_least || walls.len() <= MOST_WALLS).then(|| self.footprint.obstacles(walls))?;
        let vertices = obstacles
            .iter()
            .map(|it| it.points.iter().filter(|&&point| area.holds(point)).count())
            .sum::<usize>();
        (is_least || vertices <= MOST_VERTICES).then_some(obstacles)
    }

    /// Within the area, no wall reaches outside `spread`, which saves sorting them in the many halvings that lead down to a map.
    fn build(&mut self, area: Area, walls: &mut [Wall], spread: Area) -> Node {
        if let Some(obstacles) = self.simple(area, walls) {
            return Node::Patch(self.patch(area, &obstacles), walls.len());
        }
        let ([low, high], reach) = (halves(area), self.footprint.reach);
        let nodes = [(low, high), (high, low)].map(|(half, other)| {
            if !spread.overlaps(other) {
                return self.build(half, walls, spread);
            }
            let (mut count, mut kept) = (0, Area::EMPTY);
            for index in 0..if spread.overlaps(half) { walls.len() } else { 0 } {
                let around = Area::around(walls[index].bounds, reach);
                if around.overlaps(half) {
                    walls.swap(count, index);
                    (count, kept) = (count + 1, kept.union(around));
                }
            }
            self.build(half, &mut walls[..count], kept)
        });
        Node::Halves(Box::new(nodes), walls.len())
    }

    fn patch(&mut self, area: Area, obstacles: &[Obstacle]) -> Patch {
        let (mut patch, mut cuts, thin) = (Patch::default(), Vec::new(), self.thin);
        for (piece, area) in carve(area, obstacles, thin) {
            let cell = Cell {
                points: piece.points.clone(),
                area,
                portals: SmallVec::new(),
                inner: 0,
                bends: SmallVec::new(),
            };
            let id = self.cells.add(cell);
            for ((from, to), line) in edges(&piece.points).zip(piece.lines.iter().copied()) {
                if line < BORDERS { &mut patch.border } else { &mut cuts }.push((line, [from, to], id));
            }
            patch.cells.push(id);
        }
        let ledges: Vec<_> = obstacles.iter().filter(|obstacle| obstacle.one_way.is_some()).collect();
        cuts.sort_by_key(|cut| cut.0);
        for line in cuts.chunk_by(|a, b| a.0 == b.0) {
            for (&(_, own, cell), &(_, theirs, to)) in
                line.iter().flat_map(|a| line.iter().map(move |b| (a, b)))
            {
                let Some(ends @ [from, until]) = shared(own, theirs, thin) else { continue };
                let (middle, out) = (from.midpoint(until), (from - until).perp().normalize());
                let cell = &mut self.cells[cell];
                cell.portals.push(Portal {
                    ends,
                    to,
                    opens: [out, -out].map(|way| !is_barred(&ledges, middle, way, thin)),
                });
                cell.inner += 1;
            }
        }
        for bend in bends(area, obstacles, self.clearance(), thin) {
            let homes: SmallVec<[_; 4]> =
                patch.cells.iter().copied().filter(|&cell| self.cells[cell].holds(bend.at, thin)).collect();
            if let Some(&home) = homes.first() {
                let id = self.bends.add((bend, home));
                homes.into_iter().for_each(|cell| self.cells[cell].bends.push((bend.at, id)));
                patch.bends.push(id);
            }
        }
        patch
    }

    /// How far routes keep from the obstacles.
    pub fn clearance(&self) -> f64 {
        0.5 * self.footprint.margin
    }

    /// The nearest point to this, of the cells that count, and its cell.
    pub fn nearest(&self, point: DVec2, counts: impl Fn(CellId) -> bool) -> Option<(DVec2, CellId)> {
        let (mut best, mut least) = (None, f64::INFINITY);
        let mut open: SmallVec<[_; 64]> = [(&self.root, self.area)].into_iter().collect();
        while let Some((node, area)) = open.pop() {
            match node {
                _ if area.distance_squared(point) >= least => {}
                Node::Halves(nodes, _) => {
                    let areas = halves(area);
                    let near =
                        usize::from(areas[1].distance_squared(point) < areas[0].distance_squared(point));
                    open.extend([1 - near, near].map(|half| (&nodes[half], areas[half])));
                }
                Node::Patch(patch, _) => {
                    let cells = patch.cells.iter().copied().filter(|&cell| counts(cell));
                    if let Some(cell) = cells.clone().find(|&cell| self.cells[cell].holds(point, self.thin)) {
                        return Some((point, cell));
                    }
                    for cell in cells {
                        if self.cells[cell].area.distance_squared(point) < least
                            && let nearest = self.cells[cell].nearest(point, self.clearance())
                            && nearest.distance_squared(point) < least
                        {
                            (best, least) = (Some((nearest, cell)), nearest.distance_squared(point));
                        }
                    }
                }
            }
        }
        best
    }

    /// The cell in which a straight way ends, if it is clear. It starts in `cell`.
    pub fn walk(&self, mut cell: CellId, from: DVec2, to: DVec2) -> Option<CellId> {
        let (way, slack) = (to - from, self.thin * (to - from).abs().element_sum());
        for _ in 0..self.cells.values.len() {
            let leaves_by = |portal: &&Portal| {
                let [right, left] = portal.ends;
                (way.perp_dot(right - from) <= slack) & (way.perp_dot(left - from) >= -slack)
                    && (left - right).perp_dot(to - right) < 0.0
                    && (left - right).perp_dot(way) < 0.0
                    && portal.opens[0]
            };
            match self.cells[cell].portals.iter().find(leaves_by) {
                Some(portal) => cell = portal.to,
                None => return self.cells[cell].holds(to, self.thin).then_some(cell),
            }
        }
        None
    }
}

impl Node {
    /// Visits the patches that touch an area, in a fixed order.
    fn patches<'a>(&'a self, own: Area, area: Area, visit: &mut impl FnMut(&'a Patch, Area)) {
        match self {
            _ if !own.overlaps(area) => {}
            Self::Patch(patch, _) => visit(patch, own),
            Self::Halves(nodes, _) => {
                nodes.iter().zip(halves(own)).for_each(|(node, own)| node.patches(own, area, visit))
            }
        }
    }
}
