//! What is inside what, and the normals that stand in for those of its nearest faces.

use core::ops::Range;

use bevy::{math::DVec2, platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

use super::{Bodies, Couple, Pieces, Sparse};
use crate::collision::SlotId;
use crate::geometry::{Pair, gap_along, overlap::side_of};

/// Normals with a greater cosine are those of one surface.
pub const ONE_SURFACE: f32 = 0.99;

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

/// What tells the normals of the pieces that a part is in.
#[derive(Clone, Copy)]
pub enum Exit {
    /// The shift that takes it out. A piece on that way counts by the face that it is left by.
    Way(DVec2),
    /// It has no way out. A nearest face could let it walk on through, so it is kept on the side of this, its centre.
    Side(DVec2),
    /// It has no inside and is only just in a polygon, perhaps at a seam. It may not go against this way out either.
    Mouth(DVec2),
}

/// How a part may move inside a collider.
#[derive(Default)]
pub struct Passage {
    pub exit: Option<Exit>,
    /// Surfaces that it is on and that go on in this collider, so that it may enter that from the side: a normal, and
    /// the gaps along it of the pieces that are level with the surface.
    surfaces: SmallVec<[(Vec2, Range<f32>); 2]>,
}

impl Passage {
    /// The normal of the newest surface that two pieces are level with, or else that which the exit gives them.
    pub fn normal<'a>(&self, couple: &Couple<'a>, pieces: Pieces<'a>) -> Option<Vec2> {
        let (pair, [a, b]) = (couple.pair(pieces), couple.standing());
        if let Some(surface) = self.surfaces.iter().rfind(|it| it.1.contains(&gap_along(&pair, it.0))) {
            return Some(surface.0);
        }
        let (nearest, out) = (pair.separation(), |way| a.path.moving(way).advanced(1.0));
        let normal = match self.exit? {
            Exit::Side(centre) if nearest.gap < -couple.margins.buried() => side_of(centre, pair.b, &b.path)?,
            Exit::Side(_) | Exit::Mouth(_) => return None,
            Exit::Way(way) if !couple.crosses(pieces, way) => return None,
            Exit::Way(way) if couple.has_seams() => return way.as_vec2().try_normalize(),
            Exit::Way(way) => Pair::new(pair.a, &out(way), pair.b, &b.path).separation().normal,
        };
        (normal.dot(nearest.normal) < ONE_SURFACE).then_some(normal)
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

    pub fn open(&mut self, bodies: &Bodies, couple: &Couple, exit: Exit) {
        let back = match exit {
            Exit::Way(way) => Some(Exit::Way(-way)),
            Exit::Mouth(way) => Some(Exit::Mouth(-way)),
            Exit::Side(_) => None,
        };
        for (pair, exit) in bodies.both_sides(couple.part, couple.other).zip([Some(exit), back]) {
            self.passages.entry(pair).or_default().exit = exit;
        }
    }

    pub fn close(&mut self, pair: (usize, SlotId)) {
        self.passages.get_mut(&pair).into_iter().for_each(|passage| passage.exit = None);
    }

    pub fn add_surface(&mut self, pair: (usize, SlotId), normal: Vec2, level: Range<f32>) {
        self.passages.entry(pair).or_default().surfaces.push((normal, level));
    }

    #[inline]
    pub fn clear(&mut self) {
        self.depths.clear();
        self.passages.clear();
    }
}
