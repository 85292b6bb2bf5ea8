//! Keeping each walker's detour true, as it strays, its goal moves and the walls change.

use core::cmp::Reverse;

use bevy::{ecs::query::QueryData, math::Affine2, platform::time::Instant, prelude::*};

use super::{Maps, Pathfinder, maps::Shelf};
use crate::{
    collision::{Ground, GroundMut, SweptCollider},
    facing::{FaceTarget, Upright},
    geometry::{
        Bounds, DirectionsKind,
        route::{Footprint, Map, Search},
    },
    movement::{QuantizedMovement, tile_at},
    navigation::NavigationPlugin,
    step::{diagnostics::Stats, digest, hierarchy::Hierarchy, pose, threads::OnMainThread},
};

/// A goal that keeps moving is planned for again once it has gone this share of the way that is left.
const DRIFT: f32 = 0.2;
/// How many routes that still serve are planned again in one step. The others wait their turn.
const MOST_RENEWALS: usize = 48;
/// Seconds between two looks at a walker that keeps straying.
const REST: f32 = 0.12;
/// How many corners ahead one that has strayed may rejoin its route.
const CORNERS_AHEAD: u32 = 3;
/// More changes of the walls than this count as one that spans them all.
const MOST_CHANGES: usize = 64;

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::navigation) struct Walker {
    entity: Entity,
    pathfinder: &'static mut Pathfinder,
    movement: &'static mut QuantizedMovement,
    collider: &'static SweptCollider,
    transform: &'static Transform,
    has_parent: Has<ChildOf>,
    faces: Has<FaceTarget>,
    is_upright: Has<Upright>,
}

/// A walker's place in the world, and its goal.
#[derive(Clone, Copy)]
pub(in crate::navigation) struct Task {
    pose: Affine2,
    goal: Vec2,
}

pub(in crate::navigation) fn guide(
    _: OnMainThread,
    (time, maps, mut stats): (Res<Time>, Res<Maps>, Stats),
    mut walkers: Query<Walker, Changed<QuantizedMovement>>,
    (ground, hierarchy): (Ground, Hierarchy),
    mut renewals: Local<Vec<((Reverse<u32>, u32), Entity, Task)>>,
) {
    let (began, seconds, shelf) = (Instant::now(), time.delta_secs(), &mut *maps.lock());
    let mut quarry = (Entity::PLACEHOLDER, None);
    ground.watch();
    for mut walker in &mut walkers {
        let Some(errand) = walker.movement.errand().filter(|_| !walker.movement.is_out_of_hand()) else {
            continue;
        };
        if let Some(entity) = walker.movement.quarry().filter(|&entity| entity != quarry.0) {
            quarry = (entity, hierarchy.position(entity));
        }
        let goal = if walker.movement.quarry().is_some() { quarry.1 } else { Some(errand.goal) };
        let pose = if walker.has_parent {
            hierarchy.world_from(walker.entity)
        } else {
            pose::planar(walker.transform)
        };
        let Some(goal) = goal.filter(|_| pose.is_finite() && pose.matrix2.determinant().is_normal()) else {
            continue;
        };
        let task = Task { pose, goal };
        if !walker.is_plan_sound(task) || !walker.rejoin(task, seconds, &ground, shelf) {
            walker.plan(task, &ground, shelf);
        } else if let Some(steps) = &mut walker.pathfinder.plan.overdue {
            *steps += 1;
            let steps = *steps;
            renewals.push((
                (Reverse(steps), ground.collider(walker.entity).map_or(0, |own| own.rank())),
                walker.entity,
                task,
            ));
        }
        walker.round_corners(task, seconds, &ground, shelf);
    }
    renewals.sort_unstable_by_key(|renewal| renewal.0);
    for (_, entity, task) in renewals.drain(..).take(MOST_RENEWALS) {
        if let Ok(mut walker) = walkers.get_mut(entity) {
            walker.plan(task, &ground, shelf);
            walker.round_corners(task, seconds, &ground, shelf);
        }
    }
    stats.record(NavigationPlugin::ROUTE_TIME, "ms", began.elapsed().as_secs_f64() * 1e3);
}

