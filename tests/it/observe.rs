//! Catching warnings, and loading scenes that hold no assets.

use std::{
    any::TypeId,
    fmt::Debug,
    sync::{Arc, Mutex},
};

use bevy::{
    asset::{AssetPath, LoadFromPath, UntypedHandle},
    log::{
        tracing::{self, Event, Level, Subscriber, field::Field},
        tracing_subscriber::{Layer, Registry, layer::Context, prelude::*},
    },
};

/// The warnings that this thread logs while it runs `body`.
pub fn warnings_during(body: impl FnOnce()) -> Vec<String> {
    let caught = Arc::default();
    // With one subscriber alone, `tracing` lets another thread's first warning turn that warning off for all.
    let _second = tracing::Dispatch::new(Registry::default());
    tracing::subscriber::with_default(Registry::default().with(Catcher(Arc::clone(&caught))), body);
    caught.lock().unwrap().clone()
}

struct Catcher(Arc<Mutex<Vec<String>>>);

impl<S: Subscriber> Layer<S> for Catcher {
    fn on_event(&self, event: &Event, _: Context<S>) {
        if *event.metadata().level() <= Level::WARN {
            let mut text = String::new();
            event.record(&mut |_: &Field, value: &dyn Debug| text += &format!("{value:?}"));
            self.0.lock().unwrap().push(text);
        }
    }
}

pub struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        panic!("the scene holds no asset, but {path} was asked for")
    }
}
