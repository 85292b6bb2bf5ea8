//! What a walker remembers between decisions and shows to the others, and who of two goes first.

use bevy::prelude::*;

use crate::movement::Guide;

/// Seconds between two decisions.
pub(super) const PERIOD: f32 = 0.1;
/// Two wishes whose cosine is more than this go much the same way.
const SAME_WAY: f32 = -0.3;
/// How plainly one of those two must be in front, as a sum of two cosines.
const CLEAR_LEAD: f32 = 0.1;
/// Two that have both been jammed for this long may be in a ring.
const RING_SECONDS: f32 = 1.0;
/// One that has been jammed for this long passes its claim on.
const URGENT_SECONDS: f32 = 0.3;
/// The longest file that backs out for one claim.
const MOST_HOPS: u32 = 32;
/// How much a forecast goes by what a walker means to do, and not by what it did.
const TRUST: f32 = 0.8;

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
    pub claim: Claim,
    /// Where it last decided, and how fast it had moved.
    pub at: Vec2,
    pub velocity: Vec2,
    /// Seconds since it last changed direction.
    pub steady: f32,
    /// The ground gained since it last got anywhere, and the seconds.
    pub gained: f32,
    pub stalled: f32,
    /// The seconds since it, or any that it waits for, last got anywhere.
    pub jammed: f32,
    /// The seconds since any of its whole crowd did, as far as the news has spread.
    pub hopeless: f32,
}

/// The least goes first. A walker that is in another's way takes on that one's claim, so that a whole file backs out
/// of a corridor.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Claim {
    /// The way that is left.
    pub left: f32,
    pub rank: u32,
    /// How many walkers it has been passed on through.
    pub hops: u32,
}

impl Mind {
    /// Whether another walker goes before this one.
    pub fn yields_to(&self, other: &Self, offset: Vec2) -> bool {
        let (own, theirs) = (self.wish.normalize_or_zero(), other.wish.normalize_or_zero());
        let lead = offset.normalize_or_zero().dot(own + theirs);
        // Of two that go much the same way, the one in front. But a ring may form so, which claims cannot.
        let is_plain = own.dot(theirs) > SAME_WAY
            && lead.abs() > CLEAR_LEAD
            && self.jammed.min(other.jammed) < RING_SECONDS;
        if is_plain { lead > 0.0 } else { other.claim < self.claim }
    }

    /// The claim that this one passes on to a walker that it has been pressing back for a while.
    pub fn claim_on(&self, other: &Self, toward_other: Vec2) -> Option<Claim> {
        let presses = self.wish.normalize_or_zero() * if self.claim.hops > 0 { -1.0 } else { 1.0 };
        let is_pressed = presses.dot(toward_other) > 0.5 && presses.dot(other.wish) < 0.0;
        let is_urgent = self.claim.hops > 0 || self.jammed >= URGENT_SECONDS;
        (is_pressed && is_urgent && self.claim.hops < MOST_HOPS && self.claim < other.claim)
            .then_some(Claim { hops: self.claim.hops + 1, ..self.claim })
    }

    /// The velocity that others should expect of it.
    pub fn forecast(&self) -> Vec2 {
        let meant = if let Guide::Divert(velocity) = self.guide { velocity } else { self.wish };
        self.velocity.lerp(meant, TRUST)
    }
}
