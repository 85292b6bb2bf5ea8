//! What the two sides of an impact do about it.
//!
//! Each first changes its own wish (it stops, or bounces), and then takes a plane that keeps it out of the other.
//!
//! At a restitution of 1 or less, bouncers gain energy only from a shove or a turn: never from each other, or from
//! being eased apart. A body that also has a pushing collider gains none.
//!
//! Limit: a turning body that a fast pusher squeezes into a corner can end the step slightly deeper in a wall than the
//! tolerance, such as 0.06 for a tolerance of 0.05.

mod side;

use bevy::{math::DVec2, prelude::*};

pub use self::side::{Side, arrive, move_on, turn_lasts};
use super::{Body, Motion, Plane, State, bodies::BUSY, planes};
use crate::collision::{Manner, Role, SlotId};

/// After this many impacts a bouncer gains no more speed.
const MOST_GAINS: u16 = 16;
/// After this many impacts from a turn, a body leans no more.
const MOST_LEANS: u16 = 64;
/// A restitution above 1 gains no speed past this, so that `f32` never overflows.
const TOP_SPEED: f64 = 1e15;
/// The share of a motion that may be rounding.
const ROUNDING: f64 = 1e-6;
/// A carried collider goes through what it still closes on by more than this many tolerances.
const UNSHIFTED: f64 = 0.125;

/// What a side runs into. Rates are toward that side.
#[derive(Clone, Copy)]
struct Obstacle {
    plane: Plane,
    /// What a bounce reflects off. Of an approach, only what is driven counts: bouncers that each reflected off
    /// what the other had gained, or off an ease, would speed up without end.
    rebound: f64,
    lasts: f64,
}

impl Obstacle {
    fn of(state: &State, side: &Side) -> Self {
        let Motion { by, free, ease, .. } = state[side.body].motion;
        let rate = side.approach(state, by);
        let eased = side.normal.dot(ease).min(side.normal.dot(by - free)).max(0.0);
        let (other, is_wall, press) = (side.slot, side.role == Role::Wall, side.press());
        let plane = Plane { normal: -side.normal, other, is_wall, rate, eased, lift: 0.0, press };
        Self { plane, rebound: rate.min(side.drive(state).max(-side.spin).max(0.0)), lasts: side.lasts }
    }
}

fn bounded(restitution: f32, speed: f64) -> f64 {
    f64::from(restitution).min((TOP_SPEED / speed).max(1.0))
}

/// Gives a body the nearest motion to this that its planes allow.
pub fn steer(state: &mut State, body: usize, time: f64, motion: Motion) {
    let motion = planes::solve(motion, &mut state.planes[body], time);
    state.bodies.set_motion(body, time, motion);
}

/// Drops the planes of a body whose lift has run its course, or that has come to a bend.
pub fn lapse(state: &mut State, body: usize, time: f64) {
    state.bodies.renew(&state.scene, body, time);
    state.planes[body].clear();
    steer(state, body, time, Motion { lapses_at: f64::INFINITY, ..state[body].motion.relented() });
}

/// Whether pushers drive the sides of an impact together, of which one could give way. `margin` is what a turn adds.
pub fn is_squeezed(state: &State, sides: &[Side], margin: impl Fn(&Side) -> f64) -> bool {
    let rounding = |side: &Side| 10.0 * ROUNDING * state[side.body].motion.by.abs().element_sum();
    sides.iter().any(|side| side.pushes || state[side.body].motion.is_shoved())
        && sides.iter().any(Side::can_be_shoved)
        && sides.iter().map(|side| side.drive(state) + margin(side) - rounding(side)).sum::<f64>() > 0.0
}

