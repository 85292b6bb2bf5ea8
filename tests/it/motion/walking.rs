//! Going to a destination in two straight legs.

use bevy::prelude::*;
use bevy_topdown::prelude::*;
use proptest::prelude::*;

use super::rig::*;

fn walk_alone() -> Rig {
    Rig::with(QuantizedMovementPlugin::default())
}

fn strides(track: &[Vec2]) -> Vec<Vec2> {
    track.windows(2).map(|pair| pair[1] - pair[0]).filter(|stride| stride.length() > 0.0).collect()
}

#[test]
fn last_step_is_short_and_arrives_once() {
    let mut rig = walk_alone();
    let unit = rig.spawn(going(eight(300.0), 12.0, 0.0));
    for (x, reports) in [(5.0, (0, 0)), (10.0, (0, 0)), (12.0, (1, 0)), (12.0, (1, 0))] {
        rig.update();
        assert_near(rig.at(unit), Vec2::new(x, 0.0), 1e-4);
        assert_eq!(rig.reports(), reports);
    }
    assert_eq!((rig.at(unit), rig.get::<Velocity>(unit).0), (Vec2::new(12.0, 0.0), Vec2::ZERO));
}

#[test]
fn one_turn_and_the_same_place_at_any_frame_rate() {
    for hz in [7, 30, 60, 144, 1000] {
        let mut rig = walk_alone().at_hz(hz as f64);
        let unit = rig.spawn(going(eight(240.0), 300.0, 100.0));
        let route = rig.order(unit).planned_route(WorldPos::default(), Tolerance::default());
        assert!(
            route.len() == 2 && (route[0].0.length() + route[0].distance(route[1]) - 341.42).abs() < 0.005
        );

        let track = rig.track(unit, 2 * hz);
        assert_near(track[hz - 1], Vec2::new(200.0, 0.0) + toward(45.0) * 40.0, 1e-3);
        assert!(track.iter().all(|at| at.y == 0.0 || (at.x - at.y - 200.0).abs() < 1e-3));
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(300.0, 100.0), (1, 0)));
    }
}

#[test]
fn game_chooses_the_first_leg() {
    use FirstLeg::*;
    for (first, degrees) in [
        (Longer, 45.0),
        (Shorter, 90.0),
        (Straight, 90.0),
        (Diagonal, 45.0),
        (Horizontal, 45.0),
        (Vertical, 90.0),
    ] {
        let mut rig = walk_alone();
        let unit = rig.spawn(going(eight(60.0).with_first_leg(first), 100.0, 120.0));
        rig.update();
        assert_near(rig.at(unit), toward(degrees), 1e-5);
    }
}

#[test]
fn any_direction_goes_straight() {
    let mut rig = walk_alone();
    let unit = rig.spawn(going(QuantizedMovement::new(Directions::any(), 60.0), 30.0, -40.0));
    assert_near(rig.track(unit, 25)[24], Vec2::new(15.0, -20.0), 1e-4);
    rig.steps(25);
    assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(30.0, -40.0), (1, 0)));
}

#[test]
fn set_that_cannot_reach_goes_as_near_as_it_can_and_is_blocked_once() {
    for (count, destination, nearest, reports) in [
        (2, Vec2::new(-50.0, 30.0), -50.0, (0, 1)),
        (2, Vec2::new(0.0, 30.0), 0.0, (0, 1)),
        (1, Vec2::new(-50.0, 0.0), 0.0, (0, 1)),
        (2, Vec2::new(-50.0, 0.0), -50.0, (1, 0)),
    ] {
        let mut rig = walk_alone();
        let unit = rig.spawn(QuantizedMovement::new(Directions::even(count).unwrap(), 300.0));
        rig.track_while(unit, 40, |order| order.go_to(WorldPos(destination)));
        assert_near(rig.at(unit), Vec2::new(nearest, 0.0), 1e-4);
        assert_eq!(rig.reports(), reports);
    }
}

#[test]
fn walker_keeps_its_line_and_its_speed_far_from_the_origin() {
    let (mut rig, start) = (walk_alone(), Vec2::new(100_000.0, -70_000.0));
    let movement = |speed| {
        going(QuantizedMovement::new(Directions::isometric(), speed), start.x + 400.0, start.y + 200.0)
    };
    let [fast, slow] = [100.0, 0.1].map(|speed| rig.spawn((placed(start.x, start.y), movement(speed))));
    rig.steps(240);
    assert_near(rig.at(fast) - start, toward(26.565) * 400.0, 0.01);
    assert_near(rig.at(slow) - start, toward(26.565) * 0.4, 0.01);
}

#[test]
fn enormous_speeds_and_distances_are_legal() {
    let mut rig = walk_alone();
    let sprinter = rig.spawn(going(eight(1e9), 300.0, 100.0));
    let pilgrims = [1e9, 1e30, f32::MAX].map(|far| rig.spawn(going(eight(60.0), far, far / 8.0)));
    rig.steps(3);
    assert_eq!((rig.at(sprinter), rig.reports()), (Vec2::new(300.0, 100.0), (1, 0)));
    pilgrims.into_iter().for_each(|pilgrim| assert_near(rig.at(pilgrim), Vec2::new(3.0, 0.0), 1e-4));
}

