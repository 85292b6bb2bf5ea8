//! Orders that are repeated, replaced, queued or wrong; chasing; knockback.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::rig::*;

const GOAL: WorldPos = WorldPos::new(100.0, 40.0);
const SQUARE: [WorldPos; 4] =
    [WorldPos::new(22.0, 0.0), WorldPos::new(22.0, 22.0), WorldPos::new(0.0, 22.0), WorldPos::new(0.0, 0.0)];

#[test]
fn orders_given_every_frame_walk_the_same_path_and_arrive_once() {
    let repeats: [fn(&mut QuantizedMovement); 4] = [
        |_| {},
        |order| order.steer(Vec2::ZERO),
        |order| order.steer(Vec2::splat(0.03)),
        |order| order.go_to(GOAL),
    ];
    let tracks = repeats.map(|repeat| {
        let mut rig = Rig::default();
        let unit = rig.spawn(going(eight(300.0), GOAL.0.x, GOAL.0.y));
        let track = rig.track_while(unit, 40, repeat);
        assert_eq!((rig.at(unit), rig.reports()), (GOAL.0, (1, 0)));
        track
    });
    assert!(tracks.iter().all(|track| *track == tracks[0]));
}

#[test]
fn destination_that_trembles_keeps_the_leg_and_arrives_once() {
    let (mut rig, mut tremble) = (Rig::default(), 0.01);
    let unit = rig.spawn(eight(300.0));
    let track = rig.track_while(unit, 40, |order| {
        tremble = -tremble;
        order.go_to(GOAL + Vec2::new(tremble, 0.0));
    });
    assert!(track[..11].iter().all(|at| at.y == 0.0));
    assert_eq!(rig.reports(), (1, 0));
}

#[test]
fn same_destination_is_a_new_journey_from_somewhere_else() {
    let mut rig = Rig::default();
    let unit = rig.spawn(eight(1e5));
    for arrivals in 1..=3 {
        rig.insert(unit, placed(0.0, 0.0));
        rig.track_while(unit, 3, |order| order.go_to(GOAL));
        assert_eq!((rig.at(unit), rig.reports()), (GOAL.0, (arrivals, 0)));
    }
}

#[test]
fn destination_under_its_feet_is_an_arrival() {
    let mut rig = Rig::default();
    let unit = rig.spawn(going(eight(60.0), 0.0, 0.0));
    rig.steps(3);
    assert_eq!((rig.at(unit), rig.reports()), (Vec2::ZERO, (1, 0)));
}

#[test]
fn steering_or_stopping_cancels_the_destination() {
    let cancels: [fn(&mut QuantizedMovement); 3] =
        [|order| order.steer(Vec2::Y), QuantizedMovement::stop, |order| order.follow_path([])];
    for cancel in cancels {
        let mut rig = Rig::default();
        let unit = rig.spawn(going(eight(60.0), 20.0, 0.0));
        rig.steps(5);
        cancel(&mut rig.order(unit));
        rig.track_while(unit, 30, |order| order.steer(Vec2::ZERO));
        assert_near(rig.at(unit), Vec2::new(5.0, 0.0), 1e-4);
        assert!(rig.reports() == (0, 0) && rig.order(unit).is_idle());
    }
}

#[test]
fn order_given_after_the_move_is_not_ended_by_the_old_arrival() {
    let mut rig = Rig::default();
    let redirect = |mut order: Single<&mut QuantizedMovement>| order.go_to(GOAL);
    rig.add_systems(PostUpdate, redirect.after(TopDownSystems::Collide).before(TopDownSystems::Notify));
    let unit = rig.spawn(going(eight(600.0), 1.0, 0.0));
    rig.steps(20);
    assert_eq!((rig.at(unit), rig.reports()), (GOAL.0, (1, 0)));
}

#[test]
fn path_loses_no_time_at_its_waypoints_and_arrives_once() {
    for (hz, repeats) in [(10, false), (60, false), (60, true), (144, true)] {
        let mut rig = Rig::default().at_hz(hz as f64);
        let unit = rig.spawn(eight(50.0));
        rig.order(unit).follow_path(SQUARE);
        let track = rig.track_while(unit, 3 * hz, |order| _ = repeats.then(|| order.follow_path(SQUARE)));
        assert_near(track[hz - 1], Vec2::new(16.0, 22.0), 1e-3);
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::ZERO, (1, 0)));
    }
}

#[test]
fn path_given_again_on_arrival_is_a_patrol() {
    let mut rig = Rig::default();
    rig.add_observer(|_: On<Arrived>, mut order: Single<&mut QuantizedMovement>| order.follow_path(SQUARE));
    let unit = rig.spawn(eight(528.0));
    rig.order(unit).follow_path(SQUARE);
    rig.steps(35);
    assert_eq!(rig.reports(), (3, 0));
}

#[test]
fn path_may_repeat_points_and_be_walked_in_one_step() {
    let mut rig = Rig::default();
    let unit = rig.spawn(eight(1e6));
    rig.order(unit).follow_path(SQUARE.into_iter().flat_map(|point| [point; 3]).chain([GOAL]));
    rig.update();
    assert_eq!((rig.at(unit), rig.reports()), (GOAL.0, (1, 0)));
}

