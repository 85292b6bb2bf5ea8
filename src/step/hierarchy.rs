//! Where entities are in the world during a step, for facing, movement and the pointer.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine2,
    prelude::*,
};

use crate::step::pose;

/// The fault of an entity that cannot be placed in the world.
pub(crate) const BAD_POSE: &str = "has a pose that is not finite, or a scale of zero: it stays as it is";

/// Reads transforms through their ancestors. One that is disabled still places its children.
#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    nodes: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>,
    enabled: Query<'w, 's, ()>,
}

impl Hierarchy<'_, '_> {
    /// An entity and then its ancestors.
    pub(crate) fn lineage(&self, entity: Entity) -> impl Iterator<Item = (Entity, Transform)> {
        pose::lineage(entity, |entity| self.node(entity))
    }

    /// `None` if the entity is gone, disabled or nowhere.
    pub(crate) fn position(&self, entity: Entity) -> Option<Vec2> {
        let (transform, parent) = self.node(entity).filter(|_| self.enabled.contains(entity))?;
        let local = transform.translation.xy();
        let position = parent.map_or(local, |parent| self.world_from(parent).transform_point2(local));
        position.is_finite().then_some(position)
    }

    /// The space that an entity's `Transform` is in. `None` if an ancestor is flattened or not finite.
    pub(crate) fn parent_space(&self, entity: Entity) -> Option<ParentSpace> {
        let Some(parent) = self.node(entity)?.1 else { return Some(ParentSpace::WORLD) };
        let to_world = self.world_from(parent);
        let determinant = to_world.matrix2.determinant();
        (determinant.is_normal() && to_world.is_finite())
            .then(|| ParentSpace { to_world, from_world: to_world.matrix2.inverse() })
    }

    /// The map from an entity's own space to the world's.
    pub(crate) fn world_from(&self, entity: Entity) -> Affine2 {
        pose::world_from_local(entity, |entity| self.node(entity))
    }

    fn node(&self, entity: Entity) -> Option<(Transform, Option<Entity>)> {
        let (transform, child_of) = self.nodes.get(entity).ok()?;
        Some((*transform, child_of.map(ChildOf::parent)))
    }
}

/// Converts between the world and the space that a `Transform` is in.
///
/// A trait, so that entities without a parent pay for no conversion.
pub(crate) trait Space: Copy {
    fn point_to_world(self, point: Vec2) -> Vec2;
    fn point_from_world(self, point: Vec2) -> Vec2;
    fn offset_to_world(self, offset: Vec2) -> Vec2;
    fn offset_from_world(self, offset: Vec2) -> Vec2;

    /// Keeps a unit vector a unit vector.
    fn direction_to_world(self, direction: Vec2) -> Vec2 {
        self.offset_to_world(direction).normalize()
    }

    /// Keeps a unit vector a unit vector.
    fn direction_from_world(self, direction: Vec2) -> Vec2 {
        self.offset_from_world(direction).normalize()
    }
}

/// The space of an entity without a parent.
#[derive(Clone, Copy)]
pub(crate) struct WorldSpace;

impl Space for WorldSpace {
    fn point_to_world(self, point: Vec2) -> Vec2 {
        point
    }

    fn point_from_world(self, point: Vec2) -> Vec2 {
        point
    }

    fn offset_to_world(self, offset: Vec2) -> Vec2 {
        offset
    }

    fn offset_from_world(self, offset: Vec2) -> Vec2 {
        offset
    }

    fn direction_to_world(self, direction: Vec2) -> Vec2 {
        direction
    }

    fn direction_from_world(self, direction: Vec2) -> Vec2 {
        direction
    }
}

/// The space of a parent, which may turn, scale and mirror.
#[derive(Clone, Copy)]
pub(crate) struct ParentSpace {
    to_world: Affine2,
    from_world: Mat2,
}

impl ParentSpace {
    const WORLD: Self = Self { to_world: Affine2::IDENTITY, from_world: Mat2::IDENTITY };
}

impl Space for ParentSpace {
    fn point_to_world(self, point: Vec2) -> Vec2 {
        self.to_world.transform_point2(point)
    }

    fn point_from_world(self, point: Vec2) -> Vec2 {
        self.from_world * (point - self.to_world.translation)
    }

    fn offset_to_world(self, offset: Vec2) -> Vec2 {
        self.to_world.matrix2 * offset
    }

    fn offset_from_world(self, offset: Vec2) -> Vec2 {
        self.from_world * offset
    }
}

/// Moves a transform in the plane. One that is there already is not written.
#[inline]
pub(crate) fn place(transform: &mut Mut<Transform>, at: Vec2) {
    if transform.translation.xy() != at {
        transform.translation = at.extend(transform.translation.z);
    }
}
