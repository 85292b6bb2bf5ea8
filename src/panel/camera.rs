//! Keeping egui's primary context on exactly one camera. bevy_egui shows nothing with none, and panics with two.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::{EguiContext, EguiPostUpdateSet, EguiPreUpdateSet, PrimaryEguiContext, egui};

use super::view::is_on_screen;
use crate::TopDownSystems;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Host>()
        .add_systems(PreUpdate, (reattach, move_over).chain().before(EguiPreUpdateSet::InitContexts))
        .add_systems(
            PostUpdate,
            move_over.before(EguiPostUpdateSet::EndPass).ambiguous_with(TopDownSystems::Step),
        );
}

/// The last camera to have the primary context, and that context. The first is for bevy_egui, or the game, to choose.
#[derive(Resource, Default)]
struct Host(Option<(Entity, egui::Context)>);

/// The greatest fills the window and draws last, so that nothing covers the panel.
fn fitness(camera: &Camera) -> (bool, isize) {
    (camera.viewport.is_none(), camera.order)
}

fn reattach(
    host: Res<Host>,
    primaries: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera, &RenderTarget), Without<EguiContext>>,
    mut commands: Commands,
) {
    if host.0.is_some() && primaries.is_empty() {
        let on_screen = cameras.iter().filter(|(_, camera, target)| is_on_screen(camera, target));
        if let Some((camera, ..)) = on_screen.max_by_key(|(_, camera, _)| fitness(camera)) {
            commands.entity(camera).try_insert(PrimaryEguiContext);
        }
    }
}

/// A camera that has just been made primary takes over from any other.
fn move_over(
    mut host: ResMut<Host>,
    mut primaries: Query<(Entity, &mut EguiContext, Option<&Camera>), With<PrimaryEguiContext>>,
    mut commands: Commands,
) {
    let old_camera = host.0.as_ref().map(|host| host.0);
    let newest =
        primaries.iter_mut().max_by_key(|(it, _, camera)| (Some(*it) != old_camera, camera.map(fitness)));
    let Some((camera, mut context, _)) = newest else { return };
    let context = context.bypass_change_detection().get_mut().clone();
    if let Some((_, old)) = host.0.replace((camera, context.clone())).filter(|(_, old)| *old != context)
        && context.cumulative_pass_nr() == 0
    {
        carry_over(&old, &context);
    }
    for (other, ..) in primaries.iter().filter(|&(other, ..)| other != camera) {
        commands.entity(other).queue_silenced(|mut camera: EntityWorldMut| {
            camera.remove_with_requires::<PrimaryEguiContext>();
        });
    }
}

/// Textures belong to a context, so the context is new. Styles, fonts and the places of windows carry over.
fn carry_over(old: &egui::Context, new: &egui::Context) {
    let memory = old.memory(Clone::clone);
    new.memory_mut(|new| *new = memory);
    // A context shows its fonts only once a pass has loaded them.
    old.run_ui(default(), |_| {}).drop_without_applying_deltas();
    new.set_fonts(old.fonts(|fonts| fonts.definitions().clone()));
}
