//! The nearest vector that a few half-planes allow.

use bevy::math::DVec2;

/// Allows the vectors with `normal · vector ≥ least`. The normal is a unit vector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfPlane {
    pub normal: DVec2,
    pub least: f64,
}

/// Normals come from `f32`, so planes nearer than this in angle cannot be told from parallel.
const PARALLEL: f64 = 1e-6;
/// A motion that keeps less than this share of its squared length has been stopped.
const STOPPED: f64 = 10.0 * PARALLEL * PARALLEL;
/// What could leave a wedge only at more than this many times the speed at which that closes is pinned. That is a
/// wedge of about 7°.
pub(crate) const FASTEST_ESCAPE: f64 = 8.0;

/// The allowed vector that is nearest to `wish`, if any is allowed.
///
/// If the answer for the first few planes breaks the next one, the new answer lies on that plane's
/// edge, and the earlier planes only cut that edge down to an interval.
#[inline]
pub(crate) fn nearest_allowed(wish: DVec2, planes: impl Iterator<Item = HalfPlane> + Clone) -> Option<DVec2> {
    let mut best = wish;
    for (index, plane) in planes.clone().enumerate() {
        let slack = PARALLEL * (best.abs().element_sum() + plane.least.abs());
        if plane.normal.dot(best) >= plane.least - 0.1 * slack {
            continue;
        }
        let (foot, edge) = (plane.normal * plane.least, plane.normal.perp());
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        for earlier in planes.clone().take(index) {
            let (rate, lack) = (earlier.normal.dot(edge), earlier.least - earlier.normal.dot(foot));
            if rate > PARALLEL {
                low = low.max(lack / rate);
            } else if rate < -PARALLEL {
                high = high.min(lack / rate);
            } else if lack > slack {
                return None;
            }
        }
        if low > high + slack {
            return None;
        }
        best = foot + edge * edge.dot(wish).max(low).min(high);
    }
    Some(best)
}

/// The nearest motion to `wish`, for planes that all allow standing still. What rounding leaves of a motion that was
/// stopped is dropped, so that a body at rest is exactly at rest.
#[inline]
pub(crate) fn allowed(wish: DVec2, planes: impl Iterator<Item = HalfPlane> + Clone) -> DVec2 {
    let nearest = nearest_allowed(wish, planes).unwrap_or_default();
    if nearest.length_squared() < STOPPED * wish.length_squared() { DVec2::ZERO } else { nearest }
}
