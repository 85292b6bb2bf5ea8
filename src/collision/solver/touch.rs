//! Contacts within a step: beginning them, counting them toward hit limits, and ending them.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    body::Body,
    event::{Event, Kind, Queue},
};
use crate::{
    collision::{
        report::Notice,
        slot::{Relation, Role, SlotId, UNLIMITED},
    },
    geometry::{cast::Meeting, parting::parting_time},
};

/// How many times in one step a body may pass again into what it has parted from, or slide on to the next wall.
pub(super) const MOST_RETURNS: u16 = 4096;

impl Solver {
    pub(super) fn pass(&mut self, scene: &Scene, event: &Event) {
        let part = event.part as usize;
        if !self.touching.contains(part, event.other)
            && self.report_hit(scene, part, event.other, &event.meeting)
        {
            self.begin_contact(scene, part, event.other, event.time);
        }
    }

    pub(super) fn part(&mut self, scene: &Scene, event: &Event) {
        let part = event.part as usize;
        // What was buried or in a rut could enter some pieces with no event. From now on it meets them.
        let was_buried = self.easing.way_out(part, event.other).is_some()
            || !self.easing.guards(part, event.other).is_empty()
            || self.ruts.contains_key(&(part, event.other));
        self.note_parting(scene, part, event.other);
        let has_ended = self.end_contact(scene, part, event.other, event.time);
        if has_ended {
            self.keep_footing(scene, part, event.other, event.time);
            self.hand_over(scene, part, event.other, event.time);
        }
        if has_ended
            && (was_buried || self.relation(scene, part, event.other) == Relation::Passing)
            && event.time < 1.0
            && let Some(next) = self.next_event(scene, part, event.other, event.time)
        {
            // Rounding can make a huge shape both touch and part at one moment, over and over.
            let returns = &mut self.bodies[self.parts[part].body as usize].returns;
            if next.kind != Kind::Pass || next.time > event.time && *returns < MOST_RETURNS {
                *returns = returns.saturating_add(1);
                self.queue.push(next);
            }
        }
    }

    /// Reports a hit, and says whether the pair can go on meeting: not if it was the last of either.
    pub(super) fn report_hit(
        &mut self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        meeting: &Meeting,
    ) -> bool {
        let sides = [Some(part), self.wake(scene, other)];
        let [own, others] =
            sides.map(|side| side.map_or(DVec2::ZERO, |part| self.velocity_at(scene, part, meeting)));
        self.report_hit_at(scene, (part, sides[1]), other, meeting, own - others)
    }

