//! Giving orders. Each may be repeated in every frame.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::QuantizedMovement;
use crate::{geometry::Directions, step::space::WorldPos};

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    Idle,
    Steer {
        stick: Vec2,
        direction: Vec2,
        throttle: f32,
        index: Option<u16>,
    },
    /// Becomes a `Heading` in the next step, which knows where the entity is.
    HeadToward(Vec2),
    Heading(Vec2),
    Go,
    Chase {
        quarry: Entity,
        range: f32,
    },
}

impl Order {
    pub(super) fn snap_to(&mut self, directions: &Directions) {
        let snap = |vector| directions.snap(vector).map_or(Vec2::ZERO, Vec2::from);
        match self {
            Self::Steer { stick, direction, index, .. } => (*direction, *index) = (snap(*stick), None),
            Self::Heading(direction) => *direction = snap(*direction),
            _ => {}
        }
    }

    /// How near the goal is near enough.
    pub(super) fn range(self) -> f32 {
        if let Self::Chase { range, .. } = self { range } else { 0.0 }
    }
}

impl MapEntities for Order {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Chase { quarry, .. } = self {
            *quarry = mapper.get_mapped(*quarry);
        }
    }
}

/// Empty for a single destination. Passed waypoints stay, so that a repeat of the order is known for one.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub(super) struct Path {
    pub waypoints: Vec<Vec2>,
    /// The index of the goal.
    pub next: u32,
    /// A stride past the goal was cut short, so the next that reaches it ends there.
    pub stops_at_goal: bool,
    /// Whether the game gave this path again while it was being walked.
    repeated: bool,
}

impl Path {
    /// The waypoints after the goal.
    pub(super) fn ahead(&self) -> &[Vec2] {
        self.waypoints.get(self.next as usize + 1..).unwrap_or_default()
    }

    fn clear(&mut self) {
        self.waypoints.clear();
        (self.next, self.stops_at_goal, self.repeated) = (0, false, false);
    }
}

/// An order that was ignored. The step gives the warning, as it knows the entity.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) enum Refused {
    Destination,
    Steering,
    Knockback,
    LongPath,
    Dash,
}

impl Refused {
    pub(super) fn fault(self) -> &'static str {
        match self {
            Self::Destination => "was sent to a place that is not finite: the order is ignored",
            Self::Steering => "was steered by a vector that is not finite: it counts as zero",
            Self::Knockback => "was given a knockback that is not finite: it is ignored",
            Self::LongPath => "was given more than 65,536 waypoints: the order is ignored",
            Self::Dash => "was given a dash that is not finite, is negative or takes no time: it is ignored",
        }
    }
}

impl QuantizedMovement {
    /// The most waypoints that a path can have.
    pub const MAX_WAYPOINTS: usize = 65_536;

    /// Walks there in at most two straight legs, and ends any other order.
    ///
    /// Repeating it keeps the present leg, and repeats no [`Arrived`](super::Arrived) or
    /// [`Blocked`](super::Blocked).
    pub fn go_to(&mut self, destination: WorldPos) {
        if self.accepts(destination.0.is_finite(), Refused::Destination) {
            self.path.clear();
            self.set_out(destination.0);
        }
    }

    /// Walks through each waypoint in turn, with one [`Arrived`](super::Arrived), at the last.
    ///
    /// Repeating it does not start the path again. A path that was given once and has been walked can be
    /// given again, for a patrol. An empty one is [`stop`](Self::stop).
    pub fn follow_path(&mut self, waypoints: impl IntoIterator<Item = WorldPos>) {
        let waypoints: Vec<_> =
            waypoints.into_iter().take(Self::MAX_WAYPOINTS + 1).map(|point| point.0).collect();
        let Some(&first) = waypoints.first() else { return self.stop() };
        if !self.accepts(waypoints.len() <= Self::MAX_WAYPOINTS, Refused::LongPath)
            || !self.accepts(waypoints.iter().all(|point| point.is_finite()), Refused::Destination)
        {
            return;
        }
        let arrived = self.order == Order::Idle && self.reported.is_some_and(|report| report.is_arrival());
        if waypoints == self.path.waypoints && (self.path.repeated || !arrived) {
            self.path.repeated = true;
            self.set_out(self.goal);
        } else {
            self.path = Path { waypoints, ..default() };
            self.stride = None;
            self.set_out(first);
        }
    }

    /// Adds a waypoint after the present destination, or goes there if there is none.
    pub fn queue(&mut self, waypoint: WorldPos) {
        if self.order != Order::Go {
            return self.go_to(waypoint);
        }
        if self.accepts(waypoint.0.is_finite(), Refused::Destination)
            && self.accepts(self.path.ahead().len() + 1 < Self::MAX_WAYPOINTS, Refused::LongPath)
        {
            let path = &mut self.path;
            if path.waypoints.is_empty() {
                path.waypoints.push(self.goal);
            }
            path.waypoints.drain(..core::mem::take(&mut path.next) as usize);
            path.waypoints.push(waypoint.0);
        }
    }

