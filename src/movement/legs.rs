//! Splitting an offset between the two allowed directions on either side of it.

use bevy::prelude::*;

use crate::geometry::Directions;

/// Which of the two legs to a destination comes first. Both ways are equally long.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub enum FirstLeg {
    /// The longer, so that it sets out as nearly toward the destination as it can.
    #[default]
    Longer,
    /// The shorter.
    Shorter,
    /// The one nearer to an axis.
    Straight,
    /// The one farther from an axis.
    Diagonal,
    /// The one nearer to the X axis.
    Horizontal,
    /// The one nearer to the Y axis.
    Vertical,
}

impl FirstLeg {
    /// The leg that scores higher is first; of two that score the same, the longer.
    fn score(self, direction: Vec2, length: f32) -> (f32, f32) {
        let Vec2 { x, y } = direction.abs();
        let score = match self {
            Self::Longer => length,
            Self::Shorter => -length,
            Self::Straight => x.max(y),
            Self::Diagonal => x.min(y),
            Self::Horizontal => x,
            Self::Vertical => y,
        };
        (score, length)
    }
}

/// The directions of the plan. Lengths are measured afresh in every step, so no error adds up.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Legs {
    /// Zero before there is a plan.
    first: Vec2,
    /// Zero when one leg is left.
    second: Vec2,
    /// The first leg has led nowhere, so the next plan starts with the other.
    swap: bool,
}

/// The next straight stretch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub direction: Vec2,
    pub length: f32,
    /// The length of the leg after it.
    pub then: f32,
    pub end: End,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    Corner,
    Goal,
    /// The nearest that the directions lead to the goal.
    Impasse,
    /// There is no goal any more.
    LostQuarry,
    /// A corner of a detour.
    Bend,
    /// A tile of a grid.
    Tile,
    /// Where navigation has it stop, arrived or not.
    Halt(bool),
}

/// What a plan depends on, but for the offset.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub directions: &'a Directions,
    pub first_leg: FirstLeg,
    /// No leg is shorter than this.
    pub slop: f32,
    /// An impasse this near the goal is the goal.
    pub tolerance: f32,
}

impl Legs {
    /// The next leg toward `offset`: along the present one for as long as it serves.
    #[inline]
    pub(super) fn next(&mut self, offset: Vec2, rules: Rules) -> Leg {
        self.present(offset, rules.slop).unwrap_or_else(|| self.plan(offset, rules))
    }

    pub(super) fn turn_corner(&mut self) {
        *self = Self { first: self.second, ..default() };
    }

    pub(super) fn try_other_order(&mut self) {
        self.swap = true;
    }

    /// The present leg, if it still serves.
    #[inline(always)]
    pub(super) fn present(&self, offset: Vec2, slop: f32) -> Option<Leg> {
        if self.swap {
            return None;
        }
        if self.second == Vec2::ZERO {
            return straight(self.first, offset, slop);
        }
        let [length, then] = split(self.first, self.second, offset);
        (length > slop && then > slop).then_some(Leg {
            direction: self.first,
            length,
            then,
            end: End::Corner,
        })
    }

    fn plan(&mut self, offset: Vec2, rules: Rules) -> Leg {
        let Self { first: present, swap, .. } = core::mem::take(self);
        let sides = rules.directions.either_side(offset).filter(|_| offset.length() > rules.slop);
        let Some([a, b]) = sides.map(|sides| sides.map(Vec2::from)) else {
            let end = if offset.is_finite() { End::Goal } else { End::Impasse };
            self.first = present;
            return Leg { direction: Vec2::ZERO, length: 0.0, then: 0.0, end };
        };

        let nearer = if offset.dot(a - b) >= 0.0 { a } else { b };
        self.first = nearer;
        if let Some(leg) = straight(nearer, offset, rules.slop) {
            return leg;
        }
        // Two directions span less than half a turn, or nothing between them can be reached.
        let least_sine = if a.dot(b) > 0.0 { 0.0 } else { 1e-4 };
        if a.perp_dot(b) <= least_sine {
            let length = offset.dot(nearer).max(0.0);
            let end =
                if offset.distance(nearer * length) <= rules.tolerance { End::Goal } else { End::Impasse };
            return Leg { direction: nearer, length, then: 0.0, end };
        }

        let [along_a, along_b] = split(a, b, offset).map(|length| length.max(0.0));
        let a_is_first = match present == a || present == b {
            true => (present == a) != swap,
            false => rules.first_leg.score(a, along_a) >= rules.first_leg.score(b, along_b),
        };
        let (length, then);
        (self.first, self.second, length, then) =
            if a_is_first { (a, b, along_a, along_b) } else { (b, a, along_b, along_a) };
        Leg { direction: self.first, length, then, end: End::Corner }
    }
}

impl Leg {
    /// This leg, ending where it comes within `range` of the goal at `offset`.
    #[inline]
    pub(super) fn stopping_short(self, offset: Vec2, range: f32, slop: f32) -> Self {
        if range == 0.0 {
            return self;
        }
        let (along, aside) = (self.direction.dot(offset), self.direction.perp_dot(offset));
        // NaN if the leg's line misses the circle.
        let entry = along - ((range - aside) * (range + aside)).sqrt();
        if offset.length() <= range + slop {
            Self { length: 0.0, then: 0.0, end: End::Goal, ..self }
        } else if (0.0..=self.length).contains(&entry) {
            Self { length: entry, then: 0.0, end: End::Goal, ..self }
        } else {
            Self { then: (self.then - range).max(0.0), ..self }
        }
    }
}

/// The one leg to `offset`, if it lies along `direction`.
#[inline]
fn straight(direction: Vec2, offset: Vec2, slop: f32) -> Option<Leg> {
    let length = direction.dot(offset);
    (length > 0.0 && direction.perp_dot(offset).abs() <= slop + 4.0 * f32::EPSILON * length).then_some(Leg {
        direction,
        length,
        then: 0.0,
        end: End::Goal,
    })
}

/// How much of each direction adds up to `offset`.
#[inline]
fn split(a: Vec2, b: Vec2, offset: Vec2) -> [f32; 2] {
    (Vec2::new(offset.perp_dot(b), a.perp_dot(offset)) / a.perp_dot(b)).to_array()
}
