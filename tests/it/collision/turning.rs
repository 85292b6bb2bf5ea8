//! Turns between steps are swept.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

/// How far a box reaches below its centre when turned.
fn reach_down(width: f32, height: f32, degrees: f32) -> f32 {
    Vec2::from_angle(degrees.to_radians()).abs().dot(Vec2::new(height, width)) / 2.0
}

fn on_circle(radius: f32, degrees: f32) -> Vec2 {
    Vec2::from_angle(degrees.to_radians()) * radius
}

#[test]
fn swung_blade_hits_what_it_passes_through_in_order() {
    everywhere(|s| {
        let [second, first] = [90.0, 30.0].map(|degrees| s.put(on_circle(30.0, degrees), point()));
        let _out_of_reach = (s.put(on_circle(41.0, 60.0), point()), s.put(on_circle(30.0, 130.0), point()));
        let blade = s.put((0, 0), segment((0, 0), (40, 0)).sensor());
        s.step();
        s.turn(blade, 120.0);
        s.step();
        assert_eq!((s.met(blade), s.left(blade)), (vec![first, second], vec![first, second]));
        s.assert_time(s.hits_on(blade)[0].time, 0.25, 63);
        s.assert_time(s.hits_on(blade)[1].time, 0.75, 63);
        assert!((s.degrees(blade) - 120.0).abs() < 0.01);
    });
}

#[test]
fn turn_goes_the_short_way_round() {
    everywhere(|s| {
        let (behind, _ahead) = (s.put((-30, 0), circle(1)), s.put((30, 0), circle(1)));
        let blade = s.put((0, 0), capsule((0, 0), (40, 0), 1).sensor());
        s.turn(blade, 160.0);
        s.step();
        s.turn(blade, -320.0);
        s.step();
        assert_eq!(s.met(blade), [behind]);
    });
}

#[test]
fn swung_blade_hits_a_mover_only_if_they_get_there_together() {
    for (start, meets) in [(-20, true), (10, false)] {
        everywhere(|s| {
            let blade = s.put((0, 0), segment((0, 0), (40, 0)).sensor());
            s.turn(blade, -45.0);
            s.step();
            let fly = s.launch((start + 50, 0), (0, 0), circle(1));
            s.turn(blade, 90.0);
            s.drive(fly, (-15, 0), 1);
            assert_eq!(s.met(blade).len(), usize::from(meets));
        });
    }
}

#[test]
fn ship_that_turns_beside_a_wall_is_lifted_clear_and_keeps_its_aim() {
    for degrees in [10.0, 45.0, -70.0] {
        for has_velocity in [true, false] {
            everywhere(|s| {
                let floor = s.floor();
                let ship = s.put((0, 5), rect(80, 10));
                s.give_velocity_if(has_velocity, ship);
                s.step();
                s.turn(ship, degrees);
                s.step();
                assert!((s.degrees(ship) - degrees).abs() < 0.01, "{}", s.degrees(ship));
                s.assert_at(ship, (0, reach_down(80.0, 10.0, degrees)));
                assert_eq!(s.met(ship), [floor]);
            });
        }
    }
}

#[test]
fn half_turn_beside_a_thin_wall_stays_on_its_side() {
    everywhere(|s| {
        s.put((0, 0), segment((-200, 0), (200, 0)));
        let ship = s.launch((0, 5), (0, 0), rect(80, 10));
        s.step();
        s.turn(ship, 179.0);
        s.step();
        assert!((s.degrees(ship) - 179.0).abs() < 0.01, "{}", s.degrees(ship));
        assert!((5.6..40.4).contains(&s.at(ship).y), "{}", s.at(ship));
        assert_eq!(s.velocity(ship), Vec2::ZERO);
    });
}

#[test]
fn turn_in_a_corner_is_lifted_from_both_walls() {
    everywhere(|s| {
        let _walls = (s.floor(), s.wall(8));
        let hero = s.launch((0, 8), (0, 0), rect(16, 16));
        s.step();
        s.turn(hero, 45.0);
        s.step();
        assert!((s.degrees(hero) - 45.0).abs() < 0.01, "{}", s.degrees(hero));
        s.assert_at(hero, (8.0 - 11.3137, 11.3137));
    });
}

#[test]
fn turn_is_cut_short_where_there_is_no_room() {
    everywhere(|s| {
        let _sides = (s.floor(), s.put((0, 30), rect(4_000, 20)));
        let ship = s.launch((0, 6), (0, 0), rect(80, 10));
        s.step();
        for _ in 0..5 {
            s.turn(ship, 60.0);
            s.step();
            let (y, reach) = (s.at(ship).y, reach_down(80.0, 10.0, s.degrees(ship)));
            assert!(y - reach >= -s.slack() && y + reach <= 20.0 + s.slack(), "{y} at {}", s.degrees(ship));
            assert!((7.0..7.4).contains(&s.degrees(ship)), "{}", s.degrees(ship));
        }
    });
}

