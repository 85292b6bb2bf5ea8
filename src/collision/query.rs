//! Asking what is where: rays, shape casts, overlaps and distances.

mod near;

use std::sync::{Mutex, OnceLock, PoisonError};

use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

use super::{
    layers::Layers,
    margins::{EDGEWAYS, GRAZING, Margins},
    registry::Registry,
    slot::{Slot, SlotId},
};
use crate::{
    geometry::{
        Motion, Shape,
        bounds::Bounds,
        cast::{Cast, Contact, Meeting, cast},
        form::{Form, Moving, piece_pairs},
        impact::{deepest_at_start, first_of_pieces, sweep_forms},
        index::Index,
        quad::Item,
    },
    step::{space::WorldPos, tolerance::Tolerance},
};

/// Casts rays and shapes, and finds overlaps and what is near, with the maths of [`sweep`](crate::geometry::sweep).
///
/// It sees the poses as the last step left them, and no collider that has gone since. Input that is not finite finds nothing, except that a
/// distance may be infinite.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// fn watch(colliders: SweptQuery, guard: Single<(Entity, &Transform)>) {
///     let (guard, transform) = *guard;
///     let filter = CastFilter::default().ignoring(guard);
///     if let Some(hit) = colliders.cast_ray(WorldPos(transform.translation.xy()), Dir2::X, 400.0, &filter) {
///         info!("{} is {} away", hit.entity, hit.distance);
///     }
/// }
/// # bevy::ecs::system::assert_is_system(watch);
/// ```
#[derive(SystemParam)]
pub struct SweptQuery<'w> {
    registry: Res<'w, Registry>,
    index: Res<'w, QueryIndex>,
    tolerance: Res<'w, Tolerance>,
}

/// Which colliders a [`SweptQuery`] finds. By default, all but sensors.
#[derive(Clone, Debug, PartialEq)]
pub struct CastFilter {
    layers: Layers,
    ignored: SmallVec<[Entity; 2]>,
    sensors: bool,
    one_way: bool,
}

/// What a ray or a shape ran into, or what is near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The collider.
    pub entity: Entity,
    /// Its body.
    pub body: Entity,
    /// How far the ray or the shape went, or how far the point is. Zero if it started inside.
    pub distance: f32,
    /// Where they touch.
    pub point: WorldPos,
    /// Points out of the collider.
    pub normal: Dir2,
}

impl Default for CastFilter {
    fn default() -> Self {
        Self { layers: Layers::ALL, ignored: SmallVec::new(), sensors: false, one_way: false }
    }
}

impl CastFilter {
    /// Finds only members of any of these layers.
    #[must_use]
    pub fn with_layers(self, layers: impl Into<Layers>) -> Self {
        Self { layers: layers.into(), ..self }
    }

    /// Leaves out this collider, or every collider of this body.
    #[must_use]
    pub fn ignoring(mut self, entity: Entity) -> Self {
        self.ignored.push(entity);
        self
    }

    /// Finds sensors too.
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Lets a ray or a shape through a [one-way](super::SweptCollider::one_way) collider wherever a body would pass.
    #[must_use]
    pub fn with_one_way(self) -> Self {
        Self { one_way: true, ..self }
    }

    fn admits(&self, slot: &Slot) -> bool {
        self.layers.intersects(slot.filter.member)
            && (self.sensors || slot.passes != Layers::ALL)
            && !self.ignored.iter().any(|&entity| entity == slot.entity || entity == slot.carrier)
    }
}

