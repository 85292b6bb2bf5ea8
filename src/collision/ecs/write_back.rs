//! Putting a step's corrections into the ECS. Only what was corrected is written.

use bevy::{math::ops, prelude::*};

use super::{changes::Changes, nodes::Nodes, placement::Placement, refresh::Work};
use crate::{
    collision::{registry::Registry, slot::SlotId, solver::Correction, sweeper::Sweeper},
    hierarchy::place,
    pose,
};

/// Returns how many impacts the step took.
pub(super) fn write_back(
    sweeper: &mut Sweeper,
    registry: &mut Registry,
    changes: &mut Changes,
    work: &mut Work,
    nodes: &mut Nodes,
) -> usize {
    work.swings.sort_unstable_by_key(|swing| (swing.carrier, swing.entity));
    work.swings.dedup_by_key(|swing| (swing.carrier, swing.entity));
    sweeper.runways().for_each(|(id, runway)| registry[id].runway = runway);
    let mut impacts = 0;
    for findings in sweeper.findings() {
        impacts += core::mem::take(&mut findings.impacts);
        findings.notices.clear();
        for entity in findings.restless.drain(..).map(|id| registry[id].entity) {
            if let Ok((_, mut state)) = nodes.colliders.get_mut(entity) {
                state.settled_as = None;
            }
            changes.stale.push(entity);
        }
        for entity in findings.counted.drain(..).map(|id| registry[id].entity) {
            if let Ok((mut collider, _)) = nodes.colliders.get_mut(entity) {
                collider.hits = collider.hits.saturating_add(1);
            }
            changes.stale.push(entity);
        }
        for correction in findings.corrections.drain(..) {
            if correction.turn_lost > 0.0 && correction.turn != 0.0 || !registry[correction.slot].is_plain {
                let depth = nodes.chain(registry[correction.slot].entity).map_or(0, |chain| {
                    chain.iter().skip_while(|link| link.entity != registry[correction.slot].carrier).count()
                });
                work.rigged.push((depth, correction));
            } else {
                correct_plain(&correction, registry, nodes);
            }
        }
    }
    // A body's place in the world is turned into one on its parent, so parents go first.
    let mut rigged = core::mem::take(&mut work.rigged);
    rigged.sort_unstable_by_key(|(depth, correction)| (*depth, registry[correction.slot].rank));
    for (_, correction) in rigged.drain(..) {
        correct_rigged(&correction, registry, changes, work, nodes);
    }
    work.rigged = rigged;
    work.swings.clear();
    registry.flush();
    impacts
}

#[inline]
fn correct_plain(correction: &Correction, registry: &mut Registry, nodes: &mut Nodes) -> Option<()> {
    let (entity, pose) = (registry[correction.slot].entity, registry[correction.slot].pose);
    let to = correction.end(pose.at)?;
    correct(correction, entity, to, nodes)?;
    nodes.colliders.get_mut(entity).ok()?.1.own.as_mut()?.translation = to;
    relocate(correction.slot, registry, |registry| registry[correction.slot].pose.at = to);
    Some(())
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
            transform.rotation = turned(transform.rotation, -lost * turn);
            transform.translation -= (lost * shift).extend(0.0);
        }
    }

    let look_up = |entity| {
        nodes
            .links
            .get(entity)
            .ok()
            .map(|(transform, _, parent, ..)| (*transform, parent.map(ChildOf::parent)))
    };
    let (transform, parent) = look_up(carrier)?;
    let parent = parent.map(|parent| pose::world_from_local(parent, look_up)).unwrap_or_default();
    let to = correction.end(parent.transform_point2(transform.translation.xy()))?;
    let local = parent.matrix2.inverse() * (to - parent.translation);
    correct(correction, carrier, Some(local).filter(|local| local.is_finite())?, nodes)?;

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
fn correct(correction: &Correction, body: Entity, local_position: Vec2, nodes: &mut Nodes) -> Option<()> {
    let (mut transform, velocity, ..) = nodes.links.get_mut(body).ok()?;
    place(&mut transform, local_position);
    if let Some(corrected) = correction.velocity.filter(|velocity| velocity.is_finite()) {
        velocity.into_iter().for_each(|mut velocity| velocity.0 = corrected);
    }
    Some(())
}

/// Takes a collider's present transforms as where the step left it.
fn leave_here(id: SlotId, registry: &mut Registry, nodes: &mut Nodes) -> Option<()> {
    let chain = nodes.chain(registry[id].entity)?;
    let (_, mut state) = nodes.colliders.get_mut(registry[id].entity).ok()?;
    state.set_joints(chain.iter().map(|link| link.now));
    let pose = Placement::new(&chain, &state)?.to;
    relocate(id, registry, |registry| registry[id].pose = pose);
    Some(())
}

/// Changes a pose, and files the collider anew if it was resting.
#[inline]
fn relocate(id: SlotId, registry: &mut Registry, change: impl FnOnce(&mut Registry)) {
    let rests = registry[id].rests;
    registry.rouse(id);
    change(registry);
    registry[id].runway = default();
    if rests {
        registry.rest(id);
    }
}

/// Turned about Z. It is written out, as SIMD and scalar quaternion products differ in their last bits.
fn turned(rotation: Quat, angle: f32) -> Quat {
    let ((sin, cos), [x, y, z, w]) = (ops::sin_cos(0.5 * angle), rotation.to_array());
    let turned = [cos * x - sin * y, cos * y + sin * x, cos * z + sin * w, cos * w - sin * z];
    let length = turned.iter().map(|part| part * part).sum::<f32>().sqrt();
    Quat::from_array(turned.map(|part| part / length))
}
