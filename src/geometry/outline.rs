//! Checking a list of points, and cutting the outline that they make into convex pieces.

use bevy::{platform::collections::HashMap, prelude::*};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, handles::FixedVertexHandle};

use super::{bounds::Bounds, convex::Convex, tree::Tree};

/// A pair of convex pieces costs the product of their sizes, so a larger convex outline is cut up too.
const LARGEST_WHOLE: usize = 256;
/// Two SIMD registers of faces.
const LARGEST_PIECE: usize = 8;

/// Why a list of points is not a [`Shape`](super::Shape).
///
/// Indices count the points as they were given. An edge has the index of the point that it starts at.
#[derive(thiserror::Error, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeError {
    /// Too few points are left once repeats are dropped.
    #[error("the outline needs at least {needed} distinct vertices, and has {found}")]
    #[non_exhaustive]
    TooFewVertices {
        /// How many distinct points there are.
        found: usize,
        /// Three for a polygon, two for a polyline.
        needed: usize,
    },
    /// There are more points than the limit.
    #[error("the outline has more than the limit of {limit} vertices")]
    #[non_exhaustive]
    TooManyVertices {
        /// The most that this kind of shape may have.
        limit: usize,
    },
    /// A coordinate is NaN or infinite.
    #[error("vertex {vertex} of the outline is not finite (NaN or infinite)")]
    #[non_exhaustive]
    NotFinite {
        /// The first such point.
        vertex: usize,
    },
    /// Two edges of a polygon cross, touch or double back on each other.
    #[error("edges {first} and {second} of the polygon cross or touch")]
    #[non_exhaustive]
    EdgesCross {
        /// The earlier edge.
        first: usize,
        /// The later edge.
        second: usize,
    },
    /// All the points of a polygon lie in one line.
    #[error("the polygon has no area: its vertices lie in one line")]
    NoArea,
}

/// Finite points, none the same as the one before.
pub(super) struct Outline {
    pub points: Vec<Vec2>,
    /// The index that the edge from each point had as it was given.
    given: Vec<usize>,
}

impl Outline {
    /// Reads no further than the limit, so an endless iterator is an error too.
    pub fn read(
        input: impl IntoIterator<Item = Vec2>,
        limit: usize,
        closed: bool,
    ) -> Result<Self, ShapeError> {
        let (mut points, mut given) = (Vec::new(), Vec::new());
        for (index, point) in input.into_iter().enumerate() {
            if index >= limit + usize::from(closed && points.first() == Some(&point)) {
                return Err(ShapeError::TooManyVertices { limit });
            }
            if !point.is_finite() {
                return Err(ShapeError::NotFinite { vertex: index });
            }
            if points.last() == Some(&point) {
                given.pop();
            } else {
                points.push(point);
            }
            given.push(index);
        }
        if closed && points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        let (found, needed) = (points.len(), 2 + usize::from(closed));
        if found < needed {
            return Err(ShapeError::TooFewVertices { found, needed });
        }
        Ok(Self { points, given })
    }

    /// One segment for each straight run of an open outline.
    pub fn segments(&self) -> Vec<Convex> {
        let points = &self.points;
        let ends = (1..points.len()).filter(|&at| {
            points.get(at + 1).is_none_or(|&next| !runs_straight(points[at - 1], points[at], next))
        });
        let mut start = points[0];
        ends.map(|end| Convex::new(&[core::mem::replace(&mut start, points[end]), points[end]], 0.0))
            .collect()
    }

    /// Convex pieces that tile the inside of a closed outline.
    pub fn pieces(&self) -> Result<Vec<Convex>, ShapeError> {
        self.check_simple()?;
        let mut corners = corners(&self.points);
        // The least vertex is on the hull, so the outline turns its own way there.
        let order = |a: &(usize, &Vec2), b: &(usize, &Vec2)| a.1.to_array().partial_cmp(&b.1.to_array());
        let least =
            corners.iter().enumerate().min_by(|a, b| order(a, b).unwrap_or(core::cmp::Ordering::Equal));
        if turn_at(&corners, least.map_or(0, |(index, _)| index)) < 0.0 {
            corners.reverse();
        }
        if corners.len() <= LARGEST_WHOLE && is_convex(&corners) {
            return Ok(vec![Convex::new(&corners, 0.0)]);
        }
        let triangles = triangulate(&corners).ok_or(ShapeError::NoArea)?;
        Ok(merge(&corners, triangles).map(|piece| Convex::new(&piece, 0.0)).collect())
    }

