//! What it takes to run a scene, and the two engines that need nothing but Bevy.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_topdown::prelude::*;

use super::{
    judge::Reading,
    scene::{DT, Form, Mover, Scene, Wall, chase_velocity},
};

pub trait Engine {
    fn step(&mut self);
    /// Each mover, in the scene's order.
    fn movers(&self) -> Vec<Reading>;
}

/// A headless app and its movers. A step is a whole `App::update`.
pub struct InBevy {
    pub app: App,
    pub movers: Vec<Entity>,
}

impl Engine for InBevy {
    fn step(&mut self) {
        self.app.update();
    }

    fn movers(&self) -> Vec<Reading> {
        let read =
            |mover: EntityRef| Some((mover.get::<Transform>()?.translation.xy(), mover.get::<Velocity>()?.0));
        self.movers.iter().filter_map(|&mover| read(self.app.world().entity(mover))).collect()
    }
}

pub fn headless() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
    app
}

pub fn placed(at: Vec2) -> Transform {
    Transform::from_translation(at.extend(0.0))
}

pub fn polygon(outline: &[Vec2]) -> Shape {
    Shape::polygon(outline.iter().copied()).expect("the scenes hold only simple outlines")
}

pub fn wall(wall: &Wall) -> (Transform, SweptCollider) {
    (placed(wall.at), SweptCollider::new(polygon(&wall.outline)))
}

/// Each mover gets a shape of its own, which costs more than the clones that most games would use.
pub fn collider(scene: &Scene, mover: &Mover) -> SweptCollider {
    let shape = match &mover.form {
        Form::Polygon(outline) => polygon(outline),
        Form::Circle(radius) => Shape::circle(*radius),
    };
    SweptCollider::new(shape)
        .with_response(if scene.chase { Response::Slide } else { Response::Bounce(1.0) })
        .with_layers(0b10, if scene.mutual { 0b11 } else { 0b01 })
}

pub fn moving(mover: &Mover) -> (Transform, Velocity) {
    (placed(mover.at), Velocity(mover.velocity))
}

/// This crate, with every plugin. The step that spawns the scene, in which no time passes, is taken here.
pub fn ours(scene: &Scene) -> InBevy {
    let mut app = headless();
    app.add_plugins(TopDownPlugins::default());
    if scene.chase {
        app.add_systems(Update, |mut movers: Query<(&Transform, &mut Velocity)>| {
            for (transform, mut velocity) in &mut movers {
                velocity.0 = chase_velocity(transform.translation.xy());
            }
        });
    }
    app.finish();
    let world = app.world_mut();
    world.spawn_batch(scene.walls.iter().map(wall));
    let movers = world.spawn_batch(scene.movers.iter().map(|m| (moving(m), collider(scene, m)))).collect();
    app.update();
    InBevy { app, movers }
}

/// The floor: Bevy moves the same entities and tests nothing.
pub fn bare(scene: &Scene) -> InBevy {
    let mut app = headless();
    app.add_systems(Update, |mut movers: Query<(&mut Transform, &Velocity)>| {
        for (mut transform, velocity) in &mut movers {
            transform.translation += (velocity.0 * DT).extend(0.0);
        }
    });
    app.finish();
    let world = app.world_mut();
    world.spawn_batch(scene.walls.iter().map(|wall| placed(wall.at)));
    let movers = world.spawn_batch(scene.movers.iter().map(moving)).collect();
    app.update();
    InBevy { app, movers }
}
