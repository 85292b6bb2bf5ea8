//! Orders from the pointer.

use bevy::prelude::*;

use super::QuantizedMovement;
use crate::{
    pointer::{self, ClickButton, WorldClick, WorldPointer},
    step::space::{ScreenPos, WorldPos},
};

/// A press is a click until it has lasted this many seconds, or moved this many pixels. Otherwise a camera that
/// follows the hero would drag every destination along.
const CLICK_SECONDS: f32 = 0.2;
const CLICK_PIXELS: f32 = 3.0;

/// The order that a click gives.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub enum ClickOrder {
    /// [`QuantizedMovement::go_to`], or with shift, [`QuantizedMovement::queue`].
    #[default]
    GoTo,
    /// [`QuantizedMovement::head_toward`].
    HeadToward,
}

/// Clicks and taps give orders to the entity's [`QuantizedMovement`].
///
/// Holding the button follows the pointer, and a shift-click queues a waypoint.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct ClickToMove {
    button: ClickButton,
    order: ClickOrder,
    follows_while_held: bool,
    hold: Option<Hold>,
}

/// A press that gave an order, and is not yet released.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
struct Hold {
    pressed_at: Option<ScreenPos>,
    seconds: f32,
    ordered: WorldPos,
}

impl Default for ClickToMove {
    fn default() -> Self {
        Self { button: default(), order: default(), follows_while_held: true, hold: None }
    }
}

impl ClickToMove {
    /// Listens to this button, not the primary one.
    #[must_use]
    pub fn with_button(mut self, button: ClickButton) -> Self {
        self.set_button(button);
        self
    }

    /// Gives this order, not [`ClickOrder::GoTo`].
    #[must_use]
    pub fn with_order(mut self, order: ClickOrder) -> Self {
        self.set_order(order);
        self
    }

    /// Whether holding the button follows the pointer. It does unless said.
    #[must_use]
    pub fn with_follows_while_held(mut self, follows: bool) -> Self {
        self.set_follows_while_held(follows);
        self
    }

    /// The button that gives orders.
    pub fn button(&self) -> ClickButton {
        self.button
    }

    /// See [`with_button`](Self::with_button).
    pub fn set_button(&mut self, button: ClickButton) {
        self.button = button;
    }

    /// The order that a click gives.
    pub fn order(&self) -> ClickOrder {
        self.order
    }

    /// See [`with_order`](Self::with_order).
    pub fn set_order(&mut self, order: ClickOrder) {
        self.order = order;
    }

    /// Whether holding the button follows the pointer.
    pub fn follows_while_held(&self) -> bool {
        self.follows_while_held
    }

    /// See [`with_follows_while_held`](Self::with_follows_while_held).
    pub fn set_follows_while_held(&mut self, follows: bool) {
        self.follows_while_held = follows;
    }

    fn take(&mut self, click: WorldClick, pointer: &WorldPointer, movement: &mut QuantizedMovement) {
        if click.shift && self.order == ClickOrder::GoTo {
            self.hold = None;
            return movement.queue(click.position);
        }
        self.hold =
            Some(Hold { pressed_at: pointer.screen_position(), seconds: 0.0, ordered: click.position });
        // A new click gets a new answer, even on the same spot.
        movement.reported = None;
        self.order.give(movement, click.position);
    }

    /// Where a held button now leads, if that has changed.
    fn follow(&mut self, pointer: &WorldPointer, seconds: f32) -> Option<WorldPos> {
        self.hold.take_if(|_| !(self.follows_while_held && pointer.pressed(self.button)));
        let hold = self.hold.as_mut()?;
        hold.seconds += seconds;
        let is_still =
            hold.pressed_at.zip(pointer.screen_position()).is_some_and(|(a, b)| a.distance(b) < CLICK_PIXELS);
        if !is_still {
            hold.pressed_at = None;
        } else if hold.seconds < CLICK_SECONDS {
            return None;
        }
        hold.ordered = pointer.position().filter(|&position| position != hold.ordered)?;
        Some(hold.ordered)
    }
}

impl ClickOrder {
    fn give(self, movement: &mut QuantizedMovement, point: WorldPos) {
        match self {
            Self::GoTo => movement.go_to(point),
            Self::HeadToward => movement.head_toward(point),
        }
    }
}

pub(super) fn give_orders(
    pointer: Res<WorldPointer>,
    (time, clock): (Res<Time>, Res<Time<Virtual>>),
    mut units: Query<(&mut ClickToMove, &mut QuantizedMovement)>,
) {
    if pointer::is_paused(&clock) {
        return;
    }
    for (mut control, mut movement) in &mut units {
        let button = control.button;
        for click in pointer.clicks().filter(|click| click.button == button) {
            control.take(click, &pointer, &mut movement);
        }
        if control.hold.is_some()
            && let Some(point) = control.follow(&pointer, time.delta_secs())
            && !movement.is_steering()
        {
            control.order.give(&mut movement, point);
        }
    }
}
