//! Loading a map again when one of its files changes.
//!
//! Bevy's watcher is optional, and it misses a file that is replaced by renaming, which is how Tiled saves.

use core::time::Duration;
use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

use bevy::{
    asset::{AssetPath, io::AssetSourceId},
    platform::collections::HashMap,
    prelude::*,
};

use super::CollisionMap;

/// Longer than the delay of Bevy's own watcher, so a change that it sees is not loaded twice.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(350);

/// A file's time and length, if it is there.
type Stamp = Option<(SystemTime, u64)>;

/// The loader shares it.
#[derive(Resource, Clone)]
pub(super) struct Watch {
    /// The folder of the default asset source, if it is on a disk and is to be watched.
    root: Option<PathBuf>,
    maps: Arc<Mutex<HashMap<AssetPath<'static>, Trail>>>,
}

/// The files that one load tried to read.
pub(super) struct Trail {
    root: Option<PathBuf>,
    files: Vec<PathBuf>,
    when_read: Vec<Stamp>,
    at_last_poll: Vec<Stamp>,
}

impl Watch {
    pub fn new(assets: &AssetPlugin) -> Self {
        #[cfg(not(target_family = "wasm"))]
        let base = Some(bevy::asset::io::file::FileAssetReader::get_base_path());
        #[cfg(target_family = "wasm")]
        let base = None::<PathBuf>;
        let base = base.filter(|_| assets.watch_for_changes_override != Some(false));
        Self { root: base.map(|base| base.join(&assets.file_path)), maps: default() }
    }

    /// A trail that starts at the map's own file.
    pub fn trail(&self, map: &AssetPath) -> Trail {
        let root = self.root.clone().filter(|_| *map.source() == AssetSourceId::Default);
        let mut trail = Trail { root, files: Vec::new(), when_read: Vec::new(), at_last_poll: Vec::new() };
        trail.note(map.path());
        trail
    }

    pub fn follow(&self, map: AssetPath<'static>, trail: Trail) {
        if trail.root.is_some() {
            self.lock().insert(map, trail);
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<AssetPath<'static>, Trail>> {
        self.maps.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Trail {
    /// Comes before the file is read, so that a change during the read counts as one.
    pub fn note(&mut self, file: &Path) {
        if let Some(file) = self.root.as_ref().map(|root| root.join(file)) {
            self.when_read.push(stamp(&file));
            self.files.push(file);
        }
    }

    /// Waits for the files to hold still for one poll, so that none is read while it is being written.
    fn has_changed(&mut self) -> bool {
        let now: Vec<_> = self.files.iter().map(|file| stamp(file)).collect();
        let has_changed = now == self.at_last_poll && now != self.when_read;
        if has_changed {
            self.when_read.clone_from(&now);
        }
        self.at_last_poll = now;
        has_changed
    }
}

fn stamp(file: &Path) -> Stamp {
    file.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

pub(super) fn has_files(watch: Res<Watch>) -> bool {
    !watch.lock().is_empty()
}

pub(super) fn reload_changed(watch: Res<Watch>, server: Res<AssetServer>) {
    let mut changed = Vec::new();
    watch.lock().retain(|map, trail| {
        let is_in_use = server.get_handle::<CollisionMap>(map).is_some();
        changed.extend((is_in_use && trail.has_changed()).then(|| map.clone()));
        is_in_use
    });
    // The lock is free again: without threads, the loader may run at once.
    for map in changed {
        server.reload(map);
    }
}
