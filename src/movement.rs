//! Movement along a fixed set of directions.

mod click;
mod legs;
mod orders;
mod pace;
mod report;
mod settings;
mod stride;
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
use crate::{
    pointer::{self, LocateSystems},
    step::{
        schedule::{HitObserverSystems, TopDownSystems},
        share_step,
        space::WorldPos,
        velocity::VelocitySystems,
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
        use TopDownSystems::{Move, Notify, Prepare};

        let schedule = share_step(app, self.schedule);
        pointer::share_pointer(app, schedule);
        let has_walkers = any_with_component::<QuantizedMovement>;
        app.register_type::<QuantizedMovement>()
            .register_type::<ClickToMove>()
            .add_message::<Arrived>()
            .add_message::<Blocked>()
            .add_systems(
                schedule,
                (
                    click::give_orders
                        .run_if(any_with_component::<ClickToMove>)
                        .in_set(Prepare)
                        .after(LocateSystems),
                    // Parents and quarry have moved by then, so an arrival is where they are now.
                    walk::walk.run_if(has_walkers).in_set(Move).after(VelocitySystems),
                    report::report.run_if(has_walkers).in_set(Notify).before(HitObserverSystems),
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
