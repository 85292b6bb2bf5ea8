//! Has islands solved, and gives their bodies their motions.
//!
//! As a step begins, all the simple bodies that press on each other are solved at once. Motions that keep to their
//! links cannot meet, and so need no events. Later, an impact that passes on a shove or a share of motion has the
//! bodies near it solved again, and its whole island if those cannot give way by themselves.
//!
//! Limit: a link closes its gap over the whole step, so its `Hit` has time 1. Slow sliders get such links if they
//! already touch other movers, or are near a pusher that ploughs through them.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{Due, Gathering, Island, Link, Member, Motion, Near, Outcome, Part, Place, Side, Sparse, State};
use super::{WALL, bodies::BUSY, island::Kind, island::Pin, respond, respond::turn_lasts};
use crate::collision::{Role, SlotId};
use crate::geometry::{FASTEST_ESCAPE, HalfPlane, allowed};

/// How many times its own pace a pusher may make others go, when it is deep in an island. A crowd in a dead end
/// blocks it, and is crushed.
const LEVERAGE_AMONG_MANY: f32 = 2.0;
/// How many times as fast as the fastest wish a weight may be squeezed out from between others.
const LEVERAGE_OF_WEIGHT: f32 = 1.06;
/// How many bodies share their motion at one impact.
const MOST_SHARERS: usize = 64;
/// A pair that has had more impacts than this on one spot has its whole island solved.
const MOST_REPEATS: u8 = 8;
/// How many bodies may be solved along with one in a step. Past that, it waits.
const MOST_WORK: usize = 8192;

#[derive(Clone, Copy, Default)]
struct Account {
    /// The sizes of the islands that the body has been solved in since the step began, added up.
    work: usize,
    /// For one that is shoved, how much further it would go if it went just as its pusher does.
    lead: Vec2,
    /// For a pusher, the course that its shoves were worked out from.
    course: Option<(DVec2, f64)>,
}

#[derive(Default)]
pub struct Together {
    gathering: Gathering,
    outcome: Outcome,
    /// By body.
    accounts: Sparse<Account>,
    /// By member: the walls that it presses on.
    walls: Sparse<SmallVec<[HalfPlane; 2]>>,
}

/// Whether a part shares its motion with a collider that it meets.
fn shares(state: &State, part: usize, other: SlotId) -> bool {
    let (own, other) = (state.part(part), state.collider(other));
    own.weight > 0.0 && other.weight() > 0.0 && own.pushes == other.pushes()
}

/// Simple bodies that are in or beside more than a row have shared as the step began, and will in the next.
fn may_share(state: &State, part: usize, sides: &[Side]) -> bool {
    let (body, is_deep) = (state.body_of(part), |part: usize| state.part(part).is_deep());
    // A pair that meets at once had no link.
    let are_simple = sides.iter().all(|side| side.time > 0.0 && state.part(side.part).is_simple);
    let mut around = state.touching.of(part).iter().filter_map(|&other| state.part_of(other));
    body.impacts < BUSY && !body.waits && !(are_simple && (is_deep(part) || around.any(is_deep)))
}

fn is_share(state: &State, sides: &[Side]) -> bool {
    matches!(sides, [a, b] if shares(state, a.part, b.slot))
        && sides.iter().all(|side| may_share(state, side.part, sides))
}

/// Whether an impact brings a shove, or a share of motion.
pub fn is_needed(state: &State, sides: &[Side]) -> bool {
    let curve = |side: &Side| if side.pushes { side.allowance(side.lasts) } else { 0.0 };
    respond::is_squeezed(state, sides, curve) || is_share(state, sides)
}

impl Together {
    pub fn clear(&mut self) {
        self.accounts.clear();
    }

    /// Solves the bodies that are linked as the step begins, and leaves no links.
    pub fn start(&mut self, state: &mut State, links: &mut Vec<Link>) {
        self.gathering.begin(state, []);
        let island = &mut self.gathering.island;
        core::mem::swap(&mut island.links, links);
        island.members.extend(state.all().iter().map(|body| match body.parts().start {
            part if state.part(part).is_simple => member(state, part, body.motion.wish),
            part => Member { part, ..default() },
        }));
        self.outcome.solve(island);
        self.apply(state, 0.0);
        let island @ Island { members, .. } = &self.gathering.island;
        for body in (0..members.len()).filter(|&body| members[body].pushes() && island.is_linked(body)) {
            self.accounts[body].course = Some(state[body].motion.course());
        }
    }