/// Two bouncing movers exchange their approach as equal masses. Says whether that takes them clear.
pub fn trade(state: &mut State, a: &Side, b: &Side) -> bool {
    let (Manner::Bounce(of_a), Manner::Bounce(of_b)) = (a.manner, b.manner) else { return false };
    let (body_a, body_b, seconds) = (&state[a.body], &state[b.body], state.scene.seconds);
    let closing = a.normal.dot(body_b.motion.wish - body_a.motion.wish);
    let is_free = |body: &Body| !body.waits && !body.pushes;
    if closing <= 0.0 || [a.role, b.role] != [Role::Mover; 2] || !is_free(body_a) || !is_free(body_b) {
        return false;
    }
    let speed = a.normal.dot(body_b.motion.own_velocity(seconds) - body_a.motion.own_velocity(seconds));
    let restitution = bounded(of_a.min(of_b), closing);
    for side in [a, b] {
        let (kick, velocity) = (0.5 * (1.0 + restitution) * side.normal, state[side.body].motion.velocity);
        let motion = bounce(state, side, kick * closing, velocity.as_dvec2() + kick * speed.max(0.0));
        steer(state, side.body, side.time, motion);
    }
    restitution * closing > a.tolerance
}

/// A bounce takes a body away from all that it has met here, but for what shoves it.
fn bounce(state: &mut State, side: &Side, kick: DVec2, velocity: DVec2) -> Motion {
    let motion = state[side.body].motion;
    state.planes[side.body].retain(|plane| plane.normal.dot(motion.shove) > 0.0);
    let wish = motion.wish + kick;
    Motion { wish, intent: wish.as_vec2(), wished_velocity: velocity.as_vec2(), ..motion }
}

/// Has each side answer for itself, once any shove has been passed on. Says whether either bounced clear.
pub fn answer(state: &mut State, sides: &[Side], other: SlotId) -> bool {
    let [a, b] = sides else {
        let plane = Plane { normal: sides[0].normal, other, is_wall: true, ..default() };
        return react(state, &sides[0], Obstacle { plane, rebound: 0.0, lasts: f64::INFINITY });
    };
    for (pusher, load) in [(a, b), (b, a)] {
        if pusher.pushes && load.can_be_shoved() {
            return push(state, pusher, load);
        }
    }
    // What is shoved away from the other goes first. A bounce is off the motion that the other's response leaves.
    let order = |side: &Side| (side.drive(state) >= 0.0, matches!(side.manner, Manner::Bounce(_)));
    let (first, second) = if order(a) > order(b) || order(a) == (true, true) { (b, a) } else { (a, b) };
    let bounced =
        react(state, first, Obstacle::of(state, second)) | react(state, second, Obstacle::of(state, first));
    [(a, b), (b, a)].into_iter().for_each(|(side, other)| pass_if_carried(state, side, other));
    bounced
}

/// What runs into a pusher does not hold it back. What is pinned does.
fn push(state: &mut State, pusher: &Side, load: &Side) -> bool {
    if pusher.role == Role::Mover && is_squeezed(state, &[*pusher, *load], |_| 0.0) {
        // A door stays on its hinge. A pusher that walks into what is pinned is lifted, as by a wall.
        let motion = state[pusher.body].motion;
        if pusher.spin < 0.0 && pusher.normal.dot(motion.intent.as_dvec2()) >= -pusher.tolerance {
            state.bodies.set_motion(pusher.body, pusher.time, motion.without_spin(pusher.time));
        }
        let pinned = Obstacle::of(state, load);
        let plane = Plane { rate: load.drive(state), eased: 0.0, ..pinned.plane };
        react(state, pusher, Obstacle { plane, lasts: f64::INFINITY, ..pinned });
    }
    // Before a carried collider that it cannot escape, a bouncer would gain speed in every step.
    let obstacle = Obstacle::of(state, pusher);
    let rebound = if is_squeezed(state, &[*pusher, *load], |_| 0.0) { 0.0 } else { obstacle.rebound };
    let bounced = react(state, load, Obstacle { rebound, ..obstacle });
    if state[pusher.body].motion.ease != DVec2::ZERO {
        react(state, pusher, Obstacle::of(state, load));
    }
    pass_if_carried(state, pusher, load);
    bounced
}

fn pass_if_carried(state: &mut State, side: &Side, other: &Side) {
    let approach = |side: &Side| side.approach(state, state[side.body].motion.by);
    if side.role == Role::Carried && approach(side) + approach(other) > UNSHIFTED * side.tolerance {
        state.touching.pass(side.slot, other.slot);
    }
}

