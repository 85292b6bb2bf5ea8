//! The way along a wall that a body presses on: to the nearest opening, or just on.

use bevy::{math::DVec2, prelude::*};

use super::obstacle::{Footprint, Obstacle, Wall, edges};

/// A body is against a wall within this many margins: two tolerances.
const AGAINST: f64 = 10.0;
/// A body that has less than this share of its way along a wall meets it head on.
const HEAD_ON: f64 = 0.5;
/// With less than this it does not slide.
const SQUARE: f64 = 0.2;

/// The walls round a body that presses on one of them.
pub(crate) struct Surroundings {
    obstacles: Vec<Obstacle>,
    /// Where the body is, lifted clear of that wall.
    at: DVec2,
    way: DVec2,
    normal: DVec2,
    /// Along the wall, on the side that the way leans to.
    along: DVec2,
    margin: f64,
    reach: f64,
}

/// A move along a wall.
pub(crate) struct Slip {
    pub by: Vec2,
    /// The way into the opening, if the move ends at that.
    pub opening: Option<Vec2>,
}

impl Obstacle {
    /// The face that a point is farthest out of, and how far.
    fn nearest_face(&self, point: DVec2) -> (DVec2, f64) {
        let heights = self.faces.iter().map(|&(normal, offset)| (normal, normal.dot(point) - offset));
        heights.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    /// The least and the greatest `s` of its points `origin + s * along + t * across`, with `t` from 0 to `depth`.
    fn span(&self, origin: DVec2, along: DVec2, across: DVec2, depth: f64) -> Option<[f64; 2]> {
        let split = |point: DVec2| {
            DVec2::new((point - origin).perp_dot(across), along.perp_dot(point - origin))
                / along.perp_dot(across)
        };
        let within = edges(&self.points).flat_map(|(from, to)| {
            let (from, to) = (split(from), split(to));
            let crossing = |t: f64| {
                ((from.y < t) != (to.y < t))
                    .then(|| from.x + (to.x - from.x) * (t - from.y) / (to.y - from.y))
            };
            [(0.0..=depth).contains(&from.y).then_some(from.x), crossing(0.0), crossing(depth)]
        });
        within.flatten().map(|s| [s, s]).reduce(|[low, high], [s, _]| [low.min(s), high.max(s)])
    }
}

impl Surroundings {
    /// `None` unless a body at `at` that goes this way presses on a wall.
    pub fn new(footprint: &Footprint, walls: &[Wall], at: Vec2, way: Vec2) -> Option<Self> {
        let (at, way, margin) = (at.as_dvec2(), way.as_dvec2(), footprint.margin);
        let obstacles = footprint.obstacles(walls);
        let pressed = obstacles.iter().filter_map(|obstacle| {
            let (face @ (normal, height), depth) =
                (obstacle.nearest_face(at), -obstacle.nearest_face(at + 4.0 * AGAINST * margin * way).1);
            (height.abs() <= AGAINST * margin && normal.dot(way) < 0.0 && depth > 0.0)
                .then_some((depth, face))
        });
        let (_, (normal, height)) = pressed.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let along = normal.perp() * normal.perp().dot(way).signum();
        let at = at + normal * (margin - height).max(0.0);
        Some(Self { obstacles, at, way, normal, along, margin, reach: footprint.reach.into() })
    }

    /// How far the body can go toward one side before it is clear to go `depth` along `across`, and how wide that opening is.
    fn opening(&self, along: DVec2, across: DVec2, depth: f64) -> [f64; 2] {
        let mut spans: Vec<_> = self
            .obstacles
            .iter()
            .filter_map(|obstacle| obstacle.span(self.at, along, across, depth))
            .collect();
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut start = 0.0_f64;
        for [low, high] in spans {
            if low > start {
                return [start, low - start];
            }
            start = start.max(high);
        }
        [start, f64::INFINITY]
    }

    /// How far it can go along the wall.
    fn room(&self, along: DVec2) -> f64 {
        let [start, width] = self.opening(along, self.normal, 0.0);
        if start > 0.0 { 0.0 } else { width }
    }

    /// Toward an opening that the body misses by no more than `slip`, or that it would slide past in this stride. An
    /// opening leads as far in as the body is large, or to `farthest`.
    pub fn slip(&self, slip: f32, stride: f32, farthest: f32) -> Option<Slip> {
        let (stride, slant, depth) =
            (f64::from(stride), self.along.dot(self.way), self.reach.min(farthest.into()));
        let ways = [
            (self.along, -self.normal),
            (-self.along, -self.normal),
            (self.along, self.way),
            (-self.along, self.way),
        ];
        let openings =
            ways.into_iter().take(if slant < HEAD_ON { 4 } else { 1 }).filter_map(|(along, across)| {
                let [start, width] = self.opening(along, across, depth);
                let is_worth = match slant < HEAD_ON {
                    true => start <= f64::from(slip).max(along.dot(self.way) * stride),
                    // Sliding takes it into any opening that is wider than a stride.
                    false => start <= stride && width <= stride,
                };
                (is_worth && start <= self.room(along)).then_some((
                    start + self.margin.min(0.5 * width),
                    along,
                    across,
                ))
            });
        let (length, along, across) = openings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Slip {
            by: (along * length.min(stride)).as_vec2(),
            opening: (length <= stride).then_some(across.as_vec2()),
        })
    }

    /// The whole stride along the wall, or as much as there is room for.
    pub fn slide(&self, stride: f32) -> Option<Vec2> {
        let room = self.room(self.along) - self.margin;
        (self.along.dot(self.way) > SQUARE && room > AGAINST * self.margin)
            .then(|| (self.along * room.min(stride.into())).as_vec2())
    }
}
