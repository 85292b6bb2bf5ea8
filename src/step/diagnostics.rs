//! A step's figures, for Bevy's diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore},
    ecs::system::SystemParam,
    platform::time::Instant,
    prelude::*,
};

/// Records nothing in an app that has no diagnostics.
#[derive(SystemParam)]
pub(crate) struct Stats<'w> {
    store: Option<ResMut<'w, DiagnosticsStore>>,
}

impl Stats<'_> {
    pub fn record(&mut self, path: DiagnosticPath, suffix: &'static str, value: f64) {
        let Some(store) = &mut self.store else { return };
        if store.get(&path).is_none() {
            store.add(Diagnostic::new(path.clone()).with_suffix(suffix));
        }
        if let Some(diagnostic) = store.get_mut(&path).filter(|diagnostic| diagnostic.is_enabled) {
            diagnostic.add_measurement(DiagnosticMeasurement { time: Instant::now(), value });
        }
    }
}
