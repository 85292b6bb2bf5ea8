//! Giving a meeting at a seam the normal of the surface that the seam is in.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    event::{Event, Kind},
    one_way::is_one_way,
};
use crate::{
    collision::slot::{Relation, SlotId},
    geometry::{
        form::piece_pairs,
        pair::Pair,
        seam::{Faces, are_flush, faces_passed},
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
        let is_sunk =
            |part: usize| self.body_of(part).is_restless || self.body_of(part).sunk_normals != Vec2::ZERO;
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
            (rut.part, rut.other) == (part, other)
                && Faces::of(pair, rut.least).gap(rut.normal).is_some_and(|gap| gap < deep)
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
        // Each other face that is closing, and the gap along each that the pieces are past already.
        let mut rivals = SmallVec::<[(Vec2, Option<f32>); 8]>::new();
        self.touching_pairs(scene, part, other, event.time, |pair, deep| {
            let open = Faces::of(pair, deep);
            if !pair.is_rounded() && open.gap(met).is_some() {
                rivals.extend(
                    open.normals().filter(|normal| normal.dot(closing) > 1e-4).map(|normal| (normal, None)),
                );
            }
            if may_be_rut {
                rivals.extend(faces_passed(pair, deep).map(|(normal, gap)| (normal, Some(gap))));
            }
        });
        rivals.retain(|rival| !are_flush(rival.0, met));
        if rivals.is_empty() {
            return None;
        }
        let (unevenness, mut first) = (self.margins(scene, part).unevenness(), rivals.len());
        self.pairs_around(scene, part, event.time, |neighbour, pair, deep| {
            let faces = Faces::of(pair, deep.min(pair.separation().gap - unevenness));
            let may_be_rut = neighbour != other && scene.registry[neighbour].form.has_inside();
            let shares = |&(normal, passed): &(Vec2, Option<f32>)| {
                let is_level =
                    |own: f32| passed.is_none_or(|gap| may_be_rut && (gap - own).abs() <= unevenness);
                faces.gap(normal).is_some_and(is_level)
            };
            if faces.bury(met) {
                first = rivals[..first].iter().position(shares).unwrap_or(first);
            }
        });
        rivals.get(first).map(|&(normal, passed)| (normal, passed.map(|gap| gap - unevenness)))
    }

    /// Visits what touches any part of a part's body, in no set order.
    fn pairs_around(&self, scene: &Scene, part: usize, time: f64, mut visit: impl FnMut(SlotId, &Pair, f32)) {
        for part in self.body_of(part).part_indices() {
            let reach = self.margins(scene, part).reach();
            let bounds = self.moving(scene, part, time).at_start().bounds().0.grown(reach);
            let mut look = |other: SlotId| {
                let slots = [self.parts[part].slot, other].map(|id| &scene.registry[id]);
                if self.relation(scene, part, other) == Relation::Solid
                    && !is_one_way(slots)
                    && !slots[1].form.pieces()[0].is_rounded()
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
    fn touching_pairs(
        &self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        time: f64,
        mut visit: impl FnMut(&Pair, f32),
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
