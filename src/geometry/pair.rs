//! Two convex pieces at one instant: the gaps along their faces, and where they are nearest.

use bevy::prelude::*;

use super::{
    convex::{Convex, Lanes},
    path::Path,
};

/// Two posed pieces. World directions are kept, and positions are relative to `b`'s centre.
///
/// Without `ROTATED` neither piece is, as most tiles and boxes are not. That gives the same answers in less time.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a, const ROTATED: bool = true> {
    pub a: &'a Convex,
    pub b: &'a Convex,
    pub rotation_a: Rot2,
    pub rotation_b: Rot2,
    /// Where `a`'s centre is.
    pub(super) offset: Vec2,
    /// The rounding that `offset` had taken on before it got this small.
    pub(super) inherited: f32,
}

/// A face of one piece of a pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub of_a: bool,
    pub face: usize,
}

/// How far apart two pieces are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// Negative for an overlap. Between two polygons' corners it falls short of the true distance.
    pub gap: f32,
    /// From `b` to `a`.
    pub normal: Vec2,
    pub(super) feature: Feature,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Feature {
    Face(Axis),
    /// A point on the surface of `b`, and the piece whose edge sets the normal, if either's does.
    Nearest {
        point: Vec2,
        edge_of_a: Option<bool>,
    },
}

/// The greatest value that has been offered in each lane, and the group of faces that it came from.
pub(super) struct Greatest {
    value: Vec4,
    group: Vec4,
}

impl Greatest {
    pub const NONE: Self = Self { value: Vec4::NEG_INFINITY, group: Vec4::ZERO };

    #[inline(always)]
    pub fn offer(&mut self, value: Vec4, group: Vec4) {
        self.group = Vec4::select(value.cmpgt(self.value), group, self.group);
        self.value = self.value.max(value);
    }

    #[inline(always)]
    pub fn value(&self) -> f32 {
        self.value.max_element()
    }

    #[inline(always)]
    pub fn axis(&self) -> Axis {
        let lane = self.value.cmpeq(Vec4::splat(self.value())).bitmask().trailing_zeros() as usize % 4;
        Axis::in_lane(self.group, lane)
    }
}

impl Axis {
    /// `group` is as [`Pair::each_axis`] gives it.
    #[inline(always)]
    pub(super) fn in_lane(group: Vec4, lane: usize) -> Self {
        let group = group.as_ref()[lane] as i32 as usize;
        Self { of_a: group % 2 == 1, face: 4 * (group / 2) + lane }
    }
}

impl<'a> Pair<'a> {
    /// The pieces at the start of their paths.
    #[inline]
    pub fn new(a: &'a Convex, path_a: &Path, b: &'a Convex, path_b: &Path) -> Self {
        let offset = (path_a.place(a.centre) - path_b.place(b.centre)).as_vec2();
        Self { a, b, rotation_a: path_a.rotation, rotation_b: path_b.rotation, offset, inherited: 0.0 }
    }
}

impl<'a, const ROTATED: bool> Pair<'a, ROTATED> {
    #[inline(always)]
    fn rotate(rotation: Rot2, vector: Vec2) -> Vec2 {
        if ROTATED { rotation * vector } else { vector }
    }

    #[inline]
    pub(super) fn moved(self, by: Vec2) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    #[inline]
    pub(super) fn flipped(self) -> Self {
        let Self { a, b, rotation_a, rotation_b, offset, inherited } = self;
        Self { a: b, b: a, rotation_a: rotation_b, rotation_b: rotation_a, offset: -offset, inherited }
    }

    #[inline]
    pub fn radius(&self) -> f32 {
        self.a.radius + self.b.radius
    }

    #[inline]
    pub fn is_rounded(&self) -> bool {
        self.radius() > 0.0
    }

