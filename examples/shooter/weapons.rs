//! The hero's guns, and auto-fire, which aims for a player who has only a finger.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    blade::Blade,
    controls::{Action, Held},
    enemies::Enemy,
    hero::Hero,
    kit::WALLS,
    round::GameSystems,
    rules::Rules,
    shots::Shoot,
};

pub fn plugin(app: &mut App) {
    // `Facing` is from the last step, so `fire` must see the target that `aim` gave that step.
    app.init_resource::<Arms>().add_systems(Update, (choose, fire, aim).chain().in_set(GameSystems::Act));
}

#[derive(Resource, Default)]
pub struct Arms {
    /// An index into the rules' weapons.
    pub weapon: usize,
    pub auto_fire: bool,
    cooldown: f32,
}

fn choose(mut actions: MessageReader<Action>, mut arms: ResMut<Arms>) {
    for action in actions.read() {
        match *action {
            Action::Weapon(index) => arms.weapon = index,
            Action::AutoFire => arms.auto_fire = !arms.auto_fire,
            _ => {}
        }
    }
}

fn aim(
    arms: Res<Arms>,
    hero: Single<(&Transform, &mut FaceTarget), With<Hero>>,
    enemies: Query<(Entity, &Transform), With<Enemy>>,
    blades: Query<(), With<Blade>>,
    world: SweptQuery,
    mut usual: Local<Option<Aim>>,
) {
    let (transform, mut face) = hero.into_inner();
    let here = WorldPos(transform.translation.xy());
    let walls = CastFilter::default().with_layers(WALLS);
    let nearest = enemies
        .iter()
        .map(|(enemy, transform)| (enemy, WorldPos(transform.translation.xy())))
        .filter(|&(_, there)| arms.auto_fire && world.line_of_sight(here, there, &walls))
        .min_by(|a, b| here.distance(a.1).total_cmp(&here.distance(b.1)))
        .map(|(enemy, _)| Aim::Entity(enemy));
    // The blade is the hero's child, so a turn would drag it off its swing.
    let forced = if blades.is_empty() { nearest } else { Some(Aim::Nothing) };
    // The usual target is for the preset or the panel to say, so it is only set aside.
    if forced.is_some() {
        usual.get_or_insert(face.target());
    }
    if let Some(target) = forced.or_else(|| usual.take()).filter(|&target| target != face.target()) {
        face.set_target(target);
    }
}

fn fire(
    mut commands: Commands,
    mut arms: ResMut<Arms>,
    hero: Single<(&Transform, &FaceTarget, &Facing), With<Hero>>,
    held: Res<Held>,
    rules: Res<Rules>,
    time: Res<Time>,
) {
    let (transform, face, facing) = *hero;
    let locked_on = matches!(face.target(), Aim::Entity(_)) && facing.is_on_target();
    arms.cooldown -= time.delta_secs();
    if arms.cooldown <= 0.0 && (held.fire || locked_on) {
        let gun = rules.weapons[arms.weapon];
        arms.cooldown = gun.interval;
        commands.trigger(Shoot {
            gun,
            from: WorldPos(transform.translation.xy()),
            toward: facing.direction(),
        });
    }
}
