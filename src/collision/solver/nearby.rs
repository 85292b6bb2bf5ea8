//! What is near a part. Those that are awake are indexed anew in each step.
//!
//! There is an index for each layer, so ten thousand bullets that do not meet bullets never search among them.

use smallvec::SmallVec;

use super::Bodies;
use crate::collision::{Filter, Scene, SlotId};
use crate::geometry::{Bounds, Entry, Index, Item, Portion};

/// A part that goes no more than this many times its stride has only been rounded.
pub const ABOUT_ONE: f32 = 1.001;

/// The parts whose lowest layer is the same.
#[derive(Default)]
struct Layer {
    number: u32,
    index: Index,
    members: Vec<Item>,
    filter: Filter,
}

#[derive(Clone, Copy)]
enum Home {
    Nowhere,
    Filed(u8, Entry),
    /// An index into the strays.
    Stray(u32),
}

#[derive(Default)]
pub struct Nearby {
    layers: Vec<Layer>,
    /// By part: bounds that cover all that is left of its motion, and where they are filed.
    homes: Vec<(Bounds, Home)>,
    /// Parts that were resting and have been set moving within the step, or that have outgrown their entries.
    strays: Vec<Item>,
}

impl Nearby {
    pub fn rebuild(&mut self, bodies: &Bodies) {
        for layer in &mut self.layers {
            layer.members.clear();
            layer.filter = Filter::NONE;
        }
        self.strays.clear();
        self.homes.clear();
        for (part, id) in bodies.parts().iter().zip(0..) {
            let number = part.filter.member.0.trailing_zeros();
            let index =
                self.layers.binary_search_by_key(&number, |layer| layer.number).unwrap_or_else(|index| {
                    self.layers.insert(index, Layer { number, ..Layer::default() });
                    index
                });
            // A slow part gets room for any motion that an island can leave it.
            let bounds = match part.is_slow {
                true => part.start_bounds.grown(ABOUT_ONE * part.stride),
                false => part.start_bounds.swept(bodies.path(id as usize, 0.0).by.as_vec2()),
            };
            let layer = &mut self.layers[index];
            layer.members.push(Item { bounds, id });
            layer.filter = layer.filter.union(part.filter);
            self.homes.push((bounds, Home::Nowhere));
        }
        for (layer, number) in self.layers.iter_mut().zip(0..) {
            let filed = |id: u32, entry| self.homes[id as usize].1 = Home::Filed(number, entry);
            layer.index.rebuild(&mut layer.members, filed);
        }
    }

    /// Those of a part that was awake as the step began.
    pub fn bounds(&self, part: usize) -> Bounds {
        self.homes[part].0
    }

    /// Visits one portion of the pairs of parts whose bounds overlap and whose layers may meet, the lesser first.
    pub fn pairs(&self, portion: Portion, mut visit: impl FnMut(usize, usize)) {
        let mut visit = |a: u32, b: u32| visit(a.min(b) as usize, a.max(b) as usize);
        for (number, layer) in self.layers.iter().enumerate() {
            if layer.filter.admits(layer.filter) {
                layer.index.pairs(portion, &mut visit);
            }
            for other in self.layers[..number].iter().filter(|other| other.filter.admits(layer.filter)) {
                let (few, many) =
                    if layer.members.len() < other.members.len() { (layer, other) } else { (other, layer) };
                for member in &few.members[portion.of(few.members.len())] {
                    many.index.overlapping(member.bounds, &mut |id| visit(member.id, id));
                }
            }
        }
    }

    /// Grows a part's bounds to cover some more, and says whether they had to grow.
    pub fn cover(&mut self, part: usize, needed: Bounds) -> bool {
        self.homes.resize(self.homes.len().max(part + 1), (Bounds::EMPTY, Home::Nowhere));
        let (bounds, home) = &mut self.homes[part];
        if bounds.contains(needed) {
            return false;
        }
        *bounds = bounds.union(needed);
        match *home {
            Home::Stray(index) => self.strays[index as usize].bounds = *bounds,
            Home::Filed(layer, entry) if self.layers[usize::from(layer)].index.grow(entry, *bounds) => {}
            old => {
                if let Home::Filed(layer, entry) = old {
                    self.layers[usize::from(layer)].index.remove(entry);
                }
                *home = Home::Stray(self.strays.len() as u32);
                self.strays.push(Item { bounds: *bounds, id: part as u32 });
            }
        }
        true
    }

    /// Visits the parts that have been moving in this step, and may come within some bounds.
    pub fn parts(&self, bounds: Bounds, filter: Filter, mut visit: impl FnMut(usize)) {
        for layer in self.layers.iter().filter(|layer| layer.filter.admits(filter)) {
            layer.index.overlapping(bounds, &mut |id| visit(id as usize));
        }
        self.strays
            .iter()
            .filter(|stray| stray.bounds.overlaps(bounds))
            .for_each(|stray| visit(stray.id as usize));
    }

    /// The colliders that may come within some bounds in this step, once each and in the order of their ranks.
    pub fn colliders(&self, scene: &Scene, bodies: &Bodies, bounds: Bounds, filter: Filter) -> Colliders {
        let mut found = Colliders::new();
        scene.registry.resting().overlapping(bounds, |other| found.push(other));
        self.parts(bounds, filter, |other| found.push(bodies.part(other).slot));
        found.sort_unstable_by_key(|&other| scene.registry[other].rank);
        // A sleeper that has been set moving is in both indices.
        found.dedup();
        found
    }
}

pub type Colliders = SmallVec<[SlotId; 16]>;

/// What rested within some bounds as the step began, in the order of their ranks.
#[inline(always)]
pub fn resting(scene: &Scene, bounds: Bounds) -> Colliders {
    let mut found = Colliders::new();
    scene.registry.resting().overlapping(bounds, |other| found.push(other));
    found.sort_unstable_by_key(|&other| scene.registry[other].rank);
    found
}
