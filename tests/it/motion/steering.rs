//! Keys and sticks.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::rig::*;

/// The velocity after steering by each vector in turn.
fn velocities(movement: QuantizedMovement, sticks: impl IntoIterator<Item = Vec2>) -> Vec<Vec2> {
    let mut rig = Rig::default();
    let unit = rig.spawn(movement);
    let steer = |stick| {
        rig.order(unit).steer(stick);
        rig.update();
        rig.get::<Velocity>(unit).0
    };
    sticks.into_iter().map(steer).collect()
}

#[test]
fn steering_holds_until_changed() {
    let mut rig = Rig::default();
    let unit = rig.spawn(eight(60.0));
    rig.order(unit).steer(Vec2::NEG_Y);
    rig.steps(10);
    rig.order(unit).steer(Vec2::ZERO);
    rig.steps(10);
    assert_near(rig.at(unit), Vec2::new(0.0, -10.0), 1e-4);
}

#[test]
fn isometric_diagonals_are_shallow_and_no_direction_is_faster() {
    let keys = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
        .map(|key| IVec2::from(key).as_vec2());
    let found = velocities(QuantizedMovement::new(Directions::isometric(), 100.0), keys);
    for (velocity, degrees) in
        found.into_iter().zip([0.0, 26.565, 90.0, 153.435, 180.0, 206.565, 270.0, 333.435])
    {
        assert_near(velocity, toward(degrees) * 100.0, 1e-3);
    }
}

#[test]
fn stick_that_wobbles_across_a_border_does_not_flicker() {
    for (set, border, sides) in [
        (Directions::eight(), 22.5, [0.0, 45.0]),
        (Directions::eight(), -22.5, [-45.0, 0.0]),
        (Directions::rounded(1.0).unwrap(), 30.0, [0.0, 45.0]),
    ] {
        let wobble = [-4.0, 4.0, -1.0, 4.0, 12.0, -4.0, 4.0, -4.0, -12.0].map(|off| toward(border + off));
        let found = velocities(QuantizedMovement::new(set, 1.0), wobble);
        for (velocity, side) in found.into_iter().zip([0, 0, 0, 0, 1, 1, 1, 1, 0]) {
            assert_near(velocity, toward(sides[side]), 1e-5);
        }
    }
}

#[test]
fn stick_along_a_direction_takes_it_however_dense_the_set() {
    let sticks = [0.0, 1.0, 2.0, 1.0].map(toward);
    let found = velocities(QuantizedMovement::new(Directions::even(360).unwrap(), 1.0), sticks);
    found.into_iter().zip(sticks).for_each(|(velocity, stick)| assert_near(velocity, stick, 1e-5));
}

#[test]
fn tilt_sets_the_speed_and_the_dead_zone_does_not_stutter() {
    let found = velocities(
        eight(100.0).with_dead_zone(0.2),
        [0.19, 0.21, 0.19, 0.1, 0.5, 1e30].map(|x| Vec2::new(x, 0.0)),
    );
    for (velocity, speed) in found.into_iter().zip([0.0, 21.0, 19.0, 0.0, 50.0, 100.0]) {
        assert_near(velocity, Vec2::new(speed, 0.0), 1e-3);
    }
}

#[test]
fn steering_takes_up_a_new_set_of_directions() {
    let mut rig = Rig::default();
    let unit = rig.spawn(eight(60.0));
    rig.order(unit).steer(toward(40.0));
    rig.order(unit).set_directions(Directions::four());
    rig.update();
    assert_near(rig.at(unit), Vec2::X, 1e-5);
}
