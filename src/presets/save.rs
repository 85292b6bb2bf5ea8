//! Writing a preset so that its file is never half there.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{Preset, SaveError, text};

/// Returns the text that it wrote.
pub(super) fn save(preset: &Preset, path: &Path) -> Result<String, SaveError> {
    let refused = |cause| SaveError::Io { path: path.to_owned(), cause };
    let old = match read(path) {
        Ok(old) => Some(old),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(refused(error)),
    };
    if let Some(old) = &old {
        text::parse(old).map_err(|cause| SaveError::FileInvalid { path: path.to_owned(), cause })?;
    }
    let new = preset.to_ron_over(old.as_deref().unwrap_or_default());
    text::parse(new.as_bytes())
        .map_err(|cause| SaveError::SettingsInvalid { path: path.to_owned(), cause })?;
    replace(path, new.as_bytes()).map_err(refused)?;
    Ok(new)
}

/// Reads just enough of a file that is too large to tell that it is.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Preset::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(not(target_family = "wasm"))]
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::{fs, io::Write};

    // Renaming onto a symbolic link would replace the link, and leave the real file as it was.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let permissions = fs::metadata(&path).ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    fs::create_dir_all(folder)?;

    // Made as any other file is, since a temporary one would be private to its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(target_family = "wasm")]
fn replace(_: &Path, _: &[u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
