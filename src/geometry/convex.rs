//! A convex piece of a shape, laid out for the separating-axis test.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::bounds::Bounds;

/// Four faces, one to a SIMD lane. A face holds the points with `normal · point = offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Faces {
    pub normal_x: Vec4,
    pub normal_y: Vec4,
    pub offset: Vec4,
}

/// A point, a segment or a convex polygon, grown by a radius. Only the first two ever have a radius.
#[derive(Clone, Debug)]
pub(crate) struct Convex {
    /// Where the piece lies in its shape. All else is relative to this, which keeps the numbers small.
    pub(super) centre: Vec2,
    pub(super) half_size: Vec2,
    pub(super) radius: f32,
    /// No part of the piece is further than this from its centre.
    pub(super) reach: f32,
    /// Half its least width, or somewhat less.
    pub(super) girth: f32,
    /// Counter-clockwise. Face `i` runs from vertex `i` to the next.
    pub(super) vertices: SmallVec<[Vec2; 8]>,
    /// A segment has two end faces after its two sides, and a point has four of no length. A polygon
    /// repeats its last face to fill the register.
    pub(super) faces: SmallVec<[Faces; 2]>,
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
        let faces = (0..count.div_ceil(4)).map(|group| {
            let planes = [0, 1, 2, 3].map(|lane| plane(4 * group + lane));
            girth = planes.iter().fold(girth, |least, plane| least.min(plane.z - plane.xy().dot(mean)));
            let [normal_x, normal_y, offset] =
                [0, 1, 2].map(|part| planes.map(|plane| plane[part] as f32).into());
            Faces { normal_x, normal_y, offset }
        });
        let faces = faces.collect();
        let reach = (0..count).map(|index| vertex(index).length()).fold(0.0, f64::max) as f32;
        Self {
            centre,
            half_size: bounds.half_size() + radius,
            radius,
            reach: reach + radius,
            girth: girth.max(0.0) as f32 + radius,
            vertices,
            faces,
        }
    }

    /// The same piece under a linear map, with a new radius.
    pub(super) fn mapped(&self, map: Mat2, radius: f32) -> Self {
        let mut points: SmallVec<[Vec2; 8]> =
            self.vertices.iter().map(|&v| map * (self.centre + v)).collect();
        if map.determinant() < 0.0 {
            points.reverse();
        }
        Self::new(&points, radius)
    }

    /// In the shape's space.
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.half_size)
    }

    /// How many faces have a length.
    #[inline]
    pub(super) fn sides(&self) -> usize {
        if self.vertices.len() == 1 { 0 } else { self.vertices.len() }
    }

    /// How many faces are distinct, those of no length included.
    #[inline]
    pub(super) fn face_count(&self) -> usize {
        if self.vertices.len() < 3 { 4 } else { self.vertices.len() }
    }

    /// A face's outward normal and its offset.
    #[inline]
    pub(super) fn plane(&self, face: usize) -> (Vec2, f32) {
        let (faces, lane) = (&self.faces[face / 4], face % 4);
        (Vec2::new(faces.normal_x[lane], faces.normal_y[lane]), faces.offset[lane])
    }

    /// A face's two ends, counter-clockwise.
    #[inline]
    pub(super) fn ends(&self, face: usize) -> [Vec2; 2] {
        match (self.vertices.as_slice(), face) {
            (&[point], _) | (&[_, point], 2) | (&[point, _], 3) => [point; 2],
            (vertices, _) if face + 1 < vertices.len() => [vertices[face], vertices[face + 1]],
            (vertices, _) => [vertices[vertices.len() - 1], vertices[0]],
        }
    }
}
