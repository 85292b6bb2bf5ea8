//! Scenes and rollback.

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use bevy_topdown::prelude::*;
use serde::de::DeserializeSeed;

use super::rig::*;

/// A quarry, and entities that are each in the middle of something.
fn busy_cast(rig: &mut Rig) -> Vec<Entity> {
    let quarry = rig.spawn((placed(200.0, 90.0), Velocity(Vec2::new(-20.0, 35.0)), Smoothed::default()));
    let sets = [
        Directions::any(),
        Directions::isometric(),
        Directions::rounded(2.0).unwrap(),
        Directions::even_from(6, 0.3).unwrap(),
        Directions::custom([10.0, 130.0, 250.0].map(|degrees| Dir2::new(toward(degrees)).unwrap())).unwrap(),
    ];
    let mut cast = vec![quarry];
    for (index, set) in sets.into_iter().enumerate() {
        let mut movement =
            QuantizedMovement::new(set.clone(), 150.0).with_acceleration(300.0).with_braking(500.0);
        match index {
            0 => movement.steer(Vec2::new(0.3, 0.4)),
            1 => movement.follow_path([WorldPos::new(5.0, 1.0), WorldPos::new(-40.0, 33.0)]),
            2 => movement.chase(quarry, 10.0),
            3 => movement.go_to(WorldPos::new(50.0, -70.0)),
            _ => movement.knock_back(Vec2::new(50.0, 80.0), 0.7),
        }
        let face = FaceTarget::entity(quarry)
            .with_turn_rate(1.0)
            .snapped_to(set)
            .leading(300.0)
            .with_arc(Dir2::X, 2.0);
        cast.push(rig.spawn((movement, face, ClickToMove::default())));
    }
    rig.insert(cast[2], FacingSprite::atlas(Directions::eight()).with_frames(1..9));
    rig.steps(20);
    cast
}

fn play(rig: &mut Rig, cast: &[Entity]) -> (Vec<(Transform, Vec2)>, usize) {
    let (mut poses, before) = (Vec::new(), rig.reports().0);
    for _ in 0..120 {
        rig.update();
        poses.extend(
            cast.iter()
                .map(|&entity| (*rig.get::<Transform>(entity), *rig.get::<Facing>(entity).direction())),
        );
    }
    (poses, rig.reports().0 - before)
}

#[test]
fn loaded_scene_goes_on_as_the_saved_one_does() {
    let (mut rig, mut loaded, mut ids) = (Rig::default(), Rig::default(), EntityHashMap::default());
    let cast = busy_cast(&mut rig);
    for rig in [&mut rig, &mut loaded] {
        rig.register_type::<Smoothed>().register_type::<Transform>();
    }
    let registry = rig.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let scene = DynamicWorldBuilder::from_world(rig.world(), &registry)
        .extract_entities(cast.iter().copied())
        .build();
    let text = scene.serialize(&registry).unwrap();

    (0..50).for_each(|_| _ = loaded.spawn(placed(0.0, 0.0)));
    let reader =
        WorldDeserializer { type_registry: &registry, load_from_path: &mut crate::observe::NoAssets };
    let scene = reader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap()).unwrap();
    scene.write_to_world(loaded.world_mut(), &mut ids).unwrap();

    let twins: Vec<_> = cast.iter().map(|entity| ids[entity]).collect();
    assert_eq!(loaded.get::<FacingSprite>(twins[2]), rig.get::<FacingSprite>(cast[2]));
    let expected = play(&mut rig, &cast[1..]);
    assert_eq!(expected.1, 3);
    assert_eq!(play(&mut loaded, &twins[1..]), expected);
}

#[test]
fn restored_components_step_to_the_same_bits() {
    let mut rig = Rig::default();
    let cast = busy_cast(&mut rig);
    let quarry = *rig.get::<Transform>(cast[0]);
    let save = |&entity| {
        let facing = (rig.get::<FaceTarget>(entity).clone(), *rig.get::<Facing>(entity));
        (
            *rig.get::<Transform>(entity),
            *rig.get::<Velocity>(entity),
            rig.get::<QuantizedMovement>(entity).clone(),
            facing,
        )
    };
    let saved: Vec<_> = cast[1..].iter().map(save).collect();
    let first = play(&mut rig, &cast[1..]);
    rig.insert(cast[0], quarry);
    cast[1..].iter().zip(saved).for_each(|(&entity, components)| rig.insert(entity, components));
    assert_eq!(play(&mut rig, &cast[1..]), first);
}

#[test]
fn saved_directions_are_checked_when_they_are_loaded() {
    for (text, cause) in [
        ("Even(count: 5000, offset: 0.0)", "at most 1024"),
        ("Custom([(0.0, 0.0)])", "direction 0"),
        ("Rounded(0.1)", "above 0.5"),
    ] {
        let error = ron::from_str::<Directions>(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
