//! Measures whole frames and pair sweeps: `cargo bench`, or `cargo bench -- horde rays` for some rows.
//!
//! The package in `compare/` runs these same modules beside other engines.

mod engines;
mod judge;
mod loads;
mod measure;
mod pairs;
mod scene;
#[path = "../../tests/cases/scorer.rs"]
mod scorer;
mod snaps;
mod suite;
mod targets;

fn main() -> std::process::ExitCode {
    suite::run(&[], &[])
}
