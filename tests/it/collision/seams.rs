//! Tile floors, exact fits, wedges and pockets: no snag, no jitter, no creep, no leak.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

fn ring(vertices: usize, radius: f32) -> SweptCollider {
    polyline((0..=vertices).map(|i| Vec2::from_angle((i % vertices) as f32 * TAU / vertices as f32) * radius))
}

/// Asserts that pressing on moves a body no more, by so much as a hundredth of a pixel.
///
/// Rounding across a wedge is worth `leverage` times as much along it.
#[track_caller]
fn assert_at_rest(s: &mut Stage, hero: Entity, by: impl Xy, leverage: f32) {
    let rest = s.at(hero);
    s.forget();
    for _ in 0..30 {
        s.drive(hero, by, 1);
        assert_near(s.at(hero), rest, 0.01 + leverage * s.place.rounding());
    }
    assert_eq!((s.hits.len(), s.partings.len()), (0, 0));
}

#[test]
fn every_shape_slides_over_tile_seams() {
    for solid in solids().into_iter().chain([capsule((-3, 0), (3, 0), 4)]) {
        both_ways(|s| {
            s.tiles(10, 0);
            let hero = s.put((8, 4), solid.clone());
            s.drive(hero, (140, -10), 1);
            s.assert_at(hero, (148, 4));
        });
    }
}

#[test]
fn slow_walk_over_tile_seams_never_loses_pace() {
    for solid in solids() {
        everywhere(|s| {
            s.tiles(10, 0);
            let hero = s.put((8, 4), solid.clone());
            for _ in 0..40 {
                let from = s.at(hero);
                s.set_velocity(hero, (200, -300));
                s.step();
                s.assert_at(hero, (from.x + 200.0 * DT, 4));
                assert_near(s.velocity(hero), (200, 0), 2.0);
            }
        });
    }
}

#[test]
fn box_slides_over_more_tiles_than_its_share_of_impacts() {
    both_ways(|s| {
        s.tiles(100, 0);
        let hero = s.put((8, 4), rect(8, 8));
        s.drive(hero, (1_500, -10), 1);
        s.assert_at(hero, (1_508, 4));
    });
}

#[test]
fn box_slides_along_a_floor_of_segments() {
    for in_one_piece in [false, true] {
        both_ways(|s| {
            if in_one_piece {
                s.put((0, 0), polyline((0..=200).map(|x| (x, 0))));
            } else {
                (0..12).for_each(|i| _ = s.put((16 * i, 0), segment((0, 0), (16, 0))));
            }
            let hero = s.put((8, 6), rect(8, 8));
            s.drive(hero, (70, -10), 2);
            s.assert_at(hero, (148, 4));
        });
    }
}

#[test]
fn point_fired_down_a_seam_hits_the_floor() {
    for bullet in [point(), segment((0, 0), (0, 6))] {
        both_ways(|s| {
            s.tiles(10, 0);
            let bullet = s.put((32, 50), bullet.clone());
            s.drive(bullet, (0, -200), 1);
            s.assert_at(bullet, (32, 0));
            assert_near(s.hits[0].point.0, (32, 0), s.slack());
            s.drive(bullet, (0, -200), 3);
            s.assert_at(bullet, (32, 0));
        });
    }
}

#[test]
fn bounce_on_a_seam_is_a_bounce_on_the_floor() {
    for (ball, reach) in [(point(), 0), (circle(4), 4), (rect(8, 8), 4)] {
        everywhere(|s| {
            s.tiles(4, 0);
            let ball = s.launch((32, 10 + reach), (0, -1_200), ball.clone().with_response(Bounce(1.0)));
            s.step();
            assert_near(s.velocity(ball), (0, 1_200), 12.0);
            s.assert_y(ball, 10 + reach);
        });
    }
}

#[test]
fn point_does_not_slip_between_tiles_that_share_only_a_corner() {
    both_ways(|s| {
        let _tiles = (s.put((-8, 8), rect(16, 16)), s.put((8, -8), rect(16, 16)));
        let bullet = s.put((-10, -10), point());
        s.drive(bullet, (30, 30), 3);
        s.assert_at(bullet, (0, 0));
    });
}

