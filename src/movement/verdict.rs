//! Deciding, from where collision left a walker, whether it has arrived, goes on, or is blocked.
//!
//! Movement knows nothing of colliders. A stride that was cut short and came no closer is a setback. After one,
//! the walker tries the other leg; after two, it leans on the obstacle to feel for it to go, and in the end gives up.

use bevy::prelude::*;

use super::{
    QuantizedMovement,
    legs::{End, Legs},
    orders::Order,
    stride::Stride,
};

/// How far a walker leans into an obstacle, in tolerances: enough for collision to answer.
const LEAN: f32 = 4.0;
/// The share of a stride that is too little to count.
const TRIFLE: f32 = 0.01;
/// A goal that keeps moving behind an obstacle is worth a fresh try once it is this many seconds' walk further on.
const WORTH_A_TRY: f32 = 0.4;
/// A walker that eases keeps at most this many times the speed that it really makes.
const MOST_STRAIN: f32 = 20.0;

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Arrived,
    Blocked,
    LostQuarry(Entity),
}

/// The last thing that the game was told, which it is not told twice.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Report {
    pub outcome: Outcome,
    pub goal: Vec2,
}

impl Report {
    pub(super) fn is_arrival(self) -> bool {
        self.outcome == Outcome::Arrived
    }

    pub(super) fn is_loss(self) -> bool {
        matches!(self.outcome, Outcome::LostQuarry(_))
    }
}

/// Lasts from a setback until the walker is closer to its goal than it was then.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Struggle {
    first_goal: Vec2,
    latest_goal: Vec2,
    least_distance: f32,
    seconds: f32,
    setbacks: u8,
    pub lean: Option<Lean>,
    /// A lean has found the way clear, and yet it is no closer.
    was_freed: bool,
}

/// Pressing toward one fixed point in an obstacle, which every response answers with one fixed place.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Lean {
    pub toward: Vec2,
    reach: Vec2,
    /// How many more times it reaches out, on finding nothing, before it takes the way for clear.
    repeats: u8,
}

impl Lean {
    /// Against the last correction. A `thorough` one feels along all of it, as a bounce ends clear of its wall.
    fn new(at: Vec2, correction: Vec2, tolerance: f32, thorough: bool) -> Self {
        let repeats = if thorough { 8 } else { 0 };
        let share = if thorough { correction.length() / f32::from(repeats) } else { 0.0 };
        let reach = -correction.normalize_or_zero() * share.max(LEAN * tolerance);
        Self { toward: at + reach, reach, repeats }
    }
}

impl Struggle {
    fn new(goal: Vec2, distance: f32) -> Self {
        Self {
            first_goal: goal,
            latest_goal: goal,
            least_distance: distance,
            seconds: 0.0,
            setbacks: 0,
            lean: None,
            was_freed: false,
        }
    }

    /// The struggle for a goal that may have moved. `None` if it has moved enough to be worth a fresh try.
    pub(super) fn toward(mut self, goal: Vec2, from: Vec2, speed: f32, tolerance: f32) -> Option<Self> {
        let mut enough = tolerance.max(2.0 * TRIFLE * goal.distance(from));
        if goal != self.latest_goal && self.lean.is_some_and(|lean| lean.reach.dot(goal - from) > 0.0) {
            enough = enough.max(WORTH_A_TRY * speed);
        }
        if goal.distance(self.latest_goal) > tolerance {
            (self.latest_goal, self.seconds) = (goal, 0.0);
        }
        (goal.distance(self.first_goal) <= enough).then_some(self)
    }
}

impl QuantizedMovement {
    /// Judges a stride that ended `correction` away from where it should have. Returns what to tell the game.
    #[inline]
    pub(super) fn judge(
        &mut self,
        stride: Stride,
        correction: Vec2,
        seconds: f32,
        tolerance: f32,
    ) -> Option<Report> {
        let is_uneventful = correction == Vec2::ZERO && stride.passed == 0 && stride.end.is_none();
        self.detour.pass(stride.bends + u32::from(stride.end == Some(End::Bend)));
        self.detour.has_strayed |= correction.length() > tolerance;
        let outcome = match stride.end {
            Some(End::LostQuarry) => self.quarry().map(Outcome::LostQuarry),
            Some(End::Halt(has_arrived)) => {
                Some(if has_arrived { Outcome::Arrived } else { Outcome::Blocked })
            }
            _ if self.crossing.is_some() => self.judge_crossing(stride, correction, seconds, tolerance),
            _ if self.struggle.is_none() && self.stalled > self.patience.max(2.0 * seconds) => {
                Some(Outcome::Blocked)
            }
            _ if is_uneventful && self.struggle.is_none() => None,
            _ => self.outcome(stride, correction, seconds, tolerance),
        };
        let Some(outcome) = outcome else {
            self.reported.take_if(|report| report.outcome != Outcome::Blocked);
            return None;
        };
        self.conclude(outcome, tolerance)
    }

