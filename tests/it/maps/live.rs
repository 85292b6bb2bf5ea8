//! Maps as assets, in a running game.

use std::{fs, io, thread, time::Duration};

use bevy::{
    asset::{
        AssetLoader, LoadContext, LoadedUntypedAsset,
        io::{
            AssetSourceBuilder, Reader,
            memory::{Dir, MemoryAssetReader},
        },
    },
    prelude::*,
};
use bevy_topdown::prelude::*;

use super::{desk::*, ldtk};
use crate::{observe::warnings_during, windowed::update_until};

#[derive(Resource, Default)]
struct Spawns(Vec<MapSpawned>);

#[derive(Deref, DerefMut)]
struct Game {
    #[deref]
    floor: Floor,
    desk: Desk,
}

impl Game {
    fn with(watch_for_changes_override: Option<bool>, add: impl FnOnce(&mut App, AssetPlugin)) -> Self {
        let desk = Desk::new();
        let assets = AssetPlugin {
            file_path: desk.0.path().display().to_string(),
            watch_for_changes_override,
            ..default()
        };
        let mut floor = Floor::with(|app| add(app, assets));
        floor
            .init_resource::<Spawns>()
            .add_observer(|event: On<MapSpawned>, mut spawns: ResMut<Spawns>| spawns.0.push(event.clone()));
        floor.finish();
        Self { floor, desk }
    }

    fn new() -> Self {
        Self::with(None, |app, assets| _ = app.add_plugins((assets, TopDownPlugins::default())))
    }

    fn server(&self) -> &AssetServer {
        self.world().resource()
    }

    fn spawns(&self) -> &[MapSpawned] {
        &self.world().resource::<Spawns>().0
    }

    /// Spawns the map, and waits for its colliders.
    fn show(&mut self, colliders: MapColliders) -> Entity {
        let before = self.spawns().len();
        let entity = self.world_mut().spawn(colliders).id();
        update_until(self, |world| world.resource::<Spawns>().0.len() > before);
        entity
    }

    fn show_file(&mut self, name: &'static str) -> Entity {
        self.show(MapColliders::new(self.server().load(name)))
    }

    /// As Tiled does: to another file, which is then renamed.
    fn save(&self, name: &str, text: &str) {
        fs::rename(self.desk.write("saving", text), self.desk.0.path().join(name)).unwrap();
    }

    fn save_and_wait(&mut self, name: &str, text: &str) {
        let before = self.spawns().len();
        self.save(name, text);
        update_until(self, |world| world.resource::<Spawns>().0.len() > before);
    }

    /// Which of the first three cells are covered.
    fn row(&mut self) -> [bool; 3] {
        [8.0, 24.0, 40.0].map(|x| self.covers(x, 8.0))
    }

