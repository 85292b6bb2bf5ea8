//! Who is awake in the present step, and with what move.

use bevy::prelude::*;

use super::{Registry, clear_and_trim};
use crate::collision::{
    layers::Filter,
    moves::{Move, RiggedMove},
    runway::Course,
    slot::{Pose, SlotId},
};

impl Registry {
    /// A registry that has been through a step, so that no new slot counts as awake in it.
    pub fn new() -> Self {
        let mut registry = Self::default();
        registry.begin_step();
        registry
    }

    pub fn begin_step(&mut self) {
        self.step = self.step.checked_add(1).unwrap_or(2).max(2);
        clear_and_trim(&mut self.moves);
        clear_and_trim(&mut self.rigged_moves);
        clear_and_trim(&mut self.bends);
        clear_and_trim(&mut self.warps);
        clear_and_trim(&mut self.reshaped);
        clear_and_trim(&mut self.rescaled);
        core::mem::swap(&mut self.awake, &mut self.were_awake);
        self.awake.clear();
        (self.awake_filter, self.still_awake) = (Filter::NONE, 0);
    }

    #[inline]
    pub fn is_awake(&self, id: SlotId) -> bool {
        self[id].awake_in == self.step
    }

    /// Counts a collider as awake in this step. The caller adds its move.
    #[inline(always)]
    pub fn wake(&mut self, id: SlotId) {
        if self[id].rests {
            self.rouse(id);
        }
        let slot = &mut self.slots[id as usize];
        self.still_awake += usize::from(slot.awake_in == self.step - 1);
        slot.awake_in = self.step;
        self.awake_filter = self.awake_filter.union(slot.filter);
        self.awake.push(id);
    }

    /// Adds the move of a collider that is its own body.
    #[inline(always)]
    pub fn add_move(&mut self, motion: Move) {
        self.wake(motion.slot);
        self.moves.push(motion);
    }

    /// Takes a collider on along its runway, if it stays on that and is unlikely to meet a mover. Says whether it did.
    ///
    /// This is all that a step does for most bullets.
    #[inline(always)]
    pub fn coast(&mut self, entity: Entity, to: Vec2, velocity: Vec2) -> bool {
        let Some(id) = self.id(entity) else { return false };
        let slot = &mut self.slots[id as usize];
        let coasts = !slot.filter.admits(self.was_changeable)
            && slot.is_plain
            && !slot.may_touch
            && slot.awake_in == self.step - 1
            && slot.runway.carries(slot.pose.at, to) == (true, true);
        if coasts {
            self.coasting.push((id, slot.pose.at, velocity));
            self.coasting_filter = self.coasting_filter.union(slot.filter);
            (slot.pose.at, slot.awake_in) = (to, self.step);
        }
        coasts
    }

    /// Counts as awake those that have coasted.
    pub fn wake_the_coasting(&mut self) {
        self.still_awake += self.coasting.len();
        self.awake_filter = self.awake_filter.union(self.coasting_filter);
        self.awake.extend(self.coasting.iter().map(|coaster| coaster.0));
    }

    /// Hands on the coasting moves that may meet a mover, and distrusts the runways that something may have
    /// come to rest on.
    pub fn check_runways(&mut self) {
        let (fresh, changeable) = (core::mem::take(&mut self.newly_resting), self.changeable_filter());
        let (slots, coasting) = (&self.slots, core::mem::take(&mut self.coasting_filter));
        let filter = |motion: &Move| slots[motion.slot as usize].filter;
        let in_the_way = fresh.union(changeable);
        if coasting.admits(in_the_way) {
            let moves = self.coasting.iter().map(|&(slot, at, velocity)| {
                let end = slots[slot as usize].pose;
                Move {
                    slot,
                    from: Pose { at, ..end },
                    to: end.at,
                    turn: 0.0,
                    velocity: if velocity.is_finite() { velocity } else { Vec2::ZERO },
                    course: Course::Coasting,
                }
            });
            self.moves.extend(moves.filter(|motion| filter(motion).admits(in_the_way)));
        }
        if self.awake_filter.admits(fresh) {
            self.moves
                .iter_mut()
                .filter(|motion| filter(motion).admits(fresh))
                .for_each(|motion| motion.course = Course::Veering);
        }
        self.coasting.clear();
        self.was_changeable = changeable;
    }

    /// The rigged moves from this one on, a body at a time.
    pub fn rigs(&self, first: usize) -> impl Iterator<Item = &[RiggedMove]> {
        self.rigged_moves[first..].chunk_by(|a, b| self[a.motion.slot].carrier == self[b.motion.slot].carrier)
    }

    /// Brings each body's rigged moves together, and wakes the body unless all of it is idle. A body that is
    /// one collider gets a plain move.
    pub fn sort_rigs(&mut self) {
        let mut rigged = core::mem::take(&mut self.rigged_moves);
        let carrier = |registry: &Self, rigged: &RiggedMove| registry[rigged.motion.slot].carrier;
        rigged.sort_unstable_by_key(|rigged| {
            (carrier(self, rigged).index_u32(), self[rigged.motion.slot].rank)
        });
        let (mut start, mut kept) = (0, 0);
        while let Some(&first) = rigged.get(start) {
            let count = rigged[start..]
                .iter()
                .take_while(|next| carrier(self, next) == carrier(self, &first))
                .count();
            let body = start..start + count;
            if rigged[body.clone()].iter().all(|rigged| rigged.is_idle) {
                rigged[body].iter().for_each(|rigged| self.rest(rigged.motion.slot));
            } else if count == 1
                && carrier(self, &first) == self[first.motion.slot].entity
                && first.arm == Vec2::ZERO
                && first.strays.is_empty()
            {
                self.add_move(first.motion);
            } else {
                rigged[body.clone()].iter().for_each(|rigged| self.wake(rigged.motion.slot));
                rigged.copy_within(body, kept);
                kept += count;
            }
            start += count;
        }
        rigged.truncate(kept);
        self.rigged_moves = rigged;
    }

    /// Lets those rest that were awake in the last step and are not in this one.
    pub fn rest_the_idle(&mut self) {
        if self.still_awake == self.were_awake.len() {
            return;
        }
        for index in 0..self.were_awake.len() {
            let id = self.were_awake[index];
            if self[id].awake_in == self.step - 1 {
                self.rest(id);
            }
        }
    }
}
