//! Walking with a collider.

use bevy::prelude::*;
use bevy_topdown::prelude::*;
use proptest::prelude::*;

use super::rig::*;

fn wall(rig: &mut Rig, at: Transform, width: f32, height: f32) -> Entity {
    rig.spawn((at, SweptCollider::new(Shape::rectangle(width, height))))
}

fn body() -> SweptCollider {
    SweptCollider::new(Shape::circle(8.0))
}

/// A wall whose face is x = 100, so that a body rests at 92.
fn cliff() -> Rig {
    let mut rig = Rig::default();
    wall(&mut rig, placed(600.0, 0.0), 1000.0, 4000.0);
    rig
}

#[track_caller]
fn assert_rests(rig: &mut Rig, unit: Entity, order: impl FnMut(&mut QuantizedMovement)) {
    let (at, reports) = (rig.at(unit), rig.reports());
    rig.track_while(unit, 30, order).into_iter().for_each(|now| assert_near(now, at, 0.05));
    assert_eq!((rig.get::<Velocity>(unit).0, rig.reports()), (Vec2::ZERO, reports));
}

#[test]
fn destination_in_a_wall_is_blocked_once_at_the_nearest_place() {
    for (x, y) in [(94.0, 0.0), (94.0, 37.0), (92.2, 5.0), (500.0, 0.0), (500.0, 130.0), (150.0, -210.0)] {
        for (hz, repeats) in [(20, true), (60, false), (144, true)] {
            let mut rig = cliff().at_hz(hz as f64);
            let unit = rig.spawn((going(eight(240.0), x, y), body()));
            let order = |order: &mut QuantizedMovement| _ = repeats.then(|| order.go_to(WorldPos::new(x, y)));
            rig.track_while(unit, 2 * hz, order);
            assert_eq!(rig.reports(), (0, 1), "({x}, {y}) at {hz} Hz");
            assert_near(rig.at(unit), Vec2::new(92.0, y), 0.1);
            assert_rests(&mut rig, unit, order);
        }
    }
}

#[test]
fn every_response_is_blocked_once_by_a_slanted_wall_and_rests() {
    for response in
        [Response::Slide, Response::Stop, Response::Push, Response::Bounce(0.0), Response::Bounce(1.0)]
    {
        for repeats in [false, true] {
            let mut rig = Rig::default();
            wall(&mut rig, turned(25.0).with_translation(Vec3::new(150.0, 0.0, 0.0)), 100.0, 2000.0);
            let unit = rig.spawn((going(eight(240.0), 150.0, 10.0), body().with_response(response)));
            let order =
                |order: &mut QuantizedMovement| _ = repeats.then(|| order.go_to(WorldPos::new(150.0, 10.0)));
            rig.track_while(unit, 150, order);
            assert_eq!(rig.reports(), (0, 1), "{response:?}");
            assert_rests(&mut rig, unit, order);
        }
    }
}

#[test]
fn destination_at_the_very_contact_is_an_arrival() {
    let mut rig = cliff();
    rig.spawn((going(eight(240.0), 92.0, 20.0), body()));
    rig.steps(60);
    assert_eq!(rig.reports(), (1, 0));
}

#[test]
fn wall_across_the_first_leg_is_passed_by_the_other() {
    for (set, response) in [
        (Directions::four(), Response::Slide),
        (Directions::four(), Response::Stop),
        (Directions::eight(), Response::Slide),
    ] {
        let mut rig = Rig::default();
        wall(&mut rig, placed(100.0, 0.0), 10.0, 100.0);
        let unit = rig
            .spawn((going(QuantizedMovement::new(set, 240.0), 300.0, 100.0), body().with_response(response)));
        rig.steps(130);
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(300.0, 100.0), (1, 0)));
    }
}

