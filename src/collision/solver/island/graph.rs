//! What an island is made of, and the links of each member.

use bevy::{math::DVec2, prelude::*};

/// Stands for the second member of a link with something that stays where it is.
pub const WALL: u32 = u32::MAX;
/// More room than any motion can use.
const NO_LIMIT: f32 = 1e30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Slider,
    Pusher,
    /// A pusher that nothing in the island can slow.
    Firm,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    /// Any part of its body. The island does not read it.
    pub part: usize,
    pub wish: DVec2,
    /// Its pivot.
    pub at: Vec2,
    /// Radians that it turns about that, if it pushes.
    pub turn: f32,
    /// How much further than itself it takes those that go just as it does, if it pushes.
    pub lead: Vec2,
    /// Zero if it has none.
    pub weight: f32,
    /// How many times as fast as what drives it weight may squeeze it out, or as it goes it may shove another.
    pub leverage: f32,
    pub kind: Kind,
}

/// A plane between two members.
#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    pub a: u32,
    pub b: u32,
    /// Points at `a`.
    pub normal: Vec2,
    /// How fast the two may close in. Negative if they are to part.
    pub room: f32,
    /// How much faster they part if that costs neither its ground, because they have sunk in.
    pub sunk: f32,
    /// The part of `a`, the collider of `b`, and whether they have had their hit. The island reads none of these.
    pub source: (u32, u32, bool),
}

impl Member {
    pub fn pushes(&self) -> bool {
        self.kind != Kind::Slider
    }

    /// Its motion when the whole island stands still.
    pub(super) fn at_rest(&self) -> DVec2 {
        if self.kind == Kind::Firm { self.wish } else { DVec2::ZERO }
    }
}

impl Link {
    /// Whether the two close in as fast as they may.
    pub(super) fn is_tight(&self, motions: &[DVec2], slack: f64) -> bool {
        self.lack(motions) >= -slack - f64::from(self.sunk)
    }

    /// How much faster the two close in than they may.
    pub fn lack(&self, motions: &[DVec2]) -> f64 {
        let by = motions[self.a as usize] - motions.get(self.b as usize).unwrap_or(&DVec2::ZERO);
        -f64::from(self.room) - self.normal.as_dvec2().dot(by)
    }
}

/// A link as one of its members sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    /// Points at that member.
    pub normal: Vec2,
    /// The room that the base motions leave.
    pub room: f32,
    pub other: u32,
    pub link: u32,
}

#[derive(Default)]
pub struct Island {
    pub members: Vec<Member>,
    pub links: Vec<Link>,
    /// A rate too small to solve a member again for.
    pub slack: f64,
    /// Where each member's edges start, and where the last one's end.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Island {
    /// Sorts the links by member, counting first. All the base motions are zero.
    pub(super) fn sort_links(&mut self) {
        self.starts.clear();
        self.starts.resize(self.members.len() + 1, 0);
        for member in self.links.iter().flat_map(|link| [link.a, link.b]).filter(|&member| member != WALL) {
            self.starts[member as usize] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.edges.resize(end as usize, Edge::default());
        for (&Link { a, b, normal, room, sunk, .. }, link) in self.links.iter().zip(0..) {
            let mut file = |member: u32, normal: Vec2, other: u32| {
                let start = &mut self.starts[member as usize];
                *start -= 1;
                self.edges[*start as usize] = Edge { normal, room: room - sunk, other, link };
            };
            file(a, normal, b);
            if b != WALL {
                file(b, -normal, a);
            }
        }
    }

    /// Takes new base motions. A member that does not count limits nobody.
    pub(super) fn rebase(&mut self, bases: &[DVec2], counts: impl Fn(&Member) -> bool) -> &Self {
        for edge in &mut self.edges {
            let link = &self.links[edge.link as usize];
            let limits = self.members.get(edge.other as usize).is_none_or(&counts);
            edge.room = if limits { -link.lack(bases) as f32 - link.sunk } else { NO_LIMIT };
        }
        self
    }

    pub fn is_linked(&self, member: usize) -> bool {
        !self.edges(member).is_empty()
    }

    pub(super) fn edges(&self, member: usize) -> &[Edge] {
        &self.edges[self.starts[member] as usize..self.starts[member + 1] as usize]
    }
}
