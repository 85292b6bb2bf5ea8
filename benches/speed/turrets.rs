//! Turrets that each seek the nearest of many enemies.

use std::hint::black_box;

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    engines::{collider, ours},
    scene::{Rng, Scene},
};

const TURRETS: usize = 1_000;

/// The enemies are the 10,000 movers of `bullets`, so the control is a frame of that scene.
pub fn start(loaded: bool, seed: u64) -> App {
    let (scene, mut rng) = (Scene::named("bullets", seed), Rng(!seed));
    let enemies = CastFilter::default().with_layers(collider(&scene, &scene.movers[0]).member());
    let turrets: Vec<_> =
        (0..if loaded { TURRETS } else { 0 }).map(|_| WorldPos(rng.within(scene.half))).collect();
    let mut app = ours(&scene).app;
    app.add_systems(Update, move |query: SweptQuery| {
        for &turret in &turrets {
            black_box(query.nearest(turret, f32::INFINITY, &enemies));
        }
    });
    app
}
