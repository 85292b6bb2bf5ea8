//! The ladder that defines a sweep: two points, then a point and a segment, then two segments.
//!
//! Two outlines first touch where a vertex of one meets an edge of the other, so these three rungs answer
//! any pair by brute force. They work in `f64`, and count any touch, even one at the start.

use bevy::{
    math::{DVec2, DVec3},
    prelude::*,
};

use super::impact::Impact;

/// The share of a length that rounding it to `f32` may have lost.
const ROUNDING: f64 = f32::EPSILON as f64;

/// The time in `0..=1` at which two moving points meet: the solution of `p1 + t·by1 = p2 + t·by2`.
pub fn sweep_points(p1: Vec2, by1: Vec2, p2: Vec2, by2: Vec2) -> Option<f32> {
    sweep_points_3d(p1.extend(0.0), by1.extend(0.0), p2.extend(0.0), by2.extend(0.0))
}

/// [`sweep_points`] in three dimensions.
pub fn sweep_points_3d(p1: Vec3, by1: Vec3, p2: Vec3, by2: Vec3) -> Option<f32> {
    let [p1, by1, p2, by2] = [p1, by1, p2, by2].map(|vector| vector.as_dvec3());
    reach_origin(p1 - p2, by1 - by2).map(|time| time as f32)
}

/// The first time at which a moving point is on a moving segment. In the segment's frame the point is a ray.
///
/// The normal points from the segment to the point. At an end of the segment it opposes the motion.
pub fn sweep_point_segment(
    point: Vec2,
    point_by: Vec2,
    segment: [Vec2; 2],
    segment_by: Vec2,
) -> Option<Impact> {
    let [start, end] = segment.map(|end| end.as_dvec2() - point.as_dvec2());
    let (by, edge) = (point_by.as_dvec2() - segment_by.as_dvec2(), end - start);
    let impact = |time: f64, normal: DVec2| {
        let normal = Dir2::new(normal.normalize_or(DVec2::Y).as_vec2()).ok()?;
        let point = (point.as_dvec2() + point_by.as_dvec2() * time).as_vec2();
        point.is_finite().then_some(Impact { time: time as f32, point, normal })
    };
    let facing = if edge.perp_dot(by) > 0.0 { -edge.perp() } else { edge.perp() };
    if start.perp_dot(end) == 0.0 && start.dot(end) <= 0.0 {
        return impact(0.0, facing);
    }
    let time = edge.perp_dot(start) / edge.perp_dot(by);
    if (0.0..=1.0).contains(&time) && by.perp_dot(start) * by.perp_dot(end) < 0.0 {
        return impact(time, facing);
    }
    let at_ends = [start, end].map(|end| reach_origin(-end.extend(0.0), by.extend(0.0)));
    impact(at_ends.into_iter().flatten().min_by(f64::total_cmp)?, -by)
}

/// The first time at which two moving segments touch: the earliest of each end against the other segment.
///
/// The normal points from `b` to `a`. Segments that cross at the start give time 0 and the shortest way out.
pub fn sweep_segments(a: [Vec2; 2], a_by: Vec2, b: [Vec2; 2], b_by: Vec2) -> Option<Impact> {
    if let Some(crossing) = crossing(a, b).filter(|_| a_by.is_finite() && b_by.is_finite()) {
        return Some(crossing);
    }
    let ends_of_a = a.map(|end| sweep_point_segment(end, a_by, b, b_by));
    let ends_of_b = b.map(|end| sweep_point_segment(end, b_by, a, a_by));
    let ends_of_b = ends_of_b.into_iter().flatten().map(|impact| Impact { normal: -impact.normal, ..impact });
    ends_of_a.into_iter().flatten().chain(ends_of_b).min_by(|x, y| x.time.total_cmp(&y.time))
}

fn reach_origin(start: DVec3, by: DVec3) -> Option<f64> {
    let time = if by == DVec3::ZERO { 0.0 } else { (-start.dot(by) / by.length_squared()).clamp(0.0, 1.0) };
    ((start + by * time).length() <= ROUNDING * start.length() && start.is_finite()).then_some(time)
}

/// The overlap of two segments that each have an end on either side of the other.
fn crossing(a: [Vec2; 2], b: [Vec2; 2]) -> Option<Impact> {
    let [a, b] = [a, b].map(|segment| segment.map(|end| end.as_dvec2()));
    let heights = |ends: [DVec2; 2], [from, to]: [DVec2; 2]| {
        let normal = (to - from).perp().normalize();
        ends.map(|end| (normal.dot(end - from), normal))
    };
    let (of_a, of_b) = (heights(a, b), heights(b, a));
    if of_a[0].0 * of_a[1].0 < 0.0 && of_b[0].0 * of_b[1].0 < 0.0 {
        let ways = of_a.map(|(height, normal)| -height * normal).into_iter().chain(of_b.map(|(h, n)| h * n));
        let way = ways.min_by(|x, y| x.length_squared().total_cmp(&y.length_squared()))?;
        let point = a[0].lerp(a[1], of_a[0].0 / (of_a[0].0 - of_a[1].0)).as_vec2();
        return Some(Impact { time: 0.0, point, normal: Dir2::new(way.normalize().as_vec2()).ok()? });
    }
    None
}
