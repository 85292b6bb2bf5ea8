//! Bodies that press on something as they turn.
//!
//! An impact takes the approach out of a body's motion for good. A corner that then swings away would open a gap, and
//! the pair would part and hit again in every step. So a body that leans keeps enough of its wish to follow.

use super::{
    Solver,
    body::CROWDED,
    side::{Obstacle, Side},
};
use crate::collision::collider::Response;

/// After this many impacts from a turn, a body leans no more.
const MOST_LEANS: u16 = 64;

impl Solver {
    /// Notes whether a side leans from this impact on, and says so.
    #[inline]
    pub(super) fn lean(&mut self, side: Side, obstacle: &Obstacle) -> bool {
        let (part, body) = (&self.parts[side.part], &self.bodies[side.body]);
        let leans = side.lasts.is_finite()
            && body.since < body.spins_until
            && matches!(side.response, Response::Slide | Response::Push)
            && (body.lean > 0.0 || side.normal.dot(body.wish) < obstacle.rate.min(0.0) - side.tolerance)
            && body.impacts < CROWDED
            && body.turn_impacts < MOST_LEANS
            && obstacle.shove == 0.0
            && !self.holds.is_shoved(body)
            // The nearest face of an overlap can change within the step, and let a wish through that it had denied.
            && !body.was_held_inside
            && part.warp.is_none();
        // In a corner it follows along two walls.
        let fastest_swing = 2.0 * (part.turn.abs() * part.reach + part.drift.length());
        self.bodies[side.body].lean = if leans { fastest_swing } else { 0.0 };
        leans
    }
}
