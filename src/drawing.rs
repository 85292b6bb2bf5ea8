//! Where entities are drawn, and what their pictures say of their shape.

mod smoothing;
#[cfg(feature = "sprite")]
mod trace_image;

pub use self::smoothing::{Smoothed, SmoothingPlugin, SmoothingSystems};
#[cfg(feature = "sprite")]
pub use self::trace_image::trace_image;
