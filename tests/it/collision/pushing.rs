//! Doors and crushers.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{figure::Figure, stage::*};

fn piston(s: &mut Stage, x: i32) -> Entity {
    s.put((x, 0), rect(4, 100).with_response(Push))
}

fn idle(s: &mut Stage, x: i32) -> Entity {
    s.launch((x, 0), (0, 0), rect(8, 8))
}

#[test]
fn closing_wall_shoves_a_box_and_crushes_it_once() {
    for (by, steps) in [(3, 30), (500, 3)] {
        both_ways(|s| {
            let (piston, victim, wall) = (piston(s, 0), idle(s, 20), s.wall(50));
            s.drive(piston, (by, 0), steps);
            s.assert_at(victim, (46, 0));
            s.assert_at(piston, (40, 0));
            assert_eq!((s.crushed.clone(), s.met(victim)), (vec![victim], vec![piston, wall]));
        });
    }
}

#[test]
fn shove_lasts_for_its_step_only() {
    for response in [Slide, Stop] {
        both_ways(|s| {
            let piston = piston(s, 0);
            let victim = s.launch((20, 0), (0, 0), circle(4).with_response(response));
            s.drive(piston, (30, 0), 1);
            s.steps(3);
            s.assert_at(piston, (30, 0));
            s.assert_at(victim, (36, 0));
            assert_eq!((s.velocity(victim), s.crushed.len()), (Vec2::ZERO, 0));
        });
    }
}

#[test]
fn shove_ends_where_a_wall_stops_the_pusher() {
    both_ways(|s| {
        let (piston, row) = (piston(s, 0), [idle(s, 10), idle(s, 20)]);
        s.put((26, 40), rect(8, 8));
        s.drive(piston, (60, 0), 1);
        s.assert_at(piston, (20, 0));
        s.assert_at(row[0], (26, 0));
        s.assert_at(row[1], (34, 0));
    });
}

#[test]
fn shoved_slider_keeps_walking_along_the_pusher() {
    everywhere(|s| {
        let (piston, walker) = (piston(s, 0), s.launch((6, 0), (-120, 120), rect(8, 8)));
        s.drive(piston, (5, 0), 6);
        s.assert_at(walker, (36, 12));
        s.assert_velocity(walker, (-120, 120));
        assert_eq!(s.met(walker), [piston]);
    });
}

#[test]
fn pusher_shoves_the_movers_behind_those_that_it_meets() {
    both_ways(|s| {
        let (piston, row) = (piston(s, 0), [10, 20, 28, 50, 60].map(|x| idle(s, x)));
        s.steps(3);
        s.drive(piston, (100, 0), 1);
        s.assert_at(piston, (100, 0));
        for pair in row.windows(2) {
            s.assert_at(pair[1], s.at(pair[0]) + Vec2::X * 8.0);
        }
        s.assert_at(row[0], (106, 0));
        assert!(s.crushed.is_empty());
    });
}

#[test]
fn pusher_is_not_slowed_by_a_long_row() {
    here_and_there(|s| {
        let piston = piston(s, 0);
        let row: Vec<_> = (0..50).map(|i| idle(s, 6 + 8 * i)).collect();
        s.drive(piston, (4, 0), 5);
        s.assert_at(piston, (20, 0));
        assert_near(s.at(row[49]), (418, 0), 2.5);
    });
}

#[test]
fn row_that_is_pinned_against_a_wall_blocks_the_pusher() {
    both_ways(|s| {
        let (piston, row, _wall) = (piston(s, 0), [10, 20, 30].map(|x| idle(s, x)), s.wall(60));
        s.drive(piston, (20, 0), 6);
        s.assert_at(row[2], (56, 0));
        s.assert_at(row[1], s.at(row[2]) - Vec2::X * 8.0);
        s.assert_at(row[0], s.at(row[1]) - Vec2::X * 8.0);
        s.assert_at(piston, s.at(row[0]) - Vec2::X * 6.0);
        assert!(!s.crushed.is_empty() && s.crushed.iter().all(|victim| row.contains(victim)));
        assert!(row.iter().all(|member| s.crushed.iter().filter(|&victim| victim == member).count() <= 1));
    });
}

#[test]
fn body_between_two_pushers_blocks_both() {
    both_ways(|s| {
        let (left, victim, right) = (piston(s, -20), idle(s, 0), piston(s, 20));
        for _ in 0..5 {
            s.move_by(left, (7, 0));
            s.move_by(right, (-7, 0));
            s.step();
        }
        s.assert_at(victim, (0, 0));
        s.assert_at(left, (-6, 0));
        s.assert_at(right, (6, 0));
        assert_eq!(s.crushed, [victim]);
    });
}

#[test]
fn wall_or_another_pusher_blocks_a_pusher_and_nobody_is_crushed() {
    both_ways(|s| {
        let (piston, other, _wall) = (piston(s, 0), piston(s, 30), s.wall(-30));
        s.set_velocity(other, (0, 0));
        s.drive(piston, (100, 0), 2);
        s.assert_at(piston, (26, 0));
        s.assert_at(other, (30, 0));
        s.drive(piston, (-100, 0), 2);
        s.assert_at(piston, (-28, 0));
        assert!(s.crushed.is_empty());
    });
}

#[test]
fn body_is_crushed_again_after_it_was_let_go() {
    both_ways(|s| {
        let (piston, victim, _wall) = (piston(s, 0), idle(s, 20), s.wall(30));
        for by in [10, -10, 10] {
            s.drive(piston, (by, 0), 4);
        }
        s.drive(piston, (10, 0), 4);
        assert_eq!(s.crushed, [victim; 2]);
    });
}

