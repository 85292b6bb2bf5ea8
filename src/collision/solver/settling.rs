//! The motions of sliders that hem each other in, solved over the graph of who presses on whom.

use core::ops::Range;

use bevy::math::DVec2;

use super::holds::allowed;
use crate::{collision::slot::SlotId, geometry::planes::HalfPlane};

/// Bodies that press on each other in a ring are solved more than once. After this many times a body no
/// longer follows a neighbour's retreat, and so no neighbour can upset it again.
const MOST_SOLVES: u8 = 4;

/// A plane between a body and a neighbour.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// Points at the body.
    pub normal: DVec2,
    /// How far the two may close in. Negative if they have sunk in.
    pub gap: f32,
    pub body: u32,
    /// The neighbour's body, or [`Link::WALL`].
    pub other: u32,
    pub other_slot: SlotId,
    pub other_rank: u32,
}

impl Link {
    pub const WALL: u32 = u32::MAX;

    /// A slider lowers its own approach to the other's retreat, never below zero. If both close a gap,
    /// each gets half of it.
    #[inline]
    fn least(&self, others_motion: Option<DVec2>) -> f64 {
        let gap = f64::from(self.gap);
        let own_half = if gap > 0.0 { -0.5 * gap } else { 0.0 };
        let following = others_motion.map_or(0.0, |by| self.normal.dot(by) - gap);
        if following < own_half { following } else { own_half }
    }
}

#[derive(Clone, Copy)]
struct Member {
    wish: DVec2,
    by: DVec2,
    /// Where its links start.
    links: u32,
    /// How many of them held it back.
    pressed: u32,
    solves: u8,
    is_reached: bool,
    is_upset: bool,
}

#[derive(Default)]
pub(super) struct Settling {
    pub found: Vec<Link>,
    /// By body, and then by the other's rank.
    links: Vec<Link>,
    /// One for each body, and a last one that stands for the walls.
    members: Vec<Member>,
    /// A body, and its next link to follow.
    trail: Vec<(usize, usize)>,
    upset: Vec<usize>,
    /// A rate too small to solve a body again for.
    slack: f64,
}

impl Settling {
    /// Solves each body after those that it presses on, as far as they form no ring.
    pub fn solve(&mut self, wishes: impl Iterator<Item = DVec2>, slack: f64) {
        self.slack = slack;
        self.arrange(wishes);
        for first in 0..self.members.len() - 1 {
            self.reach(first);
            while let Some((body, next)) = self.trail.pop() {
                let wish = self.members[body].wish;
                let is_ahead = |link: &Link| link.normal.dot(wish) < 0.0 && !self.other(link).is_reached;
                match (next..self.range(body).end).find(|&link| is_ahead(&self.links[link])) {
                    Some(link) => {
                        self.trail.push((body, link + 1));
                        self.reach(self.links[link].other as usize);
                    }
                    None => self.solve_one(body),
                }
            }
        }
        let mut next = 0;
        while let Some(&body) = self.upset.get(next) {
            self.solve_one(body);
            next += 1;
        }
        self.upset.clear();
        (0..self.members.len() - 1).for_each(|body| self.find_pressed(body));
    }

    pub fn motion(&self, body: usize) -> DVec2 {
        self.members[body].by
    }

    /// The links that held a body back.
    #[inline]
    pub fn pressed(&self, body: usize) -> &[Link] {
        &self.links[self.range(body)][..self.members[body].pressed as usize]
    }

    /// Keeps, at the front of a body's links, those that held it back.
    fn find_pressed(&mut self, body: usize) {
        let (Member { wish, by, .. }, range) = (self.members[body], self.range(body));
        let mut end = range.start;
        for index in range.clone() {
            let link = self.links[index];
            let least = link.least(Some(self.other(&link).by));
            self.links[end] = link;
            end += usize::from(
                (link.normal.dot(wish) < least - self.slack) & (link.normal.dot(by) <= least + self.slack),
            );
        }
        self.members[body].pressed = (end - range.start) as u32;
    }

    /// Sorts the links that were found by body, counting first.
    fn arrange(&mut self, wishes: impl Iterator<Item = DVec2>) {
        let member = |wish| Member {
            wish,
            by: wish,
            links: 0,
            pressed: 0,
            solves: 0,
            is_reached: false,
            is_upset: false,
        };
        self.members.clear();
        self.members.extend(wishes.map(member));
        self.members.push(Member { is_reached: true, ..member(DVec2::ZERO) });
        for link in &self.found {
            self.members[link.body as usize].links += 1;
        }
        let mut end = 0;
        for member in &mut self.members {
            end += member.links;
            member.links = end;
        }
        self.links.resize(self.found.len(), Link::default());
        for link in self.found.drain(..) {
            let start = &mut self.members[link.body as usize].links;
            *start -= 1;
            self.links[*start as usize] = link;
        }
        for body in 0..self.members.len() - 1 {
            let range = self.range(body);
            self.links[range].sort_unstable_by_key(|link| link.other_rank);
        }
    }

    #[inline]
    fn range(&self, body: usize) -> Range<usize> {
        self.members[body].links as usize..self.members[body + 1].links as usize
    }

    #[inline]
    fn other(&self, link: &Link) -> &Member {
        &self.members[(link.other as usize).min(self.members.len() - 1)]
    }

    #[inline]
    fn reach(&mut self, body: usize) {
        if !core::mem::replace(&mut self.members[body].is_reached, true) && !self.range(body).is_empty() {
            self.trail.push((body, self.range(body).start));
        }
    }

    fn solve_one(&mut self, body: usize) {
        let (member, links) = (self.members[body], &self.links[self.range(body)]);
        let follows = member.solves < MOST_SOLVES;
        let least = |link: &Link| link.least(follows.then(|| self.other(link).by));
        let by = allowed(
            member.wish,
            links.iter().map(|link| HalfPlane { normal: link.normal, least: least(link) }),
        );
        self.members[body] = Member { by, solves: member.solves + 1, is_upset: false, ..member };
        if by == member.by {
            return;
        }
        for link in links {
            let Some(other) = self.members.get_mut(link.other as usize) else { continue };
            let back = Link { normal: -link.normal, ..*link };
            if back.normal.dot(other.by) < back.least(Some(by)) - self.slack
                && (1..=MOST_SOLVES).contains(&other.solves)
                && !core::mem::replace(&mut other.is_upset, true)
            {
                self.upset.push(link.other as usize);
            }
        }
    }
}
