//! Which movers are being eased out of each other, and which piles of them get nowhere.

use core::cmp::Reverse;
use std::collections::BTreeMap;

use bevy::math::DVec2;

use super::{Scene, Solver};
use crate::collision::{contacts::Sidestep, margins::Margins, slot::SlotId};

/// A pair that parts at less than this share of its ease is stuck.
pub(super) const STUCK: f64 = 0.05;

/// The movers that are being eased out of each other.
#[derive(Default)]
pub(super) struct Piles {
    pub overlaps: Vec<Piled>,
    /// The pairs of bodies that have parted in this step, and may so have made room.
    parted: Vec<[usize; 2]>,
    /// By body.
    pub sidesteps: BTreeMap<usize, Sidestep>,
    /// For each body, another of its pile, which leads to one that stands for them all.
    leads: Vec<usize>,
    /// By that body.
    progress: Vec<Progress>,
}

/// What holds of any overlap of a pile.
#[derive(Clone, Copy, Default)]
struct Progress {
    parts: bool,
    /// A body goes the way of its ease, if only with the other.
    drifts: bool,
    may_hook: bool,
}

impl Progress {
    fn or(self, other: Self) -> Self {
        Self {
            parts: self.parts || other.parts,
            drifts: self.drifts || other.drifts,
            may_hook: self.may_hook || other.may_hook,
        }
    }

    /// Even a pair that is eased along as one makes room, unless it is dragging the whole pile by a hook.
    fn is_loosening(self) -> bool {
        self.parts || self.drifts && !self.may_hook
    }
}

/// One side of an overlap.
#[derive(Clone, Copy)]
pub(super) struct Piled {
    pub bodies: [usize; 2],
    /// That of the other.
    pub rank: u32,
    /// Its share of the shortest way out.
    pub way: DVec2,
    pub is_buried: bool,
    /// How many more overlaps of its body it stands for.
    pub others: usize,
}

impl Piles {
    pub fn clear(&mut self) {
        self.overlaps.clear();
        self.parted.clear();
        self.sidesteps.clear();
    }

    fn head(&mut self, mut body: usize) -> usize {
        while self.leads[body] != body {
            self.leads[body] = self.leads[self.leads[body]];
            body = self.leads[body];
        }
        body
    }

    /// Keeps the deepest overlap of each buried body, in those piles in which no pair parts. Bodies that touch
    /// are of one pile, as are those that did.
    fn keep_the_stuck(
        &mut self,
        count: usize,
        contacts: impl Iterator<Item = [usize; 2]>,
        progress: impl Fn(&Piled) -> Progress,
    ) {
        let mut overlaps = core::mem::take(&mut self.overlaps);
        self.leads.clear();
        self.leads.extend(0..count);
        self.progress.clear();
        self.progress.resize(count, Progress::default());
        let pairs = overlaps.iter().map(|piled| (piled.bodies, progress(piled)));
        let parted = core::mem::take(&mut self.parted);
        for (bodies, progress) in
            pairs.chain(contacts.chain(parted).map(|bodies| (bodies, Progress::default())))
        {
            let [a, b] = bodies.map(|body| self.head(body));
            self.progress[a] = self.progress[a].or(self.progress[b]).or(progress);
            self.leads[b] = a;
        }
        overlaps.retain(|piled| {
            let head = self.head(piled.bodies[0]);
            piled.is_buried && !self.progress[head].is_loosening()
        });
        overlaps.sort_by_key(|piled| {
            (piled.bodies[0], Reverse(piled.way.length_squared().to_bits()), piled.rank)
        });
        overlaps.dedup_by_key(|piled| piled.bodies);
        overlaps.dedup_by(|next, first| {
            let is_same = next.bodies[0] == first.bodies[0];
            first.others += usize::from(is_same);
            is_same
        });
        self.overlaps = overlaps;
    }
}

impl Solver {
    #[inline]
    pub(super) fn note_parting(&mut self, scene: &Scene, part: usize, other: SlotId) {
        if !self.easing.piles.overlaps.is_empty()
            && let Some(theirs) = self.part_of(other).filter(|_| self.is_barred_by(scene, part, other))
        {
            self.easing.piles.parted.push([part, theirs].map(|part| self.parts[part].body as usize));
        }
    }

    /// Whether a body is concave or has several parts, and so can be both before another and behind it.
    pub(super) fn may_hook(&self, scene: &Scene, body: usize) -> bool {
        let parts = &self.parts[self.bodies[body].part_indices()];
        parts.len() > 1 || scene.registry[parts[0].slot].form.convex().is_none()
    }

    /// Drops the overlaps of the piles that are coming apart.
    pub(super) fn keep_stuck_piles(&mut self, scene: &Scene) {
        let (mut piles, stride) =
            (core::mem::take(&mut self.easing.piles), Margins::easing(scene.tolerance, scene.seconds));
        let solver = &*self;
        let contacts = (0..self.parts.len()).flat_map(|part| {
            let others =
                solver.touching.of(part).iter().filter(move |&&id| solver.is_barred_by(scene, part, id));
            others.filter_map(move |&id| {
                Some([part, solver.part_of(id)?].map(|part| solver.parts[part].body as usize))
            })
        });
        piles.keep_the_stuck(self.bodies.len(), contacts, |&Piled { bodies: [a, b], way, .. }| {
            let ease = way.clamp_length_max(stride);
            let (own, gains) = (&self.bodies[a], |by: DVec2| by.dot(ease) > STUCK * ease.length_squared());
            Progress {
                parts: gains(own.by - self.bodies[b].by),
                drifts: gains(own.by - own.free),
                may_hook: self.may_hook(scene, a),
            }
        });
        self.easing.piles = piles;
    }
}
