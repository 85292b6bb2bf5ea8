//! Finding a tile, and what is drawn on it in Tiled's collision editor.

use bevy::{math::Affine2, prelude::*};
use tiled::{Map, Tileset};

use super::{
    cells::FLAGS,
    figure::{Figure, turn},
    grid::isometric,
    label,
    library::Library,
    parse,
    picture::Picture,
    place,
};
use crate::maps::{
    draft::{Draft, Meaning},
    error::Outcome,
};

pub struct Tilesets<'a> {
    library: &'a Library,
    /// In the order of their first global ids.
    by_gid: Vec<(u32, &'a Tileset)>,
}

/// A tile of which its tileset says something.
pub struct Tile<'a> {
    tileset: &'a Tileset,
    id: u32,
    data: tiled::Tile<'a>,
    /// From the space in which its shapes are stored to its picture.
    projection: Affine2,
    pub picture: Picture<'a>,
}

/// One of a tile's shapes, as it is drawn.
pub struct Piece {
    pub figure: Figure,
    pub meaning: Meaning,
    pub place: String,
}

impl<'a> Tilesets<'a> {
    pub fn new(map: &'a Map, library: &'a Library) -> Self {
        let mut by_gid: Vec<_> =
            library.first_gids.iter().copied().zip(map.tilesets().iter().map(|set| &**set)).collect();
        by_gid.sort_by_key(|&(first, _)| first);
        Self { library, by_gid }
    }

    pub fn by_gid(&self, gid: u32) -> Option<Tile<'a>> {
        let gid = gid & !FLAGS;
        let (first, tileset) =
            self.by_gid[self.by_gid.partition_point(|&(first, _)| first <= gid).checked_sub(1)?];
        self.tile(tileset, gid - first)
    }

    pub fn tile<'b>(&self, tileset: &'b Tileset, id: u32) -> Option<Tile<'b>> {
        let data = tileset.get_tile(id)?;
        let picture = Picture::new(tileset, Some(&data));
        let grid =
            parse::document(self.library, &tileset.source).and_then(|document| document.isometric_grid);
        let at_foot =
            |cell: Vec2| Affine2::from_translation(Vec2::Y * (picture.size.y - cell.y)) * isometric(cell, 1);
        Some(Tile { tileset, id, data, projection: grid.map_or(Affine2::IDENTITY, at_foot), picture })
    }
}

impl Tile<'_> {
    pub fn place(&self) -> String {
        format!("tileset {:?}, tile {}", self.tileset.name, self.id)
    }

    /// `drawn` takes its picture to where it is shown.
    pub fn meaning(&self, outer: &Meaning, drawn: Affine2, draft: &mut Draft) -> Outcome<Meaning> {
        label::inherit(
            outer,
            (&self.data.user_type, &self.data.properties),
            drawn.matrix2,
            &|| self.place(),
            draft,
        )
    }

    /// Its shapes that are colliders, or nothing if it has no shapes at all.
    pub fn pieces(
        &self,
        meaning: &Meaning,
        drawn: Affine2,
        draft: &mut Draft,
    ) -> Outcome<Option<Vec<Piece>>> {
        let mut pieces = None;
        for object in self.data.collision.iter().flat_map(|shapes| shapes.object_data()) {
            let place =
                format!("{}, {}", self.place(), place::object(&object.id().to_string(), &object.name));
            draft.copies.spend(place.len() as u64)?;
            let Some(figure) = Figure::of(&object.shape) else { continue };
            draft.copies.spend(size_of_val(figure.points()) as u64)?;
            let (rotation, position) =
                (turn(object.rotation), self.projection.transform_point2(vec2(object.x, object.y)));
            let figure = figure
                .mapped(drawn * Affine2::from_mat2_translation(rotation * self.projection.matrix2, position));

            let label = (object.user_type.as_str(), &object.properties);
            let mut meaning =
                label::inherit(meaning, label, drawn.matrix2 * rotation, &|| place.clone(), draft)?;
            if meaning.source.name().is_empty() && !object.name.is_empty() {
                meaning.origin_mut().name.clone_from(&object.name);
            }
            let is_collider = meaning.marks.make_collider(true);
            pieces.get_or_insert_with(Vec::new).extend(is_collider.then_some(Piece {
                figure,
                meaning,
                place,
            }));
        }
        Ok(pieces)
    }
}
