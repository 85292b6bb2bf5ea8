//! Classes and properties that make sensors, ledges and collision layers.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::desk::*;

fn boxed(x: u32, class: &str, marks: &[(&str, &str)]) -> String {
    format!(
        r#"<object id="{x}" type="{class}" x="{x}" y="0" width="10" height="10">{}</object>"#,
        properties(marks)
    )
}

#[test]
fn marks_make_colliders_of_objects_on_any_layer() {
    let things = [
        boxed(0, "Sensor", &[]),
        boxed(20, "trap", &[("sensor", "true")]),
        boxed(40, "collision_layer_3", &[]),
        boxed(60, "", &[("Collision layer", "1, 31")]),
        boxed(80, "", &[("solid", "true")]),
        boxed(100, "room", &[("sensor", "false")]),
    ];
    let walls = objects("Walls", &boxed(120, "", &[("solid", "false")]));
    let mut floor = Floor::of(&read(&tmx(&(objects("Things", &things.concat()) + &walls))));
    let found = [5.0, 25.0, 45.0, 65.0, 85.0]
        .map(|x| floor.at(x, 5.0).0)
        .map(|wall| (wall.is_sensor(), wall.member().0));
    assert_eq!(found, [(true, 1), (true, 1), (false, 8), (false, 2 | 1 << 31), (false, 1)]);
    assert!(!floor.covers(105.0, 5.0) && !floor.covers(125.0, 5.0));
    assert_near(floor.roll(vec2(-10.0, 5.0), vec2(100.0, 5.0)), vec2(38.0, 5.0));
}

#[test]
fn ledge_tiles_are_crossed_one_way_and_turn_with_their_flips() {
    let set = tileset(r#"<tile id="0" type="one_way_down"/>"#);
    let mut floor =
        Floor::of(&read(&tmx(&(set + &layer("Ground", 5, &[1, 0, 0x4000_0001, 0, 0x2000_0001])))));
    let ways = [8.0, 40.0, 72.0].map(|x| floor.at(x, 8.0).0.one_way_direction());
    assert_eq!(ways, [Dir2::NEG_Y, Dir2::Y, Dir2::X].map(Some));
    assert_near(floor.roll(vec2(8.0, -20.0), vec2(8.0, 40.0)), vec2(8.0, 40.0));
    assert_near(floor.roll(vec2(8.0, 40.0), vec2(8.0, -20.0)), vec2(8.0, 18.0));
}

#[test]
fn ledge_turns_with_its_object_but_a_layer_keeps_its_way() {
    let turned = |marks| {
        format!(r#"<object x="10" y="0" width="10" height="10" rotation="90">{}</object>"#, properties(marks))
    };
    let way = |inside: &str| {
        Floor::of(&read(&tmx(&objects("Ledges", inside)))).at(5.0, 5.0).0.one_way_direction().unwrap()
    };
    assert_eq!(way(&turned(&[("one_way", "Up")])), Dir2::X);
    assert_eq!(way(&(properties(&[("one_way", "up")]) + &turned(&[]))), Dir2::Y);
    assert!(way(&turned(&[("one_way", "45")])).abs_diff_eq(*Dir2::SOUTH_WEST, 1e-6));
}

#[test]
fn inner_marks_override_outer_ones() {
    let plain = format!(r#"<tile id="1">{}</tile>"#, properties(&[("sensor", "false"), ("solid", "true")]));
    let shaped =
        shaped_tile(2, r#"<object name="reed" type="collision_layer_5" x="4" y="4" width="8" height="8"/>"#);
    let group = format!(
        r#"<group name="Water" class="sensor">{}{}</group>"#,
        properties(&[("collision_layer", "2")]),
        layer("Pool", 3, &[1, 2, 3])
    );
    let mut floor = Floor::of(&read(&tmx(&(tileset(&(plain + &shaped)) + &group))));
    let found = [8.0, 24.0, 40.0].map(|x| floor.at(x, 8.0).0).map(|wall| (wall.is_sensor(), wall.member().0));
    assert_eq!(found, [(true, 4), (false, 4), (true, 32)]);
    assert_eq!(floor.at(40.0, 8.0).1.name(), "reed");
}

#[test]
fn layer_that_is_not_solid_switches_the_shapes_of_its_tiles_off() {
    let set = tileset(&shaped_tile(0, r#"<object x="0" y="0" width="8" height="8"/>"#));
    let off =
        format!("<group>{}{}</group>", properties(&[("solid", "false")]), layer("Far away", 2, &[0, 1]));
    let mut floor = Floor::of(&read(&tmx(&(set + &layer("Props", 2, &[1, 0]) + &off))));
    assert_eq!([4.0, 20.0].map(|x| floor.covers(x, 4.0)), [true, false]);
}

#[test]
fn marked_tile_object_with_no_shapes_is_its_picture() {
    let chest = format!(
        r#"<object gid="1" x="0" y="20" width="40" height="20">{}</object>"#,
        properties(&[("solid", "true")])
    );
    let mut floor = Floor::of(&read(&tmx(
        &(tileset("") + &objects("Walls", &(chest + r#"<object gid="1" x="50" y="20"/>"#)))
    )));
    assert_eq!([1.0, 39.0, 41.0, 55.0].map(|x| floor.covers(x, 10.0)), [true, true, false, false]);
}

#[test]
fn wrong_mark_warns_once_and_is_ignored() {
    for (name, value) in [("one_way", "sideways"), ("collision_layer", "32"), ("sensor", "maybe")] {
        let (map, warnings) = read_with_warnings(&tmx(&objects("Walls", &boxed(4, "", &[(name, value)]))));
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_says(&warnings[0], &["map.tmx", "layer \"Walls\", object 4", name, value]);
        let (collider, ..) = spawned(&map).remove(0);
        assert_eq!(collider, SweptCollider::new(collider.shape().clone()));
    }
}
