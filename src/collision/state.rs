//! Where a collider's next sweep starts.

use bevy::prelude::*;

use crate::step::space::WorldPos;

/// Starts this step's sweep from here, so that a muzzle beyond a wall does not shoot through it.
///
/// Spawn a bullet at the muzzle, with the position of whoever holds the gun in this. The step that uses it
/// removes it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
pub struct SweptFrom(pub WorldPos);

/// Where the last step left a collider. Every [`SweptCollider`](super::SweptCollider) has one.
///
/// A game needs it only for rollback: save and restore it along with `Transform`.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct SweptState {
    /// Its own transform. `None` until it has had a finite one.
    pub(super) own: Option<Joint>,
    /// Its ancestors' transforms, the parent's first.
    pub(super) above: Vec<Joint>,
    /// Its place in the order of spawning, which breaks ties: entity ids and table order do not survive
    /// a rollback. Zero until it has one.
    pub(super) rank: u32,
    /// A digest of its settings and size as the last step found them. `None` if the next step must look at it
    /// even if nothing has changed: it is new, or it overlaps something.
    pub(super) settled_as: Option<u32>,
    /// Whether it has ever been moved without a teleport.
    pub(super) has_moved: bool,
    /// Whether a change of scale, such as mirroring, is what it may still be buried by.
    #[reflect(default)]
    pub(super) was_rescaled: bool,
    /// In how many steps in a row it has moved, if it is a door.
    #[reflect(default)]
    pub(super) stirs: u8,
    /// The share of its weight that navigation gives it.
    #[reflect(default)]
    pub(super) lent: Option<f32>,
}

impl SweptState {
    /// Where it is in the world.
    #[cfg(feature = "gizmos")]
    pub(crate) fn position(&self) -> Option<Vec2> {
        let in_parent =
            |point, joint: &Joint| crate::step::pose::planar(&joint.transform()).transform_point2(point);
        Some(self.above.iter().fold(self.own?.translation, in_parent))
    }

    /// Level 0 is the collider, and 1 its parent.
    pub(super) fn joint(&self, level: usize) -> Option<Joint> {
        if level == 0 { self.own } else { self.above.get(level - 1).copied() }
    }

    pub(super) fn set_joints(&mut self, mut joints: impl Iterator<Item = Joint>) {
        self.own = joints.next();
        self.above.clear();
        self.above.extend(joints);
    }
}

/// The part of a `Transform` that matters in the plane.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Joint {
    pub translation: Vec2,
    pub scale: Vec2,
    pub rotation: [f32; 4],
}

impl Joint {
    #[inline]
    pub fn of(transform: &Transform) -> Self {
        let Transform { translation, rotation, scale } = *transform;
        Self { translation: translation.xy(), scale: scale.xy(), rotation: rotation.to_array() }
    }

    #[inline]
    pub fn transform(self) -> Transform {
        let Self { translation, scale, rotation } = self;
        Transform {
            translation: translation.extend(0.0),
            rotation: Quat::from_array(rotation),
            scale: scale.extend(1.0),
        }
    }

    /// Whether a transform has its rotation and its scale.
    #[inline]
    pub fn differs_only_in_place(&self, transform: &Transform) -> bool {
        let scales = Vec4::from((self.scale, self.scale))
            .cmpeq(Vec4::from((transform.scale.xy(), transform.scale.xy())));
        (scales & Vec4::from(self.rotation).cmpeq(transform.rotation.into())).all()
    }

    /// Whether its rotation turns the plane over.
    pub fn is_flipped(self) -> bool {
        let [x, y, z, w] = self.rotation;
        x * x + y * y > z * z + w * w
    }
}
