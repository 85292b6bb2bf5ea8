//! Finding the overlaps, the islands and the first events of the bodies that have been loaded.

use bevy::math::DVec2;

use super::{event::Events, predict, predict::Way};
use crate::collision::solver::{Link, Recovery, Standing, State, Together, gather::links, nearby, recover};
use crate::collision::{Prospect, Relation};
use crate::geometry::Portion;
use crate::step::threads;

/// How many parts make a portion of the work that is shared between threads.
const PORTION: usize = 128;
/// Fewer portions than this take less time than waking another thread does.
const WORTH_THREADS: usize = 5;

/// What was found in one portion. They are read in order, so it does not matter which thread filled which.
#[derive(Default)]
#[repr(align(128))]
struct Sheet {
    links: Vec<Link>,
    /// The bodies that have been linked to the walls near them, and what that leaves to do.
    linked: Vec<(usize, Standing)>,
    /// The pairs of parts that no island will settle.
    unsettled: Vec<([u32; 2], Standing)>,
    events: Events,
}

/// Its memory is kept from step to step.
#[derive(Default)]
pub struct Start {
    sheets: Vec<Sheet>,
    links: Vec<Link>,
    /// For each body that was awake: what it may meet of all that rests, and what is left to do about that.
    outlooks: Vec<(Prospect, Standing)>,
    recovery: Recovery,
}

impl Start {
    /// For the only body, which can meet only walls.
    pub fn alone(&mut self, state: &mut State, prospect: Prospect, events: &mut Events) {
        if prospect == Prospect::Unknown {
            recover::widen_footing(state, 0);
            self.inspect_resting(state, 0);
            self.recovery.ease(state);
            state.bodies.next_changed();
        }
        if let Prospect::Only(wall) = prospect {
            return predict::pair(state, 0, wall, 0.0, events);
        }
        predict::resting(state, Way::of(state, 0, 0.0), events);
        predict::partings(state, 0, 0.0, |_| true, events);
    }

    /// For bodies that may meet each other. There is a prospect for each.
    pub fn together(
        &mut self,
        state: &mut State,
        together: &mut Together,
        prospects: impl Iterator<Item = Prospect>,
        events: &mut Events,
    ) {
        let (mut kept, count) = (core::mem::take(&mut self.sheets), state.parts().len().div_ceil(PORTION));
        kept.resize_with(kept.len().max(count), Sheet::default);
        let sheets = &mut kept[..count];

        for &id in &state.scene.registry.reshaped {
            let parts = state.part_of(id).map(|part| state.body_of(part).parts());
            parts.into_iter().flatten().for_each(|part| recover::widen_footing(state, part));
        }
        self.outlooks.clear();
        self.outlooks.extend(prospects.map(|prospect| (prospect, Standing::Sunk)));
        let awake = state[self.outlooks.len() - 1].parts().end;
        fill(sheets, |portion, sheet| inspect(state, portion.of(awake), portion, sheet));
        for (body, standing) in sheets.iter_mut().flat_map(|sheet| sheet.linked.drain(..)) {
            self.outlooks[body].1 = standing;
        }
        for body in 0..self.outlooks.len() {
            if self.outlooks[body] == (Prospect::Unknown, Standing::Sunk) {
                self.inspect_resting(state, body);
            }
        }
        for sheet in sheets.iter_mut() {
            self.links.append(&mut sheet.links);
            for &([a, b], _) in sheet.unsettled.iter().filter(|pair| pair.1 == Standing::Sunk) {
                self.recovery.inspect_movers(state, a as usize, b as usize);
            }
        }
        if !self.links.is_empty() {
            together.start(state, &mut self.links);
        }
        self.recovery.ease(state);
        predict_diverted(state, events);

        fill(sheets, |portion, sheet| self.predict_first(state, portion, sheet));
        sheets.iter_mut().for_each(|sheet| events.append(&mut sheet.events));
        self.sheets = kept;
    }

