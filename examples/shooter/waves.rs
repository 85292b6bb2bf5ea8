//! Sends enemies in waves, each larger than the last.

use std::iter::repeat_n;

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    effects::Burst,
    enemies::{Enemy, SpawnEnemy},
    kit::Kind,
    level::Level,
    round::{Dice, GameSystems, Phase},
    rules::{Rules, WaveRules},
};

pub fn plugin(app: &mut App) {
    app.init_resource::<Wave>()
        .add_systems(OnEnter(Phase::Playing), |mut wave: ResMut<Wave>| *wave = default())
        .add_systems(
            Update,
            (advance, release).chain().in_set(GameSystems::Act).run_if(in_state(Phase::Playing)),
        );
}

const GATE_RADIUS: f32 = 30.0;

#[derive(Resource, Default)]
pub struct Wave {
    /// From 1, or 0 before the first.
    pub number: usize,
    /// Seconds since it began.
    pub age: f32,
    /// Its enemies that have yet to enter.
    waiting: Vec<Kind>,
    next_entry_at: f32,
    /// Seconds for which the arena has been empty.
    rested: f32,
}

/// The enemies of the wave with this index. Past the end of the list, the last wave grows.
fn roster(rules: &WaveRules, index: usize) -> Vec<Kind> {
    let listed = rules.list.get(index).or(rules.list.last());
    let growth = repeat_n(&rules.growth, (index + 1).saturating_sub(rules.list.len()));
    listed
        .into_iter()
        .chain(growth)
        .flatten()
        .flat_map(|&(kind, count)| repeat_n(kind, count.into()))
        .collect()
}

fn advance(
    mut wave: ResMut<Wave>,
    mut dice: ResMut<Dice>,
    enemies: Query<(), With<Enemy>>,
    rules: Res<Rules>,
    time: Res<Time>,
) {
    wave.age += time.delta_secs();
    if !wave.waiting.is_empty() {
        return;
    }
    if enemies.is_empty() {
        wave.rested += time.delta_secs();
    }
    if wave.rested >= rules.waves.rest || wave.age >= rules.waves.patience {
        let mut waiting = roster(&rules.waves, wave.number);
        dice.shuffle(&mut waiting);
        *wave = Wave { number: wave.number + 1, waiting, ..default() };
    }
}

fn release(
    mut commands: Commands,
    mut wave: ResMut<Wave>,
    mut dice: ResMut<Dice>,
    enemies: Query<(&Enemy, &Transform)>,
    level: Res<Level>,
    rules: Res<Rules>,
) {
    if wave.age < wave.next_entry_at {
        return;
    }
    let Some(kind) = wave.waiting.pop() else { return };
    wave.next_entry_at += rules.waves.spawn_interval;
    let has_turret = |place: &Vec2| {
        enemies
            .iter()
            .any(|(enemy, at)| enemy.kind == Kind::Turret && at.translation.xy().distance(*place) < 32.0)
    };
    let entrance = if kind == Kind::Turret { Kind::Mount } else { Kind::Gate };
    let free: Vec<_> = level.places(entrance).filter(|place| !has_turret(place)).collect();
    if let Some(mut position) = dice.choice(free) {
        if entrance == Kind::Gate {
            position += dice.direction() * GATE_RADIUS;
        }
        commands.trigger(SpawnEnemy { kind, position });
        commands.trigger(Burst::blast(WorldPos(position)));
    }
}
