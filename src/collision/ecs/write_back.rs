//! Putting a step's corrections into the ECS. Only what was corrected is written.

use bevy::prelude::*;

use super::{
    nodes::{Nodes, joints},
    placement::Placement,
    refresh::Work,
};
use crate::{
    collision::{
        changes::Changes,
        findings::Correction,
        registry::Registry,
        runway::Runway,
        slot::{Pose, SlotId},
        state::SweptState,
        sweeper::Sweeper,
    },
    step::{hierarchy::place, pose, velocity::Velocity},
};

/// How many corrections are fetched from memory together.
const BATCH: usize = 64;

pub(in crate::collision) type Movers<'w, 's> =
    Query<'w, 's, (&'static mut Transform, Option<&'static mut Velocity>, &'static mut SweptState)>;

/// Corrects the bodies that are one collider with no parent, and sets the others aside.
pub(super) fn correct_plain(
    sweeper: &mut Sweeper,
    registry: &mut Registry,
    work: &mut Work,
    movers: &mut Movers,
) {
    sweeper.runways().for_each(|(id, runway)| registry[id].runway = runway);
    for findings in sweeper.findings() {
        for batch in findings.corrections.chunks(BATCH) {
            warm(batch, registry, movers);
            batch.iter().for_each(|correction| correct_one(correction, registry, work, movers));
        }
        findings.corrections.clear();
    }
}

/// Reads what some corrections will write. In a loop as short as this, their waits for memory overlap.
fn warm(batch: &[Correction], registry: &Registry, movers: &Movers) {
    let mut entities = [Entity::PLACEHOLDER; BATCH];
    entities
        .iter_mut()
        .zip(batch)
        .for_each(|(entity, correction)| *entity = registry[correction.slot].entity);
    for (transform, _, state) in movers.iter_many(&entities[..batch.len()]) {
        core::hint::black_box((transform.translation.x, state.own.is_some()));
    }
}

#[inline]
fn correct_one(correction: &Correction, registry: &mut Registry, work: &mut Work, movers: &mut Movers) {
    let slot = &registry[correction.slot];
    if !slot.is_plain || correction.turn_lost > 0.0 && correction.turn != 0.0 {
        work.rigged.push((0, *correction));
    } else if let Some(to) = correction.end(slot.pose.at)
        && let Ok((mut transform, velocity, mut state)) = movers.get_mut(slot.entity)
    {
        correct(correction, to, &mut transform, velocity);
        state.own.iter_mut().for_each(|own| own.translation = to);
        relocate(correction.slot, Pose { at: to, ..slot.pose }, correction.runway, registry);
    }
}

/// Writes back all else that the step found. Returns how many impacts it took.
pub(super) fn finish(
    sweeper: &mut Sweeper,
    registry: &mut Registry,
    changes: &mut Changes,
    work: &mut Work,
    nodes: &mut Nodes,
) -> usize {
    let mut impacts = 0;
    for findings in sweeper.findings() {
        impacts += core::mem::take(&mut findings.impacts);
        findings.notices.clear();
        let restless = findings.restless.drain(..).map(|entity| (entity, false));
        for (entity, was_hit) in restless.chain(findings.counted.drain(..).map(|entity| (entity, true))) {
            match nodes.colliders.get_mut(entity) {
                Ok((mut collider, _)) if was_hit => {
                    collider.hits = collider.hits.saturating_add(1);
                    let is_spent = collider.hit_limit().is_some_and(|limit| collider.hits >= limit);
                    changes.outdated.extend(is_spent.then_some(entity));
                }
                Ok((_, mut state)) => state.settled_as = None,
                Err(_) => {}
            }
            changes.stale.push(entity);
        }
    }
    changes.stale.append(&mut work.led);
    work.swings.sort_unstable_by_key(|swing| (swing.carrier, swing.entity));
    work.swings.dedup_by_key(|swing| (swing.carrier, swing.entity));
    // A body's place in the world is turned into one on its parent, so parents go first.
    let mut rigged = core::mem::take(&mut work.rigged);
    for (depth, correction) in &mut rigged {
        *depth = pose::lineage(registry[correction.slot].carrier, |entity| nodes.look_up(entity)).count();
    }
    rigged.sort_unstable_by_key(|(depth, correction)| (*depth, registry[correction.slot].rank));
    for (_, correction) in rigged.drain(..) {
        correct_rigged(&correction, registry, changes, work, nodes);
    }
    work.rigged = rigged;
    work.swings.clear();
    registry.flush();
    registry.follow_doors(|entity, stirs| {
        if let Ok((_, mut state)) = nodes.colliders.get_mut(entity) {
            state.stirs = stirs;
        }
    });
    impacts
}

fn correct_rigged(
    correction: &Correction,
    registry: &mut Registry,
    changes: &mut Changes,
    work: &mut Work,
    nodes: &mut Nodes,
) -> Option<()> {
    let (slot, lost) = (&registry[correction.slot], correction.turn_lost);
    let carrier = slot.carrier;
    if lost > 0.0 {
        let first = work.swings.partition_point(|swing| swing.carrier < carrier);
        let swings = work.swings[first..].iter().take_while(|swing| swing.carrier == carrier);
        let mut swings = swings.map(|swing| (swing.entity, swing.turn, swing.shift)).peekable();
        let own = swings.peek().is_none().then_some((carrier, correction.turn, Vec2::ZERO));
        for (entity, turn, shift) in swings.chain(own) {
            let (mut transform, ..) = nodes.links.get_mut(entity).ok()?;
            transform.rotation = pose::turned(transform.rotation, Quat::from_rotation_z(-lost * turn));
            transform.translation -= (lost * shift).extend(0.0);
        }
    }

    let look_up = |entity| nodes.look_up(entity);
    let (transform, parent) = look_up(carrier)?;
    let parent = parent.map(|parent| pose::world_from_local(parent, look_up)).unwrap_or_default();
    let to = correction.end(parent.transform_point2(transform.translation.xy()))?;
    let local =
        Some(parent.matrix2.inverse() * (to - parent.translation)).filter(|local| local.is_finite())?;
    let (mut transform, velocity, ..) = nodes.links.get_mut(carrier).ok()?;
    correct(correction, local, &mut transform, velocity);

    nodes.colliders_under(carrier, &mut work.entities);
    for entity in work.entities.drain(..) {
        match registry.id(entity) {
            Some(id) if registry[id].carrier == carrier => _ = leave_here(id, registry, nodes),
            // Another body has been swept on the way that was planned for it. The difference is its next move.
            Some(_) => changes.stale.push(entity),
            None => {}
        }
    }
    Some(())
}

#[inline]
fn correct(
    correction: &Correction,
    local_position: Vec2,
    transform: &mut Mut<Transform>,
    velocity: Option<Mut<Velocity>>,
) {
    place(transform, local_position);
    if let Some((mut velocity, corrected)) =
        velocity.zip(correction.velocity.filter(|velocity| velocity.is_finite()))
    {
        velocity.0 = corrected;
    }
}

/// Takes a collider's present transforms as where the step left it.
fn leave_here(id: SlotId, registry: &mut Registry, nodes: &mut Nodes) -> Option<()> {
    let chain = nodes.chain(registry[id].entity)?;
    let (_, mut state) = nodes.colliders.get_mut(registry[id].entity).ok()?;
    state.set_joints(joints(&chain));
    let pose = Placement::new(&chain, &state)?.to;
    relocate(id, pose, Runway::default(), registry);
    Some(())
}

/// Changes a pose, and files the collider anew if it was resting.
#[inline]
fn relocate(id: SlotId, pose: Pose, runway: Runway, registry: &mut Registry) {
    let rests = registry[id].rests;
    if rests {
        registry.rouse(id);
    }
    (registry[id].pose, registry[id].runway) = (pose, runway);
    if rests {
        registry.rest(id);
    }
}
