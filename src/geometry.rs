//! Shapes, sweeps, directions and polar form: plain maths, with no ECS in it.
//!
//! [`sweep`] finds when, where and how two moving [`Shape`]s first meet. [`sweep_points`],
//! [`sweep_point_segment`] and [`sweep_segments`] are the ladder that defines its answer.

pub(crate) mod bounds;
pub(crate) mod cast;
pub(crate) mod convex;
pub(crate) mod form;
pub(crate) mod impact;
pub(crate) mod index;
pub(crate) mod overlap;
pub(crate) mod pair;
pub(crate) mod parting;
pub(crate) mod path;
pub(crate) mod planes;
mod plugs;
pub(crate) mod portion;
pub(crate) mod quad;
pub(crate) mod route;
pub(crate) mod seam;

mod directions;
mod grid;
mod hull;
mod ladder;
mod outline;
mod polar;
mod rounded;
mod shape;
mod trace;
mod tree;
pub(crate) mod turning;

pub(crate) use self::{
    bounds::Bounds,
    cast::{Cast, Contact, Levels, Meeting, cast},
    convex::Convex,
    form::{Form, Moving, piece_pairs},
    index::{Entry, Index},
    overlap::Obstacle,
    pair::{Axis, Pair, Separation},
    path::Path,
    planes::{FASTEST_ESCAPE, HalfPlane, allowed, nearest_allowed},
    portion::Portion,
    quad::Item,
    seam::{Surface, Touch, gap_along, has_other_face},
};
pub(crate) use directions::HYSTERESIS;
pub use directions::{Directions, DirectionsError, DirectionsKind, Sector};
pub use impact::{Impact, Motion, sweep};
pub use ladder::{sweep_point_segment, sweep_points, sweep_points_3d, sweep_segments};
pub use outline::ShapeError;
pub use polar::Polar;
pub(crate) use polar::{angle_of, direction_of};
pub use shape::{Shape, ShapeKind};
pub use trace::{TraceError, trace_outline};
