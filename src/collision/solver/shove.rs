//! Shoves, which travel one impact at a time: forward to the last body of a row, and if that is pinned, back to
//! the pusher.

use super::{
    Scene, Solver,
    holds::Holder,
    side::{Obstacle, Side, WALL},
};
use crate::collision::{collider::Response, messages::Crushed, report::Notice, slot::Role};

impl Solver {
    /// Says whether either bounced clear.
    pub(super) fn shove(&mut self, scene: &Scene, driver: Side, shoved: Side, shove: f64, time: f64) -> bool {
        self.bodies[shoved.body].rouse();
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
        !self.free_jam(scene, driver, shoved, time) && self.crush(scene, driver, shoved, shove, time)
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
        self.report_crush(scene, driver, shoved, time);
        if driver.role == Role::Carried {
            // Nothing holds it back, so it goes on through what it cannot shift.
            self.mute(driver.slot, shoved.slot);
            return false;
        }
        // A door stays on its hinge. A pusher that walks into the pin is lifted, as by a wall.
        if driver.spin < 0.0
            && driver.normal.dot(self.bodies[driver.body].intent.as_dvec2()) >= -driver.tolerance
        {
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

    /// A body is crushed only once its refusal has come back to the pusher. One between the two may yet slip aside.
    fn report_crush(&mut self, scene: &Scene, driver: Side, shoved: Side, time: f64) {
        let pusher = self.herd_of(driver).map_or(driver.body, |herd| herd.pusher);
        // A bouncer that has used up its share of impacts was rattling in a closing gap.
        if !self.bodies[shoved.body].waits || matches!(shoved.response, Response::Bounce(_)) {
            let (entity, by) = (scene.registry[shoved.slot].body(), scene.registry[driver.slot].entity);
            self.refusals.push((pusher, Crushed { entity, by, time: 0.0 }));
        }
        if driver.pushes() {
            if driver.role != Role::Carried {
                self.find_other_pins(scene, driver.part, time);
            }
            let refusals = self.refusals.extract_if(.., |refusal| refusal.0 == pusher);
            let blocked = (driver.role != Role::Carried).then_some(scene.registry[driver.slot].carrier);
            let notices = refusals.map(|(_, crushed)| {
                Notice::Crushed(Crushed { time: time as f32, ..crushed }, blocked.unwrap_or(crushed.entity))
            });
            self.findings.notices.extend(notices);
        }
    }
}
