//! Living with the rest of Bevy: rollback, scenes, the order of systems, and changes that come from elsewhere.

mod changes;
mod game;
mod order;
mod rollback;
mod scenes;
mod snapshot;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_topdown::prelude::*;

use crate::stage::app_with;

/// An app that steps 60 times a second on this thread, past its first frame, which takes no time.
fn app_that(prepare: impl FnOnce(&mut App)) -> App {
    let mut app = app_with(TopDownPlugins::default());
    prepare(&mut app);
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.update();
    app
}

fn app() -> App {
    app_that(|_| {})
}

fn steps(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

fn placed(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn at(app: &App, entity: Entity) -> Vec2 {
    app.world().get::<Transform>(entity).unwrap().translation.xy()
}
