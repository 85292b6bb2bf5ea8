//! What holds after each step of a random world. The stage checks the messages, and this the poses.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy::{math::DVec2, platform::collections::HashMap, prelude::*};
use bevy_topdown::{Contacts, prelude::*};

use super::arena::{Arena, HALF, REACH};
use crate::{
    dice::ensure,
    figure::Figure,
    stage::{DT, TOLERANCE},
};

/// Two hundred times the speed that any member is given.
const FASTEST: f32 = 1e6;

/// A collider at one moment.
struct Sighting {
    entity: Entity,
    body: Entity,
    collider: SweptCollider,
    is_fence: bool,
    /// The velocity of its body, if that has one.
    velocity: Option<Vec2>,
    at: DVec2,
    angle: f64,
    figure: Figure,
}

impl Sighting {
    fn all(arena: &Arena) -> Vec<Self> {
        let world = arena.stage.app.world();
        let pose = |entity| {
            let Transform { translation, rotation, .. } = world.get(entity).unwrap();
            (translation.xy().as_dvec2(), 2.0 * f64::from(rotation.z).atan2(rotation.w.into()))
        };
        let sight = |&entity: &Entity| {
            let (mut at, mut angle) = pose(entity);
            if let Some((parent_at, parent_angle)) = arena.parent(entity).map(pose) {
                (at, angle) = (parent_at + DVec2::from_angle(parent_angle).rotate(at), parent_angle + angle);
            }
            let (body, collider) =
                (arena.parent(entity).unwrap_or(entity), world.get::<SweptCollider>(entity).unwrap());
            let (velocity, figure) =
                (world.get::<Velocity>(body).map(|v| v.0), Figure::new(collider.shape(), at, angle));
            let is_fence = arena.fences.contains(&entity);
            Self { entity, body, collider: collider.clone(), is_fence, velocity, at, angle, figure }
        };
        arena.fences.iter().chain(&arena.members).map(sight).collect()
    }

    fn meets(&self, other: &Self) -> bool {
        let accepts = |a: &Self, b: &Self| a.collider.meets().intersects(b.collider.member());
        self.body != other.body && accepts(self, other) && accepts(other, self)
    }

    fn blocks(&self, other: &Self) -> bool {
        let passes = |a: &Self, b: &Self| a.collider.passes().intersects(b.collider.member());
        self.meets(other) && !passes(self, other) && !passes(other, self)
    }

    /// Exact where the two are close.
    fn gap(&self, other: &Self) -> f64 {
        let at_least = self.at.distance(other.at) - f64::from(2.0 * REACH);
        if at_least > 1.0 && !self.is_fence && !other.is_fence {
            at_least
        } else {
            self.figure.gap(&other.figure)
        }
    }

    /// The short way round.
    fn turn_to(&self, later: &Self) -> f64 {
        DVec2::from_angle(self.angle).angle_to(DVec2::from_angle(later.angle))
    }

    /// One of its vertices, in the arena's own coordinates.
    fn anchor(&self, arena: &Arena) -> Vec2 {
        let vertex = DVec2::from_angle(self.angle).rotate(self.collider.shape().vertices()[0].as_dvec2());
        let place = arena.stage.place;
        place.offset_to_scene((self.at + vertex - place.origin.as_dvec2()).as_vec2())
    }

    fn describe(&self, after: &Self) -> String {
        let Self { entity, body, collider, velocity, at, angle, .. } = self;
        let (shape, response, by, turn) =
            (collider.shape().kind(), collider.response(), after.at - at, self.turn_to(after));
        format!(
            "\n    {entity} of {body}: {response:?} {shape:?} at {at:.3} {angle:.4}, {velocity:?}, went {by:.3} {turn:.4}"
        )
    }
}

pub struct Inspector {
    pub arena: Arena,
    /// For each solid member that was last put down inside a room, the sign of x in that room.
    rooms: HashMap<Entity, f32>,
}

impl Inspector {
    pub fn new(arena: Arena) -> Self {
        Self { arena, rooms: HashMap::new() }
    }

    /// Takes a step with the motions that `order` gives. A fault names its kind before a colon.
    pub fn step(&mut self, order: impl FnOnce(&mut Arena)) -> Result<(), String> {
        let mut before = Sighting::all(&self.arena);
        self.assign_rooms(&before);
        order(&mut self.arena);
        let ordered = Sighting::all(&self.arena);
        before.iter_mut().zip(&ordered).for_each(|(sighting, ordered)| sighting.velocity = ordered.velocity);
        let contacts_before = self.arena.stage.app.world().resource::<Contacts>().clone();

        let stage = &mut self.arena.stage;
        stage.forget();
        catch_unwind(AssertUnwindSafe(|| stage.step())).map_err(|_| "panicked: see above")?;

        self.check(&before, &ordered, &contacts_before)?;
        self.arena.despawn_the_spent();
        Ok(())
    }

