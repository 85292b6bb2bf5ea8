//! Sparks and blasts, and things that last only so long.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    kit::{Kind, Kit},
    round::{GameSystems, InRound},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (expire, fade).in_set(GameSystems::Show)).add_observer(spawn_burst);
}

/// Seconds until the entity is despawned.
#[derive(Component)]
pub struct Lifetime(pub f32);

/// A sprite that swells and fades.
#[derive(Event, Clone, Copy)]
pub struct Burst {
    kind: Kind,
    position: WorldPos,
    color: Color,
    seconds: f32,
}

impl Burst {
    pub fn spark(position: WorldPos) -> Self {
        Self { kind: Kind::Spark, position, color: Color::srgb(1.0, 0.92, 0.65), seconds: 0.12 }
    }

    pub fn blast(position: WorldPos) -> Self {
        Self { kind: Kind::Ring, position, color: Color::srgb(1.0, 0.4, 0.35), seconds: 0.35 }
    }

    pub fn glint(position: WorldPos) -> Self {
        Self { kind: Kind::Ring, position, color: Color::srgb(0.6, 1.0, 0.6), seconds: 0.25 }
    }
}

/// The whole of a burst's [`Lifetime`].
#[derive(Component)]
struct Fade(f32);

fn spawn_burst(burst: On<Burst>, mut commands: Commands, kit: Kit) {
    let sprite = Sprite { color: burst.color, ..kit.sprite(burst.kind) };
    let transform = Kind::Spark.at(burst.position.0).with_scale(Vec3::splat(0.5));
    commands.spawn((InRound, sprite, transform, Fade(burst.seconds), Lifetime(burst.seconds)));
}

fn expire(mut commands: Commands, time: Res<Time>, mut mortals: Query<(Entity, &mut Lifetime)>) {
    let seconds = time.delta_secs();
    for (entity, mut lifetime) in &mut mortals {
        if lifetime.0 <= 0.0 {
            commands.entity(entity).try_despawn();
        }
        lifetime.0 -= seconds;
    }
}

fn fade(mut bursts: Query<(&Fade, &Lifetime, &mut Sprite, &mut Transform)>) {
    for (fade, lifetime, mut sprite, mut transform) in &mut bursts {
        let left = (lifetime.0 / fade.0).max(0.0);
        sprite.color.set_alpha(left);
        transform.scale = Vec3::splat(1.3 - 0.8 * left * left);
    }
}
