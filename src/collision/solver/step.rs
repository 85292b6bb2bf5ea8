//! The driver. Every pair that may meet has its next event in one queue.
//!
//! The earliest is taken, its bodies respond, and only the pairs of the bodies that changed are swept again. An event
//! carries the versions of the motions that it was worked out from, so one that an earlier impact made impossible is
//! dropped when it comes up.

mod event;
mod predict;
mod start;

use bevy::prelude::*;

use self::{event::Event, event::Kind, event::Queue, predict::Way, start::Start};
use super::{Bodies, Due, Impact, Nearby, Overlaps, Part, Planes, Side, Sparse, State, Together, Touching};
use super::{narrow::seams, narrow::touches, recover, respond, together};
use crate::collision::{Correction, Findings, Margins, Move, Prospect, Relation, Runway, Scene, Survey};
use crate::geometry::Meeting;

/// How many times in one step a body may pass again into what it has parted from, or slide on to the next tile.
/// Limit: later ones in that step are not reported.
const MOST_RETURNS: u16 = 4096;
/// A sum of normals that has less than this along an axis does not lean that way.
const SQUARE: f32 = 1e-3;

/// Its memory is kept from step to step.
#[derive(Default)]
pub struct Solver {
    bodies: Bodies,
    touching: Touching,
    nearby: Nearby,
    overlaps: Overlaps,
    planes: Planes,
    start: Start,
    driver: Driver,
}

#[derive(Default)]
struct Driver {
    queue: Queue,
    together: Together,
    /// By body.
    returns: Sparse<u16>,
}

impl Solver {
    /// Takes in the bodies for [`Self::solve_all`], by their indices into the moves and then the rigged moves.
    pub fn arrange(&mut self, scene @ Scene { registry, .. }: &Scene, indices: impl Iterator<Item = usize>) {
        for index in indices {
            match index.checked_sub(registry.moves.len()) {
                None => self.bodies.add(scene, &registry.moves[index]),
                Some(first) => self.bodies.add_rig(scene, registry.rigs(first).next().unwrap_or_default()),
            }
            self.touching.load(scene, &mut self.bodies);
        }
        self.bodies.bring_together(scene);
        self.nearby.rebuild(&self.bodies);
    }

    /// Solves bodies that may meet each other. `ahead` has a prospect for each.
    pub fn solve_all(&mut self, scene: &Scene, ahead: impl Iterator<Item = Prospect>, out: &mut Findings) {
        let (mut state, start, driver) = self.lend(scene);
        start.together(&mut state, &mut driver.together, ahead, &mut driver.queue.events);
        driver.run(&mut state, out);
    }

    /// Solves a body that can meet only walls, and so needs no order in common with any other.
    pub fn solve_alone(&mut self, scene: &Scene, motion: &Move, prospect: Prospect, out: &mut Findings) {
        self.bodies.add(scene, motion);
        self.touching.load(scene, &mut self.bodies);
        let (mut state, start, driver) = self.lend(scene);
        start.alone(&mut state, prospect, &mut driver.queue.events);
        driver.run(&mut state, out);
    }

    fn lend<'a>(&'a mut self, &scene: &Scene<'a>) -> (State<'a>, &'a mut Start, &'a mut Driver) {
        let Self { bodies, touching, nearby, overlaps, planes, start, driver } = self;
        (State { scene, bodies, touching, nearby, overlaps, planes }, start, driver)
    }
}

impl Driver {
    fn run(&mut self, state: &mut State, findings: &mut Findings) {
        self.queue_due(state, None);
        while let Some(event @ Event { impact, .. }) = self.queue.pop() {
            let (part, time) = (impact.part, impact.time());
            match (event.kind, event.still_holds(state)) {
                (Kind::Block, true) => self.block(state, impact, &mut findings.impacts),
                (Kind::Block | Kind::Tie, _) => tie(state, &event),
                (_, false) => continue,
                (Kind::Part, _) => self.part(state, &impact),
                (Kind::Overlap | Kind::Pass, _) => state.touch(&impact),
                (Kind::Close, _) => state.press(part, impact.other, time),
                (Kind::Lapse, _) => {
                    respond::lapse(state, state.owner(part), time);
                    self.together.follow(state, state.owner(part), time, true);
                }
            }
            if let Some(runway) = (event.kind == Kind::Block).then(|| runway_after(state, &impact)).flatten()
            {
                return self.finish(state, runway, findings);
            }
            self.sweep_changed(state, time);
        }
        self.finish(state, Runway::default(), findings);
    }

