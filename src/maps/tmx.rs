//! Tiled's maps.
//!
//! The `tiled` crate reads tilesets, templates, layers and objects. It trusts its input, cannot wait for a file, and
//! lacks some of the ways in which cells are stored. So `library` first fetches every file, and `screen` checks each,
//! takes the cells out, and leaves only what bears on collision. Here, y runs down as it does in the editor.

mod cells;
mod figure;
mod grid;
mod label;
mod library;
mod objects;
mod parse;
mod picture;
mod place;
mod screen;
mod shapes;
mod tile_layer;
mod tilesets;
mod xml;

use std::path::Path;

use bevy::prelude::*;
use tiled::{Layer, LayerType};

use self::{cells::Chunk, grid::Grid, library::Library, shapes::Shapes, tilesets::Tilesets};
use super::{
    draft::{Draft, Meaning},
    error::{Outcome, Within},
    files::Files,
    limits::Allowance,
};

pub(super) async fn read(
    path: &Path,
    text: String,
    files: &mut Files<'_, '_>,
    draft: &mut Draft<'_>,
) -> Outcome {
    let library = Library::gather(path, text, files).await?;
    let map = parse::map(&library)?;
    let (grid, mut cells) = (Grid::new(&map)?, Allowance::CELLS);
    let bounds = if map.infinite() {
        let spans = library.layers.iter().flatten().map(Chunk::span);
        spans.reduce(|a, b| a.union(b)).map(|span| grid.bounds(span)).unwrap_or_default()
    } else {
        cells.spend(u64::from(map.width) * u64::from(map.height))?;
        grid.bounds(IRect { min: IVec2::ZERO, max: uvec2(map.width, map.height).as_ivec2().max(IVec2::ZERO) })
    };
    draft.begin_level(None, None, bounds);

    let atlas = Atlas { grid, tilesets: Tilesets::new(&map, &library), cells: &library.layers };
    let mut sheet = Sheet { draft, shapes: default(), tile_shapes: Allowance::TILE_SHAPES };
    let top =
        Site { offset: Vec2::ZERO, meaning: Meaning::new(default()), is_solid: false, place: String::new() };
    map.layers().try_for_each(|layer| add_layer(layer, &top, &atlas, &mut sheet))
}

/// What every layer is read from.
struct Atlas<'a> {
    grid: Grid,
    tilesets: Tilesets<'a>,
    /// By the layer's id.
    cells: &'a [Vec<Chunk>],
}

/// What every layer is written to.
struct Sheet<'a, 'b> {
    draft: &'a mut Draft<'b>,
    shapes: Shapes,
    tile_shapes: Allowance,
}

/// A layer, with what its groups have given it.
struct Site {
    offset: Vec2,
    meaning: Meaning,
    /// Whether the rules name it.
    is_solid: bool,
    place: String,
}

fn add_layer(layer: Layer, group: &Site, atlas: &Atlas, sheet: &mut Sheet) -> Outcome {
    let (place, offset) =
        (format!("layer {:?}", layer.name), group.offset + vec2(layer.offset_x, layer.offset_y));
    if !offset.is_finite() {
        return Err(format!("{place}: its offset is not finite"));
    }
    let label = (layer.user_type.as_str(), &layer.properties);
    let meaning = label::inherit(&group.meaning, label, Mat2::IDENTITY, &|| place.clone(), sheet.draft);
    let mut meaning = meaning.within(|| place.clone())?;
    meaning.origin_mut().layer.clone_from(&layer.name);
    let site = Site { offset, meaning, is_solid: sheet.draft.rules.is_solid(&layer.name, None), place };

    let added = match layer.layer_type() {
        LayerType::Group(inner) => {
            return inner.layers().try_for_each(|layer| add_layer(layer, &site, atlas, sheet));
        }
        LayerType::Tiles(_) => tile_layer::add(&atlas.cells[layer.id() as usize], &site, atlas, sheet),
        LayerType::Objects(inner) => {
            inner.objects().try_for_each(|object| objects::add(object, &site, atlas, sheet))
        }
        LayerType::Image(_) => Ok(()),
    };
    sheet.draft.note_layer(&layer.name);
    added.within(|| site.place)
}