/// Tells the maps of the walls that a step has changed, and the walkers whose routes those could lengthen or shorten.
pub(in crate::navigation) fn review(
    maps: Res<Maps>,
    mut ground: ParamSet<(GroundMut, Ground)>,
    mut walkers: Query<Walker>,
) {
    let changes = ground.p0().take_changes();
    let ground = ground.p1();
    maps.lock().note(&ground.take_unmapped());
    for mut walker in &mut walkers {
        let (detour, Some(own)) = (&walker.movement.detour, ground.collider(walker.entity)) else { continue };
        let Some(goal) = detour.goal else { continue };
        let barriers = ground.barriers(walker.collider, Some(walker.entity), walker.pathfinder.avoids);
        let longest = 1.01 * (own.at().distance(walker.movement.aim()) + detour.rest(goal));
        let reach = own.shape().form.bounds().reach() + walker.movement.cell().map_or(0.0, Vec2::length);
        let matters = |Bounds { min, max }: Bounds| {
            let by_way_of = [own.at(), goal].map(|end| end.distance(end.clamp(min - reach, max + reach)));
            detour.is_dead_end || by_way_of[0] + by_way_of[1] <= longest
        };
        let mut changes = changes.iter().filter(|prop| barriers.includes(prop)).map(|prop| prop.bounds);
        if changes.by_ref().take(MOST_CHANGES).any(matters) || changes.next().is_some() {
            walker.pathfinder.plan.overdue.get_or_insert(0);
            walker.movement.doubt_dead_end();
        }
    }
}

impl WalkerItem<'_, '_> {
    /// Whether the body needs room to turn.
    fn turns(&self) -> bool {
        self.pathfinder.plan.turns
            || self.faces && !self.is_upright
            || self.collider.shape().form().is_round()
    }

    /// Whether the detour can still be followed. One that could be better is marked as overdue.
    #[inline]
    fn is_plan_sound(&mut self, Task { pose, goal }: Task) -> bool {
        let (linear, at, bounds) = (pose.matrix2, pose.translation, self.collider.shape().form().bounds());
        let (plan, axis) = (&mut self.pathfinder.plan, linear.x_axis.normalize());
        plan.turns |= plan.axis.get_or_insert(axis).perp_dot(axis).abs() > 1e-3;
        // A body that turns has a scale that rounding shakes.
        let scale =
            [linear.x_axis, linear.y_axis].map(|axis| axis.length().to_bits().wrapping_add(0x123) >> 12);
        let mirrors = !self.turns() && bounds.centre() != Vec2::ZERO && linear.determinant() < 0.0;
        let layers =
            [self.collider.member(), self.collider.meets(), self.collider.passes(), self.pathfinder.avoids]
                .map(|it| it.0);
        let size = [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y].map(f32::to_bits);
        let body =
            digest(size.into_iter().chain(scale).chain(layers).chain([mirrors, self.turns()].map(u32::from)));

        let plan = &mut self.pathfinder.plan;
        let (is_same_body, last_goal) =
            (core::mem::replace(&mut plan.body, body) == body, core::mem::replace(&mut plan.goal, goal));
        let (detour, is_chase) = (&self.movement.detour, self.movement.quarry().is_some());
        let Some(planned) = detour.goal.filter(|_| is_same_body) else { return false };
        if planned == goal {
            return true;
        }
        let enough = DRIFT * (at.distance(self.movement.aim()) + plan.left);
        if planned.distance(goal) > enough || !is_chase && last_goal == goal {
            plan.overdue.get_or_insert(0);
        }
        is_chase || last_goal.distance(goal) <= enough
    }

