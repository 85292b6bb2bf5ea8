//! Any outline is refused with a reason, or else becomes a shape that holds just what the outline holds.

#![no_main]

use bevy::math::{I64Vec2, Vec2};
use bevy_topdown::geometry::{Motion, Shape, sweep};
use libfuzzer_sys::fuzz_target;

/// By the even-odd rule, in whole numbers. `None` for a point that is on or next to the outline.
fn holds(outline: &[I64Vec2], point: I64Vec2) -> Option<bool> {
    let mut is_inside = false;
    for (&a, &b) in outline.iter().zip(outline.iter().cycle().skip(1)).filter(|(a, b)| a != b) {
        let side = (b - a).perp_dot(point - a);
        if 100 * side * side <= a.distance_squared(b) {
            return None;
        }
        is_inside ^= (a.y > point.y) != (b.y > point.y) && (side > 0) == (b.y > a.y);
    }
    Some(is_inside)
}

fuzz_target!(|input: (Vec<[i8; 2]>, Vec<[f32; 2]>)| {
    let (lattice, floats) = input;
    for built in [Shape::polygon, Shape::polyline].map(|build| build(floats.iter().copied().map(Vec2::from)))
    {
        match built {
            Ok(shape) => assert!(shape.is_finite()),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }

    // Vertices are even and probes odd, so that few probes lie on an edge.
    let outline: Vec<_> = lattice.iter().map(|v| I64Vec2::from(v.map(|c| i64::from(c / 8) * 2))).collect();
    let Ok(shape) = Shape::polygon(outline.iter().map(|vertex| vertex.as_vec2())) else { return };
    let rest = |at| Motion::new(at, Vec2::ZERO);
    for probe in outline.iter().flat_map(|&vertex| [vertex + 1, vertex - 1]) {
        let overlaps = sweep(&Shape::point(), rest(probe.as_vec2()), &shape, rest(Vec2::ZERO)).is_some();
        assert!(holds(&outline, probe).is_none_or(|holds| holds == overlaps), "{probe} in {outline:?}");
    }
});
