//! Finding which parts are of one crowd, and the plane between each two of them.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    body::Part,
    one_way::is_one_way,
    settling::{Found, Link},
};
use crate::{
    collision::{
        margins::Margins,
        slot::{Relation, SlotId},
    },
    geometry::{pair::Pair, seam::has_other_face},
};

/// What is left to do about a pair once the crowd has had a look at it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// Nothing, unless an ease or an event changes a motion.
    Settled,
    /// It must be swept.
    Open,
    /// It has sunk in, and must be looked at for an overlap too.
    Sunk,
}

impl Standing {
    /// For a linked pair with this gap, given the gaps at which it touches, blocks, and is eased.
    #[inline]
    fn at(gap: f32, touch: f32, deep: f32, sunk: f32) -> Self {
        match gap {
            _ if gap < sunk => Self::Sunk,
            _ if gap > 0.5 * (touch + deep) => Self::Settled,
            _ => Self::Open,
        }
    }
}

/// Where two colliders stand as the step begins.
struct Nearness {
    /// From the touch that the step keeps, which for a point is a skin away.
    gap: f32,
    /// From the other to the part.
    normal: Vec2,
    touches: bool,
    /// What is left to do about the pair, if it is linked.
    standing: Standing,
}

impl Nearness {
    /// `theirs` is `None` for a wall.
    #[inline]
    fn is_crowded(&self, own: &Part, theirs: Option<&Part>) -> bool {
        let Some(theirs) = theirs else { return own.fellows > u8::from(!self.touches) };
        let have_company = (own.fellows.min(theirs.fellows) > 0) & (own.fellows.max(theirs.fellows) > 1);
        self.touches | own.is_slow & theirs.is_slow & have_company
    }

    #[inline]
    fn link(
        &self,
        solver: &Solver,
        part: usize,
        other: u32,
        is_wanted: bool,
        links: &mut Vec<Found>,
    ) -> Standing {
        if !is_wanted {
            return self.standing.max(Standing::Open);
        }
        let gap = if self.touches { self.gap.min(0.0) } else { self.gap };
        let link = Link { normal: self.normal, gap, other };
        links.push(Found {
            part: part as u32,
            link,
            is_contact: solver.touching.contains(part, solver.slot_of(&link)),
        });
        self.standing
    }
}

impl Solver {
    /// Lends the list of links to what only reads the rest.
    #[inline(always)]
    pub(super) fn linking(&mut self, link: impl FnOnce(&Self, &mut Vec<Found>) -> Standing) -> Standing {
        let mut links = core::mem::take(&mut self.crowd.found);
        let standing = link(self, &mut links);
        self.crowd.found = links;
        standing
    }

    /// Looks at two parts whose bounds overlap, and links them if they are of one crowd.
    #[inline(always)]
    pub(super) fn inspect_movers(
        &self,
        scene: &Scene,
        a: usize,
        b: usize,
        links: &mut Vec<Found>,
    ) -> Standing {
        let (own, theirs) = (&self.parts[a], &self.parts[b]);
        match own.radius_of_discs(theirs) {
            Some(radius) if own.start != theirs.start => {
                let (offset, margins) = (own.start - theirs.start, Margins::at(scene.tolerance, own.start));
                let distance = offset.length_squared().sqrt();
                let (gap, deep) = (distance - radius, margins.deep_for_discs(radius));
                if gap > own.speed + theirs.speed + margins.tolerance {
                    return Standing::Settled;
                }
                let standing = Standing::at(gap, 0.0, deep, deep);
                let near =
                    Nearness { gap, normal: offset / distance, touches: gap <= margins.touching(), standing };
                near.link(self, a, b as u32, near.is_crowded(own, Some(theirs)), links)
            }
            _ => self.inspect_outlines(scene, a, b, links),
        }
    }

