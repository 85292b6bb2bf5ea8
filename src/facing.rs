//! Turning entities toward a target.

mod aim;
mod lead;
mod readout;
mod sight;
#[cfg(feature = "sprite")]
mod sprite;
mod target;
mod turn;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

#[cfg(feature = "sprite")]
pub use self::sprite::FacingSprite;
pub use self::{
    readout::Facing,
    target::{Aim, FaceTarget, TurnArc},
};
use crate::{
    pointer,
    step::{schedule::TopDownSystems, share_step},
};

/// Turns entities that have a [`FaceTarget`].
#[derive(Clone, Debug)]
pub struct FaceTargetPlugin {
    schedule: InternedScheduleLabel,
}

impl FaceTargetPlugin {
    /// Steps in the schedule given, such as [`FixedPostUpdate`].
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for FaceTargetPlugin {
    /// Steps once a frame, in [`PostUpdate`].
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

impl Plugin for FaceTargetPlugin {
    fn build(&self, app: &mut App) {
        let schedule = share_step(app, self.schedule);
        pointer::share_pointer(app, schedule);
        app.register_type::<FaceTarget>().register_type::<Facing>().register_type::<Upright>().add_systems(
            schedule,
            aim::face.run_if(any_with_component::<FaceTarget>).in_set(TopDownSystems::Face),
        );
        #[cfg(feature = "sprite")]
        app.register_type::<FacingSprite>().add_systems(
            schedule,
            sprite::choose_frames
                .run_if(any_with_component::<FacingSprite>)
                .in_set(TopDownSystems::Face)
                .after(aim::face),
        );
    }
}

/// The entity's [`FaceTarget`] turns only its [`Facing`], and leaves its `Transform` alone.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct Upright;
