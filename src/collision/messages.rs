//! What a step reports. Each is a message, and an entity event that does not bubble.

use bevy::prelude::*;

use crate::step::space::WorldPos;

/// Two colliders began to touch. Each gets one, seen from its own side, and a step's hits come in time order.
///
/// Leaning on a wall is one `Hit`, not one a step. Every `Hit` is followed by one [`Parted`].
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct Hit {
    /// The collider that this is reported to.
    pub entity: Entity,
    /// The collider that it hit.
    pub other: Entity,
    /// The body of `entity`: the nearest of itself and its ancestors with a `Velocity`, or else itself.
    pub body: Entity,
    /// The body of `other`.
    pub other_body: Entity,
    /// The share of the step that had passed, in `0..=1`.
    pub time: f32,
    /// Where they touched.
    pub point: WorldPos,
    /// Points from `other` at `entity`.
    pub normal: Dir2,
    /// The velocity of `entity` relative to `other` before the response, in world units a second.
    pub relative_velocity: Vec2,
    /// Whether this hit used up the hit limit of `entity`.
    pub is_last: bool,
}

impl Hit {
    /// The same hit, seen from the other side.
    pub(super) fn mirrored(self, is_last: bool) -> Self {
        let Self { entity, other, body, other_body, normal, relative_velocity, .. } = self;
        let (normal, relative_velocity) = (-normal, -relative_velocity);
        Self {
            entity: other,
            other: entity,
            body: other_body,
            other_body: body,
            normal,
            relative_velocity,
            is_last,
            ..self
        }
    }
}

/// Two colliders stopped touching: they bounced, a gap of twice the tolerance opened, or one of them went.
///
/// Each gets one, even one that has been despawned.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct Parted {
    /// The collider that this is reported to.
    pub entity: Entity,
    /// The collider that it touched.
    pub other: Entity,
    /// The share of the step that had passed, in `0..=1`.
    pub time: f32,
}

/// A body that was being shoved had nowhere to go. It gets one, however long the squeeze lasts.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct Crushed {
    /// The body that is pinned.
    pub entity: Entity,
    /// The collider that presses on it: the pusher, or a mover that the pusher shoves.
    pub by: Entity,
    /// The share of the step that had passed, in `0..=1`.
    pub time: f32,
}
