//! What an object draws, in a form that any flip, turn or stretch keeps exact.

use core::f32::consts::{FRAC_PI_2, PI};

use bevy::{
    math::{Affine2, ops},
    prelude::*,
};
use tiled::ObjectShape;

use crate::{
    geometry::{Shape, ShapeError, form::is_even},
    maps::draft::y_up,
};

/// In pixels: how far a side may lie inside the curve that it stands for.
const CURVE_ERROR: f32 = 0.025;
/// In pixels: how far apart two corners are still one.
pub const SAME: f32 = 0.001;
const MOST_SIDES_A_QUARTER: f32 = 64.0;

#[derive(Clone)]
pub enum Figure {
    Polygon(Vec<Vec2>),
    Polyline(Vec<Vec2>),
    /// An ellipse that is drawn along a line. Its first radius points from the first end to the second.
    Round {
        ends: [Vec2; 2],
        radii: Mat2,
    },
}

impl Figure {
    /// From the object's position, before it is turned. Nothing for a point, a text, or a shape with no size.
    pub fn of(shape: &ObjectShape) -> Option<Self> {
        let vertices = |points: &[(f32, f32)]| points.iter().map(|&point| point.into()).collect();
        match *shape {
            ObjectShape::Polygon { ref points } => Some(Self::Polygon(vertices(points))),
            ObjectShape::Polyline { ref points } => Some(Self::Polyline(vertices(points))),
            ObjectShape::Ellipse { width, height } if width * height != 0.0 => {
                let half = 0.5 * vec2(width, height);
                Some(Self::Round { ends: [half; 2], radii: Mat2::from_diagonal(half) })
            }
            ObjectShape::Capsule { width, height } if width * height != 0.0 => {
                let (half, along) =
                    (0.5 * vec2(width, height), if width.abs() < height.abs() { Vec2::Y } else { Vec2::X });
                let radius = half.abs().min_element();
                let (reach, radii) = (half.abs() - radius, Mat2::from_cols(along, along.perp()) * radius);
                Some(Self::Round { ends: [half - reach, half + reach], radii })
            }
            ObjectShape::Rect { width, height }
            | ObjectShape::Ellipse { width, height }
            | ObjectShape::Capsule { width, height } => Self::rectangle(vec2(width, height)),
            ObjectShape::Point(..) | ObjectShape::Text { .. } => None,
        }
    }

    /// With a corner at the origin. A flat one is a line.
    pub fn rectangle(size: Vec2) -> Option<Self> {
        match (size.x == 0.0, size.y == 0.0) {
            (true, true) => None,
            (false, false) => Some(Self::Polygon(vec![Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)])),
            _ => Some(Self::Polyline(vec![Vec2::ZERO, size])),
        }
    }

    pub fn mapped(mut self, map: Affine2) -> Self {
        if let Self::Round { radii, .. } = &mut self {
            *radii = map.matrix2 * *radii;
        }
        let points = match &mut self {
            Self::Polygon(points) | Self::Polyline(points) => points.as_mut_slice(),
            Self::Round { ends, .. } => ends,
        };
        points.iter_mut().for_each(|point| *point = map.transform_point2(*point));
        self
    }

    pub fn points(&self) -> &[Vec2] {
        match self {
            Self::Polygon(points) | Self::Polyline(points) => points,
            Self::Round { ends, .. } => ends,
        }
    }

    pub fn bounds(&self) -> Rect {
        let bounds = self.points().iter().fold(Rect::EMPTY, |bounds, &point| bounds.union_point(point));
        let Self::Round { radii, .. } = self else { return bounds };
        let reach = vec2(radii.row(0).length(), radii.row(1).length());
        Rect { min: bounds.min - reach, max: bounds.max + reach }
    }

    /// Whether it is the polygon with these corners, from any of them and either way round.
    pub fn is_polygon(&self, corners: &[Vec2]) -> bool {
        let (Self::Polygon(points), count) = (self, corners.len()) else { return false };
        let follows = |start: usize, step: usize| {
            (0..count).all(|at| points[at].abs_diff_eq(corners[(start + step * at) % count], SAME))
        };
        points.len() == count && (0..count).any(|start| follows(start, 1) || follows(start, count - 1))
    }

    /// In Bevy's space, where y runs up. A curve stays one unless it is stretched.
    pub fn shape(&self) -> Result<Shape, ShapeError> {
        match *self {
            Self::Polygon(ref points) => Shape::polygon(points.iter().copied().map(y_up)),
            Self::Polyline(ref points) => Shape::polyline(points.iter().copied().map(y_up)),
            Self::Round { ends: [a, b], radii } if is_even(radii) && a.is_finite() && b.is_finite() => {
                let radius = radii.x_axis.length();
                Ok(if a == b { Shape::circle(radius) } else { Shape::capsule(y_up(a), y_up(b), radius) })
            }
            Self::Round { ends, radii } => Shape::polygon(facets(ends, radii).map(y_up)),
        }
    }
}

/// Points on the curve, half of them round each end.
fn facets([a, b]: [Vec2; 2], radii: Mat2) -> impl Iterator<Item = Vec2> {
    // No radius is longer than this.
    let longest = ops::hypot(radii.x_axis.length(), radii.y_axis.length());
    let widest_angle = (8.0 * CURVE_ERROR / longest).sqrt();
    let sides = 2 * (FRAC_PI_2 / widest_angle).ceil().clamp(2.0, MOST_SIDES_A_QUARTER) as u32;
    let arc = (0..sides + u32::from(a != b)).map(move |at| {
        let (sin, cos) = ops::sin_cos(PI * at as f32 / sides as f32);
        radii * vec2(sin, -cos)
    });
    arc.clone().map(move |spoke| b + spoke).chain(arc.map(move |spoke| a - spoke))
}

/// A turn that is clockwise on screen. Quarter turns are exact, so that what they turn stays flush.
pub fn turn(degrees: f32) -> Mat2 {
    let (sin, cos) = ops::sin_cos((degrees % 360.0).to_radians());
    let along = if degrees % 90.0 == 0.0 { vec2(cos, sin).round() } else { vec2(cos, sin) };
    Mat2::from_cols(along, along.perp())
}
