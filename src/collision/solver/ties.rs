//! A body that comes up against several colliders at one moment.
//!
//! The first impact changes its motion, so the others never happen. It touches those colliders all the same.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    event::{Event, Kind},
};
use crate::{
    collision::{collider::Response, slot::Relation},
    geometry::{
        cast::{Cast, Contact, Meeting},
        impact::first_of_pieces,
        pair::Pair,
        seam::has_other_face,
    },
};

/// How a body was moving before the first of the impacts where it now is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arrival {
    pub version: u32,
    pub by: Vec2,
    /// In world units a second.
    pub velocity: Vec2,
}

impl Solver {
    /// Reports an impact that another has forestalled, if the pair is left touching.
    pub(super) fn tie(&mut self, scene: &Scene, event: &Event) {
        let part = event.part as usize;
        if self.forestalled_at(scene, event).is_some_and(|time| self.is_left_touching(scene, event, time))
            && !self.is_one_touch(scene, event)
            && !self.is_at_seam(scene, event)
        {
            let (other, meeting) = (self.wake(scene, event.other), &event.meeting);
            let velocity = |part: usize, version: u32| match self.body_of(part) {
                body if body.version == version => self.velocity_at(scene, part, meeting),
                body => body.arrival.velocity.as_dvec2() + self.spin_velocity_at(scene, part, meeting),
            };
            let relative = velocity(part, event.versions[0])
                - other.map_or(DVec2::ZERO, |other| velocity(other, event.versions[1]));
            if self.report_hit_at(scene, (part, other), event.other, meeting, relative) {
                self.begin_contact(scene, part, event.other, event.time);
            }
        }
    }

    /// Whether a part that stops at an impact has had one at this same moment.
    #[inline]
    pub(super) fn has_only_just_stopped(&self, scene: &Scene, part: usize, time: f64) -> bool {
        let body = self.body_of(part);
        body.impacts_here > 0
            && scene.registry[self.parts[part].slot].response == Response::Stop
            && body.by == DVec2::ZERO
            && body.arrival.by.length() * (time - body.held_at) as f32 <= self.margins(scene, part).reach()
    }

    /// When an impact changed the motion that an event was worked out from. `None` if the pair is no longer about
    /// where the event has it, or can have no hit.
    #[inline]
    fn forestalled_at(&self, scene: &Scene, event: &Event) -> Option<f64> {
        let (sides, mut time) = ([Some(event.part as usize), self.part_of(event.other)], None::<f64>);
        for (part, version) in sides.into_iter().flatten().zip(event.versions) {
            let body = self.body_of(part);
            if body.version != version {
                let strayed = (body.arrival.by.as_dvec2() - body.by) * (event.time - body.held_at);
                let reach = f64::from(self.margins(scene, part).reach());
                let is_there = body.impacts_here > 0
                    && version >= body.arrival.version
                    && strayed.length_squared() <= reach * reach;
                time = Some(is_there.then(|| body.held_at.max(time.unwrap_or(0.0)))?);
            }
        }
        let can_hit = |part: usize| self.parts[part].hits_left > 0 && self.parts[part].warp.is_none();
        time.filter(|_| {
            sides.into_iter().flatten().all(can_hit)
                && !self.touching.contains(event.part as usize, event.other)
        })
    }

    /// Whether it is only with a corner, which is level with what has been hit already.
    fn is_one_touch(&self, scene: &Scene, event: &Event) -> bool {
        let normal = event.meeting.normal.as_dvec2();
        let sides = [(Some(event.part as usize), normal), (self.part_of(event.other), -normal)];
        let is_held = |(part, normal): (Option<usize>, DVec2)| {
            part.is_some_and(|part| {
                self.holds.of(self.body_of(part)).any(|hold| hold.normal.dot(normal) > 0.99)
            })
        };
        let is_at_end = || {
            let (part, [own, theirs]) = (event.part as usize, event.pieces.map(usize::from));
            let [a, b] = self.rest_of_step(scene, part, event.other, event.time);
            let pair = Pair::new(&a.form.pieces()[own], &a.path, &b.form.pieces()[theirs], &b.path);
            has_other_face(&pair, event.meeting.normal, -pair.radius() - self.margins(scene, part).reach())
        };
        sides.into_iter().any(is_held) && (event.meeting.corner || is_at_end())
    }

    /// Not so if it has bounced off. One that still closes in has an impact of its own to come.
    ///
    /// It must have been within reach at `time`: whether anything further was swept depends on the broad phase.
    fn is_left_touching(&self, scene: &Scene, event: &Event, time: f64) -> bool {
        let (part, meeting) = (event.part as usize, &event.meeting);
        let motion = |part: usize| self.moving(scene, part, event.time).path.velocity_at(meeting.lever);
        let parting = motion(part) - self.part_of(event.other).map_or(DVec2::ZERO, motion);
        let margins = self.margins(scene, part);
        let touches = || {
            let [a, b] = self.rest_of_step(scene, part, event.other, time).map(|side| side.at_start());
            !matches!(first_of_pieces(&a, &b, Contact::Within(margins.reach())), Cast::Clear)
        };
        let may_bounce = |id| matches!(scene.registry[id].response, Response::Bounce(_));
        let rate = parting.dot(meeting.normal.as_dvec2());
        (rate.abs() <= margins.tolerance.into()
            || !may_bounce(self.parts[part].slot) && !may_bounce(event.other) && rate > 0.0)
            && self.relation(scene, part, event.other) == Relation::Solid
            && touches()
    }
}

impl Event {
    /// The same, for a wall that is met no sooner than another, at `time`.
    pub(super) fn tied(self, time: f64) -> Self {
        let time = time.max(self.time);
        Self { kind: Kind::Tie, time, meeting: Meeting { time, ..self.meeting }, ..self }
    }
}
