//! The form that a setting takes in a file, and the checks on the way in. Here are numbers and angles.

use core::{fmt, marker::PhantomData};

use bevy::prelude::*;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, Error, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

/// How a `T` is written.
pub(super) trait Form<T>: Serialize + DeserializeOwned {
    fn write(value: &T) -> Self;
    /// The error says what is wrong with the value.
    fn read(self) -> Result<T, String>;
}

/// Gives a field its form: `#[serde(with = "As::<Degrees>")]`.
pub(super) struct As<F>(PhantomData<F>);

impl<F> As<F> {
    pub fn serialize<T, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error>
    where
        F: Form<T>,
    {
        F::write(value).serialize(serializer)
    }

    pub fn deserialize<'de, T, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error>
    where
        F: Form<T>,
    {
        F::deserialize(deserializer)?.read().map_err(Error::custom)
    }
}

impl<T, F: Form<T>> Form<Option<T>> for Option<F> {
    fn write(value: &Option<T>) -> Self {
        value.as_ref().map(F::write)
    }

    fn read(self) -> Result<Option<T>, String> {
        self.map(F::read).transpose()
    }
}

/// A length, a speed or the like: finite, and not negative.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Amount(pub f32);

impl Form<f32> for Amount {
    fn write(value: &f32) -> Self {
        Self(*value)
    }

    fn read(self) -> Result<f32, String> {
        let is_valid = self.0.is_finite() && self.0 >= 0.0;
        is_valid.then_some(self.0).ok_or_else(|| format!("{} is not a finite number of 0 or more", self.0))
    }
}

/// A weight or the like: finite, and above 0.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Positive(f32);

impl Form<f32> for Positive {
    fn write(value: &f32) -> Self {
        Self(*value)
    }

    fn read(self) -> Result<f32, String> {
        let is_valid = self.0.is_finite() && self.0 > 0.0;
        is_valid.then_some(self.0).ok_or_else(|| format!("{} is not a finite number above 0", self.0))
    }
}

/// A count, which may be written `3` or `3.0`.
#[derive(Serialize, Deserialize, Clone, Copy)]
#[serde(try_from = "f64", into = "u32")]
pub(super) struct Whole(pub u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = Some(Self(number as u32)).filter(|whole| f64::from(whole.0) == number);
        whole.ok_or_else(|| format!("{number:?} is not a whole number of 0 or more"))
    }
}

impl From<Whole> for u32 {
    fn from(whole: Whole) -> Self {
        whole.0
    }
}

impl Form<u32> for Whole {
    fn write(value: &u32) -> Self {
        Self(*value)
    }

    fn read(self) -> Result<u32, String> {
        Ok(self.0)
    }
}

/// `(x, y)`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Pair((f32, f32));

impl Pair {
    pub fn unchecked(self) -> Vec2 {
        self.0.into()
    }
}

impl Form<Vec2> for Pair {
    fn write(value: &Vec2) -> Self {
        Self((*value).into())
    }

    fn read(self) -> Result<Vec2, String> {
        Some(Vec2::from(self.0))
            .filter(|pair| pair.is_finite())
            .ok_or_else(|| format!("{:?} is not finite", self.0))
    }
}

/// `(width, height)`, both above 0.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Size((Positive, Positive));

impl Form<Vec2> for Size {
    fn write(value: &Vec2) -> Self {
        Self((Positive(value.x), Positive(value.y)))
    }

    fn read(self) -> Result<Vec2, String> {
        Ok(Vec2::new(self.0.0.read()?, self.0.1.read()?))
    }
}

/// An angle, which is in radians in code. It is an `f64`, so that every angle has a form that reads back exactly.
#[derive(Serialize, Deserialize, Default)]
#[serde(transparent)]
pub(super) struct Degrees(f64);

impl Form<f32> for Degrees {
    fn write(value: &f32) -> Self {
        let exact = f64::from(*value).to_degrees();
        Self(fewest_digits(exact, |degrees| radians(degrees) == *value).unwrap_or(exact))
    }

