//! Drawing on whole units.

use super::*;

fn snapped(at: Vec2, velocity: Vec2) -> impl Bundle {
    (placed(at.x, at.y), Velocity(velocity), PixelSnapped::default())
}

/// Whole, with a move in the lesser coordinate only in a frame that has one in the greater.
#[track_caller]
fn assert_no_staircase(drawn: &[Vec2], velocity: Vec2) {
    let is_diagonal = velocity.x.abs() == velocity.y.abs();
    for pair in drawn.windows(2) {
        let step = (pair[1] - pair[0]) * velocity.signum();
        let [lead, other] = if velocity.x.abs() < velocity.y.abs() { step.yx() } else { step }.to_array();
        assert!(pair[1] == pair[1].round() && other >= 0.0, "{pair:?}");
        assert!(if is_diagonal { lead == other } else { lead >= other }, "{pair:?}");
    }
}

#[test]
fn x_and_y_step_in_the_same_frame() {
    let velocities =
        [vec2(42.4, 42.4), vec2(-9.0, 9.0), vec2(170.0, -170.0), vec2(40.0, 20.0), vec2(-13.0, -37.0)];
    for start in [Vec2::ZERO, vec2(0.3, 0.7), vec2(-0.5, 0.0), vec2(900.45, -300.1)] {
        for_each(velocities, |game, velocity| {
            let hero = game.spawn(snapped(start, velocity));
            let twin = game.spawn((placed(start.x, start.y), Velocity(velocity)));
            let mut drawn = Vec::new();
            for _ in 0..game.count(2.0) {
                game.update();
                assert_eq!(game.get::<Transform>(hero), game.get::<Transform>(twin));
                assert!(game.at(hero).abs_diff_eq(game.at(twin), 0.99));
                drawn.push(game.at(hero));
            }
            assert_no_staircase(&drawn, velocity);
        });
    }
}

#[test]
fn it_stands_still_at_rest_and_exactly_on_a_whole_destination() {
    at_each_rate(|game| {
        let hero = game.spawn((placed(0.4, -0.3), going(eight(70.0), 50.0, 31.0), PixelSnapped::default()));
        game.run(1.5);
        assert_eq!(game.at(hero), vec2(50.0, 31.0));
        assert!(!game.writes::<GlobalTransform>(hero) && !game.writes::<Transform>(hero));
    });
}

#[test]
fn children_and_a_camera_keep_their_distance() {
    at_each_rate(|game| {
        let velocity = vec2(33.0, -33.0);
        let hero = game.spawn(snapped(vec2(0.3, 0.6), velocity));
        let hat = game.spawn((ChildOf(hero), placed(0.0, 7.25)));
        let feather = game.spawn((ChildOf(hat), placed(2.4, 0.0), PixelSnapped::default()));
        let camera = game.spawn((Camera2d, PixelSnapped::default()));
        let follow = move |mut transforms: Query<&mut Transform>| {
            *transforms.get_mut(camera).unwrap() = *transforms.get(hero).unwrap();
        };
        game.add_systems(PostUpdate, follow.after(TopDownSystems::Step).before(TransformSystems::Propagate));
        for _ in 0..game.count(1.0) {
            game.update();
            let offsets = [hat, feather, camera].map(|it| game.at(it) - game.at(hero));
            assert_eq!(offsets, [vec2(0.0, 7.25), vec2(2.0, 7.0), Vec2::ZERO]);
        }
    });
}

#[test]
fn child_of_a_turned_and_scaled_parent_is_whole_in_the_world() {
    for parent in crate::motion::rig::awkward_parents() {
        at_each_rate(|game| {
            let cart = game.spawn((parent, Velocity(vec2(25.0, 25.0))));
            let lamp = game.spawn((ChildOf(cart), placed(3.3, 1.2), PixelSnapped::default()));
            assert_no_staircase(&game.watch(lamp, 1.0)[1..], Vec2::ONE);
            let exact = game.get::<GlobalTransform>(cart).transform_point(vec3(3.3, 1.2, 0.0));
            assert!(game.at(lamp).abs_diff_eq(exact.xy(), 0.99));
        });
    }
}

#[test]
fn smoothed_entity_is_snapped_between_its_steps() {
    for hz in [30.0, 60.0, 144.0] {
        let mut rig = Rig::with(TopDownPlugins::new(FixedPostUpdate)).at_hz(hz);
        rig.insert_resource(Time::<Fixed>::from_hz(10.0));
        let velocity = vec2(25.0, 25.0);
        let hero = rig.spawn((snapped(vec2(0.2, 0.6), velocity), Smoothed::default()));
        let drawn = rig.track(hero, 2 * hz as usize);
        assert_no_staircase(&drawn, velocity);
        assert!(drawn.windows(2).all(|pair| pair[1].x - pair[0].x <= 1.0) && rig.at(hero).x > 45.0);
    }
}

#[test]
fn entity_is_drawn_where_it_is_once_it_is_no_longer_snapped() {
    let mut rig = Rig::default();
    let hero = rig.spawn((placed(0.3, 5.8), PixelSnapped::default()));
    let hat = rig.spawn((ChildOf(hero), placed(0.0, 0.0)));
    rig.steps(3);
    assert_eq!(rig.at(hat), vec2(0.0, 6.0));
    rig.world_mut().entity_mut(hero).remove::<PixelSnapped>();
    rig.update();
    assert_eq!(rig.at(hat), vec2(0.3, 5.8));
}
