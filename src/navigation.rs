//! Getting there: round walls, past other walkers, and through doorways. It is the one part that knows both walking and
//! collision.
//!
//! It moves nothing. Before a step it leaves each walker a `Guide` or a detour, and collision has the last word.

mod crowds;
mod routes;
mod slip;
mod tiles;

use bevy::{
    diagnostic::DiagnosticPath,
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

pub use self::{
    crowds::{Avoidance, GroupOrder},
    routes::{Pathfinder, Route, RouteQuery},
};
use crate::{
    collision::{Ground, ask_for_edits},
    movement::{Latecomers, QuantizedMovement},
    step::{
        schedule::{ReportSystems, StartPoseSystems, TopDownSystems, WalkSystems},
        share_step,
    },
};

/// Runs [`Pathfinder`], [`Avoidance`] and [`RouteQuery`], and shows the colliders to walkers that slip round corners or
/// keep to tiles. It needs the plugins of movement and collision.
#[derive(Clone, Debug)]
pub struct NavigationPlugin {
    schedule: InternedScheduleLabel,
}

impl NavigationPlugin {
    /// The diagnostic for how many milliseconds the last step spent on the routes of [`Pathfinder`]s.
    pub const ROUTE_TIME: DiagnosticPath = DiagnosticPath::const_new("topdown/route_time");

    /// Steps in the schedule given, such as [`FixedPostUpdate`].
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for NavigationPlugin {
    /// Steps once a frame, in [`PostUpdate`].
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

impl Plugin for NavigationPlugin {
    fn build(&self, app: &mut App) {
        let schedule = share_step(app, self.schedule);
        // Under a condition, a system keeps the changes that it has not seen for when time runs again.
        let time_runs = |time: Res<Time>| !time.delta().is_zero();
        let has_assisted =
            |walkers: Option<Res<Latecomers>>| walkers.is_some_and(|it| it.assisted().next().is_some());
        let navigate = (
            routes::guide.run_if(any_with_component::<Pathfinder>),
            crowds::guide.run_if(any_with_component::<Avoidance>),
        );
        let systems = (
            ask_for_edits
                .run_if(any_with_component::<QuantizedMovement>)
                .in_set(TopDownSystems::Prepare)
                .before(StartPoseSystems),
            navigate.chain().run_if(time_runs).in_set(WalkSystems::Navigate),
            (slip::guide, tiles::guide).chain().run_if(has_assisted).in_set(WalkSystems::Assist),
            routes::review.run_if(Ground::has_changes).in_set(TopDownSystems::Notify).before(ReportSystems),
        );
        app.register_type::<Pathfinder>()
            .register_type::<Avoidance>()
            .init_resource::<routes::Maps>()
            .add_systems(schedule, systems.run_if(Ground::exists));
    }
}
