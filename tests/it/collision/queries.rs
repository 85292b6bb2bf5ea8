//! Rays, shape casts and overlaps.

use bevy::prelude::*;
use bevy_topdown::{CastFilter, CastHit, prelude::*};

use crate::stage::*;

fn ray(s: &mut Stage, from: impl Xy, by: impl Xy, filter: CastFilter) -> Option<CastHit> {
    let (from, (direction, length)) = (from.xy(), Dir2::new_and_length(s.place.offset(by.xy())).unwrap());
    s.query(move |query, place| query.cast_ray(place.position(from), direction, length, &filter))
}

fn seen(s: &mut Stage, from: impl Xy, by: impl Xy) -> Option<Entity> {
    ray(s, from, by, default()).map(|hit| hit.entity)
}

fn at_point(s: &mut Stage, at: impl Xy) -> Vec<Entity> {
    let at = at.xy();
    s.query(move |query, place| query.overlap_point(place.position(at), &default()))
}

#[track_caller]
fn assert_cast(s: &Stage, hit: CastHit, distance: f32, point: impl Xy, normal: impl Xy) {
    assert!((hit.distance / s.place.unit - distance).abs() <= s.slack(), "{hit:?}");
    assert_near(s.place.to_scene(hit.point), point, s.slack());
    assert_near(*(s.place.rotation.inverse() * hit.normal), normal, 0.01);
}

#[test]
fn ray_finds_the_nearest_thing_within_its_reach() {
    everywhere(|s| {
        let (_far, body) = (s.wall(100), s.launch((50, 0), (0, 0), Pivot));
        let near = s.attach(body, (0, -3), circle(5));
        s.step();
        let hit = ray(s, (0, 0), (500, 0), default()).unwrap();
        assert_eq!((hit.entity, hit.body), (near, body));
        assert_cast(s, hit, 46.0, (46, 0), (-0.8, 0.6));
        assert_eq!((seen(s, (0, 0), (45.9, 0)), seen(s, (0, 0), (-500, 0))), (None, None));
    });
}

#[test]
fn ray_lists_each_collider_once_nearest_first() {
    everywhere(|s| {
        let cup = s.put((60, 0), polyline([(-5, 5), (-5, -5), (5, -5), (5, 5)]));
        let (last, first) = (s.wall(90), s.launch((30, 0), (0, 0), circle(4)));
        s.step();
        let hits = s.query(|query, place| {
            query.cast_ray_all(
                place.position(Vec2::ZERO),
                place.rotation * Dir2::X,
                f32::INFINITY,
                &default(),
            )
        });
        assert_eq!(hits.iter().map(|hit| hit.entity).collect::<Vec<_>>(), [first, cup, last]);
        assert_cast(s, hits[1], 55.0, (55, 0), (-1, 0));
    });
}

#[test]
fn ray_of_any_length_is_as_exact() {
    let s = &mut Stage::default();
    s.put((50, -3), circle(5));
    s.step();
    for length in [1e3, 1e9, f32::MAX, f32::INFINITY] {
        let hit = s.query(move |query, _| query.cast_ray(WorldPos(Vec2::ZERO), Dir2::X, length, &default()));
        assert_cast(s, hit.unwrap(), 46.0, (46, 0), (-0.8, 0.6));
    }
}

#[test]
fn ray_from_inside_hits_at_once() {
    everywhere(|s| {
        let block = s.put((0, 0), rect(20, 20));
        s.step();
        let hit = ray(s, (1, 2), (100, 0), default()).unwrap();
        assert_eq!((hit.entity, hit.distance), (block, 0.0));
    });
}

#[test]
fn ray_does_not_slip_down_a_seam() {
    everywhere(|s| {
        s.tiles(10, 0);
        s.step();
        for seam in 1..10 {
            let hit = ray(s, (16 * seam, 50), (0, -100), default()).unwrap();
            assert_near(s.place.to_scene(hit.point), (16 * seam, 0), s.slack());
        }
    });
}

#[test]
fn filter_picks_layers_sensors_and_entities() {
    let s = &mut Stage::default();
    let mist = s.put((10, 0), circle(2).sensor());
    let body = s.launch((20, 0), (0, 0), circle(2));
    let shield = s.attach(body, (5, 0), circle(2));
    let (glass, stone) =
        (s.put((40, 0), circle(2).with_layers(2, 0)), s.put((50, 0), circle(2).with_layers(4, 0)));
    s.step();
    let all = CastFilter::default;
    for (filter, first) in [
        (all(), Some(body)),
        (all().with_sensors(), Some(mist)),
        (all().with_layers(6), Some(glass)),
        (all().with_layers(8), None),
        (all().ignoring(body), Some(glass)),
        (all().ignoring(shield).ignoring(body).ignoring(glass), Some(stone)),
    ] {
        assert_eq!(ray(s, (0, 0), (100, 0), filter).map(|hit| hit.entity), first);
    }
}

