//! Easing movers apart, an island at a time, so that those in their way make room.

use bevy::{math::DVec2, prelude::*};

use super::{hooks, set_ease, stride};
use crate::collision::SlotId;
use crate::collision::solver::{
    Colliders, Gathering, Link, Member, Near, Outcome, Place, Sparse, State, WALL, island::Kind,
    narrow::next_block, narrow::seams,
};

/// This many of an island share the making of room with those that overlap. The rest are shoved, or if no overlap is
/// deep, left where they are.
const NEAREST: usize = 128;
/// How many times as fast as any pair parts the end of a long row may go, before all are slowed to the easing speed.
const LEVERAGE: f32 = 64.0;
/// A pair that parts at less than this share of the rate asked of it is stuck.
const STUCK: f64 = 0.05;
/// Directions with a greater cosine are the same.
const SAME_WAY: f64 = 0.9999;

/// How many times an island is solved, as it is found to be stuck or to have more links.
const MOST_TRIES: usize = 5;

/// Two bodies that overlap.
#[derive(Clone, Copy)]
pub struct Apart {
    pub bodies: [usize; 2],
    /// A part of each that is in the other.
    pub parts: [usize; 2],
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
    /// Its shift out of the walls.
    lift: DVec2,
    is_solved: bool,
}

#[derive(Default)]
pub struct Parting {
    /// In the order of their bodies, once solving has begun.
    pairs: Vec<Apart>,
    /// A part of each body that is to leave something, and whether that is deep.
    seeds: Vec<(usize, bool)>,
    marks: Sparse<Mark>,
    gathering: Gathering,
    outcome: Outcome,
    /// The pairs of the island in hand, the link that asks each to part, and whether that is sideways.
    demands: Vec<(usize, Link, bool)>,
}

impl Parting {
    pub fn add(&mut self, pair: Apart) {
        self.pairs.push(pair);
    }

    /// Eases a body out of the walls. Others make room for one that has a part `buried` in them.
    pub fn lift(&mut self, state: &mut State, body: usize, shift: DVec2, buried: Option<usize>) {
        self.marks[body].lift = shift;
        self.seeds.extend(buried.map(|part| (part, true)));
        set_ease(state, body, shift);
    }

    pub fn solve(&mut self, state: &mut State) {
        if self.pairs.len() + self.seeds.len() > 0 && state.are_together() {
            self.solve_all(state);
        }
        self.pairs.clear();
        self.seeds.clear();
        self.marks.clear();
    }

    fn solve_all(&mut self, state: &mut State) {
        self.pairs.sort_by_key(|pair| (pair.bodies, !pair.is_buried));
        // All the parts of two bodies take one way out of each other.
        self.pairs.dedup_by(|next, first| next.bodies == first.bodies && first.is_buried);
        for pair in &self.pairs {
            pair.bodies.iter().for_each(|&body| self.marks[body].burials += usize::from(pair.is_buried));
            self.seeds.extend(
                pair.parts.map(|part| (part, pair.is_buried)).iter().take(1 + usize::from(pair.is_mutual)),
            );
        }
        for pair in self.pairs.iter_mut().filter(|pair| pair.may_hook) {
            let is_in_pile = pair.bodies.iter().any(|&body| self.marks[body].burials > 1);
            pair.way = hooks::way_out(state, pair.parts, is_in_pile).unwrap_or(pair.way);
        }
        self.seeds.iter().for_each(|seed| self.marks[state.owner(seed.0)].is_in = true);
        self.seeds.sort_by_key(|seed| !seed.1);
        for index in 0..self.seeds.len() {
            let (part, is_buried) = self.seeds[index];
            if !self.marks[state.owner(part)].is_solved && stride(state) > 0.0 {
                self.solve_island(state, part, is_buried);
            }
        }
        for &Apart { bodies: [a, b], parts, way, .. } in self.pairs.iter().filter(|pair| pair.may_hook) {
            // The others of its island can take a pair another way than its own.
            let taken = (state[a].motion.ease - state[b].motion.ease).try_normalize();
            let other_way = taken
                .filter(|taken| taken.dot(way.normalize()) < SAME_WAY)
                .and_then(|taken| hooks::along(state, parts, taken));
            hooks::open_way(state, parts, other_way.unwrap_or(way));
        }
    }

    fn solve_island(&mut self, state: &mut State, part: usize, is_buried: bool) {
        self.gather(state, part, is_buried);
        for _ in 0..MOST_TRIES {
            let stuck = self.find_eases(state);
            // Bodies that are eased apart beside a wall form a file along it. Once that is wedged, they part sideways.
            let (count, stride) = (self.gathering.island.links.len(), stride(state));
            let mut is_changed = false;
            for index in stuck {
                let (pair, link, is_turned) = self.demands[index];
                let Apart { bodies, parts, is_mutual, .. } = self.pairs[pair];
                if !is_turned && let Some(way) = hooks::sideways(state, parts, link.normal) {
                    self.gathering.island.links.push(Link { room: 0.0, ..link });
                    self.demands[index] = (pair, demand([link.a, link.b], way, stride), true);
                } else if !is_mutual && state.slot(parts[1]).is_mover() {
                    // A pusher makes room for another kind only where nothing else frees that.
                    (self.pairs[pair].is_mutual, self.marks[bodies[1]].is_in, is_changed) =
                        (true, true, true);
                }
            }
            if is_changed {
                return self.solve_island(state, part, is_buried);
            } else if self.gathering.island.links.len() == count && !self.link_impacts(state) {
                break;
            }
        }
        self.gathering
            .island
            .members
            .iter()
            .for_each(|member| self.marks[state.owner(member.part)].is_solved = true);
    }

