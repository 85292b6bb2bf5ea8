//! Which colliders are new, and their places in the order of spawning.

use bevy::{ecs::entity::EntityHashSet, platform::collections::HashSet};

use super::nodes::Nodes;
use crate::collision::{changes::Changes, contacts::Contacts, registry::clear_and_trim, state::Ticket};

/// Gives a rank to each unplaced collider that has none, in the order of their tickets.
pub(super) fn hand_out(changes: &mut Changes, nodes: &mut Nodes, contacts: &mut Contacts) {
    let Changes { unplaced, queue, .. } = changes;
    queue.extend(unplaced.iter().filter_map(|&entity| {
        let (_, state) = nodes.colliders.get(entity).ok()?;
        (!state.has_rank()).then_some((state.ticket, state.rank, entity))
    }));
    queue.sort_unstable_by_key(|&(ticket, _, entity)| (ticket, entity.index_u32()));
    queue.dedup();
    // A scene is not loaded in the order that it was spawned in, but its old ranks tell that order.
    for scene in queue.chunk_by_mut(|a, b| a.1 != 0 && b.1 != 0) {
        scene.sort_unstable_by_key(|&(ticket, old_rank, _)| (old_rank, ticket));
    }
    for &(.., entity) in &*queue {
        if let Ok((_, mut state)) = nodes.colliders.get_mut(entity) {
            contacts.last_rank = contacts.last_rank.checked_add(1).unwrap_or(1);
            (state.rank, state.ticket) = (contacts.last_rank, Ticket::USED);
        }
    }
    clear_and_trim(queue);
}

/// Takes the colliders of a scene that came with its `Contacts`, into a world with no others, for a saved game.
///
/// Those that are still where they were saved go on as they would have.
pub(super) fn resume_saved_game(changes: &Changes, nodes: &mut Nodes, contacts: &Contacts) {
    for &entity in &changes.added {
        let chain = nodes.bare_chain(entity);
        if let Ok((_, mut state)) = nodes.colliders.get_mut(entity)
            && state.ticket != Ticket::USED
            && (1..=contacts.last_rank).contains(&state.rank)
        {
            state.ticket = Ticket::USED;
            if !chain.iter().map(|link| link.now).eq((0..).map_while(|level| state.joint(level))) {
                state.own = None;
            }
        }
    }
}

/// Makes a new collider of each that has been added with the rank of another. Any other that has a rank is one that a
/// rollback has brought back.
pub(super) fn renew_copies(changes: &mut Changes, nodes: &mut Nodes) {
    let Changes { added, last_ticket, .. } = changes;
    added.retain(|&entity| nodes.colliders.get(entity).is_ok_and(|(_, state)| state.carries_on()));
    if added.is_empty() {
        return;
    }
    let mut unchecked: EntityHashSet = added.iter().copied().collect();
    let others = nodes.ranks().filter(|(entity, _)| !unchecked.contains(entity));
    let mut taken: HashSet<u32> = others.map(|(_, rank)| rank).collect();
    for entity in added.drain(..).filter(|entity| unchecked.remove(entity)) {
        if let Ok((_, mut state)) = nodes.colliders.get_mut(entity)
            && !taken.insert(state.rank)
        {
            *last_ticket = last_ticket.next();
            state.ticket = *last_ticket;
        }
    }
}
