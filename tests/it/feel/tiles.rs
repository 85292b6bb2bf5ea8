//! Walking tile by tile.

use super::*;
use crate::dice::Dice;

const CELL: Vec2 = Vec2::splat(16.0);

fn four(speed: f32) -> QuantizedMovement {
    QuantizedMovement::new(Directions::four(), speed).with_grid(CELL)
}

fn block(game: &mut Game, x: i32, y: i32) -> Entity {
    game.spawn((placed(16.0 * x as f32, 16.0 * y as f32), rect(16, 16)))
}

#[test]
fn tap_moves_one_tile() {
    let cases = [
        (CELL, Vec2::X, 80.0),
        (vec2(32.0, 20.0), Vec2::NEG_Y, 300.0),
        (vec2(32.0, 20.0), -Vec2::ONE, 70.0),
        (CELL, Vec2::Y, 470.0),
    ];
    for has_collider in [false, true] {
        for_each(cases, |game, (cell, key, speed)| {
            let hero = game.spawn(eight(speed).with_grid(cell));
            if has_collider {
                game.insert(hero, rect(16, 16));
            }
            for taps in 1..4 {
                game.order(hero).steer(key);
                game.update();
                game.order(hero).steer(Vec2::ZERO);
                game.run(0.7);
                assert_eq!(game.at(hero), taps as f32 * key * cell);
                assert!(game.order(hero).is_idle());
            }
        });
    }
}

#[test]
fn held_key_does_not_pause_between_tiles() {
    for_each([70.0, 128.0, 1111.0], |game, speed| {
        let hero = game.spawn((four(speed), rect(16, 16)));
        game.update();
        game.order(hero).steer(Vec2::X);
        for step in game.watch(hero, 1.0).windows(2) {
            assert_near(step[1] - step[0], vec2(speed / game.hz, 0.0), 5e-3);
        }
    });
}

#[test]
fn turn_waits_for_the_next_tile() {
    at_each_rate(|game| {
        let hero = game.spawn((steering(four(70.0), 1.0, 0.0), rect(16, 16)));
        game.run(0.3);
        game.order(hero).steer(Vec2::Y);
        assert!(game.watch(hero, 1.0).iter().all(|at| at.y == 0.0 || at.x == 32.0));
        assert!(game.at(hero).y > 50.0);
    });
}

#[test]
fn barred_tile_is_not_set_out_for_but_is_faced() {
    for_each([rect(16, 16), rect(10, 10), circle(6)], |game, collider| {
        block(game, 3, 0);
        block(game, 2, 1);
        let hero = game.spawn((steering(four(90.0), 1.0, 0.0), collider, FaceTarget::travel(), Upright));
        assert!(game.watch(hero, 1.0).iter().all(|at| at.x <= 32.0));
        game.order(hero).steer(Vec2::Y);
        assert!(game.watch(hero, 0.5).iter().all(|&at| at == vec2(32.0, 0.0)));
        assert_near(*game.get::<Facing>(hero).direction(), Vec2::Y, 1e-4);
    });
}

#[test]
fn walker_that_is_cut_off_between_tiles_goes_back() {
    at_each_rate(|game| {
        let hero = game.spawn((going(four(30.0), 64.0, 0.0), rect(8, 8)));
        game.run(0.1);
        game.wall([12.0, 14.0], [-50.0, 50.0]);
        game.run(2.0);
        assert_eq!((game.at(hero), game.reports()), (Vec2::ZERO, (0, 1)));
    });
}

#[test]
fn of_two_that_want_one_tile_one_gets_it() {
    for_each([vec2(16.0, 0.0), vec2(0.0, 16.0), vec2(48.0, 0.0)], |game, start| {
        let walker = |at: Vec2| (placed(at.x, at.y), going(four(90.0), 0.0, 0.0), rect(14, 14));
        let both = [vec2(-16.0, 0.0), start].map(|at| game.spawn(walker(at)));
        game.run(2.0);
        assert_eq!(both.map(|it| game.at(it)), [Vec2::ZERO, start.normalize() * 16.0]);
        assert_eq!(game.reports(), (1, 1));
    });
}

#[test]
fn crowd_that_mills_about_comes_to_rest_on_tiles_of_its_own() {
    for_each(0..3, |game, seed| {
        let mut dice = Dice::new(seed);
        for side in -4..=4 {
            [(side, -4), (side, 4), (-4, side), (4, side)]
                .into_iter()
                .for_each(|(x, y)| _ = block(game, x, y));
        }
        let mut walker = |index: i32| {
            let movement = eight(dice.pick(&[50.0, 90.0, 400.0])).with_grid(CELL);
            (placed(16.0 * (index % 4 - 2) as f32, 16.0 * (index / 4 - 2) as f32), movement, rect(16, 16))
        };
        let crowd: Vec<_> = (0..16).map(|index| game.spawn(walker(index))).collect();
        for _ in 0..20 {
            crowd.iter().for_each(|&it| game.order(it).steer(dice.within(1.0).round()));
            game.run(0.2);
        }
        crowd.iter().for_each(|&it| game.order(it).stop());
        game.run(1.5);
        let places: Vec<_> = crowd.iter().map(|&it| game.at(it)).collect();
        for (index, at) in places.iter().enumerate() {
            // A neighbour that it touches can keep it a rounding short.
            let tile = (at / CELL).round() * CELL;
            assert!(
                at.distance(tile) < 1e-4 && places[..index].iter().all(|other| other.distance(tile) > 1.0),
                "{at}"
            );
        }
    });
}

#[test]
fn click_leads_to_the_nearest_tile() {
    at_each_rate(|game| {
        let (window, _) = game.open_window();
        let hero = game.spawn((four(120.0), ClickToMove::default()));
        game.click(window, 453.0, 270.0);
        assert!(game.watch(hero, 1.0).iter().all(|at| at.x % 16.0 == 0.0 || at.y % 16.0 == 0.0));
        assert_eq!((game.at(hero), game.reports()), (vec2(48.0, 32.0), (1, 0)));
    });
}

#[test]
fn pathfinder_keeps_to_the_tiles() {
    for_each(
        [(rect(16, 16), 120.0), (circle(5), 120.0), (rect(12, 12), 900.0)],
        |game, (collider, speed)| {
            (-3..=2).for_each(|y| _ = block(game, 2, y));
            let hero = game.spawn((four(speed), collider, Pathfinder::default()));
            game.update();
            game.order(hero).go_to(WorldPos::new(67.0, -3.0));
            let track = game.watch(hero, 2.0);
            assert!(track.iter().all(|at| at.x % 16.0 == 0.0 || at.y % 16.0 == 0.0), "{track:?}");
            assert_eq!((game.at(hero), game.reports()), (vec2(64.0, 0.0), (1, 0)));
            let length: f32 = track.windows(2).map(|step| step[0].distance(step[1])).sum();
            assert!((length - 160.0).abs() < 0.1, "{length}");
        },
    );
}

#[test]
fn walker_that_is_off_its_tile_comes_to_rest_on_one() {
    at_each_rate(|game| {
        let hero = game.spawn((placed(5.0, -11.0), four(90.0), rect(12, 12)));
        game.run(1.0);
        assert_eq!(game.at(hero), vec2(0.0, -16.0));
        game.order(hero).knock_back(vec2(180.0, 50.0), 0.3);
        game.run(1.0);
        assert_eq!(game.at(hero), vec2(32.0, -16.0));
        game.order(hero).dash(Vec2::Y, 37.0, 0.1);
        game.run(1.0);
        assert_eq!(game.at(hero), vec2(32.0, 16.0));
    });
}
