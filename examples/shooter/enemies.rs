//! Chasers, walkers and turrets. One kind differs from another only in its preset and its rules.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    health::{Died, Health, Hurt},
    hero::Hero,
    kit::{Kind, Kit, PIXELS_PER_UNIT, WALLS, pathfinder},
    round::{GameSystems, Score},
    rules::{Gun, Rules},
    shots::Shoot,
};

pub fn plugin(app: &mut App) {
    app.init_resource::<WalkerSheet>()
        .add_systems(Update, (chase, bite, fire).in_set(GameSystems::Act))
        .add_observer(spawn_enemy)
        .add_observer(add_score);
}

#[derive(Event, Clone, Copy)]
pub struct SpawnEnemy {
    pub kind: Kind,
    pub position: Vec2,
}

#[derive(Component)]
pub struct Enemy {
    pub kind: Kind,
    /// For how long it has had the hero in its sights, since its last shot.
    aimed: f32,
}

/// One frame for each of eight directions, counter-clockwise from +X.
#[derive(Resource)]
struct WalkerSheet(Handle<TextureAtlasLayout>);

impl WalkerSheet {
    const FRAME: UVec2 = UVec2::new(144, 160);
}

impl FromWorld for WalkerSheet {
    fn from_world(world: &mut World) -> Self {
        Self(world.add_asset(TextureAtlasLayout::from_grid(Self::FRAME, 8, 1, None, None)))
    }
}

fn spawn_enemy(
    spawn: On<SpawnEnemy>,
    mut commands: Commands,
    hero: Single<Entity, With<Hero>>,
    kit: Kit,
    sheet: Res<WalkerSheet>,
    rules: Res<Rules>,
) {
    let (SpawnEnemy { kind, position }, hero) = (*spawn.event(), *hero);
    let Some(rules) = rules.enemies.get(&kind) else {
        return warn_once!("a wave has a {kind:?}, which is not among the rules' enemies");
    };
    let parts =
        (Enemy { kind, aimed: 0.0 }, Health::new(rules.health), kind.at(position), FaceTarget::entity(hero));
    let mut enemy = kit.spawn(&mut commands, kind, (parts, pathfinder()));
    if kind == Kind::Walker {
        let sprite = Sprite {
            texture_atlas: Some(sheet.0.clone().into()),
            custom_size: Some(WalkerSheet::FRAME.as_vec2() / PIXELS_PER_UNIT),
            ..kit.sprite(kind)
        };
        enemy.insert((sprite, FacingSprite::atlas(Directions::eight())));
    }
}

fn chase(
    mut enemies: Query<(&Enemy, &mut QuantizedMovement)>,
    hero: Single<Entity, With<Hero>>,
    rules: Res<Rules>,
) {
    for (enemy, mut movement) in &mut enemies {
        if movement.quarry().is_none()
            && let Some(distance) = rules.enemies.get(&enemy.kind).and_then(|rules| rules.chase_to)
        {
            movement.chase(*hero, distance);
        }
    }
}

fn bite(
    mut commands: Commands,
    hero: Single<(Entity, &Transform), With<Hero>>,
    enemies: Query<(&Enemy, &Transform)>,
    contacts: Res<Contacts>,
    rules: Res<Rules>,
) {
    let (hero, bitten) = *hero;
    for (enemy, biter) in enemies.iter_many(contacts.of(hero)) {
        if let Some(harm) = rules.enemies.get(&enemy.kind).and_then(|rules| rules.bite) {
            commands.trigger(Hurt {
                entity: hero,
                harm,
                toward: (bitten.translation - biter.translation).xy(),
            });
        }
    }
}

fn fire(
    mut commands: Commands,
    mut enemies: Query<(&mut Enemy, &Transform, &FaceTarget, &Facing)>,
    hero: Single<&Transform, With<Hero>>,
    world: SweptQuery,
    rules: Res<Rules>,
    time: Res<Time>,
) {
    let hero = WorldPos(hero.translation.xy());
    let walls = CastFilter::default().with_layers(WALLS);
    for (mut enemy, transform, face, facing) in &mut enemies {
        let Some(gun) = rules.enemies.get(&enemy.kind).and_then(|rules| rules.gun) else { continue };
        let from = WorldPos(transform.translation.xy());
        if from.distance(hero) > gun.speed * gun.life || !world.line_of_sight(from, hero, &walls) {
            continue;
        }
        enemy.aimed += time.delta_secs();
        if enemy.aimed >= gun.interval && facing.is_on_target() {
            enemy.aimed = 0.0;
            // A shot only meets the hero if it flies at the speed that the aim allowed for.
            let gun = Gun { speed: face.lead().unwrap_or(gun.speed), ..gun };
            commands.trigger(Shoot { gun, from, toward: facing.direction() });
        }
    }
}

fn add_score(died: On<Died>, enemies: Query<&Enemy>, rules: Res<Rules>, mut score: ResMut<Score>) {
    if let Some(rules) = enemies.get(died.entity).ok().and_then(|enemy| rules.enemies.get(&enemy.kind)) {
        score.0 = score.0.saturating_add(rules.score);
    }
}
