//! What a walker makes of what it sees: who goes first, whether it is there, and whether it is getting anywhere.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    choose::{Hazard, Situation, k},
    look::{Eyes, Neighbour, radius},
};
use crate::{
    collision::Standing,
    movement::{Errand, Guide, QuantizedMovement},
};

/// Seconds between two decisions.
pub(super) const PERIOD: f32 = 0.1;

#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mind {
    /// The velocity that it would have alone. Zero while it has nowhere to go.
    pub wish: Vec2,
    /// What it does until its next decision.
    pub guide: Guide,
    /// Whether it has anything to decide. An idle walker has not, until another comes its way.
    pub is_awake: bool,
    /// Seconds since its last decision, and until the next.
    pub since: f32,
    pub until: f32,
    /// The goal of its errand, which it keeps once it is there.
    pub goal: Option<Vec2>,
    pub gives_way_to: Option<Entity>,
    /// The share of its weight that it has while it walks.
    pub weight: f32,
    claim: Claim,
    /// Where it last decided, and how fast it had moved.
    at: Vec2,
    velocity: Vec2,
    /// Seconds since it last changed direction.
    steady: f32,
    /// The ground gained since it last got anywhere, and the seconds.
    gained: f32,
    stalled: f32,
    /// The seconds since it, or any that it waits for, last got anywhere.
    jammed: f32,
}

/// The least goes first. A walker that is in another's way takes on that one's claim, so that a whole file backs out
/// of a corridor.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
struct Claim {
    /// The way that is left.
    left: f32,
    rank: u32,
    /// How many walkers it has been passed on through.
    hops: u32,
}

/// One walker, as it decides.
pub(super) struct Walker<'a> {
    pub own: Standing<'a>,
    pub movement: &'a QuantizedMovement,
    /// With a quarry where it is now.
    pub errand: Option<Errand>,
    pub look_ahead: f32,
}

#[derive(Default)]
pub(super) struct Decision {
    pub mind: Mind,
    pub passes_waypoint: bool,
    /// The idle walkers that are in its way.
    pub asks: SmallVec<[Entity; 4]>,
}

impl Neighbour<'_> {
    /// The velocity that it would have alone.
    fn wish(&self) -> Vec2 {
        self.mind.map_or(self.velocity, |mind| mind.wish)
    }

    /// Whether it stands, and has a right to stand, where a walker wants to be.
    fn holds(&self, own: Standing, goal: Vec2) -> bool {
        let width = self.hull.extent(self.toward);
        let is_its_own = |mind: &Mind| mind.goal.is_some_and(|its| its.distance(goal) < width);
        self.wish() == Vec2::ZERO
            && self.mind.map_or((own.at() + self.offset - goal).length() < width, is_its_own)
    }

    /// How far a walker must step aside to let it pass within some seconds, and which way. `None` if it need not.
    fn lane(&self, offset: Vec2, velocity: Vec2, seconds: f32, padding: f32) -> Option<Vec2> {
        let (way, speed) = Dir2::new_and_length(velocity).ok()?;
        let (ahead, aside) = (way.dot(offset), way.perp_dot(offset));
        let depth = self.hull.extent(way.perp()) + padding - aside.abs();
        (depth > 0.0 && ahead > 0.0 && self.gap < speed * seconds).then(|| way.perp() * depth.copysign(aside))
    }
}

impl Mind {
    /// Whether another walker goes before this one.
    fn yields_to(&self, other: &Self, offset: Vec2) -> bool {
        let (own, theirs) = (self.wish.normalize_or_zero(), other.wish.normalize_or_zero());
        let lead = offset.normalize_or_zero().dot(own + theirs);
        // Of two that go much the same way, the one in front. But a ring may form so, which claims cannot.
        let is_plain = own.dot(theirs) > k(5, -0.3)
            && lead.abs() > k(6, 0.1)
            && self.jammed.min(other.jammed) < k(7, 1.0);
        if is_plain { lead > 0.0 } else { other.claim < self.claim }
    }
}

