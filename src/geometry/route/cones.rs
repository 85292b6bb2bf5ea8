//! The cones between neighbouring directions of a set, and the length of a way on them.

use core::{array::from_fn, f32::consts::TAU};

use bevy::{math::DVec2, prelude::*};

use super::carve::Bend;
use crate::geometry::{Directions, DirectionsKind};

/// A search for any direction goes by this many, and so finds a way within 0.22% of the shortest.
const CONES_OF_ANY: u8 = 48;
/// Directions whose sine is less than this span half a turn or more. A lone direction is a cone about as wide.
const LEAST_SINE: f64 = 1e-6;
/// Up to this many cones, a length is quickest found by trying each.
const FEW: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Cone {
    /// Counter-clockwise.
    pub sides: [DVec2; 2],
    /// What picks out how much of each side a vector has.
    duals: [DVec2; 2],
}

pub(super) struct Cones {
    pub all: Vec<Cone>,
    /// For each, if they are few, the x and the y of what gives the length of a way within it.
    gauges: Option<[[Vec4; 2]; FEW / 4]>,
    directions: Directions,
}

impl Cone {
    fn new(a: DVec2, b: DVec2) -> Self {
        Self { sides: [a, b], duals: [-b.perp(), a.perp()].map(|dual| dual / a.perp_dot(b)) }
    }

    /// How much of each side adds up to a vector.
    #[inline]
    pub fn split(&self, vector: DVec2) -> DVec2 {
        DVec2::new(self.duals[0].dot(vector), self.duals[1].dot(vector))
    }

    /// What a length across a side comes to in a split.
    pub fn stretch(&self) -> f64 {
        self.duals[0].length()
    }

    /// Whether a way that is well within it could graze a bend.
    #[inline]
    pub fn rounds(&self, bend: &Bend) -> bool {
        bend.normals.is_none_or(|normals| {
            // It cannot if neither side leads into either face, or neither away from either.
            let rates = normals.map(|normal| self.sides.map(|side| normal.dot(side)));
            [1.0, -1.0]
                .iter()
                .all(|sign| rates.as_flattened().iter().any(|rate| sign * rate > 0.1 * LEAST_SINE))
        })
    }

    pub fn reversed(&self) -> Self {
        Self { sides: self.sides.map(|side| -side), duals: self.duals.map(|dual| -dual) }
    }
}

impl Cones {
    pub fn new(directions: &Directions) -> Self {
        let even =
            (0..CONES_OF_ANY).map(|it| Vec2::from_angle(TAU * f32::from(it) / f32::from(CONES_OF_ANY)));
        let mut sides: Vec<Vec2> = match directions.kind() {
            DirectionsKind::Any => even.collect(),
            _ => directions.as_slice().iter().map(|&side| side.into()).collect(),
        };
        sides.sort_by(|a, b| a.to_angle().total_cmp(&b.to_angle()));
        let side = |index: usize| sides[index % sides.len()].as_dvec2().normalize();
        let spans = |index: usize| side(index).perp_dot(side(index + 1)) > LEAST_SINE;
        let cone = |index: usize| match (spans(index + sides.len() - 1), spans(index)) {
            (_, true) => Some(Cone::new(side(index), side(index + 1))),
            (false, false) => Some(Cone::new(side(index), side(index) + LEAST_SINE * side(index).perp())),
            (true, false) => None,
        };
        let all: Vec<_> = (0..sides.len()).filter_map(cone).collect();
        let gauge = |index: usize| {
            all.get(index).map_or(Vec2::ZERO, |cone| (cone.duals[0] + cone.duals[1]).as_vec2())
        };
        let four =
            |block: usize| [0, 1].map(|axis| Vec4::from_array(from_fn(|lane| gauge(4 * block + lane)[axis])));
        let gauges = (all.len() <= FEW).then(|| from_fn(four));
        Self { all, gauges, directions: directions.clone() }
    }

    pub fn directions(&self) -> &Directions {
        &self.directions
    }

    pub fn is_any(&self) -> bool {
        self.directions.kind() == DirectionsKind::Any
    }

    /// The cone that a vector is most nearly in.
    pub fn of(&self, vector: DVec2) -> &Cone {
        let inside = |cone: &&Cone| cone.split(vector).min_element() / cone.stretch();
        self.all.iter().max_by(|a, b| inside(a).total_cmp(&inside(b))).unwrap_or(&self.all[0])
    }

    /// The length of the shortest way by a vector, or somewhat less where the set has many directions or lacks that way.
    #[inline]
    pub fn estimate(&self, vector: Vec2) -> f32 {
        let Some(gauges) = &self.gauges else { return vector.length() };
        gauges.iter().fold(Vec4::ZERO, |most, [x, y]| most.max(x * vector.x + y * vector.y)).max_element()
    }

    /// That length, for a vector in this cone.
    #[inline]
    pub fn length(&self, cone: &Cone, vector: DVec2) -> f64 {
        if self.is_any() { vector.length() } else { cone.split(vector).element_sum() }
    }
}
