//! Which way a body is to leave what it starts in.
//!
//! The shortest way out of one wall may lie in another, or through it: a box that grows in a corner is nearest to
//! being clear over the end of a side. So a way must end clear of every wall, and take the body's centre across none.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{Scene, Solver, ease::Guard, one_way::is_one_way};
use crate::{
    collision::slot::{Relation, Role, SlotId},
    geometry::{
        bounds::Bounds,
        form::{Moving, piece_pairs},
        overlap::{Obstacle, side_of, way_out},
        pair::{Pair, Separation},
        path::Path,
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
        let (centre, is_one_piece) = (self.centre_of(body, bounds), planes.len() == 1);
        // Of a single convex wall, the shortest way out is right whichever side the centre is on.
        let except =
            Some(first.wall).filter(|&wall| is_one_piece && scene.registry[wall].form.convex().is_some());
        let in_the_way = |shift| {
            let barrier = self.barrier(scene, body, centre, shift, except);
            barrier.or_else(|| self.deepest_wall(scene, body, shift))
        };
        let is_one_wall = is_one_piece
            || self.easing.burials.len() == 1 && self.easing.way_out(first.part, first.wall).is_some();
        // A long way out of a wedge is taken. A body that is too big for its corridor does not drift to the far end.
        let near = f64::from(bounds.half_size().length()) + deepest.length();
        let helps =
            |shift: &DVec2| shift.length() <= near || shift.normalize().dot(deepest.normalize()) > 0.01;
        let shift = if is_one_wall && in_the_way(deepest).is_none() {
            Some(deepest)
        } else {
            way_out(8.0 * near, in_the_way).filter(helps)
        };
        for index in 0..self.easing.burials.len() {
            let Burial { part, wall, .. } = self.easing.burials[index];
            self.guard_detour(scene, part, wall, shift.unwrap_or_default());
            self.guard_centre(scene, part, wall, centre, shift.unwrap_or_default());
        }
        // With no way out, it still goes as far as it can from a single wall.
        shift.unwrap_or(if is_one_piece { deepest } else { DVec2::ZERO })
    }

    /// The shortest shift that takes one body clear of all the parts of another.
    pub(super) fn way_out_of_body(&mut self, scene: &Scene, [a, b]: [usize; 2]) -> Option<DVec2> {
        let bodies = [a, b].map(|part| self.parts[part].body);
        if !self.easing.between_bodies.contains_key(&bodies) {
            let way = way_out(f64::INFINITY, |shift| {
                let pairs = self.body_of(a).part_indices().flat_map(|part| {
                    let bounds = self.parts[part].start_bounds.moved(shift.as_vec2());
                    let others = self.parts[self.body_of(b).part_indices()].iter();
                    others
                        .filter(move |other| other.start_bounds.overlaps(bounds))
                        .map(move |other| (part, other.slot))
                });
                self.deepest_of(scene, pairs, shift)
            });
            self.easing.between_bodies.extend([(bodies, way), ([bodies[1], bodies[0]], way.map(|way| -way))]);
        }
        let way = self.easing.between_bodies[&bodies]?;
        self.guard_detour(scene, a, self.parts[b].slot, way);
        self.guard_detour(scene, b, self.parts[a].slot, -way);
        Some(way)
    }

    fn start_bounds_of(&self, scene: &Scene, body: usize) -> Bounds {
        let bounds = |part| self.moving(scene, part, 0.0).at_start().bounds().0;
        self.bodies[body].part_indices().map(bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// A body's origin, which stays put as it grows, unless that is near the edge of its bounds.
    fn centre_of(&self, body: usize, bounds: Bounds) -> DVec2 {
        let (origin, middle) = (self.bodies[body].start, bounds.centre().as_dvec2());
        let is_central = (origin - middle).abs().cmple(0.5 * bounds.half_size().as_dvec2()).all();
        if is_central { origin } else { middle }
    }

    /// What nothing shifts within some bounds, in a fixed order.
    fn walls_in(scene: &Scene, bounds: Bounds) -> SmallVec<[SlotId; 8]> {
        let mut walls = SmallVec::<[SlotId; 8]>::new();
        scene.registry.resting().overlapping(bounds, |wall| walls.push(wall));
        walls.retain(|wall| scene.registry[*wall].role != Role::Mover);
        walls.sort_unstable_by_key(|&wall| scene.registry[wall].rank);
        walls
    }

    fn is_barred_by(&self, scene: &Scene, part: usize, other: SlotId) -> bool {
        self.relation(scene, part, other) == Relation::Solid
            && !is_one_way([self.parts[part].slot, other].map(|id| &scene.registry[id]))
    }

    /// The piece of wall that a body is deepest in once it is shifted.
    fn deepest_wall(&self, scene: &Scene, body: usize, shift: DVec2) -> Option<Obstacle> {
        let parts = self.bodies[body].part_indices();
        let reach = self.margins(scene, parts.start).reach();
        let walls =
            Self::walls_in(scene, self.start_bounds_of(scene, body).moved(shift.as_vec2()).grown(reach));
        self.deepest_of(scene, parts.flat_map(|part| walls.iter().map(move |&wall| (part, wall))), shift)
    }

    fn deepest_of(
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

    /// A piece of wall that a shift would take the centre into, other than of `except`.
    fn barrier(
        &self,
        scene: &Scene,
        body: usize,
        centre: DVec2,
        shift: DVec2,
        except: Option<SlotId>,
    ) -> Option<Obstacle> {
        let parts = self.bodies[body].part_indices();
        let skin = self.margins(scene, parts.start).tolerance;
        let start = Bounds { min: centre.as_vec2(), max: centre.as_vec2() }.grown(2.0 * skin);
        let bars = |&wall: &SlotId| {
            Some(wall) != except && parts.clone().any(|part| self.is_barred_by(scene, part, wall))
        };
        let mut walls = Self::walls_in(scene, start.swept(shift.as_vec2())).into_iter().filter(bars);
        walls.find_map(|wall| Obstacle::barrier(centre, shift, &scene.registry[wall].at_rest(), skin))
    }

    /// Where a piece's nearest face would bar the way out, the face that the way leaves by holds in its place.
    fn guard_detour(&mut self, scene: &Scene, part: usize, other: SlotId, shift: DVec2) {
        let [a, b] = self.at_start(scene, part, other);
        let Some(way) = shift.try_normalize() else { return };
        if a.form.has_seams() || b.form.has_seams() {
            return self.easing.reroute(part, other, shift);
        }
        let out = Moving { path: Path { pivot: a.path.pivot + shift, ..a.path }, ..a };
        piece_pairs(&a, &b, 0.0, |of_a, of_b, _| {
            let [now, then] = [a, out].map(|a| Pair::new(of_a, &a.path, of_b, &b.path).separation());
            if now.gap < 0.0 && now.normal.as_dvec2().dot(way) < -0.01 {
                let instead_of = b.form.pieces().element_offset(of_b);
                self.easing.guards.push(Guard { part, other, way: then.normal.as_dvec2(), instead_of });
            }
        });
    }

    /// Where a shift does not leave a piece by the nearest face, that face alone would let the body walk on
    /// through. It is then held on the side where its centre is too.
    fn guard_centre(&mut self, scene: &Scene, part: usize, wall: SlotId, centre: DVec2, shift: DVec2) {
        let ([a, b], buried) = (self.at_start(scene, part, wall), self.margins(scene, part).buried());
        if b.form.has_seams() {
            return;
        }
        let (shift, way) = (shift.as_vec2(), shift.normalize_or_zero().as_vec2());
        piece_pairs(&a, &b, 0.0, |of_a, of_b, _| {
            let Separation { gap, normal, .. } = Pair::new(of_a, &a.path, of_b, &b.path).separation();
            let is_held = !a.form.has_seams() && gap + normal.dot(shift).max(0.0) >= -buried;
            if gap < -buried
                && !is_held
                && let Some(side) = side_of(centre, of_b, &b.path)
                && side.dot(way) > -0.01
                && (shift != Vec2::ZERO || side.dot(normal) > -0.9)
            {
                self.easing.guards.push(Guard { part, other: wall, way: side.as_dvec2(), instead_of: None });
            }
        });
    }
}
