//! How each side answers an impact.

use bevy::prelude::*;
use bevy_topdown::Response::*;

use crate::stage::*;

#[test]
fn box_slides_along_the_floor_that_it_stands_on() {
    both_ways(|s| {
        s.floor();
        let hero = s.put((0, 1), rect(2, 2));
        s.drive(hero, (5, -5), 1);
        s.assert_at(hero, (5, 1));
    });
}

#[test]
fn every_shape_lands_and_slides_on() {
    both_ways(|s| {
        let floor = s.floor();
        for (i, solid) in (0..).zip(solids()) {
            let hero = s.put((100 * i, 14), solid);
            s.drive(hero, (40, -20), 1);
            s.assert_at(hero, (100 * i + 40, 4));
            assert_eq!(s.met(hero), [floor]);
            s.assert_time(s.hits_on(hero)[0].time, 0.5, 20);
        }
    });
}

#[test]
fn slide_on_a_wall_rewrites_velocity_and_leaning_is_one_hit() {
    everywhere(|s| {
        let wall = s.put((0, 20), rect(400, 20));
        let hero = s.launch((0, 0), (50, 100), circle(8));
        s.steps(2);
        s.assert_velocity(hero, (50, 0));
        for _ in 0..60 {
            s.set_velocity(hero, (50, 100));
            s.step();
            s.assert_y(hero, 2);
            s.assert_velocity(hero, (50, 0));
        }
        assert_near(s.at(hero), (62.0 * 50.0 * DT, 2), 0.5);
        assert_eq!((s.met(hero), s.met(wall), s.partings.len()), (vec![wall], vec![hero], 0));
    });
}

#[test]
fn slide_on_a_slope_keeps_only_the_part_along_it() {
    both_ways(|s| {
        s.put((0, 0), polygon([(10, 0), (110, 0), (110, 100)]));
        let hero = s.put((0, 14), rect(8, 8));
        s.drive(hero, (56, 0), 1);
        s.assert_at(hero, (36, 34));
    });
}

#[test]
fn wall_is_never_shifted() {
    both_ways(|s| {
        let wall = s.wall(20);
        for (y, response) in [(0, Slide), (20, Stop), (40, Bounce(1.0)), (60, Push)] {
            let ram = s.put((0, y), rect(8, 8).with_response(response));
            s.move_by(ram, (500, 0));
        }
        let before = *s.transform(wall);
        s.step();
        assert_eq!((*s.transform(wall), s.met(wall).len()), (before, 4));
    });
}

#[test]
fn bullet_spawned_beside_a_thin_wall_is_stopped_in_its_first_step() {
    for (shape, reach) in [(point(), 0), (circle(1), 1), (rect(8, 2), 4), (segment((-3, 0), (3, 0)), 3)] {
        everywhere(|s| {
            let wall = s.wall(5);
            let bullet = s.launch((-reach, 0), (100_000, 0), shape.clone().with_response(Stop));
            s.step();
            s.assert_at(bullet, (5 - reach, 0));
            assert_eq!((s.met(bullet), s.velocity(bullet)), (vec![wall], Vec2::ZERO));
        });
    }
}

#[test]
fn stop_does_not_slide() {
    both_ways(|s| {
        s.floor();
        let dart = s.put((0, 14), circle(4).with_response(Stop));
        s.drive(dart, (20, -20), 1);
        s.assert_at(dart, (10, 4));
    });
}

#[test]
fn stop_can_leave_what_stopped_it() {
    both_ways(|s| {
        let wall = s.wall(20);
        let dart = s.put((0, 0), rect(8, 8).with_response(Stop));
        s.drive(dart, (30, 0), 2);
        s.drive(dart, (-10, 5), 1);
        s.assert_at(dart, (6, 5));
        assert_eq!((s.met(dart), s.left(dart)), (vec![wall], vec![wall]));
    });
}

#[test]
fn stop_that_is_caught_from_behind_goes_on() {
    everywhere(|s| {
        let leader = s.launch((20, 0), (600, 0), rect(8, 8).with_response(Stop));
        let chaser = s.launch((0, 0), (6_000, 0), rect(8, 8));
        s.step();
        s.assert_at(leader, (30, 0));
        s.assert_at(chaser, (22, 0));
        s.assert_velocity(leader, (600, 0));
        s.assert_velocity(chaser, (6_000, 0));
    });
}

#[test]
fn slider_pushes_nobody_and_keeps_its_velocity() {
    everywhere(|s| {
        let idler = s.launch((20, 0), (0, 0), rect(8, 80));
        let hero = s.launch((0, 0), (1_200, 300), rect(8, 8));
        s.steps(2);
        s.assert_at(idler, (20, 0));
        s.assert_at(hero, (12, 10));
        s.assert_velocity(hero, (1_200, 300));
        assert_eq!(s.met(hero), [idler]);
    });
}

#[test]
fn sliders_that_meet_head_on_stop_where_they_meet() {
    both_ways(|s| {
        let (left, right) = (s.put((-24, 0), rect(8, 8)), s.put((24, 0), rect(8, 8)));
        s.move_by(left, (90, 0));
        s.move_by(right, (-30, 0));
        s.step();
        s.assert_at(left, (6, 0));
        s.assert_at(right, (14, 0));
    });
}

#[test]
fn follower_stops_when_its_leader_does() {
    both_ways(|s| {
        s.wall(50);
        let queue = [(30, 40), (20, 60), (0, 200)].map(|(x, by)| (s.put((x, 0), rect(8, 8)), by));
        queue.into_iter().for_each(|(walker, by)| s.move_by(walker, (by, 0)));
        s.step();
        s.assert_at(queue[0].0, (46, 0));
        for pair in queue.windows(2) {
            s.assert_at(pair[1].0, s.at(pair[0].0) - Vec2::X * 8.0);
        }
    });
}

#[test]
fn slider_walks_on_after_the_bullet_that_met_it_is_gone() {
    everywhere(|s| {
        let walker = s.launch((20, 0), (-100, 0), circle(8));
        let bullet = s.launch((0, 0), (3_000, 0), circle(1).with_response(Stop));
        s.step();
        assert_eq!(s.met(walker), [bullet]);
        s.entity(bullet).despawn();
        let from = s.at(walker);
        s.steps(6);
        s.assert_velocity(walker, (-100, 0));
        s.assert_at(walker, from - Vec2::X * 10.0);
    });
}

#[test]
fn round_body_is_stopped_from_any_gap_that_a_step_leaves() {
    // Each is a multiple of the tolerance, and so a length at which some test of the step turns.
    for gap in [0.025, 0.05, 0.1, 0.2] {
        for x in [15.0, 15.1, 15.4] {
            everywhere(|s| {
                s.put((16, -8), rect(32, 16));
                let ball = s.launch((x, 13), (0, 0), circle(12));
                s.step();
                s.drive(ball, (0, gap - 1.0), 1);
                s.drive(ball, (1, -0.45), 1);
                s.assert_y(ball, 12);
            });
        }
    }
}

#[test]
fn flush_row_that_goes_alike_stops_nobody() {
    everywhere(|s| {
        let row: Vec<_> =
            (0..8).map(|i| s.launch((8 * i, 0), (97, 13), rect(8, 8).with_response(Stop))).collect();
        s.steps(60);
        row.into_iter().for_each(|body| s.assert_velocity(body, (97, 13)));
    });
}
