//! Drawing on whole units.

use bevy::prelude::*;

use super::{DrawnSystems, redraw};
use crate::step::{hierarchy::Hierarchy, pose::DEEPEST};

/// A motion whose lesser part is at least this share of the greater is a diagonal.
const DIAGONAL: f32 = 0.98;
/// The lesser coordinate keeps its pixel until it is this far off, so that rounding cannot make it flicker.
const HOLD: f32 = 0.55;
/// Nothing is drawn farther than this from where it is, along either axis.
const FARTHEST: f32 = 0.99;

/// Draws [`PixelSnapped`] entities on whole units. [`TopDownPlugins`](crate::TopDownPlugins) has it.
#[derive(Clone, Copy, Debug, Default)]
pub struct PixelSnapPlugin;

/// Draws an entity on whole world units, less than one from where it is. On a slant, x and y step in the same frame.
///
/// Only the `GlobalTransform` is snapped, and those of its descendants go with it. Game code and collision see the true
/// pose in the `Transform`. It works with [`Smoothed`](crate::Smoothed), on a child and on a camera.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform)]
#[component(on_remove = redraw)]
pub struct PixelSnapped {
    #[reflect(ignore)]
    last: Option<Spot>,
}

#[derive(Clone, Copy, Debug)]
struct Spot {
    exact: Vec2,
    drawn: Vec2,
}

impl Plugin for PixelSnapPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<PixelSnapped>().add_systems(
            PostUpdate,
            snap.run_if(any_with_component::<PixelSnapped>)
                .after(TransformSystems::Propagate)
                .in_set(DrawnSystems),
        );
    }
}

impl Spot {
    /// The pixel to draw on after a move: the next one on the line of that move.
    fn moved_to(self, exact: Vec2) -> Self {
        let by = exact - self.exact;
        let lead_first = |pair: Vec2| if by.x.abs() < DIAGONAL * by.y.abs() { pair.yx() } else { pair };
        let [from, to, by] = [self.drawn, exact, by].map(lead_first);
        let x = nearest_pixel(to).x;
        let drawn = if by.y.abs() > DIAGONAL * by.x.abs() {
            from + by.signum() * (0.5 * (to - from).dot(by.signum())).round().max(0.0)
        } else if (x - from.x) * by.x > 0.0 {
            let on_line = Vec2::new(x, to.y + (x - to.x) * by.y / by.x);
            if (on_line.y - from.y).abs() < HOLD { from.with_x(x) } else { nearest_pixel(on_line) }
        } else {
            from
        };
        let is_near = drawn.abs_diff_eq(to, FARTHEST);
        Self { exact, drawn: if is_near { lead_first(drawn) } else { nearest_pixel(exact) } }
    }
}

/// Halves go the same way on both sides of the origin.
fn nearest_pixel(point: Vec2) -> Vec2 {
    (point + 0.5).floor()
}

type Drawn<'w, 's> =
    Query<'w, 's, (&'static Transform, &'static mut GlobalTransform, Option<&'static mut PixelSnapped>)>;

fn snap(
    snapped: Query<(Entity, Option<&ChildOf>), With<PixelSnapped>>,
    (hierarchy, children): (Hierarchy, Query<&Children>),
    mut drawn: Drawn,
) {
    for (entity, child_of) in &snapped {
        if child_of.is_none() || !hierarchy.lineage(entity).skip(1).any(|link| snapped.contains(link.0)) {
            let parent = child_of.and_then(|child_of| drawn.get(child_of.parent()).ok()).map(|it| *it.1);
            draw(entity, parent.unwrap_or_default(), 0, &children, &mut drawn);
        }
    }
}

/// Propagation skips what has not moved, so each pose is worked out afresh from the parent's.
fn draw(
    entity: Entity,
    parent: GlobalTransform,
    depth: usize,
    children: &Query<&Children>,
    drawn: &mut Drawn,
) {
    let Ok((&transform, mut global, snapped)) = drawn.get_mut(entity) else { return };
    let mut pose = (parent * transform).affine();
    if let Some(mut snapped) = snapped {
        let (exact, last) = (pose.translation.xy(), &mut snapped.bypass_change_detection().last);
        let first = Spot { exact, drawn: nearest_pixel(exact) };
        let spot = last.insert(last.map_or(first, |last| last.moved_to(exact)));
        pose.translation = spot.drawn.extend(pose.translation.z).into();
    }
    global.set_if_neq(pose.into());
    for &child in children.get(entity).ok().filter(|_| depth < DEEPEST).into_iter().flatten() {
        draw(child, pose.into(), depth + 1, children, drawn);
    }
}
