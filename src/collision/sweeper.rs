//! Shares a step's moves out: bodies that can meet only walls need no common order, and run in parallel.

use bevy::prelude::*;

use super::{
    layers::Filter,
    margins::Margins,
    registry::Move,
    report::Notice,
    runway::{Course, Runway},
    slot::SlotId,
    solver::{Findings, Scene, Solver},
};
use crate::threads;

/// Enough moves to be worth a turn at the lock, and few enough to share out evenly.
const BATCH: usize = 64;
/// Fewer moves than this take less time than waking another thread does.
const WORTH_THREADS: usize = 384;

#[derive(Default)]
struct Worker {
    solver: Solver,
    /// For each of its notices, the rank and the slot of the body that it came from.
    sources: Vec<(u32, u32)>,
    runways: Vec<(SlotId, Runway)>,
}

/// Its memory is kept from step to step.
#[derive(Default)]
pub(super) struct Sweeper {
    /// The first solves the bodies that can meet each other. The others have a thread each.
    workers: Vec<Worker>,
    /// For each move, whether it meets nothing that rests.
    are_clear: Vec<bool>,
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
        self.are_clear.resize(moves.len(), false);
        let (first, workers) = self.workers[..=threads].split_at_mut(1);
        let solver = &mut first[0].solver;
        threads::share_after(
            || load_shared(scene, changeable, &mut self.shared, solver),
            workers,
            moves.chunks(BATCH).zip(self.are_clear.chunks_mut(BATCH)),
            |worker, (moves, are_clear)| {
                let sweeps = moves.iter().filter(|motion| motion.course != Course::Coasting);
                core::hint::black_box(
                    sweeps.map(|motion| scene.registry[motion.slot].form.warm()).sum::<f32>(),
                );
                for (motion, is_clear) in moves.iter().zip(are_clear) {
                    *is_clear = worker.look_ahead(scene, motion, changeable);
                }
            },
        );
        if !self.shared.is_empty() {
            let is_clear = |&(_, index): &(u32, u32)| self.are_clear.get(index as usize) == Some(&true);
            solver.solve_together(scene, self.shared.iter().map(is_clear));
        }
    }

    /// The notices of all the workers, in time order. Ties do not depend on which worker found what.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> {
        self.order.clear();
        for (worker, number) in self.workers.iter_mut().zip(0..) {
            let sources = worker.sources.drain(..).chain(core::iter::repeat((0, 0)));
            let notices = worker.solver.findings.notices.iter().zip(sources).zip(0..);
            self.order.extend(
                notices.map(|((notice, source), index)| (notice.time().to_bits(), source, number, index)),
            );
        }
        self.order.sort_unstable();
        self.order
            .iter()
            .map(|&(.., worker, index)| self.workers[worker as usize].solver.findings.notices[index as usize])
    }

    /// The runways that have been surveyed or given up.
    pub fn runways(&mut self) -> impl Iterator<Item = (SlotId, Runway)> {
        self.workers.iter_mut().flat_map(|worker| worker.runways.drain(..))
    }

    pub fn findings(&mut self) -> impl Iterator<Item = &mut Findings> {
        self.workers.iter_mut().map(|worker| &mut worker.solver.findings)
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
    for &(_, index) in &*shared {
        match (index as usize).checked_sub(registry.moves.len()) {
            None => solver.add(scene, &registry.moves[index as usize]),
            Some(first) => solver.add_rig(scene, registry.rigs(first).next().unwrap_or_default()),
        }
    }
    solver.arrange(scene);
}

impl Worker {
    /// Says whether a move meets nothing that rests. If it does, and can meet nothing else, solves it.
    #[inline]
    fn look_ahead(&mut self, scene: &Scene, motion: &Move, changeable: Filter) -> bool {
        let slot = &scene.registry[motion.slot];
        let is_clear = match motion.course {
            Course::Coasting => true,
            Course::Steady | Course::Veering if !slot.may_touch => {
                let (runway, is_clear) =
                    Runway::survey(scene.registry, motion, Margins::at(scene.tolerance, motion.from.at));
                self.runways.push((motion.slot, runway));
                is_clear
            }
            _ => {
                self.runways.push((motion.slot, Runway::default()));
                false
            }
        };
        if !is_clear && !slot.filter.admits(changeable) {
            self.solver.solve_alone(scene, motion, motion.course == Course::Landing);
            self.sources.resize(self.solver.findings.notices.len(), (slot.rank, motion.slot));
        }
        is_clear
    }
}
