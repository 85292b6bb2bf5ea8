//! What real games bring and the scenes leave out. Each load is timed beside a control that lacks it.

use std::{collections::VecDeque, f32::consts::TAU, hint::black_box};

use bevy::{math::ops, prelude::*};
use bevy_topdown::{CastFilter, SweptQuery, prelude::*};

use super::{
    boss, crowds,
    engines::{self, InBevy, bare, moving, ours, placed, polygon},
    scene::{DT, Form, Mover, Rng, Scene, Wall, rectangle, regular},
    turrets,
};

#[derive(Clone, Copy)]
pub struct Load {
    pub name: &'static str,
    pub what: &'static str,
    pub control: &'static str,
    /// The most that a frame may cost, over the control's.
    pub target: Option<f64>,
    /// Whether that holds of the worst steps too.
    pub bounds_worst: bool,
    /// How many steps go before the timing, and how many are timed.
    pub steps: [usize; 2],
    /// Builds the app with the load or without it, from a seed.
    pub start: fn(bool, u64) -> App,
}

const fn load(
    name: &'static str,
    start: fn(bool, u64) -> App,
    what: &'static str,
    control: &'static str,
) -> Load {
    Load { name, what, control, target: None, bounds_worst: false, steps: [10, 110], start }
}

pub const LOADS: [Load; 17] = [
    Load {
        target: Some(3.0),
        bounds_worst: true,
        steps: [10, 1200],
        ..load("boss", boss::<true>, "a boss pushes 1,000 chasers into a dead end", "he slides")
    },
    Load {
        target: Some(3.0),
        bounds_worst: true,
        steps: [10, 900],
        ..load("boss-open", boss::<false>, "the same on open ground", "he slides")
    },
    Load {
        target: Some(2.0),
        steps: [900, 300],
        ..load("weights", weights, "every circle of horde has a weight", "none has")
    },
    Load { target: Some(15.0), ..load("throng", throng, "10,000 walkers cross and give way", "1,000 do") },
    Load {
        target: Some(1.2),
        steps: [120, 300],
        ..load("arrived", arrived, "10,000 who give way have arrived", "they have no Avoidance")
    },
    Load { target: Some(2.0), ..load("walk", walk, "10,000 entities face and walk", "bare Bevy") },
    Load {
        target: Some(2.5),
        ..load("churn", churn, "2,000 of 10,000 bullets are replaced every step", "bare Bevy, the same churn")
    },
    load("wall-edit", wall_edit, "a wall comes or goes every step in big-map", "no wall changes"),
    load("idle", idle, "10,000 of big-map's walls are movers at rest", "they are walls"),
    load("polyline", polyline, "1,000 bullets inside a polyline of 65,536 vertices", "1,024 vertices"),
    load("concave", concave::<false>, "two concave outlines of 1,000 vertices rub", "100 vertices"),
    load("concave-turning", concave::<true>, "they rub while one turns", "100 vertices"),
    load("turning-bullets", |on, seed| turning("bullets", on, seed), "all of bullets turn", "none turns"),
    load(
        "turning-crossfire",
        |on, seed| turning("crossfire", on, seed),
        "all of crossfire turn",
        "none turns",
    ),
    load("rays", rays, "10,000 rays of 1,000 units a step, in crossfire", "no rays"),
    Load {
        target: Some(2.0),
        ..load(
            "turrets",
            turrets::start,
            "1,000 turrets each seek the nearest of bullets' movers",
            "no turrets",
        )
    },
    load("sizes", sizes, "2,000 movers and 1,000 walls of sizes from 1 to 10,000", "all of size 6"),
];

/// A scene's arena with nothing in it, not even its four walls.
fn empty(seed: u64) -> Scene {
    Scene { walls: Vec::new(), movers: Vec::new(), ..Scene::named("bullets", seed) }
}

fn boss<const HAS_HALL: bool>(loaded: bool, seed: u64) -> App {
    let response = if loaded { Response::Push } else { Response::Slide };
    boss::start(boss::Setting { response, speed: 70.0, chasers: 1_000, has_hall: HAS_HALL }, seed).app
}

