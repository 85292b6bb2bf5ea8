//! Boxes along the axes, for ruling things out.

use bevy::prelude::*;

/// A box along the axes. Unlike `Aabb2d` it may be empty, and it asserts nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec2,
    pub max: Vec2,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    #[inline]
    pub fn around(centre: Vec2, half_size: Vec2) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn of(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    #[inline]
    pub fn centre(self) -> Vec2 {
        0.5 * self.min + 0.5 * self.max
    }

    #[inline]
    pub fn half_size(self) -> Vec2 {
        0.5 * self.max - 0.5 * self.min
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub fn moved(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// Everything that the box covers on its way.
    #[inline]
    pub fn swept(self, by: Vec2) -> Self {
        self.union(self.moved(by))
    }

    /// The bounds of this box after a rotation about the origin.
    #[inline]
    pub fn rotated(self, rotation: Rot2) -> Self {
        let (half, along) = (self.half_size(), Vec2::new(rotation.cos, rotation.sin).abs());
        Self::around(rotation * self.centre(), Vec2::new(along.dot(half), along.dot(half.yx())))
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    /// How far its furthest corner is from the origin.
    #[inline]
    pub fn reach(self) -> f32 {
        self.max.max(-self.min).length_squared().sqrt()
    }

    /// The largest coordinate in the box, which sets the size of its rounding errors.
    #[inline]
    pub fn magnitude(self) -> f32 {
        self.max.max(-self.min).max_element()
    }
}

impl Bounds {
    /// Joins those that make a larger rectangle together: along rows, and then rows that are alike.
    pub fn merge(all: &mut Vec<Self>) {
        for (along, across) in [(0, 1), (1, 0)] {
            let key = |it: &Self| [it.min[across], it.max[across], it.min[along]];
            all.sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(core::cmp::Ordering::Equal));
            all.dedup_by(|next, row| {
                let joins = key(next)[..2] == key(row)[..2] && next.min[along] <= row.max[along];
                *row = if joins { row.union(*next) } else { *row };
                joins
            });
        }
    }
}
