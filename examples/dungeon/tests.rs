//! Plays the game on a copy of its map, with no window or GPU.

use std::{fs, thread::sleep, time::Duration};

use bevy::{
    input::{
        ButtonState, InputPlugin,
        keyboard::{Key, KeyboardInput, NativeKey},
    },
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_topdown::prelude::*;
use tempfile::TempDir;

use crate::{
    hero::Hero,
    level::{MAP, Resident},
    slimes::Slime,
};

#[derive(Deref, DerefMut)]
struct Dungeon {
    #[deref]
    app: App,
    assets: TempDir,
}

fn map() -> String {
    fs::read_to_string(format!("{}/assets/{MAP}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn assert_near(found: Vec2, expected: Vec2) {
    assert!(found.distance(expected) <= 0.05, "{found} is not {expected}");
}

/// The middle of a cell.
fn cell(x: i32, y: i32) -> Vec2 {
    vec2(16.0 * x as f32 + 8.0, -16.0 * y as f32 - 8.0)
}

impl Dungeon {
    fn start() -> Self {
        let mut dungeon = Self { app: App::new(), assets: tempfile::tempdir().unwrap() };
        dungeon.save(&map());
        let assets = AssetPlugin { file_path: dungeon.assets.path().display().to_string(), ..default() };
        dungeon
            .add_plugins((MinimalPlugins, TransformPlugin, InputPlugin, WindowPlugin::default(), assets))
            .init_asset::<Image>()
            .init_asset::<TextureAtlasLayout>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
            .add_plugins(crate::plugin);
        dungeon.finish();
        dungeon.cleanup();
        dungeon.load_until(|dungeon| dungeon.all::<Hero>().len() == 1);
        dungeon
    }

    fn save(&self, map: &str) {
        let path = self.assets.path().join(MAP);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, map).unwrap();
    }

    /// Runs frames while another thread reads the map.
    #[track_caller]
    fn load_until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        for _ in 0..4000 {
            self.update();
            if is_done(self) {
                return;
            }
            sleep(Duration::from_millis(5));
        }
        panic!("the map was not loaded");
    }

    /// With no slimes, and the hero there.
    fn quiet(at: Vec2) -> Self {
        let mut dungeon = Self::start();
        for (slime, _) in dungeon.all::<Slime>() {
            dungeon.world_mut().despawn(slime);
        }
        dungeon.put(at);
        dungeon
    }

    fn all<C: Component>(&mut self) -> Vec<(Entity, Vec2)> {
        let mut all = self.world_mut().query_filtered::<(Entity, &Transform), With<C>>();
        all.iter(self.world()).map(|(entity, at)| (entity, at.translation.xy())).collect()
    }

    fn hero(&mut self) -> Vec2 {
        self.all::<Hero>()[0].1
    }

    fn put(&mut self, at: Vec2) {
        let (hero, _) = self.all::<Hero>()[0];
        self.world_mut().entity_mut(hero).insert((Transform::from_translation(at.extend(0.0)), Teleport));
        self.update();
    }

    fn wait(&mut self, seconds: f32) {
        (0..(50.0 * seconds).round() as u32).for_each(|_| self.update());
    }

    /// Where the hero is once the order has ended.
    #[track_caller]
    fn walk_to(&mut self, place: Vec2) -> Vec2 {
        let (hero, _) = self.all::<Hero>()[0];
        self.world_mut().get_mut::<QuantizedMovement>(hero).unwrap().go_to(WorldPos(place));
        for _ in 0..750 {
            self.update();
            if self.world().get::<QuantizedMovement>(hero).unwrap().is_idle() {
                return self.hero();
            }
        }
        panic!("after 15 seconds on the way to {place}, the hero is at {}", self.hero());
    }

    fn hold(&mut self, key_code: KeyCode, seconds: f32) {
        for (state, seconds) in [(ButtonState::Pressed, seconds), (ButtonState::Released, 0.02)] {
            let (logical_key, window) = (Key::Unidentified(NativeKey::Unidentified), Entity::PLACEHOLDER);
            self.world_mut().write_message(KeyboardInput {
                key_code,
                logical_key,
                state,
                text: None,
                repeat: false,
                window,
            });
            self.wait(seconds);
        }
    }

    fn has_won(&mut self) -> bool {
        self.world_mut().query_filtered::<(), (With<Text>, With<Resident>)>().iter(self.world()).count() == 1
    }
}

#[test]
fn crate_on_the_plate_opens_the_way_to_the_gem() {
    let mut dungeon = Dungeon::quiet(cell(6, 5));
    assert!(dungeon.walk_to(cell(27, 5)).x < cell(25, 5).x && !dungeon.has_won());
    assert_near(dungeon.walk_to(cell(14, 3)), cell(14, 3));
    // 3 pixels to the crate at a walk, and 96 more at three fifths of that.
    dungeon.hold(KeyCode::KeyD, 2.04);
    assert_near(dungeon.walk_to(cell(20, 5)), cell(20, 5));
    assert_near(dungeon.walk_to(cell(31, 5)), cell(31, 5));
    assert!(dungeon.has_won());

    dungeon.hold(KeyCode::KeyR, 0.02);
    assert!(!dungeon.has_won() && dungeon.hero() == cell(6, 5));
}

#[test]
fn keys_slip_through_a_doorway_and_a_dash_goes_its_distance() {
    let mut dungeon = Dungeon::quiet(cell(9, 5) + 8.0 * Vec2::Y);
    dungeon.hold(KeyCode::KeyD, 1.0);
    let through = dungeon.hero();
    assert!(through.x > cell(12, 5).x, "{through}");
    dungeon.hold(KeyCode::Space, 0.3);
    assert_near(dungeon.hero(), through + 44.0 * Vec2::X);
}

#[test]
fn ledge_leads_only_down_and_the_belt_carries_the_hero_to_its_end() {
    let mut dungeon = Dungeon::quiet(cell(18, 8));
    dungeon.hold(KeyCode::KeyS, 0.6);
    assert_near(dungeon.hero(), cell(18, 11));
    dungeon.hold(KeyCode::KeyW, 1.0);
    assert_near(dungeon.hero(), cell(18, 10) + 2.0 * Vec2::Y);
    assert_near(dungeon.walk_to(cell(18, 7)), cell(18, 7));

    dungeon.put(cell(18, 13));
    dungeon.wait(1.0);
    assert_near(dungeon.hero(), cell(18, 13) + 56.0 * Vec2::X);
    dungeon.wait(2.0);
    assert!((390.0..393.0).contains(&dungeon.hero().x), "{}", dungeon.hero());
}

#[test]
fn whole_pack_comes_through_the_corridors_and_a_dash_bursts_a_slime() {
    let mut dungeon = Dungeon::start();
    dungeon.wait(35.0);
    let (hero, slimes) = (dungeon.hero(), dungeon.all::<Slime>());
    assert!(
        slimes.len() == 10 && slimes.iter().all(|(_, at)| at.distance(hero) < 80.0),
        "{hero}: {slimes:?}"
    );

    dungeon.put(cell(14, 5));
    dungeon.hold(KeyCode::KeyD, 0.4);
    let ahead = dungeon.hero() + 25.0 * Vec2::X;
    dungeon
        .world_mut()
        .entity_mut(slimes[0].0)
        .insert((Transform::from_translation(ahead.extend(0.0)), Teleport));
    dungeon.hold(KeyCode::Space, 0.2);
    assert_eq!(dungeon.all::<Slime>().len(), 9);
}

#[test]
fn saved_map_changes_the_walls_and_their_picture() {
    let mut dungeon = Dungeon::quiet(cell(6, 5));
    let shows_a_wall = |dungeon: &mut Dungeon| {
        dungeon.all::<Sprite>().iter().filter(|(_, at)| *at == cell(11, 5)).count() == 2
    };
    assert!(!shows_a_wall(&mut dungeon));
    let doorway = "\n4,0,0,0,0,0,0,0,0,0,0,0,";
    dungeon.save(&(map().replacen(doorway, "\n4,0,0,0,0,0,0,0,0,0,0,4,", 1) + "\n"));
    dungeon.load_until(|dungeon| shows_a_wall(dungeon) && !dungeon.all::<Slime>().is_empty());
    dungeon.hold(KeyCode::KeyD, 1.5);
    assert_near(dungeon.hero(), cell(10, 5) + 2.0 * Vec2::X);
}
