//! Where a collider's next sweep starts.

use bevy::{
    ecs::entity::{ComponentCloneCtx, SourceComponent},
    math::Affine2,
    prelude::*,
};

use crate::step::{pose::planar, space::WorldPos};

/// Starts this step's sweep from here, so that a muzzle beyond a wall does not shoot through it.
///
/// Spawn a bullet at the muzzle, with the position of whoever holds the gun in this. The step that uses it
/// removes it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
pub struct SweptFrom(pub WorldPos);

/// Where the last step left a collider. Every [`SweptCollider`](super::SweptCollider) has one.
///
/// A game needs it only for [rollback](crate::rollback). An entity that is cloned, or loaded from a scene, is a new
/// collider whatever this holds, and starts from wherever it is put.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[component(clone_behavior = Custom(clone_as_new))]
pub struct SweptState {
    /// Its own transform. `None` if it is to start from wherever the next step finds it.
    pub(super) own: Option<Joint>,
    /// Its ancestors' transforms, the parent's first.
    pub(super) above: Vec<Ancestor>,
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
    /// One more than the level of the nearest transform that moved it in the last step, if it has a parent.
    #[reflect(default)]
    pub(super) led_from: u8,
    /// The scale that is baked into its form. Rounding shakes the one that its transforms give.
    #[reflect(ignore)]
    pub(super) stretch: Option<Box<Mat2>>,
    /// No scene holds this, which is what tells a loaded state from a restored one.
    #[reflect(ignore)]
    pub(super) ticket: Ticket,
}

/// A new collider's place in the queue for a rank. Only the order of tickets matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u32);

impl Ticket {
    pub const NONE: Self = Self(0);
    /// It has its rank.
    pub const USED: Self = Self(u32::MAX);

    pub fn next(self) -> Self {
        Self(self.0 % (u32::MAX - 1) + 1)
    }
}

/// A [`Joint`] above a collider. A scene holds the two in the same way.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) struct Ancestor {
    translation: Vec2,
    scale: Vec2,
    rotation: [f32; 4],
    /// `None` in a scene.
    #[reflect(ignore)]
    pub entity: Option<Entity>,
}

impl Ancestor {
    #[inline]
    pub fn joint(&self) -> Joint {
        Joint { translation: self.translation, scale: self.scale, rotation: self.rotation }
    }
}

fn clone_as_new(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    if let Some(state) = source.read::<SweptState>() {
        context.write_target_component(SweptState { ticket: Ticket::NONE, ..state.clone() });
    }
}

impl SweptState {
    /// Where it is in the world.
    pub(crate) fn position(&self) -> Option<Vec2> {
        let above = self.above.iter().rev().map(|ancestor| planar(&ancestor.joint().transform()));
        Some(
            (above.fold(Affine2::IDENTITY, |outer, inner| outer * inner) * planar(&self.own?.transform()))
                .translation,
        )
    }

    pub(super) fn has_rank(&self) -> bool {
        self.ticket == Ticket::USED && self.rank != 0
    }

    /// Whether its next sweep starts where the last one ended.
    pub(super) fn carries_on(&self) -> bool {
        self.has_rank() && self.own.is_some()
    }

    /// Level 0 is the collider, and 1 its parent.
    pub(super) fn joint(&self, level: usize) -> Option<Joint> {
        if level == 0 { self.own } else { self.above.get(level - 1).map(Ancestor::joint) }
    }

    pub(super) fn set_joints(&mut self, mut joints: impl Iterator<Item = (Entity, Joint)>) {
        self.own = joints.next().map(|(_, joint)| joint);
        self.above.clear();
        self.above.extend(joints.map(|(entity, Joint { translation, scale, rotation })| Ancestor {
            translation,
            scale,
            rotation,
            entity: Some(entity),
        }));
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
