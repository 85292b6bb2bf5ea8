//! bevy_ggrs's sync test: every step is rolled back and played again several times, and must give the same checksum.

#[path = "../../tests/it/home/game.rs"]
mod game;

use std::time::Duration;

use bevy::{
    ecs::{component::Mutable, entity::MapEntities},
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_ggrs::{LocalInputs, RollbackDespawnCommandExtension, prelude::*};
use bevy_topdown::{
    prelude::*,
    rollback::{self, Registrar},
};
use game::{Despawn, GameSystems, Score, Stick, Tag};

type Config = GgrsConfig<u8>;

const STEPS: u32 = 240;

struct Ggrs<'a>(&'a mut App);

impl Registrar for Ggrs<'_> {
    fn component<C: Component<Mutability = Mutable> + Clone>(&mut self) {
        self.0.rollback_component_with_clone::<C>();
    }

    fn mapped_component<C: Component<Mutability = Mutable> + Clone + MapEntities>(&mut self) {
        self.0.rollback_component_with_clone::<C>().update_component_with_map_entities::<C>();
    }

    fn mapped_resource<R: Resource<Mutability = Mutable> + Clone + MapEntities>(&mut self) {
        self.0.rollback_resource_with_clone::<R>().update_resource_with_map_entities::<R>();
    }
}

fn read_inputs(mut commands: Commands, mut frame: Local<u32>) {
    *frame += 1;
    let stick = if frame.is_multiple_of(37) { 255 } else { game::hash(*frame) as u8 };
    commands.insert_resource(LocalInputs::<Config>([(0, stick)].into_iter().collect()));
}

fn play(despawn: Despawn, check_distance: usize) -> Score {
    let session =
        SessionBuilder::<Config>::new().with_num_players(1).unwrap().with_check_distance(check_distance);
    let session = session.add_player(PlayerType::Local, 0).unwrap().start_synctest_session().unwrap();
    let take_input = |inputs: Res<PlayerInputs<Config>>, mut stick: ResMut<Stick>| stick.0 = inputs[0].0;

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, GgrsPlugin::<Config>::default()))
        .add_plugins(TopDownPlugins::new(GgrsSchedule));
    rollback::register(&mut Ggrs(&mut app));
    game::add_to(&mut app, GgrsSchedule, true);
    app.require_rollback::<Tag>()
        .rollback_component_with_copy::<Tag>()
        .rollback_resource_with_copy::<Score>()
        .checksum_component::<Transform>(|transform| game::hash(game::bits(transform)))
        .checksum_resource_with_hash::<Score>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
        .insert_resource(Session::SyncTest(session))
        .insert_resource(despawn)
        .add_systems(Startup, game::spawn_level)
        .add_systems(ReadInputs, read_inputs)
        .add_systems(GgrsSchedule, take_input.before(GameSystems))
        .add_observer(|mismatch: On<SyncTestMismatch>| -> () { panic!("{:?}", mismatch.event()) });
    (0..=STEPS).for_each(|_| app.update());
    *app.world().resource()
}

#[test]
fn game_stays_in_sync_and_ends_as_one_that_never_rolls_back() {
    let expected = play(Despawn(|entity| entity.try_despawn()), 0);
    let Score { step, shots_landed, crates_broken, gate_swings, pickups, bathers, .. } = expected;
    assert!(
        step == STEPS && ![shots_landed, crates_broken, gate_swings, pickups, bathers].contains(&0),
        "{expected:?}"
    );

    assert_eq!(play(Despawn(|entity| entity.despawn_rollback()), 5), expected);
    assert_eq!(play(Despawn(|entity| entity.try_despawn()), 5), expected);
}