    fn block(&mut self, state: &mut State, mut impact: Impact, count: &mut usize) {
        let (part, other, time) = (impact.part, impact.other, impact.time());
        if let Some(seam) = seams::find(state, &impact) {
            let sign = if seam.impact.part == part { 1.0 } else { -1.0 };
            impact.meeting.normal = sign * seam.impact.meeting.normal;
            impact.is_inside |= seam.rise.is_some();
            recover::cross(state, seam);
        }
        state.wake(other);
        *count += 1;
        let is_new = !state.touching.contains(part, other);
        if is_new && !state.hit(&impact, [false; 2]) {
            return;
        }
        respond::arrive(state, &impact);
        let sides = &Side::both(state, &impact)[..];
        let course = |state: &State, side: &Side| state[side.body].motion.course();
        let before = [0, sides.len() - 1].map(|side| course(state, &sides[side]));
        let traded = matches!(sides, [a, b] if respond::trade(state, a, b));
        let is_joined = together::is_needed(state, sides);
        // The island must not take this pair for one that it has pressed together.
        if is_joined && is_new {
            state.touching.begin(state.bodies, part, other);
        }
        if is_joined {
            self.together.meet(state, sides, other);
        }
        let bounced = respond::answer(state, sides, other) || traded;

        // If rounding left both as they were, both pay for it: that is what bounds the step.
        let is_stalled = sides.iter().zip(before).all(|(side, before)| course(state, side) == before);
        let is_turn = sides.iter().any(|side| side.spin != 0.0);
        for (side, before) in sides.iter().zip(before) {
            if is_stalled || course(state, side) != before {
                state.bodies.charge(side.body, time, is_turn, is_stalled);
            }
        }
        let parts = bounced && !impact.is_inside && !sides.iter().all(|side| state[side.body].rattles());
        match (is_new && !is_joined, parts) {
            (true, true) => state.touching.bounce(),
            (true, false) => state.touching.begin(state.bodies, part, other),
            (false, true) => _ = state.separate(part, other, time),
            (false, false) => {}
        }
    }

    fn part(&mut self, state: &mut State, impact: &Impact) {
        let (part, other, time) = (impact.part, impact.other, impact.time());
        // What had a passage could enter some pieces with no event. From now on it meets them.
        let had_passage = state.overlaps.passage(part, other).is_some();
        if !state.separate(part, other, time) {
            return;
        }
        let mut may_return = |state: &State, part: usize| {
            let returns = &mut self.returns[state.owner(part)];
            *returns = returns.saturating_add(1);
            *returns <= MOST_RETURNS
        };
        for (part, left) in state.both_sides(part, other) {
            let tile = touches::next_tile(state, part, left, time).filter(|_| may_return(state, part));
            tile.inspect(|tile| state.touch(tile));
        }
        if (had_passage || state.relation(part, other) == Relation::Passing)
            && time < 1.0
            && let Some(next) = predict::next_event(state, part, other, time)
            // Rounding can make a huge shape both touch and part at one moment, over and over.
            && (next.kind != Kind::Pass || next.impact.time() > time && may_return(state, part))
        {
            self.queue.events.push(next);
        }
    }

    /// Finds the events of every body whose motion the last event changed.
    fn sweep_changed(&mut self, state: &mut State, time: f64) {
        let mut next = 0;
        while let Some(&body) = state.changed().get(next) {
            self.together.follow(state, body, time, false);
            next += 1;
        }
        self.queue_due(state, Some(time));
        while let Some(body) = state.bodies.next_changed() {
            predict::lapse(state, body, time, &mut self.queue.events);
            for part in state[body].parts() {
                if state.part(part).hits_left == 0 || time >= 1.0 {
                    continue;
                }
                let way = Way::of(state, part, time);
                if state.are_together() {
                    state.nearby.cover(part, way.swept());
                    predict::awake(state, way, &mut self.queue.events);
                }
                predict::resting(state, way, &mut self.queue.events);
                predict::partings(state, part, time, |_| true, &mut self.queue.events);
            }
        }
    }

