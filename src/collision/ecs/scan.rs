//! The pass over every collider. For walls it reads nothing but change ticks, many to a SIMD register.

use bevy::{
    ecs::{
        change_detection::Tick,
        entity_disabling::Disabled,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};

use super::placement::{root_rotation, turn_between};
use crate::{
    collision::{
        changes::{Changes, HoldsColliders},
        collider::SweptCollider,
        moves::Move,
        registry::Registry,
        runway::Course,
        slot::Pose,
        state::{Joint, SweptState},
    },
    step::velocity::Velocity,
};

#[derive(SystemParam)]
pub(in crate::collision) struct Scanner<'w, 's> {
    settings: Query<'w, 's, (Entity, Ref<'static, SweptCollider>)>,
    poses: Query<
        'w,
        's,
        (Entity, Ref<'static, Transform>, &'static mut SweptState, Option<&'static Velocity>),
        With<SweptCollider>,
    >,
    ancestors: Query<'w, 's, Entity, (With<HoldsColliders>, Changed<Transform>, Allow<Disabled>)>,
    ticks: SystemChangeTick,
}

/// Finds what the game, or a rollback, has written.
#[derive(SystemParam)]
pub(in crate::collision) struct Edits<'w, 's> {
    colliders: Query<'w, 's, (Entity, Ref<'static, SweptCollider>, Ref<'static, SweptState>)>,
}

impl Edits<'_, '_> {
    /// Notes the colliders whose settings or state have been written since the registry last caught up.
    pub(super) fn find(&self, changes: &mut Changes, now: Tick) {
        let since = Since::between(changes.caught_up_at, now);
        let Ok(tables) = self.colliders.contiguous_iter() else {
            let edited = self.colliders.iter().filter(|(_, collider, state)| {
                since.covers(collider.last_changed()) || since.covers(state.last_changed())
            });
            return changes.outdated.extend(edited.map(|(entity, ..)| entity));
        };
        for (entities, colliders, states) in tables {
            for ticks in [colliders.changed_ticks_slice(), states.changed_ticks_slice()] {
                since.each_change(ticks, |row| changes.outdated.push(entities[row]));
            }
        }
    }
}

impl Scanner<'_, '_> {
    /// Notes the colliders whose settings have changed, or that have an ancestor which has moved.
    pub(super) fn find_reconfigured(&self, changes: &mut Changes) {
        changes.stale_trees.extend(&self.ancestors);
        let Ok(tables) = self.settings.contiguous_iter() else {
            // Only a game's own sparse disabling component makes a query leave the tables.
            let changed = self.settings.iter().filter(|(_, collider)| collider.is_changed());
            return changes.stale.extend(changed.map(|(entity, _)| entity));
        };
        let since = Since::of(&self.ticks);
        for (entities, colliders) in tables {
            since.each_change(colliders.changed_ticks_slice(), |row| changes.stale.push(entities[row]));
        }
    }

    /// Adds the moves of plain movers to the registry, and notes any other collider that has been touched.
    #[inline(never)]
    pub(super) fn gather_moves(&mut self, registry: &mut Registry, changes: &mut Changes) {
        let (since, now) = (Since::of(&self.ticks), self.ticks.this_run());
        let Ok(tables) = self.poses.contiguous_iter_mut() else {
            let changed = self.poses.iter().filter(|(_, transform, ..)| transform.is_changed());
            return changes.stale.extend(changed.map(|(entity, ..)| entity));
        };
        for (entities, transforms, states, velocities) in tables {
            let (states, mut state_ticks) = ContiguousMut::bypass_change_detection_split(states);
            let state_ticks = state_ticks.changed_mut();
            since.each_change(transforms.changed_ticks_slice(), |row| {
                let (entity, transform, state) = (entities[row], &transforms[row], &mut states[row]);
                let velocity = velocities.map_or(Vec2::ZERO, |velocities| velocities[row].0);
                // A state that has been written since the last step has been restored, or is being seen to.
                if since.covers(state_ticks[row]) {
                    changes.stale.push(entity);
                } else if let Some(own) = &mut state.own
                    && own.differs_only_in_place(transform)
                    && registry.coast(entity, transform.translation.xy(), velocity)
                {
                    (own.translation, state_ticks[row]) = (transform.translation.xy(), now);
                } else {
                    match gather(entity, transform, velocity, state, registry) {
                        Some(true) => state_ticks[row] = now,
                        Some(false) => {}
                        None => changes.stale.push(entity),
                    }
                }
            });
        }
        registry.wake_the_coasting();
    }
}

/// Says whether it has moved. `None` if more has changed than a plain mover's position and heading.
#[inline(never)]
fn gather(
    entity: Entity,
    transform: &Transform,
    velocity: Vec2,
    state: &mut SweptState,
    registry: &mut Registry,
) -> Option<bool> {
    let now = Joint::of(transform);
    if state.own == Some(now) {
        return Some(false);
    }
    let (id, last) = (registry.id(entity)?, state.own?);
    let slot = &registry[id];
    if !(slot.is_plain && now.scale == last.scale && now.translation.is_finite() && velocity.is_finite()) {
        return None;
    }
    let (from, mut rotation, mut turn) = (slot.pose, slot.pose.rotation, 0.0);
    if now.rotation != last.rotation {
        let is_planar = |[x, y, z, w]: [f32; 4]| x == 0.0 && y == 0.0 && (z * z + w * w - 1.0).abs() < 1e-5;
        if !(is_planar(now.rotation) && is_planar(last.rotation)) {
            return None;
        }
        rotation = root_rotation(now);
        turn = if slot.form.is_round() { 0.0 } else { turn_between(from.rotation, rotation) };
    }
    let is_straight = !slot.may_touch && now.rotation == last.rotation;
    let course = if is_straight { slot.runway.course(from.at, now.translation) } else { Course::Veering };
    registry[id].pose = Pose { at: now.translation, rotation };
    registry.add_move(Move { slot: id, from, to: now.translation, turn, velocity, course });
    (state.own, state.has_moved) = (Some(now), true);
    Some(true)
}

/// The ticks since a system last ran.
#[derive(Clone, Copy)]
struct Since {
    now: u32,
    span: u32,
}

impl Since {
    fn of(ticks: &SystemChangeTick) -> Self {
        Self::between(ticks.last_run(), ticks.this_run())
    }

    fn between(last: Tick, now: Tick) -> Self {
        Self { now: now.get(), span: now.get().wrapping_sub(last.get()).min(Tick::MAX.get()) }
    }

    #[inline]
    fn covers(self, tick: Tick) -> bool {
        self.now.wrapping_sub(tick.get()) < self.span
    }

    /// Looks at a block without branching first, which the compiler turns into SIMD.
    #[inline]
    fn each_change(self, ticks: &[Tick], mut visit: impl FnMut(usize)) {
        const BLOCK: usize = 128;
        for (block, first) in ticks.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            if block.iter().fold(0, |any, &tick| any | u32::from(self.covers(tick))) != 0 {
                for (&tick, row) in block.iter().zip(first..) {
                    if self.covers(tick) {
                        visit(row);
                    }
                }
            }
        }
    }
}
