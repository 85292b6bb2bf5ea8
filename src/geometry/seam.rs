//! Telling a surface from the faces that end in a seam of it.
//!
//! Near a corner, several faces each part two pieces, and a meeting takes the normal of one. Where another piece
//! lies flush with that corner, only the face that both share is a surface. The rest would make a groove of the seam.
//! They are told by the neighbours: one stands out of the plane of a face in a seam, and none out of the surface.

use bevy::{math::DVec2, prelude::*};

use super::{convex::Convex, pair::Pair, path::Path};

/// Normals that are nearer than this, in radians, are those of one surface.
const FLUSH: f32 = 1e-3;

/// Two pieces that touch or overlap. Normals point from `b` to `a`.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub pair: Pair<'a>,
    /// Where `b`'s centre is.
    centre: DVec2,
}

/// A plane that a piece shares with a neighbour.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    pub normal: Vec2,
    /// Between `a` and the plane. Negative if it has sunk in.
    pub gap: f32,
}

impl<'a> Touch<'a> {
    pub fn new(a: &'a Convex, path_a: &Path, b: &'a Convex, path_b: &Path) -> Self {
        Self { pair: Pair::new(a, path_a, b, path_b), centre: path_b.place(b.centre) }
    }

    /// How far apart the `a`s of two touches are, and their `b`s.
    fn gaps_to(&self, other: &Self) -> [f32; 2] {
        let (own, others, apart) = (self.pair, other.pair, (self.centre - other.centre).as_vec2());
        let offset = apart + own.offset - others.offset;
        [
            Pair { b: others.a, rotation_b: others.rotation_a, offset, ..own },
            Pair { a: own.b, rotation_a: own.rotation_b, offset: apart, ..others },
        ]
        .map(|pair| pair.separation().gap)
    }

    /// Whether neither side could pass between the pieces of the other. The far wall of a corridor is no neighbour.
    pub fn is_beside(&self, other: &Self, crack: f32) -> bool {
        let [between_a, between_b] = self.gaps_to(other);
        between_a <= self.pair.b.girth.max(crack) && between_b <= self.pair.a.girth.max(crack)
    }

    /// The surface that these pieces are in, if they have met by a face that is buried in a seam.
    ///
    /// Planes that differ by no more than `unevenness` are one. `may_take` is given each that would do, with the
    /// index of the neighbour that shares it.
    pub fn surface(
        &self,
        met: Vec2,
        neighbours: &[Self],
        unevenness: f32,
        may_take: impl Fn(Surface, usize) -> bool,
    ) -> Option<Surface> {
        let standing_out = |normal: Vec2| {
            let least = gap_along(&self.pair, normal) - unevenness;
            neighbours
                .iter()
                .enumerate()
                .filter(move |(_, neighbour)| gap_along(&neighbour.pair, normal) < least)
        };
        let shared = standing_out(met).flat_map(|(index, neighbour)| {
            let (planes, may_take) = (self.normals().chain(neighbour.normals()), &may_take);
            planes.map(|normal| Surface { normal, gap: gap_along(&self.pair, normal) }).filter(
                move |surface| {
                    (gap_along(&neighbour.pair, surface.normal) - surface.gap).abs() <= unevenness
                        && may_take(*surface, index)
                },
            )
        });
        // The bits only make the order a fixed one.
        let order = |&Surface { normal, gap }: &Surface| {
            (standing_out(normal).count(), gap.min(0.0).abs().to_bits(), normal.to_array().map(f32::to_bits))
        };
        shared.min_by_key(order).filter(|surface| order(surface).0 <= standing_out(met).count())
    }

    /// How far the centre of `a` is above a surface of `b`.
    pub fn height_of_centre(&self, Surface { normal, gap }: Surface) -> f32 {
        gap + reach(self.pair.a, self.pair.rotation_a.inverse() * -normal) + self.pair.a.radius
    }

    /// Those of the faces that have a length.
    fn normals(&self) -> impl Iterator<Item = Vec2> {
        let sides = |of_a| if of_a { self.pair.a.sides() } else { self.pair.b.sides() };
        self.pair.axes().filter(move |(axis, ..)| axis.face < sides(axis.of_a)).map(|(_, normal, _)| normal)
    }

    /// Whether both are with the same `a`.
    pub fn shares_a(&self, other: &Self) -> bool {
        core::ptr::eq(self.pair.a, other.pair.a)
    }

    /// Whether its `b` is no further than `crack` from that of another.
    pub fn goes_on_from(&self, other: &Self, crack: f32) -> bool {
        self.gaps_to(other)[1] <= crack
    }

    /// Whether its pieces are no further than `crack` from those of another.
    pub fn abuts(&self, other: &Self, crack: f32) -> bool {
        self.gaps_to(other).iter().all(|&gap| gap <= crack)
    }
}

/// The gap between two pieces along any direction from `b` to `a`.
pub(crate) fn gap_along(pair: &Pair, normal: Vec2) -> f32 {
    normal.dot(pair.offset)
        - reach(pair.a, pair.rotation_a.inverse() * -normal)
        - reach(pair.b, pair.rotation_b.inverse() * normal)
        - pair.radius()
}

/// How far a piece's vertices go along a direction in its own space.
fn reach(piece: &Convex, way: Vec2) -> f32 {
    piece.vertices().map(|vertex| vertex.dot(way)).fold(f32::MIN, f32::max)
}

/// Of the faces whose gap is at least `least`, the one that a motion presses on least. Otherwise the nearest.
pub(crate) fn most_open_face(pair: &Pair, by: Vec2, least: f32) -> Vec2 {
    let faces = pair.axes().filter(|&(.., gap)| gap >= least).map(|(_, normal, _)| normal);
    let opens = |normal: Vec2| normal.dot(by).min(0.0);
    faces.fold(pair.separation().normal, |best, face| if opens(face) > opens(best) { face } else { best })
}

/// Whether any face but the one with this normal has a gap of at least `least`.
pub(crate) fn has_other_face(pair: &Pair, normal: Vec2, least: f32) -> bool {
    let is_point = |of_a| if of_a { pair.a.sides() } else { pair.b.sides() } == 0;
    let mut faces = pair.axes().filter(|(axis, ..)| !is_point(axis.of_a));
    faces.any(|(_, face, gap)| gap >= least && face.distance_squared(normal) >= FLUSH * FLUSH)
}
