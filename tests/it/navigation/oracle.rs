//! Routes in random worlds, against Dijkstra's search of a fine lattice and a measure of gaps that is not the crate's.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_topdown::prelude::*;

use super::town::{SPEED, Town, end};
use crate::{
    dice::{Dice, ensure, for_seeds},
    figure::Figure,
    stage::TOLERANCE,
};

const PITCH: f32 = 3.0;
/// The lattice reaches this many points from the origin.
const HALF: i32 = 36;
const WALL_REACH: f32 = 36.0;
const BODY_REACH: f32 = 8.0;

struct Maze {
    walls: Vec<(Shape, Vec2, f32)>,
    figures: Vec<Figure>,
    body: Shape,
    directions: Directions,
    /// Steps of the lattice that are along the directions.
    steps: Vec<IVec2>,
    /// The start is clear of the walls.
    ends: [IVec2; 2],
}

impl Maze {
    fn random(dice: &mut Dice) -> Self {
        let turned = |steps: &[(i32, i32)]| {
            steps.iter().map(|&it| IVec2::from(it)).flat_map(|it| [it, it.perp(), -it, -it.perp()]).collect()
        };
        let kind = dice.below(6);
        let steps: Vec<_> = match kind {
            0 => turned(&[(1, 0)]),
            1 => turned(&[(1, 0), (1, 1)]),
            2 => [(1, 0), (0, 1), (-1, -1)].map(IVec2::from).into(),
            3 => [(2, 1), (1, 1), (-2, 1), (-1, 0), (0, -1)].map(IVec2::from).into(),
            _ => turned(&[(1, 0), (2, 1), (1, 1), (1, 2)]),
        };
        let along = Directions::custom(steps.iter().map(|step| Dir2::new(step.as_vec2()).unwrap())).unwrap();
        let mut walls: Vec<_> = (0..6 + dice.below(14))
            .map(|_| (dice.shape(WALL_REACH), dice.within(70.0), dice.angle() * dice.below(2) as f32))
            .collect();
        for _ in 0..dice.below(30) {
            walls.push((Shape::rectangle(16.0, 16.0), 16.0 * dice.lattice(4).as_vec2(), 0.0));
        }
        let mut maze = Self {
            figures: walls.iter().map(|it| Figure::new(&it.0, it.1.as_dvec2(), it.2.into())).collect(),
            walls,
            body: dice.solid_shape(BODY_REACH),
            directions: if kind == 5 { Directions::any() } else { along },
            steps,
            ends: [IVec2::ZERO, dice.lattice(HALF)],
        };
        let starts = std::iter::repeat_with(|| dice.lattice(HALF));
        maze.ends[0] = { starts }.find(|start| maze.gap(place(*start)) > 2.0 * PITCH).unwrap();
        maze
    }

    fn gap(&self, at: Vec2) -> f32 {
        let body = Figure::new(&self.body, at.as_dvec2(), 0.0);
        let is_near = |wall: &(Shape, Vec2, f32)| wall.1.distance(at) < WALL_REACH + BODY_REACH + 2.0 * PITCH;
        let near = self.walls.iter().zip(&self.figures).filter(|it| is_near(it.0));
        near.fold(f32::MAX, |least, (_, wall)| least.min(wall.gap(&body) as f32))
    }

    /// The length of the way to each point that the lattice surely leads to.
    fn lengths(&self) -> HashMap<IVec2, f32> {
        let (mut lengths, mut gaps) = (HashMap::new(), HashMap::new());
        let mut open = BinaryHeap::from([(Reverse(0), self.ends[0].to_array())]);
        while let Some((Reverse(bits), point)) = open.pop() {
            let (point, length) = (IVec2::from(point), f32::from_bits(bits));
            if lengths.try_insert(point, length).is_ok() {
                let mut gap =
                    |point| *gaps.entry(point).or_insert_with(|| self.gap(place(point)).min(2.0 * PITCH));
                for &step in self.steps.iter().filter(|&step| (point + step).abs().max_element() <= HALF) {
                    let (gaps, stride) = ([gap(point), gap(point + step)], place(step).length());
                    if gaps[1] > 0.3 && gaps[0] + gaps[1] > stride + 0.6 {
                        open.push((Reverse((length + stride).to_bits()), (point + step).to_array()));
                    }
                }
            }
        }
        lengths
    }

