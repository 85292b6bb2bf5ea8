//! Heaps that a pusher drives before it.
//!
//! A shoved body gives way by as little as it can, so those of a heap roll into each other's way, and may hem each
//! other in with no wall near. All can always go just as the pusher goes. So one that is hemmed in, or shoved again
//! and again, joins the pusher's herd, and does that until the pusher's own motion changes.

use bevy::math::DVec2;

use super::{
    Solver,
    body::{CROWDED, MOST_IMPACTS},
    holds::{Herd, Holder},
    side::Side,
};
use crate::collision::collider::Response;

impl Solver {
    /// Whether it has been shoved to and fro. A bouncer has many impacts even so.
    pub(super) fn is_jostled(&self, side: Side) -> bool {
        let body = &self.bodies[side.body];
        let enough = if matches!(side.response, Response::Bounce(_)) { MOST_IMPACTS / 2 } else { CROWDED };
        body.herd.is_some() && body.impacts.max(body.impacts_here.into()) >= enough
    }

    /// The herd of the pusher that a shove comes from.
    pub(super) fn herd_of(&self, driver: Side) -> Option<Herd> {
        if !driver.pushes() {
            return self.holds.herd(&self.bodies[driver.body]);
        }
        let turning = driver.lasts.is_finite().then_some((driver.part, driver.lasts));
        Some(Herd { pusher: driver.body, by: self.bodies[driver.body].by, turning })
    }

    pub(super) fn pass_herd_on(&mut self, driver: Side, shoved: Side) {
        if self.bodies[shoved.body].is_herded {
            return;
        }
        self.bodies[shoved.body].herd = if driver.pushes() {
            self.holds.herds.extend(self.herd_of(driver));
            Some(self.holds.herds.len() as u32 - 1)
        } else {
            self.bodies[driver.body].herd
        };
    }

    /// Has a body join the herd of the last shove that reached it, and says whether it could.
    pub(super) fn join_herd(&mut self, index: usize) -> bool {
        let mut body = self.bodies[index].clone();
        let Some(herd @ Herd { pusher, .. }) = self.holds.herd(&body) else { return false };
        if body.is_herded || body.waits || pusher == index {
            return false;
        }
        // An ease would run it into the next body.
        (body.is_herded, body.ease) = (true, DVec2::ZERO);
        if let Some((part, lasts)) = herd.turning {
            let by = self.parts[part].path(self.body_of(part), body.since).velocity_at(body.at);
            (body.herd, body.lapses_at) =
                (Some(self.holds.herds.len() as u32), body.lapses_at.min(body.since + lasts));
            self.holds.herds.push(Herd { by, ..herd });
        }
        let stays = |holder| match holder {
            Holder::Wall | Holder::Unyielding => true,
            Holder::Shoving(driver) => driver as usize == pusher,
            Holder::Yielding => false,
        };
        self.holds.rewrite(&mut body, |hold| Some(hold).filter(|hold| stays(hold.holder)));
        let joins = self.holds.solve(&mut body);
        if joins {
            self.bodies[index] = body;
            self.holds.shoves.push((pusher, index));
        }
        joins
    }
}
