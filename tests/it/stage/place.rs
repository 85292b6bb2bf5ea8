//! Where in the world a scene is played.

use std::{f32::consts::FRAC_PI_2, fmt};

use bevy::prelude::*;
use bevy_topdown::{
    WorldPos,
    geometry::{Shape, ShapeKind},
};

use crate::dice::{Dice, effort};

#[derive(Clone, Copy)]
pub struct Place {
    pub origin: Vec2,
    pub rotation: Rot2,
    /// World units to a pixel of the scene.
    pub unit: f32,
}

impl Place {
    pub const ORIGIN: Self = Self { origin: Vec2::ZERO, rotation: Rot2::IDENTITY, unit: 1.0 };

    /// Some fixed places, and then more at random as the effort allows.
    pub fn all() -> impl Iterator<Item = Self> {
        let fixed = [
            (Vec2::ZERO, 0.0, 1.0),
            (Vec2::new(-70_000.0, 70_000.0), 2.0, 1.0),
            (Vec2::new(3.0, -2.0), -0.4, 1.0 / 100.0),
            (Vec2::ZERO, 0.7, 1.0),
            (Vec2::ZERO, FRAC_PI_2, 1.0),
            (Vec2::new(8_000.0, 8_000.0), -2.6, 1.0),
            (Vec2::new(100_000.0, -100_000.0), 0.0, 1.0),
            (Vec2::ZERO, 0.0, 1.0 / 32.0),
        ];
        let fixed = fixed.map(|(origin, angle, unit)| Self { origin, rotation: Rot2::radians(angle), unit });
        fixed.into_iter().chain((0..effort(2)).map(|seed| Self::random(&mut Dice::new(seed))))
    }

    pub fn random(dice: &mut Dice) -> Self {
        let (reach, unit) = (dice.pick(&[0.0, 1e3, 1e4, 1e5]), dice.pick(&[1.0, 1.0, 0.02]));
        Self { origin: dice.within(reach) * unit, rotation: Rot2::radians(dice.angle()), unit }
    }

    pub fn offset(self, scene_offset: Vec2) -> Vec2 {
        self.rotation * scene_offset * self.unit
    }

    pub fn position(self, scene_point: Vec2) -> WorldPos {
        WorldPos(self.origin + self.offset(scene_point))
    }

    pub fn transform(self, scene_point: Vec2, angle: f32) -> Transform {
        Transform::from_translation(self.position(scene_point).0.extend(0.0))
            .with_rotation(Quat::from_rotation_z(self.rotation.as_radians() + angle))
    }

    pub fn offset_to_scene(self, world_offset: Vec2) -> Vec2 {
        self.rotation.inverse() * world_offset / self.unit
    }

    pub fn to_scene(self, point: WorldPos) -> Vec2 {
        self.offset_to_scene(point.0 - self.origin)
    }

    /// How far rounding can move two things here relative to each other, in pixels.
    pub fn rounding(self) -> f32 {
        1e-3 + f32::EPSILON * self.origin.abs().max_element() / self.unit
    }

    /// A shape in world units.
    pub fn shape(self, shape: &Shape) -> Shape {
        if self.unit == 1.0 {
            return shape.clone();
        }
        let points: Vec<Vec2> = shape.vertices().iter().map(|&vertex| vertex * self.unit).collect();
        let radius = shape.radius() * self.unit;
        match shape.kind() {
            ShapeKind::Circle => Shape::circle(radius),
            ShapeKind::Segment => Shape::segment(points[0], points[1]),
            ShapeKind::Capsule => Shape::capsule(points[0], points[1], radius),
            ShapeKind::Polygon => Shape::polygon(points).unwrap(),
            ShapeKind::Polyline => Shape::polyline(points).unwrap(),
            _ => shape.clone(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at {}, turned {:.3}, {} a pixel", self.origin, self.rotation.as_radians(), self.unit)
    }
}
