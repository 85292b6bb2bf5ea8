//! Pairs with a radius. The radius rounds each edge into a capsule, so the pieces meet where a vertex of
//! one reaches a side or an end of such a capsule.

use core::ops::Range;

use bevy::prelude::*;

use super::{
    convex::Convex,
    pair::{Axis, Feature, Pair, Separation},
};

/// Where a line of motion enters a rounded pair.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// May be negative, or past 1.
    pub time: f32,
    /// From `b` to `a`.
    pub normal: Vec2,
    /// On `b`'s core.
    pub point: Vec2,
    /// At a vertex of both pieces, as opposed to on a side of either.
    pub on_end: bool,
}

impl Entry {
    /// The entry of the same line at the same side or end, for a distance that is only a rounding away.
    #[inline]
    pub fn at_distance(self, by: Vec2, from: f32, to: f32) -> Self {
        let (later, normal) = match self.on_end {
            true => enter_circle(self.normal * from, by, to).unwrap_or((0.0, self.normal)),
            false => ((to - from) / self.normal.dot(by), self.normal),
        };
        Self { time: self.time + later, normal, ..self }
    }
}

impl Pair<'_> {
    /// The vertices of `a`, in `b`'s space.
    #[inline]
    fn vertices_seen_from_b(&self) -> impl Iterator<Item = Vec2> {
        let into_b = self.rotation_b.inverse();
        let (turn, offset) = (into_b * self.rotation_a, into_b * self.offset);
        self.a.vertices().map(move |vertex| offset + turn * vertex)
    }

    /// The true separation of two pieces whose cores are apart. `widest` is the face that parts them most.
    pub(super) fn nearest(&self, widest: Axis) -> Separation {
        // A point is nearest to some part of the face that it is furthest out of.
        let faces = |own: &Convex, other: &Convex| match (own.sides(), other.sides()) {
            (3.., 0) => widest.face.min(own.sides() - 1)..own.sides().min(widest.face + 1),
            (sides, _) => 0..sides,
        };
        let on_b = self.nearest_on_b(faces(self.b, self.a));
        let on_a = self.flipped().nearest_on_b(faces(self.a, self.b));
        let of_a = on_a.0 < on_b.0;
        let (distance, normal, point, on_side) = if of_a { on_a } else { on_b };
        let (normal, point) =
            if of_a { (-normal, self.offset + point + normal * distance) } else { (normal, point) };
        let feature =
            Feature::Nearest { point: point + normal * self.b.radius, edge_of_a: on_side.then_some(of_a) };
        Separation { gap: distance - self.radius(), normal, feature }
    }

    /// The least distance from a vertex of `a` to some faces of `b`, with its direction, its foot on `b`, and
    /// whether that is on a side.
    #[inline(always)]
    fn nearest_on_b(&self, faces: Range<usize>) -> (f32, Vec2, Vec2, bool) {
        let mut best = (f32::INFINITY, Vec2::X, Vec2::ZERO, false);
        for vertex in self.vertices_seen_from_b().take(if faces.is_empty() { 0 } else { usize::MAX }) {
            for face in faces.clone() {
                let ((normal, level), [start, end]) = (self.b.plane(face), self.b.ends(face));
                let height = normal.dot(vertex) - level;
                let (before, beyond) =
                    (normal.perp_dot(vertex - start) < 0.0, normal.perp_dot(vertex - end) > 0.0);
                let found = if before || beyond {
                    let foot = if before { start } else { end };
                    (vertex.distance_squared(foot), vertex - foot, foot, false)
                } else {
                    (height * height, normal * height.signum(), vertex - normal * height, true)
                };
                best = if found.0 < best.0 { found } else { best };
            }
        }
        let (distance, away, foot, on_side) = (best.0.sqrt(), best.1, best.2, best.3);
        let normal = if on_side { away } else { away / distance };
        (distance, self.rotation_b * normal, self.rotation_b * foot, on_side)
    }

    /// Where the endless line along `by` first brings the cores within `distance`.
    #[inline]
    pub(super) fn entry(&self, by: Vec2, distance: f32) -> Option<Entry> {
        if self.are_points() {
            let (time, normal) = enter_circle(self.offset, by, distance)?;
            return Some(Entry { time, normal, point: Vec2::ZERO, on_end: true });
        }
        let on_b = self.entry_into_b(by, distance, true);
        let on_a = (self.a.sides() > 0).then(|| self.flipped().entry_into_b(-by, distance, false)).flatten();
        let on_a = on_a.map(|Entry { time, normal, point, on_end }| Entry {
            time,
            normal: -normal,
            point: self.offset + by * time + point + normal * distance,
            on_end,
        });
        match (on_b, on_a) {
            (Some(on_b), Some(on_a)) => Some(if on_a.time < on_b.time { on_a } else { on_b }),
            (on_b, on_a) => on_b.or(on_a),
        }
    }

    fn entry_into_b(&self, by: Vec2, distance: f32, with_ends: bool) -> Option<Entry> {
        let by = self.rotation_b.inverse() * by;
        let parallel = super::cast::PARALLEL * by.abs().element_sum();
        let mut first = Entry { time: f32::INFINITY, normal: Vec2::X, point: Vec2::ZERO, on_end: false };
        for vertex in self.vertices_seen_from_b() {
            for face in 0..self.b.sides() {
                let (normal, level) = self.b.plane(face);
                if normal.dot(by) < -parallel {
                    let time = (level + distance - normal.dot(vertex)) / normal.dot(by);
                    let (at, [start, end]) = (vertex + by * time, self.b.ends(face));
                    if time < first.time
                        && normal.perp_dot(at - start) >= 0.0
                        && normal.perp_dot(at - end) <= 0.0
                    {
                        first = Entry { time, normal, point: at - normal * distance, on_end: false };
                    }
                }
            }
            for point in self.b.vertices().take(if with_ends { usize::MAX } else { 0 }) {
                if let Some((time, normal)) = enter_circle(vertex - point, by, distance)
                    && time < first.time
                {
                    first = Entry { time, normal, point, on_end: true };
                }
            }
        }
        let (normal, point) = (self.rotation_b * first.normal, self.rotation_b * first.point);
        (first.time < f32::INFINITY).then_some(Entry { normal, point, ..first })
    }
}

/// When the line from `start` along `by` enters a circle around the origin, and the normal there.
///
/// Works from the line's nearest point to the centre: the school formula cancels badly for long lines.
#[inline]
fn enter_circle(start: Vec2, by: Vec2, radius: f32) -> Option<(f32, Vec2)> {
    let (speed_squared, across) = (by.length_squared(), by.perp_dot(start));
    let along_squared = radius * radius * speed_squared - across * across;
    (along_squared > 0.0).then(|| {
        let (along, per_speed_squared) = (along_squared.sqrt(), 1.0 / speed_squared);
        let normal = (by.perp() * across - by * along) * (per_speed_squared / radius);
        (-(start.dot(by) + along) * per_speed_squared, normal)
    })
}
