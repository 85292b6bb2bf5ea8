//! Finding each pair's next event.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    blocking::Block,
    event::{Event, Kind, Queue},
    one_way::is_one_way,
};
use crate::{
    collision::{
        layers::Filter,
        slot::{Relation, SlotId},
    },
    geometry::{
        bounds::Bounds,
        cast::{Cast, Meeting},
        impact::{first_of_pieces, overlap_at_start},
        path::comes_within,
    },
};

/// Bounds and a straight motion that cover a part from `time` to the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Way {
    time: f64,
    bounds: Bounds,
    by: Vec2,
}

impl Way {
    #[inline]
    pub fn swept(self) -> Bounds {
        self.bounds.swept(self.by)
    }
}

impl Solver {
    /// Finds the events of every body whose motion the last event changed.
    pub(super) fn sweep_changed(&mut self, scene: &Scene, time: f64) {
        let mut next = 0;
        while let Some(&body) = self.changed.get(next) {
            self.bodies[body].version += 1;
            self.release_shoved_by(body, time);
            next += 1;
        }
        while let Some(body) = self.changed.pop() {
            self.predicting(|solver, queue| solver.predict_lapse(scene, body, time, queue));
            for part in self.bodies[body].part_indices() {
                if self.parts[part].hits_left == 0 || time >= 1.0 {
                    continue;
                }
                let way = self.way(scene, part, time);
                if !self.part_numbers.is_empty() {
                    self.outgrows_bounds(part, way);
                    self.predicting(|solver, queue| solver.predict_awake(scene, part, way, queue));
                }
                self.predicting(|solver, queue| {
                    solver.predict_resting(scene, part, way, queue);
                    solver.predict_partings(scene, part, time, |_| true, queue);
                });
            }
        }
    }

    #[inline]
    pub(super) fn predict_lapse(&self, scene: &Scene, body: usize, time: f64, queue: &mut Queue) {
        let body = &self.bodies[body];
        let (part, lapses_at) = (body.parts.start as usize, body.lapses_at.min(body.bends_at));
        if lapses_at < 1.0 {
            queue.push(self.event(
                scene,
                Kind::Lapse,
                part,
                self.parts[part].slot,
                Meeting::at(lapses_at.max(time)),
            ));
        }
    }

    #[inline]
    pub(super) fn way(&self, scene: &Scene, part: usize, time: f64) -> Way {
        let path = self.parts[part].path(self.body_of(part), time).lasting(1.0 - time);
        let (bounds, by) = path.carry(self.local_bounds(scene, part));
        Way { time, bounds: bounds.grown(0.5 * self.margins(scene, part).reach()), by }
    }

    pub(super) fn predict_awake(&self, scene: &Scene, part: usize, way: Way, queue: &mut Queue) {
        self.awake.overlapping(way.swept(), self.parts[part].filter, |other| {
            // A body that is still to be swept again will find this pair from its own side.
            let body = self.parts[other as usize].body;
            if body != self.parts[part].body && !self.changed.contains(&(body as usize)) {
                self.predict_parts(scene, [part, other as usize], way.time, queue);
            }
        });
    }

    /// Visits the colliders that may come within some bounds in this step, once each and in no set order.
    pub(super) fn colliders_in(
        &self,
        scene: &Scene,
        bounds: Bounds,
        filter: Filter,
        mut visit: impl FnMut(SlotId),
    ) {
        // A sleeper that has been set moving is in both indices.
        scene.registry.resting().overlapping(bounds, |other| {
            if self.part_of(other).is_none_or(|other| self.is_still(other)) {
                visit(other);
            }
        });
        if !self.part_numbers.is_empty() {
            self.awake.overlapping(bounds, filter, |other| {
                if self.body_of(other as usize).was_awake || !self.is_still(other as usize) {
                    visit(self.parts[other as usize].slot);
                }
            });
        }
    }

    /// [`Self::predict`], unless the circles around two parts never meet. That is known without reading their shapes.
    #[inline]
    pub(super) fn predict_parts(&self, scene: &Scene, [a, b]: [usize; 2], time: f64, queue: &mut Queue) {
        let [path_a, path_b] = [a, b].map(|part| self.parts[part].path(self.body_of(part), time));
        let reach = self.parts[a].reach + self.parts[b].reach + 2.0 * self.margins(scene, a).reach();
        if comes_within(path_a.pivot - path_b.pivot, (path_a.by - path_b.by) * (1.0 - time), reach) {
            self.predict(scene, a, self.parts[b].slot, time, queue);
        }
    }

