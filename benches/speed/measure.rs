//! Times steps, and counts their memory.

use std::{alloc::System, fmt, time::Instant};

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

pub type Allocator = &'static StatsAlloc<System>;
/// A program that counts memory makes this its global allocator.
pub const ALLOCATOR: Allocator = &INSTRUMENTED_SYSTEM;

/// A number from the environment.
pub fn setting(name: &str) -> Option<usize> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

/// Bytes that Rust code holds now.
pub fn live_bytes() -> f64 {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

fn allocations() -> f64 {
    let stats = ALLOCATOR.stats();
    (stats.allocations + stats.reallocations) as f64
}

fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub median_ms: f64,
    /// The 99th-percentile step over the median.
    pub spike: f64,
    /// In the median step.
    pub allocations: f64,
}

impl Timing {
    /// Takes `warm` steps and times `timed` more, or as many as `STEPS` says.
    pub fn of(warm: usize, timed: usize, step: impl FnMut()) -> Self {
        Self::each(warm, timed, step).0
    }

    /// The same, with the milliseconds of each timed step.
    pub fn each(warm: usize, timed: usize, mut step: impl FnMut()) -> (Self, Vec<f64>) {
        let mut sample = |_| {
            let (allocated, start) = (allocations(), Instant::now());
            step();
            (start.elapsed().as_secs_f64() * 1e3, allocations() - allocated)
        };
        let samples: Vec<_> = (0..warm + setting("STEPS").unwrap_or(timed).max(1)).map(&mut sample).collect();
        let ms = |percent| percentile(samples[warm..].iter().map(|sample| sample.0), percent);
        let allocations = percentile(samples[warm..].iter().map(|sample| sample.1), 50);
        let each = samples[warm..].iter().map(|sample| sample.0).collect();
        (Self { median_ms: ms(50), spike: ms(99) / ms(50), allocations }, each)
    }

    /// The median of each figure over several repeats.
    pub fn typical(repeats: &[Self]) -> Self {
        let median = |figure: fn(&Self) -> f64| percentile(repeats.iter().map(figure), 50);
        Self {
            median_ms: median(|timing| timing.median_ms),
            spike: median(|timing| timing.spike),
            allocations: median(|timing| timing.allocations),
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:9.3} ms  p99 {:4.1}x", self.median_ms, self.spike)
    }
}

/// The slowest step of a run that has been repeated. Each step does the same work every time, so its least time is
/// the one with the least noise.
pub fn worst_ms(repeats: &[Vec<f64>]) -> f64 {
    let least = |step: usize| repeats.iter().map(|times| times[step]).fold(f64::MAX, f64::min);
    (0..repeats[0].len()).map(least).fold(0.0, f64::max)
}
