//! A camera that follows the hero.

use bevy::{camera::ScalingMode, prelude::*};
use bevy_topdown::prelude::*;

use super::{hero::Hero, rules::Rules};

pub fn plugin(app: &mut App) {
    // After `Collide` the hero is where it will be drawn, so the view does not shake against a wall.
    let follow = follow.after(TopDownSystems::Collide).before(TransformSystems::Propagate);
    app.insert_resource(ClearColor(Color::srgb_u8(9, 12, 21)))
        .add_systems(Startup, spawn_camera)
        .add_systems(PostUpdate, follow.run_if(resource_exists::<Rules>));
}

fn spawn_camera(mut commands: Commands) {
    let scaling_mode = ScalingMode::AutoMin { min_width: 720.0, min_height: 720.0 };
    let projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    // The sprites have soft edges of their own.
    commands.spawn((Name::new("Camera"), Camera2d, Projection::from(projection), Msaa::Off));
}

fn follow(
    mut camera: Single<&mut Transform, (With<Camera>, Without<Hero>)>,
    hero: Single<&Transform, With<Hero>>,
    rules: Res<Rules>,
    time: Res<Time>,
) {
    let target = hero.translation.with_z(camera.translation.z);
    camera.translation.smooth_nudge(&target, rules.hero.camera_follow, time.delta_secs());
}
