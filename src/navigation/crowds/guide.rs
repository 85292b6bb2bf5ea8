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
    step::{
        digest,
        hierarchy::Hierarchy,
        threads::{self, OnMainThread},
        velocity::Velocity,
        warnings::Warnings,
    },
};

/// The share of its weight that an idle walker keeps.
const IDLE_WEIGHT: f32 = 0.1;
/// A goal that has moved by this share of its distance is a new one.
const NEW_GOAL: f32 = 0.3;
/// The walkers that a thread takes at a time.
const BATCH: usize = 32;
/// Fewer walkers than this take less time than waking another thread does.
const WORTH_THREADS: usize = 128;

type Stirred = Or<(Changed<QuantizedMovement>, Changed<Avoidance>)>;
type Writer =
    (&'static mut Avoidance, &'static mut QuantizedMovement, &'static SweptCollider, &'static mut SweptState);

#[derive(Default)]
pub(in crate::navigation) struct Work {
    /// The walkers that may need a guide.
    stirred: Vec<Entity>,
    /// By thread. Each decision rests only on the last step, so their order does not matter.
    decided: Vec<Decided>,
    asked: Vec<Entity>,
}

#[derive(Default)]
#[repr(align(128))]
struct Decided(Vec<(Entity, Decision)>);

/// What a walker decides in this step, if it is time to.
fn decide(
    (entity, avoidance, movement): (Entity, &Avoidance, &QuantizedMovement),
    (eyes, hierarchy, warnings): (&Eyes, &Hierarchy, &Warnings),
    seconds: f32,
) -> Option<Decision> {
    let own =
        eyes.ground.collider(entity).filter(|_| movement.cell().is_none() && !movement.is_out_of_hand())?;
    let (mind, quarry) = (&avoidance.mind, movement.quarry().map(|quarry| hierarchy.position(quarry)));
    let errand = movement
        .errand()
        .and_then(|errand| Some(Errand { goal: quarry.unwrap_or(Some(errand.goal))?, ..errand }));
    let is_new = match errand {
        Some(Errand { goal, .. }) => {
            !mind.is_awake
                || mind.goal.is_none_or(|old| old.distance(goal) > NEW_GOAL * old.distance(own.at()))
        }
        None => movement.wish(own.at(), own.at(), eyes.ground.tolerance()) != mind.wish,
    };
    let mut look_ahead = avoidance.look_ahead;
    if !(look_ahead > 0.0 && look_ahead.is_finite()) {
        warnings.once(entity, "has an Avoidance whose look-ahead is not positive and finite: it is ignored");
        look_ahead = Avoidance::LOOK_AHEAD;
    }
    (is_new || mind.is_awake && mind.until < 0.5 * seconds).then(|| {
        let mut decision = Walker { own, movement, errand, look_ahead, old: mind }.decide(eyes);
        if !mind.is_awake {
            // A group that sets out together does not go on deciding in the same steps.
            decision.mind.until = PERIOD * (digest([own.rank()]) >> 24) as f32 / 256.0;
        }
        decision
    })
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
    let (seconds, Work { stirred, decided, asked }) = (time.delta_secs(), &mut *work);
    let (eyes, walkers, others) = world.p0();
    stirred.extend(walkers.iter().map(|(entity, ..)| entity));
    let threads = threads::count(stirred.len() >= WORTH_THREADS);
    decided.resize_with(decided.len().max(threads), Decided::default);
    threads::share_between(&mut decided[..threads], stirred.chunks(BATCH), |Decided(decided), batch| {
        for walker in walkers.iter_many(batch) {
            decided.extend(decide(walker, (&eyes, &hierarchy, &warnings), seconds).map(|it| (walker.0, it)));
        }
    });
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
    for (entity, decision) in decided.iter_mut().flat_map(|decided| decided.0.drain(..)) {
        let Ok((mut avoidance, mut movement, ..)) = walkers.get_mut(entity) else { continue };
        avoidance.mind = decision.mind;
        asked.extend(decision.asks);
        if decision.passes_waypoint {
            movement.pass_waypoint();
        } else if decision.returns_to_waypoint {
            movement.return_to_waypoint();
        }
    }
    for entity in stirred.drain(..) {
        let Ok((mut avoidance, mut movement, collider, mut state)) = walkers.get_mut(entity) else {
            continue;
        };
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
