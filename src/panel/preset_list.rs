//! The list of presets.

use bevy::prelude::*;
use bevy_egui::egui::{RichText, Ui};

use super::{
    TuningPanel,
    files::{as_saved, label_of, load_error},
    subject::Subject,
    widgets::list_area,
};
use crate::presets::{Preset, PresetFiles};

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    // A file that has never loaded is not among the assets, and is the one that most needs a look.
    let server = world.resource::<AssetServer>().clone();
    let paths: Vec<_> = world.resource::<PresetFiles>().lock().keys().cloned().collect();
    let from_files =
        paths.iter().filter_map(|path| server.get_handle::<Preset>(path)).map(|handle| handle.id());
    let ids = world.resource::<Assets<Preset>>().ids().chain(from_files);
    let mut presets: Vec<_> = ids.map(|id| (label_of(id, world), id)).collect();
    presets.sort();
    presets.dedup();
    if presets.is_empty() {
        ui.weak("No preset is loaded.");
        return;
    }

    let chosen = match &world.resource::<TuningPanel>().subject {
        Some(Subject::Preset(handle)) => Some(handle.id()),
        _ => None,
    };
    list_area(ui, "presets", presets.len(), 6, |ui, row| {
        let (label, id) = presets[row].clone();
        let is_edited = as_saved(id, world)
            .is_some_and(|saved| world.resource::<Assets<Preset>>().get(id) != Some(&saved));
        let text = match (load_error(id, world), is_edited) {
            (Some(_), _) => {
                RichText::new(format!("{label} (does not load)")).color(ui.visuals().error_fg_color)
            }
            (None, true) => RichText::new(format!("{label} (not saved)")),
            (None, false) => RichText::new(label),
        };
        if ui.selectable_label(chosen == Some(id), text).clicked() {
            let handle = server.get_id_handle(id).or_else(|| match id {
                AssetId::Uuid { uuid } => Some(uuid.into()),
                AssetId::Index { .. } => world.resource_mut::<Assets<Preset>>().get_strong_handle(id),
            });
            world.resource_mut::<TuningPanel>().subject = handle.map(Subject::Preset);
        }
    });
}