    /// Links the contacts that the sweep would stop an ease at, whose planes only it can tell. Says whether there were any.
    fn link_impacts(&mut self, state: &State) -> bool {
        let count = self.gathering.island.links.len();
        for a in 0..self.gathering.places.len() as u32 {
            let first = self.gathering.island.members[a as usize].part;
            for part in state.body_of(first).parts() {
                let mut others = Colliders::from_slice(state.touching.of(part));
                others.sort_unstable_by_key(|&other| state.collider(other).rank);
                for other in others.into_iter().filter(|&other| state.bars(part, other)) {
                    let (couple, b) =
                        (state.couple(part, other, 0.0), self.gathering.number(state, other).unwrap_or(WALL));
                    let impact = (b > a && !self.is_buried(state, part, other))
                        .then(|| next_block(state, &couple, 0.0))
                        .flatten();
                    let normal = impact.filter(|it| it.time() < STUCK).map(|it| {
                        seams::find(state, &it).map_or(it.meeting.normal, |seam| seam.normal_of(&it))
                    });
                    self.gathering.island.links.extend(normal.map(|normal| Link {
                        a,
                        b,
                        normal,
                        ..default()
                    }));
                }
            }
        }
        self.gathering.island.links.len() > count
    }

    fn is_buried(&self, state: &State, part: usize, other: SlotId) -> bool {
        let find = |bodies| self.pairs.binary_search_by_key(&bodies, |pair| pair.bodies).ok();
        let bodies = state.part_of(other).map(|other| [part, other].map(|part| state.owner(part)));
        bodies.is_some_and(|[a, b]| {
            [[a, b], [b, a]].into_iter().flat_map(find).any(|it| self.pairs[it].is_buried)
        })
    }

    fn gather(&mut self, state: &mut State, part: usize, is_buried: bool) {
        let (marks, stride) = (&self.marks, stride(state));
        self.gathering.begin(state, [(part, Place::Inner)]);
        self.gathering.skips_overlaps = true;
        self.gathering.spread(state, 0.0, |state, &Near { part: from, other: slot, .. }, count| {
            let mark = state.part_of(slot).map(|part| marks[state.owner(part)]).unwrap_or_default();
            // Pushers make room for their own kind, but no door is shifted by what is leaving a wall.
            let (own, other) = (state.part(from), state.collider(slot));
            let is_alike = own.pushes && state.overlaps.depth(own.body()).escape == Vec2::ZERO;
            match other.is_mover() && (is_alike || !other.pushes()) && (is_buried || count < NEAREST) {
                _ if mark.is_solved => Place::Wall,
                _ if mark.is_in => Place::Inner,
                // It is hit first, and makes room in the next step.
                true if !state.touching.contains(from, slot) => Place::Outside,
                true => Place::Inner,
                false => Place::Wall,
            }
        });
        self.demands.clear();
        for link @ Link { source: (own, other, _), .. } in core::mem::take(&mut self.gathering.island.links) {
            if !self.is_buried(state, own as usize, other) {
                self.gathering.island.links.push(Link { sunk: 0.0, ..link });
            }
        }
        for member in 0..self.gathering.places.len() as u32 {
            let part = self.gathering.island.members[member as usize].part;
            let (body, shares) =
                (state.owner(part), self.marks[state.owner(part)].is_in || (member as usize) < NEAREST);
            let (kind, weight) = if shares { (Kind::Pusher, 1.0) } else { (Kind::Slider, 0.0) };
            let wish = self.marks[body].lift;
            self.gathering.island.members[member as usize] =
                Member { part, wish, weight, leverage: LEVERAGE, kind, ..default() };
            self.gathering.island.links.extend(
                (wish != DVec2::ZERO && state.overlaps.depth(body).is_buried)
                    .then(|| demand([member, WALL], wish, stride)),
            );
            let first = self.pairs.partition_point(|pair| pair.bodies[0] < body);
            for (pair, index) in
                self.pairs[first..].iter().take_while(|pair| pair.bodies[0] == body).zip(first..)
            {
                let other = self
                    .gathering
                    .number(state, state.part(pair.parts[1]).slot)
                    .filter(|_| pair.is_mutual)
                    .unwrap_or(WALL);
                self.demands.push((index, demand([member, other], pair.way, stride), false));
            }
        }
    }

    /// Gives the island's bodies their eases, and returns the demands of buried pairs that get nowhere.
    fn find_eases(&mut self, state: &mut State) -> Vec<usize> {
        let (count, stride) = (self.gathering.island.links.len(), stride(state));
        self.gathering.island.links.extend(self.demands.iter().map(|demand| demand.1));
        self.outcome.solve(&mut self.gathering.island);
        self.gathering.island.links.truncate(count);
        let motion =
            |member: u32| if member == WALL { DVec2::ZERO } else { self.outcome.motions[member as usize] };
        let fastest = (0..self.gathering.places.len() as u32)
            .map(|member| motion(member).length())
            .fold(stride, f64::max);
        for member in 0..self.gathering.places.len() as u32 {
            let part = self.gathering.island.members[member as usize].part;
            set_ease(state, state.owner(part), motion(member) * (stride / fastest));
        }
        let is_stuck = |&(pair, Link { a, b, normal, room, .. }, _): &(usize, Link, bool)| {
            self.pairs[pair].is_buried
                && (motion(a) - motion(b)).dot(normal.as_dvec2()) < STUCK * f64::from(-room)
        };
        (0..self.demands.len()).filter(|&index| is_stuck(&self.demands[index])).collect()
    }
}

/// A link that asks two members to part this way, each at no more than the easing speed.
fn demand([a, b]: [u32; 2], way: DVec2, stride: f64) -> Link {
    let rate = way.length().min(if b == WALL { stride } else { 2.0 * stride });
    Link { a, b, normal: way.normalize().as_vec2(), room: -rate as f32, ..default() }
}