#[test]
fn child_walks_in_the_world_under_any_parent() {
    for parent in awkward_parents() {
        let mut rig = walk_alone();
        let parent = rig.spawn(parent);
        let unit = rig.spawn((ChildOf(parent), going(eight(300.0), 107.0, 21.0)));
        assert_near(strides(&rig.track(unit, 30))[0], Vec2::new(5.0, 0.0), 1e-3);
        assert_near(rig.at(unit), Vec2::new(107.0, 21.0), 1e-3);
        assert_eq!(rig.reports(), (1, 0));
    }
}

#[test]
fn slowed_time_slows_and_paused_time_stops() {
    let mut rig = walk_alone();
    let unit = rig.spawn(going(eight(60.0), 100.0, 0.0));
    rig.clock().set_relative_speed(0.25);
    rig.steps(8);
    rig.clock().pause();
    rig.steps(8);
    assert_near(rig.at(unit), Vec2::new(2.0, 0.0), 1e-4);
    rig.clock().unpause();
    rig.steps(4);
    assert_near(rig.at(unit), Vec2::new(3.0, 0.0), 1e-4);
}

#[test]
fn changing_the_settings_keeps_the_order() {
    let mut rig = walk_alone();
    let unit = rig.spawn(going(eight(60.0), 100.0, 100.0));
    rig.steps(10);
    rig.order(unit).set_directions(Directions::four());
    rig.order(unit).set_speed(600.0);
    let stride = strides(&rig.track(unit, 30))[0].abs();
    assert_near(Vec2::new(stride.max_element(), stride.min_element()), Vec2::new(10.0, 0.0), 1e-4);
    assert_eq!((rig.at(unit), rig.reports()), (Vec2::splat(100.0), (1, 0)));
}

#[test]
fn replacing_or_removing_the_component_leaves_the_entity_at_rest() {
    let mut rig = walk_alone();
    let units = [(); 2].map(|()| rig.spawn(going(eight(60.0), 100.0, 0.0)));
    rig.steps(2);
    rig.insert(units[0], eight(60.0));
    rig.world_mut().entity_mut(units[1]).remove::<QuantizedMovement>();
    rig.steps(2);
    units.into_iter().for_each(|unit| assert_near(rig.at(unit), Vec2::new(2.0, 0.0), 1e-4));
    rig.insert(units[1], Velocity(Vec2::new(0.0, 60.0)));
    rig.update();
    assert_near(rig.at(units[1]), Vec2::new(2.0, 1.0), 1e-4);
}

#[test]
fn bad_speed_gives_one_warning_and_stands_still() {
    for speed in [f32::NAN, -5.0, f32::INFINITY] {
        let mut rig = walk_alone();
        let unit = rig.spawn(going(eight(speed), 10.0, 3.0));
        assert_one_warning(&mut rig, unit, |_| {});
        assert_eq!(
            (rig.at(unit), rig.get::<Velocity>(unit).0, rig.reports()),
            (Vec2::ZERO, Vec2::ZERO, (0, 0))
        );
    }
}

#[test]
fn speed_of_zero_waits_with_its_order() {
    let mut rig = walk_alone();
    let unit = rig.spawn(going(eight(0.0), 10.0, 3.0));
    rig.steps(60);
    assert_eq!((rig.at(unit), rig.reports()), (Vec2::ZERO, (0, 0)));
    rig.order(unit).set_speed(6000.0);
    rig.update();
    assert_eq!(rig.reports(), (1, 0));
}

/// The length of the shortest way on the set, by trying every pair of its directions.
fn shortest(set: &[Dir2], offset: Vec2) -> Option<f64> {
    let offset = offset.as_dvec2();
    let pairs = set.iter().flat_map(|a| set.iter().map(|b| (a.as_dvec2(), b.as_dvec2())));
    let legs = pairs.map(|(a, b)| {
        (offset.perp_dot(b) / a.perp_dot(b), a.perp_dot(offset) / a.perp_dot(b), a.perp_dot(b))
    });
    legs.filter(|&(a, b, sine)| a >= 0.0 && b >= 0.0 && sine > 1e-4).map(|(a, b, _)| a + b).reduce(f64::min)
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_leg_lies_on_the_set_and_arrival_is_exact(
        set in any_set(),
        [x, y, to_x, to_y] in prop::array::uniform4(-500.0..500.0f32),
        steps in 3..20usize,
    ) {
        let (from, to, mut rig) = (Vec2::new(x, y), Vec2::new(to_x, to_y), walk_alone());
        let length = shortest(set.as_slice(), to - from);
        let stride = length.unwrap_or(1500.0) as f32 / (steps as f32 - 0.5);
        let unit = rig.spawn((placed(x, y), going(QuantizedMovement::new(set.clone(), stride * 60.0), to_x, to_y)));
        let track = [vec![from], rig.track(unit, steps)].concat();
        if length.is_none() {
            prop_assert_eq!(rig.reports(), (0, 1));
            return Ok(());
        }
        prop_assert_eq!((rig.at(unit), rig.reports()), (to, (1, 0)));
        prop_assert_ne!(track[steps - 1], to);

        let along = |stride: &Vec2| set.as_slice().iter().position(|d| d.dot(*stride) > 0.0 && d.perp_dot(*stride).abs() < 2e-3 + 1e-5 * stride.length());
        let mut legs: Vec<_> = strides(&track).iter().map(along).collect();
        prop_assert!(legs.iter().filter(|leg| leg.is_none()).count() <= 1, "only the step round the corner is off the set");
        legs.retain(Option::is_some);
        legs.dedup();
        prop_assert!(legs.len() <= 2, "{:?}", legs);
    }
}
