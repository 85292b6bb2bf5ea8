//! Flush tiles become few colliders, which cover just what the tiles do.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::desk::*;
use crate::dice::for_seeds;

const SIDE: usize = 20;

/// The attributes of a map of 32 × 24 cells, and the middle of a cell on it.
fn orientations() -> Vec<(String, Box<dyn Fn(f32, f32) -> Vec2>)> {
    let named = |name: &str| format!(r#"orientation="{name}" tilewidth="32" tileheight="24""#);
    let mut all: Vec<(_, Box<dyn Fn(f32, f32) -> Vec2>)> = vec![
        (named("orthogonal"), Box::new(|x, y| vec2(32.0 * x + 16.0, 24.0 * y + 12.0))),
        (named("isometric"), Box::new(|x, y| vec2(64.0 + 16.0 * (x - y), 12.0 * (x + y + 1.0)))),
    ];
    for (name, side) in [("staggered", 0.0), ("hexagonal", 10.0)] {
        for (index, even) in [("odd", 0.0), ("even", 1.0)] {
            let shift = move |line: f32| (line + even).rem_euclid(2.0);
            let with = |axis| {
                format!(
                    r#"{} hexsidelength="{side}" staggerindex="{index}" staggeraxis="{axis}""#,
                    named(name)
                )
            };
            all.push((
                with("y"),
                Box::new(move |x, y| {
                    vec2(32.0 * x + 16.0 * (1.0 + shift(y)), 12.0 + y * (12.0 + side / 2.0))
                }),
            ));
            all.push((
                with("x"),
                Box::new(move |x, y| {
                    vec2(16.0 + x * (16.0 + side / 2.0), 24.0 * y + 12.0 * (1.0 + shift(x)))
                }),
            ));
        }
    }
    all
}

#[test]
fn merged_cells_cover_each_solid_cell_once_and_no_other() {
    for_seeds(2, |dice| {
        for (attributes, middle) in orientations() {
            let holes = dice.pick(&[2, 5, 40]);
            let gids: Vec<_> = (0..SIDE * SIDE)
                .map(|_| if dice.one_in(holes) { 0 } else { 1 + dice.below(3) as u32 })
                .collect();
            // Two chunks, one above the other, about the origin.
            let chunks = gids.chunks(SIDE * SIDE / 2).zip([-9, 1]).map(|(gids, y)| {
                format!(r#"<chunk x="-7" y="{y}" width="{SIDE}" height="{}">{}</chunk>"#, SIDE / 2, csv(gids))
            });
            let chunks = chunks.collect::<Vec<_>>().concat();
            let walls = format!(r#"<layer name="Walls"><data encoding="csv">{chunks}</data></layer>"#);
            let map = read(&tmx_with(&format!(r#"{attributes} infinite="1""#), &walls));
            let middles =
                (0..gids.len()).map(|at| middle((at % SIDE) as f32 - 7.0, (at / SIDE) as f32 - 9.0));
            // Near each tip or side of the cell.
            let offsets = [vec2(14.0, 0.0), vec2(-14.0, 0.0), vec2(0.0, 10.5), vec2(0.0, -10.5)];
            let found =
                Floor::of(&map).under(middles.flat_map(|middle| offsets.map(|by| middle + by)).collect());
            let expected = |at: usize| usize::from(gids[at / offsets.len()] != 0);
            if let Some(at) = (0..found.len()).find(|&at| found[at].len() != expected(at)) {
                return Err(format!(
                    "{attributes}: cell {} has {} colliders",
                    at / offsets.len(),
                    found[at].len()
                ));
            }
        }
        Ok(())
    });
}

#[test]
fn full_map_is_few_colliders_in_every_orientation() {
    for (attributes, _) in orientations() {
        let count =
            read(&tmx_with(&attributes, &layer("Walls", SIDE, &[1; SIDE * SIDE]))).colliders().count();
        let most = match attributes.split('"').nth(1).unwrap() {
            "staggered" => 2 * SIDE,
            "hexagonal" => 4,
            _ => 1,
        };
        assert!(count <= most, "{attributes}: {count}");
    }
}

#[test]
fn shapes_of_tiles_merge_along_the_way_that_they_are_flush() {
    let tiles = [
        shaped_tile(0, r#"<object x="0" y="0" width="16" height="16"/>"#),
        shaped_tile(1, r#"<object x="16" y="16"><polygon points="0,0 0,-16 -16,-16 -16,0"/></object>"#),
        shaped_tile(2, r#"<object x="0" y="10" width="16" height="6"/>"#),
        r#"<tile id="4" type="lava"/>"#.to_owned(),
    ];
    let sizes = |columns, gids: &[u32]| {
        let walls = spawned(&read(&tmx(&(tileset(&tiles.concat()) + &layer("Walls", columns, gids)))));
        walls.iter().map(|(wall, ..)| 2.0 * wall.shape().vertices()[0].abs()).collect::<Vec<_>>()
    };
    assert_eq!(sizes(2, &[1, 2, 0xE000_0001, 4]), [vec2(32.0, 32.0)]);
    assert_eq!(sizes(2, &[3, 0x8000_0003, 3, 3]), [vec2(32.0, 6.0); 2]);
    assert_eq!(sizes(2, &[0x2000_0003; 4]), [vec2(6.0, 32.0); 2]);
    assert_eq!(sizes(3, &[4, 5, 5]), [vec2(16.0, 16.0), vec2(32.0, 16.0)]);
}

#[test]
fn million_cells_of_rooms_are_a_few_thousand_colliders() {
    let is_wall =
        |x: u32, y: u32| (x.is_multiple_of(25) && y % 25 != 12) || (y.is_multiple_of(25) && x % 25 != 12);
    let gids: Vec<_> = (0..1_000_000).map(|at| u32::from(is_wall(at % 1000, at / 1000))).collect();
    let map: CollisionMap = read(&tmx(&layer("Walls", 1000, &gids)));
    assert_eq!(map.colliders().count(), 40 * 41 + 2 * 40 * 40);
}
