//! How a body moves, and what that is made of. Rates are for a whole step.

use bevy::{math::DVec2, prelude::*};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// How it moves now: `free`, plus whatever eases, lifts or shoves it.
    pub by: DVec2,
    /// When its parts stop turning and drifting. Past 1 unless it ran out of room.
    pub spins_until: f64,
    /// Its own motion as it arrived where it now is, or as its response left that.
    pub wish: DVec2,
    /// What its planes leave of `wish`.
    pub free: DVec2,
    /// The least that pushers force on it.
    pub shove: DVec2,
    /// Takes it out of an overlap.
    pub ease: DVec2,
    /// Its motion as planned, or as a bounce left it. No slide may turn it against this.
    pub intent: Vec2,
    pub velocity: Vec2,
    /// What `wish` is to `free`, this is to `velocity`.
    pub wished_velocity: Vec2,
    /// When a rate that comes from a turn is out of date.
    pub lapses_at: f64,
    /// It presses on something as it turns, and keeps its wish, so as to follow a corner that swings away.
    pub leans: bool,
}

impl Motion {
    pub fn new(by: DVec2, velocity: Vec2) -> Self {
        let (intent, wished_velocity, never) = (by.as_vec2(), velocity, f64::INFINITY);
        let planned = Self { by, wish: by, free: by, intent, velocity, wished_velocity, ..default() };
        Self { spins_until: never, lapses_at: never, ..planned }
    }

    /// All that decides where the body goes.
    pub fn course(&self) -> (DVec2, f64) {
        (self.by, self.spins_until)
    }

    pub fn is_shoved(&self) -> bool {
        self.shove != DVec2::ZERO
    }

    /// What it shoves with, if it pushes. An ease is no shove.
    pub fn drive(&self) -> DVec2 {
        if self.ease == DVec2::ZERO { self.by } else { self.free }
    }

    /// Its `Velocity`, or for one that is moved by its `Transform`, what that comes to.
    pub fn own_velocity(&self, seconds: f32) -> DVec2 {
        match self.velocity {
            Vec2::ZERO if seconds > 0.0 => self.free / f64::from(seconds),
            velocity => velocity.as_dvec2(),
        }
    }

    /// The same, with what a shove adds.
    pub fn true_velocity(&self, seconds: f32) -> DVec2 {
        let shoved = (self.is_shoved() && seconds > 0.0).then(|| (self.by - self.free) / f64::from(seconds));
        self.own_velocity(seconds) + shoved.unwrap_or_default()
    }

    /// Stops wishing for what its planes have denied it, unless it leans.
    pub fn relented(self) -> Self {
        Self { wish: if self.leans { self.wish } else { self.free }, wished_velocity: self.velocity, ..self }
    }

    pub fn without_spin(self, time: f64) -> Self {
        Self { spins_until: self.spins_until.min(time), ..self }
    }
}
