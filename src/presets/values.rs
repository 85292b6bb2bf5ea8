//! How shapes, sets of directions, layers and the other compound values are written in a file.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{
    form::{Amount, AmountOfDegrees, Bearing, Degrees, Form, Pair, Whole},
    scan::{Kind, tokens},
};
use crate::{
    FirstLeg, Layers, Response, TurnArc,
    geometry::{Directions, DirectionsKind, Shape, ShapeKind},
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", deny_unknown_fields)]
pub(super) enum ShapeForm {
    Point,
    Segment { a: Pair, b: Pair },
    Circle { radius: Amount },
    Capsule { a: Pair, b: Pair, radius: Amount },
    Rectangle { width: Amount, height: Amount },
    Polygon(Vec<Pair>),
    Polyline(Vec<Pair>),
}

impl Form<Shape> for ShapeForm {
    fn write(shape: &Shape) -> Self {
        let vertices = || shape.vertices().iter().map(Pair::write).collect();
        let end = |vertex: Option<&Vec2>| Pair::write(vertex.unwrap_or(&Vec2::ZERO));
        let (a, b, radius) =
            (end(shape.vertices().first()), end(shape.vertices().last()), Amount(shape.radius()));
        match (shape.kind(), rectangle_size(shape)) {
            (_, Some(size)) => Self::Rectangle { width: Amount(size.x), height: Amount(size.y) },
            (ShapeKind::Point, _) => Self::Point,
            (ShapeKind::Segment, _) => Self::Segment { a, b },
            (ShapeKind::Circle, _) => Self::Circle { radius },
            (ShapeKind::Capsule, _) => Self::Capsule { a, b, radius },
            (ShapeKind::Polygon, _) => Self::Polygon(vertices()),
            (ShapeKind::Polyline, _) => Self::Polyline(vertices()),
        }
    }

    fn read(self) -> Result<Shape, String> {
        let points = |vertices: Vec<Pair>| vertices.into_iter().map(Pair::unchecked);
        match self {
            Self::Point => Ok(Shape::point()),
            Self::Segment { a, b } => Ok(Shape::segment(a.read()?, b.read()?)),
            Self::Circle { radius } => Ok(Shape::circle(radius.read()?)),
            Self::Capsule { a, b, radius } => Ok(Shape::capsule(a.read()?, b.read()?, radius.read()?)),
            Self::Rectangle { width, height } => Ok(Shape::rectangle(width.read()?, height.read()?)),
            Self::Polygon(vertices) => Shape::polygon(points(vertices)).map_err(|error| error.to_string()),
            Self::Polyline(vertices) => Shape::polyline(points(vertices)).map_err(|error| error.to_string()),
        }
    }
}

/// The size of a shape that [`Shape::rectangle`] would make.
pub(crate) fn rectangle_size(shape: &Shape) -> Option<Vec2> {
    let &[corner, _, _, _] = shape.vertices() else { return None };
    let size = 2.0 * corner.abs();
    (*shape == Shape::rectangle(size.x, size.y)).then_some(size)
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Directions", deny_unknown_fields)]
pub(super) enum DirectionsForm {
    Four,
    Eight,
    Isometric,
    Any,
    Even {
        count: Whole,
        #[serde(default)]
        offset: Degrees,
    },
    Rounded(f32),
    Custom(Vec<Bearing>),
}

impl Form<Directions> for DirectionsForm {
    fn write(set: &Directions) -> Self {
        match set.kind() {
            DirectionsKind::Even { count: 4, offset: 0.0 } => Self::Four,
            DirectionsKind::Even { count: 8, offset: 0.0 } => Self::Eight,
            DirectionsKind::Even { count, offset } => {
                Self::Even { count: Whole(count as u32), offset: Degrees::write(&offset) }
            }
            DirectionsKind::Isometric => Self::Isometric,
            DirectionsKind::Any => Self::Any,
            DirectionsKind::Rounded(k) => Self::Rounded(k),
            DirectionsKind::Custom => Self::Custom(set.as_slice().iter().map(Bearing::write).collect()),
        }
    }

    fn read(self) -> Result<Directions, String> {
        let made = match self {
            Self::Four => Ok(Directions::four()),
            Self::Eight => Ok(Directions::eight()),
            Self::Isometric => Ok(Directions::isometric()),
            Self::Any => Ok(Directions::any()),
            Self::Even { count, offset } => Directions::even_from(count.0 as usize, offset.read()?),
            Self::Rounded(k) => Directions::rounded(k),
            Self::Custom(list) => {
                Directions::custom(list.into_iter().map(Form::read).collect::<Result<Vec<_>, _>>()?)
            }
        };
        made.map_err(|error| error.to_string())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "TurnArc", deny_unknown_fields)]
pub(super) struct ArcForm {
    center: Bearing,
    half_angle: AmountOfDegrees,
}

impl Form<TurnArc> for ArcForm {
    fn write(arc: &TurnArc) -> Self {
        Self { center: Form::write(&arc.center), half_angle: Form::write(&arc.half_angle) }
    }

    fn read(self) -> Result<TurnArc, String> {
        Ok(TurnArc { center: self.center.read()?, half_angle: self.half_angle.read()? })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FirstLeg", rename = "FirstLeg")]
pub(super) enum FirstLegForm {
    Longer,
    Shorter,
    Straight,
    Diagonal,
    Horizontal,
    Vertical,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Response")]
pub(super) enum ResponseForm {
    Slide,
    Stop,
    Bounce(Amount),
    Push,
}

impl Form<Response> for ResponseForm {
    fn write(response: &Response) -> Self {
        match *response {
            Response::Slide => Self::Slide,
            Response::Stop => Self::Stop,
            Response::Bounce(restitution) => Self::Bounce(Amount(restitution)),
            Response::Push => Self::Push,
        }
    }

    fn read(self) -> Result<Response, String> {
        Ok(match self {
            Self::Slide => Response::Slide,
            Self::Stop => Response::Stop,
            Self::Bounce(restitution) => Response::Bounce(restitution.read()?),
            Self::Push => Response::Push,
        })
    }
}

/// `All`, or a list of bit numbers. A bare number is refused: it could be a bit or a mask.
pub(super) struct LayersForm(Layers);

impl Form<Layers> for LayersForm {
    fn write(layers: &Layers) -> Self {
        Self(*layers)
    }

    fn read(self) -> Result<Layers, String> {
        Ok(self.0)
    }
}

impl Serialize for LayersForm {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Layers::ALL => serializer.serialize_unit_variant("Layers", 0, "All"),
            layers => serializer.collect_seq(layers.numbers()),
        }
    }
}

impl<'de> Deserialize<'de> for LayersForm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // RON hands a visitor any bare word as the same unit, so only the text tells `All` from a slip.
        let raw = <&ron::value::RawValue>::deserialize(deserializer)?;
        let mut code = tokens(raw.get_ron()).filter(|token| token.kind != Kind::Comment);
        let layers = match code.next().map(|token| token.text) {
            Some("All") if code.next().is_none() => Ok(Layers::ALL),
            Some("None") if code.next().is_none() => Ok(Layers::NONE),
            Some("[") => raw.into_rust().map_err(|error| error.code.to_string()).and_then(from_bits),
            _ => Err("layers are `All`, or a list of bit numbers such as `[0, 2]`".to_owned()),
        };
        layers.map(Self).map_err(Error::custom)
    }
}

fn from_bits(bits: Vec<Whole>) -> Result<Layers, String> {
    bits.into_iter().try_fold(Layers::NONE, |layers, Whole(bit)| match bit {
        0..u32::BITS => Ok(layers | Layers::bit(bit)),
        _ => Err(format!("there is no layer {bit}: they are numbered from 0 to 31")),
    })
}
