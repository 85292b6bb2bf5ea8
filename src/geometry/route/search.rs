//! A* over the bends of a map.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::{math::DVec2, prelude::*};

use super::{
    floor::CellId,
    legs::{Spot, lay_out},
    map::{Map, flood},
    sight::{Eye, Sight, TARGET},
};

/// What is left counts this much more than what is done, which settles the many ties between staircases.
const HASTE: f32 = 1.002;
/// How many margins an end may be inside an obstacle, and count as outside: a tolerance.
const LEANING: f64 = 5.0;
const START: u32 = u32::MAX;

/// What a search knows of a bend.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The search that this is of.
    stamp: u32,
    is_closed: bool,
    from: u32,
    cost: f32,
    /// To the goal, if that is in sight.
    last: f32,
}

/// Its memory is kept from one search to the next.
#[derive(Default)]
pub(crate) struct Search {
    sight: Sight,
    visits: Vec<Visit>,
    stamp: u32,
    /// The bits of an estimate and of a place, which breaks ties, and a bend.
    open: BinaryHeap<Reverse<(u64, u32)>>,
    spots: Vec<Spot>,
}

/// The corners of a route, from its start, and whether it reaches its goal.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Found {
    pub corners: Vec<Vec2>,
    pub is_complete: bool,
}

impl Search {
    /// The shortest route, or else that to the nearest place that can be reached. It sets out along `heading` if that is as good.
    pub fn find(&mut self, map: &Map, from: Vec2, to: Vec2, heading: Vec2) -> Found {
        let (floor, wanted) = (&map.floor, to.as_dvec2());
        let start = floor.nearest(from.as_dvec2(), |_| true).filter(|_| from.is_finite() && to.is_finite());
        let Some(start) = start else { return Found { corners: vec![from], is_complete: false } };
        let within = |marks: &[u32]| {
            floor.nearest(wanted, |cell| marks[cell as usize] == marks[start.1 as usize]).unwrap_or(start)
        };
        let goal = within(&map.regions);
        if !self.join(map, start, goal) {
            // One-way walls may be in the way, or the directions may not lead there.
            let mut marks = vec![u32::MAX; map.regions.len()];
            flood(floor, start.1, true, &mut marks);
            if within(&marks) == goal || !self.join(map, start, within(&marks)) {
                self.approach(map, start, wanted);
            }
        }
        let end = self.spots[self.spots.len() - 1].0;
        let is_complete = end.distance(wanted) <= LEANING * floor.footprint.margin;
        Found { corners: lay_out(map, &self.spots, from, is_complete.then_some(to), heading), is_complete }
    }

    /// The route of one straight stretch to the first of some places to which that is clear, and the index of that place.
    pub fn direct(
        &mut self,
        map: &Map,
        from: Vec2,
        places: impl Iterator<Item = Vec2>,
        heading: Vec2,
    ) -> Option<(usize, Vec<Vec2>)> {
        let start = map.floor.nearest(from.as_dvec2(), |_| true)?;
        places.enumerate().find_map(|(index, to)| {
            let goal = (to.as_dvec2(), straight(map, start, to.as_dvec2())?);
            Some((index, lay_out(map, &[start, goal], from, Some(to), heading)))
        })
    }

    /// Leaves the shortest way in `spots`, and says whether there is one.
    fn join(&mut self, map: &Map, start: Spot, goal: Spot) -> bool {
        self.spots.clear();
        if straight(map, start, goal.0).is_some() {
            self.spots.extend([start, goal]);
            return true;
        }
        self.stamp = self.stamp.checked_add(1).unwrap_or_else(|| {
            self.visits.clear();
            1
        });
        self.visits.resize(self.visits.len().max(map.junctions.len()), Visit::default());
        self.open.clear();
        let (mut sight, mut best) = (core::mem::take(&mut self.sight), (f32::INFINITY, START));
        for cone in &map.cones.all {
            let length = |from: DVec2, to: DVec2| map.cones.length(cone, to - from) as f32;
            let back = Eye { at: goal.0, cell: goal.1, looks_back: true, target: None };
            sight.look(&map.floor, back, &cone.reversed(), |bend| {
                self.visit(bend).last = length(map.junctions[bend as usize].at, goal.0)
            });
            sight.look(
                &map.floor,
                Eye { at: start.0, cell: start.1, looks_back: false, target: Some(goal) },
                cone,
                |bend| match bend {
                    TARGET => best.0 = length(start.0, goal.0),
                    _ => {
                        self.reach(map, bend, START, length(start.0, map.junctions[bend as usize].at), goal.0)
                    }
                },
            );
        }
        self.sight = sight;
        while let Some(Reverse((key, bend))) = self.open.pop() {
            let visit = &mut self.visits[bend as usize];
            if f32::from_bits((key >> 32) as u32) >= best.0 {
                break;
            } else if core::mem::replace(&mut visit.is_closed, true) {
                continue;
            }
            let cost = visit.cost;
            best = if cost + visit.last < best.0 { (cost + visit.last, bend) } else { best };
            for &(next, length) in &map.junctions[bend as usize].ways {
                self.reach(map, next, bend, cost + length, goal.0);
            }
        }
        self.trace(map, start, best.1);
        self.spots.push(goal);
        best.0.is_finite()
    }

