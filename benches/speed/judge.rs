//! Counts what went wrong in a scene, by the same rules for every engine.

use std::fmt;

use bevy::prelude::*;

use super::scene::{DT, Form, Scene, Wall};

/// A mover's position and velocity.
pub type Reading = (Vec2, Vec2);

pub struct Outcome {
    pub escaped: usize,
    pub buried: usize,
    pub detail: Detail,
}

pub enum Detail {
    Bouncing {
        /// The mean speed at the end over that at the start.
        speed_kept: f32,
        /// The ground covered in the last step, on the same scale: standing still is not exactness.
        pace: f32,
        /// Head-on pairs that swapped sides.
        passed_through: Option<usize>,
    },
    Crowd {
        deepest_overlap: f32,
        mean_radius: f32,
    },
}

impl Outcome {
    /// Judges a scene from its movers before and after the last step.
    pub fn of(scene: &Scene, before: &[Reading], end: &[Reading]) -> Self {
        let in_arena = |at: Vec2| at.abs().cmplt(Vec2::splat(scene.half)).all();
        let in_a_wall = |at: Vec2| scene.walls.iter().any(|wall| contains(wall, at));
        Self {
            escaped: end.iter().filter(|(at, _)| !in_arena(*at)).count(),
            // Against every wall, so a sample bounds the cost.
            buried: end.iter().take(10_000).filter(|(at, _)| in_a_wall(*at)).count(),
            detail: if scene.chase { crowd(scene, end) } else { bouncing(scene, before, end) },
        }
    }

    /// Whether the scene was run exactly.
    pub fn is_clean(&self, scene: &Scene) -> bool {
        let detail_holds = match self.detail {
            Detail::Bouncing { speed_kept, pace, passed_through } => {
                // Equal masses that meet at all angles share their energy out, which lowers the mean speed.
                let speeds = if scene.mutual && passed_through.is_none() { 0.92..0.98 } else { 0.995..1.005 };
                speeds.contains(&speed_kept) && pace >= 0.7 && passed_through.unwrap_or(0) == 0
            }
            Detail::Crowd { deepest_overlap, mean_radius } => deepest_overlap <= 0.05 && mean_radius <= 330.0,
        };
        self.escaped == 0 && self.buried == 0 && detail_holds
    }
}

fn contains(wall: &Wall, world_point: Vec2) -> bool {
    let (outline, point) = (&wall.outline, world_point - wall.at);
    outline.iter().zip(outline.iter().cycle().skip(1)).all(|(&a, &b)| (b - a).perp_dot(point - a) > 0.0)
}

fn bouncing(scene: &Scene, before: &[Reading], end: &[Reading]) -> Detail {
    let launched: f32 = scene.movers.iter().map(|mover| mover.velocity.length()).sum();
    let covered: f32 = before.iter().zip(end).map(|(from, to)| from.0.distance(to.0)).sum();
    Detail::Bouncing {
        speed_kept: end.iter().map(|(_, velocity)| velocity.length()).sum::<f32>() / launched,
        pace: covered / (launched * DT),
        passed_through: (scene.name == "head-on")
            .then(|| end.chunks(2).filter(|pair| pair[0].0.x > pair[1].0.x).count()),
    }
}

fn crowd(scene: &Scene, end: &[Reading]) -> Detail {
    let Form::Circle(radius) = scene.movers[0].form else { panic!("a crowd is made of circles") };
    let nearest = (0..end.len())
        .flat_map(|i| end[..i].iter().map(move |other| other.0.distance(end[i].0)))
        .fold(f32::MAX, f32::min);
    Detail::Crowd {
        deepest_overlap: (2.0 * radius - nearest).max(0.0),
        mean_radius: end.iter().map(|(at, _)| at.length()).sum::<f32>() / end.len() as f32,
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "escaped {}, buried {}", self.escaped, self.buried)?;
        match self.detail {
            Detail::Bouncing { speed_kept, pace, passed_through } => {
                write!(f, ", speed kept {speed_kept:.2}, pace {pace:.2}")?;
                passed_through.map_or(Ok(()), |pairs| write!(f, ", passed through {pairs}"))
            }
            Detail::Crowd { deepest_overlap, mean_radius } => {
                write!(f, ", deepest overlap {deepest_overlap:.3}, mean radius {mean_radius:.0}")
            }
        }
    }
}
