//! The outline of a mask, as a polygon.

mod simplify;

use bevy::math::{IVec2, UVec2};
use thiserror::Error;

use super::{Shape, ShapeError};

/// The longest side of a mask, in pixels.
const MAX_SIDE: u32 = 4096;

/// Corners are whole numbers of this part of a pixel, so every test on them is exact.
const SUBPIXELS: i32 = 4;

/// Why no outline could be traced.
#[derive(Error, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TraceError {
    /// No pixel is solid.
    #[error("there is nothing to trace: no pixel is solid")]
    Empty,
    /// The budget is too small for a polygon.
    #[error("an outline needs at least 3 vertices, but the budget is {0}")]
    BudgetTooSmall(usize),
    /// A side of the mask is longer than 4,096 pixels.
    #[error("{}×{} pixels are too many to trace: the limit is {MAX_SIDE} a side", .0.x, .0.y)]
    TooLarge(UVec2),
    /// The pixels of an image cannot be read, for the reason given.
    #[error("the image cannot be read: {0}")]
    Unreadable(String),
    /// The outline is not a valid polygon.
    #[error(transparent)]
    Shape(#[from] ShapeError),
}

/// Traces the largest island of solid pixels, and simplifies its outline to at most `max_vertices`.
///
/// `is_solid` is asked once about each pixel, with (0, 0) at the top left. The polygon is in pixels from the
/// centre of the mask, y up, as a sprite is drawn. Pixels that share only a corner are joined, and holes are
/// filled. The corners that hold the least area go first, and the edges never cross.
pub fn trace_outline(
    size: UVec2,
    is_solid: impl Fn(UVec2) -> bool,
    max_vertices: usize,
) -> Result<Shape, TraceError> {
    if max_vertices < 3 {
        return Err(TraceError::BudgetTooSmall(max_vertices));
    }
    if size.max_element() > MAX_SIDE {
        return Err(TraceError::TooLarge(size));
    }
    let mask = Mask { size: size.as_ivec2(), solid: pixels(size).map(is_solid).collect() };
    let start = mask.largest_island().ok_or(TraceError::Empty)?;
    let corners =
        simplify::to_budget(&mask.walk_around(start), max_vertices.min(Shape::MAX_POLYGON_VERTICES));
    let centred = corners.iter().rev().map(|corner| {
        let from_centre = *corner - mask.size * (SUBPIXELS / 2);
        from_centre.with_y(-from_centre.y).as_vec2() / SUBPIXELS as f32
    });
    Ok(Shape::polygon(centred)?)
}

/// Row by row, from the top left.
fn pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

#[derive(Clone)]
struct Mask {
    size: IVec2,
    solid: Vec<bool>,
}

impl Mask {
    fn index(&self, pixel: IVec2) -> Option<usize> {
        let is_inside = pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(self.size).all();
        is_inside.then(|| (pixel.y * self.size.x + pixel.x) as usize)
    }

    fn is_solid(&self, pixel: IVec2) -> bool {
        self.index(pixel).is_some_and(|index| self.solid[index])
    }

    /// The leftmost pixel in the top row of the island with the most pixels.
    fn largest_island(&self) -> Option<IVec2> {
        let mut unvisited = self.clone();
        let (mut largest, mut most) = (None, 0);
        for pixel in pixels(self.size.as_uvec2()).map(|pixel| pixel.as_ivec2()) {
            let count = unvisited.erase_island(pixel);
            if count > most {
                (largest, most) = (Some(pixel), count);
            }
        }
        largest
    }

    /// Returns how many pixels it erased.
    fn erase_island(&mut self, start: IVec2) -> usize {
        if !self.erase(start) {
            return 0;
        }
        let (mut frontier, mut count) = (vec![start], 0);
        while let Some(pixel) = frontier.pop() {
            count += 1;
            let around = pixels(UVec2::splat(3)).map(|offset| pixel + offset.as_ivec2() - 1);
            frontier.extend(around.filter(|&neighbour| self.erase(neighbour)));
        }
        count
    }

    /// Returns whether the pixel was solid.
    fn erase(&mut self, pixel: IVec2) -> bool {
        self.index(pixel).is_some_and(|index| core::mem::take(&mut self.solid[index]))
    }

    /// The corners of an island in subpixels, found by walking along pixel edges with the island on the right.
    fn walk_around(&self, start: IVec2) -> Vec<IVec2> {
        let mut corners = vec![start * SUBPIXELS];
        let (mut at, mut heading) = (start + IVec2::X, IVec2::X);
        while at != start {
            // Since y points down, the perpendicular is on the right.
            let (left, right) = (-heading.perp(), heading.perp());
            let is_solid_ahead = |side: IVec2| self.is_solid(at + (heading + side - 1) / 2);
            match (is_solid_ahead(left), is_solid_ahead(right)) {
                (false, true) => {}
                (false, false) => {
                    corners.push(at * SUBPIXELS);
                    heading = right;
                }
                (true, is_solid_right) => {
                    // Where two pixels share only a corner, a narrow neck keeps the outline off itself.
                    let neck = if is_solid_right { IVec2::ZERO } else { left - heading };
                    corners.push(at * SUBPIXELS + neck);
                    heading = left;
                }
            }
            at += heading;
        }
        corners
    }
}
