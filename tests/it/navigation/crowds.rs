//! The benchmark's crowds, thinned out and on other seeds, and crowds of other kinds.

use bevy::prelude::*;
use bevy_topdown::prelude::*;
use yardstick::crowds::{self, Scene, Verdict, block};

use super::town::*;
use crate::{
    dice::{ensure, for_seeds},
    stage::*,
};

fn assert_gets_through(name: &str, one_in: usize) {
    for_seeds(2, |dice| {
        let mut scene = Scene::named(name, dice.below(1000) as u64);
        scene.walkers = scene.walkers.into_iter().rev().step_by(one_in).collect();
        for set in [Directions::any(), Directions::eight()] {
            let verdict = Verdict::of(&scene, &mut crowds::ours(&scene, &set));
            ensure!(verdict.is_clean(), "{verdict} on {:?}", set.kind());
        }
        Ok(())
    });
}

#[test]
fn a_crowd_gets_through_a_door_and_a_slit() {
    assert_gets_through("door", 3);
    assert_gets_through("slit", 4);
}

#[test]
fn the_last_of_a_crowd_does_not_walk_to_and_fro_past_a_slit() {
    for_seeds(60, |dice| {
        let (mut town, set) = (Town::at_hz(dice.pick(&[30.0, 60.0, 144.0])), &sets()[dice.below(3)]);
        town.wall_with_gap(0.0, dice.range(13.0, 18.0));
        let (at, speed) = (vec2(dice.range(-16.0, -14.0), dice.range(-30.0, 30.0)), dice.range(60.0, 400.0));
        let mut movement = QuantizedMovement::new(set.clone(), speed);
        movement.follow_path([WorldPos::new(0.0, 0.0), WorldPos::new(40.0, 0.0)]);
        let walker = town.put(at, (movement, circle(6), Avoidance::default()));
        town.wait_for(4.0, |town| town.news(walker) != (0, 0));
        ensure!(
            town.news(walker) == (1, 0),
            "at {} from {at}, at {speed} on {:?}",
            town.at(walker),
            set.kind()
        );
        Ok(())
    });
}

#[test]
fn crowds_pass_each_other_head_on() {
    assert_gets_through("pair", 1);
    assert_gets_through("two-way", 1);
}

#[test]
fn crowds_cross_in_the_open_and_between_blocks() {
    assert_gets_through("circle", 5);
    assert_gets_through("blocks", 2);
}

#[test]
fn one_wades_through_an_idle_crowd() {
    assert_gets_through("wade", 1);
}

#[test]
fn a_crowd_gathers_and_stands_still() {
    assert_gets_through("gather", 1);
}

#[test]
fn a_group_order_ends_in_a_compact_group_with_one_arrival_each_that_is_then_left_alone() {
    for (hz, set) in [30.0, 60.0, 144.0].into_iter().zip(sets()) {
        let (mut town, place) = (Town::at_hz(hz), vec2(200.0, 50.0));
        let walkers: Vec<_> =
            block(Vec2::ZERO, [5, 10], 20.0, 1).map(|at| town.walker(at, &set, circle(6))).collect();
        GroupOrder::new(walkers.clone(), WorldPos(place)).apply(town.world_mut());
        town.finish(&walkers, 8.0);
        town.wait(1.0);
        let before = town.world_mut().increment_change_tick();
        town.wait(0.5);
        for walker in walkers {
            // 50 that are packed as tightly as can be reach 42.
            assert!(town.at(walker).distance(place) < 65.0, "{} on {:?}", town.at(walker), set.kind());
            assert_eq!(town.news(walker), (1, 0));
            let written = town.world().entity(walker).get_ref::<Transform>().unwrap().last_changed();
            assert!(written.get() <= before.get());
        }
    }
}

#[test]
fn bodies_of_mixed_shapes_sizes_and_speeds_get_through_a_door_both_ways() {
    for_seeds(6, |dice| {
        let mut town = Town::at_hz(dice.pick(&[30.0, 60.0]));
        town.wall_with_gap(0.0, 48.0);
        let places = [-120.0, 120.0].into_iter().flat_map(|x| block(vec2(x, 0.0), [3, 5], 32.0, 1));
        let walker = |at: Vec2| {
            let (set, reach) = (sets()[dice.below(3)].clone(), dice.range(6.0, 12.0));
            let walker =
                town.walker(at, &set, (SweptCollider::new(dice.convex_shape(reach)), Avoidance::default()));
            town.order(walker).set_speed(dice.range(80.0, 160.0));
            let way = [
                vec2(30.0_f32.copysign(at.x), 0.0),
                vec2(-30.0_f32.copysign(at.x), 0.0),
                at * vec2(-2.0, 1.5),
            ];
            town.order(walker).follow_path(way.map(WorldPos));
            walker
        };
        let walkers: Vec<_> = places.map(walker).collect();
        town.wait_for(30.0, |town| walkers.iter().all(|&walker| town.news(walker) != (0, 0)));
        let late: Vec<_> = walkers
            .iter()
            .filter(|&&it| town.news(it) != (1, 0))
            .map(|&it| (town.at(it), town.news(it)))
            .collect();
        ensure!(late.is_empty(), "{late:?}");
        Ok(())
    });
}

#[test]
fn a_crowd_that_is_steered_by_a_flow_field_gets_through_a_door() {
    for set in sets() {
        let mut town = Town::default();
        town.wall_with_gap(0.0, 32.0);
        let places = block(vec2(-120.0, 0.0), [8, 10], 16.0, 1);
        let walkers: Vec<_> =
            places.map(|at| town.walker(at, &set, (rect(11, 11), Avoidance::default()))).collect();
        let seconds = town.wait_for(20.0, |town| {
            for &walker in &walkers {
                let at = town.at(walker);
                let way = if at.y.abs() < 9.0 || at.x > -13.0 { Vec2::X } else { vec2(-14.0, 0.0) - at };
                town.order(walker).steer(way.normalize());
            }
            walkers.iter().all(|&walker| town.at(walker).x > 20.0)
        });
        assert!(seconds.is_some(), "on {:?}", set.kind());
    }
}

#[test]
fn two_files_that_meet_in_a_passage_for_one_both_get_through() {
    for set in sets() {
        let mut town = Town::default();
        _ = [-1, 1].map(|side| town.put((0, side * 208), rect(120, 400)));
        let walker = |at: Vec2| {
            let walker = town.walker(at, &set, (circle(6), Avoidance::default(), Pathfinder::default()));
            town.send(walker, vec2(-200.0_f32.copysign(at.x), at.x));
            walker
        };
        let walkers: Vec<_> =
            [-110.0, -95.0, -80.0, 82.0, 97.0, 112.0].map(|x| vec2(x, 0.0)).map(walker).into();
        town.finish(&walkers, 20.0);
        assert!(walkers.iter().all(|&walker| town.news(walker) == (1, 0)), "on {:?}", set.kind());
    }
}
