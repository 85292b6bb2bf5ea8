//! Finding the entity under a click.

use bevy::prelude::*;

use super::subject::Tunable;
use crate::{
    SweptCollider, WorldPos,
    geometry::{Motion, Shape, sweep},
};

/// How far from an entity without a collider a click may land, in multiples of the reach.
const BARE_REACH: f32 = 4.0;

/// The smallest entity within `reach` of the point, so that one standing in a large sensor can be had.
pub(super) fn entity_at(world: &mut World, point: WorldPos, reach: f32) -> Option<Entity> {
    let mut candidates =
        world.query_filtered::<(Entity, &GlobalTransform, Option<&SweptCollider>), Tunable>();
    let sized = candidates.iter(world).filter_map(|(entity, pose, collider)| {
        let distance = pose.translation().xy().distance(point.0);
        let size = match collider {
            Some(collider) => size_if_touched(collider.shape(), pose, point, reach)?,
            None => Some(BARE_REACH * reach).filter(|&size| distance <= size)?,
        };
        Some((entity, size, distance))
    });
    sized.min_by(|a, b| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2))).map(|(entity, ..)| entity)
}

fn size_if_touched(shape: &Shape, pose: &GlobalTransform, point: WorldPos, reach: f32) -> Option<f32> {
    let scale = pose.scale().xy().abs().max_element();
    let (local_point, local_reach) = (point.to_local(pose)?.0, reach / scale);
    let extent = shape.vertices().iter().map(|vertex| vertex.length()).fold(0.0, f32::max) + shape.radius();
    if local_point.length() > extent + local_reach {
        return None;
    }
    let (at_origin, at_point) = (Motion::new(Vec2::ZERO, Vec2::ZERO), Motion::new(local_point, Vec2::ZERO));
    sweep(shape, at_origin, &Shape::circle(local_reach), at_point).map(|_| extent * scale)
}
