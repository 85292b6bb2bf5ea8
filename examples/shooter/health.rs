//! Being hurt, and dying.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    effects::Burst,
    round::GameSystems,
    rules::{Harm, Rules},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, recover.in_set(GameSystems::Show)).add_observer(hurt);
}

#[derive(Component)]
pub struct Health {
    pub left: f32,
    pub full: f32,
    /// For how many seconds after one hurt the next is ignored.
    grace: f32,
    since_hurt: f32,
}

impl Health {
    pub fn new(full: f32) -> Self {
        Self { left: full, full, grace: 0.0, since_hurt: f32::INFINITY }
    }

    pub fn with_grace(self, grace: f32) -> Self {
        Self { grace, ..self }
    }
}

/// Does nothing to an entity without [`Health`], so it can be sent to whatever was hit.
#[derive(EntityEvent)]
pub struct Hurt {
    pub entity: Entity,
    pub harm: Harm,
    /// Which way the blow was going, at any length.
    pub toward: Vec2,
}

/// Sent once, just before the entity is despawned.
#[derive(EntityEvent)]
pub struct Died {
    pub entity: Entity,
    pub position: WorldPos,
}

fn hurt(
    hurt: On<Hurt>,
    mut commands: Commands,
    mut victims: Query<(&mut Health, &Transform, Option<&mut QuantizedMovement>)>,
    rules: Res<Rules>,
) {
    let Ok((mut health, transform, movement)) = victims.get_mut(hurt.entity) else { return };
    if health.left <= 0.0 || health.since_hurt < health.grace {
        return;
    }
    health.left -= hurt.harm.damage;
    health.since_hurt = 0.0;
    if let Some(mut movement) = movement.filter(|_| hurt.harm.knockback > 0.0) {
        movement.knock_back(hurt.toward.normalize_or_zero() * hurt.harm.knockback, rules.knockback_time);
    }
    if health.left <= 0.0 {
        let position = WorldPos(transform.translation.xy());
        commands.trigger(Died { entity: hurt.entity, position });
        commands.trigger(Burst::blast(position));
        commands.entity(hurt.entity).try_despawn();
    }
}

fn recover(time: Res<Time>, mut living: Query<(&mut Health, &mut Sprite)>) {
    const FLASH_SECONDS: f32 = 0.15;
    // Brighter than white, since a sprite's colour multiplies its image.
    const FLASH: LinearRgba = LinearRgba::rgb(9.0, 3.0, 3.0);
    for (mut health, mut sprite) in &mut living {
        let faded = (health.since_hurt / FLASH_SECONDS.max(health.grace)).min(1.0);
        sprite.color = FLASH.mix(&LinearRgba::WHITE, faded).into();
        health.since_hurt += time.delta_secs();
    }
}
