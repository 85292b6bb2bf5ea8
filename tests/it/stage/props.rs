//! Short ways to write the colliders of a scene.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{Stage, Xy};

/// A collider, or [`Pivot`].
pub trait Prop {
    fn collider(self) -> Option<SweptCollider>;
}

/// An entity with only a `Transform`.
pub struct Pivot;

impl Prop for Pivot {
    fn collider(self) -> Option<SweptCollider> {
        None
    }
}

impl Prop for SweptCollider {
    fn collider(self) -> Option<SweptCollider> {
        Some(self)
    }
}

pub fn point() -> SweptCollider {
    SweptCollider::new(Shape::point())
}

pub fn circle(radius: impl Into<f64>) -> SweptCollider {
    SweptCollider::new(Shape::circle(radius.into() as f32))
}

pub fn rect(width: impl Into<f64>, height: impl Into<f64>) -> SweptCollider {
    SweptCollider::new(Shape::rectangle(width.into() as f32, height.into() as f32))
}

pub fn segment(a: impl Xy, b: impl Xy) -> SweptCollider {
    SweptCollider::new(Shape::segment(a.xy(), b.xy()))
}

pub fn capsule(a: impl Xy, b: impl Xy, radius: impl Into<f64>) -> SweptCollider {
    SweptCollider::new(Shape::capsule(a.xy(), b.xy(), radius.into() as f32))
}

pub fn polygon(points: impl IntoIterator<Item = impl Xy>) -> SweptCollider {
    SweptCollider::new(Shape::polygon(points.into_iter().map(Xy::xy)).unwrap())
}

pub fn polyline(points: impl IntoIterator<Item = impl Xy>) -> SweptCollider {
    SweptCollider::new(Shape::polyline(points.into_iter().map(Xy::xy)).unwrap())
}

/// One of each kind of shape with an inside. Each reaches 4 from its origin along both axes, both ways.
pub fn solids() -> [SweptCollider; 4] {
    let notched = [(-4, -4), (4, -4), (4, 4), (2, 4), (0, 1), (-2, 4), (-4, 4)];
    let diamond = [(4, 0), (0, 4), (-4, 0), (0, -4)];
    [rect(8, 8), circle(4), polygon(diamond), polygon(notched)]
}

impl Stage {
    /// A wall whose top is y = 0.
    pub fn floor(&mut self) -> Entity {
        self.put((0, -10), rect(4_000, 20))
    }

    /// An upright wall 1 thick, whose face toward the origin is at `x`.
    pub fn wall(&mut self, x: i32) -> Entity {
        self.put((x as f32 + 0.5f32.copysign(x as f32), 0), rect(1, 400))
    }

    /// A row of flush 16×16 tiles from x = 0, whose tops are at `top`.
    pub fn tiles(&mut self, count: i32, top: i32) -> Vec<Entity> {
        (0..count).map(|i| self.put((8 + 16 * i, top - 8), rect(16, 16))).collect()
    }
}
