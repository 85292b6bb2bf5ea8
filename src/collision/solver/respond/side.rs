//! The two sides of an impact, as rates along its normal.

use bevy::math::DVec2;
use smallvec::SmallVec;

use crate::collision::solver::{Impact, State};
use crate::collision::{Manner, Margins, Role, SlotId};

/// A body that has gone this many tolerances since its last impact is at a new place, where its planes do not hold.
const NEW_PLACE: f64 = 0.25;
/// How many tolerances a turn is given beyond its need, so that its curve never carries it in by degrees.
const ALLOWANCE: f64 = 0.25;
/// The rate of a turning point is worked out anew after this many radians at most, and this many times a step at most.
const RENEWAL: (f64, f64) = (0.25, 128.0);

/// Rates are along the normal, which points at this side.
#[derive(Clone, Copy)]
pub struct Side {
    pub slot: SlotId,
    pub part: usize,
    pub body: usize,
    pub role: Role,
    pub manner: Manner,
    pub pushes: bool,
    pub time: f64,
    pub normal: DVec2,
    /// The rate of the point of contact, less that of the body.
    pub spin: f64,
    /// For a part that turns, how long `spin` stays true to within the tolerance.
    pub lasts: f64,
    /// See [`Meeting::recoil`](crate::geometry::cast::Meeting::recoil).
    pub recoil: f64,
    pub tolerance: f64,
}

impl Side {
    /// The part's side of an impact, and the other's if the step may change that.
    pub fn both(state: &State, impact: &Impact) -> SmallVec<[Self; 2]> {
        let normal = impact.meeting.normal.as_dvec2().normalize();
        let parts = state.pair(impact.part, impact.other).zip([normal, -normal]);
        parts.map(|(part, normal)| Self::new(state, impact, part, normal)).collect()
    }

    fn new(state: &State, impact: &Impact, index: usize, normal: DVec2) -> Self {
        let (part, slot, time) = (state.part(index), state.slot(index), impact.time());
        let (tolerance, lever) = (f64::from(state.margins(index).tolerance), impact.meeting.lever);
        let (mut spin, mut lasts) = (0.0, f64::INFINITY);
        if part.spins() {
            let path = state.path(index, time);
            spin = normal.dot(path.velocity_at(lever) - state.body_of(index).motion.by);
            lasts = turn_lasts(path.turn, path.pivot.distance(lever), state.margins(index));
        }
        let (body, pushes, recoil) = (part.body(), part.pushes, impact.meeting.recoil.into());
        let (slot, role, manner) = (part.slot, slot.role, slot.manner);
        Self { slot, part: index, body, role, manner, pushes, time, normal, spin, lasts, recoil, tolerance }
    }

    pub fn allowance(&self, lasts: f64) -> f64 {
        (ALLOWANCE * self.tolerance / lasts).max(self.recoil)
    }

    pub fn can_be_shoved(&self) -> bool {
        self.role == Role::Mover && !self.pushes
    }

    /// What its turn adds to a shove. The curve presses in even where the rate does not yet.
    pub fn press(&self) -> f64 {
        if self.pushes { self.allowance(self.lasts) - self.spin } else { 0.0 }
    }

    /// The rate of the point of contact toward the other, if the body moved like this.
    pub fn approach(&self, state: &State, by: DVec2) -> f64 {
        let spins = self.time < state[self.body].motion.spins_until;
        -self.normal.dot(by) - if spins { self.spin } else { 0.0 }
    }

    /// How much of its approach the other must give way to. Negative if it is driven the other way.
    pub fn drive(&self, state: &State) -> f64 {
        let motion = &state[self.body].motion;
        if self.pushes { self.approach(state, motion.drive()) } else { -self.normal.dot(motion.shove) }
    }
}

/// For how long a point at the end of an arm keeps to its tangent, to within the tolerance.
pub fn turn_lasts(turn: f32, arm: f64, margins: Margins) -> f64 {
    ((f64::from(margins.tolerance) / arm).sqrt().min(RENEWAL.0) / f64::from(turn.abs())).max(1.0 / RENEWAL.1)
}

/// Forgets the planes of any place that a part's body has left, going at `pace` relative to what was there.
pub fn move_on(state: &mut State, part: usize, time: f64, pace: f64) {
    let (body, since) = (state.owner(part), time - state.body_of(part).stop.time);
    if since > 0.0 && since * pace > NEW_PLACE * f64::from(state.margins(part).tolerance) {
        state.bodies.move_on(body, time);
        if !state.planes[body].is_empty() {
            // What shoves it straight along has come with it.
            let (shove, registry) = (state[body].motion.shove, state.scene.registry);
            state.planes[body]
                .retain(|it| registry[it.other].pushes() && it.press == 0.0 && it.normal.dot(shove) > 0.0);
        }
    }
}

/// Brings the bodies of an impact up to it.
pub fn arrive(state: &mut State, impact: &Impact) {
    let (parts, time) = (state.pair(impact.part, impact.other), impact.time());
    let pace = |part: usize| {
        let by = state.body_of(part).motion.by;
        let spin = state.path(part, time).velocity_at(impact.meeting.lever) - by;
        by.abs().element_sum() + spin.abs().element_sum()
    };
    let pace = parts.clone().map(pace).sum();
    for part in parts {
        move_on(state, part, time, pace);
        state.bodies.arrive(state.owner(part), state.scene.seconds);
    }
}
