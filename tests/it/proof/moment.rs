//! One step of an arena, in a form that can be cut down, written to a file and played again.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_topdown::{geometry::ShapeKind, prelude::*};
use serde::{Deserialize, Serialize};

use super::{arena::Arena, invariants::Inspector};
use crate::stage::{Place, circle};

#[derive(Serialize, Deserialize, Clone)]
pub struct Moment {
    origin: Vec2,
    /// The arena's rotation, as a cosine and a sine.
    rotation: (f32, f32),
    /// Colliders that start within twice the tolerance have had their `Hit`.
    #[serde(default)]
    starts_in_contact: bool,
    actors: Vec<Actor>,
}

/// A translation's x and y, and a rotation's z and w.
type Pose = [f32; 4];

#[derive(Serialize, Deserialize, Clone)]
struct Actor {
    id: usize,
    parent: Option<usize>,
    outline: Outline,
    #[serde(with = "ResponseText")]
    response: Response,
    /// Those that it is a member of, meets and passes.
    layers: [u32; 3],
    hits_left: Option<u32>,
    /// It had no step before this one.
    is_new: bool,
    velocity: Option<Vec2>,
    from: Pose,
    written: Option<Pose>,
}

#[derive(Serialize, Deserialize, Clone)]
enum Outline {
    /// A point or a segment, grown by a radius.
    Rounded(Vec<Vec2>, f32),
    Polygon(Vec<Vec2>),
    Polyline(Vec<Vec2>),
}

/// Writes a response as `Debug` does.
struct ResponseText;

impl ResponseText {
    fn serialize<S: serde::Serializer>(response: &Response, to: S) -> Result<S::Ok, S::Error> {
        format!("{response:?}").serialize(to)
    }

    fn deserialize<'a, D: serde::Deserializer<'a>>(from: D) -> Result<Response, D::Error> {
        use Response::*;
        let text = String::deserialize(from)?;
        let all = [Slide, Stop, Push, Bounce(0.0), Bounce(0.5), Bounce(1.0)];
        all.into_iter().find(|response| format!("{response:?}") == text).ok_or(serde::de::Error::custom(text))
    }
}

fn pose(transform: &Transform) -> Pose {
    [transform.translation.x, transform.translation.y, transform.rotation.z, transform.rotation.w]
}

fn transform([x, y, z, w]: Pose) -> Transform {
    Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_xyzw(0.0, 0.0, z, w))
}

impl Actor {
    fn collider(&self) -> SweptCollider {
        let shape = match &self.outline {
            Outline::Polygon(points) => Shape::polygon(points.clone()).unwrap(),
            Outline::Polyline(points) => Shape::polyline(points.clone()).unwrap(),
            Outline::Rounded(points, radius) => match (&points[..], *radius) {
                (&[a, b], 0.0) => Shape::segment(a, b),
                (&[a, b], radius) => Shape::capsule(a, b, radius),
                (_, 0.0) => Shape::point(),
                (_, radius) => Shape::circle(radius),
            },
        };
        let [member, meets, passes] = self.layers;
        let mut collider = SweptCollider::new(shape).with_response(self.response).with_layers(member, meets);
        collider.set_hit_limit(self.hits_left);
        collider.passing(passes)
    }
}

impl Moment {
    /// Records an arena before and after `order` gives its members their motions.
    pub fn record(arena: &mut Arena, order: impl FnOnce(&mut Arena)) -> Self {
        let starts: Vec<_> =
            arena.members.iter().map(|&member| pose(&arena.stage.transform(member))).collect();
        order(arena);
        let (world, Place { origin, rotation, .. }) = (arena.stage.app.world(), arena.stage.place);
        let actor = |(id, &member): (usize, &Entity)| {
            let (collider, now) =
                (world.get::<SweptCollider>(member).unwrap(), pose(world.get(member).unwrap()));
            let (points, radius) = (collider.shape().vertices().to_vec(), collider.shape().radius());
            Actor {
                id,
                parent: arena.members.iter().position(|&other| Some(other) == arena.parent(member)),
                outline: match collider.shape().kind() {
                    ShapeKind::Polygon => Outline::Polygon(points),
                    ShapeKind::Polyline => Outline::Polyline(points),
                    _ => Outline::Rounded(points, radius),
                },
                response: collider.response(),
                layers: [collider.member().0, collider.meets().0, collider.passes().0],
                hits_left: collider.hit_limit().map(|limit| limit - collider.hits()),
                is_new: arena.disturbed.contains(&member),
                velocity: world.get::<Velocity>(member).map(|velocity| velocity.0),
                from: starts[id],
                written: (now != starts[id]).then_some(now),
            }
        };
        let actors = arena.members.iter().enumerate().map(actor).collect();
        Self { origin, rotation: (rotation.cos, rotation.sin), starts_in_contact: false, actors }
    }

