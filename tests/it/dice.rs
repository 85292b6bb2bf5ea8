//! Seeded random input, and how much of it to try.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use bevy_topdown::geometry::Shape;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("the setting is a whole number"))
}

/// A count that is quick by default, times `TOPDOWN_EFFORT`.
pub fn effort(quick: u64) -> u64 {
    quick * setting("TOPDOWN_EFFORT").unwrap_or(1)
}

/// Runs a trial once a seed from `TOPDOWN_FIRST_SEED` on, or only for `TOPDOWN_SEED`, and reports the first few that fail.
pub fn for_seeds(quick: u64, mut trial: impl FnMut(&mut Dice) -> Result<(), String>) {
    let first = setting("TOPDOWN_FIRST_SEED").unwrap_or(0);
    let seeds = setting("TOPDOWN_SEED").map_or(first..first + effort(quick), |seed| seed..seed + 1);
    let tried = seeds.end - seeds.start;
    let run = |seed| trial(&mut Dice::new(seed)).err().map(|fault| format!("TOPDOWN_SEED={seed}: {fault}"));
    let faults: Vec<_> = seeds.filter_map(run).collect();
    assert!(
        faults.is_empty(),
        "{} of {tried} failed:\n{}",
        faults.len(),
        faults[..faults.len().min(effort(6) as usize)].join("\n")
    );
}

/// Ends a trial with a fault unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($fault:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($fault)+));
        }
    };
}
pub(crate) use ensure;

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub fn angle(&mut self) -> f32 {
        self.range(-PI, PI)
    }

    pub fn direction(&mut self) -> Dir2 {
        Rot2::radians(self.angle()) * Dir2::X
    }

    /// A point in the square that reaches `half` from the origin.
    pub fn within(&mut self, half: f32) -> Vec2 {
        Vec2::new(self.range(-half, half), self.range(-half, half))
    }

    /// A point with whole coordinates in that square.
    pub fn lattice(&mut self, half: i32) -> IVec2 {
        IVec2::new(self.0.i32(-half..=half), self.0.i32(-half..=half))
    }

    /// A shape of any kind that reaches at most `reach` from its origin.
    pub fn shape(&mut self, reach: f32) -> Shape {
        match self.below(10) {
            0 => Shape::point(),
            1 => Shape::segment(self.within(0.7 * reach), self.within(0.7 * reach)),
            2 => Shape::polyline(self.star(reach, 0.3)).unwrap(),
            _ => self.solid_shape(reach),
        }
    }

    /// A shape with an inside, which holds its origin.
    pub fn solid_shape(&mut self, reach: f32) -> Shape {
        match self.below(6) {
            0 => Shape::polygon(self.star(reach, 0.3)).unwrap(),
            _ => self.convex_shape(reach),
        }
    }

    pub fn convex_shape(&mut self, reach: f32) -> Shape {
        match self.below(4) {
            0 => Shape::circle(self.range(0.3, 1.0) * reach),
            1 => {
                let end = self.within(0.4 * reach);
                Shape::capsule(-end, end, self.range(0.1, 0.4) * reach)
            }
            2 => Shape::rectangle(self.range(0.2, 1.4) * reach, self.range(0.2, 1.4) * reach),
            _ => Shape::polygon(self.star(reach, 1.0)).unwrap(),
        }
    }

    /// An outline in either winding, whose vertices lie from `nearest` of the reach out to all of it.
    fn star(&mut self, reach: f32, nearest: f32) -> Vec<Vec2> {
        let (count, winding) = (3 + self.below(8), self.pick(&[-TAU, TAU]));
        let vertex = |i| {
            let angle = (i as f32 + self.range(0.0, 0.4)) * winding / count as f32;
            Vec2::from_angle(angle) * reach * self.range(nearest, 1.0)
        };
        (0..count).map(vertex).collect()
    }
}
