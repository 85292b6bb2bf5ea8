//! The cells of an IntGrid layer, as rectangles.

use std::borrow::Cow;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    Site,
    json::{Layer, ValueNames},
};
use crate::{
    geometry::Shape,
    maps::{
        draft::{Draft, Label, Meaning},
        error::Outcome,
        merge::Merger,
    },
};

pub(super) fn add(layer: &Layer, names: Option<&ValueNames>, site: &Site, draft: &mut Draft) -> Outcome {
    let values = values(layer)?;
    let (mut merger, mut meanings, mut kinds) = (Merger::default(), Vec::new(), HashMap::new());
    let mut last = (0, None);
    for (row, y) in values.chunks(layer.columns.max(1) as usize).zip(0..) {
        for (&value, x) in row.iter().zip(0..).filter(|&(&value, _)| value != 0) {
            if value != last.0 && !kinds.contains_key(&value) {
                let meaning = meaning(value, names, site, draft)?;
                kinds.insert(value, meaning.is_some().then(|| merger.kind(IVec2::MAX)));
                meanings.extend(meaning);
            }
            if value != last.0 {
                last = (value, kinds[&value]);
            }
            if let Some(kind) = last.1 {
                merger.add(kind, ivec2(x, y));
            }
        }
    }

    let (cell, mut models) = (layer.cell as f32, HashMap::new());
    for block in merger.finish() {
        let size = block.size.as_vec2() * cell;
        let model = || draft.model(Shape::rectangle(size.x, size.y), &meanings[block.kind as usize]);
        let model = *models.entry((block.kind, block.size)).or_insert_with(model);
        draft.place(model, site.corner + block.first.as_vec2() * cell + 0.5 * size);
    }
    Ok(())
}

/// Row by row.
fn values(layer: &Layer) -> Outcome<Cow<'_, [i32]>> {
    let (columns, rows) = (layer.columns, layer.rows);
    let count = columns as usize * rows as usize;
    if layer.cell == 0 {
        return Err("its grid size is 0".into());
    }
    match (&layer.int_grid_csv, &layer.int_grid) {
        (Some(values), _) if values.len() == count => Ok(Cow::Borrowed(values)),
        (Some(values), _) => {
            Err(format!("it has {} cells, but its size is {columns} × {rows}", values.len()))
        }
        (None, Some(cells)) => {
            let mut values = vec![0; count];
            for cell in cells {
                let outside =
                    || format!("its cell {} is outside its size of {columns} × {rows}", cell.coord_id);
                *values.get_mut(cell.coord_id).ok_or_else(outside)? = cell.v.saturating_add(1);
            }
            Ok(Cow::Owned(values))
        }
        (None, None) => Err("it has no `intGridCsv`".into()),
    }
}

/// Nothing for a value that is no collider.
fn meaning(
    value: i32,
    names: Option<&ValueNames>,
    site: &Site,
    draft: &mut Draft,
) -> Outcome<Option<Meaning>> {
    let [group, name] = names.and_then(|names| names.get(&value)).copied().unwrap_or_default();
    let label = Label { classes: vec![group, name], ..default() };
    let mut meaning = draft.inherit(&site.meaning, label, &|| format!("{}, value {value}", site.place))?;
    let origin = meaning.origin_mut();
    (origin.name, origin.value) = (name.to_owned(), Some(value));
    let is_solid = draft.rules.is_solid(&origin.layer, Some(value));
    Ok(meaning.marks.make_collider(is_solid).then_some(meaning))
}
