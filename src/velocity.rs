//! Moving entities by their velocity.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use crate::schedule::TopDownSystems;

/// World units a second. Moves an entity, with or without a collider.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct Velocity(pub Vec2);

/// Where [`Velocity`] is applied, within [`TopDownSystems::Move`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VelocitySystems;

pub(crate) fn add_systems(app: &mut App, schedule: InternedScheduleLabel) {
    app.register_type::<Velocity>()
        .configure_sets(schedule, VelocitySystems.in_set(TopDownSystems::Move))
        .add_systems(schedule, advance.in_set(VelocitySystems));
}

fn advance(time: Res<Time>, mut movers: Query<(&mut Transform, &Velocity)>) {
    for (mut transform, velocity) in &mut movers {
        let to = transform.translation.xy() + velocity.0 * time.delta_secs();
        if to.is_finite() && to != transform.translation.xy() {
            transform.translation = to.extend(transform.translation.z);
        }
    }
}
