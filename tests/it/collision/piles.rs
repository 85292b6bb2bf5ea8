//! Many bodies that start on one spot, or make for one.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{Dice, ensure, for_seeds},
    figure::Figure,
    stage::*,
};

/// The depth of the deepest overlap among bodies of one shape.
fn deepest(s: &Stage, bodies: &[Entity], like: &SweptCollider) -> f32 {
    let figure =
        |&body| Figure::new(like.shape(), s.at(body).as_dvec2(), s.degrees(body).to_radians().into());
    let figures: Vec<_> = bodies.iter().map(figure).collect();
    let gaps = (0..figures.len())
        .flat_map(|i| (0..i).map(move |j| (i, j)))
        .map(|(i, j)| figures[i].gap(&figures[j]));
    -gaps.fold(0.0, f64::min) as f32
}

#[test]
fn pile_beside_a_wall_spreads_into_the_room() {
    for_seeds(24, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (sides, solid) = (dice.pick(&[3_u8, 4, 4, 48]), solids()[dice.below(4)].clone());
        let corner = |i: u8| 70.0 * Vec2::from_angle(TAU * (f32::from(i % sides) + 0.5) / f32::from(sides));
        s.put((0, 0), polyline((0..=sides).map(corner)));
        let scout = s.put((0, 0), solid.clone());
        let way = dice.direction();
        s.drive(scout, 20.0 * way, 6);
        let spot = s.at(scout);
        let mut pile: Vec<_> =
            (0..8 + dice.below(24)).map(|_| s.launch(spot, (0, 0), solid.clone())).collect();
        pile.push(scout);
        let mut depth = f32::MAX;
        for _ in 0..30 {
            s.steps(20);
            depth = deepest(s, &pile, &solid);
            if depth <= s.slack() {
                break;
            }
        }
        ensure!(depth <= s.slack(), "{depth} deep among {} with {sides} sides, {}", pile.len(), s.place);
        ensure!(pile.iter().all(|&body| s.at(body).length() < 70.0), "one has left, {}", s.place);
        Ok(())
    });
}

#[test]
fn pile_spreads_along_a_lane_of_tiles() {
    for_seeds(24, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (solid, tile) = (solids()[dice.below(4)].clone(), dice.pick(&[4.0, 16.0]));
        let width = dice.pick(&[16.0, 20.0, 32.0]);
        for (column, side) in (-40_i8..40).flat_map(|column| [(column, -0.5), (column, 0.5)]) {
            s.put((tile * f32::from(column), side * (width + tile)), rect(tile, tile));
        }
        let (spot, count) = ((dice.pick(&[0.0, 2.0, 7.3]), 0), 2 + dice.below(8));
        let pile: Vec<_> = (0..count).map(|_| s.launch(spot, (0, 0), solid.clone())).collect();
        s.steps(200);
        let depth = deepest(s, &pile, &solid);
        ensure!(depth <= s.slack(), "{depth} deep among {count} in a lane of {width}, {}", s.place);
        Ok(())
    });
}

#[test]
fn pile_that_has_no_room_comes_to_rest() {
    here_and_there(|s| {
        s.put((0, 0), polyline([(-12, -12), (12, -12), (12, 12), (-12, 12), (-12, -12)]));
        let pile: Vec<_> = (0..12).map(|_| s.launch((0, 0), (0, 0), rect(8, 8))).collect();
        s.steps(300);
        let places: Vec<_> = pile.iter().map(|&body| s.at(body)).collect();
        s.steps(11);
        for (body, place) in pile.into_iter().zip(places) {
            s.assert_at(body, place);
            assert!(place.abs().max_element() <= 8.0 + s.slack(), "{place}");
        }
    });
}

#[test]
fn row_of_crates_that_overlap_a_little_only_stretches() {
    for_seeds(40, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        if dice.one_in(2) {
            s.wall(-8);
        }
        let mut x = 0.0;
        let mut lay = |dice: &mut Dice| {
            let at = x;
            x += 16.0 - dice.pick(&[0.0, 0.07, 0.11, 0.5, 2.0]);
            s.launch((at, 0), (0, 0), rect(16, 16))
        };
        let row: Vec<_> = (0..3 + dice.below(8)).map(|_| lay(dice)).collect();
        s.steps(120);
        let (aside, depth) =
            (row.iter().map(|&body| s.at(body).y.abs()).fold(0.0, f32::max), deepest(s, &row, &rect(16, 16)));
        ensure!(
            aside <= 10.0 * s.slack() && depth <= s.slack(),
            "{aside} aside and {depth} deep, {}",
            s.place
        );
        Ok(())
    });
}

#[test]
fn row_of_crates_at_a_wall_waits_for_the_next_row_to_make_room() {
    everywhere(|s| {
        s.wall(-8);
        let xs = [0.0, 15.89, 29.89, 43.89, 59.39, 75.28, 90.78, 106.67, 122.67, 138.17];
        let row = xs.map(|x| s.launch((x, 0), (0, 0), rect(16, 16)));
        s.steps(60);
        assert!(row.iter().all(|&body| s.at(body).y.abs() <= 10.0 * s.slack()));
        assert!(deepest(s, &row, &rect(16, 16)) <= s.slack());
    });
}

