//! Walls that bend: round rooms, ramps and valleys, whose pieces meet at a slight angle.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{Dice, ensure, for_seeds},
    stage::*,
};

/// A closed ring of corners.
fn ring(radius: f32, count: u8) -> Vec<Vec2> {
    (0..=count).map(|i| radius * Vec2::from_angle(TAU * f32::from(i % count) / f32::from(count))).collect()
}

/// Builds a wall along a line, as one collider or as many. It is solid on the right, if at all.
fn lay_wall(s: &mut Stage, line: &[Vec2], kind: usize) {
    if kind == 0 {
        s.put((0, 0), polyline(line.iter().copied()));
        return;
    }
    for ends in line.windows(2) {
        let (along, out) = (ends[1] - ends[0], -5.0 * (ends[1] - ends[0]).normalize().perp());
        let slab = polygon([Vec2::ZERO, along, along + out, out]);
        s.put(ends[0], if kind == 1 { segment((0, 0), along) } else { slab });
    }
}

#[test]
fn nothing_snags_on_the_wall_of_a_round_room() {
    for_seeds(150, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let corners = ring(60.0, dice.pick(&[24, 32, 64, 128]));
        lay_wall(s, &corners, dice.below(3));
        let hero = s.put((48, 0), SweptCollider::new(dice.solid_shape(7.0)));
        let (pace, press) = (dice.range(0.5, 4.0), dice.range(0.1, 1.0));
        for step in 0..100 {
            let (from, out) = (s.at(hero), s.at(hero).normalize());
            s.drive(hero, pace * (out.perp() + press * out), 1);
            let gained = (s.at(hero) - from).dot(out.perp());
            ensure!(gained > 0.5 * pace, "{gained} of {pace} at {from} in step {step}, {}", s.place);
        }
        Ok(())
    });
}

/// A valley at the origin, and the tip of a wedge that slides into it from the left.
fn valley(s: &mut Stage, dice: &mut Dice, response: Response) -> (Entity, Vec2) {
    let (down, up) = (dice.pick(&[0.0, 0.05, 0.2]), dice.pick(&[0.02, 0.05, 0.2]));
    let line = [Vec2::new(-100.0, 100.0 * down), Vec2::ZERO, Vec2::new(100.0, 100.0 * up)];
    lay_wall(s, &line, dice.below(3));
    let (x, half) = (dice.range(-6.0, -0.1), dice.range(1.0, 8.0));
    let wedge = polygon([(0.0, 0.0), (half, 8.0), (-half, 8.0)]);
    (s.put((x, 0.2 - x * down), wedge.with_response(response)), line[2].normalize())
}

#[test]
fn tip_slides_through_a_shallow_valley() {
    for_seeds(200, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (hero, slope) = valley(s, dice, Slide);
        let by = dice.range(1.0, 4.0) * Vec2::new(1.0, dice.range(-2.0, -0.3));
        s.drive(hero, by, 15);
        let (at, least) = (s.at(hero), 14.0 * by.dot(slope) - 7.0);
        ensure!(at.x > least.max(1.0), "at {at} by {by}, {}", s.place);
        ensure!(slope.perp_dot(at).abs() <= 2.0 * s.slack(), "off the slope at {at}, {}", s.place);
        Ok(())
    });
}

#[test]
fn tip_that_bounces_in_a_shallow_valley_goes_on() {
    for_seeds(200, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (hero, _) = valley(s, dice, Bounce(1.0));
        let aim = Vec2::new(dice.range(-0.2, 0.2), 0.0) - s.at(hero);
        s.set_velocity(hero, 240.0 * aim.normalize());
        s.steps(5);
        let is_slope = |hit: &Hit| hit.normal.y > 0.97;
        ensure!(s.hits_on(hero).iter().all(is_slope), "{:?}, {}", s.hits_on(hero), s.place);
        Ok(())
    });
}

#[test]
fn revolving_door_sweeps_a_box_along_its_round_wall() {
    everywhere(|s| {
        s.put((0, 0), polyline(ring(51.0, 32)));
        let door = s.put((0, 0), rect(100, 4).with_response(Push));
        s.launch((12, 12), (0, 0), rect(6, 6));
        s.step();
        for _ in 0..72 {
            s.turn(door, 10.0);
            s.step();
        }
        assert_eq!(s.crushed, []);
        assert!(s.degrees(door).abs() < 0.1, "{}", s.degrees(door));
    });
}

#[test]
fn nothing_jitters_that_is_pressed_on_a_round_wall() {
    for_seeds(100, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        lay_wall(s, &ring(64.0, dice.pick(&[16, 48, 128])), dice.below(3));
        let solid = if dice.one_in(2) { rect(8, 8) } else { SweptCollider::new(dice.solid_shape(7.0)) };
        let way =
            if dice.one_in(2) { Rot2::degrees(dice.range(-3.0, 3.0)) * Dir2::Y } else { dice.direction() };
        let (hero, by) = (s.put(54.0 * way, solid), dice.pick(&[5.0, 20.0]) * way);
        s.drive(hero, by, 150);
        // It may still be sliding down a side that it faces almost squarely, but not to and fro.
        let (start, mut travel) = (s.at(hero), 0.0);
        for _ in 0..10 {
            let from = s.at(hero);
            s.drive(hero, by, 1);
            travel += s.at(hero).distance(from);
        }
        let wasted = travel - s.at(hero).distance(start);
        ensure!(wasted <= 2.0 * s.slack(), "{wasted} to and fro at {start}, {}", s.place);
        Ok(())
    });
}

/// Anything from a point to a solid.
fn speck(dice: &mut Dice) -> SweptCollider {
    let reach = dice.pick(&[0.02, 0.3, 5.0]);
    let shape = if dice.one_in(3) { Shape::point() } else { dice.shape(reach) };
    SweptCollider::new(shape).with_response(dice.pick(&[Slide, Slide, Push, Bounce(0.0), Bounce(0.5)]))
}

#[test]
fn nothing_slips_out_where_two_walls_share_only_a_corner() {
    for_seeds(400, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let corners = ring(40.0, dice.pick(&[3, 4, 4, 6, 12, 32]));
        lay_wall(s, &corners, dice.below(3));
        let (hero, by) = (s.put(dice.within(8.0), speck(dice)), dice.pick(&[4.0, 90.0]) * dice.direction());
        for step in 0..30 {
            s.drive(hero, by, 1);
            ensure!(s.at(hero).length() < 45.1, "at {} in step {step}, {}", s.at(hero), s.place);
        }
        Ok(())
    });
}

#[test]
fn nothing_slips_down_the_seam_of_a_notch() {
    for_seeds(400, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let [left, right] =
            [-1.0, 1.0].map(|side| Vec2::new(side * 200.0, dice.pick(&[4.0, 60.0, 200.0, 900.0])));
        let keel = Vec2::new(dice.range(-150.0, 150.0), -40.0);
        let notch =
            polygon([Vec2::ZERO, left, Vec2::new(-200.0, -30.0), keel, Vec2::new(200.0, -30.0), right]);
        s.put((0, 0), if dice.one_in(3) { notch.one_way(Dir2::Y) } else { notch });
        let hero = s.put((dice.range(-2.0, 2.0), 40), speck(dice));
        let by = dice.pick(&[4.0, 30.0]) * Vec2::new(dice.range(-0.1, 0.1), -1.0);
        for step in 0..20 {
            s.drive(hero, by, 1);
            ensure!(s.at(hero).y > -5.1, "at {} in step {step}, {}", s.at(hero), s.place);
        }
        Ok(())
    });
}
