//! Routes that go tile by tile.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{floor::CellId, map::Map, search::Found};

/// How many tiles a search visits. Past that, it leads to the nearest of them to the goal.
const MOST_TILES: usize = 1 << 18;
/// How many tiles from the nearest place to a goal the nearest tile is looked for.
const AROUND: i32 = 3;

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
        // The search ends at any tile that is as near to the goal as the best of those round the nearest place.
        let (middle, miss) =
            ((near / size.as_dvec2()).round().as_ivec2(), |tile: IVec2| place(tile).distance(place(to)));
        let mut around: Vec<_> = (-AROUND..=AROUND)
            .flat_map(|x| (-AROUND..=AROUND).map(move |y| middle.saturating_add(IVec2::new(x, y))))
            .collect();
        around.sort_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        let is_open = |&tile: &IVec2| {
            let spot = self.floor.nearest(place(tile), |_| true);
            spot.is_some_and(|(at, cell)| at == place(tile) && self.regions[cell as usize] == region)
        };
        let target = around.into_iter().find(is_open).unwrap_or(middle);
        let (near, enough) = (place(target), miss(target) + 1e-3 * f64::from(size.min_element()));
        let left = |tile: IVec2| self.cones.estimate((near - place(tile)).as_vec2());
        // For each tile: its cost, the step to it and its cell.
        let mut seen = HashMap::<IVec2, (f32, IVec2, CellId)>::from([(from, (0.0, IVec2::ZERO, cell))]);
        let mut open = BinaryHeap::from([Reverse((0, 0, from.to_array()))]);
        let mut best = from;
        while let Some(Reverse((_, cost, tile))) = open.pop().filter(|_| seen.len() < MOST_TILES) {
            let (tile, cost) = (IVec2::from(tile), f32::from_bits(cost));
            let (least, came_by, cell) = seen[&tile];
            best = if miss(tile) < miss(best) { tile } else { best };
            if miss(best) <= enough {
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
