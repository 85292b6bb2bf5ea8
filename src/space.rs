//! Positions that say which space they are in.

use bevy::prelude::*;

/// A position in the world, y up.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub struct WorldPos(pub Vec2);

/// A position in logical pixels from the window's top left, y down.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub struct ScreenPos(pub Vec2);

/// A position relative to an entity.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub struct LocalPos(pub Vec2);
