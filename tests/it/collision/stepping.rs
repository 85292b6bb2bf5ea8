//! When the step runs, and what it leaves untouched.

use std::time::Duration;

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

#[derive(Resource)]
struct Running;

fn last_written<C: Component>(s: &mut Stage, entity: Entity) -> u32 {
    s.entity(entity).get_ref::<C>().unwrap().last_changed().get()
}

#[test]
fn depth_and_scale_are_never_touched() {
    let s = &mut Stage::default();
    s.floor();
    let hero = s.launch((0, 10), (600, -6_000), rect(8, 8));
    *s.transform(hero) = Transform::from_xyz(0.0, 10.0, 7.5).with_scale(Vec3::new(-2.0, 1.0, 3.0));
    s.step();
    s.turn(hero, 30.0);
    s.steps(2);
    let transform = *s.transform(hero);
    assert_eq!((transform.translation.z, transform.scale), (7.5, Vec3::new(-2.0, 1.0, 3.0)));
}

#[test]
fn what_did_not_change_is_not_written() {
    everywhere(|s| {
        let (wall, idler) = (s.wall(20), s.launch((10, 50), (0, 0), circle(4)));
        let (rammer, leaner) = (s.put((-50, 50), circle(4)), s.put((0, 0), circle(4)));
        let cruiser = s.launch((0, -100), (-60, 0), circle(4));
        s.drive(leaner, (30, 0), 2);
        let ticks = |s: &mut Stage| {
            let transforms = [wall, idler, leaner].map(|entity| last_written::<Transform>(s, entity));
            (transforms, [idler, leaner, cruiser].map(|entity| last_written::<Velocity>(s, entity)))
        };
        let before = ticks(s);
        s.drive(rammer, (100, 0), 3);
        assert_eq!((ticks(s), s.met(idler)), (before, vec![rammer]));
    });
}

#[test]
fn free_motion_is_left_exactly_as_it_was_written() {
    everywhere(|s| {
        let hero = s.put((0, 0), rect(8, 4));
        for step in 1..20 {
            s.step();
            s.set_position(hero, (step as f32 * 1.37, 0.1));
            s.turn(hero, 11.3);
            let written = *s.transform(hero);
            s.step();
            assert_eq!(*s.transform(hero), written);
        }
    });
}

#[test]
fn write_after_collide_is_the_next_steps_motion() {
    let s = &mut Stage::default();
    let (wall, hero) = (s.wall(20), s.put((0, 0), circle(4)));
    let shove =
        move |mut transforms: Query<&mut Transform>| transforms.get_mut(hero).unwrap().translation.x = 100.0;
    s.app.add_systems(
        PostUpdate,
        shove.run_if(run_once).after(TopDownSystems::Collide).before(TopDownSystems::Notify),
    );
    s.step();
    assert!(s.hits.is_empty());
    s.step();
    s.assert_at(hero, (16, 0));
    assert_eq!(s.met(hero), [wall]);
}

#[test]
fn write_between_prepare_and_collide_is_swept_at_once() {
    let s = &mut Stage::default();
    let (_wall, hero) = (s.wall(20), s.put((0, 0), circle(4)));
    let shove =
        move |mut transforms: Query<&mut Transform>| transforms.get_mut(hero).unwrap().translation.x = 100.0;
    s.app.add_systems(PostUpdate, shove.after(TopDownSystems::Prepare).before(TopDownSystems::Collide));
    s.step();
    s.assert_at(hero, (16, 0));
}

#[test]
fn what_happens_during_skipped_steps_still_counts() {
    let s = &mut Stage::default();
    s.app
        .insert_resource(Running)
        .configure_sets(PostUpdate, TopDownSystems::Step.run_if(resource_exists::<Running>));
    let (door, _wall) = (s.wall(20), s.wall(-20));
    let [leaner, wizard, walker] = [0, 50, 100].map(|y| s.launch((0, y), (0, 0), circle(4)));
    s.drive(leaner, (30, 0), 1);

    s.app.world_mut().remove_resource::<Running>();
    s.entity(door).despawn();
    s.teleport(wizard, (-100, 50));
    s.set_position(walker, (-100, 100));
    s.set_velocity(leaner, (600, 0));
    s.steps(10);
    s.assert_at(leaner, (16, 0));

    s.app.insert_resource(Running);
    s.step();
    assert_eq!(s.left(leaner), [door]);
    s.assert_at(leaner, (26, 0));
    s.assert_at(wizard, (-100, 50));
    s.assert_at(walker, (-16, 100));
}

#[test]
fn pause_moves_nothing_and_keeps_velocities_and_contacts() {
    let s = &mut Stage::default();
    let (wall, leaner) = (s.wall(20), s.launch((0, 0), (6_000, 0), circle(4)));
    let ball = s.launch((-200, 50), (600, 0), circle(4).with_response(Bounce(1.0)));
    s.step();
    s.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    s.steps(5);
    s.assert_at(ball, (-190, 50));
    s.assert_velocity(ball, (600, 0));
    assert_eq!((s.met(leaner), s.left(leaner)), (vec![wall], vec![]));
}

#[test]
fn write_during_a_pause_is_swept_and_makes_no_number_infinite() {
    let s = &mut Stage::default();
    let (_wall, ball) = (s.wall(20), s.launch((0, 0), (0, 0), circle(4).with_response(Bounce(1.0))));
    s.step();
    s.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    s.set_position(ball, (26, 0));
    s.step();
    s.app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    s.step();
    assert!(s.velocity(ball).is_finite() && s.at(ball).x <= 16.05, "{}", s.at(ball));
}

#[test]
fn fixed_schedule_gives_one_result_however_frames_fall() {
    let run = |frame: Duration, frames: usize| {
        let mut app = app_with(TopDownPlugins::new(FixedPostUpdate));
        app.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(12)))
            .insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame));
        let world = app.world_mut();
        world.spawn(polyline([(-50, -50), (50, -40), (0, 50), (-50, -50)]));
        let ball =
            world.spawn((circle(4).with_response(Bounce(1.0)), Velocity(Vec2::new(900.0, 400.0)))).id();
        (0..=frames).for_each(|_| app.update());
        app.world().get::<Transform>(ball).unwrap().translation
    };
    let in_step = run(Duration::from_millis(12), 60);
    assert!(in_step != Vec3::ZERO && in_step.length() < 70.0, "{in_step}");
    assert_eq!([run(Duration::from_millis(4), 180), run(Duration::from_millis(36), 20)], [in_step; 2]);
}

#[test]
fn collision_works_without_the_other_plugins() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, bevy_topdown::SweptColliderPlugin::default()));
    app.world_mut().spawn((rect(2, 100), Transform::from_xyz(21.0, 0.0, 0.0)));
    let hero = app.world_mut().spawn(circle(4)).id();
    app.update();
    app.world_mut().get_mut::<Transform>(hero).unwrap().translation.x = 100.0;
    app.update();
    assert_near(app.world().get::<GlobalTransform>(hero).unwrap().translation().xy(), (16, 0), TOLERANCE);
}
