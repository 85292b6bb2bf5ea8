//! Rollback as a netcode crate does it: by what the crate registers, and with new ids for what was despawned.

use bevy::{
    ecs::{
        component::Mutable,
        entity::{EntityHashMap, MapEntities},
    },
    prelude::*,
};
use bevy_topdown::rollback::{self, Registrar};

use super::game::{Score, Tag};
use crate::dice::Dice;

type Ids = EntityHashMap<Entity>;
type Restore = Box<dyn Fn(&mut World, &mut Ids)>;

/// It holds every entity that has a `Transform`.
pub struct Snapshot {
    entities: Vec<(Entity, Option<Tag>, Option<Entity>)>,
    restores: Vec<Restore>,
    score: Option<Score>,
}

struct Saver<'a>(&'a World, Snapshot);

impl Saver<'_> {
    fn save<C: Component<Mutability = Mutable> + Clone>(&mut self, map: fn(&mut C, &mut Ids)) {
        let saved: Vec<_> = self.1.entities.iter().map(|it| (it.0, self.0.get::<C>(it.0).cloned())).collect();
        self.1.restores.push(Box::new(move |world, ids| {
            for (old, mut saved) in saved.iter().cloned() {
                saved.iter_mut().for_each(|component| map(component, ids));
                let mut entity = world.entity_mut(ids[&old]);
                match (saved, entity.get_mut::<C>()) {
                    (Some(saved), Some(mut component)) => *component = saved,
                    (Some(saved), None) => _ = entity.insert(saved),
                    (None, _) => _ = entity.remove::<C>(),
                }
            }
        }));
    }
}

impl Registrar for Saver<'_> {
    fn component<C: Component<Mutability = Mutable> + Clone>(&mut self) {
        self.save::<C>(|_, _| {});
    }

    fn mapped_component<C: Component<Mutability = Mutable> + Clone + MapEntities>(&mut self) {
        self.save::<C>(MapEntities::map_entities);
    }

    fn mapped_resource<R: Resource<Mutability = Mutable> + Clone + MapEntities>(&mut self) {
        let saved = self.0.resource::<R>().clone();
        self.1.restores.push(Box::new(move |world, ids| {
            let mut resource = saved.clone();
            MapEntities::map_entities(&mut resource, ids);
            *world.resource_mut() = resource;
        }));
    }
}

impl Snapshot {
    pub fn of(world: &mut World) -> Self {
        let mut entities =
            world.query_filtered::<(Entity, Option<&Tag>, Option<&ChildOf>), With<Transform>>();
        let entities =
            entities.iter(world).map(|(it, tag, parent)| (it, tag.copied(), parent.map(ChildOf::parent)));
        let score = world.get_resource().copied();
        let mut saver = Saver(world, Self { entities: entities.collect(), restores: Vec::new(), score });
        rollback::register(&mut saver);
        saver.1
    }

    /// The types are restored in any order, as parallel systems would.
    pub fn restore(&self, world: &mut World, dice: &mut Dice) {
        let mut living = world.query_filtered::<(Entity, Option<&Tag>), With<Transform>>();
        let mut strangers: Vec<_> = living.iter(world).map(|(entity, tag)| (entity, tag.copied())).collect();
        let mut ids = Ids::default();
        for &(old, tag, _) in &self.entities {
            let same = strangers.iter().position(|&it| it.0 == old || tag.is_some() && it.1 == tag);
            let mut entity = match same {
                Some(index) => world.entity_mut(strangers.swap_remove(index).0),
                None => world.spawn_empty(),
            };
            tag.map(|tag| entity.insert(tag));
            ids.insert(old, entity.id());
        }
        strangers.into_iter().for_each(|(entity, _)| _ = world.try_despawn(entity));

        let mut restores: Vec<_> = self.restores.iter().collect();
        while !restores.is_empty() {
            restores.swap_remove(dice.below(restores.len()))(world, &mut ids);
        }
        for &(old, _, parent) in &self.entities {
            match parent {
                Some(parent) => _ = world.entity_mut(ids[&old]).insert(ChildOf(ids[&parent])),
                None => _ = world.entity_mut(ids[&old]).remove::<ChildOf>(),
            }
        }
        self.score.into_iter().for_each(|score| world.insert_resource(score));
    }
}
