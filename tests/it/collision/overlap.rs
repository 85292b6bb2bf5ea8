//! Colliders that start inside one another.

use bevy::prelude::*;
use bevy_topdown::Response::*;

use crate::stage::*;

#[test]
fn two_solid_walls_are_left_alone() {
    everywhere(|s| {
        let (a, b) = (s.put((0, 0), rect(16, 16)), s.put((4, 4), circle(8)));
        s.steps(10);
        s.assert_at(a, (0, 0));
        s.assert_at(b, (4, 4));
        assert!(s.hits.is_empty());
    });
}

#[test]
fn mover_inside_a_wall_hits_at_time_zero_and_is_eased_out() {
    for solid in solids() {
        everywhere(|s| {
            let block = s.put((0, -50), rect(400, 100));
            let hero = s.launch((0, -20), (0, 0), solid.clone());
            s.step();
            assert_eq!((s.met(hero), s.hits[0].time), (vec![block], 0.0));
            assert_near(*s.hits_on(hero)[0].normal, (0, 1), 0.01);
            assert!((-20.0..0.0).contains(&s.at(hero).y), "it jumped to {}", s.at(hero));
            s.steps(90);
            assert_near(s.at(hero), (0, 4), 2.0 * s.slack());
            assert_eq!((s.met(hero), s.velocity(hero)), (vec![block], Vec2::ZERO));
        });
    }
}

#[test]
fn mover_deep_inside_a_concave_wall_is_eased_out() {
    here_and_there(|s| {
        let wall = s.put((0, 0), polygon([(-100, 0), (50, 0), (50, 50), (100, 50), (100, -80), (-100, -80)]));
        let hero = s.launch((0, -20), (0, 0), circle(4));
        s.steps(90);
        assert_near(s.at(hero), (0, 4), 2.0 * s.slack());
        assert_eq!(s.met(hero), [wall]);
    });
}

#[test]
fn mover_inside_a_wall_goes_no_deeper_but_slides() {
    both_ways(|s| {
        s.floor();
        let hero = s.put((0, 1), rect(8, 8));
        s.drive(hero, (10, -30), 1);
        s.assert_x(hero, 10);
        assert!(s.at(hero).y >= 1.0 - s.slack(), "{}", s.at(hero));
    });
}

#[test]
fn mover_inside_a_wall_can_walk_out() {
    for response in [Slide, Stop, Bounce(1.0)] {
        everywhere(|s| {
            let floor = s.floor();
            let hero = s.put((0, 1), rect(8, 8).with_response(response));
            s.drive(hero, (0, 30), 1);
            assert!((30.9..34.1).contains(&s.at(hero).y), "{}", s.at(hero));
            assert_eq!((s.met(hero), s.left(hero)), (vec![floor], vec![floor]));
        });
    }
}

#[test]
fn mover_astride_a_seam_is_eased_out_of_the_floor() {
    here_and_there(|s| {
        s.tiles(4, 0);
        let hero = s.launch((29, 1), (0, 0), rect(8, 8));
        s.steps(60);
        assert!((4.0 - s.slack()..4.2).contains(&s.at(hero).y), "{}", s.at(hero));
    });
}

#[test]
fn easing_never_carries_a_mover_through_another_wall() {
    here_and_there(|s| {
        s.floor();
        s.put((0, 6), segment((-2_000, 0), (2_000, 0)));
        let hero = s.launch((0, 1), (0, 0), rect(8, 8));
        for _ in 0..60 {
            s.step();
            assert!(s.at(hero).y <= 2.0 + s.slack(), "{}", s.at(hero));
        }
    });
}

#[test]
fn hundred_movers_on_one_spot_are_eased_apart() {
    here_and_there(|s| {
        let crowd: Vec<_> = (0..100).map(|_| s.launch((0, 0), (0, 0), circle(4))).collect();
        s.steps(600);
        let places: Vec<_> = crowd.iter().map(|&member| s.at(member)).collect();
        for (i, at) in places.iter().enumerate() {
            let nearest = places[..i].iter().map(|other| other.distance(*at)).fold(f32::MAX, f32::min);
            assert!(nearest >= 8.0 - s.slack() && at.length() < 200.0, "{at} is {nearest} from another");
        }
    });
}

#[test]
fn boxes_on_one_spot_in_a_room_are_eased_apart_within_it() {
    here_and_there(|s| {
        s.put((0, 0), polyline([(-5, -5), (60, -5), (60, 60), (-5, 60), (-5, -5)]));
        let crowd: Vec<_> = (0..6).map(|_| s.launch((0, 0), (0, 0), rect(8, 8))).collect();
        s.steps(300);
        for (i, &member) in crowd.iter().enumerate() {
            let at = s.at(member);
            assert!(at.min_element() >= -1.0 - s.slack() && at.max_element() <= 56.0 + s.slack(), "{at}");
            let is_clear = |&other| (s.at(other) - at).abs().max_element() >= 8.0 - s.slack();
            assert!(crowd[..i].iter().all(is_clear), "{at} overlaps another");
        }
    });
}

#[test]
fn wall_spawned_on_a_sleeping_mover_eases_it_out() {
    here_and_there(|s| {
        let hero = s.launch((0, 1), (0, 0), circle(4));
        s.steps(10);
        let floor = s.floor();
        s.steps(60);
        assert_eq!(s.met(hero), [floor]);
        assert_near(s.at(hero), (0, 4), 2.0 * s.slack());
    });
}

#[test]
fn bullet_spawned_inside_an_enemy_spends_its_hit_there() {
    everywhere(|s| {
        let (enemy, _wall) = (s.launch((0, 0), (0, 0), circle(8)), s.wall(50));
        let bullet = s.launch((1, 0), (6_000, 0), circle(1).with_hit_limit(1));
        s.steps(5);
        assert_eq!((s.met(bullet), s.hits[0].time), (vec![enemy], 0.0));
        s.assert_at(bullet, (1, 0));
        s.assert_at(enemy, (0, 0));
    });
}

#[test]
fn mover_that_presses_in_is_eased_out_all_the_same() {
    for press in [0.5, 3.0, 4.0, 50.0] {
        both_ways(|s| {
            s.floor();
            let hero = s.put((0, 5), circle(10));
            s.drive(hero, (0, -press), 3);
            s.assert_at(hero, (0, 10));
        });
    }
}

#[test]
fn mover_is_eased_out_of_a_pusher_that_follows_it() {
    everywhere(|s| {
        let pusher = s.launch((0, 0), (60, 0), rect(20, 20).with_response(Push));
        let victim = s.launch((12, 0), (0, 0), rect(10, 10));
        s.steps(3);
        s.assert_at(pusher, (3, 0));
        s.assert_at(victim, (18, 0));
    });
}

#[test]
fn mover_is_eased_out_from_between_the_colliders_of_one_body() {
    everywhere(|s| {
        let body = s.launch((0, 0), (0, 0), Pivot);
        _ = [-4, 4].map(|x| s.attach(body, (x, 0), rect(8, 8)));
        let ball = s.launch((1, 2), (0, 0), circle(6));
        s.steps(10);
        assert_near(s.at(ball) - s.at(body), (1, 10), 2.0 * s.slack());
    });
}
