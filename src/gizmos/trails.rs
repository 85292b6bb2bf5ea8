//! Swept paths and hits. Each lasts one step, so they are recorded, and fade in game time.

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{Canvas, TopDownGizmos};
use crate::step::add_to_step;
use crate::{Hit, SweptFrom, SweptState, TopDownSystems, step::hierarchy::Hierarchy};

const PATH: Color = Color::srgb(0.3, 0.8, 1.0);
const IMPACT: Color = Color::srgb(1.0, 0.3, 0.3);
const PATH_SECONDS: f32 = 0.25;
const HIT_SECONDS: f32 = 1.0;
/// Of each kind. Past it the oldest go early.
const MOST_MARKS: usize = 20_000;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Trails>().add_systems(PreUpdate, age);
    add_to_step(app, || {
        use TopDownSystems::{Collide, Face, Notify, Step};
        let is_wanted = |shown: Res<TopDownGizmos>| shown.paths || shown.hits;
        (begin_sweeps.run_if(is_wanted).after(Face).before(Collide), record.after(Collide).before(Notify))
            .in_set(Step)
    });
}

#[derive(Resource, Default)]
pub(super) struct Trails {
    /// The colliders that move in this step.
    sweeps: EntityHashMap<Sweep>,
    paths: VecDeque<Mark>,
    /// The point and the normal of each.
    hits: VecDeque<Mark>,
}

struct Sweep {
    /// The velocity that it starts the step with.
    velocity: Vec2,
    /// Where it was at its last hit, and at what share of the step.
    at: Vec2,
    time: f32,
}

struct Mark {
    from: Vec2,
    vector: Vec2,
    seconds_left: f32,
}

fn begin_sweeps(
    colliders: Query<(Entity, &SweptState, Option<&SweptFrom>), Or<(Changed<Transform>, With<ChildOf>)>>,
    hierarchy: Hierarchy,
    time: Res<Time>,
    mut trails: ResMut<Trails>,
) {
    for (entity, state, swept_from) in &colliders {
        let start = swept_from.map(|from| from.0.0).or(state.position());
        if let Some((from, to)) = start.zip(hierarchy.position(entity)).filter(|(from, to)| from != to) {
            trails
                .sweeps
                .insert(entity, Sweep { velocity: (to - from) / time.delta_secs(), at: from, time: 0.0 });
        }
    }
}

fn record(
    mut messages: If<MessageReader<Hit>>,
    shown: Res<TopDownGizmos>,
    hierarchy: Hierarchy,
    time: Res<Time>,
    mut trails: ResMut<Trails>,
) {
    if !shown.paths && !shown.hits {
        return messages.clear();
    }
    let Trails { sweeps, paths, hits } = &mut *trails;
    let mut add_path = |from, to| add(paths, Mark { from, vector: to - from, seconds_left: PATH_SECONDS });
    for hit in messages.read() {
        let others_velocity = sweeps.get(&hit.other).map_or(Vec2::ZERO, |other| other.velocity);
        if let Some(sweep) = sweeps.get_mut(&hit.entity) {
            // A hit does not say where the collider was, but it says how fast it came.
            let velocity =
                if sweep.time == 0.0 { sweep.velocity } else { hit.relative_velocity + others_velocity };
            let to = sweep.at + velocity * (hit.time - sweep.time) * time.delta_secs();
            if to.is_finite() && to != sweep.at {
                add_path(sweep.at, to);
                (sweep.at, sweep.time) = (to, hit.time);
            }
        }
        // Of a hit's two sides, the one that moves is drawn: a wall's normal would point into the wall.
        let rank = |entity| (sweeps.contains_key(&entity), entity);
        if shown.hits && rank(hit.entity) > rank(hit.other) {
            add(hits, Mark { from: hit.point.0, vector: *hit.normal, seconds_left: HIT_SECONDS });
        }
    }
    for (entity, sweep) in sweeps.drain() {
        if let Some(to) = hierarchy.position(entity).filter(|&to| to != sweep.at) {
            add_path(sweep.at, to);
        }
    }
}

fn add(marks: &mut VecDeque<Mark>, mark: Mark) {
    if marks.len() == MOST_MARKS {
        marks.pop_front();
    }
    marks.push_back(mark);
}

fn age(mut trails: ResMut<Trails>, time: Res<Time>) {
    let Trails { paths, hits, .. } = &mut *trails;
    for marks in [paths, hits] {
        marks.retain_mut(|mark| {
            mark.seconds_left -= time.delta_secs();
            mark.seconds_left > 0.0
        });
    }
}

pub(super) fn draw_paths(trails: Res<Trails>, mut canvas: Canvas) {
    for mark in &trails.paths {
        canvas.gizmos.ray_2d(mark.from, mark.vector, PATH.with_alpha(mark.seconds_left / PATH_SECONDS));
    }
}

pub(super) fn draw_hits(trails: Res<Trails>, mut canvas: Canvas) {
    let pixel = canvas.pixel();
    for mark in &trails.hits {
        let color = IMPACT.with_alpha(mark.seconds_left / HIT_SECONDS);
        canvas.gizmos.circle_2d(mark.from, 2.5 * pixel, color).resolution(8);
        canvas
            .gizmos
            .arrow_2d(mark.from, mark.from + mark.vector * 18.0 * pixel, color)
            .with_tip_length(5.0 * pixel);
    }
}
