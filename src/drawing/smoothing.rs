//! Drawing between fixed steps.

use core::time::Duration;

use bevy::{
    app::AnimationSystems,
    ecs::{entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{DrawnSystems, redraw};
use crate::step::{pose::DEEPEST, schedule::TopDownSystems, teleport::Teleport};

/// Draws [`Smoothed`] entities between their last two fixed steps.
///
/// [`TopDownPlugins::new`](crate::TopDownPlugins::new) adds it for any schedule but [`PostUpdate`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SmoothingPlugin;

/// Where [`Smoothed`] transforms take the pose that is drawn, in [`PostUpdate`] just before propagation.
///
/// A camera that follows such an entity runs after this set and before propagation.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SmoothingSystems;

/// Draws an entity that moves in a fixed schedule between its last two poses, up to one step behind.
///
/// Only propagation sees the pose between: the `Transform` has its true value again right after, so game code
/// and collision are not disturbed. A [`Teleport`] is drawn as a jump. A coordinate or a rotation that is written
/// while the pose between is in the `Transform` stands as it is written.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform)]
#[component(on_remove = stop)]
pub struct Smoothed {
    /// `None` after a jump.
    #[reflect(ignore)]
    stride: Option<Stride>,
    /// The true pose and the one between, while that is in the `Transform`.
    #[reflect(ignore)]
    hidden: Option<[Pose; 2]>,
    /// Whether the `GlobalTransform` is from a pose between.
    #[reflect(ignore)]
    lags: bool,
}

/// How an entity moved in a fixed step.
#[derive(Clone, Copy, Debug)]
struct Stride {
    /// The fixed time of that step, which is not the last if the entity has been disabled.
    step: Duration,
    parent: Option<Entity>,
    start: Pose,
    end: Pose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Pose {
    position: Vec2,
    rotation: Quat,
}

impl Pose {
    fn of(transform: &Transform) -> Self {
        Self { position: transform.translation.xy(), rotation: transform.rotation }
    }

    fn write_to(self, transform: &mut Transform) {
        transform.translation = self.position.extend(transform.translation.z);
        transform.rotation = self.rotation;
    }
}

impl Plugin for SmoothingPlugin {
    fn build(&self, app: &mut App) {
        let is_used = any_with_component::<Smoothed>;
        app.register_type::<Smoothed>()
            .add_observer(jump)
            .configure_sets(
                PostUpdate,
                SmoothingSystems
                    .after(AnimationSystems)
                    .after(TopDownSystems::Step)
                    .before(TransformSystems::Propagate),
            )
            .add_systems(FixedFirst, note_starts.run_if(is_used))
            .add_systems(FixedLast, note_ends.run_if(is_used).after(TopDownSystems::Step))
            .add_systems(PostUpdate, show_between.run_if(is_used).in_set(SmoothingSystems))
            .add_systems(
                PostUpdate,
                restore
                    .run_if(any_match_filter::<(With<Smoothed>, Allow<Disabled>)>)
                    .after(TransformSystems::Propagate)
                    .after(DrawnSystems),
            );
    }
}

impl Smoothed {
    /// Puts the true pose back, but for what the game has written over the one between.
    fn unhide(&mut self, transform: &mut Transform) {
        let Some([real, shown]) = self.hidden.take() else { return };
        let now = Pose::of(transform);
        let position = Vec2::select(now.position.cmpeq(shown.position), real.position, now.position);
        let rotation = if now.rotation == shown.rotation { real.rotation } else { now.rotation };
        Pose { position, rotation }.write_to(transform);
    }
}

fn stop(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut smoothed) = world.get::<Smoothed>(context.entity).copied()
        && let Some(mut transform) = world.get_mut::<Transform>(context.entity)
    {
        smoothed.unhide(&mut transform);
    }
    redraw(world, context);
}

fn jump(teleport: On<Insert, Teleport>, mut world: DeferredWorld) {
    forget_strides(teleport.entity, 0, &mut world);
}

/// A query would miss those that are disabled.
fn forget_strides(entity: Entity, depth: usize, world: &mut DeferredWorld) {
    if let Some(mut smoothed) = world.get_mut::<Smoothed>(entity) {
        smoothed.stride = None;
    }
    let child = |world: &DeferredWorld, index| world.get::<Children>(entity)?.get(index).copied();
    let mut index = 0;
    while let Some(child) = child(world, index).filter(|_| depth < DEEPEST) {
        forget_strides(child, depth + 1, world);
        index += 1;
    }
}

fn note_starts(time: Res<Time<Fixed>>, mut entities: Query<(&mut Smoothed, &Transform, Option<&ChildOf>)>) {
    for (mut smoothed, transform, child_of) in &mut entities {
        let (pose, parent) = (Pose::of(transform), child_of.map(ChildOf::parent));
        smoothed.stride = Some(Stride { step: time.elapsed(), parent, start: pose, end: pose });
    }
}

fn note_ends(mut entities: Query<(&mut Smoothed, &Transform)>) {
    for (mut smoothed, transform) in &mut entities {
        smoothed.stride.iter_mut().for_each(|stride| stride.end = Pose::of(transform));
    }
}

/// Takes back part of the last step's move. What the game has written since shows in full.
fn show_between(
    time: Res<Time<Fixed>>,
    mut entities: Query<(&mut Smoothed, &mut Transform, Option<&ChildOf>)>,
) {
    let behind = (1.0 - time.overstep_fraction()).clamp(0.0, 1.0);
    for (mut smoothed, mut transform, child_of) in &mut entities {
        let (now, parent) = (Pose::of(&transform), child_of.map(ChildOf::parent));
        let stride = smoothed.stride.filter(|it| it.step == time.elapsed() && it.parent == parent);
        let between = stride.filter(|it| it.start != it.end).map(|Stride { start, end, .. }| Pose {
            position: now.position + (start.position - end.position) * behind,
            rotation: end.rotation.slerp(start.rotation, behind) * end.rotation.inverse() * now.rotation,
        });
        if let Some(between) = between.filter(|pose| pose.position.is_finite() && pose.rotation.is_finite()) {
            between.write_to(&mut transform);
            (smoothed.hidden, smoothed.lags) = (Some([now, between]), true);
        } else if smoothed.lags {
            transform.set_changed();
            smoothed.lags = false;
        }
    }
}

fn restore(mut entities: Query<(&mut Smoothed, &mut Transform), Allow<Disabled>>) {
    for (mut smoothed, mut transform) in &mut entities {
        smoothed.bypass_change_detection().unhide(transform.bypass_change_detection());
    }
}
