//! Box2D v3, through its C interface, with its usual 4 substeps and no ECS.
//!
//! Every call passes ids that the world gave out and still holds, or pointers to live locals.

use bevy::math::Vec2;
use boxdd_sys::ffi::*;

use yardstick::{
    engines::Engine,
    judge::Reading,
    pairs::Sweeper,
    scene::{DT, Form, Scene, chase_velocity},
    scorer::{Answer, Side},
    suite::Contender,
};

pub const ONE_WORKER: Contender =
    Contender { name: "box2d-1", repeated: true, start: |scene| Some(Box::new(Box2d::new(scene, 1))) };
pub const TWO_WORKERS: Contender =
    Contender { name: "box2d-2", repeated: true, start: |scene| Some(Box::new(Box2d::new(scene, 2))) };

fn to_box2d(v: Vec2) -> b2Vec2 {
    b2Vec2 { x: v.x, y: v.y }
}

fn to_bevy(v: b2Vec2) -> Vec2 {
    Vec2::new(v.x, v.y)
}

struct Box2d {
    world: b2WorldId,
    movers: Vec<b2BodyId>,
    chase: bool,
}

impl Box2d {
    fn new(scene: &Scene, workers: i32) -> Self {
        unsafe {
            b2SetLengthUnitsPerMeter(32.0);
            let world = b2CreateWorld(&b2WorldDef {
                gravity: to_box2d(Vec2::ZERO),
                workerCount: workers,
                ..b2DefaultWorldDef()
            });
            let mut surface = b2DefaultShapeDef();
            surface.material.friction = 0.0;
            surface.material.restitution = if scene.chase { 0.0 } else { 1.0 };
            let create = |body: &b2BodyDef, surface: &b2ShapeDef, form: &Form| {
                let body = b2CreateBody(world, body);
                match form {
                    &Form::Circle(radius) => {
                        b2CreateCircleShape(body, surface, &b2Circle { center: to_box2d(Vec2::ZERO), radius })
                    }
                    Form::Polygon(outline) => {
                        let hull = b2ComputeHull(outline.as_ptr().cast(), outline.len() as i32);
                        b2CreatePolygonShape(body, surface, &b2MakePolygon(&hull, 0.0))
                    }
                };
                body
            };
            for wall in &scene.walls {
                let body = b2BodyDef { position: to_box2d(wall.at), ..b2DefaultBodyDef() };
                create(&body, &surface, &Form::Polygon(wall.outline.clone()));
            }
            surface.filter.categoryBits = 0b10;
            surface.filter.maskBits = if scene.mutual { 0b11 } else { 0b01 };
            let movers = scene.movers.iter().map(|mover| {
                let mut body = b2BodyDef {
                    type_: b2BodyType_b2_dynamicBody,
                    position: to_box2d(mover.at),
                    linearVelocity: to_box2d(mover.velocity),
                    isBullet: scene.mutual && !scene.chase,
                    ..b2DefaultBodyDef()
                };
                body.motionLocks.angularZ = true;
                create(&body, &surface, &mover.form)
            });
            Self { world, movers: movers.collect(), chase: scene.chase }
        }
    }
}

impl Engine for Box2d {
    fn step(&mut self) {
        unsafe {
            if self.chase {
                for &body in &self.movers {
                    b2Body_SetLinearVelocity(
                        body,
                        to_box2d(chase_velocity(to_bevy(b2Body_GetPosition(body)))),
                    );
                }
            }
            b2World_Step(self.world, DT, 4);
        }
    }

    fn movers(&self) -> Vec<Reading> {
        let read =
            |&body| unsafe { (to_bevy(b2Body_GetPosition(body)), to_bevy(b2Body_GetLinearVelocity(body))) };
        self.movers.iter().map(read).collect()
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        unsafe { b2DestroyWorld(self.world) }
    }
}

pub const SHAPE_CAST: Sweeper = Sweeper {
    name: "box2d",
    pose: |case| {
        if case.family.contains("concave") {
            return None;
        }
        // The cast stops a slop short, and the slop scales with this global, which a scene may have raised.
        unsafe { b2SetLengthUnitsPerMeter(1.0) };
        let proxy = |side: &Side| unsafe {
            b2MakeProxy(side.points.as_ptr().cast(), side.points.len() as i32, side.radius)
        };
        let (at, by) = (Vec2::from(case.b.at), Vec2::from(case.b.by));
        let input = b2ShapeCastPairInput {
            proxyA: proxy(&case.b),
            proxyB: proxy(&case.a),
            transform: b2Transform { p: to_box2d(Vec2::from(case.a.at) - at), q: b2Rot { c: 1.0, s: 0.0 } },
            translationB: to_box2d(Vec2::from(case.a.by) - by),
            maxFraction: 1.0,
            canEncroach: false,
        };
        Some(Box::new(move || {
            let cast = unsafe { b2ShapeCast(&input) };
            cast.hit.then(|| Answer {
                time: cast.fraction,
                point: to_bevy(cast.point) + at + by * cast.fraction,
                normal: to_bevy(cast.normal),
            })
        }))
    },
};
