//! Finding a list that is too long before the parser has to read all of it.

use super::scan::{Kind, tokens_and_fields};
use crate::geometry::{Directions, DirectionsError, Shape};

/// Where the first field to hold more numbers than any setting of its kind goes past that, and what its limit is.
///
/// This only bounds the work. Whether a shorter list is valid is for its setting to say.
pub(super) fn first_excess(text: &str) -> Option<(usize, String)> {
    let (mut name, mut numbers, mut follows_comma) = ("", 1, false);
    for (token, field) in tokens_and_fields(text).filter(|(token, _)| token.kind != Kind::Comment) {
        if let Some((_, next)) = field {
            (name, numbers) = (next, 1);
        } else if follows_comma && token.kind != Kind::Close && token.depth > 2 {
            numbers += 1;
            if let Some(cause) = excess(name, numbers) {
                return Some((token.start, cause));
            }
        }
        follows_comma = token.text == ",";
    }
    None
}

/// A vertex takes two numbers, and so may a direction.
fn excess(field: &str, numbers: usize) -> Option<String> {
    match field {
        "member" | "meets" | "passes" | "avoids" if numbers > u32::BITS as usize => {
            Some(format!("a list holds at most {} layers", u32::BITS))
        }
        "directions" | "snap" if numbers > 2 * Directions::MAX => Some(DirectionsError::TooMany.to_string()),
        "shape" if numbers > 2 * Shape::MAX_POLYLINE_VERTICES => Some(format!(
            "a polygon has at most {} vertices, and a polyline {}",
            Shape::MAX_POLYGON_VERTICES,
            Shape::MAX_POLYLINE_VERTICES
        )),
        _ => None,
    }
}
