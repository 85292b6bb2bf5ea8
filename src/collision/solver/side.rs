//! The two sides of an impact, as rates along its normal.

use bevy::math::DVec2;

use super::{Scene, Solver, event::Event, holds::Holder, ties::Arrival};
use crate::collision::{
    collider::Response,
    slot::{Role, SlotId},
};

/// One side of an impact. Rates are along the normal, which points at this side.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub slot: SlotId,
    pub part: usize,
    pub body: usize,
    pub role: Role,
    pub response: Response,
    pub normal: DVec2,
    /// The rate of the point of contact, less that of the body.
    pub spin: f64,
    /// For a part that turns, how long `spin` stays true to within the tolerance.
    pub lasts: f64,
    /// See [`Meeting::recoil`](crate::geometry::cast::Meeting::recoil).
    pub recoil: f64,
    pub tolerance: f64,
}

/// What a side runs into. Rates are toward that side.
#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    pub holder: Holder,
    pub rate: f64,
    /// How much of its retreat is an ease.
    pub eased: f64,
    /// What a bounce reflects off. Of an approach, only what is driven counts: bouncers that each reflected off
    /// what the other had gained, or off an ease, would speed up without end.
    pub rebound: f64,
    /// The same in world units a second, for `Velocity`.
    pub speed: f64,
    pub shove: f64,
    pub lasts: f64,
}

pub(super) const WALL: Obstacle = Obstacle {
    holder: Holder::Wall,
    rate: 0.0,
    eased: 0.0,
    rebound: 0.0,
    speed: 0.0,
    shove: 0.0,
    lasts: f64::INFINITY,
};

impl Side {
    /// A little more than a turn needs, so that its curve never carries it in by degrees.
    pub fn allowance(&self, lasts: f64) -> f64 {
        (0.25 * self.tolerance / lasts).max(self.recoil)
    }

    pub fn pushes(&self) -> bool {
        self.role == Role::Carried || self.response == Response::Push
    }

    pub fn can_be_shoved(&self) -> bool {
        self.role == Role::Mover && self.response != Response::Push
    }
}

impl Solver {
    /// How fast a part's point of contact moves, or somewhat more.
    pub(super) fn pace(&self, part: usize, event: &Event) -> f64 {
        let body = self.body_of(part);
        let spin = self.parts[part].path(body, event.time).velocity_at(event.meeting.lever) - body.by;
        body.by.abs().element_sum() + spin.abs().element_sum()
    }

    /// Brings a part's body up to the event, and forgets the holds of any place that it has since left.
    pub(super) fn side(
        &mut self,
        scene: &Scene,
        event: &Event,
        index: usize,
        normal: DVec2,
        pace: f64,
    ) -> Side {
        let (part, tolerance) = (self.parts[index], f64::from(self.margins(scene, index).tolerance));
        let velocity = self.velocity_of(scene, self.body_of(index));
        let (slot, body) = (&scene.registry[part.slot], &mut self.bodies[part.body as usize]);
        body.advance(event.time);
        if event.time > body.held_at && (event.time - body.held_at) * pace > 0.25 * tolerance {
            let keeps_shoves = !matches!(slot.response, Response::Bounce(_));
            body.relent();
            self.holds.rewrite(body, |hold| Some(hold).filter(|hold| keeps_shoves && hold.is_shove()));
            (body.held_at, body.impacts_here) = (event.time, 0);
        }
        if body.impacts_here == 0 {
            body.arrival =
                Arrival { version: body.version, by: body.by.as_vec2(), velocity: velocity.as_vec2() };
        }
        body.impacts_here = body.impacts_here.saturating_add(1);
        let (mut spin, mut lasts) = (0.0, f64::INFINITY);
        if part.spins() {
            let path = part.path(body, event.time);
            spin = normal.dot(path.velocity_at(event.meeting.lever) - body.by);
            let arm = path.pivot.distance_squared(event.meeting.lever).sqrt();
            let turn = f64::from(path.turn.abs());
            lasts = ((tolerance / arm).sqrt().min(0.25) / turn).max(1.0 / 128.0);
        }
        Side {
            slot: part.slot,
            part: index,
            body: part.body as usize,
            role: slot.role,
            response: slot.response,
            normal,
            spin,
            lasts,
            recoil: event.meeting.recoil.into(),
            tolerance,
        }
    }

    pub(super) fn approach(&self, side: Side) -> f64 {
        let body = &self.bodies[side.body];
        -side.normal.dot(body.by) - if body.since < body.spins_until { side.spin } else { 0.0 }
    }

    /// Whether a side approaches by an ease alone. That is no shove, even from a pusher.
    pub(super) fn is_only_eased(&self, side: Side) -> bool {
        let body = &self.bodies[side.body];
        body.ease != DVec2::ZERO
            && side.spin == 0.0
            && side.normal.dot(body.free) >= 0.0
            && self.approach(side) > 0.0
    }

    /// How much of a side's approach the other must give way to.
    pub(super) fn drive(&self, side: Side) -> f64 {
        let body = &self.bodies[side.body];
        if side.pushes() {
            if self.is_only_eased(side) { 0.0 } else { self.approach(side) }
        } else if self.holds.is_shoved(body) {
            let forced = self.holds.forced(body);
            Some(-side.normal.dot(forced))
                .filter(|rate| rate * rate > 1e-10 * forced.length_squared())
                .unwrap_or(0.0)
        } else {
            0.0
        }
    }

    /// A side as the other runs into it.
    pub(super) fn obstacle(&self, scene: &Scene, side: Side) -> Obstacle {
        let (body, rate) = (&self.bodies[side.body], self.approach(side));
        let holder = match side.role {
            Role::Wall => Holder::Wall,
            _ if side.can_be_shoved() && !body.waits => Holder::Yielding,
            _ => Holder::Unyielding,
        };
        let rebound = if rate > 0.0 { rate.min(self.drive(side).max(-side.spin).max(0.0)) } else { rate };
        let speed = if scene.seconds > 0.0 { rebound / f64::from(scene.seconds) } else { 0.0 };
        let eased = side.normal.dot(body.ease).min(side.normal.dot(body.by - body.free)).max(0.0);
        Obstacle { holder, rate, eased, rebound, speed, shove: 0.0, lasts: side.lasts }
    }
}
