//! Sends input as winit does, and finds controls in egui's accessibility tree.

use std::path::Path;

use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel},
        touch::TouchPhase,
    },
    prelude::*,
    window::{WindowEvent, WindowResized},
};
use bevy_egui::{EguiContext, EguiOutput, egui::accesskit::Role};
use bevy_topdown::{
    panel::{TuningPanel, TuningPanelPlugin},
    prelude::*,
};

use crate::windowed::windowed_app;

pub struct Driver {
    pub app: App,
    window: Entity,
}

pub struct Control {
    pub text: String,
    pub role: Role,
    pub rect: Rect,
}

/// Where a point of the world is in the window.
pub fn on_screen(x: f32, y: f32) -> Vec2 {
    vec2(640.0 + x, 700.0 - y)
}

impl Driver {
    pub fn new() -> Self {
        Self::with_assets(&std::env::temp_dir().join("no assets"))
    }

    pub fn with_assets(folder: &Path) -> Self {
        Self::with(folder, |app| {
            app.add_plugins((TopDownPlugins::default(), TuningPanelPlugin::default()));
        })
    }

    pub fn with(folder: &Path, add_plugins: impl FnOnce(&mut App)) -> Self {
        let mut app = windowed_app(folder, |app| {
            // Tall enough for every control, with no scrolling.
            let world = app.world_mut();
            world.query::<&mut Window>().single_mut(world).unwrap().resolution.set(1280.0, 1400.0);
            add_plugins(app);
        });
        app.add_systems(Update, |mut contexts: Query<&mut EguiContext>| {
            for mut context in &mut contexts {
                context.get_mut().enable_accesskit();
                context.get_mut().all_styles_mut(|style| style.animation_time = 0.0);
            }
        });
        let world = app.world_mut();
        let window = world.query_filtered::<Entity, With<Window>>().single(world).unwrap();
        let mut driver = Self { app, window };
        driver.frames(3);
        driver
    }

