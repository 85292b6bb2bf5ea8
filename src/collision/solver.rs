//! Takes a step's impacts in time order.
//!
//! Every pair that may meet has its next event in one queue. The earliest is taken, its bodies respond, and
//! only the pairs of the bodies that changed are swept again. An event carries the versions of the motions
//! that it was worked out from, so one that an earlier impact made impossible is dropped when it comes up.

mod alone;
mod awake;
mod bends;
mod blocking;
mod body;
mod compounds;
mod crowd;
mod deepening;
mod ease;
mod event;
mod findings;
mod footing;
mod guards;
mod herds;
mod holds;
mod jams;
mod leaning;
mod links;
mod load;
mod one_way;
mod overlaps;
mod piles;
mod pins;
mod predict;
mod presses;
mod respond;
mod seams;
mod settling;
mod shove;
mod side;
mod sidesteps;
mod start;
mod ties;
mod touch;
mod touching;
mod way_out;

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

pub(super) use self::findings::{Correction, Findings};
use self::{
    awake::Awake,
    bends::Bent,
    body::{Body, Part},
    ease::Easing,
    event::{Event, Kind, Queue},
    holds::Holds,
    jams::Jam,
    pins::Pins,
    seams::Rut,
    settling::Settling,
    start::Sheet,
    touching::Touching,
};
use super::{
    contacts::Contacts,
    margins::Margins,
    messages::Crushed,
    registry::Registry,
    runway::Runway,
    slot::{Relation, Role, Slot, SlotId},
};
use crate::{geometry::form::Moving, step::tolerance::Tolerance};

/// What a solver reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub registry: &'a Registry,
    pub contacts: &'a Contacts,
    pub tolerance: Tolerance,
    pub seconds: f32,
}

/// Lists for the few pairs of a part and another collider that need one.
type ByPair<T> = HashMap<(usize, SlotId), SmallVec<[T; 2]>>;

/// Its memory is kept from step to step.
#[derive(Default)]
pub(super) struct Solver {
    bodies: Vec<Body>,
    parts: Vec<Part>,
    /// One more than each slot's index in `parts`. Empty while bodies are solved alone.
    part_numbers: Vec<u32>,
    queue: Queue,
    awake: Awake,
    touching: Touching,
    holds: Holds,
    jam: Jam,
    easing: Easing,
    ruts: ByPair<Rut>,
    /// Each body that could not give way, with the pusher that its shove came from.
    refusals: Vec<(usize, Crushed)>,
    pins: Pins,
    /// By part.
    bent: Vec<Bent>,
    crowd: Settling,
    /// The pairs in a crowd that close a gap, and have no contact yet.
    closing: Vec<(usize, SlotId)>,
    /// Pairs of a part and a collider that no longer block each other in this step.
    muted: Vec<(SlotId, SlotId)>,
    /// The bodies whose motion the present event has changed.
    changed: Vec<usize>,
    sheets: Vec<Sheet>,
    /// That of a body which is solved alone, once it has bounced clear.
    runway: Runway,
    nearby: Vec<SlotId>,
    pub findings: Findings,
}

impl Solver {
    fn run(&mut self, scene: &Scene) {
        while let Some(mut event) = self.queue.pop() {
            if !self.still_holds(&event) {
                if !matches!(event.kind, Kind::Block | Kind::BlockInside | Kind::Tie) {
                    continue;
                }
                event.kind = Kind::Tie;
            }
            match event.kind {
                Kind::Overlap | Kind::Pass => self.pass(scene, &event),
                Kind::Part => self.part(scene, &event),
                Kind::Block | Kind::BlockInside => {
                    self.cross_seam(scene, &mut event);
                    self.block(scene, &event);
                }
                Kind::Tie => self.tie(scene, &event),
                Kind::Lapse => self.lapse(scene, &event),
                Kind::Review => self.review(scene, event.time),
            }
            if self.part_numbers.is_empty() && self.flies_clear(scene, &event) {
                return;
            }
            self.sweep_changed(scene, event.time);
        }
    }

