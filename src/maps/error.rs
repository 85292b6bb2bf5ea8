//! What can go wrong in reading a map.

use std::path::{Path, PathBuf};

use thiserror::Error;

/// Why a map could not be read. Its message names the file, the place in it, and the cause.
#[derive(Error, Clone, Debug)]
#[error("{}: {fault}", file.display())]
pub struct MapError {
    file: PathBuf,
    fault: String,
}

impl MapError {
    pub(super) fn new(file: &Path, fault: String) -> Self {
        Self { file: file.to_owned(), fault }
    }

    /// The map that was asked for. If the fault is in a file that it refers to, the message names that too.
    pub fn file(&self) -> &Path {
        &self.file
    }
}

/// The error is a cause, after as much of its place as is known so far.
pub(super) type Outcome<T = ()> = Result<T, String>;

pub(super) trait Within {
    /// Puts a place before the cause.
    fn within(self, place: impl FnOnce() -> String) -> Self;
}

impl<T> Within for Outcome<T> {
    fn within(self, place: impl FnOnce() -> String) -> Self {
        self.map_err(|fault| format!("{}: {fault}", place()))
    }
}
