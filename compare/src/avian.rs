//! Avian in a headless Bevy app, with its usual 6 substeps.

use avian2d::prelude::*;
use bevy::prelude::*;

use yardstick::{
    engines::{Engine, headless, placed},
    judge::Reading,
    scene::{DT, Form, Scene, chase_velocity},
    suite::Contender,
};

pub const AVIAN: Contender = Contender {
    name: "avian",
    repeated: false,
    start: |scene| match scene.name {
        // In the first its speeds can grow until memory runs out, and the second takes it too long.
        "crossfire" | "bullets-x10" => None,
        _ => Some(Box::new(Avian::new(scene))),
    },
};

struct Avian {
    app: App,
    movers: Vec<Entity>,
}

impl Avian {
    fn new(scene: &Scene) -> Self {
        let mut app = headless();
        app.add_plugins(PhysicsPlugins::default().with_length_unit(32.0))
            .insert_resource(Gravity::ZERO)
            // That scene leaves a solver next to nothing to do.
            .insert_resource(SubstepCount(if scene.name == "big-map" { 1 } else { 6 }))
            .insert_resource(Time::<Fixed>::from_duration(std::time::Duration::from_secs_f32(DT)));
        if scene.chase {
            app.add_systems(
                FixedUpdate,
                |mut movers: Query<(&Position, &mut LinearVelocity), With<LockedAxes>>| {
                    for (at, mut velocity) in &mut movers {
                        velocity.0 = chase_velocity(at.0);
                    }
                },
            );
        }
        app.finish();
        let solid = |form: &Form, at: Vec2| {
            let collider = match form {
                Form::Circle(radius) => Collider::circle(*radius),
                Form::Polygon(outline) => {
                    Collider::convex_hull(outline.clone()).expect("the outline is convex")
                }
            };
            (collider, placed(at), Friction::ZERO, Restitution::new(if scene.chase { 0.0 } else { 1.0 }))
        };
        let world = app.world_mut();
        for wall in &scene.walls {
            world.spawn((RigidBody::Static, solid(&Form::Polygon(wall.outline.clone()), wall.at)));
        }
        let layers = CollisionLayers::from_bits(0b10, if scene.mutual { 0b11 } else { 0b01 });
        let movers = scene.movers.iter().map(|mover| {
            let body = (RigidBody::Dynamic, LinearVelocity(mover.velocity), LockedAxes::ROTATION_LOCKED);
            world.spawn((body, solid(&mover.form, mover.at), layers)).id()
        });
        let movers = movers.collect();
        app.update();
        Self { app, movers }
    }
}

impl Engine for Avian {
    fn step(&mut self) {
        self.app.update();
    }

    fn movers(&self) -> Vec<Reading> {
        let read = |mover: EntityRef| Some((mover.get::<Position>()?.0, mover.get::<LinearVelocity>()?.0));
        self.movers.iter().filter_map(|&mover| read(self.app.world().entity(mover))).collect()
    }
}
