//! Settles sliders that already press on each other, before any event is taken.
//!
//! In a crush nearly every impact is at time 0, between neighbours that touched in the last step too. Here
//! each such body solves all its neighbours' planes at once, after the bodies that it presses on have solved
//! theirs. That is one pass, where events would take several a body and sweep its neighbours after each.

use bevy::{math::DVec2, prelude::*};

use super::{Scene, Solver, holds::allowed};
use crate::geometry::{cast::Meeting, pair::Pair, planes::HalfPlane};

/// Bodies that press on each other in a ring are solved more than once. After this many times a body no
/// longer follows a neighbour's retreat, and so no neighbour can upset it again.
const MOST_SOLVES: u8 = 4;

/// A neighbour that a body touches.
#[derive(Clone, Copy, Default)]
struct Link {
    /// Points at the body.
    normal: DVec2,
    body: u32,
    other: u32,
    other_rank: u32,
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
}

#[derive(Default)]
pub(super) struct Crowd {
    found: Vec<Link>,
    /// By body, and then by the other's rank.
    links: Vec<Link>,
    /// One for each body, and one more to end the last one's links.
    members: Vec<Member>,
    /// A body, and its next link to follow.
    trail: Vec<(usize, usize)>,
    upset: Vec<usize>,
}

impl Solver {
    /// Links two simple parts if they touch. Says whether they overlap by more than a step may leave.
    #[inline]
    pub(super) fn link(&mut self, scene: &Scene, a: usize, b: usize) -> bool {
        let slots = [a, b].map(|part| &scene.registry[self.parts[part].slot]);
        let Some(pair) = self.pair_at_start(scene, a, b) else { return true };
        let (separation, margins) = (pair.separation(), self.margins(scene, a));
        if separation.gap > 0.5 * margins.tolerance || slots.iter().any(|slot| slot.one_way().is_some()) {
            return false;
        }
        let levels = margins.blocking(slots[0], slots[1]).levels(&pair);
        let overlaps = separation.gap < levels.deep;
        // A corner may be a seam in a row of crates, which only the sweep can tell. And on one spot there is
        // no deeper to go.
        if (overlaps || !pair.is_corner(&separation, levels.flat)) && self.body_of(a).at != self.body_of(b).at
        {
            let normal = separation.normal.as_dvec2();
            for (part, other, normal) in [(a, b, normal), (b, a, -normal)] {
                let (body, other, other_rank) =
                    (self.parts[part].body, self.parts[other].body, self.parts[other].rank);
                if self.bodies[body as usize].wish != DVec2::ZERO {
                    self.crowd.found.push(Link { normal, body, other, other_rank });
                }
            }
        }
        overlaps
    }

    #[inline]
    fn pair_at_start<'a>(&self, scene: &Scene<'a>, a: usize, b: usize) -> Option<Pair<'a>> {
        let (a, b) = (self.moving(scene, a, 0.0), self.moving(scene, b, 0.0));
        Some(Pair::new(a.form.convex()?, &a.path, b.form.convex()?, &b.path))
    }

    pub(super) fn settle(&mut self, scene: &Scene) {
        if self.crowd.found.is_empty() {
            return;
        }
        let mut crowd = core::mem::take(&mut self.crowd);
        let slack = f64::from(scene.tolerance.length()) / 64.0;
        crowd.arrange(self.bodies.iter().map(|body| body.wish));
        crowd.solve(slack);
        for link in &crowd.links {
            let (member, other) = (&crowd.members[link.body as usize], &crowd.members[link.other as usize]);
            let [part, other_part] =
                [link.body, link.other].map(|body| self.bodies[body as usize].parts.start as usize);
            if link.normal.dot(member.wish) < link.least(other) - slack
                && link.normal.dot(member.by) <= link.least(other) + slack
                && !self.touching.contains(self.parts[part].slot, self.parts[other_part].slot)
                && let Some(pair) = self.pair_at_start(scene, part, other_part)
            {
                let meeting =
                    Meeting::at_start(&pair, &self.moving(scene, other_part, 0.0).path, &pair.separation());
                self.report_hit(scene, part, self.parts[other_part].slot, &meeting);
                self.record_contact(part, self.parts[other_part].slot);
            }
        }
        for (body, member) in
            self.bodies.iter_mut().zip(&crowd.members).filter(|(body, member)| body.wish != member.by)
        {
            (body.wish, body.free, body.by) = (member.by, member.by, member.by);
            body.version += 1;
            self.findings.impacts += 1;
        }
        self.crowd = crowd;
    }
}

