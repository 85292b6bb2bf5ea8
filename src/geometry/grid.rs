//! A grid for bounds of about one size, spread about evenly. A search of it takes no descent.
//!
//! Each item is filed once, under its least corner, and a search reaches back by the size of the largest. The items
//! of a row lie together from left to right, so the cells that a search wants in it are one run of quads.

use core::ops::Range;

use bevy::{math::DVec2, prelude::*};

use super::{
    bounds::Bounds,
    portion::Portion,
    quad::{Item, MovingProbe, Place, Probe, Quad, lanes},
};

/// How many items the layout is chosen from.
const SAMPLES: usize = 64;
/// The share of a cell that a search reaches further by, for rounding.
const SPARE: f64 = 1.0 / 128.0;
/// Past this many items in the cell of the average item, a tree is quicker.
const MOST_CROWDING: usize = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    quads: Vec<Quad>,
    /// For each row, the place of each cell's first item, and then that of the row's end.
    starts: Vec<u32>,
    /// The corner that each place was filed under.
    corners: Vec<Vec2>,
    origin: DVec2,
    cells_per_unit: DVec2,
    /// The last column and the last row, which reach on without end as the first ones do.
    last: UVec2,
    /// The largest item that belongs here, along either axis.
    largest: f32,
    /// How far any item reaches from its corner, in cells and with room to spare.
    reach_back: DVec2,
    reach_on: DVec2,
}

impl Grid {
    pub fn clear(&mut self) {
        self.quads.clear();
    }

    /// Replaces the contents with those items that suit a grid, and tells `placed` where each id went. The others
    /// are moved to the front of the list, and counted.
    pub fn rebuild(&mut self, items: &mut [Item], mut placed: impl FnMut(u32, Place)) -> usize {
        self.clear();
        if items.len() < SAMPLES || !self.lay_out(items) {
            return items.len();
        }
        let mut misfits = 0;
        let (mut size, mut crowding) = (DVec2::ZERO, 0);
        for index in 0..items.len() {
            let Bounds { min, max } = items[index].bounds;
            if (max - min).cmple(Vec2::splat(self.largest)).all() {
                let cell = self.cell(min);
                size = size.max(max.as_dvec2() - min.as_dvec2());
                self.starts[cell] += 1;
                crowding += 2 * self.starts[cell] as usize - 1;
            } else {
                items.swap(misfits, index);
                misfits += 1;
            }
        }
        if crowding > MOST_CROWDING * items.len() {
            return items.len();
        }
        (self.reach_back, self.reach_on) = (DVec2::splat(SPARE), size * self.cells_per_unit + SPARE);

        // Each cell's entry is its end at first, and is counted down to its start. No two rows share a quad.
        let mut end = 0_u32;
        for row in self.starts.chunks_mut(self.last.x as usize + 2) {
            for entry in row {
                end += *entry;
                *entry = end;
            }
            end = end.next_multiple_of(4);
        }
        self.quads.resize(end as usize / 4, Quad::EMPTY);
        self.corners.resize(end as usize, Vec2::ZERO);
        for &item in items[misfits..].iter().rev() {
            let cell = self.cell(item.bounds.min);
            self.starts[cell] -= 1;
            let place = Place(self.starts[cell]);
            let (quad, lane) = place.split();
            self.quads[quad].set(lane, item);
            self.corners[place.0 as usize] = item.bounds.min;
            placed(item.id, place);
        }
        misfits
    }

