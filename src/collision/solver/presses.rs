//! What a part presses on where it stands, though no sweep meets it.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::{
    Scene, Solver,
    holds::{FASTEST_ESCAPE, Hold},
    one_way::lets_through,
    touch::MOST_RETURNS,
};
use crate::{
    collision::slot::{Relation, Role, SlotId, UNLIMITED},
    geometry::{
        cast::{Cast, Meeting, cast},
        form::piece_pairs,
        pair::Pair,
        path::Path,
    },
};

/// A part that presses another collider this way.
#[derive(Clone, Copy)]
pub(super) struct Press {
    pub part: usize,
    pub other: SlotId,
    pub way: DVec2,
    pub point: DVec2,
}

pub(super) type Presses = SmallVec<[Press; 8]>;

impl Solver {
    /// Has what slides off a wall that it presses on hit the next at once, if it is on no other.
    #[inline]
    pub(super) fn hand_over(&mut self, scene: &Scene, part: usize, left: SlotId, time: f64) {
        let body = self.body_of(part);
        let can_go_on = self.parts[part].hits_left == UNLIMITED && body.returns < MOST_RETURNS;
        if scene.registry[left].role != Role::Wall || !can_go_on {
            return;
        }
        let next = |hold: &Hold| {
            let path = self.moving(scene, part, time).at_start().path.moving(-hold.normal);
            let mut under = self.pressed_by(scene, part, path, time);
            under
                .retain(|press| press.way.dot(hold.normal) < -0.99 && scene.registry[press.other].is_inert());
            let is_off = under.iter().all(|press| !self.touching.contains(part, press.other));
            under.first().copied().filter(|_| is_off)
        };
        let found = self.holds.of(body).filter(|hold| hold.normal.dot(body.wish) < hold.own).find_map(next);
        if let Some(Press { other, way, point, .. }) = found {
            self.bodies[self.parts[part].body as usize].returns += 1;
            let meeting = Meeting { point, lever: point, normal: -way.as_vec2(), ..Meeting::at(time) };
            self.report_hit(scene, part, other, &meeting);
            self.begin_contact(scene, part, other, time);
        }
    }

    /// What a part would press on if it set off along a path, in a fixed order.
    pub(super) fn pressed_by(&self, scene: &Scene, part: usize, path: Path, time: f64) -> Presses {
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
                    point: touch.point,
                    part,
                    other,
                    way,
                }));
            });
        }
        pressed
    }
}