    fn check_simple(&self) -> Result<(), ShapeError> {
        let (points, count) = (&self.points, self.points.len());
        if (0..count).all(|index| turn_at(points, index) == 0.0) {
            return Err(ShapeError::NoArea);
        }
        let edge = |index: usize| [points[index], points[(index + 1) % count]];
        let doubles_back = |[a, b]: [Vec2; 2], c: Vec2| turn(a, b, c) == 0.0 && !runs_straight(a, b, c);
        let tree = Tree::new((0..count).map(|index| Bounds::of(edge(index))));
        for first in 0..count {
            let mut crossed = usize::MAX;
            tree.overlapping(Bounds::of(edge(first)), &mut |second| {
                let second = second as usize;
                let crosses = match second.saturating_sub(first) {
                    0 => false,
                    1 => doubles_back(edge(first), edge(second)[1]),
                    apart if apart == count - 1 => doubles_back(edge(second), edge(first)[1]),
                    _ => straddles(edge(first), edge(second)) && straddles(edge(second), edge(first)),
                };
                crossed = if crosses { crossed.min(second) } else { crossed };
            });
            if crossed < count {
                return Err(ShapeError::EdgesCross { first: self.given[first], second: self.given[crossed] });
            }
        }
        Ok(())
    }
}

/// Positive for a left turn at `b`. Its sign is exact.
fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    let [a, b, c] = [a, b, c].map(|point| robust::Coord { x: point.x, y: point.y });
    robust::orient2d(a, b, c)
}

fn around(ring: &[Vec2], index: usize) -> [Vec2; 3] {
    [index + ring.len() - 1, index, index + 1].map(|index| ring[index % ring.len()])
}

fn turn_at(ring: &[Vec2], index: usize) -> f64 {
    let [a, b, c] = around(ring, index);
    turn(a, b, c)
}

fn runs_straight(a: Vec2, b: Vec2, c: Vec2) -> bool {
    turn(a, b, c) == 0.0 && (b.as_dvec2() - a.as_dvec2()).dot(c.as_dvec2() - b.as_dvec2()) > 0.0
}

/// Whether the second segment reaches the line through the first.
fn straddles([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    let (c, d) = (turn(a, b, c), turn(a, b, d));
    c.min(d) <= 0.0 && c.max(d) >= 0.0
}

fn is_convex(ring: &[Vec2]) -> bool {
    (0..ring.len()).all(|index| turn_at(ring, index) >= 0.0)
}

/// The vertices of a ring at which it turns.
fn corners(ring: &[Vec2]) -> Vec<Vec2> {
    (0..ring.len()).filter(|&index| turn_at(ring, index) != 0.0).map(|index| ring[index]).collect()
}

/// Counter-clockwise triangles of a simple, counter-clockwise ring. Delaunay's are plump, so their bounds
/// are tight.
fn triangulate(ring: &[Vec2]) -> Option<Vec<Vec<usize>>> {
    let count = ring.len();
    // The scale is exact, and lifts the smallest `f32` above the least number that spade takes.
    let points =
        ring.iter().map(|point| Point2::new(1024.0 * f64::from(point.x), 1024.0 * f64::from(point.y)));
    let edges = (0..count).map(|index| [index, (index + 1) % count]).collect();
    let mesh =
        ConstrainedDelaunayTriangulation::<_>::try_bulk_load_cdt(points.collect(), edges, |_| {}).ok()?;
    let [first, second] = [0, 1].map(FixedVertexHandle::from_index);
    let mut open = vec![mesh.get_edge_from_neighbors(first, second)?];
    let mut triangles = Vec::new();
    // The triangles of a simple ring form a tree, so none is reached twice.
    while let Some(edge) = open.pop().filter(|_| triangles.len() < count) {
        triangles.push(edge.face().as_inner()?.vertices().map(|vertex| vertex.index()).to_vec());
        let onward = [edge.next(), edge.prev()].into_iter().filter(|edge| !edge.is_constraint_edge());
        open.extend(onward.map(|edge| edge.rev()));
    }
    Some(triangles)
}

/// Joins neighbouring pieces while the result stays convex and small.
fn merge(points: &[Vec2], mut pieces: Vec<Vec<usize>>) -> impl Iterator<Item = Vec<Vec2>> {
    let edges = |piece: &[usize]| -> Vec<_> {
        (0..piece.len()).map(|index| (piece[index], piece[(index + 1) % piece.len()])).collect()
    };
    let ring = |piece: &[usize]| -> Vec<_> { piece.iter().map(|&index| points[index]).collect() };
    let all_edges: Vec<_> = pieces
        .iter()
        .enumerate()
        .flat_map(|(at, piece)| edges(piece).into_iter().map(move |e| (e, at)))
        .collect();
    let mut owners: HashMap<_, _> = all_edges.iter().copied().collect();
    for ((from, to), _) in all_edges {
        let (Some(&left), Some(&right)) = (owners.get(&(from, to)), owners.get(&(to, from))) else {
            continue;
        };
        let walk = |piece: usize, start: usize| {
            let piece = &pieces[piece];
            piece.iter().copied().cycle().skip_while(move |&index| index != start).take(piece.len() - 1)
        };
        let joined: Vec<_> = walk(left, to).chain(walk(right, from)).collect();
        if joined.len() <= LARGEST_PIECE && is_convex(&ring(&joined)) {
            owners.remove(&(from, to));
            owners.extend(edges(&joined).into_iter().map(|edge| (edge, left)));
            (pieces[left], pieces[right]) = (joined, Vec::new());
        }
    }
    pieces.into_iter().filter(|piece| !piece.is_empty()).map(move |piece| corners(&ring(&piece)))
}
