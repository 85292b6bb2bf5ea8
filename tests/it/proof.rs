//! Promises that hold of any world: checked on random ones, and on one that is replayed bit for bit.
//!
//! `TOPDOWN_EFFORT=100` tries a hundred times as much, and `TOPDOWN_SEED=7` repeats one trial.

mod all_pairs;
mod arena;
mod determinism;
mod invariants;
mod memory;
mod moment;
mod own_process;
mod replay;
mod runways;
mod saving;
mod worlds;
