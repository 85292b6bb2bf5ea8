//! The hero: faces the pointer, finds the way to a click, is steered by the keys, and dashes.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    controls::{Action, Held},
    health::{Died, Health},
    kit::{Kind, Kit, pathfinder},
    level::Level,
    round::{ClearSystems, GameSystems, Phase},
    rules::Rules,
};

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Phase::Playing), spawn_hero.after(ClearSystems)).add_systems(
        Update,
        ((steer, dash).chain().in_set(GameSystems::Act), mark_destination.in_set(GameSystems::Show)),
    );
}

#[derive(Component)]
pub struct Hero;

#[derive(Component)]
struct DestinationMarker;

fn spawn_hero(mut commands: Commands, kit: Kit, level: Res<Level>, rules: Res<Rules>) {
    let health = Health::new(rules.hero.health).with_grace(rules.hero.grace);
    let controls = (FaceTarget::cursor(), ClickToMove::default(), pathfinder());
    let hero = (Hero, health, controls, Kind::Hero.at(level.start.into()));
    kit.spawn(&mut commands, Kind::Hero, hero).observe(|_: On<Died>, mut phase: ResMut<NextState<Phase>>| {
        phase.set(Phase::GameOver);
    });

    let color = Color::srgba(0.26, 0.94, 0.88, 0.7);
    let ring = Sprite { color, custom_size: Some(Vec2::splat(28.0)), ..kit.sprite(Kind::Ring) };
    kit.spawn(&mut commands, Kind::Ring, (DestinationMarker, ring, Visibility::Hidden));
}

fn steer(held: Res<Held>, mut hero: Single<&mut QuantizedMovement, With<Hero>>) {
    hero.steer(held.steer);
}

/// The way that he is going, or else the way that he faces.
fn dash(
    mut actions: MessageReader<Action>,
    hero: Single<(&mut QuantizedMovement, &Velocity, &Facing), With<Hero>>,
    mut cooldown: Local<f32>,
    (held, rules, time): (Res<Held>, Res<Rules>, Res<Time>),
) {
    let (mut movement, velocity, facing) = hero.into_inner();
    *cooldown -= time.delta_secs();
    if actions.read().any(|action| *action == Action::Dash) && *cooldown <= 0.0 {
        let way = held.steer.normalize_or(velocity.normalize_or(*facing.direction()));
        movement.dash(way, rules.dash.distance, rules.dash.time);
        *cooldown = rules.dash.interval;
    }
}

fn mark_destination(
    hero: Option<Single<&QuantizedMovement, With<Hero>>>,
    marker: Single<(&mut Transform, &mut Visibility), With<DestinationMarker>>,
) {
    let (mut transform, mut visibility) = marker.into_inner();
    let destination = hero.and_then(|hero| hero.destination());
    visibility.set_if_neq(if destination.is_some() { Visibility::Inherited } else { Visibility::Hidden });
    if let Some(destination) = destination {
        transform.set_if_neq(Kind::Ring.at(destination.0));
    }
}
