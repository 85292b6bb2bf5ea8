//! Four bounds side by side, tested together in one SIMD register. Trees and grids are made of these.

use bevy::prelude::*;

use super::bounds::Bounds;

/// The id in a lane that holds nothing.
pub(super) const VACANT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub bounds: Bounds,
    pub id: u32,
}

/// A quad and one of its four lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place(pub(super) u32);

impl Place {
    pub(super) fn new(quad: usize, lane: usize) -> Self {
        Self((4 * quad + lane) as u32)
    }

    pub(super) fn split(self) -> (usize, usize) {
        (self.0 as usize / 4, self.0 as usize % 4)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Quad {
    /// The least and the greatest coordinates.
    x: [Vec4; 2],
    y: [Vec4; 2],
    pub ids: [u32; 4],
}

impl Quad {
    pub const EMPTY: Self = Self {
        x: [Vec4::INFINITY, Vec4::NEG_INFINITY],
        y: [Vec4::INFINITY, Vec4::NEG_INFINITY],
        ids: [VACANT; 4],
    };

    #[inline]
    pub fn bounds(&self, lane: usize) -> Bounds {
        let corner = |end: usize| Vec2::new(self.x[end].as_ref()[lane], self.y[end].as_ref()[lane]);
        Bounds { min: corner(0), max: corner(1) }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, Item { bounds: Bounds { min, max }, id }: Item) {
        let [[min_x, max_x], [min_y, max_y]] =
            [&mut self.x, &mut self.y].map(|ends| ends.each_mut().map(Vec4::as_mut));
        (min_x[lane], max_x[lane], min_y[lane], max_y[lane], self.ids[lane]) =
            (min.x, max.x, min.y, max.y, id);
    }

    #[inline]
    pub fn whole(&self) -> Bounds {
        Bounds {
            min: Vec2::new(self.x[0].min_element(), self.y[0].min_element()),
            max: Vec2::new(self.x[1].max_element(), self.y[1].max_element()),
        }
    }

    pub fn vacate(&mut self, lane: usize) {
        self.set(lane, Item { bounds: Bounds::EMPTY, id: VACANT });
    }

    /// Makes a lane's bounds cover these too.
    pub fn grow(&mut self, lane: usize, bounds: Bounds) {
        self.set(lane, Item { bounds: self.bounds(lane).union(bounds), id: self.ids[lane] });
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        (0..4)
            .map(|lane| Item { bounds: self.bounds(lane), id: self.ids[lane] })
            .filter(|item| item.id != VACANT)
    }

    /// A bit for each lane that overlaps the probe.
    #[inline]
    pub fn overlapping(&self, &Probe([min_x, min_y, max_x, max_y]): &Probe) -> u32 {
        (self.x[0].cmple(max_x) & self.x[1].cmpge(min_x) & self.y[0].cmple(max_y) & self.y[1].cmpge(min_y))
            .bitmask()
    }

    /// Visits the ids whose bounds are no farther than `within` from a point, nearest first. A visit may lower that.
    #[inline(always)]
    pub fn near(&self, point: Vec2, within: &mut f32, mut visit: impl FnMut(u32, &mut f32)) {
        let outside = |[min, max]: [Vec4; 2], at: f32| (min - at).max(at - max).max(Vec4::ZERO);
        let (x, y) = (outside(self.x, point.x), outside(self.y, point.y));
        let squares = x * x + y * y;
        let reached = |within: f32| squares.cmple(Vec4::splat((within * within).min(f32::MAX))).bitmask();
        let mut left = reached(*within);
        while let Some(lane) = lanes(left).min_by_key(|&lane| squares.as_ref()[lane].to_bits()) {
            visit(self.ids[lane], within);
            left &= reached(*within) & !(1 << lane);
        }
    }

    /// Visits the ids that a moving probe meets, nearest first, up to the time `until`. A visit may bring that
    /// time forward.
    #[inline(always)]
    pub fn along(&self, probe: &MovingProbe, until: &mut f32, mut visit: impl FnMut(u32, &mut f32)) {
        let ((enter_x, leave_x), (enter_y, leave_y)) = (probe.0[0].times(&self.x), probe.0[1].times(&self.y));
        let enter = enter_x.max(enter_y).max(Vec4::ZERO) * (1.0 - 8.0 * f32::EPSILON);
        let mut lanes = enter.cmple(leave_x.min(leave_y).min(Vec4::splat(*until))).bitmask();
        while lanes != 0 {
            let mut lane = lanes.trailing_zeros() as usize % 4;
            if !lanes.is_power_of_two() {
                for other in lane + 1..4 {
                    if lanes & 1 << other != 0 && enter.as_ref()[other] < enter.as_ref()[lane] {
                        lane = other;
                    }
                }
            }
            if enter.as_ref()[lane] > *until {
                return;
            }
            if self.ids[lane] != VACANT {
                visit(self.ids[lane], until);
            }
            lanes &= !(1 << lane);
        }
    }
}

/// Some bounds, with each coordinate in every lane.
pub(super) struct Probe([Vec4; 4]);

impl Probe {
    /// They are kept finite, or they would overlap vacant lanes.
    #[inline]
    pub fn new(Bounds { min, max }: Bounds) -> Self {
        let corners = Vec4::new(min.x, min.y, max.x, max.y).clamp(Vec4::MIN, Vec4::MAX);
        Self([corners.xxxx(), corners.yyyy(), corners.zzzz(), corners.wwww()])
    }
}

/// Some bounds on a straight way.
pub(super) struct MovingProbe([Slab; 2]);

impl MovingProbe {
    #[inline]
    pub fn new(Bounds { min, max }: Bounds, by: Vec2) -> Self {
        Self([Slab::new(min.x, max.x, by.x), Slab::new(min.y, max.y, by.y)])
    }
}

/// The lanes whose bits are set.
#[inline]
pub(super) fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % 4);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A moving interval on one axis.
struct Slab {
    front: Vec4,
    back: Vec4,
    per_unit: Vec4,
    backward: bool,
}

impl Slab {
    #[inline]
    fn new(min: f32, max: f32, by: f32) -> Self {
        let backward = by < 0.0;
        let (front, back) = if backward { (min, max) } else { (max, min) };
        let per_unit = 1.0 / if backward { by.min(-1e-20) } else { by.max(1e-20) };
        Self { front: Vec4::splat(front), back: Vec4::splat(back), per_unit: Vec4::splat(per_unit), backward }
    }

    /// When it enters and leaves each of four intervals.
    #[inline]
    fn times(&self, ends: &[Vec4; 2]) -> (Vec4, Vec4) {
        let (near, far) = (ends[usize::from(self.backward)], ends[usize::from(!self.backward)]);
        ((near - self.front) * self.per_unit, (far - self.back) * self.per_unit)
    }
}
