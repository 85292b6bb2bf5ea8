//! The motions of sliders that hem each other in, solved over the graph of who presses on whom.

use core::ops::Range;

use bevy::{math::DVec2, prelude::*};

use super::holds::allowed;
use crate::{collision::slot::SlotId, geometry::planes::HalfPlane};

/// Parts that press on each other in a ring are solved more than once. After this many times a part no
/// longer follows a neighbour's retreat, and so no neighbour can upset it again.
const MOST_SOLVES: u8 = 4;

/// A plane between a part and a neighbour.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// Points at the part.
    pub normal: Vec2,
    /// How far the two may close in. Negative if they have sunk in.
    pub gap: f32,
    /// The neighbour's part, or its slot marked with [`Link::WALL`].
    pub other: u32,
}

impl Link {
    pub const WALL: u32 = 1 << 31;

    #[inline]
    pub fn wall(&self) -> Option<SlotId> {
        self.other.checked_sub(Self::WALL)
    }

    /// A slider lowers its own approach to the other's retreat, never below zero. If both close a gap,
    /// each gets half of it.
    #[inline]
    fn plane(&self, others_motion: Option<DVec2>) -> HalfPlane {
        let (normal, gap) = (self.normal.as_dvec2(), f64::from(self.gap));
        let own_half = if gap > 0.0 { -0.5 * gap } else { 0.0 };
        let following = others_motion.map_or(0.0, |by| normal.dot(by) - gap);
        HalfPlane { normal, least: if following < own_half { following } else { own_half } }
    }

    /// The same plane, seen from the neighbour.
    #[inline]
    fn back_to(self, part: u32) -> Self {
        Self { normal: -self.normal, other: part, ..self }
    }
}

/// A link as it was found, from one side.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub part: u32,
    pub link: Link,
    /// Whether the pair has had its hit.
    pub is_contact: bool,
}

#[derive(Clone, Copy)]
struct Member {
    wish: DVec2,
    by: DVec2,
    /// Where its links start.
    links: u32,
    solves: u8,
    is_reached: bool,
    is_upset: bool,
    has_walls: bool,
}

#[derive(Default)]
pub(super) struct Settling {
    /// Each link once. Their order decides that of the solving.
    pub found: Vec<Found>,
    /// Each link from both sides, by part.
    links: Vec<Link>,
    /// One for each part, and a last one that stands for the walls.
    members: Vec<Member>,
    /// A part, and its next link to follow.
    trail: Vec<(usize, usize)>,
    upset: Vec<usize>,
    planes: Vec<HalfPlane>,
    /// A rate too small to solve a part again for.
    slack: f64,
}

impl Settling {
    /// Solves each part after those that it presses on, as far as they form no ring.
    pub fn solve(&mut self, wishes: impl Iterator<Item = DVec2>, slack: f64) {
        self.slack = slack;
        self.arrange(wishes);
        for first in 0..self.members.len() - 1 {
            self.reach(first);
            while let Some((part, next)) = self.trail.pop() {
                let wish = self.members[part].wish.as_vec2();
                let is_ahead = |link: &Link| (link.normal.dot(wish) < 0.0) & !self.other(link).is_reached;
                match (next..self.range(part).end).find(|&link| is_ahead(&self.links[link])) {
                    Some(link) => {
                        self.trail.push((part, link + 1));
                        self.reach(self.links[link].other as usize);
                    }
                    None => self.solve_one(part),
                }
            }
        }
        let mut next = 0;
        while let Some(&part) = self.upset.get(next) {
            self.solve_one(part);
            next += 1;
        }
        self.upset.clear();
    }

    pub fn motion(&self, part: usize) -> DVec2 {
        self.members[part].by
    }

    /// The links of a part to walls that held it back.
    #[inline]
    pub fn pressed_walls(&self, part: usize) -> impl Iterator<Item = &Link> + Clone {
        let links = if self.members[part].has_walls { &self.links[self.range(part)] } else { &[] };
        links.iter().filter(move |link| link.wall().is_some() && self.held_back(part, link))
    }

    /// The links with no contact yet that held either side back.
    pub fn newly_pressed(&self) -> impl Iterator<Item = (usize, &Link)> {
        let is_pressed = |Found { part, link, .. }: &&Found| {
            self.held_back(*part as usize, link)
                | (link.wall().is_none() && self.held_back(link.other as usize, &link.back_to(*part)))
        };
        self.found
            .iter()
            .filter(|found| !found.is_contact)
            .filter(is_pressed)
            .map(|found| (found.part as usize, &found.link))
    }

    #[inline]
    fn held_back(&self, part: usize, link: &Link) -> bool {
        let (Member { wish, by, .. }, HalfPlane { normal, least }) =
            (self.members[part], link.plane(Some(self.other(link).by)));
        (normal.dot(wish) < least - self.slack) & (normal.dot(by) <= least + self.slack)
    }

    /// Sorts the links that were found by part, counting first.
    fn arrange(&mut self, wishes: impl Iterator<Item = DVec2>) {
        let member = |wish| Member {
            wish,
            by: wish,
            links: 0,
            solves: 0,
            is_reached: false,
            is_upset: false,
            has_walls: false,
        };
        self.members.clear();
        self.members.extend(wishes.map(member));
        self.members.push(Member { is_reached: true, ..member(DVec2::ZERO) });
        for &Found { part, link, .. } in &self.found {
            self.members[part as usize].links += 1;
            match link.wall() {
                Some(_) => self.members[part as usize].has_walls = true,
                None => self.members[link.other as usize].links += 1,
            }
        }
        let mut end = 0;
        for member in &mut self.members {
            end += member.links;
            member.links = end;
        }
        self.links.resize(end as usize, Link::default());
        let mut file = |part: u32, link: Link| {
            let start = &mut self.members[part as usize].links;
            *start -= 1;
            self.links[*start as usize] = link;
        };
        for &Found { part, link, .. } in &self.found {
            file(part, link);
            if link.wall().is_none() {
                file(link.other, link.back_to(part));
            }
        }
    }

    #[inline]
    fn range(&self, part: usize) -> Range<usize> {
        self.members[part].links as usize..self.members[part + 1].links as usize
    }

    #[inline]
    fn other(&self, link: &Link) -> &Member {
        &self.members[(link.other as usize).min(self.members.len() - 1)]
    }

    #[inline]
    fn reach(&mut self, part: usize) {
        if !core::mem::replace(&mut self.members[part].is_reached, true) && !self.range(part).is_empty() {
            self.trail.push((part, self.range(part).start));
        }
    }

    fn solve_one(&mut self, part: usize) {
        let (member, links) = (self.members[part], &self.links[self.range(part)]);
        let (follows, mut planes) = (member.solves < MOST_SOLVES, core::mem::take(&mut self.planes));
        planes.clear();
        planes.extend(links.iter().map(|link| link.plane(follows.then(|| self.other(link).by))));
        let by = allowed(member.wish, planes.iter().copied());
        self.planes = planes;
        self.members[part] = Member { by, solves: member.solves + 1, is_upset: false, ..member };
        if by == member.by {
            return;
        }
        for link in links {
            let Some(other) = self.members.get_mut(link.other as usize) else { continue };
            let back = link.back_to(part as u32).plane(Some(by));
            if (back.normal.dot(other.by) < back.least - self.slack)
                & (1..=MOST_SOLVES).contains(&other.solves)
                & !other.is_upset
            {
                other.is_upset = true;
                self.upset.push(link.other as usize);
            }
        }
    }
}
