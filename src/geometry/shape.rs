//! The shapes that can be swept.

use core::fmt;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    convex::Convex,
    form::Form,
    outline::{Outline, ShapeError},
};

/// An outline to collide with, in its entity's space. Cloning one is cheap.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// let ball = Shape::circle(8.0);
/// let chest = Shape::from(Rectangle::new(32.0, 16.0));
/// let arrow = Shape::polygon([vec2(16.0, 0.0), vec2(-8.0, 8.0), vec2(-2.0, 0.0), vec2(-8.0, -8.0)])?;
/// # Ok::<(), bevy_topdown::geometry::ShapeError>(())
/// ```
#[derive(Reflect, Clone, Serialize, Deserialize)]
#[type_path = "bevy_topdown::geometry"]
#[reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Recipe", try_from = "Recipe")]
pub struct Shape {
    kind: ShapeKind,
    vertices: Arc<[Vec2]>,
    form: Arc<Form>,
}

/// Which constructor made a [`Shape`].
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[type_path = "bevy_topdown::geometry"]
#[non_exhaustive]
pub enum ShapeKind {
    /// One vertex, at the origin.
    Point,
    /// Two vertices.
    Segment,
    /// One vertex, at the origin, and a radius.
    Circle,
    /// Two vertices and a radius.
    Capsule,
    /// A closed outline and its inside. A rectangle is one.
    Polygon,
    /// A chain of segments, with no inside.
    Polyline,
}

impl Shape {
    /// The most vertices that a polygon may have.
    pub const MAX_POLYGON_VERTICES: usize = 4096;
    /// The most vertices that a polyline may have.
    pub const MAX_POLYLINE_VERTICES: usize = 65_536;

    /// A point at the origin.
    pub fn point() -> Self {
        Self::convex(ShapeKind::Point, &[Vec2::ZERO], 0.0)
    }

    /// The line between two points. It blocks from both sides.
    pub fn segment(a: Vec2, b: Vec2) -> Self {
        Self::convex(ShapeKind::Segment, &[a, b], 0.0)
    }

    /// A disc around the origin. The radius's sign is ignored.
    pub fn circle(radius: f32) -> Self {
        Self::convex(ShapeKind::Circle, &[Vec2::ZERO], radius.abs())
    }

    /// Everything within `radius` of the line between two points. The radius's sign is ignored.
    pub fn capsule(a: Vec2, b: Vec2, radius: f32) -> Self {
        Self::convex(ShapeKind::Capsule, &[a, b], radius.abs())
    }

    /// A box around the origin. Signs are ignored. With no width or no height it is a segment.
    pub fn rectangle(width: f32, height: f32) -> Self {
        let half = 0.5 * Vec2::new(width, height).abs();
        if half.x == 0.0 || half.y == 0.0 {
            return Self::segment(-half, half);
        }
        Self::convex(ShapeKind::Polygon, &[-half, half.with_y(-half.y), half, half.with_x(-half.x)], 0.0)
    }

    /// A closed outline and its inside: convex or concave, in either winding. Repeated points are dropped.
    ///
    /// # Errors
    /// If edges cross or touch, a point is not finite, there is no area, or there are fewer than three
    /// or more than [`Self::MAX_POLYGON_VERTICES`] points.
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Result<Self, ShapeError> {
        let outline = Outline::read(points, Self::MAX_POLYGON_VERTICES, true)?;
        Ok(Self::new(ShapeKind::Polygon, &outline.points, outline.pieces()?))
    }

    /// A chain of segments, which may cross itself. Repeat the first point at the end for a hollow loop.
    ///
    /// # Errors
    /// If a point is not finite, or there are fewer than two or more than
    /// [`Self::MAX_POLYLINE_VERTICES`] points.
    pub fn polyline(points: impl IntoIterator<Item = Vec2>) -> Result<Self, ShapeError> {
        let outline = Outline::read(points, Self::MAX_POLYLINE_VERTICES, false)?;
        Ok(Self::new(ShapeKind::Polyline, &outline.points, outline.segments()))
    }

    /// How far it reaches from its origin along each axis, either way.
    #[cfg(feature = "gizmos")]
    pub(crate) fn extent(&self) -> Vec2 {
        self.vertices.iter().fold(Vec2::ZERO, |extent, vertex| extent.max(vertex.abs())) + self.radius()
    }

    /// Which constructor made it.
    pub fn kind(&self) -> ShapeKind {
        self.kind
    }

    /// Its points in the order given, less those that repeat the one before in a polygon or a polyline.
    pub fn vertices(&self) -> &[Vec2] {
        &self.vertices
    }

    /// The radius of a circle or a capsule, and zero for the others.
    pub fn radius(&self) -> f32 {
        self.form.pieces()[0].radius
    }

