//! The sweep against the brute-force ladder in whole numbers, with no rounding at all.
//!
//! The lattice is so small that shared corners, parallel faces and exact brushes are the common case.

use bevy::{math::I64Vec2, prelude::*};
use bevy_topdown::geometry::{Motion, Shape, sweep};

use crate::dice::{Dice, ensure, for_seeds};

/// A time as a fraction with a positive denominator.
#[derive(Clone, Copy, Debug)]
struct Time(i64, i64);

impl Time {
    fn value(self) -> f64 {
        self.0 as f64 / self.1 as f64
    }

    fn midway_to(self, later: Self) -> Self {
        Self(self.0 * later.1 + later.0 * self.1, 2 * self.1 * later.1)
    }
}

/// A point, a segment, or a polygon that all of its vertices can see `at` from.
#[derive(Debug)]
struct Outline {
    points: Vec<I64Vec2>,
    at: I64Vec2,
    by: I64Vec2,
}

impl Outline {
    fn random(dice: &mut Dice) -> Self {
        const SPOKES: [(i64, i64); 8] =
            [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
        let mut points: Vec<I64Vec2> = match dice.below(6) {
            0 => vec![I64Vec2::ZERO],
            1 => vec![I64Vec2::ZERO, I64Vec2::from(dice.pick(&SPOKES)) * dice.pick(&[1, 2, 4])],
            2 => {
                let half = I64Vec2::new(dice.pick(&[1, 2, 3]), dice.pick(&[1, 2]));
                SPOKES.iter().skip(1).step_by(2).map(|&spoke| half * I64Vec2::from(spoke)).collect()
            }
            // Two spokes in a row may go, which leaves less than half a turn between the rest.
            _ => (SPOKES.iter().enumerate())
                .map(|(i, &spoke)| {
                    I64Vec2::from(spoke) * dice.pick(&[1, 2, 2, 3, 0, 0, 0][..if i % 3 == 0 { 4 } else { 7 }])
                })
                .filter(|&point| point != I64Vec2::ZERO)
                .collect(),
        };
        if points.len() > 2 && dice.one_in(2) {
            points.reverse();
        }
        let by = match dice.below(3) {
            0 => I64Vec2::ZERO,
            1 => I64Vec2::from(dice.pick(&SPOKES)) * dice.pick(&[3, 8, 16]),
            _ => dice.lattice(12).as_i64vec2(),
        };
        Self { points, at: dice.lattice(4).as_i64vec2(), by }
    }

    fn shape(&self, scale: f32) -> Shape {
        match *self.points.iter().map(|point| point.as_vec2() * scale).collect::<Vec<_>>() {
            [_] => Shape::point(),
            [a, b] => Shape::segment(a, b),
            ref outline => Shape::polygon(outline.iter().copied()).unwrap(),
        }
    }

    fn is_solid(&self) -> bool {
        self.points.len() > 2
    }

    fn edges(&self) -> impl Iterator<Item = (I64Vec2, I64Vec2)> {
        self.points.iter().copied().zip(self.points.iter().copied().cycle().skip(1))
    }

    /// Triangles that make up a polygon, or else the outline itself, in units of one over the denominator.
    fn parts(&self, time: Time) -> Vec<[I64Vec2; 3]> {
        let place = |point: I64Vec2| (self.at + point) * time.1 + self.by * time.0;
        self.edges()
            .map(|(a, b)| [a, b, if self.is_solid() { I64Vec2::ZERO } else { b }].map(place))
            .collect()
    }
}

/// Every time at which a vertex of one arrives on the line of an edge of the other, or passes its end.
fn ladder(a: &Outline, b: &Outline) -> Vec<Time> {
    let mut times = vec![Time(0, 1), Time(1, 1)];
    for (a, b) in [(a, b), (b, a)] {
        let by = a.by - b.by;
        for (vertex, (from, to)) in a.points.iter().flat_map(|&v| b.edges().map(move |edge| (v, edge))) {
            let offset = b.at + from - a.at - vertex;
            let axis = if (to - from).perp_dot(by) == 0 { by } else { (to - from).perp() };
            let (distance, speed) = (offset.dot(axis), by.dot(axis));
            if speed != 0 && (0..=speed.abs()).contains(&(distance * speed.signum())) {
                times.push(Time(distance.abs(), speed.abs()));
            }
        }
    }
    times.sort_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)));
    times.dedup_by(|a, b| a.0 * b.1 == b.0 * a.1);
    times
}

