//! Sets of allowed directions, and snapping to them.

mod even;
mod ring;
mod rounded;
mod saved;

use std::{fmt, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

use self::{ring::Ring, rounded::Rounding};
use super::polar::direction_of;

/// How far past a border a wobbling vector may go and keep its direction, in radians.
pub(crate) const HYSTERESIS: f32 = 0.1;

/// The directions that something may move in or face. Cheap to clone.
///
/// Each has an index, for sprite sheets. Indices run counter-clockwise from +X, or from the offset of an even
/// set; a custom set keeps the order that it was given in.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// let eight = Directions::eight();
/// assert_eq!(eight.snap(Vec2::new(1.0, 9.0)), Some(Dir2::Y));
/// assert_eq!(eight.snap_index(Vec2::new(1.0, 9.0)), Some(2));
/// ```
#[derive(Reflect, Clone, Serialize, Deserialize)]
#[type_path = "bevy_topdown::geometry"]
#[reflect(opaque, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "saved::Saved", try_from = "saved::Saved")]
pub struct Directions(Arc<Set>);

struct Set {
    kind: DirectionsKind,
    directions: Vec<Dir2>,
    ring: Ring,
    rounding: Option<Rounding>,
}

/// How a set of [`Directions`] was made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DirectionsKind {
    /// [`Directions::any`].
    Any,
    /// [`Directions::even_from`]; also `four`, `eight` and `even`, whose offset is zero.
    #[non_exhaustive]
    Even {
        /// How many directions there are.
        count: usize,
        /// The angle of the first, in radians.
        offset: f32,
    },
    /// [`Directions::isometric`].
    Isometric,
    /// [`Directions::rounded`], with its `k`.
    Rounded(f32),
    /// [`Directions::custom`].
    Custom,
}

/// Why a set of [`Directions`] cannot be made.
#[derive(Error, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DirectionsError {
    /// There are no directions.
    #[error("a set needs at least one direction")]
    Empty,
    /// There are more than [`Directions::MAX`].
    #[error("a set holds at most {} directions", Directions::MAX)]
    TooMany,
    /// The custom direction with this index is not a unit vector.
    #[error("direction {0} is not a finite vector of length 1")]
    NotUnit(usize),
    /// The offset of an even set is not finite.
    #[error("the offset of the directions must be finite, not {0}")]
    Offset(f32),
    /// The `k` of a rounded set is not a finite number above 0.5.
    #[error("k must be finite and above 0.5, or every direction rounds to zero; it is {0}")]
    Rounding(f32),
}

/// The vectors that snap to one direction: those from `start` counter-clockwise to `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sector {
    /// The index of the direction.
    pub index: usize,
    /// What the sector snaps to.
    pub direction: Dir2,
    /// Its clockwise border.
    pub start: Dir2,
    /// Its counter-clockwise border. The same as `start` if the set has one direction.
    pub end: Dir2,
}

impl Directions {
    /// The most directions that a set can hold.
    pub const MAX: usize = 1024;

    /// The axes.
    pub fn four() -> Self {
        Self::spaced(4, 0.0)
    }

    /// The axes and the diagonals.
    pub fn eight() -> Self {
        Self::spaced(8, 0.0)
    }

    /// The axes, and the diagonals of 2:1 tiles, 26.565° from the horizontal.
    pub fn isometric() -> Self {
        let (x, y) = (2.0 / 5f32.sqrt(), 1.0 / 5f32.sqrt());
        let upper = [(1.0, 0.0), (x, y), (0.0, 1.0), (-x, y)].map(|(x, y)| Vec2::new(x, y));
        let all = upper.into_iter().chain(upper.map(|vector| Vec2::ZERO - vector));
        Self::new(DirectionsKind::Isometric, all.map(Dir2::new_unchecked).collect(), None)
    }

    /// Every direction: snapping only normalizes. The set lists none, so there are no indices.
    pub fn any() -> Self {
        Self::new(DirectionsKind::Any, Vec::new(), None)
    }

    /// `count` evenly spaced directions, the first along +X.
    pub fn even(count: usize) -> Result<Self, DirectionsError> {
        Self::even_from(count, 0.0)
    }

    /// `count` evenly spaced directions, the first at `offset` radians: 6 and 30° suit flat-topped hexagons.
    pub fn even_from(count: usize, offset: f32) -> Result<Self, DirectionsError> {
        check_count(count)?;
        if !offset.is_finite() {
            return Err(DirectionsError::Offset(offset));
        }
        Ok(Self::spaced(count, offset))
    }

    /// Snaps by rounding, with no trigonometry: `normalize(floor(k * unit + 0.5))`.
    ///
    /// `k` = 1 gives 8 directions and 2 gives 16. The sectors are uneven, so a snap is not always the nearest.
    /// What would round to zero snaps to the nearest of the set.
    pub fn rounded(k: f32) -> Result<Self, DirectionsError> {
        let (rounding, directions) = Rounding::new(k)?;
        Ok(Self::new(DirectionsKind::Rounded(k), directions, Some(rounding)))
    }

