//! The planes that limit a body's motion where it now is, solved together.

use bevy::{math::DVec2, prelude::*};

use super::body::Body;
use crate::geometry::planes::{HalfPlane, nearest_allowed};

/// A body that could only give way at more than this many times the speed of the shove is pinned. That is
/// a wedge of about 7°.
pub(super) const FASTEST_ESCAPE: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    /// It rewrites `Velocity`.
    Wall,
    /// A pusher, or a body that is pinned.
    Unyielding,
    /// A mover that a shove could shift.
    Yielding,
    /// The body with this index, which shoves.
    Shoving(u32),
}

/// Rates are along the normal, which points at the body that is held.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    pub normal: DVec2,
    pub holder: Holder,
    /// The least rate that the body's own motion may have. Never positive.
    pub own: f64,
    /// How much lower an ease may take that. Only an ease follows the other's: a wall may yet stop it, and the body's
    /// own motion would then undo its own ease.
    pub slack: f64,
    /// The rate at which the holder drives it back, if it shoves.
    pub shove: f64,
    /// What it needs on top of that, to make room for its own turn.
    pub lift: f64,
}

/// How the bodies go that a pusher drives before it: see `herds`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Herd {
    /// The body that the shoves start from.
    pub pusher: usize,
    /// How it moves, if the part that shoves does not turn.
    pub by: DVec2,
    /// That part, if it does, and how long a motion that follows it stays true.
    pub turning: Option<(usize, f64)>,
}

/// The newest hold of a body, in [`Holds`].
#[derive(Clone, Copy, Debug)]
pub(super) struct HoldList(u32);

impl HoldList {
    pub const EMPTY: Self = Self(u32::MAX);
}

/// Every body's holds, as linked lists in one array.
#[derive(Default)]
pub(super) struct Holds {
    links: Vec<(Hold, HoldList)>,
    /// Each body that shoves, and one that it shoves.
    pub shoves: Vec<(usize, usize)>,
    pub herds: Vec<Herd>,
}

impl Hold {
    pub fn is_shove(&self) -> bool {
        matches!(self.holder, Holder::Shoving(_))
    }

    fn least(&self) -> f64 {
        self.lift + if self.is_shove() { self.shove } else { self.own - self.slack }
    }

    fn plane(&self, least: f64) -> HalfPlane {
        HalfPlane { normal: self.normal, least }
    }
}

impl Holds {
    pub fn clear(&mut self) {
        self.links.clear();
        self.shoves.clear();
        self.herds.clear();
    }

    pub fn herd(&self, body: &Body) -> Option<Herd> {
        body.herd.map(|herd| self.herds[herd as usize])
    }

    /// The motion of the herd that a body has joined.
    #[inline]
    fn herded(&self, body: &Body) -> Option<DVec2> {
        if body.is_herded { self.herd(body).map(|herd| herd.by) } else { None }
    }

    #[inline]
    pub fn is_shoved(&self, body: &Body) -> bool {
        body.is_herded || self.of(body).any(Hold::is_shove)
    }

