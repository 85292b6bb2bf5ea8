//! Rapier for the scenes, with no ECS, and its geometry library parry for the pair sweeps.

use bevy::math::Vec2;
use rapier2d::{
    parry::query::{ShapeCastOptions, cast_shapes},
    prelude::*,
};

use yardstick::{
    engines::Engine,
    judge::Reading,
    pairs::Sweeper,
    scene::{DT, Form, Scene, chase_velocity},
    scorer::{Answer, Side},
    suite::Contender,
};

pub const RAPIER: Contender =
    Contender { name: "rapier", repeated: false, start: |scene| Some(Box::new(Rapier::new(scene))) };

fn to_rapier(v: Vec2) -> Vector {
    Vector::new(v.x, v.y)
}

fn to_bevy(v: Vector) -> Vec2 {
    Vec2::new(v.x, v.y)
}

struct Rapier {
    world: PhysicsWorld,
    movers: Vec<RigidBodyHandle>,
    chase: bool,
}

impl Rapier {
    fn new(scene: &Scene) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        world.integration_parameters.dt = DT;
        world.integration_parameters.length_unit = 32.0;
        if !scene.chase {
            world.integration_parameters.num_solver_iterations = 1;
        }
        let collider = |form: &Form| {
            let shape = match form {
                Form::Circle(radius) => ColliderBuilder::ball(*radius),
                Form::Polygon(outline) => {
                    ColliderBuilder::convex_polyline(outline.iter().copied().map(to_rapier).collect())
                        .expect("the outline is convex")
                }
            };
            shape.friction(0.0).restitution(if scene.chase { 0.0 } else { 1.0 })
        };
        for wall in &scene.walls {
            let body = RigidBodyBuilder::fixed().translation(to_rapier(wall.at));
            world.insert(body, collider(&Form::Polygon(wall.outline.clone())));
        }
        let meets = if scene.mutual { Group::ALL } else { Group::GROUP_1 };
        let groups = InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(meets);
        let movers = scene.movers.iter().map(|mover| {
            let body = RigidBodyBuilder::dynamic()
                .translation(to_rapier(mover.at))
                .linvel(to_rapier(mover.velocity))
                .lock_rotations()
                .ccd_enabled(scene.mutual && !scene.chase);
            world.insert(body, collider(&mover.form).collision_groups(groups)).0
        });
        Self { movers: movers.collect(), world, chase: scene.chase }
    }
}

impl Engine for Rapier {
    fn step(&mut self) {
        if self.chase {
            for &handle in &self.movers {
                let body = &mut self.world.bodies[handle];
                body.set_linvel(to_rapier(chase_velocity(to_bevy(body.translation()))), true);
            }
        }
        self.world.step();
    }

    fn movers(&self) -> Vec<Reading> {
        let bodies = self.movers.iter().map(|&handle| &self.world.bodies[handle]);
        bodies.map(|body| (to_bevy(body.translation()), to_bevy(body.linvel()))).collect()
    }
}

fn parry_side(side: &Side, concave: bool) -> Option<(Pose, Vector, SharedShape)> {
    let points: Vec<Vector> = side.points.iter().map(|&point| point.into()).collect();
    let count = points.len() as u32;
    let shape = match (count, side.radius) {
        (1, radius) => SharedShape::ball(radius),
        (2, 0.0) => SharedShape::segment(points[0], points[1]),
        (2, radius) => SharedShape::capsule(points[0], points[1], radius),
        _ if concave => {
            SharedShape::polyline(points, Some((0..count).map(|i| [i, (i + 1) % count]).collect()))
        }
        _ => SharedShape::convex_polyline_unmodified(points)?,
    };
    Some((Pose::from_translation(side.at.into()), side.by.into(), shape))
}

pub const PARRY: Sweeper = Sweeper {
    name: "parry",
    pose: |case| {
        let (pose_a, by_a, a) = parry_side(&case.a, case.family.starts_with("concave"))?;
        let (pose_b, by_b, b) = parry_side(&case.b, case.family.ends_with("concave"))?;
        Some(Box::new(move || {
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            let hit = cast_shapes(&pose_a, by_a, &*a, &pose_b, by_b, &*b, options).ok()??;
            Some(Answer {
                time: hit.time_of_impact,
                point: to_bevy(pose_b.translation + by_b * hit.time_of_impact + hit.witness2),
                normal: to_bevy(hit.normal2),
            })
        }))
    },
};