impl Walker<'_> {
    pub fn decide(&self, eyes: &Eyes, old: &Mind) -> Decision {
        let (at, size, tolerance) = (self.own.at(), radius(self.own), eyes.ground.tolerance());
        let aim = self.errand.map_or(at, |errand| self.movement.detour.corner(0).unwrap_or(errand.goal));
        let is_there = self.errand.is_some_and(|errand| {
            errand.range > 0.0 && at.distance(errand.goal) <= errand.range + tolerance.at(at)
        });
        let alone = if is_there { Vec2::ZERO } else { self.movement.wish(at, aim, tolerance) };
        let wish =
            if self.errand.is_some() { (aim - at).normalize_or_zero() * alone.length() } else { alone };

        let mut mind = Mind {
            wish,
            at,
            since: 0.0,
            until: PERIOD,
            guide: Guide::None,
            gives_way_to: None,
            weight: 1.0,
            ..*old
        };
        mind.goal = self.errand.map(|errand| errand.goal).or(old.goal.filter(|_| wish == Vec2::ZERO));
        mind.claim = Claim { left: self.left(aim), rank: self.own.rank(), hops: 0 };
        if old.since > 0.0 {
            mind.velocity = ((at - old.at) / old.since).clamp_length_max(self.movement.speed());
            mind.gained = (old.gained + (at - old.at).dot(old.wish.normalize_or_zero())).max(-2.0 * size);
            (mind.stalled, mind.steady) = (old.stalled + old.since, old.steady + old.since);
        }
        if mind.gained > 0.5 * size || wish == Vec2::ZERO || old.wish == Vec2::ZERO {
            (mind.gained, mind.stalled) = (0.0, 0.0);
        }

        let sight = self.movement.speed() * self.look_ahead;
        let (mut neighbours, sides) =
            eyes.look(self.own, wish.normalize_or_zero(), sight * k(8, 1.0), k(9, 0.15));
        neighbours.retain(|other| Some(other.body.body()) != self.movement.quarry());
        let (padding, mut decision) = (k(10, 0.15) * size, Decision::default());
        let is_close = |other: &&Neighbour| other.gap < size;
        let is_taken = wish != Vec2::ZERO && self.is_taken(eyes, &neighbours, &mind, old);
        let way_aside = (wish == Vec2::ZERO).then(|| self.way_aside(&neighbours, &mind, padding)).flatten();
        if is_taken || wish == Vec2::ZERO && way_aside.is_none() {
            let stop =
                if self.movement.quarry().is_some() { Guide::Divert(Vec2::ZERO) } else { Guide::Settle };
            (mind.wish, mind.guide, mind.is_awake) =
                (Vec2::ZERO, if is_taken { stop } else { Guide::None }, self.errand.is_some());
            return Decision { mind, ..decision };
        }

        mind.jammed = mind.stalled;
        let (mut hazards, mut is_barred) = (SmallVec::<[Hazard; 10]>::new(), false);
        let own_claim = mind.claim;
        let before = Mind {
            claim: if old.claim.hops > 0 { old.claim } else { own_claim },
            jammed: old.jammed,
            ..mind
        };
        for other in &neighbours {
            let touch = (other.gap < padding
                || !matches!(other.hull, super::choose::Hull::Disc(_))
                    && other
                        .offset
                        .abs()
                        .cmplt(Vec2::new(other.hull.extent(Vec2::X), other.hull.extent(Vec2::Y)) + padding)
                        .all()
                    && other.gap < size)
                .then_some(other.toward);
            let (regard, velocity) = match other.mind {
                None => {
                    if other.velocity != Vec2::ZERO
                        && other.velocity.normalize().dot(other.toward) > -0.9
                        && is_close(&other)
                    {
                        mind.jammed = 0.0;
                    }
                    (k(11, 3.0), other.velocity)
                }
                Some(theirs) if theirs.wish == Vec2::ZERO => {
                    if !self.errand.is_some_and(|errand| other.holds(self.own, errand.goal))
                        && other.lane(other.offset, wish, self.look_ahead, padding).is_some()
                    {
                        decision.asks.push(other.body.body());
                    }
                    (k(12, 0.5), other.velocity)
                }
                Some(theirs) => {
                    let meant =
                        if let Guide::Divert(velocity) = theirs.guide { velocity } else { theirs.wish };
                    let velocity = theirs.velocity.lerp(meant, k(13, 0.5));
                    let is_theirs =
                        theirs.claim.rank != own_claim.rank && theirs.gives_way_to != Some(self.own.body());
                    if wish == Vec2::ZERO || before.yields_to(theirs, other.offset) {
                        if is_close(&other) {
                            mind.jammed = mind.jammed.min(theirs.jammed + old.since);
                            let is_pressed = theirs.pressing().dot(other.toward) < -0.5
                                && theirs.pressing().dot(wish) < 0.0;
                            if is_pressed
                                && is_theirs
                                && theirs.claim.hops < k(14, 32.0) as u32
                                && theirs.claim < mind.claim
                                && theirs.jammed.max(theirs.claim.hops as f32) >= k(15, 0.3)
                            {
                                mind.claim = Claim { hops: theirs.claim.hops + 1, ..theirs.claim };
                            }
                        }
                        if touch.is_some() {
                            mind.weight = mind.weight.min((k(16, 0.5) * theirs.weight).max(k(17, 0.1)));
                        }
                        (k(18, 1.5), velocity)
                    } else {
                        (k(19, 0.5), velocity)
                    }
                }
            };
            let hazard =
                Hazard { offset: other.offset, hull: other.hull.grown(padding), touch, velocity, regard };
            is_barred |= other.wish().dot(wish) <= 0.0
                && regard > 1.0
                && hazard.bump(wish).is_some_and(|bump| bump.0 < self.look_ahead);
            hazards.push(hazard);
        }

        let present = if let Guide::Divert(velocity) = old.guide {
            if velocity == Vec2::ZERO { self.movement.heading() } else { velocity }
        } else if old.wish == Vec2::ZERO {
            Vec2::ZERO
        } else {
            self.movement.heading()
        };
        let is_any = self.movement.directions().as_slice().is_empty();
        let situation = Situation {
            wish: way_aside.map_or(wish, |(way, _)| way),
            present,
            loyalty: if is_any {
                k(20, 0.1)
            } else if mind.steady < k(21, 0.3) {
                k(22, 0.5)
            } else {
                k(23, 0.1)
            },
            impatience: if is_barred { k(24, 0.8) } else { k(25, 0.0) },
            look_ahead: self.look_ahead,
            room: self
                .errand
                .filter(|errand| errand.next.is_none())
                .map_or(f32::INFINITY, |errand| at.distance(errand.goal) - errand.range),
            hazards: &hazards,
            sides: &sides,
        };
        let worst = situation.worst(alone).filter(|worst| worst.1 > k(26, 0.0));
        let is_crowded = neighbours.iter().any(|other| is_close(&other));
        let holds_course = !is_any
            && matches!(old.guide, Guide::Divert(_))
            && mind.steady < k(21, 0.3)
            && present.normalize_or_zero().dot(alone.normalize_or_zero()) < 0.999
            && situation.room > sight;
        mind.guide = match () {
            () if mind.jammed > self.movement.patience() + k(27, 2.5)
                && self.errand.is_some()
                && (is_crowded || worst.is_some()) =>
            {
                Guide::GiveUp
            }
            () if worst.is_some() || way_aside.is_some() || holds_course => {
                Guide::Divert(situation.choose(self.movement.directions()))
            }
            () if is_crowded => Guide::Jostle,
            () => Guide::None,
        };
        let next = if let Guide::Divert(velocity) = mind.guide { velocity } else { alone };
        if next != Vec2::ZERO && next.normalize().dot(present.normalize_or_zero()) < 0.999 {
            mind.steady = 0.0;
        }
        let minded =
            worst.filter(|worst| hazards[worst.0].regard > 1.0).map(|worst| neighbours[worst.0].body.body());
        mind.gives_way_to = way_aside.map(|(_, to)| to).or(minded);
        mind.is_awake = true;

        if mind.guide != Guide::None
            && let Some(Errand { goal, next: Some(next), .. }) = self.errand
        {
            let (distance, near) = (at.distance(goal), k(28, 4.0) * size * (1.0 + mind.stalled));
            let is_past = (goal - at).dot(next - goal) < 0.0 && distance < k(29, 3.0) * near;
            let onward = (next - at).clamp_length_max(distance + k(30, 12.0) * size);
            decision.passes_waypoint =
                distance < size || (distance < near || is_past) && eyes.is_clear(self.own, onward);
        }
        Decision { mind, ..decision }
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
    fn is_taken(&self, eyes: &Eyes, neighbours: &[Neighbour], mind: &Mind, old: &Mind) -> bool {
        let Some(Errand { goal, next: None, .. }) = self.errand else { return false };
        let (size, distance) = (radius(self.own), self.own.at().distance(goal));
        let has_settled = old.wish == Vec2::ZERO && old.goal.is_some_and(|old| old.distance(goal) < size);
        let slack = if has_settled { size } else { k(31, 0.3) * size };
        let is_ahead = |other: &&Neighbour| other.gap < slack && other.offset.dot(goal - self.own.at()) > 0.0;
        let Some(holder) = neighbours.iter().filter(is_ahead).find(|other| other.holds(self.own, goal))
        else {
            return false;
        };
        let room = (eyes.filling(self.own, goal, distance) / k(32, 0.7)).sqrt() + size;
        has_settled || mind.stalled > k(33, 0.4) || holder.mind.is_some() && distance <= room
    }

    /// The velocity at which an idle walker makes room, and for whom.
    fn way_aside(&self, neighbours: &[Neighbour], mind: &Mind, padding: f32) -> Option<(Vec2, Entity)> {
        neighbours.iter().filter(|_| self.errand.is_none()).find_map(|other| {
            let (its_goal, width) =
                (other.mind.and_then(|theirs| theirs.goal), other.hull.extent(other.toward));
            let shares_goal = its_goal.zip(mind.goal).is_some_and(|(a, b)| a.distance(b) < width);
            let stops_short = its_goal.is_some_and(|goal| goal.distance(other.body.at()) < other.gap);
            let aside = other
                .lane(-other.offset, other.wish(), self.look_ahead, padding)
                .filter(|_| !shares_goal && !stops_short)?;
            let velocity = aside.normalize_or_zero()
                * (aside.length() / PERIOD).clamp(0.2 * self.movement.speed(), self.movement.speed());
            Some((velocity, other.body.body()))
        })
    }
}

impl Mind {
    /// The way that it presses: its own, or back if it is making way for another.
    fn pressing(&self) -> Vec2 {
        self.wish.normalize_or_zero() * if self.claim.hops > 0 { -1.0 } else { 1.0 }
    }
}
