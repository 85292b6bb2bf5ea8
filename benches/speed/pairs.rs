//! Times and scores the sweep of one pair of shapes, a family of cases at a time.

use std::{hint::black_box, time::Instant};

use bevy_topdown::geometry::sweep;

use super::{
    scorer::{Answer, Case, families},
    targets::at_least,
};

/// A case with its shapes built, ready to be swept.
pub type Posed = Box<dyn Fn() -> Option<Answer>>;

#[derive(Clone, Copy)]
pub struct Sweeper {
    pub name: &'static str,
    /// `None` where the library cannot express the case.
    pub pose: fn(&Case) -> Option<Posed>,
}

pub const OURS: Sweeper = Sweeper {
    name: "ours",
    pose: |case| {
        let (a, motion_a, b, motion_b) = (case.a.shape(), case.a.motion(), case.b.shape(), case.b.motion());
        Some(Box::new(move || sweep(&a, motion_a, &b, motion_b).map(Answer::from)))
    },
};

fn nanoseconds_each(posed: &[Posed]) -> f64 {
    const PASSES: usize = 10;
    let start = Instant::now();
    for sweep in (0..PASSES).flat_map(|_| posed) {
        black_box(black_box(sweep)());
    }
    start.elapsed().as_nanos() as f64 / (PASSES * posed.len()) as f64
}

/// Prints a row a family. Returns whether this crate got every case right.
pub fn run(sweepers: &[Sweeper], repeats: usize) -> bool {
    let mut all_right = true;
    for (family, cases) in families() {
        let mut rows: Vec<(&str, Vec<Posed>, f64)> = sweepers
            .iter()
            .filter_map(|s| Some((s.name, cases.iter().map(s.pose).collect::<Option<_>>()?, f64::MAX)))
            .collect();
        // A pass is so short that the fastest of many is the one that nothing disturbed.
        for _ in 0..15 * repeats {
            for (_, posed, fastest) in &mut rows {
                *fastest = fastest.min(nanoseconds_each(posed));
            }
        }
        print!("{family:18}");
        for (name, posed, ns) in &rows {
            let wrong =
                cases.iter().zip(posed).filter_map(|(case, sweep)| case.fault(sweep().as_ref())).count();
            print!("  {name} {ns:5.0} ns, {wrong:2} wrong");
            all_right &= *name != OURS.name || wrong == 0;
        }
        println!();
        let fastest =
            |ours| rows.iter().filter(|row| (row.0 == OURS.name) == ours).map(|row| row.2).reduce(f64::min);
        if let Some((ours, peer)) = fastest(true).zip(fastest(false)) {
            at_least(
                "the fastest peer over ours",
                peer / ours,
                if family == "convex-convex" { 3.0 } else { 1.0 },
            );
        }
    }
    all_right
}
