//! Has islands solved, and gives their bodies their motions.
//!
//! As a step begins, all the simple bodies that press on each other are solved at once. Motions that keep to their
//! links cannot meet, and so need no events. Later, an impact that passes on a shove or a share of motion has the
//! bodies near it solved again, and its whole island if those cannot give way by themselves.
//!
//! Limit: a link closes its gap over the whole step, so its `Hit` has time 1. Slow sliders get such links if they
//! already touch other movers, or are near a pusher that ploughs through them.

use bevy::{math::DVec2, prelude::*};

use super::{
    Depth, Due, Gathering, Island, Link, Member, Motion, Neighbour, Part, Pin, Place, Side, Sparse, State,
    bodies::BUSY, island::Kind, island::WALL, narrow::touches, respond, respond::turn_lasts,
};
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
    island: Island,
    gathering: Gathering,
    members: Vec<Member>,
    /// By body.
    accounts: Sparse<Account>,
    /// Members, and the walls that they press on.
    walls: Vec<(u32, HalfPlane)>,
}

fn shares(a: &Part, weight: f32, pushes: bool) -> bool {
    a.weight > 0.0 && weight > 0.0 && a.pushes == pushes
}

/// Simple bodies that are in or beside more than a row have shared as the step began, and will in the next.
fn may_share(state: &State, part: usize, with_simple: bool) -> bool {
    let (body, is_deep) = (state.body_of(part), |part: usize| state.part(part).is_deep());
    let mut around = state.touching.of(part).iter().filter_map(|&other| state.part_of(other));
    body.impacts < BUSY && !body.waits && !(with_simple && (is_deep(part) || around.any(is_deep)))
}

fn are_simple(state: &State, a: &Side, b: Option<&Side>) -> bool {
    // A pair that meets at once had no link.
    a.time > 0.0 && [a].into_iter().chain(b).all(|side| state.part(side.part).is_simple)
}

fn is_share(state: &State, a: &Side, b: Option<&Side>) -> bool {
    b.is_some_and(|b| shares(state.part(a.part), state.part(b.part).weight, b.pushes))
        && [a].into_iter().chain(b).all(|side| may_share(state, side.part, are_simple(state, a, b)))
}

impl Together {
    pub fn clear(&mut self) {
        self.accounts.clear();
    }

    /// Solves the bodies that are linked as the step begins.
    pub fn start(&mut self, state: &mut State, links: &[Link]) {
        let mut members = core::mem::take(&mut self.members);
        members.clear();
        members.extend(state.all().iter().map(|body| match state.part(body.parts().start) {
            part if part.is_simple => member(part, body.motion.wish, part.start),
            _ => Member::default(),
        }));
        self.island.solve(&members, links, slack(state));
        self.apply(state, &members, links, 0.0, |state, body| state[body].parts().start);
        for body in (0..members.len()).filter(|&body| members[body].pushes() && self.island.is_linked(body)) {
            self.accounts[body].course = Some(state[body].motion.course());
        }
        self.members = members;
    }

    /// Whether an impact brings a shove, or a share of motion.
    pub fn is_needed(&self, state: &State, a: &Side, b: Option<&Side>) -> bool {
        let curve = |side: &Side| if side.pushes { side.allowance(side.lasts) } else { 0.0 };
        respond::is_squeezed(state, a, b, curve) || is_share(state, a, b)
    }

