//! What a walker sees of the bodies and the walls round it.

use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

use super::{
    Avoidance,
    choose::{Hull, Side},
    mind::Mind,
};
use crate::{
    collision::{Ground, Standing},
    geometry::{
        Bounds, Cast, Contact, Moving, Path,
        impact::{deepest_at_start, first_of_pieces},
    },
    step::velocity::Velocity,
};

/// A walker minds no more bodies than this.
const MOST_NEIGHBOURS: usize = 10;
const MOST_SIDES: usize = 3;
/// How far it looks to the sides, as a share of how far it looks ahead.
const SIDE_SIGHT: f32 = 0.4;
/// A body straight ahead counts as nearer by this share, and one behind as farther.
const FORWARD_BIAS: f32 = 0.4;

#[derive(SystemParam)]
pub(in crate::navigation) struct Eyes<'w, 's> {
    pub(super) ground: Ground<'w>,
    bodies: Query<'w, 's, (&'static Velocity, Option<&'static Avoidance>)>,
}

pub(super) struct Neighbour<'a> {
    pub body: Standing<'a>,
    /// Between the middles.
    pub offset: Vec2,
    pub gap: f32,
    /// Across the gap.
    pub toward: Vec2,
    pub hull: Hull,
    pub velocity: Vec2,
    /// `None` if it does not give way, or holds its ground.
    pub mind: Option<&'a Mind>,
}

pub(super) type Neighbours<'a> = SmallVec<[Neighbour<'a>; MOST_NEIGHBOURS]>;

/// The radius of a body, or of a circle about as large.
pub(super) fn radius(body: Standing) -> f32 {
    0.5 * body.shape().form.bounds().half_size().element_sum()
}

impl Hull {
    pub fn grown(self, by: f32) -> Self {
        match self {
            Self::Disc(radius) => Self::Disc(radius + by),
            Self::Box(half) => Self::Box(half + by),
        }
    }

    /// Half its width along a direction.
    pub fn extent(self, direction: Vec2) -> f32 {
        match self {
            Self::Disc(radius) => radius,
            Self::Box(half) => half.dot(direction.abs()),
        }
    }
}

impl Neighbour<'_> {
    /// The velocity that it would have alone.
    pub fn wish(&self) -> Vec2 {
        self.mind.map_or(self.velocity, |mind| mind.wish)
    }

    /// Whether it is bound for a place, or has settled there.
    pub fn shares(&self, goal: Option<Vec2>) -> bool {
        let goals = self.mind.and_then(|mind| mind.goal).zip(goal);
        goals.is_some_and(|(its, goal)| its.distance(goal) < self.hull.extent(self.toward))
    }

    /// Whether it stands, and has a right to stand, where a walker wants to be.
    pub fn holds(&self, own: Standing, goal: Vec2) -> bool {
        let is_on_it = || (own.at() + self.offset).distance(goal) < self.hull.extent(self.toward);
        self.wish() == Vec2::ZERO && if self.mind.is_some() { self.shares(Some(goal)) } else { is_on_it() }
    }

    /// The way toward it, if it is within `padding`. Its box counts for that, if its shape is within `size`.
    pub fn touch(&self, padding: f32, size: f32) -> Option<Vec2> {
        let is_in_box = matches!(self.hull, Hull::Box(half) if self.offset.abs().cmplt(half + padding).all());
        (self.gap < if is_in_box { size } else { padding }).then_some(self.toward)
    }

    /// How far a walker must step aside to let it pass within some seconds, and which way. `None` if it need not.
    pub fn lane(&self, offset: Vec2, velocity: Vec2, seconds: f32, padding: f32) -> Option<Vec2> {
        let (way, speed) = Dir2::new_and_length(velocity).ok()?;
        let (ahead, aside) = (way.dot(offset), way.perp_dot(offset));
        let depth = self.hull.extent(way.perp()) + padding - aside.abs();
        (depth > 0.0 && ahead > 0.0 && self.gap < speed * seconds).then(|| way.perp() * depth.copysign(aside))
    }
}

impl Eyes<'_, '_> {
    fn meet<'a>(&'a self, own: Standing, body: Standing<'a>) -> Neighbour<'a> {
        let (velocity, avoidance) =
            self.bodies.get(body.body()).map_or((Vec2::ZERO, None), |it| (it.0.0, it.1));
        let mind = avoidance.filter(|it| !it.holds_ground || it.mind.wish != Vec2::ZERO).map(|it| &it.mind);
        let velocity = if velocity.is_finite() { velocity } else { Vec2::ZERO };
        if let Some((a, b)) = own.shape().form.round_radius().zip(body.shape().form.round_radius()) {
            let offset = body.at() - own.at();
            return Neighbour {
                body,
                offset,
                gap: offset.length() - a - b,
                toward: offset.normalize_or(Vec2::X),
                hull: Hull::Disc(a + b),
                velocity,
                mind,
            };
        }
        let [a, b] = [own, body].map(Standing::bounds);
        let (offset, half) = (b.centre() - a.centre(), a.half_size() + b.half_size());
        let apart = (offset.abs() - half).max(Vec2::ZERO);
        let exact = (apart.length() < radius(own))
            .then(|| deepest_at_start(&own.shape(), &body.shape(), radius(own)))
            .flatten();
        let (gap, toward) = exact
            .map_or((apart.length().max(radius(own)), offset.normalize_or(Vec2::X)), |(met, gap, _)| {
                (gap, -met.normal)
            });
        Neighbour { body, offset, gap, toward, hull: Hull::Box(half), velocity, mind }
    }

