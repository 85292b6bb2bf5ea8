//! The rules of `Avoidance`, a few walkers at a time.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::town::*;
use crate::{observe::warnings_during, stage::*};

fn polite(town: &mut Town, at: impl Xy, set: &Directions) -> Entity {
    town.walker(at, set, (circle(10), Avoidance::default()))
}

fn towns() -> impl Iterator<Item = (Town, Directions)> {
    [30.0, 60.0, 144.0].into_iter().flat_map(|hz| sets().map(|set| (Town::at_hz(hz), set)))
}

#[test]
fn two_who_meet_head_on_pass_along_their_sets_with_few_turns() {
    for (mut town, set) in towns() {
        let pair = [-200, 200].map(|x| polite(&mut town, (x, 0), &set));
        pair.into_iter().zip([200, -200]).for_each(|(walker, x)| town.send(walker, (x, 0)));
        let (mut ways, mut has_given_way) = (vec![], false);
        town.wait_for(4.2, |town| {
            let velocity = town.world().get::<Velocity>(pair[1]).unwrap().0;
            ways.extend(set.snap(velocity));
            let gives_way = |[own, other]: [Entity; 2]| {
                town.world().get::<Avoidance>(own).unwrap().gives_way_to() == Some(other)
            };
            has_given_way |= gives_way(pair) || gives_way([pair[1], pair[0]]);
            false
        });
        ways.dedup_by(|a, b| a.dot(**b) > 0.8);
        assert!(has_given_way && ways.len() <= 5, "{ways:?} on {:?}", set.kind());
        assert_eq!(pair.map(|walker| town.news(walker)), [(1, 0); 2], "on {:?}", set.kind());
    }
}

#[test]
fn two_who_share_a_waypoint_both_get_past_it() {
    for ((mut town, set), second) in towns().zip([(0, -95), (0, -100), (70, -70)].into_iter().cycle()) {
        let pair = [(-100, 0), second].map(|at| polite(&mut town, at, &set));
        for walker in pair {
            town.order(walker).follow_path([Vec2::ZERO, vec2(300.0, 0.0)].map(WorldPos));
        }
        town.finish(&pair, 5.5);
        assert!(
            pair.iter().all(|&it| town.news(it) == (1, 0) && town.at(it).distance(vec2(300.0, 0.0)) < 25.0)
        );
    }
}

#[test]
fn an_idle_walker_steps_aside_unless_it_holds_its_ground() {
    for holds in [false, true] {
        for (mut town, set) in towns() {
            let (walker, idler) = (polite(&mut town, (-150, 0), &set), polite(&mut town, (0, 1), &set));
            town.world_mut().get_mut::<Avoidance>(idler).unwrap().set_holds_ground(holds);
            town.send(walker, (150, 0));
            town.finish(&[walker], 3.3);
            assert_eq!((town.news(walker), town.news(idler)), ((1, 0), (0, 0)));
            assert_eq!(town.at(idler) == vec2(0.0, 1.0), holds);
            assert!(town.at(idler).length() < 40.0, "{}", town.at(idler));
        }
    }
}

#[test]
fn a_walker_goes_round_a_mover_that_does_not_avoid_whatever_its_order() {
    for (speed, steers) in [(0.0, false), (0.0, true), (80.0, false), (80.0, true)] {
        for (mut town, set) in towns() {
            let walker = polite(&mut town, (-150, 0), &set);
            let cart = town.put((0, 0), (rect(30, 30), Velocity(Vec2::NEG_X * speed)));
            town.send(walker, (150, 0));
            let past = town.wait_for(3.5, |town| {
                if steers {
                    town.order(walker).steer(Vec2::X);
                }
                town.at(walker).x > 100.0
            });
            assert!(
                past.is_some() && town.at(cart).y.abs() < 5.0,
                "{} on {:?} at {speed}",
                town.at(walker),
                set.kind()
            );
        }
    }
}

