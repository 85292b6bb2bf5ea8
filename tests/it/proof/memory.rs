//! What a step allocates, and what input at and past the limits costs.

use std::{collections::VecDeque, f32::consts::TAU, iter};

use bevy::prelude::*;
use bevy_topdown::{geometry::ShapeError, prelude::*};

use super::own_process::{allocations, in_own_process, live_bytes};
use crate::{
    dice::{Dice, effort},
    stage::*,
};

/// The allocations of each step, without those of the rest of the frame.
#[derive(Resource, Deref, DerefMut)]
struct Tally(Vec<usize>);

fn room(half: i32) -> SweptCollider {
    polyline([(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)])
}

/// Bullets that meet only walls, and a turning, sliding, sensing mix that meets everything.
fn allocations_a_step(bullets: usize) -> Vec<usize> {
    let (s, mut dice) = (&mut Stage::default(), Dice::new(1));
    s.put((0, 0), room(200));
    for _ in 0..bullets {
        s.launch(
            dice.within(190.0),
            dice.within(2_000.0),
            rect(8, 2).with_response(Response::Bounce(1.0)).with_layers(2, 1),
        );
    }
    for i in 0..36 {
        let at = (60 * (i % 6) - 150, 60 * (i / 6) - 150);
        let collider = SweptCollider::new(dice.solid_shape(15.0)).with_layers(4, 5);
        let response = dice.pick(&[Response::Slide, Response::Bounce(1.0)]);
        s.launch(
            at,
            dice.within(400.0),
            if i % 6 == 0 { collider.sensor() } else { collider.with_response(response) },
        );
    }
    let spin = |mut movers: Query<&mut Transform, With<Velocity>>| {
        movers.iter_mut().step_by(7).for_each(|mut transform| transform.rotate_z(0.05));
    };
    let start = |mut tally: ResMut<Tally>| tally.push(allocations());
    let end = |mut tally: ResMut<Tally>| *tally.last_mut().unwrap() = allocations() - tally.last().unwrap();
    s.app.insert_resource(Tally(Vec::with_capacity(400))).add_systems(Update, spin).add_systems(
        PostUpdate,
        (
            start.before(TopDownSystems::Step),
            end.after(TopDownSystems::Step).before(TransformSystems::Propagate),
        ),
    );
    s.steps(400);
    s.app.world().resource::<Tally>()[300..].to_vec()
}

#[test]
fn steady_step_allocates_nothing() {
    in_own_process(&[20], |bullets| {
        let tally = allocations_a_step(bullets);
        // A busier step than any before it still grows a buffer.
        assert!(tally.iter().filter(|&&count| count > 0).count() <= 5, "{tally:?}");
    });
}

#[test]
fn parallel_step_allocates_only_its_tasks() {
    in_own_process(&[3_000], |bullets| {
        let mut tally = allocations_a_step(bullets);
        tally.sort();
        let threads = bevy::tasks::ComputeTaskPool::get().thread_num();
        assert!(tally[90] <= 32 * (threads + 1), "{tally:?}");
    });
}

#[test]
fn constant_spawning_does_not_grow_in_memory() {
    in_own_process(&[effort(4_000) as usize], |steps| {
        let (s, mut dice) = (&mut Stage::default(), Dice::new(2));
        s.put((0, 0), room(150));
        let mut living = VecDeque::with_capacity(64);
        let mut most_bytes_in = |steps: usize| {
            let live_after_a_step = |step| {
                // Under a load that repeats, every buffer soon reaches its full size.
                if step % 200 == 0 {
                    dice = Dice::new(2);
                }
                let collider = SweptCollider::new(dice.shape(10.0));
                let (at, velocity) = (dice.within(130.0), dice.within(900.0));
                living.push_back(match dice.below(5) {
                    0 => s.put(at, collider),
                    1 => s.launch(at, velocity, collider.sensor()),
                    2 => s.launch(at, velocity, collider.with_hit_limit(2)),
                    3 => {
                        let body = s.launch(at, velocity, Pivot);
                        s.attach(body, (3, 0), collider);
                        body
                    }
                    _ => s.launch(at, velocity, collider.with_response(Response::Bounce(1.0))),
                });
                if living.len() > 30 {
                    s.entity(living.pop_front().unwrap()).despawn();
                }
                s.step();
                s.forget();
                live_bytes()
            };
            (0..steps).map(live_after_a_step).max().unwrap()
        };
        let (early, late) = (most_bytes_in(steps / 4), most_bytes_in(steps * 3 / 4));
        eprintln!("{early} bytes early on, and {late} after {steps} steps");
        assert!(late - early < 32 << 10);
    });
}