#[test]
fn point_aimed_at_the_corner_of_a_thin_room_stays_in() {
    for response in [Slide, Stop, Bounce(1.0)] {
        everywhere(|s| {
            let corners = [(-20, -20), (20, -20), (20, 20), (-20, 20)];
            (0..4).for_each(|i| _ = s.put((0, 0), segment(corners[i], corners[(i + 1) % 4])));
            let bullet = s.launch((0, 0), (4_100, 4_100), point().with_response(response));
            for _ in 0..30 {
                s.step();
                assert!(s.at(bullet).abs().max_element() <= 20.0 + s.slack(), "{}", s.at(bullet));
                if s.velocity(bullet).length() < 1.0 {
                    s.set_velocity(bullet, (4_100, 4_100));
                }
            }
        });
    }
}

#[test]
fn point_pressed_along_a_segment_never_leaks_through() {
    both_ways(|s| {
        s.put((0, 0), segment((-10, 0), (1_000, 0)));
        let hero = s.put((0, 1), point());
        s.drive(hero, (3.3, -5), 100);
        s.assert_y(hero, 0);
        assert_near(s.at(hero), (330, 0), 0.5);
    });
}

#[test]
fn corridor_that_fits_exactly_slows_nothing() {
    for hero in [rect(16, 16), circle(8)] {
        for (by, steps) in [((5.0, 0.0), 40), ((200.0, 0.0), 1), ((10.0, 3.0), 20), ((10.0, -3.0), 20)] {
            here_and_there(|s| {
                let _sides = (s.tiles(16, -8), s.tiles(16, 24));
                let hero = s.put((8, 0), hero.clone());
                for _ in 0..steps {
                    let from = s.at(hero);
                    s.drive(hero, by, 1);
                    s.assert_at(hero, (from.x + by.xy().x, 0));
                }
            });
        }
    }
}

#[test]
fn box_enters_a_corridor_that_fits_exactly() {
    both_ways(|s| {
        let _sides = (s.tiles(8, -8), s.tiles(8, 24));
        let hero = s.put((-30, 0), rect(16, 16));
        s.drive(hero, (50, 0), 4);
        s.assert_at(hero, (170, 0));
    });
}

#[test]
fn step_taller_than_the_tolerance_blocks() {
    both_ways(|s| {
        s.tiles(4, 0);
        s.put((72, -7.8), rect(16, 16));
        let hero = s.put((8, 4), rect(8, 8));
        s.drive(hero, (100, -5), 1);
        s.assert_at(hero, (60, 4));
    });
}

#[test]
fn creeping_in_steps_below_the_tolerance_does_not_sink_in() {
    both_ways(|s| {
        s.floor();
        let hero = s.put((0, 4), rect(8, 8));
        s.drive(hero, (0.5, -0.02), 60);
        s.assert_y(hero, 4);
    });
}

#[test]
fn circle_rests_in_a_wedge_and_backs_out() {
    let (top, bottom) = ((173.20508, 100), (173.20508, -100));
    let pocket = polygon([top, (0.0, 0), bottom, (-50.0, -100), (-50.0, 100)]);
    let wedges = [
        vec![segment((0, 0), top), segment((0, 0), bottom)],
        vec![polyline([top, (0.0, 0), bottom])],
        vec![pocket],
    ];
    for walls in wedges {
        for start in [(60, 0), (60, 15)] {
            everywhere(|s| {
                walls.iter().for_each(|wall| _ = s.put((0, 0), wall.clone()));
                let hero = s.put(start, circle(8));
                s.drive(hero, (-20, 0), 5);
                s.assert_at(hero, (16, 0));
                assert_at_rest(s, hero, (-20, 3), 2.0);
                s.drive(hero, (20, 0), 1);
                s.assert_at(hero, (36, 0));
            });
        }
    }
}

