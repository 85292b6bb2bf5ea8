//! What is inside what, and the normals that stand in for those of its nearest faces.

use core::ops::Range;

use bevy::{math::DVec2, platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

use super::Sparse;
use crate::collision::SlotId;
use crate::geometry::{Pair, gap_along};

/// What a body started the step in.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    /// It overlaps something, so the next step must look at it again.
    pub is_restless: bool,
    /// It is deep in something.
    pub is_buried: bool,
    /// It has grown into a one-way collider that it stood on, and is being lifted onto that.
    pub rises: bool,
    /// The sum of the normals of what it is only just too deep in.
    pub normals: Vec2,
    /// Its way out of the walls, if it is buried in them and has one.
    pub escape: Vec2,
}

/// How a part may move inside a collider.
#[derive(Default)]
pub struct Passage {
    /// Where it is buried, and either is a polygon whose seams must not keep it in.
    pub way_out: Option<DVec2>,
    pub guards: SmallVec<[Guard; 2]>,
    /// Surfaces that it is on and that go on in this collider, so that it may enter that from the side: a normal, and
    /// the gaps along it of the pieces that are level with the surface.
    surfaces: SmallVec<[(Vec2, Range<f32>); 2]>,
}

/// A way that a part may not go against.
#[derive(Clone, Copy)]
pub struct Guard {
    pub way: DVec2,
    /// The piece of the other whose nearest face would bar that way, and so does not count.
    pub instead_of: Option<u16>,
}

impl Passage {
    /// The normal of the newest surface that a pair of pieces is level with.
    pub fn surface(&self, pair: &Pair) -> Option<Vec2> {
        let mut newest_first = self.surfaces.iter().rev();
        Some(newest_first.find(|(normal, level)| level.contains(&gap_along(pair, *normal)))?.0)
    }
}

#[derive(Default)]
pub struct Overlaps {
    depths: Sparse<Depth>,
    passages: HashMap<(usize, SlotId), Passage>,
}

impl Overlaps {
    pub fn depth(&self, body: usize) -> &Depth {
        &self.depths[body]
    }

    /// The same, to add to.
    pub fn note(&mut self, body: usize) -> &mut Depth {
        &mut self.depths[body]
    }

    pub fn passage(&self, part: usize, other: SlotId) -> Option<&Passage> {
        self.passages.get(&(part, other))
    }

    pub fn way_out(&self, part: usize, other: SlotId) -> Option<DVec2> {
        self.passage(part, other)?.way_out
    }

    pub fn bury(&mut self, part: usize, other: SlotId, way: DVec2) {
        self.passages.entry((part, other)).or_default().way_out = Some(way);
    }

    /// Gives a burial among seams another way out, or ends it. Says whether there was one.
    pub fn reroute(&mut self, part: usize, other: SlotId, way: Option<DVec2>) -> bool {
        let passage = (!self.passages.is_empty()).then(|| self.passages.get_mut(&(part, other))).flatten();
        passage.filter(|passage| passage.way_out.is_some()).map(|passage| passage.way_out = way).is_some()
    }

    pub fn guard(&mut self, part: usize, other: SlotId, way: DVec2, instead_of: Option<u16>) {
        self.passages.entry((part, other)).or_default().guards.push(Guard { way, instead_of });
    }

    pub fn add_surface(&mut self, part: usize, other: SlotId, normal: Vec2, level: Range<f32>) {
        self.passages.entry((part, other)).or_default().surfaces.push((normal, level));
    }

    #[inline]
    pub fn clear(&mut self) {
        self.depths.clear();
        self.passages.clear();
    }
}
