//! The system that tells the game how each walker's step came out.

use bevy::prelude::*;

use super::{
    Arrived, Blocked, QuantizedMovement,
    verdict::{Outcome, Report},
    walk::Quiet,
};
use crate::step::{
    hierarchy::{Hierarchy, Space},
    space::WorldPos,
    tolerance::Tolerance,
    velocity::Velocity,
};

pub(super) fn report(
    (time, tolerance): (Res<Time>, Res<Tolerance>),
    (places, mut eventful): (Query<(Entity, &Transform, &Quiet)>, Local<Vec<(Entity, Vec2)>>),
    mut walkers: Query<(&mut QuantizedMovement, &mut Velocity)>,
    hierarchy: Hierarchy,
    mut arrivals: MessageWriter<Arrived>,
    mut blocks: MessageWriter<Blocked>,
    mut commands: Commands,
) {
    if time.delta().is_zero() {
        return;
    }
    places.iter().for_each(|(entity, transform, quiet)| {
        let local = transform.translation.xy();
        if quiet.0 != Some(local) {
            eventful.push((entity, local));
        }
    });
    for (entity, local) in eventful.drain(..) {
        let Ok((mut movement, mut velocity)) = walkers.get_mut(entity) else { continue };
        let Some(stride) = movement.stride else { continue };
        let movement = &mut *movement;
        movement.stride = None;

        let mut correction = local - movement.left_at;
        if correction != Vec2::ZERO {
            let Some(space) = hierarchy.parent_space(entity).filter(|_| local.is_finite()) else { continue };
            correction = space.offset_to_world(correction);
            (movement.left_at, movement.carry) = (local, Vec2::ZERO);
        }
        let report = movement.judge(stride, correction, time.delta_secs(), tolerance.at(stride.from));
        if movement.is_idle() {
            velocity.set_if_neq(Velocity::default());
        }

        match report {
            Some(Report { outcome: Outcome::Arrived, goal }) => {
                let arrived = Arrived { entity, destination: WorldPos(goal) };
                arrivals.write(arrived);
                commands.trigger(arrived);
            }
            Some(Report { goal, .. }) => {
                let blocked = Blocked { entity, destination: WorldPos(goal) };
                blocks.write(blocked);
                commands.trigger(blocked);
            }
            None => {}
        }
    }
}
