//! LDtk projects.

use bevy::prelude::*;
use bevy_topdown::prelude::*;
use serde_json::{Value, json};

use super::desk::*;

pub fn int_grid(name: &str, columns: usize, values: &[i32]) -> Value {
    json!({
        "__identifier": name, "__type": "IntGrid", "__cWid": columns, "__cHei": values.len() / columns,
        "__gridSize": 16, "intGridCsv": values,
    })
}

/// It is 48 pixels wide and 32 high.
pub fn level(name: &str, [x, y]: [i32; 2], layers: &[Value]) -> Value {
    json!({
        "identifier": name, "iid": format!("iid-{name}"), "worldX": x, "worldY": y, "pxWid": 48, "pxHei": 32,
        "layerInstances": layers,
    })
}

/// Its first cell is a wall.
pub fn room(name: &str, at: [i32; 2]) -> Value {
    level(name, at, &[int_grid("Walls", 3, &[1, 0, 0, 0, 0, 0])])
}

pub fn project(layout: &str, levels: &[Value]) -> Value {
    json!({ "jsonVersion": "1.5.3", "worldLayout": layout, "levels": levels, "worlds": [] })
}

pub fn with(mut value: Value, more: Value) -> Value {
    value.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    value
}

pub fn external(name: &str, file: &str) -> Value {
    with(level(name, [0, 0], &[]), json!({ "layerInstances": null, "externalRelPath": file }))
}

fn middles(map: &CollisionMap) -> Vec<[f32; 2]> {
    spawned(map).iter().map(|(_, at, _)| [at.x, -at.y]).collect()
}

#[test]
fn cells_lie_at_their_level_and_layer_offset_and_merge() {
    let walls = with(
        int_grid("COLLISIONS", 3, &[1, 1, 0, 1, 1, 2]),
        json!({ "__pxTotalOffsetX": 4, "__pxTotalOffsetY": -8 }),
    );
    let map = read(
        &project("Free", &[level("Hall", [-100, 200], &[int_grid("Grass", 1, &[1]), walls])]).to_string(),
    );
    assert_eq!(middles(&map), [[-80.0, 208.0], [-56.0, 216.0]]);
    assert_eq!(map.bounds(), Rect::new(-100.0, -232.0, -52.0, -200.0));
    let mut floor = Floor::of(&map);
    assert_near(floor.roll(vec2(0.0, 200.0), vec2(-200.0, 200.0)), vec2(-62.0, 200.0));
    let (_, source) = floor.at(-56.0, 216.0);
    assert_eq!((source.level(), source.layer(), source.value()), (Some("Hall"), "COLLISIONS", Some(2)));
}

#[test]
fn linear_layouts_that_store_no_positions_lie_edge_to_edge() {
    let of = |layout, places: [[i32; 2]; 2]| {
        middles(&read(&project(layout, &places.map(|at| room("A", at))).to_string()))
    };
    assert_eq!(of("LinearHorizontal", [[-1, -1]; 2]), [[8.0, 8.0], [56.0, 8.0]]);
    assert_eq!(of("LinearVertical", [[-1, -1]; 2]), [[8.0, 8.0], [8.0, 40.0]]);
    assert_eq!(of("LinearHorizontal", [[0, 0], [80, 0]]), [[8.0, 8.0], [88.0, 8.0]]);
    assert_eq!(of("GridVania", [[-1, -1]; 2]), [[7.0, 7.0]; 2]);
}

#[test]
fn chosen_values_are_solid_and_named_ones_are_marked() {
    let values = json!([
        { "value": 1, "identifier": "rock" }, { "value": 2, "identifier": "grass" },
        { "value": 3, "identifier": "water", "groupUid": 1 }, { "value": 7, "identifier": "One_way_left" },
    ]);
    let layers = json!([
        { "identifier": "Terrain", "intGridValues": values, "intGridValuesGroups": [{ "uid": 1, "identifier": "sensor" }] }
    ]);
    let levels = [level("A", [0, 0], &[int_grid("Terrain", 4, &[1, 2, 3, 7])])];
    let desk = Desk::new();
    desk.write("a.ldtk", with(project("Free", &levels), json!({ "defs": { "layers": layers } })).to_string());
    let mut floor = Floor::of(&desk.read("a.ldtk", &MapRules::default().with_solid_value("terrain", 1)));
    let [(rock, source), (water, wet), (ledge, _)] = [8.0, 40.0, 56.0].map(|x| floor.at(x, 8.0));
    assert!(!floor.covers(24.0, 8.0) && !rock.is_sensor() && water.is_sensor() && wet.has_class("water"));
    assert_eq!((source.name(), ledge.one_way_direction()), ("rock", Some(Dir2::NEG_X)));
}

