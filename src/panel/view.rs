//! Between an entity's space and egui's points.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::egui::{self, Pos2};

use crate::{LocalPos, ScreenPos, WorldPos, pointer::is_backdrop};

/// A camera, and the pose of the entity whose space is being looked at.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    camera: &'a Camera,
    camera_pose: &'a GlobalTransform,
    pose: GlobalTransform,
    zoom_factor: f32,
}

impl<'a> View<'a> {
    /// Looks at the world's own space.
    pub fn new(ctx: &egui::Context, world: &'a World, camera: Entity) -> Option<Self> {
        let (camera, camera_pose) = (world.get(camera)?, world.get(camera)?);
        Some(Self { camera, camera_pose, pose: GlobalTransform::IDENTITY, zoom_factor: ctx.zoom_factor() })
    }

    pub fn of(self, pose: GlobalTransform) -> Self {
        Self { pose, ..self }
    }

    pub fn to_screen(self, local: Vec2) -> Option<Pos2> {
        let screen = LocalPos(local).to_world(&self.pose).to_screen(self.camera, self.camera_pose)?;
        Some(Pos2::new(screen.0.x, screen.0.y) / self.zoom_factor)
    }

    pub fn to_world(self, point: Pos2) -> Option<WorldPos> {
        ScreenPos(Vec2::new(point.x, point.y) * self.zoom_factor).to_world(self.camera, self.camera_pose)
    }

    pub fn to_local(self, point: Pos2) -> Option<Vec2> {
        Some(self.to_world(point)?.to_local(&self.pose)?.0)
    }
}

/// The camera that draws first to a window, but for a backdrop. Those after it are overlays and minimaps.
pub(super) fn first_camera(world: &mut World) -> Option<Entity> {
    let mut cameras = world.query::<(Entity, &Camera, &RenderTarget, Has<Camera3d>)>();
    let on_screen = cameras.iter(world).filter(|(_, camera, target, _)| is_on_screen(camera, target));
    on_screen
        .min_by_key(|&(_, camera, _, is_3d)| (is_backdrop(camera, is_3d), camera.order))
        .map(|(entity, ..)| entity)
}

pub(super) fn is_on_screen(camera: &Camera, target: &RenderTarget) -> bool {
    camera.is_active && matches!(target, RenderTarget::Window(_))
}
