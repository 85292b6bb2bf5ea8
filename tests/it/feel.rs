//! Doorways, dashes, belts, tiles, whole pixels, zones and what is near, each at several rates of stepping.

mod carrying;
mod doorways;
mod facing;
mod near;
mod pixels;
mod throwing;
mod tiles;
mod zones;

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_topdown::prelude::*;

pub use crate::{
    motion::rig::{Rig, assert_degrees, assert_near, assert_one_warning, eight, going, placed},
    stage::{TOLERANCE, circle, rect},
};

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    pub rig: Rig,
    pub hz: f32,
}

#[derive(Resource)]
struct Heard<M>(Vec<M>);

/// Plays a scene at 30, 60 and 144 steps a second.
pub fn at_each_rate(scene: impl Fn(&mut Game)) {
    for hz in [30.0, 60.0, 144.0] {
        println!("at {hz} steps a second");
        scene(&mut Game::new(hz));
    }
}

/// The same, for each of some cases.
pub fn for_each<T: Clone + core::fmt::Debug>(
    cases: impl IntoIterator<Item = T>,
    scene: impl Fn(&mut Game, T),
) {
    for case in cases {
        println!("with {case:?}");
        at_each_rate(|game| scene(game, case.clone()));
    }
}

impl Game {
    pub fn new(hz: f32) -> Self {
        Self { rig: Rig::default().at_hz(hz.into()), hz }
    }

    pub fn count(&self, seconds: f32) -> usize {
        (seconds * self.hz).round() as usize
    }

    pub fn run(&mut self, seconds: f32) {
        let count = self.count(seconds);
        self.steps(count);
    }

    /// Where an entity is now, and after each step.
    pub fn watch(&mut self, entity: Entity, seconds: f32) -> Vec<Vec2> {
        let (start, count) = (self.get::<Transform>(entity).translation.xy(), self.count(seconds));
        [vec![start], self.track(entity, count)].concat()
    }

    pub fn wall(&mut self, [left, right]: [f32; 2], [bottom, top]: [f32; 2]) -> Entity {
        self.spawn((placed(left.midpoint(right), bottom.midpoint(top)), rect(right - left, top - bottom)))
    }

    /// Keeps every message of a kind from now on.
    pub fn listen<M: Message + Clone>(&mut self) {
        self.insert_resource(Heard::<M>(Vec::new()));
        self.add_systems(Last, |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(messages.read().cloned());
        });
    }

    pub fn heard<M: Message>(&self) -> &[M] {
        &self.world().resource::<Heard<M>>().0
    }

    pub fn ask<T: Send + 'static>(&mut self, ask: impl Fn(&SweptQuery) -> T + Send + Sync + 'static) -> T {
        self.world_mut().run_system_once(move |query: SweptQuery| ask(&query)).unwrap()
    }

    /// The greatest speed along a track.
    pub fn top_speed(&self, track: &[Vec2]) -> f32 {
        track.windows(2).map(|step| step[0].distance(step[1]) * self.hz).fold(0.0, f32::max)
    }
}

pub fn steering(mut movement: QuantizedMovement, x: f32, y: f32) -> QuantizedMovement {
    movement.steer(vec2(x, y));
    movement
}