#[test]
fn two_crates_side_by_side_in_a_narrow_lane_end_one_behind_the_other() {
    everywhere(|s| {
        _ = [-12, 12].map(|x| s.wall(x));
        let pair = [-4, 4].map(|x| s.launch((x, 0), (0, 0), rect(16, 16)));
        s.steps(60);
        assert!(deepest(s, &pair, &rect(16, 16)) <= s.slack());
        assert!(pair.iter().all(|&body| s.at(body).y.abs() < 20.0), "{:?}", pair.map(|body| s.at(body)));
    });
}

#[test]
fn body_that_presses_into_one_at_a_wall_is_still_eased_out() {
    both_ways(|s| {
        s.wall(4);
        let notched = solids()[3].clone();
        let pair = [0, -6].map(|x| s.launch((x, 0), (0, 0), notched.clone()));
        s.drive(pair[1], (1, 0), 20);
        assert!(deepest(s, &pair, &notched) <= s.slack(), "{}", s.at(pair[1]));
    });
}

#[test]
fn knot_of_circles_in_the_very_corner_of_a_room_comes_apart() {
    here_and_there(|s| {
        s.put((0, 0), polyline([(-64, -64), (64, -64), (64, 64), (-64, 64), (-64, -64)]));
        let pile: Vec<_> = (0..30).map(|_| s.launch((-56, -56), (0, 0), circle(6))).collect();
        s.steps(600);
        assert!(deepest(s, &pile, &circle(6)) <= s.slack());
    });
}

#[test]
fn three_darts_on_one_spot_in_a_corridor_come_apart() {
    everywhere(|s| {
        _ = [-13, 13].map(|x| s.put((x, 0), rect(10, 400)));
        let dart = polygon([(5, 0), (-4, 4), (-2, 0), (-4, -4)]);
        let pile = [(); 3].map(|()| s.launch((-4, 0), (0, 0), dart.clone()));
        s.steps(100);
        assert!(deepest(s, &pile, &dart) <= s.slack(), "{:?}", pile.map(|body| s.at(body)));
    });
}

#[test]
fn bodies_on_one_spot_come_apart_whatever_their_responses() {
    for_seeds(200, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let solids = [&solids()[..], &[capsule((-4, 0), (4, 0), 2), rect(16, 4)]].concat();
        let (solid, apart) = (solids[dice.below(solids.len())].clone(), dice.pick(&[0.0, 0.0, 1.0]));
        let responses = [(); 2].map(|()| dice.pick(&[Slide, Stop, Bounce(1.0), Push]));
        let count = dice.pick(&[2_u8, 2, 3, 8]);
        // A pusher makes no room for another kind that it has cornered.
        if dice.one_in(2) && (responses[0] == Push) == (responses[1] == Push) {
            s.put((0, 0), polyline([(-9, 200), (-9, -4), (200, -4)]));
        }
        let pile: Vec<_> = (0..count)
            .map(|i| {
                s.launch(
                    (apart * f32::from(i), 0),
                    (0, 0),
                    solid.clone().with_response(dice.pick(&responses)),
                )
            })
            .collect();
        s.steps(200);
        // Nor does it for one that is less than twice the tolerance in it.
        let most = if (responses[0] == Push) == (responses[1] == Push) { s.slack() } else { 2.0 * s.slack() };
        let (depth, furthest) =
            (deepest(s, &pile, &solid), pile.iter().map(|&body| s.at(body).length()).fold(0.0, f32::max));
        ensure!(
            depth <= most && furthest <= 16.0 * f32::from(count) && s.crushed.is_empty(),
            "{depth} deep, {furthest} out and {} crushed among {count} of {responses:?}, {}",
            s.crushed.len(),
            s.place
        );
        Ok(())
    });
}

#[test]
fn boxes_that_are_caged_in_a_corner_stay_there_until_there_is_room() {
    everywhere(|s| {
        s.put((0, 0), polyline([(0, 0), (32, 0), (32, 32), (0, 32), (0, 0)]));
        let files = [12, 20, 28].into_iter().flat_map(|along| [(along, 4), (4, along)]);
        let places: Vec<_> = files.chain([(4, 4); 2]).collect();
        let mut pile: Vec<_> = places.iter().map(|&at| s.launch(at, (0, 0), rect(8, 8))).collect();
        s.steps(120);
        pile.iter().zip(places).for_each(|(&body, at)| s.assert_at(body, at));
        s.entity(pile.remove(2)).despawn();
        s.steps(30);
        assert!(deepest(s, &pile, &rect(8, 8)) <= s.slack());
    });
}

#[test]
fn concave_bodies_that_turn_toward_one_point_do_not_sink_into_each_other() {
    for_seeds(2, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let notched = solids()[3].clone();
        let crowd: Vec<_> = (0..24)
            .map(|i| s.launch((12 * (i / 4) - 65, 12 * (i % 4) - 18), (0, 0), notched.clone()))
            .collect();
        for step in 0..40 {
            for &body in &crowd {
                let way = -s.at(body).normalize_or_zero();
                let turn = Vec2::from_angle(s.degrees(body).to_radians()).angle_to(way);
                s.set_velocity(body, 120.0 * way);
                s.turn(body, turn.to_degrees().clamp(-8.0, 8.0));
            }
            s.step();
            let depth = deepest(s, &crowd, &notched);
            ensure!(depth <= 2.0 * s.slack(), "{depth} deep in step {step}, {}", s.place);
        }
        Ok(())
    });
}
