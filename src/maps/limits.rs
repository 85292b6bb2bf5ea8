//! How much a map may hold.

use super::error::Outcome;

pub(super) const MAX_BYTES: u64 = 64 << 20;
pub(super) const MAX_CELLS: u64 = 16_000_000;

/// What is left of one limit. It is spent before the work or the memory that it stands for.
pub(super) struct Allowance {
    left: u64,
    past_it: &'static str,
}

impl Allowance {
    pub const FILES: Self = Self {
        left: MAX_BYTES,
        past_it: "the map is larger than 64 MB, the limit for all its files together",
    };
    pub const CELLS: Self = Self {
        left: MAX_CELLS,
        past_it: "the map has more than 16 million cells, the limit for all its layers together",
    };
    #[cfg(feature = "tiled")]
    pub const TILE_SHAPES: Self = Self {
        left: MAX_CELLS,
        past_it: "the map's tiles place more than 16 million shapes, which is the limit",
    };
    /// In bytes, roughly. A few lines of a file can stand for many copies of a long outline or property.
    pub const COPIES: Self = Self {
        left: 4 * MAX_BYTES,
        past_it: "the map's outlines and properties take more than 256 MB, the limit for all their uses together",
    };

    #[inline]
    pub fn spend(&mut self, amount: u64) -> Outcome {
        self.left = self.left.checked_sub(amount).ok_or(self.past_it)?;
        Ok(())
    }
}
