//! Shares a step's moves out: bodies that can meet only walls need no common order, and run in parallel.

use bevy::prelude::*;

use super::{
    findings::Findings,
    layers::Filter,
    margins::Margins,
    moves::Move,
    report::Notice,
    runway::{Course, Runway},
    scene::Scene,
    slot::SlotId,
    solver::Solver,
    survey::{Prospect, Survey},
};
use crate::step::threads;

/// Enough moves to be worth a turn at the lock, and few enough to share out evenly.
const BATCH: usize = 64;
/// Fewer moves than this take less time than waking another thread does.
const WORTH_THREADS: usize = 384;

#[derive(Default)]
#[repr(align(128))]
struct Worker {
    solver: Solver,
    findings: Findings,
    /// For each of its notices, the rank and the slot of the body that it came from.
    sources: Vec<(u32, u32)>,
    runways: Vec<(SlotId, Runway)>,
}

/// Its memory is kept from step to step.
#[derive(Default)]
pub(super) struct Sweeper {
    /// The first solves the bodies that can meet each other. The others have a thread each.
    workers: Vec<Worker>,
    /// By move.
    prospects: Vec<Prospect>,
    /// A rank, and an index into the moves and then the rigged moves.
    shared: Vec<(u32, u32)>,
    /// A time's bits, a source, a worker and an index into its notices.
    order: Vec<(u32, (u32, u32), u32, u32)>,
}

impl Sweeper {
    pub fn sweep(&mut self, scene: &Scene) {
        let (moves, changeable) = (&scene.registry.moves, scene.registry.changeable_filter());
        let threads = threads::count(moves.len() >= WORTH_THREADS);
        self.workers.resize_with(self.workers.len().max(1 + threads), Worker::default);
        self.prospects.resize(moves.len(), Prospect::Unknown);
        let (first, workers) = self.workers[..=threads].split_at_mut(1);
        let Worker { solver, findings, .. } = &mut first[0];
        threads::share_after(
            || load_shared(scene, changeable, &mut self.shared, solver),
            workers,
            moves.chunks(BATCH).zip(self.prospects.chunks_mut(BATCH)),
            |worker, (moves, prospects)| {
                let sweeps = moves.iter().filter(|motion| motion.course != Course::Coasting);
                core::hint::black_box(
                    sweeps.map(|motion| scene.registry[motion.slot].form.warm()).sum::<f32>(),
                );
                for (motion, prospect) in moves.iter().zip(prospects) {
                    *prospect = worker.look_ahead(scene, motion, changeable);
                }
            },
        );
        if !self.shared.is_empty() {
            let prospect =
                |&(_, index): &(u32, u32)| self.prospects.get(index as usize).copied().unwrap_or_default();
            solver.solve_all(scene, self.shared.iter().map(prospect), findings);
        }
    }

    /// The notices of all the workers, in time order. Ties do not depend on which worker found what.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> {
        self.order.clear();
        for (worker, number) in self.workers.iter_mut().zip(0..) {
            let sources = worker.sources.drain(..).chain(core::iter::repeat((0, 0)));
            let notices = worker.findings.notices.iter().zip(sources).zip(0..);
            self.order.extend(
                notices.map(|((notice, source), index)| (notice.time().to_bits(), source, number, index)),
            );
        }
        self.order.sort_unstable();
        self.order
            .iter()
            .map(|&(.., worker, index)| self.workers[worker as usize].findings.notices[index as usize])
    }

    /// The runways that have been surveyed or given up.
    pub fn runways(&mut self) -> impl Iterator<Item = (SlotId, Runway)> {
        self.workers.iter_mut().flat_map(|worker| worker.runways.drain(..))
    }

    pub fn findings(&mut self) -> impl Iterator<Item = &mut Findings> {
        self.workers.iter_mut().map(|worker| &mut worker.findings)
    }
}

/// Loads the bodies that may meet a mover, in the order of their ranks.
fn load_shared(scene: &Scene, changeable: Filter, shared: &mut Vec<(u32, u32)>, solver: &mut Solver) {
    let registry = scene.registry;
    let plain = registry.moves.iter().map(|motion| &registry[motion.slot]).zip(0..);
    shared.clear();
    shared.extend(
        plain.filter(|(slot, _)| slot.filter.admits(changeable)).map(|(slot, index)| (slot.rank, index)),
    );
    let mut index = registry.moves.len() as u32;
    for rig in registry.rigs(0) {
        shared.push((registry[rig[0].motion.slot].rank, index));
        index += rig.len() as u32;
    }
    if shared.is_empty() {
        return;
    }
    shared.sort_unstable();
    solver.arrange(scene, shared.iter().map(|&(_, index)| index as usize));
}

impl Worker {
    /// Looks at what rests along a move, and solves it if it can meet nothing else.
    #[inline]
    fn look_ahead(&mut self, scene: &Scene, motion: &Move, changeable: Filter) -> Prospect {
        let slot = &scene.registry[motion.slot];
        let (runway, prospect) = match motion.course {
            Course::Coasting => return Prospect::Clear,
            Course::Landing => {
                let obstacle = slot.runway.only_obstacle(motion.to).filter(|&id| scene.registry[id].rests);
                (Runway::default(), obstacle.map_or(Prospect::Ahead, Prospect::Only))
            }
            _ if slot.may_touch => (Runway::default(), Prospect::Unknown),
            course => {
                let (path, margins) = (motion.path(), Margins::at(scene.tolerance, motion.from.at));
                Survey { slot, path, margins, is_steady: course == Course::Steady, left: None }
                    .run(scene.registry, 1.0)
            }
        };
        self.runways.push((motion.slot, runway));
        if prospect != Prospect::Clear && !slot.filter.admits(changeable) {
            self.solver.solve_alone(scene, motion, prospect, &mut self.findings);
            self.sources.resize(self.findings.notices.len(), (slot.rank, motion.slot));
        }
        prospect
    }
}
