//! A real `App` in which one scene is played at several places, angles and scales.
//!
//! A test speaks in the scene's own coordinates, in pixels. Every step also checks what must hold of any step.

mod ledger;
mod place;
mod props;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

use bevy::{
    ecs::{schedule::SingleThreadedExecutor, system::RunSystemOnce},
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_topdown::{SweptQuery, prelude::*};
pub use ledger::Ledger;
pub use place::Place;
pub use props::*;

pub use crate::xy::Xy;

pub const DT: f32 = 1.0 / 60.0;
pub const TOLERANCE: f32 = 0.05;

/// Plays a scene at every place.
pub fn everywhere(scene: impl Fn(&mut Stage)) {
    play(Place::all().map(|place| (place, false)), &scene);
}

/// Plays a scene at every place twice: [`Stage::move_by`] sets a `Velocity`, and then it writes the `Transform`.
pub fn both_ways(scene: impl Fn(&mut Stage)) {
    play(Place::all().flat_map(|place| [(place, false), (place, true)]), &scene);
}

/// Plays a costly scene at the origin, far away, and in metres.
pub fn here_and_there(scene: impl Fn(&mut Stage)) {
    play(Place::all().take(3).map(|place| (place, false)), &scene);
}

fn play(showings: impl Iterator<Item = (Place, bool)>, scene: &dyn Fn(&mut Stage)) {
    let fails = |&(place, writes_transforms): &(Place, bool)| {
        let mut stage = Stage { writes_transforms, ..Stage::new(place) };
        catch_unwind(AssertUnwindSafe(|| scene(&mut stage))).is_err()
    };
    let name =
        |(place, writes): (Place, bool)| format!("{place}{}", if writes { ", by Transform" } else { "" });
    let failed: Vec<_> = showings.filter(fails).map(name).collect();
    assert!(failed.is_empty(), "failed, in the order of the messages above: {failed:#?}");
}

/// An app that steps 60 times a second, with Bevy's usual executors.
pub fn app_with(plugins: TopDownPlugins) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, plugins))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
    app
}

pub struct Stage {
    pub app: App,
    pub place: Place,
    /// The messages since [`Stage::forget`], in the scene's coordinates.
    pub hits: Vec<Hit>,
    pub partings: Vec<Parted>,
    pub crushed: Vec<Entity>,
    ledger: Ledger,
    writes_transforms: bool,
    orders: Vec<(Entity, Vec2)>,
    has_newcomers: bool,
}

impl Default for Stage {
    fn default() -> Self {
        Self::new(Place::ORIGIN)
    }
}

impl Stage {
    pub fn new(place: Place) -> Self {
        Self::with(place, TopDownPlugins::default())
    }

    pub fn with(place: Place, plugins: TopDownPlugins) -> Self {
        let mut app = app_with(plugins);
        app.insert_resource(Tolerance::for_pixels_per_unit(1.0 / place.unit))
            .insert_resource(Time::<Fixed>::from_duration(Duration::from_secs_f32(DT)));
        // Quicker for small scenes, and it keeps a test's warnings on its own thread.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        app.finish();
        // No time passes in the first update.
        app.update();
        let (hits, partings, crushed, ledger, orders) = default();
        Self {
            app,
            place,
            hits,
            partings,
            crushed,
            ledger,
            orders,
            writes_transforms: false,
            has_newcomers: false,
        }
    }

    /// Spawns something with no `Velocity`.
    pub fn put(&mut self, at: impl Xy, prop: impl Prop) -> Entity {
        let transform = self.place.transform(at.xy(), 0.0);
        self.spawn(transform, prop)
    }

    pub fn launch(&mut self, at: impl Xy, velocity: impl Xy, prop: impl Prop) -> Entity {
        let entity = self.put(at, prop);
        self.set_velocity(entity, velocity);
        entity
    }

    /// Spawns a child, at a position relative to its parent.
    pub fn attach(&mut self, parent: Entity, local: impl Xy, prop: impl Prop) -> Entity {
        let child = self.spawn(Transform::from_translation((local.xy() * self.place.unit).extend(0.0)), prop);
        self.entity(child).insert(ChildOf(parent)).id()
    }

