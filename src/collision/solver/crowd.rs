//! Settles sliders that already press on each other, before any event is taken.
//!
//! In a crush, one impact slows a body, then all that follow it, and then all that follow those. So instead
//! each body gets a plane for every neighbour that it touches, and inside a crowd for every one that it could
//! reach. Motions that keep to those planes cannot meet, and so need no events.

use super::{Scene, Solver, body::Part, event::Kind, holds::allowed, settling::Link};
use crate::{
    collision::slot::SlotId,
    geometry::{cast::Meeting, pair::Pair, planes::HalfPlane},
};

/// What is left to do about a pair once the crowd has had a look at it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// Nothing, unless an ease or an event changes a motion.
    Settled,
    /// It must be swept.
    Open,
    /// It has sunk in, and must be looked at for an overlap too.
    Sunk,
}

impl Solver {
    /// Links a simple part to a solid neighbour that is a simple part too, or a wall.
    #[inline]
    pub(super) fn link(
        &mut self,
        scene: &Scene,
        part: usize,
        other_slot: SlotId,
        other: Option<usize>,
    ) -> Standing {
        let (own, theirs) = (&self.parts[part], other.map(|other| &self.parts[other]));
        let slots = [&scene.registry[own.slot], &scene.registry[other_slot]];
        let (Some(of_a), Some(of_b), None, None) =
            (slots[0].form.convex(), slots[1].form.convex(), slots[0].one_way(), slots[1].one_way())
        else {
            return Standing::Sunk;
        };
        let start = |part: &Part| part.path(&self.bodies[part.body as usize], 0.0);
        let pair = Pair::new(of_a, &start(own), of_b, &theirs.map_or(slots[1].at_rest().path, start));
        let (separation, margins) = (pair.separation(), self.margins(scene, part));
        if separation.gap > own.speed + theirs.map_or(0.0, |theirs| theirs.speed) + margins.tolerance {
            return Standing::Settled;
        }
        let (levels, touches) =
            (margins.blocking(slots[0], slots[1]).levels(&pair), separation.gap <= margins.touching());
        let gap = separation.gap - levels.touch;
        let is_sunk = separation.gap
            < if theirs.is_some() {
                levels.deep
            } else {
                margins.sunk(slots[0], slots[1]).levels(&pair).deep
            };
        let is_crowded = match theirs {
            Some(theirs) => {
                touches
                    || own.is_slow
                        && theirs.is_slow
                        && own.fellows.min(theirs.fellows) > 0
                        && own.fellows.max(theirs.fellows) > 1
            }
            None => own.fellows > u8::from(!touches),
        };
        // Between sharp corners there may be a seam, which only the sweep can tell. On one spot, no way is deeper.
        let is_unclear =
            !pair.is_rounded() && separation.gap >= levels.deep && pair.contact(&separation, levels.flat).1
                || other.is_some_and(|other| self.share_a_spot(part, other))
                || theirs.is_none() && is_sunk;
        if is_crowded && !is_unclear {
            let (normal, gap) = (separation.normal.as_dvec2(), if touches { gap.min(0.0) } else { gap });
            let other = theirs.map_or(Link::WALL, |theirs| theirs.body);
            let link = Link { normal, gap, body: own.body, other, other_slot, other_rank: slots[1].rank };
            let back = Link {
                normal: -normal,
                gap,
                body: other,
                other: own.body,
                other_slot: own.slot,
                other_rank: own.rank,
            };
            if own.speed > 0.0 {
                self.crowd.found.push(link);
            }
            if theirs.is_some_and(|theirs| theirs.speed > 0.0) {
                self.crowd.found.push(back);
            }
        }
        if is_sunk {
            Standing::Sunk
        } else if is_crowded && !is_unclear && separation.gap > 0.5 * (levels.touch + levels.deep) {
            Standing::Settled
        } else {
            Standing::Open
        }
    }

    pub(super) fn settle(&mut self, scene: &Scene) {
        if self.crowd.found.is_empty() {
            return;
        }
        let mut crowd = core::mem::take(&mut self.crowd);
        crowd.solve(self.bodies.iter().map(|body| body.wish), f64::from(scene.tolerance.length()) / 1024.0);
        let count = self.bodies.len();
        for body in 0..count {
            for link in crowd.pressed(body).iter().filter(|link| link.gap <= 0.0) {
                let part = self.bodies[body].parts.start as usize;
                if let Some(meeting) = self.new_touch(scene, part, link, 0.0) {
                    self.report_hit(scene, part, link.other_slot, &meeting);
                    self.record_contact(part, link.other_slot);
                }
            }
        }
        for (index, body) in
            self.bodies.iter_mut().enumerate().filter(|(index, body)| body.wish != crowd.motion(*index))
        {
            let walls =
                crowd.pressed(index).iter().filter(|link| link.other == Link::WALL && link.gap <= 0.0);
            body.velocity = allowed(
                body.velocity.as_dvec2(),
                walls.map(|link| HalfPlane { normal: link.normal, least: 0.0 }),
            )
            .as_vec2();
            let by = crowd.motion(index);
            (body.wish, body.free, body.by, body.wished_velocity) = (by, by, by, body.velocity);
            body.version += 1;
            self.findings.impacts += 1;
        }
        // A body that closes a gap in a crowd takes the whole step to.
        for body in 0..count {
            for link in crowd.pressed(body).iter().filter(|link| link.gap > 0.0) {
                let part = self.bodies[body].parts.start as usize;
                if let Some(meeting) = self.new_touch(scene, part, link, 1.0) {
                    self.schedule(scene, Kind::Pass, part, link.other_slot, meeting);
                }
            }
        }
        self.crowd = crowd;
    }

    /// Where a linked pair that has no contact yet touches at `time`, if it does.
    #[inline]
    fn new_touch(&self, scene: &Scene, part: usize, link: &Link, time: f64) -> Option<Meeting> {
        if self.touching.contains(self.parts[part].slot, link.other_slot) {
            return None;
        }
        let [a, b] = self.rest_of_step(scene, part, link.other_slot, time);
        let pair = Pair::new(a.form.convex()?, &a.path, b.form.convex()?, &b.path);
        let separation =
            Some(pair.separation()).filter(|found| found.gap <= self.margins(scene, part).touching())?;
        Some(Meeting { time, ..Meeting::at_start(&pair, &b.path, &separation) })
    }
}
