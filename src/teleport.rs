//! Moving an entity without travelling.

use bevy::prelude::*;

/// The entity and its descendants start this step from their new `Transform`, and hit nothing on the way.
///
/// Insert it along with the new `Transform`. The step that uses it removes it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
pub struct Teleport;
