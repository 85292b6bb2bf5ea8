//! Every integration test, in one binary: each binary would link Bevy again.

mod dice;
mod figure;
mod sweep;
mod xy;
