//! What navigation may know of the colliders, as the last step left them.

use bevy::{
    ecs::{system::SystemParam, world::DeferredWorld},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    SweptCollider, SweptState,
    changes::Changes,
    layers::{Filter, Layers},
    query::QueryIndex,
    registry::Registry,
    scenery::Prop,
    slot::{Manner, Relation, Role, Slot, SlotId},
};
use crate::{
    geometry::{Bounds, Moving, route::Wall},
    step::{threads::OnMainThread, tolerance::Tolerance},
};

#[derive(SystemParam)]
pub(crate) struct Ground<'w> {
    changes: Res<'w, Changes>,
    registry: Res<'w, Registry>,
    index: Res<'w, QueryIndex>,
    tolerance: Res<'w, Tolerance>,
}

/// The parts of collision that navigation changes.
#[derive(SystemParam)]
pub(crate) struct GroundMut<'w> {
    changes: ResMut<'w, Changes>,
    registry: ResMut<'w, Registry>,
}

/// Which scenery is in a body's way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Barriers {
    filter: Filter,
    passes: Layers,
    /// Members of these count even if they would not block it.
    shuns: Layers,
    ignored: SmallVec<[Entity; 2]>,
}

/// A collider, where the last step left it.
#[derive(Clone, Copy)]
pub(crate) struct Standing<'a>(&'a Slot);

impl Barriers {
    pub fn includes(&self, prop: &Prop) -> bool {
        self.admits(prop.filter, prop.passes, prop.is_body)
    }

    fn admits(&self, filter: Filter, passes: Layers, is_body: bool) -> bool {
        let passes = self.passes.intersects(filter.member) || passes.intersects(self.filter.member);
        self.shuns.intersects(filter.member) || !is_body && !passes && self.filter.admits(filter)
    }
}

impl<'a> Standing<'a> {
    pub fn body(self) -> Entity {
        self.0.carrier
    }

    /// Its place in the order of spawning.
    pub fn rank(self) -> u32 {
        self.0.rank
    }

    pub fn at(self) -> Vec2 {
        self.0.pose.at
    }

    pub fn shape(self) -> Moving<'a> {
        self.0.at_rest()
    }

    pub fn bounds(self) -> Bounds {
        self.0.bounds()
    }

    pub fn is_wall(self) -> bool {
        self.0.role == Role::Wall
    }

    /// The direction in the world in which it may be crossed.
    pub fn one_way(self) -> Option<Vec2> {
        Some(self.0.pose.rotation * self.0.one_way()?)
    }

    /// Whether this moves another by walking into it.
    pub fn can_shift(self, other: Self) -> bool {
        let (own, theirs) = (self.0, other.0);
        theirs.is_mover()
            && if own.pushes() == theirs.pushes() {
                own.weight() * theirs.weight() > 0.0
            } else {
                own.pushes()
            }
    }

    pub fn pieces(self) -> impl Iterator<Item = Wall<'a>> {
        Wall::all(&self.0.form, self.0.pose.at, self.0.pose.rotation, self.0.one_way())
    }
}

