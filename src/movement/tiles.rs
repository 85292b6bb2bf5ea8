//! Walking tile by tile. A move that has begun is finished, whatever becomes of the order.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    QuantizedMovement,
    guide::Guide,
    legs::{End, Legs},
    orders::Order,
    stride::{Move, Start, Stride},
    verdict::Outcome,
};
use crate::step::tolerance::Tolerance;

/// The most tiles that one step of the game covers.
const MOST_TILES: u32 = 64;
/// A move that gets less than this share of its way is held up.
const HELD_UP: f32 = 0.05;

pub(crate) type Steps = SmallVec<[IVec2; 8]>;

/// A move between two tiles, or back onto one.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Crossing {
    to: IVec2,
    /// Zero if it did not start from a tile.
    step: IVec2,
}

/// Where a walker could go on from the tile that it is on, or is about to reach.
pub(crate) struct Onward {
    /// From the walker to that tile.
    pub offset: Vec2,
    /// The best first.
    pub steps: Steps,
    /// How many tiles it could begin to cross in this step of the game.
    pub count: u32,
}

/// The tile that is nearest to a point.
pub(crate) fn tile_at(point: Vec2, cell: Vec2) -> IVec2 {
    (point / cell).round().as_ivec2()
}

/// The step between tiles that stands for a direction.
fn step_along(direction: Vec2) -> IVec2 {
    // A 2:1 diagonal is a diagonal, however it is rounded.
    (1.001 * direction / direction.abs().max_element()).round().as_ivec2()
}

impl QuantizedMovement {
    /// The size of a tile, if it keeps to valid ones.
    #[inline]
    pub(crate) fn cell(&self) -> Option<Vec2> {
        self.grid.filter(|cell| cell.x.is_normal() && cell.y.is_normal() && cell.min_element() > 0.0)
    }

