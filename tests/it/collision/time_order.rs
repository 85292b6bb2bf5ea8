//! Every pair, both moving, earliest impact first.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

#[test]
fn movers_whose_paths_cross_hit_only_if_they_get_there_together() {
    for (start, meets) in [(-50, true), (-60, false)] {
        both_ways(|s| {
            let (east, north) = (s.put((-50, 0), circle(1)), s.put((0, start), circle(1)));
            s.move_by(east, (100, 0));
            s.move_by(north, (0, 100));
            s.step();
            assert_eq!(s.met(east).len(), usize::from(meets));
            s.hits.iter().for_each(|hit| s.assert_time(hit.time, 0.485858, 141));
        });
    }
}

#[test]
fn every_bounce_of_a_step_is_reported_in_order() {
    for (shape, reach) in [(point(), 0), (circle(1), 1), (rect(2, 2), 1)] {
        everywhere(|s| {
            let (left, right) = (s.wall(-5 - reach), s.wall(5 + reach));
            let ball = s.launch((-4, 0), (35.0 / DT, 0), shape.clone().with_response(Bounce(1.0)));
            s.step();
            assert_eq!((s.met(ball), s.left(ball)), (vec![right, left, right], vec![right, left, right]));
            // Far from the origin, each of the three bounces keeps a few roundings clear, there and back.
            let slack = s.slack() + 12.0 * s.place.rounding();
            for (hit, travelled) in s.hits_on(ball).iter().zip([9.0, 19.0, 29.0]) {
                assert!((hit.time * 35.0 - travelled).abs() <= slack, "{hit:?}");
            }
            assert_near(s.at(ball), (-1, 0), slack);
            s.assert_velocity(ball, (-35.0 / DT, 0));
        });
    }
}

#[test]
fn body_gets_thirty_two_impacts_a_step() {
    everywhere(|s| {
        let _walls = (s.wall(-6), s.wall(6));
        let ball = s.launch((0, 0), (319.0 / DT, 0), circle(1).with_response(Bounce(1.0)));
        s.step();
        assert_eq!(s.met(ball).len(), 32);
    });
}

#[test]
fn body_past_its_share_of_impacts_waits_keeps_its_velocity_and_blocks() {
    everywhere(|s| {
        let _walls = (s.wall(-6), s.wall(6));
        let ball = s.launch((0, 0), (1e7, 0), rect(11, 2).with_response(Bounce(1.0)));
        let dart = s.put((0, 100), circle(1).with_response(Stop));
        s.move_by(dart, (0, -150));
        s.step();
        assert!(s.at(ball).x.abs() <= 0.5 + s.slack(), "{}", s.at(ball));
        assert!((s.velocity(ball).length() / 1e7 - 1.0).abs() < 1e-3, "{}", s.velocity(ball));
        s.assert_y(dart, s.at(ball).y + 2.0);
    });
}

#[test]
fn impact_that_an_earlier_one_made_impossible_never_happens() {
    both_ways(|s| {
        let (a, b) = (s.put((0, 0), rect(2, 2)), s.put((60, -60), rect(2, 2)));
        let wall = s.put((60, -28), rect(10, 2));
        s.move_by(a, (100, 0));
        s.move_by(b, (0, 100));
        s.step();
        assert_eq!((s.met(a), s.met(b)), (vec![], vec![wall]));
        s.assert_at(a, (100, 0));
        s.assert_at(b, (60, -30));
    });
}

#[test]
fn impact_that_an_earlier_one_made_possible_happens() {
    both_ways(|s| {
        // Left alone, `b` would have crossed the path of `a` long before `a` came.
        let (a, b) = (s.put((0, 0), rect(2, 2)), s.put((80, -20), rect(2, 2)));
        s.put((80, 3), rect(10, 2));
        s.move_by(a, (100, 0));
        s.move_by(b, (0, 100));
        s.step();
        assert_eq!(s.met(a), [b]);
        s.assert_at(a, (78, 0));
    });
}

#[test]
fn ricochet_hits_a_mover_far_from_its_first_path() {
    everywhere(|s| {
        let floor = s.floor();
        let bullet = s.launch((0, 11), (60_000, -60_000), circle(1).with_response(Bounce(1.0)));
        let target = s.launch((510, 452), (0, 6_000), rect(20, 20));
        s.step();
        assert_eq!(s.met(bullet), [floor, target]);
    });
}

#[test]
fn bouncer_that_was_struck_hits_what_lies_on_its_new_path() {
    everywhere(|s| {
        let wall = s.wall(500);
        let struck = s.launch((20, 0), (0, 0), rect(8, 8).with_response(Bounce(1.0)));
        let cue = s.launch((0, 0), (36_000, 0), rect(8, 8).with_response(Bounce(1.0)));
        s.step();
        assert_eq!(s.met(struck), [cue, wall]);
        assert_near(s.at(struck), (384, 0), 2.0 * s.slack());
    });
}

