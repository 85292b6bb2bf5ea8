//! The kinds of thing in the game. Each has `sprites/<name>.png`, and most have `presets/<name>.preset.ron`.

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use bevy_topdown::{
    prelude::*,
    presets::{FromPreset, Preset},
};
use serde::Deserialize;

use super::{loading::need, round::InRound};

pub fn plugin(app: &mut App) {
    app.init_resource::<Handles>();
}

/// The layer of walls and doors. The presets say what meets what; `docs/examples.md` lists the layers.
pub const WALLS: Layers = Layers::bit(0);

/// Goes round the walls, and round a door while it is shut.
pub fn pathfinder() -> Pathfinder {
    Pathfinder::default().avoiding(WALLS)
}

/// How many pixels of a PNG cover one world unit.
pub const PIXELS_PER_UNIT: f32 = 2.0;

/// In drawing order, from the floor up.
#[derive(Deserialize, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Floor,
    Pad,
    Gate,
    Track,
    Mount,
    Ring,
    Gem,
    Medkit,
    Door,
    Fence,
    Block,
    Pillar,
    Bunker,
    Bulkhead,
    Corner,
    Rim,
    Pellet,
    Chaser,
    Walker,
    Turret,
    Bolt,
    Ricochet,
    Lance,
    Orb,
    Blade,
    Hero,
    Spark,
}

impl Kind {
    const SCENERY: [Self; 8] = {
        use Kind::*;
        [Floor, Pad, Gate, Track, Mount, Ring, Rim, Spark]
    };
    #[rustfmt::skip]
    const BODIES: [Self; 19] = {
        use Kind::*;
        [
            Gem, Medkit, Door, Fence, Block, Pillar, Bunker, Bulkhead, Corner, Pellet, Chaser, Walker, Turret,
            Bolt, Ricochet, Lance, Orb, Blade, Hero,
        ]
    };

    fn file_stem(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The transform of a thing of this kind, at its depth.
    pub fn at(self, position: Vec2) -> Transform {
        Transform::from_translation(position.extend(self as u8 as f32))
    }
}

#[derive(Resource)]
struct Handles {
    images: HashMap<Kind, Handle<Image>>,
    presets: HashMap<Kind, Handle<Preset>>,
}

impl FromWorld for Handles {
    fn from_world(world: &mut World) -> Self {
        let mut handles = Self { images: default(), presets: default() };
        for kind in Kind::SCENERY.into_iter().chain(Kind::BODIES) {
            handles.images.insert(kind, need(world, format!("sprites/{}.png", kind.file_stem())));
        }
        for kind in Kind::BODIES {
            handles.presets.insert(kind, need(world, format!("presets/{}.preset.ron", kind.file_stem())));
        }
        handles
    }
}

/// Makes things of any [`Kind`].
#[derive(SystemParam)]
pub struct Kit<'w> {
    handles: Res<'w, Handles>,
    images: Res<'w, Assets<Image>>,
}

impl Kit<'_> {
    pub fn sprite(&self, kind: Kind) -> Sprite {
        let image = self.handles.images[&kind].clone();
        let custom_size = self.images.get(&image).map(|image| image.size_f32() / PIXELS_PER_UNIT);
        Sprite { image, custom_size, ..default() }
    }

    /// Spawns a thing that lasts for the round, bound to its preset if it has one.
    pub fn spawn<'a>(&self, commands: &'a mut Commands, kind: Kind, with: impl Bundle) -> EntityCommands<'a> {
        let mut thing = commands.spawn((InRound, Name::new(format!("{kind:?}")), with));
        thing.insert_if_new(self.sprite(kind));
        if let Some(preset) = self.handles.presets.get(&kind) {
            thing.insert(FromPreset(preset.clone()));
        }
        thing
    }
}
