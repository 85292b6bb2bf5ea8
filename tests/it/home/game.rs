//! A small game that does all that a rollback could get wrong. The sync test in `netcode/` plays it too.

use std::hash::{DefaultHasher, Hash, Hasher};

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_topdown::{prelude::*, rollback};

const WALLS: Layers = Layers::bit(0);
const WALKERS: Layers = Layers::bit(1);
const SHOTS: Layers = Layers::bit(2);
const ITEMS: Layers = Layers::bit(3);

/// What an entity is, and a number that is the same in every run.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(pub Kind, pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Wall,
    Crate,
    Gate,
    Hinge,
    Leaf,
    Pool,
    Hero,
    Enemy,
    Shot,
    Item,
}

/// The game's own state.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Score {
    pub step: u32,
    pub spawned: u32,
    /// A hash of every hit and parting, in order.
    pub history: u64,
    pub shots_landed: u32,
    pub crates_broken: u32,
    pub gate_swings: u32,
    pub pickups: u32,
    pub bathers: u32,
    pub sightings: u32,
}

/// The player's input for this step.
#[derive(Resource, Default)]
pub struct Stick(pub u8);

/// How the netcode wants an entity despawned.
#[derive(Resource)]
pub struct Despawn(pub fn(&mut EntityCommands));

/// The systems that must have the [`Stick`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct GameSystems;

