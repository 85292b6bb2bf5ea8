//! A body that comes up against several colliders at one moment.
//!
//! The first impact changes its motion, so the others never happen. It touches those colliders all the same.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    event::{Event, Kind},
};
use crate::{
    collision::slot::Relation,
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
    pub by: Vec2,
    /// In world units a second.
    pub velocity: Vec2,
}

impl Solver {
    /// Reports an impact that another has forestalled, if the pair is left touching.
    #[inline]
    pub(super) fn tie(&mut self, scene: &Scene, event: &Event) {
        let (part, other) = (event.part as usize, self.part_of(event.other));
        let sides = [Some(part), other].into_iter().zip(event.versions);
        let is_on_time = |(part, version): (usize, u32)| {
            let body = self.body_of(part);
            let strayed = (body.arrival.by.as_dvec2() - body.by) * (event.time - body.held_at);
            let is_there =
                || body.impacts_here > 0 && strayed.length() <= self.margins(scene, part).reach().into();
            (body.version == version || is_there())
                && self.parts[part].hits_left > 0
                && self.parts[part].warp.is_none()
        };
        if sides.filter_map(|(part, version)| Some((part?, version))).all(is_on_time)
            && !self.touching.contains(part, event.other)
            && self.is_left_touching(scene, event)
            && !self.is_one_touch(scene, event)
            && !self.is_at_seam(scene, event)
        {
            let sides = [Some(part), self.wake(scene, event.other)];
            let velocity = |side: usize| match sides[side].map(|part| (part, self.body_of(part))) {
                Some((part, body)) if body.version == event.versions[side] => {
                    self.velocity_at(scene, part, &event.meeting)
                }
                Some((part, body)) => {
                    body.arrival.velocity.as_dvec2() + self.spin_velocity_at(scene, part, &event.meeting)
                }
                None => DVec2::ZERO,
            };
            if self.report_hit_at(
                scene,
                (part, sides[1]),
                event.other,
                &event.meeting,
                velocity(0) - velocity(1),
            ) {
                self.begin_contact(scene, part, event.other, event.time);
            }
        }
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
    fn is_left_touching(&self, scene: &Scene, event: &Event) -> bool {
        let (part, meeting) = (event.part as usize, &event.meeting);
        let motion = |part: usize| self.moving(scene, part, event.time).path.velocity_at(meeting.lever);
        let parting = motion(part) - self.part_of(event.other).map_or(DVec2::ZERO, motion);
        let margins = self.margins(scene, part);
        let touches = || {
            let [a, b] = self.rest_of_step(scene, part, event.other, event.time).map(|side| side.at_start());
            !matches!(first_of_pieces(&a, &b, Contact::Within(margins.reach())), Cast::Clear)
        };
        parting.dot(meeting.normal.as_dvec2()).abs() <= margins.tolerance.into()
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
