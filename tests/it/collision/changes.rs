//! Changes at run time take effect in the next step, and lose no contact that they need not.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

/// A hero who leans on a wall at x = 20.
fn leaning(s: &mut Stage) -> (Entity, Entity) {
    let (hero, wall) = (s.launch((0, 0), (0, 0), rect(8, 8)), s.wall(20));
    s.drive(hero, (30, 0), 2);
    s.steps(3);
    (hero, wall)
}

#[test]
fn collider_that_goes_in_any_way_parts_and_blocks_no_more() {
    let removals: [fn(&mut Stage, Entity); 7] = [
        |s, wall| s.entity(wall).despawn(),
        |s, wall| _ = s.entity(wall).remove::<SweptCollider>(),
        |s, wall| _ = s.entity(wall).insert(bevy::ecs::entity_disabling::Disabled),
        |s, wall| s.collider(wall).set_layers(1, 2),
        |s, wall| s.teleport(wall, (-100, 0)),
        |s, wall| s.reshape(wall, segment((0, 50), (0, 60))),
        |s, wall| {
            let hero = s.met(wall)[0];
            s.collider(wall).set_ignored([hero]);
        },
    ];
    for remove in removals {
        here_and_there(|s| {
            let (hero, wall) = leaning(s);
            remove(s, wall);
            s.step();
            assert_eq!((s.left(hero), s.left(wall)), (vec![wall], vec![hero]));
            s.drive(hero, (30, 0), 1);
            s.assert_at(hero, (46, 0));
            assert_eq!(s.met(hero), [wall]);
        });
    }
}

#[test]
fn collider_that_comes_back_starts_from_where_it_is() {
    use bevy::ecs::entity_disabling::Disabled;
    for is_disabled in [true, false] {
        for steps_away in [1, 0] {
            here_and_there(|s| {
                let (hero, wall) = leaning(s);
                let collider = s.collider(hero).clone();
                match is_disabled {
                    true => _ = s.entity(hero).insert(Disabled),
                    false => _ = s.entity(hero).remove::<SweptCollider>(),
                }
                s.steps(steps_away);
                if steps_away > 0 {
                    s.set_position(hero, (100, 0));
                }
                match is_disabled {
                    true => _ = s.entity(hero).remove::<Disabled>(),
                    false => _ = s.entity(hero).insert(collider),
                }
                s.step();
                let (from, by, to) = if steps_away > 0 { (100, -200, 25) } else { (16, 200, 16) };
                s.assert_at(hero, (from, 0));
                s.drive(hero, (by, 0), 1);
                s.assert_at(hero, (to, 0));
                assert_eq!(s.met(hero).last(), Some(&wall));
            });
        }
    }
}

#[test]
fn game_may_disable_colliders_with_a_component_of_its_own() {
    #[derive(Component)]
    struct Pooled;

    let mut app = app_with(default());
    app.world_mut().register_disabling_component::<Pooled>();
    let wall = app.world_mut().spawn((rect(2, 100), Transform::from_xyz(21.0, 0.0, 0.0))).id();
    let hero = app.world_mut().spawn((rect(8, 8), Velocity::default())).id();
    let mut run_to = |x: f32, is_pooled: bool| {
        match is_pooled {
            true => _ = app.world_mut().entity_mut(wall).insert(Pooled),
            false => _ = app.world_mut().entity_mut(wall).remove::<Pooled>(),
        }
        app.world_mut().get_mut::<Transform>(hero).unwrap().translation.x = x;
        app.update();
        app.world().get::<Transform>(hero).unwrap().translation.x.round()
    };
    let ends = [run_to(0.0, false), run_to(50.0, false), run_to(50.0, true), run_to(0.0, false)];
    assert_eq!(ends, [0.0, 16.0, 50.0, 26.0]);
}

#[test]
fn change_of_settings_keeps_a_contact() {
    let changes: [fn(&mut Stage, Entity); 5] = [
        |s, entity| s.collider(entity).set_response(Stop),
        |s, entity| s.collider(entity).set_layers(3, 7),
        |s, entity| s.collider(entity).set_hit_limit(Some(50)),
        |s, entity| s.transform(entity).translation.z = 5.0,
        |s, entity| {
            let same = s.collider(entity).clone();
            s.entity(entity).insert(same);
        },
    ];
    for change in changes {
        here_and_there(|s| {
            let (hero, wall) = leaning(s);
            for entity in [hero, wall] {
                change(s, entity);
                s.drive(hero, (5, 0), 2);
            }
            s.assert_at(hero, (16, 0));
            assert_eq!((s.met(hero), s.left(hero)), (vec![wall], vec![]));
        });
    }
}

