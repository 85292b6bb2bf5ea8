//! The step's figures, for Bevy's diagnostics.

use core::time::Duration;

use bevy::{
    diagnostic::{Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore},
    ecs::system::SystemParam,
    platform::time::Instant,
    prelude::*,
};

use super::SweptColliderPlugin;

impl SweptColliderPlugin {
    /// The diagnostic for how many milliseconds the last step's `Collide` took.
    pub const COLLIDE_TIME: DiagnosticPath = DiagnosticPath::const_new("topdown/collide_time");
    /// The diagnostic for how many colliders were awake in the last step.
    pub const AWAKE_COLLIDERS: DiagnosticPath = DiagnosticPath::const_new("topdown/awake_colliders");
    /// The diagnostic for how many impacts the last step responded to.
    pub const IMPACTS: DiagnosticPath = DiagnosticPath::const_new("topdown/impacts");
}

/// Records nothing in an app that has no diagnostics.
#[derive(SystemParam)]
pub(super) struct StepStats<'w> {
    store: Option<ResMut<'w, DiagnosticsStore>>,
}

impl StepStats<'_> {
    pub fn record(&mut self, duration: Duration, awake: usize, impacts: usize) {
        let Some(store) = &mut self.store else { return };
        for (path, suffix, value) in [
            (SweptColliderPlugin::COLLIDE_TIME, "ms", duration.as_secs_f64() * 1e3),
            (SweptColliderPlugin::AWAKE_COLLIDERS, "", awake as f64),
            (SweptColliderPlugin::IMPACTS, "", impacts as f64),
        ] {
            if store.get(&path).is_none() {
                store.add(Diagnostic::new(path.clone()).with_suffix(suffix));
            }
            if let Some(diagnostic) = store.get_mut(&path).filter(|diagnostic| diagnostic.is_enabled) {
                diagnostic.add_measurement(DiagnosticMeasurement { time: Instant::now(), value });
            }
        }
    }
}