    fn check(
        &self,
        before: &[Sighting],
        ordered: &[Sighting],
        contacts_before: &Contacts,
    ) -> Result<(), String> {
        let (after, hits) = (Sighting::all(&self.arena), &self.arena.stage.hits);
        let is_spent = |entity| hits.iter().any(|hit| hit.is_last && hit.entity == entity);
        // A body that touched nothing solid must have gone just as it was told, so its way is known.
        let is_free = |body: Entity| {
            before.iter().filter(|part| part.body == body).all(|part| {
                let hit = hits.iter().filter(|hit| hit.entity == part.entity).map(|hit| hit.other);
                let mut touched = contacts_before.of(part.entity).chain(hit);
                !is_spent(part.entity)
                    && !touched.any(|e| before.iter().any(|other| other.entity == e && part.blocks(other)))
            })
        };
        let free: Vec<_> = before.iter().map(|sighting| is_free(sighting.body)).collect();
        let keeps_its_line = |i: usize| {
            free[i]
                && (after[i].entity == after[i].body
                    || after[i].angle == before[i].angle && after[i].at == before[i].at)
        };
        check_energy(before, ordered, &after)?;
        let describe = |i: usize| before[i].describe(&after[i]);
        let live: Vec<_> = (0..after.len()).filter(|&i| !is_spent(after[i].entity)).collect();
        for (rank, &i) in live.iter().enumerate() {
            self.check_one(&after[i], free[i].then_some(&ordered[i]))
                .map_err(|fault| fault + &describe(i))?;
            for &j in live[..rank].iter().filter(|&&j| after[i].meets(&after[j])) {
                let (from, to) = ([&before[i], &before[j]], [&after[i], &after[j]]);
                let mut checked = self.check_pair(before, from, to);
                if keeps_its_line(i)
                    && keeps_its_line(j)
                    && !contacts_before.between(to[0].entity, to[1].entity)
                {
                    checked = checked.and_then(|()| self.check_way(from, to));
                }
                checked.map_err(|fault| fault + &describe(i) + &describe(j))?;
            }
        }
        Ok(())
    }

    fn slack(&self) -> f64 {
        self.arena.stage.slack().into()
    }

    fn assign_rooms(&mut self, sightings: &[Sighting]) {
        let (fences, members) = sightings.split_at(2);
        let is_disturbed =
            |s: &&Sighting| [s.entity, s.body].iter().any(|entity| self.arena.disturbed.contains(entity));
        for member in members.iter().filter(is_disturbed) {
            let anchor = member.anchor(&self.arena);
            let is_clear =
                fences.iter().all(|fence| member.blocks(fence) && member.gap(fence) > self.slack());
            match is_clear && anchor.abs().max_element() < HALF {
                true => self.rooms.insert(member.entity, anchor.x.signum()),
                false => self.rooms.remove(&member.entity),
            };
        }
    }

    /// `ordered` is given for a collider that nothing can have held back.
    fn check_one(&self, now: &Sighting, ordered: Option<&Sighting>) -> Result<(), String> {
        let is_finite =
            now.at.is_finite() && now.angle.is_finite() && now.velocity.is_none_or(Vec2::is_finite);
        ensure!(is_finite, "not finite:");
        if let Some(ordered) = ordered {
            let off = now.at.distance(ordered.at + (ordered.velocity.unwrap_or_default() * DT).as_dvec2());
            let turn_lost = ordered.turn_to(now).abs() * f64::from(REACH);
            ensure!(
                off.max(turn_lost) <= 2.0 * self.slack(),
                "held back unreported: by {off}, and {turn_lost} of its turn"
            );
        }
        if let Some(side) = self.rooms.get(&now.entity) {
            let anchor = now.anchor(&self.arena);
            let outside = (anchor.abs().max_element() - HALF).max(-side * anchor.x);
            ensure!(f64::from(outside) <= self.slack(), "escaped: {outside} out of its room");
        }
        Ok(())
    }

    fn check_pair(
        &self,
        before: &[Sighting],
        from: [&Sighting; 2],
        [a, b]: [&Sighting; 2],
    ) -> Result<(), String> {
        let (gap, slack) = (a.gap(b), self.slack());
        let touches = self.arena.stage.app.world().resource::<Contacts>().between(a.entity, b.entity);
        ensure!(!touches || gap <= slack + f64::from(TOLERANCE), "not parted: {gap} apart");
        if gap >= -slack {
            return Ok(());
        }
        ensure!(touches || !must_report(a, b), "not hit: {} deep", -gap);
        if a.blocks(b) {
            let gap_before = from[0].gap(from[1]);
            // Where one is concave, a deep overlap has no depth that can be compared.
            let deepest = match gap_before >= -slack {
                true if is_on_its_way_out(before, from, slack) => f64::MAX,
                true => slack,
                false
                    if a.figure.is_convex()
                        && b.figure.is_convex()
                        && !is_cornered(before, from, -gap_before) =>
                {
                    slack - gap_before
                }
                false => f64::MAX,
            };
            let kind = if gap_before >= -slack { "sank" } else { "went deeper" };
            ensure!(-gap <= deepest, "{kind}: from a gap of {gap_before} to {gap}");
        }
        Ok(())
    }

