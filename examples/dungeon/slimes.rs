//! A pack that comes through the corridors. A slime knocks the hero back, and a dash bursts it.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{animation::Frames, hero::Hero, level::SOLID, tiles::Sheet};

const SPEED: f32 = 34.0;
const KNOCK_SPEED: f32 = 150.0;
const KNOCK_SECONDS: f32 = 0.2;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, hunt).add_observer(clash);
}

#[derive(Component)]
pub struct Slime;

pub fn slime(sheet: &Sheet) -> impl Bundle {
    (
        Slime,
        (sheet.sprite(18), Frames::each(0.25, [18, 19]), FaceTarget::travel(), FacingSprite::flip()),
        QuantizedMovement::new(Directions::eight(), SPEED),
        // It meets only what is solid, so it presses no plate and takes no gem.
        SweptCollider::new(Shape::circle(5.0)).with_weight(0.5).with_layers(SOLID, SOLID),
        (Pathfinder::default(), Avoidance::default(), Drift::default()),
    )
}

fn hunt(hero: Single<Entity, With<Hero>>, mut slimes: Query<&mut QuantizedMovement, Added<Slime>>) {
    for mut movement in &mut slimes {
        movement.chase(*hero, 0.0);
    }
}

fn clash(
    hit: On<Hit>,
    mut commands: Commands,
    mut heroes: Query<&mut QuantizedMovement, With<Hero>>,
    slimes: Query<(), With<Slime>>,
) {
    let (Ok(mut hero), true) = (heroes.get_mut(hit.entity), slimes.contains(hit.other)) else { return };
    if hero.is_dashing() {
        commands.entity(hit.other).try_despawn();
    } else if !hero.is_knocked_back() {
        hero.recoil(hit.normal * KNOCK_SPEED, KNOCK_SECONDS);
    }
}
