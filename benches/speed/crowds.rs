//! Crowds of circles that have somewhere to go, and their judge.

use std::{f32::consts::TAU, fmt, time::Instant};

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    engines::{InBevy, headless, placed},
    scene::DT,
};

pub const RADIUS: f32 = 6.0;
pub const SPEED: f32 = 120.0;
pub const NAMES: [&str; 8] = ["pair", "door", "slit", "two-way", "circle", "blocks", "wade", "gather"];

#[derive(Clone)]
pub struct Walker {
    pub at: Vec2,
    /// Its corners and then its goal. One with none stands idle.
    pub way: Vec<Vec2>,
}

#[derive(Clone)]
pub struct Scene {
    pub walls: Vec<Rect>,
    pub walkers: Vec<Walker>,
    /// A walker has arrived once it is this near its goal.
    pub reach: f32,
    /// Whether those that arrive are taken away.
    pub exits: bool,
}

pub trait Crowd {
    fn step(&mut self);
    fn remove(&mut self, walker: usize);
    fn position(&self, walker: usize) -> Vec2;
}

/// Ranks and files round a centre, each up to a pixel out of line.
pub fn block(centre: Vec2, [columns, rows]: [usize; 2], pitch: f32, seed: u64) -> impl Iterator<Item = Vec2> {
    let jog = move |n: u64| ((n + seed * 7919).wrapping_mul(2_654_435_761) % 2001) as f32 / 1000.0 - 1.0;
    let place = move |n: usize, count: usize| (n as f32 - (count - 1) as f32 / 2.0) * pitch;
    (0..columns * rows).map(move |i| {
        let (n, place) = (i as u64, vec2(place(i % columns, columns), place(i / columns, rows)));
        centre + place + vec2(jog(n * n), jog(n * n * n + 1))
    })
}

impl Scene {
    /// `circle` and `blocks` have the layout of RVO2's scenes of those names, scaled to this radius.
    pub fn named(name: &str, seed: u64) -> Self {
        let to = |at: Vec2, way: &[Vec2]| Walker { at, way: way.to_vec() };
        let corridor =
            |half: f32| [-1.0, 1.0].map(|y| Rect::new(-900.0, y * half, 900.0, y * (half + 16.0))).into();
        let (walls, walkers, reach, exits) = match name {
            "pair" => {
                (vec![], [-200.0, 200.0].map(|x| to(vec2(x, 0.0), &[vec2(-x, 0.0)])).into(), 1.0, false)
            }
            "door" | "slit" => {
                let half = if name == "door" { 16.0 } else { 8.0 };
                let walkers = block(vec2(-200.0, 0.0), [10, 20], 18.0, seed)
                    .map(|at| to(at, &[Vec2::ZERO, vec2(120.0, 0.0)]));
                (
                    [-1.0, 1.0].map(|y| Rect::new(-8.0, y * half, 8.0, y * 2000.0)).into(),
                    walkers.collect(),
                    24.0,
                    true,
                )
            }
            "two-way" => {
                let side = |x: f32| {
                    block(vec2(x * 250.0, 0.0), [10, 5], 18.0, seed)
                        .map(move |at| to(at, &[vec2(x * -600.0, at.y)]))
                };
                (corridor(48.0), side(-1.0).chain(side(1.0)).collect(), 24.0, true)
            }
            "circle" => {
                let ring = (0..250).map(|i| 800.0 * Vec2::from_angle(i as f32 * TAU / 250.0));
                (vec![], ring.map(|at| to(at, &[-at])).collect(), RADIUS, false)
            }
            "blocks" => {
                let signs = [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)];
                let group = |sign: Vec2| {
                    let way = [sign * vec2(140.0, 10.0), sign * vec2(-140.0, -10.0), sign * -225.0];
                    block(sign * 225.0, [5, 5], 30.0, seed).map(move |at| to(at, &way))
                };
                let walls = signs.map(|sign| Rect::from_corners(30.0 * sign, 120.0 * sign));
                (walls.into(), signs.into_iter().flat_map(group).collect(), 60.0, true)
            }
            "wade" => {
                let idle = block(Vec2::ZERO, [20, 10], 15.0, seed).map(|at| to(at, &[]));
                (
                    corridor(80.0),
                    idle.chain([to(vec2(-250.0, 3.0), &[vec2(250.0, 3.0)])]).collect(),
                    1.0,
                    false,
                )
            }
            "gather" => {
                let walkers =
                    block(vec2(-300.0, 0.0), [10, 10], 20.0, seed).map(|at| to(at, &[vec2(200.0, 0.0)]));
                (vec![], walkers.collect(), 90.0, false)
            }
            other => panic!("no crowd is named {other}"),
        };
        Self { walls, walkers, reach, exits }
    }
}

