//! Dashes and knockbacks.

use super::*;

fn dashes(game: &Game) -> Vec<bool> {
    game.heard::<DashEnded>().iter().map(|ended| ended.was_cut_short).collect()
}

#[test]
fn dash_goes_its_distance_along_a_snapped_direction() {
    for_each([(100.0, 0.2), (37.5, 0.013), (400.0, 0.77)], |game, (distance, seconds)| {
        game.listen::<DashEnded>();
        let hero = game.spawn((eight(120.0), circle(8)));
        game.order(hero).dash(vec2(-5.0, 4.0), distance, seconds);
        let count = (seconds * game.hz - 0.01).ceil() as usize;
        game.steps(count - 1);
        assert!(game.order(hero).is_dashing() && dashes(game).is_empty());
        game.update();
        assert_eq!(dashes(game), [false]);
        game.run(0.5);
        assert_near(game.at(hero), Dir2::NORTH_WEST * distance, 1e-3);
        assert!(dashes(game).len() == 1 && game.order(hero).is_idle());
    });
}

#[test]
fn order_goes_on_after_a_dash_with_no_time_lost() {
    at_each_rate(|game| {
        let (steered, sent) = (steering(eight(100.0), 1.0, 0.0), going(eight(100.0), 30.0, 0.0));
        let heroes = [steered, sent].map(|movement| game.spawn(movement));
        heroes.iter().for_each(|&hero| game.order(hero).dash(Vec2::Y, 50.0, 0.21));
        game.run(1.0);
        assert_near(game.at(heroes[0]), vec2(79.0, 50.0), 1e-2);
        assert_eq!((game.at(heroes[1]), game.reports()), (vec2(30.0, 0.0), (1, 0)));
    });
}

#[test]
fn dash_ends_at_a_wall_or_a_crate_and_slides_along_one_that_it_grazes() {
    let grazed = vec2(42.0, 200.0 * Dir2::NORTH_EAST.y);
    let cases =
        [(false, Vec2::X, vec2(42.0, 0.0)), (true, Vec2::X, vec2(42.0, 0.0)), (false, Vec2::ONE, grazed)];
    for_each(cases, |game, (is_crate, direction, end)| {
        game.listen::<DashEnded>();
        let wall = game.wall([50.0, 51.0], [-500.0, 500.0]);
        if is_crate {
            game.insert(wall, Velocity::default());
        }
        let hero = game.spawn((eight(120.0), circle(8)));
        game.order(hero).dash(direction, 200.0, 0.5);
        game.run(0.2);
        assert_eq!(game.order(hero).is_dashing(), end == grazed);
        game.run(0.5);
        assert_near(game.at(hero), end, TOLERANCE);
        assert_eq!(dashes(game), [end != grazed]);
    });
}

#[test]
fn either_can_be_cancelled_and_the_game_is_told_once() {
    at_each_rate(|game| {
        game.listen::<DashEnded>();
        game.listen::<KnockbackEnded>();
        let hero = game.spawn(eight(120.0));
        game.order(hero).dash(Vec2::X, 120.0, 1.0);
        game.order(hero).knock_back(vec2(0.0, 80.0), 1.0);
        game.run(0.5);
        for _ in 0..3 {
            game.order(hero).cancel_dash();
            game.order(hero).cancel_knockback();
            game.run(0.5);
        }
        assert_near(game.at(hero), vec2(60.0, 30.0), 1e-2);
        assert_eq!((dashes(game), game.heard::<KnockbackEnded>().len()), (vec![true], 1));
    });
}

#[test]
fn recoil_leaves_the_player_in_control_and_a_knockback_does_not() {
    at_each_rate(|game| {
        let heroes = [(); 2].map(|()| game.spawn(steering(eight(100.0), 1.0, 0.0)));
        game.order(heroes[0]).recoil(vec2(0.0, 200.0), 0.4);
        game.order(heroes[1]).knock_back(vec2(0.0, 200.0), 0.4);
        game.run(1.0);
        assert_near(game.at(heroes[0]), vec2(100.0, 40.0), 1e-2);
        assert_near(game.at(heroes[1]), vec2(60.0, 40.0), 1e-2);
    });
}

#[test]
fn knockbacks_add_up_to_the_sum_of_each_alone() {
    let cases = [
        vec![(vec2(1000.0, 0.0), 0.1), (vec2(0.0, 20.0), 1.0)],
        vec![(vec2(0.0, 20.0), 1.0), (vec2(1000.0, 0.0), 0.1)],
        vec![
            (vec2(300.0, 7.0), 0.25),
            (vec2(-300.0, -7.0), 0.6),
            (vec2(5.0, 90.0), 0.25),
            (Vec2::ONE, 0.001),
        ],
    ];
    for delay in [0, 2] {
        for_each(cases.clone(), |game, blows| {
            game.listen::<KnockbackEnded>();
            let hero = game.spawn(eight(100.0));
            for &(velocity, seconds) in &blows {
                game.order(hero).knock_back(velocity, seconds);
                game.steps(delay);
            }
            game.run(1.2);
            assert_near(
                game.at(hero),
                blows.iter().map(|(velocity, seconds)| velocity * seconds / 2.0).sum(),
                1e-2,
            );
            assert_eq!(game.heard::<KnockbackEnded>().len(), 1);
        });
    }
}

#[test]
fn bouncing_walker_that_is_knocked_into_a_wall_hits_it_once_and_flies_back() {
    for_each(
        [(vec2(600.0, 0.0), 0.4), (vec2(900.0, 300.0), 0.25), (vec2(150.0, -40.0), 1.0)],
        |game, (velocity, seconds)| {
            game.listen::<Hit>();
            game.wall([32.0, 48.0], [-500.0, 500.0]);
            let hero = game.spawn((eight(100.0), circle(8).with_response(Response::Bounce(1.0))));
            game.order(hero).knock_back(velocity, seconds);
            game.run(1.2);
            let thrown = velocity * seconds / 2.0;
            assert_near(game.at(hero), vec2(48.0 - thrown.x, thrown.y), 0.1);
            assert_eq!(game.heard::<Hit>().iter().filter(|hit| hit.entity == hero).count(), 1);
        },
    );
}

#[test]
fn bad_dash_gets_one_warning_and_one_with_no_direction_does_nothing() {
    let nan = f32::NAN;
    for (x, distance, seconds) in
        [(nan, 9.0, 1.0), (1.0, nan, 1.0), (1.0, -9.0, 1.0), (1.0, 9.0, 0.0), (1.0, 9.0, f32::INFINITY)]
    {
        let mut rig = Rig::default();
        let hero = rig.spawn(eight(60.0));
        assert_one_warning(&mut rig, hero, |rig| rig.order(hero).dash(vec2(x, 0.0), distance, seconds));
        rig.order(hero).dash(Vec2::ZERO, 9.0, 1.0);
        rig.update();
        assert!(rig.at(hero) == Vec2::ZERO && rig.order(hero).is_idle());
    }
}
