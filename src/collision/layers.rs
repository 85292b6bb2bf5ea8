//! Which colliders meet which.

use core::ops::{BitAnd, BitOr, Not};

use bevy::prelude::*;

/// A set of up to 32 layers, as a bit mask. A `u32` converts to one.
///
/// ```
/// # use bevy_topdown::prelude::*;
/// const WALLS: Layers = Layers::bit(0);
/// const ENEMIES: Layers = Layers::bit(1);
/// const SHOTS: Layers = Layers::bit(2);
/// let shot = SweptCollider::new(Shape::point()).with_layers(SHOTS, WALLS | ENEMIES);
/// ```
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[type_path = "bevy_topdown"]
#[reflect(Clone, Debug, PartialEq, Hash)]
pub struct Layers(pub u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// The one layer with this number, from 0 to 31. There is none past that.
    pub const fn bit(number: u32) -> Self {
        if number < u32::BITS { Self(1 << number) } else { Self::NONE }
    }

    /// Whether the two sets share a layer.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The number of each layer in the set, in order.
    #[cfg(feature = "presets")]
    pub(crate) fn numbers(self) -> impl Iterator<Item = u32> {
        (0..u32::BITS).filter(move |&number| self.intersects(Self::bit(number)))
    }
}

impl From<u32> for Layers {
    fn from(mask: u32) -> Self {
        Self(mask)
    }
}

impl BitOr for Layers {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// The layers that a collider, or any of a group, is in and meets.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Filter {
    pub member: Layers,
    pub meets: Layers,
}

impl Filter {
    pub const NONE: Self = Self { member: Layers::NONE, meets: Layers::NONE };

    #[inline]
    pub fn admits(self, other: Self) -> bool {
        self.member.intersects(other.meets) & other.member.intersects(self.meets)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { member: self.member | other.member, meets: self.meets | other.meets }
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::NONE
    }
}

/// The union of a changing collection of filters.
#[derive(Default)]
pub(super) struct FilterCounts([[u32; 32]; 2]);

impl FilterCounts {
    pub fn add(&mut self, filter: Filter, change: i32) {
        for (counts, layers) in self.0.iter_mut().zip([filter.member, filter.meets]) {
            for (bit, count) in counts.iter_mut().enumerate() {
                *count = count.wrapping_add_signed(change * (layers.0 >> bit & 1) as i32);
            }
        }
    }

    pub fn union(&self) -> Filter {
        let mask =
            |counts: &[u32; 32]| counts.iter().rev().fold(0, |mask, &count| mask << 1 | u32::from(count > 0));
        Filter { member: Layers(mask(&self.0[0])), meets: Layers(mask(&self.0[1])) }
    }
}