#[test]
fn walker_pushed_off_its_line_plans_again_and_arrives_exactly() {
    for hz in [15, 60, 240] {
        let mut rig = Rig::default().at_hz(hz as f64);
        rig.spawn((placed(100.0, -12.0), SweptCollider::new(Shape::circle(20.0))));
        let unit = rig.spawn((going(eight(240.0), 250.0, 0.0), body()));
        assert!(rig.track(unit, 2 * hz).iter().any(|at| at.y > 15.0));
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(250.0, 0.0), (1, 0)));
    }
}

#[test]
fn obstacle_that_goes_in_time_is_only_waited_for() {
    let mut rig = Rig::default();
    let door = wall(&mut rig, placed(30.0, 0.0), 4.0, 100.0);
    let unit = rig.spawn((going(eight(240.0), 60.0, 0.0), body()));
    rig.steps(15);
    rig.world_mut().despawn(door);
    rig.steps(15);
    assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(60.0, 0.0), (1, 0)));
}

#[test]
fn order_that_is_still_given_goes_on_when_the_door_opens() {
    for (repeats, x, arrivals) in [(true, 60.0, 1), (false, 20.0, 0)] {
        let mut rig = Rig::default();
        let door = wall(&mut rig, placed(30.0, 0.0), 4.0, 100.0);
        let unit = rig.spawn((going(eight(240.0), 60.0, 0.0), body()));
        let order =
            |order: &mut QuantizedMovement| _ = repeats.then(|| order.go_to(WorldPos::new(60.0, 0.0)));
        rig.track_while(unit, 60, order);
        rig.world_mut().despawn(door);
        rig.track_while(unit, 20, order);
        assert_near(rig.at(unit), Vec2::new(x, 0.0), 0.05);
        assert_eq!(rig.reports(), (arrivals, 1));
    }
}

#[test]
fn another_destination_in_the_wall_is_blocked_again() {
    let mut rig = cliff();
    let unit = rig.spawn((eight(600.0), body()));
    for (blocks, x, y) in [(1, 300.0, 0.0), (2, 301.0, 0.0), (3, 300.0, 50.0)] {
        rig.order(unit).go_to(WorldPos::new(x, y));
        rig.steps(45);
        assert_eq!(rig.reports(), (0, blocks));
    }
}

#[test]
fn walker_shoved_back_for_a_while_goes_on_afterwards() {
    let mut rig = Rig::default();
    let plough = SweptCollider::new(Shape::rectangle(4.0, 100.0)).with_response(Response::Push);
    let plough = rig.spawn((placed(30.0, 0.0), plough, Velocity(Vec2::new(-60.0, 0.0))));
    let unit = rig.spawn((going(eight(240.0), 60.0, 0.0), body()));
    rig.steps(60);
    assert!(rig.at(unit).x < -39.0);
    rig.world_mut().despawn(plough);
    rig.steps(40);
    assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(60.0, 0.0), (1, 0)));
}

#[test]
fn waypoint_in_a_wall_is_not_skipped() {
    let mut rig = cliff();
    let unit = rig.spawn((eight(600.0), body()));
    rig.order(unit).follow_path([
        WorldPos::new(94.0, 0.0),
        WorldPos::new(94.0, 40.0),
        WorldPos::new(0.0, 50.0),
    ]);
    rig.steps(60);
    assert_near(rig.at(unit), Vec2::new(92.0, 0.0), 0.1);
    assert_eq!(rig.reports(), (0, 1));
}

#[test]
fn path_round_a_wall_is_walked_at_any_speed() {
    for speed in [240.0, 2400.0, 1e5] {
        let mut rig = Rig::default();
        wall(&mut rig, placed(50.0, 0.0), 10.0, 100.0);
        let unit = rig.spawn((eight(speed), body()));
        rig.order(unit)
            .follow_path([(37.0, 58.0), (63.0, 58.0), (100.0, 0.0)].map(|point| WorldPos(point.into())));
        rig.steps(60);
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(100.0, 0.0), (1, 0)), "{speed}");
    }
}