#[test]
fn entities_are_objects_and_marked_ones_are_colliders() {
    let fields = json!([
        { "__identifier": "patrol", "__value": [{ "cx": 1, "cy": 2 }] }, { "__identifier": "say", "__value": "hi" },
        { "__identifier": "unset", "__value": null },
    ]);
    let entities = json!([
        { "__identifier": "Guard", "iid": "g", "px": [8, 32], "__pivot": [0.5, 1], "width": 8, "height": 20, "fieldInstances": fields },
        { "__identifier": "Exit", "__tags": ["sensor"], "px": [32, 0], "__pivot": [0, 0], "width": 16, "height": 32 },
    ]);
    let things =
        with(int_grid("Things", 1, &[]), json!({ "__type": "Entities", "entityInstances": entities }));
    let map = read(&project("Free", &[room("A", [0, 0]), level("B", [100, 0], &[things])]).to_string());
    let guard = map.objects().next().unwrap();
    assert_eq!((guard.position, guard.size), (vec2(108.0, -22.0), vec2(8.0, 20.0)));
    assert_eq!((guard.source.name(), guard.source.object()), ("Guard", Some("g")));
    assert_eq!(
        guard.source.properties().collect::<Vec<_>>(),
        [("patrol.0.cx", "1"), ("patrol.0.cy", "2"), ("say", "hi")]
    );
    assert_eq!(["A", "B"].map(|name| map.level(name).unwrap().objects().count()), [0, 2]);

    let mut floor = Floor::of(&map);
    let (exit, source) = floor.at(140.0, 30.0);
    assert!(exit.is_sensor() && source.has_class("Exit") && !floor.covers(108.0, 22.0));
}

#[test]
fn first_world_is_the_map_and_any_level_or_world_can_be_chosen() {
    let worlds = json!([
        { "identifier": "Town", "worldLayout": "LinearVertical", "levels": [room("Inn", [-1, -1]), room("Mill", [-1, -1])] },
        { "identifier": "Caves", "worldLayout": "Free", "levels": [room("Pit", [500, 0]), room("Inn", [600, 0])] },
    ]);
    let map = read(&with(project("", &[]), json!({ "worldLayout": null, "worlds": worlds })).to_string());
    assert_eq!(
        (map.levels().collect::<Vec<_>>(), middles(&map)),
        (vec!["Inn", "Mill"], vec![[8.0, 8.0], [8.0, 40.0]])
    );
    assert_eq!(middles(&map.level("iid-Mill").unwrap()), [[8.0, 40.0]]);
    assert_eq!(middles(&map.level("Pit").unwrap()), [[508.0, 8.0]]);
    assert_eq!(middles(&map.world("Caves").unwrap().level("Inn").unwrap()), [[608.0, 8.0]]);
    assert!(map.level("Attic").is_none() && map.world("Sky").is_none());
}

#[test]
fn external_levels_and_old_formats_are_read_however_they_are_saved() {
    let old = json!({ "intGridCsv": null, "intGrid": [{ "coordId": 4, "v": 0 }] });
    let own = level("Salle", [0, 0], &[with(int_grid("Walls", 3, &[0; 6]), old)]);
    let desk = Desk::new();
    let as_windows = |value: Value| format!("\u{feff}{value:#}").replace('\n', "\r\n");
    desk.write("mon château/Salle à manger.ldtkl", as_windows(own));
    desk.write(
        "mon château.json",
        as_windows(project("Free", &[external("Salle", "mon château/Salle à manger.ldtkl")])),
    );
    assert_eq!(middles(&desk.read("mon château.json", &default())), [[24.0, 24.0]]);
}

#[test]
fn bad_project_is_refused_with_its_level_layer_and_cause() {
    let sized =
        |columns, rows| [with(int_grid("Walls", 2, &[1, 1]), json!({ "__cWid": columns, "__cHei": rows }))];
    let desk = Desk::new();
    desk.write("again.ldtkl", external("A", "again.ldtkl").to_string());
    desk.write("cut.ldtkl", "{\n\"identifier\":");
    for (level, says) in [
        (level("A", [0, 0], &sized(2, 2)), &["layer \"Walls\"", "has 2 cells", "2 × 2"][..]),
        (level("A", [0, 0], &sized(4001, 4000)), &["layer \"Walls\"", "16 million cells"]),
        (external("A", "gone.ldtkl"), &["gone.ldtkl", "cannot be read"]),
        (external("A", "cut.ldtkl"), &["cut.ldtkl", "line 2"]),
        (external("A", "again.ldtkl"), &["again.ldtkl", "loop"]),
        (external("A", "./a.ldtk"), &["loops"]),
    ] {
        desk.write("a.ldtk", project("Free", &[level]).to_string());
        assert_says(&desk.refusal("a.ldtk"), &[says, &["level \"A\""]].concat());
    }
    assert_says(&desk.refusal("cut.ldtkl"), &["load its .ldtk project"]);
    desk.write("deep.ldtk", format!("{{\"levels\": {}", "[".repeat(100_000)));
    assert_says(&desk.refusal("deep.ldtk"), &["not valid LDtk JSON"]);
}
