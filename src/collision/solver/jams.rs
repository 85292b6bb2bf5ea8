//! Heaps that no single shove can free.
//!
//! Shoves are passed on one at a time, so before a pusher that turns, or between bodies that are not round, they can
//! hem a body in that has room if all move at once. Before one is crushed, a motion is sought for its whole heap.

use bevy::{math::DVec2, prelude::*};

use super::{
    Scene, Solver,
    body::{MOST_IMPACTS, MOST_TURN_IMPACTS},
    holds::{FASTEST_ESCAPE, Herd, Hold, Holder},
    one_way::is_one_way,
    side::Side,
};
use crate::{
    collision::{
        collider::Response,
        slot::{Relation, Role, SlotId},
    },
    geometry::{
        form::{Moving, piece_pairs},
        pair::Pair,
        path::Path,
        planes::{HalfPlane, nearest_allowed},
        seam::most_open_face,
    },
};

/// A larger heap is left to single shoves.
const MOST_MEMBERS: usize = 512;
/// How many times the limits of a heap are gone through.
const MOST_ROUNDS: usize = 256;
/// How many heaps a pusher may free in one step. A try that fails counts as a quarter of them.
const MOST_TRIES: u16 = 256;

#[derive(Default)]
pub(super) struct Jam {
    /// Each body of the heap, and the motion that has been found for it so far.
    members: Vec<(usize, DVec2)>,
    limits: Vec<Limit>,
    /// Each pusher that has tried in this step, and how much of its share that took.
    tries: Vec<(usize, u16)>,
}

/// The least rate at which a member must move along a normal, relative to another member if there is one.
struct Limit {
    member: usize,
    other: Option<usize>,
    normal: DVec2,
    least: f64,
    /// How much more is aimed at. That lets the search end before it has converged.
    margin: f64,
}

/// What drives a heap, from the moment of the jam.
struct Drive {
    herd: Herd,
    path: Path,
    time: f64,
    /// For how long the heap is to keep its motion.
    lasts: f64,
}

impl Jam {
    pub fn clear(&mut self) {
        self.tries.clear();
    }

    /// Gives all the members one motion, no faster than `most`, and says whether there is one. Bodies that are hooked
    /// together have no play, so [`Self::relax`] would only overshoot.
    fn go_as_one(&mut self, most: f64) -> bool {
        let outer = self.limits.iter().filter(|limit| limit.other.is_none());
        let planes = outer.map(|limit| HalfPlane { normal: limit.normal, least: limit.least + limit.margin });
        let are_at_rest = self.limits.iter().all(|limit| limit.other.is_none() || limit.least <= 0.0);
        let by = nearest_allowed(self.members[0].1, planes).filter(|by| are_at_rest && by.length() <= most);
        by.map(|by| self.members.iter_mut().for_each(|member| member.1 = by)).is_some()
    }

    /// Moves the members until all the limits hold, and says whether that came about.
    fn relax(&mut self) -> bool {
        (0..MOST_ROUNDS).any(|_| {
            let mut holds = true;
            for &Limit { member, other, normal, least, margin } in &self.limits {
                let by = self.members[member].1 - other.map_or(DVec2::ZERO, |other| self.members[other].1);
                let lack = least - normal.dot(by);
                if lack > 1e-5 * by.abs().element_sum() {
                    holds = false;
                    // Going too far spreads a shove through the heap in fewer rounds.
                    let shift = normal * (margin + lack) * if other.is_some() { 0.8 } else { 1.0 };
                    self.members[member].1 += shift;
                    other.into_iter().for_each(|other| self.members[other].1 -= shift);
                }
            }
            holds
        })
    }
}

