//! What a solver hands back.

use bevy::{math::DVec2, prelude::*};

use super::{report::Notice, runway::Runway, slot::SlotId};

/// What a solver found.
#[derive(Default)]
pub(super) struct Findings {
    pub notices: Vec<Notice>,
    pub corrections: Vec<Correction>,
    /// A collider with a hit limit, once for each of its hits.
    pub counted: Vec<Entity>,
    /// The colliders that are being eased out of an overlap, and so must not rest yet.
    pub restless: Vec<Entity>,
    pub impacts: usize,
}

/// How a body's step ended, if not as planned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Correction {
    /// Any of its colliders.
    pub slot: SlotId,
    /// Where its origin started, or `None` if it was resting and so is still there.
    pub from: Option<Vec2>,
    pub by: DVec2,
    /// Which way to round its end, or zero for the nearest.
    pub away: Vec2,
    pub velocity: Option<Vec2>,
    /// The share of its turn that it had no room for.
    pub turn_lost: f32,
    /// The turn that the collider was to make.
    pub turn: f32,
    pub runway: Runway,
}

impl Correction {
    /// Where the body's origin ends, given where the ECS has it now. `None` if that overflows.
    #[inline]
    pub fn end(&self, now: Vec2) -> Option<Vec2> {
        let exact = self.from.unwrap_or(now).as_dvec2() + self.by;
        if self.away == Vec2::ZERO {
            return Some(exact.as_vec2()).filter(|end| end.is_finite());
        }
        let round = |exact: f64, away: f32| match exact as f32 {
            nearest if away > 0.0 && f64::from(nearest) < exact => nearest.next_up(),
            nearest if away < 0.0 && f64::from(nearest) > exact => nearest.next_down(),
            nearest => nearest,
        };
        Some(Vec2::new(round(exact.x, self.away.x), round(exact.y, self.away.y)))
            .filter(|end| end.is_finite())
    }
}
