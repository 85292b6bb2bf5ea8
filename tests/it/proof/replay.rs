//! One busy world that uses every feature of a step, and a hash of all that happens in it.

use std::{fmt, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_topdown::prelude::{Response::*, *};

use crate::dice::Dice;

/// What [`hash`] gives, on every platform.
///
/// It needs Bevy's `libm` feature, and changes whenever a step's arithmetic does.
pub const STORED_HASH: u64 = 0xe06e_5b38_718f_9d77;

/// Stands for an entity in the log: ids depend on what else the app has spawned.
#[derive(Component, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(pub u32);

#[derive(Component)]
struct Spinning(f32);

#[derive(Component)]
struct Chasing;

#[derive(Component)]
struct Swelling;

pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, TopDownPlugins::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(16_667)))
        .add_systems(Update, (spin, swell, chase).chain());
    app.finish();
    populate(app.world_mut());
    app.update();
    app
}

fn populate(world: &mut World) {
    let mut dice = Dice::new(0);
    let mut numbers = (0..).map(Number);
    let mut at = |at: Vec2| (numbers.next().unwrap(), Transform::from_translation(at.extend(0.0)));
    let fence =
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|c| Vec2::from(c) * 400.0);
    world.spawn((at(Vec2::ZERO), SweptCollider::new(Shape::polyline(fence).unwrap()).with_layers(0b101, !0)));
    for _ in 0..40 {
        world.spawn((at(dice.within(380.0)), SweptCollider::new(dice.shape(30.0)).with_layers(0b101, !0)));
    }
    for _ in 0..10 {
        let ledge = SweptCollider::new(Shape::rectangle(40.0, 8.0)).one_way(Dir2::Y);
        world.spawn((at(dice.within(380.0)), ledge));
        let swelling = SweptCollider::new(dice.convex_shape(6.0));
        world.spawn((at(dice.within(380.0)), Velocity(dice.within(200.0)), swelling, Swelling));
    }
    // Enough bullets that meet only walls for the task pool to share them out.
    for _ in 0..2_500 {
        let bullet =
            SweptCollider::new(dice.convex_shape(3.0)).with_response(Bounce(1.0)).with_layers(0b010, 0b100);
        world.spawn((at(dice.within(390.0)), Velocity(dice.within(1_500.0)), bullet));
    }
    for i in 0..200 {
        let response = dice.pick(&[Slide, Slide, Stop, Bounce(1.0), Bounce(0.5), Push]);
        let collider = SweptCollider::new(dice.shape(12.0)).with_response(response);
        let mut body = world.spawn((at(dice.within(380.0)), Velocity(dice.within(600.0))));
        match i % 8 {
            0 => body.insert(collider.sensor()),
            1 => body.insert(collider.with_hit_limit(5)),
            2 => body.insert((collider, Spinning(dice.range(-0.3, 0.3)))),
            3 => body.insert(Spinning(0.1)).with_child((at(dice.within(10.0)), collider)),
            4 => {
                let mut movement = QuantizedMovement::new(Directions::eight(), 240.0);
                movement.go_to(WorldPos(dice.within(380.0)));
                body.insert((collider, movement, FaceTarget::point(WorldPos(Vec2::ZERO)).with_turn_rate(6.0)))
            }
            5 => body.insert((SweptCollider::new(Shape::circle(8.0)), Chasing)),
            _ => body.insert((SweptCollider::new(Shape::circle(8.0)).with_weight(i as f32), Chasing)),
        };
    }
}

fn spin(mut spinning: Query<(&mut Transform, &Spinning)>) {
    for (mut transform, spin) in &mut spinning {
        // Products of quaternions give other bits with SIMD than without.
        let half = Vec2::new(1.0, spin.0 / 2.0)
            .rotate(Vec2::new(transform.rotation.w, transform.rotation.z))
            .normalize();
        transform.rotation = Quat::from_xyzw(0.0, 0.0, half.y, half.x);
    }
}

fn swell(mut swelling: Query<&mut Transform, With<Swelling>>) {
    for mut transform in &mut swelling {
        transform.scale.x = transform.scale.x % 2.0 + 0.125;
    }
}

fn chase(mut chasers: Query<(&Transform, &mut Velocity), With<Chasing>>) {
    for (transform, mut velocity) in &mut chasers {
        velocity.0 = transform.translation.xy().normalize_or_zero() * -500.0;
    }
}

/// One pose, velocity or message: what it is, and its numbers' bits. Entities go by their [`Number`].
#[derive(PartialEq)]
pub struct Entry(&'static str, Vec<u32>);

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:?}", self.0, self.1.iter().copied().map(f32::from_bits).collect::<Vec<_>>())
    }
}

/// Takes a step, and lists its messages in order and then every pose and velocity.
pub fn log_of_step(app: &mut App) -> Vec<Entry> {
    let mut hits = app.world().resource::<Messages<Hit>>().get_cursor_current();
    let mut partings = app.world().resource::<Messages<Parted>>().get_cursor_current();
    let mut crushes = app.world().resource::<Messages<Crushed>>().get_cursor_current();
    app.update();
    let mut bodies = app.world_mut().query::<(&Number, &Transform, Option<&Velocity>)>();
    let (world, mut log) = (app.world(), Vec::new());
    let number = |entity| world.get::<Number>(entity).unwrap().0 as f32;
    let mut note =
        |what, numbers: &[f32]| log.push(Entry(what, numbers.iter().map(|n| n.to_bits()).collect()));
    for hit in hits.read(world.resource()) {
        let [p, n, v] = [hit.point.0, *hit.normal, hit.relative_velocity];
        note("hit", &[number(hit.entity), number(hit.other), hit.time, p.x, p.y, n.x, n.y, v.x, v.y]);
    }
    for parted in partings.read(world.resource()) {
        note("parted", &[number(parted.entity), number(parted.other), parted.time]);
    }
    for crushed in crushes.read(world.resource()) {
        note("crushed", &[number(crushed.entity)]);
    }
    for (number, transform, velocity) in bodies.iter(world).sort::<&Number>() {
        let (at, turn, v) = (transform.translation, transform.rotation, velocity.map_or(Vec2::ZERO, |v| v.0));
        note("body", &[number.0 as f32, at.x, at.y, turn.z, turn.w, v.x, v.y]);
    }
    log
}

/// FNV-1a over the logs of a new app's first steps.
pub fn hash() -> u64 {
    let mut app = app();
    let words = (0..40).flat_map(|_| log_of_step(&mut app)).flat_map(|entry| entry.1);
    words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3))
}
