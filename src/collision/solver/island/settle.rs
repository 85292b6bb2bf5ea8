//! The slider's rule for many at once: each lowers its own approach to the other's retreat, never below zero.
//!
//! Motions here are relative to base motions that break no link, so every member can always fall back on its own.

use bevy::math::DVec2;

use super::{Edge, Island};
use crate::geometry::{HalfPlane, allowed};

/// Members that press on each other in a ring are solved more than once. After this many times a member no longer
/// follows a neighbour's retreat, and so no neighbour can upset it again.
const MOST_SOLVES: u8 = 4;

#[derive(Clone, Copy, Default)]
struct Slider {
    wish: DVec2,
    by: DVec2,
    solves: u8,
    is_reached: bool,
    is_upset: bool,
}

#[derive(Default)]
pub struct Settling {
    /// One for each member, and a last one that stands for the walls.
    sliders: Vec<Slider>,
    /// A member, and its next edge to follow.
    trail: Vec<(usize, usize)>,
    upset: Vec<usize>,
    planes: Vec<HalfPlane>,
}

/// If both close a gap, each gets half of it.
fn plane(normal: DVec2, room: f32, others_motion: Option<DVec2>) -> HalfPlane {
    let room = f64::from(room);
    let own_half = if room > 0.0 { -0.5 * room } else { 0.0 };
    let following = others_motion.map_or(0.0, |by| normal.dot(by) - room);
    HalfPlane { normal, least: if following < own_half { following } else { own_half } }
}

impl Settling {
    /// Takes the motions that the island is based on toward the wishes. Each member is solved after those that it
    /// presses on, as far as they form no ring.
    pub fn run(&mut self, island: &Island, motions: &mut [DVec2], wishes: &[DVec2]) {
        let slider = |wish| Slider { wish, by: wish, is_reached: wish == DVec2::ZERO, ..Slider::default() };
        self.sliders.clear();
        self.sliders.extend(wishes.iter().zip(&*motions).map(|(wish, base)| slider(wish - base)));
        self.sliders.push(slider(DVec2::ZERO));
        for first in 0..motions.len() {
            self.reach(island, first);
            while let Some((member, next)) = self.trail.pop() {
                let wish = self.sliders[member].wish.as_vec2();
                let is_ahead = |edge: &Edge| (edge.normal.dot(wish) < 0.0) & !self.other(edge).is_reached;
                let edges = &island.edges(member)[next..];
                match edges.iter().position(is_ahead) {
                    Some(edge) => {
                        self.trail.push((member, next + edge + 1));
                        self.reach(island, edges[edge].other as usize);
                    }
                    None => self.solve_one(island, member),
                }
            }
        }
        let mut next = 0;
        while let Some(&member) = self.upset.get(next) {
            self.solve_one(island, member);
            next += 1;
        }
        self.upset.clear();
        for ((motion, wish), slider) in motions.iter_mut().zip(wishes).zip(&self.sliders) {
            *motion = if slider.by == slider.wish { *wish } else { *motion + slider.by };
        }
    }

    fn other(&self, edge: &Edge) -> &Slider {
        &self.sliders[(edge.other as usize).min(self.sliders.len() - 1)]
    }

    fn reach(&mut self, island: &Island, member: usize) {
        let is_new = !core::mem::replace(&mut self.sliders[member].is_reached, true);
        self.trail.extend((is_new && !island.edges(member).is_empty()).then_some((member, 0)));
    }

    fn solve_one(&mut self, island: &Island, member: usize) {
        let (slider, mut planes) = (self.sliders[member], core::mem::take(&mut self.planes));
        let follows = slider.solves < MOST_SOLVES;
        let plane_of =
            |edge: &Edge| plane(edge.normal.as_dvec2(), edge.room, follows.then(|| self.other(edge).by));
        planes.clear();
        planes.extend(island.edges(member).iter().map(plane_of));
        let by = allowed(slider.wish, planes.iter().copied());
        self.planes = planes;
        self.sliders[member] = Slider { by, solves: slider.solves + 1, is_upset: false, ..slider };
        if by == slider.by {
            return;
        }
        for edge in island.edges(member) {
            let Some(other) = self.sliders.get_mut(edge.other as usize) else { continue };
            let back = plane(-edge.normal.as_dvec2(), edge.room, Some(by));
            let is_broken = back.normal.dot(other.by) < back.least - island.slack;
            if is_broken & (1..=MOST_SOLVES).contains(&other.solves) & !other.is_upset {
                other.is_upset = true;
                self.upset.push(edge.other as usize);
            }
        }
    }
}
