//! Nothing leaves a closed room, however that is built and whatever is in it.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{Dice, ensure, for_seeds},
    figure::Figure,
    stage::*,
};

/// The floor and the walls of a room with a jagged outline.
fn jagged_room(dice: &mut Dice) -> (Shape, Vec<SweptCollider>) {
    let (count, least) = (dice.pick(&[4_u8, 6, 12, 40]), dice.pick(&[25.0, 45.0, 49.5]));
    let corner = |i: u8| Vec2::from_angle(TAU * f32::from(i) / f32::from(count)) * dice.range(least, 50.0);
    let corners: Vec<_> = (0..count).map(corner).collect();
    let ring = [&corners[..], &corners[..1]].concat();
    let beyond = |corner: &Vec2| 90.0 * corner.normalize();
    let band = |inner: &[Vec2]| polygon(inner.iter().copied().chain(inner.iter().rev().map(beyond)));
    let half = corners.len() / 2;
    let walls = match dice.below(5) {
        0 => vec![polyline(ring)],
        1 => ring.windows(2).map(|ends| segment(ends[0], ends[1])).collect(),
        2 => ring.windows(2).map(band).collect(),
        3 => vec![band(&ring[..=half]), band(&ring[half..])],
        _ => ring.windows(2).map(|ends| polygon([ends[0], ends[1], beyond(&(ends[0] + ends[1]))])).collect(),
    };
    (Shape::polygon(corners).unwrap(), walls)
}

/// Drives two random things about in a room, which pushes them if it turns.
fn stay_inside(dice: &mut Dice, spin: f32, steps: u8) -> Result<(), String> {
    let s = &mut Stage::new(Place::random(dice));
    let ((floor, walls), room) = (jagged_room(dice), s.put((0, 0), Pivot));
    s.give_velocity_if(spin != 0.0, room);
    walls.into_iter().for_each(|wall| _ = s.attach(room, (0, 0), wall.with_response(Push)));
    let mut hero = |x: i32| {
        let reach = dice.pick(&[0.03, 0.2, 1.0, 4.0]);
        let needle =
            Shape::polygon([(reach, 0.0), (-reach, 0.1 * reach), (-reach, -0.1 * reach)].map(Vec2::from));
        let arm = reach * dice.direction();
        let shapes = [Shape::point(), Shape::segment(-arm, arm), needle.unwrap(), dice.solid_shape(reach)];
        let collider = SweptCollider::new(shapes[dice.below(4)].clone());
        let response = dice.pick(&[Slide, Slide, Slide, Push, Bounce(0.0), Bounce(0.7)]);
        (s.put((x, 0), collider.with_response(response)), dice.pick(&[0.0, 0.0, 11.0]))
    };
    let (heroes, mut by) = ([hero(-5), hero(5)], Vec2::ZERO);
    for step in 0..steps {
        if step % 10 == 0 {
            by = dice.pick(&[3.0, 15.0, 200.0]) * dice.direction();
        }
        for (hero, turn) in heroes {
            s.turn(hero, turn);
            s.move_by(hero, by);
        }
        if spin != 0.0 {
            s.turn(room, spin);
        }
        s.step();
        let floor = Figure::new(&floor, s.at(room).as_dvec2(), s.degrees(room).to_radians().into());
        for at in heroes.map(|(hero, _)| s.at(hero)) {
            let outside = floor.gap(&Figure::point(at));
            ensure!(
                outside <= (8.0 * s.slack()).into(),
                "{outside} outside at {at} in step {step}, {}",
                s.place
            );
        }
    }
    Ok(())
}

#[test]
fn nothing_leaves_a_jagged_room() {
    for_seeds(300, |dice| stay_inside(dice, 0.0, 40));
}

#[test]
fn nothing_leaves_a_jagged_room_that_turns() {
    for_seeds(60, |dice| {
        let spin = dice.pick(&[1.0, -3.0, 8.0]);
        stay_inside(dice, spin, 20)
    });
}
