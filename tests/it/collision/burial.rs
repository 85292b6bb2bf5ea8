//! Bodies that start deep in several pieces of wall: the way out, and what it may not cross.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use crate::{
    dice::{ensure, for_seeds},
    stage::*,
};

/// Tiles of 16 from the origin.
fn block(s: &mut Stage, columns: i32, rows: i32) -> Vec<Entity> {
    (1..=rows).flat_map(|row| s.tiles(columns, 16 * row)).collect()
}

#[test]
fn body_that_grows_in_a_corner_stays_in_the_room() {
    let corners: [fn(&mut Stage); 3] = [
        |s| _ = s.put((0, 0), polyline([(0, -100), (0, 0), (-100, 0)])),
        |s| _ = s.put((0, 0), polygon([(0, -100), (1, -100), (1, 1), (-100, 1), (-100, 0), (0, 0)])),
        |s| _ = [(-24, 8), (-8, 8), (8, 8), (8, -8), (8, -24)].map(|at| s.put(at, rect(16, 16))),
    ];
    for corner in corners {
        everywhere(|s| {
            corner(s);
            let hero = s.launch((-7, -3), (0, 0), rect(14, 6));
            s.step();
            s.set_scale(hero, (2, 1));
            s.drive(hero, (5, 5), 10);
            s.assert_at(hero, (-14, -3));
        });
    }
}

#[test]
fn body_that_squashes_and_stretches_never_leaves_its_room() {
    for_seeds(60, |dice| {
        let s = &mut Stage::default();
        s.put((0, 0), polyline([(-60, -60), (60, -60), (60, 60), (-60, 60), (-60, -60)]));
        let (hero, mut by) = (s.put((0, 0), SweptCollider::new(dice.convex_shape(10.0))), dice.within(6.0));
        for step in 0..200 {
            by = if dice.one_in(20) { dice.within(8.0) } else { by };
            if dice.one_in(3) {
                s.set_scale(hero, (dice.range(0.5, 2.0) * dice.pick(&[1.0, -1.0]), dice.range(0.5, 2.0)));
            }
            s.turn(hero, dice.range(-20.0, 20.0));
            s.drive(hero, by, 1);
            ensure!(s.at(hero).abs().max_element() < 60.0, "at {} in step {step}", s.at(hero));
        }
        Ok(())
    });
}

#[test]
fn concave_body_in_a_corner_is_eased_into_the_room() {
    let point = |i: u8| {
        Vec2::from_angle(f32::to_radians(36.0 * f32::from(i))) * if i.is_multiple_of(2) { 12.0 } else { 5.0 }
    };
    everywhere(|s| {
        s.put((0, 0), polyline([(0, 100), (0, 0), (100, 0)]));
        let star = s.launch((3, 3), (0, 0), polygon((0..10).map(point)));
        s.steps(10);
        assert_near(s.at(star), (9.708, 11.413), 2.0 * s.slack());
    });
}

#[test]
fn box_that_grows_past_the_first_tiles_of_a_corner_is_eased_out() {
    let corners: [fn(&mut Stage); 2] = [
        |s| _ = [(-8, -8), (8, -8), (24, -8), (-8, 8), (-8, 24)].map(|at| s.put(at, rect(16, 16))),
        |s| {
            _ = [0, 16].map(|at| {
                (s.put((at, 0), segment((0, 0), (16, 0))), s.put((0, at), segment((0, 0), (0, 16))))
            })
        },
    ];
    for corner in corners {
        for scale in [2.5, 3.25] {
            everywhere(|s| {
                corner(s);
                let hero = s.launch((4, 4), (0, 0), rect(8, 8));
                s.step();
                s.set_scale(hero, (scale, scale));
                s.steps(10);
                assert_near(s.at(hero), Vec2::splat(4.0 * scale), 2.0 * s.slack());
            });
        }
    }
}

#[test]
fn colliders_of_one_body_agree_on_its_way_out() {
    everywhere(|s| {
        s.put((0, -0.5), rect(400, 1));
        let hero = s.launch((0, 5), (0, 0), rect(12, 12));
        s.attach(hero, (0, -7), rect(6, 4));
        s.steps(10);
        s.assert_at(hero, (0, 9));
    });
}

#[test]
fn body_inside_a_block_of_tiles_is_eased_out_by_the_nearest_side() {
    for (size, at, out) in [(3, (24, 27), (24, 52)), (21, (150, 170), (-4, 170))] {
        for solid in solids() {
            here_and_there(|s| {
                block(s, size, size);
                let hero = s.launch(at, (0, 0), solid.clone());
                s.steps(45);
                assert_near(s.at(hero), out, 5.0 * s.slack());
            });
        }
    }
}

#[test]
fn body_in_the_corner_tile_of_a_room_is_eased_into_the_room() {
    everywhere(|s| {
        let is_wall = |&(x, y): &(i32, i32)| x < 0 || y < 0;
        for (x, y) in (-4..4).flat_map(|x| (-4..4).map(move |y| (x, y))).filter(is_wall) {
            s.put((16 * x + 8, 16 * y + 8), rect(16, 16));
        }
        let hero = s.launch((-6, -9), (0, 0), rect(8, 8));
        s.steps(10);
        assert_near(s.at(hero), (4, 4), 2.0 * s.slack());
    });
}

