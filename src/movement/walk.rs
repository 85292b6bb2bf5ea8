//! The system that moves walkers.

use bevy::prelude::*;

use super::{
    QuantizedMovement,
    guide::Guide,
    legs::End,
    orders::Order,
    stride::{Move, Start, Stride},
};
use crate::step::{
    column::{self, BATCH, Column},
    hierarchy::{BAD_POSE, Hierarchy, Space, WorldSpace, place},
    threads,
    threads::OnMainThread,
    tolerance::Tolerance,
    velocity::{SelfPropelled, Velocity},
    waiting::{Waiting, WaitingLists},
    warnings::Warnings,
};

type Walker = (
    Entity,
    &'static mut QuantizedMovement,
    &'static mut Transform,
    &'static mut Velocity,
    &'static mut Quiet,
    &'static mut SelfPropelled,
);
type WalkerItem<'a> = (
    Entity,
    Mut<'a, QuantizedMovement>,
    Mut<'a, Transform>,
    Mut<'a, Velocity>,
    Mut<'a, Quiet>,
    Mut<'a, SelfPropelled>,
);

/// If the walker ends the step at this translation, there is nothing to judge.
///
/// It is apart from [`QuantizedMovement`] so that finding that out reads little memory.
#[derive(Component, Reflect, Clone, Copy, Default)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone)]
pub(super) struct Quiet {
    #[reflect(ignore)]
    pub at: Option<Vec2>,
}

/// The walkers that move after the rest, as they depend on where something else is.
#[derive(Resource, Default)]
pub(crate) struct Latecomers(WaitingLists<Vec2>);

impl Latecomers {
    /// Those whose next move takes a look at the colliders first, in no fixed order.
    pub fn assisted(&self) -> impl Iterator<Item = Entity> {
        self.0.assisted().map(|(entity, _)| entity)
    }
}

struct Step<'a> {
    seconds: f32,
    tolerance: Tolerance,
    warnings: &'a Warnings<'a>,
}

pub(super) fn walk(
    (time, tolerance, _): (Res<Time>, Res<Tolerance>, OnMainThread),
    mut walkers: Query<(Walker, Has<ChildOf>)>,
    warnings: Warnings,
    mut latecomers: ResMut<Latecomers>,
) {
    let step = Step { seconds: time.delta_secs(), tolerance: *tolerance, warnings: &warnings };
    if step.seconds > 0.0 {
        step.take_all(&mut walkers, latecomers.0.open());
    }
}

pub(super) fn walk_latecomers(
    (time, tolerance, _): (Res<Time>, Res<Tolerance>, OnMainThread),
    mut world: ParamSet<(Query<(Walker, Has<ChildOf>)>, Hierarchy)>,
    warnings: Warnings,
    mut latecomers: ResMut<Latecomers>,
) {
    let step = Step { seconds: time.delta_secs(), tolerance: *tolerance, warnings: &warnings };
    let mut walkers = world.p0();
    for (entity, _) in latecomers.0.assisted().filter(|&(_, is_only_that)| is_only_that) {
        if let Ok((walker, _)) = walkers.get_mut(entity) {
            step.take(walker, WorldSpace, None);
        }
    }

    let hierarchy = world.p1();
    let Waiting { followers, children, .. } =
        latecomers.0.close(&hierarchy, |quarry| hierarchy.position(quarry));
    let mut walkers = world.p0();
    for (entity, _, seen) in followers.drain(..) {
        if let Ok((walker, _)) = walkers.get_mut(entity) {
            step.take(walker, WorldSpace, seen);
        }
    }

    for (_, entity) in children.drain(..) {
        let quarry = world.p0().get(entity).ok().and_then(|(walker, _)| walker.1.quarry());
        let hierarchy = world.p1();
        let (space, seen) =
            (hierarchy.parent_space(entity), quarry.and_then(|quarry| hierarchy.position(quarry)));
        match (space, world.p0().get_mut(entity)) {
            (Some(space), Ok((walker, _))) => step.take(walker, space, seen),
            _ => warnings.once(entity, BAD_POSE),
        }
    }
}

