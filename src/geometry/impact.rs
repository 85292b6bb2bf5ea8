//! The first impact of two moving shapes.

use bevy::{math::DVec2, prelude::*};

use super::{
    cast::{Cast, Contact, Meeting, cast, cast_for, unit},
    convex::Convex,
    form::{Form, Moving, piece_pairs},
    overlap::way_out_of,
    pair::Pair,
    path::Path,
    shape::Shape,
};

/// Where a shape starts, and how it moves and turns as time goes from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    from: Vec2,
    by: Vec2,
    rotation: Rot2,
    turn: f32,
}

impl Motion {
    /// A straight motion of the shape's origin.
    #[inline]
    pub fn new(from: Vec2, by: Vec2) -> Self {
        Self { from, by, rotation: Rot2::IDENTITY, turn: 0.0 }
    }

    /// Starts with this rotation.
    #[inline]
    #[must_use]
    pub fn rotated(self, rotation: Rot2) -> Self {
        Self { rotation, ..self }
    }

    /// Turns steadily about the shape's origin on the way, counter-clockwise.
    #[inline]
    #[must_use]
    pub fn turning(self, radians: f32) -> Self {
        Self { turn: radians, ..self }
    }

    /// Where the shape's origin is at a time.
    pub fn position_at(self, time: f32) -> Vec2 {
        self.from + self.by * time
    }

    /// The shape's rotation at a time.
    pub fn rotation_at(self, time: f32) -> Rot2 {
        let turned = self.turn * time;
        if turned.is_finite() { Rot2::radians(turned) * self.rotation } else { self.rotation }
    }

    /// `None` if anything is not finite.
    #[inline]
    pub(crate) fn of(self, form: &Form) -> Option<Moving<'_>> {
        let Self { from, by, rotation, turn } = self;
        // Only NaN and infinity are not zero when multiplied by it.
        let numbers = Vec4::new(from.x, from.y, by.x, by.y) * 0.0
            + Vec4::new(rotation.cos, rotation.sin, turn, 0.0) * 0.0;
        let turn = if turn != 0.0 && form.is_round() { 0.0 } else { turn };
        let path = Path { turn, ..Path::still(from, rotation).moving(by.as_dvec2()) };
        (numbers == Vec4::ZERO && form.is_finite()).then_some(Moving { form, path })
    }
}

/// When, where and how two moving shapes first meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The share of the motions that has passed, in `0..=1`.
    pub time: f32,
    /// Where the shapes touch at that time. If they touch along a stretch, a point of it.
    pub point: Vec2,
    /// Points from the second shape to the first.
    pub normal: Dir2,
}

impl Impact {
    /// `None` if it overflows.
    #[inline(always)]
    fn of(meeting: Meeting) -> Option<Self> {
        let point = meeting.point.as_vec2();
        (point * 0.0 == Vec2::ZERO).then_some(Self {
            time: meeting.time as f32,
            point,
            normal: meeting.direction()?,
        })
    }
}

/// The first impact of two shapes that both move, however fast.
///
/// - Shapes that overlap at the start give time 0, and the normal of the shortest way out.
/// - Shapes that touch at the start and then part, or move along each other, do not hit.
/// - Two shapes with an inside must press in: a box fits a corridor of its own width.
/// - A point, a segment or a polyline hits whenever it arrives at a touch. Where the normal is ambiguous,
///   it opposes the relative motion.
/// - A shape or a motion that is not finite hits nothing.
///
/// Without a turn the answer is exact, to rounding. With one it is found by safe steps, and is never late.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_topdown::geometry::{Motion, Shape, sweep};
///
/// let (bullet, shot) = (Shape::circle(1.0), Motion::new(vec2(-50.0, 0.0), vec2(100.0, 0.0)));
/// let (wall, at_rest) = (Shape::rectangle(2.0, 20.0), Motion::new(Vec2::ZERO, Vec2::ZERO));
/// let impact = sweep(&bullet, shot, &wall, at_rest).unwrap();
/// assert_eq!((impact.time, impact.normal), (0.48, Dir2::NEG_X));
/// ```
#[inline]
pub fn sweep(a: &Shape, motion_a: Motion, b: &Shape, motion_b: Motion) -> Option<Impact> {
    if let (Some(of_a), Some(of_b)) = (a.form().round_radius(), b.form().round_radius())
        && let Some(answer) = sweep_round(of_a, motion_a, of_b, motion_b)
    {
        return answer;
    }
    sweep_any(a, motion_a, b, motion_b)
}

