//! Finding each pair's next event.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{event::Event, event::Events, event::Kind};
use crate::collision::solver::{Impact, State, narrow::next_block, narrow::next_pass};
use crate::collision::{Relation, SlotId};
use crate::geometry::{Bounds, Meeting, parting::parting_time, path::comes_within};

/// Bounds and a straight motion that cover a part from `time` to the end of the step.
#[derive(Clone, Copy)]
pub struct Way {
    part: usize,
    time: f64,
    bounds: Bounds,
    by: Vec2,
}

impl Way {
    pub fn of(state: &State, part: usize, time: f64) -> Self {
        let path = state.path(part, time).lasting(1.0 - time);
        let (bounds, by) = path.carry(state.part(part).local_bounds(&state.scene));
        Self { part, time, bounds: bounds.grown(0.5 * state.margins(part).reach()), by }
    }

    pub fn swept(self) -> Bounds {
        self.bounds.swept(self.by)
    }
}

#[inline(always)]
pub fn lapse(state: &State, body: usize, time: f64, events: &mut Events) {
    let body = &state[body];
    let (part, lapses_at) = (body.parts().start, body.motion.lapses_at.min(body.bends_at));
    if lapses_at < 1.0 {
        let impact = Impact::new(part, state.part(part).slot, Meeting::at(lapses_at.max(time)));
        events.push(Event::new(state, Kind::Lapse, impact));
    }
}

pub fn awake(state: &State, way @ Way { part, time, .. }: Way, events: &mut Events) {
    let own = state.part(part);
    state.nearby.parts(way.swept(), own.filter, |other| {
        // A body that is still to be swept again will find this pair from its own side.
        if state.owner(other) != own.body() && !state.body_of(other).is_changed {
            parts(state, [part, other], time, events);
        }
    });
}

/// [`pair`], unless the circles around two parts never meet. That is known without reading their shapes.
pub fn parts(state: &State, [a, b]: [usize; 2], time: f64, events: &mut Events) {
    let [path_a, path_b] = [a, b].map(|part| state.path(part, time));
    let reach = state.part(a).reach + state.part(b).reach + 2.0 * state.margins(a).reach();
    if comes_within(path_a.pivot - path_b.pivot, (path_a.by - path_b.by) * (1.0 - time), reach) {
        pair(state, a, state.part(b).slot, time, events);
    }
}

/// Walls never change, so of those that block only the first matters, with any that tie with it.
pub fn resting(state: &State, Way { part, time, bounds, by }: Way, events: &mut Events) {
    let (mut first, mut ties) = (None::<(_, Impact)>, SmallVec::<[_; 2]>::new());
    let bounds = bounds.grown(state.margins(part).reach());
    state.scene.registry.resting().along(bounds, by, &mut 1.0, |other, until| {
        let slot = state.collider(other);
        if !slot.is_inert() || state.relation(part, other) != Relation::Solid {
            return pair(state, part, other, time, events);
        }
        if let Some(impact) = next_block(state, &state.couple(part, other, time)) {
            let order = (impact.meeting.order(), slot.rank);
            let mut later = Some((order, impact));
            if first.is_none_or(|first| order < first.0) {
                *until = until.min(impact.meeting.settled_by());
                core::mem::swap(&mut first, &mut later);
            }
            ties.extend(later.map(|it| it.1).filter(|it| !state.touching.contains(part, it.other)));
        }
    });
    let Some(first) = first.map(|first| first.1.after(time)) else { return };
    events.push(Event::new(state, Kind::Block, first));
    for mut tie in ties.into_iter().map(|tie| tie.after(time)) {
        tie.meeting.time = tie.time().max(first.time());
        events.push(Event::new(state, Kind::Tie, tie));
    }
}

pub fn pair(state: &State, part: usize, other: SlotId, time: f64, events: &mut Events) {
    events.extend(next_event(state, part, other, time));
}

/// When a pair next blocks, or next begins to touch.
pub fn next_event(state: &State, part: usize, other: SlotId, time: f64) -> Option<Event> {
    let couple = || state.couple(part, other, time);
    let (kind, impact) = match state.relation(part, other) {
        Relation::Unrelated => return None,
        Relation::Solid if state.are_still(part, other) => return None,
        Relation::Solid => (Kind::Block, next_block(state, &couple())?),
        Relation::Passing => (Kind::Pass, next_pass(state, &couple())?),
    };
    Some(Event::new(state, kind, impact.after(time)))
}

/// Finds when each contact of a part ends. `wants` can leave out those with other parts.
#[inline(always)]
pub fn partings(state: &State, part: usize, time: f64, wants: impl Fn(usize) -> bool, events: &mut Events) {
    let (registry, step, own) = (state.scene.registry, state.scene.registry.step, state.part(part).slot);
    let is_refreshed = |id: SlotId| registry.refreshed_in == step && registry[id].refreshed_in == step;
    for &other in state.touching.of(part) {
        // Within a step even a pair that has just stopped may have parted: a parting from a corner is foreseen late.
        if state.part_of(other).is_none_or(|it| wants(it) && !discs_stay_near(state, [part, it], time))
            && (time > 0.0 || !state.are_still(part, other) || is_refreshed(own) || is_refreshed(other))
        {
            parting(state, part, other, time, events);
        }
    }
}

/// A quick answer for most of an island. False says nothing.
#[inline(always)]
fn discs_stay_near(state: &State, [a, b]: [usize; 2], time: f64) -> bool {
    let Some(radius) = state.part(a).radius_of_discs(state.part(b)) else { return false };
    let (a, b, near) = (state.body_of(a), state.body_of(b), f64::from(radius + state.margins(a).parting()));
    [time, 1.0].into_iter().all(|time| a.position(time).distance_squared(b.position(time)) <= near * near)
}

pub fn parting(state: &State, part: usize, other: SlotId, time: f64, events: &mut Events) {
    let couple = state.couple(part, other, time);
    let parts_at = match state.relation(part, other) {
        Relation::Unrelated => Some(0.0),
        _ => parting_time(&couple.sides[0], &couple.sides[1], couple.margins.parting()),
    };
    if let Some(share) = parts_at {
        events.push(Event::new(state, Kind::Part, Impact::new(part, other, Meeting::at(share).after(time))));
    }
}