    /// A length below which the gaps of this pair are rounding.
    #[inline]
    pub(super) fn rounding(&self) -> f32 {
        let size = self.offset.abs().element_sum() + 2.0 * lesser(self.a.reach, self.b.reach);
        // The last terms are for a point at the very centre of a piece, or on another point.
        2.0 * f32::EPSILON * size + self.inherited + 1e-9 * (self.a.reach + self.b.reach) + 1e-30
    }

    /// Visits both pieces' faces four at a time, with the gap between the cores along each, the rate at
    /// which it opens as `a` moves `by`, and the group's number for [`Greatest`].
    #[inline(always)]
    pub(super) fn each_axis(&self, by: Vec2, mut visit: impl FnMut(Vec4, Vec4, Vec4)) {
        // A point's faces matter only against another point.
        if self.b.sides() > 0 || self.a.sides() == 0 {
            self.each_axis_of_b(by, 0.0, &mut visit);
        }
        if self.a.sides() > 0 {
            self.flipped().each_axis_of_b(-by, 1.0, &mut visit);
        }
    }

    /// Works in `a`'s space, so that no vertex is ever transformed.
    #[inline(always)]
    fn each_axis_of_b(&self, by: Vec2, first_group: f32, visit: &mut impl FnMut(Vec4, Vec4, Vec4)) {
        let into_a = self.rotation_a.inverse();
        let (turn, offset, by) =
            (into_a * self.rotation_b, Self::rotate(into_a, self.offset), Self::rotate(into_a, by));
        let mut group = Vec4::splat(first_group);
        for faces in self.b.lanes() {
            let (x, y) = (faces.normal_x, faces.normal_y);
            let (x, y) =
                if ROTATED { (x * turn.cos - y * turn.sin, x * turn.sin + y * turn.cos) } else { (x, y) };
            let lowest_of = |Lanes { x: vx, y: vy, .. }: &Lanes| {
                let first = (x * vx.xxxx() + y * vy.xxxx()).min(x * vx.yyyy() + y * vy.yyyy());
                first.min((x * vx.zzzz() + y * vy.zzzz()).min(x * vx.wwww() + y * vy.wwww()))
            };
            let lowest = self.a.reduce(lowest_of, Vec4::min);
            visit(x * offset.x + y * offset.y - faces.offset + lowest, x * by.x + y * by.y, group);
            group += 2.0;
        }
    }

    /// Every face's normal, from `b` to `a`, with the gap between the surfaces along it.
    pub(super) fn axes(&self) -> impl Iterator<Item = (Axis, Vec2, f32)> {
        [false, true].into_iter().flat_map(move |of_a| {
            let pair = if of_a { self.flipped() } else { *self };
            (0..pair.b.face_count()).map(move |face| {
                let (normal, offset) = pair.b.plane(face);
                let normal = pair.rotation_b * normal;
                let in_a = pair.rotation_a.inverse() * normal;
                let lowest = pair.a.vertices().fold(f32::INFINITY, |low, v| low.min(v.dot(in_a)));
                let gap = normal.dot(pair.offset) - offset + lowest - pair.radius();
                (Axis { of_a, face }, if of_a { -normal } else { normal }, gap)
            })
        })
    }

    /// Those of [`Self::axes`] whose faces have a length.
    pub fn sides(&self) -> impl Iterator<Item = (Axis, Vec2, f32)> {
        self.axes().filter(|(axis, ..)| axis.face < if axis.of_a { self.a.sides() } else { self.b.sides() })
    }

    /// From `b` to `a`.
    #[inline(always)]
    pub(super) fn normal(&self, Axis { of_a, face }: Axis) -> Vec2 {
        match of_a {
            true => -Self::rotate(self.rotation_a, self.a.plane(face).0),
            false => Self::rotate(self.rotation_b, self.b.plane(face).0),
        }
    }

