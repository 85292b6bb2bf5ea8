//! Which way a body is to leave the walls that it starts in.
//!
//! The shortest way out of one wall may lie in another, or through it: a box that grows in a corner is nearest to
//! being clear over the end of a side. So a way must end clear of every wall, and take the body's centre across none.
//! It may be deeper at first. For a body of several colliders it clears them all.

use bevy::{math::DVec2, prelude::*};

use super::{guards::SQUARE, guards::guard_centre, guards::guard_detour, measure::deepest};
use crate::collision::solver::{Colliders, State, narrow::seams::flat_touches, nearby};
use crate::collision::{Margins, Slot, SlotId};
use crate::geometry::{
    Bounds, FASTEST_ESCAPE, HalfPlane, Obstacle, Touch, nearest_allowed, overlap::is_inside,
    overlap::way_out, overlap::way_out_along,
};

/// A burial that is this share as deep as the deepest counts as much.
const AS_DEEP: f64 = 0.9;

/// A part that is deep in a wall.
#[derive(Clone, Copy)]
pub struct Burial {
    pub part: usize,
    pub wall: SlotId,
    /// The shortest way out of that wall alone.
    pub way: DVec2,
}

/// The walls that a body has sunk into.
#[derive(Default)]
pub struct Sunk {
    /// The shifts that clear each piece.
    pub planes: Vec<HalfPlane>,
    /// Those of the planes that lift it out of a one-way wall that it is buried in.
    pub lifts: Vec<HalfPlane>,
    pub burials: Vec<Burial>,
}

impl Sunk {
    pub fn clear(&mut self) {
        self.planes.clear();
        self.lifts.clear();
        self.burials.clear();
    }
}

/// The shortest shift that clears every wall that a body is in. The body is then let take it.
pub fn of_walls(state: &mut State, body: usize, sunk @ Sunk { planes, burials, .. }: &Sunk) -> DVec2 {
    let ways = burials.iter().map(|burial| burial.way);
    let Some(deepest) = ways.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else {
        // In a corridor that fits exactly, the two sides ask for opposite shifts.
        let furthest = FASTEST_ESCAPE * planes.iter().map(|plane| plane.least).fold(0.0, f64::max);
        let shift = nearest_allowed(DVec2::ZERO, planes.iter().copied());
        return shift.filter(|shift| shift.length() <= furthest).unwrap_or_default();
    };
    let buried = Buried::new(state, body);
    let (Buried { bounds, centre, margins, .. }, found) = (buried, buried.way_out(sunk, deepest));
    let shift = found.unwrap_or_default();
    burials.iter().for_each(|burial| guard_centre(state, burial.part, burial.wall, centre, shift.as_vec2()));
    state.overlaps.note(body).escape = shift.as_vec2();
    let stride = shift.clamp_length_max(Margins::easing(state.scene.tolerance, state.scene.seconds));
    let (nearby, reach) =
        (walls_in(state, bounds.swept(stride.as_vec2()).grown(margins.reach())), margins.reach());
    for part in state[body].parts().filter(|_| shift != DVec2::ZERO) {
        let (mut walls, mut around) = (nearby.clone(), Vec::new());
        walls.retain(|wall| state.bars(part, *wall));
        walls.iter().for_each(|&wall| {
            flat_touches(&state.couple(part, wall, 0.0), -reach, |touch| around.push(touch))
        });
        let is_joined = |touch: Touch| around.iter().any(|beside| touch.goes_on_from(beside, reach));
        walls.into_iter().for_each(|wall| guard_detour(state, part, wall, shift, is_joined));
    }
    // With no way out, it still goes as far as it can from a single wall.
    found.unwrap_or(if planes.len() == 1 { deepest } else { DVec2::ZERO })
}

/// What nothing shifts within some bounds, in a fixed order.
fn walls_in(state: &State, bounds: Bounds) -> Colliders {
    let mut walls = nearby::resting(&state.scene, bounds);
    walls.retain(|wall| !state.collider(*wall).is_mover());
    walls
}

