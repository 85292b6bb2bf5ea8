//! Drawing between fixed steps.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::rig::*;

/// Ten steps and a hundred frames a second.
fn fixed() -> Rig {
    let mut rig = Rig::with(TopDownPlugins::new(FixedPostUpdate)).at_hz(100.0);
    rig.insert_resource(Time::<Fixed>::from_hz(10.0));
    rig
}

#[test]
fn drawn_pose_advances_evenly_while_the_transform_moves_in_steps() {
    let mut rig = fixed();
    let face = FaceTarget::direction(Dir2::NEG_X).with_turn_rate(100f32.to_radians());
    let hero = rig.spawn((
        Transform::from_xyz(0.0, 0.0, 4.0),
        going(eight(100.0), 35.0, 0.0),
        face,
        Smoothed::default(),
    ));
    let shadow = rig.spawn((Transform::IDENTITY, ChildOf(hero)));
    rig.steps(10);
    for frame in 1..30 {
        rig.update();
        assert_near(rig.at(shadow), Vec2::new(frame as f32, 0.0), 1e-3);
        assert_degrees(rig.degrees(hero).abs(), frame as f32);
        assert!(
            rig.get::<Transform>(hero).translation.distance(Vec3::new(
                (frame / 10 + 1) as f32 * 10.0,
                0.0,
                4.0
            )) < 1e-4
        );
    }
    rig.steps(200);
    assert_eq!((rig.at(shadow), rig.reports()), (Vec2::new(35.0, 0.0), (1, 0)));
    assert!(!rig.writes::<Transform>(hero));
}

#[test]
fn teleport_is_drawn_as_a_jump_whenever_it_happens() {
    for in_fixed_step in [false, true] {
        let mut rig = fixed();
        let hero = rig.spawn((Velocity(Vec2::new(100.0, 0.0)), Smoothed::default()));
        rig.steps(25);
        let jump =
            (move |mut commands: Commands| _ = commands.entity(hero).insert((placed(0.0, 500.0), Teleport)))
                .run_if(run_once);
        if in_fixed_step {
            rig.add_systems(FixedUpdate, jump)
        } else {
            rig.add_systems(Update, jump)
        };
        for _ in 0..30 {
            rig.update();
            assert_eq!(rig.at(hero).y, rig.get::<Transform>(hero).translation.y);
        }
        assert!(rig.at(hero).y == 500.0 && rig.at(hero).x < rig.get::<Transform>(hero).translation.x);
    }
}

#[test]
fn camera_that_follows_after_smoothing_keeps_the_hero_and_its_aim_still() {
    let mut rig = fixed();
    let (window, camera) = rig.open_window();
    let hero = rig.spawn((Velocity(Vec2::new(100.0, 0.0)), FaceTarget::cursor(), Smoothed::default()));
    let follow = move |mut transforms: Query<&mut Transform>| {
        transforms.get_mut(camera).unwrap().translation = transforms.get(hero).unwrap().translation;
    };
    rig.add_systems(PostUpdate, follow.after(SmoothingSystems).before(TransformSystems::Propagate));
    rig.hover(window, 400.0, 250.0);
    rig.steps(30);
    for _ in 0..30 {
        rig.update();
        assert_eq!(rig.at(camera), rig.at(hero));
        assert_degrees(rig.degrees(hero), 90.0);
    }
}
