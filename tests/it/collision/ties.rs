//! A body that comes up against several colliders at one moment.

use bevy::prelude::*;
use bevy_topdown::{Contacts, prelude::Response::*};

use crate::stage::*;

#[track_caller]
fn assert_leans_on(s: &Stage, body: Entity, others: &[Entity]) {
    let mut met = s.met(body);
    met.sort_by_key(|met| others.iter().position(|other| other == met));
    assert_eq!((&met[..], s.left(body)), (others, vec![]));
    assert!(others.iter().all(|&other| s.app.world().resource::<Contacts>().between(body, other)));
}

#[test]
fn box_that_lands_across_two_blocks_hits_both_once() {
    for response in [Slide, Stop, Bounce(0.0)] {
        for are_movers in [false, true] {
            both_ways(|s| {
                let blocks = [-11, 11].map(|x| s.put((x, -8), rect(16, 16)));
                blocks.iter().for_each(|&block| s.give_velocity_if(are_movers, block));
                let hero = s.put((0, 14), rect(16, 8).with_response(response));
                s.drive(hero, (0, -20), 1);
                assert_leans_on(s, hero, &blocks);
                for hit in s.hits_on(hero) {
                    s.assert_time(hit.time, 0.5, 20);
                    assert_near(*hit.normal, (0, 1), 0.01);
                    assert_near(hit.relative_velocity, (0, -1_200), 2.0);
                }
                s.drive(hero, (0, -2), 10);
                assert_leans_on(s, hero, &blocks);
            });
        }
    }
}

#[test]
fn shot_that_stops_at_two_who_march_abreast_hits_both_at_its_full_speed() {
    for pace in [-100, 50] {
        everywhere(|s| {
            let rank = [-9, 9].map(|y| s.launch((50, y), (pace, 0), rect(16, 16)));
            let shot = s.launch((0, 0), (400, 0), rect(8, 20).with_response(Stop));
            s.steps(25);
            for soldier in rank {
                let [hit] = s.hits_on(soldier)[..] else { panic!("{:?}", s.hits) };
                assert_eq!(hit.other, shot);
                assert_near(hit.relative_velocity, (pace - 400, 0), 1.0);
            }
        });
    }
}

#[test]
fn ball_that_stops_between_two_others_hits_both() {
    both_ways(|s| {
        let pins = [-6, 6].map(|x| s.put((x, 0), circle(5)));
        let ball = s.put((0, 30), circle(5).with_response(Stop));
        s.drive(ball, (0, -50), 1);
        s.assert_at(ball, (0, 8));
        assert_leans_on(s, ball, &pins);
    });
}

#[test]
fn box_that_stops_in_the_very_corner_hits_both_walls() {
    both_ways(|s| {
        let walls = [s.floor(), s.wall(14)];
        let hero = s.put((0, 14), rect(8, 8).with_response(Stop));
        s.drive(hero, (20, -20), 1);
        assert_leans_on(s, hero, &walls);
    });
}

#[test]
fn hero_who_leans_along_a_wall_meets_a_plate_that_is_flush_with_it() {
    for solid in solids() {
        both_ways(|s| {
            let [_, plate] = [s.floor(), s.put((40, -2), rect(16, 4))];
            let hero = s.put((0, 4), solid.clone());
            s.drive(hero, (2, -2), 40);
            assert_eq!((s.met(plate), s.left(plate)), (vec![hero], vec![hero]));
            assert_near(*s.hits_on(plate)[0].normal, (0, -1), 0.1);
        });
    }
}

#[test]
fn each_collider_of_a_body_that_lands_level_hits() {
    both_ways(|s| {
        let (floor, cart) = (s.floor(), s.launch((0, 14), (0, -1_200), Pivot));
        let wheels = [-10, 10].map(|x| s.attach(cart, (x, 0), circle(4)));
        s.steps(3);
        assert_leans_on(s, floor, &wheels);
    });
}

#[test]
fn what_a_body_stops_just_short_of_is_not_hit() {
    both_ways(|s| {
        let [high, _low] = [(-11.0, -8.0), (11.0, -8.15)].map(|at| s.put(at, rect(16, 16)));
        let hero = s.put((0, 14), rect(16, 8));
        s.drive(hero, (0, -20), 3);
        assert_leans_on(s, hero, &[high]);
    });
}

#[test]
fn tip_on_a_seam_a_bounce_and_a_last_hit_are_each_one_hit() {
    let tips = [point(), circle(2), solids()[2].clone()].map(|tip| tip.with_response(Stop));
    let others = [rect(8, 8).with_response(Bounce(1.0)), rect(8, 8).with_hit_limit(1)];
    for shot in tips.into_iter().chain(others) {
        let kind = shot.shape().kind();
        everywhere(|s| {
            s.tiles(4, 0);
            let shot = s.launch((32, 14), (0, -1_200), shot.clone());
            s.steps(3);
            assert_eq!(s.met(shot).len(), 1, "{kind:?}");
        });
    }
}
