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
    nodes::{Chain, Nodes},
    placement::Placement,
};
use crate::{
    collision::{
        contacts::Contacts,
        state::{SweptFrom, SweptState},
    },
    step::teleport::Teleport,
};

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
        for (entity, teleport) in &self.teleported {
            if is_first_look || teleport.last_changed().is_newer_than(started_at, now) {
                nodes.colliders_under(entity, &mut changes.unplaced);
                changes.stale_trees.push(entity);
            }
        }
        for collider in changes.unplaced.drain(..) {
            start_here(collider, nodes, shared.contacts.bypass_change_detection());
        }
        for entity in changes.reparented.drain(..) {
            nodes.colliders_under(entity, &mut changes.unplaced);
            for collider in changes.unplaced.drain(..) {
                // A state that has been set since the last step, here or by a rollback, already fits.
                let is_old = |(_, state): (_, Mut<SweptState>)| {
                    !state.last_changed().is_newer_than(changes.collided_at, now)
                };
                if let Some(id) = shared.registry.id(collider)
                    && nodes.colliders.get_mut(collider).is_ok_and(is_old)
                    && let Some(chain) = nodes.chain(collider)
                {
                    start_from(shared.registry[id].pose.at, entity, &chain, nodes);
                }
            }
        }
    }
}

fn start_here(collider: Entity, nodes: &mut Nodes, contacts: &mut Contacts) {
    let chain = nodes.chain(collider);
    let Ok((_, mut state)) = nodes.colliders.get_mut(collider) else { return };
    state.set_joints(chain.iter().flatten().map(|link| link.now));
    state.settled_as = None;
    if state.rank == 0 {
        contacts.last_rank = contacts.last_rank.checked_add(1).unwrap_or(1);
        state.rank = contacts.last_rank;
    }
}

/// Restates a collider's last position in terms of its new ancestors, so that any jump is swept.
fn start_from(last: Vec2, reparented: Entity, chain: &Chain, nodes: &mut Nodes) {
    let Ok((_, mut state)) = nodes.colliders.get_mut(chain[0].entity) else { return };
    state.set_joints(chain.iter().map(|link| link.now));
    state.settled_as = None;
    let Some(placement) = Placement::new(chain, &state) else { return };
    let jump = placement.to.at - last;
    if jump.abs().max_element()
        <= 8.0
            * f32::EPSILON
            * placement
                .spans
                .iter()
                .fold(0.0_f32, |most, span| most.max(span.to.translation.abs().max_element()))
    {
        return;
    }
    // With no body to answer for it, the jump is laid to the root: the collider is carried, not pulled off.
    let has_body = chain.iter().any(|link| link.velocity.is_some());
    let level =
        chain.iter().position(|link| has_body && link.entity == reparented).unwrap_or(chain.len() - 1);
    let jump = placement.spans.get(level + 1).map_or(jump, |parent| parent.to.matrix2.inverse() * jump);
    let joints = chain.iter().enumerate().map(|(index, link)| {
        let mut joint = link.now;
        joint.translation -= if index == level { jump } else { Vec2::ZERO };
        joint
    });
    state.set_joints(joints);
}
