//! A boss who walks through a crowd that chases him.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    engines::{InBevy, headless, placed},
    scene::Rng,
};

pub const BOSS_RADIUS: f32 = 24.0;
pub const CHASER_RADIUS: f32 = 7.0;
/// Half the width of the hall. It ends at x = 0.
pub const HALF_WIDTH: f32 = 160.0;
const CHASE_SPEED: f32 = 90.0;
const PITCH: f32 = 17.5;
const ROWS: usize = 18;

#[derive(Clone, Copy)]
pub struct Setting {
    pub response: Response,
    pub speed: f32,
    pub chasers: usize,
    /// Whether he walks into a hall with a dead end, and not over open ground.
    pub has_hall: bool,
}

#[derive(Component)]
struct Boss;

/// The boss is the first mover.
pub fn start(Setting { response, speed, chasers, has_hall }: Setting, seed: u64) -> InBevy {
    let (mut app, mut rng, length) = (headless(), Rng(seed), PITCH * chasers.div_ceil(ROWS) as f32);
    let steer = move |mut boss: Single<(&Transform, &mut Velocity), With<Boss>>,
                      mut crowd: Query<(&Transform, &mut Velocity), Without<Boss>>| {
        boss.1.0 = Vec2::X * speed;
        for (transform, mut velocity) in &mut crowd {
            velocity.0 = CHASE_SPEED * (boss.0.translation - transform.translation).xy().normalize_or_zero();
        }
    };
    app.add_plugins(TopDownPlugins::default()).add_systems(Update, steer).finish();
    let world = app.world_mut();
    if has_hall {
        let wall = |at, width, height| (placed(at), SweptCollider::new(Shape::rectangle(width, height)));
        let side = |y: f32| wall(Vec2::new(-length, y * (HALF_WIDTH + 8.0)), 2.0 * length + 32.0, 16.0);
        world.spawn_batch([side(-1.0), side(1.0), wall(Vec2::X * 8.0, 16.0, 2.0 * HALF_WIDTH)]);
    }
    let body = |at, radius| (placed(at), Velocity::default(), SweptCollider::new(Shape::circle(radius)));
    let (at, velocity, collider) = body(Vec2::X * -(length + 2.0 * BOSS_RADIUS), BOSS_RADIUS);
    let mut movers = vec![world.spawn((Boss, at, velocity, collider.with_response(response))).id()];
    movers.extend(world.spawn_batch((0..chasers).map(|i| {
        let cell = Vec2::new(-((i / ROWS) as f32) - 0.5, (i % ROWS) as f32 - 0.5 * (ROWS - 1) as f32);
        body(PITCH * cell + rng.within(1.5), CHASER_RADIUS)
    })));
    app.update();
    InBevy { app, movers }
}
