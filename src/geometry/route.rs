//! Shortest routes among walls, for a body of any shape on any set of directions.
//!
//! Each part knows only those before it:
//!
//! 1. `obstacle` grows the walls by the body, which is then a point.
//! 2. `carve` and `floor` cut the ground that is left into convex cells, a patch at a time.
//! 3. `cones` and `sight` find which corners a point must know of. Between two allowed directions every staircase is
//!    as long as any other, so a corner that lies on one stands for all beyond it. That keeps the graph sparse.
//! 4. `map` joins the corners, and `search` finds the shortest way through them.
//! 5. `legs` lays that out along the allowed directions, with few turns.
//!
//! A map is a function of its walls alone, whatever order they came in.

mod carve;
mod cones;
mod floor;
mod lattice;
mod legs;
mod map;
mod obstacle;
mod search;
mod sight;
mod slip;

pub(crate) use self::{
    map::Map,
    obstacle::{Footprint, Wall},
    search::Search,
    slip::{Slip, Surroundings},
};
