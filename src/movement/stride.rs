//! What one entity's order makes of one step.

use bevy::{math::FloatPow, prelude::*};

use super::{
    QuantizedMovement,
    legs::{End, Leg, Legs, Rules},
    orders::{Knockback, Order},
    pace::Limits,
};
use crate::step::{space::WorldPos, tolerance::Tolerance};

/// A move toward a goal, kept until collision has had its say.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Stride {
    /// In the world.
    pub from: Vec2,
    pub by: Vec2,
    /// How many waypoints it went past.
    pub passed: u32,
    /// Whether it went round a corner, so that it is along neither leg.
    pub turned: bool,
    /// What it stopped at, if not on the way.
    pub end: Option<End>,
}

impl Stride {
    #[inline]
    pub(super) fn straight(from: Vec2, by: Vec2) -> Self {
        Self { from, by, passed: 0, turned: false, end: None }
    }
}

/// One step's move, in the world.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    pub by: Vec2,
    /// Exactly where it ends, when that is a destination.
    pub onto: Option<Vec2>,
    /// It only feels whether the way has cleared, which is no travel.
    pub leans: bool,
}

/// Where a step begins.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub at: Vec2,
    /// How far from `at` the walk really starts: too little for an `f32` there, or a knockback.
    pub ahead: Vec2,
    /// How fast the goal is getting away.
    pub flight: f32,
    pub seconds: f32,
    pub tolerance: Tolerance,
}

impl QuantizedMovement {
    /// The corners and waypoints still to come, for an entity that is at `from`. The last is where it will stop.
    pub fn planned_route(&self, from: WorldPos, tolerance: Tolerance) -> Vec<WorldPos> {
        let mut route = Vec::new();
        if !matches!(self.order, Order::Go | Order::Chase { .. }) {
            return route;
        }
        let rules = self.rules(from.0, tolerance);
        let (mut at, mut legs) = (from.0, self.legs);
        for &goal in core::iter::once(&self.goal).chain(self.path.ahead()) {
            for _ in 0..2 {
                let leg =
                    legs.next(goal - at, rules).stopping_short(goal - at, self.order.range(), rules.slop);
                let is_there = leg.end == End::Goal && self.order == Order::Go;
                at = if is_there { goal } else { at + leg.direction * leg.length };
                route.push(WorldPos(at));
                match leg.end {
                    End::Corner => legs.turn_corner(),
                    End::Goal => break,
                    End::Impasse | End::LostQuarry => return route,
                }
            }
            legs = Legs::default();
        }
        route
    }

