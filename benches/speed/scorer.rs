//! The pair sweeps of `sweeps.jsonl`, worked out in exact rational arithmetic, and what counts as right.

use std::collections::BTreeMap;

use bevy::{math::DVec2, prelude::*};
use bevy_topdown::geometry::{Impact, Motion, Shape};
use serde::Deserialize;

/// One point is a point, two are a segment, more a polygon. A radius grows a point or a segment.
#[derive(Deserialize, Debug)]
pub struct Side {
    pub points: Vec<[f32; 2]>,
    pub radius: f32,
    pub at: [f32; 2],
    pub by: [f32; 2],
}

impl Side {
    pub fn shape(&self) -> Shape {
        let points: Vec<Vec2> = self.points.iter().map(|&point| point.into()).collect();
        match (points.as_slice(), self.radius) {
            ([Vec2::ZERO], 0.0) => Shape::point(),
            ([Vec2::ZERO], radius) => Shape::circle(radius),
            (&[a, b], 0.0) => Shape::segment(a, b),
            (&[a, b], radius) => Shape::capsule(a, b, radius),
            _ => Shape::polygon(points).expect("every outline of the cases is simple"),
        }
    }

    pub fn motion(&self) -> Motion {
        Motion::new(self.at.into(), self.by.into())
    }
}

#[derive(Deserialize, Debug)]
struct Truth {
    time: f64,
    /// The two ends of the touching stretch, in world space.
    contact: [[f64; 2]; 2],
    /// From b to a, where it is unique.
    normal: Option<[f64; 2]>,
}

#[derive(Deserialize, Debug)]
pub struct Case {
    pub family: String,
    pub a: Side,
    pub b: Side,
    hit: Option<Truth>,
}

/// An impact, from any engine.
#[derive(Debug)]
pub struct Answer {
    pub time: f32,
    pub point: Vec2,
    pub normal: Vec2,
}

impl From<Impact> for Answer {
    fn from(impact: Impact) -> Self {
        Self { time: impact.time, point: impact.point, normal: *impact.normal }
    }
}

impl Case {
    /// What is wrong with an answer, if anything.
    pub fn fault(&self, answer: Option<&Answer>) -> Option<&'static str> {
        let (truth, answer) = match (&self.hit, answer) {
            (None, None) => return None,
            (Some(_), None) => return Some("missed"),
            (None, Some(_)) => return Some("invented"),
            (Some(truth), Some(answer)) => (truth, answer),
        };
        let travel = f64::from(Vec2::from(self.a.by).distance(self.b.by.into()));
        let slack = 0.01 + 4e-7 * (travel + f64::from(Vec2::from(self.a.at).length()));
        let [from, to] = truth.contact.map(DVec2::from);
        let (stretch, offset) = (to - from, answer.point.as_dvec2() - from);
        let along = (offset.dot(stretch) / stretch.length_squared().max(1e-30)).clamp(0.0, 1.0);
        let checks = [
            ("time", (truth.time - f64::from(answer.time)).abs() * travel <= slack),
            ("point", offset.distance(stretch * along) <= 5.0 * slack),
            ("normal", truth.normal.is_none_or(|n| answer.normal.as_dvec2().distance(n.into()) < 0.01)),
        ];
        checks.into_iter().find_map(|(name, right)| (!right).then_some(name))
    }
}

/// Every case, by family.
pub fn families() -> BTreeMap<String, Vec<Case>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for line in include_str!("sweeps.jsonl").lines() {
        let case: Case = serde_json::from_str(line).expect("each line is a case");
        families.entry(case.family.clone()).or_default().push(case);
    }
    families
}
