//! The system that turns each entity toward its target.

use core::f32::consts::PI;

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    Aim, FaceTarget, Facing, Upright,
    sight::{Seen, View},
    turn::{Art, MaxTurn, Sighting, rotated, rotation_between},
};
use crate::{
    geometry::direction_of,
    pointer::{self, WorldPointer},
    step::{
        column::{self, BATCH, Column},
        hierarchy::{BAD_POSE, Hierarchy, Space, WorldSpace},
        pose::{BAD_DIRECTION, unit},
        teleport::Teleport,
        threads,
        threads::OnMainThread,
        velocity::{Drift, SelfPropelled, Velocity},
        waiting::{Waiting, WaitingLists},
        warnings::Warnings,
    },
};

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Facer {
    pub entity: Entity,
    pub face: &'static FaceTarget,
    pub facing: &'static mut Facing,
    pub transform: &'static mut Transform,
    pub drawn: &'static GlobalTransform,
    velocity: Option<&'static Velocity>,
    propelled: Option<&'static SelfPropelled>,
    is_upright: Has<Upright>,
    has_parent: Has<ChildOf>,
}

#[derive(Clone, Copy)]
struct Step<'a> {
    view: View<'a>,
    /// A target that many may share, looked up once.
    favourite: Option<Seen>,
    is_paused: bool,
    max_turn: MaxTurn,
}

pub(super) fn face(
    (time, clock, _): (Res<Time>, Res<Time<Virtual>>, OnMainThread),
    pointer: Res<WorldPointer>,
    mut world: ParamSet<(Query<Facer>, Hierarchy)>,
    (velocities, teleports): (
        Query<(&Velocity, Option<&Drift>, Option<&SelfPropelled>)>,
        Query<(), Changed<Teleport>>,
    ),
    warnings: Warnings,
    (mut lists, mut last_target): (Local<WaitingLists<Seen>>, Local<Option<Entity>>),
) {
    let view = View {
        seconds: time.delta_secs(),
        cursor: pointer.position().map(|position| position.0),
        trail: pointer.trail(),
        teleported: &|entity| teleports.contains(entity),
        warnings: &warnings,
    };
    // The very first frame takes no time either, but what it draws should face the right way.
    let is_paused = time.delta().is_zero() && (pointer::is_paused(&clock) || !time.elapsed().is_zero());
    // What faces its own travel goes by how it walks, and what watches it by how it moves.
    let see_as = |hierarchy: &Hierarchy, entity, is_own: bool| {
        let carriers = hierarchy.lineage(entity).filter_map(|(entity, _)| {
            let (velocity, drift, propelled) = velocities.get(entity).ok()?;
            let drift = drift.filter(|drift| drift.is_finite()).map_or(Vec2::ZERO, |drift| drift.0);
            Some(if is_own { walked(velocity, propelled) } else { velocity.0 + drift })
        });
        Some(Seen { entity, position: hierarchy.position(entity)?, velocity: carriers.reduce(|a, b| a + b) })
    };
    let see = |hierarchy: &Hierarchy, entity| see_as(hierarchy, entity, false);

    // Most watchers share one target. Without a parent, no turn can move it, so it may be looked up first.
    let hierarchy = world.p1();
    let favourite = last_target.filter(|&target| hierarchy.lineage(target).count() == 1);
    let favourite = favourite.and_then(|target| see(&hierarchy, target));
    let mut step = Step { view, favourite, is_paused, max_turn: MaxTurn::NONE };

    step.turn_all(&mut world.p0(), lists.open());

    let hierarchy = world.p1();
    let Waiting { followers, children, .. } = lists.close(&hierarchy, |target| see(&hierarchy, target));
    if favourite.is_none() {
        *last_target = followers.last().map(|follower| follower.1);
    }
    let mut facers = world.p0();
    for (entity, _, seen) in followers.drain(..) {
        if let Ok(facer) = facers.get_mut(entity) {
            step.turn_root(facer, seen);
        }
    }

    for (_, entity) in children.drain(..) {
        let watched = match world.p0().get(entity).map(|facer| facer.face.target()) {
            Ok(Aim::Entity(target)) => target,
            _ => entity,
        };
        let hierarchy = world.p1();
        let (space, seen) = (hierarchy.parent_space(entity), see_as(&hierarchy, watched, watched == entity));
        match (space, world.p0().get_mut(entity)) {
            (Some(space), Ok(mut facer)) => {
                let sighting = step.view.sight(&mut facer, space, seen);
                step.turn(facer, space, sighting);
            }
            _ => warnings.once(entity, BAD_POSE),
        }
    }
}

