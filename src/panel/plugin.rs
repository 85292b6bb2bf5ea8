//! Adding the panel, and what it needs, to an app.

use bevy::{
    diagnostic::DiagnosticsStore, ecs::schedule::ScheduleLabel, gizmos::GizmoMeshSystems, prelude::*,
};
use bevy_egui::{EguiPlugin, EguiPrimaryContextPass};

use super::{TuningPanel, camera, clock, hits, input, overlay, window};
use crate::{
    gizmos::{DrawSystems, TopDownGizmos, TopDownGizmosPlugin},
    presets::PresetPlugin,
};

/// Shows the tuning panel in egui's primary context.
///
/// It adds [`EguiPlugin`], [`PresetPlugin`] and [`TopDownGizmosPlugin`] unless the app has them, so add your own
/// before it. Gizmos that it adds start switched off.
///
/// An app cannot hold two versions of bevy_egui. If it has another, one error says so.
#[derive(Clone, Debug)]
pub struct TuningPanelPlugin {
    is_open: bool,
    toggle_key: KeyCode,
}

impl TuningPanelPlugin {
    /// Starts with the panel hidden.
    #[must_use]
    pub fn hidden(self) -> Self {
        Self { is_open: false, ..self }
    }

    /// The key that hides and shows the panel. F1 unless said.
    #[must_use]
    pub fn with_toggle_key(self, toggle_key: KeyCode) -> Self {
        Self { toggle_key, ..self }
    }
}

impl Default for TuningPanelPlugin {
    fn default() -> Self {
        Self { is_open: true, toggle_key: KeyCode::F1 }
    }
}

impl Plugin for TuningPanelPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        if !app.is_plugin_added::<PresetPlugin>() {
            app.add_plugins(PresetPlugin);
        }
        if !app.is_plugin_added::<TopDownGizmosPlugin>() {
            if !app.world().contains_resource::<TopDownGizmos>() {
                app.insert_resource(TopDownGizmos::NONE);
            }
            app.add_plugins(TopDownGizmosPlugin);
        }
        let Self { is_open, toggle_key } = *self;
        app.insert_resource(TuningPanel {
            is_open,
            toggle_key: Some(toggle_key),
            has_pointer: false,
            subject: None,
        })
        .init_resource::<DiagnosticsStore>();
        if has_other_egui_plugin(app) {
            return;
        }
        app.init_resource::<window::PanelState>()
            .add_plugins((camera::plugin, clock::plugin, hits::plugin, input::plugin))
            .add_systems(EguiPrimaryContextPass, window::show)
            .add_systems(Last, overlay::mark_selected.after(DrawSystems).before(GizmoMeshSystems));
    }

    fn finish(&self, app: &mut App) {
        let lost = if has_other_egui_plugin(app) {
            "the tuning panel is not shown"
        } else if has_other_egui_pass(app) {
            "the windows of the other are not shown"
        } else {
            return;
        };
        error!(
            "bevy_topdown's panel uses bevy_egui 0.42, and another plugin uses another version, so {lost}. \
             `cargo tree -d` shows which"
        );
    }
}

/// Bevy tells plugins apart by their names, which every version shares.
fn has_other_egui_plugin(app: &App) -> bool {
    app.is_plugin_added::<EguiPlugin>() && app.get_added_plugins::<EguiPlugin>().is_empty()
}

/// A plugin that has taken this version's `EguiPlugin` for its own waits in a schedule that nothing runs.
fn has_other_egui_pass(app: &App) -> bool {
    let own = EguiPrimaryContextPass.intern();
    let mut labels = app.world().resource::<Schedules>().iter().map(|(_, schedule)| schedule.label());
    labels.any(|label| label != own && format!("{label:?}") == format!("{own:?}"))
}
