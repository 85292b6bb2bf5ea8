//! Floors of many pieces are as smooth as one slab, whatever slides over them.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{Dice, ensure, for_seeds},
    stage::*,
};

/// Lays a random kind of floor from x = 0 to 192, on one side of a height.
fn lay_floor(s: &mut Stage, dice: &mut Dice, height: f32, side: f32) -> Vec<Entity> {
    let (size, kind) = (dice.pick(&[2.0, 16.0, 16.0]), dice.below(4));
    let (near, far) = ([(0.0, 0.0), (size, 0.0)], [(size, side * size), (0.0, side * size)]);
    let pieces = match kind {
        0 => vec![polygon([near, far].concat())],
        1 => vec![polygon([near[0], near[1], far[0]]), polygon([near[0], far[0], far[1]])],
        2 => vec![polygon([near[0], near[1], (size, side * 0.2), (0.0, side * 0.2)])],
        _ => vec![segment(near[0], near[1])],
    };
    let xs = (0..(192.0 / size) as u8).map(|i| size * f32::from(i));
    let laid = xs.flat_map(|x| pieces.iter().map(move |piece| (x, piece.clone())));
    laid.map(|(x, piece)| s.put((x, height), piece)).collect()
}

/// A random shape, or a needle, and how far it reaches down and up.
fn walker(dice: &mut Dice, shape: fn(&mut Dice, f32) -> Shape) -> (SweptCollider, [f32; 2]) {
    let lean = dice.range(-6.0, 6.0);
    let needle = polygon([(0.0, -8.0), (lean + 1.0, 8.0), (lean - 1.0, 8.0)]);
    let collider = if dice.one_in(3) { needle } else { SweptCollider::new(shape(dice, 8.0)) };
    let shape = collider.shape();
    let reach = |way: f32| shape.vertices().iter().map(|vertex| way * vertex.y).fold(f32::MIN, f32::max);
    let reaches = [-1.0, 1.0].map(|way| reach(way) + shape.radius());
    (collider, reaches)
}

/// Presses a body on the floor, from grazing to steep, and checks that it loses no pace along it.
fn keeps_its_pace(s: &mut Stage, dice: &mut Dice, hero: Entity, turn: f32) -> Result<(), String> {
    let (pace, fall) = (dice.range(0.5, 5.0), dice.pick(&[0.015, 0.3, 2.0, 15.0]));
    s.step();
    let start = s.at(hero).x;
    s.set_velocity(hero, (60.0 * pace, 0));
    for step in 1..=30_u8 {
        let velocity = s.velocity(hero);
        s.set_velocity(hero, (velocity.x, velocity.y.min(60.0) - 60.0 * fall));
        s.turn(hero, turn);
        s.step();
        let lost = start + pace * f32::from(step) - s.at(hero).x;
        ensure!(lost.abs() <= 5.0 * s.slack(), "lost {lost} by step {step}, {}", s.place);
    }
    Ok(())
}

#[test]
fn nothing_snags_on_a_floor_of_walls() {
    for_seeds(300, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        lay_floor(s, dice, 0.0, -1.0);
        let (collider, [depth, _]) = walker(dice, Dice::shape);
        let response = dice.pick(&[Slide, Slide, Push, Bounce(0.5), Bounce(1.0)]);
        let hero = s.put((dice.range(16.0, 24.0), depth + 0.1), collider.with_response(response));
        let turn = if response == Slide { dice.pick(&[0.0, 1.5, -17.0]) } else { 0.0 };
        keeps_its_pace(s, dice, hero, turn)
    });
}

#[test]
fn nothing_snags_on_a_floor_of_movers() {
    for_seeds(100, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        for piece in lay_floor(s, dice, 0.0, -1.0) {
            s.set_velocity(piece, (0, 0));
        }
        let (collider, [depth, _]) = walker(dice, Dice::solid_shape);
        let hero = s.put((dice.range(16.0, 24.0), depth + 0.1), collider);
        s.step();
        let (start, by) = (s.at(hero).x, (dice.range(0.5, 5.0), -dice.pick(&[0.015, 0.3, 2.0, 15.0])));
        s.drive(hero, by, 30);
        let lost = start + 30.0 * by.0 - s.at(hero).x;
        // Being eased off the corner of a mover shifts it a little, either way.
        ensure!(lost.abs() <= 12.0 * s.slack(), "lost {lost}, {}", s.place);
        Ok(())
    });
}

