//! Turning toward a target.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_topdown::prelude::*;

use super::rig::*;

fn face_alone() -> Rig {
    Rig::with(FaceTargetPlugin::default())
}

fn bearing(degrees: f32) -> FaceTarget {
    FaceTarget::point(WorldPos(toward(degrees) * 100.0))
}

/// The drawn angle, and whether it is on target, after each of some steps.
fn turning(rig: &mut Rig, entity: Entity, steps: usize) -> Vec<(f32, bool)> {
    let step = |_| {
        rig.update();
        (rig.degrees(entity), rig.get::<Facing>(entity).is_on_target())
    };
    (0..steps).map(step).collect()
}

#[track_caller]
fn assert_turning(found: Vec<(f32, bool)>, expected: &[(f32, bool)]) {
    for (found, expected) in found.iter().zip(expected) {
        assert_degrees(found.0, expected.0);
        assert_eq!(found.1, expected.1, "at {}°", found.0);
    }
}

#[test]
fn art_that_points_any_way_faces_every_bearing() {
    let mut rig = face_alone();
    for art in [0.0, 90.0, 180.0, 200.0] {
        for degrees in (0..360).step_by(30).map(|degrees| degrees as f32) {
            let entity = rig.spawn(bearing(degrees).with_art_facing(Dir2::new(toward(art)).unwrap()));
            rig.update();
            assert_degrees(rig.degrees(entity), degrees - art);
            assert!((rig.get::<Facing>(entity).angle().to_degrees() - degrees).abs() < 1e-3);
        }
    }
}

#[test]
fn first_frame_is_drawn_facing_the_target() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, TopDownPlugins::default()));
    let entity = app.insert_resource(TimeUpdateStrategy::Automatic).world_mut().spawn(bearing(90.0)).id();
    app.update();
    assert_near(app.world().get::<GlobalTransform>(entity).unwrap().right().xy(), Vec2::Y, 1e-6);
}

#[test]
fn local_angle_allows_for_a_scaled_or_mirrored_parent() {
    for (x, y, degrees) in [(-1.0, 1.0, 135.0), (-1.0, -1.0, -135.0), (2.0, 1.0, 63.435)] {
        let mut rig = face_alone();
        let parent = rig.spawn(Transform::from_scale(Vec3::new(x, y, 1.0)));
        let child = rig.spawn((ChildOf(parent), FaceTarget::point(WorldPos::new(100.0, 100.0))));
        rig.update();
        assert_degrees(rig.get::<Transform>(child).right().xy().to_angle().to_degrees(), degrees);
    }
}

#[test]
fn line_from_the_pivot_meets_the_target_under_any_transforms() {
    let (mut rig, target, art) = (face_alone(), Vec2::new(-120.0, 75.0), Dir2::new(toward(60.0)).unwrap());
    for (parent, own) in
        awkward_parents().into_iter().flat_map(|parent| awkward_parents().map(|own| (parent, own)))
    {
        for pivot in [Vec2::ZERO, Vec2::new(4.0, -3.0)] {
            let parent = rig.spawn(parent);
            let face = FaceTarget::point(WorldPos(target)).with_art_facing(art).with_pivot(LocalPos(pivot));
            let child = rig.spawn((own, ChildOf(parent), face));
            rig.update();
            let drawn = rig.get::<GlobalTransform>(child).affine();
            let line = (target - drawn.transform_point3(pivot.extend(0.0)).xy()).normalize();
            assert_near(drawn.transform_vector3(art.extend(0.0)).xy().normalize(), line, 1e-4);
            assert_near(*rig.get::<Facing>(child).direction(), line, 1e-4);
            assert_eq!(
                (rig.get::<Transform>(child).translation, rig.get::<Transform>(child).scale),
                (own.translation, own.scale)
            );
        }
    }
}

#[test]
fn turret_allows_for_a_hull_that_turns_in_the_same_step() {
    let mut rig = face_alone();
    let turret = rig.spawn((placed(10.0, 0.0), FaceTarget::point(WorldPos::new(50.0, 60.0))));
    let deck = rig.spawn(FaceTarget::direction(Dir2::Y));
    let hull = rig.spawn(FaceTarget::direction(Dir2::NEG_X));
    rig.insert(turret, ChildOf(deck));
    rig.insert(deck, ChildOf(hull));
    rig.update();
    assert_degrees(rig.degrees(turret), 45.0);
}

