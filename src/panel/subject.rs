//! What the panel edits. An entity and a preset look alike to it: both are a [`Preset`]'s worth of settings.

use bevy::prelude::*;

use super::{files, widgets::label_of};
use crate::{
    Aim, FaceTarget, QuantizedMovement, SweptCollider,
    presets::{FromPreset, Preset, Settings},
};

/// The entities that the panel can edit.
pub(super) type Tunable = Or<(With<FaceTarget>, With<QuantizedMovement>, With<SweptCollider>)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Entity(Entity),
    Preset(Handle<Preset>),
}

impl Subject {
    pub fn entity(&self) -> Option<Entity> {
        match *self {
            Self::Entity(entity) => Some(entity),
            Self::Preset(_) => None,
        }
    }

    /// The preset itself, or the one that the entity is bound to.
    pub fn preset(&self, world: &World) -> Option<Handle<Preset>> {
        match self {
            Self::Entity(entity) => world.get::<FromPreset>(*entity).map(|bound| bound.0.clone()),
            Self::Preset(handle) => Some(handle.clone()),
        }
    }

    pub fn label(&self, world: &World) -> String {
        match self {
            Self::Entity(entity) => label_of(*entity, world.get(*entity)),
            Self::Preset(handle) => files::label_of(handle.id(), world),
        }
    }

    /// Nothing for an entity that is gone, or a preset that has never loaded.
    pub fn read(&self, world: &World) -> Option<Preset> {
        match self {
            Self::Entity(entity) => world.get_entity(*entity).ok().map(|entity| Preset {
                facing: entity.get().map(Settings::of),
                movement: entity.get().map(Settings::of),
                collider: entity.get().map(Settings::of),
                avoidance: entity.get().map(Settings::of),
                pathfinder: entity.get().map(Settings::of),
            }),
            Self::Preset(handle) => world.resource::<Assets<Preset>>().get(handle).cloned(),
        }
    }

    pub fn write(&self, world: &mut World, settings: Preset) {
        let Some(before) = self.read(world).filter(|before| *before != settings) else { return };
        match self {
            Self::Entity(entity) => {
                // A preset never takes a target away, but a person may.
                let target = |settings: &Preset| settings.facing.as_ref().map(|facing| facing.target);
                if let Some(mut facing) = world.get_mut::<FaceTarget>(*entity)
                    && target(&settings).is_some_and(|new| new.is_none() && target(&before) != Some(new))
                {
                    facing.set_target(Aim::Nothing);
                }
                settings.update(world, *entity, &before);
            }
            Self::Preset(handle) => {
                if let Some(mut preset) = world.resource_mut::<Assets<Preset>>().get_mut(handle) {
                    *preset = settings;
                }
            }
        }
    }
}
