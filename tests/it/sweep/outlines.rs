//! Which outlines make a shape, and what is said of those that do not.

use std::f32::consts::TAU;

use bevy::{math::ops, prelude::*};
use bevy_topdown::geometry::{Shape, ShapeError, sweep};

use super::{assert_impact, moving, resting};
use crate::xy::Xy;

fn polygon(points: &[(i32, i32)]) -> Result<Shape, ShapeError> {
    Shape::polygon(points.iter().map(|point| point.xy()))
}

#[test]
fn regular_polygon_gives_one_answer_however_it_is_written() {
    for sides in 3..=250 {
        // A face is centred on +X.
        let corner = |i| 100.0 * Vec2::from_angle((i as f32 - 0.5) * TAU / sides as f32);
        let plain: Vec<Vec2> = (0..sides).map(corner).collect();
        let with = |index, point| [&plain[..index], &[point], &plain[index..]].concat();
        let spellings = [
            plain.clone(),
            plain.iter().rev().copied().collect(),
            with(sides, plain[0]),
            with(2, plain[2]),
            with(1, plain[0].midpoint(plain[1])),
        ];
        let face = 100.0 * ops::cos(TAU / 2.0 / sides as f32);
        for (outline, probe) in spellings.iter().flat_map(|s| [(s, Shape::point()), (s, Shape::circle(2.0))])
        {
            let shape = Shape::polygon(outline.iter().copied()).unwrap();
            let impact = sweep(&probe, moving((300, 0.25), (-400, 0)), &shape, resting((0, 0)));
            assert_impact(impact, (300.0 - face - probe.radius()) / 400.0, (1, 0));
        }
    }
}

#[test]
fn crossing_edges_are_named() {
    let error = polygon(&[(0, 0), (10, 0), (0, 10), (12, 10)]).unwrap_err();
    assert!(matches!(error, ShapeError::EdgesCross { first: 1, second: 3, .. }), "{error:?}");
    let text = error.to_string();
    assert!(text.contains("cross") && text.contains('1') && text.contains('3'), "{text}");
}

#[test]
fn crossing_edges_are_counted_in_the_input_with_its_repeats() {
    let error = polygon(&[(0, 0), (0, 0), (10, 0), (0, 10), (12, 10)]).unwrap_err();
    assert!(matches!(error, ShapeError::EdgesCross { first: 2, second: 4, .. }), "{error:?}");
}

#[test]
fn outlines_that_cross_in_less_obvious_ways_are_refused() {
    let even_bow_tie = [(0, 0), (10, 0), (0, 10), (10, 10)];
    let pentagram = [(0, 10), (6, -8), (-10, 3), (10, 3), (-6, -8)];
    let twice_round = [(0, 0), (10, 0), (0, 10), (0, 0), (10, 0), (0, 10)];
    let through_a_vertex = [(0, 0), (5, 5), (12, 12), (12, -2), (5, 5), (0, 10)];
    for outline in [&even_bow_tie[..], &pentagram, &twice_round, &through_a_vertex] {
        assert!(matches!(polygon(outline), Err(ShapeError::EdgesCross { .. })), "{:?}", polygon(outline));
    }
}

#[test]
fn too_few_vertices_are_counted() {
    assert!(matches!(
        polygon(&[(0, 0), (1, 0)]),
        Err(ShapeError::TooFewVertices { found: 2, needed: 3, .. })
    ));
    assert!(matches!(polygon(&[]), Err(ShapeError::TooFewVertices { found: 0, .. })));
    assert!(matches!(
        Shape::polyline([Vec2::ONE]),
        Err(ShapeError::TooFewVertices { found: 1, needed: 2, .. })
    ));
}

#[test]
fn vertex_that_is_not_finite_is_named() {
    for bad in [f32::NAN, f32::INFINITY] {
        let outline = [Vec2::ZERO, Vec2::X, Vec2::new(1.0, bad), Vec2::Y];
        for error in [Shape::polygon(outline).unwrap_err(), Shape::polyline(outline).unwrap_err()] {
            assert!(matches!(error, ShapeError::NotFinite { vertex: 2, .. }), "{error:?}");
            assert!(error.to_string().contains('2'), "{error}");
        }
    }
}

#[test]
fn outline_with_no_area_is_refused() {
    assert!(polygon(&[(0, 0), (1, 1), (5, 5)]).is_err());
    assert!(polygon(&[(3, 3); 4]).is_err());
}

#[test]
fn tiny_huge_and_distant_outlines_are_accepted() {
    let ell = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)];
    for (size, offset) in [(1e-4, 0.0), (1e9, 0.0), (1e30, 0.0), (1.0, 1e6)] {
        let shape = Shape::polygon(ell.map(|point| point.xy() * size + offset));
        assert!(shape.is_ok(), "{shape:?} at size {size}");
    }
}

#[test]
fn bevy_primitives_keep_their_size() {
    let triangle = [(-3, 0), (3, 0), (0, 5)].map(Xy::xy);
    let shapes = [
        Shape::from(Circle::new(5.0)),
        Shape::from(Rectangle::new(2.0, 10.0)),
        Shape::from(Capsule2d::new(2.0, 6.0)),
        Shape::from(Segment2d::new((-1, 5).xy(), (1, 5).xy())),
        Shape::from(Triangle2d::new(triangle[0], triangle[1], triangle[2])),
        Shape::try_from(Polygon::new(triangle)).unwrap(),
        Shape::try_from(ConvexPolygon::new(triangle).unwrap()).unwrap(),
        Shape::try_from(Polyline2d::new([(-1, 5), (1, 5), (1, 0)].map(Xy::xy))).unwrap(),
    ];
    for shape in shapes {
        assert_impact(
            sweep(&Shape::point(), moving((0, 15), (0, -20)), &shape, resting((0, 0))),
            0.5,
            (0, 1),
        );
    }
}

#[test]
fn point_on_the_seam_between_a_small_piece_and_a_large_one_is_inside() {
    let dart = polygon(&[(2, 2), (16, 8), (0, 0), (0, 2)]).unwrap();
    let impact = sweep(&Shape::point(), resting((1, 1)), &dart, resting((0, 0)));
    assert_eq!(impact.map(|impact| impact.time), Some(0.0));
}
