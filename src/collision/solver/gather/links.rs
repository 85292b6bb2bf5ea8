//! The plane between two colliders that are near, and whether an island may rely on it.

use bevy::{math::DVec2, prelude::*};

use crate::collision::solver::{Couple, IN_A_ROW, Link, Side, State, WALL, narrow, nearby};
use crate::collision::{Margins, Relation, SlotId, UNLIMITED};
use crate::geometry::{Levels, Pair, Separation, Touch, has_other_face};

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
    pub part: usize,
    pub other: SlotId,
    /// How fast they may close in, if a pusher's turn decides that.
    room: Option<f32>,
    /// From the touch that the step keeps, which for a point is a skin away.
    pub gap: f32,
    /// From the other to the part.
    pub normal: Vec2,
    touches: bool,
    /// What is left to do about the pair, if it is linked.
    standing: Standing,
    /// False where only the sweep can tell the normal, as on one spot.
    pub is_clear: bool,
    /// There may be a seam, which only the sweep can tell.
    pub is_at_corner: bool,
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
    /// Two that touch, and that a pusher's turn presses together at this rate.
    pub fn pressing(part: usize, other: SlotId, normal: DVec2, press: f64) -> Self {
        let (normal, room) = (normal.as_vec2(), Some(-press as f32));
        Self { part, other, room, normal, touches: true, is_clear: true, ..default() }
    }

    /// `None` if they are further apart than `reach`.
    #[inline(always)]
    fn of_discs(state: &State, [part, b]: [usize; 2], offset: Vec2, radius: f32, reach: f32) -> Option<Self> {
        let margins = Margins::at(state.scene.tolerance, state.part(part).start);
        let (distance, deep) = (offset.length_squared().sqrt(), margins.deep_for_discs(radius));
        let (gap, other) = (distance - radius, state.part(b).slot);
        (gap <= reach + margins.tolerance).then(|| {
            let standing = Standing::at(gap, Levels { touch: 0.0, deep, flat: 0.0 }, deep);
            let (normal, touches) = (offset / distance, gap <= margins.touching());
            Self { part, other, gap, normal, touches, standing, is_clear: true, ..default() }
        })
    }

    /// `is_lone` says that the other is no tile.
    fn of_pieces(state: &State, couple: &Couple, pair: &Pair, separation: Separation, is_lone: bool) -> Self {
        let &Couple { part, other, theirs, slots, margins, .. } = couple;
        let (gap, normal, levels) = (separation.gap, separation.normal, couple.blocking().levels(pair));
        let is_round_pair = theirs.is_some() && pair.is_rounded();
        let sunk = if is_round_pair { levels } else { margins.sunk(slots[0], slots[1]).levels(pair) };
        // To sweep a round body at a corner would set its whole island off.
        let rolls = couple.parts().zip(slots).any(|(_, slot)| slot.form.is_round())
            && (is_lone || couple.parts().any(|part| state.part(part).fellows > IN_A_ROW));
        let is_one_rounded = pair.a.is_rounded() != pair.b.is_rounded();
        let is_at_corner = !rolls
            && gap >= levels.deep
            && (is_one_rounded && pair.contact(&separation, levels.flat).1
                || has_other_face(pair, normal, -margins.groove()));
        let (touches, standing) = (gap <= margins.touching(), Standing::at(gap, levels, sunk.deep));
        let (gap, is_clear) = (gap - levels.touch, !narrow::share_a_spot(state, couple));
        Self { part, other, room: None, gap, normal, touches, standing, is_clear, is_at_corner }
    }

    /// Whether the pair touches, or is inside an island, where it gets a link for the gap that it could close.
    #[inline(always)]
    pub fn is_wanted(&self, state: &State, theirs: Option<usize>) -> bool {
        let own = state.part(self.part);
        let Some(theirs) = theirs.map(|it| state.part(it)) else {
            return own.fellows > u8::from(!self.touches);
        };
        let have_company = (own.fellows.min(theirs.fellows) > 0) & (own.fellows.max(theirs.fellows) > 1);
        self.touches | own.is_slow & theirs.is_slow & have_company
    }

    /// Lets two members close the gap over what is left of the step.
    #[inline(always)]
    pub fn link(&self, state: &State, [a, b]: [u32; 2], time: f64) -> Link {
        let &Self { part, other, gap, normal, .. } = self;
        let room = self.room.unwrap_or(if self.touches { 0.0 } else { gap / (1.0 - time) as f32 });
        // A ring of bodies that move together could never reopen all its links, and would come to a halt.
        let sunk = if state.part(part).weight > 0.0 { 0.0 } else { (-gap).max(0.0) };
        Link { a, b, normal, room, sunk, source: (part as u32, other, state.touching.contains(part, other)) }
    }
}