    /// Passes that on.
    pub fn meet(&mut self, state: &mut State, a: &Side, b: Option<&Side>, other: SlotId) {
        let (is_share, is_simple) = (is_share(state, a, b), are_simple(state, a, b));
        // The side of a wall is no member.
        let (a, b, other) = match b {
            Some(b) if a.role == Role::Wall => (b, None, a.slot),
            _ => (a, b.filter(|b| b.role != Role::Wall), other),
        };
        let (sides, time) = ([a].into_iter().chain(b), a.time);
        let hardest = sides.clone().max_by(|a, b| a.drive(state).total_cmp(&b.drive(state))).unwrap_or(a);
        let Motion { by, shove, .. } = state[hardest.body].motion;
        let way = if hardest.pushes { by + hardest.normal * hardest.spin } else { shove };
        let ahead = |state: &State, &Neighbour { from, slot, near, count }: &Neighbour| {
            let (part, slot) = (state.part_of(slot), state.collider(slot));
            let is_sharer =
                is_share && count < MOST_SHARERS && shares(state.part(from), slot.weight(), slot.pushes());
            if is_sharer && part.is_none_or(|part| may_share(state, part, is_simple)) {
                Place::Inner
            } else if slot.pushes() || part.is_some_and(|part| state.body_of(part).motion.is_shoved()) {
                Place::Edge
            } else if slot.manner.slides() && -near.normal.dot(way.as_vec2()) > near.gap.max(0.0) {
                Place::Inner
            } else {
                Place::Outside
            }
        };
        // Two parts of an island can undo each other's answers.
        let is_repeat = sides.clone().all(|side| state[side.body].stop.impacts > MOST_REPEATS);
        for is_whole in [false, true].into_iter().skip(is_repeat.into()) {
            self.gathering.clear();
            for side in sides.clone() {
                let is_inner = is_whole || is_share || !side.pushes;
                self.gathering.add(state, side.part, if is_inner { Place::Inner } else { Place::Edge });
            }
            self.gathering.link_sides(state, a, b, other);
            self.gathering.spread(
                state,
                time,
                true,
                |state, it| if is_whole { Place::Inner } else { ahead(state, it) },
            );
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
            self.gathering.clear();
            self.gathering.add(state, part, Place::Inner);
            self.gathering.spread(state, time, true, |_, _| Place::Inner);
            self.solve_gathered(state, time, true);
        }
    }

    /// Says whether the result was taken. That of a part of an island is not, if anything in it is pinned.
    fn solve_gathered(&mut self, state: &mut State, time: f64, is_whole: bool) -> bool {
        let (gathering, mut members) =
            (core::mem::take(&mut self.gathering), core::mem::take(&mut self.members));
        members.clear();
        for &(index, place) in gathering.members() {
            let (part, is_mover) = (*state.part(index), state.slot(index).is_mover());
            let account = &mut self.accounts[part.body()];
            let (is_spent, lead) = (account.work > MOST_WORK, account.lead);
            account.work += gathering.members().len();
            if is_spent && is_mover {
                state.bodies.wait(part.body(), time, DVec2::ZERO);
            }
            let (motion, path) = (state[part.body()].motion, state.path(index, time));
            let wish = if part.pushes { motion.drive() } else { motion.free };
            let inner = Member {
                turn: path.turn,
                lead: (path.by - motion.by).as_vec2(),
                ..member(&part, wish, path.pivot.as_vec2())
            };
            members.push(match place {
                _ if is_spent => Member { kind: Kind::Firm, ..default() },
                Place::Inner if is_mover => inner,
                _ if part.pushes => Member { kind: Kind::Firm, weight: 0.0, ..inner },
                _ => Member {
                    kind: Kind::Firm,
                    wish: motion.shove,
                    lead,
                    leverage: LEVERAGE_AMONG_MANY,
                    ..default()
                },
            });
        }
        self.island.solve(&members, gathering.links(), slack(state));
        let is_taken = is_whole || self.island.blocked().is_empty();
        if is_taken {
            self.apply(state, &members, gathering.links(), time, |_, member| gathering.members()[member].0);
            let shoves = (0..members.len())
                .any(|member| !members[member].pushes() && self.island.shove_of(member) != DVec2::ZERO);
            for &(index, _) in gathering.members() {
                let part @ &Part { pushes: true, reach, .. } = state.part(index) else { continue };
                let body = part.body();
                let motion = state[body].motion;
                if is_whole || self.accounts[body].course.is_none() {
                    self.accounts[body].course = shoves.then(|| motion.course());
                }
                let lasts = turn_lasts(
                    state.path(index, time).turn,
                    reach.into(),
                    state.margins(index).tolerance.into(),
                );
                if shoves && time + lasts < motion.lapses_at {
                    state.bodies.set_motion(body, time, Motion { lapses_at: time + lasts, ..motion });
                }
            }
        }
        (self.gathering, self.members) = (gathering, members);
        is_taken
    }