    /// These directions, in any order. One that is repeated snaps to its first index.
    pub fn custom(directions: impl IntoIterator<Item = Dir2>) -> Result<Self, DirectionsError> {
        Self::listed(directions.into_iter().map(Vec2::from))
    }

    /// The direction of the set that stands for `vector`. `None` only if that is zero or not finite.
    #[inline]
    pub fn snap(&self, vector: Vec2) -> Option<Dir2> {
        match self.0.kind {
            DirectionsKind::Any => direction_of(vector),
            _ => self.get(self.snap_index(vector)?),
        }
    }

    /// The index of what [`snap`](Self::snap) gives. Always `None` for [`Directions::any`].
    #[inline]
    pub fn snap_index(&self, vector: Vec2) -> Option<usize> {
        let rounded = self.0.rounding.as_ref().and_then(|rounding| rounding.index(direction_of(vector)?));
        rounded.or_else(|| self.0.ring.nearest(vector))
    }

    /// The direction with this index.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Dir2> {
        self.0.directions.get(index).copied()
    }

    /// The directions, by index. Empty for [`Directions::any`].
    pub fn as_slice(&self) -> &[Dir2] {
        &self.0.directions
    }

    /// How the set was made.
    pub fn kind(&self) -> DirectionsKind {
        self.0.kind
    }

    /// The sectors, counter-clockwise. A repeated direction has only one.
    pub fn sectors(&self) -> impl Iterator<Item = Sector> + '_ {
        self.0.ring.indices().filter_map(|index| self.sector(index))
    }

    /// Snaps, but keeps the index `held` while `vector` is less than `margin` radians out of its sector.
    #[inline]
    pub(crate) fn snap_holding(&self, vector: Vec2, held: &mut Option<u16>, margin: f32) -> Option<Dir2> {
        let Some(snapped) = self.snap_index(vector) else { return self.snap(vector) };
        let index = match held.map(usize::from) {
            Some(old) if old != snapped && self.holds(old, snapped, vector, margin) => old,
            _ => snapped,
        };
        *held = Some(index as u16);
        self.get(index)
    }

    /// The neighbours of `vector`: the one at or clockwise of it, and the next counter-clockwise.
    pub(crate) fn either_side(&self, vector: Vec2) -> Option<[Dir2; 2]> {
        match self.0.kind {
            DirectionsKind::Any => direction_of(vector).map(|direction| [direction; 2]),
            _ => Some(self.0.ring.either_side(vector)?.map(|spoke| spoke.direction)),
        }
    }

    #[cold]
    fn holds(&self, old: usize, new: usize, vector: Vec2, margin: f32) -> bool {
        let (Some(sector), Some(new), Some(unit)) = (self.sector(old), self.get(new), direction_of(vector))
        else {
            return false;
        };
        let apart = |a: Dir2, b: Dir2| ops::atan2(a.perp_dot(*b), a.dot(*b)).abs();
        // However dense the set, a vector along one of its directions must win.
        let margin = margin.max(0.0).min(apart(sector.direction, new) / 4.0);
        apart(sector.start, unit).min(apart(sector.end, unit)) < margin
    }

    fn sector(&self, index: usize) -> Option<Sector> {
        let direction = self.get(index)?;
        let [start, end] = match &self.0.rounding {
            Some(rounding) => rounding.borders(index),
            None => self.0.ring.borders(direction)?,
        };
        Some(Sector { index, direction, start, end })
    }

    fn spaced(count: usize, offset: f32) -> Self {
        Self::new(DirectionsKind::Even { count, offset }, even::directions(count, offset), None)
    }

    fn listed(vectors: impl Iterator<Item = Vec2>) -> Result<Self, DirectionsError> {
        let checked = |(index, vector): (usize, Vec2)| match vector.is_normalized() {
            true => Ok(Dir2::new_unchecked(vector)),
            false => Dir2::new(vector)
                .ok()
                .filter(|unit| unit.distance(vector) < 0.01)
                .ok_or(DirectionsError::NotUnit(index)),
        };
        let directions: Vec<_> =
            vectors.take(Self::MAX + 1).enumerate().map(checked).collect::<Result<_, _>>()?;
        check_count(directions.len())?;
        Ok(Self::new(DirectionsKind::Custom, directions, None))
    }

    fn new(kind: DirectionsKind, directions: Vec<Dir2>, rounding: Option<Rounding>) -> Self {
        Self(Arc::new(Set { kind, ring: Ring::new(&directions), directions, rounding }))
    }
}

fn check_count(count: usize) -> Result<(), DirectionsError> {
    match count {
        0 => Err(DirectionsError::Empty),
        1..=Directions::MAX => Ok(()),
        _ => Err(DirectionsError::TooMany),
    }
}

impl Default for Directions {
    /// [`Directions::eight`].
    fn default() -> Self {
        Self::eight()
    }
}

impl PartialEq for Directions {
    fn eq(&self, other: &Self) -> bool {
        self.kind() == other.kind() && self.as_slice() == other.as_slice()
    }
}

impl fmt::Debug for Directions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Directions").field(&saved::Saved::from(self.clone())).finish()
    }
}
