//! Where the cells of a map lie, in each of Tiled's orientations.
//!
//! A *spot* is a cell's place in a lattice in which like cells merge: its own column and row, except on a staggered
//! map, whose diamonds are flush along the diagonals.

use bevy::{math::Affine2, prelude::*};
use tiled::{Map, Orientation, StaggerAxis, StaggerIndex};

use crate::maps::error::Outcome;

/// The outline of a block of hexagons grows with the block, so blocks stay small enough for their shapes to be shared.
const LARGEST_HEXAGON_BLOCK: i32 = 16;

pub struct Grid {
    /// The size of the box round a cell.
    pub cell: Vec2,
    lattice: Lattice,
    stagger: Option<Stagger>,
    /// From the space in which objects are stored to the screen.
    pub projection: Affine2,
    pub orientation: Orientation,
}

#[derive(Clone, Copy)]
enum Lattice {
    Rectangles,
    /// `left` is the left of the first spot's box.
    Diamonds {
        left: f32,
    },
    /// `slope` is how far a hexagon's tip stands out past its sides.
    Hexagons {
        stagger: Stagger,
        slope: f32,
    },
}

/// Which lines of cells are shifted by half a cell.
#[derive(Clone, Copy)]
struct Stagger {
    has_columns: bool,
    is_even: bool,
}

impl Stagger {
    /// Swaps x and y where the lines are columns, so that the maths need only know rows.
    fn as_rows<V: Vec2Swizzles>(self, pair: V) -> V {
        if self.has_columns { pair.yx() } else { pair }
    }

    fn shift(self, line: i32) -> i32 {
        (line & 1) ^ i32::from(self.is_even)
    }
}

impl Grid {
    pub fn new(map: &Map) -> Outcome<Self> {
        let (cell, orientation) = (uvec2(map.tile_width, map.tile_height).as_vec2(), map.orientation);
        if cell.min_element() == 0.0 {
            return Err("its tiles have a width or a height of 0".into());
        }
        let plain = Self {
            cell,
            lattice: Lattice::Rectangles,
            stagger: None,
            projection: Affine2::IDENTITY,
            orientation,
        };
        match orientation {
            Orientation::Orthogonal => Ok(plain),
            Orientation::Isometric => {
                let projection = isometric(cell, map.height);
                Ok(Self {
                    lattice: Lattice::Diamonds { left: projection.translation.x - 0.5 * cell.x },
                    projection,
                    ..plain
                })
            }
            Orientation::Staggered => plain.staggered(map, 0.0),
            Orientation::Hexagonal => plain.staggered(map, map.hex_side_length.unwrap_or(0) as f32),
            Orientation::Oblique => Err("oblique maps are not read".into()),
        }
    }

    fn staggered(self, map: &Map, side: f32) -> Outcome<Self> {
        let stagger = Stagger {
            has_columns: map.stagger_axis == StaggerAxis::X,
            is_even: map.stagger_index == StaggerIndex::Even,
        };
        // Tiled lays these cells out in whole half cells.
        let half = (0.5 * (stagger.as_rows(self.cell) - side * Vec2::Y)).floor();
        if side < 0.0 || half.y < 0.0 {
            return Err(format!("the side of its hexagons, {side}, does not fit its tiles"));
        }
        let cell = stagger.as_rows(2.0 * half + side * Vec2::Y);
        Ok(if side == 0.0 {
            let left = if stagger.is_even { 0.5 * cell.x } else { 0.0 };
            Self { cell, lattice: Lattice::Diamonds { left }, stagger: Some(stagger), ..self }
        } else {
            Self { cell, lattice: Lattice::Hexagons { stagger, slope: half.y }, ..self }
        })
    }

    pub fn has_rectangles(&self) -> bool {
        matches!(self.lattice, Lattice::Rectangles)
    }

    #[inline]
    pub fn spot(&self, cell: IVec2) -> IVec2 {
        let Some(stagger) = self.stagger else { return cell };
        let cell = stagger.as_rows(cell);
        let halves = stagger.as_rows(ivec2(2 * cell.x + stagger.shift(cell.y), cell.y))
            - IVec2::X * i32::from(stagger.is_even);
        ivec2(halves.y + halves.x, halves.y - halves.x) / 2
    }

