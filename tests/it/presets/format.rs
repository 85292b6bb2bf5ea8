use bevy::prelude::*;
use bevy_topdown::{
    prelude::*,
    presets::{Preset, PresetError},
};

use super::{VERSION_1, parse};

fn error_of(text: impl AsRef<[u8]>) -> String {
    Preset::from_bytes(text.as_ref()).expect_err("the text is not valid").to_string()
}

#[test]
fn version_1_file_loads_for_good() {
    let preset = parse(VERSION_1);
    let facing = FaceTarget::cursor()
        .with_art_facing(Dir2::Y)
        .with_pivot(LocalPos::new(4.0, -2.5))
        .with_turn_rate(720_f32.to_radians())
        .with_dead_zone(6.0)
        .snapped_to(Directions::even_from(6, 30_f32.to_radians()).unwrap())
        .with_hysteresis(3_f32.to_radians())
        .with_arc(Dir2::NEG_X, 60_f32.to_radians())
        .leading(900.0);
    assert_eq!(preset.facing(), Some(facing));

    let movement =
        QuantizedMovement::new(Directions::custom([Dir2::X, Dir2::Y, Dir2::SOUTH_WEST]).unwrap(), 240.0)
            .with_acceleration(2000.0)
            .with_braking(3000.0)
            .with_first_leg(FirstLeg::Diagonal)
            .with_dead_zone(0.2)
            .with_hysteresis(4_f32.to_radians())
            .with_patience(0.5);
    assert_eq!(preset.movement(), Some(movement));

    let arrow =
        Shape::polygon([vec2(16.0, 0.0), vec2(-8.0, 8.0), vec2(-2.0, 0.0), vec2(-8.0, -8.0)]).unwrap();
    let collider = SweptCollider::new(arrow)
        .with_response(Response::Bounce(0.75))
        .with_layers(0b10, Layers::ALL)
        .passing(Layers::bit(2) | Layers::bit(31))
        .with_hit_limit(3)
        .one_way(Dir2::NEG_Y);
    assert_eq!(preset.collider(), Some(collider));
}

#[test]
fn omitted_fields_take_the_defaults_of_the_components() {
    assert_eq!(parse("(version: 1)"), Preset::default());
    let preset =
        parse("(version: 1, facing: (), movement: (speed: 50), collider: (shape: Circle(radius: 3)))");
    assert_eq!(preset.facing(), Some(FaceTarget::default()));
    assert_eq!(preset.movement(), Some(QuantizedMovement::new(Directions::eight(), 50.0)));
    assert_eq!(preset.collider(), Some(SweptCollider::new(Shape::circle(3.0))));
}

