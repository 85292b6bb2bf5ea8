//! Giving a meeting at a seam the normal of the surface that the seam is in.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    event::{Event, Kind},
};
use crate::{
    collision::slot::{Relation, SlotId},
    geometry::{
        form::piece_pairs,
        pair::Pair,
        seam::{Touch, are_flush, gap_along},
    },
};

/// A surface that a part has sunk into, and that goes on in another collider. The part enters that from the side.
#[derive(Clone, Copy)]
pub(super) struct Rut {
    part: usize,
    other: SlotId,
    normal: Vec2,
    /// A piece whose gap along the normal is less than this stands out of the surface.
    least: f32,
}

struct Surface {
    normal: Vec2,
    /// That of its [`Rut`], if the part is below it.
    least: Option<f32>,
}

impl Solver {
    /// Changes the normal of an event, if it is that of a face which a neighbour buries.
    #[inline]
    pub(super) fn cross_seam(&mut self, scene: &Scene, event: &mut Event) {
        let part = event.part as usize;
        let is_sunk = |part| self.has_sunk(part);
        if event.meeting.near_corner || is_sunk(part) || self.part_of(event.other).is_some_and(is_sunk) {
            self.look_for_seam(scene, event);
        }
    }

    #[inline(never)]
    fn look_for_seam(&mut self, scene: &Scene, event: &mut Event) {
        let (part, id) = (event.part as usize, self.parts[event.part as usize].slot);
        // The seam may be on either side.
        let sides =
            [Some((part, event.other, 1.0)), self.part_of(event.other).map(|other| (other, id, -1.0))];
        for (part, other, sign) in sides.into_iter().flatten() {
            let Some(Surface { normal, least }) = self.surface(scene, part, other, event, sign) else {
                continue;
            };
            event.meeting.normal = sign * normal;
            if let Some(least) = least {
                event.kind = Kind::BlockInside;
                self.ruts.push(Rut { part, other, normal, least });
                let back = |part_of_other| Rut {
                    part: part_of_other,
                    other: self.parts[part].slot,
                    normal: -normal,
                    least,
                };
                self.ruts.extend(self.part_of(other).map(back));
            }
            return;
        }
    }

    /// The normal of the surface that a pair of pieces is in a rut of, if any. `deep` is the gap at which they block.
    #[inline]
    pub(super) fn rut(&self, part: usize, other: SlotId, pair: &Pair, deep: f32) -> Option<Vec2> {
        let holds = |rut: &&Rut| {
            (rut.part, rut.other) == (part, other) && (rut.least..deep).contains(&gap_along(pair, rut.normal))
        };
        self.ruts.iter().find(holds).map(|rut| rut.normal)
    }

