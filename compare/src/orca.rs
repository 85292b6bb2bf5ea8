//! ORCA as dodgy_2d has it, with ten neighbours and RVO2's noise. It is given its corners, and nothing collides.

use std::{borrow::Cow, f32::consts::TAU};

use dodgy_2d::{Agent, AvoidanceOptions, Obstacle, Vec2};
use yardstick::{
    crowds::{Crowd, RADIUS, SPEED, Scene},
    scene::DT,
};

/// The seconds ahead with which it does best in these scenes.
const HORIZON: f32 = 0.1;

struct Orca {
    agents: Vec<Option<Agent>>,
    /// The goal first, and the next corner last.
    ways: Vec<Vec<Vec2>>,
    walls: Vec<Cow<'static, Obstacle>>,
    noise: f32,
}

pub fn start(scene: &Scene) -> Box<dyn Crowd> {
    let own = |point: bevy::math::Vec2| Vec2::from(point.to_array());
    let agent =
        |at| Agent { position: own(at), velocity: Vec2::ZERO, radius: RADIUS, avoidance_responsibility: 1.0 };
    let ring = |[l, b]: [f32; 2], [r, t]: [f32; 2]| [[l, b], [r, b], [r, t], [l, t]].map(Vec2::from).to_vec();
    Box::new(Orca {
        agents: scene.walkers.iter().map(|walker| Some(agent(walker.at))).collect(),
        ways: scene
            .walkers
            .iter()
            .map(|walker| walker.way.iter().rev().copied().map(own).collect())
            .collect(),
        walls: scene
            .walls
            .iter()
            .map(|wall| Cow::Owned(Obstacle::Closed { vertices: ring(wall.min.into(), wall.max.into()) }))
            .collect(),
        noise: 0.0,
    })
}

impl Crowd for Orca {
    fn step(&mut self) {
        let all: Vec<Agent> = self.agents.iter().flatten().cloned().collect();
        let options =
            AvoidanceOptions { obstacle_margin: RADIUS, time_horizon: HORIZON, obstacle_time_horizon: 0.05 };
        let sight = 2.0 * (RADIUS + SPEED * HORIZON);
        for (agent, way) in self.agents.iter_mut().zip(&mut self.ways) {
            let Some(agent) = agent else { continue };
            let at = agent.position;
            if way.len() > 1 && way[way.len() - 1].distance(at) < 2.0 * RADIUS {
                way.pop();
            }
            self.noise = (self.noise + 2.399_963) % TAU;
            let wish = way.last().map_or(Vec2::ZERO, |&to| ((to - at) / DT).clamp_length_max(SPEED));
            let mut near: Vec<_> = all
                .iter()
                .filter(|other| other.position != at && other.position.distance(at) < sight)
                .collect();
            near.sort_by(|a, b| a.position.distance_squared(at).total_cmp(&b.position.distance_squared(at)));
            let near: Vec<_> = near.into_iter().take(10).map(Cow::Borrowed).collect();
            let wish = wish + Vec2::from_angle(self.noise) * 0.1;
            agent.velocity = agent.compute_avoiding_velocity(&near, &self.walls, wish, SPEED, DT, &options);
            agent.position += agent.velocity * DT;
        }
    }

    fn remove(&mut self, walker: usize) {
        self.agents[walker] = None;
    }

    fn position(&self, walker: usize) -> bevy::math::Vec2 {
        self.agents[walker].as_ref().expect("it has not left").position.to_array().into()
    }
}
