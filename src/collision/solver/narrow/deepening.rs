//! Whether two pieces truly press in, and when two that overlap already would go deeper.

use bevy::{math::DVec2, prelude::*};

use super::one_way::{leaning_on, top_just_above};
use crate::collision::solver::{Couple, Pieces, State};
use crate::collision::{Role, margins::GRAZING};
use crate::geometry::{Cast, Contact, Levels, Meeting, Pair, Path, Separation, cast, gap_along, turning};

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
}

impl<'a> Approach<'_, 'a> {
    pub fn touches(&self) -> bool {
        self.state.touching.contains(self.couple.part, self.couple.other)
    }

    /// Whether a meeting is a true approach, and not the rounding of a motion along the surface.
    pub fn presses_in(&self, meeting: &Meeting) -> bool {
        if meeting.deep_time <= 1.0 {
            return true;
        }
        let &Couple { part, theirs, slots, margins, .. } = self.couple;
        // Each side's motion is the difference of two rounded positions, until a wall has set it.
        let is_set = self.state.body_of(part).impacts > 0 && slots[1].role == Role::Wall;
        let Path { pivot, by, .. } = self.couple.sides[1].path;
        let of_other = (pivot.abs() + by.abs()).max_element() * f64::from(2.0 * f32::EPSILON);
        let rounding = if is_set { 0.0 } else { margins.rounding.into() };
        let velocity = self.couple.velocity_at(meeting.lever);
        let (closing, speed) = (-velocity.dot(meeting.normal.as_dvec2()), velocity.abs().max_element());
        let noise = match meeting.deep_time.is_finite() {
            true => GRAZING * speed + (rounding + if by == DVec2::ZERO { 0.0 } else { of_other }),
            false => GRAZING_INSIDE * (speed + f64::from(margins.tolerance)),
        };
        let is_slight = (SLIGHT.1..f64::INFINITY).contains(&meeting.deep_time)
            && closing < f64::from(SLIGHT.0 * margins.tolerance);
        closing > noise && !(is_slight && theirs.is_some() && self.touches())
    }

    /// Where two pieces press on a plane whose normal stands in for their own.
    pub fn pressing_on(&self, pieces: Pieces<'a>, normal: Vec2) -> Option<Meeting> {
        let pair = self.couple.pair(pieces);
        let now = Meeting { normal, ..self.inside(&pair, &pair.separation()) };
        self.against(now, || self.turning_onto(pieces, self.couple.sides.map(|side| side.path), normal))
    }

    fn turning_onto(&self, pieces: Pieces, [a, b]: [Path; 2], normal: Vec2) -> Option<Meeting> {
        let pair = Pair::new(pieces[0], &a, pieces[1], &b);
        let (gap, levels) = (gap_along(&pair, normal), self.couple.blocking().levels(&pair));
        let levels = Levels { deep: levels.deep.min(gap - self.leeway(gap)), ..levels };
        turning::cast_over(pieces, [&a, &b], normal, levels)
    }

    /// Where a tip that turns in by the end of a one-way piece, level with the side that blocks, presses on that.
    pub fn turning_onto_top(&self, pieces: Pieces<'a>, from: f64) -> Option<Meeting> {
        let paths @ [a, b] = self.couple.sides.map(|side| side.path.advanced(from).lasting(1.0 - from));
        let pair = Pair::new(pieces[0], &a, pieces[1], &b);
        let top = top_just_above(self.couple, &pair, self.couple.margins.buried());
        Some(self.turning_onto(pieces, paths, top.filter(|_| self.couple.turns())?)?.after(from))
    }

    /// Where two pieces that overlap could go or grow deeper. If one is one-way, only the side that blocks counts.
    pub fn sinking(&self, pieces @ [of_a, of_b]: Pieces<'a>) -> Option<Meeting> {
        let (pair, &Couple { sides: [a, b], margins, .. }) = (self.couple.pair(pieces), self.couple);
        let lean = self.couple.is_one_way().then(|| leaning_on(self.state, self.couple, &pair));
        if let Some(lean) = lean.filter(|lean| lean.is_none_or(|it| it.normal != pair.separation().normal)) {
            let depth = if self.warp_lasts().is_some() { margins.groove() } else { margins.buried() };
            let top = lean.map(|lean| lean.normal).or_else(|| top_just_above(self.couple, &pair, depth))?;
            let growing = self.growing_in(&pair, &pair.separation().along(&pair, top));
            return growing.or_else(|| self.pressing_on(pieces, top));
        }
        let nearest @ Separation { gap, .. } = self.nearest_face(&pair);
        let turning = || {
            let (depth, rest) = (self.leeway(gap), self.couple.blocking().margin());
            let found = cast(of_a, &a.path, of_b, &b.path, Contact::Deepening { gap, depth, rest });
            if let Cast::Meets(meeting) = found { Some(meeting) } else { None }
        };
        self.growing_in(&pair, &nearest).or_else(|| self.against(self.inside(&pair, &nearest), turning))
    }

    fn warp_lasts(&self) -> Option<f64> {
        self.couple.parts().filter_map(|part| self.state.warp_lasts(part, self.couple.time)).reduce(f64::min)
    }

    /// Where a piece that warps has grown into the other. They must part by as much before it grows again.
    fn growing_in(&self, pair: &Pair, separation: &Separation) -> Option<Meeting> {
        let (lasts, &Couple { time, margins, .. }) = (self.warp_lasts()?, self.couple);
        let recoil = (-separation.gap).min(margins.buried()) * ((1.0 - time) / lasts) as f32;
        let meeting = Meeting { recoil, ..self.inside(pair, separation) };
        let parting = self.couple.velocity_at(meeting.lever).dot(meeting.normal.as_dvec2());
        (separation.gap > -margins.groove() && parting < f64::from(0.5 * recoil)).then_some(meeting)
    }

    fn inside(&self, pair: &Pair, separation: &Separation) -> Meeting {
        Meeting { time: 0.0, deep_time: f64::INFINITY, ..self.couple.impact(pair, separation).meeting }
    }

    /// When two pieces that overlap go against a normal: now, or as a sweep finds if either turns.
    fn against(&self, now: Meeting, sweep: impl FnOnce() -> Option<Meeting>) -> Option<Meeting> {
        let pressing = if self.couple.turns() { sweep() } else { Some(now) }.filter(|it| self.presses_in(it));
        pressing.or_else(|| self.undoes_ease(now.normal.as_dvec2()).then_some(now))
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
        let (nearest, &Couple { part, theirs, margins, .. }) = (pair.separation(), self.couple);
        let ease = |part: usize| self.state.body_of(part).motion.ease.as_vec2().dot(nearest.normal);
        let opposite =
            theirs.filter(|&it| ease(part) < ease(it)).map(|_| nearest.along(pair, -nearest.normal));
        opposite.filter(|it| it.gap >= nearest.gap - LEVEL * margins.tolerance).unwrap_or(nearest)
    }

    /// How much further a turn may take a pair with this gap. Each new sweep lets it sink by that, so a long
    /// exchange gets ever less. So does an overlap that is about as deep as the tolerance.
    fn leeway(&self, gap: f32) -> f32 {
        let impacts = self.couple.parts().map(|part| self.state.body_of(part).turn_impacts).max();
        let (tolerance, skin) = (self.couple.margins.tolerance, self.couple.blocking().margin());
        let most = tolerance / (LEEWAY_PARTS.0 + f32::from(impacts.unwrap_or(0)));
        let leeway = (tolerance + gap).abs().clamp(most / LEEWAY_PARTS.1, most);
        // What is left of a skin must never be used up.
        if gap > 0.0 && skin > 0.0 { leeway.min(gap / LEEWAY_PARTS.0) } else { leeway }
    }
}
