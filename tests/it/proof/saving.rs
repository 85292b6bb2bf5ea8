//! Colliders in a scene file.

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use bevy_topdown::{SweptState, prelude::*};
use serde::de::DeserializeSeed;

use crate::{dice::Dice, observe::NoAssets, stage::*};

fn registry(s: &mut Stage) -> AppTypeRegistry {
    s.app.register_type::<Transform>().world().resource::<AppTypeRegistry>().clone()
}

fn save(s: &mut Stage, entities: &[Entity]) -> String {
    let registry = registry(s);
    let registry = registry.read();
    let scene = DynamicWorldBuilder::from_world(s.app.world(), &registry)
        .deny_all()
        .allow_component::<Transform>()
        .allow_component::<Velocity>()
        .allow_component::<SweptCollider>()
        .allow_component::<SweptState>()
        .allow_component::<SweptFrom>()
        .allow_component::<Teleport>()
        .extract_entities(entities.iter().copied());
    scene.build().serialize(&registry).unwrap()
}

/// A new stage with the scene in it, where every entity has another id than it had.
fn load(text: &str) -> Result<(Stage, EntityHashMap<Entity>), String> {
    let (mut s, mut ids) = (Stage::default(), default());
    (0..50).for_each(|_| _ = s.put((0, 0), Pivot));
    let registry = registry(&mut s);
    let reader = WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut NoAssets };
    let scene =
        reader.deserialize(&mut ron::Deserializer::from_str(text).unwrap()).map_err(|e| e.to_string())?;
    scene.write_to_world(s.app.world_mut(), &mut ids).map_err(|error| error.to_string())?;
    Ok((s, ids))
}

#[test]
fn every_shape_and_setting_survives_a_scene_round_trip() {
    let (s, mut dice) = (&mut Stage::default(), Dice::new(4));
    let owner = s.put((0, 0), point());
    let mut entities = vec![owner];
    for i in 1..40 {
        let collider = SweptCollider::new(dice.shape(10.0))
            .with_response(Response::Bounce(0.25))
            .with_layers(6, 9)
            .passing(8)
            .with_hit_limit(3)
            .one_way(Dir2::NEG_X)
            .ignoring(owner);
        entities.push(s.put((50 * i, 0), collider));
    }
    s.step();
    let muzzle = SweptFrom(WorldPos(Vec2::ONE));
    s.entity(owner).insert((Teleport, muzzle));

    let (mut loaded, ids) = load(&save(s, &entities)).unwrap();
    for entity in &entities[1..] {
        let (old, new) = (s.collider(*entity).clone(), loaded.collider(ids[entity]).clone());
        let settings = |c: &SweptCollider| {
            (c.response(), c.member(), c.meets(), c.passes(), c.hit_limit(), c.one_way_direction())
        };
        assert_eq!((old.shape(), settings(&old)), (new.shape(), settings(&new)));
        assert_eq!(new.ignored(), [ids[&owner]]);
    }
    let owner = loaded.entity(ids[&owner]);
    assert!(owner.contains::<Teleport>() && owner.get::<SweptFrom>().unwrap().0 == muzzle.0);
}

#[test]
fn loaded_scene_goes_on_as_the_saved_one_does() {
    let s = &mut Stage::default();
    let room = s.put((0, 0), polyline([(-50, -50), (50, -40), (0, 50), (-50, -50)]));
    let ball = s.launch(
        (0, 0),
        (900, 400),
        solids()[3].clone().with_response(Response::Bounce(1.0)).with_hit_limit(6),
    );
    s.steps(10);
    assert!((1..6).contains(&s.met(ball).len()));

    let (mut loaded, ids) = load(&save(s, &[room, ball])).unwrap();
    s.forget();
    s.steps(60);
    loaded.steps(60);
    assert_eq!((loaded.at(ids[&ball]), loaded.hits.len()), (s.at(ball), s.hits.len()));
}
