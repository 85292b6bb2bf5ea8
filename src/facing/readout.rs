//! Where an entity faces.

use bevy::{ecs::entity::MapEntities, prelude::*};

use crate::{geometry::angle_of, step::pose::unit};

/// Where an entity's [`FaceTarget`](super::FaceTarget) has turned it, in the world.
#[derive(Component, MapEntities, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct Facing {
    /// `None` before the first step.
    pub(super) direction: Option<Dir2>,
    pub(super) on_target: bool,
    /// The index of the snapped direction that it is turning to.
    pub(super) index: Option<u16>,
    #[reflect(default)]
    #[entities]
    pub(super) memory: Memory,
}

/// What the last step saw, for the speed of something that has no `Velocity`.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Memory {
    #[default]
    Nothing,
    /// Where the target was, or the entity itself if it faces its travel.
    Position(Entity, Vec2),
    /// Where the entity was drawn, and whether the view has been following it there.
    View { drawn: Vec2, trail: Vec2, follows: bool },
}

impl MapEntities for Memory {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Position(entity, _) = self {
            entity.map_entities(mapper);
        }
    }
}

impl Facing {
    /// The facing that an [`Upright`](super::Upright) entity starts with. Any other starts from its `Transform`.
    pub fn new(direction: Dir2) -> Self {
        Self { direction: Some(direction), ..default() }
    }

    /// Where the art points. +X until the first step.
    pub fn direction(&self) -> Dir2 {
        self.direction.and_then(unit).unwrap_or(Dir2::X)
    }

    /// The angle of [`direction`](Self::direction) in radians, in [0, 2π).
    pub fn angle(&self) -> f32 {
        angle_of(*self.direction())
    }

    /// Whether it has a target and has finished turning to it. One outside its arc does not count.
    pub fn is_on_target(&self) -> bool {
        self.on_target
    }

    /// The index of the [snapped](super::FaceTarget::snapped_to) direction that it faces or is turning to.
    pub fn index(&self) -> Option<usize> {
        self.index.map(usize::from)
    }
}
