//! Every integration test, in one binary: each binary would link Bevy again.

mod collision;
mod dice;
mod figure;
mod observe;
mod proof;
mod stage;
mod sweep;
mod xy;