/// If `looks_around`, the game asks queries before the step.
pub fn add_to(app: &mut App, schedule: impl ScheduleLabel, looks_around: bool) {
    let queries = (rollback::catch_up, look_around).chain().run_if(move || looks_around);
    let before = (queries, command, work_the_level).chain().in_set(GameSystems).before(TopDownSystems::Step);
    app.init_resource::<Score>()
        .init_resource::<Stick>()
        .add_systems(schedule, (before, fire.after(TopDownSystems::Step)))
        .add_observer(on_hit)
        .add_observer(|parted: On<Parted>, tags: Query<&Tag>, mut score: ResMut<Score>| {
            score.history = hash((score.history, tags.get(parted.entity).ok(), parted.time.to_bits()));
        })
        .add_observer(|_: On<ZoneEntered>, mut score: ResMut<Score>| score.bathers += 1);
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn bits(transform: &Transform) -> [u32; 4] {
    // Adding zero takes the sign off a zero.
    [transform.translation.x, transform.translation.y, transform.rotation.z, transform.rotation.w]
        .map(|number| (number + 0.0).to_bits())
}

impl Score {
    fn tag(&mut self, kind: Kind, x: f32, y: f32) -> (Tag, Transform) {
        self.spawned += 1;
        (Tag(kind, self.spawned), Transform::from_xyz(x, y, 0.0))
    }
}

fn block(width: f32, height: f32) -> SweptCollider {
    SweptCollider::new(Shape::rectangle(width, height)).with_layers(WALLS, WALKERS | SHOTS)
}

fn walker(radius: f32, speed: f32) -> impl Bundle {
    let collider = SweptCollider::new(Shape::circle(radius)).with_layers(WALKERS, Layers::ALL);
    (collider, QuantizedMovement::new(Directions::eight(), speed), Travel::default())
}

/// Two rooms. A gate, a row of crates and a swinging door lie between them.
pub fn spawn_level(mut commands: Commands, mut score: ResMut<Score>) {
    let rim = [(-160.0, -110.0), (160.0, -110.0), (160.0, 110.0), (-160.0, 110.0), (-160.0, -110.0)];
    let rim =
        SweptCollider::new(Shape::polyline(rim.map(Vec2::from)).unwrap()).with_layers(WALLS, WALKERS | SHOTS);
    commands.spawn((score.tag(Kind::Wall, 0.0, 0.0), rim));
    commands.spawn((score.tag(Kind::Wall, 0.0, 45.0), block(10.0, 50.0)));
    commands.spawn((score.tag(Kind::Gate, 0.0, 0.0), block(10.0, 40.0)));
    for y in [-30.0, -50.0, -70.0] {
        commands.spawn((score.tag(Kind::Crate, 0.0, y), block(20.0, 20.0)));
    }
    let hinge = commands.spawn(score.tag(Kind::Hinge, 0.0, 72.0)).id();
    let (tag, leaf) = score.tag(Kind::Leaf, 0.0, 18.0);
    commands.spawn((tag, leaf.with_scale(Vec3::new(1.3, 0.7, 1.0)), block(4.0, 44.0), ChildOf(hinge)));
    commands.spawn((score.tag(Kind::Pool, 50.0, 0.0), block(30.0, 180.0).sensor(), Zone));

    let hero =
        commands.spawn((score.tag(Kind::Hero, -70.0, 0.0), walker(8.0, 150.0), FaceTarget::travel())).id();
    for index in 0..8 {
        let (x, y) = (75.0 + 18.0 * (index % 4) as f32, 24.0 * (index / 4) as f32);
        let face = FaceTarget::entity(hero).with_turn_rate(5.0).leading(300.0);
        let navigation = (Pathfinder::default(), Avoidance::default());
        commands.spawn((score.tag(Kind::Enemy, x, y), walker(7.0, 110.0), face, navigation));
        let item = SweptCollider::new(Shape::rectangle(8.0, 4.0)).with_layers(ITEMS, WALKERS).sensor();
        commands.spawn((score.tag(Kind::Item, x - 170.0, 2.0 * y - 24.0), item));
    }
}

fn look_around(
    colliders: SweptQuery,
    mut routes: RouteQuery,
    walkers: Query<(&Tag, &Transform, &SweptCollider)>,
    mut score: ResMut<Score>,
) {
    for (tag, transform, body) in walkers.iter().filter(|(tag, ..)| tag.0 == Kind::Hero) {
        let (from, to) = (WorldPos(transform.translation.xy()), WorldPos::new(120.0, -20.0));
        let seen = colliders.cast_ray_all(from, Dir2::X, 300.0, &CastFilter::default());
        let distances: Vec<_> = seen.iter().map(|hit| hit.distance.to_bits()).collect();
        let way = (score.step.is_multiple_of(4))
            .then(|| routes.find(body, &Directions::eight(), from, to).length());
        score.history = hash((score.history, tag, distances, way.map(f32::to_bits)));
        score.sightings += seen.len() as u32;
    }
}

fn command(stick: Res<Stick>, mut walkers: Query<(Entity, &Tag, &mut QuantizedMovement)>, score: Res<Score>) {
    let Some((hero, ..)) = walkers.iter().find(|(_, tag, _)| tag.0 == Kind::Hero) else { return };
    for (_, &Tag(kind, number), mut movement) in &mut walkers {
        match kind {
            Kind::Hero => movement.steer(*Dir2::ALL_NEIGHBORS[usize::from(stick.0 % 8)]),
            _ if (score.step + number) % 40 != 12 && score.step != 0 => {}
            _ if number.is_multiple_of(4) => {
                movement.go_to(WorldPos::new(-120.0, 20.0 * f32::from(stick.0 % 4)))
            }
            _ => movement.chase(hero, 24.0),
        }
    }
}

/// Swings the door, swings the gate when the player says so, and splits the shots that are in flight.
fn work_the_level(
    (stick, despawn): (Res<Stick>, Res<Despawn>),
    mut things: Query<(Entity, &Tag, &mut Transform, Option<&mut SweptCollider>)>,
    (mut commands, mut score): (Commands, ResMut<Score>),
) {
    let mut things: Vec<_> = things.iter_mut().collect();
    things.sort_by_key(|thing| *thing.1);
    for (entity, &Tag(kind, number), mut transform, collider) in things {
        match (kind, collider) {
            (Kind::Hinge, _) if score.step % 30 < 8 => transform.rotate_z(0.1),
            (Kind::Gate, Some(mut gate)) if stick.0 == 255 => swing(&mut gate, &mut score),
            (Kind::Item, _) if (score.step + number).is_multiple_of(50) => {
                let place = Transform::from_xyz(-40.0 - 3.0 * number as f32, 0.0, 0.0);
                commands.entity(entity).remove::<ChildOf>().insert((place, Teleport));
            }
            (Kind::Shot, _) if stick.0 % 32 == 9 && number.is_multiple_of(2) => {
                let Vec3 { x, y, .. } = transform.translation;
                let mut shot = commands.entity(entity);
                shot.clone_and_spawn_with_opt_in(|clone| {
                    clone.allow::<(SweptCollider, SweptState, Velocity)>();
                })
                .insert(score.tag(Kind::Shot, x, y + 3.0));
                despawn.0(&mut shot);
            }
            _ => {}
        }
    }
}

fn swing(gate: &mut SweptCollider, score: &mut Score) {
    gate.set_passes(if gate.is_sensor() { Layers::NONE } else { Layers::ALL });
    score.gate_swings += 1;
}

/// It runs after the step, so a snapshot holds shots that have yet to be swept.
fn fire(
    stick: Res<Stick>,
    walkers: Query<(Entity, &Tag, &Transform)>,
    mut commands: Commands,
    mut score: ResMut<Score>,
) {
    score.step += 1;
    for (hero, _, transform) in walkers.iter().filter(|(_, tag, _)| tag.0 == Kind::Hero) {
        for spread in [-0.3, 0.0].into_iter().filter(|_| stick.0.is_multiple_of(3)) {
            let shot = SweptCollider::new(Shape::circle(1.5))
                .with_layers(SHOTS, WALLS | WALKERS)
                .with_response(Response::Bounce(1.0))
                .with_hit_limit(2)
                .ignoring(hero);
            let velocity = Rot2::radians(spread + 0.004 * f32::from(stick.0) - 0.6) * Vec2::X * 1500.0;
            let Vec3 { x, y, .. } = transform.translation;
            commands.spawn((score.tag(Kind::Shot, x, y), shot, Velocity(velocity)));
        }
    }
}

fn on_hit(
    hit: On<Hit>,
    (tags, mut gates, mut walkers): (Query<&Tag>, Query<&mut SweptCollider>, Query<&mut QuantizedMovement>),
    (mut commands, despawn, mut score): (Commands, Res<Despawn>, ResMut<Score>),
) {
    let [own, other] = [hit.entity, hit.other].map(|entity| tags.get(entity).ok().copied());
    score.history = hash((score.history, own, other, hit.time.to_bits(), hit.normal.x.to_bits()));
    let (Some(Tag(own, _)), Some(Tag(other, number))) = (own, other) else { return };
    match (own, other) {
        (Kind::Shot, _) if hit.is_last => despawn.0(&mut commands.entity(hit.entity)),
        (Kind::Crate, Kind::Shot) if number.is_multiple_of(3) => {
            despawn.0(&mut commands.entity(hit.entity));
            score.crates_broken += 1;
        }
        (Kind::Gate, Kind::Shot) if number.is_multiple_of(2) => {
            swing(&mut gates.get_mut(hit.entity).unwrap(), &mut score)
        }
        (Kind::Enemy, Kind::Shot) => {
            walkers.get_mut(hit.entity).unwrap().knock_back(hit.normal * 80.0, 0.15);
            score.shots_landed += 1;
        }
        (Kind::Item, Kind::Hero) => {
            commands.entity(hit.entity).insert((ChildOf(hit.other), Transform::from_xyz(12.0, 0.0, 0.0)));
            score.pickups += 1;
        }
        _ => {}
    }
}
