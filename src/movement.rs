//! Movement along a fixed set of directions.

mod click;
mod guide;
mod legs;
mod orders;
mod pace;
mod report;
mod settings;
mod stride;
mod throw;
mod tiles;
mod verdict;
mod walk;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

pub use self::{
    click::{ClickOrder, ClickToMove},
    legs::FirstLeg,
    settings::QuantizedMovement,
};
pub(crate) use self::{
    guide::{Errand, Guide},
    tiles::tile_at,
    walk::Latecomers,
};
use crate::{
    pointer::{self, LocateSystems},
    step::{
        schedule::{ReportSystems, TopDownSystems, WalkSystems},
        share_step,
        space::WorldPos,
    },
};

/// Moves entities that have a [`QuantizedMovement`], and gives them the orders of [`ClickToMove`].
#[derive(Clone, Debug)]
pub struct QuantizedMovementPlugin {
    schedule: InternedScheduleLabel,
}

impl QuantizedMovementPlugin {
    /// Steps in the schedule given, such as [`FixedPostUpdate`].
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for QuantizedMovementPlugin {
    /// Steps once a frame, in [`PostUpdate`].
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

impl Plugin for QuantizedMovementPlugin {
    fn build(&self, app: &mut App) {
        use TopDownSystems::Prepare;

        let schedule = share_step(app, self.schedule);
        pointer::share_pointer(app, schedule);
        let has_walkers = any_with_component::<QuantizedMovement>;
        app.register_type::<QuantizedMovement>()
            .register_type::<ClickToMove>()
            .register_type::<walk::Quiet>()
            .add_message::<Arrived>()
            .add_message::<Blocked>()
            .add_message::<DashEnded>()
            .add_message::<KnockbackEnded>()
            .init_resource::<Latecomers>()
            .add_systems(
                schedule,
                (
                    click::give_orders
                        .run_if(any_with_component::<ClickToMove>)
                        .in_set(Prepare)
                        .after(LocateSystems),
                    walk::walk.run_if(has_walkers).in_set(WalkSystems::First),
                    walk::walk_latecomers.run_if(has_walkers).in_set(WalkSystems::Last),
                    report::report.run_if(has_walkers).in_set(ReportSystems),
                ),
            );
    }
}

/// An entity has reached its destination, the end of its path, or the range of what it chases.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct Arrived {
    /// Who arrived.
    pub entity: Entity,
    /// Where it was going.
    pub destination: WorldPos,
}

/// An entity can get no closer: something is in the way, its directions do not lead there, or its quarry is gone.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct Blocked {
    /// Who is blocked.
    pub entity: Entity,
    /// The destination or waypoint that it did not reach.
    pub destination: WorldPos,
}

/// A dash is over.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct DashEnded {
    /// Who dashed.
    pub entity: Entity,
    /// Whether it ran into something, or was cancelled.
    pub was_cut_short: bool,
}

/// The last of an entity's knockbacks has faded, or been cancelled.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct KnockbackEnded {
    /// Who was knocked back.
    pub entity: Entity,
}