#[inline(always)]
fn walked(velocity: &Velocity, propelled: Option<&SelfPropelled>) -> Vec2 {
    propelled.and_then(|propelled| propelled.faces).unwrap_or(velocity.0)
}

impl Step<'_> {
    /// Turns the entities that need not wait. There is a list for each thread.
    fn turn_all(mut self, facers: &mut Query<Facer>, lists: &mut [Waiting<Seen>]) {
        let Ok(tables) = facers.contiguous_iter_mut() else {
            return facers.iter_mut().for_each(|facer| self.turn_or_wait(facer, &mut lists[0]));
        };
        for FacerContiguousItem {
            entity,
            face,
            facing,
            transform,
            drawn,
            velocity,
            propelled,
            is_upright,
            has_parent,
        } in tables
        {
            let (mut facings, mut transforms) = (Column::new(facing), Column::new(transform));
            threads::share_between(
                &mut lists[..column::threads_for(entity.len())],
                facings.batches().zip(transforms.batches()).zip((0..).step_by(BATCH)),
                |waiting, ((mut facings, mut transforms), first)| {
                    let mut step = self;
                    for row in first..entity.len().min(first + BATCH) {
                        let facer = FacerItem {
                            entity: entity[row],
                            face: &face[row],
                            facing: facings.row(row - first),
                            transform: transforms.row(row - first),
                            drawn: &drawn[row],
                            velocity: velocity.map(|velocities| &velocities[row]),
                            propelled: propelled.map(|propelled| &propelled[row]),
                            is_upright,
                            has_parent,
                        };
                        step.turn_or_wait(facer, waiting);
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn turn_or_wait(&mut self, facer: FacerItem, waiting: &mut Waiting<Seen>) {
        let watched = match facer.face.target() {
            _ if facer.has_parent => return waiting.children.push((0, facer.entity)),
            Aim::Entity(target) => match self.favourite {
                Some(seen) if seen.entity == target => seen,
                _ => return waiting.followers.push((facer.entity, target, None)),
            },
            _ => Seen {
                entity: facer.entity,
                position: facer.transform.translation.xy(),
                velocity: facer.velocity.map(|velocity| walked(velocity, facer.propelled)),
            },
        };
        self.turn_root(facer, Some(watched));
    }

    #[inline(always)]
    fn turn_root(&mut self, mut facer: FacerItem, watched: Option<Seen>) {
        let sighting = self.view.sight(&mut facer, WorldSpace, watched);
        match sighting {
            Some(sighting) if self.turn_plainly(&mut facer, sighting) => {}
            _ => self.turn(facer, WorldSpace, sighting),
        }
    }

    /// [`Self::turn`] for most entities: flat, evenly scaled, and with no setting that bends the aim.
    #[inline(always)]
    fn turn_plainly(&mut self, facer: &mut FacerItem, sighting: Sighting) -> bool {
        let (face, Transform { rotation, scale, .. }) = (facer.face, *facer.transform);
        let (Sighting::Place { offset: aim, .. } | Sighting::Direction(aim)) = sighting;
        let (distance, max_turn) = (aim.length(), self.allowance(facer.entity, face));
        let is_plain = face.aims_straight()
            && face.has_sound_directions()
            && !facer.is_upright
            && rotation.x == 0.0
            && rotation.y == 0.0
            && (0.9999..1.0001).contains(&(rotation.z * rotation.z + rotation.w * rotation.w))
            && scale.x == scale.y
            && (f32::MIN_POSITIVE..f32::MAX).contains(&scale.x)
            && (1e-15..1e15).contains(&distance)
            && distance > face.dead_zone()
            && max_turn > 0.0;
        if !is_plain {
            return false;
        }
        let (art, goal) = (*face.art_facing, aim / distance);
        if max_turn == f32::INFINITY {
            facer.write(Some(rotation_between(art, aim, distance)), goal, true, None);
        } else {
            self.max_turn.set(max_turn);
            let (direction, on_target) = self.max_turn.toward(rotated(art, rotation), goal);
            facer.write(Some(rotation_between(art, direction, 1.0)), direction, on_target, None);
        }
        true
    }

    #[inline(never)]
    fn turn(&mut self, mut facer: FacerItem, space: impl Space, sighting: Option<Sighting>) {
        let (face, is_upright) = (facer.face, facer.is_upright);
        if !face.has_sound_directions() || facer.facing.direction.is_some_and(|it| !it.is_normalized()) {
            self.view.warnings.once(facer.entity, BAD_DIRECTION);
        }
        let Some(art) = Art::new(&facer.transform, face, is_upright) else {
            return self.view.warnings.once(facer.entity, BAD_POSE);
        };
        let mut index = facer.facing.index.filter(|_| face.snap().is_some());
        let aim = sighting.and_then(|sighting| art.aim(sighting, face, space, is_upright));
        let goal = aim.and_then(|aim| match face.snap() {
            Some(directions) => directions.snap_holding(aim, &mut index, face.hysteresis()),
            None => direction_of(aim),
        });

        let present = || match facer.facing.direction.filter(|_| is_upright).and_then(unit) {
            Some(direction) => *direction,
            None => space.direction_to_world(art.pointing(facer.transform.rotation)),
        };
        let max_turn = self.allowance(facer.entity, face);
        let (direction, on_target) = match (goal, face.arc().filter(|arc| arc.half_angle < PI)) {
            (None, _) => (present(), false),
            (Some(goal), None) if max_turn == f32::INFINITY => (*goal, true),
            (Some(goal), arc) => {
                self.max_turn.set(max_turn);
                match arc {
                    None => self.max_turn.toward(present(), *goal),
                    Some(arc) => {
                        let [from, to] =
                            [present(), *goal].map(|direction| space.direction_from_world(direction));
                        let (local, on_target) = self.max_turn.within(arc, from, to);
                        (space.direction_to_world(local), on_target)
                    }
                }
            }
        };
        if !direction.is_normalized() {
            return self.view.warnings.once(facer.entity, BAD_POSE);
        }

        let rotation = (goal.is_some() && max_turn > 0.0 && !is_upright)
            .then(|| art.rotation_toward(space.direction_from_world(direction)));
        facer.write(rotation, direction, on_target, index);
    }

    /// How many radians the entity may turn in this step.
    #[inline(always)]
    fn allowance(&self, entity: Entity, face: &FaceTarget) -> f32 {
        match face.turn_rate() {
            _ if self.is_paused => 0.0,
            None | Some(f32::INFINITY) => f32::INFINITY,
            Some(rate) if rate >= 0.0 => rate * self.view.seconds,
            Some(_) => {
                self.view.warnings.once(entity, "has a turn rate that is negative or NaN: it does not turn");
                0.0
            }
        }
    }
}

impl FacerItem<'_, '_> {
    /// Writes only what has changed.
    #[inline(always)]
    fn write(&mut self, rotation: Option<Quat>, direction: Vec2, on_target: bool, index: Option<u16>) {
        if let Some(rotation) = rotation.filter(|&rotation| rotation != self.transform.rotation) {
            self.transform.rotation = rotation;
        }
        let readout = (Some(Dir2::new_unchecked(direction)), on_target, index);
        if (self.facing.direction, self.facing.on_target, self.facing.index) != readout {
            let facing = &mut *self.facing;
            (facing.direction, facing.on_target, facing.index) = readout;
        }
    }
}