    /// Passes on the shove or the share of motion that an impact brings.
    pub fn meet(&mut self, state: &mut State, sides: &[Side], other: SlotId) {
        // The side of a wall is no member.
        let (movers, other) = match sides {
            [a, _] if a.role == Role::Wall => (&sides[1..], a.slot),
            [_, b] if b.role == Role::Wall => (&sides[..1], other),
            _ => (sides, other),
        };
        let (a @ &Side { time, .. }, is_share) = (&movers[0], is_share(state, sides));
        let hardest = movers.iter().max_by(|a, b| a.drive(state).total_cmp(&b.drive(state))).unwrap_or(a);
        let Motion { by, shove, .. } = state[hardest.body].motion;
        let way = if hardest.pushes { by + hardest.normal * hardest.spin } else { shove };
        let near = Near::pressing(a.part, other, a.normal, movers.iter().map(Side::press).sum());
        let link = near.link(state, [0, if movers.len() > 1 { 1 } else { WALL }], time);
        // Two parts of an island can undo each other's answers.
        let is_repeat = movers.iter().all(|side| state[side.body].stop.impacts > MOST_REPEATS);
        for is_whole in [false, true].into_iter().skip(is_repeat.into()) {
            let place =
                |side: &Side| if is_whole || is_share || !side.pushes { Place::Inner } else { Place::Edge };
            self.gathering.begin(state, movers.iter().map(|side| (side.part, place(side))));
            self.gathering.island.links.push(link);
            self.gathering.spread(state, time, |state, near, count| {
                let (part, slot) = (state.part_of(near.other), state.collider(near.other));
                let is_sharer = is_share && count < MOST_SHARERS && shares(state, near.part, near.other);
                if is_whole || is_sharer && part.is_none_or(|part| may_share(state, part, sides)) {
                    Place::Inner
                } else if slot.pushes() || part.is_some_and(|part| state.body_of(part).motion.is_shoved()) {
                    Place::Edge
                } else if slot.manner.slides() && -near.normal.dot(way.as_vec2()) > near.gap.max(0.0) {
                    Place::Inner
                } else {
                    Place::Outside
                }
            });
            if self.solve_gathered(state, time, is_whole) {
                return;
            }
        }
    }

    /// Works out anew what a pusher shoves, if it has shoved anything and has `lapsed` or changed its course.
    pub fn follow(&mut self, state: &mut State, body: usize, time: f64, has_lapsed: bool) {
        if self.accounts[body].course.is_some_and(|old| has_lapsed || old != state[body].motion.course())
            && let Some(part) = state[body].parts().find(|&part| state.part(part).pushes)
        {
            self.gathering.begin(state, [(part, Place::Inner)]);
            self.gathering.spread(state, time, |_, _, _| Place::Inner);
            self.solve_gathered(state, time, true);
        }
    }

    /// Says whether the result was taken. That of a part of an island is not, if anything in it is pinned.
    fn solve_gathered(&mut self, state: &mut State, time: f64, is_whole: bool) -> bool {
        let Gathering { island, places, .. } = &mut self.gathering;
        for (entry, &place) in island.members.iter_mut().zip(&*places) {
            let (part, body, pushes) = (entry.part, state.owner(entry.part), state.part(entry.part).pushes);
            let (Account { work, lead, .. }, is_mover) = (self.accounts[body], state.slot(part).is_mover());
            self.accounts[body].work += places.len();
            if work > MOST_WORK && is_mover {
                state.bodies.wait(body, time, DVec2::ZERO);
            }
            let (motion, path) = (state[body].motion, state.path(part, time));
            let own = member(state, part, if pushes { motion.drive() } else { motion.free });
            let (at, drift) = (path.pivot.as_vec2(), (path.by - motion.by).as_vec2());
            let own = Member { at, turn: path.turn, lead: drift, ..own };
            let firm = Member { part, kind: Kind::Firm, ..default() };
            *entry = match place {
                _ if work > MOST_WORK => firm,
                Place::Inner if is_mover => own,
                _ if pushes => Member { kind: Kind::Firm, weight: 0.0, ..own },
                _ => Member { wish: motion.shove, lead, leverage: LEVERAGE_AMONG_MANY, ..firm },
            };
        }
        self.outcome.solve(island);
        if !is_whole && !self.outcome.shoving.blocked.is_empty() {
            return false;
        }
        self.apply(state, time);
        let members = &self.gathering.island.members;
        let shoves =
            members.iter().zip(&self.outcome.shoves).any(|(it, &by)| !it.pushes() && by != DVec2::ZERO);
        for &Member { part, .. } in members {
            let &Part { pushes: true, reach, .. } = state.part(part) else { continue };
            let (body, motion) = (state.owner(part), state.body_of(part).motion);
            if is_whole || self.accounts[body].course.is_none() {
                self.accounts[body].course = shoves.then(|| motion.course());
            }
            let lapses_at = time + turn_lasts(state.path(part, time).turn, reach.into(), state.margins(part));
            if shoves && lapses_at < motion.lapses_at {
                state.bodies.set_motion(body, time, Motion { lapses_at, ..motion });
            }
        }
        true
    }

