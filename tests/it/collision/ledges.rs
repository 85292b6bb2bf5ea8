//! A one-way ledge of many pieces is crossed and stood on as a single one is.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use crate::{
    dice::{Dice, ensure, for_seeds},
    stage::*,
};

/// Lays a ledge from x = 0 to 192 whose top is y = 0, and which may be crossed upward.
fn lay_ledge(s: &mut Stage, dice: &mut Dice, finish: fn(SweptCollider) -> SweptCollider) {
    let (size, kind) = (dice.pick(&[2.0, 16.0]), dice.below(3));
    let xs = (0..=(192.0 / size) as u8).map(|i| size * f32::from(i));
    let tile = polygon([(0.0, 0.0), (0.0, -size), (size, -size), (size, 0.0)]);
    match kind {
        0 => _ = s.put((0, 0), finish(polyline(xs.map(|x| (x, 0.0))).one_way(Dir2::Y))),
        _ => {
            let piece = if kind == 1 { tile } else { segment((0, 0), (size, 0)) };
            xs.for_each(|x| _ = s.put((x, 0), finish(piece.clone().one_way(Dir2::Y))));
        }
    }
}

#[test]
fn ledge_is_crossed_at_any_slant_unreported() {
    for_seeds(200, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let finish = dice.pick(&[core::convert::identity, core::convert::identity, SweptCollider::sensor]);
        lay_ledge(s, dice, finish);
        let (start, by) = (Vec2::new(dice.range(16.0, 32.0), -24.0), Vec2::new(dice.range(0.0, 4.0), 1.0));
        let (hero, steps) = (s.put(start, SweptCollider::new(dice.shape(7.0))), dice.pick(&[1, 8, 32]));
        s.drive(hero, by * 32.0 / steps as f32, steps);
        let error = s.at(hero).distance(start + 32.0 * by);
        ensure!(
            error <= 5.0 * s.slack() && s.hits.is_empty(),
            "{error} off, {} hits, {}",
            s.hits.len(),
            s.place
        );
        Ok(())
    });
}

#[test]
fn ledge_holds_whatever_slides_along_it() {
    for_seeds(200, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        lay_ledge(s, dice, core::convert::identity);
        let (x, by) =
            (dice.range(16.0, 32.0), Vec2::new(dice.range(0.0, 4.0), -dice.pick(&[0.5, 3.0, 20.0])));
        let (hero, turn) = (s.put((x, 8), SweptCollider::new(dice.solid_shape(7.0))), dice.pick(&[0.0, 7.0]));
        for _ in 0..32 {
            s.turn(hero, turn);
            s.drive(hero, by, 1);
        }
        let lost = x + 32.0 * by.x - s.at(hero).x;
        ensure!(
            s.at(hero).y > 0.0 && lost.abs() <= 10.0 * s.slack(),
            "{lost} lost at {}, {}",
            s.at(hero),
            s.place
        );
        Ok(())
    });
}

#[test]
fn body_that_grows_on_a_ledge_is_lifted_onto_it() {
    for_seeds(100, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        lay_ledge(s, dice, core::convert::identity);
        let hero = s.put((dice.range(80.0, 100.0), 8), SweptCollider::new(dice.solid_shape(7.0)));
        s.drive(hero, (0, -3), 4);
        let (from, scale, pace) = (s.at(hero), 1.0 + dice.range(0.1, 1.4).powi(2), dice.pick(&[0.0, 2.0]));
        s.set_scale(hero, (scale, scale));
        s.drive(hero, (pace, -3), 10);
        let off = s.at(hero) - Vec2::new(from.x + 10.0 * pace, scale * from.y);
        ensure!(off.length() <= 5.0 * s.slack(), "{off} off at a scale of {scale}, {}", s.place);
        Ok(())
    });
}

#[test]
fn body_that_turns_under_an_uneven_scale_stays_on_a_ledge() {
    for_seeds(12, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        lay_ledge(s, dice, core::convert::identity);
        let root = s.put((90, 10), Pivot);
        s.set_scale(root, (2, 1));
        let (hero, turn) = (s.attach(root, (0, 0), rect(16, 8)), dice.range(-15.0, 15.0));
        let body = dice.pick(&[root, hero]);
        for _ in 0..30 {
            s.turn(hero, turn);
            s.drive(body, (0, -2), 1);
        }
        ensure!(s.at(hero).y > 3.9, "at {}, {}", s.at(hero), s.place);
        Ok(())
    });
}

#[test]
fn triangle_that_turns_in_a_vee_of_ledges_stays_there() {
    everywhere(|s| {
        _ = [-80, 80].map(|x| s.put((0, 0), segment((0, 0), (x, 80)).one_way(Dir2::Y)));
        let ship = s.put((0, 15), polygon([(5, 0), (-3, 3), (-3, -3)]));
        for _ in 0..130 {
            s.turn(ship, 3.0);
            s.drive(ship, (0, -10), 1);
        }
        assert!(s.at(ship).y > 0.0, "{}", s.at(ship));
    });
}

#[test]
fn body_that_grows_as_it_walks_over_a_seam_stays_on_the_ledge() {
    for_seeds(100, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        lay_ledge(s, dice, core::convert::identity);
        let hero = s.put((dice.range(32.0, 48.0), 4), solids()[dice.below(4)].clone());
        s.drive(hero, (3, -2), 2 + dice.below(4));
        s.set_scale(hero, (1.5, 1.5));
        s.drive(hero, (3, -2), 10);
        ensure!((s.at(hero).y - 6.0).abs() <= s.slack(), "at {}, {}", s.at(hero), s.place);
        Ok(())
    });
}

#[test]
fn body_of_two_colliders_that_grows_on_a_moving_platform_is_lifted() {
    everywhere(|s| {
        let platform = s.launch((0, 0), (30, 0), Pivot);
        for x in [-16, 0, 16] {
            s.attach(platform, (x, -2), rect(16, 4).one_way(Dir2::Y).with_response(Response::Push));
        }
        let hero = s.launch((10, 7), (0, 0), circle(6));
        s.attach(hero, (0, 7), circle(3));
        s.drive(hero, (0, -2), 5);
        s.set_scale(hero, (1.5, 1.5));
        s.drive(hero, (0, -2), 10);
        s.assert_at(hero, (10, 9));
    });
}
