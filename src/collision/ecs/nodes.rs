//! Colliders and their ancestors, looked up one at a time.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use smallvec::SmallVec;

use crate::{
    collision::{
        changes::HoldsColliders,
        collider::SweptCollider,
        state::{Ancestor, Joint, SweptFrom, SweptState},
    },
    step::{
        hierarchy::BAD_POSE,
        pose::{self, planar},
        velocity::Velocity,
        warnings::Warnings,
    },
};

/// A collider or one of its ancestors.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub entity: Entity,
    /// Its transform, with anything unusable replaced by the last good value.
    pub now: Joint,
    pub velocity: Option<Vec2>,
    pub swept_from: Option<Vec2>,
    pub is_marked: bool,
}

/// A collider and then its ancestors.
pub(super) type Chain = SmallVec<[Link; 4]>;

pub(super) fn joints(chain: &[Link]) -> impl Iterator<Item = (Entity, Joint)> {
    chain.iter().map(|link| (link.entity, link.now))
}

#[derive(SystemParam)]
pub(in crate::collision) struct Nodes<'w, 's> {
    /// A disabled parent still places its children.
    pub(super) links: Query<
        'w,
        's,
        (
            &'static mut Transform,
            Option<&'static mut Velocity>,
            Option<&'static ChildOf>,
            Option<&'static SweptFrom>,
            Has<HoldsColliders>,
        ),
        Allow<Disabled>,
    >,
    pub(super) colliders:
        Query<'w, 's, (&'static mut SweptCollider, &'static mut SweptState), With<Transform>>,
    entities: Query<'w, 's, Entity, With<SweptCollider>>,
    /// The parents with no `Transform` too.
    pub(super) marked: Query<'w, 's, (), (With<HoldsColliders>, Allow<Disabled>)>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    pub(super) warnings: Warnings<'w>,
}

impl Nodes<'_, '_> {
    /// `None` if it is no collider, or has a bad pose and never had a good one.
    pub(super) fn chain(&mut self, collider: Entity) -> Option<Chain> {
        let (_, state) = self.colliders.get(collider).ok()?;
        let (mut chain, mut next) = (Chain::new(), Some(collider));
        while let Some(entity) = next.filter(|_| chain.len() < pose::DEEPEST)
            && let Ok((mut transform, velocity, parent, swept_from, is_marked)) = self.links.get_mut(entity)
        {
            let mut now = Joint::of(&transform);
            if !is_usable(now) {
                self.warnings.once(entity, BAD_POSE);
                now = mend(&mut transform, state.joint(chain.len())?);
            }
            let velocity =
                velocity.map(|velocity| if velocity.is_finite() { velocity.0 } else { Vec2::ZERO });
            let swept_from = swept_from.map(|from| from.0.0);
            if swept_from.is_some_and(|from| !from.is_finite()) {
                self.warnings.once(entity, "has a SweptFrom that is not finite: it is ignored");
            }
            chain.push(Link {
                entity,
                now,
                velocity,
                swept_from: swept_from.filter(|from| from.is_finite()),
                is_marked,
            });
            next = parent.map(ChildOf::parent);
        }
        Some(chain)
    }

    /// The same, with nothing mended or warned of, and no [`SweptFrom`].
    pub(super) fn bare_chain(&self, collider: Entity) -> Chain {
        let link = |entity: Entity| {
            let (transform, velocity, parent, _, is_marked) = self.links.get(entity).ok()?;
            let (now, velocity) = (Joint::of(transform), velocity.map(|velocity| velocity.0));
            Some((Link { entity, now, velocity, swept_from: None, is_marked }, parent.map(ChildOf::parent)))
        };
        let links = core::iter::successors(link(collider), |&(_, parent)| link(parent?));
        links.take(pose::DEEPEST).map(|(link, _)| link).collect()
    }

    /// The level of the lowest link that has another parent than when a state was taken.
    pub(super) fn reparented_level(&self, chain: &[Link], state: &SweptState) -> Option<usize> {
        // A rollback that brings an ancestor back gives it another id.
        let is_same = |(link, was): (&Link, &Ancestor)| {
            was.entity
                .is_none_or(|it| it == link.entity || was.joint() == link.now && !self.links.contains(it))
        };
        let kept = chain[1..].iter().zip(&state.above).take_while(|&pair| is_same(pair)).count();
        (kept < state.above.len().max(chain.len() - 1)).then_some(kept)
    }

    /// The colliders that have a rank, and that rank.
    pub(super) fn ranks(&self) -> impl Iterator<Item = (Entity, u32)> {
        self.entities.iter().filter_map(|entity| {
            let (_, state) = self.colliders.get(entity).ok()?;
            state.has_rank().then_some((entity, state.rank))
        })
    }

    /// An entity's transform and its parent.
    pub(super) fn look_up(&self, entity: Entity) -> Option<(Transform, Option<Entity>)> {
        let (transform, _, parent, ..) = self.links.get(entity).ok()?;
        Some((*transform, parent.map(ChildOf::parent)))
    }

    /// Adds an entity, and those of its descendants that are colliders.
    pub(super) fn colliders_under(&self, entity: Entity, found: &mut Vec<Entity>) {
        found.push(entity);
        self.add_descendants(entity, 1, found);
    }

    fn add_descendants(&self, entity: Entity, depth: usize, found: &mut Vec<Entity>) {
        for &child in self.children.get(entity).ok().filter(|_| depth < pose::DEEPEST).into_iter().flatten() {
            found.extend(self.colliders.contains(child).then_some(child));
            self.add_descendants(child, depth + 1, found);
        }
    }
}

fn is_usable(joint: Joint) -> bool {
    joint.translation.is_finite() && has_area(joint)
}

fn has_area(joint: Joint) -> bool {
    let unscaled = planar(&Joint { scale: Vec2::ONE, ..joint }.transform()).matrix2.determinant();
    unscaled.abs() > 1e-6 && (unscaled * joint.scale.x * joint.scale.y).is_normal()
}

/// Puts the last good value back where a transform is not finite. A scale of zero is left in it, as a game
/// may be animating that; only the collider keeps its last size.
fn mend(transform: &mut Mut<Transform>, last: Joint) -> Joint {
    if !transform.translation.xy().is_finite() {
        transform.translation = last.translation.extend(transform.translation.z);
    }
    if !transform.rotation.is_finite() {
        transform.rotation = Quat::from_array(last.rotation);
    }
    if !transform.scale.xy().is_finite() {
        transform.scale = last.scale.extend(transform.scale.z);
    }
    let now = Joint::of(transform);
    let candidates = [now, Joint { scale: last.scale, ..now }];
    candidates
        .into_iter()
        .find(|&joint| has_area(joint))
        .unwrap_or(Joint { translation: now.translation, ..last })
}
