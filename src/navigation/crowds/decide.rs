//! What a walker makes of what it sees: whether it is getting anywhere, and what it does next.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    choose::{Hazard, Side, Situation},
    look::{Eyes, Neighbour, radius},
    mind::{Claim, Mind, PERIOD},
};
use crate::{
    collision::Standing,
    movement::{Errand, Guide, QuantizedMovement},
};

/// Directions whose cosine is more than this are the same.
const SAME: f32 = 0.999;
/// The room that it leaves between itself and others, in radii.
const PADDING: f32 = 0.08;
/// It minds a wall that it would reach in this time.
const WALL_SECONDS: f32 = 0.07;
/// The sine of the angle within which it faces a wall squarely.
const SQUARE: f32 = 0.15;
/// The most ground that it must make up before it has got anywhere, in radii.
const MOST_LOST: f32 = 8.0;
/// How much longer than its patience it waits in a crowd of which none gets anywhere.
const HOPE_SECONDS: f32 = 4.0;
/// On a set of directions, a second turn within this time would show as a flicker.
const STEADY_SECONDS: f32 = 0.3;
/// What a turn costs within that time.
const FIRM_LOYALTY: f32 = 0.5;
/// What it costs otherwise.
const LOYALTY: f32 = 0.1;
/// How much rather it goes round than waits, behind one that will not move on.
const IMPATIENCE: f32 = 0.65;
/// How many degrees to the right it bears when it gets nowhere, if it has more than so many radii to go.
const BEARING: f32 = 32.0;
const FAR: f32 = 30.0;
/// It is not held up while it gains ground at this share of its speed, as it does on a set of directions.
const UNHINDERED: f32 = 0.9;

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
        let sight = self.movement.speed() * self.look_ahead;
        let (mut neighbours, sides) = eyes.look(self.own, wish.normalize_or_zero(), sight, WALL_SECONDS);
        neighbours.retain(|other| Some(other.body.body()) != self.movement.quarry());
        if !sides.is_empty() && self.is_cut_off(eyes) {
            let mind = Mind { until: 0.0, gained: 0.0, ..self.take_stock(wish, aim) };
            return Decision { mind, returns_to_waypoint: true, ..default() };
        }
        let along_wall = self.along_wall(eyes, [wish, alone], at.distance(aim), &sides);
        let mut mind = self.take_stock(along_wall.unwrap_or(wish), aim);
        let is_crowded = neighbours.iter().any(|other| other.gap < size);
        if along_wall.is_some() && !is_crowded {
            // Nobody will jostle it into a narrow gap, so it must not walk past that between two looks. If it does
            // though it looks in every step, it slows down.
            mind.until = PERIOD.min(0.5 * size / wish.length());
            if mind.stalled > STEADY_SECONDS {
                mind.wish = mind.wish.clamp_length_max(0.5 * size / self.old.since);
            }
        }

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
        // Only its order takes it round a corner of its route. Held to a course, it would swing about that for ever.
        let nears_corner = !self.movement.detour.corners.is_empty()
            && at.distance(aim) < self.movement.speed() * STEADY_SECONDS;
        let holds_course = matches!(self.old.guide, Guide::Divert(_))
            && self.is_set_in_its_way(mind)
            && present.dot(alone.normalize_or_zero()) < SAME
            && situation.room > sight
            && !nears_corner;
        let is_diverted = worst.is_some() || way_aside.is_some() || along_wall.is_some();
        let is_hopeless = self.errand.is_some() && mind.hopeless > self.movement.patience() + HOPE_SECONDS;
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

    pub fn padding(&self) -> f32 {
        PADDING * radius(self.own)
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
            gained = (gained + gain).max(-MOST_LOST * size);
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
        let is_square = || lean.abs() < SQUARE && is_barred(aside * radius(self.own), way);
        match () {
            () if distance < radius(self.own) || is_square() => None,
            () if is_barred(Vec2::ZERO, way) => Some(aside * wish.length()),
            () => is_barred(Vec2::ZERO, alone.normalize_or_zero()).then_some(wish),
        }
    }

    /// Whether it has turned so lately that another turn would show as a flicker.
    fn is_set_in_its_way(&self, mind: &Mind) -> bool {
        !self.movement.directions().as_slice().is_empty() && mind.steady < STEADY_SECONDS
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
        // Where all that are held up bear the same way, a jam turns like a roundabout and lets them through.
        let is_far = self.errand.is_some()
            && self.old.wish != Vec2::ZERO
            && self.own.at().distance(self.movement.aim()) > FAR * radius(self.own);
        let lost = (1.0 - mind.velocity.dot(wish) / (UNHINDERED * wish.length_squared())).clamp(0.0, 1.0);
        Situation {
            wish: if is_far { Rot2::degrees(-BEARING * lost) * wish } else { wish },
            present,
            loyalty: if self.is_set_in_its_way(mind) { FIRM_LOYALTY } else { LOYALTY },
            impatience: if neighbours.iter().zip(hazards).any(bars) { IMPATIENCE } else { 0.0 },
            look_ahead: self.look_ahead,
            room: last_stop
                .map_or(f32::INFINITY, |errand| self.own.at().distance(errand.goal) - errand.range),
            hazards,
            sides,
        }
    }

    /// The length of the rest of its way. One that is steered has none, and so goes first.
    fn left(&self, aim: Vec2) -> f32 {
        let Some(errand) = self.errand else { return 0.0 };
        let waypoints = self.movement.waypoints().take(8);
        let (_, beyond) =
            waypoints.fold((errand.goal, 0.0), |(from, sum), to| (to.0, sum + from.distance(to.0)));
        self.own.at().distance(aim) + self.movement.detour.rest(errand.goal) + beyond
    }
}
