//! The system that finds each entity's target and turns it.

use core::f32::consts::PI;

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    Aim, FaceTarget, Facing, Upright,
    readout::Memory,
    turn::{Art, MaxTurn, Sighting},
};
use crate::{
    cursor::{self, WorldPointer},
    geometry::direction_of,
    hierarchy::{BAD_POSE, Hierarchy, Space, WorldSpace},
    velocity::Velocity,
    warnings::Warnings,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Facer {
    entity: Entity,
    face: &'static FaceTarget,
    facing: &'static mut Facing,
    transform: &'static mut Transform,
    drawn: &'static GlobalTransform,
    velocity: Option<&'static Velocity>,
    is_upright: Has<Upright>,
    has_parent: Has<ChildOf>,
}

/// Where an entity is in the world, and the sum of its own and its ancestors' velocities if any has one.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    entity: Entity,
    position: Vec2,
    velocity: Option<Vec2>,
}

/// Entities that depend on where another is, and so wait for the rest.
#[derive(Default)]
pub(super) struct Waiting {
    /// Each entity without a parent that faces another, that other, and where it is.
    watchers: Vec<(Entity, Entity, Option<Seen>)>,
    children: Vec<(usize, Entity)>,
}

struct Step<'a> {
    seconds: f32,
    is_paused: bool,
    cursor: Option<Vec2>,
    trail: Option<Vec2>,
    max_turn: MaxTurn,
    warnings: &'a Warnings<'a>,
}

pub(super) fn face(
    (time, clock): (Res<Time>, Res<Time<Virtual>>),
    pointer: Res<WorldPointer>,
    mut world: ParamSet<(Query<Facer>, Hierarchy)>,
    velocities: Query<&Velocity>,
    warnings: Warnings,
    mut waiting: Local<Waiting>,
) {
    let mut step = Step {
        seconds: time.delta_secs(),
        // The very first frame takes no time either, but what it draws should face the right way.
        is_paused: time.delta().is_zero() && (cursor::is_paused(&clock) || !time.elapsed().is_zero()),
        cursor: pointer.position().map(|position| position.0),
        trail: pointer.trail(),
        max_turn: MaxTurn::NONE,
        warnings: &warnings,
    };
    let see = |hierarchy: &Hierarchy, entity| {
        let carriers =
            hierarchy.lineage(entity).filter_map(|(entity, _)| Some(velocities.get(entity).ok()?.0));
        Some(Seen { entity, position: hierarchy.position(entity)?, velocity: carriers.reduce(|a, b| a + b) })
    };
    let Waiting { watchers, children } = &mut *waiting;

    world.p0().iter_mut().for_each(|facer| match facer.face.target() {
        _ if facer.has_parent => children.push((0, facer.entity)),
        Aim::Entity(target) => watchers.push((facer.entity, target, None)),
        _ => {
            let position = facer.transform.translation.xy();
            let itself =
                Seen { entity: facer.entity, position, velocity: facer.velocity.map(|velocity| velocity.0) };
            step.turn(facer, WorldSpace, Some(itself));
        }
    });

    let hierarchy = world.p1();
    for crowd in watchers.chunk_by_mut(|a, b| a.1 == b.1) {
        let seen = see(&hierarchy, crowd[0].1);
        crowd.iter_mut().for_each(|watcher| watcher.2 = seen);
    }
    hierarchy.sort_by_depth(children);
    let mut facers = world.p0();
    for (entity, _, seen) in watchers.drain(..) {
        if let Ok(facer) = facers.get_mut(entity) {
            step.turn(facer, WorldSpace, seen);
        }
    }

    for (_, entity) in children.drain(..) {
        let watched = match world.p0().get(entity).map(|facer| facer.face.target()) {
            Ok(Aim::Entity(target)) => target,
            _ => entity,
        };
        let hierarchy = world.p1();
        let (space, seen) = (hierarchy.parent_space(entity), see(&hierarchy, watched));
        match (space, world.p0().get_mut(entity)) {
            (Some(space), Ok(facer)) => step.turn(facer, space, seen),
            _ => warnings.once(entity, BAD_POSE),
        }
    }
}

