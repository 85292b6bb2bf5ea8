//! Finding an island from a few of its bodies outward, at any time in the step.

pub mod links;

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

pub use self::links::{Near, Standing};
use super::{Impact, Link, Side, Sparse, State, island::WALL, respond::move_on};
use crate::collision::{Relation, Role, SlotId, UNLIMITED};
use crate::geometry::Meeting;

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

/// A mover that a member's part is near.
pub struct Neighbour {
    pub from: usize,
    pub slot: SlotId,
    pub near: Near,
    /// How many members there are so far.
    pub count: usize,
}

#[derive(Default)]
pub struct Gathering {
    /// For each member, the part by which it was reached.
    members: Vec<(usize, Place)>,
    /// One more than each body's index among the members.
    numbers: Sparse<u32>,
    links: Vec<Link>,
}

impl Gathering {
    pub fn clear(&mut self) {
        self.members.clear();
        self.numbers.clear();
        self.links.clear();
    }

    pub fn members(&self) -> &[(usize, Place)] {
        &self.members
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    pub fn number(&self, body: usize) -> Option<u32> {
        self.numbers[body].checked_sub(1)
    }

    /// The same, for the body of a collider.
    pub fn number_of(&self, state: &State, slot: SlotId) -> Option<u32> {
        self.number(state.owner(state.part_of(slot)?))
    }

    /// Makes a part's body a member, unless it is one already.
    pub fn add(&mut self, state: &State, part: usize, place: Place) -> u32 {
        let number = &mut self.numbers[state.owner(part)];
        if *number == 0 {
            self.members.push((part, place));
            *number = self.members.len() as u32;
        }
        *number - 1
    }

    /// Adds the link between the sides of an impact. Both are members, unless the second cannot move.
    pub fn link_sides(&mut self, state: &State, a: &Side, b: Option<&Side>, other: SlotId) {
        let ends = [Some(a), b].map(|side| side.and_then(|side| self.number(side.body)).unwrap_or(WALL));
        let room = -(a.press() + b.map_or(0.0, Side::press)) as f32;
        let link = Link { a: ends[0], b: ends[1], normal: a.normal.as_vec2(), room, ..default() };
        self.links.push(links::between(state, a.part, other, link));
    }

    /// Finds the links of the inner members, and takes in each neighbour as `place` says. Movers that overlap
    /// are linked only if `links_overlaps`.
    pub fn spread(
        &mut self,
        state: &mut State,
        time: f64,
        links_overlaps: bool,
        place: impl Fn(&State, &Neighbour) -> Place,
    ) {
        let mut member = 0;
        while let Some(&(first, own_place)) = self.members.get(member as usize) {
            let (body, mut found) = (state.owner(first), SmallVec::<[_; 8]>::new());
            if own_place == Place::Inner {
                move_on(state, first, time, state[body].motion.by.abs().element_sum());
                self.look_around(state, member, time, &mut found);
            }
            for (from, slot, near, link) in found {
                let is_mover = state.collider(slot).role == Role::Mover
                    || state.part_of(slot).is_some_and(|part| state.part(part).pushes);
                let other = match self.number_of(state, slot) {
                    None if !is_mover => Some(WALL),
                    None => match place(state, &Neighbour { from, slot, near, count: self.members.len() }) {
                        Place::Wall => Some(WALL),
                        Place::Outside => None,
                        place => state.wake(slot).map(|part| self.add(state, part, place)),
                    },
                    known => known,
                };
                // A later inner member makes the link from its own side. Only this side knows its planes.
                let is_later = |other: u32| {
                    other > member && self.members.get(other as usize).is_some_and(|it| it.1 == Place::Inner)
                };
                let is_kept = near.is_clear && (links_overlaps || !is_mover || !near.overlaps);
                if let Some(b) = other.filter(|&other| is_kept && (link.b == member || !is_later(other))) {
                    self.links.push(links::between(state, from, slot, Link { a: member, b, ..link }));
                }
            }
            member += 1;
        }
    }

    /// Lists what a member is near. A link that comes from a plane has the member at both ends.
    fn look_around(
        &self,
        state: &State,
        member: u32,
        time: f64,
        found: &mut SmallVec<[(usize, SlotId, Near, Link); 8]>,
    ) {
        let (first, left) = (self.members[member as usize].0, (1.0 - time) as f32);
        let (body, drives) = (state.owner(first), state.part(first).pushes);
        for part in state[body].parts() {
            let (own, parting) = (state.part(part), state.margins(part).parting());
            let reach = if own.is_in_island() { 2.0 * own.stride * left + parting } else { parting };
            for other in state.solids_near(part, time, reach) {
                let (theirs, number) =
                    (state.part_of(other).map(|it| state.part(it)), self.number_of(state, other));
                let entry = number.map(|number| self.members[number as usize]);
                if number > Some(member) && entry.is_some_and(|entry| entry.1 == Place::Inner) {
                    continue;
                }
                // The other colliders of a body that pushes answer for themselves.
                let is_bystander = drives && !own.pushes && state.collider(other).is_mover()
                    || entry
                        .zip(theirs)
                        .is_some_and(|(entry, theirs)| state.part(entry.0).pushes && !theirs.pushes);
                near_pieces(state, part, other, time, reach, |near, room| {
                    if near.gap <= parting || own.is_slow && near.is_wanted(own, theirs) {
                        let link = near.link([member, WALL], left);
                        let near = Near { is_clear: near.is_clear && !is_bystander, ..near };
                        found.push((part, other, near, Link { room: room.unwrap_or(link.room), ..link }));
                    }
                });
            }
        }
        for plane in state.planes[body].iter().filter(|plane| {
            state.relation(first, plane.other) == Relation::Solid && state.can_meet(first, plane.other)
        }) {
            let turns =
                state.part_of(plane.other).is_some_and(|part| time < state.body_of(part).motion.spins_until);
            let near = Near { normal: plane.normal.as_vec2(), touches: true, is_clear: true, ..default() };
            let room = if turns { -plane.press as f32 } else { 0.0 };
            found.push((first, plane.other, near, Link { room, ..near.link([member; 2], left) }));
        }
    }
}

/// Visits the pieces of a pair that are within `reach`, with the room that is left if a pusher's turn takes some.
fn near_pieces(
    state: &State,
    part: usize,
    other: SlotId,
    time: f64,
    reach: f32,
    mut visit: impl FnMut(Near, Option<f32>),
) {
    let own = state.part(part);
    if let Some(theirs) = state.part_of(other)
        && let Some(radius) = own.radius_of_discs(state.part(theirs))
        && let offset = state.body_of(part).position(time) - state.body_of(theirs).position(time)
        && offset != DVec2::ZERO
    {
        return Near::of_discs(state, part, offset.as_vec2(), radius, reach)
            .into_iter()
            .for_each(|near| visit(near, None));
    }
    let couple = state.couple(part, other, time);
    // A hit that counts toward a limit is left to the sweep, and so is any normal but that of the nearest face.
    let is_plain = couple.slots.iter().all(|slot| slot.hits_left == UNLIMITED)
        && !couple.is_one_way()
        && state.overlaps.passage(part, other).is_none();
    let turns = couple.parts().any(|part| state.part(part).pushes && state.part(part).spins());
    couple.pieces_within(reach, |pieces| {
        let Some(near) = Near::of_pieces(state, &couple, pieces, reach, true) else { return };
        let room = (turns && couple.slots.iter().any(|slot| slot.is_mover() && !slot.pushes())).then(|| {
            let pair = couple.pair(pieces);
            let meeting =
                Meeting { time, ..Meeting::at_start(&pair, &couple.sides[1].path, &pair.separation()) };
            let (a, b) = Side::both(state, &Impact::new(part, other, meeting));
            let lasts = [Some(a), b].iter().flatten().fold(1.0 - time, |lasts, side| lasts.min(side.lasts));
            (f64::from(near.gap.max(0.0)) / lasts - a.press() - b.map_or(0.0, |b| b.press())) as f32
        });
        visit(Near { is_clear: near.is_clear && is_plain, ..near }, room);
    });
}
