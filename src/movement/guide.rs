//! What navigation may ask of a walker, and tell it. Movement itself knows nothing of colliders.

use bevy::prelude::*;

use super::{QuantizedMovement, orders::Order};
use crate::step::tolerance::Tolerance;

/// What a walker is to do in the next step, and in that one only.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Guide {
    #[default]
    None,
    /// Follow the order, and take nothing that is in the way for a setback.
    Jostle,
    /// Walk at this velocity instead.
    Divert(Vec2),
    /// Move by this much, and go on facing the way of the order.
    Sidestep(Vec2),
    /// After the present tile, take this step at most so many times.
    Tiles(IVec2, u32),
    /// Stay on the tile, as no step has shown what is round it yet.
    Wait,
    /// Stop here, and count it as an arrival.
    Settle,
    GiveUp,
}

/// The way round the walls to a goal.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub(crate) struct Detour {
    /// The goal that it was planned for, which may have moved since. `None` if there is no plan.
    pub goal: Option<Vec2>,
    /// Those that come before the goal, the next one last.
    pub corners: Vec<Vec2>,
    /// Whether the way ends at the last of them, short of the goal.
    pub is_dead_end: bool,
    /// How many of them the next stride may go round. It is swept as one straight line.
    pub passable: u32,
    /// Whether the walker may have left its leg.
    pub has_strayed: bool,
}

/// The place that an order leads to next.
#[derive(Clone, Copy)]
pub(crate) struct Errand {
    pub goal: Vec2,
    /// How near is near enough.
    pub range: f32,
    /// The waypoints after it and before it.
    pub next: Option<Vec2>,
    pub previous: Option<Vec2>,
}

impl Detour {
    /// The corner that comes after this many.
    #[inline]
    pub fn corner(&self, passed: u32) -> Option<Vec2> {
        self.corners.iter().rev().nth(passed as usize).copied()
    }

    pub fn clear(&mut self) {
        self.corners.clear();
        *self = Self { corners: core::mem::take(&mut self.corners), ..default() };
    }

    /// The length of the way from the next corner to a goal.
    pub fn rest(&self, goal: Vec2) -> f32 {
        let last = self.corners.first().filter(|_| !self.is_dead_end).map_or(0.0, |last| last.distance(goal));
        last + self.corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f32>()
    }

    /// The end of a dead end stays, as there is nowhere to go on to.
    pub(super) fn pass(&mut self, count: u32) {
        let left = self.corners.len().saturating_sub(count as usize);
        self.corners.truncate(left.max(usize::from(self.is_dead_end)));
    }
}

impl QuantizedMovement {
    /// For a chase, the goal is where the quarry was last seen.
    #[inline]
    pub(crate) fn errand(&self) -> Option<Errand> {
        let previous =
            self.path.next.checked_sub(1).and_then(|index| self.path.waypoints.get(index as usize));
        let (next, previous) = (self.path.ahead().first().copied(), previous.copied());
        let errand = Errand { goal: self.goal, range: self.order.range(), next, previous };
        matches!(self.order, Order::Go | Order::Chase { .. }).then_some(errand)
    }

    /// The place that it walks straight toward, if it has an errand.
    #[inline]
    pub(crate) fn aim(&self) -> Vec2 {
        self.detour.corners.last().copied().unwrap_or(self.goal)
    }

    /// The direction last walked in.
    pub(crate) fn heading(&self) -> Vec2 {
        self.heading
    }

    /// The velocity that its order asks for, for a walker at `at` that makes for `aim`.
    pub(crate) fn wish(&self, at: Vec2, aim: Vec2, tolerance: Tolerance) -> Vec2 {
        let direction = match self.order {
            Order::Idle => Vec2::ZERO,
            Order::Steer { direction, throttle, .. } => {
                self.grace.map_or(direction, |grace| grace.0) * throttle
            }
            Order::HeadToward(point) => self.directions.snap(point - at).map_or(Vec2::ZERO, Vec2::from),
            Order::Heading(direction) => direction,
            Order::Go | Order::Chase { .. } => {
                { self.legs }.next(aim - at, self.rules(at, tolerance)).direction
            }
        };
        direction * self.limits().top
    }

    /// How far it would get in a step, with nothing to stop for.
    pub(crate) fn reach(&self, speed: f32, seconds: f32) -> f32 {
        super::pace::Limits { top: speed, ..self.limits() }.travel(&mut { self.pace }, f32::INFINITY, seconds)
    }

    /// Whether a knockback or a dash has it, so that its order waits.
    #[inline]
    pub(crate) fn is_out_of_hand(&self) -> bool {
        self.is_dashing() || self.is_knocked_back() && self.knockbacks().any(|blow| !blow.leaves_control)
    }

    /// Whether it has a setting that takes a look at the colliders before every move.
    #[inline]
    pub(super) fn is_assisted(&self) -> bool {
        self.corner_slip != 0.0 || self.slides_at_full_speed || self.grid.is_some()
    }

    /// Whether it is anywhere but where its last move was meant to end.
    #[inline]
    pub(crate) fn was_carried(&self, at: Vec2, tolerance: Tolerance) -> bool {
        self.meant.1.distance(at) > tolerance.at(at)
    }

    /// Keeps a stride that has come to a dead end from being judged, as the way may just have opened.
    pub(crate) fn doubt_dead_end(&mut self) {
        if self.detour.is_dead_end
            && self.detour.corners.len() == 1
            && self.stride.is_some_and(|stride| stride.end.is_some())
        {
            self.detour.clear();
            self.stride = None;
        }
    }

    /// Makes for the next waypoint, without having touched this one.
    pub(crate) fn pass_waypoint(&mut self) {
        self.pass_waypoints(1);
    }

    /// Makes for the waypoint before this one again.
    pub(crate) fn return_to_waypoint(&mut self) {
        if let Some(previous) = self.errand().and_then(|errand| errand.previous) {
            (self.goal, self.path.next, self.struggle) = (previous, self.path.next - 1, None);
        }
    }
}
