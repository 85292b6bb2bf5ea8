//! Takes a step's impacts in time order. `docs/architecture.md` has the job of each module, and which may call which.

mod bodies;
mod contacts;
mod couple;
mod gather;
mod island;
mod narrow;
mod nearby;
mod overlaps;
mod planes;
mod recover;
mod respond;
mod sparse;
mod state;
mod step;
mod together;

pub(super) use self::step::Solver;
use self::{
    bodies::{Bodies, Body, IN_A_ROW, Motion, Part},
    contacts::{Due, Touching},
    couple::{Couple, Impact, Pieces},
    gather::{Gathering, Near, Place, Standing},
    island::{Island, Link, Member, Outcome, WALL},
    nearby::{Colliders, Nearby},
    overlaps::{Exit, ONE_SURFACE, Overlaps},
    planes::{Plane, Planes},
    recover::Recovery,
    respond::Side,
    sparse::Sparse,
    state::State,
    together::Together,
};