impl Step<'_> {
    /// `watched` is the target if that is an entity, and otherwise the entity itself.
    #[inline]
    fn turn(&mut self, mut facer: FacerItem, space: impl Space, watched: Option<Seen>) {
        let (face, is_upright) = (facer.face, facer.is_upright);
        let Some(art) = Art::new(&facer.transform, face, is_upright) else {
            return self.warnings.once(facer.entity, BAD_POSE);
        };
        let sighting = self.sight(&mut facer, space, watched);
        let mut index = facer.facing.index.filter(|_| face.snap().is_some());
        let aim = sighting.and_then(|sighting| art.aim(sighting, face, space, is_upright));
        let goal = aim.and_then(|aim| match face.snap() {
            Some(directions) => directions.snap_holding(aim, &mut index, face.hysteresis()),
            None => direction_of(aim),
        });

        let present = || match facer.facing.direction.filter(|_| is_upright) {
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
            return self.warnings.once(facer.entity, BAD_POSE);
        }

        if goal.is_some() && max_turn > 0.0 && !is_upright {
            let rotation = art.rotation_toward(space.direction_from_world(direction));
            facer.transform.map_unchanged(|transform| &mut transform.rotation).set_if_neq(rotation);
        }
        let readout = (Some(Dir2::new_unchecked(direction)), on_target, index);
        if (facer.facing.direction, facer.facing.on_target, facer.facing.index) != readout {
            let facing = &mut *facer.facing;
            (facing.direction, facing.on_target, facing.index) = readout;
        }
    }

    /// How many radians the entity may turn in this step.
    #[inline]
    fn allowance(&self, entity: Entity, face: &FaceTarget) -> f32 {
        match face.turn_rate() {
            _ if self.is_paused => 0.0,
            None | Some(f32::INFINITY) => f32::INFINITY,
            Some(rate) if rate >= 0.0 => rate * self.seconds,
            Some(_) => {
                self.warnings.once(entity, "has a turn rate that is negative or NaN: it does not turn");
                0.0
            }
        }
    }

    #[inline]
    fn sight(&self, facer: &mut FacerItem, space: impl Space, watched: Option<Seen>) -> Option<Sighting> {
        let origin = space.point_to_world(facer.transform.translation.xy());
        let place = |offset| Sighting::Place { offset, velocity: Vec2::ZERO };
        let memory = &mut facer.facing.bypass_change_detection().memory;
        let last = core::mem::take(memory);
        let mut velocity_of = |seen: Seen| {
            seen.velocity.unwrap_or_else(|| {
                *memory = Memory::Position(seen.entity, seen.position);
                match last {
                    Memory::Position(entity, from) if entity == seen.entity && self.seconds > 0.0 => {
                        (seen.position - from) / self.seconds
                    }
                    _ => Vec2::ZERO,
                }
            })
        };
        match facer.face.target() {
            Aim::Nothing => None,
            Aim::Point(point) if point.0.is_finite() => Some(place(point.0 - origin)),
            Aim::Direction(direction) if direction.is_finite() => Some(Sighting::Direction(direction)),
            Aim::Point(_) | Aim::Direction(_) => {
                self.warnings.once(facer.entity, "has a target that is not finite: it keeps its facing");
                None
            }
            Aim::Travel => Some(Sighting::Direction(velocity_of(watched?))),
            Aim::Entity(_) => watched
                .map(|seen| Sighting::Place { offset: seen.position - origin, velocity: velocity_of(seen) }),
            Aim::Cursor => {
                let drawn = facer.drawn.translation().xy();
                *memory = self.trail.map_or(Memory::Nothing, |trail| last.view(drawn, trail));
                // The view has yet to catch up with this step's move. Aiming from the new place would lag by that
                // move, and shake as the frame time varies.
                let is_followed = matches!(memory, Memory::View { follows: true, .. });
                Some(place(self.cursor? - if is_followed { drawn } else { origin }))
            }
        }
    }
}

impl Memory {
    /// The view follows an entity if it last moved, after the step, about as the entity did.
    fn view(self, drawn: Vec2, trail: Vec2) -> Self {
        let follows = match self {
            Self::View { drawn: was_drawn, trail: old_trail, follows } => {
                let (moved, view_moved) = (drawn - was_drawn, trail - old_trail);
                let is_at_rest = moved == Vec2::ZERO && view_moved == Vec2::ZERO;
                if is_at_rest { follows } else { view_moved.distance(moved) < moved.length() / 2.0 }
            }
            _ => false,
        };
        Self::View { drawn, trail, follows }
    }
}
