//! When a solid pair next blocks: where it meets, or at once if it overlaps and would go deeper.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    event::Kind,
    one_way::{is_one_way, lets_through, top_just_above},
};
use crate::{
    collision::{
        margins::Margins,
        slot::{Role, Slot, SlotId},
    },
    geometry::{
        cast::{Cast, Contact, Levels, Meeting, cast},
        convex::Convex,
        form::{Moving, piece_pairs},
        pair::Pair,
        seam::gap_along,
        turning::cast_over,
    },
};

/// An approach shallower than this, in radians, counts only if it would get deep within the step.
pub(super) const GRAZING: f64 = 1e-3;

/// A solid pair over what is left of the step.
struct Approach<'a> {
    solver: &'a Solver,
    part: usize,
    other: SlotId,
    slots: [&'a Slot; 2],
    sides: [&'a Moving<'a>; 2],
    margins: Margins,
    contact: Contact,
    /// If the part is buried among seams.
    way_out: Option<DVec2>,
}

type Pieces<'a> = [&'a Convex; 2];

/// How a pair next blocks. The meeting's time is a share of what is left of the step.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub kind: Kind,
    pub meeting: Meeting,
    pub pieces: [u16; 2],
}

impl Solver {
    pub(super) fn next_block(&self, scene: &Scene, part: usize, other: SlotId, time: f64) -> Option<Block> {
        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[other]];
        let ([a, b], margins) = (self.rest_of_step(scene, part, other, time), self.margins(scene, part));
        let (contact, way_out) = (margins.blocking(slots[0], slots[1]), self.easing.way_out(part, other));
        let approach =
            Approach { solver: self, part, other, slots, sides: [&a, &b], margins, contact, way_out };
        let (mut first, mut kind): (Option<(Meeting, Pieces)>, _) = (None, Kind::Block);
        piece_pairs(&a, &b, contact.margin(), |of_a, of_b, until| {
            let pieces = [of_a, of_b];
            let meeting = match cast(of_a, &a.path, of_b, &b.path, contact) {
                Cast::Clear => None,
                found if let Some(normal) = approach.rut(pieces) => {
                    kind = Kind::BlockInside;
                    approach.leaving_rut(pieces, normal).or_else(|| approach.entering(found, normal))
                }
                found @ Cast::Meets(_) if let Some(way) = approach.detour(of_b) => {
                    kind = Kind::BlockInside;
                    approach.going_deeper(pieces).or_else(|| approach.entering(found, way.as_vec2()))
                }
                Cast::Meets(meeting) if approach.turns() && lets_through(slots, [&a, &b], &meeting) => {
                    approach.turning_onto_top(pieces, meeting.time)
                }
                Cast::Meets(meeting) => {
                    let crosses = || self.is_half_through(scene, (part, other), pieces, &meeting.after(time));
                    (approach.is_blocked_by(pieces, &meeting) && !(is_one_way(slots) && crosses()))
                        .then_some(meeting)
                }
                Cast::Inside if approach.may_overlap(pieces) => None,
                Cast::Inside if is_one_way(slots) => {
                    kind = Kind::BlockInside;
                    approach.sinking_through(scene, pieces, time)
                }
                Cast::Inside => {
                    kind = Kind::BlockInside;
                    approach.growing_in(pieces, time, None).or_else(|| approach.going_deeper(pieces))
                }
            };
            if let Some(meeting) = meeting
                && first.is_none_or(|(first, _)| meeting.order() < first.order())
            {
                (first, *until) = (Some((meeting, pieces)), until.min(meeting.settled_by()));
            }
        });
        let (meeting, [of_a, of_b]) = first?;
        Some(Block { kind, meeting, pieces: [a.form.index_of(of_a), b.form.index_of(of_b)] })
    }
}

