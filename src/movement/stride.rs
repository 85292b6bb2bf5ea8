//! What one entity's order makes of one step.

use bevy::{math::FloatPow, prelude::*};

use super::{
    QuantizedMovement,
    guide::Guide,
    legs::{End, Leg, Legs, Rules},
    orders::Order,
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
    /// How many corners of a detour it went past.
    #[reflect(default)]
    pub bends: u32,
    /// Whether what is in its way is a crowd, and no setback.
    #[reflect(default)]
    pub is_jostled: bool,
    #[reflect(default)]
    pub goal_moves: bool,
}

impl Stride {
    #[inline]
    pub(super) fn straight(from: Vec2, by: Vec2) -> Self {
        Self { from, by, passed: 0, turned: false, end: None, bends: 0, is_jostled: false, goal_moves: false }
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
    /// The move that it would rather make, if that is another.
    pub faces: Option<Vec2>,
}

/// Where a step begins.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub at: Vec2,
    /// How far from `at` the walk really starts: too little for an `f32` there, or a knockback.
    pub ahead: Vec2,
    /// How fast the goal is getting away.
    pub flight: f32,
    pub goal_moves: bool,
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
        if let Some(&last) = self.detour.corners.first() {
            route.extend(self.detour.corners.iter().rev().copied().map(WorldPos));
            (at, legs) = (last, Legs::default());
        }
        for &goal in
            core::iter::once(&self.goal).chain(self.path.ahead()).filter(|_| !self.detour.is_dead_end)
        {
            for _ in 0..2 {
                let leg =
                    legs.next(goal - at, rules).stopping_short(goal - at, self.order.range(), rules.slop);
                let is_there = leg.end == End::Goal && self.order == Order::Go;
                at = if is_there { goal } else { at + leg.direction * leg.length };
                route.push(WorldPos(at));
                match leg.end {
                    End::Corner => legs.turn_corner(),
                    End::Goal => break,
                    _ => return route,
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
        } else if ![self.corner_slip, self.diagonal_grace].iter().all(|it| (0.0..=f32::MAX).contains(it)) {
            Some("has a corner slip or a diagonal grace that is negative or not finite: it is ignored")
        } else if self.grid.is_some() && self.cell().is_none() {
            Some("has a grid whose cell is not positive and finite: it is ignored")
        } else {
            None
        }
    }

    /// Whether a step has anything to do for it beside its order.
    #[inline(always)]
    pub(super) fn has_business(&self) -> bool {
        self.refused.is_some()
            || self.is_knocked_back()
            || self.is_dashing()
            || !matches!(self.guide, Guide::None)
            || self.tap.is_some()
            || self.endings != default()
    }

    /// What [`Self::advance`] would give, if that is to go on at the same pace and change nothing else.
    #[inline(always)]
    pub(super) fn plain_stride(&self, at: Vec2, seconds: f32, tolerance: Tolerance) -> Option<Vec2> {
        if self.has_business() {
            return None;
        }
        if matches!(self.order, Order::Idle) {
            let is_in_place = self.grid.is_none()
                || self.cell().is_some_and(|cell| self.rests_on_tile(at, cell, tolerance));
            return (self.pace == 0.0 && is_in_place).then_some(Vec2::ZERO);
        }
        if self.is_assisted() || self.grace.is_some() || self.stalled != 0.0 {
            return None;
        }
        let is_steady = at == self.left_at && self.acceleration.is_none() && self.braking.is_none();
        let distance = self.pace * seconds;
        let (direction, throttle) = match self.order {
            Order::Steer { direction, throttle, .. } => (direction, throttle),
            Order::Go
                if self.struggle.is_none() && self.reported.is_none() && !self.was_carried(at, tolerance) =>
            {
                let slop = self.rules(at, tolerance).slop;
                let leg = self.legs.present(self.aim() - at - self.carry, slop)?;
                (leg.length > distance + slop).then_some((leg.direction, 1.0))?
            }
            _ => return None,
        };
        (is_steady && distance > 0.0 && direction == self.heading && self.pace == self.speed * throttle)
            .then_some(direction * distance)
    }

    #[inline]
    pub(super) fn advance(&mut self, mut start: Start) -> Move {
        let guide = core::mem::take(&mut self.guide);
        if !self.is_knocked_back() && !self.is_dashing() {
            return self.obey(start, guide);
        }
        let thrown = self.throw(start.seconds);
        let by = thrown.knocked + thrown.dashed;
        (start.ahead, start.seconds) = (start.ahead + by, start.seconds - thrown.seconds);
        self.detour.has_strayed = true;
        if thrown.seconds > 0.0 {
            (self.struggle, self.crossing, self.stalled) = (None, None, 0.0);
            self.pace = if self.order == Order::Idle { 0.0 } else { self.pace };
        }
        // What is left of the step is too short for a route or a tile that navigation has not seen.
        let waits = start.seconds == 0.0
            || thrown.seconds > 0.0 && (self.grid.is_some() || self.detour.goal.is_some());
        let walked = if waits { Move::default() } else { self.obey(start, guide) };
        let faces =
            Some(thrown.dashed + walked.faces.unwrap_or(if walked.leans { Vec2::ZERO } else { walked.by }));
        Move { by: by + walked.by, faces, leans: false, ..walked }
    }

    #[inline]
    fn obey(&mut self, start: Start, guide: Guide) -> Move {
        if let Order::HeadToward(point) = self.order {
            let bearing = self.directions.snap(point - start.at);
            self.order = bearing.map_or(Order::Idle, |direction| Order::Heading(*direction));
        }
        let made = self.follow_guide(start, guide);
        let grace = self.grace.map(|(diagonal, seconds)| (diagonal, seconds - start.seconds));
        self.grace = grace.filter(|&(_, seconds)| seconds > 0.5 * start.seconds);
        made
    }

    #[inline]
    fn follow_guide(&mut self, start: Start, guide: Guide) -> Move {
        if let Some(cell) = self.cell() {
            return self.cross_tiles(start, cell, guide);
        }
        match (guide, self.order) {
            (Guide::Divert(velocity), _) => {
                self.leave_leg();
                let throttle = (velocity.length() / self.limits().top).min(1.0);
                self.cruise(
                    self.directions.snap(velocity).map_or(self.heading, Vec2::from),
                    throttle,
                    start.seconds,
                )
            }
            (Guide::Sidestep(by), _) => {
                let wish = self.wish(start.at, self.aim(), start.tolerance);
                self.leave_leg();
                let faces = self
                    .cruise(wish.normalize_or(self.heading), wish.length() / self.limits().top, start.seconds)
                    .by;
                Move { by, faces: Some(faces), ..default() }
            }
            (Guide::Settle | Guide::GiveUp, Order::Go | Order::Chase { .. }) => {
                let end = Some(End::Halt(guide == Guide::Settle));
                (self.pace, self.stride) =
                    (0.0, Some(Stride { end, ..Stride::straight(start.at, Vec2::ZERO) }));
                Move::default()
            }
            (_, Order::Idle | Order::HeadToward(_)) => self.cruise(self.heading, 0.0, start.seconds),
            (_, Order::Steer { direction, throttle, .. }) => {
                self.cruise(self.grace.map_or(direction, |grace| grace.0), throttle, start.seconds)
            }
            (_, Order::Heading(direction)) => self.cruise(direction, 1.0, start.seconds),
            (_, Order::Go | Order::Chase { .. }) => self.approach(start, guide == Guide::Jostle),
        }
    }

    fn leave_leg(&mut self) {
        (self.struggle, self.stalled, self.detour.has_strayed) = (None, 0.0, true);
    }

    #[inline]
    fn cruise(&mut self, direction: Vec2, throttle: f32, seconds: f32) -> Move {
        let mut limits = self.limits();
        limits.top *= throttle;
        self.set_heading(direction);
        Move { by: direction * limits.travel(&mut self.pace, f32::INFINITY, seconds), ..default() }
    }

    #[inline]
    fn approach(&mut self, start: Start, is_jostled: bool) -> Move {
        let rules = self.rules(start.at, start.tolerance);
        let (slop, limits, range) = (rules.slop, self.limits(), self.order.range());
        let from = start.at + start.ahead;
        let mut stride =
            Stride { is_jostled, goal_moves: start.goal_moves, ..Stride::straight(from, Vec2::ZERO) };
        let (mut goal, mut legs, detour) = (self.goal, self.legs, &self.detour);
        let next_leg = |legs: &mut Legs, goal: Vec2, stride: &Stride| {
            let (corner, offset) =
                (detour.corner(stride.bends), |to: Vec2| to - start.at - start.ahead - stride.by);
            let mut leg = legs.next(offset(corner.unwrap_or(goal)), rules);
            if corner.is_some() && leg.end == End::Goal {
                let is_last = detour.is_dead_end && detour.corner(stride.bends + 1).is_none();
                leg.end = if is_last { End::Impasse } else { End::Bend };
            }
            leg.stopping_short(offset(goal), range, slop)
        };

        let struggle = self.struggle.filter(|_| !is_jostled);
        let struggle =
            struggle.and_then(|struggle| struggle.toward(self.aim(), from, limits.top, rules.tolerance));
        if let Some(lean) = struggle.and_then(|struggle| struggle.lean) {
            stride.by = (lean.toward - from).clamp_length_max(limits.top * start.seconds);
            (self.pace, self.struggle, self.stride) = (0.0, struggle, Some(stride));
            return Move { by: stride.by, leans: true, ..default() };
        }
        // A step round a corner is swept as one straight line, which near an obstacle is not good enough.
        let cuts_corners = struggle.is_none();

        let mut leg = next_leg(&mut legs, goal, &stride);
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
                (End::Bend, _) if cuts_corners && (stride.bends < detour.passable || leg.length <= slop) => {
                    (legs, corners) = (Legs::default(), 0);
                    stride.bends += 1;
                }
                // The way on from the end of a detour has yet to be planned.
                (End::Goal, Some(&waypoint))
                    if cuts_corners && !self.path.stops_at_goal && detour.goal.is_none() =>
                {
                    (goal, legs, corners) = (waypoint, Legs::default(), 0);
                    stride.passed += 1;
                }
                (end, _) => {
                    stride.end = Some(end);
                    break;
                }
            }
            leg = next_leg(&mut legs, goal, &stride);
        }

