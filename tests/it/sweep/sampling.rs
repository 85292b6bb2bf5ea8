//! Sweeps of rounded, rotated and turning shapes, against distances measured all along the way.

use bevy::{math::DVec2, prelude::*};
use bevy_topdown::geometry::{Impact, Motion, Shape, sweep};

use crate::{
    dice::{Dice, ensure, for_seeds},
    figure::Figure,
};

const REACH: f32 = 20.0;

#[derive(Debug)]
struct Flight {
    shape: Shape,
    at: Vec2,
    by: Vec2,
    angle: f32,
    turn: f32,
}

impl Flight {
    fn random(dice: &mut Dice, origin: Vec2, most_turn: f32) -> Self {
        let at = dice.within(45.0);
        let by = if dice.one_in(4) { Vec2::ZERO } else { (dice.within(25.0) - at) * dice.range(0.0, 3.0) };
        let turn = if dice.one_in(4) { 0.0 } else { dice.range(-most_turn, most_turn) };
        Self { shape: dice.shape(REACH), at: origin + at, by, angle: dice.angle(), turn }
    }

    fn motion(&self) -> Motion {
        Motion::new(self.at, self.by).rotated(Rot2::radians(self.angle)).turning(self.turn)
    }

    fn figure(&self, time: f64, shift: DVec2) -> Figure {
        let at = self.at.as_dvec2() + self.by.as_dvec2() * time + shift;
        Figure::new(&self.shape, at, f64::from(self.angle) + f64::from(self.turn) * time)
    }
}

/// Checks that nothing pressed in by more than `slack` before the impact, and that the impact is a real touch.
fn check(a: &Flight, b: &Flight, impact: Option<Impact>, slack: f64) -> Result<(), String> {
    let gap = |time, shift| a.figure(time, shift).gap(&b.figure(time, DVec2::ZERO));
    let fastest = f64::from(a.by.distance(b.by) + (a.turn.abs() + b.turn.abs()) * REACH).max(1e-9);
    let (mut time, end) = (0.0, impact.map_or(1.0, |impact| impact.time.into()));
    ensure!((0.0..=1.0).contains(&end), "the time is out of range");
    while time < end {
        let gap = gap(time, DVec2::ZERO);
        ensure!(gap >= -slack, "they were {} deep at {time}", -gap);
        // No point moves faster than `fastest`, so no overlap fits between two samples.
        time += (gap + 2.0 * slack) / fastest;
    }
    let Some(impact) = impact else { return Ok(()) };
    let (gap_then, normal) = (gap(end, DVec2::ZERO), impact.normal.as_dvec2());
    let figures = [a, b].map(|flight| flight.figure(end, DVec2::ZERO));
    ensure!(gap_then <= slack, "they are {gap_then} apart");
    ensure!(end == 0.0 || gap_then >= -slack, "they are {} deep", -gap_then);
    if end > 0.0 {
        let off = figures.each_ref().map(|figure| figure.gap(&Figure::point(impact.point)));
        ensure!(off.iter().all(|off| off.abs() <= 5.0 * slack), "the point is {off:?} from the shapes");
    }
    if figures.iter().all(Figure::is_convex) {
        let freed = gap(end, normal * (1.0 - gap_then));
        ensure!(freed >= 0.98 - slack, "the way out along the normal opens {freed}, not 1");
    }
    Ok(())
}

fn sweep_at_random(quick: u64, most_turn: f32, slack: f64) {
    let (mut tried, mut hits) = (0, 0);
    for_seeds(quick, |dice| {
        let far = dice.pick(&[0.0, 0.0, 8_000.0, 100_000.0]);
        let origin = dice.direction() * far;
        let (a, b) = (Flight::random(dice, origin, most_turn), Flight::random(dice, origin, most_turn));
        let impact = sweep(&a.shape, a.motion(), &b.shape, b.motion());
        tried += 1;
        hits += usize::from(impact.is_some_and(|impact| impact.time > 0.0));
        check(&a, &b, impact, slack + 4e-8 * f64::from(far))
            .map_err(|fault| format!("{fault}: {impact:?} for {a:?} and {b:?}"))
    });
    assert!(tried == 1 || hits > tried / 5, "only {hits} of {tried} hit");
}

#[test]
fn straight_sweeps_stop_at_the_first_touch() {
    sweep_at_random(3_000, 0.0, 0.005);
}

#[test]
fn turning_sweeps_stop_at_the_first_touch() {
    sweep_at_random(2_000, 3.2, 0.02);
}

#[test]
fn sweeps_of_several_whole_turns_stop_at_the_first_touch() {
    sweep_at_random(300, 30.0, 0.02);
}

#[test]
fn turning_segment_never_skips_a_point() {
    for_seeds(40_000, |dice| {
        let (length, turn, share) = (dice.range(1.0, 500.0), dice.angle(), dice.range(0.01, 0.99));
        let (pivot, angle) = (dice.within(100.0), dice.angle());
        let point = pivot + Vec2::from_angle(angle + turn * share) * length * dice.range(0.5, 0.99);
        // Within rounding of where the blade starts, the point is on neither side of it.
        if (turn * share * length).abs() < 2e-6 * length.max(100.0) {
            return Ok(());
        }
        let swing = Motion::new(pivot, Vec2::ZERO).rotated(Rot2::radians(angle)).turning(turn);
        let blade = Shape::segment(Vec2::ZERO, Vec2::X * length);
        let impact = sweep(&blade, swing, &Shape::point(), Motion::new(point, Vec2::ZERO));
        let is_right = impact.is_some_and(|impact| ((impact.time - share) * turn * length).abs() < 0.05);
        ensure!(is_right, "{impact:?}, not at {share} of {turn} with a length of {length}");
        Ok(())
    });
}