impl Ground<'_> {
    /// A run condition: whether the app has collision.
    pub fn exists(ground: Option<Ground>) -> bool {
        ground.is_some()
    }

    /// A run condition: whether any scenery has come or gone that navigation has not been told of.
    pub fn has_changes(ground: Option<Ground>) -> bool {
        ground.is_some_and(|ground| ground.registry.scenery.has_changes())
    }

    /// From this step on, walkers hear of changes to the scenery.
    pub fn watch(&self) {
        self.registry.scenery.follow();
    }

    /// The scenery that has come or gone in the registry since this was last called, for the route maps.
    pub fn take_unmapped(&self) -> Vec<Prop> {
        core::mem::take(&mut self.registry.scenery.unmapped())
    }

    /// Whether an entity is a collider that no step has seen yet.
    pub fn is_pending(&self, entity: Entity) -> bool {
        let Changes { stale, outdated, .. } = &*self.changes;
        self.collider(entity).is_none() && (stale.contains(&entity) || outdated.contains(&entity))
    }

    pub fn tolerance(&self) -> Tolerance {
        *self.tolerance
    }

    /// `None` until a step has seen it.
    #[inline]
    pub fn collider(&self, entity: Entity) -> Option<Standing<'_>> {
        self.registry.id(entity).map(|id| Standing(&self.registry[id]))
    }

    /// Visits the colliders within some bounds that would block this one.
    #[inline]
    pub fn solids<'a>(&'a self, own: Standing, bounds: Bounds, mut visit: impl FnMut(Standing<'a>)) {
        self.within(bounds, |_, slot| {
            if own.0.relation(slot) == Relation::Solid {
                visit(Standing(slot));
            }
        });
    }

    /// Visits the walls within some bounds that would block this collider, and the doors that stand still.
    pub fn solid_scenery<'a>(&'a self, own: Standing, bounds: Bounds, mut visit: impl FnMut(Standing<'a>)) {
        self.within(bounds, |id, slot| {
            if self.registry.scenery.lists(id, slot).is_some() && own.0.relation(slot) == Relation::Solid {
                visit(Standing(slot));
            }
        });
    }

    /// What is in the way of a collider, which may be that of an entity.
    pub fn barriers(&self, collider: &SweptCollider, entity: Option<Entity>, shuns: Layers) -> Barriers {
        let Registry { scenery, .. } = &*self.registry;
        // Any other would only keep bodies from sharing a map.
        let is_scenery = |entity: &Entity| {
            let parts = self.registry.id(*entity).into_iter().chain(self.registry.carried_by(*entity));
            parts
                .map(|id| scenery.lists(id, &self.registry[id]))
                .any(|is_body| is_body.is_some_and(|is| !is || shuns != Layers::NONE))
        };
        let choosy = scenery.choosy().iter().map(|&id| &self.registry[id]);
        let choosy = choosy.filter(|slot| {
            slot.rare.as_ref().zip(entity).is_some_and(|(rare, it)| rare.ignored.contains(&it))
        });
        let ignored = collider
            .ignored()
            .iter()
            .copied()
            .chain(entity)
            .filter(is_scenery)
            .chain(choosy.map(|slot| slot.entity));
        Barriers { filter: collider.filter, passes: collider.passes(), shuns, ignored: ignored.collect() }
    }

    /// Lists the pieces of the barriers within some bounds. From then on it records what is [unmapped](Self::take_unmapped).
    pub fn list<'a>(&'a self, barriers: &Barriers, bounds: Bounds, walls: &mut Vec<Wall<'a>>) {
        self.registry.scenery.watch();
        self.within(bounds, |id, slot| {
            let is_barrier = |is_body| barriers.admits(slot.filter, slot.passes, is_body);
            if self.registry.scenery.lists(id, slot).is_some_and(is_barrier)
                && !barriers.ignored.iter().any(|&entity| entity == slot.entity || entity == slot.carrier)
            {
                walls.extend(Standing(slot).pieces());
            }
        });
    }

    #[inline]
    fn within<'a>(&'a self, bounds: Bounds, mut visit: impl FnMut(SlotId, &'a Slot)) {
        let mut visit = |id: SlotId| visit(id, &self.registry[id]);
        self.registry.resting().overlapping(bounds, &mut visit);
        self.index.awake(&self.registry).overlapping(bounds, &mut visit);
    }
}

impl GroundMut<'_> {
    /// The scenery that has come or gone in this step, for walkers. A rollback is no change to them.
    pub fn take_changes(&mut self) -> Vec<Prop> {
        self.registry.scenery.take_news()
    }

    /// Has a collider weigh this share of its own weight, or of 1 if it has none, until it is lent another.
    pub fn lend_weight(
        &mut self,
        entity: Entity,
        collider: &SweptCollider,
        state: &mut Mut<SweptState>,
        share: Option<f32>,
    ) {
        if state.lent != share {
            // A state that seems changed is taken for one that a rollback has restored.
            state.bypass_change_detection().lent = share;
            if let Some(id) = self.registry.id(entity) {
                self.registry[id].manner = Manner::of(collider, share, |_| {});
            }
        }
    }
}

impl SweptCollider {
    /// Gives an entity its own weight back.
    pub(crate) fn return_weight(world: &mut DeferredWorld, entity: Entity) {
        if let Some(mut state) = world.get_mut::<SweptState>(entity) {
            state.bypass_change_detection().lent = None;
        }
        world.get_mut::<Self>(entity).iter_mut().for_each(DetectChangesMut::set_changed);
    }
}

/// A system that has this step show walkers the settings that colliders have been given since the last.
pub(crate) fn ask_for_edits(_: OnMainThread, mut ground: GroundMut) {
    ground.changes.are_wanted = true;
}
