//! The list of presets, and what is known of their files.

use bevy::{asset::AssetPath, prelude::*};
use bevy_egui::egui::{RichText, Ui};

use super::{TuningPanel, entities::list_area, subject::Subject};
use crate::presets::{Preset, PresetFile, PresetFiles};

pub(super) fn path_of(id: AssetId<Preset>, world: &World) -> Option<AssetPath<'static>> {
    world.resource::<AssetServer>().get_path(id).map(AssetPath::into_owned)
}

fn ask_file<T>(
    id: AssetId<Preset>,
    world: &World,
    question: impl FnOnce(&PresetFile) -> Option<T>,
) -> Option<T> {
    let path = path_of(id, world)?;
    question(world.resource::<PresetFiles>().lock().get(&path)?)
}

pub(super) fn label_of(id: AssetId<Preset>, world: &World) -> String {
    match (path_of(id, world), id) {
        (Some(path), _) => path.to_string(),
        (None, AssetId::Index { index, .. }) => format!("Preset {}, made in code", index.to_bits() as u32),
        (None, AssetId::Uuid { uuid }) => format!("Preset {uuid}"),
    }
}

/// The settings that the preset's file last held.
pub(super) fn as_saved(id: AssetId<Preset>, world: &World) -> Option<Preset> {
    ask_file(id, world, |file| file.settings.clone())
}

pub(super) fn load_error(id: AssetId<Preset>, world: &World) -> Option<String> {
    let error = ask_file(id, world, |file| file.error.clone())?;
    Some(format!("{}: {error}", label_of(id, world)))
}

pub(super) fn show_list(ui: &mut Ui, world: &mut World) {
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