impl<'a> Approach<'a> {
    #[inline]
    fn pair(&self, [of_a, of_b]: Pieces<'a>) -> Pair<'a> {
        Pair::new(of_a, &self.sides[0].path, of_b, &self.sides[1].path)
    }

    #[inline]
    fn rut(&self, pieces: Pieces<'a>) -> Option<Vec2> {
        self.solver.rut(self.part, self.other, || self.pair(pieces))
    }

    /// A piece that may be entered is still hit, with the normal that holds in place of its own.
    fn entering(&self, found: Cast, normal: Vec2) -> Option<Meeting> {
        let Cast::Meets(meeting) = found else { return None };
        (!self.solver.touching.contains(self.part, self.other)).then_some(Meeting { normal, ..meeting })
    }

    /// Where two pieces press on the surface of their rut.
    fn leaving_rut(&self, pieces: Pieces<'a>, normal: Vec2) -> Option<Meeting> {
        if !self.turns() {
            return self.going_against(pieces, [Some(normal.as_dvec2())].into_iter());
        }
        let pair = self.pair(pieces);
        let (gap, levels) = (gap_along(&pair, normal), self.contact.levels(&pair));
        let levels = Levels { deep: levels.deep.min(gap - self.leeway(gap)), ..levels };
        cast_over(pieces, self.sides.map(|side| &side.path), normal, levels)
            .filter(|meeting| self.presses_in(meeting))
    }

    #[inline]
    fn turns(&self) -> bool {
        self.sides.iter().any(|side| side.path.turn != 0.0)
    }

    /// The normal that holds in place of a piece's own, if the part is to cross that on its way out of a burial.
    #[inline]
    fn detour(&self, of_b: &Convex) -> Option<DVec2> {
        let mut guards = self.solver.easing.guards(self.part, self.other).iter();
        Some(guards.find(|guard| guard.instead_of == Some(self.sides[1].form.index_of(of_b)))?.way)
    }

    #[inline]
    fn is_blocked_by(&self, pieces: Pieces, meeting: &Meeting) -> bool {
        !self.way_out.is_some_and(|way| self.lies_on_way(pieces, way))
            && !lets_through(self.slots, self.sides, meeting)
            && self.presses_in(meeting)
    }

    /// Whether a buried body has to cross this piece to get out.
    fn lies_on_way(&self, [of_a, of_b]: Pieces, way: DVec2) -> bool {
        let [a, b] = self.sides.map(|side| side.path.lasting(0.0));
        match cast(of_a, &a.moving(way), of_b, &b, self.contact) {
            Cast::Meets(meeting) => meeting.deep_time < 1.0,
            found => matches!(found, Cast::Inside),
        }
    }

    /// Whether a meeting is a true approach, and not the rounding of a motion along the surface.
    #[inline]
    fn presses_in(&self, meeting: &Meeting) -> bool {
        if meeting.deep_time <= 1.0 {
            return true;
        }
        let ([a, b], Margins { tolerance, rounding, .. }) = (self.sides, self.margins);
        // Each side's motion is the difference of two rounded positions, until a wall has set it.
        let is_held = self.solver.body_of(self.part).impacts > 0 && self.slots[1].role == Role::Wall;
        let rounding = if is_held { 0.0 } else { rounding };
        let of_other = (b.path.pivot.abs() + b.path.by.abs()).max_element() * f64::from(2.0 * f32::EPSILON);
        let rounding = f64::from(rounding) + if b.path.by == DVec2::ZERO { 0.0 } else { of_other };
        let velocity = b.path.velocity_at(meeting.lever) - a.path.velocity_at(meeting.lever);
        let closing = velocity.dot(meeting.normal.as_dvec2());
        // A pair that is inside already has no depth left to spend on rounding.
        let noise = match meeting.deep_time.is_finite() {
            true => GRAZING * velocity.abs().max_element() + rounding,
            false => 0.01 * GRAZING * (velocity.abs().max_element() + f64::from(tolerance)),
        };
        // Movers that lean on each other would trade ever smaller corrections without end.
        let is_slight = (4.0..f64::INFINITY).contains(&meeting.deep_time)
            && closing < f64::from(tolerance / 8.0)
            && self.solver.part_of(self.other).is_some()
            && self.solver.touching.contains(self.part, self.other);
        closing > noise && !is_slight
    }

    /// Whether two pieces that overlap are free to go any way.
    fn may_overlap(&self, pieces: Pieces<'a>) -> bool {
        let &Self { solver, part, .. } = self;
        solver.part_of(self.other).is_some_and(|other| {
            solver.share_a_spot(part, other)
                || solver.are_untangling(part, other)
                    && self.slots.iter().all(|slot| slot.role == Role::Mover)
                    && self.pair(pieces).separation().gap < -self.margins.buried()
        })
    }

    /// Where two pieces that overlap could go deeper into the side that blocks, if one is one-way.
    fn sinking_through(&self, scene: &Scene, pieces: Pieces<'a>, time: f64) -> Option<Meeting> {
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
    fn turning_onto_top(&self, pieces @ [of_a, of_b]: Pieces<'a>, from: f64) -> Option<Meeting> {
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
    fn growing_in(&self, pieces: Pieces<'a>, time: f64, normal: Option<Vec2>) -> Option<Meeting> {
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
    fn going_deeper(&self, pieces: Pieces<'a>) -> Option<Meeting> {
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
        let separation = pair.separation();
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
