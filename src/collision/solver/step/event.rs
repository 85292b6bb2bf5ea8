//! Something that will happen to a pair, unless an earlier impact changes either's motion.

use core::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::collision::solver::{Impact, State};

pub type Queue = BinaryHeap<Event>;

/// In the order in which events of the same moment are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The pair is no longer touching.
    Part,
    /// A solid pair starts the step overlapping.
    Overlap,
    /// An island has closed the pair's gap, if nothing has come between.
    Close,
    /// A pair that does not block begins to touch.
    Pass,
    /// A lift or a shove that comes from a turn is out of date.
    Lapse,
    /// A solid pair meets.
    Block,
    /// A solid pair would have met, but for another impact of about the same moment.
    Tie,
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub kind: Kind,
    /// The lesser and the greater rank of the pair.
    ranks: [u32; 2],
    /// Tells apart the two events of a pair that has been swept from both sides.
    is_from_lesser: bool,
    pub versions: [u32; 2],
    pub impact: Impact,
}

impl Event {
    pub fn new(state: &State, kind: Kind, impact: Impact) -> Self {
        let (a, b) = (state.bodies.part(impact.part()).rank, state.scene.registry[impact.other].rank);
        Self {
            kind,
            ranks: [a.min(b), a.max(b)],
            is_from_lesser: a < b,
            versions: versions(state, &impact),
            impact,
        }
    }

    /// Whether the motions that it was worked out from still hold, and both sides can still meet.
    pub fn still_holds(&self, state: &State) -> bool {
        let mut parts = [self.impact.part()].into_iter().chain(state.bodies.part_of(self.impact.other));
        (matches!(self.kind, Kind::Overlap | Kind::Close) || self.versions == versions(state, &self.impact))
            && (self.kind == Kind::Lapse || parts.all(|part| state.bodies.part(part).hits_left > 0))
    }

    /// Times are never negative, so their bits are in order. Faces go before corners.
    fn key(&self) -> (u64, Kind, [bool; 2], [u32; 2], bool, [u32; 2]) {
        let (time, place) =
            (self.impact.time().to_bits(), [self.impact.is_inside, self.impact.meeting.corner]);
        (time, self.kind, place, self.ranks, self.is_from_lesser, self.versions)
    }
}

fn versions(state: &State, impact: &Impact) -> [u32; 2] {
    let theirs = state.bodies.part_of(impact.other).map_or(0, |other| state.bodies.of(other).version);
    [state.bodies.of(impact.part()).version, theirs]
}

/// The earliest is the greatest, for the heap.
impl Ord for Event {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key().cmp(&self.key())
    }
}

impl PartialOrd for Event {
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
