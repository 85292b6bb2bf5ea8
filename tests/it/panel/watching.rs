use bevy::{asset::AssetEventSystems, prelude::*};
use bevy_egui::{EguiPlugin, EguiPreUpdateSet};
use bevy_topdown::{gizmos::TopDownGizmos, panel::TuningPanelPlugin, prelude::*};

use super::driver::Driver;

#[test]
fn pause_step_and_slow_motion_work_in_either_schedule() {
    for plugins in [TopDownPlugins::default(), TopDownPlugins::new(FixedPostUpdate)] {
        let mut driver = Driver::with(&std::env::temp_dir().join("no assets"), |app| {
            app.add_plugins((plugins, TuningPanelPlugin::default()))
                .insert_resource(Time::<Fixed>::from_hz(100.0));
        });
        driver.click("Pause");
        let entity = driver.spawn((Velocity(Vec2::X * 100.0), FaceTarget::direction(Vec2::Y)));
        let x = |driver: &Driver| driver.get::<Transform>(entity).translation.x;
        driver.enter("Resume", "0.5");
        assert_eq!(x(&driver), 0.0);

        driver.click("Step");
        driver.click("Step");
        assert!((x(&driver) - 2.0).abs() < 1e-4 && driver.is_paused(), "{}", x(&driver));
        assert!(driver.get::<Facing>(entity).is_on_target());

        driver.click("Resume");
        let start = x(&driver);
        driver.frames(10);
        assert!((x(&driver) - start - 10.0).abs() < 1e-3, "{}", x(&driver) - start);
    }
}

#[test]
fn panel_starts_folded_on_a_phone_and_a_tap_unfolds_it() {
    for (width, height) in [(360.0, 800.0), (932.0, 430.0)] {
        let mut driver = Driver::new();
        driver.resize(width, height);
        assert!(!driver.shows("Pause"));
        let arrow = driver.find("Show").center();
        driver.tap(arrow);
        driver.frames(3);
        assert!(driver.shows("Pause"));
    }
}

#[test]
fn timing_shows_the_diagnostics_of_the_step() {
    let mut driver = Driver::new();
    for y in [0.0, 10.0, 20.0] {
        driver.spawn((
            SweptCollider::new(Shape::point()),
            Velocity(Vec2::X),
            Transform::from_xyz(0.0, y, 0.0),
        ));
    }
    driver.click("Timing");
    assert!(driver.shows("Awake colliders: 3") && driver.shows("Impacts: 0") && driver.shows(" ms"));
}

#[test]
fn gizmos_start_off_and_are_switched_one_by_one() {
    let mut driver = Driver::new();
    for name in ["outlines", "paths", "hits", "facing", "legs"] {
        assert_ne!(*driver.app.world().resource::<TopDownGizmos>(), TopDownGizmos::ALL);
        driver.click(name);
    }
    assert_eq!(*driver.app.world().resource::<TopDownGizmos>(), TopDownGizmos::ALL);
}

#[test]
fn systems_of_the_panel_the_gizmos_and_the_presets_are_not_ambiguously_ordered() {
    use EguiPreUpdateSet::{BeginPass, InitContexts, ProcessInput};
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop};

    for plugins in [TopDownPlugins::default(), TopDownPlugins::new(FixedPostUpdate)] {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default()))
            .init_asset::<Shader>()
            .add_plugins(EguiPlugin::default());
        // Only the order of their sets is kept of Bevy's and egui's systems.
        app.insert_resource(Schedules::new())
            .configure_sets(RunFixedMainLoop, (BeforeFixedMainLoop, AfterFixedMainLoop).chain())
            .configure_sets(PostUpdate, AssetEventSystems.before(TopDownSystems::Step))
            .configure_sets(PreUpdate, (InitContexts, ProcessInput, BeginPass).chain())
            .add_plugins((plugins, TuningPanelPlugin::default()));
        app.world_mut().run_schedule(PreStartup);

        let mut schedules = app.world_mut().remove_resource::<Schedules>().unwrap();
        let ignored = schedules.ignored_scheduling_ambiguities.clone();
        app.world_mut().get_resource_or_init::<Schedules>().ignored_scheduling_ambiguities = ignored;
        let mut ambiguous = Vec::new();
        for (_, schedule) in schedules.iter_mut() {
            schedule.initialize(app.world_mut()).unwrap();
            ambiguous.extend(schedule.graph().conflicting_systems().iter().map(|_| schedule.label()));
        }
        assert_eq!(ambiguous, []);
    }
}

#[test]
fn timing_shows_what_routes_cost_once_there_are_any() {
    let mut driver = Driver::new();
    driver.click("Timing");
    assert!(driver.shows("Route time: not measured"));
    driver.spawn((QuantizedMovement::default(), SweptCollider::default(), Pathfinder::default()));
    driver.frames(3);
    assert!(driver.shows("Route time: ") && !driver.shows("not measured"));
}
