//! Looking far ahead must change no result.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{ensure, for_seeds},
    stage::{Place, Stage},
};

/// A collider whose settings are touched in every step is read afresh in each, and so never coasts.
#[test]
fn bullets_that_coast_fly_exactly_as_those_that_do_not() {
    for_seeds(6, |dice| {
        let origin = dice.direction() * dice.pick(&[0.0, 8_000.0, 100_000.0]);
        let mut stages = [(); 2].map(|()| Stage::new(Place { origin, ..Place::ORIGIN }));
        let (half, meets) = (dice.pick(&[250.0, 700.0]), dice.pick(&[0b01, 0b01, 0b11]));
        let mut walls = Vec::new();
        for _ in 0..150 {
            let (at, wall) = (dice.within(half), SweptCollider::new(dice.shape(25.0)));
            let wall = if dice.one_in(10) { wall.sensor() } else { wall };
            walls.push(stages.each_mut().map(|s| s.put(at, wall.clone())));
        }
        let mut bullets = Vec::new();
        for _ in 0..100 {
            let (at, velocity) = (dice.within(half), dice.within(1_500.0));
            let response = dice.pick(&[Bounce(1.0), Bounce(1.0), Bounce(0.5), Slide]);
            let bullet = SweptCollider::new(dice.shape(3.0)).with_response(response).with_layers(0b10, meets);
            bullets.push(stages.each_mut().map(|s| s.launch(at, velocity, bullet.clone())));
        }
        for step in 0..60 {
            let (wall, to) = (dice.one_in(12).then(|| dice.pick(&walls)), dice.within(half));
            let (hastened, haste) = (dice.pick(&bullets), dice.range(0.5, 4.0));
            bullets.iter().for_each(|bullet| stages[1].collider(bullet[1]).set_changed());
            let [coasting, plain] = [0, 1].map(|side| {
                let s = &mut stages[side];
                wall.iter().for_each(|wall| s.teleport(wall[side], to));
                s.entity(hastened[side]).get_mut::<Velocity>().unwrap().0 *= haste;
                s.step();
                (s.hits.len(), bullets.iter().map(|bullet| s.at(bullet[side])).collect::<Vec<_>>())
            });
            let difference = coasting.1.iter().zip(&plain.1).find(|(a, b)| a != b);
            ensure!(
                coasting == plain,
                "in step {step}: {difference:?}, after {} and {} hits",
                coasting.0,
                plain.0
            );
        }
        ensure!(stages[0].hits.len() > 100, "too little happened to tell");
        Ok(())
    });
}
