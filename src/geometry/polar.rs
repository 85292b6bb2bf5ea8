//! A vector as a length and an angle.

use core::f32::consts::TAU;

use bevy::{math::ops, prelude::*};

/// A vector as a radius and an angle in [0, 2π), counter-clockwise from +X.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::geometry::Polar;
/// let down = Polar::from_vector(Vec2::new(0.0, -2.0)).unwrap();
/// assert_eq!((down.radius(), down.degrees()), (2.0, 270.0));
/// assert_eq!(Polar::from_vector(Vec2::ZERO), None);
/// ```
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown::geometry"]
#[reflect(Clone, Debug, PartialEq)]
pub struct Polar {
    radius: f32,
    angle: f32,
}

impl Polar {
    /// Takes any angle, in radians. A negative radius points the opposite way.
    pub fn new(radius: f32, angle: f32) -> Self {
        let angle = if radius < 0.0 { angle + TAU / 2.0 } else { angle };
        Self { radius: radius.abs(), angle: within_turn(angle) }
    }

    /// `None` for a vector that has no angle: zero, or not finite.
    pub fn from_vector(vector: Vec2) -> Option<Self> {
        (vector.is_finite() && vector != Vec2::ZERO)
            .then(|| Self { radius: ops::hypot(vector.x, vector.y), angle: angle_of(vector) })
    }

    /// The vector with this radius and angle.
    pub fn to_vector(self) -> Vec2 {
        self.radius * self.direction()
    }

    /// The length of the vector.
    pub fn radius(self) -> f32 {
        self.radius
    }

    /// In radians, in [0, 2π).
    pub fn angle(self) -> f32 {
        self.angle
    }

    /// The angle in degrees, in [0, 360).
    pub fn degrees(self) -> f32 {
        self.angle.to_degrees() % 360.0
    }

    fn direction(self) -> Vec2 {
        let (sin, cos) = ops::sin_cos(self.angle);
        Vec2::new(cos, sin)
    }
}

/// The angle of a vector, in [0, 2π).
pub(crate) fn angle_of(vector: Vec2) -> f32 {
    within_turn(ops::atan2(vector.y, vector.x))
}

fn within_turn(angle: f32) -> f32 {
    // A tiny negative angle rounds up to a whole turn, and -0 keeps its sign.
    (angle.rem_euclid(TAU) % TAU).abs()
}

/// The direction of any finite vector but zero, however short or long.
#[inline]
pub(crate) fn direction_of(vector: Vec2) -> Option<Dir2> {
    let squared = vector.length_squared();
    if (1e-30..1e30).contains(&squared) {
        return Some(Dir2::new_unchecked(vector / squared.sqrt()));
    }
    Dir2::new(vector / vector.abs().max_element()).ok()
}
