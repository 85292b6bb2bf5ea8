//! Maps with points that Tiled's own renderer drew as solid or clear, each within a few pixels of a border.

use std::{fs, path::PathBuf};

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::desk::{Desk, Floor, spawned};

fn files(folder: &str) -> Vec<PathBuf> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data/maps").join(folder);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

fn maps() -> Vec<PathBuf> {
    let maps: Vec<_> = files("").into_iter().filter(|path| path.extension().unwrap() == "tmx").collect();
    assert_eq!(maps.len(), 17);
    maps
}

#[test]
fn every_probe_is_right_with_no_image_at_hand() {
    let mut wrong = Vec::new();
    for path in maps() {
        let probes = fs::read_to_string(path.with_extension("probes")).unwrap();
        let numbers = |line: &str| {
            Vec3::from_slice(&line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>())
        };
        let probes: Vec<_> = probes.lines().map(numbers).collect();
        assert_eq!(probes.len(), 150);
        let mut floor = Floor::of(&CollisionMap::from_file(&path, &default()).unwrap());
        let found = floor.under(probes.iter().map(|probe| probe.xy()).collect());
        let misses = probes.iter().zip(found).filter(|(probe, found)| found.is_empty() == (probe.z == 1.0));
        wrong.extend(misses.map(|(probe, _)| format!("{}: {probe}", path.display())));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn line_ends_byte_order_marks_and_names_with_accents_change_nothing() {
    let saves: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| text.replace('\n', "\r").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in saves {
        let desk = Desk::new();
        for (from, to) in [("", "niveau été/"), ("parts", "niveau été/pièces #1/")] {
            for path in files(from) {
                let text = fs::read_to_string(&path).unwrap().replace("parts/", "pièces #1/");
                desk.write(&format!("{to}{}", path.file_name().unwrap().display()), save(&text));
            }
        }
        for path in maps() {
            let saved = desk.read(&format!("niveau été/{}", path.file_name().unwrap().display()), &default());
            assert!(
                spawned(&saved) == spawned(&CollisionMap::from_file(&path, &default()).unwrap()),
                "{path:?}"
            );
        }
    }
}
