//! What the two sides of an impact do about it.
//!
//! Each side first changes its own wish (it stops, or bounces), and then takes a hold that keeps it out of
//! the other. Shoves travel the same way, one impact at a time: forward to the last body of a row, and if
//! that is pinned, back to the pusher.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    event::{Event, Kind},
    herds::Herd,
    holds::{Hold, Holder},
};
use crate::collision::{
    collider::Response,
    messages::Crushed,
    report::Notice,
    slot::{Role, SlotId},
};

/// A body's share of impacts in one step. Past it, the body waits.
const MOST_IMPACTS: u16 = 64;
/// Its share of those that come from a turn. Past it, the turn is cut short.
const MOST_TURN_IMPACTS: u16 = 512;
/// After this many impacts a slider stops following movers that retreat, which ends any exchange with them.
const CROWDED: u16 = 8;
/// After this many impacts a bouncer gains no more speed.
const MOST_GAINS: u16 = 16;

/// One side of an impact. Rates are along the normal, which points at this side.
#[derive(Clone, Copy)]
struct Side {
    slot: SlotId,
    body: usize,
    role: Role,
    response: Response,
    normal: DVec2,
    /// The rate of the point of contact, less that of the body.
    spin: f64,
    /// For a part that turns, how long `spin` stays true to within the tolerance.
    lasts: f64,
    /// See [`Meeting::recoil`](crate::geometry::cast::Meeting::recoil).
    recoil: f64,
    tolerance: f64,
}

/// What a side runs into. Rates are toward that side.
#[derive(Clone, Copy)]
struct Obstacle {
    holder: Holder,
    rate: f64,
    /// What a bounce reflects off. Of an approach, only what is driven counts: bouncers that each reflected off
    /// what the other had gained, or off an ease, would speed up without end.
    rebound: f64,
    /// The same in world units a second, for `Velocity`.
    speed: f64,
    shove: f64,
    lasts: f64,
}

const WALL: Obstacle =
    Obstacle { holder: Holder::Wall, rate: 0.0, rebound: 0.0, speed: 0.0, shove: 0.0, lasts: f64::INFINITY };

impl Side {
    /// A little more than a turn needs, so that its curve never carries it in by degrees.
    fn allowance(&self, lasts: f64) -> f64 {
        (0.25 * self.tolerance / lasts).max(self.recoil)
    }

    fn pushes(&self) -> bool {
        self.role == Role::Carried || self.response == Response::Push
    }

    fn can_be_shoved(&self) -> bool {
        self.role == Role::Mover && self.response != Response::Push
    }
}

/// A restitution above 1 gains speed at every bounce. It stops gaining before `f32` would overflow.
fn bounded(restitution: f32, speed: f64) -> f64 {
    f64::from(restitution).min((1e15 / speed).max(1.0))
}

impl Solver {
    pub(super) fn block(&mut self, scene: &Scene, event: &Event) {
        let (part, other) = (event.part as usize, self.wake(scene, event.other));
        self.findings.impacts += 1;
        let is_new = !self.touching.contains(part, event.other);
        let notice = self.findings.notices.len();
        if is_new && !self.report_hit(scene, part, event.other, &event.meeting) {
            return;
        }
        let motion = |solver: &Self, part: usize| (solver.body_of(part).by, solver.body_of(part).spins_until);
        let before = [Some(part), other].map(|part| part.map(|part| (part, motion(self, part))));
        let (normal, pace) = (
            event.meeting.normal.as_dvec2(),
            self.pace(part, event) + other.map_or(0.0, |other| self.pace(other, event)),
        );
        let normal = normal / normal.length_squared().sqrt();
        let a = self.side(scene, event, part, normal, pace);
        let b = other.map(|other| self.side(scene, event, other, -normal, pace));
        let bounced = match b {
            Some(b) => self.respond_to_each_other(scene, a, b, event.time),
            None => self.react(a, WALL),
        };

        let is_turn = a.spin != 0.0 || b.is_some_and(|b| b.spin != 0.0);
        let before = before.into_iter().flatten();
        // If rounding left both as they were, both pay for it: that is what bounds the step.
        let is_stalled = before.clone().all(|(part, before)| motion(self, part) == before);
        for (part, before) in before {
            if is_stalled || motion(self, part) != before {
                self.charge(self.parts[part].body as usize, is_turn);
            }
        }
        let rattles = [Some(a), b].iter().flatten().all(|side| self.bodies[side.body].rattles());
        match (bounced && !rattles && event.kind == Kind::Block, self.findings.notices.get_mut(notice)) {
            (true, Some(Notice::Hit { bounced, .. })) if is_new => *bounced = true,
            (true, _) => _ = self.end_contact(scene, part, event.other, event.time),
            (false, _) if is_new => self.record_contact(part, event.other),
            (false, _) => {}
        }
    }

