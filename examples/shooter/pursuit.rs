//! Enemies chase the hero. One that a wall holds up walks to a spot with a view of the hero, and chases from there.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    enemies::Enemy,
    hero::Hero,
    kit::WALLS,
    round::{Dice, GameSystems},
    rules::Rules,
};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (chase, detour).chain().in_set(GameSystems::Act));
}

fn chase(
    mut enemies: Query<(&Enemy, &mut QuantizedMovement)>,
    hero: Single<Entity, With<Hero>>,
    rules: Res<Rules>,
) {
    for (enemy, mut movement) in &mut enemies {
        if movement.quarry().is_none()
            && movement.destination().is_none()
            && let Some(distance) = rules.enemies.get(&enemy.kind).and_then(|rules| rules.chase_to)
        {
            movement.chase(*hero, distance);
        }
    }
}

fn detour(
    mut blocked: MessageReader<Blocked>,
    mut arrived: MessageReader<Arrived>,
    mut enemies: Query<(&Transform, &mut QuantizedMovement), With<Enemy>>,
    mut dice: ResMut<Dice>,
    hero: Single<&Transform, With<Hero>>,
    world: SweptQuery,
) {
    const GUESSES: usize = 24;
    const FARTHEST: f32 = 320.0;

    let hero = WorldPos(hero.translation.xy());
    let walls = CastFilter::default().with_layers(WALLS);
    let sees = |from, to| world.line_of_sight(from, to, &walls);
    for enemy in blocked.read().map(|news| news.entity).chain(arrived.read().map(|news| news.entity)) {
        let Ok((transform, mut movement)) = enemies.get_mut(enemy) else { continue };
        let here = WorldPos(transform.translation.xy());
        if sees(here, hero) {
            continue;
        }
        let guesses = (0..GUESSES).map(|_| here + dice.direction() * FARTHEST * dice.f32());
        // With no view from any of them, the longest walk is the likeliest to lead out of a pocket.
        let best = guesses.filter(|&spot| sees(here, spot)).min_by_key(|&spot| match sees(spot, hero) {
            true => (0, (here.distance(spot) + spot.distance(hero)) as i32),
            false => (1, -here.distance(spot) as i32),
        });
        if let Some(spot) = best {
            movement.go_to(spot);
        }
    }
}
