//! A part and another collider, as a step has them, and an impact between the two.

use bevy::math::DVec2;

use crate::collision::{Margins, Slot, SlotId};
use crate::geometry::{Cast, Contact, Convex, Meeting, Moving, Pair, Separation, Touch, cast, piece_pairs};

#[derive(Clone, Copy)]
pub struct Couple<'a> {
    pub part: usize,
    pub other: SlotId,
    pub time: f64,
    /// The other's part, if the step may change it.
    pub theirs: Option<usize>,
    pub slots: [&'a Slot; 2],
    /// Their motions over what is left of the step.
    pub sides: [Moving<'a>; 2],
    pub margins: Margins,
}

pub type Pieces<'a> = [&'a Convex; 2];

impl<'a> Couple<'a> {
    pub fn parts(&self) -> impl Iterator<Item = usize> + use<> {
        [self.part].into_iter().chain(self.theirs)
    }

    /// What it takes for the two to block each other.
    pub fn blocking(&self) -> Contact {
        self.margins.blocking(self.slots[0], self.slots[1])
    }

    pub fn is_one_way(&self) -> bool {
        self.slots.iter().any(|slot| slot.one_way().is_some())
    }

    pub fn has_seams(&self) -> bool {
        self.sides.iter().any(|side| side.form.has_seams())
    }

    /// Whether either has no inside.
    pub fn is_thin(&self) -> bool {
        self.sides.iter().any(|side| !side.form.has_inside())
    }

    pub fn turns(&self) -> bool {
        self.sides.iter().any(|side| side.path.turn != 0.0)
    }

    pub fn pieces(&self, indices: [u16; 2]) -> Pieces<'a> {
        [0, 1].map(|side| &self.sides[side].form.pieces()[usize::from(indices[side])])
    }

    pub fn pair(&self, [of_a, of_b]: Pieces<'a>) -> Pair<'a> {
        Pair::new(of_a, &self.sides[0].path, of_b, &self.sides[1].path)
    }

    /// Where two pieces touch or overlap now.
    pub fn impact(&self, pair: &Pair, separation: &Separation) -> Impact {
        let meeting = Meeting::at_start(pair, &self.sides[1].path, separation);
        Impact::new(self.part, self.other, Meeting { time: self.time, ..meeting })
    }

    /// The two where they are, with no motion.
    pub fn standing(&self) -> [Moving<'a>; 2] {
        self.sides.map(|side| side.at_start())
    }

    /// Visits the pairs of pieces that are within `reach` where they are.
    #[inline]
    pub fn touches(&self, reach: f32, mut visit: impl FnMut(Touch<'a>, Separation)) {
        let [a, b] = self.standing();
        piece_pairs(&a, &b, reach.max(0.0), |of_a, of_b, _| {
            let touch = Touch::new(of_a, &a.path, of_b, &b.path);
            let nearest = touch.pair.separation();
            if nearest.gap <= reach {
                visit(touch, nearest);
            }
        });
    }

    /// Where the two touch, if they are within `reach`.
    pub fn within(&self, reach: f32) -> Option<Impact> {
        let mut found = None;
        self.touches(reach, |it, nearest| found = found.or_else(|| Some(self.impact(&it.pair, &nearest))));
        found
    }

    /// The first of the meetings that `judge` makes of the casts of its pieces. Its time is a share of what is left.
    #[inline(always)]
    pub fn first(&self, by: Contact, judge: impl Fn(Pieces<'a>, Cast) -> Option<Meeting>) -> Option<Impact> {
        let ([a, b], mut first) = (&self.sides, None::<Impact>);
        piece_pairs(a, b, by.margin(), |of_a, of_b, until| {
            let found = cast(of_a, &a.path, of_b, &b.path, by);
            if let Some(meeting) = judge([of_a, of_b], found)
                && first.is_none_or(|first| meeting.order() < first.meeting.order())
            {
                let pieces = [a.form.index_of(of_a), b.form.index_of(of_b)];
                first = Some(Impact { pieces, ..Impact::new(self.part, self.other, meeting) });
                *until = until.min(meeting.settled_by());
            }
        });
        first
    }

    /// Whether two pieces are in each other, or would be as the part is shifted.
    pub fn crosses(&self, [of_a, of_b]: Pieces, shift: DVec2) -> bool {
        let [a, b] = self.standing();
        match cast(of_a, &a.path.moving(shift), of_b, &b.path, self.blocking()) {
            Cast::Meets(meeting) => meeting.deep_time < 1.0,
            found => matches!(found, Cast::Inside),
        }
    }

    /// How fast the part's side of a point moves, relative to the other's.
    pub fn velocity_at(&self, world_point: DVec2) -> DVec2 {
        self.sides[0].path.velocity_at(world_point) - self.sides[1].path.velocity_at(world_point)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub part: usize,
    pub other: SlotId,
    /// Which piece of each form it is, if the pair blocks.
    pub pieces: [u16; 2],
    /// The pair overlaps already, so that no bounce parts it.
    pub is_inside: bool,
    /// Its normal points at `part`.
    pub meeting: Meeting,
}

impl Impact {
    pub fn new(part: usize, other: SlotId, meeting: Meeting) -> Self {
        Self { part, other, pieces: [0; 2], is_inside: false, meeting }
    }

    pub fn time(&self) -> f64 {
        self.meeting.time.abs()
    }

    /// The same, for a span of time that began at `start` and ends at 1.
    pub fn after(self, start: f64) -> Self {
        Self { meeting: self.meeting.after(start), ..self }
    }
}