    fn build(&self, town: &mut Town) -> Vec<Entity> {
        let wall = |(shape, at, angle): &(Shape, Vec2, f32)| {
            let pose =
                Transform::from_translation(at.extend(0.0)).with_rotation(Quat::from_rotation_z(*angle));
            (pose, SweptCollider::new(shape.clone()))
        };
        town.world_mut().spawn_batch(self.walls.iter().map(wall)).collect()
    }

    fn route(&self, town: &mut Town) -> Route {
        let [from, to] = self.ends.map(place);
        town.route(&SweptCollider::new(self.body.clone()), &self.directions, from, to)
    }
}

fn place(point: IVec2) -> Vec2 {
    point.as_vec2() * PITCH
}

#[test]
fn routes_keep_to_the_set_clear_the_walls_and_are_no_longer_than_the_oracles() {
    for_seeds(60, |dice| {
        let (maze, mut town) = (Maze::random(dice), Town::default());
        maze.build(&mut town);
        let (route, lengths, [from, to]) = (maze.route(&mut town), maze.lengths(), maze.ends.map(place));
        ensure!(route.corners()[0].0 == from, "it starts elsewhere: {route:?}");
        ensure!(route.is_complete() == (end(&route) == to), "{route:?} is for {to}");
        for [a, b] in route.corners().windows(2).map(|leg| [leg[0].0, leg[1].0]) {
            let aside = maze.directions.snap(b - a).unwrap().perp_dot(b - a);
            ensure!(aside.abs() < 0.002, "the leg from {a} to {b} is off the set");
            let samples = a.distance(b).ceil();
            let gaps = (0..=samples as u32).map(|sample| maze.gap(a.lerp(b, sample as f32 / samples)));
            let least = gaps.fold(0.0, f32::min);
            ensure!(least > -TOLERANCE, "the leg from {a} to {b} cuts a wall by {least}");
        }
        if let Some(length) = lengths.get(&maze.ends[1]) {
            ensure!(route.is_complete() && route.length() <= 1.01 * length, "{length} would do: {route:?}");
        }
        let nearest = lengths.keys().map(|&point| place(point).distance(to)).fold(f32::MAX, f32::min);
        ensure!(
            end(&route).distance(to) <= nearest + TOLERANCE,
            "{nearest} from {to} can be reached: {route:?}"
        );
        Ok(())
    });
}

#[test]
fn a_walker_goes_to_the_end_of_its_route_in_the_routes_length() {
    for_seeds(100, |dice| {
        let (maze, hz) = (Maze::random(dice), dice.pick(&[30.0, 60.0, 144.0]));
        let (mut town, [from, to]) = (Town::at_hz(hz), maze.ends.map(place));
        maze.build(&mut town);
        let route = maze.route(&mut town);
        let body = (SweptCollider::new(maze.body.clone()), Pathfinder::default());
        let walker = town.walker(from, &maze.directions, body);
        town.send(walker, to);
        // It may lose what is left of a step at a corner.
        let seconds = 1.01 * route.length() / SPEED + (1 + route.corners().len()) as f32 / hz;
        town.wait(seconds);
        let (at, news) = (town.at(walker), town.news(walker));
        ensure!(news == if route.is_complete() { (1, 0) } else { (0, 1) }, "{news:?} at {at} of {route:?}");
        ensure!(at.distance(to) <= end(&route).distance(to) + TOLERANCE, "at {at} of {route:?}");
        Ok(())
    });
}

#[test]
fn a_route_does_not_depend_on_the_walls_that_have_come_and_gone() {
    for_seeds(40, |dice| {
        let (maze, [mut fresh, mut worn]) = (Maze::random(dice), [(); 2].map(|()| Town::default()));
        let gone = Maze::random(dice).build(&mut worn);
        maze.route(&mut worn);
        maze.build(&mut worn);
        for walls in gone.chunks(7) {
            maze.route(&mut worn);
            walls.iter().for_each(|&wall| _ = worn.world_mut().despawn(wall));
        }
        maze.build(&mut fresh);
        let [fresh, worn] = [fresh, worn].map(|mut town| maze.route(&mut town));
        ensure!(fresh == worn, "{fresh:?} is not {worn:?}");
        Ok(())
    });
}
