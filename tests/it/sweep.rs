//! Shapes, and the sweep of one pair of them.

mod ladder;
mod lattice;
mod outlines;
mod sampling;
mod situations;

use bevy_topdown::geometry::{Impact, Motion, sweep};
use yardstick::scorer;

use crate::xy::Xy;

fn moving(from: impl Xy, by: impl Xy) -> Motion {
    Motion::new(from.xy(), by.xy())
}

fn resting(at: impl Xy) -> Motion {
    moving(at, (0, 0))
}

#[track_caller]
fn assert_impact(impact: Option<Impact>, time: f32, normal: impl Xy) {
    let impact = impact.expect("an impact");
    let is_right =
        (impact.time - time).abs() < 2e-5 && impact.normal.distance(normal.xy().normalize()) < 0.01;
    assert!(is_right, "{impact:?}, not at {time} with normal {}", normal.xy());
}

/// Asserts that every case is right when it is swept in the way given.
fn assert_cases(answer: impl Fn(&scorer::Case) -> Option<scorer::Answer>) {
    let cases: Vec<_> = scorer::families().into_values().flatten().collect();
    let faults: Vec<_> = (cases.iter().map(|case| (case, answer(case))))
        .filter_map(|(case, answer)| {
            Some(format!("{}: {answer:?} in {case:?}", case.fault(answer.as_ref())?))
        })
        .collect();
    assert_eq!(cases.len(), 540);
    assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults[..faults.len().min(3)].join("\n"));
}

#[test]
fn every_exact_case_is_right() {
    assert_cases(|case| {
        sweep(&case.a.shape(), case.a.motion(), &case.b.shape(), case.b.motion()).map(Into::into)
    });
}

#[test]
fn every_exact_case_is_right_from_the_other_side() {
    assert_cases(|case| {
        let impact = sweep(&case.b.shape(), case.b.motion(), &case.a.shape(), case.a.motion())?;
        Some(scorer::Answer { normal: -*impact.normal, ..impact.into() })
    });
}
