//! The map's colliders, and a body for each of its spawn points.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{fixtures, hero, slimes, tiles::Sheet};

pub const MAP: &str = "dungeon/dungeon.tmx";

/// The collision layers. Walls and bodies are in the first. The map puts its plate in the second.
pub const SOLID: Layers = Layers::bit(0);
pub const PRIZES: Layers = Layers::bit(1);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_map).add_systems(Update, populate);
}

/// It is spawned afresh with each restart, and whenever the map is saved.
#[derive(Component)]
pub struct Resident;

fn spawn_map(mut commands: Commands, server: Res<AssetServer>) {
    // Some of its colliders get sprites, which need a parent that is visible.
    commands.spawn((MapColliders::new(server.load(MAP)), Visibility::default()));
}

fn populate(
    mut commands: Commands,
    mut spawned: MessageReader<MapSpawned>,
    mut map: Local<Option<CollisionMap>>,
    keys: Res<ButtonInput<KeyCode>>,
    residents: Query<Entity, With<Resident>>,
    sheet: Res<Sheet>,
) {
    if let Some(spawned) = spawned.read().last() {
        *map = Some(spawned.map.clone());
    } else if !keys.just_pressed(KeyCode::KeyR) {
        return;
    }
    for resident in &residents {
        commands.entity(resident).despawn();
    }
    for MapObject { source, position, .. } in map.iter().flat_map(CollisionMap::objects) {
        let at = (Resident, PixelSnapped::default(), Transform::from_translation(position.extend(10.0)));
        if source.has_class("hero") {
            commands.spawn((at, hero::hero(&sheet)));
        } else if source.has_class("slime") {
            commands.spawn((at, slimes::slime(&sheet)));
        } else if source.has_class("crate") {
            commands.spawn((at, fixtures::wooden_crate(&sheet)));
        } else if source.has_class("gem") {
            commands.spawn((at, fixtures::gem(&sheet))).observe(fixtures::take_gem);
        }
    }
}