#[test]
fn sharp_wedge_holds_whatever_is_rammed_into_it() {
    for (hero, rest) in [(circle(4), 80.1), (rect(8, 8), 84.0), (point(), 0.0)] {
        everywhere(|s| {
            s.put((0, 0), polyline([(400, 20), (0, 0), (400, -20)]));
            let hero = s.put((300, 5), hero.clone());
            s.drive(hero, (-500, 0), 3);
            // Each side rises one in twenty, so the tolerance is worth twenty times as much along the wedge.
            assert_near(s.at(hero), (rest, 0), 20.0 * s.slack());
            assert_at_rest(s, hero, (-500, 0), 20.0);
            s.drive(hero, (100, 0), 1);
            assert!(s.at(hero).x > rest + 98.0, "{}", s.at(hero));
        });
    }
}

#[test]
fn body_rests_in_a_square_pocket_and_in_a_blunt_corner() {
    let pocket = [(-40, 30), (-10, 30), (-10, 0), (10, 0), (10, 30), (40, 30), (40, -20), (-40, -20)];
    for solid in solids() {
        everywhere(|s| {
            s.put((0, 0), polygon(pocket));
            s.put((200, 0), polyline([(-100, 20), (0, 0), (100, 20)]));
            for (start, by) in [((0, 20), (7, -9)), ((220, 20), (0, -30))] {
                let hero = s.put(start, solid.clone());
                s.drive(hero, by, 30);
                assert_at_rest(s, hero, by, 5.0);
            }
        });
    }
}

#[test]
fn circle_runs_round_the_inside_of_a_fine_polyline() {
    here_and_there(|s| {
        s.put((0, 0), ring(2_000, 200.0));
        let hero = s.put((192, 0), circle(8));
        for _ in 0..150 {
            let from = s.at(hero);
            s.drive(hero, (from.perp() + from).normalize() * 6.0, 1);
            assert!((s.at(hero).length() - 192.0).abs() <= s.slack(), "{}", s.at(hero).length());
            assert!(s.at(hero).distance(from) > 4.0, "snagged at {from}");
        }
        assert_eq!(s.met(hero).len(), 1);
    });
}

#[test]
fn bouncers_stay_inside_a_ring_and_keep_their_speed() {
    everywhere(|s| {
        s.put((0, 0), ring(37, 100.0));
        let shapes = [point(), circle(3), rect(8, 2), segment((-3, 1), (3, -1))].into_iter().zip(0..);
        let launch = |(shape, i): (SweptCollider, i32)| {
            s.launch((20 * i, 0), (3_000, 4_000), shape.with_response(Bounce(1.0)).with_layers(2, 1))
        };
        let balls: Vec<_> = shapes.map(launch).collect();
        s.steps(100);
        for ball in balls {
            assert!(s.at(ball).length() < 100.1, "{}", s.at(ball));
            assert!((s.velocity(ball).length() - 5_000.0).abs() < 10.0, "{}", s.velocity(ball));
        }
    });
}

#[test]
fn box_climbs_a_slope_of_triangles() {
    for pace in [3.0, 4.0, 4.093_527] {
        everywhere(|s| {
            for i in 0..8 {
                s.put((16 * i, 16 * i), polygon([(0, 0), (16, 0), (16, 16)]));
            }
            let hero = s.put((12, 20), rect(8, 8));
            s.drive(hero, (pace, 0), 40);
            assert_near(s.at(hero), (12.0 + 20.0 * pace, 20.0 + 20.0 * pace), 10.0 * s.slack());
        });
    }
}

#[test]
fn body_that_has_sunk_into_tiles_keeps_its_pace() {
    for solid in [rect(8, 8), circle(4)] {
        everywhere(|s| {
            s.tiles(4, 0);
            let hero = s.launch((11.5, 3), (120, 0), solid.clone());
            s.steps(5);
            s.assert_velocity(hero, (120, 0));
            assert_near(s.at(hero), (21.5, 4), 2.0 * s.slack());
        });
    }
}

#[test]
fn box_that_is_too_big_for_a_corridor_of_tiles_stays_or_walks() {
    everywhere(|s| {
        s.tiles(12, 0);
        s.tiles(12, 32);
        let hero = s.launch((50, 8), (0, 0), rect(18, 18));
        s.steps(10);
        s.assert_at(hero, (50, 8));
        s.drive(hero, (2, 0), 40);
        assert_near(s.at(hero), (130, 8), 10.0 * s.slack());
    });
}
