//! When two pieces that overlap already would go deeper.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene,
    blocking::{Approach, Pieces},
    one_way::top_just_above,
};
use crate::{
    collision::slot::Role,
    geometry::{
        cast::{Cast, Contact, Levels, Meeting, cast},
        pair::{Pair, Separation},
        seam::gap_along,
        turning::cast_over,
    },
};

impl<'a> Approach<'a> {
    /// Where two pieces press on the surface of their rut.
    pub(super) fn leaving_rut(&self, pieces: Pieces<'a>, normal: Vec2) -> Option<Meeting> {
        if !self.turns() {
            return self.going_against(pieces, [Some(normal.as_dvec2())].into_iter());
        }
        let pair = self.pair(pieces);
        let (gap, levels) = (gap_along(&pair, normal), self.contact.levels(&pair));
        let levels = Levels { deep: levels.deep.min(gap - self.leeway(gap)), ..levels };
        cast_over(pieces, self.sides.map(|side| &side.path), normal, levels)
            .filter(|meeting| self.presses_in(meeting))
    }

    /// Whether two pieces that overlap are free to go any way.
    pub(super) fn may_overlap(&self, scene: &Scene, pieces: Pieces<'a>) -> bool {
        let &Self { solver, part, .. } = self;
        solver.part_of(self.other).is_some_and(|other| {
            solver.share_a_spot(scene, part, other)
                || solver.are_untangling(part, other)
                    && self.slots.iter().all(|slot| slot.role == Role::Mover)
                    && self.pair(pieces).separation().gap < -self.margins.buried()
        })
    }

    /// Where two pieces that overlap could go deeper into the side that blocks, if one is one-way.
    pub(super) fn sinking_through(&self, scene: &Scene, pieces: Pieces<'a>, time: f64) -> Option<Meeting> {
        let pair = self.pair(pieces);
        let depth =
            if self.warp_lasts(time).is_some() { self.margins.groove() } else { self.margins.buried() };
        let normal = match self.solver.leaning_on_one_way(scene, self.part, self.other, &pair) {
            Some(lean) if lean.normal == pair.separation().normal => {
                return self.growing_in(pieces, time, None).or_else(|| self.going_deeper(pieces));
            }
            Some(lean) => lean.normal,
            None => top_just_above(self.slots, &pair, depth)?,
        };
        self.growing_in(pieces, time, Some(normal)).or_else(|| self.leaving_rut(pieces, normal))
    }

    /// Where a tip that turns in by the end of a one-way piece, level with the side that blocks, presses on that.
    pub(super) fn turning_onto_top(&self, pieces @ [of_a, of_b]: Pieces<'a>, from: f64) -> Option<Meeting> {
        let [a, b] = self.sides.map(|side| side.path.advanced(from).lasting(1.0 - from));
        let pair = Pair::new(of_a, &a, of_b, &b);
        let normal = top_just_above(self.slots, &pair, self.margins.buried())?;
        let (gap, levels) = (gap_along(&pair, normal), self.contact.levels(&pair));
        let levels = Levels { deep: levels.deep.min(gap - self.leeway(gap)), ..levels };
        Some(cast_over(pieces, [&a, &b], normal, levels)?.after(from))
    }

    fn warp_lasts(&self, time: f64) -> Option<f64> {
        let parts = [Some(self.part), self.solver.part_of(self.other)].into_iter().flatten();
        parts.filter_map(|part| self.solver.warp_lasts(part, time)).reduce(f64::min)
    }

