//! `bsn!`, clones and scene files.

use bevy::{
    ecs::{entity::EntityHashMap, system::RunSystemOnce},
    prelude::*,
    scene::ScenePlugin,
    world_serialization::{DynamicWorld, DynamicWorldBuilder, WorldAsset, serde::WorldDeserializer},
};
use bevy_topdown::{
    SmoothingPlugin,
    maps::{CollisionMap, MapColliders},
    prelude::*,
    presets::{FromPreset, PresetPlugin},
};
use serde::de::DeserializeSeed;

use super::{app_that, at, placed, steps};
use crate::{
    observe::NoAssets,
    stage::{assert_near, circle, rect},
};

fn app() -> App {
    app_that(|app| {
        app.add_plugins((AssetPlugin::default(), ScenePlugin, PresetPlugin, SmoothingPlugin))
            .register_type::<Transform>()
            .register_type::<GlobalTransform>()
            .register_type::<TransformTreeChanged>()
            .register_type::<Name>()
            .register_type::<ChildOf>()
            .register_type::<Children>();
    })
}

fn registry(app: &App) -> AppTypeRegistry {
    app.world().resource::<AppTypeRegistry>().clone()
}

fn save(app: &App, entities: &[Entity], with_contacts: bool) -> String {
    let registry = registry(app);
    let registry = registry.read();
    let mut scene = DynamicWorldBuilder::from_world(app.world(), &registry).deny_all_resources();
    if with_contacts {
        scene = scene.allow_resource::<Contacts>();
    }
    scene.extract_entities(entities.iter().copied()).extract_resources().build().serialize(&registry).unwrap()
}

fn parse(app: &App, text: &str) -> DynamicWorld {
    let registry = registry(app);
    let reader = WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut NoAssets };
    reader.deserialize(&mut ron::Deserializer::from_str(text).unwrap()).unwrap()
}

fn load(app: &mut App, text: &str) -> EntityHashMap<Entity> {
    let mut ids = default();
    parse(app, text).write_to_world(app.world_mut(), &mut ids).unwrap();
    ids
}

#[test]
fn every_component_can_be_written_in_bsn() {
    let mut app = app();
    let collider = circle(4).with_weight(2.0);
    let walker = app.world_mut().spawn_scene(bsn! {
        QuantizedMovement::new(Directions::four(), 50.0)
        template_value(collider.clone())
        FaceTarget::cursor()
        FacingSprite::atlas(Directions::four())
        Drift({ Vec2::X * 60.0 })
        SweptFrom({ WorldPos::new(-9.0, 0.0) })
        Children [ SweptCollider::new(Shape::circle(2.0)) Zone, FromPreset("presets/hero.preset.ron") ]
    });
    let walker = walker.unwrap().id();
    let defaults = app.world_mut().spawn_scene(bsn! {
        Transform::from_xyz(0.0, 90.0, 0.0)
        QuantizedMovement ClickToMove Pathfinder Avoidance SweptCollider SweptState SweptFrom Zone Teleport
        FaceTarget Facing FacingSprite Upright Velocity Drift Travel Smoothed PixelSnapped
    });
    assert_eq!(defaults.unwrap().get::<SweptCollider>().unwrap().shape(), &Shape::point());

    let world = app.world_mut();
    assert_eq!(world.get::<SweptCollider>(walker), Some(&collider));
    assert_eq!(world.get::<QuantizedMovement>(walker).unwrap().speed(), 50.0);
    let bound = world.query::<&FromPreset>().single(world).unwrap();
    assert_eq!(bound.0.path().unwrap().to_string(), "presets/hero.preset.ron");
    app.update();
    assert_near(at(&app, walker), (1, 0), 1e-3);
}

#[test]
fn map_can_be_named_by_its_path_in_bsn() {
    let mut app = app();
    let map = app.init_asset::<CollisionMap>().world().resource::<AssetServer>().load("cave.tmx");
    let level = app.world_mut().spawn_scene(bsn! { MapColliders::new("cave.tmx") }).unwrap();
    assert_eq!(level.get::<MapColliders>(), Some(&MapColliders::new(map)));
}

