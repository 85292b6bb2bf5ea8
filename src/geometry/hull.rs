//! The convex hull of a few points.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::convex::Convex;

/// The least piece that holds some points, to within their rounding.
pub(super) fn hull(points: impl Iterator<Item = Vec2>) -> Convex {
    let mut points: SmallVec<[Vec2; 16]> = points.collect();
    // On this grid, centring the piece is exact. Rounding could otherwise fold a very short side inward.
    let size = points.iter().map(|point| point.abs().max_element()).fold(1e-20, f32::max);
    let grid = 4.0 * f32::EPSILON * f32::from_bits(size.to_bits() & f32::INFINITY.to_bits());
    points.iter_mut().for_each(|point| *point = (*point / grid).round() * grid + 0.0);
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();

    let mut corners = SmallVec::<[Vec2; 16]>::new();
    // The lower side from left to right, then the upper one back.
    for _ in 0..2 {
        let first = corners.len();
        for &point in &points {
            while let [.., a, b] = corners[first..]
                && (b - a).as_dvec2().perp_dot((point - a).as_dvec2()) <= 0.0
            {
                corners.pop();
            }
            corners.push(point);
        }
        points.reverse();
    }
    Convex::new(&corners, 0.0)
}