    /// Plays it in a new arena, under inspection.
    pub fn play(&self) -> Result<(), String> {
        let rotation = Rot2 { cos: self.rotation.0, sin: self.rotation.1 };
        let mut arena = Arena::empty(Place { origin: self.origin, rotation, unit: 1.0 });
        let spawn = |actor: &Actor| (actor.id, arena.stage.app.world_mut().spawn(transform(actor.from)).id());
        let entities: HashMap<_, _> = self.actors.iter().map(spawn).collect();
        if self.starts_in_contact {
            for actor in self.actors.iter().filter(|actor| !actor.is_new && actor.parent.is_none()) {
                arena.stage.entity(entities[&actor.id]).insert(circle(1_000).sensor());
            }
            arena.stage.step_in_no_time();
        }
        for is_new in [false, true] {
            for actor in self.actors.iter().filter(|actor| actor.is_new == is_new) {
                arena.stage.give_velocity_if(actor.velocity.is_some(), entities[&actor.id]);
                let mut entity = arena.stage.entity(entities[&actor.id]);
                entity.insert(actor.collider());
                if let Some(parent) = actor.parent {
                    entity.insert(ChildOf(entities[&parent]));
                }
                arena.members.push(entity.id());
            }
            if !is_new {
                arena.stage.step_in_no_time();
                arena.despawn_the_spent();
            }
        }
        arena.disturbed = arena.members.clone();
        Inspector::new(arena).step(|arena| {
            for actor in self.actors.iter().filter(|actor| arena.members.contains(&entities[&actor.id])) {
                let mut entity = arena.stage.entity(entities[&actor.id]);
                actor.velocity.map(|velocity| entity.insert(Velocity(velocity)));
                actor.written.map(|written| entity.insert(transform(written)));
            }
        })
    }

    /// Drops all that the fault does not need. Drops nothing if a new arena does not show the fault.
    pub fn reduced(mut self, fault: &str) -> Self {
        let shows = |moment: &Self| {
            moment.play().is_err_and(|found| found.split(':').next() == fault.split(':').next())
        };
        let cuts: [fn(&mut Vec<Actor>, usize); 5] = [
            |actors, i| {
                let id = actors[i].id;
                actors.retain(|actor| actor.id != id && actor.parent != Some(id));
            },
            |actors, i| actors[i].written = None,
            |actors, i| actors[i].velocity = actors[i].velocity.map(|_| Vec2::ZERO),
            |actors, i| actors[i].response = Response::Slide,
            |actors, i| (actors[i].layers, actors[i].hits_left) = ([1, !0, 0], None),
        ];
        self.starts_in_contact = !shows(&self);
        if !shows(&self) {
            return self;
        }
        // Twice, as one cut can make room for another.
        for cut in cuts.iter().chain(&cuts[..1]) {
            for i in (0..self.actors.len()).rev() {
                let mut simpler = self.clone();
                if i < simpler.actors.len() {
                    cut(&mut simpler.actors, i);
                    self = if shows(&simpler) { simpler } else { self };
                }
            }
        }
        self
    }

    /// With a line for each collider.
    pub fn to_ron(&self) -> String {
        ron::ser::to_string_pretty(self, ron::ser::PrettyConfig::new().depth_limit(2)).unwrap()
    }
}
