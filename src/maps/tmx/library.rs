//! Fetching a map's tilesets and templates, and checking how they refer to each other.

use std::path::{Path, PathBuf};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{cells::Chunk, place, screen};
use crate::maps::{
    error::{Outcome, Within},
    files::Files,
    limits::{Allowance, MAX_BYTES},
};

const MAX_REFERENCES_DEEP: usize = 8;

pub struct Library {
    /// The map is the first of these, and of the documents.
    pub files: Vec<File>,
    pub documents: Vec<Document>,
    /// The cells of each tile layer.
    pub layers: Vec<Vec<Chunk>>,
    pub cells: Allowance,
    /// The first global id of each of the map's tilesets.
    pub first_gids: Vec<u32>,
    by_path: HashMap<PathBuf, usize>,
}

pub struct File {
    pub path: PathBuf,
    text: String,
    /// The element that must hold all the rest.
    pub root: &'static str,
    pub document: usize,
    /// The file that first named it and where, and how many references lead here.
    named_at: (usize, usize),
    depth: usize,
}

/// A map, a tileset or a template, as the `tiled` crate is to read it. Its index is its path.
#[derive(Default)]
pub struct Document {
    pub file: usize,
    pub xml: String,
    /// Where each element starts, in `xml` and in the file.
    pub elements: Vec<(usize, usize)>,
    /// The documents that it refers to, and where in the file.
    pub uses: Vec<(usize, usize)>,
    /// The cell of a tileset whose collision shapes are drawn on an isometric grid.
    pub isometric_grid: Option<Vec2>,
}

/// What lies behind a document.
#[derive(Clone, Copy)]
struct Reach {
    depth: usize,
    /// Its length with each template written out wherever it is used, as the `tiled` crate will.
    bytes: u64,
}

impl Library {
    pub async fn gather(path: &Path, text: String, files: &mut Files<'_, '_>) -> Outcome<Self> {
        let map = File { path: path.to_owned(), text, root: "map", document: 0, named_at: (0, 0), depth: 0 };
        let mut library = Self {
            files: vec![map],
            documents: vec![default()],
            layers: Vec::new(),
            cells: Allowance::CELLS,
            first_gids: Vec::new(),
            by_path: [(path.to_owned(), 0)].into(),
        };
        library.screen(0)?;
        let mut next = 1;
        while let Some(file) = library.files.get(next) {
            let text =
                if file.depth > MAX_REFERENCES_DEEP { Err(too_deep()) } else { files.read(&file.path).await };
            let text = text.within(|| format!("{} {}", file.root, file.path.display()));
            let text = text.within(|| library.place(file.named_at.0, file.named_at.1))?;
            library.files[next].text = text;
            library.screen(next)?;
            next += 1;
        }
        library.reach(0, &mut Vec::new(), &mut vec![None; library.documents.len()])?;
        Ok(library)
    }

    /// The document of a file that is named at this place. It is fetched later.
    pub fn refer(&mut self, path: PathBuf, root: &'static str, named_at: (usize, usize)) -> usize {
        *self.by_path.entry(path).or_insert_with_key(|path| {
            let (document, depth) = (self.documents.len(), self.files[named_at.0].depth + 1);
            self.documents.push(default());
            self.files.push(File {
                path: path.clone(),
                text: String::new(),
                root,
                document,
                named_at,
                depth,
            });
            document
        })
    }

    /// In words, for a message that starts with the map's name.
    pub fn place(&self, file: usize, offset: usize) -> String {
        let File { path, text, .. } = &self.files[file];
        let place = place::at(text, offset);
        if file == 0 { place } else { format!("{}: {place}", path.display()) }
    }

    fn screen(&mut self, file: usize) -> Outcome {
        let text = core::mem::take(&mut self.files[file].text);
        let screened = screen::file(&text, file, self);
        self.files[file].text = text;
        screened.map_err(|(offset, cause)| format!("{}: {cause}", self.place(file, offset)))
    }

    fn reach(&self, index: usize, open: &mut Vec<usize>, known: &mut [Option<Reach>]) -> Outcome<Reach> {
        let document = &self.documents[index];
        let mut reach = Reach { depth: 0, bytes: 0 };
        open.push(index);
        for &(used, offset) in &document.uses {
            let (file, place) = (self.documents[used].file, || self.place(document.file, offset));
            if open.contains(&used) {
                return Err(format!("the reference to {} loops", self.files[file].path.display()))
                    .within(place);
            }
            // Each file on the way can also hold a tileset of its own.
            if open.len() > 2 * (MAX_REFERENCES_DEEP + 1) {
                return Err(too_deep()).within(place);
            }
            let behind = known[used].map_or_else(|| self.reach(used, open, known), Ok)?;
            known[used] = Some(behind);
            reach.depth = reach.depth.max(behind.depth + usize::from(file != document.file));
            if self.files[file].root == "template" && self.files[file].document == used {
                reach.bytes += behind.bytes + self.documents[used].xml.len() as u64;
            } else if file == document.file || self.files[file].named_at == (document.file, offset) {
                // A tileset is read once, where it is first named.
                reach.bytes += behind.bytes;
            }
            if reach.depth > MAX_REFERENCES_DEEP {
                return Err(too_deep()).within(place);
            }
            if reach.bytes > MAX_BYTES {
                return Err("the map is larger than 64 MB, the limit, once its templates are unpacked".into())
                    .within(place);
            }
        }
        open.pop();
        Ok(reach)
    }
}

fn too_deep() -> String {
    format!("references go more than {MAX_REFERENCES_DEEP} deep, which is the limit")
}
