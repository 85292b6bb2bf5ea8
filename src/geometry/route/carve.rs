//! Cutting the free ground of one patch into convex cells, and finding its corners.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::obstacle::{Area, Obstacle, Points, edges, rectangle};

/// The lines of a patch's border come first.
pub(super) const BORDERS: u32 = 4;
/// A one-way face blocks if its normal has this much along the way.
const EDGEWAYS: f64 = 0.01;

/// A convex polygon, counter-clockwise, with the number of the line that each edge was cut along.
#[derive(Clone, Default)]
pub(super) struct Piece {
    pub points: Points,
    pub lines: SmallVec<[u32; 8]>,
}

/// Where a route may bend: just outside a convex vertex of the obstacles.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub at: DVec2,
    /// The normals of the faces that meet there, or `None` at a one-way obstacle, which may be passed in any direction.
    pub normals: Option<[DVec2; 2]>,
}

impl Piece {
    fn heights(&self, (normal, offset): (DVec2, f64)) -> impl Iterator<Item = f64> + Clone {
        self.points.iter().map(move |point| normal.dot(*point) - offset)
    }

    /// The parts below a line and above it. A point within `thin` of the line is on it.
    fn split(&self, face: (DVec2, f64), line: u32, thin: f64) -> [Self; 2] {
        let heights: SmallVec<[f64; 16]> =
            self.heights(face).map(|it| if it.abs() <= thin { 0.0 } else { it }).collect();
        [-1.0, 1.0].map(|side| {
            let mut part = Self::default();
            for (index, (from, to)) in edges(&self.points).enumerate() {
                let (own, next) = (side * heights[index], side * heights[(index + 1) % heights.len()]);
                if own >= 0.0 {
                    part.points.push(from);
                    part.lines.push(if own == 0.0 && next < 0.0 { line } else { self.lines[index] });
                }
                if own * next < 0.0 {
                    part.points.push(from + (to - from) * (own / (own - next)));
                    part.lines.push(if own > 0.0 { line } else { self.lines[index] });
                }
            }
            part
        })
    }

    /// Adds the parts that are outside an obstacle, and returns the part inside. `None`, with nothing added, if there is none.
    fn cut(&self, obstacle: &Obstacle, first_line: u32, thin: f64, outside: &mut Vec<Self>) -> Option<Self> {
        let (count, mut inside) = (outside.len(), self.clone());
        let mut faces: SmallVec<[_; 32]> = obstacle.faces.iter().copied().zip(first_line..).collect();
        loop {
            // The face that takes off the most goes first, which leaves few slivers.
            let (mut best, mut is_apart) = (None::<(f64, _)>, false);
            faces.retain(|face| {
                let (low, high) = inside
                    .heights(face.0)
                    .fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
                is_apart |= low >= -thin;
                best = best.filter(|best| best.0 >= high).or((high > thin).then_some((high, *face))).or(best);
                high > thin
            });
            if is_apart {
                outside.truncate(count);
                return None;
            }
            let Some((_, (face, line))) = best else { return Some(inside) };
            let [below, above] = inside.split(face, line, thin);
            outside.push(above);
            inside = below;
        }
    }
}

/// The ground of an area that no obstacle covers. That under a one-way obstacle is cut out, and kept.
pub(super) fn carve(area: Area, obstacles: &[Obstacle], thin: f64) -> Vec<(Piece, Area)> {
    let mut pieces = vec![(Piece { points: rectangle(area), lines: (0..BORDERS).collect() }, area)];
    let (mut line, mut parts) = (BORDERS, Vec::new());
    for obstacle in obstacles {
        pieces.retain(|(piece, area)| {
            let inside =
                area.overlaps(obstacle.area).then(|| piece.cut(obstacle, line, thin, &mut parts)).flatten();
            let is_whole = inside.is_none();
            parts.extend(inside.filter(|_| obstacle.one_way.is_some()));
            is_whole
        });
        pieces.extend(
            parts.drain(..).map(|part| (Area::of(&part.points), part)).map(|(area, part)| (part, area)),
        );
        line += obstacle.faces.len() as u32;
    }
    pieces
}

/// Whether a one-way obstacle stops what crosses a point in this direction.
pub(super) fn is_barred(obstacles: &[&Obstacle], point: DVec2, way: DVec2, thin: f64) -> bool {
    obstacles.iter().any(|obstacle| {
        let mut heights = obstacle.faces.iter().map(|&(normal, offset)| (normal, normal.dot(point) - offset));
        let blocks = |normal: DVec2| {
            obstacle.one_way.is_some_and(|it| normal.dot(it) >= EDGEWAYS) && normal.dot(way) < EDGEWAYS - 1.0
        };
        heights.clone().all(|(_, height)| height <= thin)
            && heights.any(|(normal, height)| height >= -thin && blocks(normal))
    })
}

/// The bends in an area, each `clearance` off its faces. One may yet lie in another obstacle.
pub(super) fn bends(
    area: Area,
    obstacles: &[Obstacle],
    clearance: f64,
    thin: f64,
) -> impl Iterator<Item = Bend> {
    obstacles.iter().flat_map(move |obstacle| {
        (0..obstacle.points.len()).filter_map(move |index| {
            let normals @ [before, after] = [index + obstacle.faces.len() - 1, index]
                .map(|face| obstacle.faces[face % obstacle.faces.len()].0);
            let (vertex, spread) = (obstacle.points[index], (1.0 + before.dot(after)).max(EDGEWAYS));
            let at = vertex + (before + after) * (clearance / spread);
            // Where tiles are flush, the vertex of one lies on a face of the next.
            let hides = |other: &Obstacle| {
                let heights = other.faces.iter().map(|&(normal, offset)| normal.dot(vertex) - offset);
                other.one_way.is_none()
                    && other.area.grown(thin).holds(vertex)
                    && heights.clone().all(|height| height <= thin)
                    && heights.filter(|&height| height >= -thin).count() < 2
            };
            let is_here = at.cmpge(area.min).all() && at.cmplt(area.max).all();
            (is_here && !obstacles.iter().any(hides))
                .then(|| Bend { at, normals: obstacle.one_way.is_none().then_some(normals) })
        })
    })
}
