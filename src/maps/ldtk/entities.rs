//! LDtk's entities, as objects, and as colliders where they are marked.

use bevy::prelude::*;
use serde_json::Value;

use super::{Site, json::Entity};
use crate::{
    geometry::Shape,
    maps::{
        draft::{Draft, Label},
        error::Outcome,
        limits::Allowance,
    },
};

pub(super) fn add(entity: &Entity, site: &Site, draft: &mut Draft) -> Outcome {
    let mut label = Label::default();
    label.classes.extend(entity.tags.iter().chain([&entity.identifier]).map(String::as_str));
    for field in &entity.field_instances {
        flatten(field.identifier.clone(), &field.value, &mut label.properties, &mut draft.copies)?;
    }
    let place = || format!("{}, entity {:?} at {:?}", site.place, entity.identifier, entity.px);
    let mut meaning = draft.inherit(&site.meaning, label, &place)?;
    let origin = meaning.origin_mut();
    (origin.name, origin.object) = (entity.identifier.clone(), entity.iid.clone());

    let size = vec2(entity.width, entity.height);
    let middle = site.corner + Vec2::from(entity.px) + (0.5 - Vec2::from(entity.pivot)) * size;
    if !middle.is_finite() {
        draft.warn(&place(), "it is left out, as its position or size is not finite");
        return Ok(());
    }
    draft.add_object(&meaning, middle, size, Rot2::IDENTITY);
    if meaning.marks.make_collider(false) && size != Vec2::ZERO {
        let model = draft.model(Shape::rectangle(size.x, size.y), &meaning);
        draft.place(model, middle);
    }
    Ok(())
}

/// serde_json has bounded the depth.
fn flatten(name: String, value: &Value, into: &mut Vec<(String, String)>, copies: &mut Allowance) -> Outcome {
    copies.spend(name.len() as u64)?;
    match value {
        Value::Null => {}
        Value::String(text) => into.push((name, text.clone())),
        Value::Bool(_) | Value::Number(_) => into.push((name, value.to_string())),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(format!("{name}.{index}"), item, into, copies)?;
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                flatten(format!("{name}.{key}"), member, into, copies)?;
            }
        }
    }
    Ok(())
}
