//! Keeping the components of bound entities in step with their presets.

use bevy::{
    asset::AsAssetId,
    ecs::{entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashMap,
    prelude::*,
};

use super::{Preset, settings::Settings};

/// Binds an entity to a preset: it gets the preset's components, and follows every change to it.
///
/// If the preset is loaded, the components are there as soon as this one is. A component that the entity has
/// already takes the preset's settings and keeps the rest: its order, its target, the entities that it ignores.
/// A component that the preset has no section for is left alone.
#[derive(Component, FromTemplate, Reflect, Clone, Debug, Default, PartialEq, Eq, Deref)]
#[type_path = "bevy_topdown::presets"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = bind)]
#[require(Transform)]
pub struct FromPreset(pub Handle<Preset>);

impl AsAssetId for FromPreset {
    type Asset = Preset;

    fn as_asset_id(&self) -> AssetId<Preset> {
        self.id()
    }
}

/// The settings that the entities of each preset were last given. They are empty until it loads.
#[derive(Resource, Default)]
pub(super) struct Followed(HashMap<AssetId<Preset>, Preset>);

fn bind(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| {
        let Some(id) = world.get::<FromPreset>(entity).map(|bound| bound.id()) else { return };
        let Some(presets) = world.get_resource::<Assets<Preset>>() else { return };
        let preset = presets.get(id).cloned().unwrap_or_default();
        let mut followed = world.get_resource_or_init::<Followed>();
        let given = followed.0.entry(id).or_insert_with(|| preset.clone());
        if preset == Preset::default() {
            // This entity has nothing yet, whatever the others were given before the asset went.
            *given = Preset::default();
        }
        preset.update(world, entity, &Preset::default());
    });
}

pub(super) fn forget_unused(mut events: MessageReader<AssetEvent<Preset>>, mut followed: ResMut<Followed>) {
    for event in events.read() {
        if let AssetEvent::Unused { id } = event {
            followed.0.remove(id);
        }
    }
}

/// Compares settings instead of reading asset events. Those come a frame late, and would undo whatever a game
/// changed in an entity that it spawned in between.
pub(super) fn follow_changes(
    presets: Res<Assets<Preset>>,
    mut followed: ResMut<Followed>,
    bound: Query<(Entity, &FromPreset), Allow<Disabled>>,
    mut commands: Commands,
) {
    for (&id, given) in &mut followed.0 {
        let Some(preset) = presets.get(id).filter(|&preset| preset != given).cloned() else { continue };
        let before = core::mem::replace(given, preset.clone());
        let entities: Vec<_> =
            bound.iter().filter(|(_, to)| to.id() == id).map(|(entity, _)| entity).collect();
        commands.queue(move |world: &mut World| {
            for entity in entities {
                preset.update(world, entity, &before);
            }
        });
    }
}

impl Preset {
    /// Gives an entity the sections that differ from `before`.
    pub(crate) fn update(&self, world: &mut World, entity: Entity, before: &Self) {
        update_section(world, entity, self.facing.as_ref(), before.facing.as_ref());
        update_section(world, entity, self.movement.as_ref(), before.movement.as_ref());
        update_section(world, entity, self.collider.as_ref(), before.collider.as_ref());
        update_section(world, entity, self.avoidance.as_ref(), before.avoidance.as_ref());
        update_section(world, entity, self.pathfinder.as_ref(), before.pathfinder.as_ref());
    }
}

fn update_section<S: Settings>(world: &mut World, entity: Entity, now: Option<&S>, before: Option<&S>) {
    let Some(settings) = now.filter(|_| now != before) else { return };
    // An observer of the last insertion may have despawned it.
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    match entity.get_mut::<S::Of>() {
        Some(mut component) => settings.apply(&mut component),
        None if before.is_none() => {
            entity.insert(settings.build());
        }
        // The game took the component away, perhaps from a corpse, and a reload does not bring it back.
        None => {}
    }
}
