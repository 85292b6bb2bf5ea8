//! Takes a step's impacts in time order.
//!
//! Each module calls only those in the rows below it.
//!
//! | modules | job |
//! | --- | --- |
//! | `step` | owns the queue of events, and drives the rest |
//! | `recover` | turns the overlaps that a step starts with into eases |
//! | `together` | has an island solved, and gives its bodies their motions |
//! | `gather` | finds the bodies of an island, and the links between them |
//! | `respond`, `narrow` | what the two sides of an impact do about it, and when a pair next has one |
//! | `state` | lends out the owners below, and reads a pair from them |
//! | `contacts`, `nearby`, `overlaps`, `planes` | own what touches, what is near, what is inside what, and what limits a motion |
//! | `bodies`, `island` | owns poses and motions; is the pure function by which bodies move as a group |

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
    overlaps::{Guard, Overlaps, Passage},
    planes::{Plane, Planes},
    recover::Recovery,
    respond::Side,
    sparse::Sparse,
    state::State,
    together::Together,
};
