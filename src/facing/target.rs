//! The facing component, and its settings.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::Facing;
use crate::{
    geometry::{Directions, HYSTERESIS},
    step::{
        pose::unit,
        space::{LocalPos, WorldPos},
    },
};

/// What a [`FaceTarget`] faces.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// Nothing: the entity keeps its facing.
    #[default]
    Nothing,
    /// The [`WorldPointer`](crate::WorldPointer).
    Cursor,
    /// A place in the world.
    Point(WorldPos),
    /// Another entity.
    Entity(Entity),
    /// The way that the entity is going.
    Travel,
    /// A direction in the world, of any length.
    Direction(Vec2),
}

impl MapEntities for Aim {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Entity(entity) = self {
            *entity = mapper.get_mapped(*entity);
        }
    }
}

/// The directions that a turret may face, in the space of its hull.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TurnArc {
    /// The middle of the arc, in the parent's space; without a parent, in the world.
    pub center: Dir2,
    /// How far it reaches to either side, in radians. π or more is no limit.
    pub half_angle: f32,
}

impl TurnArc {
    /// The arc that reaches `half_angle` radians to either side of `center`.
    pub fn new(center: Dir2, half_angle: f32) -> Self {
        Self { center, half_angle }
    }
}

/// Turns an entity toward a target, and reports on it in [`Facing`].
///
/// With no direction to be had, as when the target is on the pivot or gone, the entity keeps the facing it has.
#[derive(Component, MapEntities, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform, Facing)]
pub struct FaceTarget {
    #[entities]
    target: Aim,
    pub(super) art_facing: Dir2,
    pivot: LocalPos,
    turn_rate: Option<f32>,
    dead_zone: f32,
    snap: Option<Directions>,
    hysteresis: f32,
    arc: Option<TurnArc>,
    lead: Option<f32>,
}

impl Default for FaceTarget {
    /// Faces nothing until it is given a target.
    fn default() -> Self {
        Self::new(Aim::Nothing)
    }
}

impl FaceTarget {
    /// Faces the target at once, with art that points along +X.
    pub fn new(target: Aim) -> Self {
        Self {
            target,
            art_facing: Dir2::X,
            pivot: LocalPos::default(),
            turn_rate: None,
            dead_zone: 0.0,
            snap: None,
            hysteresis: HYSTERESIS,
            arc: None,
            lead: None,
        }
    }

    /// Faces the mouse or the finger.
    pub fn cursor() -> Self {
        Self::new(Aim::Cursor)
    }

    /// Faces a place in the world.
    pub fn point(point: WorldPos) -> Self {
        Self::new(Aim::Point(point))
    }

    /// Faces another entity.
    pub fn entity(entity: Entity) -> Self {
        Self::new(Aim::Entity(entity))
    }

    /// Faces the way that it is going, by its own and its ancestors' `Velocity`; with none, by how it has moved.
    pub fn travel() -> Self {
        Self::new(Aim::Travel)
    }

    /// Faces a direction in the world, such as the right stick's.
    pub fn direction(direction: impl Into<Vec2>) -> Self {
        Self::new(Aim::Direction(direction.into()))
    }

    /// Where the unrotated art points. +X unless said.
    #[must_use]
    pub fn with_art_facing(mut self, direction: Dir2) -> Self {
        self.set_art_facing(direction);
        self
    }

    /// Aims from this point of the art, such as a gun held to one side: the line from it meets the target.
    ///
    /// The entity still turns about its origin. To hinge a sprite off its centre, give it an `Anchor`.
    #[must_use]
    pub fn with_pivot(mut self, pivot: LocalPos) -> Self {
        self.set_pivot(pivot);
        self
    }

    /// Turns the short way, no faster than this. Without it, turning is instant.
    #[must_use]
    pub fn with_turn_rate(mut self, radians_per_second: f32) -> Self {
        self.set_turn_rate(Some(radians_per_second));
        self
    }

    /// Ignores a target that is no farther than this. For travel it is a speed, and for a direction a length.
    #[must_use]
    pub fn with_dead_zone(mut self, distance: f32) -> Self {
        self.set_dead_zone(distance);
        self
    }

    /// Faces the one of these directions, in the world, that the target's snaps to.
    #[must_use]
    pub fn snapped_to(mut self, directions: Directions) -> Self {
        self.set_snap(Some(directions));
        self
    }