impl Link {
    /// A slider lowers its own approach to the other's retreat, never below zero.
    #[inline]
    fn least(&self, other: &Member) -> f64 {
        let retreat = self.normal.dot(other.by);
        if retreat < 0.0 { retreat } else { 0.0 }
    }
}

impl Crowd {
    /// Sorts the links that were found by body, counting first.
    fn arrange(&mut self, wishes: impl Iterator<Item = DVec2>) {
        let member =
            |wish| Member { wish, by: wish, links: 0, solves: 0, is_reached: false, is_upset: false };
        self.members.clear();
        self.members.extend(wishes.chain([DVec2::ZERO]).map(member));
        for link in &self.found {
            self.members[link.body as usize].links += 1;
        }
        let mut end = 0;
        for member in &mut self.members {
            end += member.links;
            member.links = end;
        }
        self.links.clear();
        self.links.resize(self.found.len(), Link::default());
        for link in self.found.drain(..) {
            let start = &mut self.members[link.body as usize].links;
            *start -= 1;
            self.links[*start as usize] = link;
        }
        for links in self.links.chunk_by_mut(|a, b| a.body == b.body) {
            links.sort_unstable_by_key(|link| link.other_rank);
        }
    }

    #[inline]
    fn links_of(&self, body: usize) -> core::ops::Range<usize> {
        self.members[body].links as usize..self.members[body + 1].links as usize
    }

    /// Solves each body after those that it presses on, as far as they form no ring.
    fn solve(&mut self, slack: f64) {
        for first in 0..self.members.len() - 1 {
            self.reach(first);
            while let Some((body, next)) = self.trail.pop() {
                let is_ahead = |link: &Link| {
                    link.normal.dot(self.members[body].wish) < 0.0
                        && !self.members[link.other as usize].is_reached
                };
                match (next..self.links_of(body).end).find(|&link| is_ahead(&self.links[link])) {
                    Some(link) => {
                        self.trail.push((body, link + 1));
                        self.reach(self.links[link].other as usize);
                    }
                    None => self.solve_one(body, slack),
                }
            }
        }
        let mut next = 0;
        while let Some(&body) = self.upset.get(next) {
            self.solve_one(body, slack);
            next += 1;
        }
        self.upset.clear();
    }

    #[inline]
    fn reach(&mut self, body: usize) {
        if !core::mem::replace(&mut self.members[body].is_reached, true) && !self.links_of(body).is_empty() {
            self.trail.push((body, self.links_of(body).start));
        }
    }

    fn solve_one(&mut self, body: usize, slack: f64) {
        let (member, links) = (self.members[body], &self.links[self.links_of(body)]);
        let follows = member.solves < MOST_SOLVES;
        let planes = links.iter().map(|link| HalfPlane {
            normal: link.normal,
            least: if follows { link.least(&self.members[link.other as usize]) } else { 0.0 },
        });
        let by = allowed(member.wish, planes);
        self.members[body] = Member { by, solves: member.solves + 1, is_upset: false, ..member };
        for link in links.iter().filter(|_| by != member.by) {
            let other = &mut self.members[link.other as usize];
            let overtakes = link.normal.dot(other.by) > link.normal.dot(by).max(0.0) + slack;
            if overtakes
                && (1..=MOST_SOLVES).contains(&other.solves)
                && !core::mem::replace(&mut other.is_upset, true)
            {
                self.upset.push(link.other as usize);
            }
        }
    }
}
