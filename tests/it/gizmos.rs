//! What the gizmos draw, read back from Bevy's line buffers.

use bevy::{gizmos::GizmoHandles, prelude::*};
use bevy_topdown::{
    gizmos::{TopDownGizmoGroup, TopDownGizmos, TopDownGizmosPlugin},
    prelude::*,
};

use crate::windowed::windowed_app;

fn app(switch_on: fn(&mut TopDownGizmos)) -> App {
    let mut shown = TopDownGizmos::NONE;
    switch_on(&mut shown);
    // The gizmos come first, to show that the order does not matter.
    windowed_app(&std::env::temp_dir().join("no assets"), |app| {
        app.add_plugins((TopDownGizmosPlugin, TopDownPlugins::default())).insert_resource(shown);
    })
}

fn lines(app: &App) -> Vec<[Vec2; 2]> {
    let handle =
        &app.world().resource::<GizmoHandles>().handles()[&std::any::TypeId::of::<TopDownGizmoGroup>()];
    let Some(handle) = handle else { return Vec::new() };
    let buffer = app.world().resource::<Assets<GizmoAsset>>().get(handle).unwrap().buffer();
    let lines = buffer.list_positions.chunks(2).chain(buffer.strip_positions.windows(2));
    lines.map(|line| [line[0].xy(), line[1].xy()]).filter(|[a, b]| a.is_finite() && b.is_finite()).collect()
}

#[track_caller]
fn assert_drawn(app: &App, points: &[(f32, f32)]) {
    let lines = lines(app);
    for pair in points.windows(2) {
        let is_it =
            |[a, b]: &[Vec2; 2]| a.distance(pair[0].into()) < 0.11 && b.distance(pair[1].into()) < 0.11;
        assert!(lines.iter().any(is_it), "{pair:?} is not among {lines:?}");
    }
}

#[test]
fn outline_is_drawn_in_world_space_and_only_in_view() {
    let mut app = app(|shown| shown.outlines = true);
    let parent = Transform::from_xyz(100.0, 0.0, 0.0).with_scale(vec3(2.0, 1.0, 1.0));
    app.world_mut().spawn((parent, children![SweptCollider::new(Shape::rectangle(10.0, 4.0))]));
    app.world_mut().spawn((SweptCollider::new(Shape::circle(5.0)), Transform::from_xyz(5000.0, 0.0, 0.0)));
    app.world_mut().spawn((
        SweptCollider::new(Shape::segment(Vec2::ZERO, Vec2::Y * 9000.0)),
        Transform::from_xyz(0.0, -5000.0, 0.0),
    ));
    app.update();
    assert_drawn(&app, &[(90.0, -2.0), (110.0, -2.0), (110.0, 2.0), (90.0, 2.0), (90.0, -2.0)]);
    assert_eq!(lines(&app).len(), 5);

    app.insert_resource(TopDownGizmos::NONE).update();
    assert!(lines(&app).is_empty());
}

#[test]
fn capsule_is_drawn_at_its_radius() {
    let mut app = app(|shown| shown.outlines = true);
    app.world_mut().spawn(SweptCollider::new(Shape::capsule(Vec2::ZERO, Vec2::X * 20.0, 5.0)));
    app.update();
    let distance = |point: Vec2| point.distance(Vec2::X * point.x.clamp(0.0, 20.0));
    assert!(lines(&app).iter().all(|&[point, _]| (distance(point) - 5.0).abs() < 1e-3));
    assert_drawn(&app, &[(0.0, -5.0), (20.0, -5.0)]);
    assert_drawn(&app, &[(20.0, 5.0), (0.0, 5.0)]);
}

#[test]
fn path_bends_at_each_bounce_of_one_step_and_stays_while_paused() {
    let mut app = app(|shown| (shown.paths, shown.hits) = (true, true));
    for x in [-12.0, 12.0] {
        app.world_mut().spawn(SweptCollider::new(Shape::segment(vec2(x, -999.0), vec2(x, 999.0))));
    }
    let ball = SweptCollider::new(Shape::circle(2.0)).with_response(Response::Bounce(1.0));
    let ball = app.world_mut().spawn((ball, Velocity(Vec2::splat(2000.0)))).id();
    app.update();
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    (0..100).for_each(|_| app.update());
    assert_drawn(&app, &[(0.0, 0.0), (10.0, 10.0), (-10.0, 30.0), (0.0, 40.0)]);
    assert_drawn(&app, &[(12.0, 10.0), (-6.0, 10.0)]);

    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    app.world_mut().despawn(ball);
    (0..52).for_each(|_| app.update());
    assert!(lines(&app).is_empty());
}

#[test]
fn teleport_leaves_no_path() {
    let mut app = app(|shown| shown.paths = true);
    let ball = app.world_mut().spawn((SweptCollider::new(Shape::circle(2.0)), Velocity(Vec2::ZERO))).id();
    app.update();
    app.world_mut().entity_mut(ball).insert((Transform::from_xyz(99.0, 0.0, 0.0), Teleport));
    app.update();
    assert!(lines(&app).is_empty());
}

#[test]
fn facing_and_planned_legs_are_drawn() {
    let mut app = app(|shown| (shown.facing, shown.legs) = (true, true));
    let mut movement = QuantizedMovement::new(Directions::eight(), 100.0);
    movement.go_to(WorldPos::new(300.0, 100.0));
    app.world_mut().spawn((movement, FaceTarget::direction(Vec2::Y)));
    app.update();
    assert_drawn(&app, &[(2.0, 0.0), (200.0, 0.0), (300.0, 100.0)]);
    assert_drawn(&app, &[(2.0, 0.0), (2.0, 44.0)]);
}

#[test]
fn a_route_round_a_wall_and_who_gives_way_are_drawn() {
    let mut app = app(|shown| shown.legs = true);
    let ball = SweptCollider::new(Shape::rectangle(10.0, 10.0));
    app.world_mut()
        .spawn((SweptCollider::new(Shape::rectangle(10.0, 90.0)), Transform::from_xyz(200.0, 30.0, 0.0)));
    let cart = app
        .world_mut()
        .spawn((ball.clone(), Velocity::default(), Transform::from_xyz(25.0, -10.0, 0.0)))
        .id();
    let mut movement = QuantizedMovement::new(Directions::any(), 100.0);
    movement.go_to(WorldPos::new(300.0, 0.0));
    let walker = app.world_mut().spawn((movement, ball, Pathfinder::default(), Avoidance::default())).id();
    (0..3).for_each(|_| app.update());
    assert_drawn(&app, &[(190.0, -20.0), (210.0, -20.0), (300.0, 0.0)]);
    assert_drawn(
        &app,
        &[walker, cart].map(|it| app.world().get::<Transform>(it).unwrap().translation.xy().into()),
    );
}