#[test]
fn copies_of_a_ball_that_has_stepped_heap_up_as_spawned_ones_do() {
    let ball = || (circle(8), Velocity::default());
    let heap = |copy: &dyn Fn(&mut App, Entity) -> Entity| {
        let mut app = app();
        let first = app.world_mut().spawn((ball(), placed(0.0, 500.0))).id();
        steps(&mut app, 2);
        let balls: Vec<_> = (0..30).map(|_| copy(&mut app, first)).collect();
        balls.iter().for_each(|&ball| _ = app.world_mut().entity_mut(ball).insert(placed(0.0, 0.0)));
        steps(&mut app, 12);
        balls.into_iter().map(|ball| at(&app, ball)).collect::<Vec<_>>()
    };
    let spawned = heap(&|app, _| app.world_mut().spawn(ball()).id());
    assert!(spawned.iter().all(|at| at.length() < 90.0) && spawned.iter().any(|at| at.length() > 8.0));

    assert_eq!(heap(&|app, first| app.world_mut().entity_mut(first).clone_and_spawn()), spawned);
    assert_eq!(heap(&|app, first| load(app, &save(app, &[first], false))[&first]), spawned);
    let by_hand = |app: &mut App, first| {
        let state = app.world().get::<SweptState>(first).unwrap().clone();
        app.world_mut().spawn((ball(), state)).id()
    };
    assert_eq!(heap(&by_hand), spawned);
}

#[test]
fn scene_keeps_its_order_of_spawning_and_comes_after_what_is_there() {
    let (mut source, mut app) = (app(), app());
    let entities = [(); 4].map(|()| source.world_mut().spawn_empty().id());
    let order =
        [2, 0, 3, 1].map(|index| source.world_mut().entity_mut(entities[index]).insert(rect(9, 9)).id());
    source.update();

    let before = app.world_mut().spawn(rect(9, 9)).id();
    let ids = load(&mut app, &save(&source, &entities, false));
    let after = app.world_mut().spawn(rect(9, 9)).id();
    app.update();
    let ask = |query: SweptQuery| query.overlap_point(WorldPos::default(), &CastFilter::default());
    let expected = [&[before][..], &order.map(|entity| ids[&entity]), &[after]].concat();
    assert_eq!(app.world_mut().run_system_once(ask).unwrap(), expected);
}

/// Every component, in the middle of a walk round a wall and through a pool.
fn busy_cast(app: &mut App) -> Vec<Entity> {
    let world = app.world_mut();
    let pool = world.spawn((placed(-40.0, 0.0), rect(60, 200).sensor(), Zone)).id();
    let mut cast = vec![pool, world.spawn(rect(10, 80)).id()];
    for index in 0..5 {
        let mut movement = QuantizedMovement::default().with_corner_slip(3.0).with_diagonal_grace(0.05);
        movement.go_to(WorldPos::new(80.0, 0.0));
        let body = (placed(-70.0, 14.0 * index as f32 - 30.0), circle(6).with_weight(2.0), movement);
        let navigation = (Pathfinder::default(), Avoidance::default(), Travel::default(), Drift(Vec2::Y));
        let face = (FaceTarget::entity(pool).leading(200.0), FacingSprite::flip(), ClickToMove::default());
        let walker = world.spawn((body, navigation, face, Smoothed::default(), PixelSnapped::default())).id();
        cast.extend([walker, world.spawn((placed(8.0, 0.0), circle(1).sensor(), ChildOf(walker))).id()]);
    }
    steps(app, 20);
    cast
}

