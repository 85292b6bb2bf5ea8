//! The order of one step, and the set-up that every feature's plugin shares.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use crate::{tolerance::Tolerance, velocity};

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

/// The schedule that the step runs in.
#[derive(Resource, Clone, Copy)]
pub(crate) struct StepSchedule(pub InternedScheduleLabel);

/// Sets up what the features share, once, and returns the schedule of the step.
///
/// The features hand one another their results within a step, so the first schedule named serves them all.
pub(crate) fn share_step(app: &mut App, schedule: InternedScheduleLabel) -> InternedScheduleLabel {
    use TopDownSystems::{Collide, Face, Move, Notify, Prepare, Step};

    if let Some(&StepSchedule(first)) = app.world().get_resource() {
        if first != schedule {
            warn!("bevy_topdown already steps in {first:?}, so it cannot step in {schedule:?} too");
        }
        return first;
    }
    app.insert_resource(StepSchedule(schedule))
        .init_resource::<Tolerance>()
        .register_type::<Tolerance>()
        .configure_sets(schedule, (Prepare, Move, Face, Collide, Notify).chain().in_set(Step))
        .configure_sets(schedule, (StartPoseSystems.in_set(Prepare), HitObserverSystems.in_set(Notify)))
        .configure_sets(schedule, Step.before(TransformSystems::Propagate));
    velocity::add_systems(app, schedule);
    schedule
}
