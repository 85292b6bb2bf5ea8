//! Something that will happen to a pair, unless an earlier impact changes either's motion.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::collision::solver::{Impact, State};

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
    ranks: [u32; 2],
    /// Those of the motions that it was worked out from.
    pub versions: [u32; 2],
    pub impact: Impact,
}

pub type Events = Vec<Event>;

/// Its time, its kind, faces before corners, the ranks in order, which of those it was swept from, and its versions.
type Order = (u64, Kind, [bool; 2], [u32; 2], bool, [u32; 2]);

#[derive(Default)]
pub struct Queue {
    /// All that the step has had, in the order in which they were found.
    pub events: Events,
    /// Those still to come, of the first `sorted`.
    order: BinaryHeap<Reverse<(Order, u32)>>,
    sorted: usize,
}

impl Event {
    pub fn new(state: &State, kind: Kind, impact: Impact) -> Self {
        let ranks = [state.part(impact.part).rank, state.collider(impact.other).rank];
        Self { kind, ranks, versions: versions(state, &impact), impact }
    }

    /// Whether the motions that it was worked out from still hold, and both sides can still meet.
    pub fn still_holds(&self, state: &State) -> bool {
        (matches!(self.kind, Kind::Overlap | Kind::Close) || self.versions == versions(state, &self.impact))
            && (self.kind == Kind::Lapse || state.can_meet(self.impact.part, self.impact.other))
    }

    /// Times are never negative, so their bits are in order.
    fn order(&Self { kind, ranks: [a, b], versions, impact }: &Self) -> Order {
        let place = [impact.is_inside, impact.meeting.corner];
        (impact.time().to_bits(), kind, place, [a.min(b), a.max(b)], a < b, versions)
    }
}

/// Those of the present motions of a pair.
pub fn versions(state: &State, impact: &Impact) -> [u32; 2] {
    let theirs = state.part_of(impact.other).map_or(0, |other| state.body_of(other).version);
    [state.body_of(impact.part).version, theirs]
}

impl Queue {
    pub fn pop(&mut self) -> Option<Event> {
        let new = self.events[self.sorted..].iter().map(Event::order).zip(self.sorted as u32..);
        self.order.extend(new.map(Reverse));
        self.sorted = self.events.len();
        self.order.pop().map(|Reverse((_, index))| self.events[index as usize])
    }

    pub fn clear(&mut self) {
        self.events.clear();
        self.order.clear();
        self.sorted = 0;
    }
}