    fn idle(&mut self) {
        for _ in 0..80 {
            self.update();
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn walls(gids: &[u32]) -> String {
    tmx(&layer("Walls", gids.len(), gids))
}

#[test]
fn saved_map_replaces_its_colliders_and_no_other_child() {
    let mut game = Game::new();
    game.save("a.tmx", &walls(&[1, 0, 1]));
    let map = game.show_file("a.tmx");
    let torch = game.world_mut().spawn(ChildOf(map)).id();
    assert_eq!((game.row(), game.spawns()[0].entity), ([true, false, true], map));
    game.save("a.tmx", &tmx(&(layer("Walls", 3, &[1, 0, 1]) + &layer("Grass", 1, &[1]))));
    update_until(&mut game, |world| {
        world
            .resource::<Messages<AssetEvent<CollisionMap>>>()
            .iter_current_update_messages()
            .any(|event| matches!(event, AssetEvent::Modified { .. }))
    });
    game.idle();
    assert_eq!(game.spawns().len(), 1, "a save that changes no wall respawns none");

    game.save_and_wait("a.tmx", &walls(&[0, 1, 0, 0]));
    assert_eq!(game.row(), [false, true, false]);
    assert_eq!(game.world().get::<Children>(map).unwrap().len(), 2);

    game.world_mut().entity_mut(map).remove::<MapColliders>();
    game.update();
    assert_eq!((game.row(), &game.world().get::<Children>(map).unwrap()[..]), ([false; 3], &[torch][..]));
}

#[test]
fn saved_tileset_template_or_level_changes_the_game() {
    let mut game = Game::new();
    let set = |width: u32| tileset(&shaped_tile(0, &format!(r#"<object width="{width}" height="16"/>"#)));
    let template = |width: u32| format!(r#"<template><object width="{width}" height="16"/></template>"#);
    let inside = [
        r#"<tileset firstgid="1" source="../pièce #1.tsx"/>"#,
        &layer("Props", 1, &[1]),
        &objects("Walls", r#"<object template="../wall.tx" x="32"/>"#),
    ];
    game.desk.write("maps/a.tmx", tmx(&inside.concat()));
    game.save("pièce #1.tsx", &set(4));
    game.save("wall.tx", &template(4));
    let map = game.show_file("maps/a.tmx");
    assert_eq!(game.row(), [false; 3]);
    game.save_and_wait("pièce #1.tsx", &set(12));
    assert_eq!(game.row(), [true, false, false]);
    game.save_and_wait("wall.tx", &template(12));
    assert_eq!(game.row(), [true, false, true]);
    game.world_mut().despawn(map);

    let level = |values| ldtk::level("A", [0, 0], &[ldtk::int_grid("Walls", 3, values)]).to_string();
    game.save("a.ldtkl", &level(&[0, 1, 0]));
    game.save("a.ldtk", &ldtk::project("Free", &[ldtk::external("A", "a.ldtkl")]).to_string());
    game.show_file("a.ldtk");
    assert_eq!(game.row(), [false, true, false]);
    game.save_and_wait("a.ldtkl", &level(&[10, 0, 0]));
    assert_eq!(game.row(), [true, false, false]);
}

#[test]
fn failed_reload_keeps_the_old_walls_until_the_missing_file_comes() {
    let mut game = Game::new();
    game.save("a.tmx", &walls(&[1]));
    let handle = game.server().load("a.tmx");
    game.show(MapColliders::new(handle.clone()));
    game.save(
        "a.tmx",
        &tmx(&(r#"<tileset firstgid="1" source="late.tsx"/>"#.to_owned() + &layer("Walls", 2, &[0, 1]))),
    );
    update_until(&mut game, |world| world.resource::<AssetServer>().load_state(&handle).is_failed());
    assert_says(&format!("{:?}", game.server().load_state(&handle)), &["a.tmx", "late.tsx"]);
    game.idle();
    assert_eq!(game.row(), [true, false, false]);

    game.save_and_wait("late.tsx", &tileset(""));
    assert_eq!(game.row(), [false, true, false]);
}

#[test]
fn rules_are_the_settings_of_a_load_and_of_its_reloads() {
    let mut game = Game::new();
    game.save("a.tmx", &tmx(&layer("Rock", 1, &[1])));
    let rock = |rules: &mut MapRules| *rules = MapRules::default().with_solid_layer("Rock");
    game.show(MapColliders::new(game.server().load_builder().with_settings(rock).load("a.tmx")));
    assert_eq!(game.row(), [true, false, false]);
    game.save_and_wait("a.tmx", &tmx(&layer("Rock", 2, &[0, 1])));
    assert_eq!(game.row(), [false, true, false]);
}

#[test]
fn watching_can_be_turned_off_and_plugins_come_in_any_order() {
    let mut game =
        Game::with(Some(false), |app, assets| _ = app.add_plugins((TopDownPlugins::default(), assets)));
    game.save("a.tmx", &walls(&[1]));
    game.show_file("a.tmx");
    game.save("a.tmx", &walls(&[0, 1]));
    game.idle();
    assert_eq!(game.row(), [true, false, false]);
}

#[test]
fn map_and_its_parts_load_from_a_source_that_is_no_disk() {
    let files = Dir::default();
    let inside = r#"<tileset firstgid="1" source="../stone.tsx"/>"#.to_owned() + &layer("Props", 2, &[0, 1]);
    files.insert_asset_text("maps/a.tmx".as_ref(), &tmx(&inside));
    files.insert_asset_text(
        "stone.tsx".as_ref(),
        &tileset(&shaped_tile(0, r#"<object width="9" height="9"/>"#)),
    );
    let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: files.clone() }));
    let mut game = Game::with(Some(false), |app, assets| {
        app.register_asset_source("packed", source).add_plugins((assets, TopDownPlugins::default()));
    });
    game.show_file("packed://maps/a.tmx");
    assert_eq!(game.row(), [false, true, false]);
}

#[test]
fn one_level_is_shown_at_a_time_and_at_once() {
    let mut game = Game::new();
    game.save(
        "a.ldtk",
        &ldtk::project("Free", &[ldtk::room("A", [0, 0]), ldtk::room("B", [32, 0])]).to_string(),
    );
    let whole = MapColliders::new(game.server().load("a.ldtk"));
    let map = game.show(whole.clone().with_level("A"));
    assert_eq!(game.row(), [true, false, false]);

    game.world_mut().entity_mut(map).insert(whole.clone().with_level("B"));
    assert_eq!(game.spawns()[1].map.levels().collect::<Vec<_>>(), ["B"]);
    game.update();
    assert_eq!(game.row(), [false, false, true]);

    let warnings = warnings_during(|| {
        game.world_mut().entity_mut(map).insert(whole.clone().with_level("C"));
        game.idle();
    });
    assert_eq!((warnings.len(), game.row()), (1, [false, false, true]));
    assert_says(&warnings[0], &["a.ldtk", "no level \"C\"", "\"A\", \"B\""]);
}

#[test]
fn anchor_and_transform_place_colliders_and_objects_alike() {
    let mut game = Game::new();
    game.save("a.tmx", &tmx(&objects("Walls", r#"<object x="0" y="0" width="16" height="16"/>"#)));
    let colliders = MapColliders::new(game.server().load("a.tmx")).with_anchor(vec2(0.0, -0.5));
    game.world_mut().spawn((colliders, Transform::from_xyz(100.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))));
    update_until(&mut game, |world| !world.resource::<Spawns>().0.is_empty());
    assert_eq!(game.spawns()[0].map.objects().next().unwrap().position, vec2(-24.0, 56.0));
    assert_eq!(game.spawns()[0].map.bounds(), Rect::new(-32.0, 0.0, 32.0, 64.0));
    assert_near(game.roll(vec2(200.0, -112.0), vec2(0.0, -112.0)), vec2(70.0, -112.0));
}

#[derive(Asset, TypePath)]
struct Picture;

#[derive(TypePath)]
struct PictureLoader;

impl AssetLoader for PictureLoader {
    type Asset = Picture;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, _: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> io::Result<Picture> {
        Ok(Picture)
    }

    fn extensions(&self) -> &[&str] {
        &["tmx"]
    }
}

#[test]
fn map_loads_beside_another_loader_of_its_file_which_keeps_untyped_loads() {
    let draw = |app: &mut App| _ = app.init_asset::<Picture>().register_asset_loader(PictureLoader);
    for is_drawn_first in [true, false] {
        let mut game = Game::with(None, |app, assets| {
            if is_drawn_first {
                app.add_plugins((assets, draw, TopDownPlugins::default()));
            } else {
                app.add_plugins((assets, TopDownPlugins::default(), draw));
            }
        });
        game.save("a.tmx", &walls(&[1]));
        let picture: Handle<Picture> = game.server().load("a.tmx");
        game.show_file("a.tmx");
        let untyped = game.server().load_builder().load_untyped("a.tmx");
        update_until(&mut game, |world| world.resource::<Assets<LoadedUntypedAsset>>().contains(&untyped));
        let loaded = &game.world().resource::<Assets<LoadedUntypedAsset>>().get(&untyped).unwrap().handle;
        assert_eq!(loaded.id(), picture.id().untyped());
        assert_eq!(game.row(), [true, false, false]);
    }
}

#[test]
fn source_survives_being_saved_in_a_scene() {
    let door = format!(
        r#"<object id="3" type="door" width="8" height="8">{}</object>"#,
        properties(&[("key", "brass")])
    );
    let (.., source) = spawned(&read(&tmx(&objects("Walls", &door)))).remove(0);
    assert_eq!(ron::from_str::<MapSource>(&ron::to_string(&source).unwrap()).unwrap(), source);
}
