//! The order of one step.

use bevy::prelude::*;

/// The parts of one step, in the order that they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TopDownSystems {
    /// The whole step. Put `run_if` here to skip it.
    Step,
    /// Takes the start poses of new and teleported colliders, the pointer, and latched clicks.
    Prepare,
    /// Writes `Velocity` and `Transform::translation`.
    Move,
    /// Writes `Transform::rotation` and `Facing`.
    Face,
    /// Sweeps colliders, corrects `Transform` and `Velocity`, and writes `Hit`, `Parted` and `Crushed`.
    Collide,
    /// Writes `Arrived` and `Blocked`, and runs the observers of the step's messages.
    Notify,
}

/// Where colliders take their start poses, first in [`TopDownSystems::Prepare`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StartPoseSystems;

/// Where the observers of collisions run, last in [`TopDownSystems::Notify`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HitObserverSystems;

/// The parts of [`TopDownSystems::Move`] that follow velocities, so that parents and quarry have moved by then.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WalkSystems {
    /// Routes and giving way.
    Navigate,
    /// The walkers that need wait for nothing.
    First,
    /// Corner slip and tiles.
    Assist,
    Last,
}

/// Where walkers are judged, in [`TopDownSystems::Notify`]. Travel has been measured, and no observer has run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ReportSystems;
