//! Finding the first events of the bodies that have been loaded.

use bevy::math::DVec2;

use super::{Scene, Solver, event::Queue, links::Standing, predict::Way, settling::Found};
use crate::{collision::survey::Prospect, geometry::portion::Portion, step::threads};

/// How many parts make a portion of the work that is shared between threads.
const PORTION: usize = 128;

/// What was found in one portion. They are read in order, so it does not matter which thread filled which.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Sheet {
    links: Vec<Found>,
    /// The bodies that have been linked to all that rests near them, and whether that settles each.
    linked: Vec<(u32, bool)>,
    /// The pairs of parts that the crowd will not settle.
    unsettled: Vec<(u32, u32, Standing)>,
    events: Queue,
}

impl Solver {
    /// Indexes the bodies that have been added, for [`Self::solve_together`].
    pub fn arrange(&mut self, scene: &Scene) {
        self.part_numbers.resize(scene.registry.capacity(), 0);
        for index in 0..self.parts.len() {
            self.part_numbers[self.parts[index].slot as usize] = index as u32 + 1;
            self.set_first_bounds(scene, index);
        }
        self.awake.rebuild(&self.parts);
    }

    /// Solves bodies that may meet each other. There is a prospect for each.
    pub fn solve_together(&mut self, scene: &Scene, prospects: impl Iterator<Item = Prospect>) {
        let mut kept = core::mem::take(&mut self.sheets);
        let count = self.parts.len().div_ceil(PORTION);
        kept.resize_with(kept.len().max(count), Sheet::default);
        let sheets = &mut kept[..count];

        for &id in &scene.registry.reshaped {
            let parts = self.part_of(id).map(|part| self.body_of(part).part_indices());
            parts.into_iter().flatten().for_each(|part| self.widen_footing(scene, part));
        }
        fill(sheets, |portion, sheet| self.inspect(scene, portion, sheet));
        {
            let mut linked = sheets.iter_mut().flat_map(|sheet| sheet.linked.drain(..)).peekable();
            for (body, prospect) in prospects.enumerate() {
                self.bodies[body].prospect = prospect;
                match linked.next_if(|linked| linked.0 as usize == body) {
                    Some((_, is_settled)) => self.bodies[body].is_settled = is_settled,
                    None if prospect != Prospect::Unknown => {}
                    None => self.find_resting_overlaps(scene, body),
                }
            }
        }
        for sheet in sheets.iter_mut() {
            self.crowd.found.append(&mut sheet.links);
            for &(a, b, _) in sheet.unsettled.iter().filter(|pair| pair.2 == Standing::Sunk) {
                self.ease_apart(scene, a as usize, b as usize);
            }
        }
        if self.settle(scene) | self.apply_ease(scene) {
            self.predict_diverted(scene);
        }

        fill(sheets, |portion, sheet| self.predict_first(scene, portion, sheet));
        self.queue.extend(sheets.iter_mut().flat_map(|sheet| sheet.events.drain()));
        self.sheets = kept;
        self.run(scene);
        self.finish(scene);
    }

    fn inspect(&self, scene: &Scene, portion: Portion, sheet: &mut Sheet) {
        for part in portion.of(self.parts.len()).filter(|&part| self.parts[part].is_in_crowd()) {
            let is_settled = self.link_to_walls(scene, part, &mut sheet.links);
            sheet.linked.extend(is_settled.map(|is_settled| (self.parts[part].body, is_settled)));
        }
        self.awake.pairs(portion, |a, b| {
            match self.inspect_movers(scene, a as usize, b as usize, &mut sheet.links) {
                Standing::Settled => {}
                standing => sheet.unsettled.push((a, b, standing)),
            }
        });
    }

    /// Looks anew for what a part may meet, if a crowd or an ease has taken it off the way that was looked along.
    fn predict_diverted(&mut self, scene: &Scene) {
        for part in 0..self.parts.len() {
            let body = self.body_of(part);
            let is_eased = body.ease != DVec2::ZERO;
            let may_outgrow =
                is_eased || body.version > 0 && !self.parts[part].is_slow && !self.is_still(part);
            if let Some(way) = may_outgrow.then(|| self.way(scene, part, 0.0))
                && (self.outgrows_bounds(part, way) || is_eased)
            {
                self.predicting(|solver, queue| solver.predict_awake(scene, part, way, queue));
            }
        }
    }

    fn predict_first(&self, scene: &Scene, portion: Portion, Sheet { unsettled, events, .. }: &mut Sheet) {
        for part in portion.of(self.parts.len()) {
            let body = self.body_of(part);
            let (is_changed, is_still) = (body.version > 0, self.is_still(part));
            match body.prospect {
                _ if body.is_settled && body.ease == DVec2::ZERO && self.parts[part].is_slow => {}
                _ if !body.was_awake && !is_changed => {}
                Prospect::Clear if !is_changed || is_still => {}
                Prospect::Only(other) if !is_changed => self.predict(scene, part, other, 0.0, events),
                _ => self.predict_resting(scene, part, self.way(scene, part, 0.0), events),
            }
            if !is_still || scene.registry.refreshed_in == scene.registry.step {
                // Of two that both move or both stand, the first looks. Otherwise the one that moves does.
                self.predict_partings(
                    scene,
                    part,
                    0.0,
                    |other| (self.is_still(other), other) > (is_still, part),
                    events,
                );
            }
            if part == body.parts.start as usize {
                self.predict_lapse(scene, self.parts[part].body as usize, 0.0, events);
            }
        }
        for (a, b, _) in unsettled.drain(..) {
            self.predict_parts(scene, [a as usize, b as usize], 0.0, events);
        }
    }

    /// A slow slider gets room for any motion that a crowd can leave it, since speeds only fall.
    #[inline]
    fn set_first_bounds(&mut self, scene: &Scene, index: usize) {
        let local = self.local_bounds(scene, index);
        let (bounds, by) = self.parts[index].path(self.body_of(index), 0.0).carry(local);
        let (start, part) = (bounds.grown(self.margins(scene, index).reach()), &mut self.parts[index]);
        part.start_bounds = start;
        part.bounds = if part.is_slow { start.grown(1.001 * part.speed) } else { start.swept(by) };
    }

    /// Grows a part's bounds to cover its way, and says whether they had to grow.
    pub(super) fn outgrows_bounds(&mut self, part: usize, way: Way) -> bool {
        let needed = way.swept();
        let outgrows = !self.parts[part].bounds.contains(needed);
        if outgrows {
            self.parts[part].bounds = self.parts[part].bounds.union(needed);
            self.awake.grow(part, self.parts[part].bounds);
        }
        outgrows
    }
}

fn fill(sheets: &mut [Sheet], work: impl Fn(Portion, &mut Sheet) + Sync) {
    let count = sheets.len();
    threads::share(threads::count(count > 4), sheets.iter_mut().enumerate(), |(index, sheet)| {
        work(Portion { index, count }, sheet)
    });
}
