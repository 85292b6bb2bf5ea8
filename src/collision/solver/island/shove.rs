//! Passing shoves on, and finding who is pinned.
//!
//! All that a pusher drives before it can go just as it goes, so that is each member's first choice, and on open ground
//! nobody is hemmed in. A member strays from it only for a wall, another pusher, or a member that is pinned.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::{Edge, Island, Member};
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
    /// The pushers that could not shove all that was in their way.
    pub blocked: Vec<usize>,
    pub pins: Vec<Pin>,
    marks: Vec<Mark>,
    /// Members whose edges are still to be followed.
    open: Vec<usize>,
}

/// Whether a motion gets next to nowhere along another.
fn falls_short(by: DVec2, aim: DVec2) -> bool {
    FASTEST_ESCAPE * by.dot(aim) < aim.length_squared()
}

/// The motion of a member that goes just as a pusher goes.
fn carried(Island { members, .. }: &Island, motions: &[DVec2], pusher: usize, member: usize) -> DVec2 {
    let Member { at, turn, lead, .. } = members[pusher];
    motions[pusher] + (lead + turn * (members[member].at - at).perp()).as_dvec2()
}

impl Shoving {
    pub(super) fn clear(&mut self) {
        self.blocked.clear();
        self.pins.clear();
        self.marks.clear();
    }

    /// How a member that is shoved would go if it went just as its pusher does.
    pub fn first_choice(&self, member: usize) -> Option<DVec2> {
        self.marks.get(member)?.first_choice
    }

    pub(super) fn is_pinned(&self, member: usize) -> bool {
        self.marks.get(member).is_some_and(|mark| mark.is_pinned)
    }

    /// `motions` holds those of the pushers, and gets those of the rest.
    pub(super) fn run(&mut self, island: &Island, motions: &mut [DVec2]) {
        self.marks.resize(motions.len(), Mark::default());
        self.open.extend((0..motions.len()).rev().filter(|&member| island.members[member].pushes()));
        while let Some(member) = self.open.pop() {
            self.drive(island, motions, member, LONGEST_ROW);
        }
    }

    /// Shoves those that a member runs into and that nothing has shoved yet. Says whether it runs into none that is pinned.
    fn drive(&mut self, island: &Island, motions: &mut [DVec2], member: usize, row: usize) -> bool {
        let mut has_way = true;
        for edge in island.edges(member) {
            let (other, lack) = (edge.other as usize, island.links[edge.link as usize].lack(motions));
            let rounding = ROUNDING * motions[member].abs().element_sum();
            if lack <= rounding || island.members.get(other).is_none_or(Member::pushes) {
                continue;
            }
            if self.marks[other].shove.is_none() {
                let pace = || carried(island, motions, member, other).length().max(lack);
                self.marks[other].shove = self.marks[member].shove.or_else(|| Some((member, pace())));
                self.marks[other].is_pinned = !self.give_way(island, motions, [other, member], row);
            }
            has_way &= !self.marks[other].is_pinned;
        }
        has_way
    }

    /// Finds a member a motion that takes it out of the way of the one that shoves it, and says whether there is one.
    fn give_way(&mut self, island: &Island, motions: &mut [DVec2], pair: [usize; 2], row: usize) -> bool {
        let [member, from] = pair;
        let Some((pusher, pace)) = self.marks[member].shove else { return true };
        let first_choice = *self.marks[member].first_choice.insert(carried(island, motions, pusher, member));
        for _ in 0..MOST_ESCAPES {
            // Only what will not give way limits it: a wall, a pusher, a pinned member, or the one that shoves it.
            let limit = |edge: &Edge| {
                let (other, normal) = (edge.other as usize, edge.normal.as_dvec2());
                let is_firm = other == from || island.members.get(other).is_none_or(Member::pushes);
                let rate = motions.get(other).map_or(0.0, |&by| normal.dot(by));
                let least = rate - f64::from(island.links[edge.link as usize].room);
                (is_firm || self.is_pinned(other)).then_some(HalfPlane { normal, least })
            };
            let planes: SmallVec<[_; 8]> = island.edges(member).iter().filter_map(limit).collect();
            let hardest = planes.iter().fold(0.0, |hardest: f64, plane| hardest.max(plane.least));
            let fastest = (FASTEST_ESCAPE * hardest).clamp(pace, FASTEST_ESCAPE * pace);
            let nearest = |to| nearest_allowed(to, planes.iter().copied());
            let Some(escape) = nearest(DVec2::ZERO).filter(|by| by.length() <= fastest) else {
                let is_hemmed_in = |edge: &Edge| edge.other as usize != from && limit(edge).is_some();
                if from != pusher && !island.edges(member).iter().any(is_hemmed_in) {
                    // It is only hooked on the one that shoves it, which can give a little too.
                    motions[member] = first_choice;
                    self.open.push(member);
                    break;
                }
                // It goes as far as what pins it retreats, and does not creep along a wall.
                let pinning = planes.iter().copied().filter(|plane| plane.least <= 0.0);
                let retreats = pinning.clone().any(|plane| plane.least < 0.0);
                motions[member] = if retreats { allowed(first_choice, pinning) } else { DVec2::ZERO };
                return false;
            };
            motions[member] = nearest(first_choice).unwrap_or(escape);
            self.open.extend((row == 0).then_some(member));
            if row == 0 || self.drive(island, motions, member, row - 1) {
                break;
            }
        }
        true
    }

    /// Holds each member to the leverage of its pusher, or else of the strongest.
    pub(super) fn limit_speeds(&self, members: &[Member], motions: &mut [DVec2]) {
        let limit = |mark: &Mark| mark.shove.map(|(by, pace)| pace * f64::from(members[by].leverage));
        let overall = self.marks.iter().filter_map(limit).fold(0.0, f64::max);
        for member in (0..members.len()).filter(|&member| !members[member].pushes()) {
            motions[member] = motions[member].clamp_length_max(limit(&self.marks[member]).unwrap_or(overall));
        }
    }

    /// Lists the pushers that are slowed, and the pinned members that they press on, at first hand or through others.
    pub(super) fn find_pins(&mut self, island: &Island, aims: &[DVec2], motions: &[DVec2]) {
        let Island { members, links, slack, .. } = island;
        let is_short = |edge: &Edge| links[edge.link as usize].lack(motions) > *slack;
        let is_slowed =
            |it: usize| motions[it].distance(aims[it]) > *slack || island.edges(it).iter().any(is_short);
        for pusher in (0..members.len()).filter(|&it| members[it].pushes() && is_slowed(it)) {
            // In a large island, no member need seem pinned by itself. All that hold a pusher nearly still then are.
            let has_pin = island.edges(pusher).iter().any(|edge| self.is_pinned(edge.other as usize));
            let is_jammed = !has_pin && falls_short(motions[pusher], aims[pusher]);
            self.blocked.push(pusher);
            self.open.push(pusher);
            while let Some(from) = self.open.pop() {
                for &Edge { other, link, normal, .. } in island.edges(from) {
                    let (member, link) = (other as usize, link as usize);
                    let Some(way) = self.first_choice(member) else { continue };
                    let is_ahead = !falls_short(-normal.as_dvec2() * way.length(), way);
                    let bears = is_jammed && is_ahead && falls_short(motions[member], way);
                    if (self.is_pinned(member) || bears)
                        && links[link].is_tight(motions, *slack)
                        && !core::mem::replace(&mut self.marks[member].is_listed, true)
                    {
                        self.pins.push(Pin { member, link, pusher });
                        self.open.push(member);
                    }
                }
            }
        }
    }
}
