//! Runs the crate's benchmarks beside other engines, which take turns so that noise falls on all alike.
//!
//! ```sh
//! cargo run --release --all-features                       # everything
//! ENGINES=ours,bare,box2d cargo run --release -- bullets   # one row
//! ```

#[cfg(feature = "avian")]
mod avian;
mod box2d;
mod orca;
#[cfg(feature = "rapier")]
mod rapier;
mod routers;

#[global_allocator]
static ALLOCATOR: yardstick::measure::Allocator = yardstick::measure::ALLOCATOR;

fn main() -> std::process::ExitCode {
    let peers = [
        box2d::ONE_WORKER,
        box2d::TWO_WORKERS,
        #[cfg(feature = "rapier")]
        rapier::RAPIER,
        #[cfg(feature = "avian")]
        avian::AVIAN,
    ];
    let sweepers = [
        box2d::SHAPE_CAST,
        #[cfg(feature = "rapier")]
        rapier::PARRY,
    ];
    yardstick::suite::run(yardstick::suite::Peers {
        engines: &peers,
        sweepers: &sweepers,
        orca: Some(orca::start),
        routers: &routers::ALL,
    })
}
