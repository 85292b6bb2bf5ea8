//! Evenly spaced directions, with exact axes and diagonals.

use core::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use bevy::prelude::*;

pub(super) fn directions(count: usize, offset: f32) -> Vec<Dir2> {
    let offset = Rot2::radians(offset);
    (0..count).map(|index| on_axis_if_close(offset * fraction_of_turn(index, count))).collect()
}

/// Worked out in the first eighth of a turn and mirrored from there, so the set is exactly symmetric.
fn fraction_of_turn(index: usize, count: usize) -> Vec2 {
    let (quarters, rest) = (4 * index / count, 4 * index % count);
    let at = |part: usize| Rot2::radians(FRAC_PI_2 * part as f32 / count as f32) * Vec2::X;
    let in_first_quarter = match (2 * rest).cmp(&count) {
        core::cmp::Ordering::Less => at(rest),
        core::cmp::Ordering::Equal => Vec2::splat(FRAC_1_SQRT_2),
        core::cmp::Ordering::Greater => at(count - rest).yx(),
    };
    (0..quarters).fold(in_first_quarter, |vector, _| vector.perp())
}

/// An offset such as 30° is rounded, which would leave a walker creeping off its column.
fn on_axis_if_close(unit: Vec2) -> Dir2 {
    const ROUNDING: f32 = 4.0 * f32::EPSILON;
    Dir2::new_unchecked(match unit.to_array().map(|part| part.abs() < ROUNDING) {
        [true, _] => Vec2::new(0.0, unit.y.signum()),
        [_, true] => Vec2::new(unit.x.signum(), 0.0),
        _ => unit,
    })
}
