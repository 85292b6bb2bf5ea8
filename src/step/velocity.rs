//! Moving entities by their velocity.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use crate::step::{
    hierarchy::{BAD_POSE, Hierarchy, Space, place},
    schedule::TopDownSystems,
    warnings::{Warned, Warnings},
};

/// World units a second. Moves an entity, with or without a collider.
///
/// It is in world space even on a child, which also goes wherever its parent carries it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct Velocity(pub Vec2);

/// The entity's [`Velocity`] reports a move that is made elsewhere: adding it up would miss a destination by a rounding.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct SelfPropelled;

/// Where [`Velocity`] is applied, within [`TopDownSystems::Move`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VelocitySystems;

pub(crate) fn add_systems(app: &mut App, schedule: InternedScheduleLabel) {
    app.register_type::<Velocity>()
        .init_resource::<Warned>()
        .configure_sets(schedule, VelocitySystems.in_set(TopDownSystems::Move))
        .add_systems(schedule, advance.run_if(any_match_filter::<Drifting>).in_set(VelocitySystems));
}

type Drifting = (With<Velocity>, Without<SelfPropelled>);

fn advance(
    time: Res<Time>,
    mut transforms: ParamSet<(
        Query<(Entity, &mut Transform, &Velocity), (Drifting, Without<ChildOf>)>,
        Query<&mut Transform>,
        Hierarchy,
    )>,
    children: Query<(Entity, &Velocity), (Drifting, With<ChildOf>)>,
    warnings: Warnings,
) {
    let seconds = time.delta_secs();
    let shift = |entity, transform: &mut Mut<Transform>, by: Vec2| {
        let to = transform.translation.xy() + by;
        if to.is_finite() {
            place(transform, to);
        } else if transform.translation.xy().is_finite() {
            warnings.once(entity, "has a Velocity that is not finite, or too great: it stays where it is");
        } else {
            warnings.once(entity, BAD_POSE);
        }
    };

    transforms.p0().iter_mut().for_each(|(entity, mut transform, velocity)| {
        shift(entity, &mut transform, velocity.0 * seconds);
    });
    for (entity, velocity) in children.iter().filter(|(_, velocity)| velocity.0 != Vec2::ZERO) {
        let space = transforms.p2().parent_space(entity);
        match (space, transforms.p1().get_mut(entity)) {
            (Some(space), Ok(mut transform)) => {
                shift(entity, &mut transform, space.offset_from_world(velocity.0 * seconds));
            }
            _ => warnings.once(entity, BAD_POSE),
        }
    }
}
