//! When a walker in a crowd is near enough to a waypoint, or to its destination.

use bevy::prelude::*;

use super::{
    decide::Walker,
    look::{Eyes, Neighbour, radius},
    mind::Mind,
};
use crate::movement::Errand;

/// A waypoint may be passed from this many radii away, and as many more for each second stalled.
const NEAR_WAYPOINT: f32 = 4.0;
/// From this many times as far, by one that is beyond it.
const PAST_WAYPOINT: f32 = 3.0;
/// How many radii past it the way on must be clear.
const CLEAR_ONWARD: f32 = 12.0;
/// One that is no more radii than this from its last waypoint does not return to it.
const ASTRAY: f32 = 3.0;
/// It settles within this many radii of one that holds its destination.
const BESIDE: f32 = 0.3;
/// The first of a group settles within this many radii of that.
const ON_THE_SPOT: f32 = 1.5;
/// The share of the ground that a compact group covers.
const PACKING: f32 = 0.7;
/// One that has got nowhere for this long settles for less.
const STALL_SECONDS: f32 = 0.4;
/// How long it tries for a better place, for each width of the group by which it is too far out.
const TRYING_SECONDS: f32 = 8.0;
/// The longest that it tries.
const MOST_TRYING_SECONDS: f32 = 3.0;

impl Walker<'_> {
    /// Whether it has been jostled behind a wall that the way from its last waypoint is clear of.
    pub fn is_cut_off(&self, eyes: &Eyes) -> bool {
        let Some(Errand { goal, previous: Some(previous), .. }) = self.errand else { return false };
        let (at, size) = (self.own.at(), radius(self.own));
        self.movement.detour.goal.is_none()
            && at.distance(previous) > ASTRAY * size
            && at.distance(goal) > at.distance(previous)
            && !eyes.is_clear(self.own, Vec2::ZERO, (goal - at).clamp_length_max(size))
            && eyes.is_clear(self.own, previous - at, goal - previous)
    }

    /// Whether it is near enough to a waypoint short of the last, with a clear way on.
    pub fn passes_waypoint(&self, eyes: &Eyes, stalled: f32) -> bool {
        let Some(Errand { goal, next: Some(next), .. }) = self.errand else { return false };
        let (at, size) = (self.own.at(), radius(self.own));
        let (distance, near) = (at.distance(goal), NEAR_WAYPOINT * size * (1.0 + stalled));
        let is_past = (goal - at).dot(next - goal) < 0.0 && distance < PAST_WAYPOINT * near;
        let onward = (next - at).clamp_length_max(distance + CLEAR_ONWARD * size);
        distance < size || (distance < near || is_past) && eyes.is_clear(self.own, Vec2::ZERO, onward)
    }

    /// Whether others stand at its destination, and it is as near as it will get.
    pub fn is_taken(&self, eyes: &Eyes, neighbours: &[Neighbour], mind: &Mind) -> bool {
        let Some(Errand { goal, next: None, .. }) = self.errand else { return false };
        let (old, size, distance) = (self.old, radius(self.own), self.own.at().distance(goal));
        let has_settled = old.wish == Vec2::ZERO && old.goal.is_some_and(|old| old.distance(goal) < size);
        let is_stalled = mind.stalled > STALL_SECONDS;
        let slack = if has_settled || is_stalled { size } else { BESIDE * size };
        let is_ahead = |other: &&Neighbour| other.gap < slack && other.offset.dot(goal - self.own.at()) > 0.0;
        let Some(holder) = neighbours.iter().filter(is_ahead).find(|other| other.holds(self.own, goal))
        else {
            // Somebody must be the first, though the others jostle it off the very spot.
            let jostles = |other: &Neighbour| other.gap < self.padding() && other.shares(Some(goal));
            return distance < ON_THE_SPOT * size && neighbours.iter().any(jostles);
        };
        if has_settled || holder.mind.is_none() {
            return has_settled || is_stalled;
        }
        // The farther out it is than the group need reach, the longer it tries for a better place.
        let excess = distance / ((eyes.filling(self.own, goal, distance) / PACKING).sqrt() + size) - 1.0;
        excess <= 0.0 || is_stalled && mind.stalled > (TRYING_SECONDS * excess).min(MOST_TRYING_SECONDS)
    }
}
