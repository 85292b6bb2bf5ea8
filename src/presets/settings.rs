//! The settings of the components, apart from their orders, targets and contacts.
//!
//! Each struct is a section of the file too. Its values are those of code; its attributes give their form.

use bevy::{ecs::component::Mutable, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    form::{Amount, AmountOfDegrees, As, Bearing, Pair, Positive, Size, Whole},
    values::{ArcForm, DirectionsForm, FirstLegForm, LayersForm, ResponseForm, ShapeForm},
};
use crate::{
    Aim, Avoidance, FaceTarget, FirstLeg, Layers, LocalPos, Pathfinder, QuantizedMovement, Response,
    SweptCollider, TurnArc,
    geometry::{Directions, Shape},
};

pub(crate) trait Settings: PartialEq {
    type Of: Component<Mutability = Mutable>;

    fn of(component: &Self::Of) -> Self;
    /// Keeps whatever is not a setting.
    fn apply(&self, component: &mut Self::Of);
    fn build(&self) -> Self::Of;
}

/// The targets that need nothing from a running game.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Cursor,
    Travel,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename = "FaceTarget", default, deny_unknown_fields)]
pub(crate) struct FacingSettings {
    /// `None` where the game gives the target.
    pub target: Option<Target>,
    #[serde(with = "As::<Bearing>")]
    pub art_facing: Dir2,
    #[serde(with = "As::<Pair>")]
    pub pivot: Vec2,
    #[serde(with = "As::<Option<AmountOfDegrees>>")]
    pub turn_rate: Option<f32>,
    #[serde(with = "As::<Amount>")]
    pub dead_zone: f32,
    #[serde(with = "As::<Option<DirectionsForm>>")]
    pub snap: Option<Directions>,
    #[serde(with = "As::<AmountOfDegrees>")]
    pub hysteresis: f32,
    #[serde(with = "As::<Option<ArcForm>>")]
    pub arc: Option<TurnArc>,
    #[serde(with = "As::<Option<Amount>>")]
    pub lead: Option<f32>,
}

impl Default for FacingSettings {
    fn default() -> Self {
        Self::of(&FaceTarget::default())
    }
}

impl Settings for FacingSettings {
    type Of = FaceTarget;

    fn of(facing: &FaceTarget) -> Self {
        Self {
            target: match facing.target() {
                Aim::Cursor => Some(Target::Cursor),
                Aim::Travel => Some(Target::Travel),
                _ => None,
            },
            art_facing: facing.art_facing(),
            pivot: facing.pivot().0,
            turn_rate: limit(facing.turn_rate()),
            dead_zone: facing.dead_zone(),
            snap: facing.snap().cloned(),
            hysteresis: facing.hysteresis(),
            arc: facing.arc(),
            lead: limit(facing.lead()),
        }
    }

    fn apply(&self, facing: &mut FaceTarget) {
        match (self.target, facing.target()) {
            (None, _) | (_, Aim::Point(_) | Aim::Entity(_) | Aim::Direction(_)) => {}
            (Some(Target::Cursor), _) => facing.set_target(Aim::Cursor),
            (Some(Target::Travel), _) => facing.set_target(Aim::Travel),
        }
        facing.set_art_facing(self.art_facing);
        facing.set_pivot(LocalPos(self.pivot));
        facing.set_turn_rate(self.turn_rate);
        facing.set_dead_zone(self.dead_zone);
        facing.set_snap(self.snap.clone());
        facing.set_hysteresis(self.hysteresis);
        facing.set_arc(self.arc);
        facing.set_lead(self.lead);
    }

    fn build(&self) -> FaceTarget {
        applied(self, FaceTarget::default())
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename = "QuantizedMovement", default, deny_unknown_fields)]
pub(crate) struct MovementSettings {
    #[serde(with = "As::<DirectionsForm>")]
    pub directions: Directions,
    #[serde(with = "As::<Amount>")]
    pub speed: f32,
    #[serde(with = "As::<Option<Amount>>")]
    pub acceleration: Option<f32>,
    #[serde(with = "As::<Option<Amount>>")]
    pub braking: Option<f32>,
    #[serde(with = "FirstLegForm")]
    pub first_leg: FirstLeg,
    #[serde(with = "As::<Amount>")]
    pub dead_zone: f32,
    #[serde(with = "As::<AmountOfDegrees>")]
    pub hysteresis: f32,
    #[serde(with = "As::<Amount>")]
    pub patience: f32,
    #[serde(with = "As::<Amount>", skip_serializing_if = "is_off")]
    pub corner_slip: f32,
    #[serde(skip_serializing_if = "is_off")]
    pub full_speed_slide: bool,
    #[serde(with = "As::<Option<Size>>", skip_serializing_if = "is_off")]
    pub grid: Option<Vec2>,
    #[serde(with = "As::<Amount>", skip_serializing_if = "is_off")]
    pub diagonal_grace: f32,
}

impl Default for MovementSettings {
    fn default() -> Self {
        Self::of(&QuantizedMovement::new(Directions::eight(), 100.0))
    }
}

impl Settings for MovementSettings {
    type Of = QuantizedMovement;

