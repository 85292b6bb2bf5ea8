//! Who meets whom, and who only reports: layers, sensors, exemptions and one-way walls.

use bevy::prelude::*;
use bevy_topdown::Response::*;

use crate::stage::*;

#[test]
fn small_sensor_that_crosses_a_box_hits_and_parts_in_one_step() {
    both_ways(|s| {
        let wall = s.put((1.5, 11), rect(1, 20));
        let sensor = s.put((7.39814, 4), circle(0.1).sensor());
        s.drive(sensor, (-20, 0), 1);
        assert_eq!((s.met(sensor), s.left(sensor)), (vec![wall], vec![wall]));
        s.assert_time(s.hits[0].time, 0.264907, 20);
        assert!((6.45..6.7).contains(&(s.partings[0].time * 20.0)), "{:?}", s.partings);
        s.assert_at(sensor, (-12.60186, 4));
    });
}

#[test]
fn sensor_spawned_on_a_resting_collider_hits_at_time_zero() {
    everywhere(|s| {
        let (wall, sleeper) = (s.put((0, 0), rect(8, 8)), s.launch((100, 0), (0, 0), circle(4)));
        s.steps(5);
        for (other, x) in [(wall, 1), (sleeper, 101)] {
            let sensor = s.put((x, 0), circle(2).sensor());
            s.steps(3);
            assert_eq!((s.met(sensor), s.hits_on(sensor)[0].time), (vec![other], 0.0));
        }
        assert!(s.partings.is_empty());
        s.assert_at(sleeper, (100, 0));
    });
}

#[test]
fn resting_sensor_reports_what_is_spawned_in_it() {
    everywhere(|s| {
        let zone = s.put((0, 0), polygon([(-50, -50), (50, -50), (50, 50), (0, 30), (-50, 50)]).sensor());
        s.steps(3);
        for (x, visitor) in [(-30, rect(4, 4)), (0, point()), (30, circle(2).sensor())] {
            let visitor = s.put((x, 0), visitor);
            s.steps(2);
            assert_eq!((s.met(visitor), s.left(visitor)), (vec![zone], vec![]));
        }
    });
}

#[test]
fn walking_through_a_sensor_is_one_hit_and_one_parting() {
    let notched = polygon([(-20, -20), (20, -20), (20, 20), (0, 10), (-20, 20)]);
    for zone in [rect(40, 40), circle(20), notched] {
        for walker in [circle(2), point(), segment((0, -1), (0, 1))] {
            here_and_there(|s| {
                let (zone, hero) = (s.put((0, 0), zone.clone().sensor()), s.put((-31, 0), walker.clone()));
                s.drive(hero, (6, 0), 7);
                assert_eq!((s.met(hero), s.left(hero)), (vec![zone], vec![]));
                s.drive(hero, (6, 0), 3);
                assert_eq!((s.met(hero), s.left(hero)), (vec![zone], vec![zone]));
                s.assert_at(hero, (29, 0));
            });
        }
    }
}

#[test]
fn crossing_both_arms_of_a_concave_sensor_is_two_visits() {
    both_ways(|s| {
        let arms = [(0, -20), (50, -20), (50, 20), (40, 20), (40, -10), (10, -10), (10, 20), (0, 20)];
        let (zone, hero) = (s.put((0, 0), polygon(arms).sensor()), s.put((-20, 0), circle(2)));
        s.drive(hero, (100, 0), 1);
        assert_eq!((s.met(hero), s.left(hero)), (vec![zone; 2], vec![zone; 2]));
    });
}

#[test]
fn bullet_passes_three_enemies_and_stops_at_the_wall() {
    both_ways(|s| {
        let wall = s.wall(100);
        let [far, near, middle] =
            [75, 25, 50].map(|x| s.launch((x, 0), (0, 60), circle(4).with_layers(2, !0)));
        let hidden = s.launch((120, 0), (0, 0), circle(4).with_layers(2, !0));
        let bullet = s.put((0, 0), circle(1).passing(2).with_response(Stop));
        s.drive(bullet, (200, 0), 1);
        assert_eq!((s.met(bullet), s.met(hidden)), (vec![near, middle, far, wall], vec![]));
        s.assert_at(bullet, (99, 0));
        s.assert_velocity(near, (0, 60));
    });
}

#[test]
fn passing_on_either_side_blocks_neither() {
    both_ways(|s| {
        let ghost = s.put((30, 0), rect(8, 8).passing(0b110));
        let hero = s.put((0, 0), rect(8, 8).with_layers(0b011, !0));
        s.move_by(hero, (50, 0));
        s.move_by(ghost, (-50, 0));
        s.step();
        s.assert_at(hero, (50, 0));
        s.assert_at(ghost, (-20, 0));
        assert_eq!(s.met(hero), [ghost]);
    });
}

#[test]
fn passing_costs_none_of_the_share_of_impacts() {
    everywhere(|s| {
        let coins: Vec<_> = (1..=300).map(|i| s.put((5 * i, 0), circle(1).sensor())).collect();
        let hero = s.put((0, 0), circle(1));
        s.drive(hero, (2_000, 0), 1);
        assert_eq!((s.met(hero), s.left(hero)), (coins.clone(), coins));
        s.assert_at(hero, (2_000, 0));
    });
}

