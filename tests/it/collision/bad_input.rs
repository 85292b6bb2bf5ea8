//! Numbers that are not finite, and finite ones that are enormous.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{observe::warnings_during, stage::*};

type Spoil = fn(&mut Stage, Entity);

const SPOILS: [Spoil; 11] = [
    |s, e| s.transform(e).translation.x = f32::NAN,
    |s, e| s.transform(e).translation.y = f32::INFINITY,
    |s, e| s.transform(e).rotation = Quat::NAN,
    |s, e| s.transform(e).scale.x = f32::NAN,
    |s, e| s.transform(e).scale.x = f32::INFINITY,
    |s, e| s.transform(e).scale = Vec3::ZERO,
    |s, e| s.transform(e).scale.y = 0.0,
    |s, e| _ = s.entity(e).insert(Velocity(Vec2::NAN)),
    |s, e| _ = s.entity(e).insert(Velocity(Vec2::new(f32::NEG_INFINITY, 0.0))),
    |s, e| s.collider(e).set_shape(Shape::circle(f32::NAN)),
    |s, e| s.collider(e).set_shape(Shape::rectangle(f32::INFINITY, 1.0)),
];

/// Asserts that the steps give one warning, which names the entity, and that a bystander bounces as ever.
#[track_caller]
fn assert_one_warning(s: &mut Stage, named: Entity, what: usize, mut each_step: impl FnMut(&mut Stage)) {
    let wall = s.put((20.5, 100), rect(1, 40));
    let ball = s.launch((0, 100), (600, 0), circle(4).with_response(Bounce(1.0)));
    let warnings = warnings_during(|| {
        for _ in 0..5 {
            each_step(s);
            s.step();
        }
    });
    assert!(warnings.len() == 1 && warnings[0].contains(&named.to_string()), "fault {what}: {warnings:?}");
    assert_eq!(s.met(ball), [wall], "fault {what}");
    s.assert_at(ball, (-18, 100));
}

#[test]
fn bad_number_gives_one_warning_and_keeps_the_last_good_pose() {
    for (what, spoil) in SPOILS.into_iter().enumerate() {
        for is_mover in [false, true] {
            let s = &mut Stage::default();
            let spoilt = s.put((5, 7), rect(8, 8));
            s.give_velocity_if(is_mover, spoilt);
            s.step();
            assert_one_warning(s, spoilt, what, |s| spoil(s, spoilt));
            let Transform { translation, rotation, .. } = *s.transform(spoilt);
            assert_eq!((translation, rotation), (Vec3::new(5.0, 7.0, 0.0), Quat::IDENTITY), "fault {what}");
        }
    }
}

#[test]
fn collider_that_is_bad_from_the_start_gives_one_warning() {
    for (what, spoil) in SPOILS.into_iter().enumerate() {
        let s = &mut Stage::default();
        let spoilt = s.put((5, 7), rect(8, 8));
        spoil(s, spoilt);
        assert_one_warning(s, spoilt, what, |_| {});
    }
}

#[test]
fn bad_parent_gives_one_warning() {
    for (what, spoil) in SPOILS.into_iter().take(7).enumerate() {
        let s = &mut Stage::default();
        let parent = s.put((5, 7), Pivot);
        s.attach(parent, (0, 0), rect(8, 8));
        s.attach(parent, (9, 0), rect(8, 8));
        s.step();
        assert_one_warning(s, parent, what, |s| spoil(s, parent));
    }
}

#[test]
fn collider_works_again_once_it_is_mended() {
    for (what, spoil) in SPOILS.into_iter().enumerate() {
        let s = &mut Stage::default();
        let (wall, hero) = (s.wall(20), s.put((0, 0), rect(8, 8)));
        s.step();
        spoil(s, hero);
        s.steps(2);
        s.entity(hero).insert((Transform::IDENTITY, Velocity(Vec2::ZERO), rect(8, 8)));
        s.drive(hero, (100, 0), 1);
        assert_eq!(s.met(hero), [wall], "fault {what}");
    }
}

#[test]
fn bad_start_or_restitution_puts_no_bad_number_anywhere() {
    let spoils: [Spoil; 5] = [
        |s, e| _ = s.entity(e).insert(SweptFrom(WorldPos(Vec2::NAN))),
        |s, e| s.collider(e).set_response(Bounce(f32::NAN)),
        |s, e| s.collider(e).set_response(Bounce(f32::INFINITY)),
        |s, e| s.collider(e).set_response(Bounce(-3.0)),
        |s, e| s.collider(e).set_response(Bounce(1e6)),
    ];
    for (what, spoil) in spoils.into_iter().enumerate() {
        let s = &mut Stage::default();
        let _walls = (s.wall(-20), s.wall(20));
        let ball = s.launch((0, 0), (3_000, 0), circle(4));
        spoil(s, ball);
        let warnings = warnings_during(|| s.steps(20));
        assert!(s.velocity(ball).is_finite() && s.at(ball).length() <= 16.05, "fault {what}: {}", s.at(ball));
        assert!(warnings.len() <= 1, "fault {what}: {warnings:?}");
    }
}

