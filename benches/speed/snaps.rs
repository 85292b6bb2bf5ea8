//! Snapping to the nearest direction beside snapping by rounding.

use std::{hint::black_box, time::Instant};

use bevy::prelude::*;
use bevy_topdown::prelude::Directions;

/// Prints the time of a snap for each rounded set of the manual, and for the even set of the same count.
pub fn run() {
    let mut rng = fastrand::Rng::with_seed(7);
    let vectors: Vec<_> = (0..20_000).map(|_| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * 1000.0).collect();
    // The least of many short runs, as a snap is too quick for anything else to matter but noise.
    let nanoseconds = |snap: &dyn Fn(Vec2) -> Option<Dir2>| {
        let run = |_| {
            let start = Instant::now();
            vectors.iter().for_each(|&vector| _ = black_box(snap(vector)));
            start.elapsed().as_secs_f64() * 1e9 / vectors.len() as f64
        };
        (0..100).map(run).fold(f64::INFINITY, f64::min)
    };
    println!("snaps: a random vector to a set of directions, beside atan2, rounding, sine and cosine");
    for k in [2.0 / 3.0, 1.0, 2.0, 3.0, 4.0, 5.0, 8.0] {
        let rounded = Directions::rounded(k).unwrap();
        let count = rounded.as_slice().len();
        let (even, sector) = (Directions::even(count).unwrap(), std::f32::consts::TAU / count as f32);
        let by_angle =
            |v: Vec2| Some(Rot2::radians((ops::atan2(v.y, v.x) / sector).round() * sector) * Dir2::X);
        let [rounded, even, by_angle] =
            [nanoseconds(&|v| rounded.snap(v)), nanoseconds(&|v| even.snap(v)), nanoseconds(&by_angle)];
        println!(
            "  k {k:4.2}  {count:2} directions  rounded {rounded:4.1} ns  even {even:4.1} ns  atan2 {by_angle:4.1} ns"
        );
    }
}
