//! A body that keeps pressing on something keeps touching it, even as it turns.

use bevy::prelude::*;
use bevy_topdown::{Contacts, prelude::Response::*};

use crate::{
    dice::{ensure, for_seeds},
    stage::*,
};

#[test]
fn hero_who_turns_as_he_leans_on_something_hits_it_once() {
    for_seeds(60, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let floor = s.floor();
        s.give_velocity_if(dice.one_in(3), floor);
        let shapes = [rect(12, 12), capsule((-6, 0), (6, 0), 6), solids()[3].clone()];
        let hero = s.put((0, 12), shapes[dice.below(3)].clone());
        let (turn, along) = (dice.range(-15.0, 15.0), dice.range(-3.0, 3.0));
        for _ in 0..60 {
            s.turn(hero, turn);
            s.drive(hero, (along, -3), 1);
        }
        ensure!(s.met(hero) == [floor], "{} hits at {turn}° a step, {}", s.met(hero).len(), s.place);
        ensure!((s.at(hero).x - 60.0 * along).abs() < 1.0, "at {}, not {}", s.at(hero), 60.0 * along);
        Ok(())
    });
}

#[test]
fn hero_who_turns_as_he_leans_into_a_corner_parts_from_neither_wall() {
    for_seeds(30, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let half = dice.pick(&[30.0_f32, 45.0, 60.0]).to_radians();
        _ = [half, -half].map(|angle| s.put((0, 0), segment((0, 0), 300.0 * Vec2::from_angle(angle))));
        let hero = s.put((20, 0), rect(12, 12));
        let (turn, pace) = (dice.range(-10.0, 10.0), dice.range(4.0, 7.0));
        for _ in 0..60 {
            s.turn(hero, turn);
            s.drive(hero, (-pace, 0), 1);
        }
        ensure!(
            (s.met(hero).len(), s.left(hero)) == (2, vec![]),
            "{:?} at {turn}°, {}",
            s.met(hero),
            s.place
        );
        Ok(())
    });
}

#[test]
fn hero_who_turns_as_he_leans_on_a_pusher_hits_it_once() {
    for pace in [-30, 0, 30] {
        everywhere(|s| {
            let wall = s.launch((18, 0), (pace, 0), rect(20, 400).with_response(Push));
            let hero = s.launch((0, 0), (180, 0), rect(16, 16));
            for _ in 0..60 {
                s.step();
                s.turn(hero, 3.0);
            }
            assert_eq!(s.met(hero), [wall]);
            assert_near(s.at(wall), (18 + pace, 0), 10.0 * s.slack());
        });
    }
}

#[test]
fn hero_who_leans_along_tiles_always_touches_one() {
    for (solid, turn, pace) in [(rect(8, 8), -1.5, 2), (solids()[2].clone(), 0.0, 3), (circle(4), 0.0, 11)] {
        everywhere(|s| {
            let tiles = s.tiles(30, 0);
            let hero = s.put((8, 5), solid.clone());
            for step in 0..40 {
                s.turn(hero, turn);
                s.drive(hero, (pace, -2), 1);
                assert!(s.app.world().resource::<Contacts>().of(hero).next().is_some(), "in step {step}");
            }
            let met = s.met(hero);
            assert_eq!(met, tiles[..met.len()]);
            s.hits_on(hero).iter().for_each(|hit| assert_near(*hit.normal, (0, 1), 0.2));
        });
    }
}

#[test]
fn pusher_that_walks_into_a_pinned_crate_keeps_its_aim() {
    everywhere(|s| {
        s.wall(50);
        let pinned = s.launch((40, 0), (0, 0), rect(20, 60));
        let hero = s.put((21, 0), rect(16, 16).with_response(Push));
        s.step();
        for _ in 0..40 {
            s.turn(hero, 3.0);
            s.drive(hero, (2, 0), 1);
        }
        assert!((s.degrees(hero) - 120.0).abs() < 0.1, "{}", s.degrees(hero));
        s.assert_at(pinned, (40, 0));
        assert_eq!(s.crushed, [pinned]);
    });
}
