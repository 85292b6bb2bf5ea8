//! Presses that belong to some UI are neither orders nor shots.

use bevy::{
    a11y::AccessibilityNode,
    camera::RenderTargetInfo,
    image::TextureAtlasPlugin,
    input::{
        ButtonState::{Pressed, Released},
        touch::TouchPhase,
    },
    prelude::*,
    text::TextPlugin,
    ui::{FocusPolicy, UiPlugin},
};
use bevy_egui::{EguiContext, egui};
use bevy_topdown::prelude::*;

use super::rig::*;

#[derive(Resource, Default)]
struct Shots(usize);

fn fire(pointer: Res<WorldPointer>, mut shots: ResMut<Shots>) {
    shots.0 += usize::from(pointer.just_pressed(ClickButton::Primary));
}

struct Game {
    rig: Rig,
    window: Entity,
    camera: Entity,
    hero: Entity,
}

impl Game {
    fn new() -> Self {
        let mut rig = Rig::default();
        let ((window, camera), hero) = (rig.open_window(), rig.spawn((eight(0.0), ClickToMove::default())));
        rig.init_resource::<Shots>().add_systems(Update, fire);
        Self { rig, window, camera, hero }
    }

    /// Lays out egui as a host would, and leaves the layout on the camera.
    fn with_egui(zoom: f32, mut show: impl FnMut(&mut egui::Ui)) -> Self {
        let (mut game, mut component) = (Self::new(), EguiContext::default());
        let context = component.get_mut().clone();
        context.set_zoom_factor(zoom);
        for _ in 0..3 {
            let screen_rect = Some(egui::Rect::from_min_size(default(), egui::vec2(800.0, 600.0) / zoom));
            let output = context.run_ui(egui::RawInput { screen_rect, ..default() }, |_| {
                let builder = egui::UiBuilder::new()
                    .layer_id(egui::LayerId::background())
                    .max_rect(context.viewport_rect());
                show(&mut egui::Ui::new(context.clone(), "viewport".into(), builder));
            });
            output.drop_without_applying_deltas();
        }
        game.rig.insert(game.camera, component);
        game
    }

    /// Whether the game got the input of the next frame. An order and a shot go together.
    #[track_caller]
    fn gets_it(&mut self) -> bool {
        self.rig.update();
        let was_ordered = self.rig.order(self.hero).destination().is_some();
        assert_eq!(
            std::mem::take(&mut self.rig.world_mut().resource_mut::<Shots>().0),
            usize::from(was_ordered)
        );
        self.rig.order(self.hero).stop();
        was_ordered
    }

    /// The same for a click and for a tap, neither of which has hovered there before.
    #[track_caller]
    fn gets_press_at(&mut self, x: f32, y: f32) -> bool {
        self.rig.click(self.window, x, y);
        let gets_click = self.gets_it();
        self.rig.hover(self.window, 400.0, 590.0);
        self.rig.update();
        self.rig.touch(self.window, 0, TouchPhase::Started, x, y);
        self.rig.touch(self.window, 0, TouchPhase::Ended, x, y);
        assert_eq!(self.gets_it(), gets_click);
        gets_click
    }
}

#[test]
fn egui_panels_and_windows_take_presses_on_their_blank_parts_too() {
    for zoom in [1.0, 2.0] {
        let mut game = Game::with_egui(zoom, |ui| {
            egui::Panel::left("left").exact_size(100.0 / zoom).show(ui, |ui| ui.label("a"));
            egui::Panel::right("right").exact_size(100.0 / zoom).show(ui, |ui| ui.label("b"));
            egui::Window::new("window")
                .fixed_pos(egui::pos2(300.0, 100.0) / zoom)
                .show(ui.ctx(), |ui| ui.label("c"));
        });
        let places = [
            (50.0, 500.0),
            (2.0, 2.0),
            (750.0, 400.0),
            (330.0, 120.0),
            (130.0, 500.0),
            (400.0, 400.0),
            (670.0, 20.0),
        ];
        assert_eq!(
            places.map(|(x, y)| game.gets_press_at(x, y)),
            [false, false, false, false, true, true, true]
        );
    }
}

