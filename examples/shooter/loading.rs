//! Loads the game's files, and starts the first round when all are in.

use std::marker::PhantomData;

use bevy::{
    asset::{AssetLoader, LoadContext, LoadState, io::Reader},
    prelude::*,
};
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::round::Phase;

pub fn plugin(app: &mut App) {
    app.init_resource::<Needed>()
        .add_systems(Startup, spawn_notice)
        .add_systems(Update, start_when_loaded.run_if(in_state(Phase::Loading)));
}

/// The assets that a round cannot start without.
#[derive(Resource, Default)]
struct Needed(Vec<UntypedHandle>);

#[derive(Component)]
struct Notice;

/// Starts to load an asset, and holds the game back until it is in.
pub fn need<A: Asset>(world: &mut World, path: String) -> Handle<A> {
    let handle = world.load_asset(path);
    world.resource_mut::<Needed>().0.push(handle.clone().untyped());
    handle
}

/// Keeps the resource `R` equal to a RON file. A save that does not parse is logged and changes nothing.
pub fn mirror_file<R: Resource + Asset + Clone + DeserializeOwned>(app: &mut App, path: &'static str) {
    let extension = path.split_once('.').map_or(path, |(_, extension)| extension);
    app.init_asset::<R>().register_asset_loader(RonLoader::<R>([extension], PhantomData));
    let handle = need::<R>(app.world_mut(), path.into());
    let copy = move |mut commands: Commands, assets: Res<Assets<R>>| {
        if let Some(value) = assets.get(&handle) {
            commands.insert_resource(value.clone());
        }
    };
    app.add_systems(
        PostUpdate,
        copy.run_if(on_message::<AssetEvent<R>>).after(bevy::asset::AssetEventSystems),
    );
}

#[derive(TypePath)]
struct RonLoader<A>([&'static str; 1], PhantomData<A>);

impl<A: Asset + DeserializeOwned> AssetLoader for RonLoader<A> {
    type Asset = A;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<A> {
        let mut text = String::new();
        bevy::asset::AsyncReadExt::read_to_string(reader, &mut text).await?;
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        Ok(options.from_str(text.trim_start_matches('\u{feff}'))?)
    }

    fn extensions(&self) -> &[&str] {
        &self.0
    }
}

fn spawn_notice(mut commands: Commands) {
    let node = Node { margin: UiRect::all(px(24)), max_width: percent(65), ..default() };
    commands.spawn((Notice, Text::new("Loading"), node, DespawnOnExit(Phase::Loading)));
}

fn start_when_loaded(
    needed: Res<Needed>,
    assets: Res<AssetServer>,
    mut notice: Single<&mut Text, With<Notice>>,
    mut phase: ResMut<NextState<Phase>>,
) {
    match needed.0.iter().map(|handle| assets.load_state(handle)).find(|state| !state.is_loaded()) {
        None => phase.set(Phase::Playing),
        Some(LoadState::Failed(error)) => notice.0 = error.to_string(),
        Some(_) => {}
    }
}
