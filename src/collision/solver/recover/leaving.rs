//! The ways by which a body can leave what it starts in.

use bevy::math::DVec2;

use super::stride;
use crate::collision::solver::{Colliders, Couple, Exit, Part, State, nearby};
use crate::collision::{Relation, Slot};
use crate::geometry::{Bounds, Obstacle, Touch, overlap};

/// How many times as long as the shortest a way may be, to enter no part that it is clear of.
const LONGEST_DETOUR: f64 = 4.0;
/// The R2 sequence, in which neighbouring ranks are far apart.
const SCATTER: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// A body, and what it is to leave: another body, or else the walls.
#[derive(Clone, Copy)]
pub struct Leaving(pub usize, pub Option<usize>);

impl Leaving {
    /// The colliders of that which block a part from every side, within some bounds.
    pub fn barring(self, state: &State, part: usize, bounds: Bounds) -> Colliders {
        let is_near = |it: &&Part| it.start_bounds.overlaps(bounds);
        let mut found = match self.1 {
            None => nearby::resting(&state.scene, bounds),
            Some(body) => state.parts_of(body).iter().filter(is_near).map(|it| it.slot).collect(),
        };
        let bars = |it: &Slot| it.one_way().is_none() && (self.1.is_some() || !it.is_mover());
        found.retain(|&mut it| state.relation(part, it) == Relation::Solid && bars(state.collider(it)));
        if state.slot(part).one_way().is_none() { found } else { Colliders::new() }
    }

    /// Each part with each of those, within what `around` makes of its bounds.
    pub fn couples<'a>(self, state: &State<'a>, around: impl Fn(Bounds) -> Bounds) -> Vec<Couple<'a>> {
        let of_part = |part: usize| {
            let bounds = around(state.bounds(part, 0.0)).grown(state.margins(part).reach());
            self.barring(state, part, bounds).into_iter().map(move |other| state.couple(part, other, 0.0))
        };
        state[self.0].parts().flat_map(of_part).collect()
    }

    /// The piece that the body is deepest in once it is shifted.
    pub fn deepest(self, state: &State, shift: DVec2) -> Option<Obstacle> {
        let couples = self.couples(state, |bounds| bounds.moved(shift.as_vec2()));
        couples.iter().filter_map(|it| obstacle(it, shift)).max_by(|a, b| a.depth().total_cmp(&b.depth()))
    }

    /// The shift in a direction that takes the body clear.
    pub fn along(self, state: &State, direction: DVec2) -> Option<DVec2> {
        let way = overlap::way_out_along(direction, f64::INFINITY, |shift| self.deepest(state, shift));
        way.filter(|&way| way != DVec2::ZERO)
    }

    /// The shortest that does. It enters nothing that the body is clear of, unless that makes it far longer.
    pub fn shortest(self, state: &State) -> Option<DVec2> {
        let entered = |shift: DVec2| {
            let couples = self.couples(state, |bounds| bounds.swept(shift.as_vec2()));
            couples.iter().filter(|it| obstacle(it, DVec2::ZERO).is_none()).find_map(|couple| {
                let [a, b] = couple.standing();
                Obstacle::entered(&a, &b, shift, couple.blocking())
            })
        };
        let shortest = overlap::way_out(f64::INFINITY, |shift| self.deepest(state, shift))?;
        let in_the_way = |shift| entered(shift).or_else(|| self.deepest(state, shift));
        let detour = || overlap::way_out(LONGEST_DETOUR * shortest.length(), in_the_way);
        entered(shortest).and_then(|_| detour()).or(Some(shortest))
    }

    /// Lets the body take a way through the pieces that it is in, and those that join them. Any other still blocks.
    pub fn open(self, state: &mut State, way: DVec2) {
        let stride = stride(state) as f32;
        for couples in self.couples(state, |bounds| bounds.grown(stride)).chunk_by(|a, b| a.part == b.part) {
            let (reach, mut within) = (couples[0].margins.reach(), Vec::new());
            couples.iter().for_each(|couple| couple.touches(-reach, |touch, _| within.push(touch)));
            for couple in couples {
                let is_joined = |touch: Touch| within.iter().any(|beside| touch.goes_on_from(beside, reach));
                let mut is_open = self.1.is_some() && couples.iter().any(|it| adjoins(state, couple, it));
                couple.touches(stride, |touch, _| is_open = is_open || is_joined(touch));
                if is_open {
                    state.overlaps.open(state.bodies, couple, Exit::Way(way));
                }
            }
        }
    }
}

/// The colliders of a body may touch only at their tips. So one that a part is at joins the next if their bounds meet.
fn adjoins(state: &State, next: &Couple, beside: &Couple) -> bool {
    let bounds = |part: usize| state.part(part).start_bounds;
    let Some((a, b)) = next.theirs.zip(beside.theirs).filter(|(a, b)| a != b) else { return false };
    bounds(b).overlaps(bounds(a)) && bounds(b).overlaps(bounds(next.part))
}

fn obstacle(couple: &Couple, shift: DVec2) -> Option<Obstacle> {
    Obstacle::blocking(&couple.sides[0], &couple.sides[1], shift, couple.blocking())
}

/// From the middle of the second body to that of the first. Each is moved by up to a tolerance, by its rank, or bodies
/// on one spot would all take the same way and end as a queue.
pub fn away(state: &State, bodies: [usize; 2]) -> DVec2 {
    let [a, b] = bodies.map(|body| {
        let (parts, margins) = (state.parts_of(body), state.margins(state[body].parts().start));
        let middle = parts.iter().map(|part| part.start_bounds).fold(Bounds::EMPTY, Bounds::union).centre();
        middle.as_dvec2() + (f64::from(parts[0].rank) * SCATTER).fract() * f64::from(margins.tolerance)
    });
    (a - b).normalize_or(DVec2::X)
}
