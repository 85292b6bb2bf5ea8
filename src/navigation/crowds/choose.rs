//! Picking a velocity: the one that gets farthest with the least bumping. Pure functions.

use std::sync::LazyLock;

use bevy::prelude::*;

use crate::geometry::Directions;

/// The turns from the wish that are tried, in degrees, each with a share of the speed.
const TRIES: [(f32, f32); 14] = [
    (0.0, 1.0),
    (8.0, 1.0),
    (18.0, 1.0),
    (30.0, 1.0),
    (0.0, 0.75),
    (45.0, 1.0),
    (0.0, 0.5),
    (65.0, 1.0),
    (35.0, 0.5),
    (0.0, 0.25),
    (90.0, 1.0),
    (75.0, 0.5),
    (120.0, 1.0),
    (165.0, 1.0),
];
/// Each of those as a complex factor, to the right and then to the left.
static TURNS: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    let both = |(degrees, share): (f32, f32)| {
        [-degrees, degrees].map(|it| share * Vec2::from_angle(it.to_radians()))
    };
    let mut turns: Vec<_> = TRIES.into_iter().flat_map(both).collect();
    turns.dedup();
    turns
});
/// What it costs to veer left. All pass on the right, so that two who meet do not mirror each other.
const LEFTWARD: f32 = 0.07;
/// What it costs to change the way round, before that is put on a set of directions.
const IDEAL_LOYALTY: f32 = 0.03;

/// Where the middle of another body may not be, about the walker's own.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hull {
    Disc(f32),
    /// Half its size.
    Box(Vec2),
}

/// Another body, as it bears on the choice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hazard {
    pub offset: Vec2,
    pub hull: Hull,
    /// Toward it, if it is near enough to be bumped at once.
    pub touch: Option<Vec2>,
    pub velocity: Vec2,
    /// What a bump counts for. Below 1, the walker would rather push than wait.
    pub regard: f32,
    /// What the slightest bump counts for, beside one at full speed.
    pub least: f32,
    pub goes_first: bool,
}

/// A wall that is near.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub normal: Vec2,
    /// The greatest speed toward it that is of any use.
    pub approach: f32,
}

pub(super) struct Situation<'a> {
    /// The velocity that the walker would have alone, on any direction.
    pub wish: Vec2,
    /// The velocity that it has chosen before.
    pub present: Vec2,
    /// What it costs to change direction.
    pub loyalty: f32,
    /// From 0 to 1: how much rather it goes round than waits.
    pub impatience: f32,
    pub look_ahead: f32,
    /// It stops within this distance.
    pub room: f32,
    pub hazards: &'a [Hazard],
    pub sides: &'a [Side],
}

impl Hazard {
    /// In how many seconds a walker at this velocity bumps into it, and how fast. `None` if it never does.
    #[inline(always)]
    pub fn bump(&self, velocity: Vec2) -> Option<(f32, f32)> {
        let closing = velocity - self.velocity;
        if let Some(toward) = self.touch {
            return Some((0.0, closing.dot(toward))).filter(|bump| bump.1 > 0.0);
        }
        match self.hull {
            Hull::Disc(radius) => {
                let (along, squared) = (closing.dot(self.offset), closing.length_squared());
                let inside = along * along - squared * (self.offset.length_squared() - radius * radius);
                (along > 0.0 && inside > 0.0)
                    .then(|| (((along - inside.sqrt()) / squared).max(0.0), inside.sqrt() / radius))
            }
            Hull::Box(half) => {
                let [low, high] = [self.offset - half, self.offset + half].map(|edge| edge / closing);
                let (enters, leaves) = (low.min(high), low.max(high).min_element());
                let (time, speed) =
                    if enters.x > enters.y { (enters.x, closing.x) } else { (enters.y, closing.y) };
                (time >= 0.0 && time < leaves).then_some((time, speed.abs()))
            }
        }
    }
}

impl Situation<'_> {
    /// What a velocity comes to, once it has slid along the walls.
    #[inline]
    fn slid(&self, velocity: Vec2) -> Vec2 {
        self.sides.iter().fold(velocity, |velocity, side| {
            velocity - side.normal * (velocity.dot(side.normal) + side.approach).min(0.0)
        })
    }

    /// What a bump into each hazard costs, at a velocity that has slid.
    #[inline(always)]
    fn harms(&self, velocity: Vec2) -> impl Iterator<Item = f32> {
        let (pace, per_speed, per_second) =
            (velocity.length(), self.wish.length_recip(), self.look_ahead.recip());
        self.hazards.iter().map(move |hazard| match hazard.bump(velocity) {
            Some((seconds, speed)) if seconds * pace <= self.room => {
                let soon = (1.0 - seconds * per_second).max(0.0);
                hazard.regard * soon * soon * (speed * per_speed + hazard.least)
            }
            _ => 0.0,
        })
    }

    /// The hazard that a velocity is worst for.
    pub fn worst(&self, velocity: Vec2) -> Option<usize> {
        let harms = self.harms(self.slid(velocity)).enumerate();
        harms.filter(|harm| harm.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|worst| worst.0)
    }

    /// The best of some velocities, measured against an ideal one.
    fn best(&self, ideal: Vec2, tries: impl Iterator<Item = Vec2>) -> Vec2 {
        let (speed, forward, present) =
            (self.wish.length(), ideal.normalize_or_zero(), self.present.normalize_or_zero());
        let mut best = (f32::INFINITY, Vec2::ZERO);
        for tried in tries {
            let (velocity, direction) = (self.slid(tried), tried.normalize_or(present));
            let gain = velocity
                .dot(forward)
                .lerp(0.5 * (velocity.dot(forward) + velocity.length()), self.impatience);
            let leftward = LEFTWARD * forward.perp_dot(direction).max(0.0);
            let turn =
                if present == Vec2::ZERO { 0.0 } else { self.loyalty * direction.distance(present).min(1.5) };
            let cost = leftward + turn - gain / speed;
            if cost < best.0 {
                let cost = cost + self.harms(velocity).sum::<f32>();
                best = if cost < best.0 { (cost, tried) } else { best };
            }
        }
        best.1
    }

    /// The best velocity on a set of directions.
    pub fn choose(&self, directions: &Directions) -> Vec2 {
        let turned = TURNS.iter().map(|turn| turn.rotate(self.wish));
        if directions.as_slice().is_empty() {
            let present = self.present.normalize_or_zero() * self.wish.length();
            return self.best(self.wish, [present].into_iter().chain(turned).chain([Vec2::ZERO]));
        }
        // On few directions, no single one both gains ground and misses. So it first finds the way round as if it had all.
        let ideal = Situation { loyalty: IDEAL_LOYALTY, ..*self }.best(self.wish, turned.chain([Vec2::ZERO]));
        let ideal = self.slid(ideal);
        let Some(sides) = directions.either_side(ideal) else { return Vec2::ZERO };
        let ways = [self.present.normalize_or_zero(), *sides[0], *sides[1]];
        self.best(
            ideal,
            ways.into_iter()
                .flat_map(|way| [way * ideal.length(), way * 0.5 * ideal.length()])
                .chain([Vec2::ZERO]),
        )
    }
}
