//! Knockbacks and dashes: motion that the order waits for.

use bevy::prelude::*;

use super::{QuantizedMovement, orders::Refused};

/// A dash ends when a wall leaves it less than this share of its speed. One at 45° leaves half.
const LEAST_OF_A_DASH: f32 = 0.3;
/// A rebound of less than this share of the approach is rounding.
const LEAST_REBOUND: f32 = 1e-3;

/// Fades evenly to nothing.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Knockback {
    pub velocity: Vec2,
    pub seconds: f32,
    #[reflect(default)]
    pub leaves_control: bool,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Dash {
    direction: Vec2,
    /// What is left of each.
    distance: f32,
    seconds: f32,
}

/// What has ended that the game has yet to be told of.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Endings {
    /// With whether it was cut short.
    pub dash: Option<bool>,
    pub knockback: bool,
}

/// What knockbacks and a dash make of a step.
#[derive(Default)]
pub(super) struct Thrown {
    pub knocked: Vec2,
    pub dashed: Vec2,
    /// How long the order waits.
    pub seconds: f32,
}

impl Knockback {
    /// Returns how far it throws in a step, and for how long.
    fn fade(&mut self, seconds: f32) -> (Vec2, f32) {
        let (used, before) = (seconds.min(self.seconds), self.velocity);
        self.velocity *= 1.0 - used / self.seconds;
        self.seconds -= used;
        (before.midpoint(self.velocity) * used, used)
    }
}

impl QuantizedMovement {
    /// Throws the entity, in any direction, at a `velocity` that fades evenly to nothing in `seconds`.
    ///
    /// That is a distance of `velocity * seconds / 2`. The order waits, and then goes on. Knockbacks add up, and one
    /// [`KnockbackEnded`](super::KnockbackEnded) follows the last.
    pub fn knock_back(&mut self, velocity: Vec2, seconds: f32) {
        self.add_knockback(Knockback { velocity, seconds, leaves_control: false });
    }

    /// A [knockback](Self::knock_back) that leaves the player in control: the order goes on, and the two add up.
    pub fn recoil(&mut self, velocity: Vec2, seconds: f32) {
        self.add_knockback(Knockback { velocity, seconds, leaves_control: true });
    }

    /// Ends every knockback and recoil now.
    pub fn cancel_knockback(&mut self) {
        self.endings.knockback |= self.is_knocked_back();
        self.knockback = Knockback::default();
        self.more_knockbacks.clear();
    }

    /// Whether a knockback or a recoil is still fading.
    #[inline]
    pub fn is_knocked_back(&self) -> bool {
        self.knockback.seconds > 0.0
    }

    /// Covers `distance` in `seconds`, along the direction that `direction` snaps to. Then the order goes on.
    ///
    /// It slides along a wall that it grazes, and ends at one that it runs into. A [`DashEnded`](super::DashEnded)
    /// follows. Another dash takes its place, and one with no direction does nothing.
    pub fn dash(&mut self, direction: Vec2, distance: f32, seconds: f32) {
        let is_sound = direction.is_finite() && (0.0..=f32::MAX).contains(&(distance / seconds));
        if self.accepts(is_sound && seconds > 0.0 && seconds.is_finite(), Refused::Dash)
            && let Some(direction) = self.directions.snap(direction)
        {
            (self.dash, self.endings.dash) = (Some(Dash { direction: *direction, distance, seconds }), None);
        }
    }

    /// Ends a dash now.
    pub fn cancel_dash(&mut self) {
        if self.dash.take().is_some() {
            self.endings.dash = Some(true);
        }
    }

    /// Whether a dash is under way.
    #[inline]
    pub fn is_dashing(&self) -> bool {
        self.dash.is_some()
    }

    pub(super) fn knockbacks(&self) -> impl Iterator<Item = &Knockback> {
        core::iter::once(&self.knockback).chain(&self.more_knockbacks).filter(|blow| blow.seconds > 0.0)
    }

    fn knockbacks_mut(&mut self) -> impl Iterator<Item = &mut Knockback> {
        core::iter::once(&mut self.knockback)
            .chain(&mut self.more_knockbacks)
            .filter(|blow| blow.seconds > 0.0)
    }

    fn add_knockback(&mut self, new: Knockback) {
        let total = self.knockbacks().fold(new.velocity.abs(), |total, blow| total + blow.velocity.abs());
        if !self.accepts(total.is_finite() && new.seconds.is_finite(), Refused::Knockback)
            || new.seconds <= 0.0
        {
            return;
        }
        self.endings.knockback = false;
        let is_alike =
            |blow: &&mut Knockback| (blow.seconds, blow.leaves_control) == (new.seconds, new.leaves_control);
        if let Some(alike) = self.knockbacks_mut().find(is_alike) {
            return alike.velocity += new.velocity;
        }
        if self.is_knocked_back() { self.more_knockbacks.push(new) } else { self.knockback = new }
    }

    /// Runs the knockbacks and the dash for a step.
    pub(super) fn throw(&mut self, seconds: f32) -> Thrown {
        let mut thrown = Thrown::default();
        if self.is_knocked_back() {
            for blow in self.knockbacks_mut() {
                let (by, used) = blow.fade(seconds);
                thrown.knocked += by;
                thrown.seconds = thrown.seconds.max(if blow.leaves_control { 0.0 } else { used });
            }
            self.more_knockbacks.retain(|blow| blow.seconds > 0.0);
            if !self.is_knocked_back() {
                self.knockback = self.more_knockbacks.pop().unwrap_or_default();
            }
            self.endings.knockback = !self.is_knocked_back();
            self.pace = if thrown.seconds > 0.0 { 0.0 } else { self.pace };
        }
        if let Some(dash) = &mut self.dash {
            // What rounding leaves of its time is not worth another step.
            let used = if dash.seconds < 1.001 * seconds { dash.seconds } else { seconds };
            let distance = dash.distance * (used / dash.seconds);
            (dash.distance, dash.seconds) = (dash.distance - distance, dash.seconds - used);
            (thrown.dashed, thrown.seconds) =
                (dash.direction * distance, thrown.seconds.max(used.min(seconds)));
            if dash.seconds <= 0.0 {
                (self.dash, self.endings.dash) = (None, Some(false));
            }
        }
        thrown
    }

    /// Takes in what collision made of a step: the move that was `meant`, the one `made`, and the velocity after it.
    pub(super) fn meet_wall(&mut self, [meant, made, onward]: [Vec2; 3]) {
        if let Some(Dash { direction, .. }) = self.dash {
            // Against an idle mover, collision leaves the velocity as it was.
            let least = LEAST_OF_A_DASH * meant.dot(direction);
            if least > 0.0
                && (onward.dot(direction) < least || onward == meant && made.dot(direction) < least)
            {
                self.cancel_dash();
            }
        }
        let Some(normal) = (onward - meant).try_normalize() else { return };
        let restitution = onward.dot(normal) / -meant.dot(normal);
        if (LEAST_REBOUND..f32::INFINITY).contains(&restitution) {
            for blow in self.knockbacks_mut() {
                blow.velocity -= (1.0 + restitution) * blow.velocity.dot(normal).min(0.0) * normal;
            }
        }
    }
}
