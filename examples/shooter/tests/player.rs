//! Runs the shooter with no window or GPU, and works its keys, mouse and touch screen.

use std::time::{Duration, Instant};

use bevy::{
    app::PluginsState,
    ecs::schedule::SingleThreadedExecutor,
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput, NativeKey},
        mouse::MouseButtonInput,
        touch::TouchPhase,
    },
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    time::TimeUpdateStrategy,
    ui::UiGlobalTransform,
    winit::WinitPlugin,
};
use bevy_topdown::prelude::*;

use crate::{
    controls::Action,
    enemies::{Enemy, SpawnEnemy},
    health::Health,
    hero::Hero,
    kit::Kind,
    round::{Phase, Score},
    rules::Rules,
};

/// Coarse, which keeps the tests short and leaves more to the sweeps.
const FRAMES_A_SECOND: f32 = 15.0;

#[derive(Deref, DerefMut)]
pub struct Player(App);

impl Player {
    /// The game as it ships, in its first round.
    pub fn start() -> Self {
        let no_gpu = WgpuSettings { backends: None, ..default() };
        let bevy = DefaultPlugins
            .set(RenderPlugin { render_creation: no_gpu.into(), ..default() })
            .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>();
        let mut app = App::new();
        app.add_plugins((bevy, crate::plugin)).insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs_f32(1.0 / FRAMES_A_SECOND),
        ));
        assert_eq!(app.plugins_state(), PluginsState::Ready);
        app.finish();
        app.cleanup();
        // Tests already run side by side, and handing tiny systems between threads costs more than they do.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }

        let mut player = Self(app);
        let began = Instant::now();
        while player.phase() == Phase::Loading {
            player.update();
            assert!(began.elapsed().as_secs() < 120, "still loading: {:?}", player.texts());
        }
        player
    }

    /// No waves come, enemies stand still, and the hero is at `position`.
    pub fn in_quiet_arena(position: Vec2) -> Self {
        let mut player = Self::start();
        let mut rules = player.rules();
        (rules.waves.rest, rules.waves.patience) = (f32::INFINITY, f32::INFINITY);
        rules.enemies.values_mut().for_each(|enemy| enemy.chase_to = None);
        player.put_hero(position);
        player
    }

    pub fn put_hero(&mut self, position: Vec2) {
        let (hero, camera) = (self.only::<Hero>(), self.only::<Camera>());
        self.world_mut().entity_mut(hero).insert((Kind::Hero.at(position), Teleport));
        self.world_mut().entity_mut(camera).insert(Transform::from_translation(position.extend(0.0)));
        self.update();
    }

    pub fn add_enemy(&mut self, kind: Kind, position: Vec2) -> Entity {
        let before = self.all::<Enemy>();
        self.world_mut().trigger(SpawnEnemy { kind, position });
        self.world_mut().flush();
        self.all::<Enemy>().into_iter().find(|enemy| !before.contains(enemy)).unwrap()
    }

    pub fn wait(&mut self, seconds: f32) {
        self.wait_for(seconds, |_| false);
    }

    /// Plays until `done`, and says whether that came in time.
    pub fn wait_for(&mut self, seconds: f32, mut done: impl FnMut(&mut Self) -> bool) -> bool {
        (0..(seconds * FRAMES_A_SECOND).round() as u32).any(|_| {
            self.update();
            done(self)
        })
    }

    pub fn key(&mut self, key_code: KeyCode, state: ButtonState) {
        let (window, logical_key) = (self.only::<Window>(), Key::Unidentified(NativeKey::Unidentified));
        self.send(KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window });
    }

    pub fn type_key(&mut self, key: KeyCode) {
        self.key(key, ButtonState::Pressed);
        self.key(key, ButtonState::Released);
    }

    /// Puts the mouse over a place in the world, and gives the hero time to turn.
    pub fn point_at(&mut self, position: Vec2) {
        let (window, pixel) = (self.only::<Window>(), self.pixel_of(position));
        self.world_mut().get_mut::<Window>(window).unwrap().set_cursor_position(Some(pixel));
        self.wait(0.2);
    }

    pub fn click(&mut self, button: MouseButton) {
        let window = self.only::<Window>();
        for state in [ButtonState::Pressed, ButtonState::Released] {
            self.send(MouseButtonInput { button, state, window });
        }
    }

    pub fn tap(&mut self, pixel: Vec2) {
        let window = self.only::<Window>();
        for phase in [TouchPhase::Started, TouchPhase::Ended] {
            self.send(TouchInput { phase, position: pixel, window, force: None, id: 1 });
        }
    }

    pub fn pixel_of(&mut self, position: Vec2) -> Vec2 {
        let camera = self.only::<Camera>();
        self.get::<Camera>(camera).world_to_viewport(self.get(camera), position.extend(0.0)).unwrap()
    }

    pub fn pixel_of_button(&mut self, action: Action) -> Vec2 {
        let button = self.all::<Action>().into_iter().find(|&button| *self.get::<Action>(button) == action);
        self.get::<UiGlobalTransform>(button.unwrap()).translation
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.world()).collect()
    }

    pub fn only<C: Component>(&mut self) -> Entity {
        let [entity] = self.all::<C>()[..] else { panic!("not one {}", std::any::type_name::<C>()) };
        entity
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec2 {
        self.get::<Transform>(entity).translation.xy()
    }

    pub fn hero_position(&mut self) -> Vec2 {
        let hero = self.only::<Hero>();
        self.position(hero)
    }

    /// Whether it has lost health, or died.
    pub fn is_hurt(&self, entity: Entity) -> bool {
        self.world().get::<Health>(entity).is_none_or(|health| health.left < health.full)
    }

    pub fn rules(&mut self) -> Mut<'_, Rules> {
        self.world_mut().resource_mut()
    }

    pub fn phase(&self) -> Phase {
        **self.world().resource::<State<Phase>>()
    }

    pub fn score(&self) -> u32 {
        self.world().resource::<Score>().0
    }

    pub fn texts(&mut self) -> String {
        self.all::<Text>().into_iter().map(|text| format!("{}\n", self.get::<Text>(text).0)).collect()
    }

    fn send(&mut self, message: impl Message) {
        self.world_mut().write_message(message);
        self.update();
    }
}
