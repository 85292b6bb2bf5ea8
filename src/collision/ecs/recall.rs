//! Bringing the registry in line with the components between two steps.
//!
//! The registry is a cache. After this it holds each collider with its present settings, where its `SweptState` says
//! that the last step left it, whether the world came here by stepping or by a rollback.

use bevy::prelude::*;

use super::{
    filing::{self, Filer, Reading},
    nodes::{Chain, Link, Nodes, joints},
    placement::Placement,
};
use crate::collision::{changes::Changes, registry::clear_and_trim};

/// Returns whether the registry may have changed.
pub(super) fn recall_outdated(filer: &mut Filer, changes: &mut Changes, nodes: &mut Nodes) -> bool {
    let mut outdated = core::mem::take(&mut changes.outdated);
    for entity in changes.outdated_trees.drain(..) {
        nodes.colliders_under(entity, &mut outdated);
    }
    outdated.sort_unstable_by_key(|entity| (entity.index_u32(), entity.to_bits()));
    outdated.dedup();
    let mut is_changed = false;
    for &entity in &outdated {
        let Ok((_, state)) = nodes.colliders.get(entity) else { continue };
        if state.carries_on() {
            changes.stale.push(entity);
            is_changed |= recall(entity, filer, changes, nodes).is_some();
        } else {
            filer.registry.remove(entity);
            changes.unplaced.push(entity);
        }
    }
    filer.registry.flush();
    clear_and_trim(&mut outdated);
    changes.outdated = outdated;
    is_changed
}

fn recall(entity: Entity, filer: &mut Filer, changes: &mut Changes, nodes: &mut Nodes) -> Option<()> {
    let (chain, (collider, state)) = (nodes.bare_chain(entity), nodes.colliders.get(entity).ok()?);
    let is_reparented = nodes.reparented_level(&chain, state).is_some();
    changes.reparented.extend(is_reparented.then_some(entity));

    let past: Chain = (0..).map_while(|level| Some(Link { now: state.joint(level)?, ..chain[0] })).collect();
    let placement = Placement::new(&past, state)?;
    let leader = usize::from(state.led_from).checked_sub(1).filter(|&level| level < chain.len());
    let role = filing::role(&chain, leader, nodes);
    let reading = Reading { collider, state, chain: &chain, placement: &placement, role };
    // The sweep reads it again, and gives the warnings.
    let (id, _) = filer.file(reading, |_| {})?;
    filer.registry.follow_door(id);
    if !filer.registry.is_awake(id) {
        filer.registry.rest(id);
    }
    if !is_reparented && chain.len() > 1 {
        let ids = joints(&chain).zip(joints(&past)).map(|((entity, _), (_, joint))| (entity, joint));
        nodes.colliders.get_mut(entity).ok()?.1.set_joints(ids);
    }
    Some(())
}
