//! Moving an entity without travelling.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use crate::step::schedule::TopDownSystems;

/// The entity and its descendants start this step from their new `Transform`, and hit nothing on the way.
///
/// Insert it along with the new `Transform`. The step that uses it removes it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
pub struct Teleport;

/// Says that the sweep removes each [`Teleport`] as it uses it, so that none can be removed unseen.
#[derive(Resource, Default)]
pub(crate) struct SweepsTeleports;

pub(crate) fn add_systems(app: &mut App, schedule: InternedScheduleLabel) {
    let is_left_over = |sweep: Option<Res<SweepsTeleports>>, teleported: Query<(), With<Teleport>>| {
        sweep.is_none() && !teleported.is_empty()
    };
    app.register_type::<Teleport>()
        .add_systems(schedule, remove.run_if(is_left_over).in_set(TopDownSystems::Collide));
}

fn remove(teleported: Query<Entity, With<Teleport>>, mut commands: Commands) {
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleport>();
    }
}
