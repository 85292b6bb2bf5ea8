//! Weight decides who gives way.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{observe::warnings_during, stage::*};

fn idle(s: &mut Stage, x: i32, like: &SweptCollider) -> Entity {
    s.launch((x, 0), (0, 0), like.clone())
}

#[test]
fn row_shares_its_motion_in_inverse_proportion_to_weight() {
    for response in [Slide, Push] {
        for (count, speed) in [(1, 90), (2, 72), (9, 30), (37, 9)] {
            everywhere(|s| {
                let like = rect(8, 8).with_response(response);
                let walker = s.launch((0, 0), (120, 0), like.clone().with_weight(3.0));
                let row: Vec<_> =
                    (1..=count).map(|i| idle(s, 8 * i, &like.clone().with_weight(1.0))).collect();
                s.steps(30);
                assert_near(s.at(walker), (0.5 * speed as f32, 0), 4.0 * s.slack());
                assert_near(s.at(row[0]) - s.at(walker), (8, 0), 2.0 * s.slack());
                s.assert_velocity(walker, (120, 0));
                assert_eq!(
                    (s.met(walker), s.velocity(row[0]), s.crushed.len()),
                    (vec![row[0]], Vec2::ZERO, 0)
                );
            });
        }
    }
}

#[test]
fn share_begins_at_the_moment_of_impact_at_any_speed() {
    both_ways(|s| {
        let heavy = s.put((0, 0), rect(8, 8).with_weight(3.0));
        let row = [108, 146].map(|x| idle(s, x, &rect(8, 8).with_weight(1.0)));
        s.drive(heavy, (240, 0), 1);
        // 100 alone, 30 of the next 40 with one, and 60 of the last 100 with both.
        s.assert_at(heavy, (190, 0));
        s.assert_at(row[1], (206, 0));
    });
}

#[test]
fn nothing_keeps_the_pace_that_it_was_given() {
    both_ways(|s| {
        let (walker, other) =
            (s.put((0, 0), circle(4).with_weight(1.0)), idle(s, 8, &circle(4).with_weight(1.0)));
        s.drive(walker, (2, 0), 1);
        s.steps(5);
        s.assert_at(other, (9, 0));
    });
}

#[test]
fn heavier_wins_head_on() {
    everywhere(|s| {
        let heavy = s.launch((0, 0), (60, 0), rect(8, 8).with_weight(3.0));
        s.launch((8, 0), (-60, 0), rect(8, 8).with_weight(1.0));
        s.steps(20);
        assert_near(s.at(heavy), (10, 0), 3.0 * s.slack());
    });
}

#[test]
fn responses_alone_decide_unless_both_have_a_weight_and_are_alike() {
    let (bare, weighed) = (rect(8, 8), |weight| rect(8, 8).with_weight(weight));
    for (walker, other, x) in [
        (weighed(9.0), bare.clone(), 0),
        (bare.clone(), weighed(0.1), 0),
        (weighed(9.0), weighed(1.0).with_response(Push), 0),
        (weighed(9.0), weighed(1.0).with_response(Stop), 0),
        (weighed(9.0).with_response(Push), bare.clone().with_response(Push), 0),
        (weighed(1.0).with_response(Push), weighed(99.0), 20),
    ] {
        here_and_there(|s| {
            let (walker, _) = (s.launch((0, 0), (120, 0), walker.clone()), idle(s, 8, &other));
            s.steps(10);
            assert_near(s.at(walker), (x, 0), 2.0 * s.slack());
        });
    }
}

#[test]
fn wall_stops_any_weight_and_weight_crushes_nobody() {
    for response in [Slide, Push] {
        everywhere(|s| {
            let (like, _wall) = (rect(8, 8).with_response(response), s.wall(40));
            let giant = s.launch((0, 0), (120, 0), like.clone().with_weight(1e9));
            let row = [10, 20].map(|x| idle(s, x, &like.clone().with_weight(1e-3)));
            s.steps(60);
            s.assert_at(row[1], (36, 0));
            assert_near(s.at(giant), (20, 0), 3.0 * s.slack());
            assert_eq!(s.crushed, []);
        });
    }
}

/// How far a hero gets in two seconds from the middle of a ring that presses on him.
fn way_out_of_ring(s: &mut Stage, hero: SweptCollider, turn: f32, weight: f32) -> f32 {
    let hero = s.launch((0, 0), (0, 0), hero.with_weight(4.0));
    let spot = |i: u8| 40.0 * Vec2::from_angle(0.1 + f32::from(i) * std::f32::consts::TAU / 12.0);
    let ring: Vec<_> = (0..12).map(|i| s.launch(spot(i), (0, 0), circle(6).with_weight(weight))).collect();
    for step in 0..150 {
        for &enemy in &ring {
            s.set_velocity(enemy, 60.0 * (s.at(hero) - s.at(enemy)).normalize());
        }
        s.set_velocity(hero, (if step < 30 { 0 } else { 120 }, 0));
        s.turn(hero, turn);
        s.step();
    }
    s.at(hero).x
}

#[test]
fn ringed_hero_shoulders_through_light_enemies_and_not_through_heavy_ones() {
    for (hero, turn) in [(circle(16), 0.0), (rect(24, 24), 0.0), (rect(24, 24), 1.0)] {
        here_and_there(|s| {
            let x = way_out_of_ring(s, hero.clone(), turn, 1.0);
            assert!(x > 60.0, "{x}, as he turns by {turn}");
        });
    }
    here_and_there(|s| {
        let x = way_out_of_ring(s, circle(16), 0.0, 100.0);
        assert!(x.abs() < 10.0, "{x}");
    });
}

#[test]
fn big_pusher_moves_a_small_one() {
    everywhere(|s| {
        let boss = s.launch((0, 0), (60, 0), circle(48).with_response(Push).with_weight(9.0));
        idle(s, 62, &circle(14).with_response(Push).with_weight(1.0));
        s.steps(20);
        assert_near(s.at(boss), (18, 0), 4.0 * s.slack());
    });
}

#[test]
fn body_of_several_colliders_shares_by_the_one_that_touches() {
    everywhere(|s| {
        let cart = s.launch((0, 0), (120, 0), Pivot);
        _ = [-8, 0].map(|x| s.attach(cart, (x, 0), rect(8, 8).with_weight(3.0)));
        idle(s, 8, &rect(8, 8).with_weight(1.0));
        s.steps(20);
        assert_near(s.at(cart), (30, 0), 4.0 * s.slack());
    });
}

#[test]
fn weight_can_be_changed_while_the_game_runs() {
    let s = &mut Stage::default();
    let (walker, other) = (s.launch((0, 0), (120, 0), rect(8, 8).with_weight(1.0)), idle(s, 8, &rect(8, 8)));
    s.steps(10);
    s.collider(other).set_weight(Some(1.0));
    s.steps(10);
    s.assert_at(walker, (10, 0));
}

#[test]
fn weight_out_of_range_is_ignored_with_one_warning() {
    for weight in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let s = &mut Stage::default();
        let walker = s.launch((0, 0), (120, 0), rect(8, 8).with_weight(weight));
        idle(s, 8, &rect(8, 8).with_weight(1.0));
        let warnings = warnings_during(|| s.steps(5));
        assert!(
            matches!(&warnings[..], [one] if one.contains(&format!("{walker} has a weight"))),
            "{warnings:?}"
        );
        s.assert_at(walker, (0, 0));
    }
}