    /// Checks that two colliders that moved and turned steadily did not cross unreported.
    fn check_way(&self, from: [&Sighting; 2], to: [&Sighting; 2]) -> Result<(), String> {
        let pair = (to[0].entity, to[1].entity);
        if !must_report(to[0], to[1])
            || self.arena.stage.hits.iter().any(|hit| (hit.entity, hit.other) == pair)
        {
            return Ok(());
        }
        let turns = [0, 1].map(|i| from[i].turn_to(to[i]));
        let travel = (to[0].at - from[0].at).distance(to[1].at - from[1].at)
            + (turns[0].abs() + turns[1].abs()) * f64::from(REACH);
        let mut time = from[0].gap(from[1]).max(0.0) / travel;
        while time < 1.0 {
            let [a, b] = [0, 1].map(|i| {
                Figure::new(
                    to[i].collider.shape(),
                    from[i].at.lerp(to[i].at, time),
                    from[i].angle + turns[i] * time,
                )
            });
            let gap = a.gap(&b);
            ensure!(gap >= -self.slack() - 0.02, "crossed: {} deep at {time}", -gap);
            time += (gap + 4.0 * self.slack()) / travel;
        }
        Ok(())
    }
}

/// Whether the shortest way out of a pair may be barred: by a second wall, by a second collider of either body, or
/// by the body's origin. It may then have to go deeper to get out at all.
fn is_cornered(all: &[Sighting], [a, b]: [&Sighting; 2], depth: f64) -> bool {
    [(a, b), (b, a)].into_iter().any(|(own, other)| {
        let bars =
            |bar: &&Sighting| bar.body == other.body || bar.velocity.is_none() && other.velocity.is_none();
        let parts = all.iter().filter(|part| part.body == own.body);
        // A body stays on the side of a wall that its origin is on, wherever its other colliders are.
        let origin = all.iter().find(|body| body.entity == own.body).map_or(own.at, |body| body.at);
        let arm = Figure::new(&Shape::segment(Vec2::ZERO, (origin - own.at).as_vec2()), own.at, 0.0);
        if origin != own.at && other.velocity.is_none() && arm.gap(&other.figure) <= 0.0 {
            return true;
        }
        let mut pairs = parts.flat_map(|part| all.iter().filter(bars).map(move |bar| (part, bar)));
        pairs.any(|(part, bar)| {
            (part.entity, bar.entity) != (own.entity, other.entity)
                && part.blocks(bar)
                && part.gap(bar) < depth
        })
    })
}

/// Whether one of a pair is buried in what the other is joined to: the next tile of a block, or the next collider of a
/// body.
fn is_on_its_way_out(all: &[Sighting], [a, b]: [&Sighting; 2], slack: f64) -> bool {
    [(a, b), (b, a)].into_iter().any(|(own, next)| {
        let is_one =
            |it: &&Sighting| it.body == next.body || it.velocity.is_none() && next.velocity.is_none();
        let mut around = all.iter().filter(is_one).filter(|it| own.blocks(it));
        around.any(|it| own.gap(it) < -slack && it.gap(next) <= 2.0 * slack)
    })
}

/// Only a pusher, a turn or a written move can put energy in, and none of them without bound.
fn check_energy(before: &[Sighting], ordered: &[Sighting], after: &[Sighting]) -> Result<(), String> {
    let [from, to] = [ordered, after].map(|sightings| {
        let bodies = sightings.iter().filter(|sighting| sighting.entity == sighting.body);
        bodies
            .filter_map(|body| body.velocity)
            .map(|velocity| velocity.as_dvec2().length_squared())
            .sum::<f64>()
    });
    let is_driven = before.iter().zip(ordered).any(|(before, ordered)| {
        ordered.collider.response() == Response::Push
            || (before.at, before.angle) != (ordered.at, ordered.angle)
    });
    let most = if is_driven { f64::from(FASTEST).powi(2) } else { 1.001 * from + 1.0 };
    ensure!(to <= most, "sped up: from {} to {}", from.sqrt(), to.sqrt());
    Ok(())
}

/// Two solid walls are left alone.
fn must_report(a: &Sighting, b: &Sighting) -> bool {
    [a, b].iter().any(|side| side.velocity.is_some() || side.collider.is_sensor())
}