#[test]
fn limited_turn_goes_the_short_way_without_overshoot() {
    let mut rig = face_alone();
    let entity = rig.spawn((turned(170.0), bearing(-170.0).with_turn_rate(360f32.to_radians())));
    let expected = [(176.0, false), (182.0, false), (188.0, false), (190.0, true), (190.0, true)];
    assert_turning(turning(&mut rig, entity, 5), &expected);
}

#[test]
fn target_straight_behind_is_reached_on_time_at_any_frame_rate() {
    for hz in [4, 30, 1000] {
        let mut rig = face_alone().at_hz(hz as f64);
        let entity = rig.spawn(FaceTarget::direction(Dir2::NEG_X).with_turn_rate(100f32.to_radians()));
        rig.steps(hz);
        assert_degrees(rig.degrees(entity).abs(), 100.0);
        rig.steps(hz);
        assert_degrees(rig.degrees(entity), 180.0);
    }
}

#[test]
fn facing_is_kept_when_there_is_no_direction() {
    let mut rig = face_alone();
    let gone = rig.spawn(placed(5.0, 5.0));
    rig.world_mut().despawn(gone);
    for face in [
        FaceTarget::point(WorldPos::default()),
        FaceTarget::entity(gone).leading(100.0),
        FaceTarget::cursor(),
        FaceTarget::travel(),
        FaceTarget::direction(Vec2::ZERO),
        FaceTarget::default(),
        bearing(0.0).with_dead_zone(100.5),
        bearing(0.0).with_pivot(LocalPos::new(0.0, 200.0)),
    ] {
        let entity = rig.spawn((turned(40.0), face));
        assert_turning(turning(&mut rig, entity, 2), &[(40.0, false); 2]);
        assert_near(*rig.get::<Facing>(entity).direction(), toward(40.0), 1e-5);
        assert_eq!(*rig.get::<Transform>(entity), turned(40.0));
    }
}

#[test]
fn entity_target_is_faced_where_it_is_in_this_very_step() {
    let mut rig = face_alone();
    let carrier = rig.spawn((turned(90.0), Velocity(Vec2::new(600.0, 0.0))));
    let target = rig.spawn((placed(10.0, 0.0), ChildOf(carrier)));
    let watcher = rig.spawn(FaceTarget::entity(target));
    rig.update();
    assert_degrees(rig.degrees(watcher), 45.0);
}

#[test]
fn travel_is_faced_however_the_entity_is_moved_and_kept_at_rest() {
    let mut rig = Rig::default();
    let walker = rig.spawn((going(eight(60.0), -3.0, 3.0), FaceTarget::travel()));
    let carrier = rig.spawn(Velocity(toward(135.0)));
    let (rider, dragged) =
        (rig.spawn((ChildOf(carrier), FaceTarget::travel())), rig.spawn(FaceTarget::travel()));
    rig.update();
    rig.insert(dragged, placed(-1.0, 1.0));
    rig.update();
    rig.edit::<Transform>(dragged).translation.x = 500.0;
    rig.insert(dragged, Teleport);
    rig.steps(10);
    [walker, rider, dragged].into_iter().for_each(|entity| assert_degrees(rig.degrees(entity), 135.0));
}

#[test]
fn snapped_facing_does_not_flicker_even_if_the_component_is_replaced() {
    let mut rig = face_alone();
    let entity = rig.spawn(());
    for (degrees, index) in
        [(21.0, 0), (25.0, 0), (20.0, 0), (31.0, 1), (20.0, 1), (25.0, 1), (14.0, 0), (-100.0, 6)]
    {
        rig.insert(entity, bearing(degrees).snapped_to(Directions::eight()));
        assert_turning(turning(&mut rig, entity, 1), &[(45.0 * index as f32, true)]);
        assert_eq!(rig.get::<Facing>(entity).index(), Some(index));
    }
}

#[test]
fn turret_stays_in_its_arc_and_goes_the_long_way_if_it_must() {
    let mut rig = face_alone();
    let hull = rig.spawn(turned(90.0));
    let face = bearing(260.0).with_arc(Dir2::X, 150f32.to_radians());
    let turret = rig.spawn((ChildOf(hull), face));
    assert_turning(turning(&mut rig, turret, 1), &[(240.0, false)]);
    rig.edit::<FaceTarget>(turret).set_target(Aim::Direction(toward(-50.0)));
    rig.edit::<FaceTarget>(turret).set_turn_rate(Some(6000f32.to_radians()));
    assert_turning(turning(&mut rig, turret, 3), &[(140.0, false), (40.0, false), (-50.0, true)]);
}

