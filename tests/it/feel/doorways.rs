//! Slipping round corners, and sliding along walls.

use super::*;

/// A wall from x = 50 to 66, with a door of this width about y = 0.
fn door(game: &mut Game, width: f32) {
    game.wall([50.0, 66.0], [0.5 * width, 2000.0]);
    game.wall([50.0, 66.0], [-2000.0, -0.5 * width]);
}

#[test]
fn clipped_jamb_is_slipped_round_at_no_more_than_the_speed() {
    let cases = [(0.1, 120.0), (-0.1, 120.0), (3.0, 40.0), (-5.9, 240.0), (5.9, 900.0)];
    for width in [24.0, 32.0] {
        for_each(cases, |game, (clip, speed): (f32, f32)| {
            door(game, width);
            let start = placed(0.0, clip + (0.5 * width - 12.0).copysign(clip));
            let hero =
                game.spawn((start, rect(24, 24), steering(eight(speed).with_corner_slip(6.0), 1.0, 0.0)));
            let track = game.watch(hero, 100.0 / speed + 0.15);
            assert!(game.at(hero).x > 85.0, "stuck at {}", game.at(hero));
            assert!(game.top_speed(&track) <= 1.001 * speed);
            assert!((game.at(hero).y.abs() - (0.5 * width - 12.0)).abs() <= TOLERANCE, "{}", game.at(hero));
        });
    }
}

#[test]
fn jamb_stops_one_that_does_not_slip_or_clips_it_by_more() {
    for_each([(0.0, 0.1), (6.0, 6.3), (2.0, 9.0)], |game, (slip, clip)| {
        door(game, 32.0);
        let movement = steering(eight(120.0).with_corner_slip(slip), 1.0, 0.0);
        let hero = game.spawn((placed(0.0, 4.0 + clip), rect(24, 24), movement));
        game.run(1.0);
        assert_near(game.at(hero), vec2(38.0, 4.0 + clip), TOLERANCE);
    });
}

#[test]
fn neither_a_seam_nor_a_gap_that_is_too_narrow_draws_it_aside() {
    for_each([0.0, 23.0], |game, width| {
        door(game, width);
        let hero = game.spawn((
            placed(0.0, 3.0),
            rect(24, 24),
            steering(eight(120.0).with_corner_slip(20.0), 1.0, 0.0),
        ));
        game.run(1.0);
        assert_near(game.at(hero), vec2(38.0, 3.0), TOLERANCE);
    });
}

#[test]
fn circle_slips_through_a_door_too() {
    for_each([24.0, 30.0], |game, width| {
        door(game, width);
        let movement = steering(eight(120.0).with_corner_slip(8.0), 1.0, 0.0);
        let hero = game.spawn((placed(0.0, 0.5 * width - 5.0), circle(12), movement));
        let track = game.watch(hero, 1.0);
        assert!(game.at(hero).x > 95.0 && game.top_speed(&track) <= 120.2, "{}", game.at(hero));
    });
}

#[test]
fn sliding_along_a_wall_it_enters_a_gap_of_exactly_its_width() {
    let speeds = [30.0, 120.0, 333.0, 2000.0, 9000.0];
    for (is_full, from) in [(false, -61.3), (true, -61.3), (false, 47.0), (true, 130.9)] {
        for_each(speeds, |game, speed| {
            door(game, 24.0);
            let mut movement = eight(speed).with_corner_slip(4.0);
            movement.set_slides_at_full_speed(is_full);
            let hero = game.spawn((placed(38.0, from), rect(24, 24), movement));
            game.update();
            game.order(hero).steer(vec2(1.0, -f32::signum(from)));
            let track = game.watch(hero, 300.0 / speed + 0.2);
            assert!(game.at(hero).x > 78.0, "from {from}, it ends at {}", game.at(hero));
            assert!(game.top_speed(&track) <= 1.001 * speed);
        });
    }
}

