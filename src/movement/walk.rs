//! The systems that move walkers and report on them.

use bevy::prelude::*;

use super::{
    Arrived, Blocked, QuantizedMovement,
    legs::End,
    stride::{Start, Stride},
    verdict::{Outcome, Report},
};
use crate::{
    hierarchy::{BAD_POSE, Hierarchy, Space, WorldSpace, place},
    space::WorldPos,
    tolerance::Tolerance,
    velocity::Velocity,
    warnings::Warnings,
};

type Walker = (Entity, &'static mut QuantizedMovement, &'static mut Transform, &'static mut Velocity);
type WalkerItem<'a> = (Entity, Mut<'a, QuantizedMovement>, Mut<'a, Transform>, Mut<'a, Velocity>);

/// Walkers that depend on where another entity is, and so wait for the rest.
#[derive(Default)]
pub(super) struct Waiting {
    /// Each chaser without a parent, its quarry, and where that is.
    chasers: Vec<(Entity, Entity, Option<Vec2>)>,
    children: Vec<(usize, Entity)>,
}

struct Step<'a> {
    seconds: f32,
    tolerance: Tolerance,
    warnings: &'a Warnings<'a>,
}

pub(super) fn walk(
    time: Res<Time>,
    tolerance: Res<Tolerance>,
    mut world: ParamSet<(Query<(Walker, Has<ChildOf>)>, Hierarchy)>,
    warnings: Warnings,
    mut waiting: Local<Waiting>,
) {
    let step = Step { seconds: time.delta_secs(), tolerance: *tolerance, warnings: &warnings };
    if step.seconds == 0.0 {
        return;
    }
    let Waiting { chasers, children } = &mut *waiting;

    world.p0().iter_mut().for_each(|(walker, has_parent)| match walker.1.quarry() {
        _ if has_parent => children.push((0, walker.0)),
        Some(quarry) => chasers.push((walker.0, quarry, None)),
        None => step.take(walker, WorldSpace, None),
    });

    // Every chaser looks before any moves, so their order does not matter. Most share one quarry.
    let hierarchy = world.p1();
    for pack in chasers.chunk_by_mut(|a, b| a.1 == b.1) {
        let seen = hierarchy.position(pack[0].1);
        pack.iter_mut().for_each(|chaser| chaser.2 = seen);
    }
    hierarchy.sort_by_depth(children);
    let mut walkers = world.p0();
    for (entity, _, seen) in chasers.drain(..) {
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
    #[inline]
    fn take(&self, walker: WalkerItem, space: impl Space, quarry: Option<Vec2>) {
        let (entity, mut movement, mut transform, mut velocity) = walker;
        let mut travel = Vec2::ZERO;
        if !movement.is_idle() || movement.refused.is_some() {
            let movement = &mut *movement;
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
        if movement.quarry().is_some() {
            let Some(goal) = quarry else {
                movement.stride = Some(Stride {
                    from: at,
                    by: Vec2::ZERO,
                    passed: 0,
                    turned: false,
                    end: Some(End::LostQuarry),
                });
                return Ok(Vec2::ZERO);
            };
            movement.goal = goal;
        }

        let ahead = space.offset_to_world(movement.carry);
        let made = movement.advance(Start { at, ahead, seconds: self.seconds, tolerance: self.tolerance });
        let (to, carry) = match made.onto {
            Some(destination) => (space.point_from_world(destination), Vec2::ZERO),
            None if made.by == Vec2::ZERO => (local, movement.carry),
            None => {
                let by = space.offset_from_world(made.by) + movement.carry;
                (local + by, by - (local + by - local))
            }
        };
        if !(to + carry).is_finite() {
            movement.stride = None;
            return Err("would move farther than an f32 can hold: it stays where it is");
        }
        (movement.left_at, movement.carry) = (to, carry);
        Ok(if made.leans { Vec2::ZERO } else { made.by })
    }
}

pub(super) fn report(
    (time, tolerance): (Res<Time>, Res<Tolerance>),
    mut walkers: Query<(Entity, &mut QuantizedMovement, &Transform, &mut Velocity)>,
    hierarchy: Hierarchy,
    mut arrivals: MessageWriter<Arrived>,
    mut blocks: MessageWriter<Blocked>,
    mut commands: Commands,
) {
    walkers.iter_mut().for_each(|(entity, mut movement, transform, mut velocity)| {
        let Some(stride) = movement.stride else { return };
        let movement = &mut *movement;
        movement.stride = None;

        let local = transform.translation.xy();
        let mut correction = local - movement.left_at;
        if correction != Vec2::ZERO {
            let Some(space) = hierarchy.parent_space(entity).filter(|_| local.is_finite()) else { return };
            correction = space.offset_to_world(correction);
            (movement.left_at, movement.carry) = (local, Vec2::ZERO);
        }
        let report = movement.judge(stride, correction, time.delta_secs(), tolerance.at(stride.from));
        if movement.is_idle() {
            velocity.set_if_neq(Velocity::default());
        }

        match report {
            Some(Report { outcome: Outcome::Arrived, goal }) => {
                let arrived = Arrived { entity, destination: WorldPos(goal) };
                arrivals.write(arrived);
                commands.trigger(arrived);
            }
            Some(Report { goal, .. }) => {
                let blocked = Blocked { entity, destination: WorldPos(goal) };
                blocks.write(blocked);
                commands.trigger(blocked);
            }
            None => {}
        }
    });
}
