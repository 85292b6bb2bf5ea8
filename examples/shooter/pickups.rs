//! Gems and medkits: sensors that enemies drop.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    effects::{Burst, Lifetime},
    enemies::Enemy,
    health::{Died, Health},
    hero::Hero,
    kit::Kit,
    round::{Dice, Score},
    rules::{PickupRules, Rules},
};

pub fn plugin(app: &mut App) {
    app.add_observer(drop_pickups).add_observer(collect);
}

#[derive(Component)]
pub struct Pickup(pub PickupRules);

fn drop_pickups(
    died: On<Died>,
    mut commands: Commands,
    mut dice: ResMut<Dice>,
    enemies: Query<&Enemy>,
    kit: Kit,
    rules: Res<Rules>,
) {
    let Some(enemy) = enemies.get(died.entity).ok().and_then(|enemy| rules.enemies.get(&enemy.kind)) else {
        return;
    };
    let dropped = enemy.drops.iter().find(|&&(_, chance)| dice.f32() < chance);
    if let Some(&(kind, _)) = dropped
        && let Some(&pickup) = rules.pickups.get(&kind)
    {
        kit.spawn(&mut commands, kind, (Pickup(pickup), Lifetime(pickup.life), kind.at(died.position.0)));
    }
}

fn collect(
    hit: On<Hit>,
    mut commands: Commands,
    mut heroes: Query<&mut Health, With<Hero>>,
    mut score: ResMut<Score>,
    pickups: Query<&Pickup>,
) {
    if let Ok(Pickup(pickup)) = pickups.get(hit.entity)
        && let Ok(mut health) = heroes.get_mut(hit.other)
    {
        health.left = (health.left + pickup.health).min(health.full);
        score.0 = score.0.saturating_add(pickup.score);
        commands.trigger(Burst::glint(hit.point));
        commands.entity(hit.entity).try_despawn();
    }
}