#[test]
fn shape_cast_stops_where_the_shape_touches() {
    everywhere(|s| {
        let wall = s.wall(50);
        s.step();
        let hit = s.query(|query, place| {
            let (shape, from) =
                (Shape::rectangle(8.0 * place.unit, 8.0 * place.unit), place.position(Vec2::ZERO));
            let rotation = place.rotation * Rot2::degrees(45.0);
            query.cast_shape(&shape, from, rotation, place.rotation * Dir2::X, 100.0 * place.unit, &default())
        });
        assert_eq!(hit.unwrap().entity, wall);
        assert_cast(s, hit.unwrap(), 50.0 - 32f32.sqrt(), (50, 0), (-1, 0));
    });
}

#[test]
fn overlaps_follow_the_outline_not_its_bounds() {
    everywhere(|s| {
        let ell = s.put((0, 0), polygon([(0, 0), (100, 0), (100, 40), (40, 40), (40, 100), (0, 100)]));
        s.step();
        assert_eq!((at_point(s, (20, 20)), at_point(s, (60, 60))), (vec![ell], vec![]));
        for (at, radius, overlaps) in
            [((60, 60), 19.0, false), ((60, 60), 21.0, true), ((20, 20), 1.0, true), ((0, 0), 500.0, true)]
        {
            let found = s.query(move |query, place| {
                query.overlap_shape(
                    &Shape::circle(radius * place.unit),
                    place.position(at.xy()),
                    Rot2::IDENTITY,
                    &default(),
                )
            });
            assert_eq!(found, [ell][..overlaps.into()], "radius {radius} at {at:?}");
        }
    });
}

#[test]
fn line_of_sight_is_cut_by_what_lies_between() {
    everywhere(|s| {
        s.put((50, 0), segment((0, -10), (0, 10)));
        s.step();
        for (to, is_clear) in
            [((100, 0), false), ((49, 0), true), ((100, 21), true), ((100, 19), false), ((0, 0), true)]
        {
            let sees = s.query(move |query, place| {
                query.line_of_sight(place.position(Vec2::ZERO), place.position(to.xy()), &default())
            });
            assert_eq!(sees, is_clear, "looking at {to:?}");
        }
    });
}

#[test]
fn queries_see_poses_as_the_last_step_left_them() {
    everywhere(|s| {
        let (hero, wall) = (s.launch((0, 0), (6_000, 0), circle(4)), s.wall(50));
        s.step();
        s.set_position(hero, (0, 100));
        assert_eq!(
            (at_point(s, (46, 0)), at_point(s, (0, 100)), at_point(s, (0, 0))),
            (vec![hero], vec![], vec![])
        );
        s.entity(wall).despawn();
        s.step();
        assert_eq!((at_point(s, (0, 100)), seen(s, (0, 0), (100, 0))), (vec![hero], None));
    });
}

#[test]
fn queries_with_bad_numbers_find_nothing() {
    let s = &mut Stage::default();
    s.wall(50);
    s.step();
    let found = s.query(|query, _| {
        let (origin, nowhere, all) = (WorldPos(Vec2::ZERO), WorldPos(Vec2::NAN), CastFilter::default());
        [
            query.cast_ray(nowhere, Dir2::X, 100.0, &all).is_some(),
            query.cast_ray(origin, Dir2::X, f32::NAN, &all).is_some(),
            query.cast_ray(origin, Dir2::NEG_X, -100.0, &all).is_some(),
            query
                .cast_shape(&Shape::circle(f32::NAN), origin, Rot2::IDENTITY, Dir2::X, 100.0, &all)
                .is_some(),
            !query.overlap_point(nowhere, &all).is_empty(),
            !query.overlap_shape(&Shape::circle(1.0), nowhere, Rot2::IDENTITY, &all).is_empty(),
        ]
    });
    assert_eq!(found, [false; 6]);
}

#[test]
fn shape_that_leans_on_tiles_can_be_cast_along_them_or_away() {
    everywhere(|s| {
        let (tiles, wall) = (s.tiles(8, 0), s.wall(100));
        let hero = s.put((20, 10), rect(8, 8));
        s.drive(hero, (1.3, -2), 20);
        let at = WorldPos(s.transform(hero).translation.xy());
        let found = [Dir2::Y, Dir2::X, Dir2::NEG_Y].map(|way| {
            s.query(move |query, place| {
                let (shape, filter) = (
                    Shape::rectangle(8.0 * place.unit, 8.0 * place.unit),
                    CastFilter::default().ignoring(hero),
                );
                query
                    .cast_shape(&shape, at, place.rotation, place.rotation * way, f32::INFINITY, &filter)
                    .map(|hit| hit.entity)
            })
        });
        assert_eq!(found[..2], [None, Some(wall)]);
        assert!(tiles.contains(&found[2].unwrap()));
    });
}