#[test]
fn press_belongs_to_whoever_it_began_on() {
    let mut game =
        Game::with_egui(1.0, |ui| _ = egui::Panel::left("left").exact_size(100.0).show(ui, |_| {}));
    for (from, to, is_the_games) in [(50.0, 500.0, false), (500.0, 50.0, true)] {
        game.rig.hover(game.window, from, 300.0);
        game.rig.mouse(game.window, MouseButton::Left, Pressed);
        assert_eq!(game.gets_it(), is_the_games);
        game.rig.hover(game.window, to, 300.0);
        game.rig.steps(30);
        assert_eq!(game.rig.pointer().pressed(ClickButton::Primary), is_the_games);
        assert_eq!(game.rig.order(game.hero).destination().is_some(), is_the_games);
        game.rig.mouse(game.window, MouseButton::Left, Released);
        game.rig.update();
    }
}

#[test]
fn bevy_ui_takes_presses_on_a_node_that_it_finds_under_the_pointer() {
    let mut game = Game::new();
    let button = game.rig.spawn(Button);
    for (interaction, is_the_games) in
        [(Interaction::Pressed, false), (Interaction::Hovered, false), (Interaction::None, true)]
    {
        game.rig.insert(button, interaction);
        assert_eq!(game.gets_press_at(500.0, 300.0), is_the_games);
    }
}

#[test]
fn other_ui_can_claim_a_press_that_has_already_been_read() {
    let mut game = Game::new();
    let claim = |mut pointer: ResMut<WorldPointer>| {
        if pointer.screen_position().is_some_and(|position| position.0.x < 100.0) {
            pointer.claim();
        }
    };
    game.rig.add_systems(Update, claim.before(fire));
    assert!(!game.gets_press_at(50.0, 300.0));
    game.rig.steps(2);
    assert!(game.gets_press_at(500.0, 300.0));
}

#[test]
fn laid_out_buttons_and_blocking_nodes_take_presses_and_labels_do_not() {
    let mut game = Game::new();
    game.rig.add_plugins((
        AssetPlugin::default(),
        ImagePlugin::default(),
        TextureAtlasPlugin,
        TextPlugin,
        UiPlugin,
    ));
    let size = RenderTargetInfo { physical_size: UVec2::new(800, 600), scale_factor: 1.0 };
    game.rig.edit::<Camera>(game.camera).computed.target_info = Some(size);
    let square = |left: f32| {
        let node = Node {
            position_type: PositionType::Absolute,
            left: px(left),
            width: px(100),
            height: px(100),
            ..default()
        };
        (node, InheritedVisibility::VISIBLE)
    };
    game.rig.spawn((square(0.0), Button));
    game.rig.spawn((square(200.0), FocusPolicy::Block));
    game.rig.spawn(square(400.0));
    // Bevy's widgets are known only by their roles.
    for (left, role) in [(550.0, egui::accesskit::Role::Button), (700.0, egui::accesskit::Role::Label)] {
        game.rig.spawn((square(left), AccessibilityNode(egui::accesskit::Node::new(role))));
    }
    game.rig.steps(2);
    assert_eq!([50.0, 150.0, 250.0, 450.0].map(|x| game.gets_press_at(x, 50.0)), [false, true, false, true]);
    assert_eq!([600.0, 750.0].map(|x| game.gets_press_at(x, 50.0)), [false, true]);
}

#[test]
fn egui_area_takes_presses_only_if_it_is_interactable() {
    for is_interactable in [true, false] {
        let mut game = Game::with_egui(1.0, |ui| {
            let area =
                egui::Area::new("score".into()).fixed_pos([100.0, 100.0]).interactable(is_interactable);
            area.show(ui.ctx(), |ui| ui.label("Score: 1,000,000"));
        });
        assert_eq!(game.gets_press_at(120.0, 106.0), !is_interactable);
    }
}
