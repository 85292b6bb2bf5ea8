//! Typed positions, and polar form.

use std::f32::consts::{PI, TAU};

use bevy::{camera::RenderTargetInfo, prelude::*};
use bevy_topdown::{geometry::Polar, prelude::*};

use super::rig::*;

#[test]
fn positions_differ_by_offsets() {
    let drag = ScreenPos::new(10.0, 30.0) - ScreenPos::new(4.0, 10.0);
    assert_eq!(drag, ScreenOffset(Vec2::new(6.0, 20.0)));
    assert_eq!(ScreenPos::new(1.0, 1.0) + drag * 2.0 - drag / 2.0 + -drag, ScreenPos::new(4.0, 11.0));
    let mut muzzle = LocalPos::new(3.0, 0.0);
    muzzle += Vec2::new(0.0, 4.0);
    assert_eq!(muzzle.distance(LocalPos::default()), 5.0);
    assert_eq!(
        WorldPos::new(0.0, 2.0).lerp(WorldPos::new(4.0, 2.0), 0.25) - Vec2::Y,
        WorldPos::new(1.0, 1.0)
    );
}

#[test]
fn local_and_world_convert_through_any_transform() {
    for transform in awkward_parents().map(GlobalTransform::from) {
        let world = LocalPos::new(5.0, -2.0).to_world(&transform);
        assert_near(world.0, transform.transform_point(Vec3::new(5.0, -2.0, 0.0)).xy(), 1e-5);
        assert_near(world.to_local(&transform).unwrap().0, Vec2::new(5.0, -2.0), 1e-4);
    }
    assert_eq!(WorldPos::new(1.0, 1.0).to_local(&GlobalTransform::from_scale(Vec3::ZERO)), None);
}

#[test]
fn screen_and_world_convert_through_a_camera() {
    let (mut camera, transform) = (Camera::default(), GlobalTransform::from_xyz(1000.0, 0.0, 0.0));
    assert_eq!(ScreenPos::new(1.0, 1.0).to_world(&camera, &transform), None);
    let mut projection = Projection::Orthographic(OrthographicProjection::default_2d());
    projection.update(400.0, 300.0);
    camera.computed.clip_from_view = projection.get_clip_from_view();
    camera.computed.target_info =
        Some(RenderTargetInfo { physical_size: UVec2::new(800, 600), scale_factor: 2.0 });

    let world = ScreenPos::new(250.0, 100.0).to_world(&camera, &transform).unwrap();
    assert_near(world.0, Vec2::new(1050.0, 50.0), 1e-3);
    assert_near(world.to_screen(&camera, &transform).unwrap().0, Vec2::new(250.0, 100.0), 1e-3);
}

#[test]
fn polar_form_goes_both_ways_in_every_quadrant() {
    for degrees in (0..360).step_by(15).map(|degrees| degrees as f32) {
        let polar = Polar::from_vector(toward(degrees) * 7.0).unwrap();
        assert!((polar.degrees() - degrees).abs() < 1e-3 && (polar.radius() - 7.0).abs() < 1e-5);
        assert_near(polar.to_vector(), toward(degrees) * 7.0, 1e-5);
    }
    assert_near(Polar::new(-2.0, 5.0 * PI).to_vector(), Vec2::new(2.0, 0.0), 1e-5);
}

#[test]
fn polar_angle_is_never_a_whole_turn_and_zero_has_none() {
    for y in [-0.0, -1e-30, -1e-8, -3e-7, -6e-7] {
        let polar = Polar::from_vector(Vec2::new(1.0, y)).unwrap();
        assert!(
            (0.0..TAU).contains(&polar.angle())
                && polar.angle().is_sign_positive()
                && polar.degrees() < 360.0
        );
    }
    assert_eq!([Vec2::ZERO, Vec2::NAN].map(Polar::from_vector), [None, None]);
}
