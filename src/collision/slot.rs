//! A collider as the step sees it: in the world, with its scale baked in.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    collider::{Response, SweptCollider},
    layers::{Filter, Layers},
    runway::Runway,
};
use crate::geometry::{
    bounds::Bounds,
    form::{Form, Moving},
    path::Path,
};

/// An index into the registry's slots.
pub(super) type SlotId = u32;

/// The `hits_left` of a collider with no limit.
pub(super) const UNLIMITED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    pub at: Vec2,
    pub rotation: Rot2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Nothing shifts it.
    Wall,
    /// A hit moves its body.
    Mover,
    /// A child that goes where its parent takes it, and holds nothing back.
    Carried,
}

/// A [`Response`](super::Response), with the weight of those that can have one. That is zero if there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Manner {
    Slide(f32),
    Push(f32),
    Stop,
    Bounce(f32),
}

impl Manner {
    /// A collider's response and weight, less what is out of range. `lent` is a share of that weight, or of 1.
    pub fn of(collider: &SweptCollider, lent: Option<f32>, warn: impl Fn(&str)) -> Self {
        let own = collider.weight().filter(|&weight| weight > 0.0 && weight.is_finite());
        if own.is_some() != collider.weight().is_some() {
            warn("has a weight that is not a finite number above 0: it is taken to have none");
        }
        let weight = lent.map(|share| share * own.unwrap_or(1.0)).or(own).unwrap_or(0.0);
        match collider.response() {
            Response::Slide => Self::Slide(weight),
            Response::Push => Self::Push(weight),
            Response::Stop => Self::Stop,
            Response::Bounce(restitution @ 0.0..=f32::MAX) => Self::Bounce(restitution),
            Response::Bounce(_) => {
                warn("has a restitution that is negative or not finite: it is taken as 0");
                Self::Bounce(0.0)
            }
        }
    }

    /// Whether it slides along what blocks it.
    #[inline]
    pub fn slides(self) -> bool {
        matches!(self, Self::Slide(_) | Self::Push(_))
    }
}

/// How two colliders treat each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Unrelated,
    /// They report each other.
    Passing,
    /// They report and block each other.
    Solid,
}

/// Two cache lines. A mover that coasts needs only the first.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Slot {
    pub entity: Entity,
    /// Where it ends the step, unless it hits something.
    pub pose: Pose,
    pub runway: Runway,
    /// Empty once its hit limit is used up.
    pub filter: Filter,
    /// The last step in which it was awake.
    pub awake_in: u32,
    pub role: Role,
    /// False only if it has no contacts.
    pub may_touch: bool,
    /// Whether it has an entry in the index of resting colliders.
    pub rests: bool,
    /// Whether its own translation or rotation can change without anything else about it changing.
    pub is_plain: bool,

    pub passes: Layers,
    pub rank: u32,
    /// Those of `form`, at hand.
    pub local_bounds: Bounds,
    pub form: Arc<Form>,
    pub manner: Manner,
    pub hits_left: u32,
    /// The last step in which it changed by more than a motion.
    pub refreshed_in: u32,
    /// The entity whose motion it shares: its body, or the mover that carries it.
    pub carrier: Entity,
    pub rare: Option<Box<Rare>>,
}

const _: () = assert!(size_of::<Slot>() == 128);

/// What most colliders do without.
#[derive(Clone, Debug, Default)]
pub(super) struct Rare {
    /// The shape's own form and the map that made the slot's form from it, if there is one.
    pub stretched: Option<(Arc<Form>, Mat2)>,
    /// In the space of the slot's form.
    pub one_way: Option<Vec2>,
    pub ignored: Vec<Entity>,
}

impl Slot {
    pub fn is_vacant(&self) -> bool {
        self.entity == Entity::PLACEHOLDER
    }

    /// What a `Hit` names as its body.
    pub fn body(&self) -> Entity {
        if self.role == Role::Carried { self.entity } else { self.carrier }
    }

    #[inline]
    pub fn is_mover(&self) -> bool {
        self.role == Role::Mover
    }

    /// Whether it shoves the movers that it meets.
    #[inline]
    pub fn pushes(&self) -> bool {
        self.role == Role::Carried || self.is_mover() && matches!(self.manner, Manner::Push(_))
    }

    /// Zero if it has none.
    #[inline]
    pub fn weight(&self) -> f32 {
        match self.manner {
            Manner::Slide(weight) | Manner::Push(weight) if self.is_mover() => weight,
            _ => 0.0,
        }
    }

    #[inline]
    pub fn at_rest(&self) -> Moving<'_> {
        Moving { form: &self.form, path: Path::still(self.pose.at, self.pose.rotation) }
    }

    /// Another's form as this meets it. A wall keeps no skin, so its end could slip down a seam that was left open.
    #[inline]
    pub fn sees<'a>(&self, form: &'a Form) -> &'a Form {
        if self.role == Role::Wall { form.sealed_against(&self.form) } else { form }
    }

    pub fn bounds(&self) -> Bounds {
        self.at_rest().bounds().0
    }

    #[inline]
    pub fn one_way(&self) -> Option<Vec2> {
        self.rare.as_ref()?.one_way
    }

    /// A digest of what decides whom it meets, given one of its shape. It is the same on every platform.
    pub fn digest(&self, outline: u32) -> u32 {
        let (Bounds { min, max }, rare) = (self.local_bounds, self.rare.as_deref());
        let one_way = self.one_way().unwrap_or_default();
        let numbers = [min.x, min.y, max.x, max.y, one_way.x, one_way.y].map(f32::to_bits);
        let settings = [self.filter.member.0, self.filter.meets.0, self.passes.0, outline];
        let ignored = rare.into_iter().flat_map(|rare| &rare.ignored).map(|entity| entity.index_u32());
        let words =
            numbers.into_iter().chain(settings).chain([u32::from(self.role == Role::Wall)]).chain(ignored);
        crate::step::digest(words)
    }

    /// Whether nothing that happens in a step can change it while it rests.
    #[inline]
    pub fn is_inert(&self) -> bool {
        self.hits_left == UNLIMITED
            && (self.role == Role::Wall || self.role == Role::Carried && self.carrier == self.entity)
    }

    /// By the settings alone, whatever their roles.
    #[inline]
    pub fn relation(&self, other: &Self) -> Relation {
        if !self.filter.admits(other.filter)
            || self.carrier == other.carrier
            || self.ignores(other)
            || other.ignores(self)
        {
            Relation::Unrelated
        } else if self.passes.intersects(other.filter.member) || other.passes.intersects(self.filter.member) {
            Relation::Passing
        } else {
            Relation::Solid
        }
    }

    #[inline]
    fn ignores(&self, other: &Self) -> bool {
        let is_other = |&entity: &Entity| entity == other.entity || entity == other.carrier;
        self.rare.as_ref().is_some_and(|rare| rare.ignored.iter().any(is_other))
    }
}
