//! Facing, quantized movement and swept collisions for top-down 2D games.

pub mod geometry;

mod pose;
mod schedule;
mod space;
mod teleport;
mod tolerance;
mod velocity;

use bevy::{
    app::PluginGroupBuilder,
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

pub use schedule::TopDownSystems;
pub use space::{LocalPos, ScreenPos, WorldPos};
pub use teleport::Teleport;
pub use tolerance::Tolerance;
pub use velocity::Velocity;

/// What most games use. No name here is in Bevy's or Avian's prelude.
pub mod prelude {
    pub use crate::{LocalPos, ScreenPos, WorldPos};
    pub use crate::{Teleport, Tolerance, TopDownPlugins, TopDownSystems, Velocity};
}

/// Facing, movement and collision, stepped together.
///
/// Needs no more than `MinimalPlugins` and `TransformPlugin`.
#[derive(Clone, Debug)]
pub struct TopDownPlugins {
    schedule: InternedScheduleLabel,
}

impl TopDownPlugins {
    /// Steps in the schedule given, such as [`FixedPostUpdate`].
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for TopDownPlugins {
    /// Steps once a frame, in [`PostUpdate`] before transforms propagate.
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

impl PluginGroup for TopDownPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
    }
}
