//! Routes across the grids of the Moving AI Lab, judged against the published shortest lengths.

use std::{fmt, fs::read_to_string, path::Path, time::Instant};

use bevy::{ecs::system::SystemState, prelude::*};
use bevy_topdown::prelude::*;

use super::engines::{headless, placed};

/// The side of a cell. Column `x` and row `y` lie at `(16x, 16y)`.
pub const CELL: f32 = 16.0;
/// A box this wide fits wherever the published routes go, and hardly anywhere else.
pub const BODY: f32 = 15.8;
const QUERIES: usize = 300;

pub struct Grid {
    pub size: IVec2,
    blocked: Vec<bool>,
    /// The ends of each route, and its shortest length.
    pub queries: Vec<([IVec2; 2], f32)>,
}

pub trait Router {
    /// The corners of the route, with both ends.
    fn route(&mut self, from: IVec2, to: IVec2) -> Option<Vec<Vec2>>;
}

pub fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() * CELL
}

impl Grid {
    /// Reads a `.map`, and up to 300 rows of its `.map.scen`, evenly spread from the shortest to the longest.
    pub fn read(path: &Path) -> std::io::Result<Self> {
        let text = read_to_string(path)?;
        let rows: Vec<_> = text.lines().skip(4).collect();
        let blocked = rows.iter().flat_map(|row| row.chars()).map(|cell| !".GS".contains(cell)).collect();
        let grid =
            Self { size: ivec2(rows[0].len() as i32, rows.len() as i32), blocked, queries: Vec::new() };
        let query = |row: &str| {
            let numbers: Vec<f32> =
                row.split_whitespace().skip(4).map_while(|word| word.parse().ok()).collect();
            let &[a, b, c, d, length] = numbers.as_slice() else { return None };
            let ends = [vec2(a, b), vec2(c, d)].map(|end| end.as_ivec2());
            (length > 0.0 && !ends.iter().any(|&end| grid.is_blocked(end))).then_some((ends, length * CELL))
        };
        let all: Vec<_> =
            read_to_string(path.with_extension("map.scen"))?.lines().filter_map(query).collect();
        Ok(Self { queries: all.iter().copied().step_by(all.len().div_ceil(QUERIES)).collect(), ..grid })
    }

    /// The grid repeated this many times to the right.
    pub fn repeated(&self, times: i32) -> Self {
        let blocked =
            self.blocked.chunks(self.size.x as usize).flat_map(|row| row.repeat(times as usize)).collect();
        Self { size: self.size * ivec2(times, 1), blocked, queries: self.queries.clone() }
    }

    /// Everything outside the grid is blocked too.
    pub fn is_blocked(&self, cell: IVec2) -> bool {
        cell.min_element() < 0
            || cell.cmpge(self.size).any()
            || self.blocked[(cell.y * self.size.x + cell.x) as usize]
    }

    /// Its cells, with a ring of them round it.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> {
        (-1..=self.size.y).flat_map(|y| (-1..=self.size.x).map(move |x| ivec2(x, y)))
    }

    fn cuts(&self, a: Vec2, b: Vec2) -> bool {
        let (samples, reach) = (a.distance(b).ceil().max(1.0), BODY / 2.0 - 0.06);
        let corners = [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)];
        (0..=samples as usize).any(|i| {
            let at = a + (b - a) * i as f32 / samples;
            corners.iter().any(|corner| self.is_blocked(((at + corner * reach) / CELL).round().as_ivec2()))
        })
    }
}

/// This crate, with a collider for each blocked cell.
pub struct Ours {
    pub app: App,
    routes: SystemState<RouteQuery<'static>>,
    body: SweptCollider,
    directions: Directions,
    /// How long spawning the walls and the first step took.
    pub spawn_ms: f64,
}

impl Ours {
    pub fn new(grid: &Grid) -> Self {
        let mut app = headless();
        app.add_plugins(TopDownPlugins::default()).finish();
        app.update();
        let start = Instant::now();
        let wall = Self::wall(IVec2::ZERO).1;
        app.world_mut().spawn_batch(
            grid.cells()
                .filter(|&cell| grid.is_blocked(cell))
                .map(|cell| (placed(centre(cell)), wall.clone())),
        );
        app.update();
        let (spawn_ms, body) =
            (start.elapsed().as_secs_f64() * 1e3, SweptCollider::new(Shape::rectangle(BODY, BODY)));
        Self {
            routes: SystemState::new(app.world_mut()),
            app,
            body,
            directions: Directions::eight(),
            spawn_ms,
        }
    }

    pub fn wall(cell: IVec2) -> (Transform, SweptCollider) {
        (placed(centre(cell)), SweptCollider::new(Shape::rectangle(CELL, CELL)))
    }
}

impl Router for Ours {
    fn route(&mut self, from: IVec2, to: IVec2) -> Option<Vec<Vec2>> {
        let mut routes = self.routes.get_mut(self.app.world_mut()).ok()?;
        let route = routes.find(&self.body, &self.directions, WorldPos(centre(from)), WorldPos(centre(to)));
        Some(route.corners().iter().map(|corner| corner.0).collect())
    }
}

/// What the routes cost, and how many of them are wrong in each way.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    pub mean_us: f64,
    unreached: usize,
    longer: usize,
    cut: usize,
    off_set: usize,
    /// For each route.
    pub turns: f32,
}

impl Verdict {
    pub fn of(grid: &Grid, router: &mut dyn Router) -> Self {
        let mut it = Self::default();
        for &([from, to], shortest) in &grid.queries {
            let start = Instant::now();
            let route = router.route(from, to);
            it.mean_us += start.elapsed().as_secs_f64() * 1e6 / grid.queries.len() as f64;
            let joins = |route: &Vec<Vec2>| {
                route[0].distance(centre(from)) + route[route.len() - 1].distance(centre(to)) < 0.1
            };
            let Some(route) = route.filter(joins) else {
                it.unreached += 1;
                continue;
            };
            let (legs, is_on_eight) =
                (|| route.windows(2), |leg: Vec2| leg.min_element().min((leg.x - leg.y).abs()) <= 0.02);
            it.longer +=
                usize::from(legs().map(|leg| leg[0].distance(leg[1])).sum::<f32>() > shortest * 1.01 + 0.5);
            it.cut += usize::from(legs().any(|leg| grid.cuts(leg[0], leg[1])));
            it.off_set += usize::from(!legs().all(|leg| is_on_eight((leg[1] - leg[0]).abs())));
            it.turns += route
                .windows(3)
                .filter(|p| p[0].distance(p[1]) + p[1].distance(p[2]) > p[0].distance(p[2]) + 0.01)
                .count() as f32;
        }
        Self { turns: it.turns / (grid.queries.len() - it.unreached).max(1) as f32, ..it }
    }

    pub fn with_time(self, mean_us: f64) -> Self {
        Self { mean_us, ..self }
    }

    pub fn is_clean(&self) -> bool {
        self.unreached + self.longer + self.cut + self.off_set == 0
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { mean_us, unreached, longer, cut, off_set, turns } = self;
        write!(
            f,
            "mean_us={mean_us:.1} unreached={unreached} longer={longer} cut={cut} off_set={off_set} turns={turns:.1}"
        )
    }
}
