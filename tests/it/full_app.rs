//! An app with all of Bevy's default plugins, but no real window and no GPU.

use std::{path::Path, time::Duration};

use bevy::{
    app::TerminalCtrlCHandlerPlugin,
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings, sync_world::SyncWorldPlugin},
    time::TimeUpdateStrategy,
    winit::WinitPlugin,
};

/// Its window is 1280×720 with a camera on the origin, and a frame takes 20 ms.
pub fn full_app(assets: &Path, add_plugins: impl FnOnce(&mut App)) -> App {
    let no_gpu = WgpuSettings { backends: None, ..default() };
    let plugins = DefaultPlugins
        .set(RenderPlugin { render_creation: no_gpu.into(), ..default() })
        .set(AssetPlugin { file_path: assets.display().to_string(), ..default() })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    // Without a GPU Bevy leaves out `SyncWorldPlugin`, yet despawning a camera needs it.
    app.add_plugins((plugins, SyncWorldPlugin))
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
