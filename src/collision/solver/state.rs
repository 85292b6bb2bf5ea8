//! The owners of a step's state, lent out together, and a pair as they have it.

use bevy::math::DVec2;

use super::{Bodies, Body, Colliders, Couple, Impact, Nearby, Overlaps, Planes, Touching, nearby};
use crate::collision::{Filter, Manner, Margins, Relation, Role, Scene, Slot, SlotId};
use crate::geometry::{Bounds, Meeting, Moving};

pub struct State<'a> {
    pub scene: Scene<'a>,
    pub bodies: &'a mut Bodies,
    pub touching: &'a mut Touching,
    pub nearby: &'a mut Nearby,
    pub overlaps: &'a mut Overlaps,
    pub planes: &'a mut Planes,
}

/// Anyone may read the bodies.
impl core::ops::Deref for State<'_> {
    type Target = Bodies;

    fn deref(&self) -> &Bodies {
        self.bodies
    }
}

impl<'a> State<'a> {
    #[inline(always)]
    pub fn collider(&self, id: SlotId) -> &'a Slot {
        &self.scene.registry[id]
    }

    #[inline(always)]
    pub fn moving(&self, part: usize, time: f64) -> Moving<'a> {
        Moving { form: self.part(part).form(&self.scene), path: self.path(part, time) }
    }

    #[inline(always)]
    pub fn slot(&self, part: usize) -> &'a Slot {
        &self.scene.registry[self.part(part).slot]
    }

    #[inline(always)]
    pub fn margins(&self, part: usize) -> Margins {
        Margins::at(self.scene.tolerance, self.body_of(part).at.as_vec2())
    }

    #[inline(always)]
    pub fn couple(&self, part: usize, other: SlotId, time: f64) -> Couple<'a> {
        let (slots, theirs) = ([self.slot(part), self.collider(other)], self.part_of(other));
        let seen_by = |other: &Slot, part: usize| {
            let Moving { form, path } = self.moving(part, time);
            Moving { form: other.sees(form), path: path.lasting(1.0 - time) }
        };
        let resting = || Moving { form: slots[0].sees(&slots[1].form), ..slots[1].at_rest() };
        let sides = [seen_by(slots[1], part), theirs.map_or_else(resting, |it| seen_by(slots[0], it))];
        Couple { part, other, time, theirs, slots, sides, margins: self.margins(part) }
    }

    #[inline(always)]
    pub fn relation(&self, part: usize, other: SlotId) -> Relation {
        let (a, b) = (self.slot(part), self.collider(other));
        match (a.relation(b), a.role, b.role) {
            (Relation::Unrelated, ..) | (Relation::Solid, Role::Wall, Role::Wall) => Relation::Unrelated,
            (Relation::Solid, Role::Mover, _) | (Relation::Solid, _, Role::Mover)
                if !self.touching.has_passed(self.part(part).slot, other) =>
            {
                Relation::Solid
            }
            _ => Relation::Passing,
        }
    }

    /// The bounds of a part where it is at `time`.
    pub fn bounds(&self, part: usize, time: f64) -> Bounds {
        self.moving(part, time).at_start().bounds().0
    }

    /// The colliders that may come within some bounds in this step, once each and in the order of their ranks.
    pub fn colliders(&self, bounds: Bounds, filter: Filter) -> Colliders {
        let mut found = nearby::resting(&self.scene, bounds);
        self.nearby.parts(bounds, filter, |other| found.push(self.part(other).slot));
        found.sort_unstable_by_key(|&other| self.collider(other).rank);
        // A sleeper that has been set moving is in both indices.
        found.dedup();
        found
    }

    /// Those that block a part, and may be within `reach` of it at `time`.
    pub fn solids_near(&self, part: usize, time: f64, reach: f32) -> impl Iterator<Item = SlotId> {
        let found = self.colliders(self.bounds(part, time).grown(reach), self.part(part).filter);
        found.into_iter().filter(move |&other| self.relation(part, other) == Relation::Solid)
    }

    pub fn wake(&mut self, id: SlotId) -> Option<usize> {
        self.bodies.wake(&self.scene, id).inspect(|_| self.touching.load(&self.scene, self.bodies))
    }

    /// Reports a hit, and says whether the pair can go on meeting: not if it was the last of either. A side that
    /// `was_forestalled` has had another impact of the same moment.
    pub fn hit(&mut self, impact: &Impact, was_forestalled: [bool; 2]) -> bool {
        let (part, other, meeting) = (impact.part, impact.other, &impact.meeting);
        let parts = [Some(part), self.wake(other)];
        let velocity = |side: usize| parts[side].map(|it| self.arriving(it, meeting, was_forestalled[side]));
        let relative = velocity(0).unwrap_or_default() - velocity(1).unwrap_or_default();
        let mut count = |part: usize| self.bodies.count_hit(&self.scene, part, meeting.time);
        let is_last = parts.map(|part| part.is_some_and(&mut count));
        self.touching.hit([self.slot(part), self.collider(other)], meeting, relative, is_last);
        is_last == [false; 2]
    }

    /// The velocity of a part's side of a meeting, as it came to that place.
    fn arriving(&self, part: usize, &Meeting { time, point, .. }: &Meeting, was_forestalled: bool) -> DVec2 {
        let (Body { stop, motion, .. }, seconds) = (self.body_of(part), self.scene.seconds);
        let has_stopped = stop.impacts > 0
            && (self.slot(part).manner, motion.by) == (Manner::Stop, DVec2::ZERO)
            && stop.by.length() * (time - stop.time) as f32 <= self.margins(part).reach();
        let spins = self.part(part).spins() && seconds > 0.0;
        let spin = spins.then(|| (self.path(part, time).velocity_at(point) - motion.by) / f64::from(seconds));
        let is_past = was_forestalled || has_stopped;
        spin.unwrap_or_default()
            + if is_past { stop.velocity.as_dvec2() } else { motion.true_velocity(seconds) }
    }

    /// False once either has used up its hit limit.
    pub fn can_meet(&self, part: usize, other: SlotId) -> bool {
        self.pair(part, other).all(|part| self.part(part).hits_left > 0)
    }

    /// Has a pair touch, unless it does already.
    pub fn touch(&mut self, impact: &Impact) {
        let (part, other) = (impact.part, impact.other);
        if self.can_meet(part, other) && !self.touching.contains(part, other) && self.hit(impact, [false; 2])
        {
            self.touching.begin(self.bodies, part, other);
        }
    }

    /// The same, for one that an island has pressed together, if its gap is closed.
    pub fn press(&mut self, part: usize, other: SlotId, time: f64) {
        self.couple(part, other, time).within(self.margins(part).touching()).inspect(|it| self.touch(it));
    }

    /// Has a pair part, and says whether it touched.
    pub fn separate(&mut self, part: usize, other: SlotId, time: f64) -> bool {
        if self.relation(part, other) != Relation::Unrelated {
            self.wake(other);
        }
        self.both_sides(part, other).for_each(|pair| self.overlaps.close(pair));
        self.touching.end(&self.scene, self.bodies, part, other, time)
    }
}
