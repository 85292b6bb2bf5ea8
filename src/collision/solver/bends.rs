//! Parts whose way is no single arc, as a blade's is when it swings on a hero who turns.
//!
//! Such a part follows its arc plus a bend, which changes along a straight line from one knot in time to the next.

use bevy::prelude::*;

use super::{Scene, Solver};

#[derive(Clone, Copy)]
pub(super) struct Bent {
    pub part: usize,
    /// Its stretch of the registry's bends.
    pub bends: (usize, usize),
    /// Those of the arc alone.
    pub hinge: Vec2,
    pub drift: Vec2,
}

impl Solver {
    /// Sets a body's parts on the stretches that start at `time`, and notes when the first of those ends.
    pub(super) fn follow_bends(&mut self, scene: &Scene, body: usize, time: f64) {
        let (parts, body) = (self.bodies[body].part_indices(), &mut self.bodies[body]);
        body.bends_at = f64::INFINITY;
        if time >= body.spins_until {
            return;
        }
        let first = self.bent.partition_point(|bent| bent.part < parts.start);
        for bent in self.bent[first..].iter().take_while(|bent| bent.part < parts.end) {
            let bends = &scene.registry.bends[bent.bends.0..bent.bends.1];
            // Their count is a power of two, so the knots' times are exact.
            let count = bends.len() - 1;
            let knot = ((time * count as f64) as usize).min(count - 1);
            let rate = (bends[knot + 1] - bends[knot]) * count as f32;
            let part = &mut self.parts[bent.part];
            part.hinge = bent.hinge + bends[knot] - rate * (knot as f32 / count as f32);
            part.drift = bent.drift + rate;
            body.bends_at = body.bends_at.min((knot + 1) as f64 / count as f64);
        }
    }
}
