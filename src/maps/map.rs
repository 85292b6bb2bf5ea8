//! A map that has been read.

use core::{fmt, ops::Range};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::{ecs::bundle::NoBundleEffect, prelude::*, tasks::block_on};

use super::{MapError, MapRules, MapSource, files::Files, format};
use crate::SweptCollider;

/// The colliders and objects of a Tiled map or an LDtk project. It is also an asset. Cloning one is cheap.
///
/// The map's pixel (x, y) lies at (x, −y). Of an LDtk project with several worlds, it is the first.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// # let mut world = World::new();
/// let map = CollisionMap::from_file("assets/cellar.tmx", &MapRules::default())?;
/// world.spawn_batch(map.colliders());
/// # Ok::<(), MapError>(())
/// ```
#[derive(Asset, TypePath, Clone)]
#[type_path = "bevy_topdown::maps"]
pub struct CollisionMap {
    contents: Arc<Contents>,
    /// The levels that it stands for.
    levels: Range<usize>,
    shift: Vec2,
}

/// A Tiled object or an LDtk entity, whether it is a collider or not: a spawn point, a door, a chest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapObject {
    /// Its layer, name, classes and properties.
    pub source: MapSource,
    /// Its middle, in the same space as the map's colliders.
    pub position: Vec2,
    /// Its width and height before it is turned. A point has none.
    pub size: Vec2,
    /// How it is turned about its middle.
    pub rotation: Rot2,
}

#[derive(Default, PartialEq)]
pub(super) struct Contents {
    pub file: PathBuf,
    /// Colliders that are alike share one of these.
    pub models: Vec<(SweptCollider, MapSource)>,
    /// The model and the position of each collider.
    pub colliders: Vec<(u32, Vec2)>,
    pub objects: Vec<MapObject>,
    /// Those of one world follow each other. A Tiled map is one level with no names.
    pub levels: Vec<Level>,
}

#[derive(Default, PartialEq)]
pub(super) struct Level {
    /// The name and the `iid`, of it and of its world.
    pub names: Option<[String; 2]>,
    pub world: Option<[String; 2]>,
    pub bounds: Rect,
    /// How many colliders and objects come before its own.
    pub starts: [usize; 2],
}

impl CollisionMap {
    /// Reads a `.tmx` or an `.ldtk` file, and those that it refers to, with no asset server. It needs no image.
    ///
    /// A shape or a mark that is wrong gives a warning and is left out. So does a map in which nothing is solid.
    ///
    /// # Errors
    /// If a file is missing or malformed, its format's cargo feature is off, references loop or go more than 8 deep,
    /// or the map has more than 64 MB or 16 million cells.
    pub fn from_file(path: impl AsRef<Path>, rules: &MapRules) -> Result<Self, MapError> {
        let (path, mut files) = (path.as_ref(), Files::on_disk());
        let read = async {
            let text = files.read(path).await?;
            format::read(path, text, &mut files, rules).await
        };
        block_on(read).map_err(|fault| MapError::new(path, fault))
    }

    /// A [`SweptCollider`], a `Transform` and a [`MapSource`] for each collider.
    pub fn colliders(&self) -> impl Iterator<Item = impl Bundle<Effect: NoBundleEffect> + use<>> + use<> {
        let (contents, shift) = (Arc::clone(&self.contents), self.shift);
        self.span(0, contents.colliders.len()).map(move |index| {
            let (model, position) = contents.colliders[index];
            (
                contents.models[model as usize].clone(),
                Transform::from_translation((position + shift).extend(0.0)),
            )
        })
    }

    /// Every Tiled object or LDtk entity, on any layer.
    pub fn objects(&self) -> impl Iterator<Item = MapObject> {
        let objects = &self.contents.objects[self.span(1, self.contents.objects.len())];
        objects.iter().map(|object| MapObject { position: object.position + self.shift, ..object.clone() })
    }

    /// The rectangle round its cells or its levels, with no layer offsets. Colliders may reach outside it.
    pub fn bounds(&self) -> Rect {
        let levels = self.contents.levels[self.levels.clone()].iter();
        let bounds = levels.map(|level| level.bounds).reduce(|a, b| a.union(b)).unwrap_or_default();
        Rect { min: bounds.min + self.shift, max: bounds.max + self.shift }
    }

    /// The names of its LDtk levels, in order.
    pub fn levels(&self) -> impl Iterator<Item = &str> {
        self.contents.levels[self.levels.clone()].iter().filter_map(Level::name)
    }

    /// The LDtk level with this name or `iid`, where it lies in its world. One of another world is found too.
    pub fn level(&self, name: &str) -> Option<Self> {
        let levels = &self.contents.levels;
        let found =
            self.levels.clone().chain(0..levels.len()).find(|&at| is_among(name, &levels[at].names))?;
        Some(Self { levels: found..found + 1, ..self.clone() })
    }

    /// The LDtk world with this name or `iid`.
    pub fn world(&self, name: &str) -> Option<Self> {
        let first = self.contents.levels.iter().position(|level| is_among(name, &level.world))?;
        Some(Self { levels: self.contents.world_from(first), ..self.clone() })
    }

    pub(super) fn new(contents: Contents) -> Self {
        Self { levels: contents.world_from(0), contents: Arc::new(contents), shift: Vec2::ZERO }
    }

    /// Moved so that this point of its bounds, from −0.5 to 0.5 each way, is the origin.
    pub(super) fn anchored(self, anchor: Vec2) -> Self {
        let bounds = self.bounds();
        Self { shift: self.shift - (bounds.center() + anchor * bounds.size()), ..self }
    }

    pub(super) fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Which of the `count` colliders (0) or objects (1) its levels have.
    fn span(&self, of: usize, count: usize) -> Range<usize> {
        let start = |level: usize| self.contents.levels.get(level).map_or(count, |level| level.starts[of]);
        start(self.levels.start)..start(self.levels.end)
    }
}

impl PartialEq for CollisionMap {
    fn eq(&self, other: &Self) -> bool {
        (&self.levels, self.shift) == (&other.levels, other.shift)
            && (Arc::ptr_eq(&self.contents, &other.contents) || self.contents == other.contents)
    }
}

impl fmt::Debug for CollisionMap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let colliders = self.span(0, self.contents.colliders.len()).len();
        let mut fields = formatter.debug_struct("CollisionMap");
        fields.field("file", &self.contents.file).field("colliders", &colliders).finish_non_exhaustive()
    }
}

impl Contents {
    fn world_from(&self, first: usize) -> Range<usize> {
        let rest = &self.levels[first..];
        first..first + rest.iter().take_while(|level| level.world == rest[0].world).count()
    }
}

impl Level {
    pub fn name(&self) -> Option<&str> {
        self.names.as_ref().map(|[name, _]| name.as_str())
    }
}

fn is_among(name: &str, names: &Option<[String; 2]>) -> bool {
    !name.is_empty() && names.iter().flatten().any(|own| own == name)
}
