//! Many bodies before one pusher. Only a wall or another pusher can crush them.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{Dice, ensure, for_seeds},
    stage::*,
};

#[test]
fn loose_heap_never_blocks_a_pusher() {
    for response in [Slide, Stop, Bounce(0.0)] {
        here_and_there(|s| {
            for (i, j) in (0..6).flat_map(|i| (0..6).map(move |j| (i, j))) {
                s.launch((20 + 9 * i, 9 * j + 4 * (i % 2) - 24), (0, 0), circle(4).with_response(response));
            }
            let plough = s.put((0, 0), rect(10, 400).with_response(Push));
            s.drive(plough, (3, 0), 60);
            assert_near(s.at(plough), (180, 0), 10.0 * s.slack());
            assert_eq!(s.crushed, []);
        });
    }
}

#[test]
fn pusher_walks_out_of_a_crowd_that_presses_on_it() {
    here_and_there(|s| {
        let spot = |i: f32| Vec2::from_angle(2.4 * i) * (20.0 + 8.0 * i.sqrt());
        let crowd: Vec<_> = (0..100).map(|i| s.put(spot(i as f32), circle(4))).collect();
        let hero = s.put((0, 0), circle(8).with_response(Push));
        for step in 0..100 {
            for &chaser in &crowd {
                s.move_by(chaser, 1.5 * (s.at(hero) - s.at(chaser)).normalize());
            }
            s.drive(hero, (if step < 60 { 0 } else { 2 }, 0), 1);
        }
        assert_near(s.at(hero), (80, 0), 10.0 * s.slack());
        assert_eq!(s.crushed, []);
    });
}

#[test]
fn loose_heap_does_not_block_a_pusher_that_turns() {
    here_and_there(|s| {
        for (i, j) in (0..5).flat_map(|i| (0..5).map(move |j| (i, j))) {
            s.launch((45 + 9 * i, 9 * j + 4 * (i % 2) - 20), (0, 0), circle(4));
        }
        let bar = s.put((0, 0), rect(6, 70).with_response(Push));
        s.step();
        for _ in 0..10 {
            s.turn(bar, -8.0);
            s.drive(bar, (15, 0), 1);
        }
        s.assert_at(bar, (150, 0));
        assert_eq!(s.crushed, []);
    });
}

#[test]
fn heap_of_lively_and_dead_balls_does_not_block_a_pusher() {
    here_and_there(|s| {
        let dice = &mut Dice::new(0);
        for (i, j) in (0..7).flat_map(|i| (0..7).map(move |j| (i, j))) {
            let at = (20 + 10 * i, 10 * j).xy() + dice.within(0.4);
            s.launch(at, (0, 0), circle(4.5).with_response(Bounce(dice.pick(&[0.0, 1.0]))));
        }
        let plough = s.put((0, 0), rect(10, 600).with_response(Push));
        s.drive(plough, (4, 0), 20);
        assert_near(s.at(plough), (80, 0), 2.0 * s.slack());
        assert_eq!(s.crushed, []);
    });
}

#[test]
fn room_that_moves_and_turns_keeps_its_crew() {
    for_seeds(20, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (ship, hull) = (s.put((0, 0), Pivot), polyline([(60, 0), (0, 60), (-60, 0), (0, -60), (60, 0)]));
        s.attach(ship, (0, 0), hull);
        let spots = (0..9).map(|i| (13 * (i % 3 - 1), 13 * (i / 3 - 1)));
        let crew: Vec<_> = spots.map(|at| s.put(at, SweptCollider::new(dice.solid_shape(6.0)))).collect();
        s.step();
        let (by, turn) = (dice.within(6.0), dice.range(-8.0, 8.0));
        for step in 1..=60_u8 {
            s.set_position(ship, by * f32::from(step));
            s.turn(ship, turn);
            crew.iter().for_each(|&hand| s.move_by(hand, (0, -2)));
            s.step();
            let is_aboard = crew.iter().all(|&hand| s.at(hand).distance(s.at(ship)) < 60.0);
            ensure!(is_aboard && s.crushed.is_empty(), "{:?} crushed in step {step}, {}", s.crushed, s.place);
        }
        Ok(())
    });
}

#[test]
fn each_body_of_a_heap_is_crushed_at_most_once() {
    for response in [Slide, Bounce(0.8)] {
        here_and_there(|s| {
            let dice = &mut Dice::new(1);
            s.put((0, 0), polyline([(-50, 30), (100, 30), (100, -30), (-50, -30)]));
            for (i, j) in (0..5).flat_map(|i| (-2..3).map(move |j| (i, j))) {
                let at = (30 + 11 * i, 11 * j).xy() + dice.within(0.4);
                s.launch(at, (0, 0), circle(dice.range(3.5, 5.0)).with_response(response));
            }
            let ram = s.put((0, 0), rect(10, 60).with_response(Push));
            s.drive(ram, (7, 0), 30);
            assert!((40.0..80.0).contains(&s.at(ram).x) && !s.crushed.is_empty(), "{}", s.at(ram));
            s.forget();
            s.drive(ram, (7, 0), 20);
            let once = |body| s.crushed.iter().filter(|&other| other == body).count() == 1;
            assert!(s.crushed.iter().all(once), "{:?}", s.crushed);
        });
    }
}

#[test]
fn crusher_crushes_every_row_that_it_pins_and_no_other() {
    for solid in [rect(8, 8), circle(4)] {
        for pace in [60, 12_000] {
            everywhere(|s| {
                s.wall(100);
                let pinned = [(70, -30), (80, -30), (60, 0), (85, 0), (70, 30), (90, 30)];
                let pinned = pinned.map(|at| s.launch(at, (0, 0), solid.clone()));
                let _with_room = s.launch((70, 45), (0, 0), solid.clone());
                s.launch((40, 0), (pace, 0), rect(10, 120).with_response(Push));
                s.steps(60);
                let mut crushed = s.crushed.clone();
                crushed.sort_by_key(|body| pinned.iter().position(|pinned| pinned == body));
                assert_eq!(crushed, pinned);
            });
        }
    }
}

#[test]
fn crusher_of_two_boxes_crushes_a_tip_that_is_pinned_on_their_seam() {
    everywhere(|s| {
        s.wall(100);
        let pinned = [-30, 0, 30].map(|y| s.launch((90, y), (0, 0), solids()[2].clone()));
        let crusher = s.launch((60, 0), (120, 0), Pivot);
        _ = [-25, 25].map(|y| s.attach(crusher, (0, y), rect(10, 50).with_response(Push)));
        s.steps(30);
        s.crushed.sort_by_key(|body| pinned.iter().position(|pinned| pinned == body));
        assert_eq!(s.crushed, pinned);
    });
}