    /// Walls never change, so of those that block only the first matters, with any that tie with it.
    pub(super) fn predict_resting(
        &self,
        scene: &Scene,
        part: usize,
        Way { time, bounds, by }: Way,
        queue: &mut Queue,
    ) {
        let mut first: Option<(_, SlotId, Block)> = None;
        let (mut ties, bounds) = (SmallVec::<[_; 2]>::new(), bounds.grown(self.margins(scene, part).reach()));
        scene.registry.resting().along(bounds, by, &mut 1.0, |other, until| {
            let slot = &scene.registry[other];
            if !slot.is_inert() || self.relation(scene, part, other) != Relation::Solid {
                return self.predict(scene, part, other, time, queue);
            }
            if let Some(block) = self.next_block(scene, part, other, time) {
                let order = (block.meeting.order(), slot.rank);
                let mut later = Some((order, other, block));
                if first.is_none_or(|first| order < first.0) {
                    *until = until.min(block.meeting.settled_by());
                    core::mem::swap(&mut first, &mut later);
                }
                ties.extend(later.filter(|later| !self.touching.contains(part, later.1)));
            }
        });
        if let Some((_, other, block)) = first {
            let first = self.event_of(scene, part, other, block, time);
            queue.push(first);
            for (_, other, block) in ties {
                queue.push(self.event_of(scene, part, other, block, time).tied(first.time));
            }
        }
    }

    #[inline]
    pub(super) fn predict(&self, scene: &Scene, part: usize, other: SlotId, time: f64, queue: &mut Queue) {
        if let Some(event) = self.next_event(scene, part, other, time) {
            queue.push(event);
        }
    }

    /// When a pair next blocks, or next begins to touch.
    #[inline]
    pub(super) fn next_event(&self, scene: &Scene, part: usize, other: SlotId, time: f64) -> Option<Event> {
        match self.relation(scene, part, other) {
            Relation::Unrelated => None,
            Relation::Solid if self.are_still(part, other) => None,
            Relation::Solid => {
                Some(self.event_of(scene, part, other, self.next_block(scene, part, other, time)?, time))
            }
            Relation::Passing => {
                let meeting = self.next_pass(scene, part, other, time)?;
                Some(self.event(scene, Kind::Pass, part, other, meeting.after(time)))
            }
        }
    }

    #[inline]
    fn event_of(&self, scene: &Scene, part: usize, other: SlotId, block: Block, time: f64) -> Event {
        Event {
            pieces: block.pieces,
            ..self.event(scene, block.kind, part, other, block.meeting.after(time))
        }
    }

    #[inline]
    pub(super) fn is_still(&self, part: usize) -> bool {
        self.body_of(part).by == DVec2::ZERO && !self.parts[part].spins()
    }

    /// Whether neither moves relative to the other.
    #[inline]
    pub(super) fn are_still(&self, part: usize, other: SlotId) -> bool {
        let other = self.part_of(other);
        self.body_of(part).by == other.map_or(DVec2::ZERO, |other| self.body_of(other).by)
            && !self.parts[part].spins()
            && other.is_none_or(|other| !self.parts[other].spins())
    }

    #[inline]
    pub(super) fn event(
        &self,
        scene: &Scene,
        kind: Kind,
        part: usize,
        other: SlotId,
        meeting: Meeting,
    ) -> Event {
        let (a, b) = (self.parts[part].rank, scene.registry[other].rank);
        let versions = self.versions(part, self.part_of(other));
        let (time, ranks, part) = (meeting.time.abs(), [a.min(b), a.max(b)], part as u32);
        Event { time, kind, ranks, is_from_lesser: a < b, part, other, versions, pieces: [0; 2], meeting }
    }

    fn next_pass(&self, scene: &Scene, part: usize, other: SlotId, time: f64) -> Option<Meeting> {
        let [a, b] = self.rest_of_step(scene, part, other, time);
        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[other]];
        let contact = self.margins(scene, part).passing(slots[0], slots[1]);
        if is_one_way(slots) {
            return self
                .first_against_the_way(scene, (part, other), [&a, &b], contact, time)
                .filter(|_| !self.touching.contains(part, other));
        }
        match first_of_pieces(&a, &b, contact) {
            Cast::Clear => None,
            _ if self.touching.contains(part, other) => None,
            Cast::Inside => overlap_at_start(&a, &b),
            Cast::Meets(meeting) => Some(meeting),
        }
    }
}
