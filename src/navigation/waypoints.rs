//! Letting two walkers that hold each other off one waypoint both go on. Those with [`Avoidance`] see to that themselves.

use bevy::prelude::*;

use super::Avoidance;
use crate::{
    collision::{Ground, Standing},
    movement::{Latecomers, QuantizedMovement},
    step::threads::OnMainThread,
};

pub(super) fn guide(
    _: OnMainThread,
    (latecomers, ground): (Res<Latecomers>, Ground),
    mut walkers: Query<&mut QuantizedMovement, Without<Avoidance>>,
    mut rivals: Local<Vec<Entity>>,
) {
    let errand = |entity: Entity| walkers.get(entity).ok().filter(|it| it.cell().is_none())?.errand();
    let waypoint = |entity: Entity| errand(entity).and_then(|errand| errand.next.and(Some(errand.goal)));
    let size = |body: Standing| body.shape().form.bounds().reach();
    for entity in latecomers.assisted() {
        if walkers.get(entity).is_ok_and(QuantizedMovement::is_held_off_waypoint)
            && let (Some(goal), Some(own)) = (waypoint(entity), ground.collider(entity))
        {
            ground.solids(own, own.bounds().grown(ground.tolerance().at(goal)), |other| {
                let is_near = |point: Vec2| point.distance(goal) <= size(own) + size(other);
                if is_near(own.at()) && waypoint(other.body()).is_some_and(is_near) {
                    rivals.extend([entity, other.body()]);
                } else if is_near(own.at())
                    && errand(other.body()).and_then(|it| it.previous).is_some_and(is_near)
                {
                    // The other has been there, and meets it on the way out.
                    rivals.push(entity);
                }
            });
        }
    }
    rivals.sort_unstable();
    rivals.dedup();
    for entity in rivals.drain(..) {
        if let Ok(mut movement) = walkers.get_mut(entity) {
            movement.pass_waypoint();
        }
    }
}
