//! Making each distinct shape once.

use bevy::{math::Affine2, platform::collections::HashMap, prelude::*};

use super::figure::Figure;
use crate::{
    geometry::Shape,
    maps::{
        draft::{Draft, Meaning},
        error::Outcome,
    },
};

/// About what a vertex takes in a shape, with its faces and its share of the tree.
const BYTES_A_VERTEX: u64 = 64;

/// By the kind and the bits of the figure.
#[derive(Default)]
pub struct Shapes(HashMap<(u8, Vec<[u32; 2]>), Outcome<Shape>>);

/// A collider that can be placed, and its middle in the space of the figure that it was made from.
#[derive(Clone, Copy)]
pub struct Model {
    pub index: u32,
    pub middle: Vec2,
}

impl Shapes {
    /// A figure that is no valid shape gives a warning and nothing.
    pub fn model(
        &mut self,
        figure: Figure,
        meaning: &Meaning,
        place: &dyn Fn() -> String,
        draft: &mut Draft,
    ) -> Outcome<Option<Model>> {
        let middle = Some(figure.bounds().center()).filter(|middle| middle.is_finite()).unwrap_or_default();
        match self.shape(&figure.mapped(Affine2::from_translation(-middle)), draft)? {
            Ok(shape) => Ok(Some(Model { index: draft.model(shape.clone(), meaning), middle })),
            Err(cause) => {
                draft.warn(&place(), &format!("it is left out, as {cause}"));
                Ok(None)
            }
        }
    }

    fn shape(&mut self, figure: &Figure, draft: &mut Draft) -> Outcome<&Outcome<Shape>> {
        let (kind, radii) = match figure {
            Figure::Polygon(_) => (0, Mat2::ZERO),
            Figure::Polyline(_) => (1, Mat2::ZERO),
            Figure::Round { radii, .. } => (2, *radii),
        };
        let points = figure.points().iter().copied().chain([radii.x_axis, radii.y_axis]);
        let mut vertices = 0;
        let shape = self
            .0
            .entry((kind, points.map(|point| point.to_array().map(f32::to_bits)).collect()))
            .or_insert_with(|| {
                let shape = figure.shape().map_err(|error| error.to_string());
                vertices = shape.as_ref().map_or(figure.points().len(), |shape| shape.vertices().len());
                shape.and_then(|shape| {
                    if shape.is_finite() { Ok(shape) } else { Err("its size is not finite".into()) }
                })
            });
        draft.copies.spend(size_of_val(figure.points()) as u64 + BYTES_A_VERTEX * vertices as u64)?;
        Ok(shape)
    }
}
