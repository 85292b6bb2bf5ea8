//! Choosing the camera under the pointer, and looking through it as it is now.
//!
//! Bevy refreshes a camera's matrices and `GlobalTransform` after the step, so both are worked out here.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
    window::{PrimaryWindow, WindowRef},
};

use super::sight::{Sight, Spot};
use crate::step::{hierarchy::Hierarchy, space::ScreenPos};

#[derive(SystemParam)]
pub(super) struct Cameras<'w, 's> {
    views: Query<'w, 's, View>,
    windows: Query<'w, 's, &'static Window>,
    primary_window: Query<'w, 's, Entity, With<PrimaryWindow>>,
    hierarchy: Hierarchy<'w, 's>,
}

#[derive(QueryData)]
struct View {
    entity: Entity,
    camera: &'static Camera,
    target: &'static RenderTarget,
    projection: Option<&'static Projection>,
    layers: Option<&'static RenderLayers>,
    is_3d: Has<Camera3d>,
}

impl Cameras<'_, '_> {
    /// What is drawn at the spot, by the named camera if it exists.
    pub(super) fn sight(&self, spot: Spot, named: Option<Entity>) -> Option<Sight> {
        let window = self.windows.get(spot.window).ok()?;
        let view =
            named.and_then(|camera| self.views.get(camera).ok()).or_else(|| self.choose(spot, window))?;
        let (position, viewport) = match view.target {
            RenderTarget::Window(_) if !self.draws_to(view.target, spot.window) => return None,
            RenderTarget::Window(_) => (spot.position, view.viewport(window)),
            _ => {
                let stretch = view.camera.logical_target_size()? / window.size();
                (ScreenPos(spot.position.0 * stretch), view.camera.logical_viewport_rect()?)
            }
        };
        if !shows(viewport, position) {
            return None;
        }
        let pose = self.pose(view.entity);
        let position = position.unproject(viewport, view.clip_from_view(viewport.size()), &pose)?;
        Some(Sight { position, camera: view.entity, camera_position: pose.translation().xy() })
    }

    pub(super) fn pose(&self, camera: Entity) -> GlobalTransform {
        let lineage = self.hierarchy.lineage(camera);
        lineage.fold(GlobalTransform::IDENTITY, |below, (_, transform)| transform * below)
    }

    /// Whether the camera is known to draw somewhere other than the window.
    #[cfg(feature = "egui")]
    pub(super) fn draws_elsewhere(&self, camera: Entity, window: Entity) -> bool {
        self.views.get(camera).is_ok_and(|view| !self.draws_to(view.target, window))
    }

    /// The spot in physical pixels from the corner of a camera's viewport, which is how UI is laid out.
    #[cfg(feature = "ui")]
    pub(super) fn in_viewport(&self, camera: Option<Entity>, spot: Spot) -> Option<Vec2> {
        let window = self.windows.get(spot.window).ok()?;
        let view = self.views.get(camera?).ok().filter(|view| self.draws_to(view.target, spot.window))?;
        Some((spot.position.0 - view.viewport(window).min) * window.scale_factor())
    }

    fn draws_to(&self, target: &RenderTarget, window: Entity) -> bool {
        match *target {
            RenderTarget::Window(WindowRef::Entity(target)) => target == window,
            RenderTarget::Window(WindowRef::Primary) => {
                self.primary_window.iter().next().is_none_or(|primary| primary == window)
            }
            _ => false,
        }
    }

    /// The topmost camera at the spot that shows the world. One that covers all of the lowest is an overlay.
    fn choose(&self, spot: Spot, window: &Window) -> Option<ViewItem<'_, '_>> {
        let active = || {
            self.views.iter().filter(|view| view.camera.is_active && self.draws_to(view.target, spot.window))
        };
        let layer_matters = active().any(|view| view.shows_default_layer());
        let showing = || active().filter(|view| view.shows_default_layer() || !layer_matters);
        let has_foreground = showing().any(|view| !is_backdrop(view.camera, view.is_3d));
        let candidates =
            || showing().filter(|view| !(has_foreground && is_backdrop(view.camera, view.is_3d)));
        let rank = |view: &ViewItem| (view.camera.order, view.camera.viewport.is_some(), view.entity.index());

        let lowest = candidates().min_by_key(rank)?;
        let ground = lowest.viewport(window);
        candidates()
            .filter(|view| {
                let viewport = view.viewport(window);
                let is_overlay = view.entity != lowest.entity && viewport.union(ground) == viewport;
                !is_overlay && shows(viewport, spot.position)
            })
            .max_by_key(rank)
    }
}

impl ViewItem<'_, '_> {
    /// In logical pixels.
    fn viewport(&self, window: &Window) -> Rect {
        let Some(mut viewport) = self.camera.viewport.clone() else {
            return Rect::from_corners(Vec2::ZERO, window.size());
        };
        viewport.clamp_to_size(window.physical_size());
        let corners = [viewport.physical_position, viewport.physical_position + viewport.physical_size];
        let [min, max] = corners.map(|corner| corner.as_vec2() / window.scale_factor());
        Rect { min, max }
    }

    fn shows_default_layer(&self) -> bool {
        self.layers.is_none_or(|layers| layers.intersects(&RenderLayers::default()))
    }

    fn clip_from_view(&self, viewport_size: Vec2) -> Mat4 {
        let Some(mut projection) = self.projection.cloned() else { return self.camera.clip_from_view() };
        projection.update(viewport_size.x, viewport_size.y);
        match &self.camera.sub_camera_view {
            Some(part) => projection.get_clip_from_view_for_sub(part),
            None => projection.get_clip_from_view(),
        }
    }
}

/// Whether a camera draws scenery behind the game. A 3D one of any other order is taken to draw the game itself.
pub(crate) fn is_backdrop(camera: &Camera, is_3d: bool) -> bool {
    is_3d && camera.order < 0
}

fn shows(viewport: Rect, position: ScreenPos) -> bool {
    position.0.cmpge(viewport.min).all() && position.0.cmplt(viewport.max).all()
}
