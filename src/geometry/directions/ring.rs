//! Directions sorted by angle, so that a binary search finds the two around a vector.

use bevy::prelude::*;

pub(super) struct Ring(Vec<Spoke>);

#[derive(Clone, Copy)]
pub(super) struct Spoke {
    pub direction: Dir2,
    bearing: f32,
    index: u16,
}

impl Ring {
    pub(super) fn new(directions: &[Dir2]) -> Self {
        let spoke =
            |(&direction, index): (&Dir2, u16)| Spoke { direction, bearing: bearing(*direction), index };
        let mut spokes: Vec<_> = directions.iter().zip(0..).map(spoke).collect();
        spokes.sort_by(|a, b| a.bearing.total_cmp(&b.bearing));
        spokes.dedup_by_key(|spoke| spoke.bearing);
        Self(spokes)
    }

    /// Counter-clockwise from +X.
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().map(|spoke| spoke.index.into())
    }

    #[inline]
    pub(super) fn nearest(&self, vector: Vec2) -> Option<usize> {
        let vector = tamed(vector)?;
        let [a, b] = self.around(self.place(vector)?);
        let lead = vector.dot(*a.direction - *b.direction);
        // A tie goes to the more horizontal, so that the four diagonals of a keyboard mirror each other.
        let first = (lead > 0.0) | ((lead == 0.0) & (a.direction.x.abs() >= b.direction.x.abs()));
        Some(core::hint::select_unpredictable(first, a.index, b.index).into())
    }

    pub(super) fn either_side(&self, vector: Vec2) -> Option<[Spoke; 2]> {
        Some(self.around(self.place(tamed(vector)?)?))
    }

    /// The borders of the vectors that are nearest to one of the ring's directions.
    pub(super) fn borders(&self, direction: Dir2) -> Option<[Dir2; 2]> {
        let place = self.place(*direction)?;
        let before = place.checked_sub(1).unwrap_or(self.0.len() - 1);
        Some([before, place].map(|place| {
            let [a, b] = self.around(place).map(|spoke| *spoke.direction);
            // The sum is the more exact for a narrow gap, and the difference for one of a quarter turn or more.
            let narrow = a.dot(b) > 0.0;
            let halfway = match (narrow, a.perp_dot(b) > 0.0) {
                (true, true) => a + b,
                (true, false) => -(a + b),
                (false, _) => (a - b).perp(),
            };
            Dir2::new_unchecked(halfway.normalize())
        }))
    }

    /// The last spoke at or clockwise of the vector.
    #[inline]
    fn place(&self, vector: Vec2) -> Option<usize> {
        let bearing = bearing(vector);
        let passed = self.0.partition_point(|spoke| spoke.bearing <= bearing);
        passed.checked_sub(1).or(self.0.len().checked_sub(1))
    }

    #[inline]
    fn around(&self, place: usize) -> [Spoke; 2] {
        [self.0[place], *self.0.get(place + 1).unwrap_or(&self.0[0])]
    }
}

/// Rises from 0 to 4 as the angle does from 0 to a whole turn, for the price of one division.
#[inline]
fn bearing(vector: Vec2) -> f32 {
    let across = vector.x / vector.abs().element_sum();
    // Adding zero turns -0 into 0.
    2.0 - (1.0 + across).copysign(vector.y + 0.0)
}

/// The vector at a length whose products neither overflow nor vanish. `None` if it is zero or not finite.
#[inline]
fn tamed(vector: Vec2) -> Option<Vec2> {
    if (1e-20..1e20).contains(&vector.abs().element_sum()) {
        return Some(vector);
    }
    Some(vector / vector.abs().max_element()).filter(|scaled| scaled.is_finite())
}
