//! The colliders of a tile layer. Each distinct tile is worked out once, and shapes that are flush merge.

use core::ops::Range;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    Atlas, Sheet, Site,
    cells::{Chunk, FLAGS},
    figure::{Figure, SAME},
    shapes::Model,
    tilesets::Piece,
};
use crate::maps::{
    draft::Meaning,
    error::Outcome,
    merge::{Block, Merger},
};

/// More tiles than any tileset has. Past it, those that have no shapes or marks are looked up each time.
const MOST_PLAIN_TILES: usize = 1 << 16;

/// What one of a tile's shapes adds at each cell.
#[derive(Clone, Copy)]
enum Print {
    Alone(Model),
    Merged { kind: u32 },
}

/// What merges: the whole cell, or a rectangle from its corner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Patch {
    Cell,
    Rectangle([u32; 4]),
}

struct Printer<'a> {
    site: &'a Site,
    atlas: &'a Atlas<'a>,
    prints: Vec<Print>,
    /// Among the prints, by global id and flags.
    by_gid: HashMap<u32, Range<usize>>,
    plain: Range<usize>,
    merger: Merger,
    kinds: Vec<(Patch, Meaning)>,
    by_patch: HashMap<(Patch, Meaning), u32>,
}

pub(super) fn add(chunks: &[Chunk], site: &Site, atlas: &Atlas, sheet: &mut Sheet) -> Outcome {
    let mut printer = Printer::new(site, atlas);
    for chunk in chunks {
        for (row, y) in chunk.gids.chunks(chunk.columns).zip(chunk.first.y..) {
            printer.row(row, ivec2(chunk.first.x, y), sheet)?;
        }
    }
    printer.finish(sheet)
}

impl<'a> Printer<'a> {
    fn new(site: &'a Site, atlas: &'a Atlas) -> Self {
        let (prints, by_gid, merger, kinds, by_patch) = default();
        let mut printer = Self { site, atlas, prints, by_gid, plain: 0..0, merger, kinds, by_patch };
        printer.add_whole_cell(site.meaning.clone());
        Self { plain: 0..printer.prints.len(), ..printer }
    }

    fn row(&mut self, gids: &[u32], first: IVec2, sheet: &mut Sheet) -> Outcome {
        let (grid, mut last) = (&self.atlas.grid, (0, 0..0));
        for (&gid, x) in gids.iter().zip(first.x..).filter(|&(gid, _)| gid & !FLAGS != 0) {
            if gid != last.0 {
                last = (gid, self.by_gid.get(&gid).cloned().map_or_else(|| self.learn(gid, sheet), Ok)?);
            }
            sheet.tile_shapes.spend(last.1.len() as u64)?;
            for print in &self.prints[last.1.clone()] {
                let spot = grid.spot(first.with_x(x));
                match *print {
                    Print::Merged { kind } => self.merger.add(kind, spot),
                    Print::Alone(model) => {
                        sheet.draft.place(model.index, self.site.offset + grid.corner(spot) + model.middle)
                    }
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn learn(&mut self, gid: u32, sheet: &mut Sheet) -> Outcome<Range<usize>> {
        let Some(tile) = self.atlas.tilesets.by_gid(gid) else {
            if self.by_gid.len() < MOST_PLAIN_TILES {
                self.by_gid.insert(gid, self.plain.clone());
            }
            return Ok(self.plain.clone());
        };
        let (start, drawn) = (self.prints.len(), tile.picture.in_cell(gid & FLAGS, &self.atlas.grid));
        let meaning = tile.meaning(&self.site.meaning, drawn, sheet.draft)?;
        match tile.pieces(&meaning, drawn, sheet.draft)? {
            Some(pieces) => pieces.into_iter().try_for_each(|piece| self.add_piece(piece, sheet))?,
            None => self.add_whole_cell(meaning),
        }
        self.by_gid.insert(gid, start..self.prints.len());
        Ok(start..self.prints.len())
    }

    fn add_whole_cell(&mut self, meaning: Meaning) {
        if meaning.marks.make_collider(self.site.is_solid) {
            self.add_patch(Patch::Cell, self.atlas.grid.largest_block(), meaning);
        }
    }

    fn add_piece(&mut self, Piece { figure, meaning, place }: Piece, sheet: &mut Sheet) -> Outcome {
        let (grid, bounds) = (&self.atlas.grid, figure.bounds());
        let Rect { min, max } = bounds;
        // A rectangle that is as long as its cell reaches the same one in the next.
        let reaches = bounds.size().cmpge(grid.cell - SAME);
        if figure.is_polygon(&grid.outline(IVec2::ZERO, IVec2::ONE)) {
            self.add_patch(Patch::Cell, grid.largest_block(), meaning);
        } else if grid.has_rectangles()
            && reaches.any()
            && figure.is_polygon(&[min, min.with_x(max.x), max, max.with_x(min.x)])
        {
            let patch = Patch::Rectangle([min.x, min.y, max.x, max.y].map(|side| (side + 0.0).to_bits()));
            self.add_patch(patch, IVec2::select(reaches, IVec2::MAX, IVec2::ONE), meaning);
        } else {
            self.prints.extend(
                sheet.shapes.model(figure, &meaning, &|| place.clone(), sheet.draft)?.map(Print::Alone),
            );
        }
        Ok(())
    }

    fn add_patch(&mut self, patch: Patch, largest: IVec2, meaning: Meaning) {
        let kind = *self.by_patch.entry((patch, meaning)).or_insert_with_key(|key| {
            self.kinds.push(key.clone());
            self.merger.kind(largest)
        });
        self.prints.push(Print::Merged { kind });
    }

    fn finish(self, sheet: &mut Sheet) -> Outcome {
        let (grid, mut models) = (&self.atlas.grid, HashMap::new());
        for Block { kind, first, size } in self.merger.finish() {
            let key = (kind, size, grid.like(first));
            let model = if let Some(&model) = models.get(&key) {
                model
            } else {
                let (patch, meaning) = &self.kinds[kind as usize];
                let outline = match patch {
                    Patch::Cell => grid.outline(grid.like(first), size),
                    Patch::Rectangle(sides) => {
                        let [left, top, right, bottom] = sides.map(f32::from_bits);
                        let far = vec2(right, bottom) + (size - 1).as_vec2() * grid.cell;
                        vec![vec2(left, top), far.with_y(top), far, far.with_x(left)]
                    }
                };
                let model = sheet.shapes.model(
                    Figure::Polygon(outline),
                    meaning,
                    &|| self.site.place.clone(),
                    sheet.draft,
                )?;
                *models.entry(key).or_insert(model)
            };
            if let Some(model) = model {
                sheet.draft.place(model.index, self.site.offset + grid.corner(first) + model.middle);
            }
        }
        Ok(())
    }
}
