//! Walkers with a `Pathfinder`, in a world that changes round them.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::town::*;
use crate::stage::*;

fn finder(town: &mut Town, at: impl Xy, set: &Directions) -> Entity {
    town.walker(at, set, (circle(6), Pathfinder::default()))
}

/// Each of the sets at each of some rates.
fn towns() -> impl Iterator<Item = (Town, Directions)> {
    [30.0, 60.0, 144.0].into_iter().flat_map(|hz| sets().map(|set| (Town::at_hz(hz), set)))
}

#[test]
fn every_waypoint_is_reached_round_the_wall_along_the_set() {
    for (mut town, set) in towns() {
        town.wall_with_gap(100.0, 12.0);
        let (walker, stops) = (finder(&mut town, (-50, 0), &set), [vec2(50.0, 0.0), vec2(-80.0, -30.0)]);
        town.order(walker).follow_path(stops.map(WorldPos));
        let (mut nearest, mut off_set) = (f32::MAX, 0);
        town.wait_for(6.0, |town| {
            let velocity = town.world().get::<Velocity>(walker).unwrap().0;
            off_set += usize::from(set.snap(velocity).is_some_and(|way| way.perp_dot(velocity).abs() > 0.1));
            nearest = nearest.min(town.at(walker).distance(stops[0]));
            false
        });
        assert_eq!((town.at(walker), town.news(walker)), (stops[1], (1, 0)));
        // A step round a corner is along neither leg.
        assert!(nearest < TOLERANCE && off_set <= 12, "{nearest} {off_set}");
    }
}

#[test]
fn a_closed_room_gives_one_blocked_at_the_nearest_place_though_it_is_ordered_every_step() {
    for (mut town, set) in towns() {
        town.room((0, 0), 100.0);
        let walker = finder(&mut town, (-150, 0), &set);
        town.wait_for(5.0, |town| {
            town.send(walker, (30, 5));
            false
        });
        assert_near(town.at(walker), (64, 5), TOLERANCE);
        assert_eq!(town.news(walker), (0, 1));
    }
}

#[test]
fn a_walker_takes_the_door_that_opens_and_leaves_the_one_that_shuts() {
    for (mut town, set) in towns() {
        let doors = [0, 200].map(|y| town.put((0, y), rect(16, 40)));
        for (y, height) in [(-520, 1000), (100, 160), (720, 1000)] {
            town.put((0, y), rect(16, height));
        }
        town.world_mut().despawn(doors[1]);
        let walker = finder(&mut town, (-200, 0), &set);
        town.send(walker, (100, 0));
        town.wait(0.3);
        town.world_mut().despawn(doors[0]);
        // The far door is over 3.7 seconds away.
        assert!(town.finish(&[walker], 9.0) < 3.0, "on {:?}", set.kind());

        town.send(walker, (-100, 0));
        town.wait(0.3);
        town.put((0, 0), rect(16, 40));
        assert!(town.finish(&[walker], 9.0) > 3.0);
        assert_eq!(town.news(walker), (2, 0));
    }
}

#[test]
fn a_walker_that_is_thrown_into_a_pocket_finds_its_way_again() {
    for (mut town, set) in towns() {
        town.put((0, 0), polyline([(-60, 20), (40, 20), (40, 120), (-60, 120)]));
        let walker = finder(&mut town, (-100, 0), &set);
        town.send(walker, (200, 0));
        town.update();
        town.order(walker).knock_back(vec2(900.0, 900.0), 0.2);
        town.wait(0.2);
        assert!(town.at(walker).cmpgt(vec2(-60.0, 20.0)).all());
        town.finish(&[walker], 5.0);
        assert_eq!(town.news(walker), (1, 0));
    }
}

#[test]
fn a_chaser_follows_its_quarry_round_a_wall() {
    for (mut town, set) in towns() {
        town.wall_with_gap(200.0, 30.0);
        let (hero, chaser) = (finder(&mut town, (50, 0), &set), finder(&mut town, (-50, 0), &set));
        town.order(hero).set_speed(40.0);
        town.send(hero, (50, -900));
        town.order(chaser).chase(hero, 20.0);
        let caught = town.wait_for(8.0, |town| town.at(chaser).distance(town.at(hero)) < 25.0);
        assert!(caught.is_some() && town.news(chaser).1 == 0, "{}", town.at(chaser));
    }
}

#[test]
fn lava_is_gone_round_only_by_those_who_avoid_it() {
    for (pathfinder, is_burnt) in [(Pathfinder::default(), true), (Pathfinder::default().avoiding(4), false)]
    {
        let mut town = Town::default();
        town.put((0, 0), rect(80, 80).sensor().with_layers(4, Layers::ALL));
        let walker = town.walker((-100, 0), &Directions::eight(), (circle(6), pathfinder));
        town.send(walker, (100, 0));
        let burnt =
            town.wait_for(3.0, |town| town.world().resource::<Contacts>().of(walker).next().is_some());
        town.wait(2.0);
        assert_eq!((burnt.is_some(), town.news(walker)), (is_burnt, (1, 0)));
    }
}

#[test]
fn a_body_that_turns_is_given_room_to_and_a_scaled_one_room_for_its_size() {
    let takes_the_gap = |dress: fn(&mut EntityWorldMut)| {
        let mut town = Town::default();
        town.wall_with_gap(0.0, 20.0);
        let walker = town.walker((-100, 40), &Directions::eight(), (rect(40, 12), Pathfinder::default()));
        dress(&mut town.world_mut().entity_mut(walker));
        town.send(walker, (100, 40));
        let seconds = town.finish(&[walker], 30.0);
        assert_eq!(town.news(walker), (1, 0));
        seconds < 3.0
    };
    assert!(takes_the_gap(|_| {}));
    assert!(!takes_the_gap(|walker| _ = walker.insert(FaceTarget::travel())));
    assert!(!takes_the_gap(|walker| walker.get_mut::<Transform>().unwrap().scale.y = 2.0));
}

#[test]
fn a_child_is_routed_in_the_world() {
    let mut town = Town::default();
    town.wall_with_gap(100.0, 30.0);
    let parent = Transform::from_xyz(-50.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(1.0));
    let (parent, walker) =
        (town.world_mut().spawn(parent).id(), finder(&mut town, (0, 0), &Directions::eight()));
    town.world_mut().entity_mut(walker).insert(ChildOf(parent));
    town.send(walker, (50, 0));
    town.finish(&[walker], 3.0);
    assert_eq!(town.news(walker), (1, 0));
}

#[test]
fn a_crowd_finds_a_door_that_is_out_of_its_way_and_gets_through() {
    for set in sets() {
        let mut town = Town::default();
        town.wall_with_gap(150.0, 30.0);
        let places = yardstick::crowds::block(vec2(-120.0, 0.0), [6, 8], 16.0, 1);
        let walkers: Vec<_> = places.map(|at| finder(&mut town, at, &set)).collect();
        town.world_mut().commands().queue(GroupOrder::new(walkers.clone(), WorldPos::new(100.0, 0.0)));
        town.world_mut().flush();
        town.finish(&walkers, 20.0);
        for walker in walkers {
            assert!(
                town.news(walker) == (1, 0) && town.at(walker).distance(vec2(100.0, 0.0)) < 75.0,
                "{:?} at {} on {:?}",
                town.news(walker),
                town.at(walker),
                set.kind()
            );
        }
    }
}
