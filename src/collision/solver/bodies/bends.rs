//! Parts whose way is no single arc, as a blade's is when it swings on a hero who turns.
//!
//! Such a part follows its arc plus a bend, which changes along a straight line from one knot in time to the next.
//! One that changes shape as it turns has a form, its warp, for each stretch between knots.

use bevy::prelude::*;

use super::Bodies;
use crate::collision::{Scene, Strays};

/// A knot drops a body's planes. This many impacts find those of a corner again, and are not counted against it.
const IMPACTS_AT_A_KNOT: u16 = 4;

#[derive(Clone, Copy)]
pub(super) struct Bent {
    pub part: usize,
    pub strays: Strays,
    /// Those of the arc alone.
    pub hinge: Vec2,
    pub drift: Vec2,
}

impl Bodies {
    /// How long each of a part's warps lasts, if it is still warping at `time`.
    pub fn warp_lasts(&self, part: usize, time: f64) -> Option<f64> {
        self.parts[part].warp.filter(|_| time < self.body_of(part).motion.spins_until)?;
        let (first, end) = self.bent.get(self.bent.partition_point(|bent| bent.part < part))?.strays.warps;
        Some(1.0 / (end - first) as f64)
    }

    /// Has a body swept again, with its parts on the stretches that start at `time`.
    pub fn renew(&mut self, scene: &Scene, body: usize, time: f64) {
        self.follow_bends(scene, body, time);
        self.sweep_again(body);
    }

    pub(super) fn follow_bends(&mut self, scene: &Scene, body: usize, time: f64) {
        let (parts, body) = (self.bodies[body].parts(), &mut self.bodies[body]);
        if time >= body.bends_at {
            body.turn_impacts = body.turn_impacts.saturating_sub(IMPACTS_AT_A_KNOT);
        }
        body.bends_at = f64::INFINITY;
        if time >= body.motion.spins_until {
            return;
        }
        let first = self.bent.partition_point(|bent| bent.part < parts.start);
        for bent in self.bent[first..].iter().take_while(|bent| bent.part < parts.end) {
            let Strays { bends, warps } = bent.strays;
            let bends = &scene.registry.bends[bends.0..bends.1];
            // Their count is a power of two, so the knots' times are exact.
            let count = bends.len() - 1;
            let knot = ((time * count as f64) as usize).min(count - 1);
            let rate = (bends[knot + 1] - bends[knot]) * count as f32;
            let part = &mut self.parts[bent.part];
            part.hinge = bent.hinge + bends[knot] - rate * (knot as f32 / count as f32);
            part.drift = bent.drift + rate;
            if warps.0 < warps.1 {
                part.warp = Some((warps.0 + knot * (warps.1 - warps.0) / count) as u32);
                part.reach = part.local_bounds(scene).moved(part.arm).reach();
            }
            body.bends_at = body.bends_at.min((knot + 1) as f64 / count as f64);
        }
    }
}