#[test]
fn sensors_are_met_along_the_path_really_taken() {
    both_ways(|s| {
        let floor = s.floor();
        let on_the_slide = s.put((60, 4), circle(1).sensor().with_layers(2, 2));
        let _under_the_floor = s.put((60, -46), circle(1).sensor().with_layers(2, 2));
        let hero = s.put((0, 14), circle(4).with_layers(3, 3));
        s.drive(hero, (100, -100), 1);
        assert_eq!(s.met(hero), [floor, on_the_slide]);
    });
}

#[test]
fn pair_must_meet_both_ways() {
    let top = 1 << 31;
    // The member and meets of the wall, those of the mover, and whether the two meet.
    let pairs: [(u32, u32, u32, u32, bool); 6] = [
        (1, 2, 2, 1, true),
        (1, 2, 2, 2, false),
        (1, 1, 2, 1, false),
        (0, !0, 1, !0, false),
        (6, 9, 8, 4, true),
        (top, top, top, top, true),
    ];
    for (wall_member, wall_meets, member, meets, is_met) in pairs {
        for is_mover in [false, true] {
            let s = &mut Stage::default();
            let wall = s.put((20, 0), rect(8, 8).with_layers(wall_member, wall_meets));
            s.give_velocity_if(is_mover, wall);
            let hero = s.put((0, 0), rect(8, 8).with_layers(member, meets));
            s.drive(hero, (50, 0), 1);
            s.assert_at(hero, (if is_met { 12 } else { 50 }, 0));
            assert_eq!(s.hits.len(), 2 * usize::from(is_met));
        }
    }
}

#[test]
fn bullet_ignores_whoever_fired_it_and_nobody_else() {
    both_ways(|s| {
        let (owner, enemy) = (s.launch((0, 0), (0, 0), circle(8)), s.launch((50, 0), (0, 0), circle(8)));
        let shield = s.attach(owner, (15, 0), rect(2, 20));
        let bullet = s.put((0, 0), circle(1).ignoring(owner).with_response(Stop));
        s.drive(bullet, (100, 0), 1);
        assert_eq!((s.met(bullet), s.met(owner), s.met(shield)), (vec![enemy], vec![], vec![]));
        s.assert_at(owner, (0, 0));
    });
}

#[test]
fn one_way_wall_blocks_one_way() {
    for ledge in [rect(100, 4), segment((-50, 2), (50, 2))] {
        both_ways(|s| {
            s.put((0, 0), ledge.clone().one_way(Dir2::Y));
            let hero = s.put((0, -20), rect(8, 8));
            s.drive(hero, (0, 40), 1);
            s.assert_at(hero, (0, 20));
            s.drive(hero, (10, -40), 2);
            s.assert_at(hero, (20, 6));
        });
    }
}

#[test]
fn slow_crossing_of_a_one_way_wall_is_neither_hurried_nor_held() {
    both_ways(|s| {
        s.put((0, 0), rect(100, 4).one_way(Dir2::Y));
        let hero = s.put((0, -8), circle(4));
        s.drive(hero, (0, 2), 3);
        s.steps(10);
        s.assert_at(hero, (0, -2));
        s.drive(hero, (0, 2), 5);
        s.assert_at(hero, (0, 8));
    });
}

#[test]
fn one_way_direction_turns_and_mirrors_with_its_wall() {
    for is_mirrored in [false, true] {
        everywhere(|s| {
            let ledge = s.put((0, 0), rect(100, 4).one_way(Dir2::Y));
            if is_mirrored {
                s.set_scale(ledge, (1, -1))
            } else {
                s.turn(ledge, 180.0)
            }
            let (riser, faller) = (s.put((-20, -20), circle(4)), s.put((20, 20), circle(4)));
            s.move_by(riser, (0, 40));
            s.move_by(faller, (0, -40));
            s.step();
            s.assert_at(riser, (-20, -6));
            s.assert_at(faller, (20, -20));
        });
    }
}

#[test]
fn long_slide_along_a_one_way_wall_does_not_work_through_it() {
    for pace in [0.7, 3.3] {
        everywhere(|s| {
            s.put((0, -10), rect(4_000, 20).one_way(Dir2::Y));
            let hero = s.put((-500, 4), circle(4));
            s.drive(hero, (pace, -1.7), 300);
            s.assert_y(hero, 4);
        });
    }
}

#[test]
fn one_way_sensor_reports_only_what_comes_against_its_way() {
    both_ways(|s| {
        let line = s.put((0, 0), rect(100, 4).sensor().one_way(Dir2::Y));
        let racer = s.put((0, -20), circle(4));
        s.drive(racer, (0, 5), 8);
        assert!(s.hits.is_empty());
        s.drive(racer, (0, -5), 8);
        assert_eq!((s.met(racer), s.left(racer)), (vec![line], vec![line]));
        s.assert_at(racer, (0, -20));
    });
}
