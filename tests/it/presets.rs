//! Presets: the format, saving, and entities that follow a file.

mod format;
mod live;
mod saving;

use bevy_topdown::presets::Preset;

const VERSION_1: &str = include_str!("../data/version_1.preset.ron");

fn parse(text: impl AsRef<[u8]>) -> Preset {
    Preset::from_bytes(text.as_ref()).unwrap_or_else(|error| panic!("{error}"))
}
