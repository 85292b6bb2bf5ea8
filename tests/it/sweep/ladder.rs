//! The public rungs: moving points and segments.

use bevy::prelude::*;
use bevy_topdown::geometry::{sweep_point_segment, sweep_points, sweep_points_3d, sweep_segments};

use super::assert_impact;
use crate::xy::Xy;

#[test]
fn points_meet_only_in_one_place_at_one_time() {
    let meet = |from: (i32, i32), by: (i32, i32)| sweep_points(Vec2::ZERO, (8, 4).xy(), from.xy(), by.xy());
    assert_eq!(meet((2, 5), (0, -16)), Some(0.25));
    assert_eq!(meet((8, 4), (0, 0)), Some(1.0));
    assert_eq!(meet((2, 5), (0, -8)), None, "the paths cross at different times");
    assert_eq!(meet((16, 8), (0, 0)), None, "too far");
    assert_eq!(meet((-8, -4), (0, 0)), None, "behind");
    assert_eq!(meet((1, 0), (8, 4)), None, "side by side");
}

#[test]
fn points_meet_in_three_dimensions() {
    let meet = |from| sweep_points_3d(Vec3::ZERO, Vec3::new(8.0, 4.0, 2.0), from, Vec3::Z * -6.0);
    assert_eq!(meet(Vec3::new(4.0, 2.0, 4.0)), Some(0.5));
    assert_eq!(meet(Vec3::new(4.0, 2.0, 5.0)), None);
}

#[test]
fn point_meets_a_moving_segment() {
    let gate = [(10, -1).xy(), (10, 1).xy()];
    assert_impact(sweep_point_segment(Vec2::ZERO, (12, 0).xy(), gate, (-8, 0).xy()), 0.5, (-1, 0));
    assert!(sweep_point_segment(Vec2::ZERO, (12, 0).xy(), gate, (-8, 4).xy()).is_none());
}

#[test]
fn segments_meet_at_the_end_of_either() {
    let (bar, post) = ([(-5, 0).xy(), (5, 0).xy()], [(1, 4).xy(), (1, 9).xy()]);
    assert_impact(sweep_segments(bar, (0, 4).xy(), post, (0, -4).xy()), 0.5, (0, -1));
    assert_impact(sweep_segments(post, (0, -4).xy(), bar, (0, 4).xy()), 0.5, (0, 1));
    assert!(sweep_segments(bar, (0, 3).xy(), post, Vec2::ZERO).is_none());
}