    /// Looks for what a body starts in, of all that rests. One in an island wakes the sleepers that it may reach.
    fn inspect_resting(&mut self, state: &mut State, body: usize) {
        for part in state[body].parts() {
            let around = match state.are_together() && state.part(part).is_in_island() {
                true => state.nearby.bounds(part),
                false => state.bounds(part, 0.0).grown(state.margins(part).reach()),
            };
            for other in nearby::resting(&state.scene, around) {
                if state.relation(part, other) != Relation::Solid {
                    continue;
                }
                match state.collider(other).is_mover().then(|| state.wake(other)).flatten() {
                    None => self.recovery.inspect_wall(state, part, other),
                    Some(it) if links::of_parts(&mut self.links, state, part, it) != Standing::Sunk => {}
                    Some(sleeper) => self.recovery.inspect_movers(state, part, sleeper),
                }
            }
        }
        self.recovery.leave_walls(state, body);
    }

    fn predict_first(&self, state: &State, portion: Portion, Sheet { unsettled, events, .. }: &mut Sheet) {
        let (bodies, registry) = (&*state.bodies, state.scene.registry);
        for part in portion.of(bodies.parts().len()) {
            let (body, is_still) = (bodies.owner(part), bodies.is_still(part));
            let is_changed = bodies[body].version > 0;
            match self.outlooks.get(body) {
                None if !is_changed => {}
                Some((_, Standing::Settled)) if !is_diverted(state, part) => {}
                Some((Prospect::Clear, _)) if !is_changed || is_still => {}
                Some(&(Prospect::Only(it), _)) if !is_changed => predict::pair(state, part, it, 0.0, events),
                _ => predict::resting(state, Way::of(state, part, 0.0), events),
            }
            if !is_still || registry.refreshed_in == registry.step {
                // Of two that both move or both stand, the first looks. Otherwise the one that moves does.
                let looks = |other| (bodies.is_still(other), other) > (is_still, part);
                predict::partings(state, part, 0.0, looks, events);
            }
            if part == bodies[body].parts().start {
                predict::lapse(state, body, 0.0, events);
            }
        }
        for ([a, b], _) in unsettled.drain(..) {
            predict::parts(state, [a as usize, b as usize], 0.0, events);
        }
    }
}

fn inspect(state: &State, parts: core::ops::Range<usize>, portion: Portion, sheet: &mut Sheet) {
    for part in parts.filter(|&part| state.part(part).is_in_island()) {
        sheet.linked.push((state.owner(part), links::with_walls(&mut sheet.links, state, part)));
    }
    state.nearby.pairs(portion, |a, b| match links::of_parts(&mut sheet.links, state, a, b) {
        Standing::Settled => {}
        standing => sheet.unsettled.push(([a as u32, b as u32], standing)),
    });
}

/// Whether a part is eased, or goes further than its links allowed for.
fn is_diverted(state: &State, part: usize) -> bool {
    let (motion, stride) = (&state.body_of(part).motion, nearby::ABOUT_ONE * state.part(part).stride);
    motion.ease != DVec2::ZERO || motion.by.length_squared().sqrt() > stride.into()
}

/// Looks anew for what each part may meet, if an island or an ease has taken it off the way that was looked along.
fn predict_diverted(state: &mut State, events: &mut Events) {
    let mut diverted = smallvec::SmallVec::<[Way; 8]>::new();
    while let Some(body) = state.bodies.next_changed() {
        for part in state[body].parts() {
            let is_diverted = is_diverted(state, part);
            if is_diverted || !state.part(part).is_slow && !state.is_still(part) {
                let way = Way::of(state, part, 0.0);
                diverted.extend((state.nearby.cover(part, way.swept()) || is_diverted).then_some(way));
            }
        }
    }
    diverted.into_iter().for_each(|way| predict::awake(state, way, events));
}

fn fill(sheets: &mut [Sheet], work: impl Fn(Portion, &mut Sheet) + Sync) {
    let count = sheets.len();
    let work = |(index, sheet)| work(Portion { index, count }, sheet);
    threads::share(threads::count(count >= WORTH_THREADS), sheets.iter_mut().enumerate(), work);
}
