//! Many bodies at once: the benchmarks' scenes, judged as the benchmarks judge them.

use bevy::prelude::*;
use bevy_topdown::{Crushed, Response};
use yardstick::{
    boss,
    engines::{self, Engine},
    judge,
    scene::{self, Scene},
};

use crate::{dice::effort, stage::*};

/// Runs a scene for as long as the benchmarks do, or for `quick` steps if that is less.
fn assert_clean(name: &'static str, quick: u64) {
    let scene = Scene::named(name, 11);
    let mut engine = engines::ours(&scene);
    (0..(scene.warm_steps + scene.timed_steps).min(effort(quick) as usize)).for_each(|_| engine.step());
    let before = engine.movers();
    engine.step();
    let outcome = judge::Outcome::of(&scene, &before, &engine.movers());
    assert!(outcome.is_clean(&scene), "{outcome}");
}

#[test]
fn ten_thousand_bullets_stay_out_of_the_walls_and_keep_their_speed() {
    assert_clean("bullets", 20);
}

#[test]
fn crossfire_keeps_its_energy() {
    assert_clean("crossfire", 120);
}

#[test]
fn no_head_on_pair_passes_through() {
    assert_clean("head-on", 60);
}

/// Steers a grid of bodies at the origin, and returns their mean distance from it.
fn press(s: &mut Stage, member: bevy_topdown::SweptCollider, gap: fn(Vec2) -> f32) -> f32 {
    let grid = (0..196).map(|i| (Vec2::new((i % 14) as f32, (i / 14) as f32) - 6.4) * 30.0 + (i % 5) as f32);
    let crowd: Vec<_> = grid.map(|at| s.launch(at, (0, 0), member.clone())).collect();
    let mut places = Vec::new();
    for step in 0..200 {
        s.step();
        places = crowd.iter().map(|&member| s.at(member)).collect();
        for (i, &at) in places.iter().enumerate() {
            let nearest = places[..i].iter().map(|&other| gap(other - at)).fold(f32::MAX, f32::min);
            assert!(nearest >= -s.slack(), "{} deep at {at} in step {step}", -nearest);
            s.set_velocity(crowd[i], scene::chase_velocity(at));
        }
    }
    places.iter().map(|at| at.length()).sum::<f32>() / places.len() as f32
}

#[test]
fn circles_that_press_on_one_point_pack_without_overlap() {
    here_and_there(|s| {
        let mean_radius = press(s, circle(8), |offset| offset.length() - 16.0);
        // As dense as 2,000 within a mean radius of 330.
        assert!(mean_radius <= 103.0, "{mean_radius}");
    });
}

#[test]
fn boxes_that_press_on_one_point_pack_without_overlap() {
    here_and_there(|s| {
        let mean_radius = press(s, rect(16, 16), |offset| offset.abs().max_element() - 16.0);
        assert!(mean_radius <= 116.0, "{mean_radius}");
    });
}

#[test]
fn queue_that_walks_in_file_keeps_its_pace() {
    everywhere(|s| {
        let file: Vec<_> = (0..60).map(|i| s.launch((8 * i, 0), (180 - i, 0), rect(8, 8))).collect();
        s.steps(30);
        assert_near(s.at(file[0]), (60.5, 0), 3.0);
    });
}

#[test]
fn circles_with_weights_pack_without_overlap() {
    here_and_there(|s| {
        let mean_radius = press(s, circle(8).with_weight(1.0), |offset| offset.length() - 16.0);
        assert!(mean_radius <= 103.0, "{mean_radius}");
    });
}

/// Runs a boss among his chasers, and checks that none overlaps, escapes or is flung. Returns how far he went, and how
/// many were crushed.
fn plough(speed: f32, has_hall: bool, steps: usize) -> (f32, usize) {
    let mut engine =
        boss::start(boss::Setting { response: Response::Push, speed, chasers: 1_000, has_hall }, 3);
    let (start, mut crushed) = (engine.movers(), 0);
    let (mut before, mut cursor) = (start.clone(), bevy::ecs::message::MessageCursor::<Crushed>::default());
    for step in 0..steps {
        engine.step();
        crushed += cursor.read(engine.app.world().resource()).count();
        let now = engine.movers();
        let fastest =
            now.iter().zip(&before).map(|(to, from)| to.0.distance(from.0) / DT).fold(0.0, f32::max);
        assert!(fastest <= 3.0 * speed, "one went at {fastest} in step {step}");
        before = now;
    }
    for (index, &(at, _)) in before.iter().enumerate().skip(1) {
        let nearest = before[1..index].iter().map(|other| other.0.distance(at)).fold(f32::MAX, f32::min);
        assert!(nearest >= 2.0 * boss::CHASER_RADIUS - TOLERANCE, "{at} is {nearest} from another");
        assert!(at.distance(before[0].0) >= boss::BOSS_RADIUS + boss::CHASER_RADIUS - TOLERANCE, "{at}");
        assert!(!has_hall || at.x < 0.0 && at.y.abs() < boss::HALF_WIDTH, "{at} has escaped");
    }
    (before[0].0.x - start[0].0.x, crushed)
}

#[test]
fn boss_on_open_ground_keeps_his_pace_crushes_nobody_and_flings_nobody() {
    for speed in [70.0, 160.0] {
        let (gone, crushed) = plough(speed, false, 240);
        assert!((gone - 4.0 * speed).abs() < 1.0 && crushed == 0, "he went {gone}, and crushed {crushed}");
    }
}

#[test]
fn boss_packs_a_crowd_into_a_dead_end_and_flings_nobody() {
    for (speed, steps) in [(70.0, 800), (160.0, 400)] {
        let (gone, crushed) = plough(speed, true, steps);
        assert!(gone > 450.0 && crushed > 0, "he went {gone}, and crushed {crushed}");
    }
}
