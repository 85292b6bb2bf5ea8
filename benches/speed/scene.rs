//! Whole-frame scenes that any engine can run, in pixels at 60 steps a second.

use std::f32::consts::TAU;

use bevy::prelude::*;

pub const DT: f32 = 1.0 / 60.0;
pub const NAMES: [&str; 6] = ["bullets", "bullets-x10", "crossfire", "head-on", "horde", "big-map"];
/// The side of a square that holds one wall. Movers start along its lower edge, clear of the wall.
const CELL: f32 = 128.0;

#[derive(Clone)]
pub enum Form {
    /// Convex and counter-clockwise.
    Polygon(Vec<Vec2>),
    Circle(f32),
}

pub struct Wall {
    pub outline: Vec<Vec2>,
    pub at: Vec2,
}

#[derive(Clone)]
pub struct Mover {
    pub form: Form,
    pub at: Vec2,
    pub velocity: Vec2,
}

pub struct Scene {
    pub name: &'static str,
    /// Half the side of the arena, which four walls close.
    pub half: f32,
    pub walls: Vec<Wall>,
    pub movers: Vec<Mover>,
    /// Movers meet one another as well as the walls.
    pub mutual: bool,
    /// Movers slide, and are steered at the origin every step. Otherwise they bounce.
    pub chase: bool,
    /// Steps before the timing starts.
    pub warm_steps: usize,
    pub timed_steps: usize,
}

/// The velocity that a chasing mover is given at a place.
pub fn chase_velocity(at: Vec2) -> Vec2 {
    at * (-120.0 / at.length().max(1.0))
}

/// A generator of its own, so that a seed names the same scene for good.
pub struct Rng(pub u64);

impl Rng {
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn within(&mut self, half: f32) -> Vec2 {
        Vec2::new(self.range(-half, half), self.range(-half, half))
    }

    pub fn bullet_velocity(&mut self) -> Vec2 {
        self.range(600.0, 3000.0) * Vec2::from_angle(self.range(0.0, TAU))
    }
}

pub fn rectangle(half_width: f32, half_height: f32) -> Vec<Vec2> {
    let half = Vec2::new(half_width, half_height);
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|corner| half * Vec2::from(corner)).into()
}

pub fn regular(sides: usize, radius: f32, turn: f32) -> Vec<Vec2> {
    (0..sides).map(|i| radius * Vec2::from_angle(turn + i as f32 * TAU / sides as f32)).collect()
}

impl Scene {
    /// One of [`NAMES`].
    pub fn named(name: &'static str, seed: u64) -> Self {
        let mut rng = Rng(seed);
        let bullet = (Form::Polygon(rectangle(4.0, 1.0)), 10.0);
        let hexagon = (Form::Polygon(regular(6, 6.0, 0.0)), 40.0);
        let circle = (Form::Circle(8.0), 40.0);
        let mut grid = |cells, movers, kind| Self::grid(name, cells, movers, kind, &mut rng);
        match name {
            "bullets" => grid(32, 10_000, bullet),
            "bullets-x10" => Self { warm_steps: 3, timed_steps: 20, ..grid(102, 100_000, bullet) },
            "big-map" => grid(316, 100, bullet),
            "crossfire" => Self { mutual: true, ..grid(32, 2_000, hexagon) },
            "horde" => Self {
                mutual: true,
                chase: true,
                warm_steps: 900,
                timed_steps: 300,
                ..grid(32, 2_000, circle)
            },
            "head-on" => Self::head_on(name, &mut rng),
            _ => panic!("no scene is named {name}"),
        }
    }

    fn arena(name: &'static str, half: f32) -> Self {
        let walls = [-half, half].into_iter().flat_map(|side| {
            [
                Wall { outline: rectangle(1.0, half + 1.0), at: Vec2::X * side },
                Wall { outline: rectangle(half + 1.0, 1.0), at: Vec2::Y * side },
            ]
        });
        let (walls, movers) = (walls.collect(), Vec::new());
        Self { name, half, walls, movers, mutual: false, chase: false, warm_steps: 10, timed_steps: 110 }
    }

    fn grid(name: &'static str, side: usize, movers: usize, kind: (Form, f32), rng: &mut Rng) -> Self {
        let (form, pitch) = kind;
        let (cells, half) = (side * side, side as f32 * CELL / 2.0);
        let corner = |cell: usize| Vec2::new((cell % side) as f32, (cell / side) as f32) * CELL - half;
        let mut scene = Self::arena(name, half);
        scene.walls.extend((0..cells).map(|cell| Wall {
            outline: regular(rng.range(3.0, 8.99) as usize, rng.range(10.0, 30.0), rng.range(0.0, TAU)),
            at: corner(cell) + Vec2::new(rng.range(70.0, 82.0), rng.range(70.0, 82.0)),
        }));
        scene.movers.extend((0..movers).map(|i| Mover {
            form: form.clone(),
            at: corner(i * 997 % cells) + Vec2::new(16.0 + (i / cells) as f32 * pitch, rng.range(14.0, 24.0)),
            velocity: rng.bullet_velocity(),
        }));
        scene
    }

    /// Pairs of boxes fired at each other, the left one of each first.
    fn head_on(name: &'static str, rng: &mut Rng) -> Self {
        let mut scene = Self { mutual: true, warm_steps: 0, timed_steps: 60, ..Self::arena(name, 20_000.0) };
        for row in 0..1000 {
            let (x, speed) = (rng.range(100.0, 400.0), rng.range(600.0, 3000.0));
            scene.movers.extend([-1.0, 1.0].map(|side| Mover {
                form: Form::Polygon(rectangle(2.0, 2.0)),
                at: Vec2::new(side * x, row as f32 * 30.0 - 15_000.0),
                velocity: Vec2::X * -side * speed,
            }));
        }
        scene
    }
}
