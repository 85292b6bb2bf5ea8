//! When two convex pieces meet while either turns. There is no closed form, so time advances in steps
//! that are each proven safe.
//!
//! Seen from one piece, a vertex of the other follows a curve whose acceleration has a known bound. Its
//! height over a plane therefore stays above a parabola, and the parabola's root is a safe step. Near an
//! impact this converges as Newton's method does.

use bevy::{math::DVec2, prelude::*};

use super::{
    cast::{Cast, Contact, Levels, Meeting},
    convex::Convex,
    pair::{Feature, Pair},
    path::{Path, bending, comes_within, rotate},
};

/// Past this many steps the pieces are taken to meet where they are, so the cost is bounded and nothing
/// is missed. Only dozens of revolutions beside a near miss get so far.
const MOST_STEPS: usize = 1024;

#[derive(Clone, Copy)]
struct Side<'a> {
    piece: &'a Convex,
    path: Path,
}

/// What the vertices of one piece do over a plane that is fixed to the other.
struct Outlook {
    /// How long until one could be deep.
    until_deep: f64,
    /// How long until one could touch, or get halfway to deep if it touches already.
    until_touch: f64,
    /// The vertex that presses in fastest, of those that touch.
    pressing: Option<DVec2>,
    /// The most that the height of that vertex can bend down.
    bend: f64,
}

pub(super) fn cast(a: &Convex, path_a: &Path, b: &Convex, path_b: &Path, contact: Contact) -> Cast {
    if never_near(Side { piece: a, path: *path_a }, Side { piece: b, path: *path_b }, contact.margin()) {
        return Cast::Clear;
    }
    let mut time = 0.0;
    for step in 0.. {
        let sides = [(a, path_a), (b, path_b)].map(|(piece, path)| Side { piece, path: path.advanced(time) });
        let pair = Pair::new(a, &sides[0].path, b, &sides[1].path);
        let (levels, separation) = (contact.levels(&pair), pair.separation());
        if step == 0 && separation.gap < levels.deep {
            return Cast::Inside;
        }
        let (blur, touch) = (blur(&pair, sides), levels.touch.max(levels.deep));
        let levels = Levels { touch, deep: levels.deep.min(touch - 4.0 * blur), flat: blur };
        let look = |of_a, normal| outlook(sides, of_a, normal, levels, 1.0 - time);
        let of_a = match separation.feature {
            Feature::Face(axis) => axis.of_a,
            Feature::Nearest { edge_of_a, .. } => {
                edge_of_a.unwrap_or(a.reach - a.radius > b.reach - b.radius)
            }
        };
        let (mut normal, mut best) = (separation.normal, look(of_a, separation.normal));
        let touching = separation.gap <= touch + blur;
        if touching {
            // At a seam, the face that is being slid along outlasts the one that is being run into.
            for (axis, axis_normal, _) in pair.axes().filter(|&(.., gap)| gap > levels.deep) {
                let other = look(axis.of_a, axis_normal);
                if other.until_deep > best.until_deep {
                    (normal, best) = (axis_normal, other);
                }
            }
        }
        let deep_time = time + best.until_deep;
        // The outlook rounds its heights differently, and steps what it takes to touch on past a piece with no inside.
        let bare_touch = separation.gap <= touch + 2.0 * blur && step > 0 && is_bare(contact);
        if bare_touch || step == MOST_STEPS || (touching && best.pressing.is_some() && deep_time < 1.0) {
            let (point, corner) = pair.contact(&separation, (2.0 * blur).max(touch - levels.deep));
            let point = sides[1].path.place(b.centre) + point.as_dvec2();
            // Where flat meets flat, the end that presses in is the one that matters.
            let near = |vertex: &DVec2| {
                within(sides[0], *vertex, touch + blur) && within(sides[1], *vertex, touch + blur)
            };
            let (mut lever, point) =
                (best.pressing.unwrap_or(point), best.pressing.filter(near).unwrap_or(point));
            if corner && touching && !bare_touch {
                // Of the faces that the turn presses on, take the one that least hinders the straight motion.
                let slide = |normal: Vec2| normal.as_dvec2().dot(path_a.by - path_b.by);
                for (axis, axis_normal, _) in pair.axes().filter(|&(.., gap)| gap > levels.deep) {
                    if slide(axis_normal) > slide(normal)
                        && let Some(vertex) = look(axis.of_a, axis_normal).pressing
                    {
                        (normal, lever) = (axis_normal, vertex);
                    }
                }
            }
            if bare_touch {
                // Between two pieces with no inside, rounding picks the side. The approach knows better.
                let velocity = sides[0].path.velocity_at(point) - sides[1].path.velocity_at(point);
                normal = if velocity.dot(separation.normal.as_dvec2()) > 0.0 {
                    -separation.normal
                } else {
                    separation.normal
                };
            }
            let rest = match contact {
                Contact::Skin(_) => touch,
                Contact::Deepening { rest, .. } => rest,
                _ => 0.0,
            };
            let sunk = (rest - separation.gap).min(4.0 * (touch - levels.deep)).max(0.0);
            let recoil = (2.0 * best.bend as f32 * sunk).sqrt();
            let has_sides = !pair.is_rounded() || a.sides().min(b.sides()) > 0;
            return Cast::Meets(Meeting { time, deep_time, point, lever, normal, recoil, corner, has_sides });
        }
        time += if touching && deep_time >= 1.0 { best.until_deep } else { best.until_touch };
        if time.is_nan() || time > 1.0 {
            break;
        }
    }
    Cast::Clear
}