    /// The same, given the part of each side and their relative velocity.
    #[inline]
    pub(super) fn report_hit_at(
        &mut self,
        scene: &Scene,
        (part, theirs): (usize, Option<usize>),
        other: SlotId,
        meeting: &Meeting,
        velocity: DVec2,
    ) -> bool {
        let is_last = [Some(part), theirs]
            .map(|side| side.is_some_and(|part| self.count_hit(scene, part, meeting.time)));
        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[other]];
        let relative_velocity = velocity.as_vec2().clamp(Vec2::MIN, Vec2::MAX);
        self.findings.notices.push(Notice::hit(slots, meeting, relative_velocity, is_last));
        is_last == [false; 2]
    }

    /// In world units a second.
    #[inline]
    pub(super) fn velocity_at(&self, scene: &Scene, part: usize, meeting: &Meeting) -> DVec2 {
        let own = match self.has_only_just_stopped(scene, part, meeting.time) {
            true => self.body_of(part).arrival.velocity.as_dvec2(),
            false => self.velocity_of(scene, self.body_of(part)),
        };
        own + self.spin_velocity_at(scene, part, meeting)
    }

    #[inline]
    pub(super) fn velocity_of(&self, scene: &Scene, body: &Body) -> DVec2 {
        let mut velocity = body.apparent_velocity(scene.seconds);
        if self.holds.is_shoved(body) && scene.seconds > 0.0 {
            velocity += (body.by - body.free) / f64::from(scene.seconds);
        }
        velocity
    }

    /// What a part's turn adds to the velocity of its body.
    #[inline]
    pub(super) fn spin_velocity_at(&self, scene: &Scene, part: usize, meeting: &Meeting) -> DVec2 {
        let (body, part) = (self.body_of(part), &self.parts[part]);
        if !(part.spins() && scene.seconds > 0.0) {
            return DVec2::ZERO;
        }
        (part.path(body, meeting.time).velocity_at(meeting.point) - body.by) / f64::from(scene.seconds)
    }

    /// Says whether that was its last.
    #[inline]
    fn count_hit(&mut self, scene: &Scene, part: usize, time: f64) -> bool {
        let part = &mut self.parts[part];
        if part.hits_left == UNLIMITED {
            return false;
        }
        part.hits_left -= 1;
        self.findings.counted.push(part.slot);
        let (slot, body) = (&scene.registry[part.slot], &mut self.bodies[part.body as usize]);
        if part.hits_left == 0
            && slot.role == Role::Mover
            && (slot.entity == slot.carrier || body.parts.len() == 1 && !part.spins())
        {
            body.advance(time);
            body.wait();
            body.velocity = Vec2::ZERO;
            self.changed.push(part.body as usize);
        }
        part.hits_left == 0
    }

    /// Records a contact whose hit has been reported.
    pub(super) fn begin_contact(&mut self, scene: &Scene, part: usize, other: SlotId, time: f64) {
        self.record_contact(part, other);
        if self.changed.is_empty() && !self.are_still(part, other) {
            self.predicting(|solver, queue| solver.predict_parting(scene, part, other, time, queue));
        }
    }

    pub(super) fn record_contact(&mut self, part: usize, other: SlotId) {
        self.touching.add(part, other);
        if let Some(other) = self.part_of(other) {
            self.touching.add(other, self.parts[part].slot);
        }
    }

    /// Says whether there was a contact to end.
    pub(super) fn end_contact(&mut self, scene: &Scene, part: usize, other: SlotId, time: f64) -> bool {
        let id = self.parts[part].slot;
        if self.relation(scene, part, other) != Relation::Unrelated {
            self.wake(scene, other);
        }
        if let Some(other) = self.part_of(other) {
            self.touching.remove(other, id);
            self.easing.forget(other, id);
        }
        self.easing.forget(part, other);
        let touched = self.touching.remove(part, other);
        if touched {
            self.findings.notices.push(Notice::parted(
                scene.registry[id].entity,
                scene.registry[other].entity,
                time,
            ));
        }
        touched
    }

    /// Finds when each contact of a part ends. `is_wanted` can leave out those with other parts.
    #[inline]
    pub(super) fn predict_partings(
        &self,
        scene: &Scene,
        part: usize,
        time: f64,
        is_wanted: impl Fn(usize) -> bool,
        queue: &mut Queue,
    ) {
        let may_be_refreshed = time == 0.0 && scene.registry.refreshed_in == scene.registry.step;
        let is_refreshed =
            |id: SlotId| may_be_refreshed && scene.registry[id].refreshed_in == scene.registry.step;
        // Within a step even a pair that has just stopped may have parted: a parting from a corner is foreseen late.
        let may_have_parted = |other| {
            time > 0.0
                || !self.are_still(part, other)
                || is_refreshed(self.parts[part].slot)
                || is_refreshed(other)
        };
        for &other in self.touching.of(part) {
            if self
                .part_of(other)
                .is_none_or(|other| is_wanted(other) && !self.discs_stay_near(scene, part, other))
                && may_have_parted(other)
            {
                self.predict_parting(scene, part, other, time, queue);
            }
        }
    }

    /// A quick answer for most of a crowd. False says nothing.
    #[inline]
    fn discs_stay_near(&self, scene: &Scene, a: usize, b: usize) -> bool {
        let Some(radius) = self.parts[a].radius_of_discs(&self.parts[b]) else { return false };
        let (body_a, body_b) = (self.body_of(a), self.body_of(b));
        let near = f64::from(radius + self.margins(scene, a).parting());
        [body_a.since.max(body_b.since), 1.0]
            .into_iter()
            .all(|time| body_a.position(time).distance_squared(body_b.position(time)) <= near * near)
    }

    fn predict_parting(&self, scene: &Scene, part: usize, other: SlotId, time: f64, queue: &mut Queue) {
        let parts_at = if self.relation(scene, part, other) == Relation::Unrelated {
            Some(0.0)
        } else {
            let [a, b] = self.rest_of_step(scene, part, other, time);
            parting_time(&a, &b, self.margins(scene, part).parting())
        };
        if let Some(share) = parts_at {
            queue.push(self.event(scene, Kind::Part, part, other, Meeting::at(share).after(time)));
        }
    }
}
