//! One collider of a body.

use bevy::{math::DVec2, prelude::*};

use super::{Body, IN_A_ROW};
use crate::collision::{Filter, Scene, SlotId};
use crate::geometry::{Bounds, Form, Path};

/// What an island of discs needs comes first, and lies together.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Part {
    pub slot: SlotId,
    pub(super) body: u32,
    pub filter: Filter,
    /// Where its pivot starts.
    pub start: Vec2,
    /// Zero unless it is a disc: a simple circle around its body's origin, which blocks all that its layers meet.
    pub disc_radius: f32,
    /// The furthest that an island is expected to take it.
    pub stride: f32,
    /// It is a whole body, convex, that slides or pushes and only moves straight. An island can spare it the sweep.
    pub is_simple: bool,
    /// It is simple, and moves less than its own half width.
    pub is_slow: bool,
    /// How many movers it touched as the step began, or more if it is to be linked as if it had.
    pub fellows: u8,
    /// It shoves what it meets.
    pub pushes: bool,
    /// Zero if it has none.
    pub weight: f32,

    /// From the body's origin to the part's pivot, at the start.
    pub(super) hinge: Vec2,
    /// How the pivot moves relative to the body's origin.
    pub(super) drift: Vec2,
    pub rotation: Rot2,
    pub turn: f32,
    pub arm: Vec2,
    /// Which of the registry's warps stands for its form at present.
    pub warp: Option<u32>,
    /// None of it is further than this from its pivot.
    pub reach: f32,
    pub hits_left: u32,
    pub rank: u32,
    /// Covers where it starts, with room for a skin. Empty while bodies are solved alone.
    pub start_bounds: Bounds,
}

impl Part {
    pub fn body(&self) -> usize {
        self.body as usize
    }

    pub fn spins(&self) -> bool {
        self.turn != 0.0 || self.drift != Vec2::ZERO
    }

    pub fn is_in_island(&self) -> bool {
        self.is_slow && self.fellows > 0
    }

    /// Whether it touches more movers than one in a row does.
    pub fn is_deep(&self) -> bool {
        self.is_slow && self.fellows > IN_A_ROW
    }

    /// The sum of the radii, if both are discs and they block each other.
    pub fn radius_of_discs(&self, other: &Self) -> Option<f32> {
        let are_discs =
            (self.disc_radius > 0.0) & (other.disc_radius > 0.0) & self.filter.admits(other.filter);
        are_discs.then_some(self.disc_radius + other.disc_radius)
    }

    #[inline(always)]
    pub fn form<'a>(&self, scene: &Scene<'a>) -> &'a Form {
        self.warp.map_or(&scene.registry[self.slot].form, |warp| &scene.registry.warps[warp as usize])
    }

    /// The bounds of that form.
    #[inline(always)]
    pub fn local_bounds(&self, scene: &Scene) -> Bounds {
        if self.warp.is_none() { scene.registry[self.slot].local_bounds } else { self.form(scene).bounds() }
    }

    #[inline(always)]
    pub(super) fn path(&self, body: &Body, time: f64) -> Path {
        let pivot = body.position(time) + self.hinge.as_dvec2();
        let rigid = Path { pivot, by: body.motion.by, rotation: self.rotation, turn: 0.0, arm: self.arm };
        if self.spins() { self.spun(rigid, body.motion.spins_until, time) } else { rigid }
    }

    fn spun(&self, rigid: Path, until: f64, time: f64) -> Path {
        let spun = Path { by: self.drift.as_dvec2(), turn: self.turn, ..rigid }.advanced(time.min(until));
        let (drift, turn) = if time < until { (spun.by, spun.turn) } else { (DVec2::ZERO, 0.0) };
        Path { turn, ..spun.moving(rigid.by + drift) }
    }
}
