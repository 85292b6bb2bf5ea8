//! Easing movers apart, an island at a time, so that those in their way make room.

use bevy::{math::DVec2, prelude::*};

use super::{Leaving, leaving::away, set_ease, stride};
use crate::collision::solver::{Gathering, Link, Member, Outcome, Place, Sparse, State, WALL, island::Kind};

/// This many of an island share the making of room with those that overlap. The rest are shoved, or if no overlap is
/// deep, left where they are.
const NEAREST: usize = 128;
/// How many times as fast as any pair parts the end of a long row may go, before all are slowed to the easing speed.
const LEVERAGE: f32 = 64.0;
/// A pair that parts at less than this share of the rate asked of it is stuck.
const STUCK: f64 = 0.05;

/// Two bodies that overlap.
#[derive(Clone, Copy)]
pub struct Apart {
    pub bodies: [usize; 2],
    /// Takes the first out.
    pub way: DVec2,
    /// Whether the second goes half of it.
    pub is_mutual: bool,
    pub is_buried: bool,
    /// Either is concave or has several parts, and so can be both before the other and behind it.
    pub may_hook: bool,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    /// It is to leave something.
    is_in: bool,
    /// How many movers it is buried in.
    burials: usize,

    is_solved: bool,
}

#[derive(Default)]
pub struct Parting {
    /// In the order of their bodies, once solving has begun.
    pairs: Vec<Apart>,
    /// The bodies that are to leave something, and whether that is deep.
    seeds: Vec<(usize, bool)>,
    marks: Sparse<Mark>,
    gathering: Gathering,
    outcome: Outcome,
}

impl Apart {
    fn leaving(&self) -> Leaving {
        Leaving(self.bodies[0], Some(self.bodies[1]))
    }
}

impl Parting {
    pub fn add(&mut self, pair: Apart) {
        self.pairs.push(pair);
    }

    /// Eases a body out of the walls. Others make room for one that is buried in them.
    pub fn lift(&mut self, state: &mut State, body: usize, shift: DVec2, is_buried: bool) {
        self.seeds.extend((is_buried && state.are_together()).then_some((body, true)));
        set_ease(state, body, shift);
    }

    pub fn solve(&mut self, state: &mut State) {
        self.pairs.sort_by_key(|pair| (pair.bodies, !pair.is_buried));
        // All the parts of two bodies take one way out of each other.
        self.pairs.dedup_by(|next, first| next.bodies == first.bodies && first.is_buried);
        for &Apart { bodies, is_mutual, is_buried, .. } in &self.pairs {
            bodies.iter().for_each(|&body| self.marks[body].burials += usize::from(is_buried));
            self.seeds.extend(bodies[..=usize::from(is_mutual)].iter().map(|&body| (body, is_buried)));
        }
        for pair in self.pairs.iter_mut().filter(|pair| pair.may_hook) {
            // In a pile the shortest ways can contradict each other, so there each goes straight away from the other.
            if pair.bodies.iter().any(|&body| self.marks[body].burials > 1) {
                pair.way = pair.leaving().along(state, away(state, pair.bodies)).unwrap_or(pair.way);
            } else if pair.bodies.iter().any(|&body| state[body].parts().len() > 1) {
                pair.way = pair.leaving().shortest(state).unwrap_or(pair.way);
            }
        }
        self.seeds.iter().for_each(|seed| self.marks[seed.0].is_in = true);
        self.seeds.sort_by_key(|seed| seed.1);
        while let Some((body, is_buried)) = self.seeds.pop() {
            while !self.marks[body].is_solved && stride(state) > 0.0 {
                self.gather(state, body, is_buried);
                self.solve_island(state);
            }
        }
        for pair @ Apart { bodies: [a, b], .. } in self.pairs.drain(..).filter(|pair| pair.may_hook) {
            // The others of its island can take a pair another way than its own.
            let taken = (state[a].motion.ease - state[b].motion.ease).try_normalize();
            let way = taken.and_then(|taken| pair.leaving().along(state, taken)).unwrap_or(pair.way);
            pair.leaving().open(state, way);
            Leaving(b, Some(a)).open(state, -way);
        }
        self.marks.clear();
    }

