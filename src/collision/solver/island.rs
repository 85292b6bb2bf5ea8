//! The one way that bodies move as a group: wishes, weights and links in, motions out.
//!
//! An *island* is some bodies that touch, or soon will. It is solved in three stages:
//!
//! 1. `share`: members that have weights share their closing motion.
//! 2. `shove`: the others get the least motion that takes them out of the pushers' way.
//! 3. `settle`: starting from that, each takes as much of its wish as its neighbours leave room for.
//!
//! The first two may fall short in a large island. The last never does, so no link is left closing. The work of each
//! is bounded by the number of links. Motions are rates for a whole step.

mod graph;
mod settle;
mod share;
mod shove;
#[cfg(test)]
mod tests;

use bevy::math::DVec2;

use self::{graph::Edge, settle::Settling, share::Sharing, shove::Shoving};
pub use self::{graph::Island, graph::Kind, graph::Link, graph::Member, graph::WALL, shove::Pin};

/// What becomes of an island. Its memory is kept from one solve to the next. The lists are by member.
#[derive(Default)]
pub struct Outcome {
    pub motions: Vec<DVec2>,
    /// The part of each motion that pushers force on it.
    pub shoves: Vec<DVec2>,
    pub shoving: Shoving,
    sharing: Sharing,
    settling: Settling,
    wishes: Vec<DVec2>,
}

impl Outcome {
    pub fn solve(&mut self, island: &mut Island) {
        island.sort_links();
        refill(&mut self.wishes, island.members.iter().map(|member| member.wish));
        if island.members.iter().any(|member| member.weight > 0.0) {
            self.sharing.by_weight(island, &mut self.wishes);
        }
        refill(&mut self.shoves, island.members.iter().map(Member::at_rest));
        self.shoving.clear();
        if island.members.iter().any(Member::pushes) {
            self.shove(island);
        }
        self.motions.clone_from(&self.shoves);
        self.settling.run(island, &mut self.motions, &self.wishes);
    }

    /// Finds the shoves, and leaves the island based on them.
    fn shove(&mut self, island: &mut Island) {
        let Self { sharing, shoving, settling, wishes, shoves, motions: aims } = self;
        let of_pushers = |(member, by): (&Member, &DVec2)| if member.pushes() { *by } else { DVec2::ZERO };
        // Pushers first give way to walls and to each other.
        refill(aims, island.members.iter().zip(&*wishes).map(of_pushers));
        settling.run(island.rebase(shoves, Member::pushes), shoves, aims);

        shoving.run(island, shoves);
        aims.clone_from(shoves);
        let is_clear = |shoves: &[DVec2]| island.links.iter().all(|link| link.lack(shoves) <= island.slack);
        if !is_clear(shoves) {
            // Before a pusher that turns, those that seem pinned can have room if all move at once.
            let turns = island.links.iter().any(|link| link.room < 0.0);
            let is_free = |it: usize| !island.members[it].pushes() && (turns || !shoving.is_pinned(it));
            sharing.evenly(island, shoves, is_free);
        }
        shoving.limit_speeds(&island.members, shoves);
        if !is_clear(shoves) {
            (0..shoves.len()).filter(|&it| shoving.is_pinned(it)).for_each(|it| shoves[it] = aims[it]);
            // Standing still breaks no link, so settling from there finds how far the pushers do get.
            core::mem::swap(shoves, aims);
            refill(shoves, island.members.iter().map(Member::at_rest));
            settling.run(island.rebase(shoves, |_| true), shoves, aims);
            shoving.find_pins(island, aims, shoves);
        }
        // Each then goes back toward rest as far as it can, which leaves only what it is forced to do.
        refill(aims, island.members.iter().zip(&*shoves).map(of_pushers));
        settling.run(island.rebase(shoves, |_| true), shoves, aims);
        island.rebase(shoves, |_| true);
    }

    /// Whether a link has changed the motion of either side.
    #[inline]
    pub fn is_pressed(&self, Island { members, slack, .. }: &Island, link: &Link) -> bool {
        let is_held = |member: usize, normal: DVec2| {
            let is_less = |aim: DVec2| normal.dot(self.motions[member] - aim) > *slack;
            members.get(member).is_some_and(|it| is_less(it.wish))
                || self.shoving.first_choice(member).is_some_and(is_less)
        };
        let normal = link.normal.as_dvec2();
        link.is_tight(&self.motions, *slack)
            && (is_held(link.a as usize, normal) || is_held(link.b as usize, -normal))
    }
}

fn refill(list: &mut Vec<DVec2>, values: impl Iterator<Item = DVec2>) {
    list.clear();
    list.extend(values);
}
