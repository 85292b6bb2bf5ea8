//! Sharing closing motion out: the nearest motions that break no link, where a heavy member counts for more.
//!
//! This is projected Gauss-Seidel. A conjugate-gradient step after each round (Silcowitz, Niebe and Erleben, 2010)
//! carries a push down a row of `n` in about `n` rounds, where it would take `n²`.

use bevy::{math::DVec2, prelude::default};

use super::{Island, Link, WALL};

const FEWEST_ROUNDS: usize = 3;
/// A small set of like weights needs no more rounds than this for each of its links.
const ROUNDS_A_LINK: usize = 16;
/// Unlike weights get more, up to this ratio. Past it, rounding in the normals would squeeze the light ones out sideways.
const MOST_CONTRAST: f64 = 50.0;
/// Weights that have more links than this, and more links than a row of them would, are a crowd.
const CROWD: usize = 12;
const FULL: Effort = Effort { work: 16_384, precision: 1e-7 };
const IN_A_CROWD: Effort = Effort { work: 4096, precision: 1e-3 };

#[derive(Clone, Copy)]
struct Effort {
    /// How many links are gone through for one connected set of them, unless that is under the fewest rounds.
    work: usize,
    /// Rounds end once no link changes by more than this share of the fastest motion.
    precision: f64,
}

/// A link, and the impulse that it has given so far.
#[derive(Clone, Copy, Default)]
struct Row {
    /// Indices into the motions, whose last stands for the walls.
    ends: [u32; 2],
    /// One over the weight of each end.
    lightness: [f64; 2],
    /// The impulse that parts them at a rate of 1.
    mass: f64,
    normal: DVec2,
    room: f64,
    impulse: f64,
    /// How the impulse changed in the last round, and the way that it has been going.
    change: f64,
    trend: f64,
    /// A member that stands for all that are connected to it.
    set: u32,
    closes_ring: bool,
}

#[derive(Default)]
pub struct Sharing {
    rows: Vec<Row>,
    /// For each member, another of its set, which leads to the one that stands for them all.
    leads: Vec<u32>,
}

impl Row {
    fn give(&mut self, impulse: f64, motions: &mut [DVec2]) {
        self.impulse += impulse;
        motions[self.ends[0] as usize] += self.normal * (impulse * self.lightness[0]);
        motions[self.ends[1] as usize] -= self.normal * (impulse * self.lightness[1]);
    }
}

impl Sharing {
    /// Members of one kind share if both have a weight. A wall takes no share.
    pub fn by_weight(&mut self, island @ Island { members, .. }: &Island, wishes: &mut Vec<DVec2>) {
        let shares = |link: &Link| {
            let (a, b) = (&members[link.a as usize], members.get(link.b as usize));
            a.weight > 0.0 && b.is_none_or(|b| b.weight > 0.0 && b.kind == a.kind)
        };
        self.find_sets(island, shares, |member| 1.0 / f64::from(members[member].weight));
        self.run(wishes, |member| members[member].leverage.into(), IN_A_CROWD);
    }

    /// The members that are free share alike, and the others keep their motions.
    pub fn evenly(&mut self, island: &Island, motions: &mut Vec<DVec2>, is_free: impl Fn(usize) -> bool) {
        let shares = |link: &Link| is_free(link.a as usize) || link.b != WALL && is_free(link.b as usize);
        self.find_sets(island, shares, |member| f64::from(is_free(member)));
        self.run(motions, |_| f64::INFINITY, FULL);
    }

    /// Makes a row of each link that shares, and puts those that are connected together.
    fn find_sets(&mut self, island: &Island, shares: impl Fn(&Link) -> bool, light: impl Fn(usize) -> f64) {
        let wall = island.members.len() as u32;
        self.leads.clear();
        self.leads.extend(0..wall);
        self.rows.clear();
        for &Link { a, b, normal, room, .. } in island.links.iter().filter(|link| shares(link)) {
            let lightness = [a, b].map(|end| if end == WALL { 0.0 } else { light(end as usize) });
            let (ends, set) = ([a, b.min(wall)], if lightness[0] > 0.0 { a } else { b });
            let (normal, mass) = (normal.as_dvec2(), 1.0 / (lightness[0] + lightness[1]));
            let mut row = Row { ends, lightness, mass, normal, room: room.into(), set, ..default() };
            if lightness[0].min(lightness[1]) > 0.0 {
                let [a, b] = ends.map(|end| head(&mut self.leads, end));
                (self.leads[a.max(b) as usize], row.closes_ring) = (a.min(b), a == b);
            }
            self.rows.push(row);
        }
        self.rows.iter_mut().for_each(|row| row.set = head(&mut self.leads, row.set));
        self.rows.sort_by_key(|row| row.set);
    }

    fn run(&mut self, motions: &mut Vec<DVec2>, leverage: impl Fn(usize) -> f64, in_a_crowd: Effort) {
        let wall = motions.len();
        motions.push(DVec2::ZERO);
        for set in self.rows.chunk_by_mut(|a, b| a.set == b.set) {
            let speeds = |row: &Row| row.ends.map(|end| motions[end as usize].length_squared());
            let fastest = set.iter().flat_map(speeds).fold(0.0, f64::max).sqrt();
            let fastest = set.iter().fold(fastest, |fastest, row| fastest.max(-row.room));
            let is_crowd = set.len() > CROWD && set.iter().any(|row| row.closes_ring);
            let Effort { work, precision } = if is_crowd { in_a_crowd } else { FULL };
            relax(set, motions, work, precision * fastest);
            let ends = set.iter().flat_map(|row| row.ends).map(|end| end as usize);
            for end in ends.filter(|&end| end < wall && fastest > 0.0) {
                motions[end] = motions[end].clamp_length_max(leverage(end) * fastest);
            }
        }
        motions.pop();
    }
}

/// The member that stands for a member's set.
fn head(leads: &mut [u32], mut member: u32) -> u32 {
    while leads[member as usize] != member {
        leads[member as usize] = leads[leads[member as usize] as usize];
        member = leads[member as usize];
    }
    member
}

fn relax(rows: &mut [Row], motions: &mut [DVec2], work: usize, precision: f64) {
    // A light body passes a push on slowly between heavy ones.
    let (lightest, heaviest) = (rows.iter().flat_map(|row| row.lightness).filter(|&it| it > 0.0))
        .fold((0.0, f64::INFINITY), |(most, least), it| (it.max(most), it.min(least)));
    let enough = (ROUNDS_A_LINK * rows.len()) as f64 * (lightest / heaviest).min(MOST_CONTRAST).sqrt();
    let rounds = (work / rows.len()).min(enough as usize).max(FEWEST_ROUNDS);
    let mut last_error = 0.0;
    for left in (0..rounds).rev() {
        let (mut error, mut worst) = (0.0, 0.0_f64);
        for row in &mut *rows {
            let by = motions[row.ends[0] as usize] - motions[row.ends[1] as usize];
            let lightness = row.lightness[0] + row.lightness[1];
            row.change = ((-row.room - row.normal.dot(by)) * row.mass).max(-row.impulse);
            row.give(row.change, motions);
            error += row.change * row.change * lightness;
            worst = worst.max(row.change.abs() * lightness);
        }
        if worst <= precision || left == 0 {
            return;
        }
        // An error that has grown starts the trend afresh.
        let share = if error < last_error { error / last_error } else { 0.0 };
        for row in &mut *rows {
            row.give(share * row.trend, motions);
            row.trend = share * row.trend + row.change;
        }
        last_error = error;
    }
}
