//! Drawing the map's tile layers, a sprite for each tile. This is enough for one small map with one embedded tileset;
//! a larger game would use bevy_ecs_tiled, as the manual's page on maps shows.

use std::{io, path::Path};

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    prelude::*,
};

use super::{animation::Frames, level::MAP};

const TILE: u32 = 16;

pub fn plugin(app: &mut App) {
    app.init_asset::<Tiles>()
        .register_asset_loader(TilesLoader)
        .init_resource::<Sheet>()
        .add_systems(Update, draw);
}

#[derive(Resource)]
pub struct Sheet {
    image: Handle<Image>,
    layout: Handle<TextureAtlasLayout>,
    tiles: Handle<Tiles>,
}

impl FromWorld for Sheet {
    fn from_world(world: &mut World) -> Self {
        let layout = world.add_asset(TextureAtlasLayout::from_grid(UVec2::splat(TILE), 8, 3, None, None));
        Self { image: world.load_asset("dungeon/tiles.png"), layout, tiles: world.load_asset(MAP) }
    }
}

impl Sheet {
    pub fn sprite(&self, index: usize) -> Sprite {
        Sprite::from_atlas_image(self.image.clone(), TextureAtlas { layout: self.layout.clone(), index })
    }
}

/// The same file as the `CollisionMap`, loaded as another asset. The two are reloaded together.
#[derive(Asset, TypePath)]
struct Tiles(Vec<(usize, Transform, Option<Frames>)>);

#[derive(Component)]
struct Drawn;

#[derive(TypePath)]
struct TilesLoader;

impl AssetLoader for TilesLoader {
    type Asset = Tiles;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<Tiles> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let map = tiled::Loader::with_reader(|_: &Path| io::Result::Ok(&bytes[..])).load_tmx_map(MAP)?;
        let mut tiles = Vec::new();
        for (depth, layer) in map.layers().filter_map(|layer| layer.as_tile_layer()).enumerate() {
            for cell in (0..map.width * map.height).map(|at| uvec2(at % map.width, at / map.width).as_ivec2())
            {
                tiles.extend(layer.get_tile(cell.x, cell.y).map(|tile| place(tile, cell, depth)));
            }
        }
        Ok(Tiles(tiles))
    }
}

fn place(tile: tiled::LayerTile, cell: IVec2, depth: usize) -> (usize, Transform, Option<Frames>) {
    let middle = (cell.as_vec2() + 0.5) * vec2(1.0, -1.0) * TILE as f32;
    let mut transform = Transform::from_translation(middle.extend(depth as f32 - 10.0));
    // A diagonal flip is a quarter turn and a mirroring.
    let mirrored = if tile.flip_d { [!tile.flip_v, tile.flip_h] } else { [tile.flip_h, tile.flip_v] };
    transform.rotate_z(f32::from(tile.flip_d) * std::f32::consts::FRAC_PI_2);
    transform.scale = Vec2::select(mirrored.into(), Vec2::NEG_ONE, Vec2::ONE).extend(1.0);
    let frames = tile.get_tile().and_then(|tile| {
        let frames = tile.animation.as_ref()?;
        Some(Frames::each(
            frames.first()?.duration as f32 / 1000.0,
            frames.iter().map(|frame| frame.tile_id as usize),
        ))
    });
    (tile.id() as usize, transform, frames)
}

fn draw(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<Tiles>>,
    drawn: Query<Entity, With<Drawn>>,
    (sheet, maps): (Res<Sheet>, Res<Assets<Tiles>>),
) {
    let Some(Tiles(tiles)) = events.read().last().and_then(|_| maps.get(&sheet.tiles)) else { return };
    for entity in &drawn {
        commands.entity(entity).despawn();
    }
    for (index, transform, frames) in tiles {
        let mut tile = commands.spawn((Drawn, sheet.sprite(*index), *transform));
        if let Some(frames) = frames {
            tile.insert(frames.clone());
        }
    }
}
