//! Moving entities by their velocity.

use core::ops::Deref;

use bevy::{
    ecs::{query::QueryFilter, schedule::InternedScheduleLabel},
    prelude::*,
};

use crate::step::{
    hierarchy::{BAD_POSE, Hierarchy, Space, place},
    threads::OnMainThread,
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

/// World units a second that are added to the entity's motion: a belt, a wind, a current or a platform.
///
/// It is swept like any other motion. No hit rewrites it, and it is no part of the [`Velocity`].
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Velocity)]
pub struct Drift(pub Vec2);

/// The entity's [`Velocity`] reports a move that is made elsewhere: adding it up would miss a destination by a rounding.
///
/// It holds nothing from one step to the next.
#[derive(Component, Reflect, Clone, Copy, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone)]
pub(crate) struct SelfPropelled {
    /// The velocity that it means to walk at, if that is another.
    #[reflect(ignore)]
    pub faces: Option<Vec2>,
    /// Its translation before its [`Drift`].
    #[reflect(ignore)]
    pub drifted_from: Option<Vec2>,
}

/// Where [`Velocity`] is applied, and [`Drift`], first in the moves of a step.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VelocitySystems;

pub(crate) fn add_systems(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        advance::<Velocity, Without<SelfPropelled>>
            .run_if(any_match_filter::<(With<Velocity>, Without<SelfPropelled>)>),
        (note_drift, advance::<Drift, ()>).chain().run_if(any_with_component::<Drift>),
    );
    app.register_type::<Velocity>()
        .register_type::<Drift>()
        .register_type::<SelfPropelled>()
        .init_resource::<Warned>()
        .add_systems(schedule, systems.chain().in_set(VelocitySystems));
}

fn note_drift(mut walkers: Query<(&mut SelfPropelled, &Transform), With<Drift>>) {
    for (mut walker, transform) in &mut walkers {
        walker.drifted_from = Some(transform.translation.xy());
    }
}

fn advance<V: Component + Deref<Target = Vec2>, F: QueryFilter + 'static>(
    _: OnMainThread,
    time: Res<Time>,
    mut transforms: ParamSet<(
        Query<(Entity, &mut Transform, &V), (F, Without<ChildOf>)>,
        Query<&mut Transform>,
        Hierarchy,
    )>,
    children: Query<(Entity, &V), (F, With<ChildOf>)>,
    warnings: Warnings,
) {
    let seconds = time.delta_secs();
    let shift = |entity, transform: &mut Mut<Transform>, by: Vec2| {
        let to = transform.translation.xy() + by;
        if to.is_finite() {
            place(transform, to);
        } else if transform.translation.xy().is_finite() {
            let name = ShortName::of::<V>();
            warnings.once(entity, &format!("has a {name} that is not finite, or too great: it is ignored"));
        } else {
            warnings.once(entity, BAD_POSE);
        }
    };

    transforms.p0().iter_mut().for_each(|(entity, mut transform, velocity)| {
        shift(entity, &mut transform, **velocity * seconds);
    });
    for (entity, velocity) in children.iter().filter(|(_, velocity)| ***velocity != Vec2::ZERO) {
        let space = transforms.p2().parent_space(entity);
        match (space, transforms.p1().get_mut(entity)) {
            (Some(space), Ok(mut transform)) => {
                shift(entity, &mut transform, space.offset_from_world(**velocity * seconds))
            }
            _ => warnings.once(entity, BAD_POSE),
        }
    }
}
