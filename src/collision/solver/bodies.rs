//! Every body of a step, its colliders and its motion. Others read them, and change them only through [`Bodies`].

mod bends;
mod load;
mod motion;
mod part;

use core::ops::{Index, Range};

use bevy::{math::DVec2, prelude::*};

use self::bends::Bent;
pub use self::{motion::Motion, part::Part};
use crate::collision::{Role, Scene, SlotId, UNLIMITED};
use crate::geometry::Path;

/// A body's share of impacts in one step. Past it, the body waits: it keeps its `Velocity` and still blocks, and a
/// shove rouses it once.
const MOST_IMPACTS: u16 = 64;
/// Its share of those that come from a turn, which takes many.
const MOST_TURN_IMPACTS: u16 = 512;
/// After this many impacts a slider stops following movers that retreat, which ends any exchange with them.
pub const BUSY: u16 = 8;
/// The most movers that a body touches in a row of them. With more, it is deep in an island.
pub const IN_A_ROW: u8 = 2;

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Where its origin is at the time `since`.
    pub at: DVec2,
    since: f64,
    /// Counts the changes to its motion.
    pub version: u32,
    parts: Range<u32>,
    pub motion: Motion,
    pub start: Vec2,
    pub planned_velocity: Vec2,
    /// When a part next comes to a knot of its bends.
    pub bends_at: f64,
    pub stop: Stop,
    pub impacts: u16,
    pub turn_impacts: u16,
    pub was_awake: bool,
    /// It planned no motion.
    pub is_idle: bool,
    /// It has no collider that a hit could move it by.
    pub is_fixed: bool,
    /// It has a collider that pushes. A bounce gives it no speed, or it could drive what drives it.
    pub pushes: bool,
    /// It has no motion of its own for the rest of the step.
    pub waits: bool,
    /// It is still to be swept with its present motion.
    pub is_changed: bool,
}

/// The place of a body's latest impacts, and how it was moving before the first of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stop {
    pub time: f64,
    pub impacts: u8,
    pub version: u32,
    pub by: Vec2,
    /// In world units a second.
    pub velocity: Vec2,
}

impl Body {
    pub fn position(&self, time: f64) -> DVec2 {
        self.at + self.motion.by * (time - self.since)
    }

    pub fn parts(&self) -> Range<usize> {
        self.parts.start as usize..self.parts.end as usize
    }

    /// A corner takes two bounces. A body that has more on one spot is not getting clear.
    pub fn rattles(&self) -> bool {
        self.stop.impacts > 2
    }
}

#[derive(Default)]
pub struct Bodies {
    bodies: Vec<Body>,
    parts: Vec<Part>,
    /// One more than each slot's index in `parts`. Empty while bodies are solved alone.
    part_numbers: Vec<u32>,
    /// By part.
    bent: Vec<Bent>,
    changed: Vec<usize>,
}

impl Index<usize> for Bodies {
    type Output = Body;

    fn index(&self, body: usize) -> &Body {
        &self.bodies[body]
    }
}

