//! LDtk projects: where their levels lie, and what each holds.

mod entities;
mod int_grid;
mod json;

use std::path::Path;

use bevy::{platform::collections::HashMap, prelude::*};

use self::json::{Layer, Layout, Level, Project, ValueNames, World};
use super::{
    draft::{Draft, Meaning},
    error::{Outcome, Within},
    files::{Files, resolve},
    limits::Allowance,
    source::Origin,
};

/// What a linear layout stores in place of a position.
const NOWHERE: IVec2 = IVec2::NEG_ONE;

pub(super) async fn read(
    path: &Path,
    text: String,
    files: &mut Files<'_, '_>,
    draft: &mut Draft<'_>,
) -> Outcome {
    let Project { defs, world_layout, levels, mut worlds } = json::parse(&text)?;
    drop(text);
    if worlds.is_empty() {
        worlds.push(World { identifier: "World".into(), iid: String::new(), world_layout, levels });
    }
    let definitions = defs.layers.iter().map(|layer| (layer.identifier.as_str(), layer.values())).collect();
    let mut cells = Allowance::CELLS;
    for world in worlds {
        let corners = corners(&world);
        for (mut level, corner) in world.levels.into_iter().zip(corners) {
            let layers = layers(&mut level, path, files).await;
            let bounds = Rect { min: corner, max: corner + vec2(level.px_wid, level.px_hei) };
            draft.copies.spend((world.identifier.len() + world.iid.len()) as u64)?;
            let world = [world.identifier.clone(), world.iid.clone()];
            draft.begin_level(Some([level.identifier.clone(), level.iid]), Some(world), bounds);

            let place = || format!("level {:?}", level.identifier);
            for layer in layers.within(place)? {
                let place = format!("{}, layer {:?}", place(), layer.identifier);
                let site = Site::new(&level.identifier, &layer, corner, &place);
                add_layer(&layer, &site, &definitions, &mut cells, draft).within(|| place.clone())?;
            }
        }
    }
    Ok(())
}

/// Where a layer is, on the map and in the file.
struct Site<'a> {
    corner: Vec2,
    meaning: Meaning,
    place: &'a str,
}

impl<'a> Site<'a> {
    fn new(level: &str, layer: &Layer, level_corner: Vec2, place: &'a str) -> Self {
        let origin = Origin { level: Some(level.to_owned()), layer: layer.identifier.clone(), ..default() };
        Self {
            corner: level_corner + vec2(layer.offset_x, layer.offset_y),
            meaning: Meaning::new(origin),
            place,
        }
    }
}

fn add_layer(
    layer: &Layer,
    site: &Site,
    definitions: &HashMap<&str, ValueNames>,
    cells: &mut Allowance,
    draft: &mut Draft,
) -> Outcome {
    draft.copies.spend(site.place.len() as u64)?;
    draft.note_layer(&layer.identifier);
    if layer.kind == "IntGrid" {
        cells.spend(u64::from(layer.columns) * u64::from(layer.rows))?;
        int_grid::add(layer, definitions.get(layer.identifier.as_str()), site, draft)?;
    }
    layer.entity_instances.iter().try_for_each(|entity| entities::add(entity, site, draft))
}

/// The top left of each level.
fn corners(world: &World) -> Vec<Vec2> {
    let stored = |level: &Level| level.world_x.zip(level.world_y).map_or(NOWHERE, IVec2::from);
    let along = match world.world_layout {
        _ if world.levels.iter().any(|level| stored(level) != NOWHERE) => None,
        Some(Layout::LinearHorizontal) | None => Some(Vec2::X),
        Some(Layout::LinearVertical) => Some(Vec2::Y),
        Some(Layout::Placed) => None,
    };
    let corner = |next: &mut Vec2, level: &Level| {
        let Some(along) = along else { return Some(stored(level).as_vec2()) };
        Some(core::mem::replace(next, *next + along * vec2(level.px_wid, level.px_hei)))
    };
    world.levels.iter().scan(Vec2::ZERO, corner).collect()
}

async fn layers(level: &mut Level, project: &Path, files: &mut Files<'_, '_>) -> Outcome<Vec<Layer>> {
    if let Some(layers) = level.layer_instances.take() {
        return Ok(layers);
    }
    let file =
        resolve(project, level.external_rel_path.as_deref().ok_or("it has no layers, and names no file")?);
    let read = async {
        if file == resolve(project, &project.file_name().unwrap_or_default().to_string_lossy()) {
            return Err("the reference loops back to the project".to_owned());
        }
        let own: Level = json::parse(&files.read(&file).await?)?;
        own.layer_instances
            .ok_or_else(|| "it has no layers: a level's file may not refer on, or loop".to_owned())
    };
    read.await.within(|| file.display().to_string())
}
