//! The classes and properties that set a collider up.

use bevy::prelude::*;

use super::error::Outcome;
use crate::{Layers, SweptCollider, geometry::Shape};

/// In the editor's space, where y runs down.
const WAYS: [(&str, Vec2); 4] =
    [("right", Vec2::X), ("down", Vec2::Y), ("left", Vec2::NEG_X), ("up", Vec2::NEG_Y)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Marks {
    solid: Option<bool>,
    is_sensor: bool,
    /// The bits of a direction in the editor's space, so that marks can be a key.
    one_way: Option<[u32; 2]>,
    member: Option<Layers>,
}

impl Marks {
    /// A class is a property with its value in its name: `sensor`, `one_way_down`, `collision_layer_3`.
    /// `turn` takes a direction from the marked thing's space to the map's.
    pub fn read_class(&mut self, class: &str, turn: Mat2) -> Outcome {
        let class = plain(class);
        let is_way = |way: &&str| WAYS.iter().any(|(name, _)| name == way);
        let is_number = |number: &&str| number.parse::<u32>().is_ok();
        if class == "sensor" {
            self.is_sensor = true;
        } else if let Some(way) = class.strip_prefix("oneway").filter(is_way) {
            self.read_property("one_way", way, turn)?;
        } else if let Some(number) = class.strip_prefix("collisionlayer").filter(is_number) {
            self.read_property("collision_layer", number, turn)?;
        }
        Ok(())
    }

    pub fn read_property(&mut self, name: &str, text: &str, turn: Mat2) -> Outcome {
        let value = text.trim().to_lowercase();
        let wrong =
            |wanted: &str| format!("the property {name:?} is ignored: it must be {wanted}, not {text:?}");
        let flag = || value.parse::<bool>().map_err(|_| wrong("true or false"));
        match plain(name).as_str() {
            "solid" => self.solid = Some(flag()?),
            "sensor" => self.is_sensor = flag()?,
            "oneway" if matches!(value.as_str(), "" | "false" | "none") => self.one_way = None,
            "oneway" => {
                let way = way(&value).ok_or_else(|| wrong("up, down, left, right or an angle in degrees"))?;
                // Adding zero takes the sign off a zero.
                self.one_way = Some(((turn * way).normalize_or(way) + 0.0).to_array().map(f32::to_bits));
            }
            "collisionlayer" => {
                self.member =
                    Some(layers(&value).ok_or_else(|| wrong("numbers from 0 to 31, with commas between"))?);
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the marked thing is a collider, given whether it would be one with no marks.
    pub fn make_collider(&self, by_default: bool) -> bool {
        let is_set_up = self.one_way.is_some() || self.member.is_some();
        self.is_sensor || self.solid.unwrap_or(by_default || is_set_up)
    }

    pub fn collider(&self, shape: Shape) -> SweptCollider {
        let mut collider = SweptCollider::new(shape);
        collider.set_one_way(self.one_way.and_then(|bits| {
            let [x, y] = bits.map(f32::from_bits);
            Dir2::from_xy(x, -y).ok()
        }));
        if let Some(member) = self.member {
            collider.set_layers(member, Layers::ALL);
        }
        if self.is_sensor { collider.sensor() } else { collider }
    }
}

/// Editors and people spell one name as `one_way`, `One_way`, `OneWay` and `one-way`.
fn plain(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).map(|c| c.to_ascii_lowercase()).collect()
}

fn way(text: &str) -> Option<Vec2> {
    let named = WAYS.iter().find(|(name, _)| *name == text).map(|&(_, way)| way);
    let degrees = text.parse::<f32>().ok().filter(|degrees| degrees.is_finite());
    named.or(degrees.map(|degrees| Vec2::from_angle(degrees.to_radians())))
}

fn layers(text: &str) -> Option<Layers> {
    text.split(',').try_fold(Layers::NONE, |layers, word| {
        let number = word.trim().parse().ok().filter(|&number| number < u32::BITS)?;
        Some(layers | Layers::bit(number))
    })
}
