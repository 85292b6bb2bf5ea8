//! A table's components, cut into batches that different threads may change.

use core::panic::Location;

use bevy::{
    ecs::change_detection::{ContiguousComponentTicksMut, MaybeLocation, Tick},
    prelude::*,
};

use crate::step::threads;

/// How many rows make a batch.
pub(crate) const BATCH: usize = 256;

/// How many threads a little work on each of this many rows is worth.
pub(crate) fn threads_for(rows: usize) -> usize {
    threads::count(rows >= 8 * BATCH)
}

pub(crate) struct Column<'w, T> {
    values: &'w mut [T],
    ticks: ContiguousComponentTicksMut<'w>,
}

pub(crate) struct Batch<'a, T> {
    values: &'a mut [T],
    changed: &'a mut [Tick],
    runs: [Tick; 2],
    /// Stand in for the tick of adding and the place of the change, which Bevy does not lend along with the rest.
    added: Tick,
    caller: MaybeLocation,
}

impl<'w, T> Column<'w, T> {
    pub fn new(components: ContiguousMut<'w, T>) -> Self {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(components);
        Self { values, ticks }
    }

    pub fn batches(&mut self) -> impl Iterator<Item = Batch<'_, T>> {
        let (runs, caller) =
            ([self.ticks.last_run(), self.ticks.this_run()], MaybeLocation::new(Location::caller()));
        let rows = self.values.chunks_mut(BATCH).zip(self.ticks.changed_mut().chunks_mut(BATCH));
        rows.map(move |(values, changed)| Batch { values, changed, runs, added: runs[0], caller })
    }
}

impl<T> Batch<'_, T> {
    #[inline(always)]
    pub fn row(&mut self, row: usize) -> Mut<'_, T> {
        let Self { values, changed, runs: [last_run, this_run], added, caller } = self;
        Mut::new(&mut values[row], added, &mut changed[row], *last_run, *this_run, caller.as_mut())
    }
}
