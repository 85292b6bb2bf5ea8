//! Pair sweeps of the kinds that other engines get wrong.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

use bevy::prelude::*;
use bevy_topdown::geometry::{Motion, Shape, sweep};

use super::{assert_impact, moving, resting};
use crate::xy::Xy;

fn segment(a: impl Xy, b: impl Xy) -> Shape {
    Shape::segment(a.xy(), b.xy())
}

fn square(side: f32) -> Shape {
    Shape::rectangle(side, side)
}

#[test]
fn circles_whose_paths_cross_hit_only_if_they_get_there_together() {
    let (disc, east) = (Shape::circle(1.0), moving((-50, 0), (100, 0)));
    assert_impact(sweep(&disc, east, &disc, moving((0, -50), (0, 100))), 0.485858, (-1, 1));
    assert!(sweep(&disc, east, &disc, moving((0, -60), (0, 100))).is_none());
}

#[test]
fn box_lands_on_a_segment_from_every_neighbouring_float() {
    let floor = segment((1, 1), (124, 1));
    for ulps in -64..=64 {
        let x = f32::from_bits(15.689464f32.to_bits().wrapping_add_signed(ulps));
        let fall = moving((x, 54.00709), (0.81385, -99.9966));
        assert_impact(sweep(&square(4.0), fall, &floor, resting((0, 0))), 0.510088, (0, 1));
    }
}

#[test]
fn capsule_that_nearly_touches_a_slope_hits_it() {
    let capsule = Shape::capsule(Vec2::Y * -14.0, Vec2::Y * 14.0, 8.0);
    let walk = moving((-653.3891, -245.08746), (-3.3333337, -5.4166675));
    let slope = segment((-672, -240), (-624, -336));
    assert_impact(sweep(&capsule, walk, &slope, resting((0, 0))), 0.02034, (2, 1));
}

#[test]
fn turning_segment_hits_a_point_on_its_way() {
    let (blade, swing) = (segment((0, 0), (10, 0)), resting((0, 0)).turning(FRAC_PI_2));
    let impact = sweep(&blade, swing, &Shape::point(), resting((4, 3))).unwrap();
    assert!((impact.time - 0.409666).abs() < 1e-4, "{impact:?}");
    assert!(impact.point.distance(Vec2::new(4.0, 3.0)) < 0.01, "{impact:?}");
    assert!(impact.normal.distance(Vec2::new(0.6, -0.8)) < 0.01, "{impact:?}");
    assert!(sweep(&blade, swing, &Shape::point(), resting((4, -3))).is_none());
    assert!(sweep(&blade, swing, &Shape::point(), resting((8.1, 6.1))).is_none());
}

#[test]
fn turn_of_more_than_half_a_circle_goes_the_way_given() {
    let blade = segment((0, 0), (10, 0));
    for (turn, time) in [(TAU, 0.75), (-TAU, 0.25), (10.0 * TAU, 0.075)] {
        let impact = sweep(&blade, resting((0, 0)).turning(turn), &Shape::point(), resting((0, -5))).unwrap();
        assert!((impact.time - time).abs() < 1e-3, "{impact:?} in a turn of {turn}");
    }
}

#[test]
fn shape_that_turns_away_from_a_touch_does_not_hit() {
    let (door, floor) = (Shape::polygon([(0, 0), (10, 0), (10, 1)].map(Xy::xy)).unwrap(), square(100.0));
    assert!(sweep(&door, resting((0, 0)).turning(1.0), &floor, resting((0, -50))).is_none());
    assert_impact(sweep(&door, resting((0, 0)).turning(-1.0), &floor, resting((0, -50))), 0.0, (0, 1));
}

#[test]
fn circle_spins_along_a_wall_without_hitting_it() {
    let roll = moving((0, 8), (30, 0)).turning(PI);
    assert!(sweep(&Shape::circle(8.0), roll, &square(100.0), resting((0, -50))).is_none());
}

#[test]
fn rotation_at_the_start_is_applied_to_the_shape() {
    let diamond = moving((0, 10), (0, -10)).rotated(Rot2::radians(FRAC_PI_4));
    assert_impact(
        sweep(&square(2.0), diamond, &square(100.0), resting((0, -50))),
        1.0 - SQRT_2 / 10.0,
        (0, 1),
    );
}

#[test]
fn boxes_that_share_a_corner_and_part_do_not_hit() {
    for by in [(1, 1), (1, 0), (0, 1), (5, -1), (-1, 5), (0, -1), (-1, 0), (0, 0)] {
        let impact = sweep(&square(2.0), moving((2, 2), by), &square(2.0), resting((0, 0)));
        assert!(impact.is_none(), "{impact:?} moving by {by:?}");
    }
}

