//! Which way two bodies are to leave each other, where the shortest way out of one piece will not do.
//!
//! Limit: bodies that interlock stay so, and one that starts threaded on a pusher that turns can be crushed.

use bevy::{math::DVec2, prelude::*};

use super::{guards::guard_detour, measure};
use crate::collision::solver::{Bodies, State};
use crate::geometry::{Bounds, Obstacle, overlap};

/// How many times as long as the shortest a way may be, to enter no part that it is clear of.
const LONGEST_DETOUR: f64 = 4.0;

/// The shift that takes one part's body clear of all of another's. In a pile the shortest ways can contradict each
/// other, so there it is straight away from the other.
pub fn way_out(state: &State, parts: [usize; 2], is_in_pile: bool) -> Option<DVec2> {
    let is_compound = parts.iter().any(|&part| state.body_of(part).parts().len() > 1);
    match is_in_pile {
        true => along(state, parts, away(state, parts)),
        false => is_compound.then(|| shortest(state, parts)).flatten(),
    }
}

/// The same, at right angles to a normal.
pub fn sideways(state: &State, parts: [usize; 2], normal: Vec2) -> Option<DVec2> {
    let across = normal.perp().as_dvec2();
    along(state, parts, across * across.dot(away(state, parts)).signum())
}

/// The same, in a direction.
pub fn along(state: &State, parts: [usize; 2], direction: DVec2) -> Option<DVec2> {
    overlap::way_out_along(direction, f64::INFINITY, |shift| deepest(state, parts, shift))
        .filter(|&way| way != DVec2::ZERO)
}

/// From the middle of the second part's body to that of the first's. Each is moved by up to a tolerance, by its rank, or
/// bodies on one spot would all take the same way and end as a queue.
pub fn away(state: &State, parts: [usize; 2]) -> DVec2 {
    // The R2 sequence, in which neighbouring ranks are far apart.
    const SCATTER: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    let [a, b] = parts.map(|part| {
        let parts = &state.parts()[state.body_of(part).parts()];
        let bounds = parts.iter().fold(Bounds::EMPTY, |bounds, part| bounds.union(part.start_bounds));
        bounds.centre().as_dvec2()
            + (f64::from(parts[0].rank) * SCATTER).fract() * f64::from(state.margins(part).tolerance)
    });
    (a - b).normalize_or(DVec2::X)
}

/// Lets the bodies of two parts leave each other this way.
pub fn open_way(state: &mut State, parts: [usize; 2], way: DVec2) {
    let pairs: Vec<_> = pairs_of_parts(state.bodies, parts, |bounds| bounds.swept(way.as_vec2())).collect();
    for [own, theirs] in pairs {
        if state.bars(own, state.part(theirs).slot) {
            let is_joined = is_joined(state, [own, theirs]);
            guard_detour(state, own, state.part(theirs).slot, way, |_| is_joined);
            guard_detour(state, theirs, state.part(own).slot, -way, |_| is_joined);
        }
    }
}

/// Whether either of two parts adjoins another of its body that the other part is at. Only then may it be entered.
fn is_joined(state: &State, [a, b]: [usize; 2]) -> bool {
    let bodies = &*state.bodies;
    let meet = |a: usize, b: usize| bodies.part(a).start_bounds.overlaps(bodies.part(b).start_bounds);
    [[a, b], [b, a]].iter().any(|&[own, next]| {
        bodies
            .body_of(next)
            .parts()
            .any(|it| it != next && meet(own, it) && meet(it, next) && state.bars(own, bodies.part(it).slot))
    })
}

/// The piece of one part's body that another's is deepest in, once that is shifted.
fn deepest(state: &State, parts: [usize; 2], shift: DVec2) -> Option<Obstacle> {
    let pairs = pairs_of_parts(state.bodies, parts, |bounds| bounds.moved(shift.as_vec2()));
    measure::deepest(state, pairs.map(|[own, theirs]| (own, state.part(theirs).slot)), shift)
}

/// Bodies that interlock, as two of one build on one spot do, must enter more parts to get out at all.
fn shortest(state: &State, parts: [usize; 2]) -> Option<DVec2> {
    let deepest = |shift: DVec2| deepest(state, parts, shift);
    let entered = |shift: DVec2, may_enter_joined: bool| {
        pairs_of_parts(state.bodies, parts, |bounds| bounds.swept(shift.as_vec2())).find_map(
            |[own, theirs]| {
                let couple = state.couple(own, state.part(theirs).slot, 0.0);
                let ([a, b], contact) = (couple.standing(), couple.blocking());
                let is_clear = || Obstacle::blocking(&a, &b, DVec2::ZERO, contact).is_none();
                Obstacle::entered(&a, &b, shift, contact).filter(|_| {
                    state.bars(own, couple.other)
                        && is_clear()
                        && !(may_enter_joined && is_joined(state, [own, theirs]))
                })
            },
        )
    };
    let search = |furthest, may_enter| {
        overlap::way_out(furthest, |shift| entered(shift, may_enter).or_else(|| deepest(shift)))
    };
    let shortest = search(f64::INFINITY, true)?;
    Some(
        entered(shortest, false)
            .and_then(|_| search(LONGEST_DETOUR * shortest.length(), false))
            .unwrap_or(shortest),
    )
}

/// The parts of two parts' bodies that start near each other, once those of the first are `shifted`.
fn pairs_of_parts(
    bodies: &Bodies,
    [a, b]: [usize; 2],
    shifted: impl Fn(Bounds) -> Bounds,
) -> impl Iterator<Item = [usize; 2]> {
    bodies.body_of(a).parts().flat_map(move |own| {
        let bounds = shifted(bodies.part(own).start_bounds);
        let near = bodies
            .body_of(b)
            .parts()
            .filter(move |&theirs| bodies.part(theirs).start_bounds.overlaps(bounds));
        near.map(move |theirs| [own, theirs])
    })
}
