//! The owners of a step's state, lent out together, and a pair as they have it.

use bevy::math::DVec2;

use super::{
    Bodies, Colliders, Nearby, Overlaps, Planes, Touching, contacts::arriving_velocity, contacts::both_sides,
};
use crate::collision::{Margins, Relation, Role, Scene, Slot, SlotId};
use crate::geometry::{Bounds, Contact, Convex, Meeting, Moving, Pair, piece_pairs};

pub struct State<'a> {
    pub scene: Scene<'a>,
    pub bodies: &'a mut Bodies,
    pub touching: &'a mut Touching,
    pub nearby: &'a mut Nearby,
    pub overlaps: &'a mut Overlaps,
    pub planes: &'a mut Planes,
}

/// A part and another collider.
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

impl<'a> State<'a> {
    #[inline(always)]
    pub fn slot(&self, part: usize) -> &'a Slot {
        &self.scene.registry[self.bodies.part(part).slot]
    }

    #[inline(always)]
    pub fn margins(&self, part: usize) -> Margins {
        self.bodies.margins(&self.scene, part)
    }

    #[inline(always)]
    pub fn couple(&self, part: usize, other: SlotId, time: f64) -> Couple<'a> {
        let (slots, theirs) = ([self.slot(part), &self.scene.registry[other]], self.bodies.part_of(other));
        let resting = || Moving { form: slots[0].sees(&slots[1].form), ..slots[1].at_rest() };
        let sides = [
            self.seen_by(slots[1], part, time),
            theirs.map_or_else(resting, |it| self.seen_by(slots[0], it, time)),
        ];
        Couple { part, other, theirs, slots, sides, margins: self.margins(part) }
    }

    #[inline(always)]
    fn seen_by(&self, other: &Slot, part: usize, time: f64) -> Moving<'a> {
        let Moving { form, path } = self.bodies.moving(&self.scene, part, time);
        Moving { form: other.sees(form), path: path.lasting(1.0 - time) }
    }

    #[inline(always)]
    pub fn relation(&self, part: usize, other: SlotId) -> Relation {
        let (a, b) = (self.slot(part), &self.scene.registry[other]);
        match (a.relation(b), a.role, b.role) {
            (Relation::Unrelated, ..) | (Relation::Solid, Role::Wall, Role::Wall) => Relation::Unrelated,
            (Relation::Solid, Role::Mover, _) | (Relation::Solid, _, Role::Mover)
                if !self.touching.has_passed(self.bodies.part(part).slot, other) =>
            {
                Relation::Solid
            }
            _ => Relation::Passing,
        }
    }

    /// Whether a collider blocks a part from every side.
    pub fn bars(&self, part: usize, other: SlotId) -> bool {
        let is_one_way = self.slot(part).one_way().or(self.scene.registry[other].one_way()).is_some();
        self.relation(part, other) == Relation::Solid && !is_one_way
    }

    /// The bounds of a part where it is at `time`.
    pub fn bounds(&self, part: usize, time: f64) -> Bounds {
        self.bodies.moving(&self.scene, part, time).at_start().bounds().0
    }

    /// The colliders that block a part, and may be within `reach` of it at `time`.
    pub fn solids_near(&self, part: usize, time: f64, reach: f32) -> Colliders {
        let (bounds, filter) = (self.bounds(part, time).grown(reach), self.bodies.part(part).filter);
        let mut found = self.nearby.colliders(&self.scene, self.bodies, bounds, filter);
        found.retain(|other| self.relation(part, *other) == Relation::Solid);
        found
    }

    pub fn wake(&mut self, id: SlotId) -> Option<usize> {
        self.bodies.wake(&self.scene, id, &mut |slot| self.touching.load(&self.scene, slot))
    }

    /// See [`Touching::hit`].
    pub fn hit(&mut self, part: usize, other: SlotId, meeting: &Meeting) -> bool {
        self.wake(other);
        let velocity = |bodies: &Bodies, part| arriving_velocity(&self.scene, bodies, part, meeting.time);
        self.touching.hit((&self.scene, self.bodies), (part, other), meeting, velocity)
    }

    /// False once either has used up its hit limit.
    pub fn can_meet(&self, part: usize, other: SlotId) -> bool {
        both_sides(self.bodies, part, other).all(|(part, _)| self.bodies.part(part).hits_left > 0)
    }

    /// Has a pair touch, unless it does already.
    pub fn touch(&mut self, part: usize, other: SlotId, meeting: &Meeting) {
        if self.can_meet(part, other)
            && !self.touching.contains(part, other)
            && self.hit(part, other, meeting)
        {
            self.touching.begin(self.bodies, part, other);
        }
    }

    /// Has a pair part, and says whether it touched.
    pub fn part(&mut self, part: usize, other: SlotId, time: f64) -> bool {
        if self.relation(part, other) != Relation::Unrelated {
            self.wake(other);
        }
        both_sides(self.bodies, part, other)
            .for_each(|(part, other)| _ = self.overlaps.reroute(part, other, None));
        self.touching.end(&self.scene, self.bodies, part, other, time)
    }
}
