//! One busy world that uses every feature of a step, and a hash of all that happens in it.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_topdown::prelude::{Response::*, *};

use crate::dice::Dice;

/// What [`hash_of_steps`] gives for [`STEPS`] steps of a new [`app`], on every platform.
///
/// It needs Bevy's `libm` feature, and changes whenever a step's arithmetic does.
pub const STORED_HASH: u64 = 0;
pub const STEPS: usize = 60;

/// Stands for an entity in the hash: ids depend on what else the app has spawned.
#[derive(Component)]
pub struct Number(pub u32);

#[derive(Component)]
struct Spinning(f32);

#[derive(Component)]
struct Chasing;

pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, TopDownPlugins::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(16_667)))
        .add_systems(Update, (spin, chase).chain());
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
            _ => body.insert((SweptCollider::new(Shape::circle(8.0)), Chasing)),
        };
    }
}

fn spin(mut spinning: Query<(&mut Transform, &Spinning)>) {
    for (mut transform, spin) in &mut spinning {
        transform.rotation = (Quat::from_xyzw(0.0, 0.0, spin.0 / 2.0, 1.0) * transform.rotation).normalize();
    }
}

fn chase(mut chasers: Query<(&Transform, &mut Velocity), With<Chasing>>) {
    for (transform, mut velocity) in &mut chasers {
        velocity.0 = transform.translation.xy().normalize_or_zero() * -500.0;
    }
}

/// Takes steps, and hashes every pose, velocity and message of each, in order.
pub fn hash_of_steps(app: &mut App, steps: usize) -> u64 {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    let mut mix = |numbers: &[f32]| {
        hash = numbers
            .iter()
            .fold(hash, |hash, n| (hash ^ u64::from(n.to_bits())).wrapping_mul(0x100_0000_01b3));
    };
    let world = app.world_mut();
    let mut entities: Vec<_> =
        world.query::<(Entity, &Number)>().iter(world).map(|(e, n)| (n.0, e)).collect();
    entities.sort();
    let mut hits = world.resource::<Messages<Hit>>().get_cursor_current();
    let mut partings = world.resource::<Messages<Parted>>().get_cursor_current();
    let mut crushes = world.resource::<Messages<Crushed>>().get_cursor_current();
    for _ in 0..steps {
        app.update();
        let world = app.world();
        let number = |entity| world.get::<Number>(entity).unwrap().0 as f32;
        for &(_, entity) in &entities {
            let transform = world.get::<Transform>(entity).unwrap();
            mix(&transform.translation.to_array());
            mix(&transform.rotation.to_array());
            mix(&world.get::<Velocity>(entity).map_or([0.0; 2], |velocity| velocity.to_array()));
        }
        for hit in hits.read(world.resource()) {
            mix(&[number(hit.entity), number(hit.other), hit.time]);
            [hit.point.0, *hit.normal, hit.relative_velocity]
                .iter()
                .for_each(|vector| mix(&vector.to_array()));
        }
        for parted in partings.read(world.resource()) {
            mix(&[number(parted.entity), number(parted.other), parted.time]);
        }
        crushes.read(world.resource()).for_each(|crushed| mix(&[number(crushed.entity)]));
    }
    hash
}