    /// Moves along the direction that `stick` snaps to, until steered otherwise.
    ///
    /// A stick shorter than 1 is that much slower; a longer one is no faster. Zero, or anything in the dead
    /// zone, ends the steering and leaves any other order alone. Anything else replaces the order.
    pub fn steer(&mut self, stick: Vec2) {
        // A stick that rests on the edge of the dead zone would otherwise start and stop in turn.
        const RELEASE: f32 = 0.75;
        let (mut index, dead_zone) = match self.order {
            Order::Steer { stick: held, .. } if held == stick => return,
            Order::Steer { index, .. } => (index, self.dead_zone * RELEASE),
            _ => (None, self.dead_zone),
        };
        let tilt = stick.length();
        let is_live = self.accepts(stick.is_finite(), Refused::Steering) && tilt > dead_zone.max(0.0);
        match self.directions.snap_holding(stick, &mut index, self.hysteresis).filter(|_| is_live) {
            Some(direction) => {
                // The length of a unit vector is often a rounding short of 1.
                let throttle = if tilt > 0.999 { 1.0 } else { tilt };
                let grace = self.grace_before(stick, *direction);
                self.replace_order(Order::Steer { stick, direction: *direction, throttle, index });
                self.grace = grace;
            }
            None if self.is_steering() => (self.order, self.grace) = (Order::Idle, None),
            None => {}
        }
    }

    /// Snaps the bearing of `point` once, and keeps going that way until another order.
    pub fn head_toward(&mut self, point: WorldPos) {
        if self.accepts(point.0.is_finite(), Refused::Destination) {
            self.replace_order(Order::HeadToward(point.0));
        }
    }

    /// Keeps within `distance` of `quarry`, centre to centre, until another order or until the quarry is gone.
    ///
    /// It is [`Arrived`](super::Arrived) each time that it catches up, and goes on trying when
    /// [`Blocked`](super::Blocked).
    pub fn chase(&mut self, quarry: Entity, distance: f32) {
        let order = Order::Chase { quarry, range: distance.max(0.0) };
        if self.quarry() == Some(quarry) {
            self.order = order;
            return;
        }
        // Only the report of a lost quarry outlasts its order, so that chasing a ghost does not repeat it.
        let lost = self.reported.filter(|report| report.is_loss());
        self.replace_order(order);
        self.reported = lost;
    }

    /// Ends the order, whatever it is. With braking, it slows to a halt. A knockback or a dash runs its course.
    pub fn stop(&mut self) {
        self.replace_order(Order::Idle);
    }

    /// Where [`go_to`](Self::go_to) or the path ends, while it is on its way there.
    pub fn destination(&self) -> Option<WorldPos> {
        self.waypoints().last()
    }

    /// The waypoints that it has yet to reach, the destination among them.
    pub fn waypoints(&self) -> impl Iterator<Item = WorldPos> + '_ {
        let going = (self.order == Order::Go).then(|| core::iter::once(&self.goal).chain(self.path.ahead()));
        going.into_iter().flatten().map(|&point| WorldPos(point))
    }

    /// What it is chasing.
    pub fn quarry(&self) -> Option<Entity> {
        if let Order::Chase { quarry, .. } = self.order { Some(quarry) } else { None }
    }

    /// Whether its order is from [`steer`](Self::steer).
    pub fn is_steering(&self) -> bool {
        matches!(self.order, Order::Steer { .. })
    }

    /// Whether it has no order, and has come to rest.
    pub fn is_idle(&self) -> bool {
        self.order == Order::Idle
            && self.pace == 0.0
            && !self.is_knocked_back()
            && !self.is_dashing()
            && self.crossing.is_none()
    }

    /// The diagonal to keep to, if a new stick is the old one with a key let go.
    fn grace_before(&self, stick: Vec2, direction: Vec2) -> Option<(Vec2, f32)> {
        let Order::Steer { stick: held, direction: diagonal, .. } = self.order else { return None };
        let is_half = held.x * held.y != 0.0 && stick.x * stick.y == 0.0 && stick.dot(held) > 0.0;
        let has_grace = self.diagonal_grace > 0.0 && self.diagonal_grace.is_finite();
        (is_half && has_grace && diagonal != direction).then_some((diagonal, self.diagonal_grace))
    }

    /// Keeps the legs, the struggle and the last report: the step drops each when it no longer fits.
    fn set_out(&mut self, goal: Vec2) {
        if (self.order, self.goal) != (Order::Go, goal) {
            (self.order, self.goal, self.stride) = (Order::Go, goal, None);
        }
    }

    fn replace_order(&mut self, order: Order) {
        self.order = order;
        self.path.clear();
        self.detour.clear();
        (self.legs, self.stride, self.struggle, self.reported, self.grace) = default();
        self.stalled = if self.crossing.is_some() { self.stalled } else { 0.0 };
    }

    pub(super) fn accepts(&mut self, is_sound: bool, otherwise: Refused) -> bool {
        if !is_sound {
            self.refused = Some(otherwise);
        }
        is_sound
    }
}