/// A body where it starts.
#[derive(Clone, Copy)]
struct Buried<'s> {
    state: &'s State<'s>,
    body: usize,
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
        let centre =
            if is_central || parts.clone().any(|part| is_inside(origin, &shape(part), margins.buried())) {
                origin
            } else if parts.clone().any(was_clear) {
                origin.move_towards(middle, margins.groove().into())
            } else {
                middle
            };
        Self { state, body, bounds, centre, margins }
    }

    fn way_out(&self, Sunk { planes, lifts, burials }: &Sunk, deepest: DVec2) -> Option<DVec2> {
        let in_the_way = |shift| {
            let barrier = self.barrier(self.centre, shift, |_| true);
            barrier.or_else(|| Obstacle::under(lifts, shift)).or_else(|| self.deepest_wall(shift))
        };
        let is_one_wall = planes.len() == 1
            || burials.len() == 1 && self.state.overlaps.way_out(burials[0].part, burials[0].wall).is_some();
        // A long way out of a wedge is taken. A body that is too big for its corridor does not drift to the far end.
        let reach = f64::from(self.bounds.half_size().length())
            + self.centre.distance(self.bounds.centre().as_dvec2());
        let near = reach + deepest.length();
        let helps = |shift: &DVec2| {
            let mut deep = burials.iter().filter(|burial| burial.way.length() >= AS_DEEP * deepest.length());
            shift.length() <= near
                || deep.all(|burial| shift.normalize().dot(burial.way.normalize()) > SQUARE.into())
        };
        if is_one_wall && in_the_way(deepest).is_none() {
            Some(deepest)
        } else if self.wall_around(DVec2::ZERO).is_some() {
            self.way_out_from_within(2.0 * near)
        } else {
            way_out(FASTEST_ESCAPE * near, in_the_way).filter(helps)
        }
    }

    /// For a body whose centre is in a wall. It may cross the solids that join that, until it first comes out.
    fn way_out_from_within(&self, near: f64) -> Option<DVec2> {
        let is_barred = |shift: DVec2| {
            let within = |shift| self.wall_around(shift);
            let out = way_out_along(shift.normalize_or_zero(), shift.length(), within).unwrap_or(shift);
            self.barrier(self.centre, shift, |wall| !wall.form.has_inside()).is_some()
                || self.barrier(self.centre + out, shift - out, |_| true).is_some()
        };
        let in_the_way = |shift| self.deepest_wall(shift);
        let nearby =
            way_out(near, |shift| in_the_way(shift).or_else(|| is_barred(shift).then(Obstacle::dead_end)));
        // Deep in a block of tiles there are too many ways to try, and the straight ones will do.
        nearby.or_else(|| {
            self.wall_around(DVec2::ZERO)?.sides().fold(None, |best: Option<DVec2>, side| {
                let furthest = best.map_or(f64::INFINITY, DVec2::length);
                way_out_along(side, furthest, in_the_way).filter(|&shift| !is_barred(shift)).or(best)
            })
        })
    }

    /// The piece of wall that it is deepest in once it is shifted.
    fn deepest_wall(&self, shift: DVec2) -> Option<Obstacle> {
        let walls = walls_in(self.state, self.bounds.moved(shift.as_vec2()).grown(self.margins.reach()));
        let parts = self.state[self.body].parts();
        deepest(self.state, parts.flat_map(|part| walls.iter().map(move |&wall| (part, wall))), shift)
    }

    /// The walls that bar any of its parts, near the way of a point.
    fn walls_along(&self, from: DVec2, shift: DVec2) -> impl Iterator<Item = &'s Slot> {
        let start = Bounds::around(from.as_vec2(), Vec2::splat(2.0 * self.margins.tolerance));
        let bars = |wall: &SlotId| self.state[self.body].parts().any(|part| self.state.bars(part, *wall));
        let walls = walls_in(self.state, start.swept(shift.as_vec2())).into_iter().filter(bars);
        walls.map(|wall| self.state.collider(wall))
    }

    /// A piece of the walls that count, which a shift would take a point into.
    fn barrier(&self, from: DVec2, shift: DVec2, counts: fn(&&Slot) -> bool) -> Option<Obstacle> {
        let mut walls = self.walls_along(from, shift).filter(counts);
        walls.find_map(|wall| Obstacle::barrier(from, shift, &wall.at_rest(), self.margins.tolerance))
    }

    /// A solid piece of wall that the centre is in once it is shifted.
    fn wall_around(&self, shift: DVec2) -> Option<Obstacle> {
        let mut walls =
            self.walls_along(self.centre + shift, DVec2::ZERO).filter(|wall| wall.form.has_inside());
        walls.find_map(|wall| Obstacle::around(self.centre, shift, &wall.at_rest(), self.margins.tolerance))
    }
}
