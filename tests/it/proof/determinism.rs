//! The same input gives the same bits.

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel},
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_topdown::{Contacts, Facing, SweptState, prelude::*};
use yardstick::crowds::{self, Crowd};

use super::{
    own_process::in_own_process,
    replay::{self, Entry, Number, STORED_HASH, log_of_step},
};
use crate::{
    dice::{ensure, for_seeds},
    stage::{Place, Stage, polyline, rect},
};

#[test]
fn one_two_and_eight_threads_give_the_stored_hash() {
    in_own_process(&[1, 2, 8], |threads| {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
        let hash = replay::hash();
        assert_eq!(ComputeTaskPool::get().thread_num(), threads);
        assert!(hash == STORED_HASH, "if the arithmetic changed on purpose, set STORED_HASH to {hash:#018x}");
    });
}

#[test]
fn crowd_walks_the_same_whichever_thread_decides_for_whom() {
    in_own_process(&[8], |threads| {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
        let scene = crowds::Scene::named("door", 3);
        let [first, second] = [(); 2].map(|()| {
            let mut crowd = crowds::ours(&scene, &Directions::eight());
            (0..150).for_each(|_| crowd.step());
            (0..scene.walkers.len()).map(|walker| crowd.position(walker)).collect::<Vec<_>>()
        });
        assert!(first == second && first.iter().any(|at| at.x > 0.0));
    });
}

fn logs(app: &mut App, steps: usize) -> Vec<Vec<Entry>> {
    (0..steps).map(|_| log_of_step(app)).collect()
}

#[track_caller]
fn assert_same(expected: &[Vec<Entry>], found: &[Vec<Entry>]) {
    for (step, (expected, found)) in expected.iter().zip(found).enumerate() {
        let difference = expected.iter().zip(found).find(|(expected, found)| expected != found);
        assert!(expected == found, "in step {step}, expected and found {difference:?}");
    }
}

#[test]
fn two_apps_share_no_state() {
    let expected = logs(&mut replay::app(), 4);
    let (mut watched, mut other) = (replay::app(), replay::app());
    other.insert_resource(Tolerance::new(1.0));
    let take_turns = |_| {
        other.update();
        log_of_step(&mut watched)
    };
    assert_same(&expected, &(0..4).map(take_turns).collect::<Vec<_>>());
}

/// Scaling by a power of two is exact, so any length that does not follow the tolerance shows.
#[test]
fn game_in_metres_plays_out_exactly_as_in_pixels() {
    for_seeds(4, |dice| {
        let mut stages = [1.0, 1.0 / 64.0].map(|unit| Stage::new(Place { unit, ..Place::ORIGIN }));
        let mut actors = Vec::new();
        for i in 0..40 {
            let (at, velocity) = (dice.within(70.0), dice.within(400.0));
            let response =
                dice.pick(&[Response::Slide, Response::Stop, Response::Bounce(0.8), Response::Push]);
            let collider = SweptCollider::new(dice.shape(12.0)).with_response(response);
            actors.push(stages.each_mut().map(|s| match i % 8 {
                0 => s.put(at, collider.clone()),
                1 => s.launch(at, velocity, collider.clone().sensor()),
                _ => s.launch(at, velocity, collider.clone()),
            }));
        }
        for step in 0..30 {
            let [pixels, metres] = [0, 1].map(|side| {
                let s = &mut stages[side];
                s.step();
                actors.iter().step_by(5).for_each(|actor| s.turn(actor[side], 10.0));
                (s.hits.len(), actors.iter().map(|actor| s.at(actor[side])).collect::<Vec<_>>())
            });
            let difference = pixels.1.iter().zip(&metres.1).find(|(a, b)| a != b);
            ensure!(
                pixels == metres,
                "in step {step}: {difference:?}, after {} and {} hits",
                pixels.0,
                metres.0
            );
        }
        Ok(())
    });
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
        app.update();
        let restore = snapshot(app.world_mut());
        let first = logs(&mut app, 4);
        restore(app.world_mut());
        assert_same(&first, &logs(&mut app, 4));
    }
}

#[test]
fn rollback_leaves_no_trace_of_a_wrong_guess() {
    let (mut right, mut guessing) = (replay::app(), replay::app());
    assert_same(&logs(&mut right, 5), &logs(&mut guessing, 5));
    let world = guessing.world_mut();
    let restore = snapshot(world);
    for (number, mut transform, mut collider) in
        world.query::<(&Number, &mut Transform, &mut SweptCollider)>().iter_mut(world)
    {
        match number.0 % 7 {
            1 => transform.translation.x += 9.0,
            2 => collider.set_shape(Shape::circle(5.0)),
            3 => collider.set_passes(Layers::ALL),
            _ => {}
        }
    }
    logs(&mut guessing, 3);
    restore(guessing.world_mut());
    assert_same(&logs(&mut right, 5), &logs(&mut guessing, 5));
}

#[test]
fn rollback_at_any_step_of_a_wedged_pile_gives_the_same_poses_and_hits() {
    let s = &mut Stage::default();
    s.put((0, 0), polyline([(0, 0), (32, 0), (32, 32), (0, 32), (0, 0)]));
    let pile: Vec<_> = (0..9).map(|_| s.launch((4, 4), (0, 0), rect(8, 8))).collect();
    let two_steps = |app: &mut App| {
        [(); 2].map(|()| {
            app.update();
            let hits: Vec<_> = app.world_mut().resource_mut::<Messages<Hit>>().drain().collect();
            let poses: Vec<_> =
                pile.iter().map(|&body| *app.world().get::<Transform>(body).unwrap()).collect();
            (format!("{hits:?}"), poses)
        })
    };
    for _ in 0..30 {
        two_steps(&mut s.app);
        let restore = snapshot(s.app.world_mut());
        let first = two_steps(&mut s.app);
        restore(s.app.world_mut());
        assert_eq!(first, two_steps(&mut s.app));
    }
}

#[test]
fn no_two_systems_are_ambiguously_ordered() {
    for label in [PostUpdate.intern(), FixedPostUpdate.intern()] {
        let mut app = App::new();
        app.add_plugins((TransformPlugin, TopDownPlugins::new(label)));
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