/// Two circles or points around their origins, the commonest pair of all. `None` if they start near a touch,
/// or if anything is not finite.
#[inline]
fn sweep_round(radius_a: f32, a: Motion, radius_b: f32, b: Motion) -> Option<Option<Impact>> {
    let (start, by) = (a.from.as_dvec2() - b.from.as_dvec2(), a.by.as_dvec2() - b.by.as_dvec2());
    let (radius, distance_squared) = (f64::from(radius_a + radius_b), start.length_squared());
    let (speed_squared, across, ahead) = (by.length_squared(), by.perp_dot(start), -by.dot(start));
    let turns = a.turn + b.turn + a.rotation.cos + a.rotation.sin + b.rotation.cos + b.rotation.sin;
    if !(distance_squared > 1.0001 * radius * radius
        && (distance_squared * speed_squared + f64::from(turns)).is_finite())
    {
        return None;
    }
    let rounding = f64::from(f32::EPSILON);
    let reach_squared = match (radius_a > 0.0, radius_b > 0.0) {
        (true, true) => radius * radius * (1.0 - 8.0 * rounding),
        (false, false) => distance_squared * rounding * rounding,
        _ => radius * radius * (1.0 + 8.0 * rounding),
    };
    if ahead <= 0.0 || across * across > reach_squared * speed_squared {
        return Some(None);
    }
    let (time, normal) = if radius > 0.0 {
        let inside = radius * radius * speed_squared - across * across;
        let time = (ahead - if inside > 0.0 { inside.sqrt() } else { 0.0 }) / speed_squared;
        (time, ((start + by * time) * radius.recip()).as_vec2())
    } else {
        (ahead / speed_squared, (by * -speed_squared.sqrt().recip()).as_vec2())
    };
    if time > 1.0 + rounding {
        return Some(None);
    }
    let point = (b.from.as_dvec2() + b.by.as_dvec2() * time).as_vec2() + normal * radius_b;
    Some(Some(Impact { time: time as f32, point, normal: unit(normal)? }))
}

/// Two convex shapes that do not turn and start apart take the short way, which keeps all it knows in registers.
#[inline(never)]
fn sweep_any(a: &Shape, motion_a: Motion, b: &Shape, motion_b: Motion) -> Option<Impact> {
    let (Some(of_a), Some(of_b), 0.0, 0.0) =
        (a.form().convex(), b.form().convex(), motion_a.turn, motion_b.turn)
    else {
        return sweep_in_full(a, motion_a, b, motion_b);
    };
    let straight = |motion| Motion { turn: 0.0, ..motion };
    let (moving_a, moving_b) = (straight(motion_a).of(a.form())?, straight(motion_b).of(b.form())?);
    let contact = contact_of(&moving_a, &moving_b, 0.0);
    match cast_for::<true>(of_a, &moving_a.path, of_b, &moving_b.path, contact) {
        Cast::Clear => None,
        Cast::Meets(meeting) => Impact::of(opposing(meeting, &moving_a, &moving_b, contact)),
        Cast::Inside => sweep_in_full(a, motion_a, b, motion_b),
    }
}

#[inline(never)]
fn sweep_in_full(a: &Shape, motion_a: Motion, b: &Shape, motion_b: Motion) -> Option<Impact> {
    Impact::of(sweep_forms(&motion_a.of(a.form())?, &motion_b.of(b.form())?, 0.0)?)
}

#[inline(always)]
fn contact_of(a: &Moving, b: &Moving, slack: f32) -> Contact {
    if a.form.has_inside() && b.form.has_inside() { Contact::Pressing(0.0) } else { Contact::Touching(slack) }
}

/// [`sweep`], for forms. One with no inside also hits what it misses by less than `slack`.
#[inline]
pub(crate) fn sweep_forms(a: &Moving, b: &Moving, slack: f32) -> Option<Meeting> {
    let contact = contact_of(a, b, slack);
    match first_of_pieces(a, b, contact) {
        Cast::Clear => None,
        Cast::Meets(meeting) => Some(opposing(meeting, a, b, contact)),
        Cast::Inside => from_contact(a, b, matches!(contact, Contact::Pressing(_))),
    }
}

/// The first meeting of any two pieces, unless any two start inside each other.
#[inline(always)]
pub(crate) fn first_of_pieces(a: &Moving, b: &Moving, contact: Contact) -> Cast {
    match (a.form.convex(), b.form.convex()) {
        (Some(of_a), Some(of_b)) => cast(of_a, &a.path, of_b, &b.path, contact),
        _ => first_of_many(a, b, contact),
    }
}

#[inline(never)]
fn first_of_many(a: &Moving, b: &Moving, contact: Contact) -> Cast {
    let mut first = Cast::Clear;
    piece_pairs(a, b, contact.margin(), |of_a, of_b, until| {
        match (cast(of_a, &a.path, of_b, &b.path, contact), first) {
            (Cast::Inside, _) => (first, *until) = (Cast::Inside, -1.0),
            (Cast::Meets(meeting), Cast::Meets(earlier)) if earlier.order() <= meeting.order() => {}
            (Cast::Meets(meeting), _) => (first, *until) = (Cast::Meets(meeting), meeting.settled_by()),
            (Cast::Clear, _) => {}
        }
    });
    first
}

