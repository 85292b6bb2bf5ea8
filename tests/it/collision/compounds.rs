//! Bodies of several colliders that start inside each other.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{
    dice::{Dice, ensure, for_seeds},
    figure::Figure,
    stage::*,
};

/// A block, an L, a tee and a bar.
const PLANS: [&[(i32, i32)]; 4] = [
    &[(-4, -4), (4, -4), (-4, 4), (4, 4)],
    &[(0, 0), (8, 0), (0, 8)],
    &[(-8, 0), (0, 0), (8, 0), (0, 8)],
    &[(-4, 0), (4, 0)],
];

struct Compound {
    body: Entity,
    parts: Vec<Entity>,
}

fn compound(s: &mut Stage, at: Vec2, plan: &[(i32, i32)], part: &SweptCollider) -> Compound {
    let body = s.launch(at, (0, 0), Pivot);
    Compound { body, parts: plan.iter().map(|&at| s.attach(body, at, part.clone())).collect() }
}

fn deepest(s: &Stage, pile: &[Compound], like: &SweptCollider) -> f32 {
    let figure = |part| Figure::new(like.shape(), s.at(part).as_dvec2(), s.degrees(part).to_radians().into());
    let mut gap = 0.0_f64;
    for (index, one) in pile.iter().enumerate() {
        for &theirs in pile[..index].iter().flat_map(|other| &other.parts) {
            gap = one.parts.iter().map(|&own| figure(own).gap(&figure(theirs))).fold(gap, f64::min);
        }
    }
    -gap as f32
}

/// Whether two are clear of each other, but so interlocked that neither can move. Nothing lets them through.
fn is_locked(s: &Stage, pile: &[Compound], like: &SweptCollider) -> bool {
    let figure = |part, shift: Vec2| {
        Figure::new(like.shape(), (s.at(part) + shift).as_dvec2(), s.degrees(part).to_radians().into())
    };
    let overlaps = |a: &Compound, b: &Compound, shift| {
        let is_in =
            |own| b.parts.iter().any(|&theirs| figure(own, shift).gap(&figure(theirs, Vec2::ZERO)) < -0.1);
        a.parts.iter().copied().any(is_in)
    };
    let ways = (0..8_u8).map(|eighth| Rot2::degrees(45.0 * f32::from(eighth)) * Vec2::X);
    let locks = |a, b| !overlaps(a, b, Vec2::ZERO) && ways.clone().all(|way| overlaps(a, b, way));
    pile.iter().any(|a| pile.iter().any(|b| locks(a, b)))
}

/// Some compounds of one plan, on one spot or near it.
fn pile(s: &mut Stage, dice: &mut Dice, count: usize, part: &SweptCollider) -> Vec<Compound> {
    let (plan, scatter, tilt) =
        (dice.pick(&PLANS), dice.pick(&[0.0, 4.0, 8.0]), dice.pick(&[0.0, 90.0, 37.0]));
    let is_on_lattice = dice.one_in(2);
    let one = |_| {
        let at = if is_on_lattice { dice.lattice(1).as_vec2() * scatter } else { dice.within(scatter) };
        let one = compound(s, at, plan, part);
        s.turn(one.body, tilt * dice.below(4) as f32);
        one
    };
    (0..count).map(one).collect()
}

#[test]
fn compounds_that_overlap_come_apart_and_stay_near() {
    for_seeds(200, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (part, count) = (solids()[dice.below(3)].clone(), dice.pick(&[2, 2, 2, 3, 6]));
        let pile = pile(s, dice, count, &part);
        s.step_in_no_time();
        if is_locked(s, &pile, &part) {
            return Ok(());
        }
        s.steps(60 * count);
        let furthest = pile.iter().map(|one| s.at(one.body).length()).fold(0.0, f32::max);
        let depth = deepest(s, &pile, &part);
        ensure!(
            depth <= s.slack() && furthest <= 20.0 * count as f32,
            "{depth} deep and {furthest} out among {count}, {}",
            s.place
        );
        Ok(())
    });
}

#[test]
fn pack_that_is_spawned_on_one_spot_comes_apart_as_it_walks() {
    for_seeds(40, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (part, count) = (solids()[dice.below(2)].clone(), dice.pick(&[3, 4, 6]));
        let pack = pile(s, dice, count, &part);
        pack.iter().for_each(|one| s.turn(one.body, dice.range(0.0, 180.0)));
        for _ in 0..240 {
            pack.iter().for_each(|one| s.set_velocity(one.body, (60, 0)));
            s.step();
        }
        let (depth, last) =
            (deepest(s, &pack, &part), pack.iter().map(|one| s.at(one.body).x).reduce(f32::min));
        ensure!(
            depth <= s.slack() && last > Some(60.0),
            "{depth} deep, the last of {count} at {last:?}, {}",
            s.place
        );
        Ok(())
    });
}

#[test]
fn compounds_that_start_in_each_other_are_not_crushed_in_the_open() {
    for_seeds(40, |dice| {
        let s = &mut Stage::new(Place::random(dice));
        let (part, count) = (solids()[dice.below(3)].clone(), dice.pick(&[2, 3, 6]));
        pile(s, dice, count, &part);
        let bar = s.put((-26, 0), rect(6, 80).with_response(Push));
        let turn = dice.pick(&[0.0, 2.0]);
        for step in 0..20 {
            s.drive(bar, (3, 0), 1);
            ensure!(
                s.crushed.is_empty(),
                "{} of {count} crushed in step {step}, {}",
                s.crushed.len(),
                s.place
            );
            s.turn(bar, turn);
        }
        Ok(())
    });
}

#[test]
fn way_out_of_a_compound_enters_none_of_its_other_colliders_if_it_need_not() {
    everywhere(|s| {
        let cart = s.launch((0, 0), (0, 0), rect(8, 60));
        let knob = s.attach(cart, (8.5, 0), rect(1, 1));
        let stowaway = s.launch((2.9, 0), (0, 0), rect(10, 20));
        s.steps(20);
        // It is 11.1 over the knob, 12.1 past its side, and 11.9 out of the back.
        assert_near(s.at(stowaway) - s.at(cart), (-9, 0), 2.0 * s.slack());
        assert_eq!(s.met(knob), []);
    });
}