    /// Reports what the island has pressed together or pinned, and sets the motions. `part` gives a member's.
    fn apply(
        &mut self,
        state: &mut State,
        members: &[Member],
        links: &[Link],
        time: f64,
        part: impl Fn(&State, usize) -> usize,
    ) {
        let slack = slack(state);
        for link @ &Link { source: (part, other, is_contact), .. } in links {
            if (is_contact && link.b != WALL) || !self.island.is_pressed(members, link, slack) {
                continue;
            }
            if link.room > 0.0 && !is_contact {
                state.touching.expect(part as usize, other, Due::Closing);
            } else if !is_contact && let Some(impact) = touches::pressed(state, part as usize, other, time) {
                state.touch(impact.part(), other, &impact.meeting);
            }
            if link.room <= 0.0 && state.collider(other).is_inert() {
                self.walls.push((link.a, HalfPlane { normal: link.normal.as_dvec2(), least: 0.0 }));
            }
        }
        for &pusher in self.island.blocked() {
            state.touching.block(state.slot(part(state, pusher)), time);
        }
        for &Pin { member, link, pusher } in self.island.pins() {
            let (own, other, _) = links[link].source;
            let [a, b] = [state.slot(own as usize), state.collider(other)];
            let [pinned, by] = if links[link].a as usize == member { [a, b] } else { [b, a] };
            state.touching.crush([pinned, by, state.slot(part(state, pusher))], time);
        }
        self.walls.sort_by_key(|wall| wall.0);
        let mut walls = &self.walls[..];
        for (index, member) in members.iter().enumerate().filter(|(_, member)| member.kind != Kind::Firm) {
            let shove = if member.pushes() { DVec2::ZERO } else { self.island.shove_of(index) };
            let count = walls.iter().take_while(|wall| wall.0 as usize <= index).count();
            let own_walls = walls.split_off(..count).unwrap_or_default().iter().map(|wall| wall.1);
            let (by, part) = (self.island.motion(index), part(state, index));
            if by != member.wish || shove != state.body_of(part).motion.shove {
                set_motion(state, part, time, (by, shove), own_walls);
            }
            if let Some(first_choice) = self.island.first_choice(index).filter(|_| shove != DVec2::ZERO) {
                self.accounts[state.owner(part)].lead = (first_choice - shove).as_vec2();
            }
        }
        self.walls.clear();
    }
}

/// A rate too small to solve a body again for.
pub fn slack(state: &State) -> f64 {
    f64::from(state.scene.tolerance.length()) / 1024.0
}

fn member(part: &Part, wish: DVec2, at: Vec2) -> Member {
    let (kind, leverage) = match part.pushes {
        false => (Kind::Slider, LEVERAGE_OF_WEIGHT),
        true if part.is_deep() => (Kind::Pusher, LEVERAGE_AMONG_MANY),
        true => (Kind::Pusher, FASTEST_ESCAPE as f32),
    };
    Member { wish, at, turn: 0.0, lead: Vec2::ZERO, weight: part.weight, leverage, kind }
}

/// Gives a part's body what an island has found for it. One that stops, bounces or turns takes only the shove: its own
/// impacts decide the rest.
fn set_motion(
    state: &mut State,
    part: usize,
    time: f64,
    (by, shove): (DVec2, DVec2),
    walls: impl Iterator<Item = HalfPlane> + Clone,
) {
    let (own, body) = (state.part(part), state.body_of(part));
    let (index, mut motion) = (own.body(), Motion { shove, ..body.motion });
    let spins = || time < motion.spins_until && state.parts()[body.parts()].iter().any(Part::spins);
    let takes_all = own.is_simple || state.slot(part).manner.slides() && (own.weight > 0.0 || !spins());
    if takes_all {
        // What the shove has added is no wish of its own.
        let way = if shove == DVec2::ZERO { shove } else { shove.normalize_or_zero() };
        let wish = by - way * (way.dot(by) - way.dot(motion.free).max(0.0)).max(0.0);
        let velocity = allowed(motion.velocity.as_dvec2(), walls).as_vec2();
        let intent = if own.weight > 0.0 { wish.as_vec2() } else { motion.intent };
        motion = Motion { by, wish, free: wish, intent, velocity, wished_velocity: velocity, ..motion };
    }
    // In its sleep it would be no part of the next step's island, and not be lifted out of what rounding sinks it in.
    if body.is_idle && by != DVec2::ZERO {
        state.overlaps.note(index, Depth { is_restless: true, ..default() });
    }
    if takes_all && state.planes[index].is_empty() {
        return state.bodies.set_motion(index, time, Motion { by: by + motion.ease, ..motion });
    }
    for plane in state.planes[index].iter_mut().filter(|plane| !plane.is_wall) {
        plane.rate = plane.rate.min(plane.normal.dot(shove)).min(plane.normal.dot(by));
    }
    respond::steer(state, index, time, motion);
}
