//! Telling a surface from the faces that end in a seam of it.
//!
//! Near a corner, several faces each part two pieces, and a meeting takes the normal of one. Where another piece
//! lies flush with that corner, only the face that both share is a surface. The rest would make a groove of the seam.
//! They are told by the neighbours, which stand further out of the plane of a face in a seam than out of the surface.

use bevy::{math::DVec2, prelude::*};

use super::{
    convex::Convex,
    pair::{Axis, Pair, Separation},
    path::Path,
};

/// Normals that are nearer than this, in radians, are those of one surface.
const FLUSH: f32 = 1e-3;
/// The cosines of bends of about 30° and 70°.
const SLIGHT_BEND: f32 = 0.85;
const SHARP_BEND: f32 = 0.35;

/// Two pieces that touch or overlap. Normals point from `b` to `a`.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub pair: Pair<'a>,
    /// Where `b`'s centre is.
    centre: DVec2,
}

/// A plane of a piece that a neighbour goes on from.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    pub normal: Vec2,
    /// Between `a` and the plane. Negative if it has sunk in.
    pub gap: f32,
    /// False if the neighbour bends up from it.
    pub is_shared: bool,
    /// Whether it is a face of `a`.
    of_a: bool,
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
    /// Planes that differ by no more than `unevenness` are one, and a face that `a` is more than `groove` under
    /// is none of its concern. `may_take` is given each that would do, with the
    /// index of the neighbour that it goes on from.
    pub fn surface(
        &self,
        met: Vec2,
        neighbours: &[Self],
        [unevenness, groove]: [f32; 2],
        may_take: impl Fn(Surface, usize) -> bool,
    ) -> Option<Surface> {
        let heights = |normal: Vec2| {
            let heights = neighbours.iter().map(move |neighbour| self.height_of(neighbour, normal));
            heights.filter(|&height| height > unevenness)
        };
        let burying =
            || neighbours.iter().enumerate().filter(|(_, other)| self.height_of(other, met) > unevenness);
        let allowed = |(Axis { of_a, .. }, normal, index): (Axis, Vec2, usize), is_shared| {
            Some(Surface { normal, gap: gap_along(&self.pair, normal), is_shared, of_a })
                .filter(|&surface| may_take(surface, index))
        };
        // The bits only make each order a fixed one.
        let bits = |surface: &Surface| surface.normal.to_array().map(f32::to_bits);

        let shared = burying().flat_map(|(index, neighbour)| {
            let planes = self
                .pair
                .sides()
                .chain(neighbour.pair.sides())
                .map(move |(axis, normal, _)| (axis, normal, index));
            planes.filter(|&(_, normal, _)| self.height_of(neighbour, normal).abs() <= unevenness)
        });
        let flat = shared
            .filter_map(|plane| allowed(plane, true))
            .min_by_key(|surface| {
                (heights(surface.normal).count(), surface.gap.min(0.0).abs().to_bits(), bits(surface))
            })
            .filter(|surface| heights(surface.normal).count() <= heights(met).count());

        // In a hollow bend no plane is shared, and the neighbour stands out of the surface least.
        flat.or_else(|| {
            let highest = |normal: Vec2| heights(normal).fold(0.0, f32::max);
            let joined = burying().flat_map(|(index, neighbour)| {
                let sides =
                    self.pair.sides().filter(|&(axis, ..)| self.ends_on(axis, neighbour, 2.0 * unevenness));
                // A face that looks away from all of the neighbour's is the seam of a sharp corner.
                let goes_on = |normal: Vec2| {
                    let mut faces = neighbour.pair.sides();
                    faces.any(|(_, face, gap)| face.dot(normal) > SHARP_BEND && gap > -groove)
                };
                sides
                    .filter(move |&(_, normal, _)| goes_on(normal))
                    .map(move |(axis, normal, _)| (axis, normal, index))
            });
            joined
                .filter_map(|plane| allowed(plane, false))
                .min_by_key(|surface| (highest(surface.normal).to_bits(), bits(surface)))
                .filter(|surface| highest(surface.normal) < highest(met) - unevenness)
        })
    }

    /// How far a neighbour stands out of the plane that lies on these pieces.
    fn height_of(&self, neighbour: &Self, normal: Vec2) -> f32 {
        gap_along(&self.pair, normal) - gap_along(&neighbour.pair, normal)
    }

    /// Whether a face has an end within `crack` of the neighbour's piece on its side, if that is another piece.
    pub fn ends_on(&self, Axis { of_a, face }: Axis, neighbour: &Self, crack: f32) -> bool {
        let [(own, rotation, at), (other, other_rotation, other_at)] =
            [self, neighbour].map(|touch| match of_a {
                true => (touch.pair.a, touch.pair.rotation_a, touch.centre + touch.pair.offset.as_dvec2()),
                false => (touch.pair.b, touch.pair.rotation_b, touch.centre),
            });
        let is_on_other = |&end: &Vec2| {
            is_near(other, other_rotation.inverse() * ((at - other_at).as_vec2() + rotation * end), crack)
        };
        (!core::ptr::eq(own, other) || !at.abs_diff_eq(other_at, crack.into()))
            && own.ends(face).iter().any(is_on_other)
    }

    /// Whether what has sunk into a surface is only a sharp tip, within `reach` of the piece under that.
    pub fn has_tip_within(&self, Surface { normal, gap, of_a, .. }: Surface, reach: f32) -> bool {
        let Pair { a, b, rotation_a, rotation_b, offset, .. } = self.pair;
        let ((tip, rotation), (floor, floor_rotation), sign) = match of_a {
            true => ((b, rotation_b), (a, rotation_a), -1.0),
            false => ((a, rotation_a), (b, rotation_b), 1.0),
        };
        let (down, vertices) = (-sign * normal, tip.vertices().map(|vertex| rotation * vertex));
        let lowest = vertices.max_by(|a, b| a.dot(down).total_cmp(&b.dot(down))).unwrap_or_default();
        -gap <= 0.25 * lowest.dot(down)
            && is_near(floor, floor_rotation.inverse() * (sign * offset + lowest + tip.radius * down), reach)
    }

    /// The least gap above `deepest`, along any face that bends only a little from this normal.
    pub fn gap_about(&self, normal: Vec2, deepest: f32) -> f32 {
        let faces = self.pair.sides().map(|(_, face, _)| face).filter(|face| face.dot(normal) > SLIGHT_BEND);
        faces.map(|face| gap_along(&self.pair, face)).filter(|&gap| gap > deepest).fold(f32::MAX, f32::min)
    }

    /// Whether the centre of `a` is above a surface of `b`. What is thin or tiny gets less than `slack`, or it would
    /// count as above the far side of a corner too.
    pub fn is_centre_above(&self, Surface { normal, gap, .. }: Surface, slack: f32) -> bool {
        let a = self.pair.a;
        gap + reach(a, self.pair.rotation_a.inverse() * -normal) + a.radius > -slack.min(0.25 * a.girth)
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

impl Separation {
    /// The same place, with the gap measured along another normal.
    pub fn along(self, pair: &Pair, normal: Vec2) -> Self {
        Self { normal, gap: gap_along(pair, normal), ..self }
    }
}

/// The gap between two pieces along any direction from `b` to `a`.
pub(crate) fn gap_along(pair: &Pair, normal: Vec2) -> f32 {
    normal.dot(pair.offset)
        - reach(pair.a, pair.rotation_a.inverse() * -normal)
        - reach(pair.b, pair.rotation_b.inverse() * normal)
        - pair.radius()
}

/// Whether a point in a piece's own space is within `margin` of all its faces.
fn is_near(piece: &Convex, point: Vec2, margin: f32) -> bool {
    (0..piece.face_count())
        .map(|face| piece.plane(face))
        .all(|(normal, level)| normal.dot(point) - level <= margin)
}

/// How far a piece's vertices go along a direction in its own space.
fn reach(piece: &Convex, way: Vec2) -> f32 {
    piece.vertices().map(|vertex| vertex.dot(way)).fold(f32::MIN, f32::max)
}

/// Whether any face but the one with this normal has a gap of at least `least`.
pub(crate) fn has_other_face(pair: &Pair, normal: Vec2, least: f32) -> bool {
    let (least, mut has_other) = (Vec4::splat(least + pair.radius()), false);
    pair.each_axis(Vec2::ZERO, |gaps, _, group| {
        let mut lanes = gaps.cmpge(least).bitmask();
        while lanes != 0 && !has_other {
            let axis = Axis::in_lane(group, lanes.trailing_zeros() as usize);
            has_other = pair.normal(axis).distance_squared(normal) >= FLUSH * FLUSH;
            lanes &= lanes - 1;
        }
    });
    has_other && !pair.are_points()
}
