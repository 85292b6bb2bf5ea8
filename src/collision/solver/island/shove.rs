//! Passing shoves on, and finding who is pinned.
//!
//! All that a pusher drives before it can go just as it goes, so that is each member's first choice, and on open ground
//! nobody is hemmed in. A member strays from it only for a wall, another pusher, or a member that is pinned.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::{graph::Edge, graph::Graph, graph::Link, graph::Member};
use crate::geometry::{FASTEST_ESCAPE, HalfPlane, allowed, nearest_allowed};

/// How many members in a row are looked through at once. Those further on are taken to give way.
const LONGEST_ROW: usize = 256;
/// How many ways out are tried for one member.
const MOST_ESCAPES: usize = 4;
/// A link that closes by less than this share of the shove is only rounded.
const ROUNDING: f64 = 1e-6;

/// A member that has nowhere to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin {
    pub member: usize,
    /// The link that presses on it, and the pusher that this blocks.
    pub link: usize,
    pub pusher: usize,
}

/// What has become of a member.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// Whose shove reached it first, and how fast that went where it began.
    shove: Option<(usize, f64)>,
    first_choice: Option<DVec2>,
    is_pinned: bool,
    is_listed: bool,
}

#[derive(Default)]
pub struct Shoving {
    marks: Vec<Mark>,
    /// Members whose edges are still to be followed.
    open: Vec<usize>,
    pins: Vec<Pin>,
}

/// What one pass reads and writes.
struct Pass<'a> {
    graph: &'a Graph,
    members: &'a [Member],
    links: &'a [Link],
    motions: &'a mut [DVec2],
    marks: &'a mut [Mark],
    open: &'a mut Vec<usize>,
}

impl Shoving {
    pub fn clear(&mut self) {
        self.pins.clear();
        self.marks.clear();
    }

    pub fn first_choice(&self, member: usize) -> Option<DVec2> {
        self.marks.get(member)?.first_choice
    }

    pub fn pins(&self) -> &[Pin] {
        &self.pins
    }

    /// `motions` holds those of the pushers, and gets those of the rest.
    pub fn run(&mut self, graph: &Graph, members: &[Member], links: &[Link], motions: &mut [DVec2]) {
        self.marks.resize(members.len(), Mark::default());
        self.open.extend((0..members.len()).rev().filter(|&member| members[member].pushes()));
        let mut pass = Pass { graph, members, links, motions, marks: &mut self.marks, open: &mut self.open };
        while let Some(member) = pass.open.pop() {
            pass.drive(member, LONGEST_ROW);
        }
    }

    pub fn is_pinned(&self, member: usize) -> bool {
        self.marks[member].is_pinned
    }

    /// Holds each member to the leverage of its pusher, or else of the strongest.
    pub fn limit_speeds(&self, members: &[Member], motions: &mut [DVec2]) {
        let fastest =
            |mark: &Mark| mark.shove.map(|(pusher, pace)| pace * f64::from(members[pusher].leverage));
        let overall = self.marks.iter().filter_map(fastest).fold(0.0, f64::max);
        for member in (0..members.len()).filter(|&member| !members[member].pushes()) {
            motions[member] =
                motions[member].clamp_length_max(fastest(&self.marks[member]).unwrap_or(overall));
        }
    }

    /// Lists the pinned members that a pusher presses on, at first hand or through others, now that all have their
    /// motions.
    pub fn find_pins(
        &mut self,
        graph: &Graph,
        pushers: &[usize],
        links: &[Link],
        [aims, motions]: [&[DVec2]; 2],
        slack: f64,
    ) {
        for &pusher in pushers {
            // In a large island, no member need seem pinned by itself. All that hold a pusher nearly still then are.
            let is_stopped =
                FASTEST_ESCAPE * motions[pusher].dot(aims[pusher]) < aims[pusher].length_squared();
            let has_pin = graph
                .of(pusher)
                .iter()
                .any(|edge| self.marks.get(edge.other as usize).is_some_and(|mark| mark.is_pinned));
            self.open.push(pusher);
            while let Some(from) = self.open.pop() {
                for &Edge { other, link, normal, .. } in graph.of(from) {
                    let (member, link) = (other as usize, link as usize);
                    let Some(mark @ &mut Mark { first_choice: Some(way), is_pinned, is_listed: false, .. }) =
                        self.marks.get_mut(member)
                    else {
                        continue;
                    };
                    let is_held = |by: DVec2| FASTEST_ESCAPE * by.dot(way) < way.length_squared();
                    let bears =
                        is_stopped && is_held(motions[member]) && !is_held(-normal.as_dvec2() * way.length());
                    if (is_pinned || bears && !has_pin) && links[link].is_tight(motions, slack) {
                        mark.is_listed = true;
                        self.pins.push(Pin { member, link, pusher });
                        self.open.push(member);
                    }
                }
            }
        }
    }
}