    fn read(self) -> Result<f32, String> {
        Some(radians(self.0))
            .filter(|angle| angle.is_finite())
            .ok_or_else(|| format!("{:?} is not a finite angle", self.0))
    }
}

/// Degrees that are not negative, such as a rate of turn.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct AmountOfDegrees(Degrees);

impl Form<f32> for AmountOfDegrees {
    fn write(value: &f32) -> Self {
        Self(Degrees::write(value))
    }

    fn read(self) -> Result<f32, String> {
        Amount(self.0.0 as f32).read().and(self.0.read())
    }
}

/// A direction: its angle in degrees, or `(x, y)` where no angle reads back exactly.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Bearing {
    Angle(f64),
    Vector(Pair),
}

impl Form<Dir2> for Bearing {
    fn write(value: &Dir2) -> Self {
        let angle = f64::from(ops::atan2(value.y, value.x)).to_degrees().rem_euclid(360.0);
        let exact = fewest_digits(angle, |degrees| direction(degrees) == *value);
        exact.map_or(Self::Vector(Pair::write(value)), Self::Angle)
    }

    fn read(self) -> Result<Dir2, String> {
        match self {
            Self::Angle(degrees) => Degrees(degrees).read().map(|_| direction(degrees)),
            Self::Vector(pair) => match pair.read()? {
                // Normalizing again could change the last bit.
                unit if (unit.length_squared() - 1.0).abs() < 1e-5 => Ok(Dir2::new_unchecked(unit)),
                vector => Dir2::new(vector / vector.abs().max_element())
                    .or(Err("(0, 0) is not a direction".to_owned())),
            },
        }
    }
}

impl<'de> Deserialize<'de> for Bearing {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BearingVisitor)
    }
}

struct BearingVisitor;

impl<'de> Visitor<'de> for BearingVisitor {
    type Value = Bearing;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an angle in degrees, or a vector `(x, y)`")
    }

    fn visit_i64<E>(self, degrees: i64) -> Result<Bearing, E> {
        Ok(Bearing::Angle(degrees as f64))
    }

    fn visit_u64<E>(self, degrees: u64) -> Result<Bearing, E> {
        Ok(Bearing::Angle(degrees as f64))
    }

    fn visit_f64<E>(self, degrees: f64) -> Result<Bearing, E> {
        Ok(Bearing::Angle(degrees))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, pair: A) -> Result<Bearing, A::Error> {
        Pair::deserialize(SeqAccessDeserializer::new(pair)).map(Bearing::Vector)
    }
}

/// For a round number, the same bits as `f32::to_radians` gives in a game's code.
pub(crate) fn radians(degrees: f64) -> f32 {
    let narrow = degrees as f32;
    if f64::from(narrow) == degrees { narrow.to_radians() } else { degrees.to_radians() as f32 }
}

/// Exact along the axes and the diagonals.
pub(crate) fn direction(degrees: f64) -> Dir2 {
    const COMPASS: [Dir2; 8] = [
        Dir2::X,
        Dir2::NORTH_EAST,
        Dir2::Y,
        Dir2::NORTH_WEST,
        Dir2::NEG_X,
        Dir2::SOUTH_WEST,
        Dir2::NEG_Y,
        Dir2::SOUTH_EAST,
    ];
    let degrees = degrees.rem_euclid(360.0);
    if degrees % 45.0 == 0.0 {
        return COMPASS[(degrees / 45.0) as usize % 8];
    }
    let (sin, cos) = ops::sin_cos(radians(degrees));
    Dir2::new_unchecked(Vec2::new(cos, sin))
}

/// The number with the fewest decimals near `exact` that serves as well.
fn fewest_digits(exact: f64, serves: impl Fn(f64) -> bool) -> Option<f64> {
    [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6]
        .into_iter()
        .map(|scale| (exact * scale).round() / scale + 0.0)
        .find(|&near| serves(near))
}
