//! Undo and redo for one entity or preset.

use std::collections::VecDeque;

use crate::presets::Preset;

const MOST_UNDOS: usize = 200;

pub(super) struct History {
    /// The settings before the first edit.
    original: Preset,
    undos: VecDeque<Preset>,
    redos: Vec<Preset>,
    /// Whether the drag that made the last edit goes on. A whole drag is one edit.
    is_dragging: bool,
}

impl History {
    pub fn new(original: Preset) -> Self {
        Self { original, undos: VecDeque::new(), redos: Vec::new(), is_dragging: false }
    }

    pub fn original(&self) -> &Preset {
        &self.original
    }

    pub fn record(&mut self, before: Preset, is_dragging: bool) {
        if !self.is_dragging {
            if self.undos.len() == MOST_UNDOS {
                self.undos.pop_front();
            }
            self.undos.push_back(before);
        }
        self.redos.clear();
        self.is_dragging = is_dragging;
    }

    pub fn end_drag(&mut self) {
        self.is_dragging = false;
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    pub fn undo(&mut self, present: &Preset) -> Option<Preset> {
        self.undos.pop_back().inspect(|_| self.redos.push(present.clone()))
    }

    pub fn redo(&mut self, present: &Preset) -> Option<Preset> {
        self.redos.pop().inspect(|_| self.undos.push_back(present.clone()))
    }
}
