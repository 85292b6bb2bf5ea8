//! The same input gives the same bits.

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel},
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_topdown::{Contacts, Facing, SweptState, prelude::*};

use super::{
    own_process::in_own_process,
    replay::{self, Number, STEPS, STORED_HASH, hash_of_steps},
};

#[test]
fn one_two_and_eight_threads_give_the_stored_hash() {
    in_own_process(&[1, 2, 8], |threads| {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
        let hash = hash_of_steps(&mut replay::app(), STEPS);
        assert_eq!(ComputeTaskPool::get().thread_num(), threads);
        assert!(hash == STORED_HASH, "if the arithmetic changed on purpose, set STORED_HASH to {hash:#018x}");
    });
}

#[test]
fn two_apps_share_no_state() {
    let (mut alone, mut watched, mut other) = (replay::app(), replay::app(), replay::app());
    let expected: Vec<_> = (0..8).map(|_| hash_of_steps(&mut alone, 1)).collect();
    other.insert_resource(Tolerance::new(1.0));
    for hash in expected {
        other.update();
        assert_eq!(hash_of_steps(&mut watched, 1), hash);
    }
}

type Restore = Box<dyn Fn(&mut World)>;

fn save<C: Component + Clone>(world: &mut World) -> Restore {
    let saved: Vec<_> =
        world.query::<(Entity, &C)>().iter(world).map(|(entity, c)| (entity, c.clone())).collect();
    Box::new(move |world| world.insert_batch(saved.clone()))
}

/// Saves what the manual says that a rollback must restore.
fn snapshot(world: &mut World) -> Restore {
    let contacts = world.resource::<Contacts>().clone();
    let components = [
        save::<Transform>(world),
        save::<Velocity>(world),
        save::<SweptCollider>(world),
        save::<SweptState>(world),
        save::<QuantizedMovement>(world),
        save::<FaceTarget>(world),
        save::<Facing>(world),
    ];
    Box::new(move |world| {
        components.iter().for_each(|restore| restore(world));
        world.insert_resource(contacts.clone());
    })
}

#[test]
fn rollback_gives_the_same_poses_and_hits() {
    let mut app = replay::app();
    for _ in 0..3 {
        hash_of_steps(&mut app, 5);
        let restore = snapshot(app.world_mut());
        let first: Vec<_> = (0..8).map(|_| hash_of_steps(&mut app, 1)).collect();
        restore(app.world_mut());
        let again: Vec<_> = (0..8).map(|_| hash_of_steps(&mut app, 1)).collect();
        assert_eq!(first, again);
    }
}

#[test]
fn rollback_leaves_no_trace_of_a_wrong_guess() {
    let (mut right, mut guessing) = (replay::app(), replay::app());
    assert_eq!(hash_of_steps(&mut right, 10), hash_of_steps(&mut guessing, 10));
    let world = guessing.world_mut();
    let restore = snapshot(world);
    for (number, mut transform, mut collider) in
        world.query::<(&Number, &mut Transform, &mut SweptCollider)>().iter_mut(world)
    {
        match number.0 % 7 {
            1 => transform.translation.x += 9.0,
            2 => collider.set_shape(Shape::circle(5.0)),
            3 => collider.set_passing(Layers::ALL),
            _ => {}
        }
    }
    hash_of_steps(&mut guessing, 6);
    restore(guessing.world_mut());
    assert_eq!(hash_of_steps(&mut right, 10), hash_of_steps(&mut guessing, 10));
}

#[test]
fn no_two_systems_are_ambiguously_ordered() {
    for label in [PostUpdate.intern(), FixedPostUpdate.intern()] {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, TopDownPlugins::new(label)));
        app.finish();
        let mut schedules = app.world_mut().remove_resource::<Schedules>().unwrap();
        app.world_mut().init_resource::<Schedules>();
        for (_, schedule) in schedules.iter_mut() {
            let built = schedule
                .set_build_settings(ScheduleBuildSettings {
                    ambiguity_detection: LogLevel::Error,
                    ..default()
                })
                .initialize(app.world_mut());
            if let Err(error) = built {
                panic!("{:?}: {}", schedule.label(), error.to_string(schedule.graph(), app.world()));
            }
        }
        assert!(schedules.get(label).unwrap().systems_len() > 4);
    }
}
