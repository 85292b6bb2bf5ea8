//! Whether two pieces truly press in, and when two that overlap already would go deeper.

use bevy::{math::DVec2, prelude::*};

use super::{one_way::GRAZING, one_way::leaning_on, one_way::top_just_above};
use crate::collision::Role;
use crate::collision::solver::{Couple, Guard, Passage, Pieces, State};
use crate::geometry::{
    Cast, Contact, Convex, Levels, Meeting, Pair, Path, Separation, cast, gap_along, turning::cast_over,
};

/// What [`GRAZING`] is for a pair that is inside already, and so has no depth left to spend on rounding.
const GRAZING_INSIDE: f64 = 0.01 * GRAZING;
/// Movers that touch ignore an approach of less than this many tolerances, if it takes this many steps to get deep.
/// Otherwise they would trade ever smaller corrections without end.
const SLIGHT: (f32, f64) = (0.125, 4.0);
/// Normals with a greater cosine are the same.
const SAME_NORMAL: f64 = 0.9999;
/// The share of a motion that may be rounding.
const ROUNDING: f64 = 1e-5;
/// Faces whose gaps differ by less than this many tolerances are equally near.
const LEVEL: f32 = 1.0 / 16.0;
/// At first a turn may sink in by one part in this many of the tolerance, and by no less than one in as many of that.
const LEEWAY_PARTS: (f32, f32) = (4.0, 8.0);

/// A solid pair over what is left of the step.
pub struct Approach<'s, 'a> {
    pub state: &'s State<'s>,
    pub couple: &'s Couple<'a>,
    pub contact: Contact,
    pub passage: Option<&'s Passage>,
    pub time: f64,
}

