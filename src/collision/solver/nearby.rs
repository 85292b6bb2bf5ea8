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

#[derive(Default)]
pub struct Nearby {
    layers: Vec<Layer>,
    /// By part: bounds that cover all that is left of its motion, and the layer and entry that they are filed in.
    homes: Vec<(Bounds, Option<(usize, Entry)>)>,
    /// Parts that were resting and have been set moving within the step, or that have outgrown their entries.
    strays: Vec<usize>,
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
            let index = self.layers.partition_point(|layer| layer.number < number);
            if self.layers.get(index).is_none_or(|layer| layer.number != number) {
                self.layers.insert(index, Layer { number, ..Layer::default() });
            }
            // A slow part gets room for any motion that an island can leave it.
            let bounds = match part.is_slow {
                true => part.start_bounds.grown(ABOUT_ONE * part.stride),
                false => part.start_bounds.swept(bodies.path(id as usize, 0.0).by.as_vec2()),
            };
            let layer = &mut self.layers[index];
            layer.members.push(Item { bounds, id });
            layer.filter = layer.filter.union(part.filter);
            self.homes.push((bounds, None));
        }
        for (layer, number) in self.layers.iter_mut().zip(0..) {
            let filed = |id: u32, entry| self.homes[id as usize].1 = Some((number, entry));
            layer.index.rebuild(&mut layer.members, filed);
        }
    }

    /// Those of a part that has been moving.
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
        self.homes.resize(self.homes.len().max(part + 1), (Bounds::EMPTY, None));
        let (bounds, home) = &mut self.homes[part];
        if bounds.contains(needed) {
            return false;
        }
        self.strays.extend((*bounds == Bounds::EMPTY).then_some(part));
        *bounds = bounds.union(needed);
        if let Some((layer, entry)) = home.take_if(|it| !self.layers[it.0].index.grow(it.1, *bounds)) {
            self.layers[layer].index.remove(entry);
            self.strays.push(part);
        }
        true
    }

    /// Visits the parts that have been moving in this step, and may come within some bounds.
    pub fn parts(&self, bounds: Bounds, filter: Filter, mut visit: impl FnMut(usize)) {
        for layer in self.layers.iter().filter(|layer| layer.filter.admits(filter)) {
            layer.index.overlapping(bounds, &mut |id| visit(id as usize));
        }
        self.strays.iter().copied().filter(|&stray| self.bounds(stray).overlaps(bounds)).for_each(visit);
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
