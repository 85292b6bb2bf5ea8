//! The plane between two colliders that are near, and whether an island may rely on it.

use bevy::prelude::*;

use crate::collision::solver::{
    Couple, Link, Part, Pieces, State, bodies::IN_A_ROW, island::WALL, narrow::share_a_spot, nearby,
};
use crate::collision::{Margins, Relation, SlotId};
use crate::geometry::{Levels, has_other_face};

/// What is left to do about a pair once it has been looked at for a link.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Nothing, unless an ease or an event changes a motion.
    Settled,
    /// It must be swept.
    #[default]
    Open,
    /// It has sunk in, and must be looked at for an overlap too.
    Sunk,
}

/// Where two pieces stand.
#[derive(Clone, Copy, Default)]
pub struct Near {
    /// From the touch that the step keeps, which for a point is a skin away.
    pub gap: f32,
    /// From the other to the part.
    pub normal: Vec2,
    pub touches: bool,
    /// They are in each other by more than a step may leave.
    pub overlaps: bool,
    /// What is left to do about the pair, if it is linked.
    pub standing: Standing,
    /// False at a corner, where there may be a seam that only the sweep can tell, and on one spot.
    pub is_clear: bool,
}

impl Standing {
    /// That of a pair that gets no link.
    pub fn of(relation: Relation) -> Self {
        match relation {
            Relation::Unrelated => Self::Settled,
            Relation::Passing => Self::Open,
            Relation::Solid => Self::Sunk,
        }
    }

    fn at(gap: f32, Levels { touch, deep, .. }: Levels, sunk: f32) -> Self {
        match gap {
            _ if gap < sunk => Self::Sunk,
            _ if gap > 0.5 * (touch + deep) => Self::Settled,
            _ => Self::Open,
        }
    }
}

impl Near {
    /// `None` if they are further apart than `reach`.
    #[inline(always)]
    pub fn of_discs(state: &State, part: usize, offset: Vec2, radius: f32, reach: f32) -> Option<Self> {
        let (distance, margins) =
            (offset.length_squared().sqrt(), Margins::at(state.scene.tolerance, state.part(part).start));
        let (gap, deep) = (distance - radius, margins.deep_for_discs(radius));
        (gap <= reach + margins.tolerance).then(|| Self {
            gap,
            normal: offset / distance,
            touches: gap <= margins.touching(),
            overlaps: gap < deep,
            standing: Standing::at(gap, Levels { touch: 0.0, deep, flat: 0.0 }, deep),
            is_clear: true,
        })
    }

    pub fn of_pieces(
        state: &State,
        couple: &Couple,
        pieces: Pieces,
        reach: f32,
        may_be_tile: bool,
    ) -> Option<Self> {
        let (pair, &Couple { part, theirs, slots, margins, .. }) = (couple.pair(pieces), couple);
        let separation = Some(pair.separation()).filter(|found| found.gap <= reach + margins.tolerance)?;
        let (gap, normal, levels) = (separation.gap, separation.normal, couple.blocking().levels(&pair));
        let is_round_pair = theirs.is_some() && pair.is_rounded();
        let sunk = if is_round_pair { levels } else { margins.sunk(slots[0], slots[1]).levels(&pair) };
        // To sweep a round body at a corner would set its whole island off.
        let is_deep = |part: usize| state.part(part).fellows > IN_A_ROW;
        let rolls = couple.parts().zip(slots).any(|(_, slot)| slot.form.is_round())
            && (!may_be_tile || couple.parts().any(is_deep));
        let is_at_corner = || {
            pair.is_rounded()
                && pair.contact(&separation, levels.flat).1
                && !pieces.iter().all(|piece| piece.is_rounded())
                || has_other_face(&pair, normal, -margins.groove())
        };
        let is_unclear = !rolls && gap >= levels.deep && is_at_corner()
            || theirs.is_some_and(|theirs| share_a_spot(state, part, theirs));
        let (touches, standing) = (gap <= margins.touching(), Standing::at(gap, levels, sunk.deep));
        Some(Self {
            gap: gap - levels.touch,
            normal,
            touches,
            overlaps: gap < levels.deep,
            standing,
            is_clear: !is_unclear,
        })
    }

