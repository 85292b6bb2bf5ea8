//! An app with walls and walkers, which notes who arrives and who is blocked.

use std::time::Duration;

use bevy::{
    ecs::{schedule::SingleThreadedExecutor, system::RunSystemOnce},
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_topdown::prelude::*;

use crate::stage::{Xy, app_with, rect};

pub const SPEED: f32 = 120.0;

#[derive(Deref, DerefMut)]
pub struct Town {
    #[deref]
    app: App,
    hz: f32,
}

/// Each walker that has been told, and whether it had arrived.
#[derive(Resource, Default)]
struct News(Vec<(Entity, bool)>);

impl Default for Town {
    fn default() -> Self {
        Self::at_hz(60.0)
    }
}

pub fn sets() -> [Directions; 3] {
    [Directions::any(), Directions::eight(), Directions::four()]
}

impl Town {
    pub fn at_hz(hz: f32) -> Self {
        let mut app = app_with(TopDownPlugins::default());
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(1.0 / hz)))
            .init_resource::<News>()
            .add_observer(|it: On<Arrived>, mut news: ResMut<News>| news.0.push((it.entity, true)))
            .add_observer(|it: On<Blocked>, mut news: ResMut<News>| news.0.push((it.entity, false)));
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        app.update();
        Self { app, hz }
    }

    pub fn put(&mut self, at: impl Xy, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn((Transform::from_translation(at.xy().extend(0.0)), bundle)).id()
    }

    /// A wall along x = 0, from y = -1,000 to 1,000, with a gap round `y`.
    pub fn wall_with_gap(&mut self, y: f32, width: f32) {
        for side in [-1.0, 1.0] {
            self.put((0, y + side * (500.0 + width / 2.0)), rect(16, 1000));
        }
    }

    /// Four walls round a square floor.
    pub fn room(&mut self, centre: impl Xy, side: f32) -> [Entity; 4] {
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| {
            let size = 8.0 * way.abs() + (side + 16.0) * way.perp().abs();
            self.put(centre.xy() + way * (side / 2.0 + 4.0), rect(size.x, size.y))
        })
    }

    pub fn walker(&mut self, at: impl Xy, directions: &Directions, with: impl Bundle) -> Entity {
        self.put(at, (QuantizedMovement::new(directions.clone(), SPEED), with))
    }

    pub fn order(&mut self, walker: Entity) -> Mut<'_, QuantizedMovement> {
        self.world_mut().get_mut(walker).unwrap()
    }

    pub fn send(&mut self, walker: Entity, to: impl Xy) {
        self.order(walker).go_to(WorldPos(to.xy()));
    }

    pub fn at(&self, entity: Entity) -> Vec2 {
        self.world().get::<Transform>(entity).unwrap().translation.xy()
    }

    /// How often a walker has arrived, and how often it has been blocked.
    pub fn news(&self, walker: Entity) -> (usize, usize) {
        let count = |news| self.world().resource::<News>().0.iter().filter(|&&it| it == news).count();
        (count((walker, true)), count((walker, false)))
    }

    pub fn wait(&mut self, seconds: f32) {
        self.wait_for(seconds, |_| false);
    }

    /// Steps until `done`, and gives the seconds that took.
    pub fn wait_for(&mut self, most: f32, mut done: impl FnMut(&mut Self) -> bool) -> Option<f32> {
        let steps = (1..=(most * self.hz).ceil() as u32).find(|_| {
            self.update();
            done(self)
        });
        steps.map(|steps| steps as f32 / self.hz)
    }

    /// Steps until no walker of these has an order, and gives the seconds that took.
    #[track_caller]
    pub fn finish(&mut self, walkers: &[Entity], most: f32) -> f32 {
        let is_idle = |town: &Self, walker| town.world().get::<QuantizedMovement>(walker).unwrap().is_idle();
        let Some(seconds) = self.wait_for(most, |town| walkers.iter().all(|&it| is_idle(town, it))) else {
            let places: Vec<_> =
                walkers.iter().filter(|&&it| !is_idle(self, it)).map(|&it| self.at(it)).collect();
            panic!("still under way at {places:?}");
        };
        seconds
    }

    /// The route among the walls as they are after a step.
    pub fn route(&mut self, body: &SweptCollider, set: &Directions, from: impl Xy, to: impl Xy) -> Route {
        let (body, set, ends) = (body.clone(), set.clone(), [from.xy(), to.xy()].map(WorldPos));
        self.update();
        let ask = move |mut routes: RouteQuery| routes.find(&body, &set, ends[0], ends[1]);
        self.world_mut().run_system_once(ask).unwrap()
    }
}

pub fn end(route: &Route) -> Vec2 {
    route.corners().last().unwrap().0
}
