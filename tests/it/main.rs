//! Every integration test, in one binary: each binary would link Bevy again.

mod collision;
mod dice;
mod feel;
mod figure;
mod gizmos;
mod home;
mod maps;
mod motion;
mod navigation;
mod observe;
mod panel;
mod presets;
mod proof;
mod stage;
mod sweep;
mod trace;
mod windowed;
mod xy;
