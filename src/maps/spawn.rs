//! Keeping a map's colliders as the children of an entity.

use bevy::{
    asset::{AsAssetId, HandleTemplate},
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{CollisionMap, draft::list, error::Outcome};

/// Keeps the colliders of a map as children of this entity, and replaces them when its colliders or objects change.
///
/// If the map is loaded, they are there as soon as this component is. Insert another to change the map or the level;
/// the old colliders stay until the new ones can be spawned. Removing it despawns them, and no other child.
#[derive(Component, FromTemplate, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown::maps"]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = refresh_soon, on_remove = refresh_soon)]
#[require(Transform)]
pub struct MapColliders {
    map: Handle<CollisionMap>,
    world: Option<String>,
    level: Option<String>,
    anchor: Option<Vec2>,
}

/// A [`MapColliders`] has spawned its colliders, for the first time or in place of others.
#[derive(Message, EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct MapSpawned {
    /// The entity that has the [`MapColliders`].
    pub entity: Entity,
    /// What was spawned, in that entity's space: only the chosen level, and moved by the anchor.
    pub map: CollisionMap,
}

impl MapCollidersTemplate {
    /// [`MapColliders::new`] in `bsn!`, where it takes a path as well as a handle.
    pub fn new(map: impl Into<HandleTemplate<CollisionMap>>) -> Self {
        Self { map: map.into(), ..default() }
    }
}

impl MapColliders {
    /// The whole of a map, with its pixel (x, y) at (x, −y) in this entity's space.
    pub fn new(map: Handle<CollisionMap>) -> Self {
        Self { map, world: None, level: None, anchor: None }
    }

    /// Only the LDtk level with this name or `iid`.
    #[must_use]
    pub fn with_level(self, name: impl Into<String>) -> Self {
        Self { level: Some(name.into()), ..self }
    }

    /// The LDtk world with this name or `iid`, in place of the first.
    #[must_use]
    pub fn with_world(self, name: impl Into<String>) -> Self {
        Self { world: Some(name.into()), ..self }
    }

    /// Puts this point of the map's or the level's [bounds](CollisionMap::bounds) at the entity's origin. As for a
    /// sprite, zero is the middle and (−0.5, −0.5) the bottom left.
    #[must_use]
    pub fn with_anchor(self, anchor: Vec2) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// The map that it follows.
    pub fn map(&self) -> &Handle<CollisionMap> {
        &self.map
    }

    fn choose(&self, whole: &CollisionMap) -> Outcome<CollisionMap> {
        let (levels, mut map) = (&whole.contents().levels, whole.clone());
        if let Some(name) = &self.world {
            let known = || list(levels.iter().filter_map(|level| Some(level.world.as_ref()?[0].as_str())));
            map = map
                .world(name)
                .ok_or_else(|| format!("it has no world {name:?}. Its worlds are: {}", known()))?;
        }
        if let Some(name) = &self.level {
            let known = || list(levels.iter().filter_map(|level| level.name()));
            map = map
                .level(name)
                .ok_or_else(|| format!("it has no level {name:?}. Its levels are: {}", known()))?;
        }
        match self.anchor {
            Some(anchor) if anchor.is_finite() => Ok(map.anchored(anchor)),
            Some(anchor) => Err(format!("the anchor {anchor} is not finite")),
            None => Ok(map),
        }
    }
}

impl AsAssetId for MapColliders {
    type Asset = CollisionMap;

    fn as_asset_id(&self) -> AssetId<CollisionMap> {
        self.map.id()
    }
}

#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Kept {
    /// The asset as it was when it was last looked at, and the part of it that the colliders are.
    seen: Option<CollisionMap>,
    shown: Option<CollisionMap>,
    colliders: Vec<Entity>,
}

/// Compares maps instead of reading asset events, which come a frame late.
pub(super) fn follow_changes(
    maps: Res<Assets<CollisionMap>>,
    mut owners: Query<(Entity, &MapColliders, Option<&mut Kept>)>,
    mut commands: Commands,
) {
    for (entity, wanted, kept) in &mut owners {
        let Some(map) = maps.get(&wanted.map) else { continue };
        // An equal map is noted too: the next comparison is then of two pointers.
        if kept.and_then(|mut kept| kept.seen.replace(map.clone())).as_ref() != Some(map) {
            commands.queue(move |world: &mut World| refresh(world, entity));
        }
    }
}

fn refresh_soon(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| refresh(world, entity));
}

fn refresh(world: &mut World, entity: Entity) {
    let Ok(mut owner) = world.get_entity_mut(entity) else { return };
    let Some(wanted) = owner.get::<MapColliders>().cloned() else {
        let kept = owner.take::<Kept>().unwrap_or_default();
        return despawn(world, kept.colliders);
    };
    let whole = owner.get_resource::<Assets<CollisionMap>>().and_then(|maps| maps.get(&wanted.map));
    let Some(whole) = whole.cloned() else { return };
    let mut kept = owner.entry::<Kept>().or_default().into_mut();
    kept.seen = Some(whole.clone());
    let map = match wanted.choose(&whole) {
        Ok(map) if kept.shown.as_ref() == Some(&map) => return,
        Ok(map) => map,
        Err(cause) => {
            return warn!("entity {entity} cannot show {}: {cause}", whole.contents().file.display());
        }
    };
    kept.shown = Some(map.clone());
    let old = core::mem::take(&mut kept.colliders);
    despawn(world, old);

    let new: Vec<_> =
        world.spawn_batch(map.colliders().map(|collider| (collider, ChildOf(entity)))).collect();
    // An observer of the colliders may have despawned the owner, or given it another map.
    match world.get_mut::<Kept>(entity).filter(|kept| kept.shown.as_ref() == Some(&map)) {
        Some(mut kept) => kept.colliders = new,
        None => return despawn(world, new),
    }
    world.write_message(MapSpawned { entity, map: map.clone() });
    world.trigger(MapSpawned { entity, map });
}

/// Last first, as `Children` is searched from its end.
fn despawn(world: &mut World, colliders: Vec<Entity>) {
    for collider in colliders.into_iter().rev() {
        _ = world.try_despawn(collider);
    }
}
