//! A closed arena of two rooms, whose colliders are changed at random in every way that a game can.

use bevy::prelude::*;
use bevy_topdown::prelude::{Response::*, *};

use crate::{dice::Dice, stage::*};

/// Half the arena's side. A wall of no thickness divides it along x = 0.
pub const HALF: f32 = 120.0;
/// The most that a shape reaches from its origin.
pub const REACH: f32 = 14.0;
const POPULATION: usize = 30;

/// Which troubles a world has. Most have only some, so that a fault shows in a simple one.
#[derive(Debug, Default)]
pub struct Rules {
    turning: bool,
    pushing: bool,
    thin_shapes: bool,
    concave_shapes: bool,
    compounds: bool,
    top_speed: f32,
}

pub struct Arena {
    pub stage: Stage,
    pub rules: Rules,
    pub fences: [Entity; 2],
    pub members: Vec<Entity>,
    /// Members that have just been put somewhere or reshaped, and that take no written motion in this step.
    pub disturbed: Vec<Entity>,
}

impl Arena {
    pub fn empty(place: Place) -> Self {
        let mut stage = Stage::new(place);
        let corners = [(-HALF, -HALF), (HALF, -HALF), (HALF, HALF), (-HALF, HALF), (-HALF, -HALF)];
        let fences =
            [polyline(corners), segment((0, -HALF), (0, HALF))].map(|fence| stage.put((0, 0), fence));
        Self { stage, rules: default(), fences, members: Vec::new(), disturbed: Vec::new() }
    }

    pub fn random(dice: &mut Dice) -> Self {
        let far = dice.pick(&[0.0, 0.0, 8_000.0, 100_000.0]);
        let rotation = if dice.one_in(3) { Rot2::IDENTITY } else { Rot2::radians(dice.angle()) };
        let place = Place { origin: dice.direction() * far, rotation, unit: 1.0 };
        let rules = Rules {
            turning: dice.one_in(2),
            pushing: dice.one_in(2),
            thin_shapes: dice.one_in(2),
            concave_shapes: dice.one_in(2),
            compounds: dice.one_in(2),
            top_speed: dice.pick(&[100.0, 600.0, 600.0, 5_000.0]),
        };
        Self { rules, ..Self::empty(place) }
    }

    fn shape(&self, dice: &mut Dice) -> Shape {
        match (self.rules.thin_shapes, self.rules.concave_shapes) {
            (true, true) => dice.shape(REACH),
            (true, false) if dice.one_in(8) => Shape::point(),
            (true, false) if dice.one_in(8) => Shape::segment(dice.within(9.0), dice.within(9.0)),
            (false, true) => dice.solid_shape(REACH),
            _ => dice.convex_shape(REACH),
        }
    }

    fn response(&self, dice: &mut Dice) -> Response {
        let last = if self.rules.pushing { Push } else { Slide };
        dice.pick(&[Slide, Slide, Stop, Bounce(1.0), Bounce(0.5), Bounce(0.0), last])
    }

    /// A place well clear of the fences, though perhaps not of the other members.
    fn spot(dice: &mut Dice) -> Vec2 {
        let (near, far) = (REACH + 1.0, HALF - REACH - 1.0);
        Vec2::new(dice.range(near, far) * dice.pick(&[-1.0, 1.0]), dice.range(-far, far))
    }

    pub fn parent(&self, member: Entity) -> Option<Entity> {
        self.stage.app.world().get::<ChildOf>(member).map(ChildOf::parent)
    }

    pub fn has<C: Component>(&self, member: Entity) -> bool {
        self.stage.app.world().entity(member).contains::<C>()
    }

    fn despawn(&mut self, member: Entity) {
        let world = self.stage.app.world_mut();
        _ = world.try_despawn(member);
        self.members.retain(|&member| world.get_entity(member).is_ok());
    }

    /// Despawns what has used up its hit limit in the last step.
    pub fn despawn_the_spent(&mut self) {
        for hit in self.stage.hits.clone().iter().filter(|hit| hit.is_last) {
            self.despawn(hit.entity);
        }
    }

    fn spawn(&mut self, dice: &mut Dice) {
        let collider = SweptCollider::new(self.shape(dice)).with_response(self.response(dice));
        let collider = match dice.below(12) {
            0 => collider.sensor(),
            1 => collider.with_hit_limit(dice.pick(&[1, 3])),
            2 => collider.with_layers(2, 3).passing(4),
            3 => collider.with_layers(4, 3),
            4 => collider.with_layers(8, 1),
            5..9 => collider.with_weight([0.2, 1.0, 30.0][self.members.len() % 3]),
            _ => collider,
        };
        let member = self.stage.put(Self::spot(dice), collider);
        self.stage.turn(member, if dice.one_in(2) { 0.0 } else { dice.range(0.0, 360.0) });
        if !dice.one_in(5) {
            self.stage.set_velocity(member, dice.within(self.rules.top_speed));
        }
        self.members.push(member);
        self.disturbed.push(member);
    }

    /// Spawns, despawns, teleports, reshapes and reparents: changes that are not swept.
    pub fn disturb(&mut self, dice: &mut Dice) {
        self.disturbed.clear();
        while self.members.len() < POPULATION {
            self.spawn(dice);
        }
        let (member, other) = (dice.pick(&self.members), dice.pick(&self.members));
        let is_single = self.parent(member).is_none() && !self.has::<Children>(member);
        match dice.below(12) {
            0 => return self.despawn(member),
            1 if self.parent(member).is_none() => self.stage.teleport(member, Self::spot(dice)),
            2 => {
                let shape = self.shape(dice);
                self.stage.collider(member).set_shape(shape);
            }
            3 => {
                let response = self.response(dice);
                return self.stage.collider(member).set_response(response);
            }
            4 | 5 if self.rules.compounds && is_single && member != other && self.has::<Velocity>(other) => {
                let local = Transform::from_translation(dice.within(REACH).extend(0.0));
                self.stage.entity(member).remove::<Velocity>().insert((ChildOf(other), local, Teleport));
                self.disturbed.push(other);
            }
            4 if self.parent(member).is_some() && !self.disturbed.contains(&member) => {
                let pose = self.stage.entity(member).get::<GlobalTransform>().unwrap().compute_transform();
                let pose = Transform { scale: Vec3::ONE, ..pose };
                self.stage.entity(member).remove::<ChildOf>().insert((pose, Velocity(Vec2::ZERO)));
            }
            _ => return,
        }
        self.disturbed.push(member);
    }

    /// Sets velocities and writes transforms: changes that are swept.
    pub fn stir(&mut self, dice: &mut Dice) {
        for member in self.members.clone() {
            let by = dice.within(self.rules.top_speed);
            if self.has::<Velocity>(member) && dice.one_in(8) {
                self.stage.set_velocity(member, if dice.one_in(6) { Vec2::ZERO } else { by });
            }
            if self.disturbed.contains(&member)
                || self.parent(member).is_some_and(|p| self.disturbed.contains(&p))
            {
                continue;
            }
            let is_restless = self.has::<Velocity>(member) || dice.one_in(20);
            if self.rules.turning && is_restless && dice.one_in(4) {
                self.stage.turn(member, dice.range(-1.0, 1.0) * dice.pick(&[5.0, 30.0, 170.0]));
            }
            if is_restless && self.parent(member).is_none() && dice.one_in(20) {
                self.stage.transform(member).translation += (by * DT).extend(0.0);
            }
        }
    }
}