impl Step<'_> {
    /// Moves the walkers that need not wait. There is a list for each thread.
    fn take_all(&self, walkers: &mut Query<(Walker, Has<ChildOf>)>, lists: &mut [Waiting<Vec2>]) {
        let Ok(tables) = walkers.contiguous_iter_mut() else {
            return walkers
                .iter_mut()
                .for_each(|(walker, has_parent)| self.take_or_wait(walker, has_parent, &mut lists[0]));
        };
        for ((entities, movements, transforms, velocities, quiets, propelled), has_parent) in tables {
            let mut columns = (
                Column::new(movements),
                Column::new(transforms),
                Column::new(velocities),
                Column::new(quiets),
                Column::new(propelled),
            );
            let batches = columns
                .0
                .batches()
                .zip(columns.1.batches())
                .zip(columns.2.batches().zip(columns.3.batches()))
                .zip(columns.4.batches());
            threads::share_between(
                &mut lists[..column::threads_for(entities.len())],
                entities.chunks(BATCH).zip(batches),
                |waiting,
                 (
                    entities,
                    (((mut movements, mut transforms), (mut velocities, mut quiets)), mut propelled),
                )| {
                    for (row, &entity) in entities.iter().enumerate() {
                        let walker = (
                            entity,
                            movements.row(row),
                            transforms.row(row),
                            velocities.row(row),
                            quiets.row(row),
                            propelled.row(row),
                        );
                        self.take_or_wait(walker, has_parent, waiting);
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn take_or_wait(&self, mut walker: WalkerItem, has_parent: bool, waiting: &mut Waiting<Vec2>) {
        if !has_parent && self.keep_going(&mut walker) {
            return;
        }
        let (entity, quarry, is_assisted) = (walker.0, walker.1.quarry(), walker.1.is_assisted());
        waiting.assisted.extend(is_assisted.then_some((entity, !has_parent && quarry.is_none())));
        match quarry {
            _ if has_parent => waiting.children.push((0, entity)),
            Some(quarry) => waiting.followers.push((entity, quarry, None)),
            None if is_assisted => {}
            None => self.take(walker, WorldSpace, None),
        }
    }

    /// [`Self::take`] for most steps: without a parent, at rest or in the middle of a leg.
    #[inline(always)]
    fn keep_going(&self, (_, movement, transform, velocity, quiet, propelled): &mut WalkerItem) -> bool {
        let at = transform.translation.xy();
        let Some(by) = movement.plain_stride(at, self.seconds, self.tolerance) else { return false };
        let mut to = at;
        if by != Vec2::ZERO {
            let carry;
            (to, carry) = add_carrying(at, by + movement.carry);
            if !carry.is_finite() {
                return false;
            }
            let movement = &mut **movement;
            (movement.left_at, movement.carry, movement.meant) = (to, carry, (by, to));
            movement.stride = (movement.order == Order::Go).then_some(Stride::straight(at, by));
            place(transform, to);
        }
        velocity.set_if_neq(Velocity(by / self.seconds));
        quiet.bypass_change_detection().at = Some(to);
        *propelled.bypass_change_detection() = default();
        true
    }

    #[inline(never)]
    fn take(&self, walker: WalkerItem, space: impl Space, quarry: Option<Vec2>) {
        let (entity, mut movement, mut transform, mut velocity, mut quiet, mut propelled) = walker;
        quiet.bypass_change_detection().at = None;
        let (propelled, local) = (propelled.bypass_change_detection(), transform.translation.xy());
        let (undrifted, mut travel) = (core::mem::take(propelled).drifted_from.unwrap_or(local), Vec2::ZERO);
        if !movement.is_idle() || movement.has_business() || movement.grid.is_some() {
            let movement = &mut *movement;
            movement.stride = None;
            if let Some(fault) = movement.take_fault() {
                self.warnings.once(entity, fault);
            }
            match self.stride(movement, [undrifted, local], space, quarry) {
                Ok(made) => {
                    travel = if made.leans { Vec2::ZERO } else { made.by };
                    propelled.faces = made.faces.map(|faces| faces / self.seconds);
                    place(&mut transform, movement.left_at);
                }
                Err(fault) => self.warnings.once(entity, fault),
            }
        }
        velocity.set_if_neq(Velocity(travel / self.seconds));
    }

    /// Goes on from a translation, which is given before and after any drift. Leaves the new one in `left_at`.
    #[inline]
    fn stride(
        &self,
        movement: &mut QuantizedMovement,
        [undrifted, local]: [Vec2; 2],
        space: impl Space,
        quarry: Option<Vec2>,
    ) -> Result<Move, &'static str> {
        let at = space.point_to_world(local);
        if local != movement.left_at {
            if !at.is_finite() {
                return Err(BAD_POSE);
            }
            if space.offset_to_world(undrifted - movement.left_at).length() > self.tolerance.at(at) {
                movement.struggle = None;
                movement.reported.take_if(|report| !report.is_loss());
            }
            (movement.left_at, movement.carry) = (local, Vec2::ZERO);
        }
        let slop = movement.rules(at, self.tolerance).slop;
        if movement.order == Order::Go && movement.grid.is_none() && movement.guide == Guide::None {
            movement.note_carry(at - movement.meant.1, self.seconds, 2.0 * slop);
        } else if movement.grid.is_none() {
            movement.stalled = 0.0;
        }
        let mut goal_moves = false;
        // To a walker that drifts away from its goal, the goal is getting away.
        let drifted = space.offset_to_world(local - undrifted);
        let is_upstream = drifted.dot(movement.aim() - at) < 0.0;
        let mut flight = if is_upstream { drifted.length() / self.seconds } else { 0.0 };
        if movement.quarry().is_some() {
            let Some(goal) = quarry else {
                movement.stride =
                    Some(Stride { end: Some(End::LostQuarry), ..Stride::straight(at, Vec2::ZERO) });
                movement.guide = Guide::None;
                return Ok(Move::default());
            };
            let moved = goal - core::mem::replace(&mut movement.goal, goal);
            goal_moves = moved != Vec2::ZERO;
            if moved.dot(goal - at) > 0.0 {
                flight += (moved.length() / self.seconds).min(movement.speed);
            }
        }

        let ahead = space.offset_to_world(movement.carry);
        let made = movement.advance(Start {
            at,
            ahead,
            flight,
            goal_moves,
            seconds: self.seconds,
            tolerance: self.tolerance,
        });
        let (to, carry) = match made.onto {
            Some(destination) => (space.point_from_world(destination), Vec2::ZERO),
            None if made.by == Vec2::ZERO => (local, movement.carry),
            None => add_carrying(local, space.offset_from_world(made.by) + movement.carry),
        };
        if !(to + carry).is_finite() {
            movement.stride = None;
            return Err("would move farther than an f32 can hold: it stays where it is");
        }
        (movement.left_at, movement.carry) = (to, carry);
        movement.meant = (made.by, space.point_to_world(to));
        Ok(made)
    }
}

/// The sum, and what rounding has left out of it.
#[inline(always)]
fn add_carrying(at: Vec2, by: Vec2) -> (Vec2, Vec2) {
    let to = at + by;
    (to, by - (to - at))
}
