//! Telling a surface from the faces that end in a seam of it.
//!
//! Near a corner, several faces each part two pieces, and a meeting takes the normal of one. Where another piece
//! lies flush with that corner, only the face that both share is a surface. The rest would make a groove of the seam.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::pair::Pair;

/// Normals that are nearer than this, in radians, are those of one surface.
const FLUSH: f32 = 1e-3;

/// Some faces of a pair: each normal, and the gap along it.
pub(crate) struct Faces(SmallVec<[(Vec2, f32); 8]>);

impl Faces {
    /// Those whose gap is at least `least`.
    pub fn of(pair: &Pair, least: f32) -> Self {
        Self(pair.axes().map(|(_, normal, gap)| (normal, gap)).filter(|&(_, gap)| gap >= least).collect())
    }

    pub fn normals(&self) -> impl Iterator<Item = Vec2> {
        self.0.iter().map(|face| face.0)
    }

    /// The gap along the face with this normal, if there is one.
    pub fn gap(&self, normal: Vec2) -> Option<f32> {
        self.0.iter().filter(|face| are_flush(face.0, normal)).map(|face| face.1).reduce(f32::max)
    }

    /// Whether a slide along a face with this normal runs straight into all of these, one way or the other.
    pub fn bury(&self, normal: Vec2) -> bool {
        [normal, -normal].into_iter().any(|side| self.normals().all(|own| side.perp_dot(own) > FLUSH))
    }
}

/// The faces of `b` that `a` is more than `deep` behind: each normal, and the gap along it.
pub(crate) fn faces_passed(pair: &Pair, deep: f32) -> impl Iterator<Item = (Vec2, f32)> {
    pair.axes().filter(move |(axis, _, gap)| !axis.of_a && *gap < deep).map(|(_, normal, gap)| (normal, gap))
}

pub(crate) fn are_flush(a: Vec2, b: Vec2) -> bool {
    a.distance_squared(b) < FLUSH * FLUSH
}
