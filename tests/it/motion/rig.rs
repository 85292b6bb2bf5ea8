//! A headless app with a clock, a window and a mouse that a test controls.

use std::time::Duration;

use bevy::{
    ecs::{component::Mutable, schedule::SingleThreadedExecutor},
    input::{ButtonState, InputPlugin, mouse::MouseButtonInput, touch::TouchPhase},
    prelude::*,
    time::TimeUpdateStrategy,
    window::{PrimaryWindow, WindowResolution},
};
use bevy_topdown::prelude::*;

#[derive(Deref, DerefMut)]
pub struct Rig(App);

/// How many of each message, and how many runs of its observer, there have been.
#[derive(Resource, Default)]
struct Tally {
    messages: (usize, usize),
    observed: (usize, usize),
}

impl Default for Rig {
    fn default() -> Self {
        Self::with(TopDownPlugins::default())
    }
}

impl Rig {
    /// At 60 frames a second, past the first frame, which takes no time.
    pub fn with<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugins))
            .init_resource::<Tally>()
            .add_message::<Arrived>()
            .add_message::<Blocked>()
            .add_observer(|_: On<Arrived>, mut tally: ResMut<Tally>| tally.observed.0 += 1)
            .add_observer(|_: On<Blocked>, mut tally: ResMut<Tally>| tally.observed.1 += 1)
            .add_systems(Last, tally);
        // Quicker for small scenes, and it keeps a test's warnings on its own thread.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let mut rig = Self(app).at_hz(60.0);
        rig.update();
        rig
    }

    pub fn at_hz(mut self, hz: f64) -> Self {
        self.set_frame_time(1.0 / hz);
        self
    }

    pub fn set_frame_time(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
    }

    pub fn steps(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn edit<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn order(&mut self, entity: Entity) -> Mut<'_, QuantizedMovement> {
        self.edit(entity)
    }

    pub fn clock(&mut self) -> Mut<'_, Time<Virtual>> {
        self.world_mut().resource_mut()
    }

    /// Where the entity is drawn.
    pub fn at(&self, entity: Entity) -> Vec2 {
        self.get::<GlobalTransform>(entity).translation().xy()
    }

    /// The angle at which the entity's +X is drawn.
    pub fn degrees(&self, entity: Entity) -> f32 {
        self.get::<GlobalTransform>(entity).affine().x_axis.xy().to_angle().to_degrees()
    }

    /// Where the entity is after each of some steps.
    pub fn track(&mut self, entity: Entity, steps: usize) -> Vec<Vec2> {
        let step = |_| {
            self.update();
            self.at(entity)
        };
        (0..steps).map(step).collect()
    }

    /// The same, with an order before every step.
    pub fn track_while(
        &mut self,
        entity: Entity,
        steps: usize,
        mut order: impl FnMut(&mut QuantizedMovement),
    ) -> Vec<Vec2> {
        let step = |_| {
            order(&mut self.order(entity));
            self.update();
            self.at(entity)
        };
        (0..steps).map(step).collect()
    }

    /// Whether a step writes the component.
    pub fn writes<C: Component>(&mut self, entity: Entity) -> bool {
        let last_written = |rig: &Self| rig.world().entity(entity).get_ref::<C>().unwrap().last_changed();
        let before = last_written(self);
        self.update();
        last_written(self) != before
    }

    /// How many `Arrived` and `Blocked` there have been.
    #[track_caller]
    pub fn reports(&self) -> (usize, usize) {
        let tally = self.world().resource::<Tally>();
        assert_eq!(tally.messages, tally.observed, "every message is also an event");
        tally.messages
    }

    /// Adds input, a window of 800 by 600 logical pixels, and a camera on the origin.
    pub fn open_window(&mut self) -> (Entity, Entity) {
        let window = Window { resolution: WindowResolution::new(800, 600), ..default() };
        self.add_plugins(InputPlugin);
        (self.spawn((window, PrimaryWindow)), self.spawn(Camera2d))
    }

    pub fn hover(&mut self, window: Entity, x: f32, y: f32) {
        self.edit::<Window>(window).set_cursor_position(Some(Vec2::new(x, y)));
    }

    pub fn mouse(&mut self, window: Entity, button: MouseButton, state: ButtonState) {
        self.world_mut().write_message(MouseButtonInput { button, state, window });
    }

    /// A press and a release within one frame.
    pub fn click(&mut self, window: Entity, x: f32, y: f32) {
        self.hover(window, x, y);
        self.mouse(window, MouseButton::Left, ButtonState::Pressed);
        self.mouse(window, MouseButton::Left, ButtonState::Released);
    }

    pub fn touch(&mut self, window: Entity, id: u64, phase: TouchPhase, x: f32, y: f32) {
        self.world_mut().write_message(TouchInput {
            phase,
            position: Vec2::new(x, y),
            window,
            force: None,
            id,
        });
    }

    pub fn pointer(&mut self) -> Mut<'_, WorldPointer> {
        self.world_mut().resource_mut()
    }
}

