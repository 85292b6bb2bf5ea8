//! A body and its colliders, as they move through one step. Rates are per whole step.

use core::ops::Range;

use bevy::{math::DVec2, prelude::*};

use super::{holds::HoldList, ties::Arrival};
use crate::{
    collision::{layers::Filter, slot::SlotId, survey::Prospect},
    geometry::{bounds::Bounds, path::Path},
};

/// A body's share of impacts in one step. Past it, the body waits.
pub(super) const MOST_IMPACTS: u16 = 64;
/// Its share of those that come from a turn. Past it, the turn is cut short.
pub(super) const MOST_TURN_IMPACTS: u16 = 512;
/// After this many impacts a slider stops following movers that retreat, which ends any exchange with them.
pub(super) const CROWDED: u16 = 8;

#[derive(Clone, Debug)]
pub(super) struct Body {
    /// Where its origin is at the time `since`.
    pub at: DVec2,
    pub since: f64,
    /// How it moves now: `free`, plus whatever eases, lifts or shoves it.
    pub by: DVec2,
    /// When its parts stop turning and drifting. Past 1 unless it ran out of room.
    pub spins_until: f64,
    /// Counts the changes to its motion.
    pub version: u32,
    pub parts: Range<u32>,

    pub start: DVec2,
    /// Its own motion as it arrived where it now is, or as its response left that.
    pub wish: DVec2,
    /// Its motion as planned, or as a bounce left it. No slide may turn it against this.
    pub intent: Vec2,
    /// What its holds leave of `wish`.
    pub free: DVec2,
    /// Takes it out of an overlap.
    pub ease: DVec2,
    /// The sum of the normals of what it started only just too deep in.
    pub sunk_normals: Vec2,
    pub velocity: Vec2,
    /// What `wish` is to `free`, this is to `velocity`.
    pub wished_velocity: Vec2,
    pub planned_velocity: Vec2,
    pub holds: HoldList,
    /// When its holds were found.
    pub held_at: f64,
    /// When a hold that comes from a turn is out of date.
    pub lapses_at: f64,
    /// When a part next comes to a knot of its bends.
    pub bends_at: f64,
    pub impacts: u16,
    /// Impacts that come from a turn. One turn takes many, so they have a share of their own.
    pub turn_impacts: u16,
    /// How many times it has met again what it had parted from.
    pub returns: u16,
    /// That of the last shove which reached it, as an index into the holds' herds.
    pub herd: Option<u32>,
    /// It goes as that herd does, and not as it wishes.
    pub is_herded: bool,
    pub was_awake: bool,
    /// It has no collider that a hit could move it by.
    pub is_fixed: bool,
    /// It has a collider that pushes. A bounce gives it no speed, or it could drive what drives it.
    pub pushes: bool,
    /// It stays where it is for the rest of the step.
    pub waits: bool,
    /// A shove has ended its wait once.
    pub was_roused: bool,
    /// It is part of a pile or buried in a wall, and passes its ease on to the movers in its way.
    pub spreads: bool,
    /// It is leaving a file of buried bodies sideways.
    pub sidesteps: bool,
    /// It does so from three or more at once.
    pub leaves_knot: bool,
    /// It has grown into a one-way collider that it stood on, and is being lifted onto that.
    pub rises: bool,
    /// It presses on something as it turns: see `leaning`.
    pub leans: bool,
    /// It started the step deep in something.
    pub is_buried: bool,
    /// It overlaps something, so the next step must look at it again.
    pub is_restless: bool,
    /// How many impacts it has had since it came to where it is.
    pub impacts_here: u8,
    pub arrival: Arrival,
    pub prospect: Prospect,
    /// It meets no resting collider, on any motion that the crowd can leave it.
    pub is_settled: bool,
}

impl Body {
    #[inline]
    pub fn new(from: Vec2, to: Vec2, velocity: Vec2, first_part: u32) -> Self {
        let (at, by) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
        Self {
            at,
            since: 0.0,
            by,
            spins_until: f64::INFINITY,
            version: 0,
            parts: first_part..first_part,
            start: at,
            wish: by,
            intent: to - from,
            free: by,
            ease: DVec2::ZERO,
            sunk_normals: Vec2::ZERO,
            velocity,
            wished_velocity: velocity,
            planned_velocity: velocity,
            holds: HoldList::EMPTY,
            held_at: 0.0,
            lapses_at: f64::INFINITY,
            bends_at: f64::INFINITY,
            impacts: 0,
            turn_impacts: 0,
            returns: 0,
            herd: None,
            is_herded: false,
            was_awake: true,
            is_fixed: true,
            pushes: false,
            waits: false,
            was_roused: false,
            spreads: false,
            sidesteps: false,
            leaves_knot: false,
            rises: false,
            leans: false,
            is_buried: false,
            is_restless: false,
            impacts_here: 0,
            arrival: Arrival::default(),
            prospect: Prospect::Unknown,
            is_settled: false,
        }
    }