#[test]
fn mover_set_beyond_a_wall_is_stopped_unless_it_teleports() {
    everywhere(|s| {
        let wall = s.wall(20);
        let (walker, wizard) = (s.launch((0, 0), (0, 0), circle(4)), s.launch((0, 50), (0, 0), circle(4)));
        s.step();
        s.set_position(walker, (100, 0));
        s.teleport(wizard, (100, 50));
        s.step();
        s.assert_at(walker, (16, 0));
        s.assert_at(wizard, (100, 50));
        assert_eq!(s.met(wall), [walker]);

        assert!(!s.entity(wizard).contains::<Teleport>());
        s.set_position(wizard, (0, 50));
        s.step();
        s.assert_at(wizard, (25, 50));
    });
}

#[test]
fn motion_in_the_step_of_a_teleport_is_swept() {
    everywhere(|s| {
        let _walls = (s.wall(20), s.wall(120));
        let wizard = s.launch((0, 0), (0, 0), circle(4));
        s.step();
        s.teleport(wizard, (100, 0));
        s.drive(wizard, (50, 0), 1);
        s.assert_at(wizard, (116, 0));
    });
}

#[test]
fn muzzle_beyond_a_wall_does_not_shoot_through_it() {
    everywhere(|s| {
        let wall = s.wall(10);
        let bullet = s.launch((20, 0), (3_000, 0), circle(1).with_response(Stop));
        let owner = SweptFrom(s.place.position(Vec2::ZERO));
        s.entity(bullet).insert(owner);
        s.step();
        s.assert_at(bullet, (9, 0));
        assert_eq!(s.met(bullet), [wall]);
        assert!(!s.entity(bullet).contains::<SweptFrom>());
    });
}

#[test]
fn muzzle_in_the_open_changes_nothing() {
    everywhere(|s| {
        let bullet = s.launch((20, 0), (3_000, 0), circle(1));
        let owner = SweptFrom(s.place.position(Vec2::Y * 5.0));
        s.entity(bullet).insert(owner);
        s.steps(2);
        s.assert_at(bullet, (120, 0));
        s.assert_velocity(bullet, (3_000, 0));
    });
}

#[test]
fn bouncing_bullet_with_one_hit_stops_at_it_and_slows_nobody() {
    everywhere(|s| {
        let a = s.launch((27, 0), (-600, 0), circle(4));
        let b = s.put((-20, 0), circle(4));
        let bullet = s.launch((0, 0), (6_000, 0), circle(1).with_response(Bounce(1.0)).with_hit_limit(1));
        s.step();
        assert_eq!((s.met(bullet), s.met(b)), (vec![a], vec![]));
        s.assert_time(s.hits[0].time, 0.2, 110);
        s.assert_at(bullet, (20, 0));
        s.assert_at(a, (17, 0));
        s.assert_velocity(a, (-600, 0));

        s.steps(2);
        s.assert_at(bullet, (20, 0));
        s.assert_at(a, (-3, 0));
        assert_eq!(s.hits.len(), 2);
    });
}

#[test]
fn shot_pierces_two_enemies_and_ends_in_the_third() {
    both_ways(|s| {
        let enemies = [20, 40, 60, 80].map(|x| s.launch((x, 0), (0, 0), circle(4).with_layers(2, !0)));
        let shot = s.put((0, 0), circle(1).passing(2).with_hit_limit(3));
        s.drive(shot, (200, 0), 1);
        assert_eq!(s.met(shot), enemies[..3]);
        assert_eq!(s.hits_on(shot).iter().map(|hit| hit.is_last).collect::<Vec<_>>(), [false, false, true]);
        s.assert_at(shot, (55, 0));
    });
}

#[test]
fn hits_are_counted_across_steps() {
    everywhere(|s| {
        let (left, right) = (s.wall(-21), s.wall(21));
        let ball = s.launch((0, 0), (900, 0), circle(1).with_response(Bounce(1.0)).with_hit_limit(3));
        s.steps(20);
        assert_eq!(s.met(ball), [right, left, right]);
        s.assert_at(ball, (20, 0));
    });
}

#[test]
fn bullet_that_reaches_two_things_at_once_spends_its_one_hit_on_one() {
    both_ways(|s| {
        s.tiles(2, 0);
        let bullet = s.put((16, 20), rect(4, 4).with_hit_limit(1));
        s.drive(bullet, (0, -50), 1);
        assert_eq!(s.met(bullet).len(), 1);
        s.assert_at(bullet, (16, 2));
    });
}

#[test]
fn bullets_with_one_hit_each_pair_off() {
    everywhere(|s| {
        let shot = || circle(1).with_hit_limit(1);
        let (a, b) = (s.launch((-10, 0), (6_000, 0), shot()), s.launch((10, 0), (-6_000, 0), shot()));
        let late = s.launch((0, 50), (0, -6_000), shot());
        s.step();
        assert_eq!((s.met(a), s.met(b), s.met(late)), (vec![b], vec![a], vec![]));
        s.assert_at(late, (0, -50));
    });
}