fn tally(mut arrived: MessageReader<Arrived>, mut blocked: MessageReader<Blocked>, mut tally: ResMut<Tally>) {
    tally.messages.0 += arrived.read().count();
    tally.messages.1 += blocked.read().count();
}

pub fn placed(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

pub fn turned(degrees: f32) -> Transform {
    Transform::from_rotation(Quat::from_rotation_z(degrees.to_radians()))
}

pub fn toward(degrees: f32) -> Vec2 {
    Vec2::from_angle(degrees.to_radians())
}

pub fn eight(speed: f32) -> QuantizedMovement {
    QuantizedMovement::new(Directions::eight(), speed)
}

pub fn going(mut movement: QuantizedMovement, x: f32, y: f32) -> QuantizedMovement {
    movement.go_to(WorldPos::new(x, y));
    movement
}

/// Parents that turn, scale unevenly and mirror, by a negative scale or by a half turn about Y.
pub fn awkward_parents() -> [Transform; 5] {
    let parent = |degrees, x, y| {
        turned(degrees).with_scale(Vec3::new(x, y, 1.0)).with_translation(Vec3::new(7.0, -9.0, 1.0))
    };
    let flipped = placed(3.0, 4.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI));
    [
        parent(70.0, 1.0, 1.0),
        parent(0.0, -1.0, 1.0),
        parent(200.0, 2.0, 0.5),
        parent(-35.0, 0.5, -3.0),
        flipped,
    ]
}

#[track_caller]
pub fn assert_near(found: Vec2, expected: Vec2, within: f32) {
    assert!(found.distance(expected) <= within, "{found} is not within {within} of {expected}");
}

#[track_caller]
pub fn assert_degrees(found: f32, expected: f32) {
    let off = (found - expected + 180.0).rem_euclid(360.0) - 180.0;
    assert!(off.abs() < 0.005, "{found}° is not {expected}°");
}

#[track_caller]
pub fn assert_one_warning(rig: &mut Rig, named: Entity, mut each_step: impl FnMut(&mut Rig)) {
    let warnings = crate::observe::warnings_during(|| {
        for _ in 0..5 {
            each_step(rig);
            rig.update();
        }
    });
    assert!(warnings.len() == 1 && warnings[0].contains(&named.to_string()), "{warnings:?}");
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: crate::dice::effort(cases.into()) as u32,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Even, rounded and custom sets. A custom one may leave a gap of half a turn or more.
pub fn any_set() -> impl proptest::strategy::Strategy<Value = Directions> {
    use proptest::prelude::*;
    prop_oneof![
        (prop_oneof![1..20usize, 1..=1024usize], -7.0..7.0f32)
            .prop_map(|(n, offset)| Directions::even_from(n, offset).unwrap()),
        (0.51..12.0f32).prop_map(|k| Directions::rounded(k).unwrap()),
        prop::collection::vec(0.0..360.0f32, 1..12).prop_map(|angles| {
            Directions::custom(angles.into_iter().map(|degrees| Dir2::new(toward(degrees)).unwrap())).unwrap()
        }),
    ]
}
