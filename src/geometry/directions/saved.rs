//! The form that a set takes in a scene: how it was made. Loading checks it as making it did.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Directions, DirectionsError, DirectionsKind};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Saved {
    Any,
    Even { count: usize, offset: f32 },
    Isometric,
    Rounded(f32),
    Custom(Vec<[f32; 2]>),
}

impl From<Directions> for Saved {
    fn from(set: Directions) -> Self {
        match set.kind() {
            DirectionsKind::Any => Self::Any,
            DirectionsKind::Even { count, offset } => Self::Even { count, offset },
            DirectionsKind::Isometric => Self::Isometric,
            DirectionsKind::Rounded(k) => Self::Rounded(k),
            DirectionsKind::Custom => {
                Self::Custom(set.as_slice().iter().map(|unit| unit.to_array()).collect())
            }
        }
    }
}

impl TryFrom<Saved> for Directions {
    type Error = DirectionsError;

    fn try_from(saved: Saved) -> Result<Self, DirectionsError> {
        match saved {
            Saved::Any => Ok(Self::any()),
            Saved::Even { count, offset } => Self::even_from(count, offset),
            Saved::Isometric => Ok(Self::isometric()),
            Saved::Rounded(k) => Self::rounded(k),
            Saved::Custom(vectors) => Self::listed(vectors.into_iter().map(Vec2::from_array)),
        }
    }
}