/// Each walker has a weight of 1, the default [`Avoidance`] and one path.
pub fn ours(scene: &Scene, directions: &Directions) -> InBevy {
    let (mut app, body) = (headless(), SweptCollider::new(Shape::circle(RADIUS)).with_weight(1.0));
    app.add_plugins(TopDownPlugins::default()).finish();
    let world = app.world_mut();
    world.spawn_batch(scene.walls.iter().map(|wall| {
        (placed(wall.center()), SweptCollider::new(Shape::rectangle(wall.width(), wall.height())))
    }));
    let walker = |walker: &Walker| {
        let mut movement = QuantizedMovement::new(directions.clone(), SPEED);
        movement.follow_path(walker.way.iter().copied().map(WorldPos));
        (placed(walker.at), movement, body.clone(), Avoidance::default())
    };
    let movers = world.spawn_batch(scene.walkers.iter().map(walker)).collect();
    app.update();
    InBevy { app, movers }
}

impl Crowd for InBevy {
    fn step(&mut self) {
        self.app.update();
    }

    fn remove(&mut self, walker: usize) {
        self.app.world_mut().despawn(self.movers[walker]);
    }

    fn position(&self, walker: usize) -> Vec2 {
        self.app.world().get::<Transform>(self.movers[walker]).expect("it has not left").translation.xy()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    /// When the last arrived.
    pub seconds: f32,
    pub stuck: usize,
    pub overlap: f32,
    pub in_wall: f32,
    /// Turns of over 120° from one step to the next, for each walker and second.
    pub reversals: f32,
    /// The mean speed five seconds after the last arrival.
    pub unrest: f32,
    /// The greatest speed over [`SPEED`].
    pub haste: f32,
    /// Microseconds for each walker and step.
    pub us_each: f64,
}

impl Verdict {
    /// Runs for up to two minutes of game time.
    pub fn of(scene: &Scene, crowd: &mut dyn Crowd) -> Self {
        let (mut it, count) = (Self::default(), scene.walkers.len());
        let mut present: Vec<_> =
            scene.walkers.iter().enumerate().map(|(i, walker)| (i, walker.at, Vec2::ZERO)).collect();
        let mut underway: Vec<_> = scene.walkers.iter().map(|walker| !walker.way.is_empty()).collect();
        let (mut reversals, mut walked, mut spent, mut done, mut steps) = (0, 0, 0.0, None, 0);
        while steps < done.map_or(7200, |done| done + 300) && !present.is_empty() {
            let start = Instant::now();
            crowd.step();
            spent += start.elapsed().as_secs_f64();
            (steps, walked, it.unrest) = (steps + 1, walked + present.len(), 0.0);
            for (i, at, last) in &mut present {
                let now = crowd.position(*i);
                let (by, pace) = (now - *at, now.distance(*at));
                reversals +=
                    usize::from(pace.min(last.length()) > 0.2 && by.dot(*last) < -0.5 * pace * last.length());
                (*at, *last, it.haste, it.unrest) =
                    (now, by, it.haste.max(pace / DT / SPEED), it.unrest + pace / DT / count as f32);
                underway[*i] &=
                    scene.walkers[*i].way.last().is_some_and(|goal| goal.distance(now) > scene.reach);
                it.in_wall = scene.walls.iter().fold(it.in_wall, |most, wall| {
                    most.max(RADIUS - now.distance(now.clamp(wall.min, wall.max)))
                });
            }
            present.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
            for (n, a) in present.iter().enumerate() {
                let near = present[n + 1..].iter().take_while(|b| b.1.x < a.1.x + 2.0 * RADIUS);
                it.overlap = near.fold(it.overlap, |most, b| most.max(2.0 * RADIUS - a.1.distance(b.1)));
            }
            if scene.exits {
                present.extract_if(.., |(i, ..)| !underway[*i]).for_each(|(i, ..)| crowd.remove(i));
            }
            done = done.or((!underway.contains(&true)).then_some(steps));
        }
        Self {
            seconds: done.unwrap_or(steps) as f32 * DT,
            stuck: underway.iter().filter(|&&left| left).count(),
            reversals: reversals as f32 / (walked as f32 * DT),
            unrest: if scene.exits { 0.0 } else { it.unrest },
            us_each: spent * 1e6 / walked as f64,
            ..it
        }
    }

    /// Whether nothing happened that a player would call wrong.
    pub fn is_clean(&self) -> bool {
        self.stuck == 0
            && self.overlap.max(self.in_wall) <= 0.1
            && self.reversals <= 1.0
            && self.haste <= 1.5
            && self.unrest <= 0.5
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { seconds, stuck, overlap, in_wall, reversals, unrest, haste, us_each } = self;
        write!(
            f,
            "seconds={seconds:.1} stuck={stuck} overlap={overlap:.2} in_wall={in_wall:.2} reversals={reversals:.2} "
        )?;
        write!(f, "unrest={unrest:.1} haste={haste:.2} us_each={us_each:.2}")
    }
}
