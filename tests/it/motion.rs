//! Facing, movement, the pointer, and what they share.

mod clicking;
mod directions;
mod easing;
mod facing;
mod interface;
mod orders;
mod pointer;
pub mod rig;
mod saving;
mod smoothing;
mod spaces;
mod sprites;
mod steering;
mod velocity;
mod walking;
mod walls;