#[test]
fn small_gap_far_from_the_origin_is_measured_exactly() {
    for far in [8_000.0, -8_000.0, 100_000.0] {
        let approach = moving((far - 16.25, far), (1, 0));
        assert_impact(sweep(&square(16.0), approach, &square(16.0), resting((far, far))), 0.25, (-1, 0));
    }
}

#[test]
fn overlap_at_the_start_gives_time_zero_and_the_shortest_way_out() {
    for shape in [square(4.0), Shape::circle(2.0), Shape::point(), segment((-1, -1), (1, 1))] {
        for by in [(0, 0), (50, 0), (0, 50), (0, -50)] {
            assert_impact(sweep(&shape, moving((1, 8), by), &square(20.0), resting((0, 0))), 0.0, (0, 1));
        }
    }
}

#[test]
fn shape_deep_inside_a_concave_polygon_overlaps_it() {
    let ell =
        Shape::polygon([(0, 0), (100, 0), (100, 40), (40, 40), (40, 100), (0, 100)].map(Xy::xy)).unwrap();
    for shape in [square(2.0), Shape::circle(1.0), Shape::point()] {
        assert_impact(sweep(&shape, moving((30, 10), (1, 1)), &ell, resting((0, 0))), 0.0, (0, -1));
        assert_impact(sweep(&ell, resting((0, 0)), &shape, moving((30, 70), (1, 1))), 0.0, (-1, 0));
        assert!(sweep(&shape, moving((60, 60), (1, 1)), &ell, resting((0, 0))).is_none());
    }
}

#[test]
fn shapes_with_an_inside_that_only_brush_do_not_hit() {
    let shapes = [square(16.0), Shape::circle(8.0), Shape::capsule(Vec2::X * -5.0, Vec2::X * 5.0, 8.0)];
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        let brush = sweep(a, moving((-64, 16), (128, 0)), b, resting((0, 0)));
        assert!(brush.is_none(), "{brush:?} between {a:?} and {b:?}");
        assert!(sweep(a, moving((-64, 15.9375), (128, 0)), b, resting((0, 0))).is_some());
    }
}

#[test]
fn point_that_arrives_along_a_face_hits_its_corner() {
    for x in [-8, 8] {
        let shot = moving((x, 18), (0, -20));
        assert_impact(sweep(&Shape::point(), shot, &square(16.0), resting((0, 0))), 0.5, (0, 1));
    }
}

#[test]
fn segments_on_one_line_meet_end_to_end() {
    let rod = segment((0, 0), (10, 0));
    assert_impact(sweep(&rod, moving((20, 0), (-20, 0)), &rod, resting((0, 0))), 0.5, (1, 0));
}

#[test]
fn polyline_is_open_and_has_two_sides() {
    let cup = Shape::polyline([(-10, 10), (-10, 0), (10, 0), (10, 10)].map(Xy::xy)).unwrap();
    let disc = Shape::circle(1.0);
    assert_impact(sweep(&disc, moving((0, 21), (0, -40)), &cup, resting((0, 0))), 0.5, (0, 1));
    assert_impact(sweep(&disc, moving((0, -21), (0, 40)), &cup, resting((0, 0))), 0.5, (0, -1));
    assert!(sweep(&disc, moving((0, 5), (1, 1)), &cup, resting((0, 0))).is_none());
}

#[test]
fn enormous_motions_and_walls_are_swept() {
    let wall = Shape::rectangle(1.0, 1e6);
    for shape in [square(2.0), Shape::circle(1.0), Shape::point()] {
        for travel in [1e6, 1e9, 1e18, 1e30] {
            let impact = sweep(&shape, moving((-100, 7), (travel, 0)), &wall, resting((0, 0))).unwrap();
            assert!((98.4..99.6).contains(&(impact.time * travel)), "{impact:?} for {shape:?} by {travel}");
        }
    }
}

#[test]
fn motion_that_is_not_finite_gives_no_impact() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let motions: [Motion; 3] =
            [moving((bad, 0), (9, 0)), moving((-5, 0), (bad, 0)), moving((-5, 0), (9, 0)).turning(bad)];
        for motion in motions {
            assert!(sweep(&square(2.0), motion, &square(2.0), resting((0, 0))).is_none(), "{motion:?}");
        }
    }
}

#[test]
fn point_on_an_edge_at_the_centre_of_the_bounds_only_touches() {
    let triangle = Shape::polygon([vec2(-6.0, -8.0), vec2(8.0, 10.0), Vec2::ZERO]).unwrap();
    let from_edge = |by| sweep(&Shape::point(), moving((1, 1), by), &triangle, resting((0, 0)));
    assert!(from_edge((0, 0)).is_none());
    assert!(from_edge((9, -7)).is_none());
    assert_impact(from_edge((-9, 7)), 0.0, (9, -7));
}
