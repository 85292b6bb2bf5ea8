//! The broad phase and the queries, against trying every pair.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{math::ops, prelude::*};
use bevy_topdown::{
    CastFilter,
    geometry::{Motion, sweep},
    prelude::*,
};

use crate::{
    dice::{Dice, ensure, for_seeds},
    figure::Figure,
    stage::*,
};

/// How many colliders there are in each step: few enough for a tree at first, and then enough for a grid.
const COUNTS: [usize; 11] = [50, 50, 50, 120, 120, 120, 120, 120, 600, 600, 600];

/// A collider and the straight way that it goes in this step.
struct Drifter {
    entity: Entity,
    collider: SweptCollider,
    at: Vec2,
    by: Vec2,
    angle: f32,
}

impl Drifter {
    fn motion(&self) -> Motion {
        Motion::new(self.at, self.by).rotated(Rot2::radians(self.angle))
    }

    fn figure(&self, time: f32) -> Figure {
        let at = self.at.as_dvec2() + self.by.as_dvec2() * f64::from(time);
        Figure::new(self.collider.shape(), at, self.angle.into())
    }
}

/// From 1 to `most`, with each order of magnitude as likely.
fn any_size(dice: &mut Dice, most: f32) -> f32 {
    ops::powf(most, dice.range(0.0, 1.0))
}

/// Replaces some of the sensors, and steps with others on the move. Nothing blocks, so each way is straight.
fn drift(s: &mut Stage, dice: &mut Dice, drifters: &mut Vec<Drifter>, count: usize) {
    for gone in drifters.extract_if(.., |_| dice.one_in(8)) {
        s.entity(gone.entity).despawn();
    }
    while drifters.len() < count {
        let (size, at, angle) = (any_size(dice, 300.0), dice.within(1_000.0), dice.angle());
        let layers = (dice.pick(&[1, 2, 3, 4]), dice.pick(&[1, 3, 6, 7, 7]));
        let collider = SweptCollider::new(dice.shape(size)).sensor().with_layers(layers.0, layers.1);
        let entity = s.app.world_mut().spawn((Place::ORIGIN.transform(at, angle), collider.clone())).id();
        drifters.push(Drifter { entity, collider, at, by: Vec2::ZERO, angle });
    }
    for drifter in drifters.iter_mut() {
        drifter.at = s.transform(drifter.entity).translation.xy();
        if dice.one_in(20) {
            drifter.at = dice.within(1_000.0);
            s.teleport(drifter.entity, drifter.at);
        }
        if dice.one_in(3) {
            s.move_by(
                drifter.entity,
                (dice.within(1_000.0) - drifter.at).clamp_length_max(any_size(dice, 3_000.0)),
            );
        }
    }
    s.forget();
    s.step();
    for drifter in drifters {
        drifter.by = s.at(drifter.entity) - drifter.at;
    }
}

#[test]
fn step_reports_the_pairs_that_sweeping_every_pair_finds() {
    let mut found = 0;
    for_seeds(6, |dice| {
        let (s, mut drifters) = (&mut Stage::default(), Vec::new());
        for (step, count) in COUNTS.into_iter().enumerate() {
            drift(s, dice, &mut drifters, count);
            let hit: BTreeMap<_, _> = s.hits.iter().rev().map(|hit| ((hit.entity, hit.other), hit)).collect();
            let parted: BTreeSet<_> = s.partings.iter().map(|parted| (parted.entity, parted.other)).collect();
            let contacts = s.app.world().resource::<bevy_topdown::Contacts>();
            for (a, b) in
                drifters.iter().enumerate().flat_map(|(i, a)| drifters[..i].iter().map(move |b| (a, b)))
            {
                let (pair, [ca, cb]) = ((a.entity, b.entity), [&a.collider, &b.collider]);
                let meets = ca.member().intersects(cb.meets()) && cb.member().intersects(ca.meets());
                let impact = sweep(ca.shape(), a.motion(), cb.shape(), b.motion()).filter(|_| meets);
                let least_gap = |from: f32| {
                    let times =
                        (0..=400).map(|i| from + (1.0 - from) * (i as f32 / 400.0) * (i as f32 / 400.0));
                    times.map(|time| a.figure(time).gap(&b.figure(time))).fold(f64::MAX, f64::min)
                };
                if let Some(impact) = impact {
                    found += 1;
                    let is_known =
                        hit.contains_key(&pair) || parted.contains(&pair) || contacts.between(pair.0, pair.1);
                    ensure!(
                        is_known || least_gap(impact.time) > -0.051,
                        "step {step} missed {impact:?}: {ca:?} {cb:?}"
                    );
                } else if let Some(hit) = hit.get(&pair) {
                    ensure!(
                        meets && least_gap(hit.time) < 0.051,
                        "step {step} invented {hit:?}: {ca:?} {cb:?}"
                    );
                }
            }
        }
        Ok(())
    });
    assert!(found > 100, "{found}");
}

