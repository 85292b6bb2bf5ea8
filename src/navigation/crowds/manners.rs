//! How much a walker minds each of its neighbours, and how it makes room while it is idle.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    choose::Hazard,
    decide::{Decision, Walker},
    look::{Neighbour, radius},
    mind::{Mind, PERIOD},
};

/// What a bump counts for, into one that holds its destination.
const HOLDER: f32 = 0.15;
/// Into one that gives no way.
const STRANGER: f32 = 3.0;
/// Into an idle one, which will step aside.
const IDLER: f32 = 0.5;
/// Into one that goes first.
const BETTER: f32 = 0.8;
/// Into one that goes second.
const LESSER: f32 = 0.6;
/// What the slightest bump counts for, beside one at full speed, until they touch.
const GRAZE: f32 = 0.25;
/// A jam is urgent by each second that it lasts past this.
const CALM_SECONDS: f32 = 0.2;
/// How fast urgency has one that goes first stop minding bumps.
const PRESSING: f32 = 2.0;
/// How fast it has one that goes second stop pressing at all.
const HOLDING_BACK: f32 = 2.0;
/// One that yields to another that it touches has this share of that one's weight.
const YIELDING: f32 = 0.5;
/// It has no less than this share of its own.
const LEAST_WEIGHT: f32 = 0.1;

impl Walker<'_> {
    /// How each neighbour bears on its choice. Those that it waits for also bear on its claim and its weight.
    pub fn hazards(&self, neighbours: &[Neighbour], decision: &mut Decision) -> SmallVec<[Hazard; 10]> {
        let (old, size, padding, mind) = (self.old, radius(self.own), self.padding(), &mut decision.mind);
        let before = Mind { claim: if old.claim.hops > 0 { old.claim } else { mind.claim }, ..*mind };
        // The longer that nothing moves, the harder one presses that goes first, and the more another holds back.
        let urgency = (mind.jammed - CALM_SECONDS).max(0.0);
        let manners = (1.0 + PRESSING * urgency).recip();
        let hazard = |other: &Neighbour| {
            let (touch, is_close) = (other.touch(padding, size), other.gap < size);
            let (regard, goes_first, velocity) = match other.mind {
                _ if self.errand.is_some_and(|errand| other.holds(self.own, errand.goal)) => {
                    (HOLDER, false, other.velocity)
                }
                None => {
                    if is_close && other.velocity.normalize_or(-other.toward).dot(other.toward) > -0.9 {
                        (mind.jammed, mind.hopeless) = (0.0, 0.0);
                    }
                    (STRANGER, true, other.velocity)
                }
                Some(theirs) if theirs.wish == Vec2::ZERO => {
                    let is_in_the_way =
                        other.lane(other.offset, mind.wish, self.look_ahead, padding).is_some();
                    decision.asks.extend(is_in_the_way.then_some(other.body.body()));
                    (IDLER * manners, false, other.velocity)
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
                        mind.weight = mind.weight.min((YIELDING * theirs.weight).max(LEAST_WEIGHT));
                    }
                    (if yields { BETTER } else { LESSER * manners }, yields, theirs.forecast())
                }
            };
            let least = match touch {
                None => GRAZE,
                Some(_) if goes_first => HOLDING_BACK * urgency,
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

    /// The velocity at which an idle walker makes room, and for whom.
    pub fn way_aside(&self, neighbours: &[Neighbour], mind: &Mind) -> Option<(Vec2, Entity)> {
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