fn weights(loaded: bool, seed: u64) -> App {
    let InBevy { mut app, movers } = ours(&Scene::named("horde", seed));
    for mover in movers {
        let collider = app.world_mut().get_mut::<SweptCollider>(mover);
        collider.expect("every mover has one").set_weight(loaded.then_some(1.0));
    }
    app
}

/// Ranks of walkers, each bound for a place that a function gives.
fn ranks(count: usize, seed: u64, goal: impl Fn(usize, Vec2) -> Vec2) -> InBevy {
    let places = crowds::block(Vec2::ZERO, [count / 40, 40], 24.0, seed).enumerate();
    let walkers = places.map(|(i, at)| crowds::Walker { at, way: vec![goal(i, at)] }).collect();
    crowds::ours(&crowds::Scene { walls: Vec::new(), walkers, reach: 0.0, exits: false }, &Directions::any())
}

fn throng(loaded: bool, seed: u64) -> App {
    let ways = [Vec2::X, Vec2::Y, Vec2::NEG_X];
    ranks(if loaded { 10_000 } else { 1_000 }, seed, |i, at| at + 2_000.0 * ways[i % 3]).app
}

fn arrived(loaded: bool, seed: u64) -> App {
    let InBevy { mut app, movers } = ranks(10_000, seed, |_, at| at + 30.0);
    for walker in movers.into_iter().filter(|_| !loaded) {
        app.world_mut().entity_mut(walker).remove::<Avoidance>();
    }
    app
}

fn walk(loaded: bool, seed: u64) -> App {
    let mut rng = Rng(seed);
    let scene = Scene { walls: Vec::new(), ..Scene::named("bullets", seed) };
    if !loaded {
        return bare(&scene).app;
    }
    let mut app = ours(&empty(seed)).app;
    app.world_mut().spawn_batch(scene.movers.iter().map(|mover| {
        let mut movement = QuantizedMovement::new(Directions::eight(), 120.0);
        movement.go_to(WorldPos(mover.at + mover.velocity));
        (placed(mover.at), FaceTarget::point(WorldPos(rng.within(scene.half))), movement)
    }));
    app
}

fn churn(loaded: bool, seed: u64) -> App {
    const REPLACED: usize = 2_000;
    let scene = Scene::named("bullets", seed);
    let InBevy { mut app, movers } = if loaded { ours(&scene) } else { bare(&scene) };
    let collider = engines::collider(&scene, &scene.movers[0]);
    let (mut oldest_first, mut muzzles) =
        (VecDeque::from(movers), scene.movers.into_iter().map(|m| moving(&m)).cycle());
    app.add_systems(Update, move |mut commands: Commands| {
        for bullet in oldest_first.drain(..REPLACED) {
            commands.entity(bullet).despawn();
        }
        oldest_first.extend(muzzles.by_ref().take(REPLACED).map(|bullet| match loaded {
            true => commands.spawn((bullet, collider.clone())).id(),
            false => commands.spawn(bullet).id(),
        }));
    });
    app
}

fn wall_edit(loaded: bool, seed: u64) -> App {
    let scene = Scene::named("big-map", seed);
    let (mut app, mut rng, mut newest) = (ours(&scene).app, Rng(seed), None);
    app.add_systems(Update, move |mut commands: Commands| match newest.take() {
        Some(wall) => commands.entity(wall).despawn(),
        None if loaded => {
            let wall = Wall { outline: rectangle(8.0, 8.0), at: rng.within(scene.half) };
            newest = Some(commands.spawn(engines::wall(&wall)).id());
        }
        None => {}
    });
    app
}

fn idle(loaded: bool, seed: u64) -> App {
    let mut scene = Scene::named("big-map", seed);
    let resting = scene.walls.split_off(scene.walls.len() - 10_000);
    let mut app = ours(&scene).app;
    for wall in &resting {
        let mut entity = app.world_mut().spawn(engines::wall(wall));
        if loaded {
            entity.insert(Velocity(Vec2::ZERO));
        }
    }
    app
}

