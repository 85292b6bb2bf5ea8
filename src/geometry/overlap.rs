//! The shortest way out of an overlap with several convex pieces at once.
//!
//! To be clear of a piece is to be beyond one of its faces. The search tries each face of a piece that
//! is still in the way, always going on from the shortest shift so far, so the first shift that is clear
//! of everything is the shortest.

use std::sync::LazyLock;

use bevy::{math::DVec2, prelude::*};

use super::{
    cast::{Cast, Contact, cast},
    convex::Convex,
    form::{Form, Moving, piece_pairs},
    pair::{Pair, Separation},
    path::Path,
    planes::{HalfPlane, nearest_allowed},
};

/// Bounds the time of one search.
const MOST_TRIES: usize = 512;

static POINT: LazyLock<Form> = LazyLock::new(|| Form::new([Convex::new(&[Vec2::ZERO], 0.0)]));

/// A piece that is in the way: how deep, and the half-planes of shifts that clear it.
pub(crate) struct Obstacle {
    depth: f32,
    exits: Vec<HalfPlane>,
}

impl Obstacle {
    /// The piece of `b` that `a` is deepest in once shifted, taking them to need `clearance` between them.
    fn deepest(a: &Moving, b: &Moving, shift: DVec2, clearance: f32) -> Option<Self> {
        Self::find(a, b, shift, clearance, |pair| {
            // A curve is left along ever more tangents, so it gets a coarser end than a face does.
            let enough =
                if clearance > 0.0 { 0.5 * clearance } else { 2.0 * pair.rounding() + 1e-4 * pair.radius() };
            [clearance, clearance - enough]
        })
    }

    /// The same, of the pieces that are deep enough to block. Their exits lead to a touch.
    pub fn blocking(a: &Moving, b: &Moving, shift: DVec2, contact: Contact) -> Option<Self> {
        Self::find(a, b, shift, contact.margin(), |pair| {
            let levels = contact.levels(pair);
            [levels.touch, levels.deep]
        })
    }

    /// `levels` gives the gap that an exit leads to, and the gap below which a piece is in the way.
    fn find(
        a: &Moving,
        b: &Moving,
        shift: DVec2,
        margin: f32,
        levels: impl Fn(&Pair) -> [f32; 2],
    ) -> Option<Self> {
        let (mut a, b) = (a.at_start(), b.at_start());
        a.path.pivot += shift;
        let mut deepest: Option<(f32, Pair, Separation)> = None;
        piece_pairs(&a, &b, margin, |of_a, of_b, _| {
            let pair = Pair::new(of_a, &a.path, of_b, &b.path);
            let (separation, [clear, deep]) = (pair.separation(), levels(&pair));
            let depth = clear - separation.gap;
            if separation.gap < deep && deepest.is_none_or(|(deepest, ..)| depth > deepest) {
                deepest = Some((depth, pair, separation));
            }
        });
        let (depth, pair, separation) = deepest?;
        let clear = levels(&pair)[0];
        let exits = exits(&pair, &separation, |normal, gap| Some(normal.dot(shift) + f64::from(clear - gap)));
        Some(Self { depth, exits })
    }

    /// A piece that a point would come within `skin` of as it is shifted, and so must stay on its own side of. From
    /// inside, the way out may lead across any piece.
    pub fn barrier(from: DVec2, shift: DVec2, wall: &Moving, skin: f32) -> Option<Self> {
        let point = Moving { form: &POINT, path: at(from).moving(shift) };
        let (mut barrier, mut is_inside) = (None, false);
        piece_pairs(&point, wall, skin, |of_point, piece, _| {
            match cast(of_point, &point.path, piece, &wall.path, Contact::Skin(skin)) {
                Cast::Meets(met) if met.deep_time < 1.0 && barrier.is_none() => {
                    let pair = Pair::new(of_point, &point.path, piece, &wall.path);
                    let least = |_, gap: f32| (gap >= 0.5 * skin).then(|| f64::from(skin - gap).min(0.0));
                    barrier = Some(Self { depth: 0.0, exits: exits(&pair, &pair.separation(), least) });
                }
                found => is_inside |= matches!(found, Cast::Inside) && wall.form.has_inside(),
            }
        });
        barrier.filter(|_| !is_inside)
    }

    /// A piece of `b` that `a` is clear of, but would enter as it is shifted, and so must stay on its own side of.
    pub fn entered(a: &Moving, b: &Moving, shift: DVec2, contact: Contact) -> Option<Self> {
        let (a, mut entered) = (Moving { path: a.path.moving(shift), ..*a }, None);
        piece_pairs(&a, b, contact.margin(), |of_a, of_b, _| {
            if entered.is_none()
                && matches!(cast(of_a, &a.path, of_b, &b.path, contact), Cast::Meets(met) if met.deep_time < 1.0)
            {
                let pair = Pair::new(of_a, &a.path, of_b, &b.path);
                let levels = contact.levels(&pair);
                let least =
                    |_, gap: f32| (gap >= levels.deep).then(|| f64::from(levels.touch - gap).min(0.0));
                entered = Some(Self { depth: 0.0, exits: exits(&pair, &pair.separation(), least) });
            }
        });
        entered
    }

    /// The piece of a wall that a point is in once it is shifted, or all but in.
    pub fn around(point: DVec2, shift: DVec2, wall: &Moving, skin: f32) -> Option<Self> {
        Self::deepest(&Moving { form: &POINT, path: at(point) }, wall, shift, skin)
    }

