//! An even share of some work.

use core::ops::Range;

/// One of `count` portions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portion {
    pub index: usize,
    pub count: usize,
}

impl Portion {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Its stretch of a list of this length.
    #[inline]
    pub fn of(self, length: usize) -> Range<usize> {
        length * self.index / self.count..length * (self.index + 1) / self.count
    }
}
