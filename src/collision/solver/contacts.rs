//! What touches at the present moment of the step. Every `Hit`, `Parted` and `Crushed` is made here.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::Bodies;
use crate::collision::{Crushed, Findings, Notice, Role, Scene, Slot, SlotId, UNLIMITED};
use crate::geometry::Meeting;

/// A pair that the driver is to look at.
#[derive(Clone, Copy)]
pub enum Due {
    /// It has begun to touch, and may part.
    Parting,
    /// It starts the step overlapping.
    Overlap(Meeting),
    /// An island closes its gap by the end of the step.
    Closing,
}

#[derive(Default)]
pub struct Touching {
    /// By part, in order.
    lists: Vec<SmallVec<[SlotId; 6]>>,
    /// Carried colliders and what they have crushed, which only report each other for the rest of the step.
    passed: Vec<[SlotId; 2]>,
    due: Vec<(usize, SlotId, Due)>,
    notices: Vec<Notice>,
    counted: Vec<Entity>,
}

impl Touching {
    /// Takes in the contacts of the parts that have been added. Any event wakes both of its pair first, so those of a
    /// collider that has rested so far are still as the step found them.
    #[inline]
    pub fn load(&mut self, Scene { registry, contacts, .. }: &Scene, bodies: &mut Bodies) {
        for part in self.lists.len()..bodies.parts().len() {
            let (slot, others) = (&registry[bodies.part(part).slot], self.lists.push_mut(SmallVec::new()));
            if slot.may_touch {
                others.extend(contacts.all_of(slot.entity).iter().filter_map(|&other| registry.id(other)));
                let is_fellow = |it: &&Slot| it.is_mover() && !it.passes.intersects(slot.filter.member);
                let fellows = others.iter().map(|&id| &registry[id]).filter(is_fellow).count();
                bodies.set_fellows(part, fellows.try_into().unwrap_or(u8::MAX));
                others.sort_unstable();
            }
        }
    }

    pub fn of(&self, part: usize) -> &[SlotId] {
        &self.lists[part]
    }

    pub fn contains(&self, part: usize, other: SlotId) -> bool {
        self.lists[part].binary_search(&other).is_ok()
    }

    /// Reports a hit. `is_last` says of each whether this uses up its hit limit.
    pub fn hit(&mut self, slots: [&Slot; 2], meeting: &Meeting, relative: DVec2, is_last: [bool; 2]) {
        self.counted.extend(slots.iter().filter(|slot| slot.hits_left != UNLIMITED).map(|slot| slot.entity));
        let relative = relative.as_vec2().clamp(Vec2::MIN, Vec2::MAX);
        self.notices.push(Notice::hit(slots, meeting, relative, is_last));
    }

    /// Has the hit that was just reported be followed at once by its parting.
    pub fn bounce(&mut self) {
        if let Some(Notice::Hit { bounced, .. }) = self.notices.last_mut() {
            *bounced = true;
        }
    }

    /// Records a contact whose hit has been reported.
    pub fn begin(&mut self, bodies: &Bodies, part: usize, other: SlotId) {
        for (part, other) in bodies.both_sides(part, other) {
            let others = &mut self.lists[part];

            others.insert(others.partition_point(|&id| id < other), other);
        }
        self.due.push((part, other, Due::Parting));
    }

    /// Says whether there was a contact to end.
    pub fn end(&mut self, scene: &Scene, bodies: &Bodies, part: usize, other: SlotId, time: f64) -> bool {
        let touched = self.contains(part, other);
        for (part, other) in bodies.both_sides(part, other) {
            self.lists[part].binary_search(&other).ok().map(|index| self.lists[part].remove(index));
        }
        let [a, b] = [bodies.part(part).slot, other].map(|id| scene.registry[id].entity);
        self.notices.extend(touched.then(|| Notice::parted(a, b, time)));
        touched
    }

    /// Reports that a collider is pressed by another and has nowhere to go, for the sake of a pusher.
    pub fn crush(&mut self, [pinned, by, pusher]: [&Slot; 3], time: f64) {
        let crushed = Crushed { entity: pinned.body(), by: by.entity, time: time as f32 };
        let blocked = if pusher.role == Role::Carried { crushed.entity } else { pusher.carrier };
        self.notices.push(Notice::Crushed(crushed, blocked));
    }

    /// Notes that a pusher is blocked, so that its squeezes go on whoever bears the load now.
    pub fn block(&mut self, pusher: &Slot, time: f64) {
        self.notices.push(Notice::Blocked(pusher.carrier, time as f32));
    }

    /// Lets a carried collider go on through what it cannot shift, as nothing holds it back.
    pub fn pass(&mut self, a: SlotId, b: SlotId) {
        self.passed.push([a.min(b), a.max(b)]);
    }

    pub fn has_passed(&self, a: SlotId, b: SlotId) -> bool {
        self.passed.contains(&[a.min(b), a.max(b)])
    }

    pub fn expect(&mut self, part: usize, other: SlotId, due: Due) {
        self.due.push((part, other, due));
    }

    pub fn next_due(&mut self) -> Option<(usize, SlotId, Due)> {
        self.due.pop()
    }

    pub fn finish(&mut self, findings: &mut Findings) {
        findings.notices.append(&mut self.notices);
        findings.counted.append(&mut self.counted);
        self.lists.clear();
        self.passed.clear();
        self.due.clear();
    }
}