    /// The middle of the stretch along which the pieces touch on an axis, and how far they could slide
    /// either way and still touch there: nearly nothing where corner meets corner. Vertices within `flat`
    /// of the deepest count as touching.
    #[inline(always)]
    pub(super) fn touch(&self, axis: Axis, flat: f32) -> (Vec2, f32) {
        let pair = if axis.of_a { self.flipped() } else { *self };
        let (normal, level) = pair.b.plane(axis.face);
        let (tangent, normal_in_world) = (normal.perp(), Self::rotate(pair.rotation_b, normal));
        let down = Self::rotate(pair.rotation_a.inverse(), normal_in_world);
        let heights = |lanes: &Lanes| lanes.x * down.x + lanes.y * down.y;
        let highest_touch = Vec4::splat(pair.a.reduce(heights, Vec4::min).min_element() + flat);
        let stretch = |lanes: &Lanes| {
            let (touches, along) = (heights(lanes).cmple(highest_touch), lanes.y * down.x - lanes.x * down.y);
            (Vec4::select(touches, along, Vec4::INFINITY), Vec4::select(touches, along, Vec4::NEG_INFINITY))
        };
        let (first, last) = pair.a.reduce(stretch, |one, other| (one.0.min(other.0), one.1.max(other.1)));
        let (first, last) = (first.min_element(), last.max_element());
        let shift = normal_in_world.perp_dot(pair.offset);
        let (first, last, [start, end]) = (first + shift, last + shift, pair.b.ends(axis.face));
        let (start, end) = (start.dot(tangent), end.dot(tangent));
        let middle = lesser(greater(0.5 * (greater(first, start) + lesser(last, end)), start), end);
        let point = normal_in_world * (level + pair.b.radius) + normal_in_world.perp() * middle;
        (if axis.of_a { point + self.offset } else { point }, lesser(last - start, end - first))
    }
}

impl Pair<'_> {
    /// Where the pieces touch or are nearest, and whether that is corner to corner to within `flat`.
    pub fn contact(&self, separation: &Separation, flat: f32) -> (Vec2, bool) {
        match separation.feature {
            Feature::Face(axis) => {
                let (point, play) = self.touch(axis, flat);
                (point, play < flat)
            }
            Feature::Nearest { point, edge_of_a } => (point, edge_of_a.is_none() && !self.are_points()),
        }
    }

    #[inline]
    pub(super) fn are_points(&self) -> bool {
        self.a.vertex_count() + self.b.vertex_count() == 2
    }

    #[inline]
    pub fn separation(&self) -> Separation {
        if self.are_points() {
            let distance = self.offset.length_squared().sqrt();
            let normal = if distance > 0.0 { self.offset / distance } else { Vec2::X };
            let feature = Feature::Nearest { point: normal * self.b.radius, edge_of_a: None };
            return Separation { gap: distance - self.radius(), normal, feature };
        }
        self.separation_of_outlines()
    }

    /// Whether the pieces are no further apart than `gap`, measured truly even between corners.
    #[inline]
    pub fn are_within(&self, gap: f32) -> bool {
        let least = self.separation();
        least.gap <= gap && self.truly(least).gap <= gap
    }

    /// A [separation](Self::separation), measured truly even between corners.
    #[inline]
    pub fn truly(&self, separation: Separation) -> Separation {
        match separation.feature {
            Feature::Face(axis) if !self.is_rounded() && separation.gap > self.rounding() => {
                self.nearest(axis)
            }
            _ => separation,
        }
    }

    fn separation_of_outlines(&self) -> Separation {
        let mut widest = Greatest::NONE;
        self.each_axis(Vec2::ZERO, |gap, _, group| widest.offer(gap, group));
        let (gap, axis) = (widest.value(), widest.axis());
        if self.radius() > 0.0 && gap > self.rounding() {
            return self.nearest(axis);
        }
        Separation { gap: gap - self.radius(), normal: self.normal(axis), feature: Feature::Face(axis) }
    }
}

/// `f32::min` without its care for NaN, which costs three more instructions.
#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// `f32::max` without its care for NaN.
#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}
