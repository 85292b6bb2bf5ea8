//! Reading the files of one map, from the disk or through the asset server.

use std::{
    fs::File,
    io::{self, Read},
    path::{Component, Path, PathBuf},
};

use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, LoadDirectError, io::Reader},
    prelude::*,
};

use super::{
    error::Outcome,
    limits::{Allowance, MAX_BYTES},
    watch::Trail,
};

pub(super) struct Files<'a, 'b> {
    assets: Option<(&'a mut LoadContext<'b>, &'a mut Trail)>,
    bytes: Allowance,
}

impl<'a, 'b> Files<'a, 'b> {
    pub fn on_disk() -> Self {
        Self { assets: None, bytes: Allowance::FILES }
    }

    /// Each file that is read becomes a dependency of the asset, and is noted in the trail.
    pub fn of_asset(context: &'a mut LoadContext<'b>, trail: &'a mut Trail) -> Self {
        Self { assets: Some((context, trail)), bytes: Allowance::FILES }
    }

    pub async fn read(&mut self, path: &Path) -> Outcome<String> {
        let bytes = match &mut self.assets {
            None => read_from_disk(path).map_err(|error| error.to_string()),
            Some((context, trail)) => {
                trail.note(path);
                read_asset(context, path).await
            }
        };
        self.text(&bytes.map_err(|error| format!("the file cannot be read: {error}"))?)
    }

    pub fn text(&mut self, bytes: &[u8]) -> Outcome<String> {
        self.bytes.spend(bytes.len() as u64)?;
        Ok(encoding_rs::UTF_8.decode(bytes).0.into_owned())
    }
}

/// The file that `from` means by `reference`. As in the editors, `..` is resolved by name and not by the disk.
pub(super) fn resolve(from: &Path, reference: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in from.parent().unwrap_or(from).join(reference.replace('\\', "/")).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path
}

fn read_from_disk(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_BYTES) as usize + 1);
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

async fn read_asset(context: &mut LoadContext<'_>, path: &Path) -> Outcome<Vec<u8>> {
    let path = AssetPath::from_path_buf(path.to_owned()).with_source(context.path().source().clone_owned());
    match context.load_builder().load_value::<Part>(path).await {
        Ok(part) => Ok(part.take().0),
        Err(LoadDirectError::LoadError { error, .. }) => Err(error.to_string()),
        Err(error) => Err(error.to_string()),
    }
}

/// Reads one byte past the limit at most.
pub(super) async fn read_to_limit(reader: &mut dyn Reader) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// A tileset, a template or a level. `LoadContext::read_asset_bytes` would read it with no limit.
#[derive(Asset, TypePath)]
pub(super) struct Part(Vec<u8>);

#[derive(TypePath)]
pub(super) struct PartLoader;

impl AssetLoader for PartLoader {
    type Asset = Part;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> io::Result<Part> {
        read_to_limit(reader).await.map(Part)
    }
}
