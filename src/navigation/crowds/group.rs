//! Sending many walkers to one place.

use bevy::prelude::*;

use super::Avoidance;
use crate::{movement::QuantizedMovement, step::space::WorldPos};

/// A command that sends walkers to one place, where they end in a compact group, each with one
/// [`Arrived`](crate::Arrived).
///
/// Any that lacks an [`Avoidance`] is given one. An entity that is gone, or is no walker, is left out.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// # #[derive(Component)] struct Selected;
/// fn rally(mut commands: Commands, selected: Query<Entity, With<Selected>>) {
///     commands.queue(GroupOrder::new(&selected, WorldPos::new(200.0, 0.0)));
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct GroupOrder {
    walkers: Vec<Entity>,
    destination: WorldPos,
}

impl GroupOrder {
    /// Sends these walkers there.
    pub fn new(walkers: impl IntoIterator<Item = Entity>, destination: WorldPos) -> Self {
        Self { walkers: walkers.into_iter().collect(), destination }
    }
}

impl Command for GroupOrder {
    type Out = ();

    fn apply(self, world: &mut World) {
        for walker in self.walkers {
            if let Some(mut movement) = world.get_mut::<QuantizedMovement>(walker) {
                movement.go_to(self.destination);
                world.entity_mut(walker).insert_if_new(Avoidance::default());
            }
        }
    }
}