#[test]
fn queries_find_what_trying_every_collider_finds() {
    let mut found = 0;
    for_seeds(6, |dice| {
        let (s, mut drifters) = (&mut Stage::default(), Vec::new());
        for count in COUNTS.into_iter().step_by(2) {
            drift(s, dice, &mut drifters, count);
            for _ in 0..40 {
                found += check_queries(s, dice, &drifters)?;
            }
        }
        Ok(())
    });
    assert!(found > 100, "{found}");
}

/// Asks every kind of query once. Returns how many colliders lay on the way of the cast.
fn check_queries(s: &mut Stage, dice: &mut Dice, drifters: &[Drifter]) -> Result<usize, String> {
    let (is_ray, size, angle) = (dice.one_in(2), any_size(dice, 200.0), dice.angle());
    let shape = if is_ray { Shape::point() } else { dice.shape(size) };
    let direction = if dice.one_in(4) { dice.pick(&[Dir2::X, Dir2::NEG_Y]) } else { dice.direction() };
    let (from, length, layers) =
        (dice.within(1_000.0), dice.range(1.0, 3_000.0), Layers(dice.pick(&[1, 6, 7])));
    let left_out = drifters[dice.below(drifters.len())].entity;

    let cast = Motion::new(from, direction * length).rotated(Rot2::radians(angle));
    let mut expected: Vec<_> = (drifters.iter())
        .filter(|drifter| drifter.entity != left_out && drifter.collider.member().intersects(layers))
        .filter_map(|drifter| {
            let rest = Motion::new(s.at(drifter.entity), Vec2::ZERO).rotated(Rot2::radians(drifter.angle));
            Some((drifter.entity, sweep(&shape, cast, drifter.collider.shape(), rest)?.time * length))
        })
        .collect();
    expected.sort_by(|a, b| a.1.total_cmp(&b.1));

    // A solid shape that starts resting on a collider is cast by the step's rule, and not by that of `sweep`.
    let start = Figure::new(&shape, from.as_dvec2(), angle.into());
    let rests_on = |drifter: &Drifter| {
        let figure =
            Figure::new(drifter.collider.shape(), s.at(drifter.entity).as_dvec2(), drifter.angle.into());
        start.gap(&figure) >= -f64::from(TOLERANCE)
    };
    let starts_in = |drifter: &&Drifter| expected.contains(&(drifter.entity, 0.0));
    let is_resting = !is_ray && drifters.iter().filter(starts_in).any(rests_on);

    let question = format!("{shape:?} from {from} along {direction} for {length}");
    let (first, all, overlaps, is_clear) = s.query(move |query, _| {
        let filter = &CastFilter::default().with_sensors().with_layers(layers).ignoring(left_out);
        let (from, to, rotation) =
            (WorldPos(from), WorldPos(from + direction * length), Rot2::radians(angle));
        if is_ray {
            let (first, all) = (
                query.cast_ray(from, direction, length, filter),
                query.cast_ray_all(from, direction, length, filter),
            );
            (first, Some(all), query.overlap_point(from, filter), Some(query.line_of_sight(from, to, filter)))
        } else {
            let first = query.cast_shape(&shape, from, rotation, direction, length, filter);
            (first, None, query.overlap_shape(&shape, from, rotation, filter), None)
        }
    });

    let agrees = |hit: &bevy_topdown::CastHit, rank: usize| {
        let is_near = |distance: f32| (distance - hit.distance).abs() < TOLERANCE;
        expected.get(rank).is_some_and(|e| is_near(e.1))
            && expected.iter().any(|e| e.0 == hit.entity && is_near(e.1))
    };
    let inside: BTreeSet<_> = expected.iter().filter(|e| e.1 == 0.0).map(|e| e.0).collect();
    let is_right = (is_resting || first.as_ref().map_or(expected.is_empty(), |hit| agrees(hit, 0)))
        && all.as_ref().is_none_or(|all| {
            all.len() == expected.len() && all.iter().zip(0..).all(|(hit, rank)| agrees(hit, rank))
        })
        && overlaps.len() == inside.len()
        && overlaps.iter().all(|entity| inside.contains(entity))
        && is_clear.is_none_or(|is_clear| is_clear == expected.is_empty());
    ensure!(is_right, "{question}: {first:?}, {all:?}, {overlaps:?} and {is_clear:?}, not {expected:?}");
    Ok(expected.len())
}