    /// What is wrong with the settings or the last order, if anything.
    #[inline]
    pub(super) fn take_fault(&mut self) -> Option<&'static str> {
        let limits = self.limits();
        if let Some(refused) = self.refused.take() {
            Some(refused.fault())
        } else if limits.top != self.speed {
            Some("has a speed that is negative or not finite: it does not walk")
        } else if (limits.acceleration, limits.braking) != (self.acceleration, self.braking) {
            Some("has an acceleration or braking that is not positive: it changes speed at once")
        } else {
            None
        }
    }

    /// What [`Self::advance`] would give, if that is to go on at the same pace and change nothing else.
    #[inline(always)]
    pub(super) fn plain_stride(&self, at: Vec2, seconds: f32, tolerance: Tolerance) -> Option<Vec2> {
        if self.refused.is_some() || self.is_knocked_back() {
            return None;
        }
        if matches!(self.order, Order::Idle) {
            return (self.pace == 0.0).then_some(Vec2::ZERO);
        }
        let is_steady = at == self.left_at && self.acceleration.is_none() && self.braking.is_none();
        let distance = self.pace * seconds;
        let (direction, throttle) = match self.order {
            Order::Steer { direction, throttle, .. } => (direction, throttle),
            Order::Go if self.struggle.is_none() && self.reported.is_none() => {
                let slop = self.rules(at, tolerance).slop;
                let leg = self.legs.present(self.goal - at - self.carry, slop)?;
                (leg.length > distance + slop).then_some((leg.direction, 1.0))?
            }
            _ => return None,
        };
        (is_steady && distance > 0.0 && direction == self.heading && self.pace == self.speed * throttle)
            .then_some(direction * distance)
    }

    #[inline]
    pub(super) fn advance(&mut self, mut start: Start) -> Move {
        let mut thrown = Vec2::ZERO;
        if self.is_knocked_back() {
            (self.pace, self.struggle) = (0.0, None);
            thrown = self.knockback.fade(&mut start.seconds);
            start.ahead += thrown;
            if start.seconds == 0.0 {
                return Move { by: thrown, ..default() };
            }
        }
        if let Order::HeadToward(point) = self.order {
            let bearing = self.directions.snap(point - start.at);
            self.order = bearing.map_or(Order::Idle, |direction| Order::Heading(*direction));
        }
        let walked = match self.order {
            Order::Idle | Order::HeadToward(_) => self.cruise(self.heading, 0.0, start.seconds),
            Order::Steer { direction, throttle, .. } => self.cruise(direction, throttle, start.seconds),
            Order::Heading(direction) => self.cruise(direction, 1.0, start.seconds),
            Order::Go | Order::Chase { .. } => self.approach(start),
        };
        Move { by: thrown + walked.by, ..walked }
    }

    #[inline]
    fn cruise(&mut self, direction: Vec2, throttle: f32, seconds: f32) -> Move {
        let mut limits = self.limits();
        limits.top *= throttle;
        self.set_heading(direction);
        Move { by: direction * limits.travel(&mut self.pace, f32::INFINITY, seconds), ..default() }
    }

    #[inline]
    fn approach(&mut self, start: Start) -> Move {
        let rules = self.rules(start.at, start.tolerance);
        let (slop, limits, range) = (rules.slop, self.limits(), self.order.range());
        let from = start.at + start.ahead;
        let mut stride = Stride::straight(from, Vec2::ZERO);
        let (mut goal, mut legs) = (self.goal, self.legs);
        let next_leg = |legs: &mut Legs, goal: Vec2, by: Vec2| {
            let offset = goal - start.at - start.ahead - by;
            legs.next(offset, rules).stopping_short(offset, range, slop)
        };

        let struggle = self.struggle.and_then(|struggle| struggle.toward(goal, from, rules.tolerance));
        if let Some(lean) = struggle.and_then(|struggle| struggle.lean) {
            stride.by = (lean.toward - from).clamp_length_max(limits.top * start.seconds);
            (self.pace, self.struggle, self.stride) = (0.0, struggle, Some(stride));
            return Move { by: stride.by, onto: None, leans: true };
        }
        // A step round a corner is swept as one straight line, which near an obstacle is not good enough.
        let cuts_corners = struggle.is_none();

        let mut leg = next_leg(&mut legs, goal, stride.by);
        let mut pace = pace_after_turn(self.pace, self.heading, leg.direction);
        let room = match limits.braking {
            Some(braking) => {
                // Braking to a halt would never catch a quarry. Legs are longer than the straight line, hence the margin.
                let overrun = (1.5 * start.flight).squared() / (2.0 * braking);
                self.room(leg, limits.horizon(pace, start.seconds), rules) + overrun
            }
            None => f32::INFINITY,
        };
        let mut budget = limits.travel(&mut pace, room, start.seconds);

        // Rounding can ask for a third leg, and between directions that are all but the same, for any number.
        let mut corners = 0;
        while corners < 4 {
            if leg.length > budget + slop {
                stride.by += leg.direction * budget;
                break;
            }
            stride.by += leg.direction * leg.length;
            budget = (budget - leg.length).max(0.0);
            match (leg.end, self.path.ahead().get(stride.passed as usize)) {
                (End::Corner, _) => {
                    legs.turn_corner();
                    corners += 1;
                    if !cuts_corners {
                        break;
                    }
                    stride.turned = true;
                }
                (End::Goal, Some(&waypoint)) if cuts_corners && !self.path.stops_at_goal => {
                    (goal, legs, corners) = (waypoint, Legs::default(), 0);
                    stride.passed += 1;
                }
                (end, _) => {
                    stride.end = Some(end);
                    break;
                }
            }
            leg = next_leg(&mut legs, goal, stride.by);
        }

        if stride.end.is_some() && self.order != Order::Go {
            pace = pace.min(stride.by.length() / start.seconds);
        }
        (self.pace, self.heading, self.legs) = (pace, leg.direction, legs);
        (self.struggle, self.stride) = (struggle, Some(stride));
        let onto = (stride.end == Some(End::Goal) && range == 0.0).then_some(goal);
        Move { by: stride.by, onto, leans: false }
    }

    /// The length of the rest of the way, counted no farther than `horizon`.
    fn room(&self, leg: Leg, horizon: f32, rules: Rules) -> f32 {
        let (mut room, mut end, mut from) = (leg.length + leg.then, leg.end, self.goal);
        for &waypoint in self.path.ahead() {
            if room > horizon || end == End::Impasse {
                break;
            }
            let leg = Legs::default().next(waypoint - from, rules);
            (room, end, from) = (room + leg.length + leg.then, leg.end, waypoint);
        }
        room
    }

    #[inline]
    fn set_heading(&mut self, direction: Vec2) {
        (self.pace, self.heading) = (pace_after_turn(self.pace, self.heading, direction), direction);
    }

    #[inline]
    fn limits(&self) -> Limits {
        let positive = |rate: Option<f32>| rate.filter(|&rate| rate > 0.0);
        Limits {
            top: if (0.0..=f32::MAX).contains(&self.speed) { self.speed } else { 0.0 },
            acceleration: positive(self.acceleration),
            braking: positive(self.braking),
        }
    }

    #[inline]
    fn rules(&self, at: Vec2, tolerance: Tolerance) -> Rules<'_> {
        Rules {
            directions: &self.directions,
            first_leg: self.first_leg,
            slop: tolerance.length() / 50.0 + 2.0 * f32::EPSILON * at.abs().max_element(),
            tolerance: tolerance.at(at),
        }
    }
}

/// A turn keeps the speed, unless it is well past a right angle: that starts from rest.
#[inline]
fn pace_after_turn(pace: f32, from: Vec2, to: Vec2) -> f32 {
    if from.dot(to) < -0.1 { 0.0 } else { pace }
}

impl Knockback {
    /// Returns how far it throws in a step, and takes the time that it used out of `seconds`.
    fn fade(&mut self, seconds: &mut f32) -> Vec2 {
        let used = seconds.min(self.seconds);
        let before = self.velocity;
        self.velocity *= 1.0 - used / self.seconds;
        self.seconds -= used;
        *seconds -= used;
        before.midpoint(self.velocity) * used
    }
}
