//! Heaps that a pusher drives before it.
//!
//! A shoved body gives way by as little as it can, so those of a heap roll into each other's way, and may hem each
//! other in with no wall near. All can always go just as the pusher goes. So one that is hemmed in, or shoved again
//! and again, joins the pusher's herd, and does that until the pusher's own motion changes.

use bevy::math::DVec2;

use super::{Solver, holds::Holder};

#[derive(Clone, Copy, Debug)]
pub(super) struct Herd {
    /// The body that the shoves start from.
    pub pusher: usize,
    /// How its point of contact moves.
    pub by: DVec2,
}

impl Solver {
    /// Has a body join the herd of the last shove that reached it, and says whether it could.
    pub(super) fn join_herd(&mut self, index: usize) -> bool {
        let mut body = self.bodies[index].clone();
        let Some(Herd { pusher, .. }) = self.holds.herd(&body) else { return false };
        if body.is_herded || body.waits || pusher == index {
            return false;
        }
        body.is_herded = true;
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