    #[inline]
    pub fn position(&self, time: f64) -> DVec2 {
        self.at + self.by * (time - self.since)
    }

    #[inline]
    pub fn advance(&mut self, time: f64) {
        (self.at, self.since) = (self.position(time), time);
    }

    #[inline]
    pub fn part_indices(&self) -> Range<usize> {
        self.parts.start as usize..self.parts.end as usize
    }

    /// Its `Velocity`, or for one that is moved by its `Transform`, what that comes to.
    #[inline]
    pub fn apparent_velocity(&self, seconds: f32) -> DVec2 {
        if self.velocity == Vec2::ZERO && seconds > 0.0 {
            self.free / f64::from(seconds)
        } else {
            self.velocity.as_dvec2()
        }
    }

    /// A corner takes two bounces. A body that has more on one spot is not getting clear.
    #[inline]
    pub fn rattles(&self) -> bool {
        self.impacts_here > 2
    }

    /// Stops wishing for what its holds have denied it, unless it leans.
    #[inline]
    pub fn relent(&mut self) {
        self.wish = if self.leans { self.wish } else { self.free };
        self.wished_velocity = self.velocity;
    }

    pub fn stop_spinning(&mut self) {
        self.spins_until = self.spins_until.min(self.since);
    }

    /// Gives a body that waits some more impacts, once, so that it does not block a pusher. It gets no wish back.
    pub fn rouse(&mut self) {
        if self.waits && !self.was_roused {
            (self.waits, self.was_roused, self.impacts) = (false, true, MOST_IMPACTS / 2);
        }
    }

    /// Stays where it is for the rest of the step.
    pub fn wait(&mut self) {
        (self.by, self.wish, self.free, self.waits) = (DVec2::ZERO, DVec2::ZERO, DVec2::ZERO, true);
        (self.holds, self.lapses_at, self.is_herded) = (HoldList::EMPTY, f64::INFINITY, false);
        self.stop_spinning();
    }
}

/// One collider of a body. What a crowd of discs needs comes first, and lies together.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Part {
    pub slot: SlotId,
    pub body: u32,
    pub filter: Filter,
    /// Where its pivot starts.
    pub start: Vec2,
    /// Zero unless it is a disc: a simple circle around its body's origin, which blocks all that its layers meet.
    pub disc_radius: f32,
    /// How far it planned to go.
    pub speed: f32,
    /// It is a convex, solid slider that only moves straight, so it can be settled with a crowd.
    pub is_simple: bool,
    /// It is simple, and moves less than its own half width.
    pub is_slow: bool,
    /// How many movers it touched as the step began.
    pub fellows: u8,

    /// From the body's origin to the part's pivot, at the start.
    pub hinge: Vec2,
    /// How the pivot moves relative to the body's origin.
    pub drift: Vec2,
    pub rotation: Rot2,
    pub turn: f32,
    pub arm: Vec2,
    /// Which of the registry's warps stands for its form at present.
    pub warp: Option<u32>,
    /// None of it is further than this from its pivot.
    pub reach: f32,
    pub hits_left: u32,
    pub rank: u32,
    /// Covers where it starts, with room for a skin.
    pub start_bounds: Bounds,
    /// Covers all that is left of its motion.
    pub bounds: Bounds,
}

impl Part {
    #[inline]
    pub fn spins(&self) -> bool {
        self.turn != 0.0 || self.drift != Vec2::ZERO
    }

    #[inline]
    pub fn is_in_crowd(&self) -> bool {
        self.is_slow && self.fellows > 0
    }

    /// The sum of the radii, if both are discs and they block each other.
    #[inline]
    pub fn radius_of_discs(&self, other: &Self) -> Option<f32> {
        let are_discs =
            (self.disc_radius > 0.0) & (other.disc_radius > 0.0) & self.filter.admits(other.filter);
        are_discs.then_some(self.disc_radius + other.disc_radius)
    }

    /// From `time` on.
    #[inline(always)]
    pub fn path(&self, body: &Body, time: f64) -> Path {
        let pivot = body.position(time) + self.hinge.as_dvec2();
        let rigid = Path { pivot, by: body.by, rotation: self.rotation, turn: 0.0, arm: self.arm };
        if self.spins() { self.spun(rigid, body, time) } else { rigid }
    }

    fn spun(&self, rigid: Path, body: &Body, time: f64) -> Path {
        let spun =
            Path { by: self.drift.as_dvec2(), turn: self.turn, ..rigid }.advanced(time.min(body.spins_until));
        if time < body.spins_until {
            spun.moving(body.by + spun.by)
        } else {
            Path { turn: 0.0, ..spun.moving(body.by) }
        }
    }
}
