//! Which way a body is to leave what it starts in.
//!
//! The shortest way out of one wall may lie in another, or through it: a box that grows in a corner is nearest to
//! being clear over the end of a side. So a way must end clear of every wall, and take the body's centre across none.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::{Scene, Solver, one_way::is_one_way};
use crate::{
    collision::slot::{Relation, Role, SlotId},
    geometry::{
        bounds::Bounds,
        overlap::{Obstacle, is_inside, way_out, way_out_along},
        planes::nearest_allowed,
    },
};

/// A part that is deep in a wall.
#[derive(Clone, Copy)]
pub(super) struct Burial {
    pub part: usize,
    pub wall: SlotId,
    /// The shortest way out of that wall alone.
    pub way: DVec2,
}

impl Solver {
    /// The shortest shift that clears every wall that a body is in.
    pub(super) fn way_out_of_walls(&mut self, scene: &Scene, body: usize) -> DVec2 {
        let (planes, ways) = (&self.easing.planes, self.easing.burials.iter().map(|burial| burial.way));
        let Some(deepest) = ways.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else {
            // In a corridor that fits exactly, the two sides ask for opposite shifts.
            let deepest = planes.iter().map(|plane| plane.least).fold(0.0, f64::max);
            let shift = nearest_allowed(DVec2::ZERO, planes.iter().copied());
            return shift
                .filter(|shift| shift.length_squared() <= 64.0 * deepest * deepest)
                .unwrap_or_default();
        };
        let (bounds, first) = (self.start_bounds_of(scene, body), self.easing.burials[0]);
        let (centre, is_one_piece) = (self.centre_of(scene, body, bounds), planes.len() == 1);
        let in_the_way = |shift| {
            let barrier = self.barrier(scene, body, centre, shift, |_| true);
            let ledge = || Obstacle::under(&self.easing.lifts, shift);
            barrier.or_else(ledge).or_else(|| self.deepest_wall(scene, body, shift))
        };
        let is_one_wall = is_one_piece
            || self.easing.burials.len() == 1 && self.easing.way_out(first.part, first.wall).is_some();
        // A long way out of a wedge is taken. A body that is too big for its corridor does not drift to the far end.
        let reach = f64::from(bounds.half_size().length()) + centre.distance(bounds.centre().as_dvec2());
        let near = reach + deepest.length();
        let helps = |shift: &DVec2| {
            let ways = self.easing.burials.iter().map(|burial| burial.way);
            let mut deep = ways.filter(|way| way.length() >= 0.9 * deepest.length());
            shift.length() <= near || deep.all(|way| shift.normalize().dot(way.normalize()) > 0.01)
        };
        let shift = if is_one_wall && in_the_way(deepest).is_none() {
            Some(deepest)
        } else if self.wall_around(scene, body, centre, DVec2::ZERO).is_some() {
            self.way_out_from_within(scene, body, centre, 2.0 * near)
        } else {
            way_out(8.0 * near, in_the_way).filter(helps)
        };
        self.guard_escape(scene, body, centre, shift.unwrap_or_default());
        // With no way out, it still goes as far as it can from a single wall.
        shift.unwrap_or(if is_one_piece { deepest } else { DVec2::ZERO })
    }

    /// For a body whose centre is in a wall. It may cross the solids that join that, until it first comes out.
    fn way_out_from_within(&self, scene: &Scene, body: usize, centre: DVec2, near: f64) -> Option<DVec2> {
        let is_barred = |shift: DVec2| {
            let within = |shift| self.wall_around(scene, body, centre, shift);
            let out = way_out_along(shift.normalize_or_zero(), shift.length(), within).unwrap_or(shift);
            let is_thin = |wall: SlotId| !scene.registry[wall].form.has_inside();
            self.barrier(scene, body, centre, shift, is_thin).is_some()
                || self.barrier(scene, body, centre + out, shift - out, |_| true).is_some()
        };
        let in_the_way = |shift| self.deepest_wall(scene, body, shift);
        let nearby =
            way_out(near, |shift| in_the_way(shift).or_else(|| is_barred(shift).then(Obstacle::dead_end)));
        // Deep in a block of tiles there are too many ways to try, and the straight ones will do.
        nearby.or_else(|| {
            self.wall_around(scene, body, centre, DVec2::ZERO)?.sides().fold(
                None,
                |best: Option<DVec2>, side| {
                    let furthest = best.map_or(f64::INFINITY, DVec2::length);
                    way_out_along(side, furthest, in_the_way).filter(|&shift| !is_barred(shift)).or(best)
                },
            )
        })
    }

