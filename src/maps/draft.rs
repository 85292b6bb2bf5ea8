//! A map while it is being read. Positions come in as the editor has them, with y running down.

use std::{path::Path, sync::Arc};

use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    CollisionMap, MapObject, MapRules, MapSource,
    error::Outcome,
    limits::Allowance,
    map::{Contents, Level},
    marks::Marks,
    source::Origin,
};
use crate::geometry::Shape;

const MAX_WARNINGS: usize = 32;

pub(super) struct Draft<'a> {
    pub rules: &'a MapRules,
    pub copies: Allowance,
    contents: Contents,
    layers: Vec<String>,
    warned: HashSet<String>,
}

/// What the editor says about a thing, and about those that hold it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Meaning {
    pub source: MapSource,
    pub marks: Marks,
}

/// What the editor says about one thing alone.
#[derive(Default)]
pub(super) struct Label<'a> {
    pub classes: Vec<&'a str>,
    pub properties: Vec<(String, String)>,
    /// Takes a direction from its space to the map's.
    pub turn: Mat2,
}

impl Meaning {
    pub fn new(origin: Origin) -> Self {
        Self { source: MapSource(Arc::new(origin)), marks: Marks::default() }
    }

    pub fn origin_mut(&mut self) -> &mut Origin {
        Arc::make_mut(&mut self.source.0)
    }
}

impl<'a> Draft<'a> {
    pub fn new(file: &Path, rules: &'a MapRules) -> Self {
        let contents = Contents { file: file.to_owned(), ..default() };
        Self { rules, copies: Allowance::COPIES, contents, layers: Vec::new(), warned: default() }
    }

    /// What is added from now on belongs to this level.
    pub fn begin_level(&mut self, names: Option<[String; 2]>, world: Option<[String; 2]>, bounds: Rect) {
        let starts = [self.contents.colliders.len(), self.contents.objects.len()];
        let bounds = Rect::from_corners(y_up(bounds.min), y_up(bounds.max));
        self.contents.levels.push(Level { names, world, bounds, starts });
    }

    pub fn note_layer(&mut self, name: &str) {
        self.layers.push(name.to_owned());
    }

    /// The meaning of a thing that `outer` holds. A mark that is wrong gives a warning.
    pub fn inherit(&mut self, outer: &Meaning, label: Label, place: &dyn Fn() -> String) -> Outcome<Meaning> {
        let mut meaning = outer.clone();
        for class in label.classes.into_iter().filter(|class| !class.is_empty()) {
            if let Err(cause) = meaning.marks.read_class(class, label.turn) {
                self.warn(&place(), &cause);
            }
            meaning.origin_mut().classes.push(class.to_owned());
        }
        for (name, text) in label.properties {
            if let Err(cause) = meaning.marks.read_property(&name, &text, label.turn) {
                self.warn(&place(), &cause);
            }
            meaning.origin_mut().properties.insert(name, text);
        }
        self.copies.spend(meaning.source.0.bytes())?;
        Ok(meaning)
    }

    /// A collider that can be [placed](Self::place) any number of times.
    pub fn model(&mut self, shape: Shape, meaning: &Meaning) -> u32 {
        self.contents.models.push((meaning.marks.collider(shape), meaning.source.clone()));
        self.contents.models.len() as u32 - 1
    }

    #[inline]
    pub fn place(&mut self, model: u32, position: Vec2) {
        self.contents.colliders.push((model, y_up(position)));
    }

    pub fn add_object(&mut self, meaning: &Meaning, position: Vec2, size: Vec2, clockwise: Rot2) {
        let (source, rotation) = (meaning.source.clone(), clockwise.inverse());
        self.contents.objects.push(MapObject { source, position: y_up(position), size, rotation });
    }

    /// Warns once, however often a tile with this fault is used.
    pub fn warn(&mut self, place: &str, cause: &str) {
        let (file, fault) = (self.contents.file.display(), format!("{place}: {cause}"));
        if self.warned.len() > MAX_WARNINGS || !self.warned.insert(fault.clone()) {
            return;
        }
        if self.warned.len() > MAX_WARNINGS {
            warn!("{file}: there are more faults than these {MAX_WARNINGS}");
        } else {
            warn!("{file}: {fault}");
        }
    }

    pub fn finish(mut self) -> CollisionMap {
        let Contents { file, models, colliders, .. } = &self.contents;
        let (file, layers) = (file.display(), || list(self.layers.iter().map(String::as_str)));
        if colliders.iter().all(|&(model, _)| models[model as usize].0.is_sensor()) {
            let wanted = list(self.rules.names());
            warn!(
                "{file}: nothing is solid. Its layers are: {}. The rules make these solid: {wanted}",
                layers()
            );
        } else if let Some(name) = self.rules.unmatched(&self.layers).next() {
            warn!("{file}: the rules name a layer {name:?}, but its layers are: {}", layers());
        }
        self.contents.colliders.shrink_to_fit();
        CollisionMap::new(self.contents)
    }
}

#[inline]
pub(super) fn y_up(point: Vec2) -> Vec2 {
    // Unlike negation, this gives no zero a sign.
    Vec2::new(point.x, 0.0 - point.y)
}

/// Each name once, in quotes.
pub(super) fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let names: Vec<_> =
        names.into_iter().filter(|&name| seen.insert(name)).map(|name| format!("\"{name}\"")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
