//! The part of LDtk's JSON that holds cells and entities, in every version of the format since 0.6.

use bevy::platform::collections::HashMap;
use serde::{Deserialize, de::DeserializeOwned};

use crate::maps::error::Outcome;

pub fn parse<T: DeserializeOwned>(text: &str) -> Outcome<T> {
    serde_json::from_str(text).map_err(|error| format!("this is not valid LDtk JSON: {error}"))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    #[serde(default)]
    pub defs: Definitions,
    pub world_layout: Option<Layout>,
    #[serde(default)]
    pub levels: Vec<Level>,
    /// Empty unless the project has several worlds turned on.
    #[serde(default)]
    pub worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct World {
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    pub world_layout: Option<Layout>,
    pub levels: Vec<Level>,
}

#[derive(Deserialize, Clone, Copy)]
pub enum Layout {
    LinearHorizontal,
    LinearVertical,
    /// `Free` and `GridVania`.
    #[serde(other)]
    Placed,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Level {
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    pub world_x: Option<i32>,
    pub world_y: Option<i32>,
    pub px_wid: f32,
    pub px_hei: f32,
    pub external_rel_path: Option<String>,
    pub layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layer {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type")]
    pub kind: String,
    #[serde(rename = "__cWid")]
    pub columns: u32,
    #[serde(rename = "__cHei")]
    pub rows: u32,
    #[serde(rename = "__gridSize")]
    pub cell: u32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub offset_x: f32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub offset_y: f32,
    pub int_grid_csv: Option<Vec<i32>>,
    /// How cells were stored before version 0.8.
    pub int_grid: Option<Vec<OldCell>>,
    #[serde(default)]
    pub entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OldCell {
    pub coord_id: usize,
    /// One less than the value.
    pub v: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entity {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__tags", default)]
    pub tags: Vec<String>,
    #[serde(rename = "__pivot", default)]
    pub pivot: [f32; 2],
    pub iid: Option<String>,
    /// Where its pivot is in its layer.
    pub px: [f32; 2],
    #[serde(default)]
    pub width: f32,
    #[serde(default)]
    pub height: f32,
    #[serde(default)]
    pub field_instances: Vec<Field>,
}

#[derive(Deserialize)]
pub struct Field {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__value", default)]
    pub value: serde_json::Value,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Definitions {
    pub layers: Vec<LayerDefinition>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct LayerDefinition {
    pub identifier: String,
    int_grid_values: Vec<ValueDefinition>,
    int_grid_values_groups: Vec<GroupDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ValueDefinition {
    value: Option<i32>,
    identifier: Option<String>,
    group_uid: Option<i64>,
}

#[derive(Deserialize)]
struct GroupDefinition {
    uid: i64,
    identifier: Option<String>,
}

/// The names of each value's group and of the value. Either may be empty.
pub type ValueNames<'a> = HashMap<i32, [&'a str; 2]>;

impl LayerDefinition {
    pub fn values(&self) -> ValueNames<'_> {
        let groups: HashMap<_, _> = self
            .int_grid_values_groups
            .iter()
            .map(|group| (group.uid, group.identifier.as_deref()))
            .collect();
        let mut names = ValueNames::new();
        for (value, by_order) in self.int_grid_values.iter().zip(1..) {
            let group = value.group_uid.and_then(|uid| *groups.get(&uid)?);
            let both = [group, value.identifier.as_deref()].map(Option::unwrap_or_default);
            names.insert(value.value.unwrap_or(by_order), both);
        }
        names
    }
}