    /// The nearest movers that it could meet on its way, and the walls that it is close to.
    pub(super) fn look<'a>(
        &'a self,
        own: Standing,
        way: Vec2,
        sight: f32,
        seconds: f32,
    ) -> (Neighbours<'a>, SmallVec<[Side; MOST_SIDES]>) {
        let (bounds, close) = (own.bounds(), radius(own));
        let (mut near, mut walls) = (SmallVec::<[(f32, Standing); 64]>::new(), SmallVec::<[_; 8]>::new());
        self.ground.solids(own, bounds.swept(way * sight).grown(close + SIDE_SIGHT * sight), |other| {
            let theirs = other.bounds();
            if !other.is_wall() {
                // Those ahead matter from farther off.
                let offset = theirs.centre() - bounds.centre();
                let gap = if other.shape().form.is_round() {
                    offset.length() - theirs.half_size().x
                } else {
                    (offset.abs() - theirs.half_size()).max(Vec2::ZERO).length()
                };
                near.push((gap * (1.0 - FORWARD_BIAS * way.dot(offset.normalize_or_zero())), other));
            } else if theirs.overlaps(bounds.grown(close))
                && let Some((met, gap, _)) = deepest_at_start(&own.shape(), &other.shape(), close)
                && gap < close
                && other.one_way().is_none_or(|open| open.dot(met.normal) > 0.0)
            {
                walls.push((gap, other.rank(), met.normal, met.point.as_vec2()));
            }
        });
        let order =
            |a: &(f32, Standing), b: &(f32, Standing)| a.0.total_cmp(&b.0).then(a.1.rank().cmp(&b.1.rank()));
        if near.len() > MOST_NEIGHBOURS {
            near.select_nth_unstable_by(MOST_NEIGHBOURS, order);
            near.truncate(MOST_NEIGHBOURS);
        }
        near.sort_unstable_by(order);

        // The next tile of a wall is no new side.
        walls.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (mut kept, flush) =
            (SmallVec::<[(f32, u32, Vec2, Vec2); MOST_SIDES]>::new(), self.ground.tolerance().at(own.at()));
        for wall in walls {
            if kept.len() < MOST_SIDES && kept.iter().all(|side| side.2.dot(wall.3 - side.3) > flush) {
                kept.push(wall);
            }
        }
        let sides =
            kept.into_iter().map(|(gap, _, normal, _)| Side { normal, approach: gap.max(0.0) / seconds });
        (near.into_iter().map(|(_, other)| self.meet(own, other)).collect(), sides.collect())
    }

    /// Whether no wall stands in the way of a move that starts at an offset from where it is.
    pub(super) fn is_clear(&self, own: Standing, offset: Vec2, by: Vec2) -> bool {
        let start = Path::still(own.at() + offset, own.shape().path.rotation);
        let (moving, mut is_clear) = (Moving { path: start.moving(by.as_dvec2()), ..own.shape() }, true);
        let contact = Contact::Pressing(self.ground.tolerance().at(own.at()));
        self.ground.solid_scenery(own, own.bounds().moved(offset).swept(by), |wall| {
            is_clear = is_clear && matches!(first_of_pieces(&moving, &wall.shape(), contact), Cast::Clear);
        });
        is_clear
    }

    /// The sum of the squared radii of the bodies within `distance` of a place that stand there to stay.
    pub(super) fn filling(&self, own: Standing, place: Vec2, distance: f32) -> f32 {
        // In fixed point, so that the order in which they are found does not matter.
        let (unit, mut sum) = (distance * distance / (1 << 24) as f32, 0_u64);
        self.ground.solids(own, Bounds::around(place, Vec2::splat(distance)), |other| {
            let stays = |(velocity, avoidance): (&Velocity, Option<&Avoidance>)| {
                avoidance.map_or(velocity.0 == Vec2::ZERO, |it| it.mind.wish == Vec2::ZERO)
            };
            if !other.is_wall()
                && other.at().distance(place) < distance
                && self.bodies.get(other.body()).ok().is_none_or(stays)
            {
                sum = sum.saturating_add((radius(other) * radius(other) / unit) as u64);
            }
        });
        sum as f32 * unit
    }
}
