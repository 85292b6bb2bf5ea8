//! What the two sides of an impact do about it.
//!
//! Each side first changes its own wish (it stops, or bounces), and then takes a hold that keeps it out of
//! the other.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    body::{Body, CROWDED, MOST_IMPACTS, MOST_TURN_IMPACTS},
    event::{Event, Kind},
    holds::Hold,
    side::{Obstacle, Side, WALL},
};
use crate::collision::{collider::Response, report::Notice, slot::Role};

/// After this many impacts a bouncer gains no more speed.
const MOST_GAINS: u16 = 16;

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

        let turns = |side: Side| {
            side.spin != 0.0
                || self.holds.herd(&self.bodies[side.body]).is_some_and(|herd| herd.turning.is_some())
        };
        let is_turn = turns(a) || b.is_some_and(turns);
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
        body.relent();
        body.lapses_at = f64::INFINITY;
        self.holds.solve(body);
        self.changed.push(index);
    }

    /// Says whether either bounced clear.
    fn respond_to_each_other(&mut self, scene: &Scene, a: Side, b: Side, time: f64) -> bool {
        let traded = self.trade(scene, a, b);
        for (driver, shoved) in [(a, b), (b, a)] {
            let shove = self.drive(driver);
            // The curve of a turn presses in even where its rate does not yet.
            let curve = if driver.pushes() { driver.allowance(driver.lasts) } else { 0.0 };
            if shove + curve > 0.0 && shoved.can_be_shoved() {
                return self.shove(scene, driver, shoved, shove, time) || traded;
            }
        }
        for (from, to) in [(a, b), (b, a)] {
            self.pass_ease_on(scene, from, to);
        }
        // A bounce is off the other's motion as the other's response leaves it.
        let (first, second) = if matches!(a.response, Response::Bounce(_)) { (b, a) } else { (a, b) };
        let mut bounced = false;
        for (side, other) in [(first, second), (second, first)] {
            // What runs into a pusher does not hold it.
            if !(side.pushes() && other.can_be_shoved() && !self.bodies[other.body].waits)
                || self.is_only_eased(side)
            {
                bounced |= self.react(side, self.obstacle(scene, other));
            }
        }
        for (side, other) in [(a, b), (b, a)] {
            if side.role == Role::Carried && self.approach(side) + self.approach(other) > side.tolerance / 8.0
            {
                self.mute(side.slot, other.slot);
            }
        }
        traded || bounced
    }

    /// Two bouncing movers exchange their approach as equal masses. Says whether that takes them clear.
    fn trade(&mut self, scene: &Scene, a: Side, b: Side) -> bool {
        let (Response::Bounce(of_a), Response::Bounce(of_b)) = (a.response, b.response) else { return false };
        let Ok([body_a, body_b]) = self.bodies.get_disjoint_mut([a.body, b.body]) else { return false };
        let closing = a.normal.dot(body_b.wish - body_a.wish);
        let restitution = bounded(of_a.min(of_b), closing);
        let is_free = |body: &Body| !body.waits && !body.pushes && !body.is_herded;
        if closing <= 0.0 || [a.role, b.role] != [Role::Mover; 2] || !is_free(body_a) || !is_free(body_b) {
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
    fn pass_ease_on(&mut self, scene: &Scene, from: Side, to: Side) {
        let rate = |side: Side| to.normal.dot(self.bodies[side.body].ease);
        // A wall may have turned its ease toward the other.
        let eased = &self.bodies[from.body];
        let turned = Some(to.normal.dot(eased.by - eased.free)).filter(|_| !self.holds.is_shoved(eased));
        let pace = rate(from).max(turned.unwrap_or(0.0).min(eased.ease.length()));
        let lack = pace - rate(to);
        // Pushers make room for a pile of their own kind, but no door is shifted by what is leaving a wall.
        let is_alike =
            from.pushes() && to.role == Role::Mover && !self.easing.escapes.contains_key(&(from.body as u32));
        // Bodies that are hooked together would drive each other on for ever.
        let overrides =
            if self.may_hook(scene, from.body) || self.may_hook(scene, to.body) { 0.01 * pace } else { pace };
        // One that steps aside would drag them along.
        let drags = self.bodies[from.body].sidesteps && self.bodies[to.body].parts.len() > 1;
        if self.bodies[from.body].spreads
            && !drags
            && (to.can_be_shoved() || is_alike)
            && pace > 0.0
            && lack > 0.0
            && overrides >= -rate(to)
        {
            let body = &mut self.bodies[to.body];
            (body.ease, body.spreads) = (body.ease + to.normal * lack, true);
            if !body.waits {
                self.holds.solve_or_resist(body);
            }
        }
    }

    /// Says whether the side bounced clear.
    pub(super) fn react(&mut self, side: Side, obstacle: Obstacle) -> bool {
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
    pub(super) fn take_hold(&mut self, side: Side, obstacle: Obstacle) -> bool {
        let leans = self.lean(side, &obstacle);
        let (body, normal) = (&mut self.bodies[side.body], side.normal);
        let (rate, mut bounced) = (normal.dot(body.wish), false);
        let rounding = 1e-6 * body.wish.abs().element_sum();
        // In a closing gap, each bounce adds speed and brings the next one sooner.
        let may_gain = !body.pushes && !body.rattles() && body.impacts + body.turn_impacts < MOST_GAINS;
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
        let swing = if leans { (side.spin - side.allowance(side.lasts)).max(0.0) } else { 0.0 };
        let own =
            if is_crowded { 0.0 } else { (obstacle.rate + side.allowance(obstacle.lasts) - swing).min(0.0) };
        let room = if side.spin < 0.0 || side.lasts.is_finite() && side.recoil > 0.0 {
            side.allowance(side.lasts)
        } else {
            0.0
        };
        let lift = if body.since < body.spins_until { (room - side.spin).max(0.0) } else { 0.0 };
        let slack = obstacle.eased.min(-own);
        let hold = Hold {
            normal,
            holder: obstacle.holder,
            own: own + slack,
            slack,
            shove: obstacle.shove - swing,
            lift,
        };
        // A lean is renewed before it opens a gap, but not so late in the step that it would sink in unnoticed.
        let renewal = 0.5 * side.lasts.min(1.0);
        let renews = leans && body.since + 1.5 * renewal < 1.0;
        for (applies, lasts) in
            [(lift > 0.0, side.lasts), (renews, renewal), (hold.is_shove(), obstacle.lasts)]
        {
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