/// A long tunnel with wavy sides: out along one, and back along the other.
fn polyline(loaded: bool, seed: u64) -> App {
    const HALF_LENGTH: f32 = 16_000.0;
    let mut rng = Rng(seed);
    let bullet = |_| Mover {
        form: Form::Polygon(rectangle(4.0, 1.0)),
        at: rng.within(1.0) * Vec2::new(HALF_LENGTH - 100.0, 50.0),
        velocity: rng.bullet_velocity(),
    };
    let mut app = ours(&Scene { movers: (0..1_000).map(bullet).collect(), ..empty(seed) }).app;
    let last = if loaded { 65_535 } else { 1_023 };
    let tunnel = (0..=last).map(|i| {
        let round = (i % last) as f32 / last as f32;
        let x = HALF_LENGTH * (4.0 * (round - 0.5).abs() - 1.0);
        Vec2::new(x, (100.0 + 30.0 * ops::cos(x / 100.0)).copysign(round - 0.5))
    });
    app.world_mut().spawn(SweptCollider::new(Shape::polyline(tunnel).expect("it is within the limit")));
    app
}

/// One gear is pressed on another and dragged round it.
fn concave<const TURNING: bool>(loaded: bool, seed: u64) -> App {
    let vertices = if loaded { 1_000 } else { 100 };
    let angles = (0..vertices).map(|i| i as f32 * TAU / vertices as f32);
    let teeth = angles.map(|angle| Vec2::from_angle(angle) * (400.0 + 20.0 * ops::cos(25.0 * angle)));
    let gear = SweptCollider::new(polygon(&teeth.collect::<Vec<_>>()));
    let mut app = ours(&empty(seed)).app;
    app.world_mut().spawn(gear.clone());
    app.world_mut().spawn((gear, placed(Vec2::X * 850.0), Velocity(Vec2::ZERO)));
    app.add_systems(Update, |mut gears: Query<(&mut Transform, &mut Velocity)>| {
        for (mut transform, mut velocity) in &mut gears {
            let outward = transform.translation.xy().normalize();
            velocity.0 = outward.perp() * 600.0 - outward * 200.0;
            if TURNING {
                transform.rotate_z(DT);
            }
        }
    });
    app
}

fn turning(scene: &'static str, loaded: bool, seed: u64) -> App {
    let mut app = ours(&Scene::named(scene, seed)).app;
    if loaded {
        app.add_systems(Update, |mut movers: Query<&mut Transform, With<Velocity>>| {
            let turn = Quat::from_rotation_z(TAU * DT);
            for mut transform in &mut movers {
                transform.rotation = (turn * transform.rotation).normalize();
            }
        });
    }
    app
}

fn rays(loaded: bool, seed: u64) -> App {
    let (scene, mut rng) = (Scene::named("crossfire", seed), Rng(seed));
    let mut app = ours(&scene).app;
    let ray = |_| (WorldPos(rng.within(scene.half)), Rot2::radians(rng.range(0.0, TAU)) * Dir2::X);
    let rays: Vec<_> = (0..if loaded { 10_000 } else { 0 }).map(ray).collect();
    app.add_systems(Update, move |query: SweptQuery| {
        let filter = CastFilter::default();
        for &(origin, direction) in &rays {
            black_box(query.cast_ray(origin, direction, 1_000.0, &filter));
        }
    });
    app
}

/// Most are small and crowd the middle, and a few huge ones lie around them. None starts inside another.
fn sizes(loaded: bool, seed: u64) -> App {
    let (mut rng, mut discs) = (Rng(seed), Vec::<(Vec2, f32)>::new());
    let mut scene = Scene { mutual: true, ..empty(seed) };
    for rank in (0..3_000).rev() {
        let radius = if loaded { 5_000.0 / ops::powf(rank as f32 + 1.0, 1.15) } else { 3.0 };
        let is_clear = |at: &Vec2| discs.iter().all(|disc| disc.0.distance(*at) > disc.1 + radius);
        let mut spots = std::iter::repeat_with(|| rng.within(600.0 + 20.0 * radius));
        let at = spots.find(is_clear).expect("the search is endless");
        discs.push((at, radius));
        let (outline, velocity) = (regular(6, radius, rng.range(0.0, TAU)), rng.bullet_velocity() / 5.0);
        match rank % 3 {
            1 => scene.walls.push(Wall { outline, at }),
            _ => scene.movers.push(Mover { form: Form::Polygon(outline), at, velocity }),
        }
    }
    ours(&scene).app
}
