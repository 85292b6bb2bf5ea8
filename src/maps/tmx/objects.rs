//! The objects of an object layer: shapes, points, and tiles that are placed freely.

use bevy::{math::Affine2, prelude::*};
use tiled::{Object, ObjectShape, ObjectTile};

use super::{
    Atlas, Sheet, Site,
    cells::{FLIP_DIAGONAL, FLIP_X, FLIP_Y},
    figure::{Figure, turn},
    label,
    picture::Picture,
    place,
    tilesets::Piece,
};
use crate::maps::{
    draft::{Draft, Meaning},
    error::Outcome,
};

/// An object before it is moved to its position.
struct Drawing {
    meaning: Meaning,
    /// Before it is turned.
    frame: Rect,
    pieces: Vec<Piece>,
}

pub(super) fn add(object: Object, site: &Site, atlas: &Atlas, sheet: &mut Sheet) -> Outcome {
    let position = site.offset + atlas.grid.projection.transform_point2(vec2(object.x, object.y));
    let place = format!("{}, {}", site.place, place::object(&object.id().to_string(), &object.name));
    let Drawing { meaning, frame, pieces } = match object.get_tile() {
        Some(tile) => tile_drawing(object, tile, site, &place, atlas, sheet.draft)?,
        None => shape_drawing(object, site, &place, atlas, sheet.draft)?,
    };
    let rotation = turn(object.rotation);
    let middle = position + rotation * frame.center();
    if !middle.is_finite() {
        sheet.draft.warn(&place, "it is left out, as its position, size or rotation is not finite");
        return Ok(());
    }
    sheet.draft.add_object(
        &meaning,
        middle,
        frame.size(),
        Rot2 { cos: rotation.x_axis.x, sin: rotation.x_axis.y },
    );
    for Piece { figure, meaning, place } in pieces {
        if let Some(model) = sheet.shapes.model(figure, &meaning, &|| place.clone(), sheet.draft)? {
            sheet.draft.place(model.index, position + model.middle);
        }
    }
    Ok(())
}

fn shape_drawing(
    object: Object,
    site: &Site,
    place: &str,
    atlas: &Atlas,
    draft: &mut Draft,
) -> Outcome<Drawing> {
    let meaning = meaning(object, &site.meaning, place, draft)?;
    let figure = Figure::of(&object.shape)
        .map(|figure| figure.mapped(Affine2::from_mat2(atlas.grid.projection.matrix2)));
    let frame = figure.as_ref().map(Figure::bounds).unwrap_or_default();
    let piece = figure.filter(|_| meaning.marks.make_collider(site.is_solid)).map(|figure| Piece {
        figure: figure.mapped(Affine2::from_mat2(turn(object.rotation))),
        meaning: meaning.clone(),
        place: place.to_owned(),
    });
    Ok(Drawing { meaning, frame, pieces: piece.into_iter().collect() })
}

fn tile_drawing(
    object: Object,
    shown: ObjectTile,
    site: &Site,
    place: &str,
    atlas: &Atlas,
    draft: &mut Draft,
) -> Outcome<Drawing> {
    let tile = atlas.tilesets.tile(shown.get_tileset(), shown.id());
    let picture = Picture::new(shown.get_tileset(), shown.get_tile().as_deref());
    let given =
        if let ObjectShape::Rect { width, height } = object.shape { vec2(width, height) } else { Vec2::ZERO };
    let size = Vec2::select(given.cmpeq(Vec2::ZERO), picture.size, given);
    let corner = -picture.alignment(&atlas.grid) * size;

    let flags = [(shown.flip_h, FLIP_X), (shown.flip_v, FLIP_Y), (shown.flip_d, FLIP_DIAGONAL)];
    let flags = flags.into_iter().map(|(is_set, flag)| u32::from(is_set) * flag).sum();
    let drawn = Affine2::from_mat2(turn(object.rotation))
        * Affine2::from_translation(corner)
        * picture.in_frame(size, flags, &atlas.grid);

    let of_tile = tile.as_ref().map(|tile| tile.meaning(&site.meaning, drawn, draft)).transpose()?;
    let meaning = meaning(object, of_tile.as_ref().unwrap_or(&site.meaning), place, draft)?;
    let pieces = tile.map(|tile| tile.pieces(&meaning, drawn, draft)).transpose()?.flatten();
    let whole = || {
        let figure = Figure::rectangle(picture.size).filter(|_| meaning.marks.make_collider(false))?;
        Some(vec![Piece { figure: figure.mapped(drawn), meaning: meaning.clone(), place: place.to_owned() }])
    };
    let pieces = pieces.or_else(whole).unwrap_or_default();
    Ok(Drawing { meaning, frame: Rect::from_corners(corner, corner + size), pieces })
}

fn meaning(object: Object, outer: &Meaning, place: &str, draft: &mut Draft) -> Outcome<Meaning> {
    let label = (object.user_type.as_str(), &object.properties);
    let mut meaning = label::inherit(outer, label, turn(object.rotation), &|| place.to_owned(), draft)?;
    let origin = meaning.origin_mut();
    (origin.object, origin.name) = (Some(object.id().to_string()), object.name.clone());
    Ok(meaning)
}