    /// A surface that `other` shares with a neighbour. `sign` turns the event's normal to point at `part`.
    fn surface(
        &self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        event: &Event,
        sign: f32,
    ) -> Option<Surface> {
        let ([a, b], met) = (self.rest_of_step(scene, part, other, event.time), sign * event.meeting.normal);
        let margins = self.margins(scene, part);
        let may_be_rut =
            (a.form.has_inside() || b.form.has_inside()) && a.path.turn == 0.0 && b.path.turn == 0.0;
        let mut suspects = SmallVec::<[Touch; 2]>::new();
        self.touches(scene, part, other, event.time, |touch| {
            let is_met = b.form.convex().is_some() || are_flush(touch.pair.separation().normal, met);
            if touch.is_at_corner(met, -margins.groove()) || may_be_rut && self.has_sunk(part) && is_met {
                suspects.push(touch);
            }
        });
        if suspects.is_empty() {
            return None;
        }
        let mut neighbours = SmallVec::<[(SlotId, Touch); 8]>::new();
        self.touches_around(scene, part, event.time, |neighbour, touch| neighbours.push((neighbour, touch)));

        let lever = event.meeting.lever;
        let closing = (b.path.velocity_at(lever) - a.path.velocity_at(lever)).normalize_or_zero().as_vec2();
        let mut found = SmallVec::<[Surface; 4]>::new();
        for (neighbour, beside) in neighbours.iter().filter(|(_, beside)| beside.buries(met)) {
            let slot = &scene.registry[*neighbour];
            // A polygon's own seams are seen to by its way out.
            let is_alike =
                slot.form.has_inside() == b.form.has_inside() && !(*neighbour == other && b.form.has_seams());
            for touch in &suspects {
                let open = touch.clear_beside(beside, met).filter(|normal| normal.dot(closing) > 1e-4);
                found.extend(open.map(|normal| Surface { normal, least: None }));
                if !(may_be_rut && is_alike) || *neighbour == other && touch.shares_b(beside) {
                    continue;
                }
                // A solid tip can be just below the surface in any piece. What has no inside must be well across it.
                let depths = match (a.form.has_inside(), b.form.has_inside()) {
                    (true, true) => [0.0, margins.groove()],
                    _ => [margins.buried(), 0.0],
                };
                // What is buried in a one-way collider is on its way through.
                let deepest = if slot.one_way().is_some() { -margins.buried() } else { f32::MIN };
                let sunk = touch.sunk_beside(beside, depths).filter(|&(_, least)| least > deepest);
                found.extend(sunk.map(|(normal, least)| Surface { normal, least: Some(least) }));
            }
        }
        // A neighbour's face may lie in a seam too. The rest only makes the order a fixed one.
        let order = |&Surface { normal, least }: &Surface| {
            let burials = neighbours.iter().filter(|(_, beside)| beside.buries(normal)).count();
            (burials, least.map(f32::to_bits), normal.to_array().map(f32::to_bits))
        };
        found.into_iter().filter(|surface| !are_flush(surface.normal, met)).min_by_key(order)
    }

    #[inline]
    fn has_sunk(&self, part: usize) -> bool {
        self.body_of(part).is_restless || self.body_of(part).sunk_normals != Vec2::ZERO
    }

    /// Visits what touches any part of a part's body, in no set order.
    fn touches_around<'a>(
        &self,
        scene: &Scene<'a>,
        part: usize,
        time: f64,
        mut visit: impl FnMut(SlotId, Touch<'a>),
    ) {
        for part in self.body_of(part).part_indices() {
            let reach = self.margins(scene, part).reach();
            let bounds = self.moving(scene, part, time).at_start().bounds().0.grown(reach);
            let mut look = |other: SlotId| {
                if self.relation(scene, part, other) == Relation::Solid {
                    self.touches(scene, part, other, time, |touch| visit(other, touch));
                }
            };
            // A sleeper that has been set moving is in both indices.
            let is_apart = |other: SlotId| self.part_of(other).is_none_or(|other| self.is_still(other));
            scene.registry.resting().overlapping(bounds, |other| {
                if is_apart(other) {
                    look(other)
                }
            });
            if !self.part_numbers.is_empty() {
                self.awake.overlapping(bounds, self.parts[part].filter, |other| {
                    let (other, was_awake) = (other as usize, self.body_of(other as usize).was_awake);
                    if was_awake || !self.is_still(other) {
                        look(self.parts[other].slot);
                    }
                });
            }
        }
    }

    /// Visits each pair of pieces that touch at `time`, if the other's have flat faces.
    fn touches<'a>(
        &self,
        scene: &Scene<'a>,
        part: usize,
        other: SlotId,
        time: f64,
        mut visit: impl FnMut(Touch<'a>),
    ) {
        if scene.registry[other].form.pieces()[0].is_rounded() {
            return;
        }
        let [a, b] = self.rest_of_step(scene, part, other, time).map(|side| side.at_start());
        let margins = self.margins(scene, part);
        let contact = margins.blocking(&scene.registry[self.parts[part].slot], &scene.registry[other]);
        piece_pairs(&a, &b, margins.reach(), |of_a, of_b, _| {
            let pair = Pair::new(of_a, &a.path, of_b, &b.path);
            if pair.separation().gap <= margins.reach() {
                visit(Touch { pair, deep: contact.levels(&pair).deep, unevenness: margins.unevenness() });
            }
        });
    }
}
