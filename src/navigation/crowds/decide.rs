//! What a walker makes of what it sees: whom it minds, whether it is there, and whether it is getting anywhere.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    choose::{Hazard, Side, Situation, k},
    look::{Eyes, Neighbour, radius},
    mind::{Claim, Mind, PERIOD},
};
use crate::{
    collision::Standing,
    movement::{Errand, Guide, QuantizedMovement},
};

/// Directions whose cosine is more than this are the same.
const SAME: f32 = 0.999;

/// One walker, as it decides.
pub(super) struct Walker<'a> {
    pub own: Standing<'a>,
    pub movement: &'a QuantizedMovement,
    /// With a quarry where it is now.
    pub errand: Option<Errand>,
    pub look_ahead: f32,
    /// As its last decision left it.
    pub old: &'a Mind,
}

#[derive(Default)]
pub(super) struct Decision {
    pub mind: Mind,
    pub passes_waypoint: bool,
    pub returns_to_waypoint: bool,
    /// The idle walkers that are in its way.
    pub asks: SmallVec<[Entity; 4]>,
}

impl Walker<'_> {
    pub fn decide(&self, eyes: &Eyes) -> Decision {
        let (at, size, tolerance) = (self.own.at(), radius(self.own), eyes.ground.tolerance());
        let aim = self.errand.map_or(at, |errand| self.movement.detour.corner(0).unwrap_or(errand.goal));
        let is_there = self.errand.is_some_and(|errand| {
            errand.range > 0.0 && at.distance(errand.goal) <= errand.range + tolerance.at(at)
        });
        let alone = if is_there { Vec2::ZERO } else { self.movement.wish(at, aim, tolerance) };
        let wish =
            if self.errand.is_some() { (aim - at).normalize_or_zero() * alone.length() } else { alone };
        let sight = self.movement.speed() * self.look_ahead * k(8, 1.0);
        let (mut neighbours, sides) = eyes.look(self.own, wish.normalize_or_zero(), sight, k(9, 0.07));
        neighbours.retain(|other| Some(other.body.body()) != self.movement.quarry());
        if !sides.is_empty() && self.is_cut_off(eyes) {
            let mind = Mind { until: 0.0, gained: 0.0, ..self.take_stock(wish, aim) };
            return Decision { mind, returns_to_waypoint: true, ..default() };
        }
        let along_wall = self.along_wall(eyes, [wish, alone], at.distance(aim), &sides);
        let mut mind = self.take_stock(along_wall.unwrap_or(wish), aim);

        let is_taken = wish != Vec2::ZERO && self.is_taken(eyes, &neighbours, &mind);
        let way_aside = (wish == Vec2::ZERO).then(|| self.way_aside(&neighbours, &mind)).flatten();
        if is_taken || wish == Vec2::ZERO && way_aside.is_none() {
            mind.guide = match is_taken {
                true if self.movement.quarry().is_some() => Guide::Divert(Vec2::ZERO),
                true => Guide::Settle,
                false => Guide::None,
            };
            return Decision {
                mind: Mind { wish: Vec2::ZERO, is_awake: self.errand.is_some(), ..mind },
                ..default()
            };
        }

        let mut decision = Decision { mind, ..default() };
        let hazards = self.hazards(&neighbours, &mut decision);
        let mind = &mut decision.mind;
        let situation =
            self.situation(mind, way_aside.map_or(mind.wish, |it| it.0), &neighbours, &hazards, &sides);
        let (worst, present) = (situation.worst(alone), situation.present.normalize_or_zero());
        let is_crowded = neighbours.iter().any(|other| other.gap < size);
        let holds_course = matches!(self.old.guide, Guide::Divert(_))
            && self.is_set_in_its_way(mind)
            && present.dot(alone.normalize_or_zero()) < SAME
            && situation.room > sight;
        let is_diverted = worst.is_some() || way_aside.is_some() || along_wall.is_some();
        let is_hopeless = self.errand.is_some() && mind.hopeless > self.movement.patience() + k(27, 4.0);
        mind.guide = match () {
            () if is_hopeless && (is_crowded || is_diverted) => Guide::GiveUp,
            () if is_diverted || holds_course => Guide::Divert(situation.choose(self.movement.directions())),
            () if is_crowded => Guide::Jostle,
            () => Guide::None,
        };
        let next = if let Guide::Divert(velocity) = mind.guide { velocity } else { alone };
        if next != Vec2::ZERO && next.normalize().dot(present) < SAME {
            mind.steady = 0.0;
        }
        let minded = worst.filter(|&worst| hazards[worst].goes_first || !is_crowded);
        mind.gives_way_to = way_aside.map(|(_, to)| to).or(minded.map(|it| neighbours[it].body.body()));
        decision.passes_waypoint = mind.guide != Guide::None && self.passes_waypoint(eyes, mind.stalled);
        decision
    }

    /// The room that it leaves between itself and others.
    fn padding(&self) -> f32 {
        k(10, 0.08) * radius(self.own)
    }

    /// Its mind with this wish, brought up to date with how it has fared, and with nothing yet decided.
    fn take_stock(&self, wish: Vec2, aim: Vec2) -> Mind {
        let (old, at, size) = (self.old, self.own.at(), radius(self.own));
        let (mut gained, mut stalled, mut velocity) = (old.gained, old.stalled + old.since, old.velocity);
        if old.since > 0.0 {
            let gain = match self.errand {
                Some(_) => old.at.distance(aim) - at.distance(aim),
                None => (at - old.at).dot(old.wish.normalize_or_zero()),
            };
            gained = (gained + gain).max(-k(37, 8.0) * size);
            velocity = ((at - old.at) / old.since).clamp_length_max(self.movement.speed());
        }
        let goal = self.errand.map(|errand| errand.goal).or(old.goal.filter(|_| wish == Vec2::ZERO));
        if gained > 0.5 * size || wish == Vec2::ZERO || old.wish == Vec2::ZERO {
            (gained, stalled) = (0.0, 0.0);
        }
        let is_moving_on = velocity.dot(wish) > 0.5 * wish.length_squared();
        Mind {
            wish,
            guide: Guide::None,
            is_awake: true,
            since: 0.0,
            until: PERIOD,
            goal,
            gives_way_to: None,
            weight: 1.0,
            claim: Claim { left: self.left(aim), rank: self.own.rank(), hops: 0 },
            at,
            velocity,
            steady: old.steady + old.since,
            gained,
            stalled,
            jammed: if is_moving_on { 0.0 } else { stalled.min(old.jammed + old.since) },
            hopeless: stalled.min(old.hopeless + old.since),
        }
    }

    /// The wish of one that has been jostled behind a wall, which is to get along that at full speed.
    fn along_wall(
        &self,
        eyes: &Eyes,
        [wish, alone]: [Vec2; 2],
        distance: f32,
        sides: &[Side],
    ) -> Option<Vec2> {
        let (side, way) = (sides.first().filter(|_| self.errand.is_some())?, wish.try_normalize()?);
        let (along, reach) = (side.normal.perp(), distance.min(0.5 * radius(self.own)));
        let is_barred =
            |from: Vec2, way: Vec2| side.normal.dot(way) < 0.0 && !eyes.is_clear(self.own, from, way * reach);
        let (lean, aside) = (along.dot(way), along * along.dot(way).signum());
        // A corner is gone round, but a wall that it faces squarely is left to block it.
        let is_square = || lean.abs() < k(38, 0.15) && is_barred(aside * radius(self.own), way);
        match () {
            () if distance < radius(self.own) || is_square() => None,
            () if is_barred(Vec2::ZERO, way) => Some(aside * wish.length()),
            () => is_barred(Vec2::ZERO, alone.normalize_or_zero()).then_some(wish),
        }
    }

    /// How each neighbour bears on its choice. Those that it waits for also bear on its claim and its weight.
    fn hazards(&self, neighbours: &[Neighbour], decision: &mut Decision) -> SmallVec<[Hazard; 10]> {
        let (old, size, padding, mind) = (self.old, radius(self.own), self.padding(), &mut decision.mind);
        let before = Mind { claim: if old.claim.hops > 0 { old.claim } else { mind.claim }, ..*mind };
        // The longer that nothing moves, the harder one presses that goes first, and the more another holds back.
        let urgency = (mind.jammed - k(40, 0.2)).max(0.0);
        let (manners, deference) = ((1.0 + k(39, 2.0) * urgency).recip(), 1.0 + k(41, 0.0) * urgency);
        let hazard = |other: &Neighbour| {
            let (touch, is_close) = (other.touch(padding, size), other.gap < size);
            let (regard, goes_first, velocity) = match other.mind {
                _ if self.errand.is_some_and(|errand| other.holds(self.own, errand.goal)) => {
                    (k(36, 0.15), false, other.velocity)
                }
                None => {
                    if is_close && other.velocity.normalize_or(-other.toward).dot(other.toward) > -0.9 {
                        (mind.jammed, mind.hopeless) = (0.0, 0.0);
                    }
                    (k(11, 3.0), true, other.velocity)
                }
                Some(theirs) if theirs.wish == Vec2::ZERO => {
                    let is_in_the_way =
                        other.lane(other.offset, mind.wish, self.look_ahead, padding).is_some();
                    decision.asks.extend(is_in_the_way.then_some(other.body.body()));
                    (k(12, 0.5) * manners, false, other.velocity)
                }
                Some(theirs) => {
                    mind.hopeless = mind.hopeless.min(theirs.hopeless + theirs.since.max(0.5 * old.since));
                    let yields = mind.wish == Vec2::ZERO || before.yields_to(theirs, other.offset);
                    if yields && is_close {
                        mind.jammed = mind.jammed.min(theirs.jammed + old.since);
                        let is_its_own = theirs.claim.rank == self.own.rank()
                            || theirs.gives_way_to == Some(self.own.body());
                        mind.claim = theirs
                            .claim_on(mind, -other.toward)
                            .filter(|_| !is_its_own)
                            .unwrap_or(mind.claim);
                    }
                    if yields && touch.is_some() {
                        mind.weight = mind.weight.min((k(16, 0.5) * theirs.weight).max(k(17, 0.1)));
                    }
                    (
                        if yields { k(18, 0.8) * deference } else { k(19, 0.6) * manners },
                        yields,
                        theirs.forecast(),
                    )
                }
            };
            let least = match touch {
                None => k(0, 0.25),
                Some(_) if goes_first => k(43, 2.0) * urgency,
                Some(_) => 0.0,
            };
            Hazard {
                offset: other.offset,
                hull: other.hull.grown(padding),
                touch,
                velocity,
                regard,
                least,
                goes_first,
            }
        };
        neighbours.iter().map(hazard).collect()
    }

    /// Whether it has turned so lately that another turn would show as a flicker.
    fn is_set_in_its_way(&self, mind: &Mind) -> bool {
        !self.movement.directions().as_slice().is_empty() && mind.steady < k(21, 0.3)
    }

    fn situation<'a>(
        &self,
        mind: &Mind,
        wish: Vec2,
        neighbours: &[Neighbour],
        hazards: &'a [Hazard],
        sides: &'a [Side],
    ) -> Situation<'a> {
        let present = match self.old.guide {
            Guide::Divert(velocity) if velocity != Vec2::ZERO => velocity,
            Guide::None if self.old.wish == Vec2::ZERO => Vec2::ZERO,
            _ => self.movement.heading(),
        };
        // Waiting is no use behind one that stands, or that is coming the other way.
        let bars = |(other, hazard): (&Neighbour, &Hazard)| {
            other.wish().dot(mind.wish) <= 0.0
                && hazard.goes_first
                && !other.shares(mind.goal)
                && hazard.bump(mind.wish).is_some_and(|bump| bump.0 < self.look_ahead)
        };
        let last_stop = self.errand.filter(|errand| errand.next.is_none());
        Situation {
            wish,
            present,
            loyalty: if self.is_set_in_its_way(mind) { k(22, 0.5) } else { k(23, 0.1) },
            impatience: if neighbours.iter().zip(hazards).any(bars) { k(24, 0.65) } else { k(25, 0.0) },
            look_ahead: self.look_ahead,
            room: last_stop
                .map_or(f32::INFINITY, |errand| self.own.at().distance(errand.goal) - errand.range),
            hazards,
            sides,
        }
    }

    /// Whether it has been jostled behind a wall that the way from its last waypoint is clear of.
    fn is_cut_off(&self, eyes: &Eyes) -> bool {
        let Some(Errand { goal, previous: Some(previous), .. }) = self.errand else { return false };
        let (at, size) = (self.own.at(), radius(self.own));
        self.movement.detour.goal.is_none()
            && at.distance(previous) > k(44, 3.0) * size
            && at.distance(goal) > at.distance(previous)
            && !eyes.is_clear(self.own, Vec2::ZERO, (goal - at).clamp_length_max(size))
            && eyes.is_clear(self.own, previous - at, goal - previous)
    }

    /// Whether it is near enough to a waypoint short of the last, with a clear way on.
    fn passes_waypoint(&self, eyes: &Eyes, stalled: f32) -> bool {
        let Some(Errand { goal, next: Some(next), .. }) = self.errand else { return false };
        let (at, size) = (self.own.at(), radius(self.own));
        let (distance, near) = (at.distance(goal), k(28, 4.0) * size * (1.0 + stalled));
        let is_past = (goal - at).dot(next - goal) < 0.0 && distance < k(29, 3.0) * near;
        let onward = (next - at).clamp_length_max(distance + k(30, 12.0) * size);
        distance < size || (distance < near || is_past) && eyes.is_clear(self.own, Vec2::ZERO, onward)
    }

    /// The length of the rest of its way. One that is steered has none, and so goes first.
    fn left(&self, aim: Vec2) -> f32 {
        let Some(errand) = self.errand else { return 0.0 };
        let waypoints = self.movement.waypoints().take(8);
        let (_, beyond) =
            waypoints.fold((errand.goal, 0.0), |(from, sum), to| (to.0, sum + from.distance(to.0)));
        self.own.at().distance(aim) + self.movement.detour.rest(errand.goal) + beyond
    }

    /// Whether others stand at its destination, and it is as near as it will get.
    fn is_taken(&self, eyes: &Eyes, neighbours: &[Neighbour], mind: &Mind) -> bool {
        let Some(Errand { goal, next: None, .. }) = self.errand else { return false };
        let (old, size, distance) = (self.old, radius(self.own), self.own.at().distance(goal));
        let has_settled = old.wish == Vec2::ZERO && old.goal.is_some_and(|old| old.distance(goal) < size);
        let is_stalled = mind.stalled > k(33, 0.4);
        let slack = if has_settled || is_stalled { size } else { k(31, 0.3) * size };
        let is_ahead = |other: &&Neighbour| other.gap < slack && other.offset.dot(goal - self.own.at()) > 0.0;
        let Some(holder) = neighbours.iter().filter(is_ahead).find(|other| other.holds(self.own, goal))
        else {
            // Somebody must be the first, though the others jostle it off the very spot.
            let jostles = |other: &Neighbour| other.gap < self.padding() && other.shares(Some(goal));
            return distance < k(42, 1.5) * size && neighbours.iter().any(jostles);
        };
        let room = || (eyes.filling(self.own, goal, distance) / k(32, 0.7)).sqrt() + size;
        has_settled || is_stalled || holder.mind.is_some() && distance <= room()
    }

    /// The velocity at which an idle walker makes room, and for whom.
    fn way_aside(&self, neighbours: &[Neighbour], mind: &Mind) -> Option<(Vec2, Entity)> {
        neighbours.iter().filter(|other| self.errand.is_none() && !other.shares(mind.goal)).find_map(
            |other| {
                let (its_goal, speed) = (other.mind.and_then(|theirs| theirs.goal), self.movement.speed());
                let stops_short = its_goal.is_some_and(|goal| goal.distance(other.body.at()) < other.gap);
                let aside = other.lane(-other.offset, other.wish(), self.look_ahead, self.padding());
                let (way, length) = Dir2::new_and_length(aside.filter(|_| !stops_short)?).ok()?;
                Some((way * (length / PERIOD).clamp(0.2 * speed, speed), other.body.body()))
            },
        )
    }
}