    pub(super) fn start_bounds_of(&self, scene: &Scene, body: usize) -> Bounds {
        let bounds = |part| self.moving(scene, part, 0.0).at_start().bounds().0;
        self.bodies[body].part_indices().map(bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// A body's origin, which stays put as it grows or mirrors, unless that is both outside it and off its middle.
    fn centre_of(&self, scene: &Scene, body: usize, bounds: Bounds) -> DVec2 {
        let (origin, middle) = (self.bodies[body].start, bounds.centre().as_dvec2());
        let is_central = (origin - middle).abs().cmple(0.5 * bounds.half_size().as_dvec2()).all();
        let parts = self.bodies[body].part_indices();
        let (margins, shape) = (self.margins(scene, parts.start), |part| self.moving(scene, part, 0.0));
        if is_central || parts.clone().any(|part| is_inside(origin, &shape(part), margins.buried())) {
            return origin;
        }
        // An origin on its outline, as at a sprite's feet, was on its own side of every wall before it mirrored.
        let was_clear = |part: usize| {
            Obstacle::around(origin, DVec2::ZERO, &shape(part), margins.buried()).is_some()
                && scene.registry.rescaled.contains(&self.parts[part].slot)
        };
        let inward = origin.move_towards(middle, margins.groove().into());
        if parts.clone().any(was_clear) { inward } else { middle }
    }

    /// What nothing shifts within some bounds, in a fixed order.
    pub(super) fn walls_in(scene: &Scene, bounds: Bounds) -> SmallVec<[SlotId; 8]> {
        let mut walls = SmallVec::<[SlotId; 8]>::new();
        scene.registry.resting().overlapping(bounds, |wall| walls.push(wall));
        walls.retain(|wall| scene.registry[*wall].role != Role::Mover);
        walls.sort_unstable_by_key(|&wall| scene.registry[wall].rank);
        walls
    }

    pub(super) fn is_barred_by(&self, scene: &Scene, part: usize, other: SlotId) -> bool {
        self.relation(scene, part, other) == Relation::Solid
            && !is_one_way([self.parts[part].slot, other].map(|id| &scene.registry[id]))
    }

    /// The piece of wall that a body is deepest in once it is shifted.
    pub(super) fn deepest_wall(&self, scene: &Scene, body: usize, shift: DVec2) -> Option<Obstacle> {
        let parts = self.bodies[body].part_indices();
        let reach = self.margins(scene, parts.start).reach();
        let walls =
            Self::walls_in(scene, self.start_bounds_of(scene, body).moved(shift.as_vec2()).grown(reach));
        self.deepest_of(scene, parts.flat_map(|part| walls.iter().map(move |&wall| (part, wall))), shift)
    }

    pub(super) fn deepest_of(
        &self,
        scene: &Scene,
        pairs: impl Iterator<Item = (usize, SlotId)>,
        shift: DVec2,
    ) -> Option<Obstacle> {
        let obstacles = pairs.filter(|&(part, other)| self.is_barred_by(scene, part, other)).filter_map(
            |(part, other)| {
                let ([a, b], margins) = (self.at_start(scene, part, other), self.margins(scene, part));
                let contact =
                    margins.blocking(&scene.registry[self.parts[part].slot], &scene.registry[other]);
                Obstacle::blocking(&a, &b, shift, contact)
            },
        );
        obstacles.max_by(|a, b| a.depth().total_cmp(&b.depth()))
    }

    /// The walls that bar any part of a body, near the way of its centre.
    fn walls_along(
        &self,
        scene: &Scene,
        body: usize,
        centre: DVec2,
        shift: DVec2,
    ) -> (SmallVec<[SlotId; 8]>, f32) {
        let parts = self.bodies[body].part_indices();
        let skin = self.margins(scene, parts.start).tolerance;
        let start = Bounds { min: centre.as_vec2(), max: centre.as_vec2() }.grown(2.0 * skin);
        let mut walls = Self::walls_in(scene, start.swept(shift.as_vec2()));
        walls.retain(|wall| parts.clone().any(|part| self.is_barred_by(scene, part, *wall)));
        (walls, skin)
    }

    /// A piece of the walls that count, which a shift would take the centre into.
    pub(super) fn barrier(
        &self,
        scene: &Scene,
        body: usize,
        centre: DVec2,
        shift: DVec2,
        counts: impl Fn(SlotId) -> bool,
    ) -> Option<Obstacle> {
        let (walls, skin) = self.walls_along(scene, body, centre, shift);
        let mut walls = walls.into_iter().filter(|&wall| counts(wall));
        walls.find_map(|wall| Obstacle::barrier(centre, shift, &scene.registry[wall].at_rest(), skin))
    }

    /// A solid piece of wall that the centre is in once it is shifted.
    fn wall_around(&self, scene: &Scene, body: usize, centre: DVec2, shift: DVec2) -> Option<Obstacle> {
        let (walls, skin) = self.walls_along(scene, body, centre + shift, DVec2::ZERO);
        let walls = walls.into_iter().map(|wall| scene.registry[wall].at_rest());
        walls
            .filter(|wall| wall.form.has_inside())
            .find_map(|wall| Obstacle::around(centre, shift, &wall, skin))
    }
}