    /// Reports what the island has pressed together or pinned, and sets the motions.
    fn apply(&mut self, state: &mut State, time: f64) {
        let (island, outcome @ Outcome { shoving, .. }) = (&self.gathering.island, &self.outcome);
        for link @ &Link { source: (part, other, is_contact), .. } in &island.links {
            if (is_contact && link.b != WALL) || !outcome.is_pressed(island, link) {
                continue;
            }
            if link.room > 0.0 && !is_contact {
                state.touching.expect(part as usize, other, Due::Closing);
            } else if !is_contact {
                state.press(part as usize, other, time);
            }
            if link.room <= 0.0 && state.collider(other).is_inert() {
                self.walls[link.a as usize].push(HalfPlane { normal: link.normal.as_dvec2(), least: 0.0 });
            }
        }
        for &pusher in &shoving.blocked {
            state.touching.block(state.slot(island.members[pusher].part), time);
        }
        for &Pin { member, link, pusher } in &shoving.pins {
            let Link { a, source: (own, other, _), .. } = island.links[link];
            let ends = [state.slot(own as usize), state.collider(other)];
            let [pinned, by] = if a as usize == member { ends } else { [ends[1], ends[0]] };
            state.touching.crush([pinned, by, state.slot(island.members[pusher].part)], time);
        }
        for (index, member) in island.members.iter().enumerate().filter(|(_, it)| it.kind != Kind::Firm) {
            let by = outcome.motions[index];
            let shove = if member.pushes() { DVec2::ZERO } else { outcome.shoves[index] };
            if by != member.wish || shove != state.body_of(member.part).motion.shove {
                set_motion(state, member.part, time, [by, shove], &self.walls[index]);
            }
            if let Some(first_choice) = shoving.first_choice(index).filter(|_| shove != DVec2::ZERO) {
                self.accounts[state.owner(member.part)].lead = (first_choice - shove).as_vec2();
            }
        }
        self.walls.clear();
    }
}

/// A part's body as a member, where it starts.
fn member(state: &State, part: usize, wish: DVec2) -> Member {
    let own = state.part(part);
    let (kind, leverage) = match own.pushes {
        false => (Kind::Slider, LEVERAGE_OF_WEIGHT),
        true if own.is_deep() => (Kind::Pusher, LEVERAGE_AMONG_MANY),
        true => (Kind::Pusher, FASTEST_ESCAPE as f32),
    };
    Member { part, wish, at: own.start, weight: own.weight, leverage, kind, ..default() }
}

/// Gives a part's body what an island has found for it. One that stops, bounces or turns takes only the shove: its own
/// impacts decide the rest.
fn set_motion(state: &mut State, part: usize, time: f64, [by, shove]: [DVec2; 2], walls: &[HalfPlane]) {
    let (own, body) = (state.part(part), state.body_of(part));
    let (index, mut motion) = (own.body(), Motion { shove, ..body.motion });
    let spins = || time < motion.spins_until && state.parts_of(index).iter().any(Part::spins);
    let takes_all = own.is_simple || state.slot(part).manner.slides() && (own.weight > 0.0 || !spins());
    if takes_all {
        // What the shove has added is no wish of its own.
        let way = if shove == DVec2::ZERO { shove } else { shove.normalize_or_zero() };
        let wish = by - way * (way.dot(by) - way.dot(motion.free).max(0.0)).max(0.0);
        let velocity = allowed(motion.velocity.as_dvec2(), walls.iter().copied()).as_vec2();
        let intent = if own.weight > 0.0 { wish.as_vec2() } else { motion.intent };
        motion = Motion { by, wish, free: wish, intent, velocity, wished_velocity: velocity, ..motion };
    }
    // In its sleep it would be no part of the next step's island, and not be lifted out of what rounding sinks it in.
    if body.is_idle && by != DVec2::ZERO {
        state.overlaps.note(index).is_restless = true;
    }
    if takes_all && state.planes[index].is_empty() {
        return state.bodies.set_motion(index, time, Motion { by: by + motion.ease, ..motion });
    }
    for plane in state.planes[index].iter_mut().filter(|plane| !plane.is_wall) {
        plane.rate = plane.rate.min(plane.normal.dot(shove)).min(plane.normal.dot(by));
    }
    respond::steer(state, index, time, motion);
}
