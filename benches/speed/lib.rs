//! The scenes and judges that the benchmarks, the comparisons in `compare/` and the tests share.

pub mod boss;
pub mod crowds;
pub mod engines;
pub mod grids;
pub mod judge;
mod loads;
#[cfg(feature = "maps")]
mod maps;
pub mod measure;
pub mod navigation;
pub mod pairs;
pub mod scene;
pub mod scorer;
mod snaps;
pub mod suite;
mod targets;
pub mod turrets;