    fn spawn(&mut self, transform: Transform, prop: impl Prop) -> Entity {
        self.has_newcomers = true;
        let mut entity = self.app.world_mut().spawn((transform, GlobalTransform::from(transform)));
        if let Some(mut collider) = prop.collider() {
            collider.set_shape(self.place.shape(collider.shape()));
            entity.insert(collider);
        }
        entity.id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn transform(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn collider(&mut self, entity: Entity) -> Mut<'_, SweptCollider> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn reshape(&mut self, entity: Entity, like: SweptCollider) {
        let shape = self.place.shape(like.shape());
        self.collider(entity).set_shape(shape);
    }

    pub fn set_velocity(&mut self, entity: Entity, velocity: impl Xy) {
        let velocity = Velocity(self.place.offset(velocity.xy()));
        match self.app.world_mut().get_mut::<Velocity>(entity) {
            Some(mut old) => *old = velocity,
            None => _ = self.entity(entity).insert(velocity),
        }
    }

    /// Makes an entity a body at rest, or leaves it as it is.
    pub fn give_velocity_if(&mut self, condition: bool, entity: Entity) {
        if condition {
            self.set_velocity(entity, Vec2::ZERO);
        }
    }

    /// Writes the `Transform` of an entity with no parent.
    pub fn set_position(&mut self, entity: Entity, at: impl Xy) {
        self.transform(entity).translation = self.place.position(at.xy()).0.extend(0.0);
    }

    pub fn teleport(&mut self, entity: Entity, to: impl Xy) {
        self.set_position(entity, to);
        self.entity(entity).insert(Teleport);
    }

    pub fn turn(&mut self, entity: Entity, degrees: f32) {
        let rotation = &mut self.transform(entity).into_inner().rotation;
        *rotation = (Quat::from_rotation_z(degrees.to_radians()) * *rotation).normalize();
    }

    pub fn set_scale(&mut self, entity: Entity, scale: impl Xy) {
        self.transform(entity).scale = scale.xy().extend(1.0);
    }

    /// Orders a motion for the next step alone.
    pub fn move_by(&mut self, entity: Entity, by: impl Xy) {
        self.orders.push((entity, by.xy()));
    }

    pub fn step(&mut self) {
        let orders = std::mem::take(&mut self.orders);
        if !self.writes_transforms {
            orders.iter().for_each(|&(entity, by)| self.set_velocity(entity, by / DT));
            self.update();
            for (entity, _) in orders {
                if let Some(mut velocity) = self.app.world_mut().get_mut::<Velocity>(entity) {
                    velocity.0 = Vec2::ZERO;
                }
            }
            return;
        }
        // A write before a collider's first step would only change where it starts.
        if self.has_newcomers && !orders.is_empty() {
            self.step_in_no_time();
        }
        for (entity, by) in orders {
            let by = self.place.offset(by).extend(0.0);
            self.transform(entity).translation += by;
        }
        self.update();
    }

    pub fn step_in_no_time(&mut self) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        self.update();
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
    }

    pub fn steps(&mut self, count: usize) {
        (0..count).for_each(|_| self.step());
    }

    /// Moves an entity by as much in each of several steps.
    pub fn drive(&mut self, entity: Entity, by: impl Xy, steps: usize) {
        for _ in 0..steps {
            self.move_by(entity, by);
            self.step();
        }
    }

    fn update(&mut self) {
        self.app.update();
        self.has_newcomers = false;
        let step = self.ledger.audit(self.app.world()).unwrap_or_else(|fault| panic!("{fault}"));
        self.hits.extend(step.hits.into_iter().map(|mut hit| {
            hit.point = WorldPos(self.place.to_scene(hit.point));
            hit.normal = self.place.rotation.inverse() * hit.normal;
            hit.relative_velocity = self.place.offset_to_scene(hit.relative_velocity);
            hit
        }));
        self.partings.extend(step.partings);
        self.crushed.extend(step.crushed);
    }

    pub fn forget(&mut self) {
        (self.hits, self.partings, self.crushed) = default();
    }

    pub fn query<T: Send + 'static>(
        &mut self,
        ask: impl Fn(&SweptQuery, Place) -> T + Send + Sync + 'static,
    ) -> T {
        let place = self.place;
        self.app.world_mut().run_system_once(move |query: SweptQuery| ask(&query, place)).unwrap()
    }

    fn global(&self, entity: Entity) -> GlobalTransform {
        *self.app.world().get(entity).unwrap()
    }

    /// Where the last step left an entity, as it would be drawn.
    pub fn at(&self, entity: Entity) -> Vec2 {
        self.place.to_scene(WorldPos(self.global(entity).translation().xy()))
    }

    pub fn degrees(&self, entity: Entity) -> f32 {
        self.place.offset_to_scene(self.global(entity).right().xy()).to_angle().to_degrees()
    }

    pub fn velocity(&self, entity: Entity) -> Vec2 {
        self.place.offset_to_scene(self.app.world().get::<Velocity>(entity).unwrap().0)
    }

    pub fn hits_on(&self, entity: Entity) -> Vec<Hit> {
        self.hits.iter().filter(|hit| hit.entity == entity).copied().collect()
    }

    /// What an entity has hit, in order.
    pub fn met(&self, entity: Entity) -> Vec<Entity> {
        self.hits_on(entity).iter().map(|hit| hit.other).collect()
    }

    /// What an entity has parted from, in order.
    pub fn left(&self, entity: Entity) -> Vec<Entity> {
        self.partings.iter().filter(|parted| parted.entity == entity).map(|parted| parted.other).collect()
    }

    /// The tolerance, and the rounding of a position to `f32` at this place.
    pub fn slack(&self) -> f32 {
        TOLERANCE + self.place.rounding()
    }

    #[track_caller]
    pub fn assert_at(&self, entity: Entity, expected: impl Xy) {
        assert_near(self.at(entity), expected, self.slack());
    }

    #[track_caller]
    pub fn assert_x(&self, entity: Entity, x: impl Into<f64> + Copy) {
        self.assert_at(entity, (x, self.at(entity).y));
    }

    #[track_caller]
    pub fn assert_y(&self, entity: Entity, y: impl Into<f64> + Copy) {
        self.assert_at(entity, (self.at(entity).x, y));
    }

    #[track_caller]
    pub fn assert_velocity(&self, entity: Entity, expected: impl Xy) {
        let slack = 0.01 + 1e-3 * expected.xy().length() + self.place.rounding() / DT;
        assert_near(self.velocity(entity), expected, slack);
    }

    /// Asserts a time within a step, in which something travelled this far.
    #[track_caller]
    pub fn assert_time(&self, time: f32, expected: f32, travel: impl Into<f64>) {
        let error = f64::from(time - expected).abs() * travel.into();
        assert!(error <= self.slack().into(), "at time {time}, not {expected}");
    }
}

#[track_caller]
pub fn assert_near(found: Vec2, expected: impl Xy, slack: f32) {
    assert!(found.abs_diff_eq(expected.xy(), slack), "{found} is not within {slack} of {}", expected.xy());
}
