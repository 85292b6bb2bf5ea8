//! The outline of an image's opaque pixels.

use bevy::prelude::*;

use crate::geometry::{Shape, TraceError, trace_outline};

/// Traces the pixels of an image that are at least half opaque, as [`trace_outline`] does for any mask.
///
/// `frame` picks a part of the image, such as a cell of an atlas. The polygon is in pixels from the centre of
/// that part. The image must be uncompressed and kept in the main world, as a loaded PNG is.
///
/// It knows nothing of a sprite that shows the image: a `custom_size`, an `image_mode`, a flip or an anchor is yours
/// to apply. The panel's Trace button applies them.
pub fn trace_image(image: &Image, frame: Option<URect>, max_vertices: usize) -> Result<Shape, TraceError> {
    let frame = frame.unwrap_or(URect { min: UVec2::ZERO, max: image.size() });
    if frame.is_empty() {
        return Err(TraceError::Empty);
    }
    // Whatever makes any pixel unreadable makes the last one so.
    if let Err(cause) = image.get_color_at(frame.max.x - 1, frame.max.y - 1) {
        return Err(TraceError::Unreadable(cause.to_string()));
    }
    let is_solid = |pixel: UVec2| {
        let UVec2 { x, y } = frame.min + pixel;
        image.get_color_at(x, y).is_ok_and(|color| color.alpha() >= 0.5)
    };
    trace_outline(frame.size(), is_solid, max_vertices)
}
