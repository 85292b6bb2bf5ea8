//! When two convex pieces meet. Without a turn this is a swept separating-axis test, in closed form.
//!
//! Each face bounds the time from one side: the pieces overlap once the last gap has closed, until the
//! first one opens again.

use bevy::{math::DVec2, prelude::*};

use super::{
    convex::Convex,
    pair::{Greatest, Pair, Separation, greater, lesser},
    path::Path,
    turning,
};

/// A gap that changes by less than this share of the motion is rounding: the face is parallel to it.
pub(super) const PARALLEL: f32 = 4.0 * f32::EPSILON;

/// What counts as meeting.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Contact {
    /// The pieces must press in further than this depth. The time is that of their first touch.
    Pressing(f32),
    /// Any touch counts, and so does a miss by less than this.
    Touching(f32),
    /// They meet when this far apart, and must then come half of it nearer. That keeps a piece with no
    /// inside on its own side of a wall, whatever the rounding.
    Skin(f32),
    /// The gap must fall to this.
    Within(f32),
    /// For pieces that are too near already: the gap must fall from `gap` by `depth`. They belong at `rest`.
    Deepening { gap: f32, depth: f32, rest: f32 },
}

/// The gaps that a [`Contact`] comes to for one pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    /// The gap at the time reported.
    pub touch: f32,
    /// The gap that must be passed.
    pub deep: f32,
    /// A length too small to tell a corner from a face.
    pub flat: f32,
}

impl Contact {
    /// How far apart pieces may be and still meet, rounding aside.
    #[inline]
    pub fn margin(self) -> f32 {
        match self {
            Self::Pressing(_) | Self::Deepening { .. } => 0.0,
            Self::Touching(margin) | Self::Skin(margin) | Self::Within(margin) => margin,
        }
    }

