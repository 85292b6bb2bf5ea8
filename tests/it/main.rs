//! Every integration test, in one binary: each binary would link Bevy again.
