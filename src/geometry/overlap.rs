//! The shortest way out of an overlap with several convex pieces at once.
//!
//! To be clear of a piece is to be beyond one of its faces. The search tries each face of a piece that
//! is still in the way, always going on from the shortest shift so far, so the first shift that is clear
//! of everything is the shortest.

use bevy::{math::DVec2, prelude::*};

use super::{
    cast::Levels,
    form::{Moving, piece_pairs},
    pair::{Pair, Separation},
    planes::{HalfPlane, nearest_allowed},
};

/// Bounds the time of one search.
const MOST_TRIES: usize = 512;

/// A piece that is in the way: how deep, and the half-planes of shifts that clear it.
pub(crate) struct Obstacle {
    depth: f32,
    exits: Vec<HalfPlane>,
}

impl Obstacle {
    /// The piece of `b` that `a` is deepest in once shifted, taking them to need `clearance` between them.
    pub fn deepest(a: &Moving, b: &Moving, shift: DVec2, clearance: f32) -> Option<Self> {
        let (mut a, b) = (a.at_start(), b.at_start());
        a.path.pivot += shift;
        let mut deepest: Option<(f32, Pair, Separation)> = None;
        piece_pairs(&a, &b, clearance, |of_a, of_b, _| {
            let pair = Pair::new(of_a, &a.path, of_b, &b.path);
            let separation = pair.separation();
            let depth = clearance - separation.gap;
            // A curve is left along ever more tangents, so it gets a coarser end than a face does.
            let enough =
                if clearance > 0.0 { 0.5 * clearance } else { 2.0 * pair.rounding() + 1e-4 * pair.radius() };
            if depth > deepest.map_or(enough, |(deepest, ..)| deepest) {
                deepest = Some((depth, pair, separation));
            }
        });
        let (depth, pair, separation) = deepest?;
        let mut exits = Vec::new();
        let faces = pair.axes().map(|(_, normal, gap)| (normal, gap));
        for (normal, gap) in [(separation.normal, separation.gap)].into_iter().chain(faces) {
            add_exit(&mut exits, normal, |normal| normal.dot(shift) + f64::from(clearance - gap));
        }
        Some(Self { depth, exits })
    }

    /// A piece that a shift must stay on its own side of.
    pub fn barrier(pair: &Pair, levels: Levels) -> Self {
        let Separation { normal, gap, .. } = pair.separation();
        let mut exits = Vec::<HalfPlane>::new();
        let faces = pair.axes().map(|(_, normal, gap)| (normal, gap)).filter(|&(_, gap)| gap >= levels.deep);
        for (normal, gap) in [(normal, gap)].into_iter().chain(faces) {
            add_exit(&mut exits, normal, |_| (levels.touch - gap).min(0.0).into());
        }
        Self { depth: 0.0, exits }
    }

    pub fn depth(&self) -> f32 {
        self.depth
    }

    /// Drops the exits that lead through the piece and out of its far side.
    pub fn near_side(mut self, way_out: DVec2) -> Self {
        self.exits.retain(|exit| exit.normal.dot(way_out) > -0.01);
        self
    }
}

/// Adds an exit, unless there is one that way already.
fn add_exit(exits: &mut Vec<HalfPlane>, normal: Vec2, least: impl Fn(DVec2) -> f64) {
    if exits.iter().all(|exit| exit.normal.distance_squared(normal.as_dvec2()) > 1e-10) {
        let normal = normal.as_dvec2().normalize();
        exits.push(HalfPlane { normal, least: least(normal) });
    }
}

/// The way from `b` to the centre of `a`, unless that is inside `b`.
pub(crate) fn side_of_centre(pair: &Pair) -> Option<Vec2> {
    let centre = pair.a.middle();
    let separation = Pair::<true> { a: &centre, ..*pair }.separation();
    (separation.gap > 0.0).then_some(separation.normal)
}

/// The side of `b` that `a` belongs on, of two that overlap: that of its centre, unless most of it is across.
pub(crate) fn home_side(pair: &Pair) -> Option<Vec2> {
    side_of_centre(pair).filter(|side| side.dot(pair.separation().normal) > -0.9)
}

/// The shortest shift at which `in_the_way` finds nothing, unless the search runs out.
pub(crate) fn way_out(mut in_the_way: impl FnMut(DVec2) -> Option<Obstacle>) -> Option<DVec2> {
    let mut open = vec![(DVec2::ZERO, Vec::<HalfPlane>::new())];
    for _ in 0..MOST_TRIES {
        let length = |index: &usize| open[*index].0.length_squared();
        let shortest = (0..open.len()).min_by(|a, b| length(a).total_cmp(&length(b)))?;
        let (shift, mut planes) = open.swap_remove(shortest);
        let Some(obstacle) = in_the_way(shift) else { return Some(shift) };
        for exit in obstacle.exits.into_iter().take(MOST_TRIES / 16) {
            planes.push(exit);
            if let Some(shift) = nearest_allowed(DVec2::ZERO, planes.iter().copied()) {
                open.push((shift, planes.clone()));
            }
            planes.pop();
        }
    }
    None
}

/// The shortest shift of `a` that leaves `clearance` to `b`. If the search runs out, the shortest that
/// clears their bounds.
pub(crate) fn way_out_of(a: &Moving, b: &Moving, clearance: f32) -> DVec2 {
    way_out(|shift| Obstacle::deepest(a, b, shift, clearance)).unwrap_or_else(|| {
        let [a, b] = [a, b].map(|side| side.at_start().bounds().0);
        let (up, down) = (b.max - a.min, b.min - a.max);
        let ways = [up.with_y(0.0), up.with_x(0.0), down.with_y(0.0), down.with_x(0.0)];
        ways.into_iter()
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or(up)
            .as_dvec2()
    })
}
