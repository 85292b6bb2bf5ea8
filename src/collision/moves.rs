//! What the awake colliders are to do in a step.

use bevy::prelude::*;

use super::{
    runway::Course,
    slot::{Pose, SlotId},
};
use crate::geometry::path::Path;

/// What an awake collider would do if nothing were in its way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub slot: SlotId,
    /// Where its pivot starts, and how it is rotated there.
    pub from: Pose,
    /// Where its pivot ends.
    pub to: Vec2,
    pub turn: f32,
    pub velocity: Vec2,
    pub course: Course,
}

/// The move of a collider that shares its motion with other entities.
#[derive(Clone, Copy, Debug)]
pub(super) struct RiggedMove {
    pub motion: Move,
    /// From the pivot to the collider's origin, in its own space.
    pub arm: Vec2,
    /// Where the carrier's origin starts and ends.
    pub carrier_from: Vec2,
    pub carrier_to: Vec2,
    pub strays: Strays,
    /// It has neither moved nor changed.
    pub is_idle: bool,
}

/// A collider's ranges of the registry's bends and warps. Both are empty if its arc is its true way.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strays {
    pub bends: (usize, usize),
    pub warps: (usize, usize),
}

impl Strays {
    pub fn is_empty(&self) -> bool {
        self.bends.0 == self.bends.1
    }
}

impl Move {
    pub fn none(slot: SlotId, from: Pose) -> Self {
        Self { slot, from, to: from.at, turn: 0.0, velocity: Vec2::ZERO, course: Course::Veering }
    }

    #[inline]
    pub fn path(&self) -> Path {
        let by = self.to.as_dvec2() - self.from.at.as_dvec2();
        Path { turn: self.turn, ..Path::still(self.from.at, self.from.rotation).moving(by) }
    }
}
