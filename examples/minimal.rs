//! A box that faces the cursor, walks to a click along eight directions, and slides along a slanted wall.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, TopDownPlugins::default())).add_systems(Startup, setup).run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((
        Sprite::from_color(Color::WHITE, Vec2::new(32.0, 16.0)),
        FaceTarget::cursor(),
        QuantizedMovement::new(Directions::eight(), 240.0),
        ClickToMove::default(),
        SweptCollider::new(Shape::rectangle(32.0, 16.0)),
    ));
    commands.spawn((
        Sprite::from_color(Color::srgb(0.44, 0.83, 1.0), Vec2::new(2.0, 300.0)),
        Transform::from_xyz(200.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(-0.5)),
        SweptCollider::new(Shape::rectangle(2.0, 300.0)),
    ));
}
