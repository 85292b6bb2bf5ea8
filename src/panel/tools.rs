//! Which tool takes clicks in the game, and the entity that it works on.

use bevy::prelude::*;

use super::{TuningPanel, subject::Subject};
use crate::presets::{FromPreset, Preset};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Pick,
    Vertices,
}

#[derive(Default)]
pub(super) struct Tools {
    tool: Option<Tool>,
    /// Whether the tool paused the game, and so should start it again.
    has_paused: bool,
    /// The last preset that needed an entity to stand for it, and that entity.
    stand_in: Option<(AssetId<Preset>, Entity)>,
}

impl Tools {
    pub fn tool(&self) -> Option<Tool> {
        self.tool
    }

    /// Editing vertices pauses the game: those of a hero who faces the cursor would turn away from it.
    pub fn set_tool(&mut self, tool: Option<Tool>, world: &mut World) {
        if core::mem::replace(&mut self.tool, tool) == tool {
            return;
        }
        let mut time = world.resource_mut::<Time<Virtual>>();
        if core::mem::take(&mut self.has_paused) {
            time.unpause();
        }
        if tool == Some(Tool::Vertices) && !time.is_paused() {
            time.pause();
            self.has_paused = true;
        }
    }

    /// The entity itself, or one that is bound to the preset.
    pub fn stand_in(&mut self, world: &mut World) -> Option<Entity> {
        let preset = match world.resource::<TuningPanel>().subject.as_ref()? {
            Subject::Entity(entity) => return Some(*entity),
            Subject::Preset(handle) => handle.id(),
        };
        self.stand_in =
            self.stand_in.filter(|&(id, entity)| id == preset && world.get_entity(entity).is_ok());
        if self.stand_in.is_none() {
            let mut bound = world.query::<(Entity, &FromPreset)>();
            self.stand_in =
                bound.iter(world).find(|(_, to)| to.id() == preset).map(|(entity, _)| (preset, entity));
        }
        self.stand_in.map(|(_, entity)| entity)
    }
}
