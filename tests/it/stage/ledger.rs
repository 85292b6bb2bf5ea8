//! What must hold of the messages of any step.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{ecs::message::MessageCursor, prelude::*};
use bevy_topdown::{Contacts, prelude::*};

use crate::dice::ensure;

pub struct Step {
    pub hits: Vec<Hit>,
    pub partings: Vec<Parted>,
    pub crushed: Vec<Entity>,
}

#[derive(Default)]
pub struct Ledger {
    cursors: (MessageCursor<Hit>, MessageCursor<Parted>, MessageCursor<Crushed>),
    /// Each `Hit` that awaits its `Parted`, as entity and other.
    open: BTreeSet<(Entity, Entity)>,
}

impl Ledger {
    /// Reads the messages of the one step since the last audit, and checks them.
    pub fn audit(&mut self, world: &World) -> Result<Step, String> {
        let step = Step {
            hits: self.cursors.0.read(world.resource()).copied().collect(),
            partings: self.cursors.1.read(world.resource()).copied().collect(),
            crushed: self.cursors.2.read(world.resource()).map(|crushed| crushed.entity).collect(),
        };
        check_hits(&step.hits)?;
        ensure!(step.partings.is_sorted_by_key(|parted| parted.time), "out of order: {:?}", step.partings);
        self.pair_up(&step)?;
        for &(entity, other) in &self.open {
            ensure!(self.open.contains(&(other, entity)), "{entity} touches {other}, but not the other way");
            // An observer may have despawned either since the step.
            let is_listed = world.resource::<Contacts>().between(entity, other);
            ensure!(
                is_listed || world.get_entity([entity, other]).is_err(),
                "{entity} and {other} are not listed"
            );
        }
        Ok(step)
    }

    /// Checks that for each pair, hits and partings take turns.
    fn pair_up(&mut self, step: &Step) -> Result<(), String> {
        let mut times = BTreeMap::<_, [Vec<f32>; 2]>::new();
        for hit in &step.hits {
            times.entry((hit.entity, hit.other)).or_default()[0].push(hit.time);
        }
        for parted in &step.partings {
            ensure!((0.0..=1.0).contains(&parted.time), "{parted:?}");
            times.entry((parted.entity, parted.other)).or_default()[1].push(parted.time);
        }
        for (pair, [mut hits, partings]) in times {
            if self.open.remove(&pair) {
                hits.insert(0, 0.0);
            }
            let in_turn = (partings.len()..=partings.len() + 1).contains(&hits.len())
                && hits.iter().zip(&partings).all(|(hit, parted)| hit <= parted)
                && partings.iter().zip(&hits[1..]).all(|(parted, next_hit)| parted <= next_hit);
            ensure!(in_turn, "{pair:?} began to touch at {hits:?} and parted at {partings:?}");
            if hits.len() > partings.len() {
                self.open.insert(pair);
            }
        }
        Ok(())
    }
}

fn check_hits(hits: &[Hit]) -> Result<(), String> {
    ensure!(hits.is_sorted_by_key(|hit| hit.time), "out of order: {hits:?}");
    for hit in hits {
        let is_finite = hit.point.0.is_finite() && hit.relative_velocity.is_finite();
        ensure!(is_finite && (0.0..=1.0).contains(&hit.time) && hit.normal.is_normalized(), "{hit:?}");
        ensure!(hit.body != hit.other_body, "a body hit itself: {hit:?}");
        let mirrors = |twin: &Hit| {
            (twin.entity, twin.other, twin.body, twin.other_body)
                == (hit.other, hit.entity, hit.other_body, hit.body)
                && (twin.point, twin.normal, twin.relative_velocity)
                    == (hit.point, -hit.normal, -hit.relative_velocity)
        };
        let from_then = &hits[hits.partition_point(|earlier| earlier.time < hit.time)..];
        let has_twin = from_then.iter().take_while(|twin| twin.time == hit.time).any(mirrors);
        ensure!(has_twin, "the other side got no hit to match {hit:?}");
    }
    Ok(())
}
