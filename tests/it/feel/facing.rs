//! Where a walker faces when it is let go, thrown or held up, and where it is aimed at.

use super::*;

fn facing(game: &Game, entity: Entity) -> Vec2 {
    *game.get::<Facing>(entity).direction()
}

#[test]
fn diagonal_survives_letting_go_of_two_keys_a_moment_apart() {
    let cases =
        [(0.07, 1.0 / 30.0, 45.0), (0.07, 2.0 / 30.0, 45.0), (0.07, 0.2, 0.0), (0.0, 1.0 / 30.0, 0.0)];
    for grid in [None, Some(Vec2::splat(16.0))] {
        for_each(cases, |game, (grace, apart, degrees)| {
            let mut movement = steering(eight(160.0).with_diagonal_grace(grace), 1.0, 1.0);
            movement.set_grid(grid.filter(|_| grace > 0.0));
            let hero = game.spawn((movement, FaceTarget::travel()));
            game.run(0.4);
            game.order(hero).steer(Vec2::X);
            game.run(apart);
            game.order(hero).steer(Vec2::ZERO);
            game.run(0.5);
            assert_degrees(game.degrees(hero), degrees);
        });
    }
}

#[test]
fn walker_that_is_thrown_or_carried_keeps_facing_the_way_it_walked() {
    for_each(
        [(vec2(-600.0, 0.0), true), (vec2(50.0, 400.0), true), (vec2(-300.0, -300.0), false)],
        |game, (blow, stops)| {
            let hero =
                game.spawn((steering(eight(100.0), 1.0, 0.0), FaceTarget::travel(), Drift(vec2(0.0, 70.0))));
            game.run(0.2);
            if stops {
                game.order(hero).stop();
            }
            game.order(hero).knock_back(blow, 0.31);
            game.order(hero).recoil(blow.perp(), 0.5);
            for _ in 0..game.count(0.7) {
                game.update();
                assert_near(facing(game, hero), Vec2::X, 1e-4);
            }
        },
    );
}

#[test]
fn chaser_behind_a_wall_does_not_flicker() {
    let cases = [(4, 80.0, 40.0), (4, 200.0, 25.0), (8, 80.0, 40.0), (4, 60.0, 55.0), (8, 150.0, -90.0)];
    for_each(cases, |game, (count, speed, pace)| {
        game.wall([-2000.0, 2000.0], [20.0, 36.0]);
        let hero = game.spawn((placed(0.0, 80.0), Velocity(vec2(pace, 0.0)), circle(8)));
        let mut movement = QuantizedMovement::new(Directions::even(count).unwrap(), speed);
        movement.chase(hero, 20.0);
        let chaser = game.spawn((movement, circle(8), FaceTarget::travel()));
        let faced: Vec<_> = (0..game.count(10.0)).map(|_| (game.update(), facing(game, chaser)).1).collect();
        let flips = faced.windows(2).filter(|pair| pair[0].distance(pair[1]) > 0.1).count();
        assert!(flips <= 30, "{flips} flips");
        assert!((game.at(chaser).x - game.at(hero).x).abs() < speed, "left behind at {}", game.at(chaser));
    });
}

#[test]
fn turret_leads_a_hero_by_how_he_really_moves() {
    let cases = [(160.0, 400.0, false), (160.0, 400.0, true), (35.0, 900.0, true), (700.0, 800.0, false)];
    for_each(cases, |game, (speed, shot, is_crate)| {
        let wall = game.wall([20.0, 40.0], [-50.0, 50.0]);
        if is_crate {
            game.insert(wall, Velocity::default());
        }
        let hero = game.spawn((steering(eight(speed), 1.0, 0.0), circle(8)));
        let turret = game.spawn((placed(0.0, -300.0), FaceTarget::entity(hero).leading(shot)));
        game.run(1.0);
        let miss = facing(game, turret).perp_dot(game.at(hero) - game.at(turret));
        assert!(miss.abs() < 0.25, "misses by {miss}");
    });
}