    fn of(movement: &QuantizedMovement) -> Self {
        Self {
            directions: movement.directions().clone(),
            speed: movement.speed(),
            acceleration: limit(movement.acceleration()),
            braking: limit(movement.braking()),
            first_leg: movement.first_leg(),
            dead_zone: movement.dead_zone(),
            hysteresis: movement.hysteresis(),
            // A file holds finite numbers only, and this wait is as endless.
            patience: movement.patience().min(f32::MAX),
            corner_slip: movement.corner_slip(),
            full_speed_slide: movement.slides_at_full_speed(),
            grid: movement.grid(),
            diagonal_grace: movement.diagonal_grace(),
        }
    }

    fn apply(&self, movement: &mut QuantizedMovement) {
        movement.set_directions(self.directions.clone());
        movement.set_speed(self.speed);
        movement.set_acceleration(self.acceleration);
        movement.set_braking(self.braking);
        movement.set_first_leg(self.first_leg);
        movement.set_dead_zone(self.dead_zone);
        movement.set_hysteresis(self.hysteresis);
        movement.set_patience(self.patience);
        movement.set_corner_slip(self.corner_slip);
        movement.set_slides_at_full_speed(self.full_speed_slide);
        movement.set_grid(self.grid);
        movement.set_diagonal_grace(self.diagonal_grace);
    }

    fn build(&self) -> QuantizedMovement {
        applied(self, QuantizedMovement::new(self.directions.clone(), self.speed))
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename = "SweptCollider", default, deny_unknown_fields)]
pub(crate) struct ColliderSettings {
    #[serde(with = "As::<ShapeForm>")]
    pub shape: Shape,
    #[serde(with = "As::<ResponseForm>")]
    pub response: Response,
    #[serde(with = "As::<Option<Positive>>", skip_serializing_if = "Option::is_none")]
    pub weight: Option<f32>,
    #[serde(with = "As::<LayersForm>")]
    pub member: Layers,
    #[serde(with = "As::<LayersForm>")]
    pub meets: Layers,
    #[serde(with = "As::<LayersForm>")]
    pub passes: Layers,
    #[serde(with = "As::<Option<Whole>>")]
    pub hit_limit: Option<u32>,
    #[serde(with = "As::<Option<Bearing>>")]
    pub one_way: Option<Dir2>,
}

impl Default for ColliderSettings {
    fn default() -> Self {
        Self::of(&SweptCollider::new(Shape::point()))
    }
}

impl Settings for ColliderSettings {
    type Of = SweptCollider;

    fn of(collider: &SweptCollider) -> Self {
        Self {
            shape: collider.shape().clone(),
            response: collider.response(),
            weight: collider.weight(),
            member: collider.member(),
            meets: collider.meets(),
            passes: collider.passes(),
            hit_limit: collider.hit_limit(),
            one_way: collider.one_way_direction(),
        }
    }

    fn apply(&self, collider: &mut SweptCollider) {
        if *collider.shape() != self.shape {
            collider.set_shape(self.shape.clone());
        }
        collider.set_response(self.response);
        collider.set_weight(self.weight);
        collider.set_layers(self.member, self.meets);
        collider.set_passes(self.passes);
        collider.set_hit_limit(self.hit_limit);
        collider.set_one_way(self.one_way);
    }

    fn build(&self) -> SweptCollider {
        applied(self, SweptCollider::new(self.shape.clone()))
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename = "Avoidance", default, deny_unknown_fields)]
pub(crate) struct AvoidanceSettings {
    #[serde(with = "As::<Positive>")]
    pub look_ahead: f32,
    pub holds_ground: bool,
}

impl Default for AvoidanceSettings {
    fn default() -> Self {
        Self::of(&Avoidance::default())
    }
}

impl Settings for AvoidanceSettings {
    type Of = Avoidance;

    fn of(avoidance: &Avoidance) -> Self {
        Self { look_ahead: avoidance.look_ahead(), holds_ground: avoidance.holds_ground() }
    }

    fn apply(&self, avoidance: &mut Avoidance) {
        avoidance.set_look_ahead(self.look_ahead);
        avoidance.set_holds_ground(self.holds_ground);
    }

    fn build(&self) -> Avoidance {
        applied(self, Avoidance::default())
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename = "Pathfinder", default, deny_unknown_fields)]
pub(crate) struct PathfinderSettings {
    #[serde(with = "As::<LayersForm>")]
    pub avoids: Layers,
}

impl Default for PathfinderSettings {
    fn default() -> Self {
        Self::of(&Pathfinder::default())
    }
}

impl Settings for PathfinderSettings {
    type Of = Pathfinder;

    fn of(pathfinder: &Pathfinder) -> Self {
        Self { avoids: pathfinder.avoids() }
    }

    fn apply(&self, pathfinder: &mut Pathfinder) {
        pathfinder.set_avoids(self.avoids);
    }

    fn build(&self) -> Pathfinder {
        applied(self, Pathfinder::default())
    }
}

/// A file leaves out what a game must opt into, until it does.
fn is_off<T: Default + PartialEq>(setting: &T) -> bool {
    *setting == T::default()
}

fn applied<S: Settings>(settings: &S, mut component: S::Of) -> S::Of {
    settings.apply(&mut component);
    component
}

/// An infinite rate is the same as none.
fn limit(rate: Option<f32>) -> Option<f32> {
    rate.filter(|&rate| rate != f32::INFINITY)
}
