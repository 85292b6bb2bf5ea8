#![doc = include_str!("../README.md")]

pub mod geometry;
#[cfg(feature = "gizmos")]
pub mod gizmos;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub mod maps;
#[cfg(feature = "panel")]
pub mod panel;
#[cfg(feature = "presets")]
pub mod presets;
pub mod rollback;

mod collision;
mod drawing;
mod facing;
mod movement;
mod navigation;
mod pointer;
mod step;

use bevy::{
    app::PluginGroupBuilder,
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

pub use collision::{
    CastFilter, CastHit, Contacts, Crushed, Hit, Layers, Parted, Response, SweptCollider,
    SweptColliderPlugin, SweptFrom, SweptQuery, SweptState, Zone, ZoneEntered, ZoneLeft,
};
#[cfg(feature = "sprite")]
pub use drawing::trace_image;
pub use drawing::{PixelSnapPlugin, PixelSnapped, Smoothed, SmoothingPlugin, SmoothingSystems};
#[cfg(feature = "sprite")]
pub use facing::FacingSprite;
pub use facing::{Aim, FaceTarget, FaceTargetPlugin, Facing, TurnArc, Upright};
pub use movement::{
    Arrived, Blocked, ClickOrder, ClickToMove, DashEnded, FirstLeg, KnockbackEnded, QuantizedMovement,
    QuantizedMovementPlugin,
};
pub use navigation::{Avoidance, GroupOrder, NavigationPlugin, Pathfinder, Route, RouteQuery};
pub use pointer::{ClickButton, WorldClick, WorldPointer, WorldPointerSystems};
pub use step::{
    schedule::TopDownSystems,
    space::{LocalPos, ScreenOffset, ScreenPos, WorldPos},
    teleport::Teleport,
    tolerance::Tolerance,
    travel::Travel,
    velocity::{Drift, Velocity},
};

/// What most games use. No name here is in Bevy's or Avian's prelude.
pub mod prelude {
    #[cfg(feature = "sprite")]
    pub use crate::FacingSprite;
    pub use crate::geometry::{Directions, Shape};
    #[cfg(any(feature = "tiled", feature = "ldtk"))]
    pub use crate::maps::{CollisionMap, MapColliders, MapError, MapObject, MapRules, MapSource, MapSpawned};
    pub use crate::{Aim, FaceTarget, FaceTargetPlugin, Facing, Upright};
    pub use crate::{
        Arrived, Blocked, ClickOrder, ClickToMove, FirstLeg, QuantizedMovement, QuantizedMovementPlugin,
    };
    pub use crate::{Avoidance, GroupOrder, Pathfinder, Route, RouteQuery};
    pub use crate::{CastFilter, CastHit, Contacts, Crushed, Hit, Layers, Parted, Response, SweptQuery};
    pub use crate::{ClickButton, PixelSnapped, Smoothed, SmoothingSystems, WorldPointer};
    pub use crate::{DashEnded, Drift, KnockbackEnded, Travel};
    pub use crate::{LocalPos, ScreenOffset, ScreenPos, WorldPos};
    pub use crate::{SweptCollider, SweptColliderPlugin, SweptFrom, SweptState};
    pub use crate::{Teleport, Tolerance, TopDownPlugins, TopDownSystems, Velocity};
    pub use crate::{Zone, ZoneEntered, ZoneLeft};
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
        let group = PluginGroupBuilder::start::<Self>()
            .add(QuantizedMovementPlugin::new(self.schedule))
            .add(FaceTargetPlugin::new(self.schedule))
            .add(SweptColliderPlugin::new(self.schedule))
            .add(NavigationPlugin::new(self.schedule))
            .add(PixelSnapPlugin);
        #[cfg(any(feature = "tiled", feature = "ldtk"))]
        let group = group.add(maps::CollisionMapPlugin);
        if self.schedule == PostUpdate.intern() { group } else { group.add(SmoothingPlugin) }
    }
}

/// Compiles every sample in the manual.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($page:ident)*) => {$(
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }
    pages!(bevy collision crowds facing feel maps movement pointer queries recipes routes sweep tuning);
}
