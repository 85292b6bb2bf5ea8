//! An app with a window, a camera and input, but no screen and no GPU.

use std::{path::Path, time::Duration};

use bevy::{
    diagnostic::DiagnosticsPlugin,
    input::InputPlugin,
    prelude::*,
    render::{camera::camera_system, texture::ManualTextureViews},
    time::TimeUpdateStrategy,
};

/// Its window is 1280×720 with a camera on the origin, and a frame takes 20 ms.
pub fn windowed_app(assets: &Path, add_plugins: impl FnOnce(&mut App)) -> App {
    let assets = AssetPlugin { file_path: assets.display().to_string(), ..default() };
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        DiagnosticsPlugin,
        InputPlugin,
        WindowPlugin::default(),
        assets,
    ))
    .init_asset::<Shader>()
    .init_asset::<Image>()
    .init_asset::<TextureAtlasLayout>()
    .init_asset::<GizmoAsset>()
    .init_resource::<ManualTextureViews>()
    .add_systems(PostUpdate, camera_system)
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    add_plugins(&mut app);
    app.finish();
    app.cleanup();
    app.world_mut().spawn(Camera2d);
    app.update();
    app
}

/// Runs frames until something that another thread does, such as loading a file, is done.
#[track_caller]
pub fn update_until(app: &mut App, is_done: impl Fn(&World) -> bool) {
    for _ in 0..10_000 {
        app.update();
        if is_done(app.world()) {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    panic!("it never happened");
}
