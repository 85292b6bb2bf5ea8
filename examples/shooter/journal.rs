//! Logs what happens: see it with `RUST_LOG=shooter=debug`, or in a browser's console. `web/check.mjs` reads it.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{controls::Action, health::Died, hero::Hero, round::Phase, shots::Shoot};

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Phase::Playing), || debug!("round started"))
        .add_systems(PostUpdate, log_actions)
        .add_observer(log_arrival)
        .add_observer(log_death)
        .add_observer(|shoot: On<Shoot>| debug!("{:?} fired along {:.2}", shoot.gun.shot, *shoot.toward));
}

fn log_actions(mut actions: MessageReader<Action>) {
    for action in actions.read() {
        debug!("asked for {action:?}");
    }
}

fn log_arrival(arrived: On<Arrived>, heroes: Query<&Transform, With<Hero>>) {
    if let Ok(hero) = heroes.get(arrived.entity) {
        debug!("Hero arrived at {:.0}", hero.translation.xy());
    }
}

fn log_death(died: On<Died>, names: Query<NameOrEntity>) {
    if let Ok(name) = names.get(died.entity) {
        debug!("{name} died");
    }
}
