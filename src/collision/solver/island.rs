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

use self::{
    graph::{Edge, Graph},
    settle::Settling,
    share::Sharing,
    shove::Shoving,
};
pub use self::{
    graph::{Kind, Link, Member, WALL},
    shove::Pin,
};

/// Its memory is kept from one solve to the next. The lists are by member.
#[derive(Default)]
pub struct Island {
    graph: Graph,
    sharing: Sharing,
    shoving: Shoving,
    settling: Settling,
    wishes: Vec<DVec2>,
    shoves: Vec<DVec2>,
    motions: Vec<DVec2>,
    blocked: Vec<usize>,
}

impl Island {
    /// `slack` is a rate too small to matter.
    pub fn solve(&mut self, members: &[Member], links: &[Link], slack: f64) {
        self.graph.rebuild(members.len(), links);
        refill(&mut self.wishes, members.iter().map(|member| member.wish));
        if members.iter().any(|member| member.weight > 0.0) {
            self.sharing.by_weight(members, links, &mut self.wishes);
        }
        refill(&mut self.shoves, members.iter().map(Member::at_rest));
        self.shoving.clear();
        self.blocked.clear();
        if members.iter().any(Member::pushes) {
            self.shove(members, links, slack);
        }
        self.motions.clone_from(&self.shoves);
        self.settling.run(&self.graph, &mut self.motions, &self.wishes, slack);
    }

    /// Finds the shoves, and leaves the graph based on them.
    fn shove(&mut self, members: &[Member], links: &[Link], slack: f64) {
        let Self { graph, sharing, shoving, settling, wishes, shoves, motions: aims, blocked } = self;
        let of_pushers = |(member, by): (&Member, &DVec2)| if member.pushes() { *by } else { DVec2::ZERO };
        // Pushers first give way to walls and to each other.
        refill(aims, members.iter().zip(&*wishes).map(of_pushers));
        graph.rebase(links, shoves, |member| members[member].pushes());
        settling.run(graph, shoves, aims, slack);

        shoving.run(graph, members, links, shoves);
        aims.clone_from(shoves);
        let is_clear = |shoves: &[DVec2]| links.iter().all(|link| link.lack(shoves) <= slack);
        if !is_clear(shoves) {
            // Before a pusher that turns, those that seem pinned can have room if all move at once.
            let turns = links.iter().any(|link| link.room < 0.0);
            sharing.evenly(links, shoves, |it| !members[it].pushes() && (turns || !shoving.is_pinned(it)));
        }
        shoving.limit_speeds(members, shoves);
        if !is_clear(shoves) {
            (0..members.len()).filter(|&it| shoving.is_pinned(it)).for_each(|it| shoves[it] = aims[it]);
            // Standing still breaks no link, so settling from there finds how far the pushers do get.
            core::mem::swap(shoves, aims);
            refill(shoves, members.iter().map(Member::at_rest));
            graph.rebase(links, shoves, |_| true);
            settling.run(graph, shoves, aims, slack);
            let is_short = |edge: &Edge| links[edge.link as usize].lack(shoves) > slack;
            let is_slowed =
                |it: usize| shoves[it].distance(aims[it]) > slack || graph.of(it).iter().any(is_short);
            blocked.extend((0..members.len()).filter(|&it| members[it].pushes() && is_slowed(it)));
            shoving.find_pins(graph, blocked, links, [aims, shoves], slack);
        }
        // Each then goes back toward rest as far as it can, which leaves only what it is forced to do.
        refill(aims, members.iter().zip(&*shoves).map(of_pushers));
        graph.rebase(links, shoves, |_| true);
        settling.run(graph, shoves, aims, slack);
        graph.rebase(links, shoves, |_| true);
    }

    pub fn motion(&self, member: usize) -> DVec2 {
        self.motions[member]
    }

    /// The part of a member's motion that pushers force on it.
    pub fn shove_of(&self, member: usize) -> DVec2 {
        self.shoves[member]
    }

    /// How a member that is shoved would go if it went just as its pusher does.
    pub fn first_choice(&self, member: usize) -> Option<DVec2> {
        self.shoving.first_choice(member)
    }

    pub fn is_linked(&self, member: usize) -> bool {
        !self.graph.of(member).is_empty()
    }

    /// The pushers that could not shove all that was in their way.
    pub fn blocked(&self) -> &[usize] {
        &self.blocked
    }

    pub fn pins(&self) -> &[Pin] {
        self.shoving.pins()
    }

    /// Whether a link has changed the motion of either side.
    #[inline]
    pub fn is_pressed(&self, members: &[Member], link: &Link, slack: f64) -> bool {
        let normal = link.normal.as_dvec2();
        let is_held = |member: usize, normal: DVec2| {
            let is_less = |aim: DVec2| normal.dot(self.motions[member] - aim) > slack;
            members
                .get(member)
                .is_some_and(|it| is_less(it.wish) || self.shoving.first_choice(member).is_some_and(is_less))
        };
        link.is_tight(&self.motions, slack)
            && (is_held(link.a as usize, normal) || is_held(link.b as usize, -normal))
    }
}

fn refill(list: &mut Vec<DVec2>, values: impl Iterator<Item = DVec2>) {
    list.clear();
    list.extend(values);
}