impl SweptQuery<'_> {
    /// The first collider that a ray meets.
    pub fn cast_ray(
        &self,
        origin: WorldPos,
        direction: Dir2,
        max_distance: f32,
        filter: &CastFilter,
    ) -> Option<CastHit> {
        self.cast_shape(&self.index.point, origin, Rot2::IDENTITY, direction, max_distance, filter)
    }

    /// Every collider that a ray meets, once each, nearest first.
    pub fn cast_ray_all(
        &self,
        origin: WorldPos,
        direction: Dir2,
        max_distance: f32,
        filter: &CastFilter,
    ) -> Vec<CastHit> {
        let mut hits = Vec::new();
        let cast =
            Shot { form: self.index.point.form(), origin, rotation: Rot2::IDENTITY, direction, max_distance };
        self.cast(&cast, filter, |rank, hit| {
            hits.push((rank, hit));
            max_distance
        });
        hits.sort_unstable_by(|(a_rank, a), (b_rank, b)| {
            a.distance.total_cmp(&b.distance).then(a_rank.cmp(b_rank))
        });
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    /// The first collider that a shape meets as it moves in a straight line.
    ///
    /// A shape with an inside is judged as a step would judge it. It gets past what it grazes by less than the
    /// [`Tolerance`], and can leave a surface that it leans on, or slide along that.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        origin: WorldPos,
        rotation: Rot2,
        direction: Dir2,
        max_distance: f32,
        filter: &CastFilter,
    ) -> Option<CastHit> {
        let mut first: Option<(u32, CastHit)> = None;
        self.cast(
            &Shot { form: shape.form(), origin, rotation, direction, max_distance },
            filter,
            |rank, hit| keep_first(&mut first, rank, hit),
        );
        first.map(|(_, hit)| hit)
    }

    /// Whether a ray from one point reaches the other. Ignore the colliders that stand at the two ends.
    pub fn line_of_sight(&self, from: WorldPos, to: WorldPos, filter: &CastFilter) -> bool {
        match Dir2::new_and_length(to.0 - from.0) {
            Ok((direction, distance)) => self.cast_ray(from, direction, distance, filter).is_none(),
            Err(_) => from.0.is_finite() && to.0.is_finite() && self.overlap_point(from, filter).is_empty(),
        }
    }

    /// The colliders that hold a point, inside or on their edge, in the order of their spawning.
    pub fn overlap_point(&self, point: WorldPos, filter: &CastFilter) -> Vec<Entity> {
        self.overlap_shape(&self.index.point, point, Rot2::IDENTITY, filter)
    }

    /// The colliders that a shape overlaps, in the order of their spawning. Two shapes with an inside must
    /// press in; for any other pair a touch is enough.
    pub fn overlap_shape(
        &self,
        shape: &Shape,
        at: WorldPos,
        rotation: Rot2,
        filter: &CastFilter,
    ) -> Vec<Entity> {
        let Some(probe) = Motion::new(at.0, Vec2::ZERO).rotated(rotation).of(shape.form()) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        self.along(probe.bounds(), filter, |slot, _| {
            let sign = if probe.form.has_inside() && slot.form.has_inside() { -1.0 } else { 1.0 };
            if deepest_at_start(&probe, &slot.at_rest(), 0.0)
                .is_some_and(|(_, gap, rounding)| gap <= sign * rounding)
            {
                found.push((slot.rank, slot.entity));
            }
        });
        found.sort_unstable();
        found.into_iter().map(|(_, entity)| entity).collect()
    }

    /// `found` is given each hit with its collider's rank, and returns the distance up to which more are wanted.
    fn cast(&self, cast: &Shot, filter: &CastFilter, mut found: impl FnMut(u32, CastHit) -> f32) {
        // Longer than any world, and short enough to square.
        let length = cast.max_distance.clamp(-1.0, 1e18);
        let motion = Motion::new(cast.origin.0, cast.direction * length).rotated(cast.rotation);
        let Some(probe) = motion.of(cast.form).filter(|_| length >= 0.0) else { return };
        let blocking = self.blocking(&probe.at_start(), filter);
        self.along(probe.bounds(), filter, |slot, until| {
            // Sweep no further than the collider's far side, which keeps a very long cast exact.
            let (bounds, target) = (probe.bounds().0, slot.bounds());
            let far_side = (target.max - bounds.min).max(bounds.max - target.min).element_sum();
            let length = f64::from(length.min(2.0 * far_side));
            let probe = Moving { path: probe.path.moving(cast.direction.as_dvec2() * length), ..probe };
            // Rounding leaves hairline gaps between turned tiles, and no ray may slip down one.
            let seam = f32::EPSILON * target.magnitude();
            let sealed = || Moving { form: probe.form.sealed_against(&slot.form), ..probe };
            let way = slot.one_way().filter(|_| filter.one_way).map(|way| slot.pose.rotation * way);
            let meeting = match blocking.map(|contact| first_of_pieces(&sealed(), &slot.at_rest(), contact)) {
                _ if let Some(way) = way => {
                    first_against(&probe, &slot.at_rest(), blocking.unwrap_or(Contact::Touching(seam)), way)
                }
                None | Some(Cast::Inside) => sweep_forms(&probe, &slot.at_rest(), seam),
                Some(Cast::Meets(met)) if met.time > 0.0 || met.deep_time <= 1.0 => Some(met),
                Some(_) => None,
            };
            let Some(meeting) = meeting else { return };
            let Some(normal) = meeting.direction() else { return };
            let (distance, point) = ((meeting.time * length) as f32, WorldPos(meeting.point.as_vec2()));
            let wanted =
                found(slot.rank, CastHit { entity: slot.entity, body: slot.body(), distance, point, normal });
            *until = until.min(wanted / cast.max_distance.min(1e18) * (1.0 + 8.0 * f32::EPSILON));
        });
    }

    /// What it takes to block a shape in a step, unless it is thin and so hits at any touch.
    fn blocking(&self, probe: &Moving, filter: &CastFilter) -> Option<Contact> {
        let margins = Margins::at(*self.tolerance, probe.path.pivot.as_vec2());
        if probe.form.is_thinner_than(margins.tolerance) {
            return None;
        }
        // A step lifts a body that rounding has sunk deeper than it lets any go.
        let (sunk, mut depth) = (-margins.tolerance..-margins.depth(), margins.depth());
        self.along((probe.bounds().0, Vec2::ZERO), filter, |slot, _| {
            if deepest_at_start(probe, &slot.at_rest(), 0.0).is_some_and(|(_, gap, _)| sunk.contains(&gap)) {
                depth = margins.tolerance;
            }
        });
        Some(Contact::Pressing(depth))
    }

    /// Visits the colliders that moving bounds may meet.
    fn along(
        &self,
        (bounds, by): (Bounds, Vec2),
        filter: &CastFilter,
        mut visit: impl FnMut(&Slot, &mut f32),
    ) {
        let until = &mut 1.0;
        let mut visit = |id: SlotId, until: &mut f32| {
            if filter.admits(&self.registry[id]) {
                visit(&self.registry[id], until);
            }
        };
        self.registry.resting().along(bounds, by, until, &mut visit);
        self.index.awake(&self.registry).along(bounds, by, until, &mut visit);
    }
}

