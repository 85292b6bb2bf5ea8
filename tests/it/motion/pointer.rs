//! Where the pointer is in the world.

use bevy::{
    camera::{RenderTarget, RenderTargetInfo, ScalingMode, Viewport, visibility::RenderLayers},
    input::touch::TouchPhase,
    prelude::*,
    window::{WindowRef, WindowResolution},
};
use bevy_topdown::prelude::*;

use super::rig::*;

fn viewport(order: isize, x: u32, y: u32, width: u32, height: u32) -> Camera {
    let viewport = Viewport {
        physical_position: UVec2::new(x, y),
        physical_size: UVec2::new(width, height),
        ..default()
    };
    Camera { order, viewport: Some(viewport), ..default() }
}

fn zoom(scale: f32) -> Projection {
    Projection::Orthographic(OrthographicProjection { scale, ..OrthographicProjection::default_2d() })
}

#[track_caller]
fn assert_points_at(rig: &mut Rig, x: f32, y: f32) {
    rig.update();
    assert_near(rig.pointer().position().expect("a position").0, Vec2::new(x, y), 1e-2);
}

fn assert_points_nowhere(rig: &mut Rig) {
    rig.update();
    assert_eq!(rig.pointer().position(), None);
}

#[test]
fn still_mouse_is_faced_in_the_frame_that_the_camera_moves_zooms_or_turns() {
    for (transform, scale, expected) in [
        (placed(30.0, -200.0), 1.0, Vec2::new(130.0, -150.0)),
        (placed(0.0, 100.0), 2.0, Vec2::new(200.0, 200.0)),
        (turned(90.0), 1.0, Vec2::new(-50.0, 100.0)),
        (Transform::from_scale(Vec3::new(-1.0, 3.0, 1.0)), 1.0, Vec2::new(-100.0, 150.0)),
    ] {
        let mut rig = Rig::default();
        let ((window, camera), hero) = (rig.open_window(), rig.spawn(FaceTarget::cursor()));
        rig.hover(window, 500.0, 250.0);
        assert_points_at(&mut rig, 100.0, 50.0);
        rig.add_systems(Update, move |mut commands: Commands| {
            _ = commands.entity(camera).insert((transform, zoom(scale)))
        });
        assert_points_at(&mut rig, expected.x, expected.y);
        assert_degrees(rig.degrees(hero), expected.to_angle().to_degrees());
    }
}

#[test]
fn viewport_and_scale_factor_are_allowed_for() {
    let mut rig = Rig::default();
    let (window, camera) = rig.open_window();
    rig.edit::<Window>(window).resolution = WindowResolution::new(1600, 1200).with_scale_factor_override(2.0);
    rig.insert(camera, viewport(0, 400, 200, 800, 600));
    rig.hover(window, 410.0, 230.0);
    assert_points_at(&mut rig, 10.0, 20.0);
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 30.0 };
    rig.insert(
        camera,
        Projection::Orthographic(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_2d()
        }),
    );
    assert_points_at(&mut rig, 1.0, 2.0);
    rig.hover(window, 150.0, 230.0);
    assert_points_nowhere(&mut rig);
}

#[test]
fn perspective_camera_looks_down_to_the_ground() {
    let mut rig = Rig::default();
    let (window, camera) = rig.open_window();
    let lens = PerspectiveProjection { fov: 90f32.to_radians(), ..default() };
    rig.insert(camera, (Projection::Perspective(lens), Transform::from_xyz(5.0, 0.0, 30.0)));
    rig.hover(window, 700.0, 150.0);
    assert_points_at(&mut rig, 35.0, 15.0);
}

#[test]
fn overlays_are_looked_through_and_a_minimap_is_looked_at() {
    let mut rig = Rig::default();
    let (window, main) = rig.open_window();
    rig.insert(main, placed(1000.0, 0.0));
    rig.spawn((Camera2d, Camera { order: 5, ..default() }));
    rig.spawn((Camera2d, Camera { order: -1, ..default() }, RenderLayers::layer(3)));
    rig.spawn((Camera2d, Camera { is_active: false, ..viewport(9, 300, 200, 200, 200) }));
    let minimap = rig.spawn((Camera2d, viewport(1, 600, 0, 200, 100), zoom(10.0)));
    rig.hover(window, 400.0, 300.0);
    assert_points_at(&mut rig, 1000.0, 0.0);
    rig.hover(window, 710.0, 50.0);
    assert_points_at(&mut rig, 100.0, 0.0);
    assert_eq!(rig.pointer().camera(), Some(minimap));

    rig.pointer().set_named_camera(Some(main));
    assert_points_at(&mut rig, 1310.0, 250.0);
    rig.world_mut().despawn(main);
    assert_points_at(&mut rig, 100.0, 0.0);
}

#[test]
fn each_half_of_a_split_screen_and_each_window_has_its_camera() {
    let mut rig = Rig::default();
    let (first, left) = rig.open_window();
    rig.insert(left, viewport(0, 0, 0, 400, 600));
    rig.spawn((Camera2d, viewport(1, 400, 0, 400, 600), placed(500.0, 0.0)));
    let second = rig.spawn(Window { resolution: WindowResolution::new(200, 200), ..default() });
    rig.spawn((Camera2d, RenderTarget::Window(WindowRef::Entity(second)), placed(0.0, 900.0)));
    rig.hover(first, 210.0, 300.0);
    assert_points_at(&mut rig, 10.0, 0.0);
    rig.hover(first, 610.0, 300.0);
    assert_points_at(&mut rig, 510.0, 0.0);
    rig.edit::<Window>(first).set_cursor_position(None);
    assert_points_nowhere(&mut rig);
    rig.hover(second, 110.0, 100.0);
    assert_points_at(&mut rig, 10.0, 900.0);
}

