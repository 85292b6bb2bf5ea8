//! Easing bodies out of what they start in.
//!
//! An ease is added to a body's motion and swept like the rest of it, so it takes nothing through a wall. A body that
//! has no room stays where it is. An ease is no shove, even from a pusher.

mod apart;
mod guards;
mod hooks;
mod measure;
mod way_out;

use bevy::math::DVec2;

use self::{
    apart::{Apart, Parting},
    measure::{measure, record},
    way_out::{Burial, Sunk},
};
use super::{Couple, Motion, State, narrow::seams::Seam, narrow::share_a_spot, narrow::touches};
use crate::collision::{Manner, Margins, SlotId, UNLIMITED};

#[derive(Default)]
pub struct Recovery {
    /// Of the body in hand.
    sunk: Sunk,
    parting: Parting,
}

/// How far an overlap may be eased in this step.
fn stride(state: &State) -> f64 {
    Margins::easing(state.scene.tolerance, state.scene.seconds)
}

fn set_ease(state: &mut State, body: usize, ease: DVec2) {
    let motion = state[body].motion;
    state.bodies.set_motion(body, 0.0, Motion { by: motion.by - motion.ease + ease, ease, ..motion });
}

fn keep_awake(state: &mut State, body: usize) {
    state.overlaps.note(body).is_restless |= !state[body].is_fixed;
}

impl Recovery {
    /// Looks at a wall where a part starts. [`Self::leave_walls`] follows, once its body has no more.
    pub fn inspect_wall(&mut self, state: &mut State, part: usize, wall: SlotId) {
        let (couple, Sunk { planes, lifts, burials }) = (state.couple(part, wall, 0.0), &mut self.sunk);
        let (count, is_moving) = (planes.len(), !state.is_still(part) || state.part(part).fellows > 0);
        let Some(overlap) = measure(state, &couple, |plane| planes.push(plane)) else {
            // What has come to rest within the tolerance is left in peace, unless a mover may be shoving it.
            return planes.truncate(if is_moving { planes.len() } else { count });
        };
        if waits_for_hit(state, &couple) {
            planes.truncate(count);
        } else if overlap.is_buried {
            lifts.extend(planes[count..].iter().filter(|_| couple.is_one_way()));
            burials.push(Burial { part, wall, way: overlap.way });
        }
        record(state, &couple, &overlap);
    }

    pub fn leave_walls(&mut self, state: &mut State, body: usize) {
        if !self.sunk.planes.is_empty() {
            let shift = way_out::of_walls(state, body, &self.sunk).clamp_length_max(stride(state));
            keep_awake(state, body);
            if !state[body].is_fixed {
                self.parting.lift(state, body, shift, self.sunk.burials.first().map(|burial| burial.part));
            }
            self.sunk.clear();
        }
    }

    pub fn inspect_movers(&mut self, state: &mut State, a: usize, b: usize) {
        let (couple, mut sunk) = (state.couple(a, state.part(b).slot, 0.0), DVec2::ZERO);
        let Some(mut overlap) = measure(state, &couple, |plane| sunk += plane.normal) else {
            // A lift would shift the other. Rounding no deeper is enough to clear the next of a row of crates.
            return measure::round_apart(state, &couple, sunk.as_vec2());
        };
        let Couple { slots, margins, .. } = couple;
        if share_a_spot(state, &couple) {
            // On one spot every way out is as good.
            let apart = hooks::away(state, [a, b]);
            (overlap.way, overlap.meeting.normal) = (apart * overlap.way.length(), apart.as_vec2());
        }
        record(state, &couple, &overlap);
        // Segments that are laid end to end touch, and are left in peace while they go alike.
        let [own, theirs] = [a, b].map(|part| state.body_of(part));
        let is_at_peace = slots.iter().any(|slot| !slot.form.has_inside())
            && overlap.way.length() <= margins.tolerance.into()
            && own.motion.by.abs_diff_eq(theirs.motion.by, margins.rounding.into())
            && !couple.parts().any(|part| state.part(part).spins());
        let is_convex =
            own.parts().len() + theirs.parts().len() == 2 && !slots.iter().any(|slot| slot.form.has_seams());
        let may_hook = overlap.is_buried && !is_convex && !couple.is_one_way();
        if is_at_peace || waits_for_hit(state, &couple) {
            return;
        }
        // A pusher makes room only for another. What rounding has sunk into a crate that stands still does not shift it.
        let is_slight = overlap.way.length() <= margins.tolerance.into();
        let [of_a, of_b] = [a, b].map(|part| {
            let slot = state.slot(part);
            (!slot.is_mover(), matches!(slot.manner, Manner::Push(_)), is_slight && state.is_still(part))
        });
        couple.parts().for_each(|part| keep_awake(state, state.owner(part)));
        let (parts, way) =
            if (of_a, a) <= (of_b, b) { ([a, b], overlap.way) } else { ([b, a], -overlap.way) };
        let (bodies, is_buried) = (parts.map(|part| state.owner(part)), overlap.is_buried);
        if state.slot(parts[0]).is_mover() && way != DVec2::ZERO {
            self.parting.add(Apart { bodies, parts, way, is_mutual: of_a == of_b, is_buried, may_hook });
        }
    }

    /// Gives each body that is in something its ease.
    pub fn ease(&mut self, state: &mut State) {
        self.parting.solve(state);
    }
}

/// Whether a pair's ease is put off for a step. A hit limit may run out on this hit or before it, and a collider that is
/// used up shifts nobody.
fn waits_for_hit(state: &mut State, couple: &Couple) -> bool {
    let is_limited = couple.slots.iter().any(|slot| slot.hits_left != UNLIMITED);
    let waits = is_limited && !state.touching.contains(couple.part, couple.other);
    if waits {
        keep_awake(state, state.owner(couple.part));
    }
    waits
}

/// Has a part that grew on a tile of a ledge hit the others that it has grown into, so that it is lifted out of them all.
pub fn widen_footing(state: &mut State, part: usize) {
    for (impact, gap) in touches::grown_into(state, part) {
        let rises = gap < -state.margins(part).buried();
        state.overlaps.note(state.owner(part)).rises |= rises;
        if gap < 0.0 {
            state.touch(&impact);
        }
    }
}

/// Lets a part go on along the surface that a seam is in, and eases it up to that by the end of the step.
pub fn cross(state: &mut State, Seam { impact, level, rise }: Seam) {
    let (part, normal, time) = (impact.part(), impact.meeting.normal, impact.time());
    for ((part, other), normal) in state.both_sides(part, impact.other).zip([normal, -normal]) {
        state.overlaps.add_surface(part, other, normal, level.clone());
    }
    let (body, normal) = (state.body_of(part), normal.as_dvec2());
    if let Some(rise) = rise
        .filter(|&rise| rise <= state.margins(part).groove() && state.slot(part).is_mover() && !body.waits)
    {
        let rate = (f64::from(rise) / (1.0 - time)).min(stride(state));
        let ease = body.motion.ease + normal * (rate - normal.dot(body.motion.ease)).max(0.0);
        state.bodies.set_motion(state.owner(part), time, Motion { ease, ..body.motion });
    }
}
