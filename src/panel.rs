//! An egui panel that tunes the running game, and saves the result as presets.
//!
//! Add [`TuningPanelPlugin`] after Bevy's plugins. F1 hides the panel and shows it again.

mod camera;
mod clock;
mod collider;
mod directions;
mod editor;
mod entities;
mod facing;
mod files;
mod history;
mod hits;
mod input;
mod movement;
mod navigation;
mod overlay;
mod pick;
mod plugin;
mod preset_list;
mod saving;
mod sprite;
mod subject;
mod timing;
mod tools;
mod vertices;
mod view;
mod widgets;
mod window;

use bevy::prelude::*;

pub use self::plugin::TuningPanelPlugin;
use self::subject::Subject;
use crate::presets::Preset;

/// Opens the panel, closes it, and chooses what it edits.
#[derive(Resource, Debug)]
pub struct TuningPanel {
    is_open: bool,
    toggle_key: Option<KeyCode>,
    has_pointer: bool,
    subject: Option<Subject>,
}

impl TuningPanel {
    /// Whether the panel is shown.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Shows or hides the panel.
    pub fn set_open(&mut self, is_open: bool) {
        self.is_open = is_open;
    }

    /// The key that hides and shows the panel.
    pub fn toggle_key(&self) -> Option<KeyCode> {
        self.toggle_key
    }

    /// Changes that key. With none, only [`set_open`](Self::set_open) does it.
    pub fn set_toggle_key(&mut self, key: Option<KeyCode>) {
        self.toggle_key = key;
    }

    /// The entity being edited, if it is an entity and not a preset.
    pub fn selected(&self) -> Option<Entity> {
        self.subject.as_ref()?.entity()
    }

    /// Edits one entity.
    pub fn select(&mut self, entity: Entity) {
        self.subject = Some(Subject::Entity(entity));
    }

    /// Edits a preset, and so every entity bound to it.
    pub fn select_preset(&mut self, preset: Handle<Preset>) {
        self.subject = Some(Subject::Preset(preset));
    }

    /// Whether the pointer is over the panel, or holds one of its controls.
    ///
    /// `ButtonInput` and `Touches` never show a press on the panel. This is for input that a game reads in
    /// another way, such as `WindowEvent`s.
    pub fn has_pointer(&self) -> bool {
        self.has_pointer
    }
}