    /// Drops the holds of a body whose lift or shove has run its course, or that has come to a bend.
    pub(super) fn lapse(&mut self, scene: &Scene, event: &Event) {
        let index = self.parts[event.part as usize].body as usize;
        self.follow_bends(scene, index, event.time);
        let body = &mut self.bodies[index];
        body.advance(event.time);
        self.holds.rewrite(body, |_| None);
        body.is_herded = false;
        (body.wish, body.wished_velocity, body.lapses_at) = (body.free, body.velocity, f64::INFINITY);
        self.holds.solve(body);
        self.changed.push(index);
    }

    /// Ends the shoves of a body whose motion has changed. Those that it still makes are found again.
    pub(super) fn release_shoved_by(&mut self, driver: usize, time: f64) {
        while let Some(index) = self.holds.shoves.iter().position(|shove| shove.0 == driver) {
            let (_, shoved) = self.holds.shoves.swap_remove(index);
            let (body, holder) = (&mut self.bodies[shoved], Holder::Shoving(driver as u32));
            let leaves_herd =
                body.is_herded && self.holds.herd(body).is_some_and(|herd| herd.pusher == driver);
            if leaves_herd || self.holds.of(body).any(|hold| hold.holder == holder) {
                body.is_herded &= !leaves_herd;
                body.advance(time);
                self.holds.rewrite(body, |hold| Some(hold).filter(|hold| hold.holder != holder));
                self.holds.solve_or_resist(body);
                self.changed.push(shoved);
            }
        }
    }

    /// How fast a part's point of contact moves, or somewhat more.
    fn pace(&self, part: usize, event: &Event) -> f64 {
        let body = self.body_of(part);
        let spin = self.parts[part].path(body, event.time).velocity_at(event.meeting.lever) - body.by;
        body.by.abs().element_sum() + spin.abs().element_sum()
    }

