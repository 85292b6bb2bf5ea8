//! The settings of facing, movement, collider and navigation, in RON files that reload when they change.
//!
//! Add [`PresetPlugin`], load a `*.preset.ron` file as a [`Preset`], and spawn with [`FromPreset`].

mod comments;
mod error;
mod files;
mod follow;
mod form;
mod lists;
mod save;
mod scan;
mod settings;
mod text;
mod values;

use std::path::Path;

use bevy::{asset::AssetTrackingSystems, prelude::*, time::common_conditions::on_real_timer};

pub use self::{
    error::{PresetError, SaveError},
    follow::FromPreset,
};
#[cfg(feature = "panel")]
pub(crate) use self::{
    files::PresetFile,
    form::{direction, radians},
    settings::Target,
    values::rectangle_size,
};
pub(crate) use self::{
    files::PresetFiles,
    settings::{
        AvoidanceSettings, ColliderSettings, FacingSettings, MovementSettings, PathfinderSettings, Settings,
    },
};
use crate::{Avoidance, FaceTarget, Pathfinder, QuantizedMovement, SweptCollider};

/// Loads [`Preset`]s, and keeps the entities that are bound to them up to date. Add it after `AssetPlugin`.
///
/// A file on disk is loaded again when it changes, with or without Bevy's `file_watcher` feature. To stop that,
/// set `AssetPlugin::watch_for_changes_override` to `Some(false)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PresetPlugin;

impl Plugin for PresetPlugin {
    fn build(&self, app: &mut App) {
        let Some(&assets) = app.get_added_plugins::<AssetPlugin>().first() else {
            panic!("PresetPlugin needs AssetPlugin: add it after DefaultPlugins");
        };
        let (files, watches) = (PresetFiles::new(assets), assets.watch_for_changes_override != Some(false));
        let systems = (
            files::note_in_use,
            files::note_unread,
            files::reload_changed.run_if(on_real_timer(files::POLL_INTERVAL)).run_if(move || watches),
            follow::forget_unused,
            follow::follow_changes,
        );
        app.init_asset::<Preset>()
            .register_asset_reflect::<Preset>()
            .register_asset_loader(files.clone())
            .register_type::<FromPreset>()
            .insert_resource(files)
            .init_resource::<follow::Followed>()
            .add_systems(PreUpdate, systems.chain().after(AssetTrackingSystems));
    }
}

/// The settings of a [`FaceTarget`], a [`QuantizedMovement`], a [`SweptCollider`], an [`Avoidance`] and a
/// [`Pathfinder`], or of any of them.
///
/// It holds settings only: no order, no target but the cursor or travel, and no entity to ignore.
#[derive(Asset, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown::presets"]
#[reflect(opaque, Default, Clone, Debug, PartialEq)]
pub struct Preset {
    pub(crate) facing: Option<FacingSettings>,
    pub(crate) movement: Option<MovementSettings>,
    pub(crate) collider: Option<ColliderSettings>,
    pub(crate) avoidance: Option<AvoidanceSettings>,
    pub(crate) pathfinder: Option<PathfinderSettings>,
}

impl Preset {
    /// The version of the format that this release writes. It reads every earlier one too.
    pub const VERSION: u32 = 1;
    /// The size of the largest file that is read: 1 MB.
    pub const MAX_BYTES: usize = 1 << 20;
    /// How deep the brackets of a file may nest.
    pub const MAX_DEPTH: usize = 32;

    /// Reads the contents of a preset file.
    ///
    /// # Errors
    /// If they are not a valid preset, are of a newer version, or are past the limits.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PresetError> {
        text::parse(bytes)
    }

    /// The text of a preset file, with every field written out but the opt-in ones that are off.
    pub fn to_ron(&self) -> String {
        text::print(self)
    }

    /// Writes a temporary file, and renames it to `path`. The comments of the file that it replaces are kept.
    ///
    /// # Errors
    /// If the file there does not load, the new one would not, or the file system refuses, as it does on the web.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        save::save(self, path.as_ref()).map(drop)
    }

    /// A new component with the settings of the `facing` section.
    pub fn facing(&self) -> Option<FaceTarget> {
        self.facing.as_ref().map(Settings::build)
    }

    /// A new component with the settings of the `movement` section.
    pub fn movement(&self) -> Option<QuantizedMovement> {
        self.movement.as_ref().map(Settings::build)
    }

    /// A new component with the settings of the `collider` section.
    pub fn collider(&self) -> Option<SweptCollider> {
        self.collider.as_ref().map(Settings::build)
    }

    /// A new component with the settings of the `avoidance` section.
    pub fn avoidance(&self) -> Option<Avoidance> {
        self.avoidance.as_ref().map(Settings::build)
    }

    /// A new component with the settings of the `pathfinder` section.
    pub fn pathfinder(&self) -> Option<Pathfinder> {
        self.pathfinder.as_ref().map(Settings::build)
    }

    /// Takes the `facing` section from a component.
    #[must_use]
    pub fn with_facing(self, facing: &FaceTarget) -> Self {
        Self { facing: Some(Settings::of(facing)), ..self }
    }

    /// Takes the `movement` section from a component.
    #[must_use]
    pub fn with_movement(self, movement: &QuantizedMovement) -> Self {
        Self { movement: Some(Settings::of(movement)), ..self }
    }

    /// Takes the `collider` section from a component.
    #[must_use]
    pub fn with_collider(self, collider: &SweptCollider) -> Self {
        Self { collider: Some(Settings::of(collider)), ..self }
    }

    /// Takes the `avoidance` section from a component.
    #[must_use]
    pub fn with_avoidance(self, avoidance: &Avoidance) -> Self {
        Self { avoidance: Some(Settings::of(avoidance)), ..self }
    }

    /// Takes the `pathfinder` section from a component.
    #[must_use]
    pub fn with_pathfinder(self, pathfinder: &Pathfinder) -> Self {
        Self { pathfinder: Some(Settings::of(pathfinder)), ..self }
    }

    /// The text, with the comments of the file that it is to replace.
    pub(crate) fn to_ron_over(&self, old_file: &[u8]) -> String {
        comments::carry_over(&text::decode(old_file).unwrap_or_default(), &self.to_ron())
    }
}