#[test]
fn any_finite_speed_is_stopped_by_a_thin_wall() {
    for speed in [1e9, 1e15, 1e30] {
        for (bullet, reach) in [(point(), 0), (circle(1), 1), (rect(8, 2), 4)] {
            everywhere(|s| {
                let wall = s.wall(50);
                let bullet = s.launch((0, 0), (speed, 0), bullet.clone().with_response(Stop));
                s.step();
                s.assert_at(bullet, (50 - reach, 0));
                assert_eq!(s.met(bullet), [wall]);
            });
        }
    }
}

#[test]
fn absurdly_fast_movers_stay_in_their_room() {
    for response in [Slide, Bounce(1.0), Push] {
        everywhere(|s| {
            s.put((0, 0), polyline([(-50, -50), (50, -50), (50, 50), (-50, 50), (-50, -50)]));
            let balls = [(-20, 1e9), (0, -3e8), (20, 1e12)]
                .map(|(x, speed)| s.launch((x, x), (speed, 0.37 * speed), circle(4).with_response(response)));
            for _ in 0..10 {
                s.step();
                for ball in balls {
                    assert!(s.at(ball).abs().max_element() <= 46.0 + s.slack(), "{}", s.at(ball));
                }
            }
        });
    }
}

#[test]
fn mover_that_flies_off_the_end_of_the_floats_harms_nobody() {
    let s = &mut Stage::default();
    let rocket = s.launch((0, -50), (f32::MAX, -f32::MAX), circle(4));
    let (wall, hero) = (s.put((20.5, 0), rect(1, 40)), s.put((0, 0), circle(4)));
    s.drive(hero, (1, 0), 100);
    assert!(s.transform(rocket).is_finite());
    assert_eq!(s.met(hero), [wall]);
    s.assert_at(hero, (16, 0));
}

#[test]
fn wall_a_million_long_is_as_exact_as_any() {
    for wall in [rect(1e6, 2), segment((-5e5, 1), (5e5, 1)), capsule((-5e5, 0), (5e5, 0), 1)] {
        for solid in solids() {
            here_and_there(|s| {
                s.put((0, -1), wall.clone());
                let hero = s.put((0, 20), solid.clone());
                s.drive(hero, (10, -30), 5);
                s.assert_at(hero, (50, 4));
            });
        }
    }
}

#[test]
fn speck_and_giant_meet_each_other() {
    everywhere(|s| {
        let speck = s.launch((0, 0), (0, 0), circle(0.01));
        let giant = s.put((-10_100, 0), circle(10_000));
        s.drive(giant, (500, 0), 1);
        assert_eq!(s.met(giant), [speck]);
        s.assert_x(giant, -10_000);
    });
}

#[test]
fn extremes_among_hundreds_of_colliders_affect_no_other() {
    let play = |with_extremes: bool| {
        let s = &mut Stage::default();
        let spot = |i: i32| Vec2::new((i % 20) as f32, (i / 20) as f32) * 40.0;
        let bouncer = circle(3).with_response(bevy_topdown::Response::Bounce(1.0));
        let launch = |i| {
            s.put(spot(i), rect(12, 12));
            s.launch(spot(i) + 20.0, Vec2::from_angle(i as f32) * 900.0, bouncer.clone())
        };
        let crowd: Vec<_> = (0..300).map(launch).collect();
        for far in [1e6_f32, 1e12, 1e30, 3e38].into_iter().filter(|_| with_extremes) {
            s.put(Vec2::new(-far, far), rect(12, 12));
            s.put(Vec2::new(0.0, -far), segment((-far, 0), (far, 0)));
            s.launch(Vec2::splat(far), Vec2::new(0.0, 1e9), bouncer.clone());
            s.launch(Vec2::new(-5_000.0, 5_000.0), Vec2::new(-far, 0.0), bouncer.clone().sensor());
        }
        s.steps(20);
        let hits: usize = crowd.iter().map(|&member| s.met(member).len()).sum();
        (hits, crowd.iter().map(|&member| s.at(member)).collect::<Vec<_>>())
    };
    let plain = play(false);
    assert!(plain.0 > 300 && plain == play(true), "{}", plain.0);
}
