use std::{fs, time::Duration};

use bevy::{
    asset::AssetLoadFailedEvent,
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
    time::TimeUpdateStrategy,
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use bevy_topdown::{
    prelude::*,
    presets::{FromPreset, Preset, PresetPlugin},
};
use tempfile::TempDir;

use super::parse;
use crate::windowed::update_until;

const FILE: &str = "hero.preset.ron";

fn hero(speed: f32) -> String {
    format!(
        "(version: 1, facing: (target: Cursor, turn_rate: {speed}), movement: (speed: {speed}), \
         collider: (shape: Circle(radius: 8), hit_limit: {speed}))"
    )
}

struct Game {
    app: App,
    preset: Handle<Preset>,
    folder: TempDir,
}

impl Game {
    /// The preset has begun to load.
    fn new(text: Option<&str>, watch_for_changes_override: Option<bool>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if let Some(text) = text {
            fs::write(folder.path().join(FILE), text).unwrap();
        }
        let assets = AssetPlugin {
            file_path: folder.path().display().to_string(),
            watch_for_changes_override,
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, assets, PresetPlugin, TopDownPlugins::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
            .init_resource::<Errors>()
            .add_systems(Update, note_errors);
        let preset = app.world().resource::<AssetServer>().load(FILE);
        Self { app, preset, folder }
    }

    fn loaded(text: &str) -> Self {
        let mut game = Self::new(Some(text), None);
        update_until(&mut game.app, |world| world.resource::<Assets<Preset>>().contains(&game.preset));
        game
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn((FromPreset(self.preset.clone()), bundle)).id()
    }

    fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    fn write(&self, text: &str) {
        fs::write(self.folder.path().join(FILE), text).unwrap();
    }

    /// As a reload does, but in a known frame.
    fn replace(&mut self, text: &str) {
        self.app.world_mut().resource_mut::<Assets<Preset>>().insert(&self.preset, parse(text)).unwrap();
        self.app.update();
    }

    fn wait_for_speed(&mut self, entity: Entity, speed: f32) {
        update_until(&mut self.app, |world| {
            world.get::<QuantizedMovement>(entity).is_some_and(|m| m.speed() == speed)
        });
    }

    fn wait_for_error(&mut self) -> String {
        update_until(&mut self.app, |world| !world.resource::<Errors>().0.is_empty());
        self.app.world().resource::<Errors>().0[0].clone()
    }
}

/// Bevy logs an error for each of these.
#[derive(Resource, Default)]
struct Errors(Vec<String>);

fn note_errors(mut failures: MessageReader<AssetLoadFailedEvent<Preset>>, mut errors: ResMut<Errors>) {
    errors.0.extend(failures.read().map(|failure| failure.error.to_string()));
}

#[test]
fn entity_spawned_early_has_its_components_in_the_frame_that_the_preset_loads() {
    let mut game = Game::new(Some(&hero(100.0)), None);
    let entity = game.spawn(());
    update_until(&mut game.app, |world| world.resource::<Assets<Preset>>().contains(&game.preset));
    assert_eq!(game.get::<QuantizedMovement>(entity).speed(), 100.0);
    assert_eq!(game.get::<FaceTarget>(entity).target(), Aim::Cursor);
}

#[test]
fn bullet_from_a_loaded_preset_is_stopped_in_its_first_step() {
    let mut game = Game::loaded("(version: 1, collider: (shape: Point, response: Stop))");
    game.app.world_mut().spawn(SweptCollider::new(Shape::rectangle(1.0, 100.0)));
    let bullet =
        (FromPreset(game.preset.clone()), Transform::from_xyz(-5.0, 0.0, 0.0), Velocity(Vec2::X * 1e5));
    let fire = move |mut commands: Commands| {
        commands.spawn(bullet.clone());
        commands.spawn_batch([bullet.clone()]);
    };
    game.app.add_systems(PostUpdate, fire.before(TopDownSystems::Step)).update();

    let world = game.app.world_mut();
    let places: Vec<_> =
        world.query_filtered::<&Transform, With<Velocity>>().iter(world).map(|t| t.translation.x).collect();
    assert!(places.len() == 2 && places.iter().all(|&x| (-5.0..=-0.5).contains(&x)), "{places:?}");
}

#[test]
fn file_reloads_whether_it_is_rewritten_or_renamed_into_place() {
    let mut game = Game::new(Some(&hero(100.0)), None);
    let entity = game.spawn(());
    game.wait_for_speed(entity, 100.0);
    game.write(&hero(200.0));
    game.wait_for_speed(entity, 200.0);

    // Once the spare has lain there a while, this is a bare rename, which Bevy's own watcher ignores.
    let spare = game.folder.path().join("spare");
    fs::write(&spare, hero(300.0)).unwrap();
    std::thread::sleep(Duration::from_millis(450));
    fs::rename(spare, game.folder.path().join(FILE)).unwrap();
    game.wait_for_speed(entity, 300.0);
}

#[test]
fn broken_file_is_named_and_the_last_good_values_stay_until_it_is_mended() {
    let mut game = Game::loaded(&hero(100.0));
    let early = game.spawn(());
    game.write(&hero(200.0).replace("speed", "sped"));
    let error = game.wait_for_error();
    assert!([FILE, "line 1, column 67", "`sped`"].iter().all(|part| error.contains(part)), "{error}");

    let late = game.spawn(());
    assert_eq!([early, late].map(|entity| game.get::<QuantizedMovement>(entity).speed()), [100.0; 2]);
    game.write(&hero(200.0));
    game.wait_for_speed(early, 200.0);
}

#[test]
fn file_that_is_missing_or_too_large_is_named_and_loads_once_it_is_right() {
    for (text, cause) in [(None, "not found"), (Some(" ".repeat(3 << 20)), "1 MB")] {
        let mut game = Game::new(text.as_deref(), None);
        let entity = game.spawn(());
        let error = game.wait_for_error();
        assert!(error.contains(FILE) && error.contains(cause), "{error}");
        game.write(&hero(100.0));
        game.wait_for_speed(entity, 100.0);
    }
}

#[test]
fn file_is_not_watched_when_the_game_says_so() {
    let mut game = Game::new(Some(&hero(100.0)), Some(false));
    let entity = game.spawn(());
    game.wait_for_speed(entity, 100.0);
    game.write(&hero(200.0));
    for _ in 0..100 {
        game.app.update();
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(game.get::<QuantizedMovement>(entity).speed(), 100.0);
}

#[test]
fn reload_keeps_the_order_the_target_the_exemption_and_the_contact() {
    let mut game = Game::loaded(&hero(100.0));
    let world = game.app.world_mut();
    let floor = world
        .spawn((SweptCollider::new(Shape::rectangle(9999.0, 2.0)), Transform::from_xyz(0.0, -9.5, 0.0)))
        .id();
    let friend = world.spawn(Transform::from_xyz(0.0, 50.0, 0.0)).id();
    let entity =
        game.spawn((FaceTarget::entity(friend), SweptCollider::new(Shape::point()).ignoring(friend)));
    game.app.world_mut().get_mut::<QuantizedMovement>(entity).unwrap().steer(vec2(1.0, -1.0));
    (0..5).for_each(|_| game.app.update());
    assert!(game.app.world().resource::<Contacts>().between(entity, floor));

    game.app
        .add_observer(|hit: On<Hit>| panic!("{:?}", *hit))
        .add_observer(|parted: On<Parted>| panic!("{:?}", *parted));
    game.replace(&hero(200.0));
    (0..5).for_each(|_| game.app.update());
    let (movement, collider) = (game.get::<QuantizedMovement>(entity), game.get::<SweptCollider>(entity));
    assert_eq!((movement.speed(), movement.is_steering()), (200.0, true));
    assert_eq!((collider.hit_limit(), collider.hits(), collider.ignored()), (Some(200), 1, &[friend][..]));
    assert_eq!(game.get::<FaceTarget>(entity).target(), Aim::Entity(friend));
    assert!(game.app.world().resource::<Contacts>().between(entity, floor));
}

#[test]
fn reload_keeps_a_destination_on_new_directions() {
    let mut game = Game::loaded("(version: 1, movement: (speed: 100))");
    let entity = game.spawn(());
    game.app.world_mut().get_mut::<QuantizedMovement>(entity).unwrap().go_to(WorldPos::new(90.0, 40.0));
    (0..5).for_each(|_| game.app.update());
    game.replace("(version: 1, movement: (speed: 500, directions: Four))");
    (0..20).for_each(|_| game.app.update());
    assert_eq!(game.get::<Transform>(entity).translation, vec3(90.0, 40.0, 0.0));
}

#[test]
fn change_made_by_the_game_lasts_until_its_section_changes() {
    let mut game = Game::loaded(&hero(100.0));
    let (boosted, corpse, pooled) = (game.spawn(()), game.spawn(()), game.spawn(Disabled));
    game.app.world_mut().get_mut::<QuantizedMovement>(boosted).unwrap().set_speed(999.0);
    game.app.world_mut().entity_mut(corpse).remove::<SweptCollider>();
    (0..3).for_each(|_| game.app.update());
    game.replace(&hero(100.0).replace("radius: 8", "radius: 9"));
    assert_eq!(game.get::<QuantizedMovement>(boosted).speed(), 999.0);
    assert_eq!(game.get::<SweptCollider>(pooled).shape().radius(), 9.0);
    assert!(game.app.world().get::<SweptCollider>(corpse).is_none());

    game.replace(&hero(200.0));
    assert_eq!(game.get::<QuantizedMovement>(boosted).speed(), 200.0);
}

#[test]
fn entity_follows_only_the_preset_that_it_is_bound_to_now() {
    let mut game = Game::loaded(&hero(100.0));
    let (rebound, unbound) = (game.spawn(()), game.spawn(()));
    let other = game
        .app
        .world_mut()
        .resource_mut::<Assets<Preset>>()
        .add(parse("(version: 1, movement: (speed: 7))"));
    game.app.world_mut().entity_mut(rebound).insert(FromPreset(other));
    game.app.world_mut().entity_mut(unbound).remove::<FromPreset>();
    game.replace(&hero(200.0));
    assert_eq!([rebound, unbound].map(|entity| game.get::<QuantizedMovement>(entity).speed()), [7.0, 100.0]);
}

#[test]
fn binding_survives_a_scene_round_trip() {
    let mut saved = Game::loaded(&hero(100.0));
    let entity = saved.spawn(());
    let registry = saved.app.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let builder = DynamicWorldBuilder::from_world(saved.app.world(), &registry)
        .deny_all()
        .allow_component::<FromPreset>();
    let text = builder.extract_entity(entity).build().serialize(&registry).unwrap();

    let mut game = Game::loaded(&hero(200.0));
    let mut server = game.app.world().resource::<AssetServer>().clone();
    let reader = WorldDeserializer { type_registry: &registry, load_from_path: &mut server };
    let scene = ron::Options::default().from_str_seed(&text, reader).unwrap();
    let mut entities = EntityHashMap::default();
    scene.write_to_world(game.app.world_mut(), &mut entities).unwrap();
    game.wait_for_speed(entities[&entity], 200.0);
}

#[test]
fn broken_file_fails_once_and_undoes_no_edit() {
    let mut game = Game::loaded(&hero(100.0));
    let entity = game.spawn(());
    game.replace(&hero(150.0));
    game.app.update();
    game.write("(version: 1, sped: 3)");
    game.wait_for_error();
    // Long enough for Bevy's own watcher to have its turn too.
    for _ in 0..80 {
        game.app.update();
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(game.app.world().resource::<Errors>().0.len(), 1);
    assert_eq!(game.get::<QuantizedMovement>(entity).speed(), 150.0);
}
