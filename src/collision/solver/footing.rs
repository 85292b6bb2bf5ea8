//! Which tiles of a one-way ledge a body stands on.
//!
//! Only its contacts tell a body that has grown into a ledge from one that is on its way through. So those have to
//! cover every tile that holds it up.

use super::{Scene, Solver, one_way::top_of};
use crate::{
    collision::slot::{Relation, SlotId, UNLIMITED},
    geometry::{
        cast::Meeting,
        form::piece_pairs,
        pair::Axis,
        seam::{Touch, gap_along},
    },
};

/// A piece of a one-way collider that a part is at, and the face by which it blocks.
struct Tile<'a> {
    id: SlotId,
    touch: Touch<'a>,
    top: Axis,
    gap: f32,
    meeting: Meeting,
}

impl Solver {
    /// Has what slides off a tile of a ledge hit the next at once, so that it is never on neither.
    #[inline]
    pub(super) fn keep_footing(&mut self, scene: &Scene, part: usize, other: SlotId, time: f64) {
        let sides = [(Some(part), other), (self.part_of(other), self.parts[part].slot)];
        for (part, left) in sides.into_iter().filter(|&(_, left)| scene.registry[left].one_way().is_some()) {
            let Some(part) =
                part.filter(|&part| self.is_tile(scene, part, left) && !self.has_footing(scene, part))
            else {
                continue;
            };
            let margins = self.margins(scene, part);
            let is_under = |tile: &Tile| {
                let [a, b] = self.rest_of_step(scene, part, tile.id, time);
                let (by, Meeting { normal, .. }) = (a.path.by - b.path.by, tile.meeting);
                gap_along(&tile.touch.pair, normal).abs().max(tile.gap) <= margins.tolerance
                    && by.dot(normal.as_dvec2()) <= margins.tolerance.into()
            };
            if let Some(tile) = self.tiles_at(scene, part, time).into_iter().find(is_under) {
                self.report_hit(scene, part, tile.id, &tile.meeting);
                self.begin_contact(scene, part, tile.id, time);
            }
        }
    }

    /// Whether a collider is one-way and blocks a part, and their hits count toward no limit.
    fn is_tile(&self, scene: &Scene, part: usize, other: SlotId) -> bool {
        scene.registry[other].one_way().is_some()
            && [self.parts[part].hits_left, scene.registry[other].hits_left] == [UNLIMITED; 2]
            && self.relation(scene, part, other) == Relation::Solid
    }

    fn has_footing(&self, scene: &Scene, part: usize) -> bool {
        self.touching.of(part).iter().any(|&other| self.is_tile(scene, part, other))
    }

    /// The pieces of ledge that a part touches or overlaps at `time`, in a fixed order.
    fn tiles_at<'a>(&self, scene: &Scene<'a>, part: usize, time: f64) -> Vec<Tile<'a>> {
        let (reach, mut tiles) = (self.margins(scene, part).reach(), Vec::new());
        let bounds = self.moving(scene, part, time).at_start().bounds().0.grown(reach);
        self.colliders_in(scene, bounds, self.parts[part].filter, |id| {
            let Some(direction) = scene.registry[id].one_way().filter(|_| self.is_tile(scene, part, id))
            else {
                return;
            };
            let [a, b] = self.rest_of_step(scene, part, id, time).map(|side| side.at_start());
            piece_pairs(&a, &b, reach, |of_a, of_b, _| {
                let touch = Touch::new(of_a, &a.path, of_b, &b.path);
                let (nearest, top) =
                    (touch.pair.separation(), top_of(&touch.pair, false, b.path.rotation * direction));
                if let Some((top, normal, _)) = top.filter(|_| nearest.gap <= reach) {
                    let meeting =
                        Meeting::at_start(&touch.pair, &b.path, &nearest.along(&touch.pair, normal));
                    tiles.push(Tile {
                        id,
                        touch,
                        top,
                        gap: nearest.gap,
                        meeting: Meeting { time, ..meeting },
                    });
                }
            });
        });
        tiles.sort_by_key(|tile| scene.registry[tile.id].rank);
        tiles
    }

    /// Whether a part's body has just changed, or is still being lifted because it did.
    fn is_reshaped(&self, scene: &Scene, part: usize) -> bool {
        let mut parts = self.parts[self.body_of(part).part_indices()].iter();
        parts.any(|part| scene.registry.reshaped.contains(&part.slot))
    }

    /// Has a part that grew on a tile of a ledge hit the others that it has grown into, so that it leans on them too.
    pub(super) fn widen_footing(&mut self, scene: &Scene, part: usize) {
        if !self.has_footing(scene, part) || !self.is_reshaped(scene, part) {
            return;
        }
        let (margins, tiles) = (self.margins(scene, part), self.tiles_at(scene, part, 0.0));
        let (mut footing, mut rest): (Vec<_>, Vec<_>) =
            tiles.into_iter().partition(|tile| self.touching.contains(part, tile.id));
        while let Some(under) = footing.pop() {
            self.bodies[self.parts[part].body as usize].rises |= under.gap < -margins.buried();
            if under.gap < 0.0 && !self.touching.contains(part, under.id) {
                self.report_hit(scene, part, under.id, &under.meeting);
                self.record_contact(part, under.id);
            }
            footing.extend(
                rest.extract_if(.., |tile| tile.touch.ends_on(tile.top, &under.touch, margins.reach())),
            );
        }
    }
}
