//! What can go wrong in reading or saving a preset.

use std::{io, path::PathBuf};

use thiserror::Error;

use super::Preset;

/// Why a preset could not be read.
#[derive(Error, Debug)]
#[non_exhaustive]
pub enum PresetError {
    /// The file is longer than [`Preset::MAX_BYTES`].
    #[error("the file is larger than 1 MB, the limit for a preset")]
    TooLarge,
    /// The file was written for a later release of this crate.
    #[error(
        "line {line}, column {column}: the format version is {found}, but this release of bevy_topdown reads \
         only up to {}",
        Preset::VERSION
    )]
    #[non_exhaustive]
    NewerVersion {
        /// The line of the version, from 1.
        line: usize,
        /// Its column, in characters from 1.
        column: usize,
        /// The file's version.
        found: u32,
    },
    /// The text is not a valid preset.
    #[error("line {line}, column {column}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// The line of the fault, from 1.
        line: usize,
        /// Its column, in characters from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The bytes could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl PresetError {
    /// A fault that comes right after this text.
    pub(super) fn after(text: &str, cause: impl ToString) -> Self {
        let (line, column) = place_after(text);
        Self::Invalid { line, column, cause: cause.to_string() }
    }
}

/// The line and column that follow a text, both from 1.
pub(super) fn place_after(text: &str) -> (usize, usize) {
    (1 + text.matches('\n').count(), 1 + text.chars().rev().take_while(|&c| c != '\n').count())
}

/// Why a preset was not saved. The file is as it was.
#[derive(Error, Debug)]
#[non_exhaustive]
pub enum SaveError {
    /// The file there does not load, so it may hold edits that someone is still making.
    #[error("{} was not overwritten, because it does not load: {cause}", path.display())]
    #[non_exhaustive]
    FileInvalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: PresetError,
    },
    /// The settings are past what a file can hold, such as a speed that is NaN.
    #[error("{} was not written, because it would not load again: {cause}", path.display())]
    #[non_exhaustive]
    SettingsInvalid {
        /// The file.
        path: PathBuf,
        /// What loading it would have said.
        cause: PresetError,
    },
    /// The file system refused.
    #[error("{} could not be written: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The file system's reason.
        cause: io::Error,
    },
}
