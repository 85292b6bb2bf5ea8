//! What `Hit` and `Parted` say, and when.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::stage::*;

#[derive(Resource, Default, Deref, DerefMut)]
struct Heard(Vec<(&'static str, Entity)>);

#[test]
fn each_side_gets_the_hit_as_it_sees_it() {
    both_ways(|s| {
        let (ball, bat) = (s.put((0, 0), circle(2)), s.put((34, 0), rect(4, 60)));
        s.move_by(ball, (40, 8));
        s.move_by(bat, (-20, 0));
        s.step();
        for (entity, other, side) in [(ball, bat, 1), (bat, ball, -1)] {
            let [hit] = s.hits_on(entity)[..] else { panic!("{:?}", s.hits) };
            assert_eq!((hit.other, hit.body, hit.other_body), (other, entity, other));
            s.assert_time(hit.time, 0.5, 60);
            assert_near(hit.point.0, (22, 4), s.slack());
            assert_near(*hit.normal, (-side, 0), 0.01);
            assert_near(hit.relative_velocity, (3_600 * side, 480 * side), 2.0);
        }
    });
}

#[test]
fn contact_lasts_until_a_gap_of_twice_the_tolerance_opens() {
    both_ways(|s| {
        let wall = s.wall(10);
        let hero = s.put((0, 0), rect(8, 8));
        s.drive(hero, (20, 0), 1);
        s.steps(10);
        s.drive(hero, (-0.03, 0), 1);
        s.drive(hero, (0, 30), 1);
        assert_eq!((s.met(hero), s.left(hero)), (vec![wall], vec![]));

        s.drive(hero, (-0.1, 0), 1);
        assert_eq!((s.left(hero), s.left(wall)), (vec![wall], vec![hero]));
        s.drive(hero, (5, 0), 1);
        assert_eq!(s.met(hero), [wall, wall]);
    });
}

#[test]
fn slider_parts_from_a_wall_as_it_passes_the_end() {
    both_ways(|s| {
        let ledge = s.put((0, -10), rect(40, 20));
        let hero = s.put((0, 4), rect(8, 8));
        s.drive(hero, (0, -1), 1);
        s.drive(hero, (96, 0), 1);
        assert_eq!((s.met(hero), s.left(hero)), (vec![ledge], vec![ledge]));
        assert!((s.partings[0].time * 96.0 - 24.1).abs() < 0.15, "{:?}", s.partings);
    });
}

#[test]
fn sliding_past_a_wall_without_pressing_on_it_is_no_hit() {
    both_ways(|s| {
        s.put((50, -10), rect(40, 20));
        for solid in solids() {
            let hero = s.put((0, 4), solid);
            s.drive(hero, (100, 0), 1);
            s.assert_at(hero, (100, 4));
            s.entity(hero).despawn();
        }
        assert!(s.hits.is_empty(), "{:?}", s.hits);
    });
}

#[test]
fn walking_behind_a_slower_mover_is_one_hit() {
    everywhere(|s| {
        let leader = s.launch((10, 0), (60, 0), rect(8, 20));
        let follower = s.launch((0, 0), (200, 0), circle(4));
        s.steps(60);
        assert_eq!((s.met(follower), s.left(follower)), (vec![leader], vec![]));
        s.assert_x(follower, s.at(leader).x - 8.0);
    });
}

#[test]
fn leaning_in_a_corner_is_one_hit_a_wall() {
    everywhere(|s| {
        let (floor, wall) = (s.floor(), s.wall(20));
        let hero = s.put((0, 6), circle(4));
        s.drive(hero, (3, -3), 40);
        assert_eq!((s.met(hero), s.left(hero)), (vec![floor, wall], vec![]));
    });
}

#[test]
fn corner_of_one_concave_wall_is_one_hit() {
    everywhere(|s| {
        let wall = s.put((0, 0), polyline([(-50, 0), (20, 0), (20, 50)]));
        let hero = s.put((0, 6), circle(4));
        s.drive(hero, (3, -3), 20);
        s.drive(hero, (0, 3), 5);
        assert_eq!((s.met(hero), s.left(hero)), (vec![wall], vec![]));
    });
}

#[test]
fn bounce_parts_at_once() {
    both_ways(|s| {
        s.wall(14);
        let ball = s.put((0, 0), circle(4).with_response(Bounce(1.0)));
        s.drive(ball, (20, 0), 1);
        assert_eq!(s.partings.len(), 2);
        s.assert_time(s.partings[0].time, s.hits[0].time, 20);
    });
}

#[test]
fn dead_bounce_that_leans_on_a_wall_stays_out_of_it() {
    everywhere(|s| {
        s.floor();
        let sack = s.put((0, 6), circle(4).with_response(Bounce(0.0)));
        s.drive(sack, (2, -3), 30);
        s.assert_y(sack, 4);
        assert_near(s.at(sack), (60, 4), 0.25);
    });
}

#[test]
fn contacts_list_what_touches_now() {
    let s = &mut Stage::default();
    let (floor, wall) = (s.floor(), s.wall(20));
    let hero = s.put((0, 6), circle(4));
    let touching = |s: &Stage, entity| {
        let mut others: Vec<_> = s.app.world().resource::<bevy_topdown::Contacts>().of(entity).collect();
        others.sort_by_key(|&other| other != floor);
        others
    };
    s.drive(hero, (30, -30), 1);
    s.steps(5);
    assert_eq!((touching(s, hero), touching(s, wall)), (vec![floor, wall], vec![hero]));
    s.drive(hero, (-5, 0), 1);
    assert_eq!((touching(s, hero), touching(s, wall)), (vec![floor], vec![]));
}

#[test]
fn observers_hear_hits_and_partings_in_time_order_and_nothing_bubbles() {
    let s = &mut Stage::default();
    let coins = [40, 20].map(|x| s.put((x, 0), circle(2).sensor()));
    let body = s.launch((0, 0), (6_000, 0), Pivot);
    let hand = s.attach(body, (0, 0), circle(2));
    s.app.init_resource::<Heard>();
    s.entity(hand)
        .observe(|hit: On<Hit>, mut heard: ResMut<Heard>| heard.push(("hit", hit.other)))
        .observe(|parted: On<Parted>, mut heard: ResMut<Heard>| heard.push(("parted", parted.other)));
    s.entity(body).observe(|hit: On<Hit>, mut heard: ResMut<Heard>| heard.push(("bubbled", hit.other)));
    s.step();
    let heard = &s.app.world().resource::<Heard>().0;
    assert_eq!(heard, &[("hit", coins[1]), ("parted", coins[1]), ("hit", coins[0]), ("parted", coins[0])]);
}

#[test]
fn observer_may_despawn_a_collider_on_its_hit() {
    everywhere(|s| {
        let wall = s.wall(20);
        let bullet = s.launch((0, 0), (6_000, 0), circle(1).with_response(Stop));
        s.app.init_resource::<Heard>();
        s.entity(bullet)
            .observe(|hit: On<Hit>, mut commands: Commands| commands.entity(hit.entity).despawn());
        s.entity(wall)
            .observe(|parted: On<Parted>, mut heard: ResMut<Heard>| heard.push(("parted", parted.other)));
        s.steps(3);
        assert!(s.app.world().get_entity(bullet).is_err());
        assert_eq!((s.met(wall), s.left(wall)), (vec![bullet], vec![bullet]));
        assert_eq!(s.app.world().resource::<Heard>().0, [("parted", bullet)]);
    });
}

#[test]
fn observer_that_despawns_its_entity_is_not_run_for_it_again() {
    let s = &mut Stage::default();
    let coins = [20, 40, 60].map(|x| s.put((x, 0), circle(2).sensor()));
    let bullet = s.launch((0, 0), (6_000, 0), circle(1));
    s.app.init_resource::<Heard>();
    s.entity(bullet).observe(|hit: On<Hit>, mut heard: ResMut<Heard>, mut commands: Commands| {
        heard.push(("hit", hit.other));
        commands.entity(hit.entity).despawn();
    });
    s.steps(2);
    assert_eq!(s.app.world().resource::<Heard>().0, [("hit", coins[0])]);
}

#[test]
fn system_before_notify_finds_both_sides_alive() {
    let s = &mut Stage::default();
    let _pair = (s.wall(20), s.launch((0, 0), (6_000, 0), circle(1)));
    let read = |mut hits: MessageReader<Hit>, alive: Query<&SweptCollider>, mut heard: ResMut<Heard>| {
        let whole = hits.read().filter(|hit| alive.contains(hit.entity) && alive.contains(hit.other));
        heard.extend(whole.map(|hit| ("alive", hit.entity)));
    };
    s.app
        .init_resource::<Heard>()
        .add_systems(PostUpdate, read.after(TopDownSystems::Collide).before(TopDownSystems::Notify))
        .add_observer(|hit: On<Hit>, mut commands: Commands| commands.entity(hit.other).try_despawn());
    s.steps(2);
    assert_eq!(s.app.world().resource::<Heard>().len(), 2);
}

#[test]
fn observer_may_teleport_what_was_hit() {
    let s = &mut Stage::default();
    let (portal, _wall) = (s.put((20, 0), circle(4).sensor()), s.wall(100));
    let hero = s.launch((0, 0), (1_200, 0), circle(4));
    s.entity(portal).observe(|hit: On<Hit>, mut commands: Commands| {
        commands.entity(hit.other).insert((Transform::from_xyz(200.0, 0.0, 0.0), Teleport));
    });
    s.steps(2);
    s.assert_at(hero, (220, 0));
    assert_eq!((s.met(hero), s.left(hero)), (vec![portal], vec![portal]));
}

#[test]
fn entity_that_takes_the_place_of_a_despawned_one_inherits_nothing() {
    let s = &mut Stage::default();
    let wall = s.wall(20);
    for _ in 0..300 {
        let bullet = s.launch((0, 0), (6_000, 0), circle(1).with_hit_limit(2));
        s.step();
        assert_eq!(s.met(bullet), [wall]);
        s.entity(bullet).despawn();
    }
    s.step();
    assert_eq!(s.met(wall), s.left(wall));
}
