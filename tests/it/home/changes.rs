//! Changes that other code makes at awkward times.

use std::time::Duration;

use bevy::{
    ecs::{entity_disabling::Disabled, schedule::SingleThreadedExecutor, system::RunSystemOnce},
    prelude::*,
    reflect::GetPath,
    time::TimeUpdateStrategy,
};
use bevy_topdown::prelude::*;

use super::{app, app_that, at, placed, steps};
use crate::{
    observe::warnings_during,
    stage::{app_with, assert_near, circle, rect},
};

#[test]
fn wall_collides_where_it_is_drawn_once_its_parent_gets_a_transform() {
    let mut app = app();
    let parent = app.world_mut().spawn_empty().id();
    let wall = app.world_mut().spawn((rect(2, 100), ChildOf(parent))).id();
    let bystander = app.world_mut().spawn((placed(500.0, 0.0), circle(4), Velocity::default())).id();
    steps(&mut app, 3);
    app.world_mut().entity_mut(parent).insert(placed(1000.0, 0.0));
    app.update();
    assert_eq!(app.world().get::<GlobalTransform>(wall).unwrap().translation().x, 1000.0);

    let ball = app.world_mut().spawn((placed(-50.0, 30.0), circle(4), Velocity(Vec2::X * 1e5))).id();
    app.update();
    assert_near(at(&app, ball), (995, 30), 0.05);
    assert_eq!(at(&app, bystander), Vec2::new(500.0, 0.0));
}

#[test]
fn collider_that_has_gone_is_found_by_nothing_and_still_parts() {
    let removals: [fn(EntityWorldMut); 3] = [
        |entity| entity.despawn(),
        |mut entity| _ = entity.remove::<SweptCollider>(),
        |mut entity| _ = entity.insert(Disabled),
    ];
    for (remove, is_moving) in removals.into_iter().flat_map(|remove| [(remove, false), (remove, true)]) {
        let mut app = app();
        let pool = app.world_mut().spawn((rect(200, 200).sensor(), Zone)).id();
        let ball = app.world_mut().spawn((circle(4), Velocity(Vec2::X * f32::from(is_moving)))).id();
        let wall = app.world_mut().spawn((placed(50.0, 0.0), rect(2, 60))).id();
        steps(&mut app, 3);
        let ask = move |colliders: SweptQuery, mut routes: RouteQuery, contacts: Res<Contacts>| {
            let (from, to, all) =
                (WorldPos::new(-20.0, 0.0), WorldPos::new(80.0, 0.0), CastFilter::default());
            [
                colliders.cast_ray_all(from, Dir2::X, 100.0, &all).len() == 2,
                !colliders.line_of_sight(from, to, &all),
                !colliders.overlap_point(WorldPos::default(), &all).is_empty(),
                colliders.nearest(from, 500.0, &all).is_some(),
                routes.find(&circle(1), &Directions::eight(), from, to).length() > 101.0,
                contacts.of(pool).any(|other| other == ball),
                contacts.between(ball, pool),
                contacts.in_zone(pool).next().is_some(),
            ]
        };
        assert_eq!(app.world_mut().run_system_once(ask).unwrap(), [true; 8]);
        [ball, wall].into_iter().for_each(|entity| remove(app.world_mut().entity_mut(entity)));
        assert_eq!(app.world_mut().run_system_once(ask).unwrap(), [false; 8]);

        app.update();
        let mut partings = app.world_mut().resource_mut::<Messages<Parted>>();
        assert_eq!(partings.drain().filter(|it| (it.entity, it.other) == (pool, ball)).count(), 1);
    }
}

/// Ten steps and a hundred frames a second, and a smoothed entity that is in the middle of a step.
fn smoothed(prepare: impl FnOnce(&mut App)) -> (App, Entity) {
    let mut app = app_with(TopDownPlugins::new(FixedPostUpdate));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)))
        .insert_resource(Time::<Fixed>::from_hz(10.0))
        .edit_schedule(PostUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    prepare(&mut app);
    let hero = app.world_mut().spawn((Velocity(Vec2::X * 100.0), Smoothed::default())).id();
    steps(&mut app, 24);
    assert!(drawn(&app, hero).x < at(&app, hero).x - 1.0);
    (app, hero)
}

