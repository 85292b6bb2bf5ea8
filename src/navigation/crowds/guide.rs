//! The system that has walkers decide, and hands their decisions to movement and collision.

use bevy::prelude::*;

use super::{
    Avoidance,
    decide::{Decision, Walker},
    look::Eyes,
    mind::PERIOD,
};
use crate::{
    collision::{GroundMut, SweptCollider, SweptState},
    movement::{Errand, Guide, QuantizedMovement},
    step::{digest, hierarchy::Hierarchy, threads::OnMainThread, velocity::Velocity, warnings::Warnings},
};

/// The share of its weight that an idle walker keeps.
const IDLE_WEIGHT: f32 = 0.1;

type Stirred = Or<(Changed<QuantizedMovement>, Changed<Avoidance>)>;
type Writer =
    (&'static mut Avoidance, &'static mut QuantizedMovement, &'static SweptCollider, &'static mut SweptState);

#[derive(Default)]
pub(in crate::navigation) struct Work {
    /// Each walker that may need a guide, and what it has decided in this step.
    stirred: Vec<(Entity, Option<Decision>)>,
    asked: Vec<Entity>,
}

pub(in crate::navigation) fn guide(
    _: OnMainThread,
    (time, hierarchy, warnings): (Res<Time>, Hierarchy, Warnings),
    mut world: ParamSet<(
        (
            Eyes,
            Query<(Entity, &Avoidance, &QuantizedMovement), Stirred>,
            Query<(Entity, &QuantizedMovement, &Velocity), (Without<Avoidance>, Changed<QuantizedMovement>)>,
        ),
        (GroundMut, Query<Writer>),
    )>,
    mut work: Local<Work>,
) {
    let (seconds, Work { stirred, asked }) = (time.delta_secs(), &mut *work);
    let (eyes, walkers, others) = world.p0();
    for (entity, avoidance, movement) in &walkers {
        let (mind, quarry) = (&avoidance.mind, movement.quarry().map(|quarry| hierarchy.position(quarry)));
        let errand = movement
            .errand()
            .and_then(|errand| Some(Errand { goal: quarry.unwrap_or(Some(errand.goal))?, ..errand }));
        let own =
            eyes.ground.collider(entity).filter(|_| movement.cell().is_none() && !movement.is_out_of_hand());
        let decision = own.and_then(|own| {
            let is_new = match errand {
                Some(errand) => {
                    !mind.is_awake
                        || mind
                            .goal
                            .is_none_or(|goal| goal.distance(errand.goal) > 0.3 * goal.distance(own.at()))
                }
                None => movement.wish(own.at(), own.at(), eyes.ground.tolerance()) != mind.wish,
            };
            let look_ahead =
                Some(avoidance.look_ahead).filter(|seconds| *seconds > 0.0 && seconds.is_finite());
            if look_ahead.is_none() {
                warnings.once(
                    entity,
                    "has an Avoidance whose look-ahead is not positive and finite: it is ignored",
                );
            }
            let walker = Walker {
                own,
                movement,
                errand,
                look_ahead: look_ahead.unwrap_or(Avoidance::LOOK_AHEAD),
                old: mind,
            };
            (is_new || mind.is_awake && mind.until < 0.5 * seconds).then(|| {
                let mut decision = walker.decide(&eyes);
                if !mind.is_awake {
                    // A group that sets out together does not go on deciding in the same steps.
                    decision.mind.until = PERIOD * (digest([own.rank()]) >> 24) as f32 / 256.0;
                }
                asked.extend(decision.asks.drain(..));
                decision
            })
        });
        stirred.push((entity, decision));
    }
    // A walker that does not give way is still made room for.
    for (entity, movement, velocity) in &others {
        if let Some(own) =
            eyes.ground.collider(entity).filter(|_| velocity.0 != Vec2::ZERO && velocity.is_finite())
        {
            eyes.ground.solids(own, own.bounds().swept(velocity.0 * Avoidance::LOOK_AHEAD), |other| {
                asked.extend(
                    Some(other.body()).filter(|&body| !other.is_wall() && Some(body) != movement.quarry()),
                );
            });
        }
    }

    let (mut ground, mut walkers) = world.p1();
    for (entity, decision) in stirred.drain(..) {
        let Ok((mut avoidance, mut movement, collider, mut state)) = walkers.get_mut(entity) else {
            continue;
        };
        if let Some(decision) = decision {
            avoidance.mind = decision.mind;
            if decision.passes_waypoint {
                movement.pass_waypoint();
            } else if decision.returns_to_waypoint {
                movement.return_to_waypoint();
            }
        }
        if avoidance.mind.is_awake {
            let mind = &mut avoidance.mind;
            (mind.since, mind.until) = (mind.since + seconds, mind.until - seconds);
            movement.guide = mind.guide;
        }
        let weight = match avoidance.mind.wish {
            _ if movement.cell().is_some() => None,
            Vec2::ZERO if avoidance.holds_ground => Some(0.0),
            Vec2::ZERO => Some(IDLE_WEIGHT),
            _ => Some(avoidance.mind.weight),
        };
        ground.lend_weight(entity, collider, &mut state, weight);
    }
    for entity in asked.drain(..) {
        if let Ok((mut avoidance, mut movement, ..)) = walkers.get_mut(entity)
            && !avoidance.mind.is_awake
            && !avoidance.holds_ground
        {
            (avoidance.mind.is_awake, avoidance.mind.until, avoidance.mind.since) = (true, 0.0, 0.0);
            // Any guide has the step touch the walker, which brings it back here.
            movement.guide = Guide::Jostle;
        }
    }
}