    /// Whether the pair touches, or is inside an island, where it gets a link for the gap that it could close.
    /// `theirs` is `None` for a wall.
    pub fn is_wanted(&self, own: &Part, theirs: Option<&Part>) -> bool {
        let Some(theirs) = theirs else { return own.fellows > u8::from(!self.touches) };
        let have_company = (own.fellows.min(theirs.fellows) > 0) & (own.fellows.max(theirs.fellows) > 1);
        self.touches | own.is_slow & theirs.is_slow & have_company
    }

    /// Lets the gap be closed over this share of a step.
    pub fn link(&self, [a, b]: [u32; 2], span: f32) -> Link {
        let room = if self.touches { 0.0 } else { self.gap / span };
        Link { a, b, normal: self.normal, room, sunk: (-self.gap).max(0.0), ..default() }
    }
}

/// A link, for a part and another collider.
#[inline(always)]
pub fn between(state: &State, part: usize, other: SlotId, link: Link) -> Link {
    // A ring of bodies that move together could never reopen all its links, and would come to a halt.
    let sunk = if state.part(part).weight > 0.0 { 0.0 } else { link.sunk };
    Link { sunk, source: (part as u32, other, state.touching.contains(part, other)), ..link }
}

/// As the step begins, links two parts whose bounds overlap if they are of one island. Members are bodies.
#[inline(always)]
pub fn of_parts(links: &mut Vec<Link>, state: &State, a: usize, b: usize) -> Standing {
    let (own, theirs) = (state.part(a), state.part(b));
    match own.radius_of_discs(theirs) {
        Some(radius) if own.start != theirs.start => {
            let near = Near::of_discs(state, a, own.start - theirs.start, radius, own.stride + theirs.stride);
            add(links, state, a, (theirs.slot, Some(theirs)), near)
        }
        _ if own.is_simple && theirs.is_simple => of_outlines(links, state, a, theirs.slot, true),
        _ if !own.start_bounds.overlaps(theirs.start_bounds) => Standing::Open,
        _ => Standing::of(state.relation(a, theirs.slot)),
    }
}

/// The same, for a simple part and a neighbour that is a simple part too, or a wall.
pub fn of_outlines(
    links: &mut Vec<Link>,
    state: &State,
    part: usize,
    other: SlotId,
    may_be_tile: bool,
) -> Standing {
    let (couple, relation) = (state.couple(part, other, 0.0), state.relation(part, other));
    let (Some(of_a), Some(of_b), Relation::Solid, false) =
        (couple.slots[0].form.convex(), couple.slots[1].form.convex(), relation, couple.is_one_way())
    else {
        return Standing::of(relation);
    };
    let theirs = couple.theirs.map(|theirs| state.part(theirs));
    let reach = state.part(part).stride + theirs.map_or(0.0, |theirs| theirs.stride);
    match Near::of_pieces(state, &couple, [of_a, of_b], reach, may_be_tile) {
        Some(Near { standing: Standing::Sunk, .. }) if theirs.is_none() => Standing::Sunk,
        near => add(links, state, part, (other, theirs), near),
    }
}

#[inline(always)]
fn add(
    links: &mut Vec<Link>,
    state: &State,
    part: usize,
    other: (SlotId, Option<&Part>),
    near: Option<Near>,
) -> Standing {
    let (Some(near), own, (other, theirs)) = (near, state.part(part), other) else {
        return Standing::Settled;
    };
    if !(near.is_clear && near.is_wanted(own, theirs)) {
        return near.standing.max(Standing::Open);
    }
    let ends = [own.body() as u32, theirs.map_or(WALL, |theirs| theirs.body() as u32)];
    links.push(between(state, part, other, near.link(ends, 1.0)));
    near.standing
}

/// Links a part that is in an island to the walls within its reach, and says whether that settles it. `None`,
/// with no link made, if anything that rests there needs more than a link.
pub fn with_walls(links: &mut Vec<Link>, state: &State, part: usize) -> Option<bool> {
    let (count, mut worst, around) =
        (links.len(), Standing::Settled, nearby::resting(&state.scene, state.nearby.bounds(part)));
    for &other in &around {
        worst = worst.max(match state.collider(other).is_inert() {
            true => of_outlines(links, state, part, other, around.len() > 1),
            false => Standing::of(state.relation(part, other)),
        });
    }
    if worst == Standing::Sunk {
        links.truncate(count);
    }
    (worst != Standing::Sunk).then_some(worst == Standing::Settled)
}
