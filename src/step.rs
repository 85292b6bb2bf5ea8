//! What the features share: the order of a step, poses, `Velocity`, warnings and threads.

pub(crate) mod column;
pub(crate) mod diagnostics;
pub(crate) mod hierarchy;
pub(crate) mod pose;
pub(crate) mod schedule;
pub(crate) mod space;
pub(crate) mod teleport;
pub(crate) mod threads;
pub(crate) mod tolerance;
pub(crate) mod travel;
pub(crate) mod velocity;
pub(crate) mod waiting;
pub(crate) mod warnings;

use bevy::{app::AnimationSystems, ecs::schedule::InternedScheduleLabel, prelude::*};

use self::{
    schedule::{HitObserverSystems, ReportSystems, StartPoseSystems, TopDownSystems, WalkSystems},
    tolerance::Tolerance,
};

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
        .configure_sets(schedule, ReportSystems.in_set(Notify).before(HitObserverSystems))
        .configure_sets(
            schedule,
            (
                velocity::VelocitySystems,
                WalkSystems::Navigate,
                WalkSystems::First,
                WalkSystems::Assist,
                WalkSystems::Last,
            )
                .chain()
                .in_set(Move),
        )
        .configure_sets(schedule, Step.after(AnimationSystems).before(TransformSystems::Propagate));
    teleport::add_systems(app, schedule);
    travel::add_systems(app, schedule);
    velocity::add_systems(app, schedule);
    schedule
}

/// Adds systems to the schedule of the step, whether that was chosen before this call or is chosen after it.
///
/// They must only watch, as they are in no order with the game's own.
#[cfg(feature = "gizmos")]
pub(crate) fn add_to_step<M, S>(app: &mut App, systems: fn() -> S)
where
    S: IntoScheduleConfigs<bevy::ecs::system::ScheduleSystem, M> + 'static,
{
    app.add_systems(PreStartup, move |step: If<Res<StepSchedule>>, mut commands: Commands| {
        let StepSchedule(schedule) = **step;
        commands.queue(move |world: &mut World| {
            world.resource_mut::<Schedules>().add_systems(schedule, systems().ambiguous_with_all());
        });
    });
}

/// Sends a message, and triggers it as an event.
pub(crate) fn tell<M: Message + Copy + for<'a> Event<Trigger<'a>: Default>>(
    writer: &mut MessageWriter<M>,
    commands: &mut Commands,
    news: M,
) {
    writer.write(news);
    commands.trigger(news);
}

/// A hash that is the same on every platform.
#[inline]
pub(crate) fn digest(words: impl IntoIterator<Item = u32>) -> u32 {
    words
        .into_iter()
        .fold(0x811c_9dc5, |digest: u32, word| (digest.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9))
}
