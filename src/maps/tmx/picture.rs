//! Where Tiled draws a tile's picture. Its collision shapes go with it.

use bevy::{math::Affine2, prelude::*};
use tiled::{FillMode, ObjectAlignment, Orientation, TileData, TileRenderSize, Tileset};

use super::{
    cells::{FLIP_DIAGONAL, FLIP_X, FLIP_Y, TURN_120},
    figure::turn,
    grid::Grid,
};

pub struct Picture<'a> {
    tileset: &'a Tileset,
    pub size: Vec2,
}

impl<'a> Picture<'a> {
    pub fn new(tileset: &'a Tileset, tile: Option<&TileData>) -> Self {
        let own =
            tile.and_then(|tile| tile.image_rect).map(|image| ivec2(image.width, image.height).as_vec2());
        let shared = uvec2(tileset.tile_width, tileset.tile_height).max(UVec2::ONE).as_vec2();
        Self { tileset, size: own.filter(|size| size.min_element() > 0.0).unwrap_or(shared) }
    }

    /// From the picture's pixels to the box round its cell, on whose bottom left it stands.
    pub fn in_cell(&self, flags: u32, grid: &Grid) -> Affine2 {
        let size = if self.tileset.tile_render_size == TileRenderSize::Grid { grid.cell } else { self.size };
        Affine2::from_translation(Vec2::Y * (grid.cell.y - size.y)) * self.in_frame(size, flags, grid)
    }

    /// From the picture's pixels to a frame of this size, whose top left is the origin.
    pub fn in_frame(&self, frame: Vec2, flags: u32, grid: &Grid) -> Affine2 {
        let mut scale = frame / self.size;
        if self.tileset.fill_mode == FillMode::PreserveAspectFit {
            scale = Vec2::splat(scale.min_element());
        }
        let mut middle = 0.5 * frame + scale * ivec2(self.tileset.offset_x, self.tileset.offset_y).as_vec2();
        let has = |flag: u32| f32::from(flags & flag != 0);
        let (scale, flip) =
            (Mat2::from_diagonal(scale), Mat2::from_diagonal(1.0 - 2.0 * vec2(has(FLIP_X), has(FLIP_Y))));
        let linear = if grid.orientation == Orientation::Hexagonal {
            turn(60.0 * has(FLIP_DIAGONAL) + 120.0 * has(TURN_120)) * flip * scale
        } else if flags & FLIP_DIAGONAL != 0 {
            // Its width and height change places, and its bottom left stays.
            middle += 0.5 * (frame.y - frame.x);
            flip * Mat2::from_cols(Vec2::Y, Vec2::X) * scale
        } else {
            flip * scale
        };
        Affine2::from_mat2_translation(linear, middle - linear * (0.5 * self.size))
    }

    /// The point of a tile object's frame that its position gives, from 0 to 1 each way.
    pub fn alignment(&self, grid: &Grid) -> Vec2 {
        match self.tileset.object_alignment {
            ObjectAlignment::TopLeft => vec2(0.0, 0.0),
            ObjectAlignment::Top => vec2(0.5, 0.0),
            ObjectAlignment::TopRight => vec2(1.0, 0.0),
            ObjectAlignment::Left => vec2(0.0, 0.5),
            ObjectAlignment::Center => vec2(0.5, 0.5),
            ObjectAlignment::Right => vec2(1.0, 0.5),
            ObjectAlignment::Unspecified if grid.orientation == Orientation::Isometric => vec2(0.5, 1.0),
            ObjectAlignment::Unspecified | ObjectAlignment::BottomLeft => vec2(0.0, 1.0),
            ObjectAlignment::Bottom => vec2(0.5, 1.0),
            ObjectAlignment::BottomRight => vec2(1.0, 1.0),
        }
    }
}
