//! Something that will happen to a pair, unless an earlier impact changes either's motion.

use core::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::{collision::slot::SlotId, geometry::cast::Meeting};

pub(super) type Queue = BinaryHeap<Event>;

/// In the order in which events of the same moment are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The pair is no longer touching.
    Part,
    /// A solid pair starts the step overlapping.
    Overlap,
    /// A pair that does not block begins to touch.
    Pass,
    /// A lift or a shove that comes from a turn is out of date.
    Lapse,
    /// The eases of piled bodies have had time to show whether they get anywhere.
    Review,
    /// A solid pair meets.
    Block,
    /// A solid pair meets that overlaps already, so that no bounce parts it.
    BlockInside,
    /// A solid pair would have met, but for another impact of about the same moment.
    Tie,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub time: f64,
    pub kind: Kind,
    /// The lesser and the greater rank of the pair.
    pub ranks: [u32; 2],
    /// Tells apart the two events of a pair that has been swept from both sides.
    pub is_from_lesser: bool,
    pub part: u32,
    pub other: SlotId,
    pub versions: [u32; 2],
    /// Which piece of each form it is, if the pair blocks.
    pub pieces: [u16; 2],
    /// Its normal points at `part`.
    pub meeting: Meeting,
}

impl Event {
    /// Times are never negative, so their bits are in order. Faces go before corners.
    #[inline]
    fn key(&self) -> (u64, Kind, bool, [u32; 2], bool, [u32; 2]) {
        (self.time.to_bits(), self.kind, self.meeting.corner, self.ranks, self.is_from_lesser, self.versions)
    }
}

/// The earliest is the greatest, for the heap.
impl Ord for Event {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.key().cmp(&self.key())
    }
}

impl PartialOrd for Event {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Event {}
