use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseButtonInput},
    },
    prelude::*,
};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, accesskit::Role},
};
use bevy_topdown::{panel::TuningPanelPlugin, prelude::*};

use super::driver::{Driver, on_screen};

/// In how many frames the game saw input, by any of the usual means.
#[derive(Resource, Default)]
struct Seen {
    pointer: u32,
    keys: u32,
}

fn watched() -> (Driver, Entity) {
    let mut driver = Driver::new();
    let pointer = |mouse: Res<ButtonInput<MouseButton>>,
                   touches: Res<Touches>,
                   pointer: Res<WorldPointer>,
                   mut messages: MessageReader<MouseButtonInput>,
                   mut seen: ResMut<Seen>| {
        let presses = mouse.get_pressed().len() + mouse.get_just_released().len() + messages.read().count();
        let fingers = touches.iter().chain(touches.iter_just_released()).count();
        seen.pointer += u32::from(presses + fingers > 0 || pointer.pressed(ClickButton::Primary));
    };
    let keys = |keys: Res<ButtonInput<KeyCode>>,
                mut messages: MessageReader<KeyboardInput>,
                mut seen: ResMut<Seen>| {
        let presses = messages.read().filter(|message| message.state.is_pressed()).count();
        seen.keys += u32::from(keys.get_pressed().len() + presses > 0);
    };
    driver.app.init_resource::<Seen>().add_systems(Update, (pointer, keys));
    let hero =
        driver.spawn_selected((QuantizedMovement::new(Directions::eight(), 10.0), ClickToMove::default()));
    (driver, hero)
}

fn seen(driver: &Driver) -> &Seen {
    driver.app.world().resource()
}

#[test]
fn m7_click_on_the_panel_is_no_order_and_no_shot() {
    let (mut driver, hero) = watched();
    let (label, slider) = (driver.find("Speed"), driver.beside("Speed", Role::Slider));
    let blank = vec2(slider.max.x + 50.0, driver.find("Sectors").center().y - 30.0);
    let margin = vec2(label.min.x - 3.0, label.center().y);
    for position in [blank, margin, label.center(), slider.center(), driver.find("Entities").center()] {
        for button in [MouseButton::Left, MouseButton::Right] {
            driver.point_at(on_screen(0.0, 0.0));
            driver.frames(2);
            driver.click_with(button, position);
        }
        driver.tap(position);
    }
    driver.drag(slider.center(), on_screen(0.0, 0.0));
    assert_eq!((seen(&driver).pointer, driver.get::<QuantizedMovement>(hero).destination()), (0, None));

    driver.click_at(on_screen(-300.0, 0.0));
    assert!(seen(&driver).pointer > 0);
    assert!(
        driver.get::<QuantizedMovement>(hero).destination().unwrap().distance(WorldPos::new(-300.0, 0.0))
            < 0.01
    );
}

#[test]
fn click_in_or_beside_a_drop_down_list_stays_with_the_panel() {
    let (mut driver, hero) = watched();
    driver.choose("First leg", "Vertical");
    driver.click_beside("First leg", Role::ComboBox);
    driver.click_at(on_screen(-300.0, 0.0));
    assert!(!driver.shows("Shorter"));
    let movement = driver.get::<QuantizedMovement>(hero);
    assert_eq!(
        (seen(&driver).pointer, movement.destination(), movement.first_leg()),
        (0, None, FirstLeg::Vertical)
    );
}

#[test]
fn button_held_in_the_game_stays_held_over_the_panel() {
    let (mut driver, _) = watched();
    driver.point_at(on_screen(-300.0, 0.0));
    driver.button(MouseButton::Right, ButtonState::Pressed);
    let label = driver.find("Speed");
    driver.point_at(label.center());
    driver.frames(3);
    assert!(driver.app.world().resource::<ButtonInput<MouseButton>>().pressed(MouseButton::Right));
}

#[test]
fn typing_reaches_the_game_only_while_no_field_has_the_focus() {
    let (mut driver, _) = watched();
    driver.enter("Speed", "55");
    let field = driver.beside("Pick", Role::TextInput);
    driver.point_at(field.center());
    driver.press_in_the_next_frame(MouseButton::Left);
    driver.type_text("www");
    driver.button(MouseButton::Left, ButtonState::Released);
    assert_eq!(seen(&driver).keys, 0);

    driver.click_at(on_screen(-300.0, 0.0));
    driver.type_text("w");
    assert_eq!(seen(&driver).keys, 1);
}

#[test]
fn tab_and_space_pressed_for_the_game_do_not_work_the_panel() {
    let (mut driver, _) = watched();
    for _ in 0..4 {
        driver.key(KeyCode::Tab, Key::Tab);
        driver.key(KeyCode::Space, Key::Space);
    }
    assert_eq!(seen(&driver).keys, 8);
    assert!(!driver.is_paused() && driver.shows("Speed"));
}

#[test]
fn key_hides_the_panel_and_gives_its_place_to_the_game() {
    let (mut driver, hero) = watched();
    let place = driver.find("Speed").center();
    driver.key(KeyCode::F1, Key::F1);
    assert!(!driver.shows("Speed"));
    driver.click_at(place);
    assert!(driver.get::<QuantizedMovement>(hero).destination().is_some());
    driver.key(KeyCode::F1, Key::F1);
    driver.frames(2);
    assert!(driver.shows("Speed"));
}

#[test]
fn panel_survives_a_respawned_camera() {
    let (mut driver, hero) = watched();
    let before = driver.find("Speed");
    let world = driver.app.world_mut();
    let camera = world.query_filtered::<Entity, With<Camera>>().single(world).unwrap();
    world.despawn(camera);
    driver.frames(2);
    driver.spawn(Camera2d);
    driver.frames(5);
    assert_eq!(driver.find("Speed"), before);
    driver.enter("Speed", "77");
    assert_eq!((driver.get::<QuantizedMovement>(hero).speed(), seen(&driver).pointer), (77.0, 0));
}

#[test]
fn panel_lives_beside_the_hosts_egui_and_needs_only_one_feature() {
    #[derive(Resource)]
    struct Clicked;

    let host = |mut contexts: EguiContexts, mut commands: Commands| {
        egui::Window::new("Host").show(contexts.ctx_mut().unwrap(), |ui| {
            if ui.button("Host's button").clicked() {
                commands.insert_resource(Clicked);
            }
        });
    };
    let mut driver = Driver::with(&std::env::temp_dir().join("no assets"), |app| {
        app.add_plugins((EguiPlugin::default(), TuningPanelPlugin::default(), FaceTargetPlugin::default()));
        app.add_systems(EguiPrimaryContextPass, host);
    });
    let turret = driver.spawn_selected(FaceTarget::cursor());
    driver.click("Host's button");
    driver.enter("Dead zone", "9");
    driver.click("Timing");
    assert!(driver.app.world().contains_resource::<Clicked>() && driver.shows("not measured"));
    assert_eq!(driver.get::<FaceTarget>(turret).dead_zone(), 9.0);
}

#[test]
fn wheel_reaches_the_game_only_beside_the_panel() {
    let (mut driver, _) = watched();
    for (position, expected) in [(driver.find("Speed").center(), 0.0), (on_screen(0.0, 0.0), 1.0)] {
        driver.point_at(position);
        driver.turn_wheel();
        assert_eq!(driver.app.world().resource::<AccumulatedMouseScroll>().delta.y, expected);
        assert_eq!(driver.panel().has_pointer(), expected == 0.0);
    }
}
