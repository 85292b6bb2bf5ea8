//! Colliders on children, under parents that move, turn, scale and mirror.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

/// Where a point that is fired along +X at this height stops.
fn probe(s: &mut Stage, y: impl Into<f64> + Copy) -> f32 {
    let bullet = s.put((-200, y), point().with_response(Stop));
    s.drive(bullet, (400, 0), 1);
    let x = s.at(bullet).x;
    s.entity(bullet).despawn();
    x
}

#[track_caller]
fn assert_probe(s: &mut Stage, y: i32, x: impl Into<f64> + Copy) {
    assert_near(Vec2::new(probe(s, y), 0.0), (x, 0), s.slack());
}

#[test]
fn child_wall_stands_where_its_ancestors_put_it() {
    // The root's turn and scale, and then where a point fired along +X stops.
    let cases = [
        (0.0, (1, 1), (28, 2)),
        (90.0, (1, 1), (6, 22)),
        (0.0, (-1, 1), (-18, 2)),
        (0.0, (3, 2), (64, 7)),
        (90.0, (2, -3), (13, 44)),
    ];
    for (degrees, scale, (x, y)) in cases {
        everywhere(|s| {
            let root = s.put((10, 0), Pivot);
            let middle = s.attach(root, (15, 0), Pivot);
            s.attach(middle, (5, 0), polygon([(-2, 1), (8, 1), (8, 4), (-2, 4)]));
            s.turn(root, degrees);
            s.set_scale(root, scale);
            assert_probe(s, y, x);
        });
    }
}

#[test]
fn circle_under_an_uneven_scale_is_an_ellipse() {
    everywhere(|s| {
        let root = s.put((0, 0), Pivot);
        s.attach(root, (0, 0), circle(10));
        s.set_scale(root, (3, 1));
        assert_probe(s, 0, -30);
        assert_near(Vec2::X * probe(s, 6), (-24, 0), 3.0 * s.slack());
        assert_probe(s, 11, 200);
    });
}

#[test]
fn turned_child_under_an_uneven_scale_is_sheared() {
    everywhere(|s| {
        let root = s.put((0, 0), Pivot);
        let child = s.attach(root, (0, 0), rect(200f32.sqrt(), 200f32.sqrt()));
        s.turn(child, 45.0);
        s.set_scale(root, (2, 1));
        assert_probe(s, 5, -10);
    });
}

#[test]
fn half_turn_about_y_mirrors_a_collider() {
    everywhere(|s| {
        let flipped = s.put((0, 0), polygon([(10, -5), (20, -5), (20, 5), (10, 5)]));
        s.transform(flipped).rotation *= Quat::from_rotation_y(std::f32::consts::PI);
        assert_probe(s, 0, -20);
    });
}

#[test]
fn mover_under_a_turned_and_scaled_parent_is_corrected_in_world_space() {
    for scale in [(1, 1), (2, 2), (-2, 2)] {
        everywhere(|s| {
            let (room, wall) = (s.put((5, 5), Pivot), s.wall(50));
            s.turn(room, 30.0);
            s.set_scale(room, scale);
            let hero = s.attach(room, (0, 0), circle(4));
            s.transform(hero).translation.z = 3.0;
            s.set_velocity(hero, (6_000, 600));
            s.step();
            s.assert_at(hero, (50 - 4 * scale.1, 15));
            s.assert_velocity(hero, (0, 600));
            s.assert_at(room, (5, 5));
            assert_eq!((s.met(hero), s.transform(hero).translation.z), (vec![wall], 3.0));
        });
    }
}

#[test]
fn hit_on_a_child_moves_its_body() {
    both_ways(|s| {
        let wall = s.wall(50);
        let body = s.launch((0, 0), (0, 0), circle(8));
        let arm = s.attach(body, (5, 0), Pivot);
        let (fist, _overlapping) = (s.attach(arm, (10, 0), circle(4)), s.attach(body, (2, 0), rect(8, 8)));
        let local = *s.transform(fist);
        s.drive(body, (100, 10), 1);
        s.assert_at(body, (31, 10));
        assert_eq!(*s.transform(fist), local);
        let [hit] = s.hits_on(wall)[..] else { panic!("{:?}", s.hits) };
        assert_eq!((hit.other, hit.other_body, hit.body, s.hits.len()), (fist, body, wall, 2));
    });
}

#[test]
fn body_is_the_nearest_ancestor_with_a_velocity() {
    everywhere(|s| {
        s.wall(50);
        let ship = s.launch((0, 0), (0, 0), Pivot);
        let sailor = s.attach(ship, (0, 0), Pivot);
        let boots = s.attach(sailor, (0, 0), circle(4));
        s.drive(sailor, (100, 0), 1);
        s.assert_at(ship, (0, 0));
        s.assert_at(sailor, (46, 0));
        assert_eq!(s.hits_on(boots)[0].body, sailor);
    });
}

