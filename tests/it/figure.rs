//! Shapes at rest, measured by brute force in `f64`. Shares no code with the crate.

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};
use bevy_topdown::geometry::{Shape, ShapeKind};

/// A shape placed in the world.
#[derive(Clone, Debug)]
pub struct Figure {
    /// A polygon ends on its first vertex.
    path: Vec<DVec2>,
    radius: f64,
    is_polygon: bool,
    is_convex: bool,
}

impl Figure {
    pub fn new(shape: &Shape, at: DVec2, angle: f64) -> Self {
        let pose = DAffine2::from_angle_translation(angle, at);
        let mut path: Vec<_> = shape.vertices().iter().map(|v| pose.transform_point2(v.as_dvec2())).collect();
        let is_polygon = shape.kind() == ShapeKind::Polygon;
        let count = path.len();
        let bends = || {
            (0..count).map(|i| (path[(i + 1) % count] - path[i]).perp_dot(path[(i + 2) % count] - path[i]))
        };
        let bends_one_way = bends().all(|bend| bend > -1e-9) || bends().all(|bend| bend < 1e-9);
        if is_polygon {
            path.push(path[0]);
        }
        let is_convex = count <= 2 || is_polygon && bends_one_way;
        Self { path, radius: shape.radius().into(), is_polygon, is_convex }
    }

    pub fn point(at: Vec2) -> Self {
        Self::new(&Shape::point(), at.as_dvec2(), 0.0)
    }

    pub fn is_convex(&self) -> bool {
        self.is_convex
    }

    /// The distance between the two, or minus the depth of their overlap.
    ///
    /// Where either is concave, the true depth may be greater than the one given.
    pub fn gap(&self, other: &Self) -> f64 {
        let pairs = self.convex_parts().flat_map(|a| other.convex_parts().map(move |b| convex_gap(a, b)));
        let swallowed = self.depths_of(other).chain(other.depths_of(self)).map(|depth| -depth);
        pairs.chain(swallowed).fold(f64::MAX, f64::min) - self.radius - other.radius
    }

    fn convex_parts(&self) -> impl Iterator<Item = &[DVec2]> {
        self.path.windows(if self.is_convex { self.path.len() } else { 2 })
    }

    /// How deep `other` lies in this figure, if that is a concave polygon: at each vertex that it holds, and half
    /// way along each stretch of an edge that cuts through it.
    fn depths_of(&self, other: &Self) -> impl Iterator<Item = f64> {
        let holds = |point: DVec2| {
            let crosses = |&(a, b): &(DVec2, DVec2)| {
                (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
            };
            edges(&self.path).filter(crosses).count() % 2 == 1
        };
        let path = if self.is_polygon && !self.is_convex { other.path.as_slice() } else { &[] };
        let midpoints = path.windows(2).flat_map(|ends| self.midpoints(ends[0], ends[1]));
        let probes = path.iter().copied().chain(midpoints);
        probes.filter(move |&point| holds(point)).map(|point| distance(point, &self.path))
    }

    /// The middle of each stretch into which this figure's edges cut a segment.
    fn midpoints(&self, from: DVec2, to: DVec2) -> Vec<DVec2> {
        let side = |point: DVec2| (to - from).perp_dot(point - from);
        let mut cuts: Vec<_> = edges(&self.path)
            .filter(|&(a, b)| (side(a) > 0.0) != (side(b) > 0.0))
            .map(|(a, b)| ((a - from).perp_dot(b - a) / (to - from).perp_dot(b - a)).clamp(0.0, 1.0))
            .filter(|cut| cut.is_finite())
            .collect();
        cuts.sort_by(f64::total_cmp);
        cuts.windows(2).map(|cuts| from.lerp(to, cuts[0].midpoint(cuts[1]))).collect()
    }
}

/// A lone vertex counts as an edge of no length.
fn edges(path: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    path.windows(path.len().min(2)).map(|ends| (ends[0], ends[ends.len() - 1]))
}

fn distance(point: DVec2, path: &[DVec2]) -> f64 {
    let to_edge = |(a, b): (DVec2, DVec2)| {
        let along = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
        point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
    };
    edges(path).map(to_edge).fold(f64::MAX, f64::min)
}

fn convex_gap(a: &[DVec2], b: &[DVec2]) -> f64 {
    let least = |path: &[DVec2], axis: DVec2| path.iter().map(|v| v.dot(axis)).fold(f64::MAX, f64::min);
    // The axes along the edges tell segments on one line apart.
    let separation = (edges(a).chain(edges(b)))
        .filter_map(|(from, to)| (to - from).try_normalize())
        .flat_map(|along| [along.perp(), -along.perp(), along, -along])
        .map(|axis| least(a, axis) + least(b, -axis))
        .reduce(f64::max);
    separation.filter(|&separation| separation < 0.0).unwrap_or_else(|| {
        let distances = a.iter().map(|&v| distance(v, b)).chain(b.iter().map(|&v| distance(v, a)));
        distances.fold(f64::MAX, f64::min)
    })
}

#[test]
fn gaps_match_known_values() {
    let at = |shape: &Shape, x, y| Figure::new(shape, DVec2::new(x, y), 0.0);
    let (square, disc) = (Shape::rectangle(2.0, 2.0), Shape::circle(1.0));
    let dart = Shape::polygon([(0., 0.), (20., -20.), (10., 0.), (20., 20.)].map(Vec2::from)).unwrap();
    for (a, b, gap) in [
        (at(&square, 0.0, 0.0), at(&square, 5.0, 6.0), 5.0),
        (at(&square, 0.0, 0.0), at(&square, 1.5, 0.25), -0.5),
        (at(&square, 0.0, 0.0), at(&disc, 0.5, 0.0), -1.5),
        (at(&disc, 0.0, 0.0), at(&disc, 3.0, 4.0), 3.0),
        (at(&dart, 0.0, 0.0), at(&disc, 15.0, 0.0), 20f64.sqrt() - 1.0),
        (at(&dart, 0.0, 0.0), at(&Shape::point(), 2.0, 0.0), -2f64.sqrt()),
        (at(&dart, 0.0, 0.0), at(&Shape::segment(Vec2::ZERO, Vec2::X * 10.0), 0.0, 0.0), -12.5f64.sqrt()),
    ] {
        assert!((a.gap(&b) - gap).abs() < 1e-9, "{} is not {gap}: {a:?} {b:?}", a.gap(&b));
    }
}