    #[inline]
    pub fn of<'a>(&'a self, body: &Body) -> impl Iterator<Item = &'a Hold> + Clone + use<'a> {
        let link = |list: HoldList| self.links.get(list.0 as usize);
        core::iter::successors(link(body.holds), move |(_, next)| link(*next)).map(|(hold, _)| hold)
    }

    #[inline]
    pub fn add(&mut self, body: &mut Body, hold: Hold) {
        self.links.push((hold, body.holds));
        body.holds = HoldList(self.links.len() as u32 - 1);
    }

    /// Keeps the holds for which `change` gives one. The old list stays whole, so a body can go back to it.
    #[inline]
    pub fn rewrite(&mut self, body: &mut Body, change: impl Fn(Hold) -> Option<Hold>) {
        let mut list = core::mem::replace(&mut body.holds, HoldList::EMPTY);
        while let Some(&(hold, next)) = self.links.get(list.0 as usize) {
            list = next;
            if let Some(hold) = change(hold) {
                self.add(body, hold);
            }
        }
    }

    /// The least motion that the body's shoves force on it, which is all that it can pass on.
    pub fn forced(&self, body: &Body) -> DVec2 {
        let unyielding = self.of(body).filter(|hold| hold.holder != Holder::Yielding);
        let planes = unyielding.map(|hold| hold.plane(if hold.is_shove() { hold.shove } else { hold.own }));
        nearest_allowed(self.herded(body).unwrap_or_default(), planes).unwrap_or_default()
    }

    /// The fastest shove, short of `most`, that a body could give way to by following what pins it.
    pub fn room_to_give_way(&self, body: &Body, normal: DVec2, most: f64) -> f64 {
        let unyielding = self.of(body).filter(|hold| hold.holder != Holder::Yielding);
        if !unyielding.clone().any(|hold| hold.least() < 0.0) {
            return 0.0;
        }
        let (mut low, mut high) = (0.0, most);
        for _ in 0..24 {
            let least = f64::midpoint(low, high);
            let planes = unyielding.clone().map(|hold| hold.plane(hold.least()));
            match nearest_allowed(DVec2::ZERO, planes.chain([HalfPlane { normal, least }])) {
                Some(by) if by.length() <= FASTEST_ESCAPE * least => low = least,
                _ => high = least,
            }
        }
        // Short of the limit, which rounding could overstep.
        low * (1.0 - 1e-5)
    }

    /// Sets the body's motion to the nearest that its holds allow, and cuts its turn short if that has no
    /// room. False, with no motion set, if it cannot give way to its shoves.
    pub fn solve(&mut self, body: &mut Body) -> bool {
        if self.try_solve(body) {
            return true;
        }
        if self.of(body).all(|hold| hold.lift == 0.0) {
            return false;
        }
        body.stop_spinning();
        self.rewrite(body, |hold| {
            Some(hold)
                .filter(|hold| hold.lift == 0.0 || hold.is_shove())
                .map(|hold| Hold { lift: 0.0, ..hold })
        });
        self.try_solve(body)
    }

    /// As [`Self::solve`], but a body that cannot give way stands its ground, and says so with false.
    pub fn solve_or_resist(&mut self, body: &mut Body) -> bool {
        let gave_way = self.solve(body);
        if !gave_way {
            body.is_herded = false;
            self.rewrite(body, |hold| Some(hold).filter(|hold| !hold.is_shove()));
            self.try_solve(body);
        }
        gave_way
    }

    fn try_solve(&self, body: &mut Body) -> bool {
        let holds = self.of(body);
        let mut free = allowed(body.wish, holds.clone().map(|hold| hold.plane(hold.own)));
        // Sliding down one side of a blunt corner must not carry a body up the other.
        let climbs = free.dot(body.intent.as_dvec2()) < 0.0;
        let onward = (climbs || body.leans)
            .then(|| HalfPlane { normal: body.intent.as_dvec2().normalize_or_zero(), least: 0.0 });
        if climbs {
            free = allowed(body.wish, holds.clone().map(|hold| hold.plane(hold.own)).chain(onward));
        }
        let strongest = holds.clone().map(Hold::least).fold(0.0, f64::max);
        let planes = holds.clone().map(|hold| hold.plane(hold.least()));
        // What leans in a blunt corner must keep to one side as it is lifted off the other.
        let aim = self.herded(body).unwrap_or(if body.leans && !climbs { body.wish } else { free });
        let by = if strongest > 0.0 {
            let fastest = FASTEST_ESCAPE * strongest + aim.length_squared().sqrt();
            match nearest_allowed(aim, planes.clone()).filter(|by| by.length_squared() <= fastest * fastest) {
                None => return false,
                Some(by) if body.ease == DVec2::ZERO => by,
                // An ease comes on top of a shove, or the pusher would keep up with it.
                Some(by) => nearest_allowed(by + body.ease, planes).unwrap_or(by),
            }
        } else if aim != free || body.ease != DVec2::ZERO || holds.clone().any(|hold| hold.lift > 0.0) {
            allowed(aim + body.ease, planes)
        } else {
            free
        };
        let walls = holds.filter(|hold| hold.holder == Holder::Wall).map(|hold| hold.plane(0.0));
        body.velocity = allowed(body.wished_velocity.as_dvec2(), walls.chain(onward)).as_vec2();
        (body.free, body.by) = (free, by);
        true
    }
}

/// The nearest motion to `wish`, for planes that all allow standing still. What rounding leaves of a motion
/// that was stopped is dropped, so that a body at rest is exactly at rest.
#[inline]
pub(super) fn allowed(wish: DVec2, planes: impl Iterator<Item = HalfPlane> + Clone) -> DVec2 {
    let nearest = nearest_allowed(wish, planes).unwrap_or_default();
    if nearest.length_squared() < 1e-11 * wish.length_squared() { DVec2::ZERO } else { nearest }
}
