//! The system that tells the game how each walker's step came out.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    Arrived, Blocked, DashEnded, KnockbackEnded, QuantizedMovement,
    verdict::{Outcome, Report},
    walk::Quiet,
};
use crate::step::{
    hierarchy::{Hierarchy, Space},
    space::WorldPos,
    tell,
    threads::OnMainThread,
    tolerance::Tolerance,
    velocity::Velocity,
};

#[derive(SystemParam)]
pub(super) struct News<'w, 's> {
    arrivals: MessageWriter<'w, Arrived>,
    blocks: MessageWriter<'w, Blocked>,
    dashes: MessageWriter<'w, DashEnded>,
    knockbacks: MessageWriter<'w, KnockbackEnded>,
    commands: Commands<'w, 's>,
}

pub(super) fn report(
    _: OnMainThread,
    (time, tolerance): (Res<Time>, Res<Tolerance>),
    (places, mut eventful): (Query<(Entity, &Transform, &Quiet)>, Local<Vec<(Entity, Vec2)>>),
    mut walkers: Query<(&mut QuantizedMovement, &mut Velocity)>,
    hierarchy: Hierarchy,
    mut news: News,
) {
    if time.delta().is_zero() {
        return;
    }
    places.iter().for_each(|(entity, transform, quiet)| {
        let local = transform.translation.xy();
        if quiet.at != Some(local) {
            eventful.push((entity, local));
        }
    });
    let (seconds, News { arrivals, blocks, dashes, knockbacks, commands }) = (time.delta_secs(), &mut news);
    for (entity, local) in eventful.drain(..) {
        let Ok((mut movement, mut velocity)) = walkers.get_mut(entity) else { continue };
        let eases = movement.pace > 0.0 && (movement.acceleration.is_some() || movement.braking.is_some());
        if movement.stride.is_none() && !eases && !movement.has_business() {
            continue;
        }
        let movement = &mut *movement;
        let (stride, endings) = (movement.stride.take(), movement.endings);

        let mut correction = local - movement.left_at;
        if correction != Vec2::ZERO {
            let Some(space) = hierarchy.parent_space(entity).filter(|_| local.is_finite()) else { continue };
            correction = space.offset_to_world(correction);
            (movement.left_at, movement.carry) = (local, Vec2::ZERO);
            let meant = movement.meant.0;
            let onward = if velocity.0 == meant / seconds { meant } else { velocity.0 * seconds };
            movement.meet_wall([meant, meant + correction, onward]);
            movement.ease_off(meant + correction, seconds);
            movement.detour.has_strayed |= stride.is_none();
            // Only a shove that is faster than its walk counts as being carried.
            if (meant + correction).length() <= movement.limits().top * seconds {
                movement.meant.1 += correction;
            }
        }
        let report =
            stride.and_then(|stride| movement.judge(stride, correction, seconds, tolerance.at(stride.from)));
        if stride.is_some() && movement.is_idle() {
            velocity.set_if_neq(Velocity::default());
        }

        if let Some(was_cut_short) = core::mem::take(&mut movement.endings).dash {
            tell(dashes, commands, DashEnded { entity, was_cut_short });
        }
        if endings.knockback {
            tell(knockbacks, commands, KnockbackEnded { entity });
        }
        match report {
            Some(Report { outcome: Outcome::Arrived, goal }) => {
                tell(arrivals, commands, Arrived { entity, destination: WorldPos(goal) })
            }
            Some(Report { goal, .. }) => {
                tell(blocks, commands, Blocked { entity, destination: WorldPos(goal) })
            }
            None => {}
        }
    }
}
