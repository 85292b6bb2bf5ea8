//! Laying a way out along the allowed directions, with few turns.

use bevy::{math::DVec2, prelude::*};

use super::{floor::CellId, map::Map};

/// The share of its length that a route may grow by, for the sake of fewer turns.
const SLACK: f64 = 0.004;
/// How many times a stretch is halved to find a staircase that fits. Past that, the body slides along the wall.
const MOST_HALVINGS: u8 = 10;
/// Directions whose sine is less than this are parallel.
const PARALLEL: f64 = 1e-5;

pub(super) type Spot = (DVec2, CellId);

/// A corner, and the direction of the leg that ends at it.
#[derive(Clone, Copy)]
struct Corner {
    spot: Spot,
    way: DVec2,
}

struct Layout<'a> {
    map: &'a Map,
    corners: Vec<Corner>,
    /// How much longer it may yet grow.
    slack: f64,
}

/// The corners of a route through some spots, each in sight of the next. It starts at `from` and ends at any `to`,
/// which may be inside an obstacle.
pub(super) fn lay_out(map: &Map, spots: &[Spot], from: Vec2, to: Option<Vec2>, heading: Vec2) -> Vec<Vec2> {
    let length: f64 = spots.windows(2).map(|pair| pair[0].0.distance(pair[1].0)).sum();
    let first = Corner { spot: (from.as_dvec2(), spots[0].1), way: heading.as_dvec2().normalize_or_zero() };
    let mut layout = Layout { map, corners: Vec::with_capacity(2 * spots.len() + 2), slack: SLACK * length };
    layout.corners.push(first);
    layout.stretch(spots[0], 0);
    spots[1..].iter().for_each(|&spot| layout.stretch(spot, MOST_HALVINGS));
    to.inspect(|to| layout.stretch((to.as_dvec2(), spots[spots.len() - 1].1), 0));
    let mut corners: Vec<_> = layout.corners.iter().map(|corner| corner.spot.0.as_vec2()).collect();
    if let Some(to) = to.filter(|&to| to != from) {
        corners.truncate((corners.len() - 1).max(1));
        corners.push(to);
    }
    corners.dedup();
    corners
}

impl Layout<'_> {
    fn last(&self) -> Corner {
        self.corners[self.corners.len() - 1]
    }

    /// The corner between two legs from a spot to a point, if both are clear.
    fn bend(&self, (from, cell): Spot, first: DVec2, to: DVec2) -> Option<Spot> {
        let middle = from + first;
        let cell = self.map.floor.walk(cell, from, middle)?;
        self.map.floor.walk(cell, middle, to).map(|_| (middle, cell))
    }

    /// Goes on to a spot that is in sight.
    fn stretch(&mut self, to: Spot, halvings: u8) {
        let (Corner { spot: from, way }, floor) = (self.last(), &self.map.floor);
        let offset = to.0 - from.0;
        if offset.abs().max_element() <= floor.thin {
            return;
        } else if self.map.cones.is_any() {
            while let [.., before, _] = self.corners[..]
                && floor.walk(before.spot.1, before.spot.0, to.0).is_some()
            {
                self.corners.pop();
            }
            return self.corners.push(Corner { spot: to, way });
        }
        let cone = self.map.cones.of(offset);
        let (lengths, longer) =
            (cone.split(offset), usize::from(cone.split(offset).y > cone.split(offset).x));
        if lengths.min_element() <= 2.0 * floor.thin * cone.stretch() {
            return self.push(to, cone.sides[longer]);
        }
        let first =
            cone.sides.iter().position(|&side| side.distance_squared(way) < PARALLEL).unwrap_or(longer);
        let fits = |side: usize| Some((side, self.bend(from, cone.sides[side] * lengths[side], to.0)?));
        let halfway = || {
            Some(from.0.midpoint(to.0)).and_then(|middle| Some((middle, floor.walk(from.1, from.0, middle)?)))
        };
        let (side, middle) = match fits(first).or_else(|| fits(1 - first)) {
            Some(found) => found,
            None if let Some(middle) = halfway().filter(|_| halvings > 0) => {
                self.stretch(middle, halvings - 1);
                return self.stretch(to, halvings - 1);
            }
            None => (first, (from.0 + cone.sides[first] * lengths[first], from.1)),
        };
        self.push(middle, cone.sides[side]);
        self.push(to, cone.sides[1 - side]);
    }

    /// Adds a leg, and makes two of the last three wherever that is clear and no longer.
    fn push(&mut self, spot: Spot, way: DVec2) {
        if self.last().way == way && self.corners.len() > 1 {
            self.corners.pop();
        }
        self.corners.push(Corner { spot, way });
        let [.., start, first, second, last] = self.corners[..] else { return };
        let length: f64 =
            [start, first, second, last].windows(2).map(|leg| leg[0].spot.0.distance(leg[1].spot.0)).sum();
        let other = if first.way == last.way { second.way } else { last.way };
        // One that goes on from the leg before saves two turns.
        let orders = if other == start.way {
            [[other, first.way], [first.way, other]]
        } else {
            [[first.way, other], [other, first.way]]
        };
        let shortcut = |[a, b]: [DVec2; 2]| {
            let (offset, sine) = (spot.0 - start.spot.0, a.perp_dot(b));
            let lengths = DVec2::new(offset.perp_dot(b), a.perp_dot(offset)) / sine;
            let extra = lengths.element_sum() - length;
            let is_worth =
                sine.abs() > PARALLEL && lengths.min_element() > self.map.floor.thin && extra <= self.slack;
            Some((is_worth.then(|| self.bend(start.spot, a * lengths.x, spot.0))??, [a, b], extra))
        };
        if let Some((middle, [a, b], extra)) = orders.into_iter().find_map(shortcut) {
            self.slack -= extra.max(0.0);
            self.corners.truncate(self.corners.len() - 3);
            self.push(middle, a);
            self.push(spot, b);
        }
    }
}
