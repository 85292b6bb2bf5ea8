//! Walls, grown by a body.

use core::f32::consts::{PI, TAU};

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::geometry::{Bounds, Convex, Form, Shape, hull::hull, path::rotate};

/// A body of more pieces than this is routed as its hull.
const MOST_PIECES: usize = 8;
/// A curve becomes a polygon round it, with this many sides to the full turn. The fewest make a way 0.6% longer.
const SIDES: (f32, f32) = (24.0, 96.0);
/// How many margins that polygon may stand out from the curve, unless it has the most sides.
const BULGE: f32 = 25.0;
/// The sine of an angle within which a side of a curve gives way to a flat face.
const NEAR_FACE: f64 = 0.02;

pub(super) type Points = SmallVec<[DVec2; 8]>;

/// A convex piece of a wall, where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Wall<'a> {
    piece: &'a Convex,
    at: Vec2,
    rotation: Rot2,
    /// The direction in the world in which it may be crossed.
    one_way: Option<Vec2>,
    pub(super) bounds: Bounds,
}

/// The ground that a body covers, as convex pieces about its origin.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Footprint {
    pieces: SmallVec<[(Points, f64); 1]>,
    /// How far a route may take the body into a wall. That opens a gap of exactly its width.
    pub(super) margin: f64,
    pub(super) reach: f32,
}

/// Where the body's origin may not be.
pub(super) struct Obstacle {
    /// Counter-clockwise.
    pub points: Points,
    /// The outward normal and the offset of the face that starts at each point.
    pub faces: SmallVec<[(DVec2, f64); 8]>,
    pub area: Area,
    pub one_way: Option<DVec2>,
}

/// Bounds in `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    pub fn of(points: &[DVec2]) -> Self {
        points.iter().fold(Self::EMPTY, |area, &point| area.union(Self { min: point, max: point }))
    }

    pub fn around(bounds: Bounds, reach: f32) -> Self {
        Self { min: bounds.min.as_dvec2(), max: bounds.max.as_dvec2() }.grown(reach.into())
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn holds(self, point: DVec2) -> bool {
        self.overlaps(Self { min: point, max: point })
    }

    pub fn distance_squared(self, point: DVec2) -> f64 {
        point.distance_squared(point.clamp(self.min, self.max))
    }
}

impl<'a> Wall<'a> {
    /// The pieces of a collider. `one_way` is in its own space.
    pub fn all(
        form: &'a Form,
        at: Vec2,
        rotation: Rot2,
        one_way: Option<Vec2>,
    ) -> impl Iterator<Item = Self> {
        form.pieces().iter().map(move |piece| {
            let bounds =
                if rotation == Rot2::IDENTITY { piece.bounds() } else { piece.bounds().rotated(rotation) };
            Self { piece, at, rotation, one_way: one_way.map(|way| rotation * way), bounds: bounds.moved(at) }
        })
    }

    fn points(&self) -> Points {
        let place = |vertex: Vec2| rotate(self.rotation, vertex.as_dvec2() + self.piece.centre.as_dvec2());
        self.piece.vertices().map(|vertex| self.at.as_dvec2() + place(vertex)).collect()
    }

    /// Whether it fills its bounds, and blocks from every side.
    fn is_block(&self) -> bool {
        let is_at_corner = |vertex: Vec2| vertex.abs() == self.piece.half_size;
        (self.piece.vertex_count(), self.one_way, self.rotation.sin * self.rotation.cos) == (4, None, 0.0)
            && self.piece.vertices().all(is_at_corner)
    }
}

impl Footprint {
    /// A form that keeps one rotation, or with `None`, the circle that it covers as it turns.
    pub fn new(form: &Form, rotation: Option<Rot2>, tolerance: f32) -> Self {
        if !form.is_finite() {
            return Self::new(Shape::point().form(), rotation, tolerance);
        }
        // Less than a step would lift it out of.
        let margin = 0.2 * f64::from(tolerance);
        let outline =
            |piece: &Convex| piece.vertices().map(|vertex| vertex + piece.centre).collect::<Vec<_>>();
        let furthest = |piece: &Convex| {
            outline(piece).iter().fold(0.0, |most, point| point.length().max(most)) + piece.radius
        };
        let reach = form.pieces().iter().map(furthest).fold(0.0, f32::max);
        let shrunk = |piece: &Convex| {
            let turned = |local: DVec2| rotate(rotation.unwrap_or_default(), local + piece.centre.as_dvec2());
            // Pieces shrink as one, or a post could be routed through the crack between two.
            let (centre, half_size) = match (form.pieces(), form.bounds()) {
                ([_], _) => (piece.centre, piece.half_size),
                (_, whole) => (whole.centre(), 0.5 * (whole.max - whole.min)),
            };
            let offset = (piece.centre - centre).as_dvec2();
            let inward = |vertex: DVec2| (vertex + offset) * (1.0 - margin / half_size.as_dvec2()) - offset;
            match piece.vertices().map(|vertex| vertex.as_dvec2()) {
                // What is this thin keeps a skin, which also closes the seams between tiles.
                vertices if piece.girth.max(piece.radius) < tolerance => {
                    let square = rectangle(Area::of(&[DVec2::splat(-margin), DVec2::splat(margin)]));
                    (
                        grow(&vertices.map(turned).collect::<Points>(), &square, piece.radius.into(), margin)
                            .points,
                        0.0,
                    )
                }
                vertices if piece.is_rounded() => {
                    (vertices.map(turned).collect(), f64::from(piece.radius) - margin)
                }
                vertices => (vertices.map(inward).map(turned).collect(), 0.0),
            }
        };
        let pieces = match form.pieces() {
            _ if rotation.is_none() && reach >= tolerance => {
                [([DVec2::ZERO].into_iter().collect(), f64::from(reach) - margin)].into()
            }
            many if many.len() > MOST_PIECES => [shrunk(&hull(many.iter().flat_map(outline)))].into(),
            few => few.iter().map(shrunk).collect(),
        };
        Self { pieces, margin, reach: reach + tolerance }
    }