impl<'a> Approach<'_, 'a> {
    pub fn way_out(&self) -> Option<DVec2> {
        self.passage?.way_out
    }

    fn guards(&self) -> impl Iterator<Item = &Guard> + Clone {
        self.passage.into_iter().flat_map(|passage| passage.guards.iter())
    }

    /// The normal that stands in for a piece's own, if the part is to cross that on its way out of a burial.
    pub fn detour(&self, of_b: &Convex) -> Option<DVec2> {
        Some(
            self.guards()
                .find(|guard| guard.instead_of == Some(self.couple.sides[1].form.index_of(of_b)))?
                .way,
        )
    }

    /// Whether a meeting is a true approach, and not the rounding of a motion along the surface.
    pub fn presses_in(&self, meeting: &Meeting) -> bool {
        if meeting.deep_time <= 1.0 {
            return true;
        }
        let &Couple { part, other, theirs, slots, margins, .. } = self.couple;
        // Each side's motion is the difference of two rounded positions, until a wall has set it.
        let is_set = self.state.body_of(part).impacts > 0 && slots[1].role == Role::Wall;
        let Path { pivot, by, .. } = self.couple.sides[1].path;
        let of_other = (pivot.abs() + by.abs()).max_element() * f64::from(2.0 * f32::EPSILON);
        let rounding =
            f64::from(!is_set) * f64::from(margins.rounding) + f64::from(by != DVec2::ZERO) * of_other;
        let velocity = self.couple.velocity_at(meeting.lever);
        let (closing, speed) = (-velocity.dot(meeting.normal.as_dvec2()), velocity.abs().max_element());
        let noise = match meeting.deep_time.is_finite() {
            true => GRAZING * speed + rounding,
            false => GRAZING_INSIDE * (speed + f64::from(margins.tolerance)),
        };
        let is_slight = (SLIGHT.1..f64::INFINITY).contains(&meeting.deep_time)
            && closing < f64::from(SLIGHT.0 * margins.tolerance)
            && theirs.is_some()
            && self.state.touching.contains(part, other);
        closing > noise && !is_slight
    }

    /// Where two pieces press on a surface that they are level with.
    pub fn pressing_on(&self, pieces: Pieces<'a>, normal: Vec2) -> Option<Meeting> {
        if !self.couple.turns() {
            return self.going_against(pieces, [Some(normal.as_dvec2())].into_iter());
        }
        let paths = self.couple.sides.map(|side| side.path);
        self.turning_onto(pieces, paths, normal).filter(|meeting| self.presses_in(meeting))
    }

    fn turning_onto(&self, pieces: Pieces, [a, b]: [Path; 2], normal: Vec2) -> Option<Meeting> {
        let pair = Pair::new(pieces[0], &a, pieces[1], &b);
        let (gap, levels) = (gap_along(&pair, normal), self.contact.levels(&pair));
        cast_over(
            pieces,
            [&a, &b],
            normal,
            Levels { deep: levels.deep.min(gap - self.leeway(gap)), ..levels },
        )
    }

    /// Where a tip that turns in by the end of a one-way piece, level with the side that blocks, presses on that.
    pub fn turning_onto_top(&self, pieces: Pieces<'a>, from: f64) -> Option<Meeting> {
        let paths @ [a, b] = self.couple.sides.map(|side| side.path.advanced(from).lasting(1.0 - from));
        let pair = Pair::new(pieces[0], &a, pieces[1], &b);
        let normal = top_just_above(self.couple, &pair, self.couple.margins.buried())?;
        Some(self.turning_onto(pieces, paths, normal)?.after(from))
    }

    /// Where two pieces that overlap could go or grow deeper.
    pub fn sinking(&self, pieces: Pieces<'a>) -> Option<Meeting> {
        self.growing_in(pieces, None).or_else(|| self.going_deeper(pieces))
    }

    /// The same, into the side that blocks, if one is one-way.
    pub fn sinking_through(&self, pieces: Pieces<'a>) -> Option<Meeting> {
        let (pair, margins) = (self.couple.pair(pieces), self.couple.margins);
        let depth = if self.warp_lasts().is_some() { margins.groove() } else { margins.buried() };
        let normal = match leaning_on(self.state, self.couple, &pair) {
            Some(lean) if lean.normal == pair.separation().normal => return self.sinking(pieces),
            Some(lean) => lean.normal,
            None => top_just_above(self.couple, &pair, depth)?,
        };
        self.growing_in(pieces, Some(normal)).or_else(|| self.pressing_on(pieces, normal))
    }

    fn warp_lasts(&self) -> Option<f64> {
        self.couple.parts().filter_map(|part| self.state.warp_lasts(part, self.time)).reduce(f64::min)
    }

    /// Where a piece that warps has grown into the other. They must part by as much before it grows again.
    fn growing_in(&self, pieces: Pieces<'a>, normal: Option<Vec2>) -> Option<Meeting> {
        let (lasts, pair, margins) = (self.warp_lasts()?, self.couple.pair(pieces), self.couple.margins);
        let nearest = pair.separation();
        let separation = normal.map_or(nearest, |normal| nearest.along(&pair, normal));
        let recoil = (-separation.gap).min(margins.buried()) * ((1.0 - self.time) / lasts) as f32;
        let meeting = Meeting { recoil, ..self.inside(&pair, &separation) };
        let parting = self.couple.velocity_at(meeting.lever).dot(meeting.normal.as_dvec2());
        let is_slow = parting < f64::from(0.5 * recoil);
        (self.way_out().is_none() && separation.gap > -margins.groove() && is_slow).then_some(meeting)
    }

    fn inside(&self, pair: &Pair, separation: &Separation) -> Meeting {
        Meeting {
            deep_time: f64::INFINITY,
            ..Meeting::at_start(pair, &self.couple.sides[1].path, separation)
        }
    }

    pub fn going_deeper(&self, pieces: Pieces<'a>) -> Option<Meeting> {
        let own = self.detour(pieces[1]).is_none().then_some(self.way_out());
        self.going_against(pieces, own.into_iter().chain(self.guards().map(|guard| Some(guard.way))))
    }

    /// Where two pieces that overlap go against any of these ways. `None` stands for that of their nearest face.
    fn going_against(
        &self,
        pieces: Pieces<'a>,
        ways: impl Iterator<Item = Option<DVec2>> + Clone,
    ) -> Option<Meeting> {
        let pair = self.couple.pair(pieces);
        let separation = self.nearest_face(&pair);
        let nearest = self.inside(&pair, &separation);
        let along = |way: Option<DVec2>| Meeting {
            normal: way.map_or(nearest.normal, |way| way.normalize().as_vec2()),
            ..nearest
        };
        let swept = |way: Option<DVec2>| match way.is_none() && self.couple.turns() {
            true => self.turning_deeper(pieces, separation.gap),
            false => Some(along(way)),
        };
        let pressing = ways.clone().filter_map(swept).filter(|meeting| self.presses_in(meeting));
        let undoing = || ways.map(along).find(|meeting| self.undoes_ease(meeting.normal.as_dvec2()));
        pressing.min_by(|a, b| a.time.total_cmp(&b.time)).or_else(undoing)
    }

    /// Whether the pair's own motions press it together while an ease parts it. They must be limited as at any impact,
    /// or the two would cancel out before the overlap was gone.
    fn undoes_ease(&self, normal: DVec2) -> bool {
        let (mut closing, mut is_eased) = (0.0, false);
        for (part, normal) in self.couple.parts().zip([normal, -normal]) {
            let body = self.state.owner(part);
            if self.state.planes[body].iter().any(|plane| plane.normal.dot(normal) > SAME_NORMAL) {
                return false;
            }
            let motion = &self.state[body].motion;
            closing -= normal.dot(motion.free) + ROUNDING * motion.free.abs().element_sum();
            is_eased |= motion.ease.dot(normal) > 0.0;
        }
        is_eased && closing > 0.0
    }

    /// Two movers that are level with each other have two, and each could pick another. That of their ease counts.
    fn nearest_face(&self, pair: &Pair) -> Separation {
        let (nearest, ease) =
            (pair.separation(), |part: usize| self.state.body_of(part).motion.ease.as_vec2());
        let is_against = |theirs: &usize| (ease(self.couple.part) - ease(*theirs)).dot(nearest.normal) < 0.0;
        let opposite = self.couple.theirs.filter(is_against).map(|_| nearest.along(pair, -nearest.normal));
        opposite
            .filter(|other| other.gap >= nearest.gap - LEVEL * self.couple.margins.tolerance)
            .unwrap_or(nearest)
    }

    fn turning_deeper(&self, [of_a, of_b]: Pieces, gap: f32) -> Option<Meeting> {
        let contact = Contact::Deepening { gap, depth: self.leeway(gap), rest: self.contact.margin() };
        match cast(of_a, &self.couple.sides[0].path, of_b, &self.couple.sides[1].path, contact) {
            Cast::Meets(meeting) => Some(meeting),
            _ => None,
        }
    }

    /// How much further a turn may take a pair with this gap. Each new sweep lets it sink by that, so a long
    /// exchange gets ever less. So does an overlap that is about as deep as the tolerance.
    fn leeway(&self, gap: f32) -> f32 {
        let impacts =
            self.couple.parts().map(|part| self.state.body_of(part).turn_impacts).max().unwrap_or(0);
        let tolerance = self.couple.margins.tolerance;
        let most = tolerance / (LEEWAY_PARTS.0 + f32::from(impacts));
        let leeway = (tolerance + gap).abs().clamp(most / LEEWAY_PARTS.1, most);
        // What is left of a skin must never be used up.
        if gap > 0.0 && self.contact.margin() > 0.0 { leeway.min(gap / LEEWAY_PARTS.0) } else { leeway }
    }
}
