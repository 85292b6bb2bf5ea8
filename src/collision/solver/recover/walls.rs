//! Which way a body is to leave the walls that it starts in.
//!
//! The shortest way out of one wall may lie in another, or through it: a box that grows in a corner is nearest to
//! being clear over the end of a side. So a way must end clear of every wall, and take the body's centre across none.
//! It may be deeper at first. For a body of several colliders it clears them all.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::Leaving;
use crate::collision::solver::{Exit, State};
use crate::collision::{Margins, Slot};
use crate::geometry::{Bounds, FASTEST_ESCAPE, HalfPlane, Obstacle, nearest_allowed, overlap};

/// A burial that is this share as deep as the deepest counts as much.
const AS_DEEP: f64 = 0.9;
/// Directions whose cosine is nearer to zero than this are at right angles.
const SQUARE: f64 = 0.01;

/// The walls that a body has sunk into.
#[derive(Default)]
pub struct Sunk {
    /// The shifts that clear each piece.
    pub planes: SmallVec<[HalfPlane; 4]>,
    /// Those of the planes that lift it out of a one-way wall that it is buried in.
    pub lifts: Vec<HalfPlane>,
    /// For each wall that a part is deep in, the shortest way out of that alone, and whether that is among seams.
    pub burials: Vec<(DVec2, bool)>,
}

/// The shortest shift that clears every wall that a body is in. The body is then let take it.
pub fn way_out(state: &mut State, body: usize, sunk @ Sunk { planes, burials, .. }: &Sunk) -> DVec2 {
    let Some(deepest) = burials.iter().map(|it| it.0).max_by(|a, b| a.length().total_cmp(&b.length())) else {
        // In a corridor that fits exactly, the two sides ask for opposite shifts.
        let furthest = FASTEST_ESCAPE * planes.iter().map(|plane| plane.least).fold(0.0, f64::max);
        let shift = nearest_allowed(DVec2::ZERO, planes.iter().copied());
        return shift.filter(|shift| shift.length() <= furthest).unwrap_or_default();
    };
    let buried @ Buried { leaving, centre, .. } = Buried::new(state, body);
    if let Some(way) = buried.way_out(sunk, deepest) {
        state.overlaps.note(body).escape = way.as_vec2();
        leaving.open(state, way);
        return way;
    }
    for couple in leaving.couples(state, |bounds| bounds).iter().filter(|it| !it.slots[1].form.has_seams()) {
        state.overlaps.open(state.bodies, couple, Exit::Side(centre));
    }
    // It still goes as far as it can from a single wall.
    if planes.len() == 1 { deepest } else { DVec2::ZERO }
}

/// A body where it starts.
#[derive(Clone, Copy)]
struct Buried<'s> {
    state: &'s State<'s>,
    leaving: Leaving,
    bounds: Bounds,
    centre: DVec2,
    margins: Margins,
}

impl<'s> Buried<'s> {
    /// Its centre is its origin, which stays put as it grows or mirrors, unless that is both outside it and off its middle.
    fn new(state: &'s State, body: usize) -> Self {
        let (parts, origin) = (state[body].parts(), state[body].start.as_dvec2());
        let bounds = parts.clone().map(|part| state.bounds(part, 0.0)).fold(Bounds::EMPTY, Bounds::union);
        let (middle, margins) = (bounds.centre().as_dvec2(), state.margins(parts.start));
        let shape = |part| state.moving(part, 0.0);
        // An origin on its outline, as at a sprite's feet, was on its own side of every wall before it mirrored.
        let was_clear = |part: usize| {
            Obstacle::around(origin, DVec2::ZERO, &shape(part), margins.buried()).is_some()
                && state.scene.registry.rescaled.contains(&state.part(part).slot)
        };
        let is_central = (origin - middle).abs().cmple(0.5 * bounds.half_size().as_dvec2()).all();
        let holds_origin = |part| overlap::is_inside(origin, &shape(part), margins.buried());
        let centre = match is_central || parts.clone().any(holds_origin) {
            true => origin,
            false if parts.clone().any(was_clear) => origin.move_towards(middle, margins.groove().into()),
            false => middle,
        };
        Self { state, leaving: Leaving(body, None), bounds, centre, margins }
    }

