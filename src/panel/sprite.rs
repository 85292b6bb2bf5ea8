//! The outline of an entity's sprite, in the entity's own space.

use bevy::{prelude::*, sprite::Anchor};

use crate::{geometry::Shape, trace_image};

/// Traces the frame that the sprite shows now, at the size and place at which it is drawn.
pub(super) fn trace(world: &World, entity: Entity, max_vertices: usize) -> Result<Shape, String> {
    let (art, placement) = find(world, entity).ok_or("Neither the entity nor a child of it has a sprite.")?;
    let sprite = art.get::<Sprite>().ok_or("The sprite is gone.")?;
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
    let outline = trace_image(image, Some(frame), max_vertices).map_err(|error| error.to_string())?;

    let pixels = frame.size().as_vec2();
    let size = sprite.custom_size.unwrap_or(pixels);
    let scale = Vec2::select(BVec2::new(sprite.flip_x, sprite.flip_y), -size, size) / pixels;
    let centre = -art.get::<Anchor>().map_or(Vec2::ZERO, Anchor::as_vec) * size;
    let placed = |vertex: &Vec2| placement.transform_point((centre + vertex * scale).extend(0.0)).xy();
    Shape::polygon(outline.vertices().iter().map(placed)).map_err(|error| error.to_string())
}

/// The entity, or else its first child with a sprite, and where that stands in the entity's space.
fn find(world: &World, entity: Entity) -> Option<(EntityRef<'_>, Transform)> {
    let own = world.get_entity(entity).ok()?;
    if own.contains::<Sprite>() {
        return Some((own, Transform::IDENTITY));
    }
    let mut children = own.get::<Children>()?.iter().filter_map(|child| world.get_entity(child).ok());
    let child = children.find(EntityRef::contains::<Sprite>)?;
    Some((child, *child.get()?))
}
