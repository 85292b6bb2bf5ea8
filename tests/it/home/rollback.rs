//! A step that is played again gives the same bits.

use bevy::{
    ecs::{
        entity::{EntityHashMap, MapEntities},
        entity_disabling::Disabled,
        system::RunSystemOnce,
    },
    prelude::*,
};
use bevy_topdown::prelude::*;

use super::{
    app, app_that, at,
    game::{self, Despawn, Score, Stick, Tag},
    placed,
    snapshot::Snapshot,
    steps,
};
use crate::{
    dice::{Dice, ensure, for_seeds},
    stage::{circle, rect},
};

const STEPS: usize = 150;

type Outcome = (Score, Vec<(Tag, [u32; 4])>);

fn new_game(looks_around: bool) -> App {
    let mut app = app_that(|_| {});
    game::add_to(&mut app, PostUpdate, looks_around);
    app.insert_resource(Despawn(|entity| entity.try_despawn()));
    app.world_mut().run_system_once(game::spawn_level).unwrap();
    app
}

fn play(app: &mut App, stick: u8) -> Outcome {
    app.insert_resource(Stick(stick)).update();
    let world = app.world_mut();
    let mut poses: Vec<_> =
        world.query::<(&Tag, &Transform)>().iter(world).map(|(tag, it)| (*tag, game::bits(it))).collect();
    poses.sort_unstable();
    (*world.resource(), poses)
}

#[test]
fn game_that_guesses_wrong_and_rolls_back_at_random_plays_out_as_one_that_does_not() {
    let mut total = [0; 6];
    for_seeds(4, |dice| {
        let looks_around = dice.one_in(2);
        let (mut straight, mut guessing) = (new_game(looks_around), new_game(looks_around));
        let stick = |dice: &mut Dice| if dice.one_in(25) { 255 } else { dice.below(255) as u8 };
        for step in 0..STEPS {
            if dice.one_in(3) || step == 0 {
                let snapshot = Snapshot::of(guessing.world_mut());
                for _ in 0..=dice.below(2) {
                    (0..dice.below(6)).for_each(|_| _ = play(&mut guessing, stick(dice)));
                    snapshot.restore(guessing.world_mut(), dice);
                }
            }
            let stick = stick(dice);
            let (expected, found) = (play(&mut straight, stick), play(&mut guessing, stick));
            let difference = expected.1.iter().zip(&found.1).find(|(expected, found)| expected != found);
            ensure!(expected == found, "in step {step}: {difference:?}, {:?} and {:?}", expected.0, found.0);
        }
        let Score { shots_landed, crates_broken, gate_swings, pickups, bathers, sightings, .. } =
            *straight.world().resource();
        let counts = [shots_landed, crates_broken, gate_swings, pickups, bathers, sightings];
        total.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        Ok(())
    });
    assert!(!total.contains(&0), "something never happened: {total:?}");
}

#[test]
fn bullet_that_is_rolled_back_to_before_its_first_step_is_stopped_again() {
    for is_despawned in [false, true] {
        let mut app = app();
        app.world_mut().spawn((placed(50.0, 0.0), rect(2, 100)));
        app.update();
        let bullet = app.world_mut().spawn((circle(1), Velocity(Vec2::X * 6000.0))).id();
        let snapshot = Snapshot::of(app.world_mut());
        app.update();
        let first = at(&app, bullet);
        assert!((first.x - 48.0).abs() < 0.1, "{first}");

        is_despawned.then(|| app.world_mut().despawn(bullet));
        snapshot.restore(app.world_mut(), &mut Dice::new(0));
        app.update();
        let world = app.world_mut();
        let bullet = world.query_filtered::<Entity, With<Velocity>>().single(world).unwrap();
        assert_eq!(at(&app, bullet), first);
    }
}

#[test]
fn state_that_is_restored_while_an_entity_is_disabled_is_kept() {
    for steps_away in [0, 2] {
        let mut app = app();
        app.world_mut().spawn((placed(50.0, 0.0), rect(2, 100)));
        let ball = app.world_mut().spawn((circle(1), Velocity::default())).id();
        app.update();
        let state = app.world().get::<SweptState>(ball).unwrap().clone();

        app.world_mut().entity_mut(ball).insert((Disabled, placed(100.0, 0.0)));
        steps(&mut app, steps_away);
        app.world_mut().entity_mut(ball).insert(state);
        steps(&mut app, steps_away);
        app.world_mut().entity_mut(ball).remove::<Disabled>();
        app.update();
        assert!((at(&app, ball).x - 48.0).abs() < 0.1, "{}", at(&app, ball));
    }
}

#[test]
fn everything_that_names_an_entity_maps_it() {
    let mut app = app();
    let [old, new] = [(); 2].map(|()| app.world_mut().spawn_empty().id());
    fn mapped<T: MapEntities>(mut value: T, old: Entity, new: Entity) -> T {
        value.map_entities(&mut EntityHashMap::from([(old, new)]));
        value
    }
    let chasing = |quarry| {
        let mut movement = QuantizedMovement::default();
        movement.chase(quarry, 1.0);
        movement
    };
    assert_eq!(mapped(FaceTarget::entity(old), old, new), FaceTarget::entity(new));
    assert_eq!(mapped(chasing(old), old, new), chasing(new));
    assert_eq!(mapped(circle(1).ignoring(old), old, new).ignored(), [new]);

    app.world_mut().entity_mut(old).insert((circle(5), Velocity::default()));
    let pool = app.world_mut().spawn((circle(9).sensor(), Zone)).id();
    let watcher = app.world_mut().spawn((placed(0.0, 50.0), FaceTarget::entity(pool))).id();
    app.update();
    let contacts = mapped(app.world().resource::<Contacts>().clone(), old, new);
    assert!(contacts.between(new, pool) && contacts.between(pool, new) && contacts.in_zone(pool).eq([new]));
    let facing = *app.world().get::<Facing>(watcher).unwrap();
    assert_ne!(mapped(facing, pool, new), facing);
    assert_eq!(mapped(mapped(facing, pool, new), new, pool), facing);
}
