//! The rows for crowds and routes.

use std::{hint::black_box, path::PathBuf, time::Instant};

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    crowds::{self, Crowd, Scene},
    engines::placed,
    grids::{self, Grid, Ours, Router},
    measure::{Timing, live_bytes, median},
    targets::{at_least, at_most},
};

pub type CrowdPeer = fn(&Scene) -> Box<dyn Crowd>;
pub type RoutePeer = (&'static str, fn(&Grid) -> Box<dyn Router>);

fn ms(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// Says whether our runs are clean.
pub fn crowd(name: &str, orca: Option<CrowdPeer>, seed: u64, repeats: usize) -> bool {
    let scene = Scene::named(name, seed);
    println!("{name}: {} walkers", scene.walkers.len());
    let ours = |directions| Some(Box::new(crowds::ours(&scene, &directions)) as Box<dyn Crowd>);
    let turn = |_| {
        let all = [ours(Directions::any()), ours(Directions::eight()), orca.map(|start| start(&scene))];
        all.map(|crowd| crowd.map(|mut crowd| crowds::Verdict::of(&scene, &mut *crowd)))
    };
    let turns: Vec<_> = (0..repeats).map(turn).collect();
    let rows = [0, 1, 2].map(|row| {
        let us_each = || median(turns.iter().filter_map(|turn| Some(turn[row]?.us_each)));
        turns[0][row].map(|verdict| crowds::Verdict { us_each: us_each(), ..verdict })
    });
    for (name, verdict) in ["any", "eight", "orca"].iter().zip(rows) {
        verdict.inspect(|verdict| println!("  {name:8} {verdict}"));
    }
    if let [Some(any), Some(eight), Some(orca)] = rows {
        at_most("our seconds over ORCA's", (any.seconds / orca.seconds).into(), 1.0);
        at_most("the same on eight directions", (eight.seconds / orca.seconds).into(), 1.25);
        if name != "pair" {
            at_most("our frame over ORCA's step", any.us_each.max(eight.us_each) / orca.us_each, 3.0);
        }
    }
    rows[..2].iter().flatten().all(crowds::Verdict::is_clean)
}

/// The grids in the folder that `GRIDS` names.
pub fn grids() -> Vec<(String, Grid)> {
    let folder = std::env::var_os("GRIDS").and_then(|folder| std::fs::read_dir(folder).ok());
    let mut paths: Vec<PathBuf> = folder.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let maps = paths.iter().filter(|path| path.extension().is_some_and(|it| it == "map"));
    let grids: Vec<_> = maps
        .filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), Grid::read(path).ok()?)))
        .collect();
    if grids.is_empty() {
        println!("routes: left out, as GRIDS names no folder of .map and .map.scen files");
    }
    grids
}

