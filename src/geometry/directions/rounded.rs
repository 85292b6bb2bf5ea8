//! Snapping by rounding a scaled unit vector to whole numbers.
//!
//! The results are the cells of the integer grid that a circle of radius `k` runs through. In one quadrant they
//! form a staircase, so a cell's place on it is a sum of its coordinates, and a table gives its direction.

use bevy::prelude::*;

use super::{Directions, DirectionsError};

pub(super) struct Rounding {
    k: f32,
    /// The x of the first cell, on the +X axis.
    reach: usize,
    /// The index of each cell's direction, from the +X axis to the +Y axis.
    stairs: Vec<u16>,
    /// The counter-clockwise border of each direction from +X up to, but without, +Y.
    ends: Vec<Dir2>,
}

impl Rounding {
    /// The rounding, and its directions counter-clockwise from +X.
    pub(super) fn new(k: f32) -> Result<(Self, Vec<Dir2>), DirectionsError> {
        if !(k > 0.5 && k.is_finite()) {
            return Err(DirectionsError::Rounding(k));
        }
        if k > Directions::MAX as f32 {
            return Err(DirectionsError::TooMany);
        }
        let radius = f64::from(k);
        let reach = (radius - 0.5).ceil();
        let across = |along: f64| (radius * radius - along * along).sqrt();
        let unit = |x: f64, y: f64| Dir2::new_unchecked(Vec2::new(x as f32, y as f32).normalize());

        let (mut x, mut y) = (reach, 0.0);
        let (mut quadrant, mut stairs, mut ends) = (vec![Dir2::X], vec![0], Vec::new());
        while y < reach || x > 0.0 {
            let (left, top) = (x - 0.5, y + 0.5);
            let from_zero = (x, y) == (0.0, 0.0);
            let border = if from_zero {
                y += 1.0;
                unit(1.0, 1.0)
            } else if x == 0.0 || left * left + top * top < radius * radius {
                y += 1.0;
                unit(across(top), top)
            } else {
                x -= 1.0;
                unit(left, across(left))
            };
            // Two cells along an axis give one direction, and the cell at the origin gives none.
            if y > 0.0 && (x > 0.0 || quadrant.last() != Some(&Dir2::Y)) {
                quadrant.push(if x == 0.0 { Dir2::Y } else { unit(x, y) });
                ends.push(border);
            }
            stairs.push(ends.len() as u16);
        }
        quadrant.pop();
        if 4 * quadrant.len() > Directions::MAX {
            return Err(DirectionsError::TooMany);
        }
        let directions = (0..4 * quadrant.len()).map(|index| around(&quadrant, index)).collect();
        Ok((Self { k, reach: reach as usize, stairs, ends }, directions))
    }

    /// `None` where the vector rounds to zero.
    #[inline]
    pub(super) fn index(&self, unit: Dir2) -> Option<usize> {
        let [x, y] = (self.k * unit + 0.5).to_array().map(floor);
        if (x, y) == (0, 0) {
            return None;
        }
        let [across, up] = [x, y].map(|cell| (cell.unsigned_abs() as usize).min(self.reach));
        let index = usize::from(self.stairs[self.reach - across + up]);
        let half = 2 * self.ends.len();
        let upper = if x < 0 { half - index } else { index };
        Some(if y < 0 && upper > 0 { 2 * half - upper } else { upper })
    }

    pub(super) fn borders(&self, index: usize) -> [Dir2; 2] {
        let count = 4 * self.ends.len();
        [(index + count - 1) % count, index].map(|index| around(&self.ends, index))
    }
}

/// Extends a list for the first quadrant around the circle.
fn around(quadrant: &[Dir2], index: usize) -> Dir2 {
    let turned =
        (0..index / quadrant.len()).fold(*quadrant[index % quadrant.len()], |vector, _| vector.perp());
    // Adding zero turns -0 into 0, whose angle is on the right side of the -X axis.
    Dir2::new_unchecked(turned + 0.0)
}

/// `f32::floor` is a library call on processors without SSE4.1.
#[inline]
fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated - i32::from(value < truncated as f32)
}
