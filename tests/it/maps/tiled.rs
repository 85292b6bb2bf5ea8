//! What the probes leave out: kinds of shape, ways to store cells, objects and their sources.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use bevy::prelude::*;
use bevy_topdown::{geometry::ShapeKind, prelude::*};
use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::desk::*;

/// The attributes and contents of a `<data>`, in base64.
pub fn packed(compression: &str, bytes: &[u8]) -> String {
    let mut out = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "zstd" => out = compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => out = bytes.to_vec(),
    }
    format!(
        "<data encoding=\"base64\" compression=\"{compression}\">\n   {}\n  </data>",
        BASE64_STANDARD.encode(out)
    )
}

#[test]
fn every_way_to_store_cells_gives_the_same_walls() {
    let gids = [1, 0, 0x8000_0002, 1, 1, 0];
    let expected = spawned(&read(&tmx(&layer("Walls", 3, &gids))));
    assert_eq!(expected.len(), 3);

    let bytes: Vec<_> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let tiles =
        gids.map(|gid| if gid == 0 { "<tile/>".to_owned() } else { format!("<tile gid=\"{gid}\"/>\n") });
    let base64 = BASE64_STANDARD.encode(&bytes);
    let others = [
        format!("<data>{}</data>", tiles.concat()),
        format!("<data encoding=\"base64\">{}\r\n {}</data>", &base64[..10], &base64[10..]),
        format!("<data encoding=\"csv\"><![CDATA[{},]]></data>", csv(&gids)),
    ];
    for data in ["", "zlib", "gzip", "zstd"].map(|way| packed(way, &bytes)).iter().chain(&others) {
        let map = read(&tmx(&format!(r#"<layer name="Walls" width="3" height="2">{data}</layer>"#)));
        assert_eq!(spawned(&map), expected, "{data}");
    }
}

#[test]
fn circles_and_capsules_stay_round_through_flips_turns_and_even_scales() {
    let disc = shaped_tile(0, r#"<object x="2" y="4" width="6" height="6"><ellipse/></object>"#);
    let free = r#"<object gid="1" x="100" y="32" width="32" height="32"/>
        <object x="200" y="0" width="10" height="10" rotation="37"><ellipse/></object>
        <object x="300" y="0" width="10" height="30"><capsule/></object>"#;
    let map =
        read(&tmx(&[tileset(&disc), layer("Props", 1, &[0xA000_0001]), objects("Walls", free)].concat()));
    let found = spawned(&map);
    let kinds: Vec<_> = found.iter().map(|(collider, ..)| collider.shape().kind()).collect();
    assert_eq!(kinds, [ShapeKind::Circle, ShapeKind::Circle, ShapeKind::Circle, ShapeKind::Capsule]);
    for ((collider, ..), radius) in found.iter().zip([3.0, 6.0, 5.0, 5.0]) {
        assert!((collider.shape().radius() - radius).abs() < 1e-5);
    }
    assert_eq!([0, 1, 3].map(|at| found[at].1), [vec2(9.0, -5.0), vec2(110.0, -14.0), vec2(305.0, -15.0)]);
    assert_eq!(found[3].0.shape().vertices(), [vec2(0.0, 10.0), vec2(0.0, -10.0)]);
}

#[test]
fn stretched_curves_are_within_half_the_tolerance() {
    let pill = shaped_tile(0, r#"<object x="0" y="0" width="16" height="8"><capsule/></object>"#);
    let free = r#"<object x="0" y="0" width="200" height="60"><ellipse/></object>
        <object gid="1" x="300" y="64" width="32" height="64"/>"#;
    let mut floor = Floor::of(&read(&tmx(&(tileset(&pill) + &objects("Walls", free)))));
    for step in 0..200 {
        let way = Vec2::from_angle(step as f32 * 0.0317);
        let cap = vec2(316.0 + 8.0 * way.x.signum(), 16.0);
        for (middle, radii) in [(vec2(100.0, 30.0), vec2(100.0, 30.0)), (cap, vec2(8.0, 16.0))] {
            let (edge, normal) = (middle + radii * way, (way / radii).normalize());
            let found = floor.under(vec![edge - 0.026 * normal, edge + 0.06 * normal]);
            assert_eq!([found[0].len(), found[1].len()], [1, 0], "at {edge}");
        }
    }
}

#[test]
fn polyline_is_a_wall_with_no_inside() {
    let fence = r#"<object x="10" y="10"><polyline points="0,0 40,0 40,40 0,40"/></object>
        <object x="100" y="0" width="0" height="50"/>
        <object x="20" y="20" width="20" height="20"><text>Keep out</text></object>"#;
    let mut floor = Floor::of(&read(&tmx(&objects("collision", fence))));
    assert!(!floor.covers(30.0, 30.0));
    assert_near(floor.roll(vec2(0.0, 30.0), vec2(80.0, 30.0)), vec2(48.0, 30.0));
    assert_near(floor.roll(vec2(80.0, 30.0), vec2(180.0, 30.0)), vec2(98.0, 30.0));
}

#[test]
fn shapes_on_an_isometric_grid_lie_at_the_foot_of_their_tile() {
    let set = r#"<tileset firstgid="1" name="blocks" tilewidth="64" tileheight="80" tilecount="1">
        <grid orientation="isometric" width="64" height="32"/>
        <tile id="0"><objectgroup><object x="0" y="0" width="32" height="16"/></objectgroup></tile></tileset>"#;
    let map = tmx_with(
        r#"orientation="isometric" tilewidth="64" tileheight="32""#,
        &(set.to_owned() + &layer("A", 1, &[1])),
    );
    let (collider, middle, _) = spawned(&read(&map)).remove(0);
    let corners: Vec<_> = collider.shape().vertices().iter().map(|corner| middle + corner).collect();
    assert_eq!(corners, [vec2(128.0, 0.0), vec2(160.0, -16.0), vec2(144.0, -24.0), vec2(112.0, -8.0)]);
}

#[test]
fn tiles_that_are_drawn_at_the_size_of_the_grid_scale_their_shapes() {
    let tile = shaped_tile(0, r#"<object x="0" y="0" width="32" height="32"/>"#);
    for (mode, middle, size) in [
        ("stretch", vec2(4.0, -8.0), vec2(8.0, 16.0)),
        ("preserve-aspect-fit", vec2(4.0, -8.0), vec2(8.0, 8.0)),
    ] {
        let set = format!(
            r#"<tileset firstgid="1" tilewidth="64" tileheight="32" tilerendersize="grid" fillmode="{mode}">{tile}</tileset>"#
        );
        let (collider, at, _) = spawned(&read(&tmx(&(set + &layer("A", 1, &[1]))))).remove(0);
        assert_eq!((at, 2.0 * collider.shape().vertices()[0].abs()), (middle, size));
    }
}

#[test]
fn infinite_map_has_the_bounds_of_its_chunks_and_may_have_empty_layers() {
    let layers = r#"<layer name="Walls" width="4" height="4"><data encoding="csv">
        <chunk x="0" y="-1" width="2" height="1">1,0</chunk><chunk x="-2" y="-1" width="2" height="1">1,1</chunk>
        </data></layer><layer name="New" width="4" height="4"><data encoding="csv"/></layer>"#;
    let map = read(&tmx_with(&format!(r#"{ORTHOGONAL} infinite="1""#), layers));
    assert_eq!(map.bounds(), Rect::new(-32.0, 0.0, 32.0, 16.0));
    assert_eq!(spawned(&map).iter().map(|wall| wall.1).collect::<Vec<_>>(), [vec2(-8.0, 8.0)]);
}

#[test]
fn bounds_are_the_size_that_tiled_gives_each_orientation() {
    for (attributes, size) in [
        (ORTHOGONAL, vec2(64.0, 64.0)),
        (r#"orientation="isometric" tilewidth="32" tileheight="16""#, vec2(128.0, 64.0)),
        (r#"orientation="staggered" tilewidth="32" tileheight="16" staggerindex="even""#, vec2(144.0, 40.0)),
        (
            r#"orientation="hexagonal" tilewidth="32" tileheight="28" hexsidelength="16" staggeraxis="x""#,
            vec2(104.0, 126.0),
        ),
    ] {
        let bounds = read(&tmx_with(attributes, &layer("Walls", 1, &[1]))).bounds();
        assert_eq!(bounds, Rect::new(0.0, -size.y, size.x, 0.0), "{attributes}");
    }
}

#[test]
fn named_layers_replace_the_default_ones() {
    let desk = Desk::new();
    let layers =
        [layer("Walls", 3, &[1, 0, 0]), layer("Côtes à pic", 3, &[0, 1, 0]), layer("Trees", 3, &[0, 0, 1])];
    desk.write("coast.tmx", tmx(&layers.concat()));
    let rules = MapRules::default().with_solid_layer("CÔTES À PIC").with_solid_layer("trees");
    let mut floor = Floor::of(&desk.read("coast.tmx", &rules));
    assert_eq!([8.0, 24.0, 40.0].map(|x| floor.covers(x, 8.0)), [false, true, true]);
    assert_eq!(floor.at(24.0, 8.0).1.layer(), "Côtes à pic");
}

#[test]
fn collider_says_which_layer_object_and_properties_it_came_from() {
    let desk = Desk::new();
    let of_template = properties(&[("key", "brass"), ("hits", "3")]);
    desk.write(
        "door.tx",
        format!(r#"<template><object type="door" width="16" height="8">{of_template}</object></template>"#),
    );
    let of_group = properties(&[("floor", "2"), ("key", "none")]);
    let inside = format!(
        r#"<group name="Upstairs" class="indoors">{of_group}<objectgroup name="Walls">
        <object id="7" name="Gate &amp; bar" template="door.tx" x="0" y="0"><properties>
          <property name="hits" type="int" value="5"/><property name="tint" type="color" value=""/>
          <property name="note">two{}lines</property>
          <property name="loot" type="class"><properties><property name="gold" type="float" value="2.5"/></properties></property>
        </properties></object></objectgroup></group>"#,
        "\r\n"
    );
    desk.write("map.tmx", tmx(&inside));
    let (_, source) = Floor::of(&desk.read("map.tmx", &default())).at(8.0, 4.0);
    assert_eq!((source.layer(), source.object(), source.name()), ("Walls", Some("7"), "Gate & bar"));
    assert_eq!(["indoors", "door", "Door"].map(|class| source.has_class(class)), [true, true, false]);
    assert_eq!(
        source.properties().collect::<Vec<_>>(),
        [
            ("floor", "2"),
            ("hits", "5"),
            ("key", "brass"),
            ("loot.gold", "2.5"),
            ("note", "two\nlines"),
            ("tint", "")
        ]
    );
    assert_eq!(
        (source.property("key"), source.property("lock"), source.level()),
        (Some("brass"), None, None)
    );
}

#[test]
fn spawn_points_are_read_from_any_layer() {
    let things = r#"<objectgroup name="Things" offsetx="100" offsety="10">
        <object id="1" name="start" x="5" y="6"><point/></object>
        <object id="2" class="room" x="0" y="0" width="40" height="20" rotation="90"/>
        <object id="3" gid="1" x="0" y="48" width="16" height="16"/></objectgroup>"#;
    let map = read(&tmx(&(tileset(r#"<tile id="0" type="chest"/>"#) + &layer("Walls", 1, &[2]) + things)));
    let found: Vec<_> = map.objects().collect();
    assert_eq!(
        found
            .iter()
            .map(|object| (object.position, object.size, object.rotation * Vec2::X))
            .collect::<Vec<_>>(),
        [
            (vec2(105.0, -16.0), Vec2::ZERO, Vec2::X),
            (vec2(90.0, -30.0), vec2(40.0, 20.0), Vec2::NEG_Y),
            (vec2(108.0, -50.0), vec2(16.0, 16.0), Vec2::X),
        ]
    );
    assert!(
        found[0].source.name() == "start"
            && found[1].source.has_class("room")
            && found[2].source.has_class("chest")
    );
    assert_eq!(map.colliders().count(), 1);
}