/// Visits the pieces of a pair that are within `reach`.
pub fn between(state: &State, pair: (usize, SlotId), time: f64, reach: f32, mut visit: impl FnMut(Near)) {
    let (part, other) = pair;
    if let Some(theirs) = state.part_of(other)
        && let Some(radius) = state.part(part).radius_of_discs(state.part(theirs))
        && let offset = state.body_of(part).position(time) - state.body_of(theirs).position(time)
        && offset != DVec2::ZERO
    {
        return Near::of_discs(state, [part, theirs], offset.as_vec2(), radius, reach).map_or((), visit);
    }
    let couple = state.couple(part, other, time);
    // A hit that counts toward a limit is left to the sweep, and so is any normal but that of the nearest face.
    let is_plain = couple.slots.iter().all(|slot| slot.hits_left == UNLIMITED)
        && !couple.is_one_way()
        && state.overlaps.passage(part, other).is_none();
    let turns = couple.parts().any(|part| state.part(part).pushes && state.part(part).spins())
        && couple.slots.iter().any(|slot| slot.is_mover() && !slot.pushes());
    couple.touches(reach + couple.margins.tolerance, |Touch { pair, .. }, nearest| {
        let near = Near::of_pieces(state, &couple, &pair, nearest, false);
        let room = turns.then(|| {
            let sides = Side::both(state, &couple.impact(&pair, &nearest));
            let lasts = sides.iter().fold(1.0 - time, |lasts, side| lasts.min(side.lasts));
            sides.iter().fold(f64::from(near.gap.max(0.0)) / lasts, |room, side| room - side.press()) as f32
        });
        visit(Near { room, is_clear: near.is_clear && is_plain, ..near });
    });
}

/// As the step begins, links two parts whose bounds overlap if they are of one island. Members are bodies.
#[inline(always)]
pub fn of_parts(links: &mut Vec<Link>, state: &State, a: usize, b: usize) -> Standing {
    let (own, theirs) = (state.part(a), state.part(b));
    match own.radius_of_discs(theirs) {
        Some(radius) if own.start != theirs.start => {
            let (offset, reach) = (own.start - theirs.start, own.stride + theirs.stride);
            let near = Near::of_discs(state, [a, b], offset, radius, reach);
            near.map_or(Standing::Settled, |near| add(links, state, near, Some(b)))
        }
        _ if own.is_simple && theirs.is_simple => of_outlines(links, state, a, theirs.slot, false),
        _ if !own.start_bounds.overlaps(theirs.start_bounds) => Standing::Open,
        _ => Standing::of(state.relation(a, theirs.slot)),
    }
}

/// The same, for a simple part and a neighbour that is a simple part too, or a wall.
fn of_outlines(links: &mut Vec<Link>, state: &State, part: usize, other: SlotId, lone: bool) -> Standing {
    let (couple, relation) = (state.couple(part, other, 0.0), state.relation(part, other));
    let is_plain = couple.slots.iter().all(|slot| slot.form.convex().is_some() && slot.one_way().is_none());
    if relation != Relation::Solid || !is_plain {
        return Standing::of(relation);
    }
    let reach: f32 = couple.parts().map(|part| state.part(part).stride).sum();
    let mut standing = Standing::Settled;
    couple.touches(reach + couple.margins.tolerance, |touch, nearest| {
        let near = Near::of_pieces(state, &couple, &touch.pair, nearest, lone);
        let is_in_wall = near.standing == Standing::Sunk && couple.theirs.is_none();
        standing = if is_in_wall { Standing::Sunk } else { add(links, state, near, couple.theirs) };
    });
    standing
}

#[inline(always)]
fn add(links: &mut Vec<Link>, state: &State, near: Near, theirs: Option<usize>) -> Standing {
    if !near.is_clear || near.is_at_corner || !near.is_wanted(state, theirs) {
        return near.standing.max(Standing::Open);
    }
    let member = |part: usize| state.owner(part) as u32;
    links.push(near.link(state, [member(near.part), theirs.map_or(WALL, member)], 0.0));
    near.standing
}

/// Links a part that is in an island to the walls within its reach. Says what is left to do about all that rests there.
pub fn with_walls(links: &mut Vec<Link>, state: &State, part: usize) -> Standing {
    let around = nearby::resting(&state.scene, state.nearby.bounds(part));
    let link = |&other: &SlotId| match state.collider(other).is_inert() {
        true => of_outlines(links, state, part, other, around.len() == 1),
        false => Standing::of(state.relation(part, other)),
    };
    around.iter().map(link).fold(Standing::Settled, Standing::max)
}
