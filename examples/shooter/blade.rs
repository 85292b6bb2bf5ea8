//! A blade that swings across the hero's aim. Its turn is swept, so it cuts all it passes at any frame rate.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    controls::Action,
    effects::Burst,
    health::Hurt,
    hero::Hero,
    kit::{Kind, Kit, WALLS},
    round::GameSystems,
    rules::Rules,
};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (sheathe, swing).chain().in_set(GameSystems::Act)).add_observer(cut);
}

#[derive(Component)]
pub struct Blade;

fn swing(
    mut commands: Commands,
    mut actions: MessageReader<Action>,
    mut ready_at: Local<f32>,
    hero: Single<(Entity, &Facing), With<Hero>>,
    kit: Kit,
    rules: Res<Rules>,
    time: Res<Time>,
) {
    if !actions.read().any(|&action| action == Action::Swing) || time.elapsed_secs() < *ready_at {
        return;
    }
    *ready_at = time.elapsed_secs() + rules.blade.interval;
    let (hero, facing) = *hero;
    let half_arc = rules.blade.arc.to_radians() / 2.0;
    let start = Transform::from_xyz(0.0, 0.0, -0.5).with_rotation(Quat::from_rotation_z(-half_arc));
    // The preset's turn rate sets the pace of the swing.
    let end = FaceTarget::direction(Rot2::radians(half_arc) * facing.direction());
    kit.spawn(&mut commands, Kind::Blade, (Blade, ChildOf(hero), start, end));
}

fn sheathe(mut commands: Commands, blades: Query<(Entity, &Facing), With<Blade>>) {
    for (blade, facing) in &blades {
        if facing.is_on_target() {
            commands.entity(blade).try_despawn();
        }
    }
}

fn cut(
    hit: On<Hit>,
    mut commands: Commands,
    blades: Query<(), With<Blade>>,
    transforms: Query<&Transform>,
    world: SweptQuery,
    rules: Res<Rules>,
) {
    if !blades.contains(hit.entity) {
        return;
    }
    let Ok(bodies) = transforms.get_many([hit.body, hit.other_body]) else { return };
    let [hero, enemy] = bodies.map(|body| WorldPos(body.translation.xy()));
    if world.line_of_sight(hero, enemy, &CastFilter::default().with_layers(WALLS)) {
        commands.trigger(Hurt { entity: hit.other_body, harm: rules.blade.harm, toward: enemy - hero });
        commands.trigger(Burst::spark(hit.point));
    }
}
