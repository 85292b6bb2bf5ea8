//! Picks rows and engines from the command line and the environment, and runs them.

use std::process::ExitCode;

use bevy_topdown::Hit;

use super::{
    crowds,
    engines::{self, Engine},
    judge::Outcome,
    loads::{LOADS, Load},
    measure::{Timing, live_bytes, setting, worst_ms},
    navigation::{self, CrowdPeer, RoutePeer},
    pairs::{self, Sweeper},
    scene::{self, Scene},
    targets::{Figures, at_most},
};

const USAGE: &str = "\
Name rows, or the groups `scenes`, `crowds` and `loads`. With no name, every row runs.
  SEED=7          changes the scenes
  REPEATS=3       the engines take turns this many times, and the median is shown
  STEPS=1000      times this many steps, to give a profiler more to see
  SIDE=1000       is the side of the larger map in the row `maps`, in cells
  GRIDS=folder    has the Moving AI grids for the row `routes`
  ENGINES=ours    runs only these, of: ours,bare,control,box2d,rapier,parry,avian,orca,polyanya,astar";

#[derive(Clone, Copy)]
pub struct Contender {
    /// Set-ups of one engine share the part before a dash.
    pub name: &'static str,
    /// Whether it takes every turn. The slow ones, which no target rests on, take only the first.
    pub repeated: bool,
    /// `None` for a scene that it sits out.
    pub start: fn(&Scene) -> Option<Box<dyn Engine>>,
}

/// The other engines that a run has.
#[derive(Default)]
pub struct Peers<'a> {
    pub engines: &'a [Contender],
    pub sweepers: &'a [Sweeper],
    pub orca: Option<CrowdPeer>,
    pub routers: &'a [RoutePeer],
}

const OURS: Contender =
    Contender { name: "ours", repeated: true, start: |s| Some(Box::new(engines::ours(s))) };
const BARE: Contender =
    Contender { name: "bare", repeated: true, start: |s| Some(Box::new(engines::bare(s))) };

fn is_chosen(name: &str) -> bool {
    let engine = name.split('-').next();
    std::env::var("ENGINES").map_or(true, |list| list.split(',').any(|chosen| Some(chosen) == engine))
}