#[test]
fn way_out_of_a_block_crosses_no_wall_that_stands_apart() {
    for fence in [segment((0, -200), (0, 200)), rect(2, 400)] {
        everywhere(|s| {
            block(s, 5, 7);
            s.put((-3, 0), fence.clone());
            let hero = s.launch((20, 56), (0, 0), rect(8, 8));
            s.steps(30);
            assert!(
                s.at(hero).x > 0.0 && s.at(hero).distance(Vec2::new(20.0, 56.0)) > 59.0,
                "{}",
                s.at(hero)
            );
        });
    }
}

#[test]
fn tilted_body_that_grows_in_a_corner_of_many_pieces_is_eased_into_the_room() {
    for_seeds(200, |dice| {
        let (s, are_tiles) = (&mut Stage::new(Place::random(dice)), dice.one_in(2));
        for at in [-16, 0, 16, 32, 48, 64] {
            _ = match are_tiles {
                true => [(at + 8, -8), (-8, at + 24)].map(|at| s.put(at, rect(16, 16))),
                false => {
                    [Vec2::X, Vec2::Y].map(|way| s.put(way * (at + 16) as f32, segment((0, 0), 16.0 * way)))
                }
            };
        }
        let (shape, scale) = (dice.solid_shape(8.0), dice.range(1.5, 2.6));
        let hero = s.put((10, 10), SweptCollider::new(shape.clone()));
        s.drive(hero, (-5, -5), 3);
        s.set_scale(hero, (scale, scale));
        s.drive(hero, dice.pick(&[(0, 0), (-2, -3)]), 20);
        let least = shape.vertices().iter().map(|&vertex| (s.at(hero) + scale * vertex).min_element());
        let gap = least.fold(f32::MAX, f32::min) - scale * shape.radius();
        ensure!(gap >= -2.0 * s.slack(), "{} deep, {}", -gap, s.place);
        Ok(())
    });
}

#[test]
fn body_in_a_wall_nudges_the_idle_movers_on_its_way_out() {
    everywhere(|s| {
        s.floor();
        let stack = [2, 10].map(|y| s.launch((0, y), (0, 0), rect(8, 8)));
        let pair = [(); 2].map(|()| s.launch((80, 2), (0, 0), rect(8, 8)));
        s.steps(30);
        s.assert_at(stack[0], (0, 4));
        assert_near(s.at(stack[1]), (0, 12), 2.0 * s.slack());
        assert!(pair.iter().all(|&body| s.at(body).y > 4.0 - s.slack()), "{:?}", pair.map(|body| s.at(body)));
    });
}

#[test]
fn body_in_a_block_of_tiles_walks_no_deeper() {
    for_seeds(200, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        block(s, 3, 3);
        let (depth, solid) = (dice.range(1.0, 5.0), SweptCollider::new(dice.convex_shape(5.0)));
        let hero = s.launch((dice.range(14.0, 34.0), 48.0 - depth), (0, 0), solid);
        for step in 0..5 {
            s.drive(hero, (0, -8), 1);
            ensure!(s.at(hero).y > 48.0 - depth - s.slack(), "at {} in step {step}, {}", s.at(hero), s.place);
        }
        ensure!(s.at(hero).y > 48.0, "still at {}, {}", s.at(hero), s.place);
        Ok(())
    });
}

#[test]
fn body_that_is_too_big_for_its_corridor_stays_in_it() {
    everywhere(|s| {
        _ = [-9, 9].map(|y| s.put((0, y), rect(200, 2)));
        let ball = s.launch((0, -3), (0, 0), circle(10));
        s.steps(30);
        assert!(s.at(ball).y.abs() < 8.0, "{}", s.at(ball));
    });
    everywhere(|s| {
        _ = [-8, 24].map(|top| s.tiles(20, top));
        let hero = s.put((163, -3), rect(20, 20));
        s.turn(hero, 45.0);
        s.drive(hero, (0, 30), 10);
        assert!(s.at(hero).y.abs() < 8.0, "{}", s.at(hero));
    });
}

#[test]
fn lopsided_hero_who_mirrors_beside_a_thin_wall_stays_on_his_side() {
    let heroes: [fn(&mut Stage) -> Entity; 2] = [
        |s| s.launch((26, 0), (0, 0), polygon([(4, -4), (4, 4), (-22, 1), (-22, -1)])),
        |s| {
            let hero = s.launch((26, 0), (0, 0), circle(4));
            s.attach(hero, (-12, 0), rect(20, 2));
            hero
        },
    ];
    for hero in heroes {
        for by in [0, 3] {
            everywhere(|s| {
                s.wall(30);
                let hero = hero(s);
                s.step();
                s.set_scale(hero, (-1, 1));
                s.drive(hero, (by, 0), 10);
                s.assert_at(hero, (8, 0));
            });
        }
    }
}

#[test]
fn body_whose_origin_is_on_its_outline_stays_on_its_side_as_it_mirrors() {
    let on_its_feet = polygon([(4, 0), (4, 16), (-30, 16), (-30, 0)]);
    let hook = polygon([(4, -4), (-30, -4), (-30, 10), (-26, 10), (-26, 0), (0, 0), (0, 10), (4, 10)]);
    for shape in [on_its_feet, hook] {
        everywhere(|s| {
            s.wall(0);
            let hero = s.launch((-6, 0), (0, 0), shape.clone());
            s.step();
            s.set_scale(hero, (-1, 1));
            s.steps(30);
            s.assert_at(hero, (-30, 0));
        });
    }
}