/// Keeps the nearer of two hits, or of two as near, that of the lesser rank. Returns its distance.
fn keep_first(first: &mut Option<(u32, CastHit)>, rank: u32, hit: CastHit) -> f32 {
    let earlier = first.filter(|(first_rank, first)| (first.distance, *first_rank) < (hit.distance, rank));
    first.insert(earlier.unwrap_or((rank, hit))).1.distance
}

/// The first meeting with the side by which a collider blocks, if it may be crossed this way.
fn first_against(probe: &Moving, ledge: &Moving, contact: Contact, way: Vec2) -> Option<Meeting> {
    let rises = probe.path.by.normalize_or_zero().dot(way.as_dvec2()) > GRAZING;
    let mut first = None::<Meeting>;
    piece_pairs(probe, ledge, contact.margin(), |own, theirs, _| {
        if let Cast::Meets(met) = cast(own, &probe.path, theirs, &ledge.path, contact)
            && (met.time > 0.0 || met.deep_time <= 1.0)
            && met.normal.dot(way) >= EDGEWAYS
            && first.is_none_or(|first| met.order() < first.order())
        {
            first = Some(met);
        }
    });
    first.filter(|_| !rises)
}

struct Shot<'a> {
    form: &'a Form,
    origin: WorldPos,
    rotation: Rot2,
    direction: Dir2,
    max_distance: f32,
}

/// The awake colliders where the last step left them. It is built by the first query after a step, so a
/// game that asks nothing pays nothing.
#[derive(Resource)]
pub(super) struct QueryIndex {
    awake: OnceLock<Index>,
    /// The memory of the last index.
    spare: Mutex<(Index, Vec<Item>)>,
    point: Shape,
}

impl Default for QueryIndex {
    fn default() -> Self {
        Self { awake: OnceLock::new(), spare: Mutex::default(), point: Shape::point() }
    }
}

impl QueryIndex {
    pub fn invalidate(&mut self) {
        if let Some(index) = self.awake.take() {
            self.spare.get_mut().unwrap_or_else(PoisonError::into_inner).0 = index;
        }
    }

    pub fn awake(&self, registry: &Registry) -> &Index {
        self.awake.get_or_init(|| {
            let (index, items) = &mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner);
            items.clear();
            let awake = registry.awake().iter().filter(|&&id| registry.is_awake(id));
            items.extend(awake.map(|&id| Item { bounds: registry[id].bounds(), id }));
            index.rebuild(items, |_, _| {});
            core::mem::take(index)
        })
    }
}
