//! Colliders from maps that are drawn in [Tiled](https://www.mapeditor.org) or [LDtk](https://ldtk.io).
//!
//! Load a `.tmx` or an `.ldtk` file as a [`CollisionMap`], and spawn it with [`MapColliders`]. [`MapRules`] say what
//! is solid, and each collider's [`MapSource`] says what it was in the editor. Nothing here draws a tile.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_topdown::prelude::*;
//! fn setup(mut commands: Commands, server: Res<AssetServer>) {
//!     commands.spawn(MapColliders::new(server.load("cellar.tmx")));
//! }
//! ```

mod draft;
mod error;
mod files;
mod format;
#[cfg(feature = "ldtk")]
mod ldtk;
mod limits;
mod loader;
mod map;
mod marks;
mod merge;
mod rules;
mod source;
mod spawn;
#[cfg(feature = "tiled")]
mod tmx;
mod watch;

use bevy::{asset::AssetTrackingSystems, prelude::*, time::common_conditions::on_real_timer};

pub use self::{
    error::MapError,
    map::{CollisionMap, MapObject},
    rules::MapRules,
    source::MapSource,
    spawn::{MapColliders, MapSpawned},
};

/// Loads [`CollisionMap`]s, and keeps [`MapColliders`] up to date. [`TopDownPlugins`](crate::TopDownPlugins) has it.
/// In an app without `AssetPlugin` it does nothing.
///
/// A map on disk is loaded again when one of its files changes, with or without Bevy's `file_watcher` feature. To stop
/// that, set `AssetPlugin::watch_for_changes_override` to `Some(false)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct CollisionMapPlugin;

impl Plugin for CollisionMapPlugin {
    fn build(&self, app: &mut App) {
        let Some(&assets) = app.get_added_plugins::<AssetPlugin>().first() else { return };
        let watch = watch::Watch::new(assets);
        let loader = loader::MapLoader::new(app.world().resource(), watch.clone());
        let systems = (
            watch::reload_changed.run_if(on_real_timer(watch::POLL_INTERVAL)).run_if(watch::has_files),
            spawn::follow_changes.run_if(any_with_component::<MapColliders>),
        );
        app.init_asset::<CollisionMap>()
            .register_asset_loader(loader)
            .register_asset_loader(files::PartLoader)
            .register_type::<MapColliders>()
            .register_type::<MapSource>()
            .add_message::<MapSpawned>()
            .insert_resource(watch)
            .add_systems(PreUpdate, systems.after(AssetTrackingSystems));
    }

    /// `AssetPlugin` may have been added later than this one.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<watch::Watch>() {
            self.build(app);
        }
    }
}
