//! Shapes, sweeps, directions and polar form: plain maths, with no ECS in it.

mod directions;
mod polar;

pub(crate) use directions::HYSTERESIS;
pub use directions::{Directions, DirectionsError, DirectionsKind, Sector};
pub use polar::Polar;
pub(crate) use polar::{angle_of, direction_of};
