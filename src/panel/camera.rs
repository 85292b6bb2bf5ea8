//! Giving egui a new camera when its own is despawned, which bevy_egui does not do.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::{EguiContext, EguiPreUpdateSet, PrimaryEguiContext, egui};

use super::view::is_on_screen;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, reattach.before(EguiPreUpdateSet::InitContexts));
}

fn reattach(
    mut primary: Query<&mut EguiContext, With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera, &RenderTarget), Without<EguiContext>>,
    mut last: Local<Option<egui::Context>>,
    mut commands: Commands,
) {
    if let Some(mut context) = primary.iter_mut().next() {
        *last = Some(context.bypass_change_detection().get_mut().clone());
        return;
    }
    // The first camera is for bevy_egui, or the game, to choose.
    let Some(last) = &*last else { return };
    let on_screen = cameras.iter().filter(|(_, camera, target)| is_on_screen(camera, target));
    // The camera that fills the window and draws last, so that nothing covers the panel.
    let Some((camera, ..)) = on_screen.max_by_key(|(_, camera, _)| (camera.viewport.is_none(), camera.order))
    else {
        return;
    };
    // Textures belong to a context, so the context is new. Styles and the places of windows carry over.
    let mut context = EguiContext::default();
    let memory = last.memory(Clone::clone);
    context.get_mut().memory_mut(|new| *new = memory);
    commands.entity(camera).try_insert((context, PrimaryEguiContext));
}
