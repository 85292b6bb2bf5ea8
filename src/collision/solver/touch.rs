//! Contacts within a step: beginning them, counting them toward hit limits, and ending them.

use bevy::{math::DVec2, platform::collections::HashSet, prelude::*};

use super::{
    Scene, Solver,
    event::{Event, Kind},
    holds::Hold,
};
use crate::{
    collision::{
        report::Notice,
        slot::{Relation, Role, Slot, SlotId, UNLIMITED},
    },
    geometry::{cast::Meeting, parting::parting_time},
};

const END: u32 = u32::MAX;

/// The pairs that touch at the present moment of the step, of those with a part in the solver.
#[derive(Default)]
pub(super) struct Touching {
    pairs: HashSet<u64>,
    /// For each part, the start of its list in `links`.
    heads: Vec<u32>,
    /// A collider that a part has touched in this step, and the next in its list.
    links: Vec<(SlotId, u32)>,
}

fn key(a: SlotId, b: SlotId) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

impl Touching {
    /// Takes in the contacts of the next part. Any event wakes both of its pair first, so those of a
    /// collider that has rested so far are still as the step found them.
    /// Returns how many are with movers.
    #[inline]
    pub fn load(&mut self, scene: &Scene, slot: &Slot, id: SlotId) -> u8 {
        let mut fellows = 0_u8;
        self.heads.push(END);
        if slot.may_touch {
            for other in scene.contacts.of(slot.entity).filter_map(|other| scene.registry.id(other)) {
                // Of two that are both awake, either records the pair for both.
                if id < other || !scene.registry.is_awake(other) {
                    self.pairs.insert(key(id, other));
                }
                self.link(self.heads.len() - 1, other);
                let other = &scene.registry[other];
                fellows = fellows.saturating_add(u8::from(
                    other.role == Role::Mover && !other.passes.intersects(slot.filter.member),
                ));
            }
        }
        fellows
    }

    #[inline]
    pub fn contains(&self, a: SlotId, b: SlotId) -> bool {
        self.pairs.contains(&key(a, b))
    }

    #[inline]
    fn link(&mut self, part: usize, other: SlotId) {
        self.links.push((other, self.heads[part]));
        self.heads[part] = self.links.len() as u32 - 1;
    }

    pub fn clear(&mut self) {
        self.pairs.clear();
        self.heads.clear();
        self.links.clear();
    }
}

impl Solver {
    pub(super) fn pass(&mut self, scene: &Scene, event: &Event) {
        let part = event.part as usize;
        if !self.touching.contains(self.parts[part].slot, event.other)
            && self.report_hit(scene, part, event.other, &event.meeting)
        {
            self.begin_contact(scene, part, event.other, event.time);
        }
    }

    pub(super) fn part(&mut self, scene: &Scene, event: &Event) {
        let part = event.part as usize;
        if self.end_contact(scene, part, event.other, event.time)
            && self.relation(scene, part, event.other) == Relation::Passing
            && event.time < 1.0
        {
            self.predict(scene, part, event.other, event.time);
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
        let is_last = sides.map(|side| side.is_some_and(|part| self.count_hit(scene, part, meeting.time)));
        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[other]];
        self.findings.notices.push(Notice::hit(slots, meeting, (own - others).as_vec2(), is_last));
        is_last == [false; 2]
    }

    /// In world units a second.
    #[inline]
    fn velocity_at(&self, scene: &Scene, part: usize, meeting: &Meeting) -> DVec2 {
        let body = self.body_of(part);
        let mut velocity = body.apparent_velocity(scene.seconds);
        if self.holds.of(body).any(Hold::is_shove) && scene.seconds > 0.0 {
            velocity += (body.by - body.free) / f64::from(scene.seconds);
        }
        if self.parts[part].spins() && scene.seconds > 0.0 {
            let spin = self.parts[part].path(body, meeting.time).velocity_at(meeting.point) - body.by;
            velocity += spin / f64::from(scene.seconds);
        }
        velocity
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
            self.predict_parting(scene, part, other, time);
        }
    }

    pub(super) fn record_contact(&mut self, part: usize, other: SlotId) {
        let id = self.parts[part].slot;
        self.touching.pairs.insert(key(id, other));
        self.touching.link(part, other);
        if let Some(other) = self.part_of(other) {
            self.touching.link(other, id);
        }
    }

    /// Says whether there was a contact to end.
    pub(super) fn end_contact(&mut self, scene: &Scene, part: usize, other: SlotId, time: f64) -> bool {
        let id = self.parts[part].slot;
        if self.relation(scene, part, other) != Relation::Unrelated {
            self.wake(scene, other);
        }
        let touched = self.touching.pairs.remove(&key(id, other));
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
        &mut self,
        scene: &Scene,
        part: usize,
        time: f64,
        is_wanted: impl Fn(&Self, usize) -> bool,
    ) {
        let (id, mut next) = (self.parts[part].slot, self.touching.heads[part]);
        let may_be_refreshed = time == 0.0 && scene.registry.refreshed_in == scene.registry.step;
        let is_refreshed =
            |id: SlotId| may_be_refreshed && scene.registry[id].refreshed_in == scene.registry.step;
        while let Some(&(other, following)) = self.touching.links.get(next as usize) {
            next = following;
            if self.part_of(other).is_none_or(|other| is_wanted(self, other))
                && (!self.are_still(part, other) || is_refreshed(id) || is_refreshed(other))
                && (time == 0.0 || self.touching.contains(id, other))
            {
                self.predict_parting(scene, part, other, time);
            }
        }
    }

    fn predict_parting(&mut self, scene: &Scene, part: usize, other: SlotId, time: f64) {
        let parts_at = if self.relation(scene, part, other) == Relation::Unrelated {
            Some(0.0)
        } else {
            let [a, b] = self.rest_of_step(scene, part, other, time);
            parting_time(&a, &b, self.margins(scene, part).parting())
        };
        if let Some(share) = parts_at {
            self.schedule(scene, Kind::Part, part, other, Meeting::at(share).after(time));
        }
    }
}