#[test]
fn body_bounces_once_when_two_of_its_colliders_land_together() {
    everywhere(|s| {
        s.floor();
        let cart = s.launch((0, 14), (0, -1_200), Pivot);
        let _wheels = [-10, 10].map(|x| s.attach(cart, (x, 0), circle(4).with_response(Bounce(1.0))));
        s.step();
        s.assert_velocity(cart, (0, 1_200));
        s.assert_at(cart, (0, 14));
    });
}

#[test]
fn sensor_on_a_body_stops_with_it() {
    both_ways(|s| {
        let (wall, coin) = (s.wall(50), s.put((55, 0), circle(1).sensor()));
        let _too_far = s.put((80, 0), circle(1).sensor());
        let hero = s.launch((0, 0), (0, 0), circle(4));
        let magnet = s.attach(hero, (0, 0), circle(15).sensor());
        s.drive(hero, (100, 0), 1);
        s.assert_at(hero, (46, 0));
        assert_eq!(s.met(magnet), [wall, coin]);
    });
}

#[test]
fn child_follows_the_arc_of_a_parent_that_turns() {
    for has_velocity in [false, true] {
        everywhere(|s| {
            let (on_the_arc, _on_the_chord) =
                (s.put((35.355, 35.355), circle(1)), s.put((25, 25), circle(1)));
            let hub = s.put((0, 0), Pivot);
            s.give_velocity_if(has_velocity, hub);
            let flail = s.attach(hub, (50, 0), circle(2).sensor());
            s.step();
            s.turn(hub, 90.0);
            s.step();
            assert_eq!(s.met(flail), [on_the_arc]);
            s.assert_time(s.hits[0].time, 0.4618, 78);
        });
    }
}

#[test]
fn sword_that_swings_on_a_walking_hero_hits_what_it_passes() {
    everywhere(|s| {
        let (enemy, _missed) = (s.put((40, 0), circle(1)), s.put((50, 0), circle(1)));
        let hero = s.launch((0, 0), (0, 0), circle(4));
        let wrist = s.attach(hero, (5, 0), Pivot);
        let sword = s.attach(wrist, (20, 0), rect(20, 2).sensor());
        s.turn(wrist, -80.0);
        s.step();
        s.turn(wrist, 160.0);
        s.drive(hero, (20, 0), 1);
        assert_eq!(s.met(sword), [enemy]);
        s.assert_at(hero, (20, 0));
    });
}

#[test]
fn solid_child_that_swings_or_reaches_into_a_wall_moves_its_body() {
    for swings in [true, false] {
        everywhere(|s| {
            s.wall(20);
            let body = s.launch((0, 0), (0, 0), Pivot);
            let fist = s.attach(body, (0, -30), circle(4));
            s.step();
            if swings {
                s.turn(body, 90.0);
            } else {
                s.transform(fist).translation = Vec3::X * 30.0 * s.place.unit;
            }
            s.step();
            s.assert_at(fist, (16, 0));
            s.assert_at(body, (-14, 0));
        });
    }
}

#[test]
fn carried_child_reports_walls_shoves_movers_and_is_never_pulled_off() {
    everywhere(|s| {
        let (post, victim) = (s.put((30, 15), rect(2, 2)), s.launch((60, 0), (0, 0), rect(8, 8)));
        let carrier = s.put((0, 0), Pivot);
        let plough = s.attach(carrier, (10, 0), rect(4, 40));
        let local = *s.transform(plough);
        s.step();
        s.set_position(carrier, (100, 0));
        s.step();
        assert_eq!((s.met(plough), s.left(plough)), (vec![post, victim], vec![post]));
        s.assert_at(carrier, (100, 0));
        s.assert_at(victim, (116, 0));
        assert_eq!(*s.transform(plough), local);
    });
}

#[test]
fn carried_child_squeezes_nothing_through_a_wall() {
    everywhere(|s| {
        let (_wall, victim) = (s.wall(50), s.launch((30, 0), (0, 0), rect(8, 8)));
        let carrier = s.put((0, 0), Pivot);
        let plough = s.attach(carrier, (0, 0), rect(4, 40));
        for x in 0..20 {
            s.set_position(carrier, (5 * x, 0));
            s.step();
            s.assert_at(plough, (5 * x, 0));
            assert!(s.at(victim).x <= 46.0 + s.slack(), "{}", s.at(victim));
        }
        assert_eq!(s.crushed, [victim]);
    });
}

#[test]
fn teleport_of_a_parent_takes_its_descendants_along() {
    for has_velocity in [false, true] {
        everywhere(|s| {
            s.wall(50);
            let root = s.put((0, 0), Pivot);
            s.give_velocity_if(has_velocity, root);
            let middle = s.attach(root, (5, 0), circle(2));
            let leaf = s.attach(middle, (5, 0), circle(2));
            s.step();
            s.teleport(root, (100, 0));
            s.turn(root, 90.0);
            s.steps(2);
            s.assert_at(leaf, (100, 10));
            assert!(s.hits.is_empty() && !s.entity(root).contains::<Teleport>());
        });
    }
}

