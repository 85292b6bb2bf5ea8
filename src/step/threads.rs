//! Sharing work between the calling thread and Bevy's compute pool.
//!
//! A system that uses this should run on the main thread, which would otherwise only wait. Bevy's own `par_iter`
//! leaves that thread out, and so uses one core of two.

use std::sync::{Mutex, PoisonError};

use bevy::tasks::{ComputeTaskPool, TaskPool};

/// A parameter that keeps a system on the main thread. A step's systems run one after another, so each that ran on the
/// pool would only add the time that it takes to wake a thread and to wake this one again.
pub(crate) type OnMainThread = bevy::ecs::system::NonSendMarker;

/// How many threads to share work between. `is_worth_it` if it takes longer than waking a thread does.
pub(crate) fn count(is_worth_it: bool) -> usize {
    if is_worth_it { ComputeTaskPool::get_or_init(TaskPool::default).thread_num() + 1 } else { 1 }
}

/// [`share_between`], where this thread does `first` before it joins in.
pub(crate) fn share_after<W: Send, B>(
    first: impl FnOnce(),
    workers: &mut [W],
    batches: impl Iterator<Item = B> + Send,
    work: impl Fn(&mut W, B) + Sync,
) {
    let batches = Mutex::new(batches);
    let take_turns = |worker: &mut W| {
        while let Some(batch) = { batches.lock().unwrap_or_else(PoisonError::into_inner).next() } {
            work(worker, batch);
        }
    };
    let Some((own, others)) = workers.split_first_mut() else { return };
    if others.is_empty() {
        first();
        return take_turns(own);
    }
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        for worker in others {
            scope.spawn(async { take_turns(worker) });
        }
        first();
        take_turns(own);
    });
}

/// Has each worker take batches until none is left, the first of them on this thread.
///
/// Align a worker that is written often to 128 bytes, so that no two threads write to one cache line.
pub(crate) fn share_between<W: Send, B>(
    workers: &mut [W],
    batches: impl Iterator<Item = B> + Send,
    work: impl Fn(&mut W, B) + Sync,
) {
    share_after(|| {}, workers, batches, work);
}

/// Does each batch on one of this many threads.
pub(crate) fn share<B>(threads: usize, batches: impl Iterator<Item = B> + Send, work: impl Fn(B) + Sync) {
    share_between(&mut vec![(); threads], batches, |(), batch| work(batch));
}
