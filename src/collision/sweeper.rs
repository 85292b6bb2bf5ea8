//! Shares a step's moves out: bodies that can meet only walls need no common order, and run in parallel.

use std::sync::{Mutex, PoisonError};

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};

use super::{
    layers::Filter,
    margins::Margins,
    registry::Move,
    report::Notice,
    runway::{Course, Runway},
    slot::SlotId,
    solver::{Findings, Scene, Solver},
};

/// Enough moves to be worth a turn at the lock, and few enough to share out evenly.
const BATCH: usize = 64;
/// Fewer moves than this take less time than waking another thread does.
const WORTH_THREADS: usize = 384;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Outlook {
    /// It can meet only walls, and has been solved.
    #[default]
    Done,
    /// It can meet movers, but meets nothing that rests on its planned path.
    Clear,
    Disturbed,
}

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
    outlooks: Vec<Outlook>,
    /// A rank, and an index into the moves and then the rigged moves.
    shared: Vec<(u32, u32)>,
    /// A time's bits, a source, a worker and an index into its notices.
    order: Vec<(u32, (u32, u32), u32, u32)>,
}

impl Sweeper {
    pub fn sweep(&mut self, scene: &Scene) {
        let moves = &scene.registry.moves;
        let pool = ComputeTaskPool::get_or_init(TaskPool::default);
        let threads = if moves.len() < WORTH_THREADS { 1 } else { pool.thread_num() + 1 };
        self.workers.resize_with(self.workers.len().max(1 + threads), Worker::default);
        self.outlooks.clear();
        self.outlooks.resize(moves.len(), Outlook::Done);

        let batches = Mutex::new(moves.chunks(BATCH).zip(self.outlooks.chunks_mut(BATCH)));
        let changeable = scene.registry.changeable_filter();
        let work = |worker: &mut Worker| {
            while let Some((moves, outlooks)) =
                { batches.lock().unwrap_or_else(PoisonError::into_inner).next() }
            {
                let sweeps = moves.iter().filter(|motion| motion.course != Course::Coasting);
                core::hint::black_box(
                    sweeps.map(|motion| scene.registry[motion.slot].form.warm()).sum::<f32>(),
                );
                for (motion, outlook) in moves.iter().zip(outlooks) {
                    *outlook = worker.look_ahead(scene, motion, changeable);
                }
            }
        };
        match &mut self.workers[1..=threads] {
            [own] => work(own),
            [own, others @ ..] => {
                _ = pool.scope(|scope| {
                    for worker in others {
                        scope.spawn(async { work(worker) });
                    }
                    work(own);
                })
            }
            [] => {}
        }
        self.solve_shared(scene);
    }

    fn solve_shared(&mut self, scene: &Scene) {
        let (registry, solver) = (scene.registry, &mut self.workers[0].solver);
        let rank = |motion: &Move| registry[motion.slot].rank;
        let plain = registry
            .moves
            .iter()
            .zip(&self.outlooks)
            .zip(0..)
            .filter(|((_, outlook), _)| **outlook != Outlook::Done);
        self.shared.clear();
        self.shared.extend(plain.map(|((motion, _), index)| (rank(motion), index)));
        let mut index = registry.moves.len() as u32;
        for rig in registry.rigs(0) {
            self.shared.push((rank(&rig[0].motion), index));
            index += rig.len() as u32;
        }
        if self.shared.is_empty() {
            return;
        }
        self.shared.sort_unstable();
        for &(_, index) in &self.shared {
            let index = index as usize;
            match registry.moves.get(index) {
                Some(motion) => solver.add(scene, motion, self.outlooks[index] == Outlook::Clear),
                None => solver
                    .add_rig(scene, registry.rigs(index - registry.moves.len()).next().unwrap_or_default()),
            }
        }
        solver.solve_together(scene);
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

impl Worker {
    #[inline]
    fn look_ahead(&mut self, scene: &Scene, motion: &Move, changeable: Filter) -> Outlook {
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
        if slot.filter.admits(changeable) {
            return if is_clear { Outlook::Clear } else { Outlook::Disturbed };
        }
        if !is_clear {
            self.solver.solve_alone(scene, motion, motion.course == Course::Landing);
            self.sources.resize(self.solver.findings.notices.len(), (slot.rank, motion.slot));
        }
        Outlook::Done
    }
}
