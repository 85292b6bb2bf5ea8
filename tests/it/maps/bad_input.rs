//! Maps that are broken or past the limits.

use std::fs::{self, File};

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{desk::*, ldtk, tiled::packed};
use crate::dice::for_seeds;

const WALL: &str = r#"<object id="1" x="0" y="0" width="8" height="8"/>"#;

#[track_caller]
fn assert_refused(text: &str, says: &[&str]) {
    let desk = Desk::new();
    desk.write("map.tmx", text);
    assert_says(&desk.refusal("map.tmx"), says);
}

fn sized(columns: u32, rows: u32, data: &str) -> String {
    tmx(&format!(r#"<layer name="Rock" width="{columns}" height="{rows}">{data}</layer>"#))
}

#[test]
fn file_that_is_no_map_is_refused_for_what_it_is() {
    assert_says(&Desk::new().refusal("gone.tmx"), &["cannot be read"]);
    assert_says(&Desk::new().refusal(""), &["not a plain file"]);
    assert_refused(" \n", &["empty"]);
    assert_refused("GIF89a", &["neither"]);
    assert_refused(r#"{ "type": "map", "tiledversion": "1.10.2" }"#, &["JSON", "save it as a .tmx"]);
    assert_refused(&tileset(""), &["<tileset>", "not a <map>"]);
    assert_refused(&tmx_with(r#"orientation="oblique" tilewidth="8" tileheight="8""#, ""), &["oblique"]);
    assert_refused(
        &tmx_with(r#"orientation="isometric" tilewidth="8" tileheight="0""#, ""),
        &["height of 0"],
    );
}

#[test]
fn fault_is_named_with_its_line_layer_and_object() {
    let with = |object: &str| tmx(&objects("Doors", &format!("{WALL}\n{object}\n{WALL}")));
    assert_refused(
        &with(r#"<object id="9" name="gate" x="ten"/>"#),
        &["line 5, layer \"Doors\", object 9 \"gate\"", "'x'"],
    );
    assert_refused(
        &with(r#"<object id="9" template="gone.tx"/>"#),
        &["line 5, layer \"Doors\", object 9", "gone.tx"],
    );
    assert_refused(&with(r#"<object id="9"></objet>"#), &["line 5, layer \"Doors\", object 9", "malformed"]);
    assert_refused(with("").trim_end().trim_end_matches("</map>"), &["ends too early"]);
    assert_refused(
        &tmx(&tileset(&shaped_tile(3, r#"<object id="2" y=""/>"#))),
        &["tileset \"stone\", tile 3, object 2", "'y'"],
    );
}

#[test]
fn fault_in_a_tileset_names_both_files() {
    let desk = Desk::new();
    desk.write("maps/map.tmx", tmx(r#"<tileset firstgid="1" source="..\sets\stone.tsx"/>"#));
    assert_says(&desk.refusal("maps/map.tmx"), &["line 3", "tileset", "stone.tsx", "cannot be read"]);
    desk.write("sets/stone.tsx", "\n".to_owned() + &tileset(r#"<tile id="x"/>"#));
    assert_says(&desk.refusal("maps/map.tmx"), &["stone.tsx: line 2, tileset \"stone\", tile x", "'id'"]);
    desk.write("sets/stone.tsx", r#"{ "type": "tileset" }"#);
    assert_says(&desk.refusal("maps/map.tmx"), &["stone.tsx", "JSON"]);
}

#[test]
fn cells_that_do_not_fit_their_layer_are_refused() {
    for (data, says) in [
        (r#"<data encoding="csv">1,1,1</data>"#.to_owned(), "it has 3"),
        (r#"<data encoding="csv">1,1,1,1,1,1,1</data>"#.to_owned(), "it has more"),
        (r#"<data encoding="csv">1,1,one,1</data>"#.to_owned(), "cell 2 is not a tile's number: \"one\""),
        (r#"<data encoding="csv"/>"#.to_owned(), "it has 0"),
        (r#"<data encoding="base64">!</data>"#.to_owned(), "not base64"),
        (r#"<data encoding="base64" compression="gzip">AAAA</data>"#.to_owned(), "cannot be unpacked"),
        (packed("lzma", &[0; 16]), "\"lzma\""),
        (packed("zlib", &vec![0; 1 << 20]), "more"),
        (packed("zstd", &vec![0; 1 << 20]), "more"),
    ] {
        assert_refused(&sized(2, 2, &data), &["layer \"Rock\"", says]);
    }
}

#[test]
fn map_past_a_limit_is_refused_before_the_work() {
    assert_refused(&sized(4001, 4000, &packed("zlib", &[0; 4])), &["layer \"Rock\"", "16 million cells"]);
    assert_refused(&sized(u32::MAX, u32::MAX, "<data/>"), &["16 million cells"]);
    assert_refused(&tmx("").replace("\"4\"", "\"100000\""), &["16 million cells"]);
    let far = r#"<data encoding="csv"><chunk x="2147483647" y="0" width="2" height="1">1,1</chunk></data>"#;
    assert_refused(&sized(1, 1, far), &["layer \"Rock\"", "from the origin"]);
    assert_refused(&tmx(&"<group>".repeat(100_000)), &["nested more than 64 deep"]);
    assert_refused(&tmx(&tileset("").repeat(4097)), &["more than 4096 tilesets"]);

    let desk = Desk::new();
    File::create(desk.write("huge.tsx", "")).unwrap().set_len(1 << 30).unwrap();
    desk.write("map.tmx", tmx(r#"<tileset firstgid="1" source="huge.tsx"/>"#));
    assert_says(&desk.refusal("map.tmx"), &["huge.tsx", "64 MB"]);

    desk.write(
        "long.tx",
        format!("<template><object>{}</object></template>", properties(&[("a", &"x".repeat(1 << 20))])),
    );
    desk.write("map.tmx", tmx(&objects("Walls", &r#"<object template="long.tx"/>"#.repeat(10_000))));
    assert_says(&desk.refusal("map.tmx"), &["layer \"Walls\"", "64 MB", "templates"]);

    let heavy = properties(&[("a", &"x".repeat(1 << 20))]) + &"<object/>".repeat(10_000);
    let desk = Desk::new();
    desk.write("map.tmx", tmx(&objects("Things", &heavy)));
    assert_says(&desk.refusal("map.tmx"), &["layer \"Things\"", "256 MB"]);
}

#[test]
fn count_of_tiles_costs_nothing() {
    let set = tileset(r#"<image source="a.png"/>"#).replace("\"9\"", "\"4000000000\"");
    assert_eq!(read(&tmx(&(set + &layer("Walls", 1, &[1])))).colliders().count(), 1);
}

#[test]
fn references_may_go_eight_deep_and_may_not_loop() {
    let desk = Desk::new();
    let refer = |to: &str| format!(r#"<object id="1" template="{to}"/>"#);
    let template = |object: &str| format!("<template>{object}</template>");
    for link in 1..9 {
        desk.write(&format!("{link}.tx"), template(&refer(&format!("{}.tx", link + 1))));
    }
    desk.write("9.tx", template(WALL));
    let map = |objects_in_it: &str| desk.write("map.tmx", tmx(&objects("Walls", objects_in_it)));
    map(&refer("2.tx"));
    assert_eq!(desk.read("map.tmx", &default()).colliders().count(), 1);
    for too_deep in [refer("1.tx"), refer("5.tx") + &refer("1.tx")] {
        map(&too_deep);
        assert_says(&desk.refusal("map.tmx"), &["more than 8 deep"]);
    }

    desk.write("a.tx", template(r#"<tileset firstgid="1" source="sets/../b.tsx"/><object gid="1"/>"#));
    desk.write("b.tsx", tileset(&shaped_tile(0, &refer("a.tx"))));
    for looping in ["a.tx", "map.tmx"] {
        map(&refer(looping));
        assert_says(&desk.refusal("map.tmx"), &["object 1", &format!("{looping} loops")]);
    }
}

#[test]
fn bad_shape_warns_once_and_costs_only_itself() {
    for (bad, says) in [
        (r#"><polygon points="0,0 9,9 9,0 0,9"/>"#, "cross"),
        (r#"><polygon points="0,0 9,9"/>"#, "at least 3"),
        (r#"><polygon points=""/>"#, "at least 3"),
        (r#"><polygon points="0,0 4,4 9,9"/>"#, "polygon"),
        (r#"><polyline points="0,0 9;9"/>"#, "vertex 1"),
        (r#"width="inf" height="4"><ellipse/>"#, "not finite"),
        (r#"x="NaN" width="4" height="4">"#, "not finite"),
    ] {
        let both = format!(r#"<object id="5" {bad}</object>{WALL}"#);
        let on_tile =
            tileset(&shaped_tile(0, &both)) + &layer("A", 2, &[1, 0x8000_0001]) + &layer("B", 1, &[1]);
        for (inside, place, count) in
            [(objects("Walls", &both), "layer \"Walls\"", 1), (on_tile, "\"stone\", tile 0", 3)]
        {
            let (map, warnings) = read_with_warnings(&tmx(&inside));
            assert_eq!((map.colliders().count(), warnings.len()), (count, 1), "{bad}: {warnings:?}");
            assert_says(&warnings[0], &["map.tmx", place, "object 5", says]);
        }
    }
}

#[test]
fn map_in_which_nothing_is_solid_warns_and_lists_its_layers() {
    let (map, warnings) = read_with_warnings(&tmx(&(layer("Ground", 1, &[1]) + &objects("Wall", WALL))));
    assert_eq!((map.colliders().count(), warnings.len()), (0, 1));
    assert_says(&warnings[0], &["map.tmx", "nothing is solid", "\"Ground\", \"Wall\"", "\"walls\""]);
}

#[test]
fn rule_that_names_no_layer_warns() {
    let desk = Desk::new();
    desk.write("map.tmx", tmx(&layer("Rock", 1, &[1])));
    let (map, warnings) =
        desk.try_read("map.tmx", &MapRules::default().with_solid_layer("Rock").with_solid_layer("Tres"));
    assert_eq!((map.unwrap().colliders().count(), warnings.len()), (1, 1));
    assert_says(&warnings[0], &["\"Tres\"", "\"Rock\""]);
}

#[test]
fn mangled_map_is_refused_or_gives_finite_colliders() {
    let of = |name| {
        fs::read_to_string(format!("{}/tests/data/maps/{name}.tmx", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let project = ldtk::project("LinearVertical", &[ldtk::room("A", [-1, -1]), ldtk::room("B", [-1, -1])]);
    let texts = [
        of("hexagonal-turns"),
        of("tile-objects"),
        of("infinite"),
        of("rotated-objects"),
        project.to_string(),
    ];
    let words = ["", "0", "-1", "1e38", "1e-40", "NaN", "2147483647", "4294967295", "<", "\"", "é"];
    let desk = Desk::new();
    for_seeds(300, |dice| {
        let mut text = texts[dice.below(texts.len())].clone();
        for _ in 0..=dice.below(2) {
            let starts: Vec<_> = text.match_indices(['"', ':']).map(|(at, _)| at + 1).collect();
            let digits =
                |at: usize| text[at..].bytes().take_while(|byte| b"-.0123456789".contains(byte)).count();
            let numbers: Vec<_> =
                starts.into_iter().map(|at| at..at + digits(at)).filter(|span| !span.is_empty()).collect();
            let span = numbers[dice.below(numbers.len())].clone();
            text.replace_range(span, dice.pick(&words));
        }
        desk.write("map", &text);
        let colliders = desk.try_read("map", &default()).0.map(|map| spawned(&map)).unwrap_or_default();
        let is_finite =
            colliders.iter().all(|(collider, at, _)| collider.shape().is_finite() && at.is_finite());
        if is_finite { Ok(()) } else { Err(text) }
    });
}
