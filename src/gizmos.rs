//! Draws what the crate is doing: outlines, swept paths, hits, facing and planned legs.
//!
//! Add [`TopDownGizmosPlugin`], and switch the parts with [`TopDownGizmos`].

mod intent;
mod outlines;
mod trails;

use bevy::{ecs::system::SystemParam, prelude::*};

#[cfg(feature = "panel")]
pub(crate) use self::outlines::outline;
use crate::Tolerance;

/// Draws with Bevy's gizmos, in the group [`TopDownGizmoGroup`].
#[derive(Clone, Copy, Debug, Default)]
pub struct TopDownGizmosPlugin;

impl Plugin for TopDownGizmosPlugin {
    fn build(&self, app: &mut App) {
        let when = |part: fn(&TopDownGizmos) -> bool| move |shown: Res<TopDownGizmos>| part(&shown);
        let drawing = (
            outlines::draw.run_if(when(|shown| shown.outlines)),
            trails::draw_paths.run_if(when(|shown| shown.paths)),
            trails::draw_hits.run_if(when(|shown| shown.hits)),
            intent::draw_facing.run_if(when(|shown| shown.facing)),
            (intent::draw_legs, intent::draw_giving_way).chain().run_if(when(|shown| shown.legs)),
        );
        app.init_resource::<TopDownGizmos>()
            .register_type::<TopDownGizmos>()
            .init_gizmo_group::<TopDownGizmoGroup>()
            .add_plugins(trails::plugin)
            .add_systems(Last, drawing.chain().in_set(DrawSystems).before(bevy::gizmos::GizmoMeshSystems));
    }
}

/// Which gizmos are drawn. All are, unless said.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_topdown::gizmos"]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TopDownGizmos {
    /// The shape of each collider: green if it is solid, yellow for a sensor.
    pub outlines: bool,
    /// The way that each collider went, through its hits. It fades in a quarter of a second.
    pub paths: bool,
    /// The point and the normal of each hit. They fade in a second.
    pub hits: bool,
    /// Where each entity faces, in green once it is on target, and the ends of its arc.
    pub facing: bool,
    /// The legs that each entity has yet to walk, round any walls, and a red arrow to the body that it gives way to.
    pub legs: bool,
}

impl TopDownGizmos {
    /// Draws everything.
    pub const ALL: Self = Self { outlines: true, paths: true, hits: true, facing: true, legs: true };
    /// Draws nothing, and costs nothing.
    pub const NONE: Self = Self { outlines: false, paths: false, hits: false, facing: false, legs: false };
}

impl Default for TopDownGizmos {
    fn default() -> Self {
        Self::ALL
    }
}

/// The group to look up in `GizmoConfigStore`, to set the width or the render layers of the lines.
#[derive(GizmoConfigGroup, Reflect, Clone, Copy, Debug, Default)]
#[type_path = "bevy_topdown::gizmos"]
#[reflect(Default, Clone, Debug)]
pub struct TopDownGizmoGroup;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DrawSystems;

/// What every drawing system needs.
#[derive(SystemParam)]
pub(crate) struct Canvas<'w, 's> {
    pub gizmos: Gizmos<'w, 's, TopDownGizmoGroup>,
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform)>,
    tolerance: Option<Res<'w, Tolerance>>,
}

impl Canvas<'_, '_> {
    /// The length of a pixel, going by the tolerance, so that marks keep their size in a game in metres.
    pub fn pixel(&self) -> f32 {
        self.tolerance().pixel()
    }

    fn tolerance(&self) -> Tolerance {
        self.tolerance.as_deref().copied().unwrap_or_default()
    }

    /// A part of the plane that holds all that any camera sees. A large map is mostly outside it.
    fn view(&self) -> Rect {
        let everything = Rect { min: Vec2::NEG_INFINITY, max: Vec2::INFINITY };
        let seen = self.cameras.iter().filter(|(camera, _)| camera.is_active).map(|(camera, pose)| {
            let is_flat = camera.clip_from_view().w_axis.w == 1.0 && pose.forward().z.abs() > 0.999;
            let corners =
                [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec3::new(x, y, 1.0));
            let bounds = corners.into_iter().try_fold(Rect::EMPTY, |bounds, corner| {
                Some(bounds.union_point(camera.ndc_to_world(pose, corner)?.xy()))
            });
            bounds.filter(|_| is_flat && camera.logical_viewport_size().is_some()).unwrap_or(everything)
        });
        seen.reduce(|a, b| a.union(b)).unwrap_or(everything)
    }
}