    /// False if it was made with a NaN or infinite size. Such a shape hits nothing.
    pub fn is_finite(&self) -> bool {
        self.form.is_finite()
    }

    #[inline]
    pub(crate) fn form(&self) -> &Arc<Form> {
        &self.form
    }

    fn convex(kind: ShapeKind, vertices: &[Vec2], radius: f32) -> Self {
        Self::new(kind, vertices, [Convex::new(vertices, radius)])
    }

    fn new(kind: ShapeKind, vertices: &[Vec2], pieces: impl IntoIterator<Item = Convex>) -> Self {
        Self { kind, vertices: vertices.into(), form: Arc::new(Form::new(pieces)) }
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.form, &other.form)
            || (self.kind, self.radius(), self.vertices()) == (other.kind, other.radius(), other.vertices())
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Recipe::from(self.clone()).fmt(formatter)
    }
}

/// A shape as scenes store it: the constructor and its arguments, checked again on loading.
#[derive(Debug, Serialize, Deserialize)]
enum Recipe {
    Point,
    Segment([f32; 2], [f32; 2]),
    Circle(f32),
    Capsule([f32; 2], [f32; 2], f32),
    Polygon(Vec<[f32; 2]>),
    Polyline(Vec<[f32; 2]>),
}

impl From<Shape> for Recipe {
    fn from(shape: Shape) -> Self {
        let points: Vec<_> = shape.vertices.iter().map(Vec2::to_array).collect();
        match shape.kind {
            ShapeKind::Point => Self::Point,
            ShapeKind::Segment => Self::Segment(points[0], points[1]),
            ShapeKind::Circle => Self::Circle(shape.radius()),
            ShapeKind::Capsule => Self::Capsule(points[0], points[1], shape.radius()),
            ShapeKind::Polygon => Self::Polygon(points),
            ShapeKind::Polyline => Self::Polyline(points),
        }
    }
}

impl TryFrom<Recipe> for Shape {
    type Error = ShapeError;

    fn try_from(recipe: Recipe) -> Result<Self, ShapeError> {
        match recipe {
            Recipe::Point => Ok(Self::point()),
            Recipe::Segment(a, b) => Ok(Self::segment(a.into(), b.into())),
            Recipe::Circle(radius) => Ok(Self::circle(radius)),
            Recipe::Capsule(a, b, radius) => Ok(Self::capsule(a.into(), b.into(), radius)),
            Recipe::Polygon(points) => Self::polygon(points.into_iter().map(Vec2::from)),
            Recipe::Polyline(points) => Self::polyline(points.into_iter().map(Vec2::from)),
        }
    }
}

impl From<Circle> for Shape {
    fn from(circle: Circle) -> Self {
        Self::circle(circle.radius)
    }
}

impl From<Rectangle> for Shape {
    fn from(rectangle: Rectangle) -> Self {
        Self::rectangle(rectangle.size().x, rectangle.size().y)
    }
}

impl From<Capsule2d> for Shape {
    fn from(capsule: Capsule2d) -> Self {
        let top = Vec2::new(0.0, capsule.half_length);
        Self::capsule(-top, top, capsule.radius)
    }
}

impl From<Segment2d> for Shape {
    fn from(segment: Segment2d) -> Self {
        Self::segment(segment.point1(), segment.point2())
    }
}

impl From<Triangle2d> for Shape {
    /// A triangle with no area becomes the segment that it spans.
    fn from(Triangle2d { vertices: [a, b, c] }: Triangle2d) -> Self {
        Self::polygon([a, b, c]).unwrap_or_else(|_| {
            let length = |&(from, to): &(Vec2, Vec2)| from.distance_squared(to).abs();
            let longest = [(a, b), (b, c), (c, a)].into_iter().max_by(|x, y| length(x).total_cmp(&length(y)));
            let (from, to) = longest.unwrap_or((a, b));
            Self::segment(from, to)
        })
    }
}

impl TryFrom<Polygon> for Shape {
    type Error = ShapeError;

    fn try_from(polygon: Polygon) -> Result<Self, ShapeError> {
        Self::polygon(polygon.vertices)
    }
}

impl TryFrom<ConvexPolygon> for Shape {
    type Error = ShapeError;

    fn try_from(polygon: ConvexPolygon) -> Result<Self, ShapeError> {
        Self::polygon(polygon.vertices().iter().copied())
    }
}

impl TryFrom<RegularPolygon> for Shape {
    type Error = ShapeError;

    fn try_from(polygon: RegularPolygon) -> Result<Self, ShapeError> {
        Self::polygon(polygon.vertices(0.0))
    }
}

impl TryFrom<Polyline2d> for Shape {
    type Error = ShapeError;

    fn try_from(polyline: Polyline2d) -> Result<Self, ShapeError> {
        Self::polyline(polyline.vertices)
    }
}