#[test]
fn led_shot_meets_its_target() {
    let mut rig = face_alone();
    for (velocity, pivot) in [
        ((0.0, 120.0), (0.0, 0.0)),
        ((-200.0, 0.0), (0.0, 0.0)),
        ((-300.0, 40.0), (0.0, 0.0)),
        ((50.0, -90.0), (20.0, 6.0)),
    ] {
        let velocity = Vec2::from(velocity);
        let target = rig.spawn((placed(300.0, 80.0), Velocity(velocity)));
        let gun = rig.spawn(FaceTarget::entity(target).leading(200.0).with_pivot(LocalPos(pivot.into())));
        rig.update();
        let muzzle = LocalPos(pivot.into()).to_world(rig.get(gun)).0;
        let closing = rig.get::<Facing>(gun).direction() * 200.0 - velocity;
        assert_near(closing.normalize(), (rig.at(target) - muzzle).normalize(), 1e-5);
    }
}

#[test]
fn target_without_a_velocity_is_led_by_how_it_moves() {
    let mut rig = face_alone();
    let target = rig.spawn(placed(100.0, -1.0));
    let gun = rig.spawn(FaceTarget::entity(target).leading(120.0));
    rig.update();
    rig.insert(target, placed(100.0, 0.0));
    rig.update();
    assert_degrees(rig.degrees(gun), 30.0);
}

#[test]
fn target_that_cannot_be_caught_is_faced_directly() {
    let mut rig = face_alone();
    for speed in [100.0, 500.0, 0.0, -900.0, f32::NAN, f32::INFINITY] {
        let target = rig.spawn((placed(100.0, 50.0), Velocity(Vec2::new(300.0, 400.0))));
        let gun = rig.spawn(FaceTarget::entity(target).leading(speed));
        rig.update();
        assert_near(*rig.get::<Facing>(gun).direction(), rig.at(target).normalize(), 1e-5);
    }
}

#[test]
fn nothing_turns_while_time_is_paused_and_slowed_time_slows_the_turn() {
    let mut rig = face_alone();
    let [instant, limited] =
        [bearing(90.0), bearing(90.0).with_turn_rate(600f32.to_radians())].map(|face| rig.spawn(face));
    rig.clock().pause();
    rig.steps(3);
    assert_eq!([instant, limited].map(|entity| *rig.get::<Transform>(entity)), [Transform::IDENTITY; 2]);
    rig.clock().unpause();
    rig.clock().set_relative_speed(0.5);
    rig.update();
    assert_degrees(rig.degrees(instant), 90.0);
    assert_degrees(rig.degrees(limited), 5.0);
}

#[test]
fn bad_input_gives_one_warning_and_turns_nothing() {
    for (transform, face) in [
        (turned(40.0), bearing(0.0).with_turn_rate(f32::NAN)),
        (turned(40.0), bearing(0.0).with_turn_rate(-1.0)),
        (turned(40.0), FaceTarget::point(WorldPos(Vec2::NAN))),
        (turned(40.0), FaceTarget::direction(Vec2::INFINITY)),
        (turned(40.0).with_scale(Vec3::ZERO), bearing(0.0)),
    ] {
        let mut rig = face_alone();
        let entity = rig.spawn((transform, face));
        assert_one_warning(&mut rig, entity, |_| {});
        assert_eq!(*rig.get::<Transform>(entity), transform);
    }
}

#[test]
fn no_setting_puts_a_nan_in_the_transform() {
    let mut rig = face_alone();
    let target = rig.spawn((placed(9.0, 9.0), Velocity(Vec2::X)));
    let settings: [fn(FaceTarget, f32) -> FaceTarget; 6] = [
        FaceTarget::with_turn_rate,
        FaceTarget::with_dead_zone,
        FaceTarget::leading,
        |face, value| face.snapped_to(Directions::four()).with_hysteresis(value),
        |face, value| face.with_arc(Dir2::Y, value),
        |face, value| face.with_pivot(LocalPos::new(value, value)),
    ];
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 0.0, 1e-40] {
        let entities = settings.map(|set| rig.spawn(set(FaceTarget::entity(target), value)));
        rig.steps(2);
        assert!(
            entities.iter().all(|&entity| rig.get::<Transform>(entity).rotation.is_normalized()),
            "{value}"
        );
    }
}
