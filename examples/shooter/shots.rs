//! Shots of every gun. Whether one stops, bounces or pierces is in its preset.

use bevy::{prelude::*, sprite::Anchor};
use bevy_topdown::prelude::*;

use super::{
    effects::{Burst, Lifetime},
    health::Hurt,
    kit::Kit,
    rules::{Gun, Harm},
};

pub fn plugin(app: &mut App) {
    app.add_observer(shoot).add_observer(strike);
}

#[derive(Event)]
pub struct Shoot {
    pub gun: Gun,
    /// The middle of whoever fires.
    pub from: WorldPos,
    pub toward: Dir2,
}

#[derive(Component)]
pub struct Shot;

fn shoot(shoot: On<Shoot>, mut commands: Commands, kit: Kit) {
    let Shoot { gun, from, toward } = *shoot;
    let muzzle = from + toward * gun.muzzle;
    // The head of a shot is at the right end of its sprite, and the rest is its trail.
    let size = kit.sprite(gun.shot).custom_size.unwrap_or(Vec2::ONE);
    let head = Anchor(vec2(0.5 - 0.5 * size.y / size.x, 0.0));
    let flight = (gun.shot.at(muzzle.0), Velocity(toward * gun.speed), Lifetime(gun.life));
    // The muzzle may poke through a thin wall, so the first sweep starts from the shooter.
    kit.spawn(&mut commands, gun.shot, (Shot, gun.harm, head, flight, SweptFrom(from)));
    commands.trigger(Burst::spark(muzzle));
}

fn strike(hit: On<Hit>, mut commands: Commands, shots: Query<&Harm, With<Shot>>) {
    let Ok(&harm) = shots.get(hit.entity) else { return };
    commands.trigger(Hurt { entity: hit.other_body, harm, toward: hit.relative_velocity });
    commands.trigger(Burst::spark(hit.point));
    if hit.is_last {
        commands.entity(hit.entity).try_despawn();
    }
}
