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
    /// Which of them it presses on.
    pressed: usize,
    /// Where the body meets that wall, lifted clear of it.
    at: DVec2,
    way: DVec2,
    /// How much of its stride takes it to there.
    lead: f64,
    stride: f64,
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
    /// How far along a ray it is entered, and the normal there. That may be behind the ray's start.
    fn entry(&self, from: DVec2, way: DVec2) -> Option<(f64, DVec2)> {
        let (mut first, mut last) = ((f64::NEG_INFINITY, DVec2::ZERO), f64::INFINITY);
        for &(normal, offset) in &self.faces {
            let (height, rate) = (normal.dot(from) - offset, normal.dot(way));
            match -height / rate {
                _ if rate == 0.0 && height >= 0.0 => return None,
                distance if rate < 0.0 && distance > first.0 => first = (distance, normal),
                distance if rate > 0.0 => last = last.min(distance),
                _ => {}
            }
        }
        (first.0.max(0.0) < last).then_some(first)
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
    /// `None` unless a body at `at` that goes this way meets a wall within its stride.
    pub fn new(footprint: &Footprint, walls: &[Wall], at: Vec2, way: Vec2, stride: f32) -> Option<Self> {
        let (at, way, stride, margin) = (at.as_dvec2(), way.as_dvec2(), f64::from(stride), footprint.margin);
        let obstacles = footprint.obstacles(walls);
        let entries =
            obstacles.iter().enumerate().filter_map(|(index, it)| Some((it.entry(at, way)?, index)));
        let ((distance, normal), pressed) = entries
            .filter(|&((distance, normal), _)| {
                distance < stride && distance * normal.dot(way) <= AGAINST * margin
            })
            .min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        let (along, height) = (normal.perp() * normal.perp().dot(way).signum(), -distance * normal.dot(way));
        let lead = if height > AGAINST * margin { distance * (1.0 - margin / height) } else { 0.0 };
        let at = at + way * lead + normal * (margin - height).max(0.0);
        let reach = footprint.reach.into();
        Some(Self { obstacles, pressed, at, way, lead, stride, normal, along, margin, reach })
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

    /// For a body against a jamb: the way off the jamb, and that through the wall.
    fn ways_off_jamb(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let sides = edges(&self.obstacles[self.pressed].points).map(|(from, to)| to - from);
        sides.filter(|side| side.length() >= self.reach).filter_map(|side| {
            let along = side.normalize() * side.dot(self.normal).signum();
            let across = along.perp() * along.perp().dot(self.way).signum();
            (across.dot(self.normal) < SQUARE && across.dot(self.way) > SQUARE).then_some((along, across))
        })
    }

    /// Toward an opening that the body misses by no more than `slip`, or that it would slide past in this stride. An
    /// opening leads as far in as the body is large, or to `farthest`.
    pub fn slip(&self, slip: f32, farthest: f32) -> Option<Slip> {
        let (stride, slant, depth) = (
            self.stride - self.lead,
            self.along.dot(self.way),
            self.reach.min(f64::from(farthest) - self.lead),
        );
        let ways = [
            (self.along, -self.normal),
            (-self.along, -self.normal),
            (self.along, self.way),
            (-self.along, self.way),
        ];
        let (slip, is_head_on) = (f64::from(slip), slant < HEAD_ON);
        let reachable = |(along, across): (DVec2, DVec2), slip: Option<f64>| {
            let [start, width] = self.opening(along, across, depth);
            let is_worth = match slip {
                Some(slip) => start <= slip.max(along.dot(self.way) * stride),
                // Sliding takes it into any opening in which it makes a whole stride, and gets past the tolerance.
                None => start <= stride && width <= 2.0 * self.stride + AGAINST * self.margin,
            };
            let length = start + self.margin.min(0.5 * width);
            (is_worth && start <= self.room(along)).then_some((length, along, across))
        };
        let off_jamb = |(along, across): (DVec2, DVec2)| {
            if across.dot(self.along) >= -SQUARE {
                return reachable((along, across), None).filter(|_| along.dot(self.way) > SQUARE);
            }
            // The jamb would roll it back out. It rolls in instead, which keeps it against that for the next step.
            let (length, ..) = reachable((along, across), Some(slip + self.lead))?;
            Some((length, if length <= stride { along } else { -self.along }, across))
        };
        // One that is in the mouth of a doorway does not slip back out of it.
        let doorway = self.ways_off_jamb().find(|&(along, across)| {
            let [start, width] = self.opening(along, across, depth);
            along.dot(self.normal) > SQUARE && start <= stride.max(slip + self.lead) && width.is_finite()
        });
        let (length, along, across) = ways
            .into_iter()
            .take(if is_head_on { 4 } else { 1 })
            .filter(|&(along, _)| doorway.is_none_or(|(_, inward)| along.dot(inward) > 0.0))
            .filter_map(|ways| reachable(ways, is_head_on.then_some(slip)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .or_else(|| doorway.and_then(off_jamb))?;
        Some(Slip {
            by: (self.way * self.lead + along * length.min(stride)).as_vec2(),
            opening: (length <= stride).then_some(across.as_vec2()),
        })
    }

    /// The whole stride along the wall, or as much as there is room for.
    pub fn slide(&self) -> Option<Vec2> {
        let room = self.room(self.along) - self.margin;
        (self.along.dot(self.way) > SQUARE && room > AGAINST * self.margin)
            .then(|| (self.way * self.lead + self.along * room.min(self.stride - self.lead)).as_vec2())
    }
}
