//! The movement component, and its settings.

use bevy::{
    ecs::{entity::MapEntities, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    guide::{Detour, Guide},
    legs::{FirstLeg, Legs},
    orders::{Order, Path, Refused},
    stride::Stride,
    throw::{Dash, Endings, Knockback},
    tiles::Crossing,
    verdict::{Report, Struggle},
    walk::Quiet,
};
use crate::{
    geometry::{Directions, HYSTERESIS},
    step::velocity::{SelfPropelled, Velocity},
};

/// Moves an entity along a set of [`Directions`], by the orders that it is given.
///
/// It writes the entity's [`Velocity`] in every step: to throw the entity, use
/// [`knock_back`](Self::knock_back). Changing a setting keeps the order.
#[derive(Component, MapEntities, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Velocity, SelfPropelled, Quiet)]
#[component(on_remove = hand_back_velocity)]
pub struct QuantizedMovement {
    pub(super) directions: Directions,
    pub(super) speed: f32,
    pub(super) acceleration: Option<f32>,
    pub(super) braking: Option<f32>,
    pub(super) first_leg: FirstLeg,
    pub(super) dead_zone: f32,
    pub(super) hysteresis: f32,
    pub(super) patience: f32,
    #[reflect(default)]
    pub(super) corner_slip: f32,
    #[reflect(default)]
    pub(super) slides_at_full_speed: bool,
    #[reflect(default)]
    pub(super) grid: Option<Vec2>,
    #[reflect(default)]
    pub(super) diagonal_grace: f32,

    #[entities]
    pub(super) order: Order,
    /// The destination, the next waypoint, or where the quarry was last seen.
    pub(super) goal: Vec2,
    pub(super) path: Path,
    pub(super) legs: Legs,
    pub(super) knockback: Knockback,
    /// Those that fade beside it. There are none unless that one does.
    #[reflect(default)]
    pub(super) more_knockbacks: Vec<Knockback>,
    #[reflect(default)]
    pub(super) dash: Option<Dash>,
    #[reflect(default)]
    pub(super) crossing: Option<Crossing>,
    /// The diagonal that it keeps to though one of its keys is up, and for how much longer.
    #[reflect(default)]
    pub(super) grace: Option<(Vec2, f32)>,
    /// The way that it was steered while it had to wait for its first look at the tiles.
    #[reflect(default)]
    pub(super) tap: Option<Vec2>,
    pub(super) refused: Option<Refused>,

    #[reflect(default)]
    pub(crate) guide: Guide,
    #[reflect(default)]
    pub(crate) detour: Detour,
    /// The way into the opening that it has just slipped to.
    #[reflect(default)]
    pub(crate) opening: Option<Vec2>,

    /// The present speed.
    pub(super) pace: f32,
    /// The direction last walked in.
    pub(super) heading: Vec2,
    /// The translation as the last step left it.
    pub(super) left_at: Vec2,
    /// What rounding has kept out of the translation. Without it a walker would creep off its line.
    pub(super) carry: Vec2,
    /// The last move toward a goal, unless it has been judged or the order has changed.
    pub(super) stride: Option<Stride>,
    pub(super) struggle: Option<Struggle>,
    pub(super) reported: Option<Report>,
    #[reflect(default)]
    pub(super) endings: Endings,
    /// The last move, and where in the world it was meant to end.
    #[reflect(default)]
    pub(super) meant: (Vec2, Vec2),
    /// For how many seconds it has been carried back, or held up between tiles.
    #[reflect(default)]
    pub(super) stalled: f32,
}

impl Default for QuantizedMovement {
    /// Eight directions, at 100 units a second.
    fn default() -> Self {
        Self::new(Directions::eight(), 100.0)
    }
}

impl QuantizedMovement {
    /// Stands still until it is given an order. `speed` is in world units a second, the same in every direction.
    pub fn new(directions: Directions, speed: f32) -> Self {
        Self {
            directions,
            speed,
            acceleration: None,
            braking: None,
            first_leg: FirstLeg::default(),
            dead_zone: 0.1,
            hysteresis: HYSTERESIS,
            patience: 0.3,
            order: Order::Idle,
            goal: Vec2::ZERO,
            path: Path::default(),
            legs: Legs::default(),
            knockback: Knockback::default(),
            refused: None,
            pace: 0.0,
            heading: Vec2::ZERO,
            left_at: Vec2::ZERO,
            carry: Vec2::ZERO,
            stride: None,
            struggle: None,
            reported: None,
            corner_slip: 0.0,
            slides_at_full_speed: false,
            grid: None,
            diagonal_grace: 0.0,
            more_knockbacks: Vec::new(),
            dash: None,
            crossing: None,
            grace: None,
            tap: None,
            guide: Guide::None,
            detour: Detour::default(),
            opening: None,
            endings: Endings::default(),
            meant: default(),
            stalled: 0.0,
        }
    }

    /// Gathers speed at this many units a second squared, not at once.
    #[must_use]
    pub fn with_acceleration(mut self, acceleration: f32) -> Self {
        self.set_acceleration(Some(acceleration));
        self
    }

    /// Loses speed at this many units a second squared, not at once. It still arrives exactly.
    #[must_use]
    pub fn with_braking(mut self, braking: f32) -> Self {
        self.set_braking(Some(braking));
        self
    }

    /// Which of the two legs to a destination comes first.
    #[must_use]
    pub fn with_first_leg(mut self, first_leg: FirstLeg) -> Self {
        self.set_first_leg(first_leg);
        self
    }

    /// [`steer`](Self::steer) takes a vector no longer than this for zero. 0.1 unless said.
    #[must_use]
    pub fn with_dead_zone(mut self, length: f32) -> Self {
        self.set_dead_zone(length);
        self
    }

    /// How far past the border of its sector a stick must go to change direction. 0.1 radians unless said.
    #[must_use]
    pub fn with_hysteresis(mut self, radians: f32) -> Self {
        self.set_hysteresis(radians);
        self
    }

    /// How long it waits for the way to clear before it is [`Blocked`](super::Blocked). 0.3 seconds unless said.
    #[must_use]
    pub fn with_patience(mut self, seconds: f32) -> Self {
        self.set_patience(seconds);
        self
    }

    /// Slips round a corner that it clips by no more than this, and into a gap that it is steered at as it slides by.
    ///
    /// It needs a [`SweptCollider`](crate::SweptCollider).
    #[must_use]
    pub fn with_corner_slip(mut self, distance: f32) -> Self {
        self.set_corner_slip(distance);
        self
    }

    /// Keeps its whole speed along a wall that it is steered into at a slant.
    #[must_use]
    pub fn with_full_speed_slide(mut self) -> Self {
        self.set_slides_at_full_speed(true);
        self
    }

    /// Goes tile by tile, and rests only at whole multiples of `cell`.
    ///
    /// With a [`SweptCollider`](crate::SweptCollider), it sets out for no tile that is barred or that another has set out for.
    #[must_use]
    pub fn with_grid(mut self, cell: Vec2) -> Self {
        self.set_grid(Some(cell));
        self
    }

    /// Keeps to a diagonal for this many seconds after one of its two keys is let go, so that letting go of both
    /// leaves it facing that way. 0.05 suits most hands.
    #[must_use]
    pub fn with_diagonal_grace(mut self, seconds: f32) -> Self {
        self.set_diagonal_grace(seconds);
        self
    }

    /// The directions that it may move in.
    pub fn directions(&self) -> &Directions {
        &self.directions
    }

    /// Changes the directions, and plans the rest of the way on them.
    pub fn set_directions(&mut self, directions: Directions) {
        if self.directions != directions {
            self.directions = directions;
            (self.legs, self.struggle, self.grace) = default();
            self.detour.clear();
            self.order.snap_to(&self.directions);
            self.heading = self.directions.snap(self.heading).map_or(Vec2::ZERO, Vec2::from);
        }
    }

    /// The top speed, in world units a second.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Changes the top speed. One that is negative or not finite gives a warning and counts as zero.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed;
    }

    /// See [`with_acceleration`](Self::with_acceleration).
    pub fn acceleration(&self) -> Option<f32> {
        self.acceleration
    }

    /// `None` starts at once. So does a rate that is not positive, with a warning.
    pub fn set_acceleration(&mut self, acceleration: Option<f32>) {
        self.acceleration = acceleration;
    }

    /// See [`with_braking`](Self::with_braking).
    pub fn braking(&self) -> Option<f32> {
        self.braking
    }

    /// `None` stops at once. So does a rate that is not positive, with a warning.
    pub fn set_braking(&mut self, braking: Option<f32>) {
        self.braking = braking;
    }

    /// See [`with_first_leg`](Self::with_first_leg).
    pub fn first_leg(&self) -> FirstLeg {
        self.first_leg
    }

    /// Takes effect from the next destination or waypoint.
    pub fn set_first_leg(&mut self, first_leg: FirstLeg) {
        self.first_leg = first_leg;
    }

    /// See [`with_dead_zone`](Self::with_dead_zone).
    pub fn dead_zone(&self) -> f32 {
        self.dead_zone
    }

    /// See [`with_dead_zone`](Self::with_dead_zone).
    pub fn set_dead_zone(&mut self, length: f32) {
        self.dead_zone = length;
    }

    /// See [`with_hysteresis`](Self::with_hysteresis).
    pub fn hysteresis(&self) -> f32 {
        self.hysteresis
    }

    /// See [`with_hysteresis`](Self::with_hysteresis).
    pub fn set_hysteresis(&mut self, radians: f32) {
        self.hysteresis = radians;
    }

    /// See [`with_patience`](Self::with_patience).
    pub fn patience(&self) -> f32 {
        self.patience
    }

    /// See [`with_patience`](Self::with_patience).
    pub fn set_patience(&mut self, seconds: f32) {
        self.patience = seconds;
    }

    /// See [`with_corner_slip`](Self::with_corner_slip). Zero if it does not slip.
    pub fn corner_slip(&self) -> f32 {
        self.corner_slip
    }

    /// A distance that is negative or not finite gives a warning and counts as zero.
    pub fn set_corner_slip(&mut self, distance: f32) {
        self.corner_slip = distance;
    }

    /// See [`with_full_speed_slide`](Self::with_full_speed_slide).
    pub fn slides_at_full_speed(&self) -> bool {
        self.slides_at_full_speed
    }

    /// See [`with_full_speed_slide`](Self::with_full_speed_slide).
    pub fn set_slides_at_full_speed(&mut self, slides: bool) {
        self.slides_at_full_speed = slides;
    }

    /// See [`with_grid`](Self::with_grid).
    pub fn grid(&self) -> Option<Vec2> {
        self.grid
    }

    /// `None` moves freely. So does a cell that is not positive and finite, with a warning.
    pub fn set_grid(&mut self, cell: Option<Vec2>) {
        if core::mem::replace(&mut self.grid, cell) != cell {
            (self.crossing, self.struggle, self.stride) = default();
            self.detour.clear();
        }
    }

    /// See [`with_diagonal_grace`](Self::with_diagonal_grace).
    pub fn diagonal_grace(&self) -> f32 {
        self.diagonal_grace
    }

    /// A time that is negative or not finite gives a warning and counts as zero.
    pub fn set_diagonal_grace(&mut self, seconds: f32) {
        self.diagonal_grace = seconds;
    }
}

/// Leaves the entity at rest, and free to be moved by its [`Velocity`].
fn hand_back_velocity(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut velocity) = world.get_mut::<Velocity>(entity) {
        velocity.set_if_neq(Velocity::default());
    }
    world.commands().entity(entity).try_remove::<(SelfPropelled, Quiet)>();
}