fn drawn(app: &App, entity: Entity) -> Vec2 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation().xy()
}

#[test]
fn smoothing_loses_no_write_whenever_it_is_made() {
    let write = || {
        let write = |mut hero: Single<&mut Transform, With<Smoothed>>| hero.translation.y += 1.0;
        write.run_if(|time: Res<Time>| time.elapsed() == Duration::from_millis(220))
    };
    let times: [&dyn Fn(&mut App); 3] = [
        &|app| _ = app.add_systems(Last, write()),
        &|app| _ = app.add_systems(PostUpdate, write().after(TransformSystems::Propagate)),
        &|app| {
            _ = app
                .add_systems(PostUpdate, write().after(SmoothingSystems).before(TransformSystems::Propagate))
        },
    ];
    for add_write in times {
        let (app, hero) = smoothed(add_write);
        assert_near(at(&app, hero), (20, 1), 1e-4);
        assert_eq!(drawn(&app, hero).y, 1.0);
    }
}

#[test]
fn entity_that_stops_being_smoothed_is_drawn_where_it_is() {
    let (mut app, hero) = smoothed(|_| {});
    app.world_mut().entity_mut(hero).remove::<(Smoothed, Velocity)>();
    app.update();
    assert_eq!(drawn(&app, hero), at(&app, hero));
}

#[test]
fn smoothed_entity_that_is_moved_while_disabled_does_not_glide() {
    for (teleports, frames_away) in [(true, 0), (true, 20), (false, 20)] {
        let (mut app, hero) = smoothed(|_| {});
        app.world_mut().entity_mut(hero).insert(Disabled);
        steps(&mut app, frames_away);
        app.world_mut().entity_mut(hero).insert(placed(0.0, 500.0));
        teleports.then(|| app.world_mut().entity_mut(hero).insert(Teleport).id());
        app.world_mut().entity_mut(hero).remove::<Disabled>();
        app.update();
        assert_eq!(drawn(&app, hero), Vec2::new(0.0, 500.0));
    }
}

/// Has an inspector write a direction, and steps. There must be one warning.
fn inspect<C: Component<Mutability = bevy::ecs::component::Mutable> + Reflect>(
    bundle: impl Bundle,
    path: &str,
    vector: Vec2,
) -> (App, Entity) {
    let mut app = app_that(|_| {});
    let entity = app.world_mut().spawn(bundle).id();
    app.update();
    *app.world_mut().get_mut::<C>(entity).unwrap().path_mut::<Vec2>(path).unwrap() = vector;
    let warnings = warnings_during(|| steps(&mut app, 40));
    assert!(warnings.len() == 1 && warnings[0].contains(&format!("{entity} has a Dir2")), "{warnings:?}");
    (app, entity)
}

#[test]
fn direction_of_another_length_gives_one_warning_and_is_scaled_or_ignored() {
    for (vector, meant) in [(Vec2::Y * 3.0, Some(Dir2::Y)), (Vec2::ZERO, None), (Vec2::NAN, None)] {
        let face = || FaceTarget::direction(Vec2::NEG_X).with_turn_rate(9.0);
        let assert_faces = |(app, entity): (App, Entity), direction: Vec2| {
            assert_near(*app.world().get::<Facing>(entity).unwrap().direction(), direction, 1e-3);
        };
        let (app, entity) = inspect::<FaceTarget>(face(), "art_facing.0", vector);
        assert_eq!(app.world().get::<FaceTarget>(entity).unwrap().art_facing(), meant.unwrap_or(Dir2::X));
        assert_faces((app, entity), Vec2::NEG_X);
        let turret = inspect::<FaceTarget>(face().with_arc(Dir2::X, 0.0), "arc.0.center.0", vector);
        assert_faces(turret, *meant.unwrap_or(Dir2::NEG_X));
        assert_faces(inspect::<Facing>((face(), Upright), "direction.0.0", vector), Vec2::NEG_X);

        let (mut app, _) = inspect::<SweptCollider>(rect(100, 2).one_way(Dir2::X), "one_way.0.0", vector);
        let ball = app.world_mut().spawn((placed(0.0, -20.0), circle(4), Velocity(Vec2::Y * 3000.0))).id();
        app.update();
        assert_near(at(&app, ball), (0, if meant.is_some() { 30 } else { -5 }), 0.05);
    }
}
