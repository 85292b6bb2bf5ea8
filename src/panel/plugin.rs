//! Adding the panel, and what it needs, to an app.

use bevy::{diagnostic::DiagnosticsStore, gizmos::GizmoMeshSystems, prelude::*};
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
        .init_resource::<DiagnosticsStore>()
        .init_resource::<window::PanelState>()
        .add_plugins((camera::plugin, clock::plugin, hits::plugin, input::plugin))
        .add_systems(EguiPrimaryContextPass, window::show)
        .add_systems(Last, overlay::mark_selected.after(DrawSystems).before(GizmoMeshSystems));
    }
}