#[test]
fn gap_is_entered_by_one_that_reaches_the_wall_just_before_it() {
    for_each([(120.0, 0.4), (600.0, 3.0), (2000.0, 9.0), (9000.0, 30.0)], |game, (speed, short_by)| {
        door(game, 24.0);
        let movement = eight(speed).with_corner_slip(4.0);
        let hero = game.spawn((placed(1.0, -37.0 - short_by), rect(24, 24), movement));
        game.update();
        game.order(hero).steer(Vec2::ONE);
        game.run(300.0 / speed + 0.2);
        assert!(game.at(hero).x > 78.0, "it ends at {}", game.at(hero));
    });
}

#[test]
fn walker_with_a_destination_slips_too() {
    at_each_rate(|game| {
        door(game, 24.0);
        let movement = going(eight(120.0).with_corner_slip(6.0), 150.0, 2.0);
        let hero = game.spawn((placed(0.0, 2.0), rect(24, 24), movement));
        game.run(2.0);
        assert_eq!((game.at(hero), game.reports()), (vec2(150.0, 2.0), (1, 0)));
    });
}

#[test]
fn slide_keeps_the_whole_speed_only_if_asked() {
    for collider in [rect(24, 24), circle(12)] {
        for_each([(false, 84.85), (true, 120.0)], |game, (is_full, speed)| {
            for tile in -2..30 {
                game.wall([12.0, 28.0], [16.0 * tile as f32, 16.0 * (tile + 1) as f32]);
            }
            let mut movement = steering(eight(120.0), 1.0, 1.0);
            movement.set_slides_at_full_speed(is_full);
            let hero = game.spawn((placed(-5.0, 0.0), collider.clone(), movement));
            game.run(0.5);
            let track = game.watch(hero, 1.0);
            assert_near(game.at(hero) - track[0], vec2(0.0, speed), 0.1);
            assert!(game.top_speed(&track) <= 120.1);
        });
    }
}

#[test]
fn full_speed_slide_rests_in_a_corner_and_against_a_wall_that_it_faces() {
    for_each([(1.0, vec2(38.0, 68.0)), (0.0, vec2(38.0, 0.0))], |game, (y, end)| {
        game.wall([50.0, 66.0], [-200.0, 200.0]);
        game.wall([-200.0, 50.0], [80.0, 96.0]);
        let movement = steering(eight(120.0).with_full_speed_slide().with_corner_slip(6.0), 1.0, y);
        let hero = game.spawn((rect(24, 24), movement));
        game.run(1.5);
        game.watch(hero, 0.5).into_iter().for_each(|at| assert_near(at, end, TOLERANCE));
    });
}

#[test]
fn walker_that_eases_starts_from_rest_when_a_door_goes() {
    for_each(
        [(240.0, 300.0, false), (240.0, 300.0, true), (90.0, 50.0, false), (600.0, 2000.0, true)],
        |game, (speed, rate, lets_go)| {
            let door = game.wall([50.0, 66.0], [-50.0, 50.0]);
            let movement = steering(eight(speed).with_acceleration(rate).with_braking(rate), 1.0, 0.0);
            let hero = game.spawn((rect(24, 24), movement));
            game.run(2.0);
            game.world_mut().despawn(door);
            if lets_go {
                game.order(hero).steer(Vec2::ZERO);
            }
            game.run(0.5);
            let from_rest = if lets_go { 0.0 } else { 0.5 * rate * 0.25 };
            assert_near(game.at(hero), vec2(38.0 + from_rest, 0.0), 1.0);
        },
    );
}

#[test]
fn bad_settings_get_one_warning_and_are_ignored() {
    let settings: [fn(QuantizedMovement) -> QuantizedMovement; 6] = [
        |it| it.with_corner_slip(f32::NAN),
        |it| it.with_corner_slip(f32::INFINITY),
        |it| it.with_diagonal_grace(-1.0),
        |it| it.with_grid(Vec2::ZERO),
        |it| it.with_grid(vec2(16.0, f32::NAN)),
        |it| it.with_grid(vec2(-16.0, 16.0)),
    ];
    for setting in settings {
        let mut rig = Rig::default();
        let hero = rig.spawn((rect(8, 8), steering(setting(eight(60.0)), 1.0, 0.0)));
        assert_one_warning(&mut rig, hero, |_| {});
        assert_near(rig.at(hero), vec2(5.0, 0.0), 1e-3);
    }
}
