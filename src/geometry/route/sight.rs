//! The bends that a point sees in a cone, less those that a nearer one stands for.

use std::collections::VecDeque;

use bevy::math::DVec2;

use super::{
    cones::Cone,
    floor::{CellId, Floor},
    obstacle::Area,
};

/// Stands for the number of a bend, for the one other point that a look may be for.
pub(super) const TARGET: u32 = u32::MAX;

/// A cell, and the rays between which it is seen. Vectors here are splits in the cone.
#[derive(Clone, Copy)]
struct View {
    cell: CellId,
    right: DVec2,
    left: DVec2,
}

/// Its memory is kept from one look to the next.
#[derive(Default)]
pub(super) struct Sight {
    views: VecDeque<View>,
    /// The cells that the eye is in, or on the edge of.
    homes: Vec<CellId>,
    /// The bends that a way in the cone can go round, and so on from.
    seen: Vec<(DVec2, u32)>,
    /// Of the others, the nearest on each side of the cone. A way along that side may yet graze it.
    on_sides: [Option<(DVec2, u32)>; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub at: DVec2,
    pub cell: CellId,
    /// Whether it looks for what can come to it, and not for where it can go.
    pub looks_back: bool,
    pub target: Option<(DVec2, CellId)>,
}

impl Sight {
    /// Gives `found` the number of each bend, and returns an area outside which no wall can change that.
    pub fn look(&mut self, floor: &Floor, eye: Eye, cone: &Cone, mut found: impl FnMut(u32)) -> Area {
        let (thin, mut looked_at) = (floor.thin * cone.stretch(), Area::EMPTY);
        let stands_for =
            |near: DVec2, far: DVec2| near.cmple(far + thin).all() && (far - near).element_sum() > 4.0 * thin;
        self.seen.clear();
        self.on_sides = [None; 2];
        self.homes.clear();
        self.homes.push(eye.cell);
        self.views.push_back(View { cell: eye.cell, right: DVec2::X, left: DVec2::Y });
        while let Some(view @ View { cell: id, right, left }) = self.views.pop_front() {
            let cell = &floor.cells[id];
            looked_at = looked_at.union(cell.area);
            let target = eye.target.filter(|target| target.1 == id).map(|target| (target.0, TARGET));
            for (at, bend) in cell.bends.iter().copied().chain(target) {
                let split = cone.split(at - eye.at);
                let is_in_view = right.perp_dot(split) >= -thin * right.element_sum()
                    && split.perp_dot(left) >= -thin * left.element_sum();
                let is_new = || self.seen.iter().all(|seen| seen.1 != bend && !stands_for(seen.0, split));
                if !(is_in_view && split.element_sum() > 4.0 * thin && is_new()) {
                    continue;
                }
                let side = &mut self.on_sides[usize::from(split.x < split.y)];
                if bend == TARGET || cone.rounds(&floor.bends[bend].0) {
                    self.seen.push((split, bend));
                } else if split.min_element() <= 4.0 * thin
                    && side.is_none_or(|nearest| split.element_sum() < nearest.0.element_sum())
                {
                    *side = Some((split, bend));
                }
            }
            for portal in cell.portals.iter().filter(|portal| portal.opens[usize::from(eye.looks_back)]) {
                let [a, b] = portal.ends.map(|end| cone.split(end - eye.at));
                let (span, width) = (a.perp_dot(b), thin * (b - a).abs().element_sum());
                if span <= width {
                    if span >= -width && a.dot(b) <= width && !self.homes.contains(&portal.to) {
                        self.homes.push(portal.to);
                        self.views.push_back(View { cell: portal.to, ..view });
                    }
                    continue;
                }
                // Where each of the two rays, or else the portal's own end, is on the portal.
                let end = |own: DVec2, ray: DVec2| match (
                    right.perp_dot(own) >= 0.0 && own.perp_dot(left) >= 0.0,
                    a.perp_dot(ray),
                    ray.perp_dot(b),
                ) {
                    (true, ..) => Some(own),
                    (_, from_a, to_b) => {
                        (from_a >= 0.0 && to_b >= 0.0).then(|| ray * (span / (from_a + to_b)))
                    }
                };
                if let Some(right) = end(a, right)
                    && let Some(left) = end(b, left)
                    && right.perp_dot(left) > 0.0
                    && !self.seen.iter().any(|seen| seen.1 != TARGET && stands_for(seen.0, right.min(left)))
                {
                    self.views.push_back(View { cell: portal.to, right, left });
                }
            }
        }
        let is_nearest = |far: &&(DVec2, u32)| !self.seen.iter().any(|near| stands_for(near.0, far.0));
        self.seen
            .iter()
            .chain(self.on_sides.iter().flatten())
            .filter(is_nearest)
            .for_each(|seen| found(seen.1));
        looked_at
    }
}
