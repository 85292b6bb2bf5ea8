//! What is near a point.

use bevy::prelude::*;

use super::{CastFilter, CastHit, SweptQuery};
use crate::{
    collision::{Slot, SlotId},
    geometry::{Pair, Path},
    step::space::WorldPos,
};

impl SweptQuery<'_> {
    /// The collider whose outline is nearest to a point, of those no farther than `max_distance`. It allocates nothing.
    ///
    /// The hit is the nearest point of that collider. Of several that are as near, it is the first to be spawned.
    pub fn nearest(&self, point: WorldPos, max_distance: f32, filter: &CastFilter) -> Option<CastHit> {
        let mut nearest: Option<(u32, CastHit)> = None;
        self.around(point.0, max_distance, filter, |rank, hit| super::keep_first(&mut nearest, rank, hit));
        nearest.map(|(_, hit)| hit)
    }

    /// Fills `found` with the colliders whose outlines are no farther than `distance` from a point, nearest first.
    ///
    /// Keep the list from call to call, in a `Local`, and nothing is allocated.
    pub fn within(&self, point: WorldPos, distance: f32, filter: &CastFilter, found: &mut Vec<CastHit>) {
        found.clear();
        self.around(point.0, distance, filter, |_, hit| {
            found.push(hit);
            distance
        });
        let rank = |hit: &CastHit| self.registry.id(hit.entity).map(|id| self.registry[id].rank);
        found.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then_with(|| rank(a).cmp(&rank(b))));
    }

    /// `found` is given each hit with its collider's rank, and returns the distance up to which more are wanted.
    fn around(
        &self,
        point: Vec2,
        mut wanted: f32,
        filter: &CastFilter,
        mut found: impl FnMut(u32, CastHit) -> f32,
    ) {
        if !(point.is_finite() && wanted >= 0.0) {
            return;
        }
        // Bounds are rounded, and must rule out nothing that is just in reach.
        let spare = self.tolerance.at(point);
        let padded = |distance: f32| distance * (1.0 + 8.0 * f32::EPSILON) + spare;
        let within = &mut padded(wanted);
        let mut visit = |id: SlotId, within: &mut f32| {
            let slot = &self.registry[id];
            if filter.admits(slot)
                && let Some(hit) =
                    self.nearest_point(slot, point, *within).filter(|hit| hit.distance <= wanted)
            {
                wanted = found(slot.rank, hit);
                *within = padded(wanted);
            }
        };
        // What is sought mostly moves, and finding it first rules out most walls.
        self.index.awake(&self.registry).near(point, within, &mut visit);
        self.registry.resting().near(point, within, &mut visit);
    }

    fn nearest_point(&self, slot: &Slot, point: Vec2, mut within: f32) -> Option<CastHit> {
        let (dot, at) = (&self.index.point.form().pieces()[0], Path::still(point, Rot2::IDENTITY));
        let (path, mut nearest) = (slot.at_rest().path, None::<(f32, Vec2)>);
        let local_point = slot.pose.rotation.inverse() * (point - slot.pose.at);
        slot.form.pieces_around(local_point, &mut within, |piece, within| {
            let pair = Pair::new(dot, &at, piece, &path);
            let separation = pair.truly(pair.separation());
            if nearest.is_none_or(|(gap, _)| separation.gap < gap) {
                (nearest, *within) = (Some((separation.gap, separation.normal)), separation.gap.max(0.0));
            }
        });
        let (gap, normal) = nearest.filter(|(gap, _)| gap.is_finite())?;
        let (distance, normal) = (if gap > 0.0 { gap } else { 0.0 }, Dir2::new(normal).unwrap_or(Dir2::X));
        let point = WorldPos(point - normal * distance);
        Some(CastHit { entity: slot.entity, body: slot.body(), distance, point, normal })
    }
}