/// Fails when this crate gets something wrong. A missed speed target is printed, as timing is noisy.
pub fn run(Peers { engines: peers, sweepers, orca, routers }: Peers) -> ExitCode {
    // Cargo passes `--bench`.
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let names: Vec<_> = scene::NAMES
        .into_iter()
        .chain(crowds::NAMES)
        .chain(["pairs", "snaps", "routes"])
        .chain(cfg!(feature = "maps").then_some("maps"))
        .chain(LOADS.map(|load| load.name))
        .collect();
    if let Some(word) =
        asked.iter().find(|w| !names.iter().chain(&["scenes", "crowds", "loads"]).any(|name| name == w))
    {
        eprintln!("No row is named {word}. The rows: {}.\n{USAGE}", names.join(", "));
        return ExitCode::FAILURE;
    }
    let is_asked =
        |name: &str, group: &str| asked.is_empty() || asked.iter().any(|word| word == name || word == group);
    let (seed, repeats) = (setting("SEED").unwrap_or(7) as u64, setting("REPEATS").unwrap_or(3).max(1));
    let contenders: Vec<_> =
        [OURS, BARE].iter().chain(peers).copied().filter(|c| is_chosen(c.name)).collect();
    let sweepers: Vec<_> =
        [pairs::OURS].iter().chain(sweepers).copied().filter(|s| is_chosen(s.name)).collect();

    let (mut all_right, mut added_ms_in_bullets) = (true, None);
    for name in scene::NAMES.into_iter().filter(|name| is_asked(name, "scenes")) {
        let (is_clean, figures) = run_scene(&Scene::named(name, seed), &contenders, repeats);
        all_right &= is_clean;
        if let Some(figures) = figures {
            figures.report(name, added_ms_in_bullets);
            if name == "bullets" {
                added_ms_in_bullets = Some(figures.added_ms());
            }
        }
    }
    if is_asked("snaps", "snaps") {
        super::snaps::run();
    }
    if is_asked("pairs", "pairs") {
        all_right &= pairs::run(&sweepers, repeats);
    }
    for name in crowds::NAMES.into_iter().filter(|name| is_asked(name, "crowds")) {
        all_right &= navigation::crowd(name, orca.filter(|_| is_chosen("orca")), seed, repeats);
    }
    if is_asked("routes", "routes") {
        let routers: Vec<_> = routers.iter().copied().filter(|router| is_chosen(router.0)).collect();
        for (name, grid) in navigation::grids() {
            all_right &= navigation::routes(&name, &grid, &routers, repeats);
        }
    }
    #[cfg(feature = "maps")]
    if is_asked("maps", "maps") {
        super::maps::run();
    }
    for load in LOADS.iter().filter(|load| is_asked(load.name, "loads")) {
        run_load(load, seed, repeats);
    }
    if all_right { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// What one engine made of a scene.
#[derive(Default)]
struct Row {
    timings: Vec<Timing>,
    bytes: f64,
    outcome: Option<Outcome>,
}

impl Row {
    fn take_turn(&mut self, contender: &Contender, scene: &Scene) {
        let bytes_before = live_bytes();
        let Some(mut engine) = (contender.start)(scene) else { return };
        self.timings.push(Timing::of(scene.warm_steps, scene.timed_steps, || engine.step()));
        self.bytes = live_bytes() - bytes_before;
        if self.outcome.is_none() && contender.name != BARE.name {
            let before = engine.movers();
            engine.step();
            self.outcome = Some(Outcome::of(scene, &before, &engine.movers()));
        }
    }
}

fn run_scene(scene: &Scene, contenders: &[Contender], repeats: usize) -> (bool, Option<Figures>) {
    println!("{}: {} movers, {} walls", scene.name, scene.movers.len(), scene.walls.len());
    let mut rows: Vec<_> = contenders.iter().map(|contender| (contender, Row::default())).collect();
    for repeat in 0..repeats {
        for (contender, row) in rows.iter_mut().filter(|(contender, _)| contender.repeated || repeat == 0) {
            row.take_turn(contender, scene);
        }
    }
    rows.retain(|(_, row)| !row.timings.is_empty());
    for (contender, row) in &rows {
        let outcome = row.outcome.as_ref().map_or(String::new(), Outcome::to_string);
        println!("  {:8} {}  {outcome}", contender.name, Timing::typical(&row.timings));
    }

    let of = |engine: &'static str| {
        rows.iter().filter(move |row| row.0.name.starts_with(engine)).map(|row| &row.1)
    };
    let is_clean = of(OURS.name).flat_map(|row| &row.outcome).all(|outcome| outcome.is_clean(scene));
    if !is_clean {
        println!("  WRONG  the judge does not pass our run");
    }
    let figures = of(OURS.name).zip(of(BARE.name)).next().map(|(ours, bare)| Figures {
        ours: Timing::typical(&ours.timings),
        bare: Timing::typical(&bare.timings),
        box2d_ms: of("box2d").map(|row| Timing::typical(&row.timings).median_ms).reduce(f64::min),
        bytes_a_mover: (ours.bytes - bare.bytes) / scene.movers.len() as f64,
    });
    (is_clean, figures)
}

fn run_load(load: &Load, seed: u64, repeats: usize) {
    println!("{}: {}", load.name, load.what);
    let sides = [(true, "ours", ""), (false, "control", load.control)];
    let mut rows: Vec<_> =
        sides.iter().filter(|side| is_chosen(side.1)).map(|side| (side, Vec::new(), Vec::new(), 0)).collect();
    for _ in 0..repeats {
        for ((loaded, ..), timings, times, hits_a_step) in &mut rows {
            let (mut app, mut steps) = ((load.start)(*loaded, seed), 0);
            let (mut cursor, mut hits) = (bevy::ecs::message::MessageCursor::<Hit>::default(), 0);
            let (timing, each) = Timing::each(load.steps[0], load.steps[1], || {
                app.update();
                hits += app.world().get_resource().map_or(0, |messages| cursor.read(messages).count());
                steps += 1;
            });
            timings.push(timing);
            times.push(each);
            *hits_a_step = hits / steps;
        }
    }
    for ((_, name, note), timings, times, hits) in &rows {
        let (timing, worst) = (Timing::typical(timings), worst_ms(times));
        println!(
            "  {name:8} {timing}  worst {worst:.3} ms  {hits} hits, {} allocations a step  {note}",
            timing.allocations
        );
    }
    if let [ours, control] = rows.as_slice() {
        let ratio = Timing::typical(&ours.1).median_ms / Timing::typical(&control.1).median_ms;
        match load.target {
            Some(target) => at_most("our frame over the control's", ratio, target),
            None => println!("  our frame over the control's: {ratio:.2}"),
        }
        if let Some(target) = load.target.filter(|_| load.bounds_worst) {
            at_most("our worst frame over the control's", worst_ms(&ours.2) / worst_ms(&control.2), target);
        }
    }
}