    fn inspect_outlines(&self, scene: &Scene, a: usize, b: usize, links: &mut Vec<Found>) -> Standing {
        let (own, theirs) = (&self.parts[a], &self.parts[b]);
        if !(own.is_simple && theirs.is_simple || own.start_bounds.overlaps(theirs.start_bounds)) {
            return Standing::Open;
        }
        match self.relation(scene, a, theirs.slot) {
            Relation::Unrelated => Standing::Settled,
            Relation::Passing => Standing::Open,
            Relation::Solid if own.is_simple && theirs.is_simple => {
                self.link(scene, a, theirs.slot, Some(b), links)
            }
            Relation::Solid => Standing::Sunk,
        }
    }

    /// Links a simple part to a solid neighbour that is a simple part too, or a wall.
    pub(super) fn link(
        &self,
        scene: &Scene,
        part: usize,
        other_slot: SlotId,
        other: Option<usize>,
        links: &mut Vec<Found>,
    ) -> Standing {
        let (own, theirs) = (&self.parts[part], other.map(|other| &self.parts[other]));
        let slots = [&scene.registry[own.slot], &scene.registry[other_slot]];
        let (Some(of_a), Some(of_b), false) =
            (slots[0].form.convex(), slots[1].form.convex(), is_one_way(slots))
        else {
            return Standing::Sunk;
        };
        let start = |part: &Part| part.path(&self.bodies[part.body as usize], 0.0);
        let pair = Pair::new(of_a, &start(own), of_b, &theirs.map_or(slots[1].at_rest().path, start));
        let (separation, margins) = (pair.separation(), self.margins(scene, part));
        if separation.gap > own.speed + theirs.map_or(0.0, |theirs| theirs.speed) + margins.tolerance {
            return Standing::Settled;
        }
        let levels = margins.blocking(slots[0], slots[1]).levels(&pair);
        let sunk = if theirs.is_some() && pair.is_rounded() {
            levels
        } else {
            margins.sunk(slots[0], slots[1]).levels(&pair)
        };
        let near = Nearness {
            gap: separation.gap - levels.touch,
            normal: separation.normal,
            touches: separation.gap <= margins.touching(),
            standing: Standing::at(separation.gap, levels.touch, levels.deep, sunk.deep),
        };
        // At a corner there may be a seam, which only the sweep can tell. On one spot, no way is deeper.
        let is_at_corner = || {
            pair.is_rounded() && pair.contact(&separation, levels.flat).1
                || has_other_face(&pair, separation.normal, -margins.groove())
        };
        // A round body rolls over the seams of walls, and to sweep it there would set a whole crowd off.
        let rolls = theirs.is_none() && slots[0].form.is_round();
        let is_unclear = || {
            !rolls && separation.gap >= levels.deep && is_at_corner()
                || other
                    .map_or(near.standing == Standing::Sunk, |other| self.share_a_spot(scene, part, other))
        };
        let other = other.map_or(Link::WALL | other_slot, |other| other as u32);
        near.link(self, part, other, near.is_crowded(own, theirs) && !is_unclear(), links)
    }

    /// Links a part that is in a crowd to the walls within its reach, and says whether that settles it. `None`,
    /// with no link made, if anything that rests there needs more than a link.
    pub(super) fn link_to_walls(&self, scene: &Scene, part: usize, links: &mut Vec<Found>) -> Option<bool> {
        let mut nearby = SmallVec::<[SlotId; 8]>::new();
        scene.registry.resting().overlapping(self.parts[part].bounds, |other| nearby.push(other));
        nearby.sort_unstable_by_key(|&other| scene.registry[other].rank);
        let count = links.len();
        let standings = nearby.into_iter().map(|other| match self.relation(scene, part, other) {
            Relation::Unrelated => Standing::Settled,
            Relation::Passing => Standing::Open,
            Relation::Solid if scene.registry[other].is_inert() => self.link(scene, part, other, None, links),
            Relation::Solid => Standing::Sunk,
        });
        let worst = standings.max().unwrap_or(Standing::Settled);
        if worst == Standing::Sunk {
            links.truncate(count);
        }
        (worst != Standing::Sunk).then_some(worst == Standing::Settled)
    }

    #[inline]
    pub(super) fn slot_of(&self, link: &Link) -> SlotId {
        link.wall().unwrap_or_else(|| self.parts[link.other as usize].slot)
    }
}