#[test]
fn saved_game_goes_on_as_it_would_have() {
    let (mut original, mut loaded) = (app(), app());
    let cast = busy_cast(&mut original);
    (0..50).for_each(|_| _ = loaded.world_mut().spawn_empty());
    let ids = load(&mut loaded, &save(&original, &cast, true));
    let inside = |app: &App, pool| app.world().resource::<Contacts>().in_zone(pool).collect::<Vec<_>>();
    let bathers: Vec<_> = inside(&original, cast[0]).iter().map(|body| ids[body]).collect();
    assert!(bathers.len() == 5 && inside(&loaded, ids[&cast[0]]) == bathers);

    let mut cursors =
        [&original, &loaded].map(|app| app.world().resource::<Messages<Hit>>().get_cursor_current());
    for step in 0..100 {
        original.update();
        loaded.update();
        assert!(
            cast.iter().all(|entity| at(&original, *entity) == at(&loaded, ids[entity])),
            "in step {step}"
        );
        let hits = cursors[0].read(original.world().resource()).count();
        assert_eq!(cursors[1].read(loaded.world().resource()).count(), hits);
    }
    assert!(at(&loaded, ids[&cast[2]]).x > 10.0);
}

#[test]
fn world_with_every_component_can_be_instanced_and_each_entity_cloned() {
    let (mut original, mut app) = (app(), app());
    let cast = busy_cast(&mut original);
    // Bevy instances no world that holds a component which it does not know.
    let mut template =
        WorldAsset::from_dynamic_world(&parse(&app, &save(&original, &cast, false)), &registry(&app).read())
            .unwrap();
    template.world.spawn((placed(0.0, 900.0), QuantizedMovement::default(), circle(1)));
    let registry = registry(&app);
    template.write_to_world_with(app.world_mut(), &mut default(), &registry).unwrap();
    app.update();
    assert_eq!(app.world_mut().query::<&QuantizedMovement>().iter(app.world()).count(), 6);

    let twin = original.world_mut().entity_mut(cast[2]).clone_and_spawn();
    let [own, twins] = [cast[2], twin].map(|entity| original.world().entity(entity));
    assert_eq!(own.get::<QuantizedMovement>(), twins.get());
    assert_eq!(own.get::<SweptCollider>(), twins.get());
    assert_eq!((own.get::<Pathfinder>(), own.get::<Avoidance>()), (twins.get(), twins.get()));
}

/// The file was saved by version 0.1.0, and the places are where that version then took each entity.
#[test]
fn scene_of_the_first_release_loads_and_goes_on_as_it_did() {
    let mut app = app();
    load(&mut app, include_str!("../../data/release_0_1.scn.ron"));
    let named = |app: &mut App, name: &str| {
        let world = app.world_mut();
        world.query::<(Entity, &Name)>().iter(world).find(|(_, it)| it.as_str() == name).unwrap().0
    };
    let [wall, blocked, patrol, chaser, blade, shot] =
        ["wall", "blocked", "patrol", "chaser", "blade", "shot"].map(|name| named(&mut app, name));

    let world = app.world();
    let (collider, movement) =
        (|it| world.get::<SweptCollider>(it).unwrap(), world.get::<QuantizedMovement>(blocked).unwrap());
    assert_eq!((collider(wall).weight(), collider(wall).one_way_direction()), (None, Some(Dir2::NEG_X)));
    assert_eq!((collider(blade).ignored(), collider(shot).hit_limit()), (&[patrol][..], Some(2)));
    assert_eq!((movement.speed(), movement.acceleration(), movement.patience()), (90.0, Some(600.0), 0.5));
    assert_eq!((movement.corner_slip(), movement.diagonal_grace()), (0.0, 0.0));
    assert_eq!((movement.grid(), movement.slides_at_full_speed()), (None, false));
    assert_eq!(world.get::<FaceTarget>(chaser).unwrap().target(), Aim::Entity(patrol));

    for (count, places) in [
        (30, [(29.0, 0.0), (-57.047, 112.953), (-279.764, -99.764), (18.5, -145.834)]),
        (210, [(29.0, 0.0), (-90.0, 60.0), (-120.0, 60.0), (-86.5, -128.335)]),
    ] {
        steps(&mut app, count);
        for (entity, place) in [blocked, patrol, chaser, shot].into_iter().zip(places) {
            assert_near(at(&app, entity), place, 0.05);
        }
    }
}