    /// Ends an order that is done, and returns the report unless the game has had it.
    fn conclude(&mut self, outcome: Outcome, tolerance: f32) -> Option<Report> {
        let is_chasing = self.quarry().is_some();
        if !is_chasing || matches!(outcome, Outcome::LostQuarry(_)) {
            (self.order, self.pace, self.stalled) = (Order::Idle, 0.0, 0.0);
            self.detour.clear();
        }
        if outcome == Outcome::Arrived && !is_chasing {
            self.legs = Legs::default();
        }
        let report = Report { outcome, goal: self.goal };
        let is_repeat = self.reported.is_some_and(|last| {
            let goal_may_move = is_chasing && (outcome == Outcome::Arrived || self.detour.is_dead_end);
            last.outcome == outcome && (goal_may_move || last.goal.distance(report.goal) <= tolerance)
        });
        if !is_repeat {
            self.reported = Some(report);
        }
        (!is_repeat).then_some(report)
    }

    fn outcome(&mut self, stride: Stride, correction: Vec2, seconds: f32, tolerance: f32) -> Option<Outcome> {
        let (meant, moved) = (stride.by.length(), stride.by + correction);
        let at = stride.from + moved;
        let went_freely = correction.length() <= (TRIFLE * meant).min(tolerance);

        if let Some(struggle) = &mut self.struggle
            && let Some(lean) = &mut struggle.lean
        {
            let gap = at.distance(lean.toward);
            if gap > 3.0 * lean.reach.length() {
                self.struggle = None;
            } else if gap <= tolerance && lean.repeats > 0 {
                (lean.toward, lean.repeats) = (lean.toward + lean.reach, lean.repeats - 1);
            } else if gap <= tolerance {
                (struggle.lean, struggle.setbacks, struggle.was_freed) = (None, 0, true);
            } else if !went_freely {
                struggle.seconds += seconds;
                return self.blocked_if_out_of_patience();
            }
            return None;
        }

        if went_freely {
            self.pass_waypoints(stride.passed);
        } else if stride.passed > 0 {
            // It may never have been at the waypoint, so it goes there first.
            (self.legs, self.path.stops_at_goal) = (Legs::default(), true);
            return None;
        }
        let distance = at.distance(self.goal);
        match stride.end {
            Some(End::Goal) if went_freely || distance <= self.order.range() + tolerance => {
                self.struggle = None;
                if self.path.ahead().is_empty() {
                    return Some(Outcome::Arrived);
                }
                self.pass_waypoints(1);
                self.legs = Legs::default();
                return None;
            }
            // The end of a route may lie a little way into a wall.
            Some(End::Impasse) if went_freely || self.detour.is_dead_end && correction.length() <= tolerance => {
                return Some(Outcome::Blocked);
            }
            Some(End::Bend) if went_freely => self.legs = Legs::default(),
            _ => {}
        }
        if stride.is_jostled {
            return None;
        }
        let (aim, distance) = (self.aim(), at.distance(self.aim()));

        let was_shoved = moved.length() > meant + 2.0 * tolerance;
        self.struggle.take_if(|struggle| was_shoved || distance < struggle.least_distance - tolerance);
        let before = aim - stride.from;
        let came_closer = moved.length() > TRIFLE * meant && moved.dot(2.0 * before - moved) > 0.0;
        if went_freely || was_shoved || came_closer || meant == 0.0 {
            return None;
        }

        let struggle = self.struggle.get_or_insert(Struggle::new(aim, distance.min(before.length())));
        struggle.seconds += seconds;
        // A stride round a corner says nothing about either leg.
        if !stride.turned {
            struggle.setbacks += 1;
            self.legs.try_other_order();
        }
        // Level with a goal that moves along the obstacle, the other leg would be over in a step, again and again.
        if stride.goal_moves && before.perp_dot(correction).abs() < 2.0 * meant * correction.length() {
            struggle.setbacks = 2;
        }
        if struggle.setbacks < 2 {
            return None;
        }
        struggle.lean = Some(Lean::new(at, correction, tolerance, struggle.was_freed));
        self.blocked_if_out_of_patience()
    }

    /// Counts the time for which something has carried it back as fast as it walks. `carried` is since its last move.
    pub(super) fn note_carry(&mut self, carried: Vec2, seconds: f32, slop: f32) {
        let by = self.meant.0;
        let is_stalled = carried.length() > slop
            && by != Vec2::ZERO
            && (by + carried).dot(by) <= TRIFLE * by.length_squared();
        self.stalled =
            if is_stalled { self.stalled + seconds } else { (self.stalled - 0.5 * seconds).max(0.0) };
    }

    /// Gives up the speed that an obstacle holds back, so that it starts from rest when that goes.
    pub(super) fn ease_off(&mut self, made: Vec2, seconds: f32) {
        if self.acceleration.is_some() || self.braking.is_some() {
            self.pace = self.pace.min(MOST_STRAIN * made.length() / seconds);
        }
    }

    fn blocked_if_out_of_patience(&self) -> Option<Outcome> {
        self.struggle.filter(|struggle| struggle.seconds >= self.patience.max(0.0)).map(|_| Outcome::Blocked)
    }

    pub(super) fn pass_waypoints(&mut self, count: u32) {
        if count > 0
            && let Some(&waypoint) = self.path.ahead().get(count as usize - 1)
        {
            self.path.next += count;
            (self.goal, self.struggle, self.path.stops_at_goal) = (waypoint, None, false);
            self.detour.clear();
        }
    }
}