    /// The plane that a shift falls furthest short of, as a piece with no other exit.
    pub fn under(planes: &[HalfPlane], shift: DVec2) -> Option<Self> {
        let lack = |plane: &HalfPlane| plane.least - plane.normal.dot(shift);
        let short = planes.iter().filter(|plane| lack(plane) > 1e-4 * plane.least.abs());
        let plane = short.max_by(|a, b| lack(a).total_cmp(&lack(b)))?;
        Some(Self { depth: lack(plane) as f32, exits: vec![*plane] })
    }

    /// One that there is no way round.
    pub fn dead_end() -> Self {
        Self { depth: 0.0, exits: Vec::new() }
    }

    pub fn depth(&self) -> f32 {
        self.depth
    }

    /// The directions of its first few exits.
    pub fn sides(self) -> impl Iterator<Item = DVec2> {
        self.exits.into_iter().map(|exit| exit.normal).take(8)
    }
}

fn at(pivot: DVec2) -> Path {
    Path { pivot, ..Path::still(Vec2::ZERO, Rot2::IDENTITY) }
}

/// A half-plane for each face of a pair to which `least` gives one, from its normal and its gap.
fn exits(pair: &Pair, nearest: &Separation, least: impl Fn(DVec2, f32) -> Option<f64>) -> Vec<HalfPlane> {
    let mut exits = Vec::<HalfPlane>::new();
    let faces = pair.axes().map(|(_, normal, gap)| (normal, gap));
    for (normal, gap) in [(nearest.normal, nearest.gap)].into_iter().chain(faces) {
        if exits.iter().all(|exit| exit.normal.distance_squared(normal.as_dvec2()) > 1e-10) {
            let normal = normal.as_dvec2().normalize();
            exits.extend(least(normal, gap).map(|least| HalfPlane { normal, least }));
        }
    }
    exits
}

/// The way from a piece to a point, unless that is inside it.
pub(crate) fn side_of(point: DVec2, piece: &Convex, path: &Path) -> Option<Vec2> {
    let separation = Pair::new(&POINT.pieces()[0], &at(point), piece, path).separation();
    (separation.gap > 0.0).then_some(separation.normal)
}

/// Whether a point is inside a form where that starts, with `margin` to spare along both axes.
pub(crate) fn is_inside(point: DVec2, shape: &Moving, margin: f32) -> bool {
    let holds = |way: DVec2| Obstacle::around(point, way * f64::from(margin), shape, 0.1 * margin).is_some();
    DVec2::AXES.into_iter().all(|axis| holds(axis) && holds(-axis))
}

/// The shortest shift at which `in_the_way` finds nothing, unless that is past `furthest` or the search runs out.
pub(crate) fn way_out(furthest: f64, mut in_the_way: impl FnMut(DVec2) -> Option<Obstacle>) -> Option<DVec2> {
    let (mut open, mut seen) = (vec![(DVec2::ZERO, Vec::<HalfPlane>::new())], Vec::<DVec2>::new());
    for _ in 0..MOST_TRIES {
        let length = |index: &usize| open[*index].0.length_squared();
        let shortest = (0..open.len()).min_by(|a, b| length(a).total_cmp(&length(b)))?;
        let (shift, mut planes) = open.swap_remove(shortest);
        let Some(obstacle) = in_the_way(shift) else { return Some(shift) };
        for exit in obstacle.exits.into_iter().take(MOST_TRIES / 16) {
            planes.push(exit);
            if let Some(shift) = nearest_allowed(DVec2::ZERO, planes.iter().copied())
                && shift.length() <= furthest
                // Among tiles, many orders of exits lead to the same corner.
                && !seen.iter().any(|seen| seen.distance_squared(shift) <= 1e-8 * shift.length_squared() && planes.len() > 2)
            {
                seen.push(shift);
                open.push((shift, planes.clone()));
            }
            planes.pop();
        }
    }
    None
}

/// As [`way_out`], for shifts in one direction.
pub(crate) fn way_out_along(
    direction: DVec2,
    furthest: f64,
    mut in_the_way: impl FnMut(DVec2) -> Option<Obstacle>,
) -> Option<DVec2> {
    let mut length = 0.0;
    for _ in 0..MOST_TRIES {
        let Some(Obstacle { exits, .. }) = in_the_way(direction * length) else {
            return Some(direction * length);
        };
        let ahead = exits.iter().filter(|exit| exit.normal.dot(direction) > 0.0);
        let lengths = ahead.map(|exit| exit.least / exit.normal.dot(direction));
        length = lengths.min_by(f64::total_cmp).filter(|&length| length <= furthest)?;
    }
    None
}

/// The shortest shift of `a` that leaves `clearance` to `b`. If the search runs out, the shortest that
/// clears their bounds.
pub(crate) fn way_out_of(a: &Moving, b: &Moving, clearance: f32) -> DVec2 {
    way_out(f64::INFINITY, |shift| Obstacle::deepest(a, b, shift, clearance)).unwrap_or_else(|| {
        let [a, b] = [a, b].map(|side| side.at_start().bounds().0);
        let (up, down) = (b.max - a.min, b.min - a.max);
        let ways = [up.with_y(0.0), up.with_x(0.0), down.with_y(0.0), down.with_x(0.0)];
        ways.into_iter()
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or(up)
            .as_dvec2()
    })
}
