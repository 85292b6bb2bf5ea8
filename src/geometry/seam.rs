//! Telling a surface from the faces that end in a seam of it.
//!
//! Near a corner, several faces each part two pieces, and a meeting takes the normal of one. Where another piece
//! lies flush with that corner, only the face that both share is a surface. The rest would make a groove of the seam.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{convex::Convex, pair::Pair};

/// Normals that are nearer than this, in radians, are those of one surface.
const FLUSH: f32 = 1e-3;

/// Two pieces that touch or overlap. Normals point from `b` to `a`.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub pair: Pair<'a>,
    /// The gap at which they block.
    pub deep: f32,
    /// How far two faces may differ in height and still be one surface.
    pub unevenness: f32,
}

impl Touch<'_> {
    /// Whether the face with this normal and one other both have a gap of at least `least`, or are not deep.
    pub fn is_at_corner(&self, normal: Vec2, least: f32) -> bool {
        let faces = self.faces(least.min(self.deep));
        !self.pair.is_rounded() && has(&faces, normal) && faces.iter().any(|&face| !are_flush(face, normal))
    }

    /// Whether a slide along a face with this normal runs straight into the piece, one way or the other.
    pub fn buries(&self, normal: Vec2) -> bool {
        let clear = self.clear();
        let is_barred = |side: Vec2| self.faces(clear).iter().all(|&face| side.perp_dot(face) > FLUSH);
        gap_along(&self.pair, normal) < clear && (is_barred(normal) || is_barred(-normal))
    }

    /// The faces of a neighbour that part these pieces as well as `met` does.
    pub fn clear_beside(&self, neighbour: &Touch, met: Vec2) -> impl Iterator<Item = Vec2> {
        let is_met = !self.pair.is_rounded() && has(&self.faces(self.deep), met);
        let parts = move |normal: &Vec2| is_met && gap_along(&self.pair, *normal) >= self.deep;
        neighbour.faces(neighbour.clear()).into_iter().filter(parts)
    }

    /// The faces of a neighbour's `b` that `a` is as far below as it is below this `b`, each with the least gap
    /// that is still level with it. That must be by more than `least`, and by no more than `most` unless the face is
    /// the neighbour's nearest and this `b` has it too.
    pub fn sunk_beside(
        &self,
        neighbour: &Touch,
        [least, most]: [f32; 2],
    ) -> impl Iterator<Item = (Vec2, f32)> {
        neighbour.sides().filter_map(move |(normal, level)| {
            let gap = gap_along(&self.pair, normal);
            let is_shared =
                || level >= neighbour.clear() && self.sides().any(|side| are_flush(side.0, normal));
            let is_level = gap < self.deep.min(-least) && (gap - level).abs() <= self.unevenness;
            (is_level && (gap > -most || is_shared())).then_some((normal, gap - self.unevenness))
        })
    }

    /// Whether both are with the same piece of a form.
    pub fn shares_b(&self, other: &Touch) -> bool {
        core::ptr::eq(self.pair.b, other.pair.b)
    }

    /// The least gap of a face that parts the pieces, or that is about the nearest if none does.
    fn clear(&self) -> f32 {
        self.deep.min(self.pair.separation().gap - self.unevenness)
    }

    /// The normals of the faces whose gap is at least `least`.
    fn faces(&self, least: f32) -> SmallVec<[Vec2; 8]> {
        self.pair.axes().filter(|&(.., gap)| gap >= least).map(|(_, normal, _)| normal).collect()
    }

    /// The faces of `b` that have a length: each normal, and the gap along it.
    fn sides(&self) -> impl Iterator<Item = (Vec2, f32)> {
        let sides = self.pair.axes().filter(|(axis, ..)| !axis.of_a && axis.face < self.pair.b.sides());
        sides.map(|(_, normal, gap)| (normal, gap))
    }
}

fn has(faces: &[Vec2], normal: Vec2) -> bool {
    faces.iter().any(|&face| are_flush(face, normal))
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
