//! Routes with known answers.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::town::*;
use crate::stage::*;

#[test]
fn an_empty_world_has_the_fewest_legs() {
    for (set, (corners, length)) in sets().iter().zip([(2, 500.0), (3, 524.264), (3, 700.0)]) {
        let route = Town::default().route(&circle(5), set, (0, 0), (400, 300));
        assert_eq!((route.is_complete(), route.corners().len()), (true, corners));
        assert!((route.length() - length).abs() < 0.01, "{route:?}");
    }
}

#[test]
fn the_way_round_a_block_is_the_shortest_in_few_legs() {
    let slant = 2.0 * Vec2::new(70.0, 50.0).length() + 60.0;
    for (set, length) in sets().iter().zip([slant, 100.0 * 2f32.sqrt() + 100.0, 300.0]) {
        let mut town = Town::default();
        town.put((0, 0), rect(50, 90));
        let route = town.route(&rect(10, 10), set, (-100, 0), (100, 0));
        assert!((route.length() - length).abs() < 0.1 && route.corners().len() == 4, "{route:?}");
    }
}

#[test]
fn a_gap_of_exactly_the_bodys_width_is_used_and_a_narrower_one_is_not() {
    for (set, body) in sets().iter().flat_map(|set| [(set, rect(24, 24)), (set, circle(12))]) {
        for (width, fits) in [(24.0, true), (23.8, false)] {
            let mut town = Town::default();
            town.wall_with_gap(50.0, width);
            let route = town.route(&body, set, (-100, 0), (100, 0));
            assert_eq!((route.is_complete(), route.length() < 400.0), (true, fits), "{route:?}");
        }
    }
}

#[test]
fn nothing_slips_between_flush_tiles() {
    for body in [point(), segment((-3, 0), (3, 0)), circle(2)] {
        let mut town = Town::default();
        for cell in (0..25).map(|i| ivec2(i % 5 - 2, i / 5 - 2)).filter(|it| it.abs().element_sum() == 2) {
            town.put(16.0 * cell.as_vec2(), rect(16, 16));
        }
        assert!(!town.route(&body, &Directions::eight(), (0, 0), (100, 100)).is_complete());
    }
}

#[test]
fn a_goal_that_cannot_be_reached_leads_to_the_nearest_place() {
    for set in sets() {
        let mut town = Town::default();
        town.room((0, 0), 100.0);
        for (from, to, nearest) in
            [((-200, 0), (30, 5), (63, 5)), ((0, 0), (54, 9), (45, 9)), ((0, 0), (1_000_000_000, 9), (45, 9))]
        {
            let route = town.route(&rect(10, 10), &set, from, to);
            assert!(!route.is_complete());
            assert_near(end(&route), nearest, TOLERANCE);
        }
    }
}

#[test]
fn a_start_in_a_wall_a_far_goal_and_bad_numbers_are_answered() {
    for set in sets() {
        let mut town = Town::default();
        town.put((0, 0), rect(100, 100));
        for (from, to) in [(vec2(40.0, 0.0), vec2(-200.0, 0.0)), (vec2(-200.0, 0.0), vec2(1e9, 7.0))] {
            let route = town.route(&circle(5), &set, from, to);
            assert_eq!((route.corners()[0].0, end(&route), route.is_complete()), (from, to, true));
        }
        for bad in [Vec2::NAN, Vec2::INFINITY, Vec2::MAX] {
            assert!(!town.route(&circle(5), &set, (-200, 0), bad).is_complete());
            assert!(!town.route(&circle(5), &set, bad, (-200, 0)).corners().is_empty());
        }
    }
}

#[test]
fn a_set_that_lacks_the_way_gets_as_near_as_it_can() {
    let route = Town::default().route(&circle(5), &Directions::even(2).unwrap(), (0, 0), (100, 30));
    assert_eq!((route.is_complete(), route.corners().len()), (false, 2));
    assert_near(end(&route), (100, 0), 0.01);
}

#[test]
fn a_ledge_is_crossed_only_its_way() {
    for set in sets() {
        let mut town = Town::default();
        town.put((0, 0), rect(400, 8).one_way(Dir2::Y));
        let mut lengths = [(-50, 50), (50, -50)]
            .map(|(from, to)| town.route(&circle(5), &set, (0, from), (0, to)).length());
        lengths.sort_by(f32::total_cmp);
        assert!((lengths[0] - 100.0).abs() < 0.01 && lengths[1] > 400.0, "{lengths:?}");
    }
}

#[test]
fn only_solid_walls_that_the_body_meets_count() {
    let mut town = Town::default();
    town.put((0, 0), rect(10, 400).with_layers(2, Layers::ALL));
    town.put((20, 0), rect(10, 400).sensor());
    town.put((40, 0), (rect(10, 400), Velocity::default()));
    let mut length = |meets: u32| {
        town.route(&circle(5).with_layers(1, meets), &Directions::any(), (-99, 0), (99, 0)).length()
    };
    assert_eq!(length(1), 198.0);
    assert!(length(3) > 400.0);
}

#[test]
fn a_wall_that_comes_moves_or_goes_changes_the_next_route() {
    let mut town = Town::default();
    let length =
        |town: &mut Town| town.route(&rect(10, 10), &Directions::four(), (-99, 0), (99, 0)).length().round();
    assert_eq!(length(&mut town), 198.0);
    let wall = town.put((0, 0), rect(10, 90));
    assert_eq!(length(&mut town), 298.0);
    town.world_mut().entity_mut(wall).insert((Transform::from_xyz(0.0, 30.0, 0.0), Teleport));
    assert_eq!(length(&mut town), 238.0);
    town.world_mut().get_mut::<Transform>(wall).unwrap().translation.y = 40.0;
    assert_eq!(length(&mut town), 218.0);
    town.world_mut().despawn(wall);
    assert_eq!(length(&mut town), 198.0);
}
