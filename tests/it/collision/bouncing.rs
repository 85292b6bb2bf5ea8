//! Bounces, and where they may gain speed.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

fn ball() -> SweptCollider {
    circle(4).with_response(Bounce(1.0))
}

/// Twice the kinetic energy.
fn energy(s: &Stage, balls: &[Entity]) -> f32 {
    balls.iter().map(|&ball| s.velocity(ball).length_squared()).sum()
}

#[test]
fn bounce_scales_only_the_part_along_the_normal() {
    for restitution in [1.0, 0.5, 0.0] {
        everywhere(|s| {
            s.floor();
            let ball = s.launch((0, 14), (600, -1_200), circle(4).with_response(Bounce(restitution)));
            s.step();
            s.assert_velocity(ball, (600, 1_200.0 * restitution));
            s.assert_at(ball, (10, 4.0 + 10.0 * restitution));
        });
    }
}

#[test]
fn bounce_works_on_a_written_transform() {
    both_ways(|s| {
        s.wall(14);
        let ball = s.put((0, 0), circle(4).with_response(Bounce(1.0)));
        s.drive(ball, (30, 6), 1);
        s.assert_at(ball, (-10, 6));
    });
}

#[test]
fn bounce_reflects_off_the_motion_that_the_other_is_left_with() {
    // The paddle's response and speed, and then the ball's speed.
    let rallies = [(Push, -600, -4_200), (Stop, -600, -3_000), (Slide, -600, -3_000), (Slide, 600, -1_800)];
    for (response, paddle_speed, rebound) in rallies {
        everywhere(|s| {
            s.launch((30, 0), (paddle_speed, 0), rect(4, 40).with_response(response));
            let ball = s.launch((0, 0), (3_000, 0), circle(2).with_response(Bounce(1.0)));
            s.step();
            s.assert_velocity(ball, (rebound, 0));
        });
    }
}

#[test]
fn two_bouncers_trade_as_equal_masses_at_the_lower_restitution() {
    for (restitution, speeds) in [(1.0, (-600, 1_800)), (0.5, (0, 1_200)), (0.0, (600, 600))] {
        everywhere(|s| {
            let left = s.launch((0, 0), (1_800, 60), rect(8, 40).with_response(Bounce(1.0)));
            let right = s.launch((28, 0), (-600, -120), rect(8, 8).with_response(Bounce(restitution)));
            s.step();
            s.assert_velocity(left, (speeds.0, 60));
            s.assert_velocity(right, (speeds.1, -120));
        });
    }
}

#[test]
fn bounce_passes_down_a_row_of_resting_boxes_in_one_step() {
    everywhere(|s| {
        let row =
            [0, 10, 20, 30, 40].map(|x| s.launch((x, 0), (0, 0), rect(8, 8).with_response(Bounce(1.0))));
        s.steps(3);
        s.set_velocity(row[0], (1_200, 0));
        s.step();
        row[..4].iter().for_each(|&spent| s.assert_velocity(spent, (0, 0)));
        s.assert_velocity(row[4], (1_200, 0));
        s.assert_at(row[4], (52, 0));
    });
}

#[test]
fn bounce_off_a_resting_slider_is_not_a_trade() {
    everywhere(|s| {
        let idler = s.launch((30, 0), (0, 0), rect(8, 8));
        let ball = s.launch((0, 0), (3_000, 0), circle(2).with_response(Bounce(1.0)));
        s.step();
        s.assert_at(idler, (30, 0));
        s.assert_at(ball, (-2, 0));
    });
}

#[test]
fn ball_that_is_shoved_into_another_trades_with_it() {
    everywhere(|s| {
        s.launch((0, 0), (600, 0), rect(4, 100).with_response(Push));
        let row = [10, 18, 26].map(|x| s.launch((x, 0), (0, 0), rect(8, 8).with_response(Bounce(1.0))));
        s.steps(3);
        row.iter().for_each(|&ball| s.assert_velocity(ball, (1_200, 0)));
    });
}

#[test]
fn being_eased_apart_sets_no_ball_rolling() {
    everywhere(|s| {
        let pile: Vec<_> = (0..12).map(|i| s.launch((i % 4, i / 4), (0, 0), ball())).collect();
        s.steps(30);
        assert_eq!(energy(s, &pile), 0.0);
    });
}

#[test]
fn balls_that_start_in_a_heap_gain_no_energy() {
    everywhere(|s| {
        s.put((0, 0), polyline([(-20, -20), (20, -20), (20, 20), (-20, 20), (-20, -20)]));
        let velocity = |i: i32| Vec2::from_angle(2.4 * i as f32) * 300.0;
        let heap: Vec<_> =
            (0..12).map(|i| s.launch((3 * (i % 4), 3 * (i / 4)), velocity(i), ball())).collect();
        let before = energy(s, &heap);
        s.steps(30);
        assert!(energy(s, &heap) <= 1.001 * before, "{} from {before}", energy(s, &heap));
    });
}

#[test]
fn fastest_bouncers_meet_at_a_finite_speed() {
    let s = &mut Stage::default();
    let [left, _] = [-1.0, 1.0].map(|side| s.launch((20.0 * side, 0), (-3e38 * side, 0), ball()));
    s.step();
    assert_eq!(s.hits_on(left)[0].relative_velocity, Vec2::X * f32::MAX);
}

#[test]
fn body_that_pushes_gains_no_speed_from_a_bounce() {
    everywhere(|s| {
        let tank = s.launch((0, 0), (0, 0), rect(8, 8).with_response(Push));
        s.attach(tank, (10, 0), rect(4, 8).with_response(Bounce(1.0)));
        let ball = s.launch((30, 0), (-1_200, 0), ball());
        s.step();
        s.assert_velocity(tank, (0, 0));
        s.assert_velocity(ball, (1_200, 0));
    });
}
