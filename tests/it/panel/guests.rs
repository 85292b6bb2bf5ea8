//! The panel beside other plugins and other cameras.

use bevy::{
    ecs::schedule::ScheduleLabel,
    input::{
        ButtonState::{Pressed, Released},
        InputSystems,
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseButtonInput},
    },
    prelude::*,
};
use bevy_egui::{
    EguiContext, EguiContexts, EguiPlugin, EguiPreUpdateSet, PrimaryEguiContext,
    egui::{self, accesskit::Role},
};
use bevy_topdown::{panel::TuningPanelPlugin, prelude::*};

use super::driver::{Driver, on_screen};
use crate::{observe::warnings_during, windowed::windowed_app};

#[test]
fn another_version_of_bevy_egui_gives_one_error_that_names_it() {
    struct OtherEguiPlugin;

    impl Plugin for OtherEguiPlugin {
        fn build(&self, _: &mut App) {}

        fn name(&self) -> &str {
            std::any::type_name::<EguiPlugin>()
        }
    }

    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct EguiPrimaryContextPass;

    let errors_with = |add_plugins: fn(&mut App)| {
        let run = || windowed_app(&std::env::temp_dir().join("no assets"), add_plugins).update();
        warnings_during(run).into_iter().filter(|line| line.contains("another version")).collect::<Vec<_>>()
    };
    let first = errors_with(|app| _ = app.add_plugins((OtherEguiPlugin, TuningPanelPlugin::default())));
    assert!(
        first.len() == 1 && first[0].contains("bevy_egui 0.42") && first[0].contains("panel is not shown")
    );
    let later = errors_with(|app| {
        app.add_plugins(TuningPanelPlugin::default()).add_systems(EguiPrimaryContextPass, || {});
    });
    assert!(later.len() == 1 && later[0].contains("of the other are not shown"));
    assert!(
        errors_with(|app| _ = app.add_plugins((EguiPlugin::default(), TuningPanelPlugin::default())))
            .is_empty()
    );
}

#[test]
fn panel_and_the_games_fonts_move_over_to_a_new_primary_camera() {
    let replacements: [fn(&mut World, Entity) -> Entity; 3] = [
        |world, old| world.despawn(old).then(|| world.spawn(Camera2d).id()).unwrap(),
        |world, old| world.despawn(old).then(|| world.spawn((Camera2d, PrimaryEguiContext)).id()).unwrap(),
        |world, _| world.spawn((Camera2d, Camera { order: -1, ..default() }, PrimaryEguiContext)).id(),
    ];
    for replace in replacements {
        let mut driver = Driver::new();
        let hero = driver.spawn_selected(QuantizedMovement::default());
        let (world, family) = (driver.app.world_mut(), egui::FontFamily::Name("title".into()));
        let (old, mut context) = world.query::<(Entity, &mut EguiContext)>().single_mut(world).unwrap();
        let mut fonts = egui::FontDefinitions::default();
        fonts.families.insert(family.clone(), fonts.families[&egui::FontFamily::Monospace].clone());
        context.get_mut().set_fonts(fonts);
        driver.app.add_systems(bevy_egui::EguiPrimaryContextPass, move |mut contexts: EguiContexts| {
            let title = egui::RichText::new("The game's title").family(family.clone());
            egui::Window::new("Host").show(contexts.ctx_mut().unwrap(), |ui| ui.label(title));
        });
        driver.frames(2);

        let new = replace(driver.app.world_mut(), old);
        driver.frames(5);
        let world = driver.app.world_mut();
        assert_eq!(world.query_filtered::<Entity, With<PrimaryEguiContext>>().single(world).unwrap(), new);
        assert!(world.get_entity(old).ok().is_none_or(|old| old.contains::<Camera>()));
        assert!(driver.shows("The game's title"));
        driver.enter("Speed", "77");
        assert_eq!(driver.get::<QuantizedMovement>(hero).speed(), 77.0);
    }
}

#[test]
fn input_crate_that_reads_right_after_bevy_sees_nothing_of_the_panels() {
    #[derive(Resource, Default)]
    struct Seen(u32);

    let mut driver = Driver::new();
    let read = |(mouse, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
                (scroll, touches): (Res<AccumulatedMouseScroll>, Res<Touches>),
                mut seen: ResMut<Seen>| {
        let presses = mouse.get_pressed().len() + keys.get_pressed().len() + touches.iter().count();
        seen.0 += u32::from(presses > 0 || scroll.delta != Vec2::ZERO);
    };
    let read = read.after(InputSystems).before(EguiPreUpdateSet::ProcessInput);
    driver.app.init_resource::<Seen>().add_systems(PreUpdate, read);
    driver.spawn_selected(QuantizedMovement::default());

    driver.enter("Speed", "55");
    let label = driver.find("Speed").center();
    driver.click_with(MouseButton::Right, label);
    driver.turn_wheel();
    driver.tap(label);
    assert_eq!(driver.app.world().resource::<Seen>().0, 0);
    driver.click_at(on_screen(-300.0, 0.0));
    assert_eq!(driver.app.world().resource::<Seen>().0, 1);
}

#[test]
fn release_of_what_was_pressed_for_the_game_reaches_it_while_the_panel_is_in_use() {
    #[derive(Resource, Default)]
    struct Heard(Vec<String>);

    let mut driver = Driver::new();
    let read = |mut buttons: MessageReader<MouseButtonInput>,
                mut keys: MessageReader<KeyboardInput>,
                mut heard: ResMut<Heard>| {
        heard.0.extend(buttons.read().map(|it| format!("{:?} {:?}", it.button, it.state)));
        heard.0.extend(keys.read().map(|it| format!("{:?} {:?}", it.key_code, it.state)));
    };
    driver.app.init_resource::<Heard>().add_systems(Update, read);
    driver.spawn_selected(QuantizedMovement::default());
    driver.point_at(on_screen(-300.0, 0.0));
    driver.button(MouseButton::Right, Pressed);
    driver.set_key(KeyCode::ArrowUp, Key::ArrowUp, Pressed);

    let field = driver.beside("Pick", Role::TextInput).center();
    driver.point_at(field);
    driver.press_in_the_next_frame(MouseButton::Left);
    driver.button(MouseButton::Right, Released);
    driver.button(MouseButton::Left, Released);
    driver.click_at(field);
    driver.type_text("w");
    driver.set_key(KeyCode::ArrowUp, Key::ArrowUp, Released);
    driver.frames(2);
    let world = driver.app.world();
    assert_eq!(
        world.resource::<Heard>().0,
        ["Right Pressed", "ArrowUp Pressed", "Right Released", "ArrowUp Released"]
    );
    assert_eq!(world.resource::<ButtonInput<MouseButton>>().get_pressed().len(), 0);
}