    fn open<'a>(&self, linear: Mat2, ground: &Ground, shelf: &'a mut Shelf) -> (&'a Map, &'a mut Search) {
        let (form, tolerance) = (self.collider.shape().form(), ground.tolerance().length());
        let rotation = (!self.turns()).then_some(Rot2::IDENTITY);
        let scale = Vec2::new(linear.x_axis.length(), linear.y_axis.length());
        // To four figures, so that a body which turns keeps its map.
        let rounded = |length: f32| f32::from_bits(length.to_bits().wrapping_add(0x400) & !0x7ff);
        let footprint = match if self.turns() { Mat2::from_diagonal(scale.map(rounded)) } else { linear } {
            linear if linear == Mat2::IDENTITY => Footprint::new(form, rotation, tolerance),
            linear => Footprint::new(&form.mapped(linear, 0.5 * tolerance), rotation, tolerance),
        };
        let barriers = ground.barriers(self.collider, Some(self.entity), self.pathfinder.avoids);
        shelf.open(ground, barriers, footprint, self.movement.directions())
    }

    fn plan(&mut self, Task { pose, goal }: Task, ground: &Ground, shelf: &mut Shelf) {
        let ((map, search), movement, at) =
            (self.open(pose.matrix2, ground, shelf), &mut *self.movement, pose.translation);
        let found = match movement.cell() {
            Some(cell) => {
                movement.turn_back_if_barred(at, cell, |tile| map.is_clear(at, tile));
                let ends = [movement.next_tile(at, cell), tile_at(goal, cell)];
                map.find_by_tiles(cell, &movement.steps(), ends)
            }
            // In the open it sets out as it would without a route.
            None if movement.detour.corners.is_empty() => {
                search.find(map, at, goal, movement.wish(at, goal, ground.tolerance()))
            }
            None => search.find(map, at, goal, movement.heading()),
        };
        let (detour, mut corners) = (&mut movement.detour, found.corners);
        corners.reverse();
        corners.truncate((corners.len() - 1).max(1));
        corners.drain(..usize::from(found.is_complete));
        (detour.goal, detour.corners, detour.is_dead_end, detour.has_strayed) =
            (Some(goal), corners, !found.is_complete, false);
        self.pathfinder.plan.overdue = None;
        self.measure(goal);
    }

    fn measure(&mut self, goal: Vec2) {
        let detour = &self.movement.detour;
        let short_by =
            detour.corners.first().filter(|_| detour.is_dead_end).map_or(0.0, |end| end.distance(goal));
        (self.pathfinder.plan.left, self.pathfinder.plan.corners) =
            (detour.rest(goal) + short_by, detour.corners.len() as u32);
    }

    /// Leads a walker that has strayed to the farthest of its next corners that it can see. False if it sees none.
    #[inline]
    fn rejoin(
        &mut self,
        Task { pose, goal }: Task,
        seconds: f32,
        ground: &Ground,
        shelf: &mut Shelf,
    ) -> bool {
        let (at, rest) = (pose.translation, &mut self.pathfinder.plan.rest);
        *rest = (*rest - seconds).max(0.0);
        self.movement.detour.has_strayed |= self.movement.was_carried(at, ground.tolerance());
        if self.pathfinder.plan.corners as usize != self.movement.detour.corners.len() {
            self.measure(goal);
        }
        if !self.movement.detour.has_strayed || self.pathfinder.plan.rest > 0.0 {
            return true;
        }
        // Not quite the same for all, so that a crowd does not ask at once.
        self.pathfinder.plan.rest =
            REST * (0.75 + (digest([at.x.to_bits(), at.y.to_bits()]) >> 24) as f32 / 512.0);
        if self.movement.cell().is_some() {
            return false;
        }
        let ((map, search), heading) = (self.open(pose.matrix2, ground, shelf), self.movement.heading());
        let detour = &mut self.movement.detour;
        let stops = (detour.corners.len() as u32 + u32::from(!detour.is_dead_end)).min(CORNERS_AHEAD);
        let targets = (0..stops).rev().map(|passed| detour.corner(passed).unwrap_or(goal));
        let Some((tries, corners)) = search.direct(map, at, targets, heading) else { return false };
        detour.corners.truncate(detour.corners.len() - (stops as usize - 1 - tries));
        detour.corners.extend(corners[1..(corners.len() - 1).max(1)].iter().rev());
        detour.has_strayed = false;
        self.measure(goal);
        true
    }

    /// Lets the next stride go round the corners that it reaches, if that is clear as one straight line.
    #[inline]
    fn round_corners(&mut self, Task { pose, goal }: Task, seconds: f32, ground: &Ground, shelf: &mut Shelf) {
        let (at, stride) = (pose.translation, self.movement.reach(self.movement.speed(), seconds));
        self.movement.detour.passable = 0;
        let first = self
            .movement
            .detour
            .corner(0)
            .filter(|corner| corner.distance(at) < stride && self.movement.cell().is_none());
        let Some(first) = first else { return };
        let ((map, _), is_any) = (
            self.open(pose.matrix2, ground, shelf),
            self.movement.directions().kind() == DirectionsKind::Any,
        );
        let (detour, mut end, mut left, mut passed) = (&mut self.movement.detour, at, stride, 0);
        while let Some(corner) = detour.corner(passed).filter(|corner| corner.distance(end) < left) {
            (left, end, passed) = (left - corner.distance(end), corner, passed + 1);
        }
        let Some(next) = detour.corner(passed).or((!detour.is_dead_end).then_some(goal)) else { return };
        if map.is_clear(at, end.move_towards(next, left)) {
            detour.passable = passed;
        } else if is_any
            && let Some(beyond) = (first - at).try_normalize().map(|way| at + way * stride)
            && map.is_clear(at, beyond)
        {
            // Round a curve it runs wide, where stopping at each short side would slow it.
            let stop = |passed: u32| detour.corner(passed).unwrap_or(next);
            if let Some(passed) = (1..=passed).rfind(|&passed| map.is_clear(beyond, stop(passed))) {
                detour.corners.truncate(detour.corners.len() - passed as usize);
                detour.corners.push(beyond);
            }
        }
    }
}