#[test]
fn any_solid_goes_down_any_corridor_that_fits_exactly() {
    for_seeds(100, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (collider, [down, up]) = walker(dice, Dice::solid_shape);
        let _sides = (lay_floor(s, dice, -down, -1.0), lay_floor(s, dice, up, 1.0));
        let hero = s.put((-20, 0), collider);
        s.drive(hero, (5, 0), 8);
        let by = (dice.range(0.5, 5.0), dice.range(-4.0, 4.0));
        s.drive(hero, by, 30);
        let lost = 20.0 + 30.0 * by.0 - s.at(hero).x;
        ensure!(lost.abs() <= 10.0 * s.slack(), "lost {lost}, {}", s.place);
        Ok(())
    });
}

#[test]
fn end_of_a_segment_does_not_slip_between_the_pieces_of_a_concave_mover() {
    // However this is cut up, a seam runs from the notch to the vertex below it.
    let chevron = polygon([(0, 0), (8, 8), (8, 16), (0, 8), (-8, 16), (-8, 8)]);
    for (from, by, rest) in [(-40, 9, -8), (120, -9, 100)] {
        both_ways(|s| {
            s.put((0, 0), segment((0, 0), (0, 100)));
            let hero = s.put((0, from), chevron.clone().with_response(Stop));
            s.drive(hero, (0, by), 8);
            assert_near(s.at(hero), (0, rest), 2.0 * s.slack());
        });
    }
}

#[test]
fn segments_that_are_laid_end_to_end_leave_each_other_in_peace() {
    everywhere(|s| {
        let rails: Vec<_> = (0..8).map(|i| s.launch((16 * i, 0), (0, 0), segment((0, 0), (16, 0)))).collect();
        s.steps(60);
        for (rail, i) in rails.into_iter().zip(0..) {
            assert_near(s.at(rail), (16 * i, 0), 0.001 + s.place.rounding());
        }
    });
}

#[test]
fn corner_crosses_a_seam_however_hard_it_presses() {
    for (degrees, by) in [(45.0, (1.0, -3.0)), (30.0, (2.0, -2.0)), (5.0, (0.25, -3.0)), (45.0, (-0.5, -8.0))]
    {
        everywhere(|s| {
            s.tiles(4, 0);
            // Its lowest corner comes to the seam at x = 32 exactly as a step ends.
            let corner = Vec2::from_angle(f32::to_radians(degrees)).rotate(Vec2::splat(-4.0));
            let start = Vec2::new(32.0 - 4.0 * by.0, 0.0) - corner;
            let hero = s.put(start, rect(8, 8));
            s.turn(hero, degrees);
            s.drive(hero, by, 8);
            assert_near(s.at(hero), start + Vec2::X * 8.0 * by.0, 2.0 * s.slack());
        });
    }
}

#[test]
fn corner_that_bounces_on_a_seam_bounces_on_the_floor() {
    everywhere(|s| {
        s.tiles(4, 0);
        let diamond = solids()[2].clone().with_response(Bounce(1.0));
        let diamond = s.launch((30, 10), (240, -720), diamond);
        s.step();
        s.assert_velocity(diamond, (240, 720));
    });
}

#[test]
fn box_slides_along_a_floor_that_moves() {
    everywhere(|s| {
        let floor = s.launch((0, 0), (-60, 0), Pivot);
        for i in 0..24 {
            s.attach(floor, (16 * i, -8), rect(16, 16));
        }
        let hero = s.put((8, 4), rect(8, 8));
        s.drive(hero, (2, -2), 100);
        assert_near(s.at(hero), (208, 4), 10.0 * s.slack());
    });
}

#[test]
fn tip_crosses_the_seams_of_any_floor() {
    let floors: [fn(&mut Stage); 4] = [
        |s| _ = s.tiles(2, 0),
        |s| _ = [8, 24].map(|x| s.put((x, -8), rect(16, 16).one_way(Dir2::Y))),
        |s| _ = [8, 24].map(|x| s.launch((x, -8), (0, 0), rect(16, 16))),
        |s| {
            for x in [0, 16] {
                s.put((x, 0), polygon([(0, 0), (16, 0), (16, -16)]));
                s.put((x, 0), polygon([(0, 0), (0, -16), (16, -16)]));
            }
        },
    ];
    // Half the width and the height of the tip, where it starts, and how it moves.
    let tips = [
        ((3, 16), 15.97, (1.0, -2.0)),
        ((4, 4), 13.77, (7.0, -0.1)),
        ((4, 4), 15.0, (1.0, -5.0)),
        ((8, 2), 15.91, (4.0, -1.0)),
    ];
    for floor in floors {
        for ((half, height), x, by) in tips {
            everywhere(|s| {
                floor(s);
                let hero = s.put((x, 0), polygon([(0, 0), (half, height), (-half, height)]));
                s.drive(hero, by, 2);
                s.assert_x(hero, x + 2.0 * by.0);
            });
        }
    }
}
