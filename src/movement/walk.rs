//! The system that moves walkers.

use bevy::{ecs::system::NonSendMarker, prelude::*};

use super::{
    QuantizedMovement,
    legs::End,
    orders::Order,
    stride::{Start, Stride},
};
use crate::step::{
    column::{self, BATCH, Column},
    hierarchy::{BAD_POSE, Hierarchy, Space, WorldSpace, place},
    threads,
    tolerance::Tolerance,
    velocity::Velocity,
    waiting::{Waiting, WaitingLists},
    warnings::Warnings,
};

type Walker = (
    Entity,
    &'static mut QuantizedMovement,
    &'static mut Transform,
    &'static mut Velocity,
    &'static mut Quiet,
);
type WalkerItem<'a> =
    (Entity, Mut<'a, QuantizedMovement>, Mut<'a, Transform>, Mut<'a, Velocity>, Mut<'a, Quiet>);

/// If the walker ends the step at this translation, there is nothing to judge.
///
/// It is apart from [`QuantizedMovement`] so that finding that out reads little memory.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct Quiet(pub Option<Vec2>);

struct Step<'a> {
    seconds: f32,
    tolerance: Tolerance,
    warnings: &'a Warnings<'a>,
}

pub(super) fn walk(
    (time, tolerance, _): (Res<Time>, Res<Tolerance>, NonSendMarker),
    mut world: ParamSet<(Query<(Walker, Has<ChildOf>)>, Hierarchy)>,
    warnings: Warnings,
    mut lists: Local<WaitingLists<Vec2>>,
) {
    let step = Step { seconds: time.delta_secs(), tolerance: *tolerance, warnings: &warnings };
    if step.seconds == 0.0 {
        return;
    }
    step.take_all(&mut world.p0(), lists.open());

    let hierarchy = world.p1();
    let Waiting { followers, children } = lists.close(&hierarchy, |quarry| hierarchy.position(quarry));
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
        for ((entities, movements, transforms, velocities, quiets), has_parent) in tables {
            let mut columns = (
                Column::new(movements),
                Column::new(transforms),
                Column::new(velocities),
                Column::new(quiets),
            );
            let batches = columns
                .0
                .batches()
                .zip(columns.1.batches())
                .zip(columns.2.batches().zip(columns.3.batches()));
            threads::share_between(
                &mut lists[..column::threads_for(entities.len())],
                entities.chunks(BATCH).zip(batches),
                |waiting, (entities, ((mut movements, mut transforms), (mut velocities, mut quiets)))| {
                    for (row, &entity) in entities.iter().enumerate() {
                        let walker = (
                            entity,
                            movements.row(row),
                            transforms.row(row),
                            velocities.row(row),
                            quiets.row(row),
                        );
                        self.take_or_wait(walker, has_parent, waiting);
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn take_or_wait(&self, mut walker: WalkerItem, has_parent: bool, waiting: &mut Waiting<Vec2>) {
        if has_parent {
            waiting.children.push((0, walker.0));
        } else if !self.keep_going(&mut walker) {
            match walker.1.quarry() {
                Some(quarry) => waiting.followers.push((walker.0, quarry, None)),
                None => self.take(walker, WorldSpace, None),
            }
        }
    }

    /// [`Self::take`] for most steps: without a parent, at rest or in the middle of a leg.
    #[inline(always)]
    fn keep_going(&self, (_, movement, transform, velocity, quiet): &mut WalkerItem) -> bool {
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
            (movement.left_at, movement.carry) = (to, carry);
            movement.stride = (movement.order == Order::Go).then_some(Stride::straight(at, by));
            place(transform, to);
        }
        velocity.set_if_neq(Velocity(by / self.seconds));
        quiet.bypass_change_detection().0 = Some(to);
        true
    }

    #[inline(never)]
    fn take(&self, walker: WalkerItem, space: impl Space, quarry: Option<Vec2>) {
        let (entity, mut movement, mut transform, mut velocity, mut quiet) = walker;
        quiet.bypass_change_detection().0 = None;
        let mut travel = Vec2::ZERO;
        if !movement.is_idle() || movement.refused.is_some() {
            let movement = &mut *movement;
            movement.stride = None;
            if let Some(fault) = movement.take_fault() {
                self.warnings.once(entity, fault);
            }
            match self.stride(movement, transform.translation.xy(), space, quarry) {
                Ok(by) => {
                    travel = by;
                    place(&mut transform, movement.left_at);
                }
                Err(fault) => self.warnings.once(entity, fault),
            }
        }
        velocity.set_if_neq(Velocity(travel / self.seconds));
    }

    /// Leaves the new translation in `left_at`, and returns the way travelled in the world.
    #[inline]
    fn stride(
        &self,
        movement: &mut QuantizedMovement,
        local: Vec2,
        space: impl Space,
        quarry: Option<Vec2>,
    ) -> Result<Vec2, &'static str> {
        let at = space.point_to_world(local);
        if local != movement.left_at {
            if !at.is_finite() {
                return Err(BAD_POSE);
            }
            if space.offset_to_world(local - movement.left_at).length() > self.tolerance.at(at) {
                movement.struggle = None;
                movement.reported.take_if(|report| !report.is_loss());
            }
            (movement.left_at, movement.carry) = (local, Vec2::ZERO);
        }
        let mut flight = 0.0;
        if movement.quarry().is_some() {
            let Some(goal) = quarry else {
                movement.stride =
                    Some(Stride { end: Some(End::LostQuarry), ..Stride::straight(at, Vec2::ZERO) });
                return Ok(Vec2::ZERO);
            };
            let moved = goal - core::mem::replace(&mut movement.goal, goal);
            if moved.dot(goal - at) > 0.0 {
                flight = (moved.length() / self.seconds).min(movement.speed);
            }
        }

        let ahead = space.offset_to_world(movement.carry);
        let made =
            movement.advance(Start { at, ahead, flight, seconds: self.seconds, tolerance: self.tolerance });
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
        Ok(if made.leans { Vec2::ZERO } else { made.by })
    }
}

/// The sum, and what rounding has left out of it.
#[inline(always)]
fn add_carrying(at: Vec2, by: Vec2) -> (Vec2, Vec2) {
    let to = at + by;
    (to, by - (to - at))
}
