//! What a collider or an object was in the editor.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What a map's collider or [object](super::MapObject) was in the editor. Cloning one is cheap.
///
/// It has the classes and properties of its groups, its layer, its tile, its object and its shape. Where two of those
/// have the same property, the later one counts.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// fn burn(hit: On<Hit>, sources: Query<&MapSource>) {
///     if let Ok(source) = sources.get(hit.other) && source.has_class("lava") {
///         let damage: u32 = source.property("damage").and_then(|text| text.parse().ok()).unwrap_or(1);
///         info!("{} takes {damage}", hit.body);
///     }
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq, Hash)]
#[type_path = "bevy_topdown::maps"]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapSource(pub(super) Arc<Origin>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Origin {
    pub level: Option<String>,
    pub layer: String,
    pub object: Option<String>,
    pub name: String,
    pub value: Option<i32>,
    pub classes: Vec<String>,
    pub properties: BTreeMap<String, String>,
}

impl MapSource {
    /// The name of its LDtk level.
    pub fn level(&self) -> Option<&str> {
        self.0.level.as_deref()
    }

    /// The name of its layer.
    pub fn layer(&self) -> &str {
        &self.0.layer
    }

    /// The id of its Tiled object or the `iid` of its LDtk entity, as a property that refers to it has it.
    /// A cell has none.
    pub fn object(&self) -> Option<&str> {
        self.0.object.as_deref()
    }

    /// The name of its Tiled object or shape, or of its LDtk entity or IntGrid value. It may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its value on an LDtk IntGrid layer.
    pub fn value(&self) -> Option<i32> {
        self.0.value
    }

    /// Whether it has exactly this class. In LDtk, an entity's name and tags are its classes, and so are the names of
    /// an IntGrid value and of its group.
    pub fn has_class(&self, class: &str) -> bool {
        self.0.classes.iter().any(|own| own == class)
    }

    /// A Tiled property or an LDtk field, as text: `true`, `2.5`, `#ff8000`. A member of a class or a list follows a
    /// dot: `loot.gold`, `patrol.0.cx`.
    pub fn property(&self, name: &str) -> Option<&str> {
        self.0.properties.get(name).map(String::as_str)
    }

    /// Every [property](Self::property) and its text, in the order of their names.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.properties.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }
}

impl Origin {
    /// About how much memory a copy takes.
    pub fn bytes(&self) -> u64 {
        let names = [&self.layer, &self.name].into_iter().chain(&self.level).chain(&self.classes);
        let texts = names.chain(self.properties.iter().flat_map(|(name, text)| [name, text]));
        texts.map(|text| (size_of::<String>() + text.len()) as u64).sum()
    }
}

impl Serialize for MapSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for MapSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Origin::deserialize(deserializer).map(|origin| Self(Arc::new(origin)))
    }
}