#[test]
fn replacing_a_collider_does_not_skip_the_sweep() {
    here_and_there(|s| {
        let (hero, _) = leaning(s);
        let same = s.collider(hero).clone();
        s.entity(hero).insert(same);
        s.set_position(hero, (100, 0));
        s.step();
        s.assert_at(hero, (16, 0));
    });
}

#[test]
fn wall_that_becomes_a_sensor_lets_the_leaner_through() {
    everywhere(|s| {
        let (hero, wall) = leaning(s);
        s.collider(wall).set_passes(Layers::ALL);
        s.drive(hero, (3, 0), 5);
        s.assert_at(hero, (31, 0));
        assert_eq!((s.met(hero), s.left(hero)), (vec![wall], vec![wall]));
    });
}

#[test]
fn layer_that_is_switched_on_finds_a_resting_overlap() {
    let s = &mut Stage::default();
    let (trap, hero) =
        (s.put((0, 0), circle(8).sensor().with_layers(0, 0)), s.launch((1, 0), (0, 0), circle(4)));
    s.steps(3);
    s.collider(trap).set_layers(1, 1);
    s.step();
    assert_eq!(s.met(trap), [hero]);
}

#[test]
fn new_shape_or_scale_is_used_in_the_next_step() {
    both_ways(|s| {
        let wall = s.wall(50);
        let hero = s.put((0, 0), circle(4));
        s.drive(hero, (1, 0), 1);
        s.reshape(hero, rect(20, 20));
        s.drive(hero, (100, 0), 1);
        s.assert_at(hero, (40, 0));
        s.set_scale(hero, (0.5, 1));
        s.drive(hero, (100, 0), 1);
        s.assert_at(hero, (45, 0));
        s.drive(hero, (-45, 0), 1);
        s.set_scale(wall, (21, 1));
        s.drive(hero, (100, 0), 1);
        s.assert_at(hero, (35, 0));
    });
}

#[test]
fn mover_that_grows_into_a_wall_is_eased_out() {
    here_and_there(|s| {
        let (hero, wall) = leaning(s);
        s.set_scale(hero, (1.5, 1.5));
        s.steps(60);
        assert_near(s.at(hero), (14, 0), 2.0 * s.slack());
        assert_eq!(s.met(hero), [wall]);
    });
}

#[test]
fn wall_stays_a_wall_when_it_is_teleported_or_rewritten_in_place() {
    everywhere(|s| {
        let (wall, piston) = (s.wall(20), s.put((0, 0), rect(8, 8).with_response(Push)));
        s.step();
        s.teleport(wall, (50.5, 0));
        s.step();
        s.transform(wall).set_changed();
        s.drive(piston, (100, 0), 1);
        s.assert_at(wall, (50.5, 0));
        s.assert_at(piston, (46, 0));
    });
}

#[test]
fn wall_that_has_been_moved_is_a_mover() {
    everywhere(|s| {
        let (block, piston) = (s.put((20, 0), rect(8, 8)), s.put((0, 0), rect(8, 8).with_response(Push)));
        s.step();
        s.set_position(block, (30, 0));
        s.steps(10);
        s.drive(piston, (50, 0), 1);
        s.assert_at(block, (58, 0));
    });
}

#[test]
fn sleeping_mover_wakes_for_a_velocity_and_blocks_meanwhile() {
    everywhere(|s| {
        let (sleeper, _wall) = (s.launch((50, 0), (0, 0), rect(8, 8)), s.wall(100));
        s.steps(100);
        let visitor = s.put((0, 0), rect(8, 8));
        s.drive(visitor, (200, 0), 1);
        s.assert_at(visitor, (42, 0));
        s.drive(sleeper, (200, 0), 1);
        s.steps(100);
        s.drive(visitor, (200, 0), 1);
        s.assert_at(visitor, (88, 0));
    });
}

#[test]
fn lifting_the_hit_limit_revives_a_spent_bullet() {
    let s = &mut Stage::default();
    let (left, right) = (s.wall(-20), s.wall(20));
    let bullet = s.put((0, 0), circle(1).with_hit_limit(1));
    s.drive(bullet, (100, 0), 1);
    s.step();
    s.collider(bullet).set_hit_limit(None);
    s.drive(bullet, (-100, 0), 1);
    assert_eq!(s.met(bullet), [right, left]);
    s.assert_at(bullet, (-19, 0));
}

#[test]
fn clone_of_an_entity_is_a_collider_of_its_own() {
    let s = &mut Stage::default();
    let (hero, wall) = leaning(s);
    let twin = s.entity(hero).clone_and_spawn();
    s.set_position(twin, (100, 50));
    s.step();
    s.assert_at(twin, (100, 50));
    s.drive(twin, (-200, 0), 1);
    s.assert_at(twin, (25, 50));
    assert_eq!((s.met(wall), s.left(wall)), (vec![hero, twin], vec![]));
}