/// Turns the normal against the motion, where sharp corners meet and either shape has no inside.
#[inline(always)]
fn opposing(meeting: Meeting, a: &Moving, b: &Moving, contact: Contact) -> Meeting {
    let is_sharp = || a.form.pieces()[0].radius + b.form.pieces()[0].radius == 0.0;
    if !(matches!(contact, Contact::Touching(_)) && meeting.corner && is_sharp()) {
        return meeting;
    }
    let velocity = |path: Path| {
        if path.turn == 0.0 { path.by } else { path.advanced(meeting.time).velocity_at(meeting.point) }
    };
    let against = velocity(b.path) - velocity(a.path);
    let speed = against.length_squared().sqrt();
    Meeting { normal: if speed > 0.0 { (against / speed).as_vec2() } else { meeting.normal }, ..meeting }
}

/// The deepest pair of pieces at the start, of those within `margin`, as a meeting and a gap. Last comes the
/// coarsest rounding of any of those pairs, as the two sides of a seam may differ in that.
pub(crate) fn deepest_at_start(a: &Moving, b: &Moving, margin: f32) -> Option<(Meeting, f32, f32)> {
    let (mut deepest, mut rounding): (Option<(&Convex, &Convex, f32)>, _) = (None, 0.0_f32);
    piece_pairs(&a.at_start(), &b.at_start(), margin, |of_a, of_b, _| {
        let pair = Pair::new(of_a, &a.path, of_b, &b.path);
        let gap = pair.separation().gap;
        rounding = rounding.max(pair.rounding());
        if deepest.is_none_or(|(.., deepest)| gap < deepest) {
            deepest = Some((of_a, of_b, gap));
        }
    });
    let pair = deepest.map(|(of_a, of_b, _)| Pair::new(of_a, &a.path, of_b, &b.path))?;
    let separation = pair.separation();
    Some((Meeting::at_start(&pair, &b.path, &separation), separation.gap, rounding))
}

/// Where shapes that start inside each other are deepest.
pub(crate) fn overlap_at_start(a: &Moving, b: &Moving) -> Option<Meeting> {
    deepest_at_start(a, b, 0.0).map(|(meeting, ..)| meeting)
}

/// The answer for shapes that overlap at the start, or that touch there if either has no inside.
#[cold]
fn from_contact(a: &Moving, b: &Moving, solid: bool) -> Option<Meeting> {
    let (meeting, gap, rounding) = deepest_at_start(a, b, 0.0)?;
    let both_convex = a.form.convex().is_some() && b.form.convex().is_some();
    let overlap = |way: DVec2| Meeting {
        normal: way.try_normalize().map_or(meeting.normal, |n| n.as_vec2()),
        ..meeting
    };
    if solid || gap < -2.0 * rounding {
        return Some(if both_convex { meeting } else { overlap(way_out_of(a, b, 0.0)) });
    }
    if !(a.form.has_inside() || b.form.has_inside()) {
        return pressing_on(a, b);
    }
    let clearance = (8.0 * rounding).max(f32::MIN_POSITIVE);
    let way = way_out_of(a, b, clearance);
    if way.length() < 16.0 * f64::from(clearance) {
        // Stepped just off the surface, the shapes can move along it and still meet what lies ahead.
        // At a vertex, which side that is depends on where they are heading.
        let ahead = (a.path.by - b.path.by).normalize_or_zero() * f64::from(64.0 * clearance);
        let aside = way_out_of(
            &Moving { form: a.form, path: Path { pivot: a.path.pivot + ahead, ..a.path } },
            b,
            clearance,
        );
        let (lead, way) =
            if aside.length() < 4.0 * f64::from(clearance) { (ahead, aside) } else { (DVec2::ZERO, way) };
        let stepped = Moving { form: a.form, path: Path { pivot: a.path.pivot + lead + way, ..a.path } };
        if let Cast::Meets(met) = first_of_pieces(&stepped, b, Contact::Touching(0.0)) {
            let closing =
                (b.path.velocity_at(met.point) - a.path.velocity_at(met.point)).dot(met.normal.as_dvec2());
            let at_once = met.time * closing <= 2.0 * way.length();
            return Some(Meeting {
                time: if at_once {
                    0.0
                } else {
                    (met.time + lead.length() / (a.path.by - b.path.by).length().max(f64::MIN_POSITIVE))
                        .min(1.0)
                },
                ..met
            });
        }
        None
    } else if a.form.has_seams() || b.form.has_seams() {
        // On a seam between two pieces of one polygon, and so inside it.
        Some(overlap(way))
    } else {
        pressing_on(a, b)
    }
}

/// For shapes that touch with no side to step off to: pieces that touch already must press in, and so
/// must those that carry on from them.
fn pressing_on(a: &Moving, b: &Moving) -> Option<Meeting> {
    let mut first: Option<Meeting> = None;
    piece_pairs(a, b, 0.0, |of_a, of_b, _| {
        let pair = Pair::new(of_a, &a.path, of_b, &b.path);
        let touches = pair.separation().gap <= 2.0 * pair.rounding();
        let can_press = of_a.girth + of_b.girth > 0.0;
        let contact = if touches || can_press { Contact::Pressing(0.0) } else { Contact::Touching(0.0) };
        if let Cast::Meets(meeting) = cast(of_a, &a.path, of_b, &b.path, contact)
            && first.is_none_or(|first| meeting.order() < first.order())
        {
            first = Some(meeting);
        }
    });
    first
}