/// Says whether our routes are right.
pub fn routes(name: &str, grid: &Grid, peers: &[RoutePeer], repeats: usize) -> bool {
    let ([from, to], _) = grid.queries[grid.queries.len() / 2];
    let first_route = |grid: &Grid| {
        let (mut ours, before) = (Ours::new(grid), live_bytes());
        (ms(|| _ = black_box(ours.route(from, to))), live_bytes() - before, ours)
    };
    let mut firsts: Vec<_> = (0..repeats).map(|_| first_route(grid)).collect();
    let (first_ms, spawn_ms) =
        (median(firsts.iter().map(|it| it.0)), median(firsts.iter().map(|it| it.2.spawn_ms)));
    let (_, bytes, mut ours) = firsts.swap_remove(0);
    drop(firsts);
    println!(
        "{name}: {} routes; the first takes {first_ms:.1} ms and {:.1} MB",
        grid.queries.len(),
        bytes / 1e6
    );

    let mut others: Vec<_> = peers.iter().map(|peer| peer.1(grid)).collect();
    let mut all: Vec<&mut dyn Router> = vec![&mut ours];
    all.extend(others.iter_mut().map(|router| &mut **router as &mut dyn Router));
    let turns: Vec<Vec<_>> = (0..repeats)
        .map(|_| all.iter_mut().map(|router| grids::Verdict::of(grid, *router)).collect())
        .collect();
    let row = |row: usize| {
        grids::Verdict::with_time(turns[0][row], median(turns.iter().map(|turn| turn[row].mean_us)))
    };
    println!("  ours     {}", row(0));
    for ((peer, _), verdict) in peers.iter().zip((1..).map(row)) {
        println!("  {peer:8} {verdict}");
        match *peer {
            "polyanya" => at_least("Polyanya's time over ours", verdict.mean_us / row(0).mean_us, 1.0),
            _ => at_most("our turns over A*'s", (row(0).turns / verdict.turns).into(), 1.0),
        }
    }

    let wall = grid
        .cells()
        .filter(|&cell| grid.is_blocked(cell))
        .min_by_key(|cell| cell.distance_squared(grid.size / 2));
    let nowhere = [wall.unwrap_or_default(), IVec2::splat(60_000_000)];
    let lost_ms = median(
        grid.queries
            .iter()
            .map(|query| ms(|| nowhere.iter().for_each(|&to| _ = black_box(ours.route(query.0[0], to))))),
    );
    at_most("a goal that cannot be reached over an ordinary one", lost_ms * 500.0 / row(0).mean_us, 4.0);
    if name == "brc202d" {
        at_most("the first route over spawning and stepping the walls", first_ms / spawn_ms, 1.0);
        let edits = grid.queries.iter().step_by(10).flat_map(|query| {
            let wall = ours.app.world_mut().spawn(Ours::wall(query.0[1])).id();
            [true, false].map(|stands| {
                if !stands {
                    ours.app.world_mut().despawn(wall);
                }
                ours.app.update();
                ms(|| _ = black_box(ours.route(from, to)))
            })
        });
        at_most("the route after a wall comes or goes over the first", median(edits) / first_ms, 0.05);
    }
    if name == "arena2" {
        let tenfold: Vec<_> =
            (0..repeats).map(|_| first_route(&grid.repeated(10))).map(|it| (it.0, it.1)).collect();
        at_most(
            "the first route's time with ten times the walls",
            median(tenfold.iter().map(|it| it.0)) / first_ms,
            15.0,
        );
        at_most("its memory", tenfold[0].1 / bytes, 15.0);
        [false, true].into_iter().for_each(|jostle| chasers(grid, jostle, repeats));
    }
    row(0).is_clean()
}

/// 2,000 chase a hero who tours the grid.
fn chasers(grid: &Grid, jostle: bool, repeats: usize) {
    let run = |finds_routes: bool| {
        let (mut app, open) =
            (Ours::new(grid).app, grid.cells().filter(|&cell| !grid.is_blocked(cell)).collect::<Vec<_>>());
        let (world, shape) = (app.world_mut(), Shape::rectangle(12.0, 12.0));
        let mut tour = QuantizedMovement::new(Directions::eight(), 120.0);
        tour.follow_path(
            grid.queries.iter().rev().flat_map(|query| query.0).map(|cell| WorldPos(grids::centre(cell))),
        );
        let start = placed(tour.waypoints().next().unwrap_or_default().0);
        let hero = world
            .spawn((start, tour, SweptCollider::new(shape.clone()).with_layers(4, 1), Pathfinder::default()))
            .id();
        for &cell in open.iter().step_by(open.len() / 2000).take(2000) {
            let mut movement = QuantizedMovement::new(Directions::eight(), 80.0);
            movement.chase(hero, 20.0);
            let collider = SweptCollider::new(shape.clone()).with_layers(2, if jostle { 3 } else { 1 });
            let mut chaser = world.spawn((placed(grids::centre(cell)), movement, collider));
            if finds_routes {
                chaser.insert(Pathfinder::default());
            }
        }
        Timing::of(10, 600, || app.update())
    };
    let turns: Vec<_> = (0..repeats).map(|_| [true, false].map(run)).collect();
    let [ours, control] =
        [0, 1].map(|side| Timing::typical(&turns.iter().map(|turn| turn[side]).collect::<Vec<_>>()));
    println!(
        "  2,000 chasers that {} each other: {ours}; without Pathfinder {control}",
        if jostle { "meet" } else { "pass" }
    );
    at_most("our frame over the control's", ours.median_ms / control.median_ms, 2.0);
    at_most("99th-percentile step over the median", ours.spike, 3.0);
}
