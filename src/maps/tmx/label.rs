//! Tiled's classes and properties.

use bevy::prelude::*;
use tiled::{Properties, PropertyValue};

use crate::maps::{
    draft::{Draft, Label, Meaning},
    error::Outcome,
    limits::Allowance,
};

/// The meaning of a thing with this class and these properties, which `outer` holds.
pub fn inherit(
    outer: &Meaning,
    (class, properties): (&str, &Properties),
    turn: Mat2,
    place: &dyn Fn() -> String,
    draft: &mut Draft,
) -> Outcome<Meaning> {
    let mut label = Label { classes: vec![class], properties: Vec::new(), turn };
    for (name, value) in properties {
        flatten(name.clone(), value, &mut label.properties, &mut draft.copies)?;
    }
    // They came in the order of a hash.
    label.properties.sort();
    draft.inherit(outer, label, place)
}

fn flatten(
    name: String,
    value: &PropertyValue,
    into: &mut Vec<(String, String)>,
    copies: &mut Allowance,
) -> Outcome {
    copies.spend(name.len() as u64)?;
    match value {
        PropertyValue::StringValue(text) => into.push((name, text.clone())),
        PropertyValue::ClassValue { properties, .. } => {
            for (key, member) in properties {
                flatten(format!("{name}.{key}"), member, into, copies)?;
            }
        }
        PropertyValue::ListValue(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(format!("{name}.{index}"), item, into, copies)?;
            }
        }
        // Screening has left no other type.
        _ => {}
    }
    Ok(())
}
