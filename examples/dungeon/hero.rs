//! The hero, who walks to a click round the walls, is steered through doorways, and dashes.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{animation::Frames, tiles::Sheet};

const SPEED: f32 = 80.0;
const DASH_DISTANCE: f32 = 44.0;
const DASH_SECONDS: f32 = 0.16;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, control);
}

#[derive(Component)]
pub struct Hero;

pub fn hero(sheet: &Sheet) -> impl Bundle {
    (
        Hero,
        (sheet.sprite(16), Frames::each(0.14, [16, 17]), FaceTarget::travel(), FacingSprite::flip()),
        // A doorway is 4 pixels wider than the hero. Corner slip forgives keys that miss it by 7 more.
        QuantizedMovement::new(Directions::eight(), SPEED).with_corner_slip(7.0),
        SweptCollider::new(Shape::rectangle(12.0, 12.0)).with_weight(3.0),
        (ClickToMove::default(), Pathfinder::default(), Drift::default()),
    )
}

fn control(keys: Res<ButtonInput<KeyCode>>, hero: Single<(&mut QuantizedMovement, &Facing), With<Hero>>) {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW};

    let (mut movement, facing) = hero.into_inner();
    let axis = |less, more| f32::from(keys.any_pressed(more)) - f32::from(keys.any_pressed(less));
    let stick = vec2(axis([KeyA, ArrowLeft], [KeyD, ArrowRight]), axis([KeyS, ArrowDown], [KeyW, ArrowUp]));
    movement.steer(stick);
    if keys.just_pressed(KeyCode::Space) && !movement.is_dashing() {
        movement.dash(stick.normalize_or(*facing.direction()), DASH_DISTANCE, DASH_SECONDS);
    }
}