#[test]
fn chaser_is_blocked_once_and_goes_on_when_its_quarry_comes_out() {
    let mut rig = cliff();
    let (quarry, unit) = (rig.spawn(placed(200.0, 0.0)), rig.spawn((eight(240.0), body())));
    rig.order(unit).chase(quarry, 10.0);
    rig.steps(90);
    assert_eq!(rig.reports(), (0, 1));
    rig.insert(quarry, placed(0.0, 0.0));
    rig.steps(30);
    assert_near(rig.at(unit), Vec2::new(10.0, 0.0), 0.01);
    assert_eq!(rig.reports(), (1, 1));
}

#[test]
fn steering_slides_along_a_wall_and_is_never_blocked() {
    let mut rig = cliff();
    let unit = rig.spawn((placed(90.0, 0.0), eight(100.0), body()));
    rig.track_while(unit, 60, |order| order.steer(Vec2::ONE));
    assert_near(rig.at(unit), Vec2::new(92.0, 70.71), 0.06);
    assert_eq!(rig.reports(), (0, 0));
}

#[test]
fn game_in_metres_is_blocked_as_one_in_pixels() {
    let mut rig = Rig::default();
    rig.insert_resource(Tolerance::for_pixels_per_unit(100.0));
    wall(&mut rig, placed(1.5, 0.0), 1.0, 10.0);
    let unit = rig.spawn((going(eight(2.4), 0.94, 0.37), SweptCollider::new(Shape::circle(0.08))));
    rig.steps(90);
    assert_near(rig.at(unit), Vec2::new(0.92, 0.37), 0.001);
    assert_eq!(rig.reports(), (0, 1));
}

#[test]
fn smoothed_walker_in_a_fixed_schedule_is_swept_and_blocked_as_any_other() {
    let mut rig = Rig::with(TopDownPlugins::new(FixedPostUpdate)).at_hz(144.0);
    wall(&mut rig, placed(100.5, 0.0), 1.0, 400.0);
    let unit = rig.spawn((going(eight(2000.0), 200.0, 30.0), body(), Smoothed::default()));
    assert!(rig.track(unit, 100).iter().all(|at| at.x <= 92.05));
    assert_near(rig.at(unit), Vec2::new(92.0, 30.0), 0.1);
    assert_eq!(rig.reports(), (0, 1));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn journey_among_random_walls_ends_in_one_report_and_rest(
        set in prop_oneof![(3..17usize).prop_map(|count| Directions::even(count).unwrap()), Just(Directions::any())],
        walls in prop::collection::vec(prop::array::uniform4(0.0..1.0f32), 1..8),
        [x, y] in prop::array::uniform2(-80.0..80.0f32),
        detour in prop::option::of((0.0..200.0f32, -80.0..80.0f32)),
        speed in 200.0..2000.0f32,
        response in prop::sample::select(vec![Response::Slide, Response::Slide, Response::Stop, Response::Bounce(0.5)]),
    ) {
        let (mut rig, goal) = (Rig::default().at_hz(30.0), WorldPos::new(200.0 + x, y));
        for [x, y, angle, length] in walls {
            let at = Vec3::new(70.0 + 160.0 * x, 160.0 * y - 80.0, 0.0);
            wall(&mut rig, turned(180.0 * angle).with_translation(at), 10.0, 10.0 + 100.0 * length);
        }
        let unit = rig.spawn((QuantizedMovement::new(set, speed), body().with_response(response)));
        let path = || detour.map(|point| WorldPos(point.into())).into_iter().chain([goal]);
        rig.track_while(unit, 180, |order| order.follow_path(path()));
        let (arrivals, blocks) = rig.reports();
        prop_assert_eq!(arrivals + blocks, 1);
        prop_assert_eq!(arrivals == 1, rig.at(unit).distance(goal.0) <= 0.05);
        assert_rests(&mut rig, unit, |order| order.follow_path(path()));
    }
}
