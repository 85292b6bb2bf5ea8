//! The step's place among other systems.

use bevy::{
    app::AnimationSystems,
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel},
    prelude::*,
};
use bevy_topdown::{gizmos::TopDownGizmosPlugin, prelude::*};

use super::{app_that, placed};
use crate::{stage::rect, windowed::windowed_app};

#[test]
fn step_is_in_order_with_any_system_that_names_its_public_sets() {
    use TopDownSystems::{Collide, Face, Move, Notify, Prepare, Step};

    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Strict;

    let mut app = windowed_app(&std::env::temp_dir().join("no assets"), |app| {
        app.add_plugins((TopDownPlugins::new(Strict), TopDownGizmosPlugin));
    });
    let anything = || |_: &mut World| {};
    app.add_systems(Strict, (anything().before(Step), anything().after(Step)));
    for [before, after] in [[Prepare, Move], [Move, Face], [Face, Collide], [Collide, Notify]] {
        app.add_systems(Strict, anything().after(before).before(after));
    }
    app.world_mut().schedule_scope(Strict, |world, schedule| {
        schedule
            .set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
        if let Err(error) = schedule.initialize(world) {
            panic!("{}", error.to_string(schedule.graph(), world));
        }
    });
}

#[test]
fn animated_collider_is_swept_in_the_frame_in_which_it_moves() {
    let mut app = app_that(|app| {
        // As Bevy's own is, but as late as it may be.
        let animate = |mut doors: Query<&mut Transform, With<Name>>| {
            doors.iter_mut().for_each(|mut door| door.translation.x += 7.0);
        };
        app.add_systems(PostUpdate, animate.in_set(AnimationSystems).before(TransformSystems::Propagate));
    });
    app.world_mut().spawn((placed(50.0, 0.0), rect(10, 100)));
    let door = app.world_mut().spawn((Name::new("door"), rect(10, 10))).id();
    let drawn = |_| {
        app.update();
        app.world().get::<GlobalTransform>(door).unwrap().translation().x
    };
    let farthest = (0..30).map(drawn).fold(0.0, f32::max);
    assert!((farthest - 40.0).abs() < 0.05, "{farthest}");

    // Which is no luck: a system that needs the other order cannot be scheduled.
    app.add_systems(PostUpdate, (|| {}).after(TopDownSystems::Step).before(AnimationSystems));
    assert!(
        app.world_mut().schedule_scope(PostUpdate, |world, schedule| schedule.initialize(world).is_err())
    );
}
