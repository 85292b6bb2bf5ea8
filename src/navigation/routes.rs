//! Routes round walls, straight from the colliders.

mod follow;
mod maps;
mod query;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

pub use self::query::{Route, RouteQuery};
pub(super) use self::{
    follow::{guide, review},
    maps::Maps,
};
use crate::{collision::Layers, movement::QuantizedMovement};

/// Takes a walker round walls: clicks, `go_to`, `queue`, `follow_path` and `chase` all find their way.
///
/// Put it on an entity with a [`QuantizedMovement`] and a [`SweptCollider`](crate::SweptCollider). There is nothing to
/// bake. A place that cannot be reached leads to the nearest that can, and there to a [`Blocked`](crate::Blocked).
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[component(on_remove = forget_route)]
pub struct Pathfinder {
    avoids: Layers,
    plan: Plan,
}

/// What a walker's detour rests on.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
struct Plan {
    /// A digest of the body and its layers.
    body: u32,
    /// The angle that it stood at, as its X axis up to the sign.
    axis: Option<Vec2>,
    /// Whether it has been seen to turn.
    turns: bool,
    /// Where the goal was in the last step.
    goal: Vec2,
    /// How much of the way was left after the next corner, when there were so many corners.
    left: f32,
    corners: u32,
    /// For how many steps it has been due to be planned again.
    overdue: Option<u32>,
    /// Seconds until a walker that strays is next shown the way back.
    rest: f32,
}

impl Default for Pathfinder {
    fn default() -> Self {
        Self { avoids: Layers::NONE, plan: Plan::default() }
    }
}

impl Pathfinder {
    /// Also goes round the members of these layers that would not block it, such as a sensor that is lava, and round
    /// those that are pushers while they stand still, such as a door with a `Velocity`.
    #[must_use]
    pub fn avoiding(self, layers: impl Into<Layers>) -> Self {
        Self { avoids: layers.into(), ..self }
    }

    /// See [`avoiding`](Self::avoiding).
    pub fn avoids(&self) -> Layers {
        self.avoids
    }

    /// See [`avoiding`](Self::avoiding).
    pub fn set_avoids(&mut self, layers: impl Into<Layers>) {
        self.avoids = layers.into();
    }
}

fn forget_route(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut movement) = world.get_mut::<QuantizedMovement>(entity) {
        movement.detour.clear();
    }
}