/// Negative where the two press into each other, zero where they only touch, positive where they are apart.
fn separation(a: &Outline, b: &Outline, time: Time) -> i64 {
    let between = |a: &[I64Vec2; 3], b: &[I64Vec2; 3]| {
        let least = |part: &[I64Vec2; 3], axis| part.iter().map(|v| v.dot(axis)).min().unwrap();
        let normals = (0..3).flat_map(|i| [a, b].map(|part| ((part[(i + 1) % 3] - part[i]) / time.1).perp()));
        let axes = normals.chain([I64Vec2::X, I64Vec2::Y]).filter(|&axis| axis != I64Vec2::ZERO);
        axes.flat_map(|axis| [axis, -axis]).map(|axis| least(a, axis) + least(b, -axis)).max().unwrap()
    };
    let others = b.parts(time);
    a.parts(time).iter().flat_map(|a| others.iter().map(move |b| between(a, b))).min().unwrap()
}

/// The earliest and the latest that the impact may be. `None` stands for no impact.
fn expected(a: &Outline, b: &Outline) -> [Option<f64>; 2] {
    let times = ladder(a, b);
    let pressed = times.windows(2).find(|t| separation(a, b, t[0].midway_to(t[1])) < 0).map(|t| t[0].value());
    let parts_at_once = separation(a, b, times[0].midway_to(times[1])) > 0;
    let mut arrivals = times.iter().skip(parts_at_once.into());
    let touched = arrivals.find(|&&time| separation(a, b, time) <= 0).map(|time| time.value());
    let ends_in_touch = (separation(a, b, Time(1, 1)) == 0 && a.by != b.by).then_some(1.0);
    match (a.is_solid() && b.is_solid(), touched) {
        // A touch at the very end may count or not: whether it presses in is for the next step to see.
        (true, _) => [pressed.or(ends_in_touch), pressed],
        // Something thin that starts in touch may arrive at another edge before it presses in.
        (false, Some(0.0)) => [Some(0.0), pressed],
        (false, _) => [touched, touched],
    }
}

#[test]
fn sweep_agrees_with_the_exact_ladder() {
    let mut tally = [0; 3];
    for_seeds(12_000, |dice| {
        let (a, b) = (Outline::random(dice), Outline::random(dice));
        // Each product is exact, so the answer is the same at every scale and place.
        let (scale, origin) =
            dice.pick(&[(1.0, 0.0), (16.0, 0.0), (0.03125, 0.0), (7.0, 8_000.0), (3.0, -1e5)]);
        let motion = |o: &Outline| Motion::new(o.at.as_vec2() * scale + origin, o.by.as_vec2() * scale);
        let impact = sweep(&a.shape(scale), motion(&a), &b.shape(scale), motion(&b));
        let [earliest, latest] = expected(&a, &b).map(|time| time.unwrap_or(f64::INFINITY));
        let time = impact.map_or(f64::INFINITY, |impact| impact.time.into());
        // Under 0.01 units of travel at every scale, as for the exact cases.
        let slack = 5e-4 / (a.by - b.by).as_dvec2().length().max(1.0);
        tally[usize::from(latest > 0.0) + usize::from(latest > 1.0)] += 1;
        ensure!(
            earliest - slack <= time && time <= latest + slack,
            "{impact:?}, not in {earliest}..={latest}, for {a:?} and {b:?} at scale {scale}"
        );
        let closing =
            impact.filter(|impact| impact.time > 0.0).map(|i| i.normal.dot((a.by - b.by).as_vec2()));
        ensure!(
            closing.is_none_or(|speed| speed < 0.0),
            "{impact:?} does not oppose the motion of {a:?} on {b:?}"
        );
        Ok(())
    });
    let tried: i32 = tally.iter().sum();
    assert!(tried == 1 || tally.iter().all(|&count| count > tried / 10), "overlaps, hits, misses: {tally:?}");
}