    /// The top left of the box round a spot's cell.
    #[inline]
    pub fn corner(&self, spot: IVec2) -> Vec2 {
        match self.lattice {
            Lattice::Rectangles => spot.as_vec2() * self.cell,
            Lattice::Diamonds { left } => {
                0.5 * self.cell * ivec2(spot.x - spot.y, spot.x + spot.y).as_vec2() + left * Vec2::X
            }
            Lattice::Hexagons { stagger, slope } => {
                let (spot, cell) = (stagger.as_rows(spot), stagger.as_rows(self.cell));
                let halves = (2 * spot.x + stagger.shift(spot.y)) as f32;
                stagger.as_rows(vec2(0.5 * halves * cell.x, spot.y as f32 * (cell.y - slope)))
            }
        }
    }

    /// The box round these cells.
    pub fn bounds(&self, cells: IRect) -> Rect {
        let ends = |first: i32, end: i32| {
            [first, first + 1, end - 2, end - 1].into_iter().filter(move |at| (first..end).contains(at))
        };
        let outermost = ends(cells.min.x, cells.max.x)
            .flat_map(|x| ends(cells.min.y, cells.max.y).map(move |y| ivec2(x, y)));
        let boxes =
            outermost.map(|cell| self.corner(self.spot(cell))).map(|min| Rect { min, max: min + self.cell });
        boxes.reduce(|a, b| a.union(b)).unwrap_or_default()
    }

    pub fn largest_block(&self) -> IVec2 {
        if matches!(self.lattice, Lattice::Hexagons { .. }) {
            IVec2::splat(LARGEST_HEXAGON_BLOCK)
        } else {
            IVec2::MAX
        }
    }

    /// A spot near the origin, at which a block has the same outline as at this one.
    pub fn like(&self, spot: IVec2) -> IVec2 {
        let Lattice::Hexagons { stagger, .. } = self.lattice else { return IVec2::ZERO };
        stagger.as_rows(IVec2::Y * (stagger.as_rows(spot).y & 1))
    }

    /// The outline of a block of whole cells, from the corner of its first.
    pub fn outline(&self, first: IVec2, size: IVec2) -> Vec<Vec2> {
        let from_first = |steps: IVec2| self.corner(first + steps) - self.corner(first);
        let corners = [IVec2::ZERO, size.with_y(0), size, size.with_x(0)].map(from_first);
        let (stagger, slope) = match self.lattice {
            Lattice::Rectangles => return corners.to_vec(),
            Lattice::Diamonds { .. } => {
                return corners.map(|corner| corner + 0.5 * self.cell.with_y(0.0)).to_vec();
            }
            Lattice::Hexagons { stagger, slope } => (stagger, slope),
        };
        let (size, Vec2 { x: width, y: height }) = (stagger.as_rows(size), stagger.as_rows(self.cell));
        let last = size - 1;
        let of_cell = |x: i32, y: i32, points: [Vec2; 2]| {
            points.map(|point| from_first(stagger.as_rows(ivec2(x, y))) + stagger.as_rows(point))
        };
        let (upper, lower) = (slope, height - slope);
        let top = (0..size.x).flat_map(|x| of_cell(x, 0, [vec2(0.0, upper), vec2(0.5 * width, 0.0)]));
        let right = (0..size.y).flat_map(|y| of_cell(last.x, y, [vec2(width, upper), vec2(width, lower)]));
        let bottom = (0..size.x)
            .rev()
            .flat_map(|x| of_cell(x, last.y, [vec2(width, lower), vec2(0.5 * width, height)]));
        let left = (0..size.y).rev().flat_map(|y| of_cell(0, y, [vec2(0.0, lower), vec2(0.0, upper)]));
        let mut outline: Vec<_> = top.chain(right).chain(bottom).chain(left).collect();
        outline.dedup();
        outline.pop();
        outline
    }
}

/// Objects on an isometric grid are stored in a square space, in which a cell's height is its side.
pub fn isometric(cell: Vec2, rows: u32) -> Affine2 {
    let along = 0.5 * cell / cell.y;
    Affine2::from_cols(along, along.with_x(-along.x), Vec2::X * 0.5 * cell.x * rows as f32)
}
