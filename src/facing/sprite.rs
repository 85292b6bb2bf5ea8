//! Showing a facing by an atlas frame or a flip, for art that is not rotated.

use bevy::prelude::*;

use super::{FaceTarget, Facing, Upright};
use crate::{
    geometry::{Directions, HYSTERESIS, direction_of},
    step::{
        hierarchy::{Hierarchy, Space},
        pose,
        warnings::Warnings,
    },
};

/// Shows an entity's [`Facing`] in its `Sprite`, and leaves its `Transform` alone.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Upright, Facing)]
pub struct FacingSprite {
    directions: Option<Directions>,
    frames: Vec<usize>,
    offset: usize,
    flips: bool,
    /// The index of the direction on show.
    shown: Option<u16>,
    has_chosen_side: bool,
}

impl Default for FacingSprite {
    /// Flips the sprite.
    fn default() -> Self {
        Self::flip()
    }
}

impl FacingSprite {
    /// Shows the atlas frame that has the index of the nearest of these directions.
    pub fn atlas(directions: Directions) -> Self {
        Self { directions: Some(directions), flips: false, ..Self::flip() }
    }

    /// Flips the sprite left and right. The art looks right, unless [`FaceTarget::with_art_facing`] says left.
    pub fn flip() -> Self {
        Self {
            directions: None,
            frames: Vec::new(),
            offset: 0,
            flips: true,
            shown: None,
            has_chosen_side: false,
        }
    }

    /// The atlas frame for each direction, by its index, for a sheet in another order.
    #[must_use]
    pub fn with_frames(mut self, frames: impl IntoIterator<Item = usize>) -> Self {
        self.set_frames(frames);
        self
    }

    /// Also flips the sprite, for a sheet that has one side only. List its frames for both sides.
    #[must_use]
    pub fn with_flip(mut self) -> Self {
        self.set_flips(true);
        self
    }

    /// The directions that have frames. `None` if it only flips.
    pub fn directions(&self) -> Option<&Directions> {
        self.directions.as_ref()
    }

    /// See [`directions`](Self::directions).
    pub fn set_directions(&mut self, directions: Option<Directions>) {
        self.directions = directions;
    }

    /// See [`with_frames`](Self::with_frames). Empty if each frame has its direction's index.
    pub fn frames(&self) -> &[usize] {
        &self.frames
    }

    /// See [`with_frames`](Self::with_frames).
    pub fn set_frames(&mut self, frames: impl IntoIterator<Item = usize>) {
        self.frames = frames.into_iter().take(Directions::MAX).collect();
    }

    /// What is added to the frame.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Adds this to the frame: an animation counts through it.
    pub fn set_offset(&mut self, offset: usize) {
        self.offset = offset;
    }

    /// Whether it flips the sprite.
    pub fn flips(&self) -> bool {
        self.flips
    }

    /// See [`flips`](Self::flips).
    pub fn set_flips(&mut self, flips: bool) {
        self.flips = flips;
    }

    fn frame(&self) -> Option<usize> {
        let index = usize::from(self.shown?);
        let frame = if self.frames.is_empty() { index } else { *self.frames.get(index)? };
        frame.checked_add(self.offset)
    }
}

pub(super) fn choose_frames(
    mut sprites: Query<(Entity, &mut FacingSprite, &Facing, Option<&FaceTarget>, &Transform, &mut Sprite)>,
    hierarchy: Hierarchy,
    warnings: Warnings,
) {
    for (entity, mut art, facing, face, transform, mut sprite) in &mut sprites {
        // The sprite is drawn through its transforms, so the frame is for the direction as it sees it.
        let Some(local) = hierarchy.parent_space(entity).and_then(|space| {
            direction_of(
                pose::planar(transform).matrix2.inverse() * space.offset_from_world(*facing.direction()),
            )
        }) else {
            continue;
        };
        let art = art.bypass_change_detection();
        let margin = face.map_or(HYSTERESIS, FaceTarget::hysteresis);
        let snapped =
            art.directions.as_ref().and_then(|set| set.snap_holding(*local, &mut art.shown, margin));

        if art.flips {
            let margin = if art.has_chosen_side && snapped.is_none() { margin.clamp(0.0, 0.5) } else { 0.0 };
            let rightward = snapped.unwrap_or(local).x;
            let art_looks_left = face.is_some_and(|face| face.art_facing().x < 0.0);
            // Straight up or down keeps the side, unless it has a frame of its own.
            if rightward.abs() > margin.max(1e-4) || snapped.is_some() {
                let flipped = rightward != 0.0 && (rightward < 0.0) != art_looks_left;
                sprite.reborrow().map_unchanged(|sprite| &mut sprite.flip_x).set_if_neq(flipped);
                art.has_chosen_side = true;
            }
        }
        if art.directions.is_some() {
            match (art.frame(), sprite.texture_atlas.as_ref().map(|atlas| atlas.index)) {
                (None, _) => {
                    warnings.once(entity, "has a FacingSprite with no frame for one of its directions")
                }
                (Some(frame), Some(shown)) if frame != shown => {
                    sprite.texture_atlas.iter_mut().for_each(|atlas| atlas.index = frame);
                }
                _ => {}
            }
        }
    }
}
