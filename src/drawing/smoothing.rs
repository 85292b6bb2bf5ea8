//! Drawing between fixed steps.

use bevy::prelude::*;

use super::DrawnSystems;
use crate::step::{schedule::TopDownSystems, teleport::Teleport};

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
/// and collision are not disturbed. A [`Teleport`] is drawn as a jump.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform)]
pub struct Smoothed {
    /// The pose and the parent as the last fixed step began. `None` after a jump.
    #[reflect(ignore)]
    start: Option<(Pose, Option<Entity>)>,
    #[reflect(ignore)]
    end: Pose,
    /// The true pose, while another is in the `Transform`.
    #[reflect(ignore)]
    hidden: Option<Pose>,
    /// Whether the `GlobalTransform` is from a pose between.
    #[reflect(ignore)]
    lags: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
                SmoothingSystems.after(TopDownSystems::Step).before(TransformSystems::Propagate),
            )
            .add_systems(FixedFirst, note_starts.run_if(is_used))
            .add_systems(FixedLast, note_ends.run_if(is_used).after(TopDownSystems::Step))
            .add_systems(PostUpdate, show_between.run_if(is_used).in_set(SmoothingSystems))
            .add_systems(
                PostUpdate,
                restore.run_if(is_used).after(TransformSystems::Propagate).after(DrawnSystems),
            );
    }
}

fn jump(teleport: On<Insert, Teleport>, children: Query<&Children>, mut smoothed: Query<&mut Smoothed>) {
    // Bevy does not reject a cycle of parents, which would lead back here.
    let root = teleport.entity;
    let descendants = children.iter_descendants(root).take_while(|&entity| entity != root);
    for entity in core::iter::once(root).chain(descendants) {
        if let Ok(mut smoothed) = smoothed.get_mut(entity) {
            smoothed.start = None;
        }
    }
}

fn note_starts(mut entities: Query<(&mut Smoothed, &Transform, Option<&ChildOf>)>) {
    for (mut smoothed, transform, child_of) in &mut entities {
        smoothed.start = Some((Pose::of(transform), child_of.map(ChildOf::parent)));
    }
}

fn note_ends(mut entities: Query<(&mut Smoothed, &Transform)>) {
    for (mut smoothed, transform) in &mut entities {
        smoothed.end = Pose::of(transform);
    }
}

/// Takes back part of the last step's move. What the game has written since shows in full.
fn show_between(
    time: Res<Time<Fixed>>,
    mut entities: Query<(&mut Smoothed, &mut Transform, Option<&ChildOf>)>,
) {
    let behind = (1.0 - time.overstep_fraction()).clamp(0.0, 1.0);
    for (mut smoothed, mut transform, child_of) in &mut entities {
        let (now, end) = (Pose::of(&transform), smoothed.end);
        let start =
            smoothed.start.filter(|&(start, parent)| start != end && parent == child_of.map(ChildOf::parent));
        let between = start.map(|(start, _)| Pose {
            position: now.position + (start.position - end.position) * behind,
            rotation: end.rotation.slerp(start.rotation, behind) * end.rotation.inverse() * now.rotation,
        });
        if let Some(between) = between.filter(|pose| pose.position.is_finite() && pose.rotation.is_finite()) {
            between.write_to(&mut transform);
            (smoothed.hidden, smoothed.lags) = (Some(now), true);
        } else if smoothed.lags {
            transform.set_changed();
            smoothed.lags = false;
        }
    }
}

fn restore(mut entities: Query<(&mut Smoothed, &mut Transform)>) {
    for (mut smoothed, mut transform) in &mut entities {
        if let Some(pose) = smoothed.bypass_change_detection().hidden.take() {
            pose.write_to(transform.bypass_change_detection());
        }
    }
}