    /// Chooses the cells from a sample, so that a few huge or distant items count for nothing.
    fn lay_out(&mut self, items: &[Item]) -> bool {
        let sorted = |measure: fn(Bounds) -> f32| {
            // A step that is no simple share of the list falls in with no pattern of spawning.
            let pick =
                |index: usize| ((index as f64 * 0.618_033_988_75).fract() * items.len() as f64) as usize;
            let mut sample: [f32; SAMPLES] = core::array::from_fn(|index| measure(items[pick(index)].bounds));
            sample.sort_unstable_by(f32::total_cmp);
            sample
        };
        let (x, y) = (sorted(|bounds| bounds.min.x), sorted(|bounds| bounds.min.y));
        let size = sorted(|bounds| (bounds.max - bounds.min).max_element())[SAMPLES * 7 / 8];
        let [low, high] = [2, SAMPLES - 3].map(|index| Vec2::new(x[index], y[index]));
        let (extent, count) = (1.2 * (high - low) + size, items.len() as f32);
        // Four neighbours in a row then cover about a square.
        let row_height = (2.0 * (extent.x * extent.y / count).sqrt()).max(size);
        let rows = (extent.y / row_height).ceil().clamp(1.0, count);
        let cells = Vec2::new((count / rows).ceil(), rows);
        self.origin = (low.midpoint(high) - 0.5 * extent).as_dvec2();
        self.cells_per_unit = (cells / extent).as_dvec2();
        self.largest = (2.0 * size).max(0.5 * row_height);
        let is_usable = self.origin.is_finite()
            && (cells / extent).to_array().iter().all(|n| n.is_normal())
            && self.largest.is_finite();
        if is_usable {
            self.last = cells.as_uvec2() - 1;
            self.starts.clear();
            self.starts.resize(self.row_start(self.last.y + 1), 0);
        }
        is_usable
    }

    #[inline]
    fn in_cells(&self, point: Vec2) -> DVec2 {
        (point.as_dvec2() - self.origin) * self.cells_per_unit
    }

    #[inline]
    fn row_start(&self, row: u32) -> usize {
        row as usize * (self.last.x as usize + 2)
    }

    #[inline]
    fn cell(&self, corner: Vec2) -> usize {
        let at = self.in_cells(corner);
        self.row_start(clamped(at.y, self.last.y)) + clamped(at.x, self.last.x) as usize
    }

    /// Where, in cells, the corners lie of the items that may overlap some bounds.
    #[inline]
    fn window(&self, bounds: Bounds) -> (DVec2, DVec2) {
        (self.in_cells(bounds.min) - self.reach_on, self.in_cells(bounds.max) + self.reach_back)
    }

    /// The quads that hold a row's items from one column to another.
    #[inline]
    fn run(&self, row: u32, [first, last]: [u32; 2]) -> Range<usize> {
        let start = |column: u32| self.starts[self.row_start(row) + column as usize] as usize;
        start(first) / 4..start(last + 1).div_ceil(4)
    }

    #[inline]
    fn columns(&self, from: f64, to: f64) -> [u32; 2] {
        [clamped(from, self.last.x), clamped(to, self.last.x)]
    }

    pub fn remove(&mut self, place: Place) {
        let (quad, lane) = place.split();
        self.quads[quad].vacate(lane);
    }

    /// Makes an item's bounds cover `bounds` too, unless that would widen every search by too much.
    pub fn grow(&mut self, place: Place, bounds: Bounds) -> bool {
        let (corner, (quad, lane)) = (self.corners[place.0 as usize].as_dvec2(), place.split());
        let (back, on) = (corner - bounds.min.as_dvec2(), bounds.max.as_dvec2() - corner);
        let fits = back.max(on).cmple(DVec2::splat(2.0 * f64::from(self.largest))).all();
        if fits {
            self.quads[quad].grow(lane, bounds);
            self.reach_back = self.reach_back.max(back * self.cells_per_unit + SPARE);
            self.reach_on = self.reach_on.max(on * self.cells_per_unit + SPARE);
        }
        fits
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.quads.iter().flat_map(Quad::items)
    }

    /// Visits the items whose bounds overlap these.
    #[inline(always)]
    pub fn overlapping(&self, bounds: Bounds, visit: &mut impl FnMut(u32)) {
        if self.quads.is_empty() {
            return;
        }
        let ((low, high), probe) = (self.window(bounds), Probe::new(bounds));
        let columns = self.columns(low.x, high.x);
        for row in clamped(low.y, self.last.y)..clamped(high.y, self.last.y) + 1 {
            for quad in self.quads.get(self.run(row, columns)).unwrap_or_default() {
                lanes(quad.overlapping(&probe)).for_each(|lane| visit(quad.ids[lane]));
            }
        }
    }