#[test]
fn mirroring_or_scaling_a_parent_is_instant() {
    for (scale, x) in [((-1, 1), -40), ((3, 3), 120)] {
        everywhere(|s| {
            let _on_the_way = [(0, 0), (0, 40), (0, -40), (80, 0)].map(|at| s.put(at, circle(4)));
            let target = s.put((x, 0), circle(4));
            let hero = s.launch((0, 0), (0, 0), Pivot);
            let sword = s.attach(hero, (40, 0), circle(2).sensor());
            s.step();
            s.set_scale(hero, scale);
            s.step();
            assert_eq!((s.met(sword), s.hits[0].time), (vec![target], 0.0));
        });
    }
}

#[test]
fn new_parent_becomes_the_body_in_the_next_step() {
    everywhere(|s| {
        s.wall(50);
        let (hero, loot) = (s.launch((0, 0), (0, 0), circle(4)), s.put((20, 0), rect(8, 8)));
        s.step();
        let held = Transform::from_xyz(20.0 * s.place.unit, 0.0, 0.0);
        s.entity(loot).insert((ChildOf(hero), held));
        s.drive(hero, (100, 0), 1);
        s.assert_at(hero, (26, 0));

        let dropped = s.place.transform(s.at(loot), 0.0);
        s.entity(loot).remove::<ChildOf>().insert(dropped);
        s.drive(hero, (100, 0), 1);
        s.assert_at(hero, s.at(loot) - Vec2::X * 8.0);
        s.assert_at(loot, (46, 0));
    });
}

#[test]
fn velocity_given_to_a_parent_later_makes_it_the_body() {
    everywhere(|s| {
        s.wall(50);
        let cart = s.put((0, 0), Pivot);
        let middle = s.attach(cart, (5, 0), Pivot);
        s.attach(middle, (5, 0), circle(4));
        s.steps(3);
        s.drive(cart, (100, 0), 1);
        s.assert_at(cart, (36, 0));
    });
}

#[test]
fn despawning_a_parent_parts_its_children() {
    let s = &mut Stage::default();
    let (wall, body) = (s.wall(20), s.launch((0, 0), (6_000, 0), Pivot));
    let child = s.attach(body, (0, 0), circle(4));
    s.step();
    s.entity(body).despawn();
    s.step();
    assert_eq!(s.left(wall), [child]);
}

#[test]
fn child_that_was_once_carried_is_a_wall_again() {
    everywhere(|s| {
        let level = s.put((0, 50), Pivot);
        s.attach(level, (0, 0), polyline([(-100, 4), (100, 4), (100, -4), (-100, -4)]));
        s.step();
        s.set_position(level, (0, 0));
        s.steps(2);
        let hero = s.put((-120, 0), rect(8, 8));
        s.drive(hero, (40, 0), 3);
        s.assert_at(hero, (0, 0));
    });
}

#[test]
fn child_wall_goes_with_a_parent_that_is_disabled() {
    here_and_there(|s| {
        let level = s.put((0, 0), Pivot);
        s.attach(level, (0, 0), rect(2, 100));
        s.step();
        s.entity(level).insert(bevy::ecs::entity_disabling::Disabled);
        s.step();
        s.set_position(level, (100, 0));
        s.steps(2);
        let hero = s.put((-50, 0), circle(4));
        s.drive(hero, (300, 0), 1);
        s.assert_x(hero, 95);
    });
}

#[test]
fn hand_on_two_hinges_takes_its_true_way() {
    // Halfway, the shoulder has turned by 45° and the elbow by as much again.
    let halfway = Vec2::from_angle(45_f32.to_radians()) * 100.0 + Vec2::Y * 60.0;
    everywhere(|s| {
        let shoulder = s.put((0, 0), Pivot);
        let elbow = s.attach(shoulder, (100, 0), Pivot);
        let hand = s.attach(elbow, (60, 0), rect(1, 1).sensor());
        let [on_way, _inside, _outside] = [1.0, 0.98, 1.02].map(|scale| s.put(halfway * scale, circle(0.2)));
        s.step();
        s.turn(shoulder, 90.0);
        s.turn(elbow, 90.0);
        s.step();
        assert_eq!(s.met(hand), [on_way]);
        assert!((s.hits[0].time - 0.5).abs() < 0.01, "{}", s.hits[0].time);
    });
}

#[test]
fn two_hinges_together_turn_the_long_way_round() {
    everywhere(|s| {
        let hero = s.put((0, 0), Pivot);
        let blade = s.attach(hero, (0, 0), segment((0, 0), (50, 0)).sensor());
        let (swept, _spared) = (s.put((0, 40), circle(2)), s.put((10, -40), circle(2)));
        s.step();
        s.turn(hero, 120.0);
        s.turn(blade, 120.0);
        s.step();
        assert_eq!(s.met(blade), [swept]);
    });
}
