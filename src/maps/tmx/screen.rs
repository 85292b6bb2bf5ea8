//! Writing a file again as the `tiled` crate can safely read it: bounded, and with only what bears on collision.

use core::fmt::Write;

use bevy::prelude::*;
use quick_xml::escape::escape;

use super::{
    cells::{self, TURN_120},
    library::{Document, Library},
    xml::{Element, Node, Xml},
};
use crate::maps::{error::Outcome, files::resolve};

/// The `tiled` crate reads groups and class properties by recursion.
const MAX_NESTING: usize = 64;
/// It also goes through all the tilesets for each object.
const MAX_TILESETS: usize = 4096;

/// The attributes that are kept of each element that is kept. A fault in any other cannot cost the map.
fn kept(tag: &str) -> Option<&'static [&'static str]> {
    Some(match tag {
        "map" => &[
            "orientation",
            "width",
            "height",
            "tilewidth",
            "tileheight",
            "infinite",
            "hexsidelength",
            "staggeraxis",
            "staggerindex",
        ],
        "tileset" => &["name", "tilewidth", "tileheight", "tilerendersize", "fillmode", "objectalignment"],
        "tileoffset" => &["x", "y"],
        "tile" => &["id", "type", "width", "height"],
        "group" | "layer" | "objectgroup" => &["name", "type", "offsetx", "offsety"],
        "object" => &["id", "name", "type", "x", "y", "width", "height", "rotation"],
        "property" | "item" => &["name", "value"],
        "template" | "image" | "properties" => &[],
        "ellipse" | "capsule" | "point" | "polygon" | "polyline" | "text" => &[],
        _ => return None,
    })
}

/// Fills in the file's document. The error has the offset of the fault.
pub fn file(text: &str, file: usize, library: &mut Library) -> Result<(), (usize, String)> {
    let mut screen = Screen { xml: Xml::new(text), file, is_infinite: false, library };
    screen.root(text).map_err(|cause| (screen.xml.offset(), cause))
}

struct Screen<'a> {
    xml: Xml<'a>,
    file: usize,
    is_infinite: bool,
    library: &'a mut Library,
}

