//! World poses in the plane, worked out from `Transform`s: `GlobalTransform` is stale during a step.

use bevy::{math::Affine2, prelude::*};

/// How far a hierarchy is followed. Bevy does not reject a cycle of parents.
pub(crate) const DEEPEST: usize = 1024;

/// What a transform does to the plane, seen from above. A half turn about X or Y is a mirroring.
#[inline]
pub(crate) fn planar(transform: &Transform) -> Affine2 {
    let Transform { translation, rotation, scale } = *transform;
    let [x, y, z, w] = rotation.to_array();
    let x_axis = Vec2::new(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z));
    let y_axis = Vec2::new(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z));
    Affine2::from_cols(x_axis * scale.x, y_axis * scale.y, translation.xy())
}

/// The map from an entity's space to the world's, given a way to look up a transform and a parent.
pub(crate) fn world_from_local(
    entity: Entity,
    look_up: impl Fn(Entity) -> Option<(Transform, Option<Entity>)>,
) -> Affine2 {
    lineage(entity, look_up).fold(Affine2::IDENTITY, |below, (_, transform)| planar(&transform) * below)
}

/// An entity and then its ancestors, as far as they have transforms.
pub(crate) fn lineage(
    entity: Entity,
    look_up: impl Fn(Entity) -> Option<(Transform, Option<Entity>)>,
) -> impl Iterator<Item = (Entity, Transform)> {
    let mut next = Some(entity);
    core::iter::from_fn(move || {
        let entity = next?;
        let (transform, parent) = look_up(entity)?;
        next = parent;
        Some((entity, transform))
    })
    .take(DEEPEST)
}

/// The fault of a setting that [`unit`] had to mend.
pub(crate) const BAD_DIRECTION: &str =
    "has a Dir2 that is not of length 1: it is scaled to that, or ignored if it points nowhere";

/// Reflection can give a `Dir2` any length. `None` if it points nowhere.
#[inline]
pub(crate) fn unit(direction: Dir2) -> Option<Dir2> {
    if direction.is_normalized() { Some(direction) } else { Dir2::new(*direction).ok() }
}

/// A rotation followed by one about Z. It is written out, as quaternion products give other bits with SIMD
/// than without.
pub(crate) fn turned(rotation: Quat, about_z: Quat) -> Quat {
    let ((sin, cos), [x, y, z, w]) = ((about_z.z, about_z.w), rotation.to_array());
    let turned = [cos * x - sin * y, cos * y + sin * x, cos * z + sin * w, cos * w - sin * z];
    let length = turned.iter().map(|part| part * part).sum::<f32>().sqrt();
    Quat::from_array(turned.map(|part| part / length))
}
