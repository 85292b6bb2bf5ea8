//! Settles sliders that already press on each other, before any event is taken.
//!
//! In a crush, one impact slows a body, then all that follow it, and then all that follow those. So instead
//! each body gets a plane for every neighbour that it touches, and inside a crowd for every one that it could
//! reach. Motions that keep to those planes cannot meet, and so need no events.

use super::{Scene, Solver, event::Kind, holds::allowed};
use crate::{
    collision::slot::SlotId,
    geometry::{cast::Meeting, pair::Pair, planes::HalfPlane},
};

impl Solver {
    /// Says whether there was a crowd.
    pub(super) fn settle(&mut self, scene: &Scene) -> bool {
        if self.crowd.found.is_empty() {
            return false;
        }
        let mut crowd = core::mem::take(&mut self.crowd);
        let count = self.parts.len();
        crowd.solve(
            (0..count).map(|part| self.body_of(part).wish),
            f64::from(scene.tolerance.length()) / 1024.0,
        );
        let mut closing = core::mem::take(&mut self.closing);
        for (part, link) in crowd.newly_pressed() {
            let other = self.slot_of(link);
            if link.gap > 0.0 {
                closing.push((part, other));
            } else if !self.touching.contains(part, other)
                && let Some(meeting) = self.touch_at(scene, part, other, 0.0)
            {
                self.report_hit(scene, part, other, &meeting);
                self.record_contact(part, other);
            }
        }
        crowd.found.clear();
        for part in 0..count {
            let (body, by) = (&mut self.bodies[self.parts[part].body as usize], crowd.motion(part));
            if body.wish == by {
                continue;
            }
            let walls = crowd.pressed_walls(part).filter(|link| link.gap <= 0.0);
            let planes = walls.map(|link| HalfPlane { normal: link.normal.as_dvec2(), least: 0.0 });
            body.velocity = allowed(body.velocity.as_dvec2(), planes).as_vec2();
            (body.wish, body.free, body.by, body.wished_velocity) = (by, by, by, body.velocity);
            body.version += 1;
            self.findings.impacts += 1;
        }
        // A body that closes a gap in a crowd takes the whole step to.
        for (part, other) in closing.drain(..) {
            if let Some(meeting) = self.touch_at(scene, part, other, 1.0) {
                self.queue.push(self.event(scene, Kind::Pass, part, other, meeting));
            }
        }
        (self.crowd, self.closing) = (crowd, closing);
        true
    }

    /// Where a linked pair touches at `time`, if it does.
    fn touch_at(&self, scene: &Scene, part: usize, other: SlotId, time: f64) -> Option<Meeting> {
        let [a, b] = self.rest_of_step(scene, part, other, time);
        let pair = Pair::new(a.form.convex()?, &a.path, b.form.convex()?, &b.path);
        let separation =
            Some(pair.separation()).filter(|found| found.gap <= self.margins(scene, part).touching())?;
        Some(Meeting { time, ..Meeting::at_start(&pair, &b.path, &separation) })
    }
}
