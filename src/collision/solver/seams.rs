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
        seam::{Faces, are_flush, faces_of_b, gap_along},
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
            let Some((normal, least)) = self.surface(scene, part, other, event, sign) else { continue };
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

    /// The normal of a surface that `other` shares with a neighbour, and for a rut its least gap. `sign` turns the
    /// event's normal to point at `part`.
    fn surface(
        &self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        event: &Event,
        sign: f32,
    ) -> Option<(Vec2, Option<f32>)> {
        let ([a, b], met) = (self.rest_of_step(scene, part, other, event.time), sign * event.meeting.normal);
        if b.form.pieces()[0].is_rounded() {
            return None;
        }
        let lever = event.meeting.lever;
        let closing = (b.path.velocity_at(lever) - a.path.velocity_at(lever)).normalize_or_zero().as_vec2();
        let may_be_rut = b.form.has_inside() && a.path.turn == 0.0 && b.path.turn == 0.0;
        let margins = self.margins(scene, part);
        // The pieces that may have met at a seam: those at a corner, and those of a body that has sunk in.
        let mut met_pairs = SmallVec::<[(Pair, f32); 2]>::new();
        self.touching_pairs(scene, part, other, event.time, |pair, deep| {
            let near = Faces::of(pair, deep.min(-margins.groove()));
            let is_corner = near.has(met) && near.normals().any(|normal| !are_flush(normal, met));
            if is_corner && !pair.is_rounded() || may_be_rut && self.has_sunk(part) {
                met_pairs.push((*pair, deep));
            }
        });
        if met_pairs.is_empty() {
            return None;
        }
        let mut found = SmallVec::<[(Vec2, Option<f32>); 4]>::new();
        self.pairs_around(scene, part, event.time, |neighbour, beside, deep| {
            let clear = deep.min(beside.separation().gap - margins.unevenness());
            let faces = Faces::of(beside, clear);
            if gap_along(beside, met) >= clear || !faces.bury(met) {
                return;
            }
            let slot = &scene.registry[neighbour];
            let may_be_rut =
                may_be_rut && neighbour != other && slot.form.has_inside() && slot.one_way().is_none();
            for (pair, deep) in &met_pairs {
                let is_open = |&normal: &Vec2| {
                    !pair.is_rounded()
                        && normal.dot(closing) > 1e-4
                        && gap_along(pair, normal) >= *deep
                        && Faces::of(pair, *deep).has(met)
                };
                found.extend(faces.normals().filter(is_open).map(|normal| (normal, None)));
                for (normal, level) in faces_of_b(beside).filter(|_| may_be_rut) {
                    let gap = gap_along(pair, normal);
                    let is_shared =
                        faces.has(normal) && faces_of_b(pair).any(|face| are_flush(face.0, normal));
                    if gap < *deep
                        && (gap - level).abs() <= margins.unevenness()
                        && (is_shared || gap > -margins.groove())
                    {
                        found.push((normal, Some(gap - margins.unevenness())));
                    }
                }
            }
        });
        let order = |(normal, least): &(Vec2, Option<f32>)| {
            (least.map(f32::to_bits), normal.to_array().map(f32::to_bits))
        };
        found.into_iter().filter(|found| !are_flush(found.0, met)).min_by_key(order)
    }

    #[inline]
    fn has_sunk(&self, part: usize) -> bool {
        self.body_of(part).is_restless || self.body_of(part).sunk_normals != Vec2::ZERO
    }

    /// Visits what touches any part of a part's body, in no set order.
    fn pairs_around(&self, scene: &Scene, part: usize, time: f64, mut visit: impl FnMut(SlotId, &Pair, f32)) {
        for part in self.body_of(part).part_indices() {
            let reach = self.margins(scene, part).reach();
            let bounds = self.moving(scene, part, time).at_start().bounds().0.grown(reach);
            let mut look = |other: SlotId| {
                if self.relation(scene, part, other) == Relation::Solid
                    && !scene.registry[other].form.pieces()[0].is_rounded()
                {
                    self.touching_pairs(scene, part, other, time, |pair, deep| visit(other, pair, deep));
                }
            };
            scene.registry.resting().overlapping(bounds, &mut look);
            if !self.part_numbers.is_empty() {
                self.awake.overlapping(bounds, self.parts[part].filter, |other| {
                    look(self.parts[other as usize].slot);
                });
            }
        }
    }

    /// Visits each pair of pieces that touch at `time`, with the gap at which they block.
    fn touching_pairs<'a>(
        &self,
        scene: &Scene<'a>,
        part: usize,
        other: SlotId,
        time: f64,
        mut visit: impl FnMut(&Pair<'a>, f32),
    ) {
        let [a, b] = self.rest_of_step(scene, part, other, time).map(|side| side.at_start());
        let margins = self.margins(scene, part);
        let contact = margins.blocking(&scene.registry[self.parts[part].slot], &scene.registry[other]);
        piece_pairs(&a, &b, margins.reach(), |of_a, of_b, _| {
            let pair = Pair::new(of_a, &a.path, of_b, &b.path);
            if pair.separation().gap <= margins.reach() {
                visit(&pair, contact.levels(&pair).deep);
            }
        });
    }
}
