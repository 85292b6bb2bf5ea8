//! Clicks and taps as orders.

use bevy::{
    input::{
        ButtonState::{Pressed, Released},
        touch::TouchPhase,
    },
    prelude::*,
    window::PrimaryWindow,
};
use bevy_topdown::prelude::*;

use super::rig::*;

fn with_hero(mut rig: Rig, control: ClickToMove) -> (Rig, Entity, Entity) {
    let ((window, _), hero) = (rig.open_window(), rig.spawn((eight(60.0), control)));
    (rig, window, hero)
}

#[track_caller]
fn assert_bound_for(rig: &mut Rig, hero: Entity, expected: &[(f32, f32)]) {
    rig.update();
    let found: Vec<_> =
        rig.order(hero).waypoints().map(|point| point.0.round().into()).collect::<Vec<(f32, f32)>>();
    assert_eq!(found, expected);
}

#[test]
fn click_or_tap_is_an_order() {
    let (mut rig, window, hero) = with_hero(default(), default());
    rig.click(window, 500.0, 250.0);
    assert_bound_for(&mut rig, hero, &[(100.0, 50.0)]);
    rig.touch(window, 0, TouchPhase::Started, 300.0, 300.0);
    rig.touch(window, 0, TouchPhase::Ended, 300.0, 300.0);
    assert_bound_for(&mut rig, hero, &[(-100.0, 0.0)]);
    rig.touch(window, 1, TouchPhase::Started, 400.0, 100.0);
    rig.touch(window, 1, TouchPhase::Canceled, 400.0, 100.0);
    assert_bound_for(&mut rig, hero, &[(-100.0, 0.0)]);
}

#[test]
fn button_pressed_without_the_input_plugin_is_one_click() {
    let mut rig = Rig::default();
    let (window, hero) =
        (rig.spawn((Window::default(), PrimaryWindow)), rig.spawn((eight(60.0), ClickToMove::default())));
    rig.spawn(Camera2d);
    rig.hover(window, 740.0, 360.0);
    rig.init_resource::<ButtonInput<MouseButton>>()
        .world_mut()
        .resource_mut::<ButtonInput<MouseButton>>()
        .press(MouseButton::Left);
    assert_bound_for(&mut rig, hero, &[(100.0, 0.0)]);
    rig.order(hero).stop();
    assert_bound_for(&mut rig, hero, &[]);
    rig.world_mut().resource_mut::<ButtonInput<MouseButton>>().release(MouseButton::Left);
    assert_bound_for(&mut rig, hero, &[]);
    assert_bound_for(&mut rig, hero, &[]);
}

#[test]
fn fed_press_is_an_order_with_no_window_at_all() {
    let mut rig = Rig::default();
    let hero = rig.spawn((eight(60.0), ClickToMove::default()));
    rig.pointer().feed(Some(WorldPos::new(30.0, 40.0)));
    rig.pointer().press(ClickButton::Primary);
    assert_bound_for(&mut rig, hero, &[(30.0, 40.0)]);
    assert!(rig.pointer().pressed(ClickButton::Primary) && !rig.pointer().just_pressed(ClickButton::Primary));
}

#[test]
fn button_and_order_are_settings() {
    let control =
        ClickToMove::default().with_button(ClickButton::Secondary).with_order(ClickOrder::HeadToward);
    let (mut rig, window, hero) = with_hero(default(), control);
    rig.click(window, 401.0, 295.0);
    rig.update();
    rig.mouse(window, MouseButton::Right, Pressed);
    rig.steps(30);
    assert_near(rig.at(hero), Vec2::new(0.0, 30.0), 1e-3);
}

#[test]
fn held_button_follows_the_pointer_unless_told_not_to() {
    for (follows, x) in [(true, 200.0), (false, 100.0)] {
        let (mut rig, window, hero) =
            with_hero(default(), ClickToMove::default().with_follows_while_held(follows));
        rig.hover(window, 500.0, 300.0);
        rig.mouse(window, MouseButton::Left, Pressed);
        rig.update();
        rig.hover(window, 600.0, 300.0);
        assert_bound_for(&mut rig, hero, &[(x, 0.0)]);
        rig.mouse(window, MouseButton::Left, Released);
        rig.hover(window, 100.0, 300.0);
        assert_bound_for(&mut rig, hero, &[(x, 0.0)]);
    }
}

#[test]
fn moving_camera_drags_a_long_press_but_not_a_click() {
    let mut rig = Rig::default();
    let ((window, camera), hero) = (rig.open_window(), rig.spawn((eight(1.0), ClickToMove::default())));
    rig.insert(camera, Velocity(Vec2::new(0.0, 60.0)));
    rig.hover(window, 500.0, 300.0);
    rig.mouse(window, MouseButton::Left, Pressed);
    rig.steps(6);
    assert_bound_for(&mut rig, hero, &[(100.0, 0.0)]);
    rig.steps(23);
    assert_bound_for(&mut rig, hero, &[(100.0, 30.0)]);
}

#[test]
fn shift_clicks_queue_waypoints_with_one_arrival() {
    let (mut rig, window, hero) = with_hero(default(), default());
    rig.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::ShiftRight);
    for (x, y) in [(410.0, 300.0), (410.0, 290.0), (400.0, 290.0)] {
        rig.click(window, x, y);
        rig.update();
    }
    assert_bound_for(&mut rig, hero, &[(10.0, 0.0), (10.0, 10.0), (0.0, 10.0)]);
    rig.steps(30);
    assert_near(rig.at(hero), Vec2::new(0.0, 10.0), 1e-3);
    assert_eq!(rig.reports(), (1, 0));
}

#[test]
fn click_is_taken_once_in_a_frame_with_no_fixed_step_or_with_three() {
    #[derive(Resource, Default)]
    struct Shots(usize);
    for frame_time in [0.001, 0.05] {
        let (mut rig, window, hero) = with_hero(Rig::with(TopDownPlugins::new(FixedPostUpdate)), default());
        let fire = |pointer: Res<WorldPointer>, mut shots: ResMut<Shots>| shots.0 += pointer.clicks().count();
        rig.init_resource::<Shots>().add_systems(FixedUpdate, fire);
        rig.set_frame_time(frame_time);
        // Each time that a shift-click is taken it adds a waypoint.
        rig.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::ShiftLeft);
        rig.click(window, 700.0, 300.0);
        rig.update();
        rig.hover(window, 0.0, 0.0);
        rig.steps(20);
        assert_bound_for(&mut rig, hero, &[(300.0, 0.0)]);
        assert_eq!(rig.world().resource::<Shots>().0, 1);
    }
}

#[test]
fn clicks_are_dropped_while_time_is_paused() {
    for plugins in [TopDownPlugins::default(), TopDownPlugins::new(FixedPostUpdate)] {
        let (mut rig, window, hero) = with_hero(Rig::with(plugins), default());
        rig.clock().pause();
        rig.hover(window, 500.0, 300.0);
        rig.mouse(window, MouseButton::Left, Pressed);
        rig.update();
        rig.clock().unpause();
        rig.hover(window, 600.0, 300.0);
        rig.steps(20);
        assert_bound_for(&mut rig, hero, &[]);
    }
}

#[test]
fn clicks_are_dropped_while_the_step_is_skipped() {
    #[derive(Resource)]
    struct Playing;
    let (mut rig, window, hero) = with_hero(default(), default());
    rig.configure_sets(PostUpdate, TopDownSystems::Step.run_if(resource_exists::<Playing>));
    rig.click(window, 500.0, 300.0);
    rig.update();
    rig.insert_resource(Playing);
    assert_bound_for(&mut rig, hero, &[]);
}
