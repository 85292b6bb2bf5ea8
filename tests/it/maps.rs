//! Tiled and LDtk maps, from files to walls that stop a body.

mod bad_input;
mod desk;
mod ldtk;
mod live;
mod marks;
mod merging;
mod probes;
mod tiled;
