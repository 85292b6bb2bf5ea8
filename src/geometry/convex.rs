//! A convex piece of a shape, laid out for the separating-axis test.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::bounds::Bounds;

/// Four vertices and the faces that start at them, one to a SIMD lane. A face holds the points with
/// `normal · point = offset`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Lanes {
    pub x: Vec4,
    pub y: Vec4,
    pub normal_x: Vec4,
    pub normal_y: Vec4,
    pub offset: Vec4,
}

/// A point, a segment or a convex polygon, grown by a radius. Only the first two ever have a radius.
///
/// A sweep spends more time waiting for memory than working, so all that a box needs lies together.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Convex {
    /// Where the piece lies in its shape. All else is relative to this, which keeps the numbers small.
    pub(super) centre: Vec2,
    pub(super) half_size: Vec2,
    pub(super) radius: f32,
    /// No part of the piece is further than this from its centre.
    pub(super) reach: f32,
    /// Half its least width, or somewhat less.
    pub(super) girth: f32,
    count: u32,
    few: [Lanes; 2],
    /// All the lanes, if there are more than `few` holds.
    many: Box<[Lanes]>,
}

impl Convex {
    /// `points` are counter-clockwise.
    pub(super) fn new(points: &[Vec2], radius: f32) -> Self {
        let bounds = Bounds::of(points.iter().copied());
        let centre = bounds.centre();
        let mut vertices: SmallVec<[Vec2; 8]> = points.iter().map(|&point| point - centre).collect();
        vertices.dedup();
        if vertices.len() > 1 && vertices.first() == vertices.last() {
            vertices.pop();
        }
        let count = vertices.len();
        let vertex = |index: usize| vertices[index % count].as_dvec2();
        let plane = |face: usize| {
            let (normal, on_face) = match (count, face) {
                (1, _) => ([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][face], vertex(0)),
                (2, 2..) => ((vertex(face + 1) - vertex(face)).normalize(), vertex(face + 1)),
                _ => {
                    let face = face.min(count - 1);
                    ((vertex(face) - vertex(face + 1)).perp().normalize(), vertex(face))
                }
            };
            normal.extend(normal.dot(on_face))
        };
        let mean = (0..count).map(vertex).sum::<DVec2>() / count as f64;
        let mut girth = f64::INFINITY;
        let lanes = (0..count.div_ceil(4)).map(|group| {
            let indices = [0, 1, 2, 3].map(|lane| 4 * group + lane);
            let planes = indices.map(plane);
            girth = planes.iter().fold(girth, |least, plane| least.min(plane.z - plane.xy().dot(mean)));
            let [x, y] = [0, 1].map(|part| indices.map(|index| vertices[index.min(count - 1)][part]).into());
            let [normal_x, normal_y, offset] =
                [0, 1, 2].map(|part| planes.map(|plane| plane[part] as f32).into());
            Lanes { x, y, normal_x, normal_y, offset }
        });
        let lanes: SmallVec<[Lanes; 2]> = lanes.collect();
        let reach = (0..count).map(|index| vertex(index).length()).fold(0.0, f64::max) as f32;
        Self {
            centre,
            half_size: bounds.half_size() + radius,
            radius,
            reach: reach + radius,
            girth: girth.max(0.0) as f32 + radius,
            count: count as u32,
            few: [0, 1].map(|group| lanes.get(group).copied().unwrap_or_default()),
            many: if lanes.spilled() { lanes.into_boxed_slice() } else { Box::default() },
        }
    }

    #[inline]
    pub(crate) fn is_rounded(&self) -> bool {
        self.radius > 0.0
    }

    /// The same piece under a linear map, with a new radius.
    pub(super) fn mapped(&self, map: Mat2, radius: f32) -> Self {
        let mut points: SmallVec<[Vec2; 8]> =
            self.vertices().map(|vertex| map * (self.centre + vertex)).collect();
        if map.determinant() < 0.0 {
            points.reverse();
        }
        Self::new(&points, radius)
    }

    /// The last vertex is repeated to fill the register, and so is a polygon's last face. A segment has two
    /// end faces after its two sides, and a point has four faces of no length.
    #[inline(always)]
    pub(super) fn lanes(&self) -> &[Lanes] {
        match self.count {
            ..=8 => &self.few[..1 + usize::from(self.count > 4)],
            _ => &self.many,
        }
    }

    /// Folds over [`Self::lanes`], with no loop for a piece of up to eight vertices.
    #[inline(always)]
    pub(super) fn reduce<T>(&self, each: impl Fn(&Lanes) -> T, join: impl Fn(T, T) -> T) -> T {
        let mut joined = each(&self.few[0]);
        if self.count > 4 {
            joined = join(joined, each(&self.few[1]));
            if self.count > 8 {
                core::hint::cold_path();
                joined = self.many.iter().skip(2).map(each).fold(joined, join);
            }
        }
        joined
    }

    /// The lanes that hold a vertex or a face.
    #[inline(always)]
    fn lanes_of(&self, index: usize) -> &Lanes {
        self.few.get(index / 4).unwrap_or_else(|| &self.many[index / 4])
    }

    #[inline(always)]
    pub(super) fn vertex_count(&self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    fn vertex(&self, index: usize) -> Vec2 {
        let (lanes, lane) = (self.lanes_of(index), index % 4);
        Vec2::new(lanes.x.as_ref()[lane], lanes.y.as_ref()[lane])
    }

    /// Counter-clockwise. Face `i` runs from vertex `i` to the next.
    #[inline(always)]
    pub(super) fn vertices(&self) -> impl Iterator<Item = Vec2> {
        (0..self.vertex_count()).map(|index| self.vertex(index))
    }

    /// In the shape's space.
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.half_size)
    }

    /// How many faces have a length.
    #[inline(always)]
    pub(super) fn sides(&self) -> usize {
        if self.count == 1 { 0 } else { self.vertex_count() }
    }

    /// How many faces are distinct, those of no length included.
    #[inline]
    pub(super) fn face_count(&self) -> usize {
        if self.count < 3 { 4 } else { self.vertex_count() }
    }

    /// A face's outward normal and its offset.
    #[inline(always)]
    pub(super) fn plane(&self, face: usize) -> (Vec2, f32) {
        let (lanes, lane) = (self.lanes_of(face), face % 4);
        (Vec2::new(lanes.normal_x.as_ref()[lane], lanes.normal_y.as_ref()[lane]), lanes.offset.as_ref()[lane])
    }

    /// A face's two ends, counter-clockwise.
    #[inline(always)]
    pub(super) fn ends(&self, face: usize) -> [Vec2; 2] {
        let (start, end) = match (self.count, face) {
            (2, 2..) => (3 - face, 3 - face),
            _ if face + 1 < self.vertex_count() => (face, face + 1),
            _ => (self.vertex_count() - 1, 0),
        };
        [self.vertex(start), self.vertex(end)]
    }
}
