//! Acceleration and braking.

use bevy::prelude::*;
use bevy_topdown::prelude::*;
use proptest::prelude::*;

use super::rig::*;

fn eased() -> QuantizedMovement {
    eight(200.0).with_acceleration(400.0).with_braking(200.0)
}

#[test]
fn ramps_are_exact_at_any_frame_rate_and_along_a_path() {
    for hz in [4, 30, 144] {
        let mut rig = Rig::default().at_hz(hz as f64);
        let unit = rig.spawn(eased());
        rig.order(unit).follow_path([100.0, 200.0, 240.0, 250.0].map(|x| WorldPos::new(x, 0.0)));
        let track = rig.track(unit, 2 * hz + 1);
        for (half_seconds, x) in [(1, 50.0), (2, 150.0), (3, 225.0), (4, 250.0)] {
            assert_near(track[half_seconds * hz / 2 - 1], Vec2::new(x, 0.0), 5e-3);
        }
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(250.0, 0.0), (1, 0)));
    }
}

#[test]
fn released_stick_coasts_to_a_halt_and_a_reversal_starts_from_rest() {
    let mut rig = Rig::default();
    let unit = rig.spawn(eased());
    rig.track_while(unit, 60, |order| order.steer(Vec2::X));
    rig.track_while(unit, 30, |order| order.steer(Vec2::NEG_X));
    assert_near(rig.at(unit), Vec2::new(100.0, 0.0), 1e-2);
    rig.track_while(unit, 70, |order| order.steer(Vec2::ZERO));
    assert_near(rig.at(unit), Vec2::ZERO, 1e-2);
    assert!(rig.order(unit).is_idle());
}

#[test]
fn destination_too_near_to_brake_for_is_not_overshot() {
    let mut rig = Rig::default();
    let unit = rig.spawn(going(eased(), 1000.0, 0.0));
    rig.steps(60);
    rig.order(unit).go_to(WorldPos::new(160.0, 0.0));
    assert!(rig.track(unit, 10).iter().all(|at| at.x <= 160.0));
    assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(160.0, 0.0), (1, 0)));
}

#[test]
fn bad_rates_give_one_warning_and_change_speed_at_once() {
    for rate in [0.0, -1.0, f32::NAN] {
        let mut rig = Rig::default();
        let unit = rig.spawn(going(eight(60.0).with_acceleration(rate).with_braking(rate), 5.0, 0.0));
        assert_one_warning(&mut rig, unit, |_| {});
        assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(5.0, 0.0), (1, 0)));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn eased_arrival_is_exact_and_never_too_fast(
        [acceleration, braking] in prop::array::uniform2(prop::option::of(prop_oneof![300.0..5000.0f32, Just(f32::INFINITY)])),
        [x, y] in prop::array::uniform2(-200.0..200.0f32),
    ) {
        let (mut rig, mut movement) = (Rig::default().at_hz(20.0), going(eight(300.0), x, y));
        movement.set_acceleration(acceleration);
        movement.set_braking(braking);
        let unit = rig.spawn(movement);
        let track = rig.track(unit, 42);
        prop_assert!(track.windows(2).all(|pair| pair[0].distance(pair[1]) < 15.002));
        prop_assert_eq!((rig.at(unit), rig.reports()), (Vec2::new(x, y), (1, 0)));
    }
}