/// When `a` presses on the plane that lies on `b` with this normal, and turns with it.
pub(crate) fn cast_over(
    [a, b]: [&Convex; 2],
    [path_a, path_b]: [&Path; 2],
    normal: Vec2,
    levels: Levels,
) -> Option<Meeting> {
    let (in_b, mut time) = (path_b.rotation.inverse() * normal, 0.0);
    for step in 0..=MOST_STEPS {
        let sides = [(a, path_a), (b, path_b)].map(|(piece, path)| Side { piece, path: path.advanced(time) });
        let (pair, normal) = (Pair::new(a, &sides[0].path, b, &sides[1].path), sides[1].path.rotation * in_b);
        let blur = blur(&pair, sides);
        let levels = Levels { deep: levels.deep.min(levels.touch - 4.0 * blur), flat: blur, ..levels };
        let look = outlook(sides, false, normal, levels, 1.0 - time);
        let deep_time = time + look.until_deep;
        if deep_time.is_nan() || deep_time >= 1.0 {
            break;
        }
        if let Some(point) = look.pressing.or((step == MOST_STEPS).then(|| sides[0].path.place(a.centre))) {
            return Some(Meeting { deep_time, point, lever: point, normal, ..Meeting::at(time) });
        }
        time += look.until_touch;
    }
    None
}

/// Rotations are rounded too, and that error grows with the arm.
fn blur(pair: &Pair, sides: [Side; 2]) -> f32 {
    pair.rounding() + 4.0 * f32::EPSILON * sides.map(Side::spin_radius).iter().sum::<f32>()
}

/// Whether to arrive at a touch is to meet.
fn is_bare(contact: Contact) -> bool {
    matches!(contact, Contact::Within(_) | Contact::Touching(_))
}

/// Whether a point lies within `margin` of a piece's faces.
fn within(side: Side, world_point: DVec2, margin: f32) -> bool {
    let local =
        rotate(side.path.rotation.inverse(), world_point - side.path.place(side.piece.centre)).as_vec2();
    let margin = 4.0 * margin + side.piece.radius + 0.01 * side.piece.girth;
    (0..side.piece.face_count())
        .map(|face| side.piece.plane(face))
        .all(|(normal, level)| normal.dot(local) - level <= margin)
}

impl Side<'_> {
    /// The furthest that a vertex is from the pivot, or zero if the piece does not turn.
    fn spin_radius(self) -> f32 {
        if self.path.turn == 0.0 {
            return 0.0;
        }
        (self.path.arm + self.piece.centre).length() + self.piece.reach - self.piece.radius
    }

    /// A circle that holds the piece however it turns, as a centre and a radius.
    fn circle(self) -> (DVec2, f32) {
        if self.path.turn == 0.0 {
            (self.path.place(self.piece.centre), self.piece.reach)
        } else {
            (self.path.pivot, self.spin_radius() + self.piece.radius)
        }
    }
}

fn never_near(a: Side, b: Side, margin: f32) -> bool {
    let ((centre_a, radius_a), (centre_b, radius_b)) = (a.circle(), b.circle());
    !comes_within(centre_a - centre_b, a.path.by - b.path.by, radius_a + radius_b + margin)
}

/// `normal` points from `b` to `a`. `levels.flat` is how near counts as touching.
fn outlook([a, b]: [Side; 2], of_a: bool, normal: Vec2, levels: Levels, time_left: f64) -> Outlook {
    let (owner, other, normal) = if of_a { (a, b, -normal) } else { (b, a, normal) };
    let in_owner = owner.path.rotation.inverse() * normal;
    let top = owner.piece.vertices().fold(f32::NEG_INFINITY, |top, v| top.max(v.dot(in_owner)));
    let (level, normal) = (f64::from(top + a.piece.radius + b.piece.radius), normal.as_dvec2());
    let centre = owner.path.place(owner.piece.centre);

    let (turn, by) = (f64::from(other.path.turn - owner.path.turn), other.path.by - owner.path.by);
    let (touch, deep, blur) = (f64::from(levels.touch), f64::from(levels.deep), f64::from(levels.flat));
    let mut outlook =
        Outlook { until_deep: f64::INFINITY, until_touch: f64::INFINITY, pressing: None, bend: 0.0 };
    let mut fastest = -blur;
    for vertex in other.piece.vertices() {
        let point = other.path.place(other.piece.centre + vertex);
        // A piece that does not turn may as well have its pivot at the vertex.
        let pivot = if other.path.turn == 0.0 { point } else { other.path.pivot };
        let offset = pivot - owner.path.pivot;
        let furthest = offset.length_squared().max((offset + by * time_left).length_squared()).sqrt();
        let bend = turn * turn * point.distance_squared(pivot).sqrt()
            + bending(owner.path.turn, furthest, by.length_squared().sqrt());
        let height = normal.dot(point - centre) - level;
        let rate = normal.dot(other.path.velocity_at(point) - owner.path.velocity_at(point));
        let touches = height <= touch + blur;
        let fall = if touches { (0.5 * (height - deep)).max(blur) } else { height - touch };
        outlook.until_touch = outlook.until_touch.min(time_to_fall(fall, rate, bend));
        outlook.until_deep = outlook.until_deep.min(time_to_fall((height - deep).max(0.0), rate, bend));
        if touches && rate < fastest {
            outlook.bend = bend;
            (fastest, outlook.pressing) = (rate, Some(point - normal * f64::from(other.piece.radius)));
        }
    }
    outlook
}

/// The soonest that a height can have fallen by `fall`, if it changes at `rate` and bends down by at most
/// `bend`.
fn time_to_fall(fall: f64, rate: f64, bend: f64) -> f64 {
    let root = (rate * rate + 2.0 * bend * fall).sqrt();
    if rate < 0.0 {
        2.0 * fall / (root - rate)
    } else if bend > 0.0 {
        (root + rate) / bend
    } else {
        f64::INFINITY
    }
}
