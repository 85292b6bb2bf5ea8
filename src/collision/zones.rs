//! Many sensors that are entered and left as one.

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityIndexSet, MapEntities},
        system::SystemParam,
    },
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    Crushed, Hit, Parted,
    contacts::Contacts,
    registry::Registry,
    report::{Listener, Report},
};
use crate::step::{pose::DEEPEST, tell};

/// Makes one place of the colliders on this entity and its descendants, such as the tiles of a pool.
///
/// A body gets one [`ZoneEntered`] when it touches the first of them, and one [`ZoneLeft`] when it has parted from the
/// last. [`Contacts::in_zone`] lists those inside. A collider belongs to the nearest zone above it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct Zone;

/// A body has come into a [`Zone`]. One [`ZoneLeft`] follows.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct ZoneEntered {
    /// The zone.
    pub entity: Entity,
    /// Who came in.
    pub body: Entity,
    /// The share of the step that had passed, in `0..=1`.
    pub time: f32,
}

/// A body has gone out of a [`Zone`], or one of the two is gone.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[non_exhaustive]
pub struct ZoneLeft {
    /// The zone.
    pub entity: Entity,
    /// Who went out.
    pub body: Entity,
    /// The share of the step that had passed, in `0..=1`.
    pub time: f32,
}

/// Who is in which zone.
#[derive(Reflect, MapEntities, Clone, Debug, Default, PartialEq)]
pub(super) struct Visits {
    /// By the collider that visits.
    #[entities]
    touches: EntityHashMap<SmallVec<[Touch; 2]>>,
    /// By zone, the first to come first.
    #[entities]
    guests: EntityHashMap<Vec<Guest>>,
}

#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
pub(super) struct Touch {
    #[entities]
    tile: Entity,
    #[entities]
    zone: Entity,
    #[entities]
    body: Entity,
}

#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
struct Guest {
    #[entities]
    body: Entity,
    touches: u32,
}

impl Visits {
    /// The guests that touch a zone by more than the colliders that have gone.
    pub fn of(&self, zone: Entity, gone: &EntityIndexSet) -> impl Iterator<Item = Entity> + '_ {
        let mut lost = EntityHashMap::<u32>::default();
        for (collider, touches) in self.touches.iter().take_while(|_| !gone.is_empty()) {
            for touch in touches.iter().filter(|touch| touch.zone == zone) {
                if gone.contains(collider) || gone.contains(&touch.tile) {
                    *lost.entry(touch.body).or_default() += 1;
                }
            }
        }
        let guests = self.guests.get(&zone).into_iter().flatten();
        guests.filter(move |guest| lost.get(&guest.body) != Some(&guest.touches)).map(|guest| guest.body)
    }

    fn has(&self, collider: Entity, touch: Touch) -> bool {
        self.touches.get(&collider).is_some_and(|touches| touches.contains(&touch))
    }

    /// Says whether the body was outside until now.
    fn begin(&mut self, collider: Entity, touch: Touch) -> bool {
        self.touches.entry(collider).or_default().push(touch);
        let guests = self.guests.entry(touch.zone).or_default();
        let known = guests.iter_mut().find(|guest| guest.body == touch.body).map(|guest| guest.touches += 1);
        guests.extend(known.is_none().then_some(Guest { body: touch.body, touches: 1 }));
        known.is_none()
    }

    /// Returns the touch, if it was the body's last in its zone.
    fn end(&mut self, collider: Entity, tile: Entity) -> Option<Touch> {
        let touches = self.touches.get_mut(&collider)?;
        let touch = touches.remove(touches.iter().position(|touch| touch.tile == tile)?);
        if touches.is_empty() {
            self.touches.remove(&collider);
        }
        let guests = self.guests.get_mut(&touch.zone)?;
        let index = guests.iter().position(|guest| guest.body == touch.body)?;
        guests[index].touches = guests[index].touches.checked_sub(1)?;
        (guests[index].touches == 0).then(|| guests.remove(index))?;
        if guests.is_empty() {
            self.guests.remove(&touch.zone);
        }
        Some(touch)
    }
}

/// A run condition.
pub(super) fn are_used(zones: Query<(), With<Zone>>, contacts: Res<Contacts>) -> bool {
    !zones.is_empty() || !contacts.visits.guests.is_empty()
}

#[derive(SystemParam)]
pub(super) struct Doorkeeper<'w, 's> {
    contacts: ResMut<'w, Contacts>,
    zones: Query<'w, 's, (), With<Zone>>,
    parents: Query<'w, 's, &'static ChildOf>,
    entries: MessageWriter<'w, ZoneEntered>,
    exits: MessageWriter<'w, ZoneLeft>,
    commands: Commands<'w, 's>,
    /// These wait for the hits of the same moment, so that a jump from one tile to another leaves no zone.
    partings: Local<'s, Vec<Parted>>,
}

pub(super) fn follow(
    (report, registry): (Res<Report>, Res<Registry>),
    (new_zones, children): (Query<Entity, Added<Zone>>, Query<&Children>),
    mut keeper: Doorkeeper,
) {
    report.tell(&mut keeper);
    keeper.let_out(f32::INFINITY);
    for zone in &new_zones {
        let tiles = children.iter_descendants(zone).take_while(|&tile| tile != zone);
        for tile in core::iter::once(zone).chain(tiles) {
            for collider in keeper.contacts.of(tile).collect::<Vec<_>>() {
                let body = registry.id(collider).map_or(collider, |id| registry[id].body());
                if let Some(touch) = keeper.touch(tile, collider, body)
                    && !keeper.contacts.visits.has(collider, touch)
                {
                    keeper.let_in(collider, touch, 1.0);
                }
            }
        }
    }
}

impl Doorkeeper<'_, '_> {
    fn zone_of(&self, collider: Entity) -> Option<Entity> {
        let lineage = core::iter::once(collider).chain(self.parents.iter_ancestors(collider));
        lineage.take(DEEPEST).find(|&entity| self.zones.contains(entity))
    }

    /// `None` unless the tile is in a zone, and the collider is no part of the same one.
    fn touch(&self, tile: Entity, collider: Entity, body: Entity) -> Option<Touch> {
        let zone = self.zone_of(tile)?;
        (self.zone_of(collider) != Some(zone)).then_some(Touch { tile, zone, body })
    }

    // Contacts that seem changed are taken for ones that a rollback has restored, hence the bypasses.
    fn let_in(&mut self, collider: Entity, touch: Touch, time: f32) {
        if self.contacts.bypass_change_detection().visits.begin(collider, touch) {
            tell(
                &mut self.entries,
                &mut self.commands,
                ZoneEntered { entity: touch.zone, body: touch.body, time },
            );
        }
    }

    fn let_out(&mut self, before: f32) {
        let due = self.partings.partition_point(|parted| parted.time < before);
        for Parted { entity, other, time } in self.partings.drain(..due) {
            if let Some(touch) = self.contacts.bypass_change_detection().visits.end(other, entity) {
                tell(
                    &mut self.exits,
                    &mut self.commands,
                    ZoneLeft { entity: touch.zone, body: touch.body, time },
                );
            }
        }
    }
}

impl Listener for Doorkeeper<'_, '_> {
    fn hit(&mut self, hit: Hit) {
        if let Some(touch) = self.touch(hit.entity, hit.other, hit.other_body) {
            self.let_out(hit.time);
            self.let_in(hit.other, touch, hit.time);
        }
    }

    fn parted(&mut self, parted: Parted) {
        self.partings.push(parted);
    }

    fn crushed(&mut self, _: Crushed) {}
}
