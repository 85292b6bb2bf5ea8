//! Giving way.
//!
//! About ten times a second each walker looks round (`look`), settles whom it minds (`mind`, `manners`), and picks the
//! velocity that gets it farthest with the least bumping (`choose`). Those that give way are lent a light weight, so
//! that the one with the right of way can shoulder them aside where wishes are not enough.

mod choose;
mod decide;
mod group;
mod guide;
mod look;
mod manners;
mod mind;
mod places;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

pub use self::group::GroupOrder;
pub(super) use self::guide::guide;
use self::mind::Mind;
use crate::collision::SweptCollider;

/// Has a walker step round other movers before it meets them, whatever its order.
///
/// Put it on an entity with a [`QuantizedMovement`](crate::QuantizedMovement) and a [`SweptCollider`]. Crowds then get
/// through doors and past each other. One whose destination is taken stops as near as it can, and has
/// [`Arrived`](crate::Arrived). It gives a collider that has no [weight](SweptCollider::with_weight) one of 1.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[component(on_remove = return_weight, map_entities)]
pub struct Avoidance {
    look_ahead: f32,
    holds_ground: bool,
    mind: Mind,
}

impl Default for Avoidance {
    fn default() -> Self {
        Self { look_ahead: Self::LOOK_AHEAD, holds_ground: false, mind: Mind::default() }
    }
}

impl Avoidance {
    const LOOK_AHEAD: f32 = 0.4;

    /// How many seconds before a meeting it begins to veer. 0.4 unless said.
    #[must_use]
    pub fn with_look_ahead(self, seconds: f32) -> Self {
        Self { look_ahead: seconds, ..self }
    }

    /// While it is idle, it neither steps aside nor gives way to weight, as a guard or a shopkeeper would not.
    #[must_use]
    pub fn holding_ground(self) -> Self {
        Self { holds_ground: true, ..self }
    }

    /// See [`with_look_ahead`](Self::with_look_ahead).
    pub fn look_ahead(&self) -> f32 {
        self.look_ahead
    }

    /// A time that is not positive and finite gives a warning and counts as the default.
    pub fn set_look_ahead(&mut self, seconds: f32) {
        self.look_ahead = seconds;
    }

    /// See [`holding_ground`](Self::holding_ground).
    pub fn holds_ground(&self) -> bool {
        self.holds_ground
    }

    /// See [`holding_ground`](Self::holding_ground).
    pub fn set_holds_ground(&mut self, holds: bool) {
        self.holds_ground = holds;
    }

    /// The body that it is stepping round, waiting for or making room for.
    pub fn gives_way_to(&self) -> Option<Entity> {
        self.mind.gives_way_to
    }
}

impl bevy::ecs::entity::MapEntities for Avoidance {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.mind.gives_way_to.map_entities(mapper);
    }
}

fn return_weight(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    SweptCollider::return_weight(&mut world, entity);
}
