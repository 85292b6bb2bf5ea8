use std::fs;

use bevy::prelude::*;
use bevy_topdown::{
    prelude::*,
    presets::{Preset, SaveError},
};

use super::{VERSION_1, parse};

fn with_speed(preset: Preset, speed: f32) -> Preset {
    let mut movement = preset.movement().unwrap();
    movement.set_speed(speed);
    preset.with_movement(&movement)
}

#[test]
fn saving_changes_only_the_line_that_was_edited() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.preset.ron");
    fs::write(&path, VERSION_1).unwrap();
    with_speed(parse(VERSION_1), 300.0).save(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), VERSION_1.replace("240.0", "300.0"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "no temporary file is left");
}

#[test]
fn every_comment_survives_saving_wherever_it_was() {
    let old = "/* c0 */ ( // c1\n version: 1, /* c2 */ // c3\n facing: (lead: 5 /* c4 */),\n collider: ( // c5\n \
               shape: Polygon([(0, 0), // c6\n (9, 0), /* c7\n more */ (0, 9)]),\n // c8\n ), // c9\n // cA\n) // cB";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("odd.preset.ron");
    fs::write(&path, old).unwrap();
    let without_facing = Preset::default().with_collider(&parse(old).collider().unwrap());
    for _ in 0..2 {
        without_facing.save(&path).unwrap();
        let new = fs::read_to_string(&path).unwrap();
        assert_eq!(parse(&new), without_facing);
        for comment in "0123456789AB".chars() {
            assert_eq!(new.matches(&format!(" c{comment}")).count(), 1, "c{comment} in {new}");
        }
    }
}

#[test]
fn file_that_does_not_load_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.preset.ron");
    for broken in [VERSION_1.replace("speed", "sped"), "(version: 2)".to_owned(), VERSION_1[..200].to_owned()]
    {
        fs::write(&path, &broken).unwrap();
        let error = parse(VERSION_1).save(&path).unwrap_err();
        assert!(
            matches!(error, SaveError::FileInvalid { .. }) && error.to_string().contains("hero.preset.ron")
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), broken);
    }
}

#[test]
fn settings_that_would_not_load_again_are_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.preset.ron");
    let coast =
        Shape::polyline((0..40_000).map(|index| vec2(index as f32, 0.123_456 * index as f32))).unwrap();
    for preset in
        [with_speed(parse(VERSION_1), f32::NAN), Preset::default().with_collider(&SweptCollider::new(coast))]
    {
        assert!(matches!(preset.save(&path), Err(SaveError::SettingsInvalid { .. })));
        assert!(!path.exists());
    }
}

#[test]
fn refusal_of_the_file_system_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/folder/hero.preset.ron");
    parse(VERSION_1).save(&path).unwrap();
    assert!(matches!(parse(VERSION_1).save(path.join("below_a_file.ron")), Err(SaveError::Io { .. })));

    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(Preset::default().save(&path).unwrap_err().to_string().contains("read-only"));
    assert_eq!(parse(fs::read(&path).unwrap()), parse(VERSION_1));
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_changes_the_real_file() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["real.ron", "link.ron"].map(|name| folder.path().join(name));
    fs::write(&real, "(version: 1)").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    parse(VERSION_1).save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(parse(fs::read(&real).unwrap()), parse(VERSION_1));
}

#[cfg(unix)]
#[test]
fn saved_file_keeps_its_permissions_and_a_new_one_gets_the_usual() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let [usual, new] = ["usual.ron", "new.ron"].map(|name| folder.path().join(name));
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    fs::write(&usual, "(version: 1)").unwrap();
    Preset::default().save(&new).unwrap();
    assert_eq!(mode(&new), mode(&usual));
    fs::set_permissions(&usual, fs::Permissions::from_mode(0o640)).unwrap();
    Preset::default().save(&usual).unwrap();
    assert_eq!(mode(&usual), 0o640);
}
