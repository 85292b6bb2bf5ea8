//! Where a sweep starts, for colliders that do not simply carry on from the last step.

use bevy::{
    ecs::{
        change_detection::Tick,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};

use super::{
    Shared,
    nodes::{Nodes, joints},
    placement::Placement,
    ranks,
};
use crate::{collision::state::SweptFrom, step::teleport::Teleport};

#[derive(SystemParam)]
pub(in crate::collision) struct Starts<'w, 's> {
    teleported: Query<'w, 's, (Entity, Ref<'static, Teleport>)>,
    swept_from: Query<'w, 's, Entity, With<SweptFrom>>,
    ticks: SystemChangeTick,
}

impl Starts<'_, '_> {
    pub(super) fn now(&self) -> Tick {
        self.ticks.this_run()
    }

    pub(super) fn swept_from(&self) -> impl Iterator<Item = Entity> {
        self.swept_from.iter()
    }

    /// The entities with a component that this step uses up.
    pub(super) fn used(&self) -> impl Iterator<Item = Entity> {
        self.teleported.iter().map(|(entity, _)| entity).chain(self.swept_from())
    }

    /// Runs before the step's moves, and again after them for whatever has come up in between.
    pub(super) fn take(&self, shared: &mut Shared, nodes: &mut Nodes) {
        let (changes, now) = (&mut *shared.changes, self.now());
        let started_at = core::mem::replace(&mut changes.started_at, now);
        let is_first_look = changes.collided_at == started_at;

        ranks::renew_copies(changes, nodes);
        let starts_anew = |entity: &Entity| nodes.colliders.get(*entity).is_ok_and(|it| !it.1.carries_on());
        changes.unplaced.extend(&changes.outdated);
        changes.unplaced.retain(starts_anew);
        ranks::hand_out(changes, nodes, shared.contacts.bypass_change_detection());
        let unplaced = &mut changes.unplaced;
        changes.stale.extend(&*unplaced);
        for (entity, teleport) in &self.teleported {
            if is_first_look || teleport.last_changed().is_newer_than(started_at, now) {
                nodes.colliders_under(entity, unplaced);
                changes.stale_trees.push(entity);
            }
        }
        // One with no usable pose waits for one.
        unplaced
            .retain(|&collider| start_here(collider, nodes).is_none() && nodes.colliders.contains(collider));
        unplaced.sort_unstable();
        unplaced.dedup();

        let waiting = unplaced.len();
        for entity in changes.reparented.drain(..) {
            nodes.colliders_under(entity, unplaced);
        }
        for collider in unplaced.drain(waiting..) {
            start_under_new_parent(collider, nodes);
        }
    }
}

fn start_here(collider: Entity, nodes: &mut Nodes) -> Option<()> {
    let chain = nodes.chain(collider);
    let (_, mut state) = nodes.colliders.get_mut(collider).ok()?;
    state.set_joints(joints(chain.as_deref().unwrap_or_default()));
    (state.settled_as, state.led_from) = (None, 0);
    chain.map(drop)
}

/// Restates a collider's last position in terms of its new ancestors, if it has any, so that any jump is swept.
fn start_under_new_parent(collider: Entity, nodes: &mut Nodes) -> Option<()> {
    let (_, state) = nodes.colliders.get(collider).ok()?;
    let last = state.position()?;
    let reparented = nodes.reparented_level(&nodes.bare_chain(collider), state)?;
    let chain = nodes.chain(collider)?;
    let (_, mut state) = nodes.colliders.get_mut(collider).ok()?;
    state.set_joints(joints(&chain));
    state.settled_as = None;
    let placement = Placement::new(&chain, &state)?;
    let jump = placement.to.at - last;
    let farthest =
        placement.spans.iter().map(|span| span.to.translation.abs().max_element()).fold(0.0, f32::max);
    if jump.abs().max_element() > 8.0 * f32::EPSILON * farthest {
        // With no body to answer for it, the jump is laid to the root: the collider is carried, not pulled off.
        let has_body = chain.iter().any(|link| link.velocity.is_some());
        let level = if has_body { reparented } else { chain.len() - 1 };
        let jump = placement.spans.get(level + 1).map_or(jump, |parent| parent.to.matrix2.inverse() * jump);
        state.set_joints(joints(&chain).enumerate().map(|(index, (entity, mut joint))| {
            joint.translation -= if index == level { jump } else { Vec2::ZERO };
            (entity, joint)
        }));
    }
    Some(())
}
