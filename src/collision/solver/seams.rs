//! Giving a meeting at a seam the normal of the surface that the seam is in.

use core::ops::Range;

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    event::{Event, Kind},
};
use crate::{
    collision::{
        margins::Margins,
        slot::{Relation, Role, SlotId},
    },
    geometry::{
        cast::{Levels, Meeting},
        form::piece_pairs,
        pair::Pair,
        seam::{Surface, Touch, gap_along, has_other_face},
    },
};

/// A surface that a part is on or has sunk into, and that goes on in another collider. The part may enter that from
/// the side.
#[derive(Clone)]
pub(super) struct Rut {
    normal: Vec2,
    /// The gaps along the normal of the pieces that are level with the surface.
    level: Range<f32>,
}

/// An event as one of its sides sees it. The seam is then among what that side touches.
#[derive(Clone, Copy)]
struct View {
    part: usize,
    other: SlotId,
    pieces: [u16; 2],
    /// Points at `part`.
    normal: Vec2,
}

impl Solver {
    /// The normal of the newest rut that a pair of pieces is in.
    #[inline]
    pub(super) fn rut<'a>(
        &self,
        part: usize,
        other: SlotId,
        pair: impl FnOnce() -> Pair<'a>,
    ) -> Option<Vec2> {
        let (ruts, pair) = (self.ruts.get(&(part, other))?, pair());
        ruts.iter().rev().find(|rut| rut.level.contains(&gap_along(&pair, rut.normal))).map(|rut| rut.normal)
    }

    /// Changes the normal of an event, if it is that of a face which a neighbour buries.
    #[inline]
    pub(super) fn cross_seam(&mut self, scene: &Scene, event: &mut Event) {
        let part = event.part as usize;
        let (is_sunk, Meeting { corner, has_sides, .. }) = (|part| self.has_sunk(part), event.meeting);
        if corner || has_sides || is_sunk(part) || self.part_of(event.other).is_some_and(is_sunk) {
            self.look_for_seam(scene, event);
        }
    }

    /// Whether an event is only with the edge of a surface that goes on in a neighbour.
    pub(super) fn is_at_seam(&self, scene: &Scene, event: &Event) -> bool {
        let (view, back) = self.views(event);
        [Some(view), back].into_iter().flatten().any(|view| {
            self.surface(scene, view, event)
                .is_some_and(|(surface, _)| event.meeting.corner || surface.normal.dot(view.normal) < 0.99)
        })
    }

    /// From the event's part, and from the other if that has one.
    fn views(&self, event: &Event) -> (View, Option<View>) {
        let Event { part, other, pieces: [own, others], .. } = *event;
        let view = View { part: part as usize, other, pieces: [own, others], normal: event.meeting.normal };
        let other = self.parts[view.part].slot;
        let back = |part| View { part, other, pieces: [others, own], normal: -view.normal };
        (view, self.part_of(view.other).map(back))
    }

    #[inline(never)]
    fn look_for_seam(&mut self, scene: &Scene, event: &mut Event) {
        let (view, back) = self.views(event);
        if !self.may_be_at_seam(scene, view, event) {
            return;
        }
        for (view, back, sign) in [(Some(view), back, 1.0), (back, Some(view), -1.0)] {
            let Some(view) = view else { continue };
            let Some((Surface { normal, gap, .. }, levels)) = self.surface(scene, view, event) else {
                continue;
            };
            event.meeting.normal = sign * normal;
            let unevenness = self.margins(scene, view.part).unevenness();
            // With no inside on either side, to enter is to cross.
            let is_solid =
                [view.other, self.parts[view.part].slot].map(|id| scene.registry[id].form.has_inside());
            let level = if is_solid == [false; 2] { 0.5 * gap } else { gap - unevenness }..gap + unevenness;
            for (View { part, other, .. }, normal) in
                back.map(|back| (back, -normal)).into_iter().chain([(view, normal)])
            {
                self.ruts.entry((part, other)).or_default().push(Rut { normal, level: level.clone() });
            }
            if gap < levels.deep {
                event.kind = Kind::BlockInside;
                self.climb(scene, view.part, normal, levels.touch - gap, event.time);
            }
            return;
        }
    }

    /// False for most impacts: those that only one face can account for.
    fn may_be_at_seam(
        &self,
        scene: &Scene,
        View { part, other, pieces, normal }: View,
        event: &Event,
    ) -> bool {
        let has_other_face = || {
            let [a, b] = self.rest_of_step(scene, part, other, event.time);
            let [of_a, of_b] = [0, 1].map(|side| &[a, b][side].form.pieces()[usize::from(pieces[side])]);
            has_other_face(
                &Pair::new(of_a, &a.path, of_b, &b.path),
                normal,
                -self.margins(scene, part).groove(),
            )
        };
        event.meeting.corner
            || [Some(part), self.part_of(other)].into_iter().flatten().any(|part| self.has_sunk(part))
            || has_other_face()
    }

    /// Eases a part out of a shallow rut by the end of the step.
    fn climb(&mut self, scene: &Scene, part: usize, normal: Vec2, rise: f32, time: f64) {
        if rise <= self.margins(scene, part).groove()
            && scene.registry[self.parts[part].slot].role == Role::Mover
        {
            let rate = (f64::from(rise) / (1.0 - time)).min(Margins::easing(scene.tolerance, scene.seconds));
            let (ease, normal) = (&mut self.bodies[self.parts[part].body as usize].ease, normal.as_dvec2());
            *ease += normal * (rate - normal.dot(*ease)).max(0.0);
        }
    }

    /// A surface that the other shares with a neighbour, and the levels of the pieces that have met.
    fn surface(&self, scene: &Scene, view: View, event: &Event) -> Option<(Surface, Levels)> {
        let View { part, other, pieces, normal: met } = view;
        let ([a, b], margins) =
            (self.rest_of_step(scene, part, other, event.time), self.margins(scene, part));
        let [of_a, of_b] = [0, 1].map(|side| &[a, b][side].form.pieces()[usize::from(pieces[side])]);
        let touch = Touch::new(of_a, &a.path, of_b, &b.path);
        let Meeting { corner, time, deep_time, lever, .. } = event.meeting;
        if of_b.is_rounded()
            || !(corner || self.has_sunk(part) || has_other_face(&touch.pair, met, -margins.groove()))
        {
            return None;
        }
        // The normal is that of the place where the pieces would be deep, so what is touched by then counts too.
        let pace = (a.path.velocity_at(lever) - b.path.velocity_at(lever)).length() / (1.0 - time);
        let ahead = Some((pace * (deep_time - time)) as f32).filter(|ahead| ahead.is_finite()).unwrap_or(0.0);
        let reach = margins.reach() + ahead.clamp(0.0, 8.0 * margins.groove());
        let (mut neighbours, mut ids) = (SmallVec::<[Touch; 8]>::new(), SmallVec::<[SlotId; 8]>::new());
        self.touches_around(scene, part, event.time, reach, |neighbour, beside| {
            // What keeps pace with the part is no surface to it.
            let by = self.part_of(neighbour).map_or(DVec2::ZERO, |neighbour| self.body_of(neighbour).by)
                * (1.0 - time);
            let goes_with_other = by.distance_squared(b.path.by) <= by.distance_squared(a.path.by);
            if goes_with_other && touch.is_beside(&beside, margins.reach()) {
                neighbours.push(beside);
                ids.push(neighbour);
            }
        });

        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[other]];
        let levels = margins.blocking(slots[0], slots[1]).levels(&touch.pair);
        let (way_out, slack) =
            (self.easing.escape(self.parts[part].body).as_vec2(), 2.0 * margins.unevenness());
        let may_take = |surface @ Surface { normal, gap, is_shared, .. }, index: usize| {
            if normal.dot(way_out) < -margins.buried() {
                return false;
            }
            if gap >= levels.deep || !(a.form.has_inside() || b.form.has_inside()) {
                return gap > levels.deep.min(0.0);
            }
            let (neighbour, slot) = (&neighbours[index], &scene.registry[ids[index]]);
            let (beside, is_above) = (neighbour.pair.separation().gap, touch.is_centre_above(surface, slack));
            // What keeps a skin never gets down a seam.
            if levels.deep > 0.0 && beside > 0.0 {
                return gap > 0.0;
            }
            if gap > -margins.groove() && is_above {
                // A tip gets some way down a seam before it is deep in either side.
                return gap >= beside - slack && (is_shared || gap >= -margins.tolerance)
                    || beside <= margins.reach()
                        && (is_shared || gap >= neighbour.gap_about(normal, -margins.groove()) - slack)
                        && touch.abuts(neighbour, margins.reach())
                        // Between the level rims of a notch, it is near only one.
                        && [touch, *neighbour].iter().all(|touch| touch.has_tip_within(surface, margins.groove()));
            }
            // Further down, things that merely line up are no surface.
            let is_one_thing =
                slot.carrier == slots[1].carrier || [slot.role, slots[1].role] == [Role::Wall; 2];
            is_one_thing
                && is_shared
                && slot.form.has_inside() == b.form.has_inside()
                && touch.shares_a(neighbour)
                && beside < -margins.unevenness()
                && (is_above && gap >= beside - slack || gap + normal.dot(way_out) >= -slack)
        };
        Some((touch.surface(met, &neighbours, [margins.unevenness(), margins.groove()], may_take)?, levels))
    }

    #[inline]
    fn has_sunk(&self, part: usize) -> bool {
        self.body_of(part).is_restless || self.body_of(part).sunk_normals != Vec2::ZERO
    }

    /// Visits what is within `reach` of any part of a part's body, in no set order.
    fn touches_around<'a>(
        &self,
        scene: &Scene<'a>,
        part: usize,
        time: f64,
        reach: f32,
        mut visit: impl FnMut(SlotId, Touch<'a>),
    ) {
        for part in self.body_of(part).part_indices() {
            let bounds = self.moving(scene, part, time).at_start().bounds().0.grown(reach);
            self.colliders_in(scene, bounds, self.parts[part].filter, |other| {
                if self.relation(scene, part, other) == Relation::Solid {
                    self.touches(scene, part, other, time, reach, |touch| visit(other, touch));
                }
            });
        }
    }

    /// Visits each pair of pieces that are within `reach` at `time`, if the other's have flat faces.
    pub(super) fn touches<'a>(
        &self,
        scene: &Scene<'a>,
        part: usize,
        other: SlotId,
        time: f64,
        reach: f32,
        mut visit: impl FnMut(Touch<'a>),
    ) {
        if scene.registry[other].form.pieces()[0].is_rounded() {
            return;
        }
        let [a, b] = self.rest_of_step(scene, part, other, time).map(|side| side.at_start());
        let margins = self.margins(scene, part);
        // What is buried in a one-way collider is on its way through.
        let deepest = if scene.registry[other].one_way().is_some() { -margins.buried() } else { f32::MIN };
        piece_pairs(&a, &b, reach.max(0.0), |of_a, of_b, _| {
            let touch = Touch::new(of_a, &a.path, of_b, &b.path);
            if (deepest..=reach).contains(&touch.pair.separation().gap) {
                visit(touch);
            }
        });
    }
}
