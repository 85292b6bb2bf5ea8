//! Measures whole frames and pair sweeps: `cargo bench`, or `cargo bench -- horde rays` for some rows.
//!
//! The package in `compare/` runs the same rows beside other engines.

#[global_allocator]
static ALLOCATOR: yardstick::measure::Allocator = yardstick::measure::ALLOCATOR;

fn main() -> std::process::ExitCode {
    yardstick::suite::run(Default::default())
}
