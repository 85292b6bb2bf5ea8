//! The component, and its settings.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::{
    changes,
    layers::{Filter, Layers},
    state::SweptState,
};
use crate::{geometry::Shape, step::pose::unit};

/// Collides at any speed: each step it is swept from where the last step left it to where its
/// `Transform` is now, whoever wrote that.
///
/// There is no body type to declare. A collider that has a [`Velocity`](crate::Velocity), or that has
/// been moved without [`Teleport`](crate::Teleport), is a *mover*. Any other is a *wall*, which nothing
/// shifts. On a child, it belongs to the *body* of its nearest ancestor with a `Velocity`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// # const WALLS: Layers = Layers::bit(0);
/// # const ENEMIES: Layers = Layers::bit(1);
/// # const SHOTS: Layers = Layers::bit(2);
/// /// Bounces off walls, passes through enemies, and ends at the third thing that it hits.
/// fn shot(shooter: Entity) -> SweptCollider {
///     SweptCollider::new(Circle::new(2.0))
///         .with_response(Response::Bounce(1.0))
///         .with_layers(SHOTS, WALLS | ENEMIES)
///         .passing(ENEMIES)
///         .with_hit_limit(3)
///         .ignoring(shooter)
/// }
/// ```
#[derive(Component, MapEntities, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform, SweptState)]
#[component(on_add = changes::collider_added, on_remove = changes::collider_removed)]
pub struct SweptCollider {
    shape: Shape,
    response: Response,
    pub(super) filter: Filter,
    passes: Layers,
    hit_limit: Option<u32>,
    pub(super) hits: u32,
    pub(super) one_way: Option<Dir2>,
    #[entities]
    ignored: Vec<Entity>,
    #[reflect(default)]
    weight: Option<f32>,
}

/// What a collider does when it runs into another. Each side answers for itself.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Response {
    /// Lowers its own approach to the other's retreat, never below zero. It pushes nobody, unless both have a
    /// [weight](SweptCollider::with_weight).
    #[default]
    Slide,
    /// Halts, if it is itself approaching.
    Stop,
    /// Reflects off the other's motion, with this restitution: 1 keeps all its speed, and 0 none of its
    /// approach. Two bouncing movers trade as equal masses, at the lower restitution.
    Bounce(f32),
    /// Shoves the movers that it meets, and the movers behind those. Only a wall, another pusher, or a
    /// body pinned against either blocks it.
    Push,
}

impl Default for SweptCollider {
    /// A point.
    fn default() -> Self {
        Self::new(Shape::point())
    }
}

impl SweptCollider {
    /// A solid collider that slides, is a member of layer 0, and meets everything.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self {
            shape: shape.into(),
            response: Response::Slide,
            filter: Filter { member: Layers::bit(0), meets: Layers::ALL },
            passes: Layers::NONE,
            hit_limit: None,
            hits: 0,
            one_way: None,
            ignored: Vec::new(),
            weight: None,
        }
    }

    /// Sets what it does when it runs into something.
    #[must_use]
    pub fn with_response(self, response: Response) -> Self {
        Self { response, ..self }
    }

    /// Gives it a weight, which decides who gives way. It must be finite and above 0.
    ///
    /// Two sliders that both have one share their closing motion in inverse proportion to it, and so do two pushers:
    /// a weight of 3 that walks at 120 into an idle weight of 1 moves it at 90. It is not mass, as nothing keeps
    /// momentum. Where either has none, their responses alone decide.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight: Some(weight), ..self }
    }

    /// Sets the layers that it is in, and those that it meets. A pair must meet both ways.
    #[must_use]
    pub fn with_layers(mut self, member: impl Into<Layers>, meets: impl Into<Layers>) -> Self {
        self.set_layers(member, meets);
        self
    }

    /// Reports members of any of these layers, but neither blocks the other.
    #[must_use]
    pub fn passing(self, layers: impl Into<Layers>) -> Self {
        Self { passes: layers.into(), ..self }
    }

    /// Passes everything: it only reports.
    #[must_use]
    pub fn sensor(self) -> Self {
        self.passing(Layers::ALL)
    }

    /// At its `n`th hit it stops, slows nobody, and meets nothing more.
    ///
    /// One that is only a part of a larger body, such as a blade, does not stop that body.
    #[must_use]
    pub fn with_hit_limit(self, n: u32) -> Self {
        Self { hit_limit: Some(n), ..self }
    }

    /// Lets things cross it in this direction of its own space, as over a ledge. It blocks only what
    /// comes back against the side that this direction points to.
    #[must_use]
    pub fn one_way(self, direction: Dir2) -> Self {
        Self { one_way: Some(direction), ..self }
    }

    /// Never meets this collider, or any collider of this body: a bullet and whoever fired it.
    #[must_use]
    pub fn ignoring(mut self, entity: Entity) -> Self {
        self.ignored.push(entity);
        self
    }

    /// Its shape, before any scale.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Changes its shape, at once: the change is not swept.
    pub fn set_shape(&mut self, shape: impl Into<Shape>) {
        self.shape = shape.into();
    }

    /// See [`Self::with_response`].
    pub fn response(&self) -> Response {
        self.response
    }

    /// See [`Self::with_response`].
    pub fn set_response(&mut self, response: Response) {
        self.response = response;
    }

    /// See [`Self::with_weight`].
    pub fn weight(&self) -> Option<f32> {
        self.weight
    }

    /// See [`Self::with_weight`].
    pub fn set_weight(&mut self, weight: Option<f32>) {
        self.weight = weight;
    }

    /// The layers that it is in.
    pub fn member(&self) -> Layers {
        self.filter.member
    }

    /// The layers that it meets.
    pub fn meets(&self) -> Layers {
        self.filter.meets
    }

    /// See [`Self::with_layers`].
    pub fn set_layers(&mut self, member: impl Into<Layers>, meets: impl Into<Layers>) {
        self.filter = Filter { member: member.into(), meets: meets.into() };
    }

    /// The layers that it is [`passing`](Self::passing).
    pub fn passes(&self) -> Layers {
        self.passes
    }

    /// See [`Self::passing`]. [`Layers::ALL`] makes it a sensor.
    pub fn set_passes(&mut self, layers: impl Into<Layers>) {
        self.passes = layers.into();
    }

    /// Whether it passes everything.
    pub fn is_sensor(&self) -> bool {
        self.passes == Layers::ALL
    }

    /// See [`Self::with_hit_limit`].
    pub fn hit_limit(&self) -> Option<u32> {
        self.hit_limit
    }

    /// See [`Self::with_hit_limit`]. The hits so far still count.
    pub fn set_hit_limit(&mut self, limit: Option<u32>) {
        self.hit_limit = limit;
    }

    /// How many hits have counted toward its limit. Without a limit none do.
    pub fn hits(&self) -> u32 {
        self.hits
    }

    /// Forgets the hits so far, so that a pooled bullet can be fired again.
    pub fn reset_hits(&mut self) {
        self.hits = 0;
    }

    /// See [`Self::one_way`].
    pub fn one_way_direction(&self) -> Option<Dir2> {
        self.one_way.and_then(unit)
    }

    /// See [`Self::one_way`].
    pub fn set_one_way(&mut self, direction: Option<Dir2>) {
        self.one_way = direction;
    }

    /// The colliders and bodies that it is [`ignoring`](Self::ignoring).
    pub fn ignored(&self) -> &[Entity] {
        &self.ignored
    }

    /// Replaces the colliders and bodies that it is [`ignoring`](Self::ignoring).
    pub fn set_ignored(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.ignored = entities.into_iter().collect();
    }
}