impl Bodies {
    pub fn all(&self) -> &[Body] {
        &self.bodies
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn parts_of(&self, body: usize) -> &[Part] {
        &self.parts[self.bodies[body].parts()]
    }

    pub fn part(&self, part: usize) -> &Part {
        &self.parts[part]
    }

    pub fn part_of(&self, slot: SlotId) -> Option<usize> {
        self.part_numbers.get(slot as usize)?.checked_sub(1).map(|part| part as usize)
    }

    /// The index of a part's body.
    pub fn owner(&self, part: usize) -> usize {
        self.parts[part].body()
    }

    pub fn body_of(&self, part: usize) -> &Body {
        &self.bodies[self.owner(part)]
    }

    /// A pair as the part sees it, and as the other does if the step may change that.
    pub fn both_sides(&self, part: usize, other: SlotId) -> impl Iterator<Item = (usize, SlotId)> + use<> {
        [(part, other)].into_iter().chain(self.part_of(other).map(|theirs| (theirs, self.parts[part].slot)))
    }

    /// The parts of those sides.
    pub fn pair(&self, part: usize, other: SlotId) -> impl Iterator<Item = usize> + Clone + use<> {
        [part].into_iter().chain(self.part_of(other))
    }

    /// Whether the bodies can meet each other, and not only walls.
    pub fn are_together(&self) -> bool {
        !self.part_numbers.is_empty()
    }

    /// A part's way from `time` on, at its rates for a whole step.
    #[inline(always)]
    pub fn path(&self, part: usize, time: f64) -> Path {
        self.parts[part].path(self.body_of(part), time)
    }

    pub fn is_still(&self, part: usize) -> bool {
        self.body_of(part).motion.by == DVec2::ZERO && !self.parts[part].spins()
    }

    /// Whether neither moves relative to the other.
    pub fn are_still(&self, part: usize, other: SlotId) -> bool {
        let Some(other) = self.part_of(other) else { return self.is_still(part) };
        let go_alike = self.body_of(part).motion.by == self.body_of(other).motion.by;
        go_alike && !self.parts[part].spins() && !self.parts[other].spins()
    }

    /// Gives a body its motion from `time` on. If that takes it another way, its events are out of date.
    #[inline]
    pub fn set_motion(&mut self, index: usize, time: f64, motion: Motion) {
        let body = &mut self.bodies[index];
        (body.at, body.since) = (body.position(time), time);
        let is_changed = motion.course() != body.motion.course() || motion.lapses_at != body.motion.lapses_at;
        body.motion = motion;
        if is_changed {
            self.sweep_again(index);
        }
    }

    fn sweep_again(&mut self, index: usize) {
        let body = &mut self.bodies[index];
        body.version += 1;
        if !core::mem::replace(&mut body.is_changed, true) {
            self.changed.push(index);
        }
    }

    /// The bodies that are still to be swept with their present motions.
    pub fn changed(&self) -> &[usize] {
        &self.changed
    }

    pub fn next_changed(&mut self) -> Option<usize> {
        self.changed.pop().inspect(|&body| self.bodies[body].is_changed = false)
    }

    pub fn set_fellows(&mut self, part: usize, fellows: u8) {
        self.parts[part].fellows = fellows;
    }

    /// Has a body's next impact be the first at a new place.
    pub fn move_on(&mut self, body: usize, time: f64) {
        self.set_motion(body, time, self.bodies[body].motion.relented());
        self.bodies[body].stop = Stop { time, ..default() };
    }

    /// Notes an impact at the place where a body is.
    pub fn arrive(&mut self, body: usize, seconds: f32) {
        let Body { stop, version, motion, .. } = &mut self.bodies[body];
        if stop.impacts == 0 {
            (stop.version, stop.by) = (*version, motion.by.as_vec2());
            stop.velocity = motion.true_velocity(seconds).as_vec2();
        }
        stop.impacts = stop.impacts.saturating_add(1);
    }

    /// Counts an impact against a body's share, and has the body swept again. Past its share it goes only as it is
    /// shoved, and if the impact `was_in_vain`, not even that.
    pub fn charge(&mut self, index: usize, time: f64, is_turn: bool, was_in_vain: bool) {
        let body = &mut self.bodies[index];
        if is_turn && body.turn_impacts < MOST_TURN_IMPACTS {
            body.turn_impacts += 1;
        } else if body.impacts < MOST_IMPACTS {
            body.impacts += 1;
        } else if !body.is_fixed {
            let shove = if was_in_vain { DVec2::ZERO } else { body.motion.shove };
            self.wait(index, time, shove);
        }
        self.sweep_again(index);
    }

    /// Leaves a body no motion of its own for the rest of the step.
    pub fn wait(&mut self, index: usize, time: f64, shove: DVec2) {
        let Motion { velocity, spins_until, .. } = self.bodies[index].motion;
        let motion = Motion { by: shove, shove, spins_until, ..Motion::new(DVec2::ZERO, velocity) };
        self.bodies[index].waits = true;
        self.set_motion(index, time, motion.without_spin(time));
    }

    /// Counts a hit toward a part's limit, and says whether that was its last.
    pub fn count_hit(&mut self, scene: &Scene, part: usize, time: f64) -> bool {
        let part = &mut self.parts[part];
        if part.hits_left == UNLIMITED {
            return false;
        }
        part.hits_left -= 1;
        let (slot, index, is_last) = (&scene.registry[part.slot], part.body(), part.hits_left == 0);
        let is_only_part = self.bodies[index].parts.len() == 1 && !part.spins();
        if is_last && slot.role == Role::Mover && (slot.entity == slot.carrier || is_only_part) {
            self.bodies[index].motion.velocity = Vec2::ZERO;
            self.wait(index, time, DVec2::ZERO);
            self.sweep_again(index);
        }
        is_last
    }

    pub fn clear(&mut self) {
        if self.are_together() {
            self.parts.iter().for_each(|part| self.part_numbers[part.slot as usize] = 0);
        }
        self.bodies.clear();
        self.parts.clear();
        self.bent.clear();
        self.changed.clear();
    }
}
