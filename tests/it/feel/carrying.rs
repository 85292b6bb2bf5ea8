//! Belts, platforms, and how an entity really moved.

use bevy::ecs::entity_disabling::Disabled;

use super::*;

#[test]
fn drift_adds_to_any_motion_and_is_no_part_of_the_velocity() {
    at_each_rate(|game| {
        let drift = Drift(vec2(0.0, 30.0));
        let walker = game.spawn((steering(eight(100.0), 1.0, 0.0), drift));
        let (flier, idler) =
            (game.spawn((Velocity(vec2(100.0, 0.0)), drift)), game.spawn((eight(100.0), drift)));
        game.run(1.0);
        for (entity, x) in [(walker, 100.0), (flier, 100.0), (idler, 0.0)] {
            assert_near(game.at(entity), vec2(x, 30.0), 1e-2);
            assert_near(game.get::<Velocity>(entity).0, vec2(x, 0.0), 1e-2);
        }
    });
}

#[test]
fn drift_is_swept_and_no_hit_rewrites_it() {
    for response in [Response::Slide, Response::Stop, Response::Bounce(1.0)] {
        for_each([60.0, 50_000.0], |game, speed| {
            let wall = game.wall([20.0, 20.5], [-50.0, 50.0]);
            let leaf = game.spawn((circle(4).with_response(response), Drift(vec2(speed, 0.0))));
            assert!(game.watch(leaf, 1.0).iter().all(|at| at.x <= 16.0 + TOLERANCE));
            assert_eq!(game.get::<Drift>(leaf).0, vec2(speed, 0.0));
            game.world_mut().despawn(wall);
            let track = game.watch(leaf, 0.5);
            assert_near(game.at(leaf) - track[0], vec2(0.5 * speed, 0.0), 1e-3 * speed);
        });
    }
}

#[test]
fn walker_arrives_across_a_belt() {
    for_each([vec2(0.0, 40.0), vec2(-60.0, 0.0), vec2(70.0, -20.0)], |game, drift| {
        let hero = game.spawn((going(eight(100.0), 100.0, 0.0), circle(8), Drift(drift)));
        let track = game.watch(hero, 4.0);
        assert!(track.contains(&vec2(100.0, 0.0)) && game.reports() == (1, 0), "{:?}", game.reports());
    });
}

#[test]
fn walker_that_is_carried_back_faster_than_it_walks_is_blocked_when_its_patience_ends() {
    for carrier in ["drift", "parent", "pusher"] {
        for_each([(150.0, 0.3), (101.0, 1.0), (900.0, 0.5)], |game, (back, patience)| {
            let hero = game.spawn((going(eight(100.0).with_patience(patience), 500.0, 0.0), rect(16, 16)));
            let velocity = Velocity(vec2(-back, 0.0));
            match carrier {
                "drift" => game.insert(hero, Drift(velocity.0)),
                "parent" => _ = game.world_mut().spawn(velocity).add_child(hero),
                _ => {
                    _ = game.spawn((placed(16.0, 0.0), velocity, rect(16, 400).with_response(Response::Push)))
                }
            }
            game.run(patience - 0.1);
            assert_eq!(game.reports(), (0, 0), "by a {carrier}");
            game.run(0.25);
            assert_eq!(game.reports(), (0, 1), "by a {carrier}");
        });
    }
}

#[test]
fn rider_keeps_its_place_on_a_platform_and_walks_off_it() {
    at_each_rate(|game| {
        let raft = game.spawn((rect(64, 64).sensor(), Velocity(vec2(80.0, 30.0))));
        let hero = game.spawn((eight(100.0), circle(8), Drift::default()));
        let ride = move |contacts: Res<Contacts>,
                         velocities: Query<&Velocity>,
                         mut drift: Single<&mut Drift>| {
            drift.0 = if contacts.between(hero, raft) { velocities.get(raft).unwrap().0 } else { Vec2::ZERO };
        };
        game.add_systems(Update, ride).update();
        let place = game.at(hero) - game.at(raft);
        for velocity in [vec2(80.0, 30.0), vec2(-200.0, 0.0)] {
            game.insert(raft, Velocity(velocity));
            game.run(1.0);
            assert_near(game.at(hero) - game.at(raft), place, 1e-2);
        }
        game.order(hero).steer(Vec2::Y);
        game.run(0.6);
        let track = game.watch(hero, 0.5);
        assert_near(game.at(hero) - track[0], vec2(0.0, 50.0), 1e-2);
    });
}

#[test]
fn travel_says_what_happened_against_an_idle_crate() {
    for_each([(0.0, 0.0), (1.0, 160.0 * Dir2::NORTH_EAST.y)], |game, (y, along)| {
        game.spawn((placed(50.0, 0.0), rect(20, 900), Velocity::default()));
        let hero = game.spawn((steering(eight(160.0), 1.0, y), rect(16, 16), Travel::default()));
        game.update();
        assert_near(game.get::<Travel>(hero).velocity(), 160.0 * vec2(1.0, y).normalize(), 0.1);
        game.run(1.0);
        assert_near(game.get::<Travel>(hero).velocity(), vec2(0.0, along), 0.1);
    });
}

#[test]
fn travel_counts_a_parent_a_drift_and_a_written_transform_but_no_teleport() {
    at_each_rate(|game| {
        let cart = game.spawn(Velocity(vec2(30.0, 0.0)));
        let hero = game.spawn((ChildOf(cart), Drift(vec2(0.0, 20.0)), Travel::default()));
        game.steps(3);
        game.edit::<Transform>(hero).translation.x += 1.0;
        game.update();
        assert_near(game.get::<Travel>(hero).velocity(), vec2(30.0 + game.hz, 20.0), 1e-2);
        game.insert(cart, (placed(200.0, 0.0), Teleport));
        game.update();
        assert_near(game.get::<Travel>(hero).velocity(), vec2(30.0, 20.0), 1e-2);
    });
}

#[test]
fn walker_under_a_disabled_parent_goes_to_a_place_in_the_world() {
    for_each([(1000.0, 1100.0), (-40.0, 25.0)], |game, (parent, goal)| {
        let parent = game.spawn((placed(parent, 0.0), Disabled));
        let hero = game.spawn((ChildOf(parent), going(eight(200.0), goal, 0.0)));
        game.run(1.0);
        let x = |entity| game.get::<Transform>(entity).translation.x;
        assert_eq!((x(parent) + x(hero), game.reports()), (goal, (1, 0)));
    });
}

#[test]
fn drift_that_is_not_finite_gets_one_warning_and_is_ignored() {
    let mut rig = Rig::default();
    let hero = rig.spawn((steering(eight(60.0), 1.0, 0.0), circle(4), Drift(Vec2::NAN)));
    assert_one_warning(&mut rig, hero, |_| {});
    assert_near(rig.at(hero), vec2(5.0, 0.0), 1e-3);
}

#[test]
fn walker_that_brakes_arrives_against_a_current() {
    at_each_rate(|game| {
        game.spawn((going(eight(110.0).with_braking(300.0), 40.0, 0.0), Drift(vec2(-60.0, 20.0))));
        game.run(1.5);
        assert_eq!(game.reports(), (1, 0));
    });
}
