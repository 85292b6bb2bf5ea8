//! The other bodies that a pusher has pinned, once one has blocked it.
//!
//! The first refusal stops a pusher, so it never gets to shove the rest. Whether those could have given way is worked
//! out from what they touch, and changes no motion.

use bevy::{math::DVec2, platform::collections::HashMap};
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    holds::FASTEST_ESCAPE,
    presses::{Press, Presses},
};
use crate::{
    collision::{collider::Response, messages::Crushed, slot::Role},
    geometry::planes::{HalfPlane, nearest_allowed},
};

/// How many bodies in a row are looked through.
const LONGEST_ROW: usize = 64;
/// How many ways to slip aside are tried for one body.
const MOST_ESCAPES: usize = 4;

/// By body, whether it is pinned. One that is still being looked at is not.
pub(super) type Pins = HashMap<usize, bool>;

impl Solver {
    /// Adds to the refusals of a part that pushes, and has been blocked.
    pub(super) fn find_other_pins(&mut self, scene: &Scene, blocked: usize, time: f64) {
        let pusher = self.parts[blocked].body as usize;
        if self.pins.insert(pusher, true).is_some() {
            return;
        }
        let parts = self.bodies[pusher].part_indices();
        let presses: Presses = parts
            .filter(|&part| scene.registry[self.parts[part].slot].response == Response::Push)
            .flat_map(|part| self.pressed_by(scene, part, self.moving(scene, part, time).path, time))
            .collect();
        for &press in &presses {
            self.holds_back(scene, pusher, press, &presses, time, LONGEST_ROW);
        }
    }

    /// Whether what is pressed cannot give way to `all` that one body presses it with. If a shove would move it, it
    /// is crushed.
    fn holds_back(
        &mut self,
        scene: &Scene,
        pusher: usize,
        Press { part, other, .. }: Press,
        all: &[Press],
        time: f64,
        row: usize,
    ) -> bool {
        let slot = &scene.registry[other];
        if slot.role != Role::Mover || slot.response == Response::Push {
            return true;
        }
        let Some(shoved) = self.wake(scene, other).filter(|_| row > 0) else { return false };
        let body = self.parts[shoved].body as usize;
        if let Some(&is_pinned) = self.pins.get(&body) {
            return is_pinned;
        }
        self.pins.insert(body, false);
        let on_body = all.iter().filter(|press| scene.registry[press.other].carrier == slot.carrier);
        let mut planes: SmallVec<[_; 8]> =
            on_body.map(|press| HalfPlane { normal: press.way, least: 1.0 }).collect();
        for _ in 0..MOST_ESCAPES {
            let escape = nearest_allowed(DVec2::ZERO, planes.iter().copied());
            let Some(escape) = escape.filter(|escape| escape.length() <= FASTEST_ESCAPE) else {
                self.pins.insert(body, true);
                let by = scene.registry[self.parts[part].slot].entity;
                self.refusals.push((pusher, Crushed { entity: slot.body(), by, time: 0.0 }));
                return true;
            };
            let count = planes.len();
            let path = |own| self.moving(scene, own, time).at_start().path.moving(escape);
            let parts = self.bodies[body].part_indices();
            let presses: Presses =
                parts.flat_map(|own| self.pressed_by(scene, own, path(own), time)).collect();
            for &press in &presses {
                if self.holds_back(scene, pusher, press, &presses, time, row - 1) {
                    planes.push(HalfPlane { normal: -press.way, least: 0.0 });
                }
            }
            if planes.len() == count {
                break;
            }
        }
        false
    }
}
