//! The half-planes that limit a body's motion where it now is, solved together.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::{Motion, Sparse};
use crate::collision::SlotId;
use crate::geometry::{FASTEST_ESCAPE, HalfPlane, allowed, nearest_allowed};

/// What an impact leaves. Rates are along the normal, which points at the body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plane {
    pub normal: DVec2,
    pub other: SlotId,
    /// A wall rewrites `Velocity`.
    pub is_wall: bool,
    /// How fast the other comes on. Negative if it retreats.
    pub rate: f64,
    /// How much of its retreat is an ease. Only an ease follows that: a wall may yet stop the other, and the body's own
    /// motion would then undo its own ease.
    pub eased: f64,
    /// What the body needs on top, to make room for its own turn.
    pub lift: f64,
    /// How fast the other's turn presses in, if that pushes.
    pub press: f64,
}

/// By body.
pub type Planes = Sparse<SmallVec<[Plane; 3]>>;

impl Plane {
    /// The limit on the body's own motion, which can always stop.
    pub fn own(&self) -> HalfPlane {
        HalfPlane { normal: self.normal, least: (self.rate + self.eased).min(0.0) }
    }

    /// The limit on all of its motion. It backs away only as far as it is shoved.
    fn whole(&self, shove: DVec2) -> HalfPlane {
        HalfPlane { normal: self.normal, least: self.lift + self.rate.min(self.normal.dot(shove).max(0.0)) }
    }
}

/// The nearest motion that some planes allow. A turn that has no room is cut short at `time`, and a shove that has
/// none is dropped.
pub fn solve(mut motion: Motion, planes: &mut SmallVec<[Plane; 3]>, time: f64) -> Motion {
    loop {
        if let Some(motion) = try_solve(motion, planes) {
            return motion;
        } else if planes.iter().any(|plane| plane.lift > 0.0) {
            planes.retain(|plane| plane.lift == 0.0);
            motion = motion.without_spin(time);
        } else {
            motion.shove = DVec2::ZERO;
        }
    }
}

/// Never `None` without a lift or a shove.
fn try_solve(motion: Motion, planes: &[Plane]) -> Option<Motion> {
    let Motion { wish, shove, ease, leans, .. } = motion;
    let (own, intent) = (planes.iter().map(Plane::own), motion.intent.as_dvec2());
    let mut free = allowed(wish, own.clone());
    // Sliding down one side of a blunt corner must not carry a body up the other.
    let climbs = free.dot(intent) < 0.0;
    let onward = (climbs || leans).then(|| HalfPlane { normal: intent.normalize_or_zero(), least: 0.0 });
    if climbs {
        free = allowed(wish, own.chain(onward));
    }
    // What leans in a blunt corner must keep to one side as it is lifted off the other.
    let aim = match motion.is_shoved().then(|| shove.normalize_or_zero()) {
        _ if leans && !climbs => wish,
        Some(way) => free + way * way.dot(shove - free).max(0.0),
        None => free,
    };
    let whole = planes.iter().map(|plane| plane.whole(shove));
    let hardest = whole.clone().fold(0.0, |hardest: f64, plane| hardest.max(plane.least));
    let by = if hardest > 0.0 {
        let by = nearest_allowed(aim, whole.clone());
        let by = by.filter(|by| by.length() <= FASTEST_ESCAPE * hardest + aim.length())?;
        // An ease comes on top of a shove, or the pusher would keep up with it.
        if ease == DVec2::ZERO { by } else { nearest_allowed(by + ease, whole).unwrap_or(by) }
    } else if aim != free || ease != DVec2::ZERO || planes.iter().any(|plane| plane.lift > 0.0) {
        allowed(aim + ease, whole)
    } else {
        free
    };
    let walls = planes.iter().filter(|it| it.is_wall).map(|it| HalfPlane { least: 0.0, ..it.own() });
    let velocity = allowed(motion.wished_velocity.as_dvec2(), walls.chain(onward)).as_vec2();
    Some(Motion { by, free, velocity, ..motion })
}

#[cfg(test)]
mod tests {
    use bevy::prelude::*;
    use smallvec::smallvec;

    use super::*;

    fn wall(x: f64, y: f64) -> Plane {
        Plane { normal: DVec2::new(x, y).normalize(), is_wall: true, ..default() }
    }

    fn mover(x: f64, y: f64, rate: f64) -> Plane {
        Plane { is_wall: false, rate, ..wall(x, y) }
    }

    fn walking(x: f64, y: f64) -> Motion {
        Motion::new(DVec2::new(x, y), 60.0 * DVec2::new(x, y).as_vec2())
    }

    #[test]
    fn wall_takes_the_approach_out_of_the_motion_and_the_velocity() {
        let motion = solve(walking(3.0, -4.0), &mut smallvec![wall(0.0, 1.0)], 0.0);
        assert_eq!((motion.by, motion.velocity), (DVec2::new(3.0, 0.0), Vec2::new(180.0, 0.0)));
    }

    #[test]
    fn slider_follows_a_retreat_keeps_its_velocity_and_never_backs_away() {
        for (rate, x) in [(-1.0, 1.0), (-9.0, 3.0), (2.0, 0.0)] {
            let motion = solve(walking(3.0, 0.0), &mut smallvec![mover(-1.0, 0.0, rate)], 0.0);
            assert_eq!((motion.by.x, motion.velocity.x), (x, 180.0));
        }
    }

    #[test]
    fn wedge_leaves_a_body_exactly_at_rest() {
        let motion = solve(walking(0.3, -5.0), &mut smallvec![wall(1.0, 1.0), wall(-1.0, 1.0)], 0.0);
        assert_eq!(motion.by, DVec2::ZERO);
    }

    #[test]
    fn shoved_body_goes_on_with_its_own_motion_across_the_shove() {
        let shoved = Motion { shove: DVec2::new(5.0, 0.0), ..walking(-2.0, 2.0) };
        assert_eq!(solve(shoved, &mut smallvec![mover(1.0, 0.0, 5.0)], 0.0).by, DVec2::new(5.0, 2.0));
    }

    #[test]
    fn turn_is_lifted_clear_and_cut_short_only_where_it_has_no_room() {
        let floor = Plane { lift: 1.0, ..wall(0.0, 1.0) };
        let lifted = solve(walking(0.0, 0.0), &mut smallvec![floor], 0.5);
        assert_eq!(lifted.course(), (DVec2::Y, f64::INFINITY));
        let cramped = solve(walking(0.0, 0.0), &mut smallvec![floor, wall(0.0, -1.0)], 0.5);
        assert_eq!(cramped.course(), (DVec2::ZERO, 0.5));
    }
}
