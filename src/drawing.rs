//! Where entities are drawn, and what their pictures say of their shape.

mod pixels;
mod smoothing;
#[cfg(feature = "sprite")]
mod trace_image;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

#[cfg(feature = "sprite")]
pub use self::trace_image::trace_image;
pub use self::{
    pixels::{PixelSnapPlugin, PixelSnapped},
    smoothing::{Smoothed, SmoothingPlugin, SmoothingSystems},
};

/// Where the poses that are drawn get their last touch, after propagation. Smoothed transforms are still between steps.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct DrawnSystems;

/// Has an entity that was drawn away from its `Transform` propagated again.
fn redraw(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.get_mut::<Transform>(entity).iter_mut().for_each(DetectChangesMut::set_changed);
}
