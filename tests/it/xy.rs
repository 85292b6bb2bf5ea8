//! Vectors that are short to write: `(3, -0.5)`.

use bevy::math::Vec2;

/// A vector, or a pair of any numbers.
pub trait Xy: Copy {
    fn xy(self) -> Vec2;
}

impl<X: Into<f64> + Copy, Y: Into<f64> + Copy> Xy for (X, Y) {
    fn xy(self) -> Vec2 {
        Vec2::new(self.0.into() as f32, self.1.into() as f32)
    }
}

impl Xy for Vec2 {
    fn xy(self) -> Vec2 {
        self
    }
}