    fn gather(&mut self, state: &mut State, body: usize, is_buried: bool) {
        let Self { pairs, marks, gathering, .. } = self;
        // No impact passes an ease on, so one that a corner stopped would be stopped in every step.
        gathering.links_corners = true;
        gathering.begin(state, [(state[body].parts().start, Place::Inner)]);
        gathering.spread(state, 0.0, |state, near, count| {
            let mark = state.part_of(near.other).map(|part| marks[state.owner(part)]).unwrap_or_default();
            // Pushers make room for their own kind, but no door is shifted by what is leaving a wall.
            let (own, other) = (state.part(near.part), state.collider(near.other));
            let is_alike = own.pushes && state.overlaps.depth(own.body()).escape == Vec2::ZERO;
            match other.is_mover() && (is_alike || !other.pushes()) && (is_buried || count < NEAREST) {
                _ if mark.is_in && !mark.is_solved => Place::Inner,
                // It is hit first, and makes room in the next step.
                true if !state.touching.contains(near.part, near.other) => Place::Outside,
                true if !mark.is_solved => Place::Inner,
                _ => Place::Wall,
            }
        });
        // Between two that overlap, what is asked of them stands for their links.
        let is_pair = |bodies| pairs.binary_search_by_key(&bodies, |pair| pair.bodies).is_ok();
        gathering.island.links.retain_mut(|Link { sunk, source: (own, other, _), .. }| {
            *sunk = 0.0;
            let bodies = state.part_of(*other).map(|other| [*own as usize, other].map(|it| state.owner(it)));
            !bodies.is_some_and(|[a, b]| is_pair([a, b]) || is_pair([b, a]))
        });
    }

    fn solve_island(&mut self, state: &mut State) {
        let (Self { pairs, marks, gathering, outcome, .. }, stride) = (self, stride(state));
        // The pairs that are buried, and the links that ask them to part.
        let mut burials = Vec::new();
        for number in 0..gathering.places.len() {
            let part = gathering.island.members[number].part;
            let body = state.owner(part);
            let (is_in, wish) = (marks[body].is_in, state[body].motion.ease);
            let (kind, weight) =
                if is_in || number < NEAREST { (Kind::Pusher, 1.0) } else { (Kind::Slider, 0.0) };
            gathering.island.members[number] =
                Member { part, wish, weight, leverage: LEVERAGE, kind, ..default() };
            if wish != DVec2::ZERO && state.overlaps.depth(body).is_buried {
                gathering.island.links.push(demand([number as u32, WALL], wish, stride));
            }
            let first = pairs.partition_point(|pair| pair.bodies[0] < body);
            for (pair, index) in pairs[first..].iter().take_while(|it| it.bodies[0] == body).zip(first..) {
                let other = gathering.number(pair.bodies[1]).filter(|_| pair.is_mutual).unwrap_or(WALL);
                burials.extend(pair.is_buried.then_some((index, gathering.island.links.len())));
                gathering.island.links.push(demand([number as u32, other], pair.way, stride));
            }
        }
        let island = &mut gathering.island;
        outcome.solve(island);
        let count = island.links.len();
        // Bodies that are eased apart beside a wall form a file along it. Once that is wedged, they part sideways.
        for (pair, index) in &mut burials {
            let (pair, link) = (pairs[*pair], island.links[*index]);
            let across = link.normal.perp().as_dvec2();
            let across = || across * across.dot(away(state, pair.bodies)).signum();
            if is_stuck(&link, outcome)
                && let Some(way) = pair.leaving().along(state, across())
            {
                (island.links[*index].room, *index) = (0.0, island.links.len());
                island.links.push(demand([link.a, link.b], way, stride));
            }
        }
        if island.links.len() > count {
            outcome.solve(island);
        }
        // A pusher makes room for another kind only where nothing else frees that. The island is then solved again.
        let mut is_solved = true;
        for (pair, index) in burials {
            let Apart { bodies: [_, other], is_mutual, .. } = &mut pairs[pair];
            if !*is_mutual && !state[*other].is_fixed && is_stuck(&island.links[index], outcome) {
                (*is_mutual, marks[*other].is_in, is_solved) = (true, true, false);
            }
        }
        let fastest = outcome.motions.iter().map(|by| by.length()).fold(stride, f64::max);
        for (member, by) in island.members.iter().zip(&outcome.motions).filter(|_| is_solved) {
            set_ease(state, state.owner(member.part), by * (stride / fastest));
            marks[state.owner(member.part)].is_solved = true;
        }
    }
}

fn is_stuck(demand: &Link, outcome: &Outcome) -> bool {
    demand.lack(&outcome.motions) > (1.0 - STUCK) * f64::from(-demand.room)
}

/// A link that asks two members to part this way, each at no more than the easing speed.
fn demand([a, b]: [u32; 2], way: DVec2, stride: f64) -> Link {
    let rate = way.length().min(if b == WALL { stride } else { 2.0 * stride });
    Link { a, b, normal: way.normalize().as_vec2(), room: -rate as f32, ..default() }
}
