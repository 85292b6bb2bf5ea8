//! Loading preset files, and loading them again when they change.

use core::time::Duration;
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

use bevy::{
    asset::{
        AssetLoadError, AssetLoadFailedEvent, AssetLoader, AssetPath, AsyncReadExt, LoadContext,
        io::{AssetSourceId, Reader},
    },
    platform::collections::HashMap,
    prelude::*,
};

use super::{Preset, PresetError, save};

/// Longer than the delay of Bevy's own watcher, so a change that it sees is not loaded twice.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(350);

/// What is known of the files that presets came from. The loader shares it.
#[derive(Resource, Clone, TypePath)]
pub(crate) struct PresetFiles {
    /// The folder of the default asset source, where there is a file system.
    root: Option<PathBuf>,
    files: Arc<Mutex<HashMap<AssetPath<'static>, PresetFile>>>,
}

#[derive(Default)]
#[cfg_attr(not(feature = "panel"), allow(dead_code))]
pub(crate) struct PresetFile {
    /// What the last load read.
    pub bytes: Option<Vec<u8>>,
    /// What the last load that succeeded gave.
    pub settings: Option<Preset>,
    /// Why the last load failed.
    pub error: Option<String>,
    /// The asset as the game has it, edits included.
    in_use: Option<Preset>,
    /// The file's time and length at the last poll.
    stamp: Option<(SystemTime, u64)>,
    /// Whether the file has been compared with `bytes` since its stamp changed.
    is_compared: bool,
}

impl PresetFiles {
    pub(super) fn new(assets: &AssetPlugin) -> Self {
        #[cfg(not(target_family = "wasm"))]
        let root = Some(bevy::asset::io::file::FileAssetReader::get_base_path());
        #[cfg(target_family = "wasm")]
        let root = None::<PathBuf>;
        Self { root: root.map(|base| base.join(&assets.file_path)), files: default() }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, HashMap<AssetPath<'static>, PresetFile>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where an asset is on disk. Nothing on the web, or for a source other than the default.
    pub(crate) fn on_disk(&self, path: &AssetPath) -> Option<PathBuf> {
        self.root
            .as_ref()
            .filter(|_| *path.source() == AssetSourceId::Default)
            .map(|root| root.join(path.path()))
    }

    /// Saves, unless the file has changed in a way that the game has not seen. The error is for a person.
    #[cfg(feature = "panel")]
    pub(crate) fn save(&self, path: &AssetPath<'static>, preset: &Preset) -> Result<(), String> {
        let on_disk = self.on_disk(path).ok_or_else(|| format!("{path} is not a file on disk"))?;
        let there = save::read(&on_disk).ok().and_then(|bytes| Preset::from_bytes(&bytes).ok());
        let seen = self.lock().get(path).and_then(|file| file.settings.clone());
        if there.is_some() && there != seen {
            return Err(format!("{path} was not overwritten, because it has changed since it was loaded"));
        }
        let text = save::save(preset, &on_disk).map_err(|error| error.to_string())?;
        self.note(path, Some(text.into_bytes()), Ok(preset));
        Ok(())
    }

    fn note(&self, path: &AssetPath<'static>, bytes: Option<Vec<u8>>, outcome: Result<&Preset, String>) {
        let mut files = self.lock();
        let file = files.entry(path.clone()).or_default();
        // A loader that keeps reading other bytes than the disk holds must not be asked again and again.
        file.is_compared &= file.bytes == bytes;
        file.bytes = bytes;
        file.error = outcome.map(|preset| file.settings = Some(preset.clone())).err();
    }
}

impl AssetLoader for PresetFiles {
    type Asset = Preset;
    type Settings = ();
    type Error = PresetError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Preset, PresetError> {
        let mut bytes = Vec::new();
        reader.take(Preset::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        let preset = Preset::from_bytes(&bytes);
        // Bevy tries a reload that has failed again at once, and logs each failure. So the same bytes fail only once.
        let in_use = self
            .lock()
            .get(context.path())
            .and_then(|file| file.in_use.clone().filter(|_| file.bytes.as_ref() == Some(&bytes)));
        self.note(context.path(), Some(bytes), preset.as_ref().map_err(ToString::to_string));
        preset.or_else(|error| in_use.ok_or(error))
    }

    fn extensions(&self) -> &[&str] {
        &["preset.ron"]
    }
}

/// Shows the loader what the game has of each file.
pub(super) fn note_in_use(
    mut events: MessageReader<AssetEvent<Preset>>,
    (files, server, presets): (Res<PresetFiles>, Res<AssetServer>, Res<Assets<Preset>>),
) {
    if events.read().count() > 0 {
        for (path, file) in files.lock().iter_mut() {
            file.in_use = server.get_handle(path).and_then(|handle| presets.get(&handle)).cloned();
        }
    }
}

/// A file that is missing never reaches the loader.
pub(super) fn note_unread(
    mut failures: MessageReader<AssetLoadFailedEvent<Preset>>,
    files: Res<PresetFiles>,
) {
    for failure in
        failures.read().filter(|failure| matches!(failure.error, AssetLoadError::AssetReaderError(_)))
    {
        files.note(&failure.path, None, Err(failure.error.to_string()));
    }
}

/// Bevy's watcher is optional, and it misses a file that is replaced by renaming, as many editors do.
pub(super) fn reload_changed(files: Res<PresetFiles>, server: Res<AssetServer>) {
    let mut changed = Vec::new();
    files.lock().retain(|path, file| {
        if files.on_disk(path).is_some_and(|on_disk| file.has_changed(on_disk)) {
            changed.push(path.clone());
        }
        server.get_path_id(path).is_some()
    });
    // The lock is free again: without threads, the loader may run at once.
    for path in changed {
        match server.get_handle::<Preset>(&path).filter(|handle| server.load_state(handle).is_failed()) {
            // This tries only once.
            Some(_) => drop(server.load::<Preset>(path)),
            None => server.reload(path),
        }
    }
}

impl PresetFile {
    /// Waits for the stamp to hold still for one poll, so that a file being written is not read.
    fn has_changed(&mut self, path: PathBuf) -> bool {
        let stamp = path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        if stamp != self.stamp {
            (self.stamp, self.is_compared) = (stamp, false);
            return false;
        }
        !core::mem::replace(&mut self.is_compared, true)
            && save::read(&path).is_ok_and(|bytes| Some(bytes) != self.bytes)
    }
}
