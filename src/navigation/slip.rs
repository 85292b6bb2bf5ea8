//! Slipping round corners, and sliding at full speed.

use bevy::prelude::*;

use crate::{
    collision::Ground,
    geometry::route::{Footprint, Slip, Surroundings},
    movement::{Guide, Latecomers, QuantizedMovement},
    step::{hierarchy::Hierarchy, threads::OnMainThread},
};

pub(super) fn guide(
    _: OnMainThread,
    (time, latecomers): (Res<Time>, Res<Latecomers>),
    mut walkers: Query<&mut QuantizedMovement>,
    (ground, hierarchy): (Ground, Hierarchy),
) {
    for entity in latecomers.assisted() {
        if let Ok(mut movement) = walkers.get_mut(entity)
            && let (opening, Some(own)) = (movement.opening.take(), ground.collider(entity))
            && matches!(movement.guide, Guide::None | Guide::Jostle | Guide::Divert(_))
            && movement.cell().is_none()
            && !movement.is_out_of_hand()
            && let Some(at) = hierarchy.position(entity)
        {
            let (errand, tolerance) = (movement.errand(), ground.tolerance());
            let wish = if let Guide::Divert(velocity) = movement.guide {
                velocity
            } else {
                movement.wish(at, movement.aim(), tolerance)
            };
            let Ok((way, speed)) = Dir2::new_and_length(wish) else { continue };
            let farthest = errand.map_or(f32::INFINITY, |errand| {
                at.distance(movement.aim()).min(at.distance(errand.goal) - errand.range)
            });
            let stride = movement.reach(speed, time.delta_secs()).min(farthest);
            if stride <= 0.0 {
                continue;
            }
            if let Some(inward) = opening.filter(|inward| inward.dot(*way) > 0.0) {
                movement.guide = Guide::Sidestep(inward * stride);
                continue;
            }

            let slip = Some(movement.corner_slip()).filter(|slip| *slip > 0.0 && slip.is_finite());
            let (shape, mut walls) = (own.shape(), Vec::new());
            let near = own
                .bounds()
                .moved(at - own.at())
                .grown(stride + slip.unwrap_or(0.0) + shape.form.bounds().reach());
            ground.solid_scenery(own, near, |wall| {
                if wall.one_way().is_none_or(|open| open.dot(*way) < 0.0) {
                    walls.extend(wall.pieces());
                }
            });
            let footprint = Footprint::new(shape.form, Some(shape.path.rotation), tolerance.at(at));
            let Some(surroundings) = Surroundings::new(&footprint, &walls, at, *way, stride) else {
                continue;
            };
            if let Some(Slip { by, opening }) = slip.and_then(|slip| surroundings.slip(slip, farthest)) {
                (movement.guide, movement.opening) = (Guide::Sidestep(by), opening);
            } else if movement.slides_at_full_speed()
                && errand.is_none()
                && let Some(by) = surroundings.slide()
            {
                movement.guide = Guide::Sidestep(by);
            }
        }
    }
}