    /// How far past the border of a sector the target must go to change a snap or a frame. 0.1 radians unless said.
    #[must_use]
    pub fn with_hysteresis(mut self, radians: f32) -> Self {
        self.set_hysteresis(radians);
        self
    }

    /// Stays within `half_angle` radians of `center`, which is in the parent's space, and never turns through the rest.
    #[must_use]
    pub fn with_arc(mut self, center: Dir2, half_angle: f32) -> Self {
        self.set_arc(Some(TurnArc { center, half_angle }));
        self
    }

    /// Faces where a shot of this speed, fired from the pivot, will meet a target entity that keeps its velocity.
    ///
    /// A target that cannot be caught is faced directly.
    #[must_use]
    pub fn leading(mut self, projectile_speed: f32) -> Self {
        self.set_lead(Some(projectile_speed));
        self
    }

    /// What it faces.
    pub fn target(&self) -> Aim {
        self.target
    }

    /// Changes the target, and keeps the settings.
    pub fn set_target(&mut self, target: Aim) {
        self.target = target;
    }

    /// See [`with_art_facing`](Self::with_art_facing).
    pub fn art_facing(&self) -> Dir2 {
        unit(self.art_facing).unwrap_or(Dir2::X)
    }

    /// See [`with_art_facing`](Self::with_art_facing).
    pub fn set_art_facing(&mut self, direction: Dir2) {
        self.art_facing = direction;
    }

    /// See [`with_pivot`](Self::with_pivot).
    pub fn pivot(&self) -> LocalPos {
        self.pivot
    }

    /// See [`with_pivot`](Self::with_pivot).
    pub fn set_pivot(&mut self, pivot: LocalPos) {
        self.pivot = pivot;
    }

    /// See [`with_turn_rate`](Self::with_turn_rate).
    pub fn turn_rate(&self) -> Option<f32> {
        self.turn_rate
    }

    /// `None` is instant. A rate that is negative or NaN gives a warning and counts as zero.
    pub fn set_turn_rate(&mut self, radians_per_second: Option<f32>) {
        self.turn_rate = radians_per_second;
    }

    /// See [`with_dead_zone`](Self::with_dead_zone).
    pub fn dead_zone(&self) -> f32 {
        self.dead_zone
    }

    /// See [`with_dead_zone`](Self::with_dead_zone).
    pub fn set_dead_zone(&mut self, distance: f32) {
        self.dead_zone = distance;
    }

    /// See [`snapped_to`](Self::snapped_to).
    pub fn snap(&self) -> Option<&Directions> {
        self.snap.as_ref()
    }

    /// See [`snapped_to`](Self::snapped_to).
    pub fn set_snap(&mut self, directions: Option<Directions>) {
        self.snap = directions;
    }

    /// See [`with_hysteresis`](Self::with_hysteresis).
    pub fn hysteresis(&self) -> f32 {
        self.hysteresis
    }

    /// See [`with_hysteresis`](Self::with_hysteresis).
    pub fn set_hysteresis(&mut self, radians: f32) {
        self.hysteresis = radians;
    }

    /// See [`with_arc`](Self::with_arc).
    pub fn arc(&self) -> Option<TurnArc> {
        self.arc.and_then(|arc| Some(TurnArc { center: unit(arc.center)?, ..arc }))
    }

    /// See [`with_arc`](Self::with_arc).
    pub fn set_arc(&mut self, arc: Option<TurnArc>) {
        self.arc = arc;
    }

    /// The projectile speed of [`leading`](Self::leading).
    pub fn lead(&self) -> Option<f32> {
        self.lead
    }

    /// `None` faces the target directly. So does a speed that is not positive.
    pub fn set_lead(&mut self, projectile_speed: Option<f32>) {
        self.lead = projectile_speed;
    }

    /// Whether each of its directions has a length of 1.
    #[inline]
    pub(super) fn has_sound_directions(&self) -> bool {
        self.art_facing.is_normalized() && self.arc.is_none_or(|arc| arc.center.is_normalized())
    }

    /// Whether it faces the target's own bearing, from its origin.
    #[inline]
    pub(super) fn aims_straight(&self) -> bool {
        self.snap.is_none() && self.arc.is_none() && self.lead.is_none() && self.pivot.0 == Vec2::ZERO
    }
}