    /// Grows some walls, with flush blocks as one. The order of the result does not depend on theirs.
    pub(super) fn obstacles(&self, walls: &[Wall]) -> Vec<Obstacle> {
        let mut blocks: Vec<_> =
            walls.iter().filter(|wall| wall.is_block()).map(|wall| wall.bounds).collect();
        Bounds::merge(&mut blocks);
        let blocks = blocks.into_iter().map(|block| (rectangle(Area::around(block, 0.0)), 0.0, None));
        let others = walls.iter().filter(|wall| !wall.is_block());
        let mut obstacles = Vec::new();
        for (points, radius, one_way) in
            blocks.chain(others.map(|wall| (wall.points(), wall.piece.radius, wall.one_way)))
        {
            obstacles.extend(self.pieces.iter().map(|(own, own_radius)| {
                let mirrored: Points = own.iter().map(|point| -point).collect();
                let grown = grow(&points, &mirrored, f64::from(radius) + own_radius, self.margin);
                Obstacle { one_way: one_way.map(|way: Vec2| way.as_dvec2()), ..grown }
            }));
        }
        // The largest first, which leaves the fewest cells.
        let key = |it: &Obstacle| [(it.area.min - it.area.max).element_sum(), it.area.min.x, it.area.min.y];
        let all = |it: &Obstacle| {
            it.points.iter().chain(&it.one_way).flat_map(|point| point.to_array()).collect::<Vec<_>>()
        };
        obstacles.sort_by(|a, b| {
            let order = key(a).partial_cmp(&key(b)).filter(|order| order.is_ne());
            order.or_else(|| all(a).partial_cmp(&all(b))).unwrap_or(core::cmp::Ordering::Equal)
        });
        obstacles
    }
}

pub(super) fn rectangle(Area { min, max }: Area) -> Points {
    [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)].into_iter().collect()
}

/// Each point and the next.
pub(super) fn edges(points: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
    points.iter().copied().zip(points[1..].iter().chain(&points[..1]).copied())
}

/// The sum of two convex outlines and a circle. Its faces are those of the outlines, and some round the curve.
fn grow(a: &[DVec2], b: &[DVec2], radius: f64, margin: f64) -> Obstacle {
    let faces = edges(a).chain(edges(b)).filter_map(|(from, to)| (from - to).perp().try_normalize());
    let mut normals: SmallVec<[DVec2; 32]> = faces.collect();
    if radius > 0.0 {
        let needed = PI * (radius as f32 / (2.0 * BULGE * margin as f32)).sqrt();
        let (sides, flat) = (8.0 * (needed.clamp(SIDES.0, SIDES.1) / 8.0).ceil(), normals.clone());
        let round = (0..sides as u16)
            .map(|side| Vec2::from_angle(TAU * f32::from(side) / sides).as_dvec2().normalize());
        normals.extend(
            round.filter(|&it| {
                flat.iter().all(|face| face.dot(it) < 0.0 || face.perp_dot(it).abs() > NEAR_FACE)
            }),
        );
    }
    let angle = |normal: &DVec2| (1.0 - normal.x / normal.abs().element_sum()).copysign(normal.y + 0.0);
    normals.sort_unstable_by(|a, b| angle(a).total_cmp(&angle(b)));
    let is_same = |a: DVec2, b: DVec2| a.distance_squared(b) < 1e-18;
    normals.dedup_by(|a, b| is_same(*a, *b));
    normals.truncate(normals.len() - usize::from(is_same(normals[0], normals[normals.len() - 1])));

    let furthest = |points: &[DVec2], way: DVec2| {
        points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))
    };
    let (mut points, mut faces) = (Points::new(), SmallVec::new());
    for (before, normal) in edges(&normals) {
        let between = (before + normal) / (1.0 + before.dot(normal));
        let point = furthest(a, between).unwrap_or_default()
            + furthest(b, between).unwrap_or_default()
            + radius * between;
        points.push(point);
        faces.push((normal, normal.dot(point)));
    }
    Obstacle { area: Area::of(&points), points, faces, one_way: None }
}