#[test]
fn crushed_is_an_entity_event_too() {
    let s = &mut Stage::default();
    let (piston, victim, _wall) = (piston(s, 0), idle(s, 20), s.wall(30));
    s.entity(victim)
        .observe(|crushed: On<Crushed>, mut commands: Commands| commands.entity(crushed.entity).despawn());
    s.drive(piston, (10, 0), 6);
    assert!(s.app.world().get_entity(victim).is_err());
    s.assert_at(piston, (28, 0));
}

#[test]
fn nothing_is_squeezed_through_a_thin_wall() {
    for victim in solids().into_iter().chain([point(), segment((0, -3), (0, 3))]) {
        for response in [Slide, Stop, Bounce(1.0)] {
            here_and_there(|s| {
                let piston = piston(s, 0);
                s.put((50, 0), segment((0, -200), (0, 200)));
                let victim = s.launch((20, 0), (0, 0), victim.clone().with_response(response));
                for _ in 0..20 {
                    s.drive(piston, (1_000, 0), 1);
                    let between = s.at(piston).x + 2.0 - s.slack()..50.0 + s.slack();
                    assert!(between.contains(&s.at(victim).x), "{} left {between:?}", s.at(victim));
                }
            });
        }
    }
}

#[test]
fn body_with_a_way_out_slides_along_the_wall_uncrushed() {
    both_ways(|s| {
        s.put((0, 0), segment((0, -40), (200, 160)));
        let piston = s.put((0, 60), segment((0, -70), (0, 70)).with_response(Push).with_layers(2, 2));
        let victim = s.launch((10, 0), (0, 0), rect(8, 8).with_layers(3, 3));
        s.drive(piston, (10, 0), 6);
        s.assert_at(piston, (60, 60));
        s.assert_at(victim, (64, 32));
        assert!(s.crushed.is_empty());
    });
}

#[test]
fn shoved_body_hits_at_the_speed_of_the_shove() {
    everywhere(|s| {
        s.launch((0, 0), (300, 0), rect(8, 8).with_response(Push));
        let (shoved, next) = (s.launch((10, 0), (0, 0), rect(8, 8)), s.launch((30, 0), (0, 0), rect(8, 8)));
        s.steps(5);
        let hit = s.hits_on(shoved).into_iter().find(|hit| hit.other == next).unwrap();
        assert_near(hit.relative_velocity, (300, 0), 0.1 + s.place.rounding() / DT);
    });
}

#[test]
fn point_that_is_dragged_along_a_thin_wall_stays_on_its_side() {
    everywhere(|s| {
        s.put((0, 0), segment((-2_000, 0), (2_000, 0)));
        let (speck, lid) = (s.put((-500, 1), point()), s.put((0, 6), rect(4_000, 8).with_response(Push)));
        for _ in 0..300 {
            s.move_by(lid, (0, -1));
            s.drive(speck, (2.3, -1), 1);
        }
        s.entity(lid).despawn();
        s.drive(speck, (0, 10), 1);
        assert!(s.at(speck).y > 9.0, "{}", s.at(speck));
    });
}

#[test]
fn pusher_keeps_the_pace_of_a_slower_one_that_pins_its_load() {
    everywhere(|s| {
        let load = idle(s, 0);
        let [rear, front] = [(-20, 180), (20, 60)]
            .map(|(x, speed)| s.launch((x, 0), (speed, 0), rect(4, 40).with_response(Push)));
        s.steps(60);
        assert_near(s.at(rear), (68, 0), 10.0 * s.slack());
        assert_eq!((s.met(load), s.crushed.clone()), (vec![rear, front], vec![load]));
    });
}

#[test]
fn crates_are_shoved_down_a_corridor_of_tiles_that_fits_exactly() {
    everywhere(|s| {
        s.tiles(24, 0);
        s.tiles(24, 32);
        for x in [40, 56, 72] {
            s.launch((x, 8), (0, 0), rect(16, 16));
        }
        let pusher = s.put((8, 8), rect(16, 16).with_response(Push));
        s.drive(pusher, (2, -1), 150);
        assert_near(s.at(pusher), (308, 8), 15.0 * s.slack());
        assert_eq!(s.crushed, []);
    });
}

#[test]
fn corner_that_is_pinned_on_a_seam_is_crushed() {
    everywhere(|s| {
        s.tiles(2, 0);
        let diamond = s.launch((16, 5), (0, 0), solids()[2].clone());
        let press = s.put((16, 20), rect(40, 10).with_response(Push));
        s.drive(press, (0, -3), 10);
        assert_near(s.at(press), (16, 13), 2.0 * s.slack());
        assert_eq!(s.crushed, [diamond]);
    });
}

#[test]
fn crates_under_a_turning_bar_stay_within_the_tolerance() {
    everywhere(|s| {
        s.floor();
        let crates = [(-6, 6), (5, 19)].map(|at| s.launch(at, (0, 0), rect(8, 8)));
        s.turn(crates[1], 17.0);
        let bar = s.put((0, 34), rect(60, 6).with_response(Push));
        s.step();
        for _ in 0..15 {
            s.turn(bar, 3.0);
            s.drive(bar, (4, -14), 1);
            let figure = |body, like: SweptCollider| {
                Figure::new(like.shape(), s.at(body).as_dvec2(), s.degrees(body).to_radians().into())
            };
            let [a, b, c] =
                [figure(crates[0], rect(8, 8)), figure(crates[1], rect(8, 8)), figure(bar, rect(60, 6))];
            let depth = -a.gap(&b).min(b.gap(&c)).min(c.gap(&a));
            assert!(depth <= s.slack().into(), "{depth}");
        }
    });
}
