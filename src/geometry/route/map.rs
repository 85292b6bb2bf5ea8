//! The graph of the bends, for one body and one set of directions.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    carve::Bend,
    cones::Cones,
    floor::{CellId, Floor, Walls},
    obstacle::{Area, Footprint},
    sight::{Eye, Sight},
};
use crate::geometry::{Bounds, Directions};

/// A bend, and where a route can go from it.
#[derive(Clone)]
pub(super) struct Junction {
    pub at: DVec2,
    /// Each with its length.
    pub ways: SmallVec<[(u32, f32); 6]>,
}

pub(crate) struct Map {
    pub(super) floor: Floor,
    pub(super) cones: Cones,
    /// By the number of the bend.
    pub(super) junctions: Vec<Junction>,
    /// For each, an area outside which no wall can change its ways.
    looked_at: Vec<Area>,
    /// By cell. Those that are joined, whichever way, have the same.
    pub(super) regions: Vec<u32>,
    /// Where walls have come or gone since it was last mended.
    changes: Vec<Area>,
}

impl Map {
    /// A map that has yet to be [mended](Self::mend).
    pub fn new(footprint: Footprint, directions: &Directions) -> Self {
        let floor = Floor::new(footprint);
        Self {
            changes: vec![floor.area],
            floor,
            cones: Cones::new(directions),
            junctions: Vec::new(),
            looked_at: Vec::new(),
            regions: Vec::new(),
        }
    }

    pub fn is_for(&self, footprint: &Footprint, directions: &Directions) -> bool {
        self.floor.footprint == *footprint && self.cones.directions() == directions
    }

    /// Notes that a wall has come or gone.
    pub fn note(&mut self, bounds: Bounds) {
        // So many changes take as long to mend as the whole.
        if self.changes.len() > 1024 + self.floor.cells.values.len() {
            *self = Self::new(self.floor.footprint.clone(), self.cones.directions());
        } else if self.changes.first() != Some(&self.floor.area) {
            self.changes
                .push(Area::around(bounds, self.floor.footprint.reach).grown(self.floor.footprint.margin));
        }
    }

    pub fn is_current(&self) -> bool {
        self.changes.is_empty()
    }

    /// Brings it up to date with the changes that have been noted.
    pub fn mend(&mut self, walls: Walls) {
        let fresh = self.floor.renew(&core::mem::take(&mut self.changes), walls);
        let (Self { floor, cones, junctions, looked_at, .. }, mut sight) = (&mut *self, Sight::default());
        junctions.resize(floor.bends.values.len(), Junction { at: DVec2::ZERO, ways: SmallVec::new() });
        looked_at.resize(junctions.len(), Area::EMPTY);
        for ((junction, looked_at), bend) in junctions.iter_mut().zip(looked_at).zip(&floor.bends.values) {
            let Some((bend @ Bend { at, .. }, cell)) = *bend else { continue };
            if !fresh.iter().any(|area| area.holds(at) || area.overlaps(*looked_at)) {
                continue;
            }
            (*junction, *looked_at) = (Junction { at, ways: SmallVec::new() }, Area::EMPTY);
            for cone in cones.all.iter().filter(|cone| cone.rounds(&bend)) {
                let area =
                    sight.look(floor, Eye { at, cell, looks_back: false, target: None }, cone, |next| {
                        let other = &floor.bends[next].0;
                        if junction.ways.iter().all(|way| way.0 != next) {
                            junction.ways.push((next, cones.length(cone, other.at - at) as f32));
                        }
                    });
                *looked_at = looked_at.union(area);
            }
        }
        self.regions.clear();
        self.regions.resize(self.floor.cells.values.len(), u32::MAX);
        for cell in
            (0..self.regions.len() as CellId).filter(|&cell| self.floor.cells.values[cell as usize].is_some())
        {
            flood(&self.floor, cell, false, &mut self.regions);
        }
    }

    /// Whether the body can go straight from one point to another, whatever its directions.
    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let start = self.floor.nearest(from.as_dvec2(), |_| true);
        start.and_then(|(from, cell)| self.floor.walk(cell, from, to.as_dvec2())).is_some()
    }
}

/// Marks the unmarked cells that are joined to one with its number.
pub(super) fn flood(floor: &Floor, first: CellId, is_one_way: bool, marks: &mut [u32]) {
    let mut open: SmallVec<[CellId; 64]> = [first].into_iter().collect();
    while let Some(cell) = open.pop() {
        if marks[cell as usize] == u32::MAX {
            marks[cell as usize] = first;
            let portals = floor.cells[cell].portals.iter().filter(|portal| portal.opens[0] || !is_one_way);
            open.extend(portals.map(|portal| portal.to).filter(|&to| marks[to as usize] == u32::MAX));
        }
    }
}