    /// Where a piece that warps has grown into the other. They must part by as much before it grows again.
    pub(super) fn growing_in(&self, pieces: Pieces<'a>, time: f64, normal: Option<Vec2>) -> Option<Meeting> {
        let lasts = self.warp_lasts(time)?;
        let ([a, b], pair) = (self.sides, self.pair(pieces));
        let nearest = pair.separation();
        let separation = normal.map_or(nearest, |normal| nearest.along(&pair, normal));
        let recoil = (-separation.gap).min(self.margins.buried()) * ((1.0 - time) / lasts) as f32;
        let meeting =
            Meeting { deep_time: f64::INFINITY, recoil, ..Meeting::at_start(&pair, &b.path, &separation) };
        let velocity = a.path.velocity_at(meeting.lever) - b.path.velocity_at(meeting.lever);
        let is_slow = velocity.dot(meeting.normal.as_dvec2()) < f64::from(0.5 * recoil);
        (self.way_out.is_none() && separation.gap > -self.margins.groove() && is_slow).then_some(meeting)
    }

    /// Where two pieces that overlap could go deeper.
    pub(super) fn going_deeper(&self, pieces: Pieces<'a>) -> Option<Meeting> {
        let guards = self.solver.easing.guards(self.part, self.other).iter();
        let own = self.detour(pieces[1]).is_none().then_some(self.way_out);
        self.going_against(pieces, own.into_iter().chain(guards.map(|guard| Some(guard.way))))
    }

    /// Where two pieces that overlap go against any of these ways. `None` stands for that of their nearest face.
    fn going_against(
        &self,
        pieces: Pieces<'a>,
        ways: impl Iterator<Item = Option<DVec2>> + Clone,
    ) -> Option<Meeting> {
        let pair = self.pair(pieces);
        let separation = self.nearest_face(&pair);
        let nearest = Meeting {
            deep_time: f64::INFINITY,
            ..Meeting::at_start(&pair, &self.sides[1].path, &separation)
        };
        let held = |way: Option<DVec2>| Meeting {
            normal: way.map_or(nearest.normal, |way| way.normalize().as_vec2()),
            ..nearest
        };
        let swept = |way: Option<DVec2>| match way.is_none() && self.turns() {
            true => self.turning_deeper(pieces, separation.gap),
            false => Some(held(way)),
        };
        let leans = |meeting: &Meeting| self.solver.leans_against_ease(self.part, self.other, meeting.normal);
        ways.clone()
            .filter_map(swept)
            .filter(|meeting| self.presses_in(meeting))
            .min_by(|a, b| a.time.total_cmp(&b.time))
            .or_else(|| ways.map(held).find(leans))
    }

    /// Two movers that are level with each other have two, and each could pick another. That of their ease counts.
    fn nearest_face(&self, pair: &Pair) -> Separation {
        let nearest = pair.separation();
        let Some(other) = self.solver.part_of(self.other) else { return nearest };
        let ease = self.solver.body_of(self.part).ease - self.solver.body_of(other).ease;
        let opposite =
            (ease.as_vec2().dot(nearest.normal) < 0.0).then(|| nearest.along(pair, -nearest.normal));
        opposite
            .filter(|opposite| opposite.gap >= nearest.gap - self.margins.tolerance / 16.0)
            .unwrap_or(nearest)
    }

    fn turning_deeper(&self, [of_a, of_b]: Pieces, gap: f32) -> Option<Meeting> {
        let contact = Contact::Deepening { gap, depth: self.leeway(gap), rest: self.contact.margin() };
        match cast(of_a, &self.sides[0].path, of_b, &self.sides[1].path, contact) {
            Cast::Meets(meeting) => Some(meeting),
            _ => None,
        }
    }

    /// How much further a turn may take a pair with this gap. Each new sweep lets it sink by that, so a long
    /// exchange gets ever less. So does an overlap that is about as deep as the tolerance.
    fn leeway(&self, gap: f32) -> f32 {
        let parts = [Some(self.part), self.solver.part_of(self.other)].into_iter().flatten();
        let impacts = parts.map(|part| self.solver.body_of(part).turn_impacts).max().unwrap_or(0);
        let most = self.margins.tolerance / (4.0 + f32::from(impacts));
        let leeway = (self.margins.tolerance + gap).abs().clamp(most / 8.0, most);
        // What is left of a skin must never be used up.
        if gap > 0.0 && self.contact.margin() > 0.0 { leeway.min(gap / 4.0) } else { leeway }
    }
}