    /// The steps between tiles that its directions allow.
    pub(crate) fn steps(&self) -> Steps {
        let (set, mut steps) = (self.directions.as_slice(), Steps::new());
        let all = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)].map(IVec2::from);
        steps.extend(
            all.into_iter().filter(|&step| set.is_empty() || set.iter().any(|it| step_along(**it) == step)),
        );
        steps
    }

    /// The tile that a walker at this point is on, or is crossing to.
    pub(crate) fn next_tile(&self, at: Vec2, cell: Vec2) -> IVec2 {
        // One that has been thrown or teleported does not go back.
        let is_near = |crossing: &Crossing| (crossing.to.as_vec2() - at / cell).abs().max_element() <= 1.25;
        self.crossing.filter(is_near).map_or(tile_at(at, cell), |crossing| crossing.to)
    }

    pub(super) fn rests_on_tile(&self, at: Vec2, cell: Vec2, tolerance: Tolerance) -> bool {
        self.crossing.is_none()
            && at.distance(tile_at(at, cell).as_vec2() * cell) <= self.rules(at, tolerance).slop
    }

    /// For a walker at `at` whose errand, if it has one, is to `goal`.
    pub(crate) fn onward(&self, at: Vec2, goal: Vec2, cell: Vec2, seconds: f32) -> Onward {
        let tile = self.next_tile(at, cell);
        let offset = tile.as_vec2() * cell - at;
        let left = self.reach(self.limits().top, seconds) - offset.length();
        let count = ((left / cell.min_element()).ceil() as u32).min(MOST_TILES);
        Onward { offset, steps: self.steps_from(tile, goal, cell), count }
    }

    /// Why the errand goes no farther than a tile, if it does not.
    fn end_at(&self, tile: IVec2, goal: Vec2, cell: Vec2) -> Option<End> {
        let place = tile.as_vec2() * cell;
        if tile == tile_at(goal, cell) || place.distance(goal) <= self.errand()?.range {
            return self.errand().map(|_| End::Goal);
        }
        (self.detour.is_dead_end && self.detour.corners.first() == Some(&place)).then_some(End::Impasse)
    }

    fn steps_from(&self, tile: IVec2, goal: Vec2, cell: Vec2) -> Steps {
        let (mut steps, last) = (self.steps(), self.crossing.map_or(IVec2::ZERO, |crossing| crossing.step));
        let steered = match self.order {
            Order::Steer { direction, .. } => Some(self.grace.map_or(direction, |grace| grace.0)),
            Order::Heading(direction) => Some(direction),
            Order::Idle => self.tap,
            _ => None,
        };
        match self.order {
            _ if let Some(direction) = steered => {
                // A diagonal that is barred leaves its two halves.
                let own = step_along(direction);
                steps.retain(|step| [own, own * IVec2::X, own * IVec2::Y].contains(step));
                steps.sort_by_key(|&step| (step != own, step != last));
            }
            _ if self.end_at(tile, goal, cell).is_some() => steps.clear(),
            Order::Go | Order::Chase { .. } => {
                let corners = self.detour.corners.iter().rev().take(2).map(|&corner| tile_at(corner, cell));
                let aim = { corners }.find(|&corner| corner != tile).unwrap_or(tile_at(goal, cell));
                let offset = aim.as_i64vec2() - tile.as_i64vec2();
                let has_diagonals = steps.iter().any(|step| step.x * step.y != 0);
                // In fifths of a tile.
                let length = |way: bevy::math::I64Vec2| {
                    5 * way.abs().max_element() + if has_diagonals { 2 } else { 5 } * way.abs().min_element()
                };
                let gain = |step: IVec2| 2 * offset.dot(step.as_i64vec2()) - i64::from(step.length_squared());
                steps.retain(|step| gain(*step) > 0);
                steps.sort_by_key(|&step| {
                    (length(step.into()) + length(offset - step.as_i64vec2()), step != last, -gain(step))
                });
            }
            _ => steps.clear(),
        }
        steps
    }

    pub(super) fn cross_tiles(&mut self, start: Start, cell: Vec2, guide: Guide) -> Move {
        let (rules, from) = (self.rules(start.at, start.tolerance), start.at + start.ahead);
        let mut to = self.next_tile(from, cell);
        let mut step =
            self.crossing.filter(|crossing| crossing.to == to).map_or(IVec2::ZERO, |crossing| crossing.step);
        let (next, mut count) = match guide {
            Guide::Tiles(next, count) => (next, count),
            Guide::Wait => (IVec2::ZERO, 0),
            _ => self
                .steps_from(to, self.goal, cell)
                .first()
                .map_or((IVec2::ZERO, 0), |&next| (next, MOST_TILES)),
        };
        let offset = |to: IVec2| to.as_vec2() * cell - start.at - start.ahead;
        let is_on_tile = offset(to).length() <= rules.slop;
        // A turn within a step would be swept across the corner.
        let goes_on =
            |tile: IVec2, count: u32| count > 0 && self.steps_from(tile, self.goal, cell).contains(&next);
        if !is_on_tile && next != step {
            count = 0;
        }
        let mut limits = self.limits();
        if let Order::Steer { throttle, .. } = self.order {
            limits.top *= throttle;
        }
        let room = if self.steps_from(to, self.goal, cell).contains(&next) {
            f32::INFINITY
        } else {
            offset(to).length()
        };
        let mut pace = self.pace;
        let (budget, first) = (limits.travel(&mut pace, room, start.seconds), to);
        while offset(to).length() < budget - rules.slop && goes_on(to, count) {
            (to, step, count) = (to.saturating_add(next), next, count - 1);
            count = if self.detour.corners.last() == Some(&(to.as_vec2() * cell)) { 0 } else { count };
        }

        let is_on_line = step != IVec2::ZERO
            && offset(to).perp_dot((step.as_vec2() * cell).normalize()).abs() <= rules.tolerance;
        let (mut legs, mut way) = (if is_on_line { Legs::default() } else { self.legs }, offset(to));
        if !is_on_line
            && let leg = legs.next(way, rules)
            && leg.end == End::Corner
            && leg.length > budget
        {
            way = leg.direction * leg.length;
        }
        let lands = way.length() <= budget + rules.slop;
        let by = if lands { way } else { way.normalize() * budget };
        let stands = is_on_tile && to == first;
        self.legs = legs;
        self.pace = if stands { 0.0 } else { pace };
        self.heading = if stands { self.heading } else { by.normalize_or(self.heading) };
        self.crossing = Some(Crossing { to, step });
        if (to != first || stands) && self.detour.corner(0) == Some(first.as_vec2() * cell) {
            self.detour.pass(1);
        }
        self.detour.has_strayed |=
            to != first && self.steps_from(first, self.goal, cell).first() != Some(&next);
        self.stride = Some(Stride { end: lands.then_some(End::Tile), ..Stride::straight(from, by) });
        // One that is barred still turns to face the way that it is sent.
        let faces = stands
            .then(|| self.steps_from(to, self.goal, cell).first().map(|step| step.as_vec2() * cell))
            .flatten();
        let faces = faces.map(|way| way.normalize() * limits.top * start.seconds);
        self.tap = match (guide, self.order) {
            (Guide::Wait, Order::Steer { direction, .. }) => Some(direction),
            _ => None,
        };
        Move { by, onto: lands.then_some(to.as_vec2() * cell), faces, ..default() }
    }

    pub(super) fn judge_crossing(
        &mut self,
        stride: Stride,
        correction: Vec2,
        seconds: f32,
        tolerance: f32,
    ) -> Option<Outcome> {
        let (cell, crossing) = self.cell().zip(self.crossing)?;
        let has_landed = stride.end == Some(End::Tile) && correction.length() <= tolerance;
        let stands = has_landed && stride.by.length() <= tolerance;
        if has_landed {
            let end = self.end_at(crossing.to, self.goal, cell);
            if end.is_some() || stands || self.order == Order::Idle {
                (self.crossing, self.pace) = (None, 0.0);
            }
            match end {
                Some(End::Goal) if self.path.ahead().is_empty() => return Some(Outcome::Arrived),
                Some(End::Goal) => self.pass_waypoints(1),
                Some(_) => return Some(Outcome::Blocked),
                None => {}
            }
        }
        let is_held_up =
            !has_landed && (stride.by + correction).dot(stride.by) < HELD_UP * stride.by.length_squared();
        self.stalled =
            if is_held_up || stands && self.errand().is_some() { self.stalled + seconds } else { 0.0 };
        if self.stalled <= self.patience.max(0.0) {
            return None;
        }
        if is_held_up {
            let back = -step_along(stride.by / cell);
            let to = tile_at(stride.from + stride.by + correction + 0.49 * back.as_vec2() * cell, cell);
            (self.crossing, self.stalled) = (Some(Crossing { to, step: back }), 0.0);
        }
        self.errand().map(|_| Outcome::Blocked)
    }
}
