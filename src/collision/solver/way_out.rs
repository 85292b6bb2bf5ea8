//! Which way a body is to leave the walls that it starts in.
//!
//! The shortest way out of one wall may lie through another: a box that grows in a corner is nearest to being clear
//! over the end of a side. Such a way is passed over, and the body is held from going in by the way that it should leave.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{Scene, Solver, ease::Guard, one_way::is_one_way};
use crate::{
    collision::slot::{Relation, SlotId},
    geometry::{
        cast::{Cast, Contact, cast},
        convex::Convex,
        form::{Moving, piece_pairs},
        overlap::{Obstacle, home_side, side_of_centre, way_out},
        pair::Pair,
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
    /// The shortest shift that clears every wall that a body is in, without passing through one.
    pub(super) fn way_out_of_walls(&mut self, scene: &Scene, body: usize) -> DVec2 {
        let (planes, burials) = (&self.easing.planes, &self.easing.burials);
        let &[Burial { part, wall, way }, ..] = burials.as_slice() else {
            // In a corridor that fits exactly, the two sides ask for opposite shifts.
            let deepest = planes.iter().map(|plane| plane.least).fold(0.0, f64::max);
            let shift = nearest_allowed(DVec2::ZERO, planes.iter().copied());
            return shift
                .filter(|shift| shift.length_squared() <= 64.0 * deepest * deepest)
                .unwrap_or_default();
        };
        // A body that is too big for its corridor stays, rather than drift along to the far end.
        let size = |part| self.moving(scene, part, 0.0).form.bounds().half_size().length();
        let size = self.bodies[body].part_indices().map(size).fold(0.0, f32::max);
        let near = f64::from(size) + burials.iter().map(|burial| burial.way.length()).fold(0.0, f64::max);
        let is_single = planes.len() == 1 || burials.len() == 1 && self.easing.way_out(part, wall).is_some();
        let shortest =
            if is_single { Some(way) } else { way_out(|shift| self.deepest_burial(scene, shift, true)) };
        let shortest = shortest.filter(|shift| shift.length() <= 8.0 * near).unwrap_or_default();
        if self.barrier(scene, body, shortest, !is_single).is_none() {
            self.guard_burials(scene, shortest, false);
            return shortest;
        }
        let in_the_way = |shift| {
            self.barrier(scene, body, shift, true).or_else(|| self.deepest_burial(scene, shift, false))
        };
        let open = way_out(in_the_way).filter(|shift| shift.length() <= near);
        self.guard_burials(scene, open.unwrap_or_default(), open.is_some());
        // With no way out, it still goes as far as it can from a single wall.
        open.inspect(|&shift| self.easing.reroute(shift)).unwrap_or(if is_single { way } else { DVec2::ZERO })
    }

    /// Whether a part is a whole convex body, so that its centre tells which side of a wall the body is on.
    fn has_centre(&self, scene: &Scene, part: usize) -> bool {
        self.body_of(part).parts.len() == 1 && scene.registry[self.parts[part].slot].form.convex().is_some()
    }

    /// With `keeps_side`, no exit leads through a wall and out of its far side. A barrier sees to that otherwise.
    fn deepest_burial(&self, scene: &Scene, shift: DVec2, keeps_side: bool) -> Option<Obstacle> {
        let obstacles = self.easing.burials.iter().filter_map(|&Burial { part, wall, way }| {
            let [a, b] = self.at_start(scene, part, wall);
            let obstacle = Obstacle::deepest(&a, &b, shift, 0.1 * self.margins(scene, part).tolerance)?;
            Some(if b.form.has_seams() || !keeps_side && self.has_centre(scene, part) {
                obstacle
            } else {
                obstacle.near_side(way.normalize_or_zero())
            })
        });
        obstacles.max_by(|a, b| a.depth().total_cmp(&b.depth()))
    }

    /// A piece of wall that the body is not in, and that a shift would run into. With `keeps_centre`, also one
    /// that it is in, and that the shift would take its centre across.
    fn barrier(&self, scene: &Scene, body: usize, shift: DVec2, keeps_centre: bool) -> Option<Obstacle> {
        self.bodies[body].part_indices().find_map(|part| {
            let mut walls = SmallVec::<[SlotId; 8]>::new();
            let bounds = self.moving(scene, part, 0.0).at_start().bounds().0.swept(shift.as_vec2());
            let reach = self.margins(scene, part).reach();
            scene.registry.resting().overlapping(bounds.grown(reach), |wall| walls.push(wall));
            walls.sort_unstable_by_key(|&wall| scene.registry[wall].rank);
            walls.into_iter().find_map(|wall| self.barrier_in(scene, part, wall, shift, keeps_centre))
        })
    }

    fn barrier_in(
        &self,
        scene: &Scene,
        part: usize,
        wall: SlotId,
        shift: DVec2,
        keeps_centre: bool,
    ) -> Option<Obstacle> {
        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[wall]];
        if !slots[1].is_inert() || is_one_way(slots) || self.relation(scene, part, wall) != Relation::Solid {
            return None;
        }
        let ([a, b], margins) = (self.at_start(scene, part, wall), self.margins(scene, part));
        let contact = margins.blocking(slots[0], slots[1]);
        let (mut entered, mut is_swallowed) = (SmallVec::<[&Convex; 4]>::new(), false);
        piece_pairs(&a, &b, contact.margin(), |of_a, of_b, _| {
            let pair = Pair::new(of_a, &a.path, of_b, &b.path);
            if pair.separation().gap < contact.levels(&pair).deep {
                entered.push(of_b);
                is_swallowed |= b.form.has_seams() && side_of_centre(&pair).is_none();
            }
        });
        // From well inside a polygon, the way out leads across its seams.
        if is_swallowed {
            return None;
        }
        let (leaving, mut barrier) = (Moving { path: a.path.moving(shift), ..a }, None);
        piece_pairs(&leaving, &b, contact.margin(), |of_a, of_b, until| {
            let (middle, is_entered) =
                (of_a.middle(), entered.iter().any(|&piece| core::ptr::eq(piece, of_b)));
            let has_home = || {
                self.has_centre(scene, part) && home_side(&Pair::new(of_a, &a.path, of_b, &b.path)).is_some()
            };
            let (of_a, contact) =
                if is_entered { (&middle, Contact::Skin(margins.tolerance)) } else { (of_a, contact) };
            if barrier.is_none()
                && (!is_entered || keeps_centre && has_home())
                && matches!(cast(of_a, &leaving.path, of_b, &b.path, contact), Cast::Meets(met) if met.deep_time < 1.0)
            {
                let pair = Pair::new(of_a, &a.path, of_b, &b.path);
                (barrier, *until) = (Some(Obstacle::barrier(&pair, contact.levels(&pair))), -1.0);
            }
        });
        barrier
    }

    /// Where a shift does not leave a piece by the nearest face, that face alone would let the body go on through.
    /// It is then held on the side where its centre is. On a detour, a face that would bar that side gives way.
    fn guard_burials(&mut self, scene: &Scene, shift: DVec2, is_detour: bool) {
        for index in 0..self.easing.burials.len() {
            let Burial { part, wall, .. } = self.easing.burials[index];
            let ([a, b], buried) = (self.at_start(scene, part, wall), self.margins(scene, part).buried());
            if a.form.has_seams() || b.form.has_seams() {
                continue;
            }
            let has_centre = self.has_centre(scene, part);
            piece_pairs(&a, &b, 0.0, |of_a, of_b, _| {
                let pair = Pair::new(of_a, &a.path, of_b, &b.path);
                let separation = pair.separation();
                if separation.gap + separation.normal.dot(shift.as_vec2()).max(0.0) < -buried
                    && let Some(side) = home_side(&pair).filter(|side| side.dot(separation.normal) < 0.99)
                {
                    let is_opposed = is_detour && has_centre && side.dot(separation.normal) < -0.01;
                    let instead_of = b.form.pieces().element_offset(of_b).filter(|_| is_opposed);
                    self.easing.guards.push(Guard { part, other: wall, way: side.as_dvec2(), instead_of });
                }
            });
        }
    }
}
