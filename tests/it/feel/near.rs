//! Asking what is near, and whether a step would get past.

use super::*;
use crate::{dice::Dice, stage::segment};

fn distance_to_box(point: Vec2, transform: &Transform, half: Vec2) -> f32 {
    let local = (transform.rotation.inverse() * (point.extend(0.0) - transform.translation)).xy();
    (local.abs() - half).max(Vec2::ZERO).length()
}

#[test]
fn nearest_and_within_agree_with_measuring_every_collider() {
    for_each([3, 40, 700], |game, count| {
        let mut dice = Dice::new(count);
        let all: Vec<_> = (0..count)
            .map(|index| {
                let half = dice.within(if index % 50 == 1 { 200.0 } else { 9.0 }).abs() + 1.0;
                let (size, radius) = if index % 3 == 0 { (Vec2::ZERO, half.x) } else { (half, 0.0) };
                let collider = if radius > 0.0 { circle(radius) } else { rect(2.0 * half.x, 2.0 * half.y) };
                let pose = Transform::from_translation(dice.within(800.0).extend(0.0));
                let layer = 1 << u32::from(index % 7 == 2);
                let velocity = Velocity(dice.within(90.0) * (index % 2) as f32);
                let pose = pose.with_rotation(Quat::from_rotation_z(dice.angle()));
                (game.spawn((pose, collider.with_layers(layer, 0), velocity)), layer, size, radius)
            })
            .collect();
        game.steps(3);
        for _ in 0..60 {
            let point = dice.within(1.0) * dice.pick(&[800.0, 800.0, 5000.0]);
            let (reach, layers) = (dice.pick(&[0.0, 30.0, 250.0, f32::INFINITY]), dice.pick(&[2, 3]));
            let mut expected: Vec<_> = all
                .iter()
                .filter(|it| it.1 & layers != 0)
                .map(|&(entity, _, half, radius)| {
                    (entity, (distance_to_box(point, game.get(entity), half) - radius).max(0.0))
                })
                .filter(|it| it.1 <= reach)
                .collect();
            expected.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (nearest, found) = game.ask(move |query| {
                let (filter, mut found) = (CastFilter::default().with_layers(layers), Vec::new());
                query.within(WorldPos(point), reach, &filter, &mut found);
                (query.nearest(WorldPos(point), reach, &filter), found)
            });
            assert_eq!((nearest.as_ref(), found.len()), (found.first(), expected.len()));
            for (hit, (_, distance)) in found.iter().zip(&expected) {
                let own = expected.iter().find(|it| it.0 == hit.entity).unwrap().1;
                assert!(
                    (hit.distance - distance).abs().max((hit.distance - own).abs()) < 1e-2,
                    "{hit:?}, {own}"
                );
            }
        }
    });
}

#[test]
fn nearest_point_lies_on_the_outline_and_a_tie_goes_to_the_first_spawned() {
    let game = &mut Game::new(60.0);
    let ell = || crate::stage::polygon([(0, 0), (100, 0), (100, 40), (40, 40), (40, 100), (0, 100)]);
    let first = game.spawn(ell());
    game.spawn(ell());
    game.update();
    for (from, to) in
        [(vec2(70.0, 50.0), vec2(70.0, 40.0)), (vec2(-3.0, -4.0), Vec2::ZERO), (Vec2::ONE, Vec2::ONE)]
    {
        let hit = game.ask(move |query| query.nearest(WorldPos(from), 20.0, &default())).unwrap();
        assert_eq!(hit.entity, first);
        assert_near(hit.point.0, to, 1e-4);
        assert_near(hit.point.0 + hit.normal * hit.distance, from, 1e-4);
    }
    for (from, reach) in [(Vec2::NAN, 9.0), (Vec2::INFINITY, 9.0), (Vec2::ONE, f32::NAN), (Vec2::ONE, -1.0)] {
        assert_eq!(game.ask(move |query| query.nearest(WorldPos(from), reach, &default())), None);
    }
}

/// Asserts that a cast of 60 units ends where one step of that length does. Says whether either was stopped.
fn cast_and_step(game: &mut Game, mover: SweptCollider, from: Vec2, way: Dir2) -> bool {
    game.update();
    let shape = mover.shape().clone();
    let filter = CastFilter::default().with_one_way();
    let hit =
        game.ask(move |query| query.cast_shape(&shape, WorldPos(from), Rot2::IDENTITY, way, 60.0, &filter));
    let velocity = Velocity(way * 60.0 * game.hz);
    let mover = game.spawn((placed(from.x, from.y), mover.with_response(Response::Stop), velocity));
    game.update();
    assert_near(game.at(mover), from + way * hit.map_or(60.0, |hit| hit.distance), 2.0 * TOLERANCE);
    game.world_mut().despawn(mover);
    hit.is_some()
}

#[test]
fn shape_cast_agrees_with_the_step_on_what_it_grazes() {
    for_each([rect(32, 32), segment((-16, -16), (16, -16))], |game, tile| {
        game.spawn((placed(0.0, 32.0), tile));
        for x in [-28.0, -28.01, -50.0] {
            for mover in [rect(24, 24), circle(12)] {
                let stopped = [3.9, 4.0, 4.02, 4.039, 4.041, 4.045, 4.06, 5.0]
                    .map(|y| cast_and_step(game, mover.clone(), vec2(x, y), Dir2::X));
                assert_eq!((stopped[2], stopped[6]), (false, true));
            }
            cast_and_step(game, rect(24, 24), vec2(x, 4.04), Dir2::X);
        }
    });
}

#[test]
fn shape_cast_agrees_with_the_step_on_a_one_way_wall_if_asked() {
    for_each([rect(8, 8), circle(4), crate::stage::point()], |game, mover| {
        game.spawn(rect(100, 10).one_way(Dir2::Y));
        for (from, way, stops) in [
            (vec2(0.0, 30.0), Dir2::NEG_Y, true),
            (vec2(-20.0, 30.0), Dir2::SOUTH_EAST, true),
            (vec2(0.0, -30.0), Dir2::Y, false),
            (vec2(-80.0, 0.0), Dir2::X, false),
            (vec2(0.0, 0.0), Dir2::NEG_Y, false),
        ] {
            assert_eq!(cast_and_step(game, mover.clone(), from, way), stops, "from {from}");
        }
        assert!(
            game.ask(|query| query.cast_ray(WorldPos::new(0.0, -30.0), Dir2::Y, 60.0, &default())).is_some()
        );
    });
}