    pub fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.app.update());
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn spawn_selected(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.spawn(bundle);
        self.panel().select(entity);
        self.frames(4);
        entity
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    pub fn panel(&mut self) -> Mut<'_, TuningPanel> {
        self.app.world_mut().resource_mut()
    }

    pub fn resize(&mut self, width: f32, height: f32) {
        self.app.world_mut().get_mut::<Window>(self.window).unwrap().resolution.set(width, height);
        self.send(WindowResized { window: self.window, width, height });
        self.frames(4);
    }

    pub fn is_paused(&self) -> bool {
        self.app.world().resource::<Time<Virtual>>().is_paused()
    }

    /// From the top left.
    pub fn controls(&mut self) -> Vec<Control> {
        let world = self.app.world_mut();
        let output = world.query::<&EguiOutput>().single(world).unwrap();
        let nodes = output.platform_output.accesskit_update.iter().flat_map(|update| &update.nodes);
        let controls = nodes.filter(|(_, node)| node.role() != Role::TextRun).filter_map(|(_, node)| {
            let bounds = node.bounds()?;
            let rect = Rect::new(bounds.x0 as f32, bounds.y0 as f32, bounds.x1 as f32, bounds.y1 as f32);
            Some(Control {
                text: node.label().or(node.value()).unwrap_or_default().to_owned(),
                role: node.role(),
                rect,
            })
        });
        let mut controls: Vec<_> = controls.collect();
        controls.sort_by_key(|control| (control.rect.center().y as i32 / 4, control.rect.min.x as i32));
        controls
    }

    pub fn shows(&mut self, text: &str) -> bool {
        self.controls().iter().any(|control| control.text.contains(text))
    }

    /// The first control with this text, or else the first whose text starts with it.
    #[track_caller]
    pub fn find(&mut self, text: &str) -> Rect {
        let controls = self.controls();
        let exact = controls.iter().find(|control| control.text == text);
        let Some(found) = exact.or(controls.iter().find(|control| control.text.starts_with(text))) else {
            panic!("no `{text}` in {:?}", controls.iter().map(|control| &control.text).collect::<Vec<_>>());
        };
        found.rect
    }

    /// The first control of a kind in the row with this name.
    #[track_caller]
    pub fn beside(&mut self, name: &str, role: Role) -> Rect {
        let y = self.find(name).center().y;
        let in_row = |control: &Control| control.role == role && (control.rect.center().y - y).abs() < 8.0;
        let found =
            self.controls().into_iter().filter(in_row).min_by_key(|control| control.rect.min.x as i32);
        found.unwrap_or_else(|| panic!("no {role:?} beside `{name}`")).rect
    }

    pub fn send<M: Message + Clone + Into<WindowEvent>>(&mut self, message: M) {
        self.app.world_mut().write_message::<WindowEvent>(message.clone().into());
        self.app.world_mut().write_message(message);
    }

    /// Runs no frame.
    pub fn point_at(&mut self, position: Vec2) {
        self.app.world_mut().get_mut::<Window>(self.window).unwrap().set_cursor_position(Some(position));
        self.send(CursorMoved { window: self.window, position, delta: None });
    }

    pub fn press_in_the_next_frame(&mut self, button: MouseButton) {
        self.send(MouseButtonInput { button, state: ButtonState::Pressed, window: self.window });
    }

    pub fn button(&mut self, button: MouseButton, state: ButtonState) {
        self.send(MouseButtonInput { button, state, window: self.window });
        self.frames(1);
    }

    /// The press comes in the same frame as the move.
    pub fn click_with(&mut self, button: MouseButton, position: Vec2) {
        self.point_at(position);
        self.button(button, ButtonState::Pressed);
        self.button(button, ButtonState::Released);
        self.frames(3);
    }

    pub fn click_at(&mut self, position: Vec2) {
        self.click_with(MouseButton::Left, position);
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) {
        let rect = self.find(text);
        self.click_at(rect.center());
    }

    #[track_caller]
    pub fn click_beside(&mut self, name: &str, role: Role) {
        let rect = self.beside(name, role);
        self.click_at(rect.center());
    }

    #[track_caller]
    pub fn choose(&mut self, name: &str, option: &str) {
        self.click_beside(name, Role::ComboBox);
        self.click(option);
    }

    pub fn drag(&mut self, from: Vec2, to: Vec2) {
        self.point_at(from);
        self.frames(1);
        self.button(MouseButton::Left, ButtonState::Pressed);
        for share in [0.3, 0.6, 1.0] {
            self.point_at(from.lerp(to, share));
            self.frames(1);
        }
        self.button(MouseButton::Left, ButtonState::Released);
        self.frames(3);
    }

    pub fn turn_wheel(&mut self) {
        self.send(MouseWheel {
            unit: MouseScrollUnit::Line,
            x: 0.0,
            y: 1.0,
            window: self.window,
            phase: TouchPhase::Moved,
        });
        self.frames(1);
    }

    pub fn tap(&mut self, position: Vec2) {
        for phase in [TouchPhase::Started, TouchPhase::Ended] {
            self.send(TouchInput { phase, position, window: self.window, force: None, id: 7 });
            self.frames(2);
        }
    }

    pub fn set_key(&mut self, key_code: KeyCode, logical_key: Key, state: ButtonState) {
        self.send(KeyboardInput {
            key_code,
            logical_key,
            state,
            text: None,
            repeat: false,
            window: self.window,
        });
        self.frames(1);
    }

    pub fn key(&mut self, code: KeyCode, key: Key) {
        self.set_key(code, key.clone(), ButtonState::Pressed);
        self.set_key(code, key, ButtonState::Released);
    }

    /// Every character comes from the key that is W on a US keyboard.
    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|c| self.key(KeyCode::KeyW, Key::Character(c.to_string().into())));
    }

    #[track_caller]
    pub fn enter(&mut self, name: &str, number: &str) {
        self.click_beside(name, Role::SpinButton);
        self.type_text(number);
        self.key(KeyCode::Enter, Key::Enter);
        self.frames(2);
    }
}
