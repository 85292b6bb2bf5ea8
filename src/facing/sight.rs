//! Finding where each kind of target is.

use bevy::prelude::*;

use super::{Aim, aim::FacerItem, readout::Memory, turn::Sighting};
use crate::step::{hierarchy::Space, warnings::Warnings};

/// Where an entity is in the world, and the sum of its own and its ancestors' velocities if any has one.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub entity: Entity,
    pub position: Vec2,
    pub velocity: Option<Vec2>,
}

/// What every entity can see in one step.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub seconds: f32,
    pub cursor: Option<Vec2>,
    pub trail: Option<Vec2>,
    pub teleported: &'a (dyn Fn(Entity) -> bool + Sync),
    pub warnings: &'a Warnings<'a>,
}

impl View<'_> {
    /// `watched` is the target if that is an entity, and otherwise the entity itself.
    #[inline(always)]
    pub(super) fn sight(
        &self,
        facer: &mut FacerItem,
        space: impl Space,
        watched: Option<Seen>,
    ) -> Option<Sighting> {
        let origin = space.point_to_world(facer.transform.translation.xy());
        let place = |offset| Sighting::Place { offset, velocity: Vec2::ZERO };
        let memory = &mut facer.facing.bypass_change_detection().memory;
        let last = core::mem::take(memory);
        let mut observe = |seen: Seen| {
            *memory = Memory::Position(seen.entity, seen.position);
            let Memory::Position(entity, from) = last else { return None };
            let is_sound = entity == seen.entity && self.seconds > 0.0 && !(self.teleported)(entity);
            is_sound.then(|| (seen.position - from) / self.seconds)
        };
        let mut velocity_of = |seen: Seen| seen.velocity.or_else(|| observe(seen)).unwrap_or_default();
        match facer.face.target() {
            Aim::Nothing => None,
            Aim::Point(point) if point.0.is_finite() => Some(place(point.0 - origin)),
            Aim::Direction(direction) if direction.is_finite() => Some(Sighting::Direction(direction)),
            Aim::Point(_) | Aim::Direction(_) => {
                self.warnings.once(facer.entity, "has a target that is not finite: it keeps its facing");
                None
            }
            Aim::Travel => Some(Sighting::Direction(velocity_of(watched?))),
            Aim::Entity(_)
                if facer.face.lead().is_some()
                    && let Some(seen @ Seen { velocity: Some(tried), .. }) = watched =>
            {
                // It is seen before collision has taken back what it only tries.
                let velocity = observe(seen).filter(|&made| is_held_back(tried, made)).unwrap_or(tried);
                Some(Sighting::Place {
                    offset: seen.position - origin - (tried - velocity) * self.seconds,
                    velocity,
                })
            }
            Aim::Entity(_) => watched
                .map(|seen| Sighting::Place { offset: seen.position - origin, velocity: velocity_of(seen) }),
            Aim::Cursor => {
                let drawn = facer.drawn.translation().xy();
                *memory = self.trail.map_or(Memory::Nothing, |trail| last.view(drawn, trail));
                // The view has yet to catch up with this step's move. Aiming from the new place would lag by that
                // move, and shake as the frame time varies.
                let is_followed = matches!(memory, Memory::View { follows: true, .. });
                Some(place(self.cursor? - if is_followed { drawn } else { origin }))
            }
        }
    }
}

/// Whether a velocity is what is left of another against an obstacle, and not the same, a bounce or a jump.
fn is_held_back(tried: Vec2, made: Vec2) -> bool {
    const NOISE: f32 = 0.05;
    let half = 0.5 * tried;
    made.distance(tried) > NOISE * tried.length() && made.distance(half) <= (1.0 + NOISE) * half.length()
}

impl Memory {
    /// The view follows an entity if it last moved, after the step, about as the entity did.
    fn view(self, drawn: Vec2, trail: Vec2) -> Self {
        let follows = match self {
            Self::View { drawn: was_drawn, trail: old_trail, follows } => {
                let (moved, view_moved) = (drawn - was_drawn, trail - old_trail);
                let is_at_rest = moved == Vec2::ZERO && view_moved == Vec2::ZERO;
                if is_at_rest { follows } else { view_moved.distance(moved) < moved.length() / 2.0 }
            }
            _ => false,
        };
        Self::View { drawn, trail, follows }
    }
}