impl Solver {
    /// Has the heap that a shoved body is in go on together, and says whether it could.
    pub(super) fn free_jam(&mut self, scene: &Scene, driver: Side, shoved: Side, time: f64) -> bool {
        let Some(herd) = self.herd_of(driver) else { return false };
        let tries = self.jam.tries.iter().position(|tries| tries.0 == herd.pusher).unwrap_or_else(|| {
            self.jam.tries.push((herd.pusher, 0));
            self.jam.tries.len() - 1
        });
        if self.jam.tries[tries].1 >= MOST_TRIES || time >= 1.0 {
            return false;
        }
        let (part, lasts) = herd.turning.unwrap_or((self.bodies[herd.pusher].parts.start as usize, 1.0));
        let drive =
            Drive { herd, path: self.moving(scene, part, time).path, time, lasts: lasts.min(1.0 - time) };
        let mut jam = core::mem::take(&mut self.jam);
        let is_freed = self.gather_heap(scene, &mut jam, &drive, [driver, shoved]) && {
            let fastest = |jam: &Jam| jam.members.iter().map(|member| member.1.length()).fold(0.0, f64::max);
            let most = FASTEST_ESCAPE * jam.limits.iter().map(|limit| limit.least).fold(0.0, f64::max)
                + fastest(&jam);
            let may_hook = jam.members.iter().any(|member| self.may_hook(scene, member.0));
            (may_hook && jam.go_as_one(most) || jam.relax()) && fastest(&jam) <= most
        };
        if is_freed {
            jam.members.iter().for_each(|&(body, by)| self.send_with_heap(body, by, &drive));
            self.refusals.retain(|refusal| refusal.0 != herd.pusher);
        }
        jam.tries[tries].1 += if is_freed { 1 } else { MOST_TRIES / 4 };
        self.jam = jam;
        is_freed
    }

    /// Finds the bodies that are in contact with a pair through others, and all that limits them. False if there
    /// are too many.
    fn gather_heap(&mut self, scene: &Scene, jam: &mut Jam, drive: &Drive, pair: [Side; 2]) -> bool {
        jam.members.clear();
        jam.limits.clear();
        self.member(scene, jam, drive, pair[1].slot);
        let mut member = 0;
        while let Some(&(body, _)) = jam.members.get(member).filter(|_| jam.members.len() <= MOST_MEMBERS) {
            // A wall's hold may be that of the surface that a seam is in, which the faces alone do not tell.
            let walls = self.holds.of(&self.bodies[body]).filter(|hold| stays_in_heap(hold));
            jam.limits.extend(walls.map(|hold| Limit {
                member,
                other: None,
                normal: hold.normal,
                least: 0.0,
                margin: 0.0,
            }));
            for part in self.bodies[body].part_indices() {
                // The pair that has jammed may have only just met.
                let met = (0..2).find(|&side| pair[side].part == part).map(|side| pair[1 - side].slot);
                let mut others = core::mem::take(&mut self.nearby);
                others.extend(self.touching.of(part).iter().copied().chain(met));
                others.sort_unstable_by_key(|&other| scene.registry[other].rank);
                others.dedup();
                others.retain(|&other| self.relation(scene, part, other) == Relation::Solid);
                for id in others.drain(..) {
                    let other = self.member(scene, jam, drive, id);
                    if other.is_none_or(|other| other > member) {
                        self.limit(scene, jam, drive, (member, part), (other, id));
                    }
                }
                self.nearby = others;
            }
            member += 1;
        }
        member == jam.members.len()
    }

    /// Takes the body of a collider into the heap, unless a shove cannot shift it.
    fn member(&mut self, scene: &Scene, jam: &mut Jam, drive: &Drive, id: SlotId) -> Option<usize> {
        let slot = &scene.registry[id];
        let part =
            (slot.role == Role::Mover && slot.response != Response::Push).then(|| self.wake(scene, id))??;
        let body = Some(self.parts[part].body as usize).filter(|&body| !self.bodies[body].pushes)?;
        jam.members.iter().position(|member| member.0 == body).or_else(|| {
            jam.members.push((body, drive.path.velocity_at(self.bodies[body].position(drive.time))));
            Some(jam.members.len() - 1)
        })
    }

