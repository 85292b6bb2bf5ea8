//! Which way two bodies are to leave each other, where either has several parts.
//!
//! The shortest way out of one part may lie in the next, so all the pairs of parts take one way.

use bevy::math::DVec2;

use super::{Scene, Solver};
use crate::collision::slot::SlotId;
use crate::geometry::{
    bounds::Bounds,
    overlap::{Obstacle, way_out},
};

/// How many times as long as the shortest a way may be, to enter no part that it is clear of.
const LONGEST_DETOUR: f64 = 4.0;

impl Solver {
    /// The shift that takes one part's body clear of all of another's, if it is buried in any of that.
    pub(super) fn way_out_of_body(&mut self, scene: &Scene, [a, b]: [usize; 2]) -> Option<DVec2> {
        let bodies = [a, b].map(|part| self.parts[part].body);
        if !self.easing.between_bodies.contains_key(&bodies) {
            let way = self.find_way_between(scene, [a, b]);
            self.easing.between_bodies.extend([(bodies, way), ([bodies[1], bodies[0]], way.map(|way| -way))]);
            let way = way?;
            let pairs: Vec<_> = self.pairs_of_parts([a, b], |bounds| bounds.swept(way.as_vec2())).collect();
            for [own, theirs] in pairs {
                if self.is_barred_by(scene, own, self.parts[theirs].slot) {
                    self.guard_detour(scene, own, self.parts[theirs].slot, way, |_| true);
                    self.guard_detour(scene, theirs, self.parts[own].slot, -way, |_| true);
                }
            }
        }
        let way = self.easing.between_bodies[&bodies]?;
        self.easing.reroute(a, self.parts[b].slot, way);
        self.easing.reroute(b, self.parts[a].slot, -way);
        Some(way)
    }

    /// Whether a part's body is buried in that of a collider, and either has several parts.
    pub(super) fn is_among_parts_of(&self, part: usize, other: SlotId) -> bool {
        let bodies = self.part_of(other).map(|other| [part, other].map(|part| self.parts[part].body));
        bodies.is_some_and(|bodies| self.easing.between_bodies.get(&bodies).is_some_and(Option::is_some))
    }

    /// Bodies that interlock, as two of one build on one spot do, must enter more parts to get out at all.
    fn find_way_between(&self, scene: &Scene, parts: [usize; 2]) -> Option<DVec2> {
        let margins = self.margins(scene, parts[0]);
        let deepest = |shift: DVec2| {
            let pairs = self.pairs_of_parts(parts, |bounds| bounds.moved(shift.as_vec2()));
            self.deepest_of(scene, pairs.map(|[own, theirs]| (own, self.parts[theirs].slot)), shift)
        };
        let entered = |shift: DVec2| {
            self.pairs_of_parts(parts, |bounds| bounds.swept(shift.as_vec2())).find_map(|pair| {
                let [own, theirs] = pair.map(|part| self.parts[part].slot);
                let [a, b] = self.at_start(scene, pair[0], theirs);
                let contact = margins.blocking(&scene.registry[own], &scene.registry[theirs]);
                let is_clear = || Obstacle::blocking(&a, &b, DVec2::ZERO, contact).is_none();
                Obstacle::entered(&a, &b, shift, contact)
                    .filter(|_| self.is_barred_by(scene, pair[0], theirs) && is_clear())
            })
        };
        deepest(DVec2::ZERO).filter(|deepest| deepest.depth() > margins.buried())?;
        let shortest = way_out(f64::INFINITY, deepest)?;
        let around = entered(shortest).and_then(|_| {
            way_out(LONGEST_DETOUR * shortest.length(), |shift| entered(shift).or_else(|| deepest(shift)))
        });
        Some(around.unwrap_or(shortest))
    }

    /// The parts of two parts' bodies that start near each other, once those of the first are `shifted`.
    fn pairs_of_parts(
        &self,
        [a, b]: [usize; 2],
        shifted: impl Fn(Bounds) -> Bounds,
    ) -> impl Iterator<Item = [usize; 2]> {
        self.body_of(a).part_indices().flat_map(move |own| {
            let (bounds, others) = (shifted(self.parts[own].start_bounds), self.body_of(b).part_indices());
            others
                .filter(move |&theirs| self.parts[theirs].start_bounds.overlaps(bounds))
                .map(move |theirs| [own, theirs])
        })
    }
}
