use std::{fs, path::Path};

use bevy::{
    asset::{AssetLoadFailedEvent, io::embedded::EmbeddedAssetRegistry},
    input::ButtonState,
    prelude::*,
};
use bevy_egui::{EguiOutput, egui::OutputCommand};
use bevy_topdown::{
    prelude::*,
    presets::{FromPreset, Preset},
};
use tempfile::TempDir;

use super::driver::Driver;
use crate::windowed::update_until;

const FILE: &str = "hero.preset.ron";
const HERO: &str = "// The hero.\n(version: 1, movement: (speed: 100))";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(FILE), HERO).unwrap();
    folder
}

/// A game with two entities bound to the file, the first of them selected.
fn start(folder: &Path, file: &'static str) -> (Driver, [Entity; 2]) {
    let mut driver = Driver::with_assets(folder);
    let bound = FromPreset(driver.app.world().load_asset(file));
    let entities = [driver.spawn_selected((bound.clone(), FaceTarget::cursor())), driver.spawn(bound)];
    update_until(&mut driver.app, |world| world.get::<QuantizedMovement>(entities[1]).is_some());
    driver.frames(3);
    (driver, entities)
}

fn speeds(driver: &Driver, entities: [Entity; 2]) -> [f32; 2] {
    entities.map(|entity| driver.get::<QuantizedMovement>(entity).speed())
}

#[test]
fn value_changed_on_an_entity_and_saved_is_there_after_a_restart() {
    let folder = folder();
    let (mut driver, entities) = start(folder.path(), FILE);
    driver.enter("Speed", "333");
    assert_eq!(speeds(&driver, entities), [333.0, 100.0]);
    driver.click("Save");
    assert!(driver.shows("Saved hero.preset.ron"));
    assert_eq!(speeds(&driver, entities), [333.0; 2]);
    drop(driver);

    let (driver, entities) = start(folder.path(), FILE);
    assert_eq!(speeds(&driver, entities), [333.0; 2]);
    let text = fs::read_to_string(folder.path().join(FILE)).unwrap();
    assert!(
        text.starts_with("// The hero.") && !text.contains("facing"),
        "what the game added stays out: {text}"
    );
}

#[test]
fn editing_a_preset_changes_all_its_entities_and_reset_returns_to_the_file() {
    let folder = folder();
    let (mut driver, entities) = start(folder.path(), FILE);
    driver.click("Presets");
    driver.click(FILE);
    driver.enter("Speed", "20");
    assert_eq!(speeds(&driver, entities), [20.0; 2]);
    assert!(driver.shows("(not saved)"));
    driver.click("Text");
    assert!(driver.shows("speed: 20.0,"));
    driver.click("Reset");
    assert_eq!(speeds(&driver, entities), [100.0; 2]);
    assert_eq!(fs::read_to_string(folder.path().join(FILE)).unwrap(), HERO);
}

#[test]
fn broken_file_is_shown_and_not_overwritten() {
    let folder = folder();
    let (mut driver, entities) = start(folder.path(), FILE);
    let broken = HERO.replace("speed", "sped");
    fs::write(folder.path().join(FILE), &broken).unwrap();
    update_until(&mut driver.app, |world| {
        !world.resource::<Messages<AssetLoadFailedEvent<Preset>>>().is_empty()
    });
    driver.frames(2);
    assert!(driver.shows("hero.preset.ron: line 2, column 25"));

    driver.enter("Speed", "333");
    driver.click("Save");
    assert!(driver.shows("was not overwritten"));
    assert_eq!(fs::read_to_string(folder.path().join(FILE)).unwrap(), broken);
    assert_eq!(speeds(&driver, entities), [333.0, 100.0]);
}

#[test]
fn entity_made_in_code_is_saved_as_a_new_file_but_never_over_another() {
    let folder = tempfile::tempdir().unwrap();
    let mut driver = Driver::with_assets(folder.path());
    for speed in [42.0, 43.0] {
        driver.spawn_selected((Name::new("../Big boss"), QuantizedMovement::new(Directions::four(), speed)));
        driver.click("Save as…");
        driver.click("Write");
    }
    assert!(driver.shows("exists already"));
    drop(driver);
    let (driver, entities) = start(folder.path(), "presets/___big_boss.preset.ron");
    assert_eq!(speeds(&driver, entities), [42.0; 2]);
}

#[test]
fn cancelling_save_as_writes_nothing_and_keeps_the_edit() {
    let folder = tempfile::tempdir().unwrap();
    let mut driver = Driver::with_assets(folder.path());
    let entity = driver.spawn_selected(QuantizedMovement::new(Directions::four(), 42.0));
    driver.enter("Speed", "333");
    driver.click("Save as…");
    assert!(driver.shows("presets/new.preset.ron"));
    driver.click("Cancel");
    assert!(!driver.shows("presets/new.preset.ron"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    assert!(driver.app.world().get::<FromPreset>(entity).is_none());
    assert_eq!(driver.get::<QuantizedMovement>(entity).speed(), 333.0);
}

#[test]
fn reset_and_save_leave_the_targets_that_the_game_and_the_file_gave() {
    let folder = folder();
    fs::write(folder.path().join(FILE), "(version: 1, facing: (), movement: ())").unwrap();
    let (mut driver, [hero, _]) = start(folder.path(), FILE);
    driver.enter("Dead zone", "9");
    driver.click("Reset");
    assert_eq!(*driver.get::<FaceTarget>(hero), FaceTarget::cursor());

    driver.choose("Target", "Travel");
    driver.click("Save");
    driver.app.world_mut().get_mut::<FaceTarget>(hero).unwrap().set_target(Aim::Direction(Vec2::Y));
    driver.enter("Dead zone", "9");
    driver.click("Save");
    let text = fs::read_to_string(folder.path().join(FILE)).unwrap();
    assert!(text.contains("target: Travel") && text.contains("dead_zone: 9.0"), "{text}");
}

#[test]
fn edit_on_disk_that_the_game_has_not_seen_is_not_overwritten() {
    let folder = folder();
    let (mut driver, _) = start(folder.path(), FILE);
    let save = driver.find("Save").center();
    driver.point_at(save);
    driver.button(MouseButton::Left, ButtonState::Pressed);
    fs::write(folder.path().join(FILE), HERO.replace("100", "5")).unwrap();
    driver.button(MouseButton::Left, ButtonState::Released);
    assert!(fs::read_to_string(folder.path().join(FILE)).unwrap().contains("speed: 5"));
}

#[test]
fn preset_that_is_not_on_disk_is_offered_as_text_to_copy() {
    let mut driver = Driver::new();
    let embedded = driver.app.world().resource::<EmbeddedAssetRegistry>();
    embedded.insert_asset(default(), Path::new(FILE), HERO.as_bytes());
    let handle = driver.app.world().load_asset::<Preset>(format!("embedded://{FILE}"));
    update_until(&mut driver.app, |world| world.resource::<Assets<Preset>>().contains(&handle));
    driver.panel().select_preset(handle);
    driver.frames(3);
    driver.enter("Speed", "20");
    driver.click("Save");

    let copy = driver.find("Copy").center();
    driver.point_at(copy);
    driver.button(MouseButton::Left, ButtonState::Pressed);
    driver.button(MouseButton::Left, ButtonState::Released);
    let world = driver.app.world_mut();
    let commands = &world.query::<&EguiOutput>().single(world).unwrap().platform_output.commands;
    let [OutputCommand::CopyText(text)] = &commands[..] else { panic!("{commands:?}") };
    assert!(text.starts_with("// The hero.") && text.contains("speed: 20.0,"), "{text}");
}
