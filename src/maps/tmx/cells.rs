//! The cells of a tile layer, in each of the ways that Tiled stores them.

use std::{borrow::Cow, io::Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use bevy::prelude::*;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::xml::{Element, Node, Xml};
use crate::maps::{
    error::Outcome,
    limits::{Allowance, MAX_CELLS},
};

pub const FLIP_X: u32 = 1 << 31;
pub const FLIP_Y: u32 = 1 << 30;
/// On a hexagonal map, a turn by 60°.
pub const FLIP_DIAGONAL: u32 = 1 << 29;
pub const TURN_120: u32 = 1 << 28;
pub const FLAGS: u32 = FLIP_X | FLIP_Y | FLIP_DIAGONAL | TURN_120;

/// A rectangle of cells, which is not empty. A finite layer is one.
pub struct Chunk {
    pub first: IVec2,
    pub columns: usize,
    /// Global tile ids with their flags, row by row.
    pub gids: Vec<u32>,
}

impl Chunk {
    pub fn span(&self) -> IRect {
        IRect {
            min: self.first,
            max: self.first + ivec2(self.columns as i32, (self.gids.len() / self.columns) as i32),
        }
    }
}

/// The chunks of a `<data>`, from the top left.
pub fn read(
    layer: &Element,
    data: &Element,
    is_infinite: bool,
    xml: &mut Xml,
    allowance: &mut Allowance,
) -> Outcome<Vec<Chunk>> {
    let mut chunks = Vec::new();
    let mut stored = Stored::default();
    while let Some(node) = xml.next_in(data)? {
        match node {
            Node::Element(chunk) if chunk.tag() == "chunk" => {
                let first = ivec2(chunk.required("x")?, chunk.required("y")?);
                if [first.x, first.y].iter().any(|along| u64::from(along.unsigned_abs()) > MAX_CELLS) {
                    return Err(
                        "a chunk is more than 16 million cells from the origin, which is the limit".into()
                    );
                }
                let mut stored = Stored::default();
                while let Some(node) = xml.next_in(&chunk)? {
                    stored.take(node, xml)?;
                }
                chunks.push(stored.unpack(first, &chunk, data, allowance)?);
            }
            node => stored.take(node, xml)?,
        }
    }
    // A layer of an infinite map may have no chunks yet.
    if chunks.is_empty() && !(is_infinite && stored.is_empty()) {
        chunks.push(stored.unpack(IVec2::ZERO, layer, data, allowance)?);
    }
    chunks.retain(|chunk| !chunk.gids.is_empty());
    chunks.sort_by_key(|chunk| (chunk.first.y, chunk.first.x));
    Ok(chunks)
}

/// What a `<data>` or a `<chunk>` holds: text, or in the oldest format a `<tile>` for each cell.
#[derive(Default)]
struct Stored<'a> {
    text: Cow<'a, str>,
    tiles: Vec<u32>,
}

impl<'a> Stored<'a> {
    fn is_empty(&self) -> bool {
        self.text.is_empty() && self.tiles.is_empty()
    }

    fn take(&mut self, node: Node<'a>, xml: &mut Xml) -> Outcome {
        match node {
            Node::Text(text) if text.trim_ascii().is_empty() => {}
            Node::Text(text) => self.text += text,
            Node::Element(tile) => {
                self.tiles.push(tile.number("gid")?.unwrap_or(0));
                xml.skip(&tile)?;
            }
        }
        Ok(())
    }

    fn unpack(
        self,
        first: IVec2,
        sized: &Element,
        data: &Element,
        allowance: &mut Allowance,
    ) -> Outcome<Chunk> {
        let [columns, rows]: [u32; 2] = [sized.required("width")?, sized.required("height")?];
        allowance.spend(u64::from(columns) * u64::from(rows))?;
        let count = columns as usize * rows as usize;
        let gids = match data.get("encoding")?.as_deref() {
            None => self.tiles,
            Some("csv") => csv(&self.text, count)?,
            Some("base64") => base64(&self.text, &data.get("compression")?.unwrap_or_default(), count)?,
            Some(other) => return Err(format!("the encoding {other:?} is not one of Tiled's")),
        };
        if gids.len() != count {
            let found = if gids.len() > count { "more".to_owned() } else { gids.len().to_string() };
            return Err(format!("its size is {columns} × {rows} cells, but once unpacked it has {found}"));
        }
        Ok(Chunk { first, columns: columns as usize, gids })
    }
}

/// Stops one past the count, as [`base64`] does.
fn csv(text: &str, count: usize) -> Outcome<Vec<u32>> {
    let (mut gids, mut rest) = (Vec::with_capacity(count + 1), text.as_bytes().trim_ascii());
    while !rest.is_empty() && gids.len() <= count {
        let Some((gid, after)) = number(rest.trim_ascii_start()) else {
            let word = text.split(',').nth(gids.len()).unwrap_or_default().trim();
            return Err(format!("cell {} is not a tile's number: \"{word:.20}\"", gids.len()));
        };
        gids.push(gid);
        rest = after;
    }
    Ok(gids)
}

/// The number that a list starts with, and the list after its comma. Splitting and parsing would take most of a load.
#[inline]
fn number(list: &[u8]) -> Option<(u32, &[u8])> {
    let (mut number, mut rest) = (0_u32, list);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        number = number.checked_mul(10)?.checked_add(u32::from(digit - b'0'))?;
        rest = after;
    }
    match rest.trim_ascii_start() {
        _ if rest.len() == list.len() => None,
        [b',', after @ ..] => Some((number, after)),
        [] => Some((number, &[])),
        _ => None,
    }
}

fn base64(text: &str, compression: &str, count: usize) -> Outcome<Vec<u32>> {
    let text = text.trim_ascii();
    let unwrapped: Cow<str> =
        if text.contains('\n') { text.split_ascii_whitespace().collect() } else { text.into() };
    let packed =
        BASE64_STANDARD.decode(&*unwrapped).map_err(|error| format!("its cells are not base64: {error}"))?;
    let most = 4 * (count + 1);
    let bytes = match compression {
        "" => Ok(packed),
        "zlib" => inflate(ZlibDecoder::new(&*packed), most),
        "gzip" => inflate(GzDecoder::new(&*packed), most),
        "zstd" => zstd(&packed, most),
        other => return Err(format!("the compression {other:?} is not one of Tiled's")),
    };
    let bytes = bytes.map_err(|error| format!("its cells cannot be unpacked with {compression}: {error}"))?;
    Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
}

fn inflate(decoder: impl Read, most: usize) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::with_capacity(most);
    decoder.take(most as u64).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

/// The streaming decoder would hold back a whole window, whose size the file chooses.
fn zstd(mut packed: &[u8], most: usize) -> Outcome<Vec<u8>> {
    let mut decoder = FrameDecoder::new();
    decoder.init(&mut packed).map_err(|error| error.to_string())?;
    match decoder.decode_blocks(&mut packed, BlockDecodingStrategy::UptoBytes(most)) {
        Ok(true) => Ok(decoder.collect().unwrap_or_default()),
        Ok(false) => Err("there are more than its size".into()),
        Err(error) => Err(error.to_string()),
    }
}
