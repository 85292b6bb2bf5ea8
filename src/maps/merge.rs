//! Joining like cells into rectangular blocks: along each row first, and then down.

use bevy::{platform::collections::HashMap, prelude::*};

#[derive(Clone, Copy)]
pub(super) struct Block {
    pub kind: u32,
    pub first: IVec2,
    pub size: IVec2,
}

#[derive(Default)]
pub(super) struct Merger {
    kinds: Vec<Kind>,
    runs: Vec<Block>,
    /// The last run of each kind and row.
    ends: HashMap<(u32, i32), usize>,
}

struct Kind {
    largest: IVec2,
    /// The run that it last added to, which the next cell most often continues.
    run: usize,
}

impl Merger {
    /// A new kind of cell, whose blocks have at most this many columns and rows. Kinds count up from 0.
    pub fn kind(&mut self, largest: IVec2) -> u32 {
        self.kinds.push(Kind { largest, run: usize::MAX });
        self.kinds.len() as u32 - 1
    }

    /// The cells of each row merge only if they come from left to right.
    #[inline]
    pub fn add(&mut self, kind: u32, cell: IVec2) {
        let Kind { largest, run } = &mut self.kinds[kind as usize];
        let mut continues = |run: usize| {
            let is_next = |run: &&mut Block| run.first + run.size.with_y(0) == cell && run.size.x < largest.x;
            self.runs.get_mut(run).filter(is_next).map(|run| run.size.x += 1).is_some()
        };
        if continues(*run) {
            return;
        }
        let end = self.ends.entry((kind, cell.y)).or_insert(usize::MAX);
        if !continues(*end) {
            *end = self.runs.len();
            self.runs.push(Block { kind, first: cell, size: IVec2::ONE });
        }
        *run = *end;
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.runs.sort_by_key(|run| run.first.y);
        let (mut blocks, mut lowest) = (Vec::<Block>::new(), HashMap::new());
        for run in self.runs {
            let most_rows = self.kinds[run.kind as usize].largest.y;
            let above = lowest.entry((run.kind, run.first.x)).or_insert(usize::MAX);
            let fits = |block: &&mut Block| {
                block.size.x == run.size.x
                    && block.first.y + block.size.y == run.first.y
                    && block.size.y < most_rows
            };
            if let Some(block) = blocks.get_mut(*above).filter(fits) {
                block.size.y += 1;
            } else {
                *above = blocks.len();
                blocks.push(run);
            }
        }
        blocks
    }
}
