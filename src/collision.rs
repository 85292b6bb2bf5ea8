//! Collisions that miss nothing at any speed.
//!
//! A step has four parts. Each may use those below it:
//!
//! 1. `ecs` finds what has changed or moved, and afterwards writes back what was corrected.
//! 2. `sweeper` shares the moves out between threads.
//! 3. `solver` takes impacts in time order, with the maths of [`crate::geometry`].
//! 4. `registry` holds every collider in flat arrays, and indexes those that rest.

mod changes;
mod collider;
mod contacts;
mod ecs;
mod findings;
mod ground;
mod layers;
mod margins;
mod messages;
mod moves;
mod query;
mod registry;
mod report;
mod resting;
mod runway;
mod scene;
mod scenery;
mod slot;
mod solver;
mod state;
mod survey;
mod sweeper;
mod zones;

use bevy::{
    diagnostic::DiagnosticPath,
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

pub use self::{
    collider::{Response, SweptCollider},
    contacts::Contacts,
    layers::Layers,
    messages::{Crushed, Hit, Parted},
    query::{CastFilter, CastHit, SweptQuery},
    state::{SweptFrom, SweptState},
    zones::{Zone, ZoneEntered, ZoneLeft},
};
use self::{
    findings::{Correction, Findings},
    layers::Filter,
    margins::Margins,
    moves::{Move, RiggedMove, Strays},
    report::Notice,
    runway::Runway,
    scene::Scene,
    slot::{Manner, Relation, Role, Slot, SlotId, UNLIMITED},
    survey::{Prospect, Survey},
};
pub(crate) use self::{
    ground::{Barriers, Ground, GroundMut, Standing, ask_for_edits},
    scenery::Prop,
};
use crate::step::{
    schedule::{HitObserverSystems, ReportSystems, StartPoseSystems, TopDownSystems},
    share_step,
    teleport::SweepsTeleports,
};

/// Has queries see the colliders as they have been restored or set, without waiting for the step.
pub(crate) fn catch_up(world: &mut World) {
    if world.contains_resource::<registry::Registry>()
        && let Err(error) = world.run_system_cached(|mut preparer: ecs::Preparer| preparer.catch_up(true))
    {
        error!("the colliders could not be caught up with: {error}");
    }
}

/// Sweeps every [`SweptCollider`]. It works without facing and movement.
#[derive(Clone, Debug)]
pub struct SweptColliderPlugin {
    schedule: InternedScheduleLabel,
}

impl SweptColliderPlugin {
    /// The diagnostic for how many milliseconds the last step's `Collide` took.
    pub const COLLIDE_TIME: DiagnosticPath = DiagnosticPath::const_new("topdown/collide_time");
    /// The diagnostic for how many colliders were awake in the last step.
    pub const AWAKE_COLLIDERS: DiagnosticPath = DiagnosticPath::const_new("topdown/awake_colliders");
    /// The diagnostic for how many impacts the last step responded to.
    pub const IMPACTS: DiagnosticPath = DiagnosticPath::const_new("topdown/impacts");

    /// Steps in the schedule given, such as [`FixedPostUpdate`].
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for SweptColliderPlugin {
    /// Steps once a frame, in [`PostUpdate`] before transforms propagate.
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

impl Plugin for SweptColliderPlugin {
    fn build(&self, app: &mut App) {
        let schedule = share_step(app, self.schedule);
        ecs::watch::structure(app.world_mut());
        app.init_resource::<Contacts>()
            .insert_resource(registry::Registry::new())
            .init_resource::<report::Report>()
            .init_resource::<query::QueryIndex>()
            .add_message::<Hit>()
            .add_message::<Parted>()
            .add_message::<Crushed>()
            .add_message::<ZoneEntered>()
            .add_message::<ZoneLeft>()
            .register_type::<Contacts>()
            // A `SmallVec` does not register what it holds.
            .register_type::<zones::Touch>()
            .register_type::<Zone>()
            .register_type::<SweptCollider>()
            .register_type::<SweptState>()
            .register_type::<SweptFrom>()
            .init_resource::<SweepsTeleports>()
            .add_systems(PreStartup, ecs::watch::own_disablers)
            .add_systems(
                schedule,
                (
                    ecs::prepare.in_set(StartPoseSystems),
                    ecs::collide.in_set(TopDownSystems::Collide),
                    zones::follow
                        .run_if(zones::are_used)
                        .in_set(TopDownSystems::Notify)
                        .after(ReportSystems)
                        .before(HitObserverSystems),
                    report::run_observers.in_set(HitObserverSystems),
                ),
            );
    }
}