    fn limit(
        &self,
        scene: &Scene,
        jam: &mut Jam,
        &Drive { time, lasts, .. }: &Drive,
        (member, part): (usize, usize),
        (other, id): (Option<usize>, SlotId),
    ) {
        let (slots, margins) =
            ([self.parts[part].slot, id].map(|id| &scene.registry[id]), self.margins(scene, part));
        let (contact, tolerance) = (margins.blocking(slots[0], slots[1]), f64::from(margins.tolerance));
        // A member's own motion is what is sought. Its turn is kept.
        let paths = [(Some(part), Some(member)), (self.part_of(id), other)].map(|(part, member)| {
            let part = part?;
            let path = self.moving(scene, part, time).path;
            Some(path.moving(path.by - member.map_or(DVec2::ZERO, |_| self.body_of(part).by)))
        });
        let [a, b] = self.rest_of_step(scene, part, id, time);
        let [a, b] = [(a, paths[0]), (b, paths[1])]
            .map(|(side, path)| Moving { path: path.unwrap_or(side.path), ..side });
        let guess = jam.members[member].1 - other.map_or(DVec2::ZERO, |other| jam.members[other].1);
        let margin = if slots[1].role == Role::Wall { 0.0 } else { 0.125 * tolerance };
        let deepest = if is_one_way(slots) { -margins.buried() } else { f32::MIN };
        piece_pairs(&a.at_start(), &b.at_start(), margins.parting(), |of_a, of_b, _| {
            let pair = Pair::new(of_a, &a.path, of_b, &b.path);
            let (now, levels) = (pair.separation(), contact.levels(&pair));
            if !(deepest..margins.parting()).contains(&now.gap) {
                return;
            }
            let room = f64::from(now.gap - levels.touch).max(0.0);
            if a.path.turn == 0.0 && b.path.turn == 0.0 {
                let drift = b.path.by - a.path.by;
                let most_open = || most_open_face(&pair, (guess - drift).as_vec2(), levels.deep);
                let normal = self.rut(part, id, || pair).unwrap_or_else(most_open).as_dvec2();
                let least =
                    normal.dot(drift) - if normal.as_vec2() == now.normal { room / lasts } else { 0.0 };
                return jam.limits.push(Limit { member, other, normal, least, margin });
            }
            // A turn is followed along two chords, from which the limits are those of the nearest faces.
            let follow = if other.is_some() { guess } else { b.path.velocity_at(a.path.pivot) };
            for span in [0.25 * lasts, lasts] {
                let paths = [a.path.moving(a.path.by + follow), b.path].map(|path| path.advanced(span));
                let then = Pair::new(of_a, &paths[0], of_b, &paths[1]).separation();
                let lack = f64::from(now.gap - then.gap) - room + 0.125 * tolerance * span / lasts;
                let normal = then.normal.as_dvec2();
                jam.limits.push(Limit {
                    member,
                    other,
                    normal,
                    least: normal.dot(follow) + lack / span,
                    margin,
                });
            }
        });
    }

    /// Gives a body its motion, and some impacts more if it has few left.
    fn send_with_heap(&mut self, index: usize, by: DVec2, &Drive { herd, time, lasts, .. }: &Drive) {
        let body = &mut self.bodies[index];
        body.advance(time);
        (body.herd, body.is_herded, body.waits) = (Some(self.holds.herds.len() as u32), true, false);
        // An ease is no part of what was found, and would run it into the next body.
        (body.lapses_at, body.ease) = (time + lasts, DVec2::ZERO);
        body.impacts = body.impacts.min(MOST_IMPACTS / 2);
        body.turn_impacts = body.turn_impacts.min(MOST_TURN_IMPACTS - MOST_IMPACTS);
        self.holds.herds.push(Herd { by, ..herd });
        self.holds.rewrite(body, |hold| Some(hold).filter(stays_in_heap));
        self.holds.solve(body);
        self.holds.shoves.push((herd.pusher, index));
        self.changed.push(index);
    }
}

fn stays_in_heap(hold: &Hold) -> bool {
    hold.holder == Holder::Wall && hold.lift == 0.0
}
