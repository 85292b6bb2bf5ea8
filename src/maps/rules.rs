//! Which layers of a map are solid.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

const DEFAULT_LAYERS: [&str; 3] = ["collision", "collisions", "walls"];

/// Which layers are solid. By default, those named `collision`, `collisions` or `walls`, in any letter case.
///
/// Whatever the rules, the collision shapes of Tiled's tiles are colliders, and so is what a class or a property marks.
/// The rules are also the settings of the asset loader:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// fn load(server: &AssetServer) -> Handle<CollisionMap> {
///     let cliffs = |rules: &mut MapRules| *rules = MapRules::default().with_solid_layer("Cliffs");
///     server.load_builder().with_settings(cliffs).load("coast.tmx")
/// }
/// ```
#[derive(Reflect, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[type_path = "bevy_topdown::maps"]
#[reflect(Default, Clone, Debug, PartialEq)]
#[serde(default)]
pub struct MapRules {
    /// Each with the one IntGrid value that is solid on it, unless all are.
    solid: Vec<(String, Option<i32>)>,
}

impl MapRules {
    /// Makes the layers of this name solid, in any letter case. The names given so replace the default ones.
    #[must_use]
    pub fn with_solid_layer(mut self, name: &str) -> Self {
        self.solid.push((name.to_owned(), None));
        self
    }

    /// Makes one value of an LDtk IntGrid layer solid, and leaves its others clear unless they are given too. As with
    /// [`Self::with_solid_layer`], the default names no longer count.
    #[must_use]
    pub fn with_solid_value(mut self, layer: &str, value: i32) -> Self {
        self.solid.push((layer.to_owned(), Some(value)));
        self
    }

    pub(super) fn is_solid(&self, layer: &str, value: Option<i32>) -> bool {
        if self.solid.is_empty() {
            return DEFAULT_LAYERS.iter().any(|name| is_same_name(name, layer));
        }
        self.solid.iter().any(|(name, only)| is_same_name(name, layer) && (only.is_none() || *only == value))
    }

    /// The names that were given, and that none of these layers has.
    pub(super) fn unmatched<'a>(&'a self, layers: &'a [String]) -> impl Iterator<Item = &'a str> {
        let given = self.solid.iter().map(|(name, _)| name.as_str());
        given.filter(|name| !layers.iter().any(|layer| is_same_name(name, layer)))
    }

    pub(super) fn names(&self) -> Vec<&str> {
        let given: Vec<_> = self.solid.iter().map(|(name, _)| name.as_str()).collect();
        if given.is_empty() { DEFAULT_LAYERS.to_vec() } else { given }
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}