impl Pass<'_> {
    /// Shoves those that a member runs into and that nothing has shoved yet. Says whether it runs into none that is pinned.
    fn drive(&mut self, member: usize, row: usize) -> bool {
        let mut has_way = true;
        for edge in self.graph.of(member) {
            let (other, link) = (edge.other as usize, &self.links[edge.link as usize]);
            let (lack, speed) = (link.lack(self.motions), self.motions[member].abs().element_sum());
            if lack <= ROUNDING * speed || self.members.get(other).is_none_or(Member::pushes) {
                continue;
            }
            if self.marks[other].shove.is_none() {
                let pace = || self.carried(member, other).length().max(lack);
                self.marks[other].shove = self.marks[member].shove.or_else(|| Some((member, pace())));
                self.marks[other].is_pinned = !self.give_way(other, member, row);
            }
            has_way &= !self.marks[other].is_pinned;
        }
        has_way
    }

    /// The motion of a member that goes just as a pusher goes.
    fn carried(&self, pusher: usize, member: usize) -> DVec2 {
        let Member { at, turn, lead, .. } = self.members[pusher];
        self.motions[pusher] + (lead + turn * (self.members[member].at - at).perp()).as_dvec2()
    }

    /// Finds a member a motion that takes it out of the way of the one that shoves it, and says whether there is one.
    fn give_way(&mut self, member: usize, from: usize, row: usize) -> bool {
        let Some((pusher, pace)) = self.marks[member].shove else { return true };
        let (first_choice, mut planes) = (self.carried(pusher, member), SmallVec::<[HalfPlane; 8]>::new());
        self.marks[member].first_choice = Some(first_choice);
        for _ in 0..MOST_ESCAPES {
            planes.clear();
            planes.extend(self.graph.of(member).iter().filter_map(|edge| self.limit(edge, from)));
            let hardest = planes.iter().fold(0.0, |hardest: f64, plane| hardest.max(plane.least));
            let nearest = |to| nearest_allowed(to, planes.iter().copied());
            let escape = nearest(DVec2::ZERO)
                .filter(|by| by.length() <= (FASTEST_ESCAPE * hardest).clamp(pace, FASTEST_ESCAPE * pace));
            let Some(escape) = escape else {
                let is_hemmed_in =
                    |edge: &Edge| edge.other as usize != from && self.limit(edge, from).is_some();
                if from != pusher && !self.graph.of(member).iter().any(is_hemmed_in) {
                    // It is only hooked on the one that shoves it, which can give a little too.
                    self.motions[member] = first_choice;
                    self.open.push(member);
                    break;
                }
                // It goes as far as what pins it retreats, and does not creep along a wall.
                let pinning = planes.iter().copied().filter(|plane| plane.least <= 0.0);
                let retreats = pinning.clone().any(|plane| plane.least < 0.0);
                self.motions[member] = if retreats { allowed(first_choice, pinning) } else { DVec2::ZERO };
                return false;
            };
            self.motions[member] = nearest(first_choice).unwrap_or(escape);
            if row == 0 {
                self.open.push(member);
            }
            if row == 0 || self.drive(member, row - 1) {
                break;
            }
        }
        true
    }

    /// The plane of an edge whose other end will not give way: a wall, a pusher, a pinned member, or `from`.
    fn limit(&self, edge: &Edge, from: usize) -> Option<HalfPlane> {
        let (other, normal) = (edge.other as usize, edge.normal.as_dvec2());
        let is_firm = other == from
            || self.members.get(other).is_none_or(|it| it.pushes() || self.marks[other].is_pinned);
        let rate = self.motions.get(other).map_or(0.0, |&by| normal.dot(by));
        is_firm.then(|| HalfPlane { normal, least: rate - f64::from(self.links[edge.link as usize].room) })
    }
}