/// Says whether the side bounced clear.
fn react(state: &mut State, side: &Side, Obstacle { plane, rebound, lasts }: Obstacle) -> bool {
    if side.role != Role::Mover {
        return false;
    }
    let (body, &Side { normal, time, .. }) = (&state[side.body], side);
    let (mut motion, mut bounced) = (Motion { leans: leans(state, side, plane.rate), ..body.motion }, false);
    let (rate, rounding) = (normal.dot(motion.wish), ROUNDING * motion.wish.abs().element_sum());
    let is_busy = body.impacts >= BUSY && matches!(side.manner, Manner::Slide(_)) && !motion.is_shoved();
    // In a closing gap, each bounce adds speed and brings the next one sooner.
    let may_gain = !body.pushes && !body.rattles() && body.impacts + body.turn_impacts < MOST_GAINS;
    let rebound = if may_gain { rebound } else { rebound.min(0.0) };
    match side.manner {
        Manner::Stop if rate < -rounding => (motion.wish, motion.wished_velocity) = (DVec2::ZERO, Vec2::ZERO),
        Manner::Bounce(restitution) if rebound - rate > rounding && !body.waits => {
            let velocity = motion.wished_velocity.as_dvec2();
            let restitution = bounded(restitution, velocity.abs().max_element().max(rebound - rate));
            let (kick, seconds) = ((1.0 + restitution) * normal, f64::from(state.scene.seconds));
            let speed = if seconds > 0.0 { rebound / seconds } else { 0.0 };
            let velocity = velocity + kick * (speed - normal.dot(velocity)).max(0.0);
            motion = Motion { leans: motion.leans, ..bounce(state, side, kick * (rebound - rate), velocity) };
            bounced = rebound + restitution * (rebound - rate) - plane.rate > side.tolerance;
        }
        _ => {}
    }
    let allowance = side.allowance(side.lasts);
    let swing = if motion.leans { (side.spin - allowance).max(0.0) } else { 0.0 };
    let presses = side.spin < 0.0 || side.lasts.is_finite() && side.recoil > 0.0;
    let lift = if presses && time < motion.spins_until { (allowance - side.spin).max(0.0) } else { 0.0 };
    // A lean is renewed before it opens a gap, but not so late in the step that it would sink in unnoticed.
    let renewal = 0.5 * side.lasts.min(1.0);
    let is_renewed = motion.leans && time + 1.5 * renewal < 1.0;
    let lapses = [(lift > 0.0).then_some(side.lasts), is_renewed.then_some(renewal)];
    motion.lapses_at = lapses.into_iter().flatten().fold(motion.lapses_at, |at, lasts| at.min(time + lasts));
    let rate = if is_busy { 0.0 } else { plane.rate + side.allowance(lasts) - swing };
    let planes = &mut state.planes[side.body];
    planes.retain(|old| (old.other, old.normal) != (plane.other, plane.normal) || old.lift > lift);
    planes.push(Plane { rate, lift, ..plane });
    steer(state, side.body, time, motion);
    bounced
}

/// Whether a side presses on something as it turns. An impact takes the approach out of a motion for good, so a corner
/// that then swung away would open a gap, and the pair would part and hit again in every step.
fn leans(state: &State, side: &Side, rate: f64) -> bool {
    let Body { motion, impacts, turn_impacts, .. } = &state[side.body];
    let turns = side.lasts.is_finite() && side.time < motion.spins_until;
    let least = rate.min(side.normal.dot(motion.shove).max(0.0)) - side.tolerance;
    let presses = side.manner.slides() && (motion.leans || side.normal.dot(motion.wish) < least);
    // The nearest face of an overlap can change within the step, and let a wish through that it had denied.
    let is_steady = || !state.overlaps.depth(side.body).is_buried && state.part(side.part).warp.is_none();
    turns && presses && *impacts < BUSY && *turn_impacts < MOST_LEANS && is_steady()
}
