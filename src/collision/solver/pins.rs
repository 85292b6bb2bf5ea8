//! The other bodies that a pusher has pinned, once one has blocked it.
//!
//! The first refusal stops a pusher, so it never gets to shove the rest. Whether those could have given way is worked
//! out from what they touch, and changes no motion.

use bevy::{math::DVec2, platform::collections::HashMap};
use smallvec::SmallVec;

use super::{Scene, Solver, holds::FASTEST_ESCAPE, one_way::lets_through};
use crate::{
    collision::{
        collider::Response,
        messages::Crushed,
        slot::{Relation, Role, SlotId},
    },
    geometry::{
        cast::{Cast, Meeting, cast},
        form::piece_pairs,
        pair::Pair,
        path::Path,
        planes::{HalfPlane, nearest_allowed},
    },
};

/// How many bodies in a row are looked through.
const LONGEST_ROW: usize = 64;
/// How many ways to slip aside are tried for one body.
const MOST_ESCAPES: usize = 4;

/// By body, whether it is pinned. One that is still being looked at is not.
pub(super) type Pins = HashMap<usize, bool>;

/// A part that presses another collider this way.
#[derive(Clone, Copy)]
struct Press {
    part: usize,
    other: SlotId,
    way: DVec2,
}

type Presses = SmallVec<[Press; 8]>;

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

    /// What a part would press on if it set off along a path, in a fixed order.
    fn pressed_by(&self, scene: &Scene, part: usize, path: Path, time: f64) -> Presses {
        let (margins, mut others) = (self.margins(scene, part), SmallVec::<[SlotId; 8]>::new());
        let bounds = self.moving(scene, part, time).at_start().bounds().0.grown(margins.reach());
        self.colliders_in(scene, bounds, self.parts[part].filter, |other| others.push(other));
        others.retain(|other| self.relation(scene, part, *other) == Relation::Solid);
        others.sort_unstable_by_key(|&other| scene.registry[other].rank);
        let mut pressed = SmallVec::new();
        for other in others {
            let slots = [self.parts[part].slot, other].map(|id| &scene.registry[id]);
            let [a, b] = self.rest_of_step(scene, part, other, time).map(|side| side.at_start());
            piece_pairs(&a, &b, margins.reach(), |of_a, of_b, _| {
                let pair = Pair::new(of_a, &a.path, of_b, &b.path);
                let nearest = pair.separation();
                let touch = Meeting::at_start(&pair, &b.path, &nearest);
                let heading = path.velocity_at(touch.lever).normalize_or_zero();
                // Far enough to get deep, which a slide past a seam does not.
                let nudged = a.path.moving(heading * f64::from(margins.groove()));
                let meeting = match cast(of_a, &nudged, of_b, &b.path, margins.blocking(slots[0], slots[1])) {
                    Cast::Meets(meeting) if meeting.deep_time < 1.0 => meeting,
                    Cast::Inside if nearest.gap > -margins.buried() => touch,
                    _ => return,
                };
                let way = -meeting.normal.as_dvec2().normalize();
                let presses = nearest.gap <= margins.reach() && way.dot(heading) * FASTEST_ESCAPE > 1.0;
                pressed.extend((presses && !lets_through(slots, [&a, &b], &meeting)).then_some(Press {
                    part,
                    other,
                    way,
                }));
            });
        }
        pressed
    }
}
