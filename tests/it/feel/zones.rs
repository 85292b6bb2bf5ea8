//! Many sensors as one.

use super::*;

/// What the zone's observers saw, in order: whether it was an entry, and of whom.
#[derive(Resource, Default)]
struct Log(Vec<(bool, Entity)>);

/// Five tiles by two, from x = 32 to 112.
fn pool(game: &mut Game) -> Entity {
    game.init_resource::<Log>()
        .add_observer(|it: On<ZoneEntered>, mut log: ResMut<Log>| log.0.push((true, it.body)))
        .add_observer(|it: On<ZoneLeft>, mut log: ResMut<Log>| log.0.push((false, it.body)));
    let pool = game.spawn((Zone, placed(40.0, -8.0)));
    for index in 0..10 {
        game.spawn((
            ChildOf(pool),
            placed(16.0 * (index / 2) as f32, 16.0 * (index % 2) as f32),
            rect(16, 16).sensor(),
        ));
    }
    pool
}

fn log(game: &Game) -> &[(bool, Entity)] {
    &game.world().resource::<Log>().0
}

fn inside(game: &Game, zone: Entity) -> Vec<Entity> {
    game.world().resource::<Contacts>().in_zone(zone).collect()
}

#[test]
fn pool_is_entered_and_left_once_at_any_speed() {
    for collider in [circle(4), crate::stage::point(), rect(30, 6)] {
        for_each([100.0, 900.0, 60_000.0], |game, speed| {
            game.listen::<ZoneEntered>();
            game.listen::<ZoneLeft>();
            let pool = pool(game);
            let hero = game.spawn((placed(0.0, 1.0), collider.clone(), Velocity(vec2(speed, 0.0))));
            game.run(1.5);
            assert_eq!(log(game), [(true, hero), (false, hero)]);
            let (entries, exits) = (game.heard::<ZoneEntered>(), game.heard::<ZoneLeft>());
            assert_eq!((entries.len(), entries[0].entity, exits.len(), exits[0].entity), (1, pool, 1, pool));
        });
    }
}

#[test]
fn body_of_several_colliders_is_one_guest() {
    at_each_rate(|game| {
        let pool = pool(game);
        let cart = game.spawn(Velocity(vec2(100.0, 0.0)));
        [-10.0, 10.0].into_iter().for_each(|x| _ = game.spawn((ChildOf(cart), placed(x, 0.0), circle(3))));
        game.run(0.7);
        assert_eq!(inside(game, pool), [cart]);
        game.run(1.0);
        assert_eq!((log(game), inside(game, pool)), (&[(true, cart), (false, cart)][..], vec![]));
    });
}

#[test]
fn jump_within_a_zone_does_not_leave_it() {
    at_each_rate(|game| {
        pool(game);
        let hero = game.spawn((placed(40.0, 8.0), circle(3), Velocity::default()));
        game.steps(2);
        game.insert(hero, (placed(104.0, -8.0), Teleport));
        game.steps(2);
        assert_eq!(log(game), [(true, hero)]);
    });
}

#[test]
fn despawning_either_ends_the_visit() {
    for_each([0, 1], |game, which| {
        let both = [pool(game), game.spawn((placed(48.0, 0.0), circle(3), Velocity::default()))];
        game.steps(2);
        game.world_mut().despawn(both[which]);
        game.steps(2);
        assert_eq!((log(game), inside(game, both[0])), (&[(true, both[1]), (false, both[1])][..], vec![]));
    });
}

#[test]
fn zone_that_is_declared_late_finds_who_is_in_it() {
    at_each_rate(|game| {
        let pool = pool(game);
        game.world_mut().entity_mut(pool).remove::<Zone>();
        let hero = game.spawn((placed(48.0, 0.0), circle(3), Velocity(vec2(100.0, 0.0))));
        game.steps(2);
        game.insert(pool, Zone);
        game.update();
        assert_eq!(inside(game, pool), [hero]);
        game.run(1.0);
        assert_eq!(log(game), [(true, hero), (false, hero)]);
    });
}
