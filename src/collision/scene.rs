//! What a step's solvers read.

use super::{contacts::Contacts, registry::Registry};
use crate::step::tolerance::Tolerance;

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub registry: &'a Registry,
    pub contacts: &'a Contacts,
    pub tolerance: Tolerance,
    pub seconds: f32,
}