fn wheel(count: usize) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |i| Vec2::from_angle(i as f32 * TAU / count as f32))
}

#[test]
fn input_past_a_limit_is_refused_without_being_read_to_the_end() {
    in_own_process(&[0], |_| {
        let endless = || (0u32..).map(|i| Vec2::new(i as f32, (i % 2) as f32));
        let limit = |shape: Result<Shape, ShapeError>| match shape {
            Err(ShapeError::TooManyVertices { limit, .. }) => Some(limit),
            _ => None,
        };
        for polygon in
            [Shape::polygon(wheel(4_097)), Shape::polygon(endless()), Shape::polygon(iter::repeat(Vec2::X))]
        {
            assert_eq!(limit(polygon), Some(4_096));
        }
        for line in [
            Shape::polyline(endless().take(65_537)),
            Shape::polyline(endless()),
            Shape::polyline(iter::repeat(Vec2::X)),
        ] {
            assert_eq!(limit(line), Some(65_536));
        }
        assert!(Directions::even(1_024).is_ok());
        assert!(Directions::even(1_025).is_err() && Directions::even(usize::MAX).is_err());
        assert!(Directions::rounded(1e30).is_err() && Directions::custom(iter::repeat(Dir2::X)).is_err());
    });
}

#[test]
fn outlines_at_the_limit_collide_within_the_caps() {
    in_own_process(&[0], |_| {
        let s = &mut Stage::default();
        let urchin =
            || polygon(wheel(4_096).zip([1_000.0, 100.0].into_iter().cycle()).map(|(spoke, r)| spoke * r));
        let disc = || polygon(wheel(4_096).map(|spoke| spoke * 1_000.0));
        s.put((0, 0), polyline((0..65_536).map(|i| (i - 32_768, if i < 20_000 { i % 2 } else { 0 }))));
        for (x, shape) in [(-5_000, urchin()), (5_000, disc())] {
            let (lower, upper) =
                (s.put((x, 1_100), shape.clone()), s.put((x, 4_000), shape.with_response(Response::Stop)));
            s.drive(lower, (0, -200), 1);
            s.assert_y(lower, 1_000);
            s.drive(upper, (0, -2_000), 1);
            s.turn(upper, 1.0);
            s.step();
            assert_eq!(s.met(upper).first(), Some(&lower));
            assert!(s.at(upper).y > 2_990.0, "{}", s.at(upper));
        }
    });
}

#[test]
fn enormous_sizes_and_speeds_stay_within_the_caps() {
    in_own_process(&[0], |_| {
        let (s, mut dice) = (&mut Stage::default(), Dice::new(3));
        s.put((0, 0), room(500_000));
        for i in 0..300 {
            let size = dice.pick(&[0.01, 1.0, 100.0, 10_000.0]);
            let collider = SweptCollider::new(dice.shape(size));
            match i % 3 {
                0 => _ = s.put(dice.within(4e5), collider),
                _ => {
                    _ = s.launch(
                        dice.within(4e5),
                        dice.direction() * 1e9,
                        collider.with_response(Response::Bounce(1.0)),
                    )
                }
            }
        }
        s.put((0, 0), segment((-5e5, -4e5), (5e5, 4e5)));
        s.put((1e30, 0), rect(1e29, 1e38));
        s.put((0, 0), circle(1e30).sensor());
        s.steps(5);
        assert!(s.hits.len() > 1_000, "{}", s.hits.len());
    });
}

#[test]
fn asking_what_is_near_allocates_nothing() {
    in_own_process(&[1], |_| {
        let (s, mut dice) = (&mut Stage::default(), Dice::new(1));
        s.put((0, 0), room(300));
        for _ in 0..500 {
            s.launch(dice.within(200.0), dice.within(50.0), rect(4, 2).with_layers(2, 1));
        }
        let ask = |query: SweptQuery, mut found: Local<Vec<CastHit>>, mut tally: ResMut<Tally>| {
            let (before, point, filter) = (allocations(), WorldPos::new(250.0, 0.0), CastFilter::default());
            query.within(point, 1_000.0, &filter, &mut found);
            assert_eq!(query.nearest(point, f32::INFINITY, &filter).as_ref(), found.first());
            assert_eq!(found.len(), 501);
            tally.push(allocations() - before);
        };
        s.app.insert_resource(Tally(Vec::with_capacity(20))).add_systems(Last, ask);
        s.steps(20);
        assert_eq!(s.app.world().resource::<Tally>()[10..], [0; 10]);
    });
}
