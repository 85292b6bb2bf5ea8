//! Bodies that press on something as they turn.
//!
//! An impact takes the approach out of a body's motion for good. A corner that then swings away would open a gap, and
//! the pair would part and hit again in every step. So a body that leans keeps its wish, and follows.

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
        let approach = obstacle.rate.min(obstacle.shove);
        let leans = side.lasts.is_finite()
            && body.since < body.spins_until
            && matches!(side.response, Response::Slide | Response::Push)
            && (body.leans || side.normal.dot(body.wish) < approach - side.tolerance)
            && body.impacts < CROWDED
            && body.turn_impacts < MOST_LEANS
            && !body.is_herded
            // The nearest face of an overlap can change within the step, and let a wish through that it had denied.
            && !body.is_buried
            && part.warp.is_none();
        self.bodies[side.body].leans = leans;
        leans
    }
}