    /// Queues what is due of the contacts. Before the first event, their partings have been looked for already.
    fn queue_due(&mut self, state: &mut State, now: Option<f64>) {
        while let Some((part, other, due)) = state.touching.next_due() {
            let is_swept = || state.pair(part, other).any(|part| state.body_of(part).is_changed);
            let event = |kind, meeting| Event::new(state, kind, Impact::new(part, other, meeting));
            match (due, now) {
                (Due::Overlap(meeting), _) => self.queue.events.push(event(Kind::Overlap, meeting)),
                (Due::Closing, _) => self.queue.events.push(event(Kind::Close, Meeting::at(1.0))),
                (Due::Parting, Some(time)) if !is_swept() && !state.are_still(part, other) => {
                    predict::parting(state, part, other, time, &mut self.queue.events);
                }
                (Due::Parting, _) => {}
            }
        }
    }

    /// Notes how each body ends the step, and forgets the step.
    fn finish(&mut self, state: &mut State, runway: Runway, findings: &mut Findings) {
        for (index, body) in state.all().iter().enumerate().filter(|(_, body)| !body.is_fixed) {
            let (parts, depth, motion) = (state.parts_of(index), state.overlaps.depth(index), &body.motion);
            findings.restless.extend(depth.is_restless.then(|| state.collider(parts[0].slot).entity));
            if body.version == 0 && motion.velocity == body.planned_velocity {
                continue;
            }
            // Rounding must take nothing deeper that has sunk in, and nothing that has no inside across a wall.
            let Scene { tolerance, registry, .. } = state.scene;
            let is_thin = |part: &Part| Margins::at(tolerance, part.start).could_slip(&registry[part.slot]);
            let walls = state.planes[index].iter().filter(|plane| plane.is_wall && parts.iter().any(is_thin));
            let away = depth.normals + walls.map(|plane| plane.normal.as_vec2()).sum::<Vec2>();
            findings.corrections.push(Correction {
                away: Vec2::select(away.abs().cmpgt(Vec2::splat(SQUARE)), away, Vec2::ZERO),
                slot: parts[0].slot,
                from: body.was_awake.then_some(body.start),
                by: body.position(1.0) - body.start.as_dvec2(),
                velocity: (motion.velocity != body.planned_velocity).then_some(motion.velocity),
                turn_lost: (1.0 - motion.spins_until).max(0.0) as f32,
                turn: parts[0].turn,
                runway,
            });
        }
        state.touching.finish(findings);
        state.bodies.clear();
        state.overlaps.clear();
        state.planes.clear();
        self.queue.clear();
        self.together.clear();
        self.returns.clear();
    }
}

/// Reports an impact that another has forestalled, if the pair is left touching.
fn tie(state: &mut State, &Event { ref impact, versions, .. }: &Event) {
    let now = event::versions(state, impact);
    if touches::is_tie(state, impact, versions) && state.hit(impact, [0, 1].map(|it| versions[it] != now[it]))
    {
        state.touching.begin(state.bodies, impact.part, impact.other);
    }
}

/// The runway that an impact has sent the only body off on, if that outlasts the step. One look then serves both for
/// the rest of this step and for those that follow.
fn runway_after(state: &State, impact @ &Impact { other, .. }: &Impact) -> Option<Runway> {
    if state.are_together() || !state[0].is_changed || !state.touching.of(0).is_empty() {
        return None;
    }
    let (slot, path, left) = (state.slot(0), state.path(0, impact.time()), 1.0 - impact.time());
    let survey = Survey { slot, path, margins: state.margins(0), is_steady: true, left: Some(other) };
    // Two convex shapes that part along a line never meet again.
    let gap = impact.meeting.normal.as_dvec2().dot(path.by) * left;
    let are_convex = [slot, state.collider(other)].iter().all(|it| it.form.convex().is_some());
    if gap < f64::from(2.0 * survey.clearance()) || !are_convex || state.part(0).spins() {
        return None;
    }
    let (runway, prospect) = survey.run(state.scene.registry, left as f32);
    (prospect == Prospect::Clear).then_some(runway)
}
