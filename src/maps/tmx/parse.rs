//! Handing the documents to the `tiled` crate, and finding the place of what it refuses.

use core::cell::Cell;
use std::{
    io::{self, Read},
    path::Path,
};

use tiled::{Loader, Map, ResourceReader};

use super::library::{Document, Library};
use crate::maps::error::Outcome;

pub fn map(library: &Library) -> Outcome<Map> {
    let last_read = Cell::new((0, 0));
    Loader::with_reader(Shelf { library, last_read: &last_read }).load_tmx_map("0").map_err(|error| {
        let (file, offset) = last_read.get();
        format!("{}: {error}", library.place(file, offset))
    })
}

/// The document that the crate knows by this path.
pub fn document<'a>(library: &'a Library, path: &Path) -> Option<&'a Document> {
    library.documents.get(path.to_str()?.parse::<usize>().ok()?)
}

struct Shelf<'a> {
    library: &'a Library,
    last_read: &'a Cell<(usize, usize)>,
}

/// Gives out one element at a time. The crate's errors have no place, but it stops reading at the first.
struct Feed<'a> {
    document: &'a Document,
    element: usize,
    position: usize,
    last_read: &'a Cell<(usize, usize)>,
}

impl<'a> ResourceReader for Shelf<'a> {
    type Resource = Feed<'a>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Feed<'a>> {
        let document = document(self.library, path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Feed { document, element: 0, position: 0, last_read: self.last_read })
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Document { file, xml, elements, .. } = self.document;
        let Some(&(_, offset)) = elements.get(self.element) else { return Ok(0) };
        self.last_read.set((*file, offset));
        let end = elements.get(self.element + 1).map_or(xml.len(), |&(start, _)| start);
        let count = (&xml.as_bytes()[self.position..end]).read(buffer)?;
        self.position += count;
        self.element += usize::from(self.position == end);
        Ok(count)
    }
}
