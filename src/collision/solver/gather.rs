//! Finding an island from a few of its bodies outward, at any time in the step.

pub mod links;

use bevy::prelude::*;
use smallvec::SmallVec;

pub use self::links::{Near, Standing};
use super::{Island, Member, Sparse, State, WALL, respond::move_on};
use crate::collision::Relation;

/// A rate of this many tolerances is too small to solve a body again for.
const SLACK: f64 = 1.0 / 1024.0;

/// What a mover is to an island that it touches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A member whose own neighbours are looked at too.
    Inner,
    /// A member that keeps its motion.
    Edge,
    /// It stays where it is.
    Wall,
    /// It is left to the sweep.
    Outside,
}

#[derive(Default)]
pub struct Gathering {
    /// Each member has only the part by which it was reached. The rest is for the caller to fill in.
    pub island: Island,
    /// By member.
    pub places: Vec<Place>,
    /// By body.
    numbers: Sparse<Option<u32>>,
    /// Whether what meets at a corner is linked too, by its nearest face.
    pub links_corners: bool,
}

impl Gathering {
    /// Starts anew from the bodies of some parts.
    pub fn begin(&mut self, state: &State, parts: impl IntoIterator<Item = (usize, Place)>) {
        self.island.slack = SLACK * f64::from(state.scene.tolerance.length());
        self.island.members.clear();
        self.island.links.clear();
        self.places.clear();
        self.numbers.clear();
        parts.into_iter().for_each(|(part, place)| _ = self.add(state, part, place));
    }

    /// Which member a body is.
    pub fn number(&self, body: usize) -> Option<u32> {
        self.numbers[body]
    }

    fn add(&mut self, state: &State, part: usize, place: Place) -> u32 {
        self.island.members.push(Member { part, ..default() });
        self.places.push(place);
        *self.numbers[state.owner(part)].insert(self.places.len() as u32 - 1)
    }

    /// Links the inner members, and takes in each mover that is near them as `place` says, given how many there are.
    pub fn spread(&mut self, state: &mut State, time: f64, place: impl Fn(&State, &Near, usize) -> Place) {
        let mut next = 0;
        while let Some(member) = (next..self.places.len() as u32).find(|&it| self.is_inner(it)) {
            let first = self.island.members[member as usize].part;
            move_on(state, first, time, state.body_of(first).motion.by.abs().element_sum());
            for (near, is_plane) in self.look_around(state, member, time) {
                let theirs = state.part_of(near.other);
                let is_mover =
                    state.collider(near.other).is_mover() || theirs.is_some_and(|it| state.part(it).pushes);
                let other = theirs.and_then(|part| self.number(state.owner(part))).or_else(|| {
                    match if is_mover { place(state, &near, self.places.len()) } else { Place::Wall } {
                        Place::Wall => Some(WALL),
                        Place::Outside => None,
                        place => state.wake(near.other).map(|part| self.add(state, part, place)),
                    }
                });
                // A later inner member makes the link from its own side. Only this side knows its planes.
                let is_own = |&other: &u32| is_plane || other <= member || !self.is_inner(other);
                let is_sure = near.is_clear && (self.links_corners || !near.is_at_corner);
                let other = other.filter(|other| is_sure && is_own(other));
                self.island.links.extend(other.map(|other| near.link(state, [member, other], time)));
            }
            next = member + 1;
        }
    }

    fn is_inner(&self, member: u32) -> bool {
        self.places.get(member as usize) == Some(&Place::Inner)
    }

    /// What a member is near, and whether each is known from one of its planes.
    fn look_around(&self, state: &State, member: u32, time: f64) -> SmallVec<[(Near, bool); 8]> {
        let (first, mut found) = (self.island.members[member as usize].part, SmallVec::new());
        // The other colliders of a body that pushes answer for themselves.
        let stands_by = |member: u32, part: usize| {
            state.part(self.island.members[member as usize].part).pushes && !state.part(part).pushes
        };
        for part in state.body_of(first).parts() {
            let (own, parting, left) = (state.part(part), state.margins(part).parting(), (1.0 - time) as f32);
            let reach = if own.is_in_island() { 2.0 * own.stride * left + parting } else { parting };
            for other in state.solids_near(part, time, reach) {
                let theirs = state.part_of(other);
                let number = theirs.and_then(|part| self.number(state.owner(part)));
                if number.is_some_and(|number| number > member && self.is_inner(number)) {
                    continue;
                }
                let is_bystander = stands_by(member, part) && state.collider(other).is_mover()
                    || number.zip(theirs).is_some_and(|(number, theirs)| stands_by(number, theirs));
                links::between(state, (part, other), time, reach, |mut near| {
                    if near.gap <= parting || own.is_slow && near.is_wanted(state, theirs) {
                        near.is_clear &= !is_bystander;
                        found.push((near, false));
                    }
                });
            }
        }
        for plane in &state.planes[state.owner(first)] {
            if state.relation(first, plane.other) == Relation::Solid && state.can_meet(first, plane.other) {
                let turns = |part: usize| time < state.body_of(part).motion.spins_until;
                let press = if state.part_of(plane.other).is_some_and(turns) { plane.press } else { 0.0 };
                found.push((Near::pressing(first, plane.other, plane.normal, press), true));
            }
        }
        found
    }
}
