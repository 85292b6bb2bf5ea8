use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_topdown::{prelude::*, presets::FromPreset};
use tempfile::TempDir;

use super::driver::Driver;
use crate::full_app::update_until;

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
    let handle = driver.get::<FromPreset>(entities[0]).0.clone();
    update_until(&mut driver.app, |world| world.resource::<AssetServer>().load_state(&handle).is_failed());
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
