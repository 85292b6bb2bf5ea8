//! One round of play, from the start to game over, and the order of a frame.

use bevy::prelude::*;

use super::controls::Action;

pub fn plugin(app: &mut App) {
    use GameSystems::{Act, Input, Show};

    app.init_state::<Phase>()
        .init_resource::<Score>()
        .insert_resource(Dice(fastrand::Rng::with_seed(7)))
        .configure_sets(Update, (Input, Act, Show).chain().run_if(not(in_state(Phase::Loading))))
        .add_systems(OnEnter(Phase::Playing), clear.in_set(ClearSystems))
        .add_systems(Update, restart.in_set(Act));
}

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    #[default]
    Loading,
    Playing,
    GameOver,
}

/// The parts of `Update`. The crate's step follows in `PostUpdate`, and runs the observers of hits.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GameSystems {
    Input,
    Act,
    Show,
}

/// Whatever sets up a round runs after this.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClearSystems;

/// Stays on screen through game over, and goes when the next round starts.
#[derive(Component, Clone, Default)]
pub struct InRound;

#[derive(Resource, Default)]
pub struct Score(pub u32);

#[derive(Resource, Deref, DerefMut)]
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn direction(&mut self) -> Dir2 {
        Rot2::turn_fraction(self.f32()) * Dir2::X
    }
}

fn clear(mut commands: Commands, leftovers: Query<Entity, With<InRound>>, mut score: ResMut<Score>) {
    for entity in &leftovers {
        commands.entity(entity).try_despawn();
    }
    score.0 = 0;
}

fn restart(mut actions: MessageReader<Action>, mut phase: ResMut<NextState<Phase>>) {
    if actions.read().any(|&action| action == Action::Restart) {
        phase.set(Phase::Playing);
    }
}
