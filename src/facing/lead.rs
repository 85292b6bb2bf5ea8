//! Where to aim so that a shot meets a moving target.

use bevy::prelude::*;

/// Where the target will be when the first shot that can meet it does. `None` if none can.
///
/// The target is at `offset` from the shooter. The shot starts `muzzle.x` ahead of the shooter and `muzzle.y` to
/// its left, so after `t` it is `hypot(muzzle.x + speed * t, muzzle.y)` away: a quadratic in `t`.
pub(super) fn intercept(offset: Vec2, velocity: Vec2, speed: f32, muzzle: Vec2) -> Option<Vec2> {
    let [offset, velocity, muzzle] = [offset, velocity, muzzle].map(|vector| vector.as_dvec2());
    let speed = Some(f64::from(speed)).filter(|&speed| speed > 0.0)?;
    let a = velocity.length_squared() - speed * speed;
    let half_b = offset.dot(velocity) - muzzle.x * speed;
    let c = offset.length_squared() - muzzle.length_squared();
    // This form loses nothing when the two speeds are nearly or exactly the same.
    let q = -(half_b + (half_b * half_b - a * c).sqrt().copysign(half_b));
    let time =
        [q / a, c / q].into_iter().filter(|time| (0.0..f64::INFINITY).contains(time)).reduce(f64::min)?;
    Some((offset + velocity * time).as_vec2()).filter(|point| point.is_finite())
}
