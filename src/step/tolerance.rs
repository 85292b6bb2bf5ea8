//! The one length that sets every tolerance.

use bevy::prelude::*;

/// How close is close enough, in world units. Every other tolerance of the crate derives from it.
///
/// The default of 0.05 suits a game in pixels. A game in metres rescales it:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// App::new().insert_resource(Tolerance::for_pixels_per_unit(32.0));
/// ```
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
pub struct Tolerance(f32);

impl Tolerance {
    const IN_PIXELS: f32 = 0.05;

    /// A tolerance of this length. One that is not positive and finite gives a warning and the default.
    pub fn new(length: f32) -> Self {
        if length.is_normal() && length > 0.0 {
            return Self(length);
        }
        warn!("a tolerance must be positive and finite, not {length}: using the default");
        Self::default()
    }

    /// The default tolerance for a game in which one world unit is this many pixels.
    pub fn for_pixels_per_unit(pixels: f32) -> Self {
        Self::new(Self::IN_PIXELS / pixels)
    }

    /// The length near the origin. Far from it, the step allows a few spacings of `f32` instead.
    pub fn length(self) -> f32 {
        self.0
    }

    /// The length of a pixel, for a game that set this by [`for_pixels_per_unit`](Self::for_pixels_per_unit).
    #[cfg(feature = "gizmos")]
    pub(crate) fn pixel(self) -> f32 {
        self.0 / Self::IN_PIXELS
    }

    /// The length at a place in the world.
    #[inline]
    pub(crate) fn at(self, world_point: Vec2) -> f32 {
        self.0.max(4.0 * f32::EPSILON * world_point.abs().max_element())
    }
}

impl Default for Tolerance {
    fn default() -> Self {
        Self(Self::IN_PIXELS)
    }
}
