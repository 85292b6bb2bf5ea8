//! What is known of presets' files.

use bevy::{asset::AssetPath, prelude::*};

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
