//! A value for each body, where few bodies have any but the default.

use core::ops::{Index, IndexMut};

pub struct Sparse<T> {
    /// Indices into `values`, whose first is the default.
    places: Vec<u32>,
    values: Vec<T>,
}

impl<T: Default> Default for Sparse<T> {
    fn default() -> Self {
        Self { places: Vec::new(), values: vec![T::default()] }
    }
}

impl<T> Sparse<T> {
    pub fn clear(&mut self) {
        self.places.clear();
        self.values.truncate(1);
    }
}

impl<T> Index<usize> for Sparse<T> {
    type Output = T;

    fn index(&self, body: usize) -> &T {
        &self.values[self.places.get(body).map_or(0, |&place| place as usize)]
    }
}

impl<T: Default> IndexMut<usize> for Sparse<T> {
    fn index_mut(&mut self, body: usize) -> &mut T {
        self.places.resize(self.places.len().max(body + 1), 0);
        if self.places[body] == 0 {
            self.places[body] = self.values.len() as u32;
            self.values.push(T::default());
        }
        &mut self.values[self.places[body] as usize]
    }
}