#[test]
fn a_destination_that_is_taken_is_arrived_at_from_beside_it() {
    for (mut town, set) in towns() {
        town.walker((0, 0), &set, (circle(10), Avoidance::default().holding_ground()));
        let walker = polite(&mut town, (-150, 30), &set);
        town.send(walker, (0, 0));
        town.finish(&[walker], 3.0);
        assert!(town.news(walker) == (1, 0) && town.at(walker).length() < 26.0, "{}", town.at(walker));
    }
}

#[test]
fn a_wall_and_a_guard_in_the_only_door_still_block() {
    for (mut town, set) in towns() {
        town.wall_with_gap(0.0, 24.0);
        town.walker((0, 0), &set, (circle(10), Avoidance::default().holding_ground()));
        let walkers = [0, 300].map(|y| polite(&mut town, (-100, y), &set));
        walkers.into_iter().zip([0, 300]).for_each(|(walker, y)| town.send(walker, (100, y)));
        town.finish(&walkers, 8.0);
        assert_eq!(walkers.map(|walker| town.news(walker)), [(0, 1); 2]);
    }
}

#[test]
fn chasers_ring_their_quarry_and_come_to_rest() {
    for set in sets() {
        let mut town = Town::default();
        let hero = town.walker((0, 0), &set, circle(10));
        let pack: Vec<_> =
            (0..20).map(|i| polite(&mut town, (-300 + i % 4 * 25, i / 4 * 25), &set)).collect();
        pack.iter().for_each(|&chaser| town.order(chaser).chase(hero, 22.0));
        town.wait(8.0);
        let places: Vec<_> = pack.iter().map(|&chaser| town.at(chaser)).collect();
        town.wait(1.0);
        for (&chaser, place) in pack.iter().zip(places) {
            assert!(
                place.length() < 85.0 && town.at(chaser).distance(place) < 1.0,
                "{place} {}",
                town.at(chaser)
            );
        }
    }
}

#[test]
fn the_weight_that_it_brings_goes_with_it() {
    let mut town = Town::default();
    let walker = polite(&mut town, (-20, 0), &Directions::any());
    _ = [-1, 1].map(|side| town.put((0, side * 20), rect(900, 20)));
    let cart = town.put((0, 0), (circle(10).with_weight(0.1), Velocity::default()));
    town.update();
    town.world_mut().entity_mut(walker).remove::<Avoidance>();
    town.send(walker, (100, 0));
    town.finish(&[walker], 2.0);
    assert_eq!((town.at(cart), town.news(walker)), (Vec2::ZERO, (0, 1)));
}

#[test]
fn a_bad_look_ahead_gives_one_warning_and_is_ignored() {
    for bad in [f32::NAN, f32::INFINITY, -1.0] {
        let mut town = Town::default();
        let walker =
            town.walker((0, 0), &Directions::any(), (circle(10), Avoidance::default().with_look_ahead(bad)));
        town.send(walker, (50, 0));
        let warnings = warnings_during(|| town.wait(1.0));
        assert!(warnings.len() == 1 && warnings[0].contains(&walker.to_string()), "{warnings:?}");
        assert_eq!(town.news(walker), (1, 0));
    }
}

#[test]
fn two_who_do_not_give_way_also_get_past_a_shared_waypoint() {
    for hz in [30.0, 60.0, 144.0] {
        for (set, second) in sets().into_iter().zip([(0, -35), (0, -40), (30, -30)].into_iter().cycle()) {
            let mut town = Town::at_hz(hz);
            let pair = [(-40, 0), second].map(|at| town.walker(at, &set, circle(10)));
            for walker in pair {
                town.order(walker).follow_path([Vec2::ZERO, vec2(300.0, 0.0)].map(WorldPos));
            }
            assert!(
                town.wait_for(3.0, |town| pair.iter().all(|&it| town.at(it).x > 40.0)).is_some(),
                "on {:?}",
                set.kind()
            );
            assert!(pair.iter().all(|&it| town.news(it) == (0, 0)));
        }
    }
}