impl Screen<'_> {
    fn root(&mut self, text: &str) -> Outcome {
        let (wanted, index) = (self.library.files[self.file].root, self.library.files[self.file].document);
        if text.trim_start().starts_with('{') {
            return Err(format!("this is JSON, which is not read: save the {wanted} in Tiled's XML format"));
        }
        let root = self.xml.root()?;
        if root.tag() != wanted {
            return Err(format!("the file holds a <{}>, and not a <{wanted}>", root.tag()));
        }
        self.is_infinite = root.get("infinite")?.as_deref() == Some("1");
        self.document(&root, index, 0)
    }

    fn document(&mut self, root: &Element, index: usize, depth: usize) -> Outcome {
        let mut document = Document { file: self.file, ..default() };
        self.copy(root, &mut document, depth)?;
        self.library.documents[index] = document;
        Ok(())
    }

    fn copy(&mut self, element: &Element, out: &mut Document, depth: usize) -> Outcome {
        let tag = element.tag();
        let Some(kept) = kept(tag) else { return self.xml.skip(element) };
        if depth > MAX_NESTING {
            return Err(format!("elements are nested more than {MAX_NESTING} deep, which is the limit"));
        }
        begin(element, out);
        for &name in kept {
            // Which of the two holds the class depends on the element, and on the version of Tiled.
            let old = || if name == "type" { element.get("class") } else { Ok(None) };
            if let Some(value) = element.get(name)?.map_or_else(old, |value| Ok(Some(value)))? {
                put(out, name, &value);
            }
        }
        self.put_rewritten(element, out)?;
        out.xml.push('>');

        let layer = self.library.layers.len();
        self.library.layers.extend((tag == "layer").then(Vec::new));
        while let Some(node) = self.xml.next_in(element)? {
            match node {
                Node::Text(text) if matches!(tag, "property" | "item") => {
                    out.xml += &escape(&text.replace("\r\n", "\n"));
                }
                Node::Text(_) => {}
                Node::Element(child) => match (tag, child.tag()) {
                    ("layer", "data") => {
                        self.library.layers[layer] = cells::read(
                            element,
                            &child,
                            self.is_infinite,
                            &mut self.xml,
                            &mut self.library.cells,
                        )?;
                    }
                    ("map" | "template", "tileset") => self.tileset(&child, tag == "map", out, depth + 1)?,
                    ("tileset", "grid") => out.isometric_grid = self.isometric_grid(&child)?,
                    // With its sheet, the crate would make an entry for every tile.
                    ("tileset", "image") => self.xml.skip(&child)?,
                    _ => self.copy(&child, out, depth + 1)?,
                },
            }
        }
        _ = write!(out.xml, "</{tag}>");
        Ok(())
    }

    /// The attributes that are changed, and those that the crate insists on.
    fn put_rewritten(&mut self, element: &Element, out: &mut Document) -> Outcome {
        match element.tag() {
            "map" => put(out, "version", "1.0"),
            "tileset" => out.xml += r#" tilecount="0" columns="0""#,
            "layer" => _ = write!(out.xml, r#" id="{}" width="0" height="0""#, self.library.layers.len()),
            "image" => {
                put(out, "source", "");
                for name in ["width", "height"] {
                    put(out, name, element.get(name)?.as_deref().unwrap_or("0"));
                }
            }
            "polygon" | "polyline" => {
                put(out, "points", &points(&element.get("points")?.unwrap_or_default()))
            }
            // Every other type stays the text that it is.
            "property" | "item" => {
                if let Some(kind @ ("class" | "list")) = element.get("type")?.as_deref() {
                    put(out, "type", kind);
                }
            }
            "object" => {
                if let Some(gid) = element.number::<u32>("gid")? {
                    put(out, "gid", &(gid & !TURN_120).to_string());
                }
                if let Some(template) = element.get("template")? {
                    let index = self.refer(&template, "template", element);
                    put_reference(out, "template", index, element);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// An embedded tileset becomes a document too, so that every tileset is known by its path.
    fn tileset(&mut self, element: &Element, is_in_map: bool, out: &mut Document, depth: usize) -> Outcome {
        let first_gid: u32 = element.required("firstgid")?;
        self.library.first_gids.extend(is_in_map.then_some(first_gid));
        if self.library.first_gids.len() > MAX_TILESETS {
            return Err(format!("the map has more than {MAX_TILESETS} tilesets, which is the limit"));
        }
        let index = if let Some(source) = element.get("source")? {
            self.xml.skip(element)?;
            self.refer(&source, "tileset", element)
        } else {
            let index = self.library.documents.len();
            self.library.documents.push(default());
            self.document(element, index, depth)?;
            index
        };
        begin(element, out);
        put(out, "firstgid", &first_gid.to_string());
        put_reference(out, "source", index, element);
        out.xml += "/>";
        Ok(())
    }

    fn isometric_grid(&mut self, element: &Element) -> Outcome<Option<Vec2>> {
        self.xml.skip(element)?;
        if element.get("orientation")?.as_deref() != Some("isometric") {
            return Ok(None);
        }
        Ok(Some(uvec2(element.required("width")?, element.required("height")?).max(UVec2::ONE).as_vec2()))
    }

    fn refer(&mut self, reference: &str, root: &'static str, element: &Element) -> usize {
        let path = resolve(&self.library.files[self.file].path, reference);
        self.library.refer(path, root, (self.file, element.offset))
    }
}

fn begin(element: &Element, out: &mut Document) {
    out.elements.push((out.xml.len(), element.offset));
    _ = write!(out.xml, "<{}", element.tag());
}

fn put(out: &mut Document, name: &str, value: &str) {
    _ = write!(out.xml, r#" {name}="{}""#, escape(value));
}

fn put_reference(out: &mut Document, name: &str, document: usize, element: &Element) {
    put(out, name, &document.to_string());
    out.uses.push((document, element.offset));
}

/// A point that is not two numbers becomes NaN, which costs its own outline and not the map.
fn points(text: &str) -> String {
    let is_point = |word: &str| {
        word.split_once(',').is_some_and(|(x, y)| [x, y].iter().all(|n| n.parse::<f32>().is_ok()))
    };
    let points: Vec<_> =
        text.split_whitespace().map(|word| if is_point(word) { word } else { "NaN,NaN" }).collect();
    if points.is_empty() { "0,0".into() } else { points.join(" ") }
}