#[test]
fn body_whose_turn_is_cut_short_still_walks() {
    everywhere(|s| {
        let _sides = (s.tiles(12, -8), s.tiles(12, 24));
        let hero = s.launch((16, 0), (0, 0), rect(16, 16));
        s.step();
        for _ in 0..20 {
            s.turn(hero, 20.0);
            s.drive(hero, (5, 0), 1);
        }
        assert_near(s.at(hero), (116, 0), 1.0);
    });
}

#[test]
fn hero_who_spins_along_a_wall_neither_sticks_nor_sinks() {
    for is_tiled in [false, true] {
        everywhere(|s| {
            if is_tiled {
                _ = s.tiles(30, 0)
            } else {
                _ = s.floor()
            }
            let hero = s.put((40, 8), rect(32, 16));
            for step in 1..=80 {
                let (from, aim) = (s.at(hero), on_circle(1.0, step as f32 * 17.0));
                let target = s.place.position(from + aim * 1e5);
                s.entity(hero).insert(FaceTarget::point(target));
                s.drive(hero, (4, -4), 1);
                assert_near(on_circle(1.0, s.degrees(hero)), aim, 1e-3);
                let clearance = s.at(hero).y - reach_down(32.0, 16.0, s.degrees(hero));
                assert!((-s.slack()..3.0).contains(&clearance), "{clearance} clear in step {step}");
                assert!((s.at(hero).x - from.x - 4.0).abs() < 0.5, "from {from} to {}", s.at(hero));
            }
        });
    }
}

#[test]
fn circle_spins_on_the_spot_beside_a_wall() {
    everywhere(|s| {
        s.floor();
        let hero = s.launch((0, 8), (0, 0), circle(8));
        for _ in 0..20 {
            s.step();
            s.turn(hero, 100.0);
        }
        s.assert_at(hero, (0, 8));
    });
}

#[test]
fn revolving_door_shoves_a_mover_ahead_of_it() {
    for (degrees, steps) in [(2.0, 20), (40.0, 1)] {
        everywhere(|s| {
            let door = s.put((0, 0), rect(200, 4).with_response(Push));
            let guest = s.launch((40, 10), (0, 0), circle(4));
            s.step();
            for _ in 0..steps {
                s.turn(door, degrees);
                s.step();
            }
            s.assert_at(door, (0, 0));
            assert!((s.degrees(door) - 40.0).abs() < 0.01, "{}", s.degrees(door));
            let ahead = on_circle(1.0, 40.0).perp_dot(s.at(guest));
            assert!((6.0 - s.slack()..8.0).contains(&ahead), "{ahead} ahead, at {}", s.at(guest));
            assert_eq!(s.met(guest)[0], door);
        });
    }
}

#[test]
fn door_that_closes_on_a_body_crushes_it_and_stops() {
    everywhere(|s| {
        s.put((0, 0), polyline([(10, 0), (50, 0), (50, 6)]).with_layers(2, 2));
        let door = s.put((0, 0), capsule((0, 0), (100, 0), 1).with_response(Push));
        let victim = s.launch((40, 4), (0, 0), circle(4).with_layers(3, 3));
        s.turn(door, 60.0);
        s.step();
        for _ in 0..12 {
            s.turn(door, -10.0);
            s.step();
        }
        s.assert_at(victim, (46, 4));
        s.assert_at(door, (0, 0));
        assert!((s.degrees(door) - 11.19).abs() < 0.15, "{}", s.degrees(door));
        assert_eq!(s.crushed, [victim]);
    });
}

#[test]
fn slider_that_turns_into_a_mover_pushes_nobody() {
    everywhere(|s| {
        let (ship, buoy) = (s.launch((0, 0), (0, 0), rect(80, 10)), s.launch((30, 12), (0, 0), circle(4)));
        s.step();
        s.turn(ship, 30.0);
        s.step();
        s.assert_at(buoy, (30, 12));
        assert_eq!(s.met(buoy)[0], ship);
        let beside = on_circle(1.0, s.degrees(ship)).perp_dot(s.at(buoy) - s.at(ship));
        assert!(beside >= 9.0 - s.slack(), "{beside}");
    });
}

#[test]
fn spinning_bullet_does_not_cross_a_thin_wall() {
    for response in [Slide, Stop, Bounce(1.0)] {
        everywhere(|s| {
            let wall = s.put((100, 0), segment((0, -2_000), (0, 2_000)));
            let star = s.launch((0, 0), (0, 0), segment((-6, 0), (6, 0)).with_response(response));
            s.step();
            for _ in 0..10 {
                s.turn(star, 130.0);
                s.drive(star, (300, 10), 1);
                let tip = s.at(star).x + 6.0 * on_circle(1.0, s.degrees(star)).x.abs();
                assert!(tip <= 100.0 + s.slack(), "its tip is at {tip}");
            }
            assert_eq!(s.met(star)[0], wall);
        });
    }
}
