//! Fills the arena with bouncing bullets, or clears them away.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    controls::Action,
    effects::Lifetime,
    health::{Health, Hurt},
    hero::Hero,
    kit::{Kind, Kit},
    round::{Dice, GameSystems},
    rules::Rules,
};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (toggle, sting).in_set(GameSystems::Act));
}

#[derive(Component)]
pub struct Pellet;

fn toggle(
    mut commands: Commands,
    mut actions: MessageReader<Action>,
    mut dice: ResMut<Dice>,
    hero: Single<&Transform, With<Hero>>,
    pellets: Query<Entity, With<Pellet>>,
    kit: Kit,
    rules: Res<Rules>,
) {
    if !actions.read().any(|&action| action == Action::Storm) {
        return;
    }
    if !pellets.is_empty() {
        pellets.iter().for_each(|pellet| commands.entity(pellet).try_despawn());
        return;
    }
    let (slowest, fastest) = rules.storm.speeds;
    for _ in 0..rules.storm.count {
        let velocity = Velocity(dice.direction() * slowest.lerp(fastest, dice.f32()));
        let pellet = (Pellet, Kind::Pellet.at(hero.translation.xy()), velocity, Lifetime(rules.storm.life));
        kit.spawn(&mut commands, Kind::Pellet, pellet);
    }
}

/// Hits are messages as well as events, and thousands are cheaper to read in one loop.
fn sting(
    mut commands: Commands,
    mut hits: MessageReader<Hit>,
    pellets: Query<(), With<Pellet>>,
    victims: Query<(), With<Health>>,
    rules: Res<Rules>,
) {
    for hit in hits.read().filter(|hit| victims.contains(hit.other_body) && pellets.contains(hit.entity)) {
        commands.trigger(Hurt {
            entity: hit.other_body,
            harm: rules.storm.harm,
            toward: hit.relative_velocity,
        });
    }
}