    #[inline(always)]
    pub fn levels<const ROTATED: bool>(self, pair: &Pair<ROTATED>) -> Levels {
        let rounding = pair.rounding();
        let (touch, deep) = match self {
            Self::Pressing(depth) => {
                // Pieces thinner than the depth must still be able to meet.
                let girth = if pair.radius() > 0.0 { pair.radius() } else { pair.a.girth + pair.b.girth };
                (0.0, -if girth > 0.0 { lesser(greater(depth, rounding), 0.5 * girth) } else { rounding })
            }
            Self::Touching(slack) => (0.0, greater(slack, rounding)),
            Self::Skin(skin) => (greater(skin, rounding), 0.5 * greater(skin, rounding)),
            Self::Within(gap) => (gap, gap),
            Self::Deepening { gap, depth, .. } => (gap, gap - greater(depth, rounding)),
        };
        Levels { touch, deep, flat: greater(greater(touch - deep, 2.0 * (deep - touch)), 2.0 * rounding) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cast {
    Clear,
    /// Already past meeting at the start.
    Inside,
    Meets(Meeting),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    pub time: f64,
    /// When the pieces would be deep enough to count. May be past 1.
    pub deep_time: f64,
    pub point: DVec2,
    /// Where a turn presses in fastest. That is the point, unless flat meets flat and one overhangs.
    pub lever: DVec2,
    /// From `b` to `a`.
    pub normal: Vec2,
    /// For a turn that has sunk in, a rate of parting that its curve cannot undo before they are clear.
    pub recoil: f32,
    /// Corner against corner, where the normal may be that of a seam between two pieces.
    pub corner: bool,
    /// Neither piece is a circle. A side that is only slightly tilted can then be a seam's, even far from its end.
    pub has_sides: bool,
}

impl Meeting {
    /// A moment, with no place.
    pub fn at(time: f64) -> Self {
        Self {
            time,
            deep_time: time,
            point: DVec2::ZERO,
            lever: DVec2::ZERO,
            normal: Vec2::X,
            recoil: 0.0,
            corner: false,
            has_sides: false,
        }
    }

    /// The same meeting, for a span of time that began at `start` and ends at 1.
    #[inline]
    pub fn after(self, start: f64) -> Self {
        let recoil = if self.recoil > 0.0 { self.recoil / (1.0 - start).max(1e-6) as f32 } else { 0.0 };
        let [time, deep_time] = [self.time, self.deep_time].map(|time| start + time * (1.0 - start));
        Self { time: time.min(1.0), deep_time, recoil, ..self }
    }

    /// A time past which no other meeting can go before this one.
    #[inline]
    pub fn settled_by(&self) -> f32 {
        (self.order().0 as f32 * (1.0 + f32::EPSILON)).min(1.0)
    }

    /// An overlap at the start.
    pub fn at_start(pair: &Pair, path_b: &Path, separation: &Separation) -> Self {
        let (point, corner) = pair.contact(separation, 4.0 * pair.rounding());
        let point = path_b.place(pair.b.centre) + point.as_dvec2();
        Self {
            time: 0.0,
            deep_time: 0.0,
            point,
            lever: point,
            normal: separation.normal,
            recoil: 0.0,
            corner,
            has_sides: false,
        }
    }

    #[inline]
    pub fn direction(&self) -> Option<Dir2> {
        unit(self.normal)
    }

    /// What to take meetings in order of. A corner waits a little, so that a face which is met at the same
    /// moment goes first: after that, a seam is no longer in the way.
    #[inline]
    pub fn order(&self) -> (f64, bool) {
        // One that never gets any deeper is inside already, and has nothing to wait for.
        let waits = self.corner && self.deep_time.is_finite();
        (
            if waits { greater_time(self.time, 0.5 * (self.time + self.deep_time)) } else { self.time },
            self.corner,
        )
    }
}

/// A normal as a direction, with no square root if it is as long as it should be.
#[inline]
pub(super) fn unit(normal: Vec2) -> Option<Dir2> {
    if (normal.length_squared() - 1.0).abs() < 1e-5 {
        Some(Dir2::new_unchecked(normal))
    } else {
        Dir2::new(normal).ok()
    }
}

#[inline(always)]
fn greater_time(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// A meeting in the terms of a [`Pair`].
struct Local {
    time: f32,
    deep_time: f32,
    point: Vec2,
    normal: Vec2,
    corner: bool,
    has_sides: bool,
}

#[inline(never)]
pub(crate) fn cast(a: &Convex, path_a: &Path, b: &Convex, path_b: &Path, contact: Contact) -> Cast {
    cast_for::<true>(a, path_a, b, path_b, contact)
}

/// [`cast`], to be inlined. Without `PLACE`, only the time of a meeting is to be relied on.
#[inline(always)]
pub(crate) fn cast_for<const PLACE: bool>(
    a: &Convex,
    path_a: &Path,
    b: &Convex,
    path_b: &Path,
    contact: Contact,
) -> Cast {
    if path_a.turn != 0.0 || path_b.turn != 0.0 {
        return turning::cast(a, path_a, b, path_b, contact);
    }
    let sines = path_a.rotation.sin.abs() + path_b.rotation.sin.abs();
    if (sines + a.radius + b.radius == 0.0) & (path_a.rotation.cos + path_b.rotation.cos == 2.0) {
        cast_straight::<PLACE, false>(a, path_a, b, path_b, contact)
    } else {
        cast_straight::<PLACE, true>(a, path_a, b, path_b, contact)
    }
}

/// Without `ROTATED`, neither piece may have a radius either.
#[inline(always)]
fn cast_straight<const PLACE: bool, const ROTATED: bool>(
    a: &Convex,
    path_a: &Path,
    b: &Convex,
    path_b: &Path,
    contact: Contact,
) -> Cast {
    let centre = |piece: &Convex, path: &Path| match ROTATED {
        true => path.place(piece.centre),
        false => path.pivot + (path.arm.as_dvec2() + piece.centre.as_dvec2()),
    };
    let centre_b = centre(b, path_b);
    let (start, by) = (centre(a, path_a) - centre_b, path_a.by - path_b.by);
    // Measure from where the centres are nearest, so that `f32` holds only small numbers.
    let nearest = -start.dot(by) / by.length_squared();
    let zero = if nearest > 1.0 { 1.0 } else { greater_time(0.0, nearest) };
    let offset = (start + by * zero).as_vec2();
    // Two points have no size to set a rounding by, so the length of their way does.
    let (size, distance) = (a.reach + b.reach, start.as_vec2().abs().element_sum());
    let inherited = f32::EPSILON * if size > 0.0 { 2.0 * lesser(size, distance) } else { distance };
    let reach = (size + contact.margin()) * 1.0001 + 2.0 * inherited;
    if offset.length_squared() > reach * reach {
        return Cast::Clear;
    }
    let (rotation_a, rotation_b) = (path_a.rotation, path_b.rotation);
    let pair = Pair::<ROTATED> { a, b, rotation_a, rotation_b, offset, inherited };
    // Time is stretched for a motion too long to square in `f32`.
    let stretch = greater_time(1.0, 1e-9 * by.abs().element_sum());
    let (by, span) = if stretch > 1.0 {
        (by / stretch, [-zero * stretch, (1.0 - zero) * stretch])
    } else {
        (by, [-zero, 1.0 - zero])
    };
    let (levels, span) = (contact.levels(&pair), [span[0] as f32, span[1] as f32]);
    let found = if ROTATED && pair.radius() > 0.0 {
        cast_rounded(&Pair { a, b, rotation_a, rotation_b, offset, inherited }, by.as_vec2(), levels, span)
    } else {
        cast_faces::<PLACE, ROTATED>(&pair, by.as_vec2(), levels, span)
    };
    let in_step = |time: f32| zero + if stretch > 1.0 { f64::from(time) / stretch } else { time.into() };
    match found {
        Err(missed) => missed,
        Ok(Local { time, deep_time, point, normal, corner, has_sides }) => {
            let time = if time <= span[0] { 0.0 } else { in_step(time).clamp(0.0, 1.0) };
            let point = centre_b + path_b.by * time + point.as_dvec2();
            Cast::Meets(Meeting {
                time,
                deep_time: in_step(deep_time),
                point,
                lever: point,
                normal,
                recoil: 0.0,
                corner,
                has_sides,
            })
        }
    }
}

#[inline(always)]
fn cast_faces<const PLACE: bool, const ROTATED: bool>(
    pair: &Pair<ROTATED>,
    by: Vec2,
    levels: Levels,
    [start, end]: [f32; 2],
) -> Result<Local, Cast> {
    let parallel = Vec4::splat(PARALLEL * by.abs().element_sum());
    let (mut last_to_close, mut touch, mut leave) = (Greatest::NONE, Vec4::NEG_INFINITY, Vec4::INFINITY);
    pair.each_axis(by, |gap, rate, group| {
        // A parallel face opens ever so slowly: long ago if its gap is open, and never if it is closed.
        let per_rate = Vec4::select(rate.abs().cmple(parallel), Vec4::splat(1e30), Vec4::ONE / rate);
        let closes = per_rate.cmplt(Vec4::ZERO);
        let (touches, deepens) = ((levels.touch - gap) * per_rate, (levels.deep - gap) * per_rate);
        last_to_close.offer(Vec4::select(closes, deepens, Vec4::NEG_INFINITY), group);
        touch = touch.max(Vec4::select(closes, touches.min(deepens), Vec4::NEG_INFINITY));
        leave = leave.min(Vec4::select(closes, Vec4::INFINITY, deepens));
    });
    let (deep_time, leave, mut time) = (last_to_close.value(), leave.min_element(), touch.max_element());
    if !(deep_time <= leave && leave >= start && time <= end + 2.0 * f32::EPSILON) {
        return Err(Cast::Clear);
    }
    if deep_time < start {
        return Err(Cast::Inside);
    }
    if !PLACE {
        return Ok(Local {
            time,
            deep_time,
            point: Vec2::ZERO,
            normal: Vec2::X,
            corner: false,
            has_sides: false,
        });
    }
    let axis = last_to_close.axis();
    let normal = pair.normal(axis);
    if levels.deep > levels.touch {
        // The slack that let a bare touch count has no part in its time.
        time = lesser(lesser(deep_time + (levels.touch - levels.deep) / normal.dot(by), leave), end);
    }
    let time = greater(time, start);
    let (point, play) = pair.moved(by * time).touch(axis, levels.flat);
    Ok(Local { time, deep_time, point, normal, corner: play < levels.flat, has_sides: true })
}

#[inline(never)]
fn cast_rounded(pair: &Pair, by: Vec2, levels: Levels, [start, end]: [f32; 2]) -> Result<Local, Cast> {
    let at_start = || pair.moved(by * start).separation();
    let deep = match pair.entry(by, pair.radius() + levels.deep) {
        Some(deep) if deep.time >= start => deep,
        None if by.length_squared() > 0.0 => return Err(Cast::Clear),
        _ => {
            // What has entered and is still closing is inside, however its gap rounds.
            let Separation { gap, normal, .. } = at_start();
            return Err(if gap < levels.deep || normal.dot(by) < 0.0 { Cast::Inside } else { Cast::Clear });
        }
    };
    let touch = if (levels.touch - levels.deep).abs() <= pair.rounding() {
        deep.at_distance(by, pair.radius() + levels.deep, pair.radius() + levels.touch)
    } else {
        pair.entry(by, pair.radius() + levels.touch).unwrap_or(deep)
    };
    if lesser(touch.time, deep.time) > end + 2.0 * f32::EPSILON {
        return Err(Cast::Clear);
    }
    let (mut normal, mut point) = (touch.normal, touch.point + touch.normal * pair.b.radius);
    if touch.time < start {
        let separation = at_start();
        (normal, point) = (separation.normal, pair.moved(by * start).contact(&separation, levels.flat).0);
    }
    // Over a lip lower than the depth, the side beyond it is what is met.
    let normal = if deep.on_end || levels.deep >= levels.touch { normal } else { deep.normal };
    let corner = deep.on_end && !pair.are_points();
    Ok(Local {
        time: greater(touch.time, start),
        deep_time: deep.time,
        point,
        normal,
        corner,
        has_sides: pair.a.sides().min(pair.b.sides()) > 0,
    })
}