    /// Brings a part's body up to the event, and forgets the holds of any place that it has since left.
    fn side(&mut self, scene: &Scene, event: &Event, index: usize, normal: DVec2, pace: f64) -> Side {
        let (part, tolerance) = (self.parts[index], f64::from(self.margins(scene, index).tolerance));
        let (slot, body) = (&scene.registry[part.slot], &mut self.bodies[part.body as usize]);
        body.advance(event.time);
        if event.time > body.held_at && (event.time - body.held_at) * pace > 0.25 * tolerance {
            let keeps_shoves = !matches!(slot.response, Response::Bounce(_));
            self.holds.rewrite(body, |hold| Some(hold).filter(|hold| keeps_shoves && hold.is_shove()));
            (body.wish, body.wished_velocity, body.held_at) = (body.free, body.velocity, event.time);
            body.impacts_here = 0;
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

    /// Says whether either bounced clear.
    fn respond_to_each_other(&mut self, scene: &Scene, a: Side, b: Side, time: f64) -> bool {
        let traded = self.trade(scene, a, b);
        for (driver, shoved) in [(a, b), (b, a)] {
            let shove = self.drive(driver);
            if shove > 0.0 && shoved.can_be_shoved() {
                return self.shove(scene, driver, shoved, shove, time) || traded;
            }
        }
        for (from, to) in [(a, b), (b, a)] {
            self.pass_ease_on(from, to);
        }
        // A bounce is off the other's motion as the other's response leaves it.
        let (first, second) = if matches!(a.response, Response::Bounce(_)) { (b, a) } else { (a, b) };
        let bounced =
            self.react(first, self.obstacle(scene, second)) | self.react(second, self.obstacle(scene, first));
        for (side, other) in [(a, b), (b, a)] {
            if side.role == Role::Carried && self.approach(side) + self.approach(other) > side.tolerance / 8.0
            {
                self.mute(side, other);
            }
        }
        traded || bounced
    }

    fn approach(&self, side: Side) -> f64 {
        let body = &self.bodies[side.body];
        -side.normal.dot(body.by) - if body.since < body.spins_until { side.spin } else { 0.0 }
    }

    /// How much of a side's approach the other must give way to.
    fn drive(&self, side: Side) -> f64 {
        let body = &self.bodies[side.body];
        if side.pushes() {
            self.approach(side)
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
    fn obstacle(&self, scene: &Scene, side: Side) -> Obstacle {
        let (body, rate) = (&self.bodies[side.body], self.approach(side));
        let holder = match side.role {
            Role::Wall => Holder::Wall,
            _ if side.can_be_shoved() && !body.waits => Holder::Yielding,
            _ => Holder::Unyielding,
        };
        let rebound = if rate > 0.0 { rate.min(self.drive(side).max(-side.spin).max(0.0)) } else { rate };
        let speed = if scene.seconds > 0.0 { rebound / f64::from(scene.seconds) } else { 0.0 };
        Obstacle { holder, rate, rebound, speed, shove: 0.0, lasts: side.lasts }
    }

    /// Two bouncing movers exchange their approach as equal masses. Says whether that takes them clear.
    fn trade(&mut self, scene: &Scene, a: Side, b: Side) -> bool {
        let (Response::Bounce(of_a), Response::Bounce(of_b)) = (a.response, b.response) else { return false };
        let Ok([body_a, body_b]) = self.bodies.get_disjoint_mut([a.body, b.body]) else { return false };
        let closing = a.normal.dot(body_b.wish - body_a.wish);
        let restitution = bounded(of_a.min(of_b), closing);
        if closing <= 0.0 || [a.role, b.role] != [Role::Mover; 2] || body_a.waits || body_b.waits {
            return false;
        }
        let speed =
            a.normal.dot(body_b.apparent_velocity(scene.seconds) - body_a.apparent_velocity(scene.seconds));
        for (body, side) in [(body_a, a), (body_b, b)] {
            let kick = 0.5 * (1.0 + restitution) * side.normal;
            body.wish += kick * closing;
            body.intent = body.wish.as_vec2();
            body.wished_velocity = (body.velocity.as_dvec2() + kick * speed.max(0.0)).as_vec2();
            self.holds.rewrite(body, |hold| Some(hold).filter(Hold::is_shove));
            self.holds.solve_or_resist(body);
        }
        restitution * closing > a.tolerance
    }

    /// Lets the inside of a pile make room for itself. Otherwise those that got out first would cage it.
    fn pass_ease_on(&mut self, from: Side, to: Side) {
        let rate = |side: Side| to.normal.dot(self.bodies[side.body].ease);
        let lack = rate(from) - rate(to);
        if self.bodies[from.body].spreads
            && to.can_be_shoved()
            && rate(from) > 0.0
            && lack > 0.0
            && rate(from) >= -rate(to)
        {
            let body = &mut self.bodies[to.body];
            (body.ease, body.spreads) = (body.ease + to.normal * lack, true);
            if !body.waits {
                self.holds.solve_or_resist(body);
            }
        }
    }

    /// Says whether either bounced clear.
    fn shove(&mut self, scene: &Scene, driver: Side, shoved: Side, shove: f64, time: f64) -> bool {
        let is_jostled = self.is_jostled(shoved);
        self.pass_herd_on(driver, shoved);
        if is_jostled {
            self.join_herd(shoved.body);
        }
        let follows = self.bodies[shoved.body].is_herded || self.is_jostled(driver);
        if !driver.pushes() && follows && self.join_herd(driver.body) {
            return false;
        }
        if let Some(bounced) = self.give_way(scene, driver, shoved, shove) {
            return bounced;
        }
        if !driver.pushes() && self.join_herd(driver.body) {
            return false;
        }
        let unherded = self.bodies[shoved.body].clone();
        if self.join_herd(shoved.body)
            && let Some(bounced) = self.give_way(scene, driver, shoved, shove)
        {
            return bounced;
        }
        self.bodies[shoved.body] = unherded;
        self.crush(scene, driver, shoved, shove, time)
    }

    /// Whether it has been shoved to and fro. A bouncer has many impacts even so.
    fn is_jostled(&self, side: Side) -> bool {
        let body = &self.bodies[side.body];
        let enough = if matches!(side.response, Response::Bounce(_)) { MOST_IMPACTS / 2 } else { CROWDED };
        body.herd.is_some() && body.impacts >= enough
    }

    fn pass_herd_on(&mut self, driver: Side, shoved: Side) {
        if self.bodies[shoved.body].is_herded {
            return;
        }
        self.bodies[shoved.body].herd = if driver.pushes() {
            let body = &self.bodies[driver.body];
            let spin = driver.normal * (self.approach(driver) + driver.normal.dot(body.by));
            self.holds.herds.push(Herd { pusher: driver.body, by: body.by - spin });
            Some(self.holds.herds.len() as u32 - 1)
        } else {
            self.bodies[driver.body].herd
        };
    }

    /// Says whether the shoved side bounced clear. `None`, with nothing changed, if it cannot give way.
    fn give_way(&mut self, scene: &Scene, driver: Side, shoved: Side, shove: f64) -> Option<bool> {
        let obstacle = Obstacle {
            holder: Holder::Shoving(driver.body as u32),
            shove: shove + driver.allowance(driver.lasts),
            ..self.obstacle(scene, driver)
        };
        let before = Some(self.bodies[shoved.body].clone()).filter(|body| !body.waits)?;
        let body = &mut self.bodies[shoved.body];
        self.holds.rewrite(body, |hold| Some(hold).filter(|hold| hold.holder != Holder::Yielding));
        let bounced = self.take_hold(shoved, obstacle);
        if !self.holds.solve(&mut self.bodies[shoved.body]) {
            self.bodies[shoved.body] = before;
            return None;
        }
        self.holds.shoves.push((driver.body, shoved.body));
        // Rounding sinks it into what it slides along, and it would not be lifted in its sleep.
        self.bodies[shoved.body].is_restless = true;
        if self.holds.is_shoved(&self.bodies[driver.body]) {
            self.react(driver, self.obstacle(scene, shoved));
        }
        Some(bounced)
    }

    /// Says whether the driver bounced clear.
    fn crush(&mut self, scene: &Scene, driver: Side, shoved: Side, shove: f64, time: f64) -> bool {
        // A bouncer that has used up its share of impacts was rattling in a closing gap.
        if !self.bodies[shoved.body].waits || matches!(shoved.response, Response::Bounce(_)) {
            let (entity, by) = (scene.registry[shoved.slot].body(), scene.registry[driver.slot].entity);
            self.findings.notices.push(Notice::Crushed(Crushed { entity, by, time: time as f32 }));
        }
        if driver.role == Role::Carried {
            self.mute(driver, shoved);
            return false;
        }
        if driver.spin < 0.0 {
            self.bodies[driver.body].stop_spinning();
        }
        // Pinned against what retreats, it is still shoved as fast as that allows.
        let room = self.holds.room_to_give_way(&self.bodies[shoved.body], shoved.normal, shove);
        if room > 0.0 && driver.spin == 0.0 {
            return self.react(driver, Obstacle { holder: Holder::Unyielding, rate: -room, ..WALL });
        }
        let pinned = Side { response: Response::Slide, ..shoved };
        self.react(pinned, Obstacle { holder: Holder::Unyielding, ..self.obstacle(scene, driver) });
        self.react(driver, Obstacle { holder: Holder::Unyielding, ..self.obstacle(scene, shoved) })
    }

    /// Nothing holds a carried collider back, so it goes on through what it cannot shift.
    fn mute(&mut self, a: Side, b: Side) {
        self.muted.push((a.slot.min(b.slot), a.slot.max(b.slot)));
    }

    /// Says whether the side bounced clear.
    fn react(&mut self, side: Side, obstacle: Obstacle) -> bool {
        if side.role != Role::Mover || self.bodies[side.body].waits {
            return false;
        }
        let bounced = self.take_hold(side, obstacle);
        let body = &mut self.bodies[side.body];
        if self.holds.solve_or_resist(body) || !matches!(side.response, Response::Bounce(_)) {
            return bounced;
        }
        // Pinned, it would bounce faster with every step.
        body.wish = body.wish.reject_from_normalized(side.normal);
        body.wished_velocity = body.wished_velocity.as_dvec2().reject_from_normalized(side.normal).as_vec2();
        self.holds.solve(body);
        false
    }

    /// Says whether the side bounced clear.
    fn take_hold(&mut self, side: Side, obstacle: Obstacle) -> bool {
        let (body, normal) = (&mut self.bodies[side.body], side.normal);
        let (rate, mut bounced) = (normal.dot(body.wish), false);
        let rounding = 1e-6 * body.wish.abs().element_sum();
        // In a closing gap, each bounce adds speed and brings the next one sooner.
        let may_gain = !body.rattles() && body.impacts + body.turn_impacts < MOST_GAINS;
        let [rebound, speed] =
            [obstacle.rebound, obstacle.speed].map(|rate| if may_gain { rate } else { rate.min(0.0) });
        match side.response {
            Response::Stop if rate < -rounding => {
                (body.wish, body.wished_velocity) = (DVec2::ZERO, Vec2::ZERO)
            }
            Response::Bounce(restitution) if rebound - rate > rounding => {
                let velocity = body.wished_velocity.as_dvec2();
                let restitution = bounded(restitution, velocity.abs().max_element().max(rebound - rate));
                let kick = (1.0 + restitution) * normal;
                body.wish += kick * (rebound - rate);
                body.intent = body.wish.as_vec2();
                body.wished_velocity = (velocity + kick * (speed - normal.dot(velocity)).max(0.0)).as_vec2();
                bounced = rebound + restitution * (rebound - rate) - obstacle.rate > side.tolerance;
                self.holds.rewrite(body, |hold| Some(hold).filter(Hold::is_shove));
            }
            _ => {}
        }
        let is_crowded =
            body.impacts >= CROWDED && side.response == Response::Slide && !self.holds.is_shoved(body);
        let own = if is_crowded { 0.0 } else { (obstacle.rate + side.allowance(obstacle.lasts)).min(0.0) };
        let room = if side.spin < 0.0 || side.lasts.is_finite() && side.recoil > 0.0 {
            side.allowance(side.lasts)
        } else {
            0.0
        };
        let lift = if body.since < body.spins_until { (room - side.spin).max(0.0) } else { 0.0 };
        let hold = Hold { normal, holder: obstacle.holder, own, shove: obstacle.shove, lift };
        for (applies, lasts) in [(lift > 0.0, side.lasts), (hold.is_shove(), obstacle.lasts)] {
            body.lapses_at = if applies { body.lapses_at.min(body.since + lasts) } else { body.lapses_at };
        }
        self.holds.add(body, hold);
        bounced
    }

    /// Counts an impact against a body's share, and has the body swept again.
    fn charge(&mut self, index: usize, is_turn: bool) {
        let body = &mut self.bodies[index];
        if is_turn && body.turn_impacts < MOST_TURN_IMPACTS {
            body.turn_impacts += 1;
        } else if body.impacts < MOST_IMPACTS {
            body.impacts += 1;
        } else if !body.is_fixed {
            body.wait();
        }
        self.changed.push(index);
    }
}