    /// Visits the items that are no farther than `within` from a point, roughly nearest first. A visit may lower that.
    ///
    /// It looks in ever larger squares, each time at the quads that the last square left out.
    pub fn near(&self, point: Vec2, within: &mut f32, visit: &mut impl FnMut(u32, &mut f32)) {
        if self.quads.is_empty() {
            return;
        }
        let mut reach = 0.25 * self.cells_per_unit.y.recip() as f32;
        let mut seen: Option<([u32; 2], [u32; 2])> = None;
        loop {
            reach = reach.min(*within);
            let (at, around) = (self.in_cells(point), f64::from(reach) * self.cells_per_unit);
            let (low, high) = (at - around - self.reach_on, at + around + self.reach_back);
            let (rows, columns) =
                ([low.y, high.y].map(|y| clamped(y, self.last.y)), self.columns(low.x, high.x));
            for row in rows[0]..rows[1] + 1 {
                let run = self.run(row, columns);
                let done = match seen {
                    Some(([first, last], columns)) if (first..=last).contains(&row) => self.run(row, columns),
                    _ => run.end..run.end,
                };
                for quad in (run.start..done.start).chain(done.end..run.end) {
                    self.quads[quad].near(point, within, &mut *visit);
                }
            }
            if *within <= reach || (rows, columns) == ([0, self.last.y], [0, self.last.x]) {
                return;
            }
            (reach, seen) = ((2.0 * reach).max(f32::MIN_POSITIVE), Some((rows, columns)));
        }
    }

    /// Visits one portion of the pairs of items whose bounds overlap. All the portions give each pair once.
    #[inline]
    pub fn pairs(&self, portion: Portion, visit: &mut impl FnMut(u32, u32)) {
        for index in portion.of(self.quads.len()) {
            let (quad, row) =
                (&self.quads[index], clamped(self.in_cells(self.corners[4 * index]).y, self.last.y));
            let (low, high) = self.window(quad.whole());
            let columns = self.columns(low.x, high.x);
            let probes = [0, 1, 2, 3].map(|lane| Probe::new(quad.bounds(lane)));
            for row in row..clamped(high.y, self.last.y) + 1 {
                let run = self.run(row, columns);
                for other in run.start.max(index)..run.end {
                    // A bit for each pair of lanes. Within one quad, only those of a later lane.
                    let masks = probes
                        .iter()
                        .zip([0, 4, 8, 12])
                        .map(|(probe, shift)| self.quads[other].overlapping(probe) << shift);
                    let mut pairs = masks.sum::<u32>() & if other == index { 0x08ce } else { !0 };
                    while pairs != 0 {
                        let pair = pairs.trailing_zeros() as usize;
                        visit(quad.ids[pair / 4 % 4], self.quads[other].ids[pair % 4]);
                        pairs &= pairs - 1;
                    }
                }
            }
        }
    }

    /// Visits the items that `bounds` meets as it moves `by`, roughly nearest first, up to the time `until`.
    #[inline(always)]
    pub fn along(
        &self,
        (bounds, by): (Bounds, Vec2),
        probe: &MovingProbe,
        until: &mut f32,
        visit: &mut impl FnMut(u32, &mut f32),
    ) {
        if self.quads.is_empty() {
            return;
        }
        let ((low, high), by) = (self.window(bounds), by.as_dvec2() * self.cells_per_unit);
        let (front, back, step) = if by.y < 0.0 { (low.y, high.y, -1) } else { (high.y, low.y, 1) };
        let (mut row, last_row) = (clamped(back, self.last.y), clamped(front + by.y, self.last.y));
        let per_row = 1.0 / by.y.abs().max(1e-30);
        let (ahead, mut enter) = (f64::from(step), 0.0);
        loop {
            // The times within which the window is on this row.
            let far_edge = f64::from(row) + f64::from(u8::from(step > 0));
            let leave = if row == last_row { 1.0 } else { (ahead * (far_edge - back) * per_row).min(1.0) };
            let (from, to) = (by.x * enter, by.x * leave.min((*until).into()));
            let run = self.run(row, self.columns(low.x + from.min(to), high.x + from.max(to)));
            let quads = self.quads.get(run).unwrap_or_default();
            for index in 0..quads.len() {
                quads[if by.x < 0.0 { quads.len() - 1 - index } else { index }].along(
                    probe,
                    until,
                    &mut *visit,
                );
            }
            enter = (ahead * (far_edge - front) * per_row).max(0.0);
            if (i64::from(last_row) - i64::from(row)) * i64::from(step) <= 0 || enter > f64::from(*until) {
                return;
            }
            row = row.wrapping_add_signed(step);
        }
    }
}

/// The cell that a coordinate falls in.
#[inline(always)]
fn clamped(coordinate: f64, last: u32) -> u32 {
    (coordinate as u32).min(last)
}