    /// Lends the queue to what only reads the rest.
    #[inline(always)]
    fn predicting(&mut self, predict: impl FnOnce(&Self, &mut Queue)) {
        let mut queue = core::mem::take(&mut self.queue);
        predict(self, &mut queue);
        self.queue = queue;
    }

    fn still_holds(&self, event: &Event) -> bool {
        let (part, other) = (event.part as usize, self.part_of(event.other));
        let is_current = matches!(event.kind, Kind::Overlap | Kind::Review)
            || event.versions == self.versions(part, other);
        let can_meet = |part: usize| self.parts[part].hits_left > 0;
        is_current
            && (matches!(event.kind, Kind::Lapse | Kind::Review)
                || can_meet(part) && other.is_none_or(can_meet))
    }

    #[inline]
    fn versions(&self, part: usize, other: Option<usize>) -> [u32; 2] {
        [self.body_of(part).version, other.map_or(0, |other| self.body_of(other).version)]
    }

    #[inline]
    fn part_of(&self, slot: SlotId) -> Option<usize> {
        self.part_numbers.get(slot as usize)?.checked_sub(1).map(|part| part as usize)
    }

    #[inline]
    fn body_of(&self, part: usize) -> &Body {
        &self.bodies[self.parts[part].body as usize]
    }

    /// A part's motion from `time` on, at its rates for a whole step.
    #[inline(always)]
    fn moving<'a>(&self, scene: &Scene<'a>, part: usize, time: f64) -> Moving<'a> {
        let path = self.parts[part].path(self.body_of(part), time);
        Moving { form: self.form(scene, part), path }
    }

    /// The motions of a part and any other collider over what is left of the step.
    #[inline]
    fn rest_of_step<'a>(&self, scene: &Scene<'a>, part: usize, other: SlotId, time: f64) -> [Moving<'a>; 2] {
        let (a, b) = (&scene.registry[self.parts[part].slot], &scene.registry[other]);
        let path = |part: usize| self.parts[part].path(self.body_of(part), time).lasting(1.0 - time);
        let moving = |part: usize, against: &Slot| Moving {
            form: against.sees(self.form(scene, part)),
            path: path(part),
        };
        let resting = || Moving { form: a.sees(&b.form), ..b.at_rest() };
        [moving(part, b), self.part_of(other).map_or_else(resting, |other| moving(other, a))]
    }

    #[inline]
    fn margins(&self, scene: &Scene, part: usize) -> Margins {
        Margins::at(scene.tolerance, self.body_of(part).at.as_vec2())
    }

    #[inline(always)]
    fn relation(&self, scene: &Scene, part: usize, other: SlotId) -> Relation {
        let id = self.parts[part].slot;
        let (a, b) = (&scene.registry[id], &scene.registry[other]);
        match (a.relation(b), a.role, b.role) {
            (Relation::Solid, Role::Wall, Role::Wall) => Relation::Unrelated,
            (Relation::Solid, Role::Mover, _) | (Relation::Solid, _, Role::Mover)
                if !self.muted.contains(&(id.min(other), id.max(other))) =>
            {
                Relation::Solid
            }
            (Relation::Unrelated, ..) => Relation::Unrelated,
            _ => Relation::Passing,
        }
    }

    /// Has a pair only report each other for the rest of the step.
    fn mute(&mut self, a: SlotId, b: SlotId) {
        self.muted.push((a.min(b), a.max(b)));
    }

    fn finish(&mut self, scene: &Scene) {
        self.conclude(scene);
        if !self.part_numbers.is_empty() {
            for part in &self.parts {
                self.part_numbers[part.slot as usize] = 0;
            }
        }
        self.bodies.clear();
        self.parts.clear();
        self.bent.clear();
        self.muted.clear();
        self.ruts.clear();
        self.refusals.clear();
        self.pins.clear();
        self.touching.clear();
        self.holds.clear();
        self.jam.clear();
        self.easing.clear();
    }
}