#[test]
fn bad_order_gives_one_warning_and_leaves_the_old_one() {
    let bad_orders: [fn(&mut QuantizedMovement); 7] = [
        |order| order.go_to(WorldPos(Vec2::NAN)),
        |order| order.queue(WorldPos(Vec2::INFINITY)),
        |order| order.head_toward(WorldPos(Vec2::NAN)),
        |order| order.steer(Vec2::new(1.0, f32::NAN)),
        |order| order.follow_path([GOAL, WorldPos(Vec2::NAN)]),
        |order| order.follow_path(SQUARE.into_iter().cycle()),
        |order| order.knock_back(Vec2::X, f32::NAN),
    ];
    for bad_order in bad_orders {
        let mut rig = Rig::default();
        let unit = rig.spawn(going(eight(60.0), 4.0, 0.0));
        assert_one_warning(&mut rig, unit, |rig| bad_order(&mut rig.order(unit)));
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(4.0, 0.0), (1, 0)));
    }
}

#[test]
fn heading_snaps_the_bearing_once_and_keeps_going() {
    let mut rig = Rig::default();
    let unit = rig.spawn(eight(60.0));
    rig.order(unit).head_toward(WorldPos::new(10.0, 7.0));
    rig.track_while(unit, 100, |order| order.steer(Vec2::ZERO));
    assert_near(rig.at(unit), toward(45.0) * 100.0, 1e-3);
}

#[test]
fn chaser_stops_at_its_distance_and_arrives_each_time_it_catches_up() {
    let mut rig = Rig::default();
    let (quarry, unit) = (rig.spawn(placed(100.0, 40.0)), rig.spawn(eight(300.0)));
    for (arrivals, at) in [(1, Vec2::new(100.0, 40.0)), (2, Vec2::new(-30.0, 90.0))] {
        rig.insert(quarry, placed(at.x, at.y));
        rig.track_while(unit, 40, |order| order.chase(quarry, 25.0));
        assert!((rig.at(unit).distance(at) - 25.0).abs() < 1e-3);
        assert_eq!((rig.get::<Velocity>(unit).0, rig.reports()), (Vec2::ZERO, (arrivals, 0)));
    }
}

#[test]
fn chaser_keeps_up_with_a_slower_quarry_even_if_it_brakes() {
    for movement in [eight(300.0), eight(300.0).with_braking(400.0).with_acceleration(900.0)] {
        let mut rig = Rig::default();
        let quarry = rig.spawn((placed(60.0, 0.0), Velocity(Vec2::new(80.0, 35.0))));
        let unit = rig.spawn(movement);
        rig.order(unit).chase(quarry, 20.0);
        rig.steps(200);
        assert!((rig.at(unit).distance(rig.at(quarry)) - 20.0).abs() < 1e-2);
        assert_eq!(rig.reports(), (1, 0));
    }
}

#[test]
fn chaser_of_a_despawned_quarry_is_blocked_once_and_rests() {
    let mut rig = Rig::default();
    let (quarry, unit) = (rig.spawn(placed(100.0, 0.0)), rig.spawn(eight(60.0)));
    rig.track_while(unit, 5, |order| order.chase(quarry, 0.0));
    rig.world_mut().despawn(quarry);
    rig.track_while(unit, 5, |order| order.chase(quarry, 0.0));
    assert_near(rig.at(unit), Vec2::new(5.0, 0.0), 1e-4);
    assert!(rig.reports() == (0, 1) && rig.order(unit).is_idle());
}

#[test]
fn chaser_is_blocked_once_for_each_quarry_that_it_loses() {
    let mut rig = Rig::default();
    let unit = rig.spawn(eight(60.0));
    for lost in 1..=2 {
        let quarry = rig.spawn(placed(100.0, 0.0));
        rig.world_mut().despawn(quarry);
        rig.track_while(unit, 3, |order| order.chase(quarry, 0.0));
        assert_eq!(rig.reports(), (0, lost));
    }
}

#[test]
fn thousands_face_walk_and_chase_as_a_few_do() {
    let play = |count: usize| {
        let mut rig = Rig::default();
        let quarry = rig.spawn(placed(100.0, 70.0));
        let spawn = |index| {
            let mut movement = QuantizedMovement::new(Directions::eight(), 300.0);
            match index % 3 {
                0 => movement.go_to(WorldPos(Vec2::new(30.0, 10.0))),
                1 => movement.chase(quarry, 5.0),
                _ => movement.steer(Vec2::NEG_Y),
            }
            rig.spawn((
                movement,
                if index % 2 == 0 { FaceTarget::entity(quarry) } else { FaceTarget::travel() },
            ))
        };
        let units: Vec<_> = (0..count).map(spawn).collect();
        rig.steps(10);
        (units.iter().map(|&unit| (rig.at(unit), rig.degrees(unit))).collect::<Vec<_>>(), rig.reports())
    };
    let ((few, _), (many, reports)) = (play(6), play(3_000));
    assert!(few.iter().all(|&(at, degrees)| at != Vec2::ZERO && degrees != 0.0), "{few:?}");
    assert!(many.chunks(6).all(|six| six == few) && reports == (1_000, 0));
}

#[test]
fn knockback_fades_off_the_set_and_then_the_order_goes_on() {
    for hz in [30, 60, 144] {
        let mut rig = Rig::default().at_hz(hz as f64);
        let unit = rig.spawn(going(QuantizedMovement::new(Directions::four(), 100.0), 100.0, 0.0));
        rig.order(unit).knock_back(Vec2::new(-300.0, 100.0), 0.22);
        let track = rig.track(unit, 2 * hz);
        assert!(track[0].length() > track[1].distance(track[0]));
        assert_near(track[hz / 2 - 1], Vec2::new(-33.0 + 28.0, 11.0), 1e-3);
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(100.0, 0.0), (1, 0)));
    }
}
