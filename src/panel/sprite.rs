//! The outline of an entity's sprite, in the entity's own space.

use bevy::{
    prelude::*,
    sprite::{Anchor, SpriteMesh, SpriteScalingMode},
};

use crate::{geometry::Shape, trace_image};

/// Traces the frame that the sprite shows now, at the size and place at which it is drawn.
pub(super) fn trace(world: &World, entity: Entity, max_vertices: usize) -> Result<Shape, String> {
    let (art, placement) = find(world, entity).ok_or("Neither the entity nor a child of it has a sprite.")?;
    let sprite = &art.sprite;
    if sprite.image_mode.uses_slices() {
        return Err("A sprite that is sliced or tiled cannot be traced: it is not one picture.".to_owned());
    }
    let image =
        world.resource::<Assets<Image>>().get(&sprite.image).ok_or("The sprite's image is not loaded.")?;

    let layouts = world.get_resource::<Assets<TextureAtlasLayout>>();
    let cell =
        sprite.texture_atlas.as_ref().zip(layouts).and_then(|(atlas, layouts)| atlas.texture_rect(layouts));
    let cell = cell.unwrap_or(URect { min: UVec2::ZERO, max: image.size() });
    let frame = sprite.rect.map_or(cell, |rect| URect {
        min: cell.min.saturating_add(rect.min.as_uvec2()),
        max: cell.min.saturating_add(rect.max.as_uvec2()),
    });
    let (shown, quad) = art.layout(frame.as_rect());
    let pixels =
        URect { min: shown.min.floor().as_uvec2(), max: shown.max.ceil().as_uvec2() }.intersect(frame);
    let outline = trace_image(image, Some(pixels), max_vertices).map_err(|error| error.to_string())?;

    let (scale, half) = (art.flips() * quad.size() / shown.size(), shown.half_size());
    let offset = (pixels.as_rect().center() - shown.center()) * Vec2::new(1.0, -1.0);
    let drawn = |vertex: &Vec2| quad.center() + (vertex + offset).min(half).max(-half) * scale;
    let placed = |point: Vec2| placement.transform_point(point.extend(0.0)).xy();
    Shape::polygon(outline.vertices().iter().map(drawn).map(placed)).map_err(|error| error.to_string())
}

/// A `Sprite`, or the same fields of a `SpriteMesh`.
struct Art {
    sprite: Sprite,
    is_mesh: bool,
    anchor: Vec2,
}

impl Art {
    fn of(entity: EntityRef) -> Option<Self> {
        let mesh = || {
            let SpriteMesh {
                image, texture_atlas, color, flip_x, flip_y, custom_size, rect, image_mode, ..
            } = entity.get::<SpriteMesh>()?.clone();
            Some(Sprite { image, texture_atlas, color, flip_x, flip_y, custom_size, rect, image_mode })
        };
        Some(Self {
            sprite: entity.get().cloned().or_else(mesh)?,
            is_mesh: !entity.contains::<Sprite>(),
            anchor: entity.get().map_or(Vec2::ZERO, Anchor::as_vec),
        })
    }

    fn flips(&self) -> Vec2 {
        Vec2::select(BVec2::new(self.sprite.flip_x, self.sprite.flip_y), Vec2::NEG_ONE, Vec2::ONE)
    }

    /// The part of a frame that shows, in the image's pixels, and where Bevy draws that.
    fn layout(&self, frame: Rect) -> (Rect, Rect) {
        use SpriteScalingMode::{FillCenter, FillEnd, FillStart, FitCenter, FitEnd, FitStart};

        let size = self.sprite.custom_size.unwrap_or(frame.size());
        let (zoom, mode) = (size / frame.size(), self.sprite.image_mode.scale());
        let side = match mode {
            Some(FillStart | FitStart) => -0.5,
            Some(FillEnd | FitEnd) => 0.5,
            _ => 0.0,
        };
        let quad = |shift: Vec2, size: Vec2| Rect {
            min: shift - (self.anchor + 0.5) * size,
            max: shift - (self.anchor - 0.5) * size,
        };
        match mode {
            None => (frame, quad(Vec2::ZERO, size)),
            Some(FillCenter | FillStart | FillEnd) => {
                let shown = size / zoom.max_element();
                let centre = frame.center() + side * self.flips() * (frame.size() - shown);
                (Rect { min: centre - 0.5 * shown, max: centre + 0.5 * shown }, quad(Vec2::ZERO, size))
            }
            Some(FitCenter | FitStart | FitEnd) => {
                let fitted = frame.size() * zoom.min_element();
                // Bevy's two kinds of sprite put it in different places.
                let way = if self.is_mesh { Vec2::ONE } else { Vec2::new(2.0, -2.0) * (self.anchor + 0.5) };
                (frame, quad(side * way * (size - fitted), fitted))
            }
        }
    }
}

/// The art of the entity, or else of its first child that has any, and where that stands in the entity's space.
fn find(world: &World, entity: Entity) -> Option<(Art, Transform)> {
    let own = world.get_entity(entity).ok()?;
    if let Some(art) = Art::of(own) {
        return Some((art, Transform::IDENTITY));
    }
    let mut children = own.get::<Children>()?.iter().filter_map(|child| world.get_entity(child).ok());
    children.find_map(|child| Some((Art::of(child)?, *child.get()?)))
}
