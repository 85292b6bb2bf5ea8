//! A part and another collider, as a step has them, and an impact between the two.

use bevy::math::DVec2;

use crate::collision::{Margins, Slot, SlotId};
use crate::geometry::{Contact, Convex, Meeting, Moving, Pair, Separation, piece_pairs};

#[derive(Clone, Copy)]
pub struct Couple<'a> {
    pub part: usize,
    pub other: SlotId,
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
    pub fn meeting(&self, pair: &Pair, separation: &Separation) -> Meeting {
        Meeting::at_start(pair, &self.sides[1].path, separation)
    }

    /// The two where they are, with no motion.
    pub fn standing(&self) -> [Moving<'a>; 2] {
        self.sides.map(|side| side.at_start())
    }

    /// Visits the pairs of pieces that may be within `reach` where they are.
    pub fn pieces_within(&self, reach: f32, mut visit: impl FnMut(Pieces<'a>)) {
        let [a, b] = self.standing();
        piece_pairs(&a, &b, reach, |of_a, of_b, _| visit([of_a, of_b]));
    }

    /// How fast the part's side of a point moves, relative to the other's.
    pub fn velocity_at(&self, world_point: DVec2) -> DVec2 {
        self.sides[0].path.velocity_at(world_point) - self.sides[1].path.velocity_at(world_point)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub part: u32,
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
        Self { part: part as u32, other, pieces: [0; 2], is_inside: false, meeting }
    }

    pub fn part(&self) -> usize {
        self.part as usize
    }

    pub fn time(&self) -> f64 {
        self.meeting.time.abs()
    }

    /// The same, for a span of time that began at `start` and ends at 1.
    pub fn after(self, start: f64) -> Self {
        Self { meeting: self.meeting.after(start), ..self }
    }
}