    fn way_out(&self, Sunk { planes, lifts, burials }: &Sunk, deepest: DVec2) -> Option<DVec2> {
        let &Self { state, leaving, bounds, centre, .. } = self;
        let in_the_way = |shift| {
            let barrier = self.barrier(centre, shift, |_| true);
            barrier.or_else(|| Obstacle::under(lifts, shift)).or_else(|| leaving.deepest(state, shift))
        };
        // A long way out of a wedge is taken. A body that is too big for its corridor does not drift to the far end.
        let reach = f64::from(bounds.half_size().length()) + centre.distance(bounds.centre().as_dvec2());
        let near = reach + deepest.length();
        let helps = |shift: &DVec2| {
            let mut deep = burials.iter().filter(|it| it.0.length() >= AS_DEEP * deepest.length());
            shift.length() <= near || deep.all(|it| shift.normalize().dot(it.0.normalize()) > SQUARE)
        };
        let is_one_wall = planes.len() == 1 || matches!(burials[..], [(_, true)]);
        if is_one_wall && in_the_way(deepest).is_none() {
            Some(deepest)
        } else if let Some(around) = self.wall_around(DVec2::ZERO) {
            self.way_out_from_within(around, 2.0 * near)
        } else {
            overlap::way_out(FASTEST_ESCAPE * near, in_the_way).filter(helps)
        }
    }

    /// For a body whose centre is in a wall. It may cross the solids that join that, until it first comes out.
    fn way_out_from_within(&self, around: Obstacle, near: f64) -> Option<DVec2> {
        let is_barred = |shift: DVec2| {
            let (way, length) = shift.normalize_and_length();
            let out = overlap::way_out_along(way, length, |it| self.wall_around(it)).unwrap_or(shift);
            self.barrier(self.centre, shift, |wall| !wall.form.has_inside()).is_some()
                || self.barrier(self.centre + out, shift - out, |_| true).is_some()
        };
        let deepest = |shift| self.leaving.deepest(self.state, shift);
        let in_the_way = |shift| deepest(shift).or_else(|| is_barred(shift).then(Obstacle::dead_end));
        // Deep in a block of tiles there are too many ways to try, and the straight ones will do.
        let shorter = |best: Option<DVec2>, side| {
            let furthest = best.map_or(f64::INFINITY, DVec2::length);
            overlap::way_out_along(side, furthest, deepest).filter(|&shift| !is_barred(shift)).or(best)
        };
        overlap::way_out(near, in_the_way).or_else(|| around.sides().fold(None, shorter))
    }

    /// The walls that bar any of its parts, near the way of a point.
    fn walls_along(&self, from: DVec2, shift: DVec2) -> impl Iterator<Item = &'s Slot> {
        let &Self { state, leaving, margins, .. } = self;
        let way = Bounds::around(from.as_vec2(), Vec2::splat(2.0 * margins.tolerance)).swept(shift.as_vec2());
        let walls = state[leaving.0].parts().flat_map(move |part| leaving.barring(state, part, way));
        walls.map(|wall| state.collider(wall))
    }

    /// A piece of the walls that count, which a shift would take a point into.
    fn barrier(&self, from: DVec2, shift: DVec2, counts: fn(&&Slot) -> bool) -> Option<Obstacle> {
        let mut walls = self.walls_along(from, shift).filter(counts);
        walls.find_map(|wall| Obstacle::barrier(from, shift, &wall.at_rest(), self.margins.tolerance))
    }

    /// A solid piece of wall that the centre is in once it is shifted.
    fn wall_around(&self, shift: DVec2) -> Option<Obstacle> {
        let mut walls = self.walls_along(self.centre + shift, DVec2::ZERO).filter(|it| it.form.has_inside());
        walls.find_map(|wall| Obstacle::around(self.centre, shift, &wall.at_rest(), self.margins.tolerance))
    }
}
