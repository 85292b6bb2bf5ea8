//! Maps as assets.

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    prelude::*,
    tasks::futures::now_or_never,
};

use super::{
    CollisionMap, MapError, MapRules,
    files::{self, Files},
    format,
    watch::Watch,
};

const EXTENSIONS: &[&str] = &[
    #[cfg(feature = "tiled")]
    "tmx",
    #[cfg(feature = "ldtk")]
    "ldtk",
];

#[derive(TypePath)]
#[type_path = "bevy_topdown::maps"]
pub(super) struct MapLoader {
    watch: Watch,
    extensions: Vec<&'static str>,
}

impl MapLoader {
    /// A typed load finds a loader by its asset, and an untyped one takes the last that claims the extension. So this
    /// claims none that is taken, and a crate that draws the map gets the untyped loads, whichever was added first.
    pub fn new(server: &AssetServer, watch: Watch) -> Self {
        let is_free =
            |name: &&str| matches!(now_or_never(server.get_asset_loader_with_extension(name)), Some(Err(_)));
        Self { watch, extensions: EXTENSIONS.iter().copied().filter(is_free).collect() }
    }
}

impl AssetLoader for MapLoader {
    type Asset = CollisionMap;
    type Settings = MapRules;
    type Error = MapError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        rules: &MapRules,
        context: &mut LoadContext<'_>,
    ) -> Result<CollisionMap, MapError> {
        let asset = context.path().clone();
        let mut trail = self.watch.trail(&asset);
        let mut files = Files::of_asset(context, &mut trail);
        let read = async {
            let text = files.text(&files::read_to_limit(reader).await.map_err(|error| error.to_string())?)?;
            format::read(asset.path(), text, &mut files, rules).await
        };
        let map = read.await.map_err(|fault| MapError::new(asset.path(), fault));
        // After a failure too: the file that was missing or broken is the one to wait for.
        self.watch.follow(asset, trail);
        map
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}
