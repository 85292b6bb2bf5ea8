//! Telling a surface from the faces that end in a seam of it.
//!
//! Near a corner, several faces each part two pieces, and a meeting takes the normal of one. Where another piece
//! lies flush with that corner, only the face that both share is a surface. The rest would make a groove of the seam.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{convex::Convex, pair::Pair};

/// Normals that are nearer than this, in radians, are those of one surface.
const FLUSH: f32 = 1e-3;

/// The normals of some faces of a pair.
pub(crate) struct Faces(SmallVec<[Vec2; 8]>);

impl Faces {
    /// Those whose gap is at least `least`.
    pub fn of(pair: &Pair, least: f32) -> Self {
        Self(pair.axes().filter(|&(.., gap)| gap >= least).map(|(_, normal, _)| normal).collect())
    }

    pub fn normals(&self) -> impl Iterator<Item = Vec2> {
        self.0.iter().copied()
    }

    pub fn has(&self, normal: Vec2) -> bool {
        self.normals().any(|own| are_flush(own, normal))
    }

    /// Whether a slide along a face with this normal runs straight into all of these, one way or the other.
    pub fn bury(&self, normal: Vec2) -> bool {
        [normal, -normal].into_iter().any(|side| self.normals().all(|own| side.perp_dot(own) > FLUSH))
    }
}

/// The faces of `b`: each normal, and the gap along it.
pub(crate) fn faces_of_b(pair: &Pair) -> impl Iterator<Item = (Vec2, f32)> {
    pair.axes().filter(|(axis, ..)| !axis.of_a).map(|(_, normal, gap)| (normal, gap))
}

/// The gap between two pieces along any direction from `b` to `a`.
pub(crate) fn gap_along(pair: &Pair, normal: Vec2) -> f32 {
    let reach =
        |piece: &Convex, way: Vec2| piece.vertices().map(|vertex| vertex.dot(way)).fold(f32::MIN, f32::max);
    normal.dot(pair.offset)
        - reach(pair.a, pair.rotation_a.inverse() * -normal)
        - reach(pair.b, pair.rotation_b.inverse() * normal)
        - pair.radius()
}

pub(crate) fn are_flush(a: Vec2, b: Vec2) -> bool {
    a.distance_squared(b) < FLUSH * FLUSH
}
