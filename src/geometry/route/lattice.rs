//! Routes that go tile by tile.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{floor::CellId, map::Map, search::Found};

/// How many tiles a search visits. Past that, it leads to the nearest of them to the goal.
const MOST_TILES: usize = 1 << 18;

impl Map {
    /// A route between two tiles of this size, by some steps between tiles, with its corners on tiles.
    pub fn find_by_tiles(&self, size: Vec2, steps: &[IVec2], [from, to]: [IVec2; 2]) -> Found {
        let place = |tile: IVec2| (tile.as_vec2() * size).as_dvec2();
        let Some((_, cell)) = self.floor.nearest(place(from), |_| true) else {
            return Found { corners: vec![from.as_vec2() * size], is_complete: false };
        };
        let region = self.regions[cell as usize];
        let near = self
            .floor
            .nearest(place(to), |cell| self.regions[cell as usize] == region)
            .map_or(place(from), |near| near.0);
        // No tile is nearer to the goal than the nearest place is, so one about as near ends the search.
        let enough = if near == place(to) {
            0.0
        } else {
            near.distance(place(to)) + f64::from(size.min_element()) * 0.999
        };
        let left = |tile: IVec2| self.cones.estimate((near - place(tile)).as_vec2());
        // For each tile: its cost, the step to it and its cell.
        let mut seen = HashMap::<IVec2, (f32, IVec2, CellId)>::from([(from, (0.0, IVec2::ZERO, cell))]);
        let mut open = BinaryHeap::from([Reverse((0, 0, from.to_array()))]);
        let mut best = from;
        while let Some(Reverse((_, cost, tile))) = open.pop().filter(|_| seen.len() < MOST_TILES) {
            let (tile, cost) = (IVec2::from(tile), f32::from_bits(cost));
            let (least, came_by, cell) = seen[&tile];
            best =
                if place(tile).distance(place(to)) < place(best).distance(place(to)) { tile } else { best };
            if place(best).distance(place(to)) <= enough {
                break;
            }
            for &step in steps.iter().filter(|_| cost == least) {
                // A turn costs a little, so that legs are long.
                let (next, length) = (tile.saturating_add(step), (step.as_vec2() * size).length());
                let cost = cost + length * if step == came_by { 1.0 } else { 1.001 };
                if seen.get(&next).is_none_or(|seen| cost < seen.0)
                    && let Some(cell) = self.floor.walk(cell, place(tile), place(next))
                {
                    seen.insert(next, (cost, step, cell));
                    open.push(Reverse((
                        (cost + 1.002 * left(next)).to_bits(),
                        cost.to_bits(),
                        next.to_array(),
                    )));
                }
            }
        }
        let tiles = core::iter::successors(Some(best), |tile| (*tile != from).then(|| *tile - seen[tile].1));
        let mut tiles: Vec<_> = tiles.collect();
        tiles.dedup_by_key(|tile| seen[tile].1);
        let mut corners: Vec<_> = tiles.into_iter().map(|tile| tile.as_vec2() * size).collect();
        corners.reverse();
        Found { corners, is_complete: best == to }
    }
}
