//! Easing bodies out of what they start in.
//!
//! An ease is added to a body's motion and swept like the rest of it, so it takes nothing through a wall. A body that
//! has no room stays where it is. An ease is no shove, even from a pusher.
//!
//! Limit: bodies that interlock stay so, and one that starts threaded on a pusher that turns can be crushed.

mod apart;
mod leaving;
mod measure;
mod walls;

use bevy::math::DVec2;

use self::{apart::Apart, apart::Parting, leaving::Leaving, measure::measure, walls::Sunk};
use super::{Couple, Motion, State, narrow::seams::Seam, narrow::touches};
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

impl Recovery {
    /// Looks at a wall where a part starts. [`Self::leave_walls`] follows, once its body has no more.
    pub fn inspect_wall(&mut self, state: &mut State, part: usize, wall: SlotId) {
        let (couple, Sunk { planes, lifts, burials }) = (state.couple(part, wall, 0.0), &mut self.sunk);
        let (count, is_moving) = (planes.len(), !state.is_still(part) || state.part(part).fellows > 0);
        let Some((way, is_buried)) = measure(state, &couple, |plane| planes.push(plane)) else {
            // What has come to rest within the tolerance is left in peace, unless a mover may be shoving it.
            return planes.truncate(if is_moving { planes.len() } else { count });
        };
        if waits_for_hit(state, &couple) {
            planes.truncate(count);
        } else if is_buried {
            lifts.extend(planes[count..].iter().filter(|_| couple.is_one_way()));
            burials.push((way, couple.has_seams()));
        }
    }

    pub fn leave_walls(&mut self, state: &mut State, body: usize) {
        if !self.sunk.planes.is_empty() {
            let shift = walls::way_out(state, body, &self.sunk).clamp_length_max(stride(state));
            if !state[body].is_fixed {
                state.overlaps.note(body).is_restless = true;
                self.parting.lift(state, body, shift, !self.sunk.burials.is_empty());
            }
            self.sunk = Sunk::default();
        }
    }

    pub fn inspect_movers(&mut self, state: &mut State, a: usize, b: usize) {
        let couple @ Couple { sides: [own, theirs], margins, .. } = state.couple(a, state.part(b).slot, 0.0);
        let Some((way, is_buried)) = measure(state, &couple, |_| ()) else { return };
        let is_slight = way.length() <= margins.tolerance.into();
        // Segments that are laid end to end touch, and are left in peace while they go alike.
        let go_alike = own.path.by.abs_diff_eq(theirs.path.by, margins.rounding.into()) && !couple.turns();
        if is_slight && go_alike && couple.is_thin() || waits_for_hit(state, &couple) {
            return;
        }
        couple.parts().for_each(|part| state.overlaps.note(state.owner(part)).is_restless = true);
        // A pusher makes room only for another. What rounding has sunk into a crate that stands still does not shift it.
        let [of_a, of_b] = [a, b].map(|part| {
            let slot = state.slot(part);
            (!slot.is_mover(), matches!(slot.manner, Manner::Push(_)), is_slight && state.is_still(part))
        });
        let (parts, way) = if (of_a, a) <= (of_b, b) { ([a, b], way) } else { ([b, a], -way) };
        let is_convex = !couple.has_seams() && parts.iter().all(|&it| state.body_of(it).parts().len() == 1);
        let (bodies, is_mutual) = (parts.map(|part| state.owner(part)), of_a == of_b);
        let may_hook = is_buried && !is_convex && !couple.is_one_way();
        if couple.slots.iter().any(|slot| slot.is_mover()) && way != DVec2::ZERO {
            self.parting.add(Apart { bodies, way, is_mutual, is_buried, may_hook });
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
    state.overlaps.note(state.owner(couple.part)).is_restless |= waits;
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
    let (part, normal, time) = (impact.part, impact.meeting.normal, impact.time());
    for (pair, normal) in state.both_sides(part, impact.other).zip([normal, -normal]) {
        state.overlaps.add_surface(pair, normal, level.clone());
    }
    let (body, normal) = (state.body_of(part), normal.as_dvec2());
    let may_rise = state.slot(part).is_mover() && !body.waits;
    if let Some(rise) = rise.filter(|&rise| may_rise && rise <= state.margins(part).groove()) {
        let rate = (f64::from(rise) / (1.0 - time)).min(stride(state));
        let ease = body.motion.ease + normal * (rate - normal.dot(body.motion.ease)).max(0.0);
        state.bodies.set_motion(state.owner(part), time, Motion { ease, ..body.motion });
    }
}