#[test]
fn files_as_people_save_them_load_the_same() {
    let utf16 =
        |unit: fn(u16) -> [u8; 2]| format!("\u{FEFF}{VERSION_1}").encode_utf16().flat_map(unit).collect();
    let spellings: [(&str, Vec<u8>); 15] = [
        ("byte order mark", format!("\u{FEFF}{VERSION_1}").into()),
        ("CRLF", VERSION_1.replace('\n', "\r\n").into()),
        ("CR", VERSION_1.replace('\n', "\r").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("Latin-1 comment", [b"// 90\xB0\n", VERSION_1.as_bytes()].concat()),
        ("whole numbers", VERSION_1.replace(".0,", ",").replace(".0)", ")").replace(".0]", "]").into()),
        ("counts with a point", VERSION_1.replace(": 1,", ": 1.0,").replace(": 3,", ": 3.0,").into()),
        (
            "trailing commas",
            VERSION_1.replace("31]", "31,]").replace("-8.0)]", "-8.0,),]").replace("75)", "75,)").into(),
        ),
        ("no trailing commas", VERSION_1.replace(",\n    )", "\n    )").replace(",\n)", "\n)").into()),
        (
            "comments",
            VERSION_1.replace(": ", ": /* ( /* version: 9 */ */ ").replace("All", "All /* ] */").into(),
        ),
        ("comment without a line end", format!("{VERSION_1}// end").into()),
        ("tabs and no-break spaces", VERSION_1.replace("    ", "\t").replace(": ", ":\u{A0}").into()),
        ("Some", VERSION_1.replace("900.0", "Some(900.0)").replace("270.0", "Some(-90)").into()),
        ("names", VERSION_1.replace("\n(", "\nPreset(").replace("facing: (", "facing: FaceTarget(").into()),
    ];
    for (name, bytes) in spellings {
        assert_ne!(bytes, VERSION_1.as_bytes(), "{name}");
        assert_eq!(
            Preset::from_bytes(&bytes).map_err(|error| error.to_string()),
            Ok(parse(VERSION_1)),
            "{name}"
        );
    }
}

#[test]
fn fault_is_reported_with_its_place_and_cause() {
    for (right, wrong, place, cause) in [
        ("speed:", "sped:", "line 18, column 9", "`sped`"),
        ("movement:", "movment:", "line 15, column 5", "`movment`"),
        ("offset:", "ofset:", "line 10, column 30", "`ofset`"),
        ("Diagonal", "Diagnal", "line 21, column 20", "`Diagnal`"),
        ("braking:", "speed:", "line 20, column 9", "duplicate"),
        ("240.0", "-240.0", "line 18, column 9", "`movement.speed`, -240 is not"),
        ("240.0", "NaN", "line 18, column 9", "NaN is not"),
        ("240.0", "1e99", "line 18, column 9", "inf is not"),
        ("240.0", "\"240\"", "line 18, column 16", "float"),
        ("240.0,", "240.0", "line 19, column 9", "comma"),
        ("900.0,\n    ),", "900.0,\n", "line 15, column 5", "`movement`"),
        ("720.0", "-1", "line 8, column 9", "`facing.turn_rate`"),
        ("90.0,\n", "(0, 0),\n", "line 6, column 9", "not a direction"),
        ("count: 6", "count: 1025", "line 10, column 9", "at most 1024"),
        ("(-2.0, 0.0)", "(20.0, 9.0)", "line 27, column 9", "cross"),
        ("(-2.0, 0.0)", "(NaN, 0.0)", "line 27, column 9", "vertex 2"),
        ("[1]", "2", "line 29, column 9", "list of bit numbers"),
        ("All", "Al", "line 30, column 9", "list of bit numbers"),
        ("31]", "32]", "line 31, column 9", "no layer 32"),
        (": 3,", ": 2.5,", "line 32, column 9", "2.5 is not a whole number"),
        ("version: 1,", "version: 0,", "line 3, column 14", "start at 1"),
        ("version: 1,", "", "line 35, column 1", "`version`"),
    ] {
        let error = error_of(VERSION_1.replace(right, wrong));
        assert!(error.starts_with(place) && error.contains(cause), "{wrong}: {error}");
    }
}

#[test]
fn newer_version_is_named_before_any_field_that_it_added() {
    let error = Preset::from_bytes(b"(gravity: {1: 2},\n version: /* new */ 2)").unwrap_err();
    assert!(matches!(error, PresetError::NewerVersion { found: 2, line: 2, column: 21, .. }), "{error}");
}

#[test]
fn every_half_written_file_is_an_error() {
    for length in 0..VERSION_1.trim_end().len() {
        let error = error_of(&VERSION_1[..length]);
        assert!(
            error.contains("half-written") || error.contains("empty") || length == 1,
            "{length}: {error}"
        );
    }
}

#[test]
fn limits_of_size_and_depth_hold_exactly() {
    let padded = |length: usize| VERSION_1.to_owned() + &" ".repeat(length - VERSION_1.len());
    assert_eq!(parse(padded(Preset::MAX_BYTES)), parse(VERSION_1));
    assert!(error_of(padded(Preset::MAX_BYTES + 1)).contains("1 MB"));

    let nested = |depth: usize| {
        format!("(version: 1, collider: (meets: {}{}))", "[".repeat(depth - 2), "]".repeat(depth - 2))
    };
    assert!(!error_of(nested(32)).contains("deep"));
    assert!(error_of(nested(33)).contains("32 levels deep"));
    assert!(error_of(nested(400_000)).contains("32 levels deep"));
}

/// Each list ends in a syntax error, which would be the message if the parser got that far.
#[test]
fn list_that_is_too_long_is_refused_without_being_read_to_its_end() {
    for (section, name, opening, item, limit) in [
        ("collider", "member", "[", "0,", "at most 32 layers"),
        ("collider", "meets", "[[", "0,", "at most 32 layers"),
        ("collider", "passes", "{", "a:0,", "at most 32 layers"),
        ("collider", "shape", "Polyline([", "(0,0),", "a polyline 65536"),
        ("movement", "directions", "Custom([", "0,", "at most 1024"),
        ("facing", "snap", "Custom([", "(1,0),", "at most 1024"),
    ] {
        let items = item.repeat(1_000_000 / item.len());
        let error = error_of(format!("(version: 1, {section}: (\n{name}: {opening}{items} ? ])))"));
        let start = format!("line 2, column 1: in `{section}.{name}`");
        assert!(error.starts_with(&start) && error.contains(limit), "{error}");
    }
}

#[test]
fn longest_lists_load() {
    let layers: String = (0..32).map(|bit| format!("{bit}, /* , */")).collect();
    let directions: String = (0..Directions::MAX).map(|y| format!("(1000, {y},),")).collect();
    let vertices: String = (0..Shape::MAX_POLYLINE_VERTICES).map(|x| format!("({x}, {}),", x % 2)).collect();
    let preset = parse(format!(
        "(version: 1, movement: (directions: Custom([{directions}])), \
          collider: (member: [{layers}], shape: Polyline([{vertices}]), meets: [{layers}]))"
    ));
    assert_eq!(preset.movement().unwrap().directions().as_slice().len(), Directions::MAX);
    let collider = preset.collider().unwrap();
    assert_eq!(collider.member(), Layers::ALL);
    assert_eq!(collider.shape().vertices().len(), Shape::MAX_POLYLINE_VERTICES);
}

#[test]
fn lost_bracket_is_not_taken_for_a_long_list() {
    let vertices = "(0, 0), ".repeat(40);
    let error = error_of(format!("(version: 1, collider: (member: [1,\nshape: Polyline([{vertices}])))"));
    assert!(error.starts_with("line 2") && !error.contains("at most"), "{error}");
}

#[test]
fn damaged_files_never_panic_and_those_that_load_survive_a_round_trip() {
    const PIECES: [&str; 14] = ["(", ")", "[", "]", ",", "-", "e9", "/*", "//", "\"", "é", "\n", "0", "None"];
    let mut random = fastrand::Rng::with_seed(6);
    let mut loaded = 0;
    for _ in 0..3000 {
        let mut bytes = VERSION_1.as_bytes().to_vec();
        let start = random.usize(..bytes.len() - 4);
        bytes.splice(start..start + random.usize(..4), PIECES[random.usize(..PIECES.len())].bytes());
        if let Ok(preset) = Preset::from_bytes(&bytes) {
            assert_eq!(parse(preset.to_ron()), preset);
            loaded += 1;
        }
    }
    assert!(loaded > 100);
}

#[test]
fn writing_and_reading_keeps_every_bit() {
    let mut random = fastrand::Rng::with_seed(6);
    for case in 0..420 {
        let mut number = |most: f32| random.f32() * most;
        let mut direction = || Dir2::new(vec2(number(2.0), number(2.0)) - 1.0).unwrap();
        let [a, b, c] = [direction(), direction(), direction()];
        let directions = match case % 6 {
            0 => Directions::any(),
            1 => Directions::isometric(),
            2 => Directions::four(),
            3 => Directions::even_from(1 + case, number(6.0) - 3.0).unwrap(),
            4 => Directions::rounded(0.6 + number(9.0)).unwrap(),
            _ => Directions::custom([a, b, c]).unwrap(),
        };
        let shape = match case % 7 {
            0 => Shape::point(),
            1 => Shape::segment(a * number(9.0), b * number(1e9)),
            2 => Shape::circle(number(1e-9)),
            3 => Shape::capsule(*a, *b, number(9.0)),
            4 => Shape::rectangle(number(99.0), number(99.0)),
            5 => RegularPolygon::new(1.0 + number(99.0), 3 + case as u32 / 7).try_into().unwrap(),
            _ => Shape::polyline([*a, *b, *c]).unwrap(),
        };
        let facing =
            FaceTarget::travel().with_art_facing(a).with_turn_rate(number(99.0)).with_arc(b, number(3.0));
        let movement = QuantizedMovement::new(directions, number(999.0)).with_hysteresis(number(1.0));
        let collider =
            SweptCollider::new(shape).with_layers(random.u32(..), random.u32(..)).sensor().one_way(c);

        let read = parse(
            Preset::default().with_facing(&facing).with_movement(&movement).with_collider(&collider).to_ron(),
        );
        assert_eq!(
            (read.facing(), read.movement(), read.collider()),
            (Some(facing), Some(movement), Some(collider))
        );
    }
}

#[test]
fn angles_are_written_as_they_were_typed() {
    for tenths in (0..3600).step_by(7) {
        let degrees = format!("{}.{}", tenths / 10, tenths % 10);
        let text =
            parse(format!("(version: 1, facing: (art_facing: {degrees}, turn_rate: {degrees}))")).to_ron();
        assert_eq!(text.matches(&format!(": {degrees},")).count(), 2 + usize::from(tenths == 0), "{text}");
    }
}

#[test]
fn settings_of_feel_and_navigation_are_read_and_written() {
    let preset = parse(
        "(version: 1, avoidance: (look_ahead: 0.8, holds_ground: true), pathfinder: (avoids: [3]),
          movement: (corner_slip: 6, full_speed_slide: true, grid: (16, 8), diagonal_grace: 0.05))",
    );
    let movement = QuantizedMovement::default()
        .with_corner_slip(6.0)
        .with_full_speed_slide()
        .with_grid(vec2(16.0, 8.0))
        .with_diagonal_grace(0.05);
    let avoidance = Avoidance::default().with_look_ahead(0.8).holding_ground();
    let pathfinder = Pathfinder::default().avoiding(Layers::bit(3));
    let made =
        Preset::default().with_movement(&movement).with_avoidance(&avoidance).with_pathfinder(&pathfinder);
    assert_eq!(parse(made.to_ron()), preset);
    assert_eq!(preset.movement(), Some(movement));
    assert_eq!((preset.avoidance(), preset.pathfinder()), (Some(avoidance), Some(pathfinder)));

    for (section, field, value) in
        [("movement", "grid", "(16, 0)"), ("movement", "corner_slip", "-1"), ("avoidance", "look_ahead", "0")]
    {
        let error = error_of(format!("(version: 1, {section}: ({field}: {value}))"));
        assert!(error.contains(&format!("in `{section}.{field}`")), "{error}");
    }
}

#[test]
fn newer_version_is_refused_whatever_stands_before_its_colon() {
    for gap in [" /* note */ ", " // note\n", "/* a /* b */ */ /* c */", "\u{200E}"] {
        let error = Preset::from_bytes(format!("(version{gap}: 7)").as_bytes()).unwrap_err();
        assert!(matches!(error, PresetError::NewerVersion { found: 7, .. }), "{error}");
        assert_eq!(parse(format!("(version{gap}: 1)")), Preset::default());
    }
}

#[test]
fn files_of_mixed_or_cut_encodings_load() {
    let utf16: Vec<_> = "\u{FEFF}(version: 1)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [&[&utf16[..], b"\n"].concat()[..], b"\xEF\xBB\xBF(version:\xA01)", b"(version:\xC2\xA01) // 90\xB0"]
    {
        assert_eq!(parse(bytes), Preset::default());
    }
}
