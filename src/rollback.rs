//! What a netcode crate must save and restore, so that a step plays out again to the bit.
//!
//! Implement [`Registrar`] for that crate, and call [`register`].

use bevy::{
    ecs::{component::Mutable, entity::MapEntities},
    prelude::*,
};

use crate::{
    Avoidance, ClickToMove, Contacts, Drift, FaceTarget, Facing, Pathfinder, QuantizedMovement,
    SweptCollider, SweptFrom, SweptState, Teleport, Travel, Upright, Velocity, Zone,
};

/// Is told each type that a snapshot must hold. A snapshot of a value is its clone.
pub trait Registrar {
    /// A component that names no entity.
    fn component<C: Component<Mutability = Mutable> + Clone>(&mut self);

    /// A component whose entities must be mapped if a rollback spawns them again.
    fn mapped_component<C: Component<Mutability = Mutable> + Clone + MapEntities>(&mut self);

    /// A resource whose entities must be mapped if a rollback spawns them again.
    fn mapped_resource<R: Resource<Mutability = Mutable> + Clone + MapEntities>(&mut self);
}

/// Names everything that the step carries from one run to the next, `Transform` included.
///
/// The netcode crate itself restores which entities exist, and their parents.
pub fn register(registrar: &mut impl Registrar) {
    registrar.component::<Transform>();
    registrar.component::<Velocity>();
    registrar.component::<Drift>();
    registrar.component::<Travel>();
    registrar.component::<Teleport>();

    registrar.mapped_component::<FaceTarget>();
    registrar.mapped_component::<Facing>();
    registrar.component::<Upright>();
    #[cfg(feature = "sprite")]
    registrar.component::<crate::FacingSprite>();

    registrar.mapped_component::<QuantizedMovement>();
    registrar.component::<ClickToMove>();
    registrar.component::<Pathfinder>();
    registrar.mapped_component::<Avoidance>();

    registrar.mapped_component::<SweptCollider>();
    registrar.component::<SweptState>();
    registrar.component::<SweptFrom>();
    registrar.component::<Zone>();
    registrar.mapped_resource::<Contacts>();
}

/// A system that has [`SweptQuery`](crate::SweptQuery) and [`RouteQuery`](crate::RouteQuery) see what has been restored.
///
/// The step does this as it begins. If systems of yours ask them before that, run this first, in every step.
pub fn catch_up(world: &mut World) {
    crate::collision::catch_up(world);
}
