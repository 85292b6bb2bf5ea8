//! A child that turns under an unevenly scaled parent changes shape as it goes.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{ensure, for_seeds},
    figure::Figure,
    stage::*,
};

/// A blade on a hinge, twice as long across as it is upright.
fn blade(s: &mut Stage, degrees: f32, collider: SweptCollider) -> (Entity, Entity) {
    let root = s.put((0, 0), Pivot);
    s.set_scale(root, (2, 1));
    let hinge = s.attach(root, (0, 0), Pivot);
    s.turn(hinge, degrees);
    (hinge, s.attach(hinge, (5, 0), collider))
}

#[test]
fn blade_hits_what_its_ellipse_holds_and_nothing_else() {
    for (from, by) in [(0.0, 90.0), (90.0, -90.0)] {
        everywhere(|s| {
            let (hinge, blade) = blade(s, from, segment((-5, 0), (5, 0)).sensor());
            let inside = [(18, 3), (8, 8)].map(|at| s.put(at, point()));
            let _outside = [(3, 12), (15, 8)].map(|at| s.put(at, point()));
            s.step();
            s.turn(hinge, by);
            s.step();
            assert_eq!(s.met(blade), if by > 0.0 { inside } else { [inside[1], inside[0]] });
            // Without the scale, the first of them is at (9, 3).
            let expected = (ops::atan2(3.0, 9.0).to_degrees() - from) / by;
            s.assert_time(s.hits_on(inside[0])[0].time, expected, 10);
        });
    }
}

#[test]
fn solid_blade_shoves_what_only_its_longest_reach_meets() {
    everywhere(|s| {
        let (hinge, blade) = blade(s, -80.0, rect(10, 1));
        let ball = s.launch((17, 0), (0, 0), circle(2));
        s.step();
        s.turn(hinge, 160.0);
        s.step();
        assert_eq!((s.met(blade).first(), &s.crushed[..]), (Some(&ball), &[][..]));
        assert!(s.at(ball).distance(Vec2::new(17.0, 0.0)) > 2.0, "{}", s.at(ball));
    });
}

#[test]
fn blade_that_grows_as_it_turns_lifts_its_body_off_a_wall() {
    everywhere(|s| {
        s.wall(15);
        let root = s.launch((0, 0), (0, 0), Pivot);
        s.set_scale(root, (2, 1));
        let blade = s.attach(root, (0, 0), polygon([(0, -1), (10, 0), (0, 1)]).with_response(Slide));
        s.turn(blade, 80.0);
        s.step();
        s.turn(blade, -80.0);
        s.step();
        assert_near(s.at(root).with_y(0.0), (-5, 0), 3.0 * s.slack());
    });
}

#[test]
fn any_shape_hits_a_point_once_each_time_that_it_covers_it() {
    for_seeds(100, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (scale, arm) = (Vec2::new(dice.range(0.5, 2.5), dice.pick(&[1.0, -1.0])), dice.within(12.0));
        let (shape, from, by) = (dice.solid_shape(10.0), dice.angle(), dice.range(-2.5, 2.5));
        let root = s.put((0, 0), Pivot);
        s.set_scale(root, scale);
        let hinge = s.attach(root, (0, 0), Pivot);
        s.attach(hinge, arm, SweptCollider::new(shape.clone()).sensor());
        s.turn(hinge, from.to_degrees());
        let spots: Vec<_> = (0..20).map(|_| dice.within(20.0)).collect();
        let targets: Vec<_> = spots.iter().map(|&spot| s.put(scale * spot, point())).collect();
        s.step();
        s.turn(hinge, by.to_degrees());
        s.step();

        // With the scale taken out, the shape is rigid.
        let figure = Figure::new(&shape, arm.as_dvec2(), 0.0);
        for (spot, target) in spots.into_iter().zip(targets) {
            let gap =
                |i: u16| figure.gap(&Figure::point(Rot2::radians(-from - by * f32::from(i) / 500.0) * spot));
            let gaps: Vec<_> = (0..=500).map(gap).collect();
            let visits = |level: f64| {
                gaps.chunk_by(|&a, &b| (a <= level) == (b <= level)).filter(|run| run[0] <= level).count()
            };
            let (counts, hits) = ([-0.1, 0.0, 0.1, 0.2, 0.5].map(visits), s.hits_on(target).len());
            let is_clear_cut = counts.iter().all(|&count| count == counts[0]);
            ensure!(!is_clear_cut || hits == counts[0], "{hits} hits at {spot}, not {counts:?}, {}", s.place);
        }
        Ok(())
    });
}

#[test]
fn hero_who_is_squashed_and_spins_stays_in_his_room() {
    for_seeds(30, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        s.put((0, 0), polyline([(-40, -40), (40, -40), (40, 40), (-40, 40), (-40, -40)]));
        let (root, scale) = (s.launch((0, 0), (0, 0), Pivot), Vec2::new(dice.range(0.5, 2.0), 1.0));
        s.set_scale(root, scale);
        let shape = dice.solid_shape(12.0);
        let hero = s.attach(root, (0, 0), SweptCollider::new(shape.clone()));
        let (by, turn) = (dice.within(8.0), dice.range(-40.0, 40.0));
        s.step();
        for step in 1..=30_u8 {
            s.turn(hero, turn);
            s.drive(root, by, 1);
            let rotation = Rot2::degrees(turn * f32::from(step));
            let aim = s.transform(hero).right().xy();
            ensure!(aim.distance(rotation * Vec2::X) < 1e-3, "lost its aim in step {step}, {}", s.place);
            let reach =
                |&vertex: &Vec2| (s.at(root) + scale * (rotation * vertex)).abs() + scale * shape.radius();
            let depth = shape.vertices().iter().map(reach).fold(Vec2::ZERO, Vec2::max).max_element() - 40.0;
            ensure!(depth <= 3.0 * s.slack(), "{depth} deep in step {step}, {}", s.place);
        }
        Ok(())
    });
}

#[test]
fn blade_that_is_its_own_body_follows_its_true_way() {
    // The parent's scale and turn, where the blade is on it and how it turns, and what it just reaches.
    for (scale, turn, x, swing, target) in
        [((2, 1), 0.0, 0, 90.0, (45.0, 10.0)), ((1, 1), 60.0, 10, 60.0, (24.3, 30.3))]
    {
        everywhere(|s| {
            let root = s.put((0, 0), Pivot);
            s.set_scale(root, scale);
            let (blade, target) =
                (s.attach(root, (x, 0), segment((0, 0), (30, 0)).sensor()), s.put(target, circle(0.5)));
            s.step();
            s.turn(root, turn);
            s.turn(blade, swing);
            s.step();
            assert_eq!(s.met(blade), [target]);
        });
    }
}