        if stride.end.is_some_and(|end| end != End::Bend) && self.order != Order::Go {
            pace = pace.min(stride.by.length() / start.seconds);
        }
        (self.pace, self.heading, self.legs) = (pace, leg.direction, legs);
        (self.struggle, self.stride) = (struggle, Some(stride));
        let onto = (stride.end == Some(End::Goal) && range == 0.0).then_some(goal);
        Move { by: stride.by, onto, ..default() }
    }

    /// The length of the rest of the way, counted no farther than `horizon`.
    fn room(&self, leg: Leg, horizon: f32, rules: Rules) -> f32 {
        let (mut room, mut end, mut from) = (leg.length + leg.then, leg.end, self.goal);
        if !self.detour.corners.is_empty() && end != End::Goal {
            room += (self.detour.rest(self.goal) - self.order.range()).max(0.0);
        }
        for &waypoint in self.path.ahead() {
            if room > horizon || end == End::Impasse || self.detour.is_dead_end {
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
    pub(super) fn limits(&self) -> Limits {
        let positive = |rate: Option<f32>| rate.filter(|&rate| rate > 0.0);
        Limits {
            top: if (0.0..=f32::MAX).contains(&self.speed) { self.speed } else { 0.0 },
            acceleration: positive(self.acceleration),
            braking: positive(self.braking),
        }
    }

    #[inline]
    pub(super) fn rules(&self, at: Vec2, tolerance: Tolerance) -> Rules<'_> {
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