#[test]
fn named_camera_that_draws_to_an_image_is_stretched_over_the_window() {
    let mut rig = Rig::default();
    let (window, _) = rig.open_window();
    let mut small = Camera::default();
    small.computed.target_info =
        Some(RenderTargetInfo { physical_size: UVec2::new(200, 150), scale_factor: 1.0 });
    let small = rig.spawn((Camera2d, small, RenderTarget::Image(Handle::<Image>::default().into())));
    rig.pointer().set_named_camera(Some(small));
    rig.hover(window, 600.0, 100.0);
    assert_points_at(&mut rig, 50.0, 50.0);
}

#[test]
fn fed_position_overrides_the_mouse_until_feeding_stops() {
    let mut rig = Rig::default();
    let hero = rig.spawn(FaceTarget::cursor());
    rig.pointer().feed(Some(WorldPos::new(0.0, -5.0)));
    assert_points_at(&mut rig, 0.0, -5.0);
    assert_degrees(rig.degrees(hero), -90.0);
    let (window, _) = rig.open_window();
    rig.hover(window, 410.0, 300.0);
    assert_points_at(&mut rig, 0.0, -5.0);
    rig.pointer().stop_feeding();
    assert_points_at(&mut rig, 10.0, 0.0);
    rig.pointer().set_reads_devices(false);
    assert_points_nowhere(&mut rig);
}

#[test]
fn first_finger_is_the_pointer_and_a_parked_mouse_does_not_take_it_back() {
    let mut rig = Rig::default();
    let (window, _) = rig.open_window();
    rig.hover(window, 0.0, 0.0);
    rig.touch(window, 7, TouchPhase::Started, 410.0, 300.0);
    rig.touch(window, 2, TouchPhase::Started, 100.0, 100.0);
    assert_points_at(&mut rig, 10.0, 0.0);
    rig.touch(window, 7, TouchPhase::Moved, 420.0, 300.0);
    rig.touch(window, 2, TouchPhase::Ended, 100.0, 100.0);
    assert_points_at(&mut rig, 20.0, 0.0);
    assert!(rig.pointer().pressed(ClickButton::Primary));
    rig.touch(window, 7, TouchPhase::Ended, 420.0, 300.0);
    rig.update();
    assert_points_nowhere(&mut rig);
    assert!(!rig.pointer().pressed(ClickButton::Primary));
    rig.hover(window, 400.0, 290.0);
    assert_points_at(&mut rig, 0.0, 10.0);
}

/// Walks a hero across the view with an uneven frame time, and gives its angle in each frame.
fn aim_while_walking(attach: impl FnOnce(&mut Rig, Entity, Entity)) -> Vec<(f32, Vec2)> {
    let mut rig = Rig::default();
    let (window, camera) = rig.open_window();
    let hero = rig.spawn((FaceTarget::cursor(), Velocity(Vec2::new(400.0, 0.0))));
    attach(&mut rig, hero, camera);
    rig.hover(window, 400.0, 250.0);
    rig.steps(2);
    let frame = |frame: usize| {
        rig.set_frame_time([0.008, 0.033, 0.016][frame % 3]);
        rig.update();
        (rig.get::<Facing>(hero).angle().to_degrees(), rig.at(camera) + Vec2::new(0.0, 50.0) - rig.at(hero))
    };
    (0..12).map(frame).collect()
}

#[test]
fn aim_is_on_the_pixel_under_the_cursor_however_the_camera_follows() {
    fn follow(
        hero: Single<&Transform, With<FaceTarget>>,
        mut camera: Single<&mut Transform, (With<Camera>, Without<FaceTarget>)>,
    ) {
        camera.translation = hero.translation;
    }
    let after_the_step = follow.after(TopDownSystems::Collide).before(TransformSystems::Propagate);
    for frames in [
        aim_while_walking(|_, _, _| {}),
        aim_while_walking(|rig, _, _| _ = rig.add_systems(Update, follow)),
        aim_while_walking(|rig, _, _| _ = rig.add_systems(PostUpdate, after_the_step)),
        aim_while_walking(|rig, hero, camera| {
            rig.insert(hero, Upright);
            rig.insert(camera, ChildOf(hero));
        }),
    ] {
        frames
            .into_iter()
            .for_each(|(degrees, to_cursor)| assert_degrees(degrees, to_cursor.to_angle().to_degrees()));
    }
}

#[test]
fn three_d_camera_is_looked_through_if_it_is_a_backdrop_and_at_if_it_draws_the_game() {
    for (order, is_backdrop) in [(-1, true), (0, false)] {
        let mut rig = Rig::default();
        let (window, flat) = rig.open_window();
        rig.insert(flat, Camera { order: order + 1, ..default() });
        let deep = rig.spawn((
            Camera3d::default(),
            Camera { order, ..default() },
            Transform::from_xyz(0.0, 0.0, 30.0),
        ));
        rig.hover(window, 400.0, 300.0);
        rig.update();
        assert_eq!(rig.pointer().camera(), Some(if is_backdrop { flat } else { deep }));
    }
}
