//! Polyanya, which routes only a point and at any angle, and A* on the cells.

use std::collections::HashMap;

use bevy::math::{IVec2, Vec2, ivec2};
use pathfinding::prelude::astar;
use yardstick::{
    grids::{CELL, Grid, Router, centre},
    navigation::RoutePeer,
};

pub const ALL: [RoutePeer; 2] = [("polyanya", mesh), ("astar", cells)];

struct Polyanya(polyanya::Mesh);

fn mesh(grid: &Grid) -> Box<dyn Router> {
    // Each run of blocked cells in a row, merged with the same run in the rows below.
    let (mut blocks, mut above) = (Vec::<[[i32; 2]; 2]>::new(), HashMap::new());
    for y in 0..grid.size.y {
        let row: Vec<_> = (0..grid.size.x).filter(|&x| grid.is_blocked(ivec2(x, y))).collect();
        let runs = row.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1] + 1));
        let extend = |(left, right)| {
            let block: usize = above.get(&(left, right)).copied().unwrap_or_else(|| {
                blocks.push([[left, y], [right, y]]);
                blocks.len() - 1
            });
            blocks[block][1][1] = y + 1;
            ((left, right), block)
        };
        above = runs.map(extend).collect();
    }
    let ring = |[[l, t], [r, b]]: [[i32; 2]; 2]| {
        [[l, t], [r, t], [r, b], [l, b]].map(|corner| corner.map(|n| n as f32).into())
    };
    let mut triangulation = polyanya::Triangulation::from_outer_edges(&ring([[0, 0], grid.size.into()]));
    triangulation.add_obstacles(blocks.into_iter().map(ring));
    let mut mesh = triangulation.as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();
    Box::new(Polyanya(mesh))
}

impl Router for Polyanya {
    fn route(&mut self, from: IVec2, to: IVec2) -> Option<Vec<Vec2>> {
        let on_mesh = |cell: IVec2| polyanya::Coords::on_mesh((cell.as_vec2() + 0.5).to_array().into());
        let path = self.0.path(on_mesh(from), on_mesh(to))?.path;
        Some(
            [centre(from)]
                .into_iter()
                .chain(path.iter().map(|&point| ((point - 0.5) * CELL).to_array().into()))
                .collect(),
        )
    }
}

struct AStar {
    width: i32,
    is_free: Vec<bool>,
}

fn cells(grid: &Grid) -> Box<dyn Router> {
    Box::new(AStar {
        width: grid.size.x + 2,
        is_free: grid.cells().map(|cell| !grid.is_blocked(cell)).collect(),
    })
}

impl Router for AStar {
    fn route(&mut self, from: IVec2, to: IVec2) -> Option<Vec<Vec2>> {
        let is_free = |cell: IVec2| self.is_free[((cell.y + 1) * self.width + cell.x + 1) as usize];
        let octile = |way: IVec2| 10_000 * way.abs().max_element() + 4_142 * way.abs().min_element();
        let next = |&cell: &IVec2| {
            let steps =
                [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)].map(IVec2::from);
            let is_open = move |step: &IVec2| {
                [IVec2::ONE, IVec2::X, IVec2::Y].iter().all(|part| is_free(cell + step * part))
            };
            steps.into_iter().filter(is_open).map(move |step| (cell + step, octile(step)))
        };
        let (cells, _) = astar(&from, next, |cell| octile(cell - to), |cell| *cell == to)?;
        Some(cells.into_iter().map(centre).collect())
    }
}
