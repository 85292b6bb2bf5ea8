//! Where the pointer is in a window, and what it sees there.

use bevy::prelude::*;

#[cfg(feature = "pointer")]
use crate::step::space::ScreenPos;
use crate::step::space::WorldPos;

/// A place in a window.
#[cfg(feature = "pointer")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    pub window: Entity,
    pub position: ScreenPos,
}

/// What a camera shows at a spot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sight {
    pub position: WorldPos,
    pub camera: Entity,
    pub camera_position: Vec2,
}