    #[inline]
    fn visit(&mut self, bend: u32) -> &mut Visit {
        let visit = &mut self.visits[bend as usize];
        if visit.stamp != self.stamp {
            *visit = Visit {
                stamp: self.stamp,
                is_closed: false,
                from: START,
                cost: f32::INFINITY,
                last: f32::INFINITY,
            };
        }
        visit
    }

    #[inline]
    fn reach(&mut self, map: &Map, bend: u32, from: u32, cost: f32, goal: DVec2) {
        let visit = self.visit(bend);
        if cost < visit.cost && !visit.is_closed {
            (visit.cost, visit.from) = (cost, from);
            let at = map.junctions[bend as usize].at;
            let (estimate, place) = (cost + HASTE * map.cones.estimate((goal - at).as_vec2()), at.as_vec2());
            let tie = place.x.to_bits() ^ place.y.to_bits().rotate_left(16);
            self.open.push(Reverse((u64::from(estimate.to_bits()) << 32 | u64::from(tie), bend)));
        }
    }

    /// Leaves in `spots` the way that the last search found to a bend.
    fn trace(&mut self, map: &Map, start: Spot, last: u32) {
        let bends = core::iter::successors(Some(last), |&bend| Some(self.visits.get(bend as usize)?.from));
        let spot = |bend: u32| {
            if bend == START { start } else { (map.junctions[bend as usize].at, map.floor.bends[bend].1) }
        };
        self.spots.clear();
        self.spots.extend(bends.map(spot));
        self.spots.reverse();
    }

    /// For directions that do not lead to a goal: of the bends that the last search reached, and of the points that each
    /// direction leads to from them, the nearest.
    fn approach(&mut self, map: &Map, start: Spot, goal: DVec2) {
        let reached = (0..map.junctions.len() as u32).filter(|&bend| {
            self.visits[bend as usize].stamp == self.stamp && self.visits[bend as usize].is_closed
        });
        let spots = reached.map(|bend| (bend, (map.junctions[bend as usize].at, map.floor.bends[bend].1)));
        let ends = [(START, start)].into_iter().chain(spots).flat_map(|(bend, spot @ (at, cell))| {
            let onward = map.cones.of(goal - at).sides.map(|side| at + side * side.dot(goal - at).max(0.0));
            let onward =
                onward.into_iter().filter_map(move |end| Some((end, map.floor.walk(cell, at, end)?)));
            [spot].into_iter().chain(onward).map(move |end| (bend, end))
        });
        let key = |&(bend, (end, _)): &(u32, Spot)| {
            [
                end.distance_squared(goal) as f32,
                self.visits.get(bend as usize).map_or(0.0, |visit| visit.cost),
                end.x as f32,
                end.y as f32,
            ]
        };
        let (bend, end) = ends
            .min_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(core::cmp::Ordering::Equal))
            .unwrap_or((START, start));
        self.trace(map, start, bend);
        self.spots.push(end);
    }
}

/// The cell of a point, if the way there is clear and the directions lead along it.
fn straight(map: &Map, (from, cell): Spot, to: DVec2) -> Option<CellId> {
    let cone = map.cones.of(to - from);
    (cone.split(to - from).min_element() >= -map.floor.thin * cone.stretch())
        .then(|| map.floor.walk(cell, from, to))
        .flatten()
}
